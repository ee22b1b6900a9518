// Contour lines, which keep their width on screen however steep the ground is.

// Every line with a multiple of this number is an index contour, which is bolder.
const float INDEX_CONTOUR = 5.0;
const vec3 CONTOUR_TINT = vec3(0.2, 0.13, 0.08);

// How much of a pixel a line at each whole `count` covers. `rate` is the change of `count` over one pixel.
float contour_cover(float count, float rate, float width) {
    float pixels_away = abs(count - round(count)) / max(rate, 1e-20);
    // Lines that crowd together would flicker, so they fade to their mean.
    return mix(saturate(0.5 * width + 0.5 - pixels_away), min(width * rate, 0.4), smoothstep(0.2, 0.5, rate));
}

// A colour with the contours drawn on it. `height_steps` are the changes of the height to the next pixel across and up.
vec3 with_contours(vec3 color, float height, vec2 height_steps) {
    float count = frame.contours.x * height + frame.contours.y, rate = abs(frame.contours.x) * length(height_steps);
    float width = max(frame.size.y / frame.crop_share.y / 1080.0, 0.8);
    float cover = max(0.6 * contour_cover(count, rate, width),
                      contour_cover(count / INDEX_CONTOUR, rate / INDEX_CONTOUR, 1.6 * width));
    // A lake that lies exactly on a contour is not one wide line.
    return color * mix(vec3(1.0), CONTOUR_TINT, cover * smoothstep(0.0, 1e-4, rate));
}
