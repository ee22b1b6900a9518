// A shadow catcher: a ground that is invisible but for the object's shadow and occlusion, and so suits any background.
#include "lib/screen.glsl"

// These constants only set how the floor looks.
// The opacity of the floor in full shadow.
const float FLOOR_SHADOW_OPACITY = 0.94;
// This much darkness is subtracted, so that faint occlusion far from the object does not tint the background.
const float FLOOR_DARKNESS_THRESHOLD = 0.03;
// Shadows start to fade at this share of the way from the picture's centre to its border.
const float FLOOR_BORDER_FADE_START = 0.68;
// Shadows fade out between these two distances from the object, in its radii.
const vec2 FLOOR_DISTANCE_FADE = vec2(2.5, 6.5);
// The glow is a Gaussian of the distance from the object, and falls to half at 2.2 radii.
const float FLOOR_GLOW_FALLOFF = 0.14;

// Projects a point, given relative to `frame.origin`, straight down onto the floor. The result is relative to the
// floor's centre, in the object's radii.
vec2 on_floor(vec3 point) {
    return (point.xz - frame.floor.xz) / frame.floor.w;
}

// Finds the point of the floor that a pixel shows, and its depth. It returns false if the pixel shows none.
bool find_floor(ivec2 pixel, out vec3 point, out float depth) {
    vec3 eye = from_origin(view_point(vec2(pixel) + 0.5, 0.0));
    vec3 ray = frame.model_from_view * view_ray(vec2(pixel) + 0.5);
    bool is_perspective = frame.half_size.y == 0.0;
    depth = (frame.floor.y - eye.y) / min(ray.y, -1e-20);
    point = eye + ray * depth;
    return ray.y < 0.0 && (eye.y > frame.floor.y || !is_perspective);
}

// The floor at a pixel: x is the opacity of its shadow, and y the strength of the glow that the studio backdrop has
// round the object. Both run from 0 to 1.
vec2 floor_shadow_and_glow(ivec2 pixel, float darkness) {
    vec3 point;
    float depth;
    if (!find_floor(pixel, point, depth)) {
        return vec2(0.0);
    }
    vec2 place = on_floor(point);
    // Shadows fade out toward the picture's border. Otherwise a picture placed on a page would show them cut off.
    vec2 outward = abs(in_whole_picture(pixel));
    // The 3-norm's contours are rounded rectangles.
    float toward_border = pow(dot(outward * outward, outward), 1.0 / 3.0);
    float fade = (1.0 - smoothstep(FLOOR_BORDER_FADE_START, 1.0, toward_border))
        * (1.0 - smoothstep(FLOOR_DISTANCE_FADE.x, FLOOR_DISTANCE_FADE.y, length(place)));
    float shadow = FLOOR_SHADOW_OPACITY * max(darkness - FLOOR_DARKNESS_THRESHOLD, 0.0) * fade;
    float glow = exp(-FLOOR_GLOW_FALLOFF * dot(place, place));
    return vec2(shadow, glow);
}
