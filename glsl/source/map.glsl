// Height from a map: the twin of `src/surface/source/map/`.
//
// The height is `source_gain` times the texel, plus `source_bias`. Past a map that lies once, the texel is
// `source_border`. `source_pole_caps` holds the north pole's texel and the width of its cap, then the south pole's.
#include "surface/seam.glsl"
#include "source/texels.glsl"

// The texel by the point's own UVs and material, with its gradient in xyz.
vec4 source_own_texel(SurfacePoint point) {
    float picture = source_picture(point);
    if (picture < 0.0) {
        return vec4(0.0, 0.0, 0.0, (source_midlevel - source_bias) / source_gain);
    }
    vec4 sum = vec4(0.0);
    for (int index = 0; index < PROJECTION_LOOKUPS; ++index) {
        Lookup lookup = projection_lookup(point, index);
        if (lookup.share.w > 0.0) {
            vec3 texel = source_filtered_texel(point, lookup.uv, picture);
            vec4 value = vec4(lookup.gradients * texel.xy, texel.z);
#if PROJECTION_IS_ONCE
            value = faded(value, vec4(0.0, 0.0, 0.0, source_coverage(lookup.uv)), source_border);
#endif
#if PROJECTION_HAS_POLES
            // All longitudes must meet at one height, so the map fades to its pole's texel.
            float v = lookup.colatitude.w;
            vec2 cap = v > 0.5 ? source_pole_caps.zw : source_pole_caps.xy;
            float t = saturate(min(v, 1.0 - v) / cap.y);
            vec3 weight_gradient = lookup.colatitude.xyz * (6.0 * t * (1.0 - t) / cap.y * sign(0.5 - v));
            value = faded(value, vec4(weight_gradient, t * t * (3.0 - 2.0 * t)), cap.x);
#endif
            sum += vec4(value.xyz * lookup.share.w, 0.0) + value.w * lookup.share;
        }
    }
    return sum;
}

#include "source/map_seams.glsl"
#if USES_CONES
#include "source/cones.glsl"
#endif

Relief source_relief(SurfacePoint point, bool with_gradient) {
    vec4 texel = source_texel_at_seams(point, with_gradient);
    Relief relief = relief_of_height(texel * source_gain + vec4(0.0, 0.0, 0.0, source_bias));
#if SOURCE_IS_OF_MATERIALS
    relief.texel_gradient = texel.xyz;
#endif
    return relief;
}
