// Wraps a screen-space pass, which defines `run`, as a compute shader or a fragment shader.
#include "lib/view.glsl"

// The values of `PIXELS`, which says what this variant runs on. A compute shader runs on all pixels. A fragment shader
// is drawn once for the background and once for the surface, and the depth test picks the pixels of each.
#define PIXELS_ALL 0
#define PIXELS_BACKGROUND 1
#define PIXELS_COVERED 2

void run(ivec2 pixel);

void main() {
#if COMPUTE
    ivec2 pixel = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(vec2(pixel), frame.size))) {
        run(pixel);
    }
#else
    run(ivec2(gl_FragCoord));
#endif
}
