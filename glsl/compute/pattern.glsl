// The tessellator's pattern, worked out for one vertex or one triangle at a time.
//
// A patch is cut into rings, each with two segments fewer along a side than the one round it. The outermost is the
// patch's rim, whose sides have their edges' own levels. Vertices and triangles are numbered from the centre outward, so
// their numbers do not depend on how many rings follow. A ring's vertices run counter-clockwise, and its side k lies
// opposite corner k.

// For each count of outer and of inner segments, the strip that joins two sides. See `src/render/compute/strips.rs`.
uniform usamplerBuffer strips;

// The innermost ring is a single triangle or a single point.
int vertices_inside(int ring) {
    return ring < 2 ? 0 : (3 * (ring - 1) * (ring - 1) + 1) / 4;
}

int triangles_within(int ring) {
    return ring < 1 ? 0 : 3 * ring * ring / 2;
}

// The rim counts as a ring with as many segments as its longest side.
int rim_of(ivec3 segments) {
    return max(segments.x, max(segments.y, segments.z));
}

ivec3 sides_of(int ring, ivec3 segments) {
    return ring == rim_of(segments) ? segments : ivec3(ring);
}

ivec3 segments_for(vec3 levels) {
    return ivec3(ceil(levels)) | IS_FRACTIONAL;
}

// The numbers of a patch's vertices and of its triangles.
uvec2 counts_for(ivec3 segments) {
    int rim = rim_of(segments), round_rim = segments.x + segments.y + segments.z;
    return uvec2(vertices_inside(rim) + round_rim, rim == 1 ? 1 : triangles_within(rim - 2) + 3 * (rim - 2) + round_rim);
}

// Splits a number into a side and a number along that side, given how many each side has.
ivec2 side_and_step(int number, ivec3 sizes) {
    return number < sizes.x ? ivec2(0, number)
        : number < sizes.x + sizes.y ? ivec2(1, number - sizes.x) : ivec2(2, number - sizes.x - sizes.y);
}

// How far along an edge one of its vertices lies, from 0 to 1. The edge's other patch walks it the other way, and must
// get exactly 1 less this. So both work from the nearer end, and round to a multiple of 2⁻¹⁶.
float share_along(int vertex, int segments, float level) {
    int steps = min(vertex, segments - vertex);
    precise float share = float(steps) / float(segments);
#if IS_FRACTIONAL
    // Between two odd levels, one new segment grows in each half. Successive ones are spread like the marks of a ruler.
    int pairs = segments / 2;
    int newest = pairs < 2 ? 0 : 2 * (pairs - 1 - (1 << findMSB(pairs - 1))) + 1;
    precise float before = float(steps - int(steps > newest)) / float(max(segments - 2, 1));
    share += (before - share) * (0.5 * (float(segments) - level));
#endif
    share = round(share * 65536.0) / 65536.0;
    return steps == vertex ? share : 1.0 - share;
}

// A vertex's barycentric weights in its patch.
vec3 place_of_vertex(int number, vec3 levels) {
    ivec3 segments = segments_for(levels);
    int rim = rim_of(segments);
    // The estimate is at most one ring too far out.
    int ring = int(sqrt(float(number) / 0.75)) + 2;
    ring = min(ring - ((ring ^ rim) & 1), rim);
    ring -= number < vertices_inside(ring) ? 2 : 0;
    ivec2 on_ring = side_and_step(number - vertices_inside(ring), sides_of(ring, segments));
    int side = on_ring.x, depth = (rim - ring) / 2;
    float inner_level = max(levels.x, max(levels.y, levels.z));
    float inset = (2.0 / 3.0) * share_along(depth, rim, inner_level);
    float along = share_along(depth + on_ring.y, depth == 0 ? segments[side] : rim, depth == 0 ? levels[side] : inner_level);
    vec3 weights = vec3(inset, 1.0 - along - 0.5 * inset, along - 0.5 * inset);
    return side == 0 ? weights : side == 1 ? weights.zxy : weights.yzx;
}

// The number of the vertex that lies some steps along a side of a ring.
int vertex_on(int ring, ivec3 sizes, int side, int steps) {
    int number = steps + (side > 0 ? sizes.x : 0) + (side > 1 ? sizes.y : 0);
    return vertices_inside(ring) + (number == sizes.x + sizes.y + sizes.z ? 0 : number);
}

// The numbers of a triangle's vertices in its patch, counter-clockwise.
ivec3 vertices_of_triangle(int number, ivec3 segments) {
    int rim = rim_of(segments);
    if (number == 0 && (rim & 1) == 1) {
        return ivec3(0, 1, 2);
    }
    // This is the ring on the outer side of the triangle's strip. The estimate is at most one ring too far out.
    int ring = int(sqrt((float(number) + 0.75) / 1.5)) + 2;
    ring = min(ring - ((ring ^ rim) & 1), rim);
    ring -= number < triangles_within(ring - 2) ? 2 : 0;
    ivec3 outer = sides_of(ring, segments), inner = ivec3(ring - 2);
    ivec2 in_strip = side_and_step(number - triangles_within(ring - 2), outer + inner);
    int side = in_strip.x;

    uvec4 strip = texelFetch(strips, ring * (MAX_SEGMENTS + 1) + outer[side]);
    ivec4 bits_before = clamp(in_strip.y - ivec4(0, 32, 64, 96), 0, 32);
    ivec4 counts = bitCount(uvec4(bitfieldExtract(strip.x, 0, bits_before.x), bitfieldExtract(strip.y, 0, bits_before.y),
                                  bitfieldExtract(strip.z, 0, bits_before.z), bitfieldExtract(strip.w, 0, bits_before.w)));
    int outer_steps = counts.x + counts.y + counts.z + counts.w, inner_steps = in_strip.y - outer_steps;
    bool steps_outside = (strip[in_strip.y >> 5] >> uint(in_strip.y & 31) & 1u) == 1u;
    int next = steps_outside ? vertex_on(ring, outer, side, outer_steps + 1)
                             : vertex_on(ring - 2, inner, side, inner_steps + 1);
    return ivec3(vertex_on(ring, outer, side, outer_steps), next, vertex_on(ring - 2, inner, side, inner_steps));
}
