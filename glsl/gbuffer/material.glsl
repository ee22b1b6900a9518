// What a surface point is made of, by its material's maps.
#include "lib/color.glsl"
#include "lib/simplex.glsl"
#include "surface/displacement.glsl"
#include "surface/mesh.glsl"
#include "surface/sampler.glsl"

#if HAS_COLOR_MAP
uniform sampler2DArray color_map;
#endif
#if HAS_NORMAL_MAP
uniform sampler2DArray normal_map;
#endif
#if HAS_ORM_MAP
uniform sampler2DArray orm_map;
#endif
#if HAS_VERTEX_COLORS
vec3 vertex_color(SurfacePoint point) {
    uvec3 corners = texelFetch(base_triangles, point.triangle).xyz;
    return BLEND(decode_srgb(base_color(corners.x).rgb), decode_srgb(base_color(corners.y).rgb),
                 decode_srgb(base_color(corners.z).rgb), point.weights);
}
#endif

// The material at one point, with all its maps applied.
struct Finish {
    vec3 color;
    // Occlusion, roughness and metalness.
    vec3 orm;
    // What the normal map adds to the displacement's slope.
    vec3 slope;
    // How much of the colour comes from a picture that is draped over the ramp.
    float overlaid;
};

#if HAS_BIOMES
#include "gbuffer/biomes.glsl"
#endif

vec3 ramp_color(SurfacePoint point, vec4 relief) {
#if HAS_BIOMES
    return biome_color(point, relief);
#else
    float place = (relief.w - frame.usual_heights.x) / max(frame.usual_heights.y - frame.usual_heights.x, 1e-20);
    vec3 color = frame.ramp[0].rgb;
    for (int stop = 1; stop < RAMP_STOPS; ++stop) {
        float from = frame.ramp[stop - 1].w, to = frame.ramp[stop].w;
        color = mix(color, frame.ramp[stop].rgb, saturate((place - from) / (to - from)));
    }
    return decode_srgb(color);
#endif
}

// The slope that a normal map's texel stands for. Its axes are the mesh's tangents (MikkTSpace) if there are any, and
// otherwise the projection's own.
vec3 mapped_slope(vec3 texel, Lookup lookup, Orientation base) {
    vec3 normal = texel * (255.0 / 127.0) - 128.0 / 127.0;
    mat2x3 axes = mat2x3(normalize_or(lookup.gradients[0], vec3(0.0)), -normalize_or(lookup.gradients[1], vec3(0.0)));
    if (PROJECTION_READS_UVS != 0 && base.tangent.xyz != vec3(0.0)) {
        mat2x3 along_uvs = mat2x3(base.tangent.xyz, -base.tangent.w * cross(base.normal, base.tangent.xyz));
        axes = along_uvs * mat2(normalize(projection_u.xy), -normalize(projection_v.xy));
    }
    return axes * normal.xy / -max(normal.z, 0.1);
}

// A set's normal map shows the slopes of its height map, and so does the displacement. This is the multiple of the
// stored height's gradient that both would show, which must be taken out once.
float shown_twice(Material material, Lookup lookup) {
    float mapped = material.relief_in_normal_map / max(length(lookup.gradients[0]), 1e-20);
    float moved = frame.texel_depth;
    return NORMAL_MAP_SHOWS_ALL != 0 || (mapped * moved >= 0.0 && abs(moved) < abs(mapped)) ? moved : mapped;
}

// `pixel_steps` lead along the base surface to the next pixel across and up. `relief` holds the height in w, and its
// gradient in xyz.
Finish finish_at(SurfacePoint point, Orientation base, mat2x3 pixel_steps, vec4 relief, vec3 texel_gradient) {
    Material material = material_at(point.material);
    if (projection_misses_map(projection_lookup(point, 0).uv)) {
        material.color.r = material.color_layer >= 0.0 ? -1.0 : material.color.r;
        material.color_layer = material.normal_layer = material.orm_layer = -1.0;
    }
    float cover = 0.0;
    vec3 color = vec3(0.0), orm = vec3(0.0), slope = vec3(0.0);
    for (int index = 0; index < PROJECTION_LOOKUPS * sign(HAS_COLOR_MAP + HAS_NORMAL_MAP + HAS_ORM_MAP); ++index) {
        Lookup lookup = projection_lookup(point, index);
        vec2 across = pixel_steps[0] * lookup.gradients, up = pixel_steps[1] * lookup.gradients;
        if (lookup.share.w > 0.0) {
#define READ(maps, layer, map) read_map(maps, layer, point.material, map, lookup.uv, across, up)
#if HAS_COLOR_MAP
            vec4 painted = lookup.share.w * READ(color_map, material.color_layer, COLOR_MAP);
            color += painted.rgb;
            cover += painted.a;
#endif
#if HAS_ORM_MAP && HAS_SAMPLERS
            // The three channels came from three maps, each with a sampler of its own.
            orm += lookup.share.w * vec3(READ(orm_map, material.orm_layer, OCCLUSION_MAP).r,
                                         READ(orm_map, material.orm_layer, ROUGHNESS_MAP).g,
                                         READ(orm_map, material.orm_layer, METALNESS_MAP).b);
#elif HAS_ORM_MAP
            orm += lookup.share.w * textureGrad(orm_map, vec3(lookup.uv, material.orm_layer), across, up).rgb;
#endif
#if HAS_NORMAL_MAP
            vec3 texel = READ(normal_map, material.normal_layer, NORMAL_MAP).rgb;
            float scale = HAS_MAP_STRENGTHS != 0 ? material.normal_scale : 1.0;
            vec3 mapped = scale * mapped_slope(texel, lookup, base);
            slope += lookup.share.w * (mapped - shown_twice(material, lookup) * texel_gradient);
#endif
        }
    }
    if (material.color_layer >= 0.0) {
        color *= material.color;
#if HAS_OVERLAY
        color += (1.0 - cover) * ramp_color(point, relief);
#endif
    } else {
        color = RAMP_GIVEN != 0 || material.color.r < 0.0 ? ramp_color(point, relief) : material.color;
    }
#if HAS_VERTEX_COLORS
    color *= RAMP_GIVEN != 0 && material.color_layer < 0.0 ? vec3(1.0) : vertex_color(point);
#endif
#if MARK_KEPT_FACES
    color = point.margins.z <= 0.0 ? mix(color, vec3(0.05, 0.3, 0.9), 0.7) : color;
#endif
#if HAS_MAP_STRENGTHS
    orm.x = mix(1.0, orm.x, occlusion_strength_at(point.material));
#endif
    vec2 factors = mix(vec2(material.roughness, material.metalness), frame.given_factors,
                       greaterThanEqual(frame.given_factors, vec2(0.0)));
    orm = (material.orm_layer >= 0.0 ? orm : vec3(1.0)) * vec3(1.0, factors);
    return Finish(color, orm, material.normal_layer >= 0.0 ? slope : vec3(0.0), HAS_OVERLAY * cover);
}
