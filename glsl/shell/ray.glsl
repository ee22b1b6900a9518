// A pixel's ray through one prism.
//
// The ray is straight in space and curved in the prism's coordinates, so each step finds its own weights (Hoetzlein 2025).
// It is sampled exactly where it enters and leaves. The next prism samples the same place, so no crossing falls between them.
#include "lib/view.glsl"
#include "shell/prism.glsl"
#include "surface/displacement.glsl"

struct PrismRay {
    PatchCorner a, b, c;
    // The prism, in a space where the ray is the z axis. The ray's parameter `t` is that z.
    Prism prism;
    mat3 model_from_ray;
    vec3 origin;
    // The linear depth that the ray gains per unit of `t`.
    float depth_rate;
    // Where it enters the prism and leaves it: the second and the third weight, the lift, and `t`.
    vec4 entry, exit;
    // For cone steps, the change of the UVs along the surface.
    mat2x3 uv_gradients;
};

#define MarchedRay PrismRay
#include "surface/march.glsl"

// A ray counts as meeting a face this far outside it, as a share of the face, so that none slips between two.
const float FACE_SLACK = 1e-4;
// A ray takes at most this many times `--steps` in one prism.
const float MOST_STEPS = 8.0;

float cross_of(vec3 first, vec3 second) {
    return first.x * second.y - first.y * second.x;
}

// Notes that the ray passes a face of the prism, if it does so within that face.
void pass_face(inout PrismRay ray, vec3 weights, float lift) {
    vec2 lifts = ray.prism.lifts;
    bool is_within = all(greaterThanEqual(weights, vec3(-FACE_SLACK)))
        && abs(2.0 * lift - lifts.x - lifts.y) <= (1.0 + FACE_SLACK) * (lifts.y - lifts.x);
    vec4 passing = vec4(weights.yz, lift, ((ray.prism.corners + lift * ray.prism.directions) * weights).z);
    ray.entry = is_within && passing.w < ray.entry.w ? passing : ray.entry;
    ray.exit = is_within && passing.w > ray.exit.w ? passing : ray.exit;
}

void find_ends(inout PrismRay ray) {
    mat3 corners = ray.prism.corners, directions = ray.prism.directions;
    for (int cap = 0; cap < 2; ++cap) {
        mat3 lifted = corners + ray.prism.lifts[cap] * directions;
        vec3 areas = vec3(cross_of(lifted[1], lifted[2] - lifted[1]), cross_of(lifted[2], lifted[0] - lifted[2]),
                          cross_of(lifted[0], lifted[1] - lifted[0]));
        pass_face(ray, areas / dot(areas, vec3(1.0)), ray.prism.lifts[cap]);
    }
    for (int side = 0; side < 3; ++side) {
        // A side is swept by its edge as that is lifted. The edge's line meets the ray at the roots of a quadratic.
        int from = (side + 1) % 3, to = (side + 2) % 3;
        vec3 edge = corners[to] - corners[from], spread = directions[to] - directions[from];
        float squared = cross_of(directions[from], spread), constant = cross_of(corners[from], edge);
        float linear = cross_of(corners[from], spread) + cross_of(directions[from], edge);
        float discriminant = linear * linear - 4.0 * squared * constant;
        float half_sum = -0.5 * (linear + (linear < 0.0 ? -1.0 : 1.0) * sqrt(max(discriminant, 0.0)));
        for (int root = 0; root < 2 && discriminant >= 0.0; ++root) {
            vec2 ratio = root == 0 ? vec2(constant, half_sum) : vec2(half_sum, squared);
            float lift = abs(ratio.x) < 1e15 * abs(ratio.y) ? ratio.x / ratio.y : 1e15;
            vec2 start = (corners[from] + lift * directions[from]).xy, across = (edge + lift * spread).xy;
            vec3 weights = vec3(0.0);
            weights[to] = -dot(start, across) / max(dot(across, across), 1e-30);
            weights[from] = 1.0 - weights[to];
            pass_face(ray, weights, lift);
        }
    }
}

// The ray through a place on screen. If it misses the prism, its entry comes after its exit.
PrismRay ray_through(vec2 place, Prism prism) {
    PrismRay ray;
    vec3 direction = frame.model_from_view * view_ray(place);
    ray.depth_rate = 1.0 / length(direction);
    ray.model_from_ray = basis_around(direction * ray.depth_rate);
    ray.origin = from_origin(view_point(place, 0.0));
    mat3 to_ray = transpose(ray.model_from_ray);
    ray.prism = Prism(to_ray * (prism.corners - outerProduct(ray.origin, vec3(1.0))), to_ray * prism.directions, prism.lifts);
    ray.entry = vec4(1e30);
    ray.exit = vec4(-1e30);
    find_ends(ray);
    return ray;
}

vec3 weights_of(vec3 coordinates) {
    return vec3(1.0 - coordinates.x - coordinates.y, coordinates.xy);
}

// The prism's coordinates at a place on the ray, by Newton's method. `per_step` takes a step in the ray's space to their change.
vec3 coordinates_at(PrismRay ray, float t, out mat3 per_step) {
    vec3 coordinates = mix(ray.entry.xyz, ray.exit.xyz, (t - ray.entry.w) / max(ray.exit.w - ray.entry.w, 1e-20));
    for (int iteration = 0; iteration < 2; ++iteration) {
        mat3 lifted = ray.prism.corners + coordinates.z * ray.prism.directions;
        vec3 weights = weights_of(coordinates);
        mat3 jacobian = mat3(lifted[1] - lifted[0], lifted[2] - lifted[0], ray.prism.directions * weights);
        // Where the directions cross, the prism has no volume, and the first guess has to do.
        per_step = abs(determinant(jacobian)) > 1e-30 ? inverse(jacobian) : mat3(0.0);
        coordinates += per_step * (vec3(0.0, 0.0, t) - lifted * weights);
    }
    // A ray may leave a twisted prism and come back.
    vec3 weights = max(weights_of(coordinates), 0.0);
    return vec3(weights.yz / dot(weights, vec3(1.0)), coordinates.z);
}

RayPoint ray_point(PrismRay ray, float t) {
    mat3 per_step;
    SurfacePoint ground = surface_point_between(ray.a, ray.b, ray.c, weights_of(coordinates_at(ray, t, per_step)));
    ground.footprint = pixel_width_at(t * ray.depth_rate) / frame.mean_scale;
    ground.uv_gradients = ray.uv_gradients;
    vec3 direction = ray.model_from_ray[2], above = ray.origin + direction * t - ground.position;
    vec3 velocity = ray.model_from_ray * (ray.prism.corners * (weights_of(per_step[2]) - vec3(1.0, 0.0, 0.0)));
    return RayPoint(ground, dot(above, ground.direction) / ground.rise, velocity, dot(direction, ground.direction) / ground.rise);
}

// Makes a ray that meets its prism ready to march, and returns the part of it that lies past the near plane.
vec2 begin_march(inout PrismRay ray, int patch_index) {
    ray.a = patch_corner(patch_index, 0);
    ray.b = patch_corner(patch_index, 1);
    ray.c = patch_corner(patch_index, 2);
    ray.uv_gradients = mat2x3(0.0);
#if USES_CONES
    SurfacePoint middle = surface_point_between(ray.a, ray.b, ray.c, vec3(1.0 / 3.0));
    add_derivatives(middle);
    ray.uv_gradients = middle.uv_gradients;
#endif
    mat4 projection = frame.clip_from_view;
    float near = frame.half_size.y > 0.0 ? (projection[3].z + 1.0) / projection[2].z : projection[3].z / (projection[2].z - 1.0);
    return vec2(max(ray.entry.w, near / ray.depth_rate), ray.exit.w);
}

// A ray that runs straight down takes `--steps` steps through the relief, and a grazing ray takes steps of twice that length.
// No step is shorter than half a pixel.
Crossing march_prism(PrismRay ray, vec2 ends) {
    float pixel = pixel_width_at(ends.x * ray.depth_rate) / frame.mean_scale;
    float steepness = abs(normalize_or(ray.prism.directions * vec3(1.0), vec3(0.0)).z);
    float stride = (frame.marched_offsets.y - frame.marched_offsets.x) / (frame.steps * max(steepness, 0.5));
    float count = clamp(ceil((ends.y - ends.x) / max(stride, 0.5 * pixel)), 1.0, MOST_STEPS * frame.steps);
    // A ray that starts inside a solid has met it already, so it need not go on.
    Crossing crossing = march(ray, ends, count, frame.hides_back_faces ? 1.0 : 0.0);
    // Two prisms may round differently on the side that they share. So a ray that enters on the surface has met it.
    if (crossing.first_clearance <= 0.0 && frame.hides_back_faces) {
        crossing.is_found = crossing.first_clearance > -pixel;
    } else if (abs(crossing.first_clearance) < 0.01 * pixel) {
        crossing = Crossing(true, ends.x, (ray.prism.directions * vec3(1.0)).z < 0.0 ? 1.0 : -1.0, 0.0);
    }
    return crossing;
}
