// Random numbers that repeat in a small tile, so that a blur of that size cancels their noise.

// A direction in xy, and in z a number in 0..1.
uniform sampler2DArray random_directions;

vec3 random_at(ivec2 pixel) {
    vec3 random = texelFetch(random_directions, ivec3(pixel & (RANDOM_TILE - 1), 0), 0).xyz;
    // Each anti-aliasing sample gets another pattern, so their mean has less noise.
    vec2 turn = frame.pattern_turn;
    return vec3(mat2(turn, -turn.y, turn.x) * random.xy, fract(random.z + frame.pattern_shift));
}
