// Answers from the height function what the screen cannot: whether a hidden point is under the relief.

// Every point that this pass asks about has left its triangle. Below high quality, a bilinear height will do for all.
#if AO_QUALITY != AO_QUALITY_HIGH
#define ALWAYS_APPROXIMATE
#endif
#include "surface/displacement.glsl"
#include "gbuffer/seen.glsl"

// The height field round the point that a pixel shows.
struct Ground {
    SurfacePoint point;
    vec3 normal;
    // From the point of the base to the position that the pixel shows.
    vec3 lift;
    // A unit of elevation, in view space.
    vec3 up;
    // 1 seen from the front, -1 from behind, and 0 if the picture does not follow the height field there.
    float side;
    // How far the polygon lies above the relief. `lift` leaves this out.
    float mismatch;
};

// How far the point that is `step` from the pixel's own, in view space, is above the relief.
float height_above(Ground ground, vec3 step, float footprint) {
    float elevation;
    SurfacePoint point = ground.point;
    if (!find_ground(point, ground.normal, ground.lift + frame.model_from_view * step, elevation)) {
        return ground.side * 1e30;
    }
    point.allows_bilinear = true;
    point.footprint = max(point.footprint, footprint / frame.mean_scale);
    return elevation - offset_at(point);
}

Ground ground_at(ivec2 pixel, vec3 position) {
    VisiblePoint seen = visible_point_at(pixel);
    SurfacePoint point = seen.point;
    vec3 normal = add_derivatives(point).normal;
    vec3 lift = from_origin(position) - point.position;
    Ground ground = Ground(point, normal, lift, mat3(frame.view_from_origin) * point.direction, seen.side, 0.0);
    // The polygons miss the height field by this much. It is taken out, unless it is too large to be such an error.
    float mismatch = height_above(ground, vec3(0.0), 0.0);
    bool has_relief = MARCHES_RAYS != 0 && IS_HEIGHT_FIELD != 0;
#if HAS_MITRES
    // The turn toward a mitre would be taken for a curve of the ground.
    has_relief = has_relief && point.margins.x > frame.mitre_band;
#endif
    ground.mismatch = mismatch;
    ground.lift -= point.direction * mismatch;
    ground.side *= float(has_relief && abs(mismatch) < 8.0 * point.footprint);
    return ground;
}
