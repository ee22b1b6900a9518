// What lies behind the object, as a linear colour.
#include "lib/color.glsl"
#include "post/environment.glsl"
#include "post/tone_map.glsl"
#if HAS_ATMOSPHERE
#include "post/atmosphere.glsl"
#endif
#if HAS_FLOOR
#include "post/floor.glsl"
#endif

// The wall has one tint all over, which is exactly Cb 132 and Cr 126 in a video. A tint that varied would cross the
// video's coarse steps of chroma, and each would show as a coloured ring.
const vec3 STUDIO_TINT = vec3(-3.59, 0.21, 8.45) / 255.0;

// A pool of light on a dark wall, dithered by under one 8-bit step so that it shows no bands.
vec3 studio(ivec2 pixel) {
    vec2 place = (0.5 * in_whole_picture(pixel) - vec2(-0.04, 0.08)) * normalize(frame.size / frame.crop_share);
    float pool = 1.0 / (1.0 + square(7.0 * dot(place, place)) + 6.0 * dot(place, place));
    return decode_srgb(mix(11.0, 49.0, pool) / 255.0 + STUDIO_TINT + dither_at(pixel));
}

// The background that the user chose. `floor_glow` is the studio's light on the floor, from 0 to 1.
vec4 backdrop(ivec2 pixel, float floor_glow) {
#if BACKGROUND == BACKGROUND_ENVIRONMENT
    vec3 light = frame.exposure * smooth_radiance(environment_uv(view_ray(vec2(pixel) + 0.5)));
    return vec4(LINEAR != 0 ? light : tone_map(light), 1.0);
#elif BACKGROUND == BACKGROUND_STUDIO
    return vec4(studio(pixel) + floor_glow * vec3(0.085, 0.088, 0.1), 1.0);
#else
    return vec4(vec3(BACKGROUND == BACKGROUND_WHITE), BACKGROUND != BACKGROUND_TRANSPARENT);
#endif
}

vec4 over(vec4 front, vec4 back) {
    return front + (1.0 - front.a) * back;
}

// The whole background, with premultiplied alpha. The floor and the air are laid over the backdrop, so a transparent
// picture can be laid over any other. `floor_darkness` is the share of the floor's light that the object blocks.
vec4 background(ivec2 pixel, float floor_darkness) {
#if HAS_FLOOR
    vec2 ground = floor_shadow_and_glow(pixel, floor_darkness);
    vec4 color = over(vec4(0.0, 0.0, 0.0, ground.x), backdrop(pixel, ground.y));
#else
    vec4 color = backdrop(pixel, 0.0);
#endif
#if HAS_ATMOSPHERE
    vec3 heading = heading_of(view_ray(vec2(pixel) + 0.5));
    Air air = air_along(from_planet(view_point(vec2(pixel) + 0.5, 0.0)), heading, 1e9, AIR_STEPS);
    vec3 glow = frame.exposure * (air.glow + air.transmittance * sun_toward(heading));
    vec3 shown = tone_map(glow);
    // A bright sky hides what is behind it.
    float clear = air.transmittance.g * pow(1.0 - saturate(max(shown.r, max(shown.g, shown.b))), 4.0);
    color = over(vec4(LINEAR != 0 ? glow : shown, 1.0 - clear), color);
#endif
    return color;
}
