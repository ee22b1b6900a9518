// Looks up the shadow of one fill light, on the surface and on the floor. Each fill light has a channel of the image.
#include "lib/screen.glsl"
#include "lib/shadow.glsl"
#if HAS_FLOOR
#include "post/floor.glsl"
#endif

uniform sampler2D visibility_buffer;
uniform sampler2D position_buffer;
uniform sampler2D normal_buffer;
uniform sampler2D specular_buffer;
// The shadows of the fill lights before this one.
uniform sampler2D fill_shadows;

float sunlit_at(ivec2 pixel) {
    if (PIXELS == PIXELS_ALL ? is_surface(texelFetch(position_buffer, pixel, 0).xyz) : PIXELS == PIXELS_COVERED) {
        // The shadow map shows the polygons, which parallax may have moved the position buffer away from.
        float depth = abs(texelFetch(visibility_buffer, pixel, 0).x);
        vec3 normal = normalize(texelFetch(normal_buffer, pixel, 0).xyz * mat3(frame.view_from_origin));
        float width = pixel_width_at(depth) / frame.mean_scale;
        vec3 point = from_origin(view_point(vec2(pixel) + 0.5, depth));
        // The map's polygons may be finer than the picture's, and would then shade those that lie under the relief.
        point += normal * (texelFetch(specular_buffer, pixel, 0).w * DEEPEST_POLYGON * width);
        return sunlit_share(point, normal, width, pixel);
    }
#if HAS_FLOOR
    vec3 point;
    float depth;
    if (find_floor(pixel, point, depth)) {
        return sunlit_in_the_open(point, pixel_width_at(depth) / frame.mean_scale, pixel);
    }
#endif
    return 1.0;
}

void run(ivec2 pixel) {
    vec4 earlier = frame.shadow_light > 1 ? texelFetch(fill_shadows, pixel, 0) : vec4(1.0);
    write_sunlit(mix(earlier, vec4(sunlit_at(pixel)), equal(ivec4(frame.shadow_light), ivec4(1, 2, 3, 4))));
}
