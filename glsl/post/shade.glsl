// Turns the G-buffer into one anti-aliasing sample of the view, and adds it to the mean of those before.
#include "lib/screen.glsl"
#include "lib/math.glsl"
#include "lib/color.glsl"
#include "post/light.glsl"
#include "post/background.glsl"
#include "post/film.glsl"
#if HAS_FLOOR
#include "post/floor_light.glsl"
#endif

uniform sampler2D earlier_samples;

#if HAS_BOUNCE
uniform sampler2D diffuse_bounce;
uniform sampler2D glossy_bounce;
#endif

vec3 reflected_light(ShadingPoint point, ivec2 pixel) {
#if HAS_FLOOR && HAS_OCCLUSION
    vec2 above_floor = vec2(openness_above_floor(point.position, point.normal), 1.0);
#else
    vec2 above_floor = vec2(1.0);
#endif
#if MATERIAL == MATERIAL_PBR
#if HAS_BOUNCE
    Surroundings around = Surroundings(texelFetch(diffuse_bounce, pixel, 0), texelFetch(glossy_bounce, pixel, 0));
    // The rays cannot see the creases of an occlusion map, so those darken as far as they are deeper than the surface's.
    float baked = min(point.baked_openness / max(point.openness, 1e-3), 1.0);
    around = Surroundings(around.diffuse * baked, around.glossy * baked);
    // The rays know from which side the sky is blocked.
    point.bent_normal = point.normal;
#else
    Surroundings around = estimated_surroundings(point);
#endif
    return pbr(point, Surroundings(strengthened(around.diffuse) * above_floor.yyyx,
                                   strengthened(around.glossy) * above_floor.yyyx));
#else
    float openness = shown_openness(point, point.openness) * above_floor.x;
    return MATERIAL == MATERIAL_PHONG ? phong(point, openness)
                                      : point.albedo * sky_light(point, point.bent_normal) * openness;
#endif
}

// What the raster pass has written for this `--view` alone: the lines round the patches, or the steps of a shell's rays.
uniform sampler2D diagnostic_buffer;

#if IN_PRISMS && VIEW == VIEW_STEPS
#define STEPS_AT(pixel) texelFetch(diagnostic_buffer, pixel, 0).x
#else
#define STEPS_AT(pixel) texelFetch(normal_buffer, pixel, 0).w
#endif

// What the chosen `--view` shows at a pixel, before it is made displayable: radiance, a colour or a measurement.
vec3 view_value(ivec2 pixel, vec4 position) {
    ShadingPoint point = shading_point_at(pixel, position.xyz);
    switch (VIEW) {
    case VIEW_NORMAL: return point.normal;
    case VIEW_POSITION: return position.xyz;
    case VIEW_AO: return vec3(point.openness);
    case VIEW_AMBIENT: return ambient_light(point.normal);
    case VIEW_HEIGHT: return position.www;
    case VIEW_DEPTH: return -position.zzz;
    case VIEW_SHADOW: return vec3(dot(point.normal, frame.light_direction) > 0.0 ? point.sunlit : 0.0);
    case VIEW_STEPS: return vec3(STEPS_AT(pixel));
    case VIEW_ALBEDO: return point.albedo;
    case VIEW_LOD: return decode_srgb(heat(texelFetch(normal_buffer, pixel, 0).w)) * (0.35 + 0.65 * abs(point.normal.z));
    }
    vec3 light = reflected_light(point, pixel);
#if HAS_ATMOSPHERE
    vec3 ray = ray_to(position.xyz);
    float reach = length(frame.model_from_view * ray) / frame.atmosphere.x;
    Air air = air_along(from_planet(position.xyz - ray), heading_of(ray), reach, AIR_STEPS);
    light = mix(light, light * air.transmittance + air.glow, haze_share(air));
#endif
    return frame.exposure * light;
}

// From 1 at the object's front to 0 at its back. Equal ratios get equal steps, so that a close-up has contrast too.
float nearness_of(float depth) {
    float far = frame.view_bounds.w - frame.view_bounds.z, near = max(far - 2.0 * frame.view_bounds.w, 1e-3 * far);
    return saturate(log(far / depth) / log(far / near));
}

// The linear colour that shows a value. Measurements are decoded here, so that the sRGB encoding gives them back.
vec3 displayed(vec3 value) {
    switch (VIEW) {
    case VIEW_LIT: return tone_map(value);
    case VIEW_AMBIENT: return tone_map(0.6 * value * frame.light_gain * frame.exposure);
    case VIEW_NORMAL: return decode_srgb(0.5 + 0.5 * value);
    case VIEW_POSITION:
        return decode_srgb(clamp(0.5 + 0.5 * (value - frame.view_bounds.xyz) / frame.view_bounds.w, 0.0, 1.0));
    case VIEW_DEPTH: return decode_srgb(vec3(nearness_of(value.x)));
    case VIEW_STEPS: return value.x < 0.5 ? vec3(0.02) : decode_srgb(heat(saturate(log2(value.x) / STEP_OCTAVES)));
    case VIEW_AO:
    case VIEW_SHADOW:
    case VIEW_HEIGHT: return decode_srgb(clamp(value, 0.0, 1.0));
    default: return value;
    }
}

#if WIREFRAME
uniform sampler2D facet_buffer;

// The triangles on the two sides of an edge each draw half of its line.
vec3 with_wireframe(vec3 color, ivec2 pixel) {
    float half_width = max(0.5, frame.size.y / 2400.0);
    float cover = saturate(half_width + 0.5 - texelFetch(facet_buffer, pixel, 0).w);
    return mix(color, 0.06 * color, 0.9 * cover);
}
#endif

#if CAGE
uniform sampler2D cage_buffer;

// Lines behind the surface show faintly, since relief often buries the cage.
vec4 with_cage(vec4 color, ivec2 pixel, float surface_depth) {
    float depth = texelFetch(cage_buffer, pixel, 0).r;
    float cover = depth == 0.0 ? 0.0 : depth < surface_depth + 4.0 * pixel_width_at(depth) ? 0.95 : 0.22;
    return mix(color, vec4(1.0, 0.42, 0.03, 1.0), cover);
}
#endif

void run(ivec2 pixel) {
    vec4 position = texelFetch(position_buffer, pixel, 0);
    vec4 color = vec4(0.0);
    bool is_covered = PIXELS == PIXELS_ALL ? is_surface(position.xyz) : PIXELS == PIXELS_COVERED;
    if (is_covered) {
        vec3 value = view_value(pixel, position);
        color = vec4(LINEAR != 0 ? value : displayed(value), 1.0);
#if WIREFRAME
        color.rgb = with_wireframe(color.rgb, pixel);
#endif
#if PATCH_BORDERS
        color.rgb = mix(color.rgb, vec3(1.0), 0.9 * texelFetch(diagnostic_buffer, pixel, 0).r);
#endif
    } else if (RAW == 0) {
#if HAS_FLOOR
        color = background(pixel, floor_darkness(pixel));
#else
        color = background(pixel, 0.0);
#endif
    }
#if CAGE
    color = with_cage(color, pixel, is_covered ? -position.z : 1e30);
#endif
    if (frame.sample_share < 1.0) {
        color = mix(texelFetch(earlier_samples, pixel, 0), color, frame.sample_share);
    }
    develop(color, pixel, is_covered);
}
