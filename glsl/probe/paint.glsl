// Paints the marks of `--probe` over the finished picture, in the order in which they were added.
#include "lib/screen.glsl"
#include "lib/math.glsl"
#include "lib/marks.glsl"

uniform sampler2D picture;
uniform sampler2D mark_ends;
// The ink, the radius and the stroke.
uniform sampler2D mark_styles;

const vec3 DARK = vec3(0.03, 0.035, 0.05);

// Inks between open and blocked are blends of the two. Blue and orange stay apart for colour-blind eyes.
vec4 color_of(float ink) {
    return ink == INK_PANEL ? vec4(DARK, 0.88) : ink == INK_GROUND ? vec4(0.85, 0.72, 0.5, 1.0)
        : ink == INK_OUTLINE ? vec4(1.0) : vec4(mix(vec3(0.25, 0.72, 1.0), vec3(1.0, 0.33, 0.05), ink - INK_OPEN), 1.0);
}

// How many pixels a place lies outside a mark.
float outside(vec2 place, vec4 ends, vec4 style) {
    vec2 run = ends.zw - ends.xy;
    vec2 nearest = style.x == INK_PANEL ? clamp(place, ends.xy, ends.zw)
        : ends.xy + run * saturate(dot(place - ends.xy, run) / max(dot(run, run), 1e-9));
    float past_edge = distance(place, nearest) - style.y;
    return style.z > 0.0 ? abs(past_edge) - style.z : past_edge;
}

void run(ivec2 pixel) {
    vec4 color = texelFetch(picture, pixel, 0);
    for (int index = 0; index < MARKS_SIDE * MARKS_SIDE; ++index) {
        ivec2 texel = ivec2(index % MARKS_SIDE, index / MARKS_SIDE);
        vec4 style = texelFetch(mark_styles, texel, 0), ends = texelFetch(mark_ends, texel, 0);
        if (style.x == 0.0) {
            break;
        }
        float away = outside(vec2(pixel) + 0.5, ends, style);
        vec4 ink = color_of(style.x);
        // A dark rim sets dots and rings off against any picture.
        color = mix(color, vec4(DARK, 1.0), ends.xy == ends.zw ? 0.75 * saturate(1.6 - away) : 0.0);
        color = mix(color, vec4(ink.rgb, 1.0), ink.a * saturate(0.5 - away));
    }
    write_color(color);
}
