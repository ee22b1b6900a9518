// Screen-space ambient occlusion from the position buffer. Each occluder counts by the cosine
// between the normal and the direction to it, and less with its distance.
#include "ao/common.glsl"

const int SAMPLES = AO_QUALITY == AO_QUALITY_LOW ? 8 : AO_QUALITY == AO_QUALITY_MEDIUM ? 16 : 40;

// Lower occluders are ignored: a faceted surface would otherwise shade itself.
const float BIAS = 0.08;

// Only some of the samples in a blocked direction land on its horizon.
const float STRENGTH = 2.2;

// A turn by the golden angle.
const mat2 NEXT_DIRECTION = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

void run(ivec2 pixel) {
    vec3 position = texelFetch(position_buffer, pixel, 0).xyz;
    if (!is_surface(position)) {
        write_occlusion(vec4(1.0, 0.0, 0.0, 0.0));
        return;
    }
    vec3 normal = texelFetch(normal_buffer, pixel, 0).xyz;
    float radius = radius_at(-position.z);
    float reach = radius / pixel_width_at(-position.z);
    vec3 random = random_at(pixel);
    vec2 direction = random.xy;
    float occlusion = 0.0;
    for (int index = 0; index < SAMPLES; ++index) {
        direction = NEXT_DIRECTION * direction;
        float along = (float(index) + random.z) / float(SAMPLES);
        vec2 place = vec2(pixel) + 0.5 + direction * (1.0 + reach * along * (0.3 + 0.5 * along));
        vec3 occluder = texelFetch(position_buffer, ivec2(clamp(place, vec2(0.0), frame.size - 1.0)), 0).xyz;
        vec3 toward = (occluder - position) / radius;
        float distance_squared = dot(toward, toward) + 1e-12;
        float cosine = dot(normal, toward) * inversesqrt(distance_squared);
        occlusion += is_surface(occluder) ? saturate(cosine - BIAS) * saturate(1.0 - square(distance_squared)) : 0.0;
    }
    write_occlusion(vec4(exp(-STRENGTH * occlusion / float(SAMPLES)), -position.z, 0.0, 0.0));
}
