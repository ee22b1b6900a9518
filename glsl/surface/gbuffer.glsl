// Fills the G-buffer from the rasterised visibility.
//   position: view space, and the height in w
//   normal:   view space, and the level of detail in w
//   albedo:   linear colour, and baked occlusion
//   finish:   roughness, metalness, and the share of the light that arrives
#include "lib/screen.glsl"
#include "surface/material.glsl"
#include "surface/shadow.glsl"

uniform sampler2D depth_buffer;
uniform sampler2D visibility_buffer;
uniform sampler2D facet_buffer;

// The steps along the base surface that move a displaced point by one pixel across and one up.
mat2x3 pixel_steps(Site site, vec3 normal, vec3 ray, float width) {
    float facing = dot(normal, ray);
    facing = (facing < 0.0 ? -1.0 : 1.0) * max(abs(facing), 0.25);
    mat3 onto_surface = mat3(1.0) - outerProduct(ray, normal) / facing;
    mat3 onto_base = mat3(1.0) - outerProduct(site.direction, site.direction);
    return onto_base * onto_surface * mat2x3(frame.model_from_view) * (0.8 * width);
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
    float width = pixel_width_at(abs(seen.w));
    site.footprint = width / frame.mean_scale;

    vec4 texel;
    vec4 height = height_and_gradient(site, true, texel);
    vec4 offset = vec4(frame.amount * height.xyz, offset_for(height.w));
    vec3 relief_normal = displaced_normal(site, base, offset, vec3(0.0));
    vec3 ray = normalize(frame.model_from_view * position);
    Look look = look_at(site, base, pixel_steps(site, relief_normal, ray, width), height.w, texel.xyz);
    vec3 normal = HAS_NORMAL_MAP != 0 ? displaced_normal(site, base, offset, look.slope) : relief_normal;
    // Normals go through the inverse transpose.
    normal = normalize(normal * frame.model_from_view);
#if FLAT_NORMALS
    normal = texelFetch(facet_buffer, pixel, 0).xyz;
#endif
    if (MARK_BACK_FACES != 0 && seen.w < 0.0) {
        look = Look(vec3(0.03, 0.6, 0.06), vec3(1.0, 1.0, 0.0), vec3(0.0));
    }

    float level = max(a.position_and_level.w, max(b.position_and_level.w, c.position_and_level.w));
    write_position(vec4(position, height.w));
    write_normal(vec4(normal * sign(seen.w), log2(level) / 6.0));
    write_albedo(vec4(look.color, look.finish.x));
#if HAS_FINISH
    float sunlit = 1.0;
#if HAS_SHADOW_MAP
    vec3 point = frame.model_from_view * (position - frame.view_from_origin[3].xyz);
    sunlit = sunlit_share(point, normalize(relief_normal + base.normal) * sign(seen.w));
#endif
    write_finish(vec4(look.finish.yz, sunlit, 0.0));
#endif
}
