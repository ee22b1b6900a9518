// The light that the object keeps from the floor, and that the darkened floor then keeps from the object.
#include "lib/floor.glsl"
#include "post/floor.glsl"
#include "post/light.glsl"
#if HAS_SHADOW_MAP
#include "lib/shadow.glsl"
#endif

uniform sampler2D floor_openness;

// The floor's occlusion has this share of an `--ao-strength` that is more than physical.
const float FLOOR_AO_STRENGTH = 0.8;

// Four bilinear taps take out the map's noise.
float floor_openness_at(vec2 place) {
    vec2 uv = 0.5 + 0.5 * map_from_floor(place);
    vec3 step = vec3(1.0, -1.0, 0.0) / float(textureSize(floor_openness, 0).x);
    return 0.25 * (textureLod(floor_openness, uv + step.xx, 0.0).r
        + textureLod(floor_openness, uv + step.xy, 0.0).r
        + textureLod(floor_openness, uv + step.yx, 0.0).r
        + textureLod(floor_openness, uv + step.yy, 0.0).r);
}

// The factor for the ambient light at a point of the object. The more its normal faces down, the more of that light
// comes from the floor, which the object shades.
float openness_above_floor(vec3 in_view, vec3 view_normal) {
    vec3 point = from_origin(in_view);
    vec3 normal = normalize(view_normal * mat3(frame.view_from_origin));
    float height = (point.y - frame.floor.y) / frame.floor.w;
    return mix(1.0, floor_openness_at(on_floor(point) + normal.xz * height), 0.5 - 0.5 * normal.y);
}

// The share of the floor's light that the object blocks at a pixel.
float floor_darkness(ivec2 pixel) {
    vec3 point;
    float depth;
    if (!find_floor(pixel, point, depth)) {
        return 0.0;
    }
    vec3 up = normalize(frame.view_from_origin[1].xyz);
    float ao_strength = max(FLOOR_AO_STRENGTH * frame.ao_strength, min(frame.ao_strength, 1.0));
    float open = HAS_OCCLUSION != 0 ? pow(max(floor_openness_at(on_floor(point)), 1e-4), ao_strength) : 1.0;
    float key_lit = 1.0;
#if HAS_SHADOW_MAP
    key_lit = sunlit_in_the_open(point, pixel_width_at(depth) / frame.mean_scale, pixel);
#endif
    vec4 fills_lit = fills_lit_at(pixel, open);
    // The light that arrives in x, and that which would without the object in y.
    vec2 light = length(ambient_light(up) * frame.light_gain) * vec2(open, 1.0);
    for (int index = 0; index < frame.light_count; ++index) {
        float lit = index == 0 ? key_lit : fills_lit[index - 1];
        light += length(frame.light_colors[index].rgb) * mean_cosine(up, frame.lights[index]) * vec2(lit, 1.0);
    }
    return (light.y - light.x) / max(light.y, 1e-9);
}
