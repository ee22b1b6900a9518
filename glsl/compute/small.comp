// Rasterises with a thread for each triangle, which tests every pixel of the triangle's box (Karis et al. 2021).
// Larger triangles would hold up the threads beside theirs, so they are queued for `large.comp`.
#include "compute/fragment.glsl"

layout(local_size_x = LIST_GROUP) in;

// A small triangle is narrower and lower than this many pixels, so that its edge functions fit in 32 bits.
const int SMALL_SIDE = 120;
// Its box holds at most this many pixels of the picture.
const int SMALL_BOX = 384;
// One work group of `large.comp` takes a triangle of up to this many pixels, if each of its rows counts as 16 more.
const float GROUP_PIXELS = 16384.0;

void enqueue(uint id, bool needs_slices) {
    // The second pass finds the queue as the first left it.
    if (!batch.is_second_pass) {
        int kind = int(needs_slices);
        uint number = atomicAdd(queued[kind].w, 1u);
        queue[queue_slot(kind, number)] = id;
        atomicMax(queued[kind].x, min(number + 1u, MAX_GROUPS));
    }
}

int cross_of(ivec2 first, ivec2 second) {
    return first.x * second.y - first.y * second.x;
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= layouts[batch.patch_count].first[TRIANGLES]) {
        return;
    }
    int in_batch = patch_holding(number, TRIANGLES);
    uint id = triangle_id(in_batch, number - layouts[in_batch].first[TRIANGLES]);
    ivec3 vertices = vertices_of(id);
    ProjectedVertex a = projected[vertices.x], b = projected[vertices.y], c = projected[vertices.z];
    if ((a.outside & b.outside & c.outside & ~UNSNAPPED) != 0u) {
        return;
    }
    if (((a.outside | b.outside | c.outside) & UNSNAPPED) != 0u) {
        enqueue(id, true);
        return;
    }
    ivec2 low = min(a.position, min(b.position, c.position)), high = max(a.position, max(b.position, c.position));
    ivec4 box = pixels_between(low, high);
    ivec2 size = box.zw - box.xy + 1;
    int turn = turn_of(b.position - a.position, c.position - a.position);
    if (min(size.x, size.y) <= 0 || turn == 0 || (turn < 0 && frame.hides_back_faces)) {
        return;
    }
    if (size.x * size.y > SMALL_BOX || any(greaterThanEqual(high - low, ivec2(SMALL_SIDE * SUBPIXELS)))) {
        vec2 first = vec2(b.position - a.position), second = vec2(c.position - a.position);
        float area = 0.5 * abs(first.x * second.y - first.y * second.x) / float(SUBPIXELS * SUBPIXELS);
        enqueue(id, min(area, float(size.x * size.y)) + 16.0 * float(size.y) > GROUP_PIXELS);
        return;
    }
    if (turn < 0) {
        ProjectedVertex second = b;
        b = c;
        c = second;
        id |= 1u;
    }

    // Each edge function is twice the area between its edge and the pixel's centre, and is positive inside.
    ivec2 bc = c.position - b.position, ca = a.position - c.position, ab = b.position - a.position;
    ivec2 start = centre_of(box.xy);
    ivec3 row = ivec3(cross_of(bc, start - b.position), cross_of(ca, start - c.position), cross_of(ab, start - a.position));
    ivec3 across = -SUBPIXELS * ivec3(bc.y, ca.y, ab.y), up = SUBPIXELS * ivec3(bc.x, ca.x, ab.x);
    ivec3 ties = ivec3(owns_ties(bc), owns_ties(ca), owns_ties(ab));
    vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(cross_of(ca, ab));
    // One loop serves rows and columns, so that threads with boxes of different shapes stay in step.
    ivec3 edges = row;
    for (ivec2 pixel = box.xy; pixel.y <= box.w;) {
        if (all(greaterThan(edges + ties, ivec3(0)))) {
            offer(pixel, a.depth + dot(vec2(edges.yz), slopes), id, vertices);
        }
        bool ends_row = pixel.x == box.z;
        row += ends_row ? up : ivec3(0);
        edges = ends_row ? row : edges + across;
        pixel = ends_row ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}
