// Traces rays across the position buffer, to find a pixel's `Surroundings`: how much of the sky is open, and what light
// comes from the surface itself. One ray serves the diffuse layer and one the reflection. The blur that follows and the
// picture's other samples take the noise out.
#include "lib/color.glsl"
#include "lib/random.glsl"
#include "post/light.glsl"

const int STEPS = 20;
// A ray's steps grow from this many pixel widths to this many of the object's radii.
const float FIRST_STEP = 1.5;
const float REACH = 1.5;
// The screen shows only fronts. What is seen is taken to go on behind itself for this share of the ray's length so far,
// plus this many pixel widths.
const vec2 THICKNESS = vec2(0.6, 4.0);
// Within its radius, the ambient occlusion has this much weight against the rays. It sees finer creases than they do.
const float OCCLUSION_WEIGHT = 0.25;

struct Hit {
    // It is 0 if the ray met nothing.
    float distance;
    ivec2 pixel;
    vec3 position;
};

Hit trace(vec3 start, vec3 direction, float jitter) {
    float width = pixel_width_at(-start.z), nearest = FIRST_STEP * width;
    // Close up, a ray leaves the picture long before it has gone that far.
    float furthest = min(REACH * frame.view_bounds.w, frame.size.y / frame.crop_share.y * width);
    float growth = pow(max(furthest / nearest, 2.0), 1.0 / float(STEPS)), distance = nearest * pow(growth, jitter - 1.0);
    for (int index = 0; index < STEPS + frame.zero; ++index) {
        distance *= growth;
        vec3 point = start + direction * distance;
        vec2 place = place_of(point);
        if (!is_surface(point) || place != clamp(place, vec2(0.0), frame.size - 0.01)) {
            break;
        }
        vec3 seen = texelFetch(position_buffer, ivec2(place), 0).xyz;
        float behind = seen.z - point.z;
        if (is_surface(seen) && behind > 0.5 * width && behind < dot(THICKNESS, vec2(distance, width))) {
            return Hit(distance, ivec2(place), seen);
        }
    }
    return Hit(0.0, ivec2(0), vec3(0.0));
}

// The luminance of a white matte surface that faces every light, under twice the mean sky. One ray that found a brighter
// highlight would leave a blotch.
float brightest_bounce() {
    vec3 light = 2.0 * frame.harmonics[0] * frame.light_gain;
    for (int index = 0; index < frame.light_count; ++index) {
        light += frame.light_colors[index].rgb;
    }
    return dot(light, LUMINANCE);
}

// The light that a hit sends back along its ray. A ray that stands for a wide lobe sees the hit as that much rougher.
vec3 radiance_of(Hit hit, vec3 direction, float least_roughness) {
    ShadingPoint point = shading_point_at(hit.pixel, hit.position);
    point.to_eye = -direction;
    // A ray that passed behind what is seen has met a side that faces it.
    point.normal = normalize(point.normal - 1.5 * direction * max(dot(point.normal, direction), 0.0));
    point.bent_normal = point.normal;
    point.roughness = max(point.roughness, least_roughness);
    vec3 light = pbr(point, estimated_surroundings(point));
    return light * min(brightest_bounce() / max(dot(light, LUMINANCE), 1e-9), 1.0);
}

vec3 sky_toward(vec3 direction, float roughness) {
    return reflected_remainder(environment_uv(direction), roughness) * frame.reflection_gain;
}

// The next two functions give what one ray changes: the light in rgb, and in a the share of the sky that is blocked.

vec4 diffuse_change(ShadingPoint point, Hit hit, vec3 direction, vec3 light) {
    const float SKY_ROUGHNESS = 0.2, LARGEST_SHARE = 4.0;
    // A ray blocks more of the sky's light where the sky is brighter.
    vec3 hidden = sky_toward(direction, SKY_ROUGHNESS), whole = sky_light(point, point.normal);
    float share = dot(hidden, LUMINANCE) / max(dot(whole, LUMINANCE), 1e-9);
    // That share has no colour, so the light makes up for the difference.
    vec4 blocked = vec4(whole * share - hidden, share) * min(LARGEST_SHARE / max(share, 1e-9), 1.0);
    vec4 change = hit.distance > 0.0 ? vec4(light, 0.0) + blocked : vec4(0.0);
    float missed_nearby = 1.0 - point.openness - float(hit.distance > 0.0 && hit.distance < frame.ao_radius);
    return change + OCCLUSION_WEIGHT * missed_nearby * vec4(occluders_radiance(point, point.openness), 1.0);
}

// The prefiltered sky assumes a round lobe, which is right only head on. A ray that escapes corrects it.
vec4 glossy_change(ShadingPoint point, Hit hit, vec3 direction, vec3 light) {
    const float SKY_ROUGHNESS_SHARE = 0.25, LARGEST_RATIO = 4.0;
    vec3 prefiltered = sky_toward(lobe_at(point, facing_normal(point)), point.roughness);
    vec3 sampled = sky_toward(direction, SKY_ROUGHNESS_SHARE * point.roughness);
    // A light that is too faint to be a lamp may still be so small and bright that a ray which meets it would leave a blotch.
    sampled *= min(LARGEST_RATIO * dot(prefiltered, LUMINANCE) / max(dot(sampled, LUMINANCE), 1e-9), 1.0);
    return hit.distance > 0.0 ? vec4(light, 1.0) : vec4(sampled - prefiltered, 0.0);
}

void run(ivec2 pixel) {
    vec3 position = texelFetch(position_buffer, pixel, 0).xyz;
    if (!is_surface(position)) {
        write_diffuse(vec4(0.0));
        write_glossy(vec4(0.0));
        return;
    }
    ShadingPoint point = shading_point_at(pixel, position);
    mat3 axes = basis_around(facing_normal(point));
    vec3 random = random_at(pixel), to_eye = point.to_eye * axes;
    vec2 pick = vec2(atan(random.y, random.x) / TAU, random.z);
    float alpha = ggx_alpha(point.roughness);
    vec3 facet = visible_normal(to_eye, alpha, pick);
    // The diffuse ray, and then the glossy one.
    mat2x3 directions = axes * mat2x3(vec3(sqrt(pick.y) * random.xy, sqrt(1.0 - pick.y)), reflect(-to_eye, facet));
    vec3 start = position + axes[2] * (0.5 * pixel_width_at(-position.z));

    Hit hits[2];
    mat2x3 lights = mat2x3(0.0);
    // The rays share a loop, so that the material's code is inlined only once.
    for (int ray = 0; ray < 2 + frame.zero; ++ray) {
        // Scrambles the jitter, so that a ray's steps do not correlate with its direction.
        Hit hit = trace(start, directions[ray], fract(5.0 * pick.x + 0.37 * float(ray)));
        hits[ray] = hit;
        if (hit.distance > 0.0) {
            lights[ray] = radiance_of(hit, directions[ray], ray == 0 ? 0.8 : 0.15);
        }
    }
    Bsdf bsdf = bsdf_at(point, axes[2]);
    float weight = dot(passed_on(bsdf, alpha, to_eye, facet), LUMINANCE) / max(dot(bsdf.glossy, LUMINANCE), 1e-9);
    vec4 diffuse = diffuse_change(point, hits[0], directions[0], lights[0]);
    vec4 glossy = weight * glossy_change(point, hits[1], directions[1], lights[1]);
    write_diffuse(vec4(diffuse.rgb, 1.0 - diffuse.a));
    write_glossy(vec4(glossy.rgb, 1.0 - glossy.a));
}
