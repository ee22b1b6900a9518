// The light that a surface sends to the eye, for each `--material`. All vectors are in view space.
#include "lib/bsdf.glsl"
#include "lib/harmonics.glsl"
#include "post/environment.glsl"
#include "post/shading_point.glsl"

// What a point has round it, for its diffuse layer and for its reflections. Each has the light that comes from the
// surface itself in rgb, and the share of the sky that is open in a.
struct Surroundings {
    vec4 diffuse;
    vec4 glossy;
};

// Under an atmosphere, its sky takes the environment's place.
#if HAS_ATMOSPHERE
#include "post/atmosphere.glsl"

vec3 sky_light(ShadingPoint point, vec3 normal) {
    return skylight_at(from_planet(point.position), heading_of(normal));
}

vec3 arriving(ShadingPoint point, int light) {
    return sunlight_at(from_planet(point.position));
}

vec3 mirrored_sky(ShadingPoint point, vec3 direction, vec2 uv) {
    vec3 start = from_planet(point.position), up = normalize(start), heading = heading_of(direction);
    heading = normalize(heading + up * max(0.1 - dot(heading, up), 0.0));
    return air_along(start, heading, 1e9, 3).glow;
}
#else
// The irradiance ÷ π from all that is not among the lights.
vec3 sky_light(ShadingPoint point, vec3 normal) {
    return ambient_light(normal) * frame.light_gain;
}

vec3 arriving(ShadingPoint point, int light) {
    return frame.light_colors[light].rgb;
}

// `uv` is the direction's place in the environment.
vec3 mirrored_sky(ShadingPoint point, vec3 direction, vec2 uv) {
    return reflected_remainder(uv, point.roughness) * frame.reflection_gain;
}
#endif

float unshadowed(ShadingPoint point, int light) {
    return light == 0 ? point.sunlit : point.fills_lit[light - 1];
}

// The mean cosine of a light's disc, whose lower part may have set behind the horizon.
float mean_cosine(vec3 normal, vec4 light) {
    float cosine = dot(normal, light.xyz), edge = inversesqrt(1.0 + light.w * light.w), sine = light.w * edge;
    return (0.5 + 0.5 * edge) * (cosine >= sine ? cosine : square(max(cosine + sine, 0.0)) / max(4.0 * sine, 1e-6));
}

// The openness as `--ao-strength` shows it. Baked occlusion shows the same creases again, so only the darker counts.
float shown_openness(ShadingPoint point, float openness) {
    return min(pow(max(openness, 1e-4), frame.ao_strength), point.baked_openness);
}

vec3 phong(ShadingPoint point, float openness) {
    vec3 to_light = frame.lights[0].xyz;
    vec3 direct = arriving(point, 0) * (point.sunlit * saturate(dot(point.normal, to_light)));
    float shininess = clamp(0.5 / square(square(point.roughness)) + 4.0, 4.0, 2000.0);
    float highlight = pow(saturate(dot(reflect(-to_light, point.normal), point.to_eye)), shininess);
    return point.albedo * sky_light(point, point.bent_normal) * openness
        + direct * (point.albedo + highlight * (0.2 + 0.01 * shininess));
}

// An estimate of the light that comes from whatever occludes a point. The occluders are taken to be made of the same
// material, to be as open as the point is, and to light each other over and over (Stewart and Langer 1997).
vec3 occluders_radiance(ShadingPoint point, float openness) {
    // The share of a light that the occluders catch at best, and how much of that is left if the point is in shadow. Both
    // were fitted to path-traced pictures.
    const float CAUGHT = 0.5, IN_SHADOW = 0.2;
    vec3 light = sky_light(point, point.normal);
    for (int index = 0; index < frame.light_count; ++index) {
        // The walls of a crease face every way, so they catch light that the point itself faces away from.
        float caught = CAUGHT * square(0.5 + 0.5 * dot(point.normal, frame.lights[index].xyz));
        light += arriving(point, index) * caught * mix(IN_SHADOW, 1.0, unshadowed(point, index));
    }
    return point.albedo * light * openness / max(1.0 - point.albedo * (1.0 - openness), 1e-4);
}

// The surroundings as far as ambient occlusion tells of them.
Surroundings estimated_surroundings(ShadingPoint point) {
    float open = max(min(point.openness, point.baked_openness), 1e-3);
    // Occluders lie low, so a sharp reflection meets them only at a grazing angle (Lagarde and de Rousiers 2014).
    float facing = saturate(dot(point.normal, point.to_eye));
    float mirror_open = saturate(pow(facing + open, exp2(-16.0 * ggx_alpha(point.roughness) - 1.0)) - 1.0 + open);
    mirror_open = open == 1.0 ? 1.0 : mirror_open;
    vec3 occluders = occluders_radiance(point, open);
    return Surroundings(vec4(occluders * (1.0 - open), open), vec4(occluders * (1.0 - mirror_open), mirror_open));
}

// A lamp that is wider than the lobe shows in its true shape. This is how much of its highlight comes from the picture.
float share_from_picture(int light, float alpha) {
    float spread = frame.light_parts[LAMP_PARTS * light].w;
    return light < frame.first_lamp ? 0.0 : 1.0 - smoothstep(0.1 * spread, 0.4 * spread + 1e-6, alpha);
}

// Detail that the polygons lack may face away from the eye, so its normal is turned just far enough toward it.
vec3 facing_normal(ShadingPoint point) {
    return normalize(point.normal + point.to_eye * max(LEAST_COSINE - dot(point.normal, point.to_eye), 0.0));
}

Bsdf bsdf_at(ShadingPoint point, vec3 normal) {
    return bsdf_of(point.albedo, point.metalness, reflectance_table(saturate(dot(normal, point.to_eye)), point.roughness));
}

// The direction that a point reflects most from. The rougher it is, the nearer that is to its normal.
vec3 lobe_at(ShadingPoint point, vec3 normal) {
    return normalize(mix(reflect(-point.to_eye, normal), normal, square(ggx_alpha(point.roughness))));
}

vec3 pbr(ShadingPoint point, Surroundings around) {
    vec3 normal = facing_normal(point);
    Bsdf bsdf = bsdf_at(point, normal);
    float alpha = ggx_alpha(point.roughness);
    vec3 lobe = lobe_at(point, normal);

    vec3 diffuse = sky_light(point, point.bent_normal) * around.diffuse.a + around.diffuse.rgb, highlights = vec3(0.0);
    // How much of the lamps' picture shows, and how near to the lobe the lamp that decided it lies.
    vec2 pictured = vec2(0.0, -1.0);
    for (int light = 0; light < frame.light_count; ++light) {
        vec3 color = arriving(point, light) * unshadowed(point, light);
        float from_picture = share_from_picture(light, alpha);
        for (int index = 0; index < int(frame.light_colors[light].w); ++index) {
            vec4 part = frame.light_parts[LAMP_PARTS * light + index];
            vec3 incident = color * frame.part_shares[LAMP_PARTS * light + index] * mean_cosine(normal, part);
            diffuse += incident;
            // A disc widens the lobe about as this much more roughness would.
            float alpha_squared = min(alpha * alpha + square(0.4 * part.w), 1.0);
            highlights += incident * (1.0 - from_picture) * glossy_reflectance(bsdf, alpha_squared, normal, point.to_eye, part.xyz);
            float nearness = light < frame.first_lamp ? -1.0 : dot(lobe, part.xyz);
            pictured = nearness > pictured.y ? vec2(from_picture * unshadowed(point, light), nearness) : pictured;
        }
    }
    vec2 uv = environment_uv(lobe);
    vec3 mirrored = mirrored_sky(point, lobe, uv) * around.glossy.a + around.glossy.rgb;
    if (pictured.x > 0.0) {
        mirrored += reflected_lamps(uv, point.roughness) * (pictured.x * frame.reflection_gain);
    }
    // The bounce pass corrects the sky by signed amounts, whose noise may overshoot.
    return max(bsdf.diffuse * diffuse + bsdf.glossy * mirrored + highlights, 0.0);
}

// One half of the surroundings as `--ao-strength` shows it. Above 1 it darkens the light that bounces too.
vec4 strengthened(vec4 physical) {
    float openness = max(physical.a, 1e-4), shown = pow(openness, frame.ao_strength);
    float bounce = frame.ao_strength < 1.0 ? frame.ao_strength : min(shown / openness, 1.0);
    return vec4(physical.rgb * bounce, shown);
}
