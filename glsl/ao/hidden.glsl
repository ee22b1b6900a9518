// Answers from the height function what the screen cannot: whether a hidden point is under the relief.
#define ALWAYS_ADRIFT_AND_ROUGH
#include "surface/displacement.glsl"
#include "gbuffer/seen.glsl"

// The height field round the point that a pixel shows.
struct Ground {
    Site site;
    vec3 normal;
    // From the site to that point.
    vec3 lift;
    // A unit of elevation, in view space.
    vec3 up;
    // 1 seen from the front, -1 from behind, and 0 if the picture does not follow the height field there.
    float side;
};

// How far the point that is `step` from the pixel's own, in view space, is above the relief.
float height_above(Ground ground, vec3 step, float footprint) {
    float elevation;
    Site site = ground.site;
    if (!find_ground(site, ground.normal, ground.lift + frame.model_from_view * step, elevation)) {
        return ground.side * 1e30;
    }
    site.is_rough = true;
    site.footprint = max(site.footprint, footprint / frame.mean_scale);
    return elevation - offset_at(site);
}

Ground ground_at(ivec2 pixel, vec3 position) {
    Seen seen = seen_at(pixel);
    Site site = seen.site;
    vec3 normal = add_derivatives(site).normal;
    Ground ground = Ground(site, normal, frame.model_from_view * (position - frame.view_from_origin[3].xyz) - site.position,
                           mat3(frame.view_from_origin) * site.direction, seen.side);
    float mismatch = height_above(ground, vec3(0.0), 0.0);
    bool has_relief = MARCHES_RAYS != 0 && IS_HEIGHT_FIELD != 0;
#if HAS_MITRES
    // The turn toward a mitre would be taken for a curve of the ground.
    has_relief = has_relief && site.margins.x > frame.mitre_band;
#endif
    ground.lift -= site.direction * mismatch;
    ground.side *= float(has_relief && abs(mismatch) < 8.0 * site.footprint);
    return ground;
}
