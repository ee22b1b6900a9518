// Brings light into the range of a display, for each `--tone-map`. The result is linear, from 0 to 1.

// Khronos PBR Neutral. It takes away the 4% that a dielectric reflects, so that a lit colour matches its map, and rolls
// highlights off toward white.
vec3 neutral(vec3 color) {
    const float KNEE = 0.76, DESATURATION = 0.15;
    float least = min(min(color.r, color.g), min(color.b, 0.08));
    color -= least - 6.25 * least * least;
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(rolled), color * (rolled / peak), 1.0 / (1.0 + DESATURATION * (peak - rolled)));
}

// Sobotka's AgX: an S-curve over 16.5 stops, on primaries that are drawn in so that bright colours fade to white. The
// curve is Wrensch's polynomial fit.
vec3 agx(vec3 color) {
    const mat3 INSET = mat3(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336,
                            0.0792237, 0.0791661, 0.8791430);
    const float DARKEST_STOP = -12.47393, BRIGHTEST_STOP = 4.026069;
    vec3 x = clamp((log2(max(INSET * color, 1e-9)) - DARKEST_STOP) / (BRIGHTEST_STOP - DARKEST_STOP), 0.0, 1.0);
    vec3 curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(inverse(INSET) * curved, 1e-9, 1.0), vec3(2.2));
}

vec3 tone_map(vec3 color) {
    return TONE_MAP == TONE_MAP_NEUTRAL ? neutral(color) : TONE_MAP == TONE_MAP_AGX ? agx(color) : min(color, 1.0);
}
