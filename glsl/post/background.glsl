// What lies behind the object, as a linear colour.
#include "post/environment.glsl"

// A pool of light on a dark wall, dithered by under one 8-bit step so that it shows no bands.
vec3 studio(ivec2 pixel) {
    vec2 place = (vec2(pixel) - frame.size * vec2(0.46, 0.58)) / length(frame.size);
    vec3 encoded = mix(vec3(0.045, 0.05, 0.07), vec3(0.17, 0.19, 0.235), 1.0 / (1.0 + square(7.0 * dot(place, place)) + 6.0 * dot(place, place)));
    encoded += dither_at(pixel);
    // Close to the sRGB curve in the dark, and cheaper.
    return encoded * (0.03 + 0.7 * encoded);
}

vec3 background(ivec2 pixel) {
#if BACKGROUND == BACKGROUND_ENVIRONMENT
    vec3 light = frame.exposure * smooth_radiance(environment_uv(view_ray(vec2(pixel) + 0.5)));
    return LINEAR != 0 ? light : tone_map(light);
#else
    return BACKGROUND == BACKGROUND_STUDIO ? studio(pixel) : vec3(BACKGROUND == BACKGROUND_WHITE);
#endif
}
