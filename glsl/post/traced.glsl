// Shows the path-traced picture of `--technique reference`, with the exposure and the background of any other.
#include "lib/screen.glsl"
#include "post/background.glsl"
#include "post/film.glsl"

// The surface's radiance times its coverage, and that coverage. A second layer has the share of the floor's light that is
// blocked. The top row comes first.
uniform sampler2DArray traced;

void run(ivec2 pixel) {
    ivec2 texel = ivec2(pixel.x, int(frame.size.y) - 1 - pixel.y);
    vec4 surface = texelFetch(traced, ivec3(texel, 0), 0);
    vec3 light = frame.exposure * surface.rgb / max(surface.a, 1e-9);
    vec4 color = vec4(LINEAR != 0 ? light : tone_map(light), 1.0) * surface.a;
    float darkness = HAS_FLOOR != 0 ? texelFetch(traced, ivec3(texel, 1), 0).r : 0.0;
    develop(over(color, background(pixel, darkness)), pixel, surface.a > 0.0);
}
