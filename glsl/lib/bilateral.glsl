// The weights of a blur along `BLUR_AXIS` that keeps edges. A neighbour counts only as far as it lies in the pixel's own
// tangent plane.
#include "lib/screen.glsl"
#include "lib/math.glsl"

// `tap` is the neighbour's number of steps from the pixel. A neighbour off the surface has a depth of 0.
float blur_weight(ivec2 pixel, vec3 normal, float depth, int tap, int radius, float its_depth) {
    // The normal's part along this pixel's ray, and its part along the taps.
    float facing = dot(normal, view_ray(vec2(pixel) + 0.5)), turning = dot(normal.xy, vec2(BLUR_AXIS));
    float deeper = its_depth - depth;
    float off_plane = abs(facing * deeper + float(tap) * turning * pixel_width_at(its_depth));
    // Seen edge-on, a tangent plane also holds what lies far behind, so the depth alone counts a little too.
    const float DEPTH_WEIGHT = 0.2;
    float apart = max(off_plane, DEPTH_WEIGHT * abs(deeper)) / (8.0 * pixel_width_at(depth));
    // The two ends have the same random numbers at the default radius, so they share one weight.
    return its_depth > 0.0 ? saturate(1.0 - square(apart)) * (abs(tap) == radius ? 0.5 : 1.0) : 0.0;
}

ivec2 neighbour_of(ivec2 pixel, int tap) {
    return clamp(pixel + tap * BLUR_AXIS, ivec2(0), ivec2(frame.size) - 1);
}
