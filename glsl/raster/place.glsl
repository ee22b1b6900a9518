// Hands a displaced vertex to the hardware's rasteriser.
#include "raster/vertex.glsl"

#if WIREFRAME
out vec4 captured_position;
out vec4 captured_place;
#elif !RADIAL
out Placed {
#if FACETS
    vec3 view_position;
#endif
    vec2 place;
    flat int patch_index;
} placed;
#endif

// `place` holds the vertex's barycentric weights in patch number `index`.
void place_vertex(int index, PatchCorner a, PatchCorner b, PatchCorner c, vec3 place) {
    vec3 position = vertex_position(index, a, b, c, place);
    vec4 view_position = frame.view_from_origin * vec4(position, 1.0);
#if WIREFRAME
    captured_position = vec4(position, 1.0);
    captured_place = vec4(place.yz, index, 0.0);
#elif !RADIAL
    placed.place = place.yz;
    placed.patch_index = index;
#if FACETS
    placed.view_position = view_position.xyz;
#endif
#endif
    gl_Position = frame.clip_from_view * view_position;
}
