// What the two rasterising passes share: the fill rule, and the depth test.
#if HAS_CUT_OUTS
#include "surface/cut_outs.glsl"
#endif
#include "compute/triangle.glsl"

// The sign of the cross product of two steps on screen. The products take 64 bits, so that it is exact.
int turn_of(ivec2 first, ivec2 second) {
    ivec2 high, low;
    imulExtended(first, second.yx, high, low);
    return high.x != high.y ? sign(high.x - high.y) : int(uint(low.x) > uint(low.y)) - int(uint(low.x) < uint(low.y));
}

// The fill rule, for a pixel's centre that lies exactly on an edge of a counter-clockwise triangle. It is 1 if the pixel
// belongs to the triangle. The triangle on the other side walks the edge the other way, and gets 0.
int owns_ties(ivec2 edge) {
    return int(edge.y < 0 || (edge.y == 0 && edge.x > 0));
}

// The first pixel of the picture whose centre lies in a triangle's box in xy, and the last in zw.
ivec4 pixels_between(ivec2 low, ivec2 high) {
    return ivec4(max((low + SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS, 0),
                 min((high - SUBPIXELS / 2) >> SUBPIXEL_BITS, ivec2(frame.size) - 1));
}

// Offers a pixel a triangle that covers it. `term` is the triangle's `depth_term` there.
void offer(ivec2 pixel, float term, uint id, ivec3 vertices) {
    uint depth = floatBitsToUint(depth_from(term));
    if (depth >= FARTHEST) {
        return;
    }
#if HAS_CUT_OUTS
    int index = patch_of(id);
    vec3 place = patch_from_triangle(vertices) * weights_around(pixel, vertices)[0];
    if (is_cut_out(surface_point_between(patch_corner(index, 0), patch_corner(index, 1), patch_corner(index, 2), place))) {
        return;
    }
#endif
#if WIDE_ATOMICS
    atomicMin(nearest[index_of(pixel)], packUint2x32(uvec2(id, depth)));
#elif DEPTH_ONLY
    imageAtomicMin(depths, pixel, depth);
#else
    if (!batch.is_second_pass) {
        imageAtomicMin(depths, pixel, depth);
    } else if (imageLoad(depths, pixel).x == depth) {
        imageAtomicMin(ids, pixel, id);
    }
#endif
}
