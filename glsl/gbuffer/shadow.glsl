// How much of the light reaches a point, by the shadow map.
#include "lib/math.glsl"

uniform sampler2D shadow_map;

// The share of the four texels round a place that lie beyond its depth, weighted by nearness.
float unblocked(vec3 place, vec2 size) {
    vec2 texel = place.xy * size - 0.5, t = fract(texel);
    vec4 lit = step(place.z, textureGather(shadow_map, (floor(texel) + 1.0) / size));
    return mix(mix(lit.w, lit.z, t.x), mix(lit.x, lit.y, t.x), t.y);
}

// The point counts from `frame.origin`, and the normal is in model space.
float sunlit_share(vec3 point, vec3 normal) {
    vec2 size = vec2(textureSize(shadow_map, 0));
    // The map's triangles are not the picture's, so the point stands clear of both.
    vec3 place = (frame.shadow_from_origin * vec4(point + normal * (2.0 * frame.shadow_texel), 1.0)).xyz;
    place.z -= 1.5 / size.x;
    vec2 spoke = frame.pattern_turn * (0.9 / size);
    vec3 a = vec3(spoke, 0.0), b = vec3(-spoke.y, spoke.x, 0.0);
    return 0.25 * (unblocked(place + a, size) + unblocked(place - a, size) + unblocked(place + b, size) + unblocked(place - b, size));
}
