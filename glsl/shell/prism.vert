// Covers each prism with a rectangle on screen, in two triangles. Its own faces would miss parts of its twisted sides, and
// would be clipped away when the eye is inside it.
#include "shell/prism.glsl"

flat out Prism prism;
flat out int patch_index;

vec4 clip_position(int corner) {
    vec3 position = prism.corners[corner % 3] + prism.directions[corner % 3] * prism.lifts[corner / 3];
    return frame.clip_from_view * (frame.view_from_origin * vec4(position, 1.0));
}

void main() {
    patch_index = gl_VertexID / 6;
    prism = prism_over(patch_corner(patch_index, 0), patch_corner(patch_index, 1), patch_corner(patch_index, 2));
    vec4 corners[6];
    bool reaches_near_plane = false;
    for (int k = 0; k < 6; ++k) {
        corners[k] = clip_position(k);
        reaches_near_plane = reaches_near_plane || corners[k].z < -corners[k].w;
    }
    // The rectangle is turned to lie along the prism's longest diagonal, since most prisms are tall and thin.
    vec2 along = vec2(1e-6, 0.0);
    for (int k = 0; k < 3 && !reaches_near_plane; ++k) {
        vec4 foot = corners[k], head = corners[3 + (k + 1) % 3];
        vec2 diagonal = (head.xy / head.w - foot.xy / foot.w) * frame.size;
        along = dot(diagonal, diagonal) > dot(along, along) ? diagonal : along;
    }
    along = normalize(along);
    mat2 axes = mat2(along, -along.y, along.x);

    // The prism lies within the hull of its corners. The near plane cuts that hull where it cuts the lines between them.
    vec2 low = vec2(1e30), high = -low;
    for (int k = 0; k < 6; ++k) {
        for (int other = 0; other < (reaches_near_plane ? 6 : 1); ++other) {
            vec2 insets = vec2(corners[k].z + corners[k].w, corners[other].z + corners[other].w);
            if (insets.x >= 0.0) {
                vec4 point = mix(corners[k], corners[other], insets.y < 0.0 ? insets.x / (insets.x - insets.y) : 0.0);
                vec2 place = (0.5 * frame.size * point.xy / point.w) * axes;
                low = min(low, place);
                high = max(high, place);
            }
        }
    }
    float reach = length(frame.size);
    low = clamp(low - 0.25, -reach, reach);
    high = clamp(high + 0.25, low, vec2(reach));
    const int RECTANGLE[6] = int[](0, 1, 3, 0, 3, 2);
    int corner = RECTANGLE[gl_VertexID % 6];
    gl_Position = vec4(2.0 * (axes * mix(low, high, bvec2(corner & 1, corner & 2))) / frame.size, 0.0, 1.0);
}
