// The lines of the wireframe, and those round the patches. Each function takes a pixel's barycentric weights, and their
// changes over one pixel across and one up.
#include "lib/math.glsl"

// No line is this many pixels wide.
const float FAR_FROM_EDGES = 100.0;

// The heights in pixels of the triangle that the weights lie in.
vec3 heights_of(vec3 across, vec3 up) {
    return inversesqrt(max(across * across + up * up, 1e-20));
}

float least(vec3 values) {
    return min(min(values.x, values.y), values.z);
}

float pixels_to_edge(vec3 weights, vec3 across, vec3 up) {
    return min(least(weights * heights_of(across, up)), FAR_FROM_EDGES);
}

// How much of the pixel the line round its patch covers. The lines fade out round patches of only a few pixels, which
// they would cover completely.
float border_cover(vec3 weights, vec3 across, vec3 up) {
    float half_width = max(0.8, frame.size.y / 900.0);
    float tallest = -least(-heights_of(across, up));
    return saturate(half_width + 0.5 - pixels_to_edge(weights, across, up)) * smoothstep(2.0, 16.0, tallest);
}
