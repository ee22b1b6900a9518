// The environment's picture, sharp and as rough surfaces reflect it. Both are at the standard brightness.
#include "lib/math.glsl"

// The whole environment, and then the remainder without its lamps.
uniform sampler2DArray radiance;
// That remainder, blurred for a higher roughness in each layer. One more layer has GGX's table of reflectance.
uniform sampler2DArray reflections;

vec2 environment_uv(vec3 view_direction) {
    vec3 d = frame.environment_from_view * view_direction;
    return vec2(0.5 + atan(d.x, 1e-20 - d.z) / TAU, atan(length(d.xz), d.y) / PI);
}

// A cubic B-spline from four bilinear taps, since a narrow view magnifies the picture many times.
vec3 smooth_radiance(vec2 uv) {
    vec2 size = vec2(textureSize(radiance, 0));
    vec2 texel = uv * size - 0.5, t = fract(texel), s = 1.0 - t;
    vec2 first = s * s * s / 6.0, last = t * t * t / 6.0;
    vec2 second = 2.0 / 3.0 - t * t + 3.0 * last, third = 1.0 - first - second - last;
    vec2 share = third + last;
    vec2 near = (floor(texel) - 0.5 + second / (1.0 - share)) / size;
    vec2 far = (floor(texel) + 1.5 + last / share) / size;
    vec4 top = mix(textureLod(radiance, vec3(near, 0.0), 0.0),
                   textureLod(radiance, vec3(far.x, near.y, 0.0), 0.0), share.x);
    vec4 bottom = mix(textureLod(radiance, vec3(near.x, far.y, 0.0), 0.0),
                      textureLod(radiance, vec3(far, 0.0), 0.0), share.x);
    return mix(top, bottom, share.y).rgb;
}

// A layer of `radiance` at the mip level whose texels are about as wide as the lobe of this roughness.
vec3 sharp_radiance(vec2 uv, float layer, float roughness) {
    float lobe_in_texels = 3.0 * square(roughness) * float(textureSize(radiance, 0).y) / PI;
    return textureLod(radiance, vec3(uv, layer), log2(max(lobe_in_texels, 1.0))).rgb;
}

// What a surface of some roughness reflects of the remainder.
vec3 reflected_remainder(vec2 uv, float roughness) {
    float layer = roughness * REFLECTION_LAYERS - 1.0, first = min(floor(layer), REFLECTION_LAYERS - 2.0);
    vec3 sharper = layer < 0.0 ? sharp_radiance(uv, 1.0, roughness) : textureLod(reflections, vec3(uv, first), 0.0).rgb;
    // A lobe's width goes with the square of the roughness, so the first blurred layer sets in late.
    float share = layer < 0.0 ? square(square(layer - first)) : layer - first;
    return mix(sharper, textureLod(reflections, vec3(uv, first + 1.0), 0.0).rgb, share);
}

// What a nearly smooth surface reflects of the lamps.
vec3 reflected_lamps(vec2 uv, float roughness) {
    return max(sharp_radiance(uv, 0.0, roughness) - sharp_radiance(uv, 1.0, roughness), 0.0);
}

// The entry of `REFLECTANCE_TABLE` in `src/lighting/bsdf.rs`.
vec3 reflectance_table(float cosine, float roughness) {
    vec2 texel = 0.5 + min(vec2(sqrt(cosine), roughness), 0.999) * (REFLECTANCE_TABLE_SIDE - 1.0);
    return textureLod(reflections, vec3(texel / vec2(textureSize(reflections, 0).xy), REFLECTION_LAYERS), 0.0).xyz;
}
