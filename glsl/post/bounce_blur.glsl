// Averages the bounce light over one period of the random tile, along one axis.
#include "lib/bilateral.glsl"

uniform sampler2D position_buffer;
uniform sampler2D normal_buffer;
uniform sampler2D specular_buffer;
uniform sampler2D diffuse_bounce;
uniform sampler2D glossy_bounce;

// How quickly a neighbour's weight falls as its normal differs.
const float NORMAL_SHARPNESS = 24.0;
// Reflections are left sharp under the first roughness, and fully blurred over the second.
const vec2 BLURRED_ROUGHNESS = vec2(0.03, 0.2);

void run(ivec2 pixel) {
    const int RADIUS = RANDOM_TILE / 2;
    float depth = -texelFetch(position_buffer, pixel, 0).z;
    vec3 normal = texelFetch(normal_buffer, pixel, 0).xyz;
    float gloss_blur = smoothstep(BLURRED_ROUGHNESS.x, BLURRED_ROUGHNESS.y, texelFetch(specular_buffer, pixel, 0).x);
    vec4 diffuse = texelFetch(diffuse_bounce, pixel, 0), glossy = texelFetch(glossy_bounce, pixel, 0);
    vec2 totals = vec2(1.0);
    for (int tap = -RADIUS; tap <= RADIUS; ++tap) {
        if (tap != 0 && depth > 0.0) {
            ivec2 beside = neighbour_of(pixel, tap);
            float its_depth = -texelFetch(position_buffer, beside, 0).z;
            if (its_depth > 0.0) {
                float cosine = min(dot(normal, texelFetch(normal_buffer, beside, 0).xyz), 1.0);
                vec2 weights = vec2(1.0, gloss_blur) * blur_weight(pixel, normal, depth, tap, RADIUS, its_depth)
                    / (1.0 + NORMAL_SHARPNESS * (1.0 - cosine));
                diffuse += weights.x * texelFetch(diffuse_bounce, beside, 0);
                glossy += weights.y * texelFetch(glossy_bounce, beside, 0);
                totals += weights;
            }
        }
    }
    write_diffuse(diffuse / totals.x);
    write_glossy(glossy / totals.y);
}
