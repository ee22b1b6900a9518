// Fills the G-buffer from the rasterised visibility.
//   position: view space, and the height in w
//   normal:   view space, and the level of detail in w
//   albedo:   linear colour
#include "lib/screen.glsl"
#include "lib/color.glsl"
#include "displace/height.glsl"

uniform sampler2D depth_buffer;
uniform sampler2D visibility_buffer;
uniform sampler2D facet_buffer;

vec3 ramp_color(float height) {
    float place = (height - frame.usual_heights.x) / max(frame.usual_heights.y - frame.usual_heights.x, 1e-20);
    vec3 color = frame.ramp[0].rgb;
    for (int stop = 1; stop < frame.ramp.length(); ++stop) {
        color = mix(color, frame.ramp[stop].rgb, saturate((place - frame.ramp[stop - 1].w) / (frame.ramp[stop].w - frame.ramp[stop - 1].w)));
    }
    return decode_srgb(color);
}

void run(ivec2 pixel) {
    if (texelFetch(depth_buffer, pixel, 0).r == 1.0) {
        write_position(vec4(0.0));
        return;
    }
    vec4 seen = texelFetch(visibility_buffer, pixel, 0);
    vec3 position = view_ray(vec2(pixel) + 0.5) * abs(seen.w);
    Corner a = patch_corner(int(seen.z), 0), b = patch_corner(int(seen.z), 1), c = patch_corner(int(seen.z), 2);
    Site site = site_between(a, b, c, vec3(1.0 - seen.x - seen.y, seen.xy));
    Orientation base = add_derivatives(site);
    site.footprint = pixel_width_at(abs(seen.w));
    vec4 height = height_and_gradient(site, true);

    vec3 normal = mat3(frame.view_from_origin) * displaced_normal(site, base, vec4(frame.amount * height.xyz, offset_for(height.w)));
#if FLAT_NORMALS
    normal = texelFetch(facet_buffer, pixel, 0).xyz;
#endif
    float level = max(a.position_and_level.w, max(b.position_and_level.w, c.position_and_level.w));
    write_position(vec4(position, height.w));
    write_normal(vec4(normal * sign(seen.w), log2(level) / 6.0));
    write_albedo(vec4(ramp_color(height.w), 1.0));
}
