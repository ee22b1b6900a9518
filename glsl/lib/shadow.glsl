// How much of the light reaches a point, by the shadow maps of `src/render/shadow/`.
// Points are relative to `frame.origin`.
#include "lib/math.glsl"

// All the maps side by side. The first shows the whole object, and each later one a part of it with smaller texels.
uniform sampler2D shadow_map;

// The G-buffer can tell that a polygon lies up to this many pixel widths under the relief.
const float DEEPEST_POLYGON = 4.0;

// A point's place in a map: in texels in xy, and its depth from 0 to 1 in z.
vec3 place_in(int map, vec3 point) {
    return (frame.shadow_from_origin[map] * vec4(point, 1.0)).xyz;
}

// How many texels a place lies inside the map's border.
float margin_of(int map, vec3 place) {
    vec2 margins = min(place.xy, frame.shadow_tiles[map].zw - place.xy);
    return map > 0 && place.z > 1.0 ? -1.0 : min(margins.x, margins.y);
}

// One bilinear depth comparison: the share of the four texels round a place that do not block it. `tilt` is the change
// of the receiver's own depth per texel, and `aside` moves the tap by some texels.
float unblocked(int map, vec3 place, vec2 tilt, vec2 aside) {
    vec2 texel = place.xy + aside - 0.5, t = fract(texel);
    vec4 depths = place.z + min(dot(tilt, aside - t) + vec4(tilt.y, tilt.x + tilt.y, tilt.x, 0.0), 0.0);
    vec2 corner = (floor(texel) + 1.0 + frame.shadow_tiles[map].xy) / vec2(textureSize(shadow_map, 0));
    vec4 lit = step(min(depths, 1.0), textureGather(shadow_map, corner));
    return mix(mix(lit.w, lit.z, t.x), mix(lit.x, lit.y, t.x), t.y);
}

// Percentage-closer filtering with four taps, which turn with each anti-aliasing sample.
float hard_share(int map, vec3 place, vec2 tilt) {
    if (margin_of(map, place) < 2.0) {
        return 1.0;
    }
    const float RADIUS_IN_TEXELS = 0.4;
    vec2 a = RADIUS_IN_TEXELS * frame.pattern_turn;
    vec2 b = vec2(-a.y, a.x);
    return 0.25 * (unblocked(map, place, tilt, a) + unblocked(map, place, tilt, -a)
        + unblocked(map, place, tilt, b) + unblocked(map, place, tilt, -b));
}

#if SOFT_SHADOWS
// A small light's penumbra is narrow, and needs fewer taps.
int soft_taps() {
    return int(clamp(160.0 * frame.light_spread, 8.0, 24.0));
}

// A rotation by the golden angle, which spreads any number of taps evenly round a disc.
const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// How much nearer to the light than a point the blocker is that lies `step` across the light from it, or 0 if there is
// none. `place` is the point's place in `map`. `in_first` is its place in map 0, which serves past that map's border.
float gap_at(int map, vec3 place, vec3 in_first, vec2 slope, vec2 step) {
    place.xy += step / frame.shadow_scales[map].x;
    if (margin_of(map, place) < 0.5) {
        map = 0;
        place = in_first + vec3(step / frame.shadow_scales[0].x, 0.0);
    }
    float stored = margin_of(map, place) < 0.5 ? 1.0
        : texelFetch(shadow_map, ivec2(place.xy + frame.shadow_tiles[map].xy), 0).r;
    // What lies in the receiver's own plane blocks only light from below its horizon.
    float gap = (place.z - stored) * frame.shadow_scales[map].y;
    float own = 0.5 * length(slope) * frame.shadow_scales[map].x - 1.15 * dot(slope, step);
    return stored == 1.0 ? 0.0 : gap * float(gap > own);
}

// Percentage-closer soft shadows (Fernando 2005). A blocker counts only if it reaches into the cone toward the light,
// which keeps a slope from shading itself.
float soft_share(int map, vec3 place, vec3 in_first, vec2 slope, ivec2 pixel) {
    float texel = frame.shadow_scales[map].x, reach = frame.light_spread * in_first.z * frame.shadow_scales[0].y;
    int taps = soft_taps();
    // Unrelated dither patterns: the R2 sequence for the taps' radii, and interleaved gradient noise for their angle.
    float random = fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403)) + frame.pattern_shift);
    float angle = TAU * fract(52.9829189 * fract(dot(vec2(pixel), vec2(0.06711056, 0.00583715))));
    mat2 sample_turn = mat2(frame.pattern_turn, -frame.pattern_turn.y, frame.pattern_turn.x);
    vec2 heading = sample_turn * vec2(cos(angle), sin(angle));
    // The search crowds toward the middle, where near blockers are.
    float crowding = max(0.3 * log2(reach / texel), 1.0);
    // The weighted sum of the blockers' penumbra widths, and the sum of the weights.
    vec2 blockers = vec2(0.0);
    for (int tap = 0; tap < taps; ++tap) {
        float radius = tap == 0 ? 0.0 : reach * pow((float(tap) + random) / float(taps), crowding);
        heading = GOLDEN_TURN * heading;
        float penumbra = frame.light_spread * gap_at(map, place, in_first, slope, radius * heading);
        blockers += penumbra > 0.8 * radius ? vec2(penumbra, 1.0) * ((radius + texel) / (penumbra + texel)) : vec2(0.0);
    }
    if (blockers.y == 0.0) {
        return 1.0;
    }
    float penumbra = blockers.x / blockers.y, blocked = 0.0;
    for (int tap = 0; tap < taps; ++tap) {
        float share = sqrt((float(tap) + random) / float(taps));
        heading = GOLDEN_TURN * heading;
        float gap = gap_at(map, place, in_first, slope, heading * (share * max(penumbra, texel)));
        blocked += float(frame.light_spread * gap > 0.25 * share * penumbra);
    }
    return 1.0 - blocked / float(taps);
}
#endif

// The share of the light that reaches a point, by one map.
float share_by(int map, vec3 point, vec3 normal, ivec2 pixel) {
    vec3 light = normalize(frame.model_from_view * frame.light_direction);
    float texel = frame.shadow_scales[map].x, facing = dot(normal, light);
    vec2 across = (mat3(frame.shadow_from_origin[map]) * normal).xy * texel;
#if MAPS_FOLLOW_RELIEF
    // The point is moved clear of the map's triangles. Moving it toward the light shifts no shadow's edge.
    point += light * (texel * frame.shadow_slack / max(facing, 0.2));
    // Where the light grazes the surface, that bias is too little, so the filter also follows the surface's tilt.
    vec2 tilt = across * (texel / frame.shadow_scales[map].y * (1.0 / clamp(facing, 0.03, 0.25) - 4.0));
#else
    // The shading normal tells little of how a coarse facet lies, so the point gets a larger, fixed bias.
    point += (2.0 * normal + 1.5 * light) * texel;
    vec2 tilt = vec2(0.0);
#endif
#if SOFT_SHADOWS
    return soft_share(map, place_in(map, point), place_in(0, point), across / max(facing, 0.05), pixel);
#else
    return hard_share(map, place_in(map, point), tilt);
#endif
}

// The share of the light that reaches a point. The normal is in model space, and `width` is that of the pixel. Like
// mip levels, the maps are chosen and blended by that width, so nothing pops as the eye moves.
float sunlit_share(vec3 point, vec3 normal, float width, ivec2 pixel) {
    float sum = 0.0, left = 1.0;
    for (int map = frame.shadow_maps - 1; map >= 0 && left > 0.0; --map) {
        float coarser_texel = 2.0 * frame.shadow_scales[map].x;
        float wanted = saturate(log2(coarser_texel / (frame.shadow_coarsest * width)) / SHADOW_BLEND);
        float weight = map == 0 ? 1.0 : wanted * saturate(margin_of(map, place_in(map, point)) / 8.0 - 1.0);
        if (weight > 0.0) {
            sum += left * weight * share_by(map, point, normal, pixel);
            left *= 1.0 - weight;
        }
    }
    return sum;
}

// The same for a point such as the floor's, which is not on the surface that the maps show.
float sunlit_in_the_open(vec3 point, float width, ivec2 pixel) {
    return sunlit_share(point, normalize(frame.model_from_view * frame.light_direction), width, pixel);
}
