// The stack of layers, as one height: the twin of `src/surface/layer/`.
#include "surface/mapping.glsl"

// What a source or the whole stack gives at a point, in units of the amount.
struct Relief {
    // The height in w, and its gradient in xyz.
    vec4 height;
    // A vector in model space, and its change per unit of length along the surface.
    vec3 sideways;
    mat3 shear;
    // The gradient of the materials' own height map as it is stored. Their normal map may show the same slopes.
    vec3 texel_gradient;
    // The layers' own colour, premultiplied by how much of the surface it covers.
    vec4 paint;
};

Relief relief_of_height(vec4 height) {
    return Relief(height, vec3(0.0), mat3(0.0), vec3(0.0), vec4(0.0));
}

// The height of the layers under the source that is being evaluated, where 0 means no offset. Formulas read it.
vec4 height_under = vec4(0.0);

// Each kind of source has a file in `source/` that defines
// `Relief source_relief(SurfacePoint point, bool with_gradient)`.
//
// The file is included once for each layer and each mask. The first copy keeps the names as they are. In the next,
// `source_` becomes `source1_` and `SOURCE_` becomes `SOURCE1_`, and so on, and the names that start with `projection_`
// or `PROJECTION_` become those of the layer's own mapping. So every name that such a file declares must start with
// `source_` or `SOURCE_`. `src/render/layers.rs` declares the uniforms and the switches of each copy.
#include SOURCE

#if HAS_SOLE_SOURCE
#define stacked_relief source_relief
#else
// The mean of a layer's two sources.
Relief mean_of(Relief a, Relief b) {
    return Relief(0.5 * (a.height + b.height), 0.5 * (a.sideways + b.sideways), 0.5 * (a.shear + b.shear),
                  a.texel_gradient + b.texel_gradient, vec4(0.0));
}

// Gives a layer its colour, which fades in between two heights.
Relief painted(Relief own, vec3 color, vec2 heights) {
    own.paint = vec4(color, 1.0) * smoothstep(heights.x, heights.y, own.height.w);
    return own;
}

// Joins a layer to the stack under it, in which a height of 0 means no offset.
// `scale` holds the layer's weight and its midlevel.
Relief blended(Relief under, Relief own, int blend, vec2 scale) {
    own.height = scale.x * (own.height - vec4(0.0, 0.0, 0.0, scale.y));
    own.sideways *= scale.x;
    own.shear *= scale.x;
    if (blend == BLEND_ADD) {
        return Relief(under.height + own.height, under.sideways + own.sideways, under.shear + own.shear,
                      under.texel_gradient + own.texel_gradient, own.paint + (1.0 - own.paint.w) * under.paint);
    }
    bool wins = blend == BLEND_MAX ? own.height.w > under.height.w : own.height.w < under.height.w;
    if (blend == BLEND_REPLACE || wins) {
        return own;
    }
    return under;
}

// Goes a mask's share of the way from the stack under a layer to the blend. The mask has its gradient in xyz.
Relief masked(Relief under, Relief blend, vec4 mask) {
    float share = saturate(mask.w);
    vec3 gradient = share == mask.w ? mask.xyz : vec3(0.0);
    vec4 rise = blend.height - under.height;
    vec3 shift = blend.sideways - under.sideways;
    return Relief(under.height + share * rise + vec4(gradient * rise.w, 0.0), under.sideways + share * shift,
                  under.shear + share * (blend.shear - under.shear) + outerProduct(shift, gradient),
                  mix(under.texel_gradient, blend.texel_gradient, share), mix(under.paint, blend.paint, share));
}

Relief stacked_relief(SurfacePoint point, bool with_gradient) {
    Relief stack = relief_of_height(vec4(0.0)), own;
    // For each layer from the bottom up, this calls its sources and the functions above, and leaves the result in `stack`.
    EACH_LAYER
    stack.height.w += frame.midlevel;
    return stack;
}
#endif
