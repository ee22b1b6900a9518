// Sunlight that the air round a sphere scatters toward the eye, and what the air takes from other light. Lengths are in
// radii of the ground, from the sphere's centre, in the axes of model space.
#include "lib/math.glsl"
#include "lib/screen.glsl"

// The optical depth of a vertical column of air: for scattering by molecules (Rayleigh) and by haze (Mie).
const vec3 RAYLEIGH = vec3(0.03, 0.075, 0.19);
const float MIE = 0.016;
const vec3 EXTINCTION = RAYLEIGH + 1.1 * MIE;
// The atmosphere's thickness, in scale heights. The density falls by a factor of e over each.
const float SCALE_HEIGHTS = 7.0;
const int AIR_STEPS = 14;

struct Air {
    vec3 glow;
    vec3 transmittance;
};

vec3 from_planet(vec3 in_view) {
    return (frame.origin + from_origin(in_view)) / frame.atmosphere.x;
}

vec3 heading_of(vec3 view_direction) {
    return normalize(frame.model_from_view * view_direction);
}

float scale_height() {
    return frame.atmosphere.y / frame.atmosphere.x / SCALE_HEIGHTS;
}

// The light's colour is dropped, since the sun is white outside the air, and the air itself tints it.
float sun_strength() {
    return length(frame.light_colors[0].rgb) / sqrt(3.0);
}

// The air between a point and the sun, in vertical columns, by Schüler's (2012) form of the Chapman function.
float columns_toward(vec3 point, vec3 sun) {
    float radius = length(point), cosine = dot(point, sun) / radius;
    float ground = 1.0 / scale_height(), height = max(radius - 1.0, 0.0) * ground;
    float level = sqrt(0.5 * PI * (ground + height));
    float upward = level / ((level - 1.0) * abs(cosine) + 1.0) * exp(-height);
    float lowest = (ground + height) * sqrt(saturate(1.0 - cosine * cosine));
    return cosine >= 0.0 ? upward : 2.0 * level * exp(min(ground - lowest, 9.0)) - upward;
}

// The sunlight that reaches a point.
vec3 sunlight_at(vec3 point) {
    return sun_strength() * exp(-EXTINCTION * columns_toward(point, heading_of(frame.light_direction)));
}

// The glow and the transmittance of the air along a ray, as far as `reach`.
Air air_along(vec3 start, vec3 heading, float reach, int steps) {
    float top = 1.0 + SCALE_HEIGHTS * scale_height(), middle = -dot(start, heading);
    vec3 nearest = start + heading * middle, sun = heading_of(frame.light_direction);
    float half_chord = sqrt(max(top * top - dot(nearest, nearest), 0.0));
    vec2 ends = clamp(middle + vec2(-half_chord, half_chord), 0.0, reach);
    float stride = (ends.y - ends.x) / float(steps), cosine = dot(heading, sun);
    // The phase functions, each scaled to a mean of 1. Haze scatters mostly forward (Henyey-Greenstein, g = 0.76).
    vec3 scattering = RAYLEIGH * (0.75 + 0.75 * cosine * cosine) + MIE * 0.42 / pow(1.58 - 1.52 * cosine, 1.5);
    Air air = Air(vec3(0.0), vec3(1.0));
    for (int index = 0; index < (stride > 0.0 ? steps + frame.zero : 0); ++index) {
        vec3 point = start + heading * (ends.x + (float(index) + 0.5) * stride);
        float density = max(exp(-max(length(point) - 1.0, 0.0) / scale_height()) - exp(-SCALE_HEIGHTS), 0.0);
        vec3 through = exp(-EXTINCTION * (density * stride / scale_height()));
        vec3 depth = EXTINCTION * columns_toward(point, sun);
        // The second term stands for light that has been scattered before, which reaches into the dusk.
        vec3 source = scattering * exp(-depth) + 0.7 * RAYLEIGH * exp(-0.3 * depth.g) * vec3(0.7, 0.95, 1.25);
        air.glow += air.transmittance * (1.0 - through) * source / EXTINCTION;
        air.transmittance *= through;
    }
    air.glow *= 0.42 * sun_strength();
    return air;
}

// Air that is thick enough for a blue sky would veil the ground of so small a planet, so thin haze counts for less.
float haze_share(Air air) {
    return mix(1.0, 0.45, air.transmittance.b);
}

// Irradiance ÷ π from the sky, which fades through the dusk to a faint night.
vec3 skylight_at(vec3 point, vec3 normal) {
    vec3 up = normalize(point);
    float day = smoothstep(-0.22, 0.45, dot(up, heading_of(frame.light_direction)));
    return sun_strength() * (0.65 + 0.35 * dot(up, normal))
        * (vec3(0.004, 0.007, 0.014) + day * vec3(0.085, 0.12, 0.19));
}

// The sun's own disc, half a degree wide or more, and the glare round it.
float sun_toward(vec3 heading) {
    // The angle from the sun's centre, in radii of its disc. The disc's edge is soft, and the glare decays beyond it.
    float angle = length(heading - heading_of(frame.light_direction)) / max(frame.light_spread, 0.006);
    return sun_strength() * (20.0 * (1.0 - smoothstep(0.8, 1.1, angle)) + 0.6 * exp(-0.5 * angle));
}
