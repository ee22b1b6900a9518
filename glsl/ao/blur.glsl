// Blurs the occlusion along one axis. At the default radius that averages one period of the random tile, which cancels
// its pattern.
#include "lib/bilateral.glsl"

// Openness in x, the depth in y, which is 0 off the surface, and GTAO's bend of the normal in zw.
uniform sampler2D occlusion_buffer;
uniform sampler2D normal_buffer;

// How quickly a neighbour's weight falls as its normal differs. The less noise there is, the more detail can be kept.
const float NORMAL_SHARPNESS = AO != AO_GTAO ? 0.0 : AO_QUALITY == AO_QUALITY_HIGH ? 300.0 : 8.0;

// At high quality GTAO has about this much noise, so a larger difference between neighbours is detail.
const float HIGH_QUALITY_NOISE = 0.02;

void run(ivec2 pixel) {
    vec4 centre = texelFetch(occlusion_buffer, pixel, 0);
    if (centre.y == 0.0) {
        write_occlusion(centre);
        return;
    }
    vec3 normal = texelFetch(normal_buffer, pixel, 0).xyz;
    vec4 sum = centre;
    float total = 1.0;
    for (int tap = -BLUR_RADIUS; tap <= BLUR_RADIUS; ++tap) {
        if (tap != 0) {
            ivec2 beside = neighbour_of(pixel, tap);
            vec4 neighbour = texelFetch(occlusion_buffer, beside, 0);
            float weight = blur_weight(pixel, normal, centre.y, tap, BLUR_RADIUS, neighbour.y);
            if (NORMAL_SHARPNESS > 0.0) {
                float cosine = min(dot(normal, texelFetch(normal_buffer, beside, 0).xyz), 1.0);
                weight /= 1.0 + NORMAL_SHARPNESS * (1.0 - cosine);
            }
            if (AO == AO_GTAO && AO_QUALITY == AO_QUALITY_HIGH) {
                weight /= 1.0 + square((neighbour.x - centre.x) / HIGH_QUALITY_NOISE);
            }
            sum += weight * neighbour;
            total += weight;
        }
    }
    write_occlusion(vec4(sum.x / total, centre.y, sum.zw / total));
}
