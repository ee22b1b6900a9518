// Screen-space ambient occlusion from the position buffer. An occluder counts by the cosine between
// the normal and the direction to it, and less with its distance. Samples lie along a few spokes, and
// on each only the strongest counts, since the others lie under it.
#include "ao/common.glsl"

// There are twice as many steps on a spoke as there are spokes.
const int SPOKES = int(sqrt(0.5 * AO_SAMPLES) + 0.5);
const int STEPS = (AO_SAMPLES + SPOKES / 2) / SPOKES;

// A few steps seldom land on the highest occluder, so fewer steps count for more.
const float STRENGTH = 1.1 + 1.5 / float(STEPS);

// Spokes lean toward the normal, where the occluders that count most are.
const float LEAN = 0.85;

// Occluders fade over the outer eighth of the squared radius.
const float FALLOFF = 8.0;

const float TURN = TAU / float(SPOKES);
const mat2 NEXT_SPOKE = mat2(cos(TURN), sin(TURN), -sin(TURN), cos(TURN));

void run(ivec2 pixel) {
    vec3 position = position_at(pixel);
    if (!is_surface(position)) {
        write_occlusion(vec4(1.0, 0.0, 0.0, 0.0));
        return;
    }
    vec3 normal = texelFetch(normal_buffer, pixel, 0).xyz;
    float radius = radius_at(-position.z);
    float reach = 0.9 * radius / pixel_width_at(-position.z);
    vec3 random = random_at(pixel);
    Facet facet = facet_at(pixel, position);
    vec2 lean = ray_to(position).xy / position.z;
    vec2 heading = random.xy;
    float occlusion = 0.0, per_radius = 1.0 / radius;
    for (int spoke = 0; spoke < SPOKES; ++spoke) {
        vec3 direction = normalize(vec3(heading, 0.0) + LEAN * normal);
        vec2 on_screen = direction.xy - lean * direction.z;
        heading = NEXT_SPOKE * heading;
        float strongest = 0.0;
        for (int index = 0; index < STEPS; ++index) {
            // The golden ratio staggers the spokes' samples. The quadratic below crowds them toward the pixel, and
            // starts 1.5 pixels out so that the pixel does not sample itself.
            float along = (float(index) + fract(random.z + 0.618 * float(spoke))) / float(STEPS);
            vec2 place = vec2(pixel) + 0.5 + on_screen * (1.5 + reach * along * (0.6 + 0.4 * along));
            vec3 occluder = position_at(pixel_at(place));
            vec3 toward = (occluder - position) * per_radius;
            float distance_squared = dot(toward, toward) + 1e-12;
            float cosine = dot(normal, toward) * inversesqrt(distance_squared);
            float falloff = saturate(FALLOFF * (1.0 - distance_squared));
            float weight = is_surface(occluder) ? falloff * above_facet(facet, pixel_at(place), occluder) : 0.0;
            strongest = max(strongest, (cosine - frame.ao_bias) * weight);
            show_sample(place, 4.0 * (cosine - frame.ao_bias) * weight);
        }
        // The cosine-weighted share of the sky under a horizon is the square of the horizon's sine.
        occlusion += strongest * strongest;
    }
    write_occlusion(vec4(saturate(1.0 - STRENGTH * occlusion / float(SPOKES)), -position.z, 0.0, 0.0));
}
