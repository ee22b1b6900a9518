// What every method of ambient occlusion starts from. A method writes how open the pixel is, and its depth.
#include "lib/screen.glsl"
#include "lib/math.glsl"
#include "lib/marks.glsl"
#include "lib/random.glsl"

// Both are in view space. A pixel off the surface has a position of zero.
uniform sampler2D position_buffer;
uniform sampler2D normal_buffer;

// The pixel that holds a place on screen, or the nearest one if the place is off the screen.
ivec2 pixel_at(vec2 place) {
    return ivec2(clamp(place, vec2(0.0), frame.size - 1.0));
}

vec3 position_at(ivec2 pixel) {
    return texelFetch(position_buffer, pixel, 0).xyz;
}

// The radius of occlusion at a depth. Close up it is limited, since it would reach far off screen, where nothing is
// known.
float radius_at(float depth) {
    const float MAX_SHARE_OF_PICTURE_HEIGHT = 0.35;
    float limit = MAX_SHARE_OF_PICTURE_HEIGHT * frame.size.y / frame.crop_share.y * pixel_width_at(depth);
    return min(frame.ao_radius, limit);
}

// The plane of the polygon that a pixel shows. A smooth normal leans away from it, so the rest of a large polygon would
// seem to rise over the pixel and occlude it.
struct Facet {
    ivec2 pixel;
    float nearness;
    // How much the nearness gains with each pixel to the right, up, to the left and down.
    vec4 slopes;
    // The nearness that one pixel's width of depth comes to.
    float unit;
};

// A measure of depth that grows toward the eye, and is linear across a plane on screen.
float nearness_of(float z) {
    return frame.half_size.y > 0.0 ? z : -1.0 / min(z, -1e-30);
}

Facet facet_at(ivec2 pixel, vec3 position) {
    // A neighbour is on another surface if it lies this many pixel widths behind or in front.
    const float CLIFF = 6.0;
    float nearness = nearness_of(position.z), width = pixel_width_at(-position.z);
    float unit = frame.half_size.y > 0.0 ? width : width * nearness * nearness;
    vec4 gains;
    for (int side = 0; side < 4; ++side) {
        ivec2 step = (side % 2 == 0 ? ivec2(1, 0) : ivec2(0, 1)) * (side < 2 ? 1 : -1);
        ivec2 beside = pixel_at(vec2(pixel + step));
        float z = position_at(beside).z;
        gains[side] = z < 0.0 && beside != pixel ? nearness_of(z) - nearness : -1e3 * unit;
    }
    // No part of a convex solid rises above the line that comes from the opposite neighbour.
    vec4 from_behind = -gains.zwxy;
    bvec4 is_cliff = greaterThan(from_behind, max(gains, 0.0) + CLIFF * unit);
    return Facet(pixel, nearness, mix(from_behind, gains, is_cliff), unit);
}

// From 0 for what another pixel shows in or under a facet's plane, to 1 for what stands clear above it.
float above_facet(Facet facet, ivec2 pixel, vec3 position) {
    // It stands clear once it has risen by this share of its distance.
    const float CLEAR_SLOPE = 0.1;
    vec2 step = vec2(pixel - facet.pixel);
    float plane = facet.nearness + dot(facet.slopes, max(vec4(step, -step), 0.0));
    float clear = CLEAR_SLOPE * facet.unit * (abs(step.x) + abs(step.y) + 1.0);
    return saturate((nearness_of(position.z) - plane) / clear - 0.05);
}
