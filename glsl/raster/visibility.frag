// Records only what is seen where. All per-pixel work waits for `gbuffer.glsl`, which does it once a pixel.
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

// The linear depth, which is negative on a back face; the place in the patch; and the patch.
layout(location = 0) out vec4 visibility;

#if FACETS
flat in vec3 facet_normal;
in vec3 facet_weights;

// The triangle's normal, and the distance in pixels to its nearest edge.
layout(location = 1) out vec4 facet;
#endif

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
#if RADIAL
    visibility = vec4(side / gl_FragCoord.w);
#else
    visibility = vec4(side / gl_FragCoord.w, placed.place, placed.patch_index);
#endif
#if FACETS
    vec3 across = dFdx(facet_weights), down = dFdy(facet_weights);
    vec3 distances = facet_weights * inversesqrt(max(across * across + down * down, 1e-20));
    facet = vec4(facet_normal, min(min(distances.x, distances.y), min(distances.z, 100.0)));
#endif
#if HAS_CUT_OUTS
    int index = placed.patch_index;
    vec3 place = vec3(1.0 - placed.place.x - placed.place.y, placed.place);
    if (is_cut_out(site_between(patch_corner(index, 0), patch_corner(index, 1), patch_corner(index, 2), place))) {
        discard;
    }
#endif
}
