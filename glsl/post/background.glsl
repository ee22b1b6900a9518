// What lies behind the object, as a linear colour.

// A pool of light on a dark wall, dithered by under one 8-bit step so that it shows no bands.
vec3 studio(ivec2 pixel) {
    vec2 place = (vec2(pixel) - frame.size * vec2(0.46, 0.58)) / length(frame.size);
    vec3 encoded = mix(vec3(0.045, 0.05, 0.07), vec3(0.17, 0.19, 0.235), 1.0 / (1.0 + square(7.0 * dot(place, place)) + 6.0 * dot(place, place)));
    encoded += dither_at(pixel);
    // Close to the sRGB curve in the dark, and cheaper.
    return encoded * (0.03 + 0.7 * encoded);
}

vec3 background(ivec2 pixel) {
    switch (BACKGROUND) {
    case BACKGROUND_BLACK: return vec3(0.0);
    case BACKGROUND_WHITE: return vec3(1.0);
    default: return studio(pixel);
    }
}
