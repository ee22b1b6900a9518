// What the G-buffer, the shadows and the occlusion hold of a pixel. All vectors are in view space.
#include "lib/screen.glsl"
#include "lib/math.glsl"

uniform sampler2D position_buffer;
uniform sampler2D normal_buffer;
uniform sampler2D albedo_buffer;

#if MATERIAL != MATERIAL_AMBIENT || VIEW == VIEW_SHADOW
uniform sampler2D specular_buffer;
#define SPECULAR_AT(pixel) texelFetch(specular_buffer, pixel, 0)
#else
#define SPECULAR_AT(pixel) vec4(0.0)
#endif

#if HAS_OCCLUSION
uniform sampler2D occlusion_buffer;
#define OCCLUSION_AT(pixel) texelFetch(occlusion_buffer, pixel, 0)
#else
#define OCCLUSION_AT(pixel) vec4(1.0, 0.0, 0.0, 0.0)
#endif

#if HAS_FILL_SHADOWS
uniform sampler2D fill_shadows;
#endif

struct ShadingPoint {
    vec3 position;
    vec3 normal;
    // The mean direction in which the sky is open.
    vec3 bent_normal;
    vec3 to_eye;
    vec3 albedo;
    float roughness;
    float metalness;
    // The share of the sky that is open, by the method of ambient occlusion and by the occlusion map.
    float openness;
    float baked_openness;
    // The share of the key light that no shadow blocks, and the same for each fill light.
    float sunlit;
    vec4 fills_lit;
};

// The share of each fill light that reaches a pixel. While they have no shadows, the occlusion stands in.
vec4 fills_lit_at(ivec2 pixel, float openness) {
#if HAS_FILL_SHADOWS
    return texelFetch(fill_shadows, pixel, 0);
#else
    return vec4(FILLS_ARE_OCCLUDED != 0 ? openness : 1.0);
#endif
}

ShadingPoint shading_point_at(ivec2 pixel, vec3 position) {
    vec3 normal = normalize(texelFetch(normal_buffer, pixel, 0).xyz);
    vec4 albedo = texelFetch(albedo_buffer, pixel, 0), specular = SPECULAR_AT(pixel), occlusion = OCCLUSION_AT(pixel);
    vec3 bent = AO == AO_GTAO ? normalize(normal + vec3(occlusion.zw, 0.0)) : normal;
    float openness = saturate(occlusion.x);
    return ShadingPoint(position, normal, bent, -normalize(ray_to(position)), albedo.rgb, specular.x, specular.y,
                        openness, albedo.a, specular.z, fills_lit_at(pixel, openness));
}
