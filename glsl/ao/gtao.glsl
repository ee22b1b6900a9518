// Ground-truth ambient occlusion (Jimenez et al. 2016). The hemisphere is cut into slices through the
// view direction. On each side of a slice the horizon is found on screen, and the cosine is integrated under it.
//
// The integral is exact while the surface is in plain sight. Where a search runs into something nearer, or off
// the screen, rays above the last sure horizon are tested against the height function instead.
//
// At high quality, a sphere or a plane is not searched on screen at all: see `ao/height_horizons.glsl`.
#include "ao/common.glsl"
#include "ao/hidden.glsl"
#include "ao/slices.glsl"

// Each side of a slice takes up to 16 steps.
const int SLICES = (AO_SAMPLES + 31) / 32;
const int STEPS = max(AO_SAMPLES / (2 * SLICES), 2);
const int RAYS = AO_QUALITY == AO_QUALITY_LOW ? 2 : AO_QUALITY == AO_QUALITY_MEDIUM ? 3 : 7;
const int RAY_STEPS = AO_QUALITY == AO_QUALITY_LOW ? 2 : AO_QUALITY == AO_QUALITY_MEDIUM ? 3 : 8;
const int NEAR_STEPS = AO_QUALITY == AO_QUALITY_HIGH ? 4 : 0;

#include "ao/height_horizons.glsl"

// If the depth comes nearer by this many times the step across the screen, the nearer surface may hide something.
const float CLIFF = 3.0;

// A mesh is assumed to go on this many of its radii behind what is seen of it. `GUESS` is the weight of that guess.
const float THICKNESS = 0.28;
const float GUESS = 0.45;

// The cosine of an offset's angle above the tangent plane, within the slice. Its height is measured along the normal
// itself, so that of a flat surface is zero even where a sample lies off the slice.
float flatness(HalfSlice side, vec3 offset) {
    vec2 in_slice = vec2(dot(offset, side.tangent), dot(offset, side.normal) / side.normal_length);
    // Flat facets put neighbours a little above a smooth tangent plane, so low ones are ignored. Near an outline they
    // can even look like an overhang, which needs a higher threshold.
    bool is_above = dot(offset, side.normal) > (in_slice.x > 0.0 ? frame.ao_bias : max(frame.ao_bias, 0.2)) * length(offset);
    return is_above ? in_slice.x * inversesqrt(dot(in_slice, in_slice)) : 1.0;
}

struct Horizon {
    // Angles above the tangent plane: the horizon that is seen, and the one that a mesh's hidden back may make.
    float seen;
    float guessed;
    // False if the search ran off the screen or into something that may hide more.
    bool is_sure;
};

Horizon horizon(Facet facet, vec3 position, Ground ground, HalfSlice side, float radius, float jitter) {
    vec2 heading = normalize(side.across.xy - ray_to(position).xy * (side.across.z / position.z));
    float width = pixel_width_at(-position.z), reach = radius / width;
    float seen = 1.0, guessed = 1.0, last_offset = 0.0;
    // Triangles are a few pixels wide, so the nearest ground is known better by the height function.
    for (int index = 0; index < (ground.side == 0.0 || NEAR_STEPS == 0 ? 0 : ROLLED(NEAR_STEPS)); ++index) {
        // The steps start at about one pixel, and double.
        vec3 step = side.tangent * min(0.6 * width * exp2(float(index) + jitter), radius);
        float above = min(ground.side * height_above(ground, step, 0.0), 1e3 * width);
        seen = min(seen, flatness(side, step - ground.up * above * ground.side));
    }
    vec3 last = vec3(0.0);
    bool is_sure = true;
    for (int index = 0; index < STEPS; ++index) {
        float along = (float(index) + jitter) / float(STEPS - 1);
        // The quadratic crowds the samples toward the pixel, but they stay at least one pixel apart.
        float offset = max(reach * along * (0.15 + 0.85 * along), last_offset + 1.0);
        vec2 place = vec2(facet.pixel) + 0.5 + heading * offset;
        vec3 occluder = position_at(pixel_at(place));
        vec3 toward = occluder - position;
        bool is_off_screen = place != clamp(place, vec2(0.0), frame.size);
        float cliff = CLIFF * (offset - last_offset) * width;
        if (is_off_screen || (is_surface(occluder) && dot(toward - last, side.axis) > cliff)) {
            is_sure = false;
            if (is_off_screen || (ground.side != 0.0 && HAS_EXACT_GROUND)) {
                break;
            }
        }
        float earlier = seen;
        if (is_surface(occluder) && above_facet(facet, pixel_at(place), occluder) > 0.0) {
            if (length(toward) < radius) {
                seen = min(seen, flatness(side, toward));
            } else if (is_sure && length(last) < radius) {
                // Where the surface leaves the radius between two samples, the horizon is often highest.
                seen = min(seen, flatness(side, leaving(last, toward - last, radius)));
            } else if (!HAS_EXACT_GROUND) {
                vec3 back = toward - side.axis * clamp(dot(toward, side.axis), 0.0, THICKNESS * frame.view_bounds.w);
                guessed = length(back) < radius ? min(guessed, flatness(side, leaving(back, side.axis, radius)))
                                                : guessed;
            }
        }
        show_sample(place, float(seen < earlier));
        last = is_surface(occluder) ? toward : last;
        last_offset = offset;
    }
    return Horizon(acos(clamp(seen, -1.0, 1.0)), acos(clamp(min(seen, guessed), -1.0, 1.0)), is_sure);
}

// Whether a ray from the pixel passes under the height field within the radius.
bool is_blocked(Ground ground, vec3 direction, float radius, float jitter) {
    for (int index = ROLLED(RAY_STEPS); index > 0; --index) {
        // The ray's end is always tested: a wall that the radius cuts through is met only there.
        float along = index == RAY_STEPS ? 1.0 : (float(index) - jitter) / float(RAY_STEPS - 1);
        // The quadratic crowds the samples toward the ray's start.
        float distance = radius * along * (0.3 + 0.7 * along);
        // Farther samples leave out more detail, and the bias keeps the surface from blocking its own rays.
        float footprint = 0.03 * distance;
        float bias = 0.2 * ground.point.footprint;
        if (ground.side * height_above(ground, direction * distance, footprint) < -bias) {
            return true;
        }
    }
    return false;
}

// The share of the sky that is occluded in w, and the occluded directions' weighted sum in xyz.
vec4 occluded_on_screen(ivec2 pixel, vec3 position, vec3 normal, Ground ground) {
    vec3 view = -normalize(ray_to(position)), random = random_at(pixel);
    // Per-pixel detail may face away from the eye.
    vec3 facing = normalize(normal + view * max(0.02 - dot(normal, view), 0.0));
    float radius = radius_at(-position.z), total = 0.0;
    Facet facet = facet_at(pixel, position);
    vec4 occluded = vec4(0.0);
    for (int index = 0; index < ROLLED(2 * SLICES); ++index) {
        HalfSlice side = half_slice(view, normal, facing, random.xy, index, 2 * SLICES);
        float jitter = fract(random.z + GOLDEN_STEP * float(index));
        Horizon found = horizon(facet, position, ground, side, radius, jitter);
        float open = max(tangent_angle(side) - mix(found.seen, found.guessed, GUESS), 0.0);
        total += weight_to(side, tangent_angle(side));
        occluded += occluded_past(side, open);
        for (int ray = 0; ray < (found.is_sure || ground.side == 0.0 ? 0 : ROLLED(RAYS)); ++ray) {
            float angle = open * (float(ray) + jitter) / float(RAYS);
            vec3 direction = direction_at(side, angle);
            // Scrambles the jitter, so that a ray's steps do not correlate with its angle.
            float ray_jitter = fract(7.0 * jitter + 0.38 * float(ray));
            if (dot(direction, normal) > 0.05 && is_blocked(ground, direction, frame.ao_radius, ray_jitter)) {
                float weight = side.normal_length * cos(angle - side.normal_angle) * sin(angle) * open / float(RAYS);
                occluded += weight * vec4(direction, 1.0);
            }
        }
    }
    // On an outline, a few slices may hold almost none of the hemisphere, so the divisor has a lower limit.
    return occluded / max(total, 0.5 * float(SLICES) + 0.4);
}

void run(ivec2 pixel) {
    vec3 position = position_at(pixel);
    if (!is_surface(position)) {
        write_occlusion(vec4(1.0, 0.0, 0.0, 0.0));
        return;
    }
    vec3 normal = normalize(texelFetch(normal_buffer, pixel, 0).xyz);
    Ground ground = ground_at(pixel, position);
    vec4 occluded;
    if (AO_QUALITY == AO_QUALITY_HIGH && HAS_EXACT_GROUND && ground.side != 0.0) {
        occluded = occluded_by_height(pixel, position, ground);
    } else {
        occluded = occluded_on_screen(pixel, position, normal, ground);
    }
    // The bent normal is stored as a change to the normal, so that blurring it does not blur the normal's own detail.
    vec3 bend = -1.5 * (occluded.xyz - normal * dot(occluded.xyz, normal));
    write_occlusion(vec4(1.0 - occluded.w, -position.z, bend.xy));
}
