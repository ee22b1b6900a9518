// A model's own flat triangles.
#include "base/triangles.glsl"

const bool HAS_EXACT_GROUND = false;

Site site_between(Corner a, Corner b, Corner c, vec3 place) {
    return site_in_triangle(a, b, c, place);
}

Orientation add_derivatives(inout Site site) {
    return add_triangle_derivatives(site);
}

bool find_ground(inout Site site, vec3 normal, vec3 step, out float elevation) {
    elevation = curve_under(site, normal, step);
    return true;
}
