// Does the work of the tessellator and its evaluation shader, with a thread for each vertex.
#include "raster/vertex.glsl"
#include "compute/pattern.glsl"
#include "compute/project.glsl"

layout(local_size_x = LIST_GROUP) in;

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= layouts[batch.patch_count].first[VERTICES]) {
        return;
    }
    int in_batch = patch_holding(number, VERTICES), index = batch.first_patch + in_batch;
    PatchCorner a = patch_corner(index, 0), b = patch_corner(index, 1), c = patch_corner(index, 2);
    vec3 levels = vec3(a.position_and_level.w, b.position_and_level.w, c.position_and_level.w);
    vec3 place = place_of_vertex(int(number - layouts[in_batch].first[VERTICES]), levels);
    vec4 in_view = frame.view_from_origin * vec4(vertex_position(index, a, b, c, place), 1.0);
    projected[number] = projection_of(frame.clip_from_view * in_view);
    placed[number] = PlacedVertex(in_view.xyz, packUnorm2x16(place.yz));
}
