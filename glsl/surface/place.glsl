// Moves a vertex of a patch to the displaced surface.
#include "surface/ladder.glsl"

out Placed {
    vec3 view_position;
    vec2 place;
    flat int patch_index;
} placed;

#if CAPTURE
out vec3 model_position;
#endif

void place_vertex(int index, Corner a, Corner b, Corner c, vec3 place) {
    Site site = site_between(a, b, c, place);
    site.footprint = dot(frame.vertex_filter, vec2(distance_from_eye(site), 1.0));
    float share = shares_at(site).moved;
    vec3 position = site.position + site.direction * (share > 0.0 ? share * offset_at(site) : 0.0);
    vec4 view_position = frame.view_from_origin * vec4(position, 1.0);
    placed.view_position = view_position.xyz;
    placed.place = place.yz;
    placed.patch_index = index;
    gl_Position = frame.clip_from_view * view_position;
#if CAPTURE
    model_position = position;
#endif
}
