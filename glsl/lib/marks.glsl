// The marks of `--probe`. A shader calls the `show_` functions wherever it has something to show, and they cost nothing
// unless a file of `probe/` runs it. Places and lengths are in pixels from the bottom left.

// The inks of `probe/paint.glsl`. An ink of 0 ends the list of marks.
const float INK_OUTLINE = 1.0, INK_OPEN = 2.0, INK_BLOCKED = 3.0, INK_GROUND = 4.0, INK_PANEL = 5.0;

#ifdef PROBE
// Every texel of the image of marks runs the same code, and keeps the mark whose number is its own.
int marks_so_far = 0;
vec4 own_ends = vec4(0.0), own_style = vec4(0.0);

// A line with round ends, or only its outline if `stroke` is not 0.
void add_mark(vec2 from, vec2 to, float ink, float radius, float stroke) {
    ivec2 texel = ivec2(gl_FragCoord);
    if (marks_so_far++ == texel.y * MARKS_SIDE + texel.x) {
        own_ends = vec4(from, to);
        own_style = vec4(ink, radius, stroke, 0.0);
    }
}

void write_marks() {
    write_ends(own_ends);
    write_style(own_style);
}

// Marks grow with the picture.
float mark_size() {
    return max(frame.size.y / frame.crop_share.y / 720.0, 0.75);
}
#endif

// A sample of ambient occlusion, which occludes by a share from 0 to 1.
void show_sample(vec2 place, float occlusion) {
#ifdef PROBE
    add_mark(place, place, mix(INK_OPEN, INK_BLOCKED, clamp(occlusion, 0.0, 1.0)), 2.5 * mark_size(), 0.0);
#endif
}
