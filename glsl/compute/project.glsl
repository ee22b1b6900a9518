// Takes a vertex from clip space to the screen.
#include "compute/buffers.glsl"

// Vertices are snapped up to this many half pictures from the picture's centre. Few triangles reach further, so few need
// clipping, and snapped positions still fit in 25 bits.
const float GUARD_BAND = 3.0;

// The depth buffer's value is this term, scaled and shifted. That is done last, since with perspective most depths lie
// just under 1, where a float has few digits to spare.
float depth_term(vec4 clip) {
    return frame.half_size.y > 0.0 ? clip.z : 1.0 / clip.w;
}

float depth_from(float term) {
    mat4 projection = frame.clip_from_view;
    vec2 line = frame.half_size.y > 0.0 ? vec2(0.5) : 0.5 * vec2(projection[3].z, 1.0 - projection[2].z);
    return max(fma(term, line.x, line.y), 0.0);
}

ProjectedVertex snapped(vec4 clip) {
    vec2 on_screen = (0.5 + 0.5 * clip.xy / clip.w) * frame.size;
    return ProjectedVertex(ivec2(round(on_screen * float(SUBPIXELS))), depth_term(clip), 0u);
}

ProjectedVertex projection_of(vec4 clip) {
    uvec3 planes = uvec3(lessThan(clip.xyz, -clip.www)) * uvec3(1u, 2u, 4u)
        + uvec3(greaterThan(clip.xyz, clip.www)) * uvec3(8u, 16u, 32u);
    bool can_snap = clip.z >= -clip.w && max(abs(clip.x), abs(clip.y)) <= GUARD_BAND * clip.w;
    ProjectedVertex vertex = snapped(clip);
    vertex.outside = planes.x | planes.y | planes.z | (can_snap ? 0u : UNSNAPPED);
    return vertex;
}
