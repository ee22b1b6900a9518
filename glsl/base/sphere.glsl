// The unit sphere: the twin of `src/surface/base/sphere.rs`. A position on a flat patch is pushed out to the sphere,
// and is then its own direction.

const bool HAS_EXACT_GROUND = true;

PatchCorner patch_corner(int patch_index, int k) {
    return PatchCorner(texelFetch(patch_corners, 3 * patch_index + k), vec4(0.0), vec4(0.0), vec3(0.0));
}

SurfacePoint surface_point_between(PatchCorner a, PatchCorner b, PatchCorner c, vec3 place) {
    vec3 pa = a.position_and_level.xyz, pb = b.position_and_level.xyz, pc = c.position_and_level.xyz;
    precise vec3 position = BLEND(pa, pb, pc, place);
    SurfacePoint point = surface_point_at(position);
    // `sag` is 1 − |position|², counted from the sphere's centre. It is found from the corners' differences alone, so
    // that it stays exact however near the eye is.
    precise vec3 pairs = place.yzx * place.zxy;
    precise float sag = BLEND(distance_squared(pb, pc), distance_squared(pc, pa), distance_squared(pa, pb), pairs);
    point.direction = normalize(position + frame.origin);
    point.position += point.direction * (sag / (1.0 + sqrt(1.0 - sag)));
    return point;
}

// The surface point straight under a position. Only a base that can be drawn with `RADIAL` needs this function.
SurfacePoint surface_point_under(vec3 position) {
    // This is |origin + position|² − 1, without the rounding that the sum itself would bring.
    float excess = frame.origin_excess + dot(position, 2.0 * frame.origin + position);
    vec3 direction = normalize(position + frame.origin);
    SurfacePoint point = surface_point_at(position - direction * (excess / (1.0 + sqrt(1.0 + excess))));
    point.direction = direction;
    return point;
}

Orientation add_derivatives(inout SurfacePoint point) {
    point.turning = mat3(1.0) - outerProduct(point.direction, point.direction);
    return Orientation(point.direction, point.direction, vec4(0.0));
}

vec3 from_centre(SurfacePoint point) {
    return point.direction;
}

float latitude_sine(SurfacePoint point) {
    return abs(point.direction.y);
}

bool find_ground(inout SurfacePoint point, vec3 normal, vec3 step, out float elevation) {
    float excess = dot(step, 2.0 * point.direction + step);
    elevation = excess / (1.0 + sqrt(max(1.0 + excess, 1e-12)));
    vec3 across = (step - point.direction * elevation) / (1.0 + elevation);
    point.direction += across;
    point.position += across;
    point.is_outside_triangle = true;
    return true;
}

SurfacePoint surface_point_along(Ray ray, float t, out float elevation) {
    SurfacePoint point = ray.start;
    find_ground(point, ray.normal, point.direction * ray.elevation + ray.direction * t, elevation);
    return point;
}

float climb_over(Ray ray, SurfacePoint point) {
    return dot(ray.direction, point.direction);
}

Orientation orientation_along(inout SurfacePoint point, Orientation start) {
    return add_derivatives(point);
}

// The shell lies between two spheres. A ray that meets the inner one ends there.
vec2 span(Ray ray) {
    vec2 rises = frame.marched_offsets - ray.elevation;
    float middle = -(1.0 + ray.elevation) * dot(ray.direction, ray.start.direction);
    vec2 squares = middle * middle + rises * (2.0 + frame.marched_offsets + ray.elevation);
    vec2 halves = sqrt(max(squares, 0.0));
    return middle + vec2(-halves.y, squares.x > 0.0 && middle > 0.0 ? -halves.x : halves.y);
}

float side_met(Ray ray) {
    return 1.0;
}
