// The unit sphere. A point is projected onto it, and is its own direction.

const bool HAS_EXACT_GROUND = true;

Corner patch_corner(int patch_index, int k) {
    return Corner(texelFetch(patch_corners, 3 * patch_index + k), vec4(0.0), vec4(0.0), vec3(0.0));
}

Site site_between(Corner a, Corner b, Corner c, vec3 place) {
    vec3 pa = a.position_and_level.xyz, pb = b.position_and_level.xyz, pc = c.position_and_level.xyz;
    precise vec3 position = BLEND(pa, pb, pc, place);
    Site site = site_at(position);
    // 1 − |point|², from differences alone, so that it stays exact however near the eye is.
    precise vec3 pairs = place.yzx * place.zxy;
    precise float sag = BLEND(distance_squared(pb, pc), distance_squared(pc, pa), distance_squared(pa, pb), pairs);
    site.direction = normalize(position + frame.origin);
    site.position += site.direction * (sag / (1.0 + sqrt(1.0 - sag)));
    return site;
}

// The site straight under a point. Only a base that can be drawn with `RADIAL` has it.
Site site_under(vec3 point) {
    // |point|² − 1, without the rounding of the point itself.
    float excess = frame.origin_excess + dot(point, 2.0 * frame.origin + point);
    vec3 direction = normalize(point + frame.origin);
    Site site = site_at(point - direction * (excess / (1.0 + sqrt(1.0 + excess))));
    site.direction = direction;
    return site;
}

Orientation add_derivatives(inout Site site) {
    site.turning = mat3(1.0) - outerProduct(site.direction, site.direction);
    return Orientation(site.direction, site.direction, vec4(0.0));
}

vec3 from_centre(Site site) {
    return site.direction;
}

bool find_ground(inout Site site, vec3 normal, vec3 step, out float elevation) {
    float excess = dot(step, 2.0 * site.direction + step);
    elevation = excess / (1.0 + sqrt(max(1.0 + excess, 1e-12)));
    vec3 across = (step - site.direction * elevation) / (1.0 + elevation);
    site.direction += across;
    site.position += across;
    site.is_adrift = true;
    return true;
}

Site site_along(Ray ray, float t, out float elevation) {
    Site site = ray.site;
    find_ground(site, ray.normal, site.direction * ray.elevation + ray.direction * t, elevation);
    return site;
}

Orientation orientation_along(inout Site site, Orientation start) {
    return add_derivatives(site);
}

vec2 span(Ray ray) {
    vec2 rises = frame.marched_offsets - ray.elevation;
    float middle = -(1.0 + ray.elevation) * dot(ray.direction, ray.site.direction);
    vec2 squares = middle * middle + rises * (2.0 + frame.marched_offsets + ray.elevation);
    vec2 halves = sqrt(max(squares, 0.0));
    return middle + vec2(-halves.y, squares.x > 0.0 && middle > 0.0 ? -halves.x : halves.y);
}

float side_met(Ray ray) {
    return 1.0;
}
