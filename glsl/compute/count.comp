// Gives each patch its place among the batch's vertices and triangles, by a prefix sum in two dispatches. The first sums
// within each work group. The second adds the totals of the groups before.
#include "surface/surface_point.glsl"
#include "compute/buffers.glsl"
#include "compute/pattern.glsl"

layout(local_size_x = COUNT_GROUP) in;

shared uvec2 sums[COUNT_GROUP];

// The sum of the values that this thread and those before it in the group pass in (Hillis and Steele 1986).
uvec2 running_sum(uvec2 value) {
    int thread = int(gl_LocalInvocationIndex);
    for (int stride = 1; stride < COUNT_GROUP; stride *= 2) {
        sums[thread] = value;
        barrier();
        value += thread >= stride ? sums[thread - stride] : uvec2(0u);
        barrier();
    }
    sums[thread] = value;
    barrier();
    return value;
}

void main() {
    int index = int(gl_GlobalInvocationID.x);
    uvec2 value = uvec2(0u);
    ivec3 segments = ivec3(0);
    if (batch.is_second_pass) {
        for (uint group = gl_LocalInvocationIndex; group < gl_WorkGroupID.x; group += uint(COUNT_GROUP)) {
            value += group_totals[group];
        }
    } else if (index < batch.patch_count) {
        int number = batch.first_patch + index;
        segments = segments_for(vec3(patch_corner(number, 0).position_and_level.w, patch_corner(number, 1).position_and_level.w,
                                     patch_corner(number, 2).position_and_level.w));
        value = counts_for(segments);
    }
    uvec2 before = running_sum(value) - value, total = sums[COUNT_GROUP - 1];
    if (index > batch.patch_count) {
        return;
    }
    if (batch.is_second_pass) {
        layouts[index].first += total;
        return;
    }
    layouts[index] = PatchLayout(before, uint(segments.x | segments.y << 8 | segments.z << 16), 0u);
    if (gl_LocalInvocationIndex == 0u) {
        group_totals[gl_WorkGroupID.x] = total;
    }
    if (index == 0) {
        queued = uvec4[2](uvec4(0u, 1u, 1u, 0u), uvec4(0u, SLICES, 1u, 0u));
    }
}
