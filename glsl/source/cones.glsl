// Cone steps (Dummer 2006): how far a ray can go before it may meet a height map.
//
// The array texture `cone_map` holds the slopes of the cones above the map and below it, from `src/asset/cone_map.rs`.

// A step allows for the map lying this many times as densely as where the step starts, since a projection's scale varies.
const float SOURCE_SPEED_MARGIN = 1.1;

// How far a ray stays clear of the relief, from a position at `clearance` over a point: backward in x, and forward in y.
// In z is how far it goes before it is level with that point's relief. The point and the ray's elevation change by
// `velocity` and `climb` per unit of length. `side` is 1 above the relief, and -1 below it.
vec3 source_free_lengths(SurfacePoint point, float clearance, vec3 velocity, float climb, float side) {
    float picture = source_picture(point), offset_per_texel = frame.amount * source_gain;
    vec2 cells = vec2(textureSize(cone_map, 0).xy);
    // How fast the cone's side rises along the ray. It stands on the base, which itself rises where a smooth normal leans
    // from its flat triangle.
    float cone_climb = abs(dot(velocity, point.direction)) / point.rise;
    for (int index = 0; index < PROJECTION_LOOKUPS; ++index) {
        Lookup lookup = projection_lookup(point, index);
        vec2 uv = lookup.uv, repeats = projection_repeats;
#if SOURCE_HAS_WRAP_MODES
        ivec2 wrap = sampler_at(point.material, HEIGHT_MAP).wrap;
        uv = folded_uv(uv, wrap);
        repeats = vec2(equal(wrap, ivec2(WRAP_REPEAT)));
#endif
        vec2 cell = min(mix(max(uv, 0.0), fract(uv), repeats) * cells, cells - 0.5);
        vec2 slopes = texelFetch(cone_map, ivec3(cell, max(picture, 0.0)), 0).xy;
        vec2 speeds = SOURCE_SPEED_MARGIN * abs(velocity * lookup.gradients) * cells;
        float slope = abs(offset_per_texel) * (side * offset_per_texel > 0.0 ? slopes.x : slopes.y);
        cone_climb += lookup.share.w * slope * max(speeds.x, speeds.y);
        // Where several lookups are blended, the change of their shares can make a slope too.
        cone_climb += 0.5 * (frame.marched_offsets.y - frame.marched_offsets.x) * abs(dot(lookup.share.xyz, velocity));
    }
    vec3 free = clearance / max(vec3(cone_climb, cone_climb, 0.0) + vec3(side, -side, -side) * climb, 1e-6);
    // The cones know nothing of mitres, or of the fades toward kept faces and seams, so a step stops short of those.
    float to_fade = HAS_KEPT_FACES != 0 ? point.margins[TO_KEPT_FACE] - frame.kept_band : 1e20;
    to_fade = HAS_MITRES != 0 ? min(to_fade, point.margins[TO_HARD_EDGE] - frame.mitre_band) : to_fade;
    to_fade = SOURCE_FADES_AT_SEAMS != 0 ? min(to_fade, point.margins[TO_SEAM] - source_seam_fade.x) : to_fade;
    return picture < 0.0 ? vec3(0.0) : min(free, max(to_fade, 0.0) / max(length(velocity), 1e-6));
}
