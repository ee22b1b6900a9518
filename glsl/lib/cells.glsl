// Cellular noise (Worley 1996) with its gradient. `src/surface/source/noise/cells.rs` is its twin.
#include "lib/simplex.glsl"

// Each cell of a cubic lattice has one random point.
vec3 cell_point(uint key) {
    key = (key ^ (key >> 16)) * 0x7feb352du;
    key = (key ^ (key >> 15)) * 0x846ca68bu;
    key ^= key >> 16;
    return vec3(uvec3(key, key >> 10, key >> 20) & 1023u) / 1024.0;
}

// The square of the distance to the nearest of those points in w, and its gradient in xyz. It is at most 1, so the
// neighbouring cells are all that need be searched. `key` is the hash key of the cell from which `point` counts.
vec4 squared_cell_distance(vec3 point, uint key) {
    vec3 cell = floor(point), in_cell = point - cell;
    key += lattice_key(cell);
    vec4 nearest = vec4(0.0, 0.0, 0.0, 1.0);
    // `frame.zero` keeps the compiler from unrolling all 27 cells.
    for (int z = -1; z < 2 + frame.zero; ++z) {
        for (int index = 0; index < 9; ++index) {
            vec3 step = vec3(index % 3 - 1, index / 3 - 1, z);
            vec3 away = in_cell - step - cell_point(key + lattice_key(step));
            float squared = dot(away, away);
            nearest = squared < nearest.w ? vec4(2.0 * away, squared) : nearest;
        }
    }
    return nearest;
}
