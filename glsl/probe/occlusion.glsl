// Runs the method of ambient occlusion for the probed pixel, and records its radius and its samples.
#define PROBE
#include "ao/common.glsl"

// The method's result goes nowhere.
void write_occlusion(vec4 result) {
}

#define run run_method
#include METHOD
#undef run

void run(ivec2 unused) {
    ivec2 pixel = ivec2(floor(min(frame.probe, frame.size - 0.5)));
    vec2 centre = vec2(pixel) + 0.5;
    if (all(greaterThanEqual(pixel, ivec2(0))) && all(lessThanEqual(frame.probe, frame.size))) {
        float depth = -texelFetch(position_buffer, pixel, 0).z;
        if (depth > 0.0) {
            add_mark(centre, centre, INK_OUTLINE, radius_at(depth) / pixel_width_at(depth), 0.7 * mark_size());
            run_method(pixel);
        }
        add_mark(centre, centre, INK_OUTLINE, 3.0 * mark_size(), mark_size());
    }
    write_marks();
}
