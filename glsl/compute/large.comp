// Clips and rasterises the queued triangles. The threads of one or more work groups share a triangle's rows, and test
// only the pixels near its span in each, so a long thin triangle costs no more than its area.
#include "compute/fragment.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

// The near plane, and the four sides of the guard band. Each faces inward in clip space.
const int PLANE_COUNT = 5;
const vec4 PLANES[PLANE_COUNT] = vec4[](vec4(0.0, 0.0, 1.0, 1.0), vec4(1.0, 0.0, 0.0, GUARD_BAND),
    vec4(-1.0, 0.0, 0.0, GUARD_BAND), vec4(0.0, 1.0, 0.0, GUARD_BAND), vec4(0.0, -1.0, 0.0, GUARD_BAND));
// Each plane can add one corner.
const int MAX_CORNERS = 3 + PLANE_COUNT;

// Two polygons, which clipping reads and writes in turn. The last one written starts at `first_corner`.
shared vec4 clip_positions[2 * MAX_CORNERS];
shared ProjectedVertex corners[2 * MAX_CORNERS];
shared int first_corner, corner_count;

// A vertex that has been snapped counts as inside, whatever rounding says here, so that it keeps the position that the
// unclipped triangles round it use.
float inset_of(int corner, vec4 plane) {
    float inset = dot(clip_positions[corner], plane);
    return (corners[corner].outside & UNSNAPPED) == 0u ? max(inset, 0.0) : inset;
}

// Cuts off the part of the polygon that lies behind a plane (Sutherland and Hodgman 1974).
void clip_by(vec4 plane) {
    int first = MAX_CORNERS - first_corner, count = 0;
    for (int k = 0; k < corner_count; ++k) {
        int from = first_corner + k, to = first_corner + (k + 1) % corner_count;
        bool starts_inside = inset_of(from, plane) >= 0.0;
        if (starts_inside && count < MAX_CORNERS) {
            clip_positions[first + count] = clip_positions[from];
            corners[first + count++] = corners[from];
        }
        if (starts_inside != (inset_of(to, plane) >= 0.0) && count < MAX_CORNERS) {
            // Both triangles of an edge work from its inner end, so they cut it at the same point.
            int inner = starts_inside ? from : to, outer = starts_inside ? to : from;
            float share = inset_of(inner, plane) / (inset_of(inner, plane) - inset_of(outer, plane));
            clip_positions[first + count] = mix(clip_positions[inner], clip_positions[outer], share);
            corners[first + count++].outside = UNSNAPPED;
        }
    }
    first_corner = first;
    corner_count = count;
}

void make_polygon(ivec3 vertices) {
    first_corner = 0;
    corner_count = 3;
    uint outside = 0u;
    for (int k = 0; k < 3; ++k) {
        corners[k] = projected[vertices[k]];
        outside |= corners[k].outside;
    }
    if ((outside & UNSNAPPED) == 0u) {
        return;
    }
    // The loop stays rolled, so that a vertex gets the same bits whichever corner of its triangle it is.
    for (int k = 0; k < 3 + frame.zero; ++k) {
        clip_positions[k] = frame.clip_from_view * vec4(placed[vertices[k]].in_view, 1.0);
    }
    for (int plane = 0; plane < PLANE_COUNT + frame.zero; ++plane) {
        clip_by(PLANES[plane]);
    }
    for (int k = first_corner; k < first_corner + corner_count; ++k) {
        if ((corners[k].outside & UNSNAPPED) != 0u) {
            corners[k] = snapped(clip_positions[k]);
        }
    }
}

// Narrows a row's span of pixels to the inner side of an edge. It errs outward, and the exact test does the rest.
vec2 narrowed(vec2 span, int row, ivec2 from, ivec2 edge) {
    float rise = float(centre_of(ivec2(row)).y - from.y);
    float crossing = (float(from.x) + rise * float(edge.x) / float(edge.y)) / float(SUBPIXELS) - 0.5;
    return edge.y < 0 ? vec2(max(span.x, floor(crossing)), span.y)
        : edge.y > 0 ? vec2(span.x, min(span.y, ceil(crossing))) : span;
}

bool is_inside(ivec2 centre, ivec2 from, ivec2 edge) {
    return turn_of(edge, centre - from) + owns_ties(edge) > 0;
}

float cross_of(vec2 first, vec2 second) {
    return first.x * second.y - first.y * second.x;
}

// Rasterises this thread's share of a counter-clockwise triangle.
void rasterise(ProjectedVertex a, ProjectedVertex b, ProjectedVertex c, uint id, ivec3 vertices) {
    ivec4 box = pixels_between(min(a.position, min(b.position, c.position)), max(a.position, max(b.position, c.position)));
    ivec2 bc = c.position - b.position, ca = a.position - c.position, ab = b.position - a.position;
    int row_stride = int(gl_WorkGroupSize.y * gl_NumWorkGroups.y);
    for (int row = box.y + int(gl_GlobalInvocationID.y); row <= box.w; row += row_stride) {
        vec2 span = narrowed(narrowed(narrowed(vec2(box.xz), row, b.position, bc), row, c.position, ca), row, a.position, ab);
        span = clamp(span, -1.0, frame.size.x);
        for (int column = int(span.x) + int(gl_LocalInvocationID.x); column <= int(span.y); column += int(gl_WorkGroupSize.x)) {
            ivec2 centre = centre_of(ivec2(column, row));
            if (is_inside(centre, b.position, bc) && is_inside(centre, c.position, ca) && is_inside(centre, a.position, ab)) {
                vec3 areas = vec3(cross_of(bc, centre - b.position), cross_of(ca, centre - c.position),
                                  cross_of(ab, centre - a.position));
                areas = max(areas, 1e-3);
                offer(ivec2(column, row), dot(areas, vec3(a.depth, b.depth, c.depth)) / dot(areas, vec3(1.0)), id, vertices);
            }
        }
    }
}

void main() {
    int kind = int(gl_NumWorkGroups.y > 1u);
    for (uint number = gl_WorkGroupID.x; number < queued[kind].w; number += gl_NumWorkGroups.x) {
        uint id = queue[queue_slot(kind, number)];
        ivec3 vertices = vertices_of(id);
        if (gl_LocalInvocationIndex == 0u) {
            make_polygon(vertices);
        }
        barrier();
        for (int k = first_corner + 1; k + 1 < first_corner + corner_count; ++k) {
            ProjectedVertex a = corners[first_corner];
            int turn = turn_of(corners[k].position - a.position, corners[k + 1].position - a.position);
            if (turn > 0 || (turn < 0 && !frame.hides_back_faces)) {
                int back = int(turn < 0);
                rasterise(a, corners[k + back], corners[k + 1 - back], id | uint(back), vertices);
            }
        }
        barrier();
    }
}
