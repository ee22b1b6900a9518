// Writes what `raster/visibility.frag` would have written for each pixel's nearest triangle.
#include "raster/lines.glsl"
#include "compute/triangle.glsl"

layout(local_size_x = TILE_WIDTH, local_size_y = TILE_HEIGHT) in;

layout(binding = 3) writeonly uniform image2D visibility;
#if FACETS
layout(binding = 4) writeonly uniform image2D facet;
#endif
#if PATCH_BORDERS && FACETS
layout(binding = 5) writeonly uniform image2D border;
#elif PATCH_BORDERS
layout(binding = 4) writeonly uniform image2D border;
#endif

// The ID of the batch's triangle that a pixel shows. The next batch counts its IDs from zero again, so this one's is removed.
uint take_id(ivec2 pixel) {
#if WIDE_ATOMICS
    uvec2 id_and_depth = unpackUint2x32(nearest[index_of(pixel)]);
    imageStore(depths, pixel, id_and_depth.yyyy);
    if (!batch.is_last) {
        nearest[index_of(pixel)] = packUint2x32(uvec2(NO_TRIANGLE, id_and_depth.y));
    }
    return id_and_depth.x;
#else
    uint id = imageLoad(ids, pixel).x;
    if (!batch.is_last) {
        imageStore(ids, pixel, uvec4(NO_TRIANGLE));
    }
    return id;
#endif
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    uint id = all(lessThan(vec2(pixel), frame.size)) ? take_id(pixel) : NO_TRIANGLE;
    if (id == NO_TRIANGLE) {
        return;
    }
    if (imageLoad(coverage, ivec2(0)).x == 0.0) {
        imageStore(coverage, ivec2(0), vec4(1.0));
    }
    ivec3 vertices = vertices_of(id);
    mat3 corners = mat3(placed[vertices.x].in_view, placed[vertices.y].in_view, placed[vertices.z].in_view);
    mat3 weights = weights_around(pixel, vertices), places = patch_from_triangle(vertices) * weights;
    float side = (id & 1u) == 0u ? 1.0 : -1.0;
    imageStore(visibility, pixel, vec4(-side * (corners * weights[0]).z, places[0].yz, patch_of(id)));
#if FACETS
    vec3 first = normalize_or(corners[1] - corners[0], vec3(0.0)), second = normalize_or(corners[2] - corners[0], vec3(0.0));
    float to_edge = pixels_to_edge(weights[0], weights[1] - weights[0], weights[2] - weights[0]);
    imageStore(facet, pixel, vec4(normalize_or(cross(first, second), vec3(0.0, 0.0, side)), to_edge));
#endif
#if PATCH_BORDERS
    imageStore(border, pixel, vec4(border_cover(places[0], places[1] - places[0], places[2] - places[0])));
#endif
}
