// Anti-aliases a moving picture with its earlier frames (Karis 2014). Each pixel finds where its point was, and keeps
// what was there only as far as it fits the colours round the pixel now.
#include "lib/screen.glsl"
#include "lib/math.glsl"
#include "lib/color.glsl"

uniform sampler2D position_buffer;
uniform sampler2D this_frame;
uniform sampler2D earlier_frames;

// Catmull-Rom from five bilinear taps, so that a picture does not blur as it moves.
vec3 earlier_at(vec2 place) {
    vec2 centre = floor(place - 0.5) + 0.5, t = place - centre;
    vec2 before = t * (t * (1.0 - 0.5 * t) - 0.5), after = t * t * (0.5 * t - 0.5), between = 1.0 - before - after;
    vec2 middle = (centre + t * (0.5 + t * (2.0 - 1.5 * t)) / between) / frame.size;
    vec2 low = (centre - 1.0) / frame.size, high = (centre + 2.0) / frame.size;
    vec4 sum = textureLod(earlier_frames, middle, 0.0) * (between.x * between.y)
        + (textureLod(earlier_frames, vec2(low.x, middle.y), 0.0) * before.x + textureLod(earlier_frames, vec2(high.x, middle.y), 0.0) * after.x) * between.y
        + (textureLod(earlier_frames, vec2(middle.x, low.y), 0.0) * before.y + textureLod(earlier_frames, vec2(middle.x, high.y), 0.0) * after.y) * between.x;
    return sum.rgb / sum.a;
}

void run(ivec2 pixel) {
    vec3 color = texelFetch(this_frame, pixel, 0).rgb, low = color, high = color;
    // An outline moves with its nearer side.
    float depth = 1e30;
    for (int tap = 0; tap < 9; ++tap) {
        ivec2 beside = clamp(pixel + ivec2(tap % 3, tap / 3) - 1, ivec2(0), ivec2(frame.size) - 1);
        vec3 neighbour = texelFetch(this_frame, beside, 0).rgb;
        low = min(low, neighbour);
        high = max(high, neighbour);
        if (tap % 2 == 0) {
            vec3 position = texelFetch(position_buffer, beside, 0).xyz;
            depth = is_surface(position) ? min(depth, -position.z) : depth;
        }
    }
    bool is_covered = depth < 1e30;
    if (is_covered && frame.frame_share < 1.0) {
        vec4 clip = frame.earlier_clip_from_view * vec4(view_point(vec2(pixel) + 0.5 + frame.jitter, depth), 1.0);
        if (all(lessThan(abs(clip.xy), clip.ww))) {
            color = mix(clamp(earlier_at((0.5 + 0.5 * clip.xy / clip.w) * frame.size), low, high), color, frame.frame_share);
        }
    }
    write_history(vec4(color, 1.0));
    write_color(vec4(encode_srgb(color) + (is_covered || (color.b > 1e-4 && color.b < 0.999) ? dither_at(pixel) : 0.0), 1.0));
}
