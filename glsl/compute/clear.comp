// Empties the picture.
#include "compute/buffers.glsl"

layout(local_size_x = TILE_WIDTH, local_size_y = TILE_HEIGHT) in;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(vec2(pixel), frame.size))) {
#if WIDE_ATOMICS
        nearest[index_of(pixel)] = packUint2x32(uvec2(NO_TRIANGLE, FARTHEST));
#else
        imageStore(depths, pixel, uvec4(FARTHEST));
#if !DEPTH_ONLY
        imageStore(ids, pixel, uvec4(NO_TRIANGLE));
#endif
#endif
    }
    if (pixel == ivec2(0)) {
        imageStore(coverage, pixel, vec4(0.0));
    }
}
