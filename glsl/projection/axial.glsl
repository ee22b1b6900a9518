// The planar and the cylinder mapping, worked out for each point: the twin of `src/surface/projection/axial.rs`.
// `projection_views` take a position to right, down and outward in the main view and in the views of both ends.
#include "projection/tiling.glsl"

const int PROJECTION_LOOKUPS = 3;

// How much a point faces a side, from 0 to 1 over a range of cosines, with its gradient in xyz.
vec4 projection_facing(SurfacePoint point, vec3 side, float from, float to) {
    float t = saturate((dot(point.direction, side) - from) / (to - from));
    return vec4(side * point.turning * (6.0 * t * (1.0 - t) / (to - from)), t * t * (3.0 - 2.0 * t));
}

Lookup projection_lookup(SurfacePoint point, int view) {
    mat4 to_view = view == 0 ? projection_views[0] : view == 1 ? projection_views[1] : projection_views[2];
    vec3 seen = (to_view * vec4(from_centre(point), 1.0)).xyz;
    mat3 rates = transpose(mat3(to_view));
    vec3 axis = normalize(transpose(mat3(projection_views[1]))[2]), outward = axis;
#if PROJECTION_CLOSES_ROUND
    if (view == 0) {
        rates[0] = (rates[0] * seen.z - rates[2] * seen.x) / (TAU * max(dot(seen.xz, seen.xz), 1e-12));
        seen.x = exact_atan(seen.x, seen.z) / TAU;
    }
    vec3 round_axis = (projection_views[0] * vec4(from_centre(point), 1.0)).xyz * vec3(1.0, 0.0, 1.0);
    outward = normalize_or(round_axis * mat3(projection_views[0]), vec3(0.0));
#endif

#if PROJECTION_IS_ONCE
    vec4 front = WHOLE_SHARE - projection_facing(point, outward, AXIAL_STAMP_FROM, AXIAL_STAMP_TO), back = vec4(0.0);
#elif PROJECTION_CLOSES_ROUND
    vec4 front = projection_facing(point, axis, AXIAL_END_FROM, AXIAL_END_TO);
    vec4 back = projection_facing(point, -axis, AXIAL_END_FROM, AXIAL_END_TO);
#else
    vec4 front = vec4(0.0), back = projection_facing(point, -axis, AXIAL_BACK_FROM, AXIAL_BACK_TO);
#endif
    vec4 share = view == 0 ? WHOLE_SHARE - front - back : view == 1 ? front : back;
    Lookup lookup = projection_tiled(seen.xy + 0.5, mat2x3(rates[0], rates[1]), share);
    lookup.uv = PROJECTION_IS_ONCE != 0 && view == 1 ? vec2(AXIAL_OFF_THE_MAP) : lookup.uv;
    return lookup;
}
