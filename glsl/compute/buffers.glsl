// What the passes of the compute rasteriser hand to each other. `src/render/compute/` binds these and runs the passes:
//   clear.comp    empties the picture
//   count.comp    gives each patch its place among the vertices and the triangles
//   dice.comp     displaces and projects each vertex
//   small.comp    rasterises each small triangle in one thread, and queues the others
//   large.comp    rasterises the queued triangles with many threads each
//   resolve.comp  turns each pixel's nearest triangle into the visibility buffer
// A view with more triangles than the buffers hold takes all but the first pass again for each batch of patches.

struct PatchLayout {
    // The numbers of the patch's first vertex and its first triangle in the batch.
    uvec2 first;
    // The segments of its three edges, a byte each.
    uint segments;
    uint padding;
};
const int VERTICES = 0, TRIANGLES = 1;

// One entry for each patch of the batch, and one more that holds the totals.
layout(std430, binding = 0) buffer Layouts { PatchLayout layouts[]; };

// The vertices and triangles of each work group of `count.comp`.
layout(std430, binding = 1) buffer GroupTotals { uvec2 group_totals[]; };

// Positions on screen are snapped to 1/256 of a pixel, as the hardware's are. Coverage is then decided in integers, with
// no rounding, so a pixel beside a shared edge belongs to exactly one of the two triangles.
const int SUBPIXEL_BITS = 8, SUBPIXELS = 1 << SUBPIXEL_BITS;

struct ProjectedVertex {
    ivec2 position;
    // A measure of depth that is linear on screen. See `depth_term`.
    float depth;
    // A bit for each plane of the frustum that the vertex lies beyond, and `UNSNAPPED`.
    uint outside;
};
// The vertex lies before the near plane or far off screen, so it has no position there and its triangles must be clipped.
const uint UNSNAPPED = 64u;

layout(std430, binding = 2) buffer ProjectedVertices { ProjectedVertex projected[]; };

struct PlacedVertex {
    vec3 in_view;
    // The second and third of its barycentric weights in the patch, in 16 bits each.
    uint place;
};

layout(std430, binding = 3) buffer PlacedVertices { PlacedVertex placed[]; };

// The triangles that wait for `large.comp`. Those that take one work group fill the queue from its start, and those that
// take `SLICES` work groups fill it from its end.
layout(std430, binding = 4) buffer Queue {
    // For each of the two kinds, the arguments of its dispatch in xyz, and its number of triangles in w.
    uvec4 queued[2];
    uint queue[];
};

uint queue_slot(int kind, uint number) {
    return kind == 0 ? number : layouts[batch.patch_count].first[TRIANGLES] - 1u - number;
}

// Each pixel keeps the least depth, and among equal depths the least ID. Neither depends on the order in which threads
// arrive, so every run gives the same picture. A depth is a float from 0 to 1, and such floats sort as their bits do.
const uint FARTHEST = floatBitsToUint(1.0), NO_TRIANGLE = 0xffffffffu;

layout(binding = 0, r32ui) uniform uimage2D depths;
// It becomes 1 once any pixel is covered.
layout(binding = 1, r32f) uniform image2D coverage;

#if WIDE_ATOMICS
// The depth is in the high half and the ID in the low, so one atomic operation updates both.
layout(std430, binding = 5) buffer Nearest { uint64_t nearest[]; };

int index_of(ivec2 pixel) {
    return pixel.y * int(frame.size.x) + pixel.x;
}
#elif !DEPTH_ONLY
// The triangles are rasterised twice: first for `depths`, and then for the IDs of those that have that depth.
layout(binding = 2, r32ui) uniform uimage2D ids;
#endif

// The patch of the batch that holds a vertex or a triangle. `kind` is `VERTICES` or `TRIANGLES`.
int patch_holding(uint number, int kind) {
    int found = 0;
    for (int stride = 1 << findMSB(batch.patch_count); stride > 0; stride >>= 1) {
        int later = min(found + stride, batch.patch_count);
        found = layouts[later].first[kind] <= number ? later : found;
    }
    return found;
}

ivec3 segments_of(PatchLayout counts) {
    return ivec3(uvec3(counts.segments) >> uvec3(0u, 8u, 16u) & 255u);
}
