// Adds what only a whole triangle knows, for flat normals and the wireframe.
#include "lib/math.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in Placed {
    vec3 view_position;
    vec2 place;
    flat int patch_index;
} vertices[];

out Placed {
    vec3 view_position;
    vec2 place;
    flat int patch_index;
} placed;

flat out vec3 facet_normal;
out vec3 facet_weights;

void main() {
    vec3 first = normalize_or(vertices[1].view_position - vertices[0].view_position, vec3(0.0));
    vec3 second = normalize_or(vertices[2].view_position - vertices[0].view_position, vec3(0.0));
    vec3 normal = normalize_or(cross(first, second), vec3(0.0, 0.0, 1.0));
    for (int k = 0; k < 3; ++k) {
        placed.view_position = vertices[k].view_position;
        placed.place = vertices[k].place;
        placed.patch_index = vertices[k].patch_index;
        facet_normal = normal;
        facet_weights = vec3(k == 0, k == 1, k == 2);
        gl_Position = gl_in[k].gl_Position;
        EmitVertex();
    }
}
