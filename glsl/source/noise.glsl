// Height from octaves of simplex or cellular noise: the twin of `src/surface/source/noise/`.
//
// Positions are relative to `frame.origin`, so that floats stay exact near the eye. For each of the `source_octaves`,
// `source_anchors` holds where that origin lies in its lattice cell, and `source_keys` holds the cell's hash key.
#include "lib/cells.glsl"

// Bends a position by a few shear waves. `jacobian` gets the change of the result with the position. Each of
// `source_waves` holds a wave's heading and its phase at the origin, and `source_pushes` holds its swing.
vec3 source_warped(vec3 position, out mat3 jacobian) {
    vec3 moved = position;
    jacobian = mat3(1.0);
    for (int index = 0; index < SOURCE_WARPS * source_waves.length(); ++index) {
        vec4 wave = source_waves[index];
        float turn = dot(wave.xyz, position);
        // This is sin(phase + turn) − sin(phase), in a form that loses no precision when the turn is small.
        moved += source_pushes[index].xyz * (2.0 * cos(wave.w + 0.5 * turn) * small_sine(0.5 * turn));
        jacobian += outerProduct(source_pushes[index].xyz, wave.xyz * cos(wave.w + turn));
    }
    return moved;
}

// Folds one octave into ridges, billows or domes. `sum` is that of the coarser octaves. Both have their gradient in xyz.
vec4 source_shaped(vec4 noise, vec4 sum, int octave) {
#if SOURCE_KIND == NOISE_FBM
    return noise;
#elif SOURCE_KIND == NOISE_CELLULAR
    return NOISE_CELL_GAIN * (vec4(0.0, 0.0, 0.0, NOISE_CELL_MEAN) - noise);
#else
    float size = length(vec2(noise.w, NOISE_FOLD_ROUNDING));
    vec4 ridge = NOISE_FOLD_GAIN * vec4(noise.xyz * (-noise.w / size), NOISE_FOLD_MEAN - size);
#if SOURCE_KIND == NOISE_BILLOW
    return -ridge;
#else
    // Ridges have their full amplitude on high ground, and less in the valleys.
    float span = NOISE_HIGHLANDS.y - NOISE_HIGHLANDS.x;
    float t = octave == 0 ? 1.0 : saturate((sum.w - NOISE_HIGHLANDS.x) / span);
    float weight = mix(NOISE_VALLEY_WEIGHT, 1.0, t * t * (3.0 - 2.0 * t));
    float weight_rate = (1.0 - NOISE_VALLEY_WEIGHT) * 6.0 * t * (1.0 - t) / span;
    return weight * ridge + vec4(sum.xyz * (weight_rate * ridge.w), 0.0);
#endif
#endif
}

Relief source_relief(SurfacePoint point, bool with_gradient) {
    mat3 jacobian;
    vec3 position = source_warped(point.position, jacobian);
    vec4 sum = vec4(0.0, 0.0, 0.0, 0.5);
    float frequency = source_frequency;
    float amplitude = SOURCE_FIRST_AMPLITUDE;
    for (int octave = 0; octave < source_octaves && point.footprint * frequency < NOISE_FADE.y; ++octave) {
        vec3 place = source_anchors[octave] + position * frequency;
#if SOURCE_KIND == NOISE_CELLULAR
        vec4 noise = squared_cell_distance(place, uint(source_keys[octave]));
#else
        vec4 noise = simplex(place, uint(source_keys[octave]));
#endif
        float fade = 1.0 - smoothstep(NOISE_FADE.x, NOISE_FADE.y, point.footprint * frequency);
        sum += amplitude * fade * source_shaped(vec4(noise.xyz * frequency, noise.w), sum, octave);
        frequency *= 2.0;
        amplitude *= SOURCE_OCTAVE_GAIN;
    }
    return relief_of_height(SOURCE_WARPS != 0 ? vec4(sum.xyz * jacobian, sum.w) : sum);
}
