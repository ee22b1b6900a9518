// Height from octaves of simplex noise: the twin of `src/surface/source/noise.rs`.
#include "lib/simplex.glsl"

Relief noise_relief(Site site, bool with_gradient) {
    vec4 sum = vec4(0.0, 0.0, 0.0, 0.5);
    float frequency = frame.noise_frequency;
    float amplitude = NOISE_FIRST_AMPLITUDE;
    for (int octave = 0; octave < frame.noise_octaves && site.footprint * frequency < NOISE_FADE.y; ++octave) {
        vec4 noise = simplex(frame.noise_anchors[octave] + site.position * frequency, uint(frame.noise_keys[octave]));
        float fade = 1.0 - smoothstep(NOISE_FADE.x, NOISE_FADE.y, site.footprint * frequency);
        sum += amplitude * fade * vec4(noise.xyz * frequency, noise.w);
        frequency *= 2.0;
        amplitude *= NOISE_GAIN;
    }
    return relief_of_height(sum);
}
