// GTAO on the height function itself. Seen from straight above, a height field hides nothing, so its horizons in upright
// slices are exact. The includer defines `SLICES` and `STEPS`.
#include "ao/common.glsl"
#include "ao/hidden.glsl"
#include "ao/slices.glsl"

// The pixel's ray looks for the relief from this many pixel widths before its polygon to as many behind, in steps.
const float SEARCH_PIXELS = 9.0;
const int SEARCH_STEPS = 24;

// A point of the relief and its normal, in view space and relative to the pixel's position.
struct ReliefHit {
    vec3 offset;
    vec3 normal;
};

// Moves a point of the base under the position that is `step` from the pixel's own, and gives that position's elevation.
// It returns false if there is no ground there.
bool move_under(inout SurfacePoint point, Ground ground, vec3 step, out float elevation) {
    vec3 from_base = ground.lift + point.direction * ground.mismatch + frame.model_from_view * step;
    return find_ground(point, ground.normal, from_base, elevation);
}

// The relief under the position that is `step` from the pixel's own. Past the border of a plane it lies far below.
vec3 relief_under(Ground ground, vec3 step) {
    SurfacePoint point = ground.point;
    float elevation;
    bool has_ground = move_under(point, ground, step, elevation);
    point.allows_bilinear = true;
    float above = has_ground ? elevation - offset_at(point) : ground.side * 1e3 * frame.ao_radius / frame.mean_scale;
    return step - mat3(frame.view_from_origin) * point.direction * above;
}

// How far along the pixel's ray it meets the relief, which the polygons miss a little. It is 0 if no crossing is near.
float true_distance(Ground ground, vec3 ray, float width) {
    // A distance along the ray, and the ray's height above the relief there.
    vec2 last = vec2(0.0, -1.0);
    for (int index = 0; index < ROLLED(SEARCH_STEPS + 1); ++index) {
        float along = (2.0 * float(index) / float(SEARCH_STEPS) - 1.0) * SEARCH_PIXELS * width;
        vec2 next = vec2(along, ground.side * (height_above(ground, ray * along, 0.0) + ground.mismatch));
        if (last.y > 0.0 && next.y <= 0.0) {
            return mix(last.x, next.x, last.y / (last.y - next.y));
        }
        last = next;
    }
    return 0.0;
}

ReliefHit true_hit(Ground ground, vec3 ray, float width) {
    vec3 step = ray * true_distance(ground, ray, width);
    SurfacePoint point = ground.point;
    float elevation;
    move_under(point, ground, step, elevation);
    Orientation base = add_derivatives(point);
    Relief relief = relief_at(point, true);
    relief.height.xyz *= float(ground_offset_for(relief.height.w) >= frame.sea);
    vec3 normal = displaced_normal(point, base, relief, 1.0, vec3(0.0));
    float above = elevation - offset_for(relief.height.w);
    return ReliefHit(step - mat3(frame.view_from_origin) * point.direction * above,
                     ground.side * normalize(normal * frame.model_from_view));
}

// The share of the sky that is occluded in w, and the occluded directions' weighted sum in xyz.
vec4 occluded_by_height(ivec2 pixel, vec3 position, Ground ground) {
    float width = pixel_width_at(-position.z), radius = frame.ao_radius, total = 0.0;
    vec3 random = random_at(pixel), up = ground.side * normalize(ground.up);
    ReliefHit hit = true_hit(ground, normalize(ray_to(position)), width);
    vec4 occluded = vec4(0.0);
    for (int index = 0; index < ROLLED(2 * SLICES); ++index) {
        HalfSlice side = half_slice(up, hit.normal, hit.normal, random.xy, index, 2 * SLICES);
        float jitter = fract(random.z + GOLDEN_STEP * float(index)), nearest = min(width, radius);
        // The cosine of the horizon's angle from straight up.
        float lowest = cos(tangent_angle(side) - asin(frame.ao_bias)), horizon = lowest;
        vec3 last = vec3(0.0);
        for (int step = 0; step < ROLLED(STEPS); ++step) {
            float along = (float(step) + jitter) / float(STEPS - 1);
            // The quadratic crowds the samples toward the pixel. The last lies past the radius.
            float distance = mix(nearest, 1.1 * radius, along * mix(0.3, 1.0, along));
            vec3 toward = relief_under(ground, hit.offset + side.across * distance) - hit.offset;
            bool is_inside = length(toward) < radius;
            if (is_inside || length(last) < radius) {
                // Where the relief leaves the radius between two samples, the horizon is often highest.
                vec3 within = is_inside ? toward : leaving(last, toward - last, radius);
                float cosine = dot(normalize_or(within, -up), up);
                show_sample(place_of(position + hit.offset + within), float(cosine > horizon));
                horizon = max(horizon, cosine);
            }
            last = toward;
        }
        total += weight_to(side, tangent_angle(side));
        occluded += horizon > lowest ? occluded_past(side, acos(min(horizon, 1.0))) : vec4(0.0);
    }
    return occluded / total;
}
