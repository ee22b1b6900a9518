// Conversions between places on screen, view space and model space.

// Converts a place on screen, in pixels from the bottom left, to coordinates that span 2 over the picture and are 0 on
// the lens's axis.
vec2 off_axis(vec2 place) {
    return place / frame.size * 2.0 - 1.0 + frame.crop_shift;
}

// A pixel's place from -1 to 1 in the whole picture, of which an inset shows only a part.
vec2 in_whole_picture(ivec2 pixel) {
    return off_axis(vec2(pixel) + 0.5) * frame.crop_share;
}

// The view-space point that a place on screen shows at a depth.
vec3 view_point(vec2 place, float depth) {
    return vec3(off_axis(place - frame.jitter) * (frame.half_view * depth + frame.half_size), -depth);
}

// The direction of the ray through a place on screen, scaled so that it gains a depth of 1.
vec3 view_ray(vec2 place) {
    return vec3(off_axis(place - frame.jitter) * frame.half_view, -1.0);
}

// The vector along the view ray that ends at a view-space position. Without perspective, that ray is parallel to z.
vec3 ray_to(vec3 position) {
    return vec3(position.xy * sign(frame.half_view.y), position.z);
}

// The place on screen that shows a view-space point.
vec2 place_of(vec3 point) {
    vec2 off = point.xy / (frame.half_size - frame.half_view * point.z);
    return (0.5 + 0.5 * (off - frame.crop_shift)) * frame.size + frame.jitter;
}

// Takes a view-space point to model space, relative to `frame.origin`.
vec3 from_origin(vec3 in_view) {
    return frame.model_from_view * (in_view - frame.view_from_origin[3].xyz);
}

float pixel_width_at(float depth) {
    return 2.0 * (depth * frame.half_view.y + frame.half_size.y) / frame.size.y;
}

// The position buffer holds zero off the surface.
bool is_surface(vec3 position) {
    return position.z < 0.0;
}
