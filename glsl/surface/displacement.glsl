// How a point of the base moves. Tessellation, normals, parallax and GTAO all ask here. It is the twin of
// `src/surface/displacement.rs`.
#include "surface/layers.glsl"

Relief relief_at(SurfacePoint point, bool with_gradient) {
    point.footprint *= frame.footprint_scale;
    Relief relief = stacked_relief(point, with_gradient);
#if HAS_KEPT_FACES
    vec4 weight = fade_toward(point, TO_KEPT_FACE, frame.kept_band);
    relief.height = faded(relief.height, weight, frame.midlevel);
    relief.shear = relief.shear * weight.w + outerProduct(relief.sideways, weight.xyz);
    relief.sideways *= weight.w;
    relief.texel_gradient *= weight.w;
    relief.paint *= weight.w;
#endif
    return relief;
}

// The offset of the ground at a height, even where it lies under the sea.
float ground_offset_for(float height) {
    return frame.amount * (height - frame.midlevel);
}

// The offset of the surface at a height, which is the sea's wherever the ground is lower.
float offset_for(float height) {
    return max(ground_offset_for(height), frame.sea);
}

// How far a point moves along its direction.
float offset_at(SurfacePoint point) {
    return offset_for(relief_at(point, false).height.w);
}

// Where a point ends up when it gets a share of its displacement.
vec3 displaced(SurfacePoint point, float share) {
    Relief relief = relief_at(point, false);
    vec3 raised = point.position + point.direction * (share * point.rise * offset_for(relief.height.w));
    return IS_HEIGHT_FIELD != 0 ? raised : raised + relief.sideways * (share * frame.amount);
}

// The distance from the eye that chose the detail to the nearest position that the relief can move a point to.
float distance_from_eye(SurfacePoint point) {
    vec3 to_eye = frame.detail_eye - point.position;
    float offset = clamp(dot(to_eye, point.direction), frame.shell.x, frame.shell.y);
    return max(length(to_eye - point.direction * offset), frame.clearance);
}

// The normal of the surface with a share of its displacement, and with a further slope such as a normal map's. The
// face's tangents are first tilted to suit the shading normal, which keeps smooth meshes smooth and hard edges hard.
vec3 displaced_normal(SurfacePoint point, Orientation base, Relief relief, float share, vec3 slope) {
    mat3 tangents = basis_around(base.face);
    // This takes a step along the base to the same step along the displaced surface.
    mat3 stretch = mat3(1.0) + outerProduct(base.normal, slope * share - base.normal)
        + (share * offset_for(relief.height.w)) * point.turning
        + outerProduct(point.direction, frame.amount * relief.height.xyz * (share * point.rise));
#if GEOMETRIC_NORMALS
    // A baked map makes up for the base's facets by itself, so the tilt is undone.
    stretch += outerProduct(base.normal, base.normal * share);
#endif
#if !IS_HEIGHT_FIELD
    stretch += (share * frame.amount) * relief.shear;
#endif
    return normalize_or(cross(stretch * tangents[0], stretch * tangents[1]), base.normal);
}
