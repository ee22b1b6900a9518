// How the `pbr` material scatters light: the twin of `src/lighting/bsdf.rs`, which explains it.
#include "lib/math.glsl"

// A material as it is seen from one direction.
struct Bsdf {
    // The albedo of the Lambertian layer, less what is reflected above it.
    vec3 diffuse;
    // The metal's reflectance head on and at a grazing angle, and the factor of the dielectric's.
    vec3 head_on;
    vec3 grazing;
    float coat;
    // The share of an even sky that the facets reflect.
    vec3 glossy;
};

// The dielectric's reflectance, by Fresnel's equations.
float fresnel(float cosine) {
    const float SQUARED = REFRACTIVE_INDEX * REFRACTIVE_INDEX;
    float refracted = sqrt(SQUARED - 1.0 + cosine * cosine);
    vec2 cosines = cosine * vec2(1.0, SQUARED), amplitudes = (cosines - refracted) / (cosines + refracted);
    return 0.5 * dot(amplitudes, amplitudes);
}

// `table` is the entry of GGX's table of reflectance for this roughness and this view.
Bsdf bsdf_of(vec3 albedo, float metalness, vec3 table) {
    float lost = 1.0 / (table.x + table.y) - 1.0, coat = (1.0 - metalness) * (1.0 + MEAN_REFLECTANCE * lost);
    vec3 grazing = metalness * (1.0 + albedo * lost), head_on = albedo * grazing;
    return Bsdf(albedo * (1.0 - metalness - coat * table.z), head_on, grazing, coat,
                head_on * table.x + grazing * table.y + coat * table.z);
}

float ggx_alpha(float roughness) {
    return square(max(roughness, LEAST_ROUGHNESS));
}

// The reflectance of one facet, whose normal has this cosine with the eye.
vec3 facet_reflectance(Bsdf bsdf, float cosine) {
    float schlick = (1.0 - cosine) * square(square(1.0 - cosine));
    return mix(bsdf.head_on, bsdf.grazing, schlick) + bsdf.coat * fresnel(cosine);
}

// The share of the facets that both the eye and the light reach, over four times their two cosines.
float facet_visibility(float alpha_squared, float eye, float light) {
    return 0.5 / (light * sqrt(mix(eye * eye, 1.0, alpha_squared)) + eye * sqrt(mix(light * light, 1.0, alpha_squared)));
}

// The facets' BRDF times π, which is 1 for a white matte surface.
vec3 glossy_reflectance(Bsdf bsdf, float alpha_squared, vec3 normal, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize_or(to_eye + to_light, normal), off_normal = cross(normal, halfway);
    // The sine comes from a cross product, since 1 − cos² is too inexact for a smooth surface.
    float facets = alpha_squared / square(mix(alpha_squared, 1.0, dot(off_normal, off_normal)));
    float eye = max(dot(normal, to_eye), LEAST_COSINE), light = saturate(dot(normal, to_light));
    return facet_reflectance(bsdf, saturate(dot(halfway, to_eye))) * facets * facet_visibility(alpha_squared, eye, light);
}

// A facet's normal, as likely as the eye is to see it, in a space where the surface's normal is +Z.
vec3 visible_normal(vec3 to_eye, float alpha, vec2 random) {
    vec3 stretch = vec3(alpha, alpha, 1.0), eye = normalize(to_eye * stretch);
    float height = 1.0 - random.y * (1.0 + eye.z);
    vec2 on_cap = sqrt(saturate(1.0 - height * height)) * vec2(cos(TAU * random.x), sin(TAU * random.x));
    return normalize_or((vec3(on_cap, height) + eye) * stretch, vec3(0.0, 0.0, 1.0));
}

// The share of the light that such a facet passes on to the eye, in the same space.
vec3 passed_on(Bsdf bsdf, float alpha, vec3 to_eye, vec3 facet) {
    float eye = to_eye.z, light = max(reflect(-to_eye, facet).z, 0.0);
    float unshadowed = facet_visibility(alpha * alpha, eye, light) * light / facet_visibility(alpha * alpha, eye, 1.0);
    return facet_reflectance(bsdf, saturate(dot(facet, to_eye))) * unshadowed;
}
