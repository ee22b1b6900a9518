// Records only what is seen where. All per-pixel work waits for `gbuffer.glsl`, which does it once a pixel.
#include "raster/depth.glsl"
#include "raster/lines.glsl"
#if HAS_CUT_OUTS
#include "surface/cut_outs.glsl"
#endif

#if !RADIAL
in Placed {
#if FACETS
    vec3 view_position;
#endif
    vec2 place;
    flat int patch_index;
} placed;
#endif

// The linear depth in x, negated on a back face. Then the place in the patch in yz, and the patch's number in w.
layout(location = 0) out vec4 visibility;

#if FACETS
// The triangle's normal, and for the wireframe the distance in pixels to its nearest edge.
layout(location = 1) out vec4 facet;
#endif

#if WIREFRAME
in vec3 facet_weights;
#endif

#if PATCH_BORDERS
// How much of the pixel the line round its patch covers.
#if FACETS
layout(location = 2) out vec4 border;
#else
layout(location = 1) out vec4 border;
#endif
#endif

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
#if RADIAL
    visibility = vec4(side * linear_depth_here());
#else
    visibility = vec4(side * linear_depth_here(), placed.place, placed.patch_index);
#endif
#if FACETS
    // Steps within a flat triangle span its plane.
    vec3 across = normalize_or(dFdx(placed.view_position), vec3(0.0));
    vec3 up = normalize_or(dFdy(placed.view_position), vec3(0.0));
    facet = vec4(side * normalize_or(cross(across, up), vec3(0.0, 0.0, 1.0)), FAR_FROM_EDGES);
#endif
#if WIREFRAME
    facet.w = pixels_to_edge(facet_weights, dFdx(facet_weights), dFdy(facet_weights));
#endif
#if PATCH_BORDERS
    vec3 weights = vec3(1.0 - placed.place.x - placed.place.y, placed.place);
    border = vec4(border_cover(weights, dFdx(weights), dFdy(weights)));
#endif
#if HAS_CUT_OUTS
    int index = placed.patch_index;
    vec3 place = vec3(1.0 - placed.place.x - placed.place.y, placed.place);
    PatchCorner a = patch_corner(index, 0), b = patch_corner(index, 1), c = patch_corner(index, 2);
    if (is_cut_out(surface_point_between(a, b, c, place))) {
        discard;
    }
#endif
}
