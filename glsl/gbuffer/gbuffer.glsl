// Fills the G-buffer from the visibility buffer, once a pixel. It writes four images:
//   position: view space, and the height in w
//   normal:   view space, and in w the level of detail, the technique in use, or the steps of the pixel's ray
//   albedo:   linear colour, and baked occlusion
//   specular: roughness, metalness, the share of the light that arrives, and how far the polygon lies under the relief
#include "surface/technique.glsl"
#include "gbuffer/material.glsl"
#include "gbuffer/parallax.glsl"
#include "gbuffer/seen.glsl"
#if HAS_CONTOURS
#include "gbuffer/contours.glsl"
#endif
#if HAS_SEA
#include "gbuffer/sea.glsl"
#endif
#if HAS_SHADOW_MAP
#include "lib/shadow.glsl"
#endif

#if PIXELS == PIXELS_ALL
uniform sampler2D depth_buffer;
#endif
#if FLAT_NORMALS
uniform sampler2D facet_buffer;
#endif

// The steps along the base surface that move a displaced point by one pixel across and one up.
mat2x3 pixel_steps(SurfacePoint point, vec3 normal, vec3 ray, float width) {
    float facing = dot(normal, ray);
    facing = (facing < 0.0 ? -1.0 : 1.0) * max(abs(facing), 0.25);
    mat3 onto_surface = mat3(1.0) - outerProduct(ray, normal) / facing;
    mat3 onto_base = mat3(1.0) - outerProduct(point.direction, point.direction);
    return onto_base * onto_surface * mat2x3(frame.model_from_view) * (0.8 * width);
}

// Moves a surface point and its view-space position to where the ray meets the relief that the polygons lack.
void find_relief(inout SurfacePoint point, inout vec3 position, inout Orientation base, TechniqueShares shares,
                 vec3 direction) {
    SurfacePoint start = point;
    start.is_outside_triangle = true;
    float offset = ONLY_MARCHES ? 0.0 : offset_at(start);
    steps_taken += float(!ONLY_MARCHES);
    Ray ray = Ray(start, base.normal, shares.moved * offset, direction);
    float distance = length(frame.model_from_view * position);
#if MARCHES_RAYS
    float marched = shares.marched > 0.0 ? marched_hit(ray, -0.95 * distance) : 0.0;
#else
    float marched = 0.0;
#endif
    // Only a marched hit is sure enough to move the position.
    position += mat3(frame.view_from_origin) * direction * (marched * shares.marched * (1.0 - shares.moved));
    float elevation;
    float hit = mix(shifted_hit(ray, offset), marched, shares.marched);
    point = surface_point_along(ray, hit * shares.shifted * (1.0 - shares.moved), elevation);
    base = orientation_along(point, base);
}

// The displaced surface at a pixel. Directions are in model space.
struct ReliefPoint {
    SurfacePoint point;
    Orientation base;
    Relief relief;
    // The normal of the relief, without the normal map.
    vec3 normal;
    TechniqueShares shares;
};

// The share of the light that reaches a pixel in x. In y is how far its polygon lies under the surface that the shadow
// maps show, as a share of `DEEPEST_POLYGON`. `ray` is the pixel's own, in model space.
vec2 sunlit(ivec2 pixel, VisiblePoint seen, ReliefPoint hit, vec3 ray) {
#if HAS_SHADOW_MAP
    SurfacePoint point = hit.point;
    float offset = offset_for(hit.relief.height.w);
    vec3 position = point.position + point.direction * (point.rise * offset) + hit.relief.sideways * frame.amount;
#if MAPS_FOLLOW_RELIEF
    // The polygons miss the relief a little. Slide along the relief to where the pixel's ray meets it.
    float facing = dot(ray, hit.normal);
    float along = dot(position - seen.polygon, hit.normal) * facing / (facing * facing + 0.02);
    vec3 slide = seen.polygon + ray * along - position;
    position += hit.shares.moved * (slide - hit.normal * dot(slide, hit.normal));
    vec3 normal = hit.normal;
#else
    // The shadow map shows the same polygons as the picture. With `auto` it shows the whole relief instead.
    position = FADES != 0 ? mix(position, seen.polygon, hit.shares.moved) : seen.polygon;
    vec3 normal = MOVES_VERTICES != 0 ? normalize(hit.normal + hit.base.normal) : hit.base.normal;
#endif
    float lit = sunlit_share(position, seen.side * normal, point.footprint, pixel);
#if MARCHES_RAYS && !MOVES_VERTICES
    // The shadow map lacks the relief, so a second ray looks for it toward the light.
    if (lit > 0.0 && seen.side > 0.0) {
        vec3 to_light = normalize(frame.model_from_view * frame.light_direction);
        lit *= marched_light(Ray(point, hit.base.normal, offset, to_light), frame.pattern_shift);
    }
#endif
    return vec2(lit, dot(position - seen.polygon, seen.side * normal) / (DEEPEST_POLYGON * point.footprint));
#else
    return vec2(1.0, 0.0);
#endif
}

#if HAS_WALLS
// A block's walls and underside are plain.
void show_wall(ivec2 pixel, VisiblePoint seen) {
    int index = int(texelFetch(visibility_buffer, pixel, 0).w);
    vec3 along = patch_corner(index, 1).position_and_level.xyz - patch_corner(index, 0).position_and_level.xyz;
    bool is_wall = index < frame.first_of_underside;
    vec3 normal = seen.side * (is_wall ? normalize(cross(vec3(0.0, 1.0, 0.0), along)) : vec3(0.0, -1.0, 0.0));
    write_position(vec4(seen.in_view, 0.0));
    write_normal(vec4(normalize(normal * frame.model_from_view), 0.0));
    write_albedo(vec4(0.42, 0.39, 0.35, 1.0));
#if HAS_SHADOW_MAP
    write_specular(vec4(0.9, 0.0, sunlit_share(seen.polygon, normal, seen.point.footprint, pixel), 0.0));
#elif HAS_SPECULAR
    write_specular(vec4(0.9, 0.0, 1.0, 0.0));
#endif
}
#endif

void run(ivec2 pixel) {
#if PIXELS == PIXELS_ALL
    if (texelFetch(depth_buffer, pixel, 0).r == 1.0) {
        write_position(vec4(0.0));
        return;
    }
#endif
    VisiblePoint seen = visible_point_at(pixel);
#if HAS_WALLS
    if (int(texelFetch(visibility_buffer, pixel, 0).w) >= frame.first_wall) {
        show_wall(pixel, seen);
        return;
    }
#endif
    SurfacePoint point = seen.point;
    vec3 position = seen.in_view;
    vec3 ray = normalize(frame.model_from_view * ray_to(position));
    Orientation base = add_derivatives(point);
    float width = pixel_width_at(-position.z);
    TechniqueShares shares = shares_at(point);
#if SHIFTS_LOOKUPS && (FADES || !MOVES_VERTICES)
    if (shares.moved < 1.0 && shares.shifted > 0.0) {
        find_relief(point, position, base, shares, ray);
    }
#endif

    Relief relief = relief_at(point, true);
#if HAS_SEA
    float wet = wet_share(point, relief);
    vec4 ground = relief.height;
    relief.height.xyz *= 1.0 - wet;
#else
    vec4 ground = relief.height;
#endif
    vec3 relief_normal = displaced_normal(point, base, relief, shares.tilted, vec3(0.0));
    mat2x3 steps = pixel_steps(point, mix(base.normal, relief_normal, shares.marched), ray, width);
    Finish finish = finish_at(point, base, steps, ground, relief.texel_gradient);
    finish.color = relief.paint.rgb + (1.0 - relief.paint.a) * finish.color;
#if HAS_CONTOURS
    finish.color = with_contours(finish.color, ground.w, ground.xyz * pixel_steps(point, relief_normal, ray, width));
#endif
#if HAS_SEA
    finish = under_water(point, finish, ground, wet);
#endif
    vec3 normal = HAS_NORMAL_MAP + HAS_SEA != 0 ? displaced_normal(point, base, relief, shares.tilted, finish.slope)
                                                : relief_normal;
    // Normals go through the inverse transpose.
    normal = normalize(normal * frame.model_from_view);
#if FLAT_NORMALS
    normal = texelFetch(facet_buffer, pixel, 0).xyz;
#endif
    if (MARK_BACK_FACES != 0 && seen.side < 0.0) {
        finish = Finish(vec3(0.03, 0.6, 0.06), vec3(1.0, 1.0, 0.0), vec3(0.0), 0.0);
    }

    float techniques_in_use = shares.moved + shares.marched + shares.shifted + shares.tilted;
    write_position(vec4(position, relief.height.w));
    float detail = FADES != 0 ? techniques_in_use / 4.0 : log2(seen.level) / 6.0;
    write_normal(vec4(normal * seen.side, SHOWS_STEPS != 0 ? steps_taken : detail));
    write_albedo(vec4(finish.color, finish.orm.x));
#if HAS_SPECULAR
    vec2 lit = sunlit(pixel, seen, ReliefPoint(point, base, relief, relief_normal, shares), ray);
    write_specular(vec4(finish.orm.yz, lit));
#endif
}
