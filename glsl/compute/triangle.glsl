// Finds a triangle from its ID, and a pixel's place in it.
#include "compute/pattern.glsl"
#include "compute/project.glsl"

// From its high bits to its low, an ID holds the patch's number in the batch, the triangle's number in the patch, and
// whether it is seen from behind.
uint triangle_id(int in_batch, uint in_patch) {
    return uint(in_batch) << ID_PATCH_SHIFT | in_patch << 1;
}

int patch_of(uint id) {
    return batch.first_patch + int(id >> ID_PATCH_SHIFT);
}

ivec3 vertices_of(uint id) {
    PatchLayout counts = layouts[id >> ID_PATCH_SHIFT];
    int in_patch = int(bitfieldExtract(id, 1, ID_PATCH_SHIFT - 1));
    return int(counts.first[VERTICES]) + vertices_of_triangle(in_patch, segments_of(counts));
}

ivec2 centre_of(ivec2 pixel) {
    return pixel * SUBPIXELS + SUBPIXELS / 2;
}

// A vertex as seen from a pixel's centre: its offset on screen times its w, and that w. Unlike the offset itself, this
// exists for a vertex behind the eye.
vec3 seen_from(ivec2 pixel, int vertex) {
    vec4 clip = frame.clip_from_view * vec4(placed[vertex].in_view, 1.0);
    vec2 offset = (projected[vertex].outside & UNSNAPPED) == 0u
        ? vec2(projected[vertex].position - centre_of(pixel)) * (clip.w / float(SUBPIXELS))
        : 0.5 * clip.xy * frame.size - (vec2(pixel) + 0.5 - 0.5 * frame.size) * clip.w;
    return vec3(offset, clip.w);
}

// The perspective-correct barycentric weights at a pixel's centre in the first column, and at the centres of the next
// pixel across and the next one up in the other two.
mat3 weights_around(ivec2 pixel, ivec3 vertices) {
    mat3 seen = transpose(mat3(seen_from(pixel, vertices.x), seen_from(pixel, vertices.y), seen_from(pixel, vertices.z)));
    // The weights blend the three offsets to zero, so they are perpendicular to both of their coordinates.
    mat3 weights = mat3(cross(seen[0], seen[1]), cross(seen[0] - seen[2], seen[1]), cross(seen[0], seen[1] - seen[2]));
    for (int column = 0; column < 3; ++column) {
        float sum = dot(weights[column], vec3(1.0));
        weights[column] = sum != 0.0 ? weights[column] / sum : vec3(1.0 / 3.0);
    }
    // A clipped triangle's snapped outline may hold a pixel that lies just outside it.
    weights[0] = max(weights[0], 0.0) / dot(max(weights[0], 0.0), vec3(1.0));
    return weights;
}

// Takes weights in a triangle to weights in its patch.
mat3 patch_from_triangle(ivec3 vertices) {
    mat3 places;
    for (int k = 0; k < 3; ++k) {
        vec2 place = unpackUnorm2x16(placed[vertices[k]].place);
        places[k] = vec3(1.0 - place.x - place.y, place);
    }
    return places;
}
