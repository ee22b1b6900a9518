// A torus round the vertical axis. `frame.base_parameters` holds its major and its minor radius.
#include "base/triangles.glsl"

const bool HAS_EXACT_GROUND = false;

// The site's place in the flat grid. Neighbours get the same bits along their edge.
vec3 grid_point(Site site) {
    uvec4 corners = texelFetch(base_triangles, site.triangle);
    precise vec3 point = BLEND(base_vertex(corners.x).position, base_vertex(corners.y).position, base_vertex(corners.z).position, site.weights);
    return point;
}

Site site_between(Corner a, Corner b, Corner c, vec3 place) {
    Site site = site_in_triangle(a, b, c, place);
    vec3 point = grid_point(site);
    vec3 core = frame.base_parameters.x * normalize(vec3(point.x, 0.0, point.z));
    site.direction = normalize(point - core);
    site.position = (core - frame.origin) + frame.base_parameters.y * site.direction;
    return site;
}

Orientation add_derivatives(inout Site site) {
    vec3 face = add_triangle_derivatives(site).face;
    vec3 normal = site.direction, point = site.position + frame.origin;
    vec3 along_ring = normalize(vec3(point.z, 0.0, -point.x)), round_tube = cross(normal, along_ring);
    float ring_curvature = dot(normal.xz, point.xz) / dot(point.xz, point.xz);
    site.turning = outerProduct(along_ring, along_ring) * ring_curvature + outerProduct(round_tube, round_tube) / frame.base_parameters.y;
    // The gradients so far are along the flat grid. This takes a step along the torus to the step there.
    mat3 grid_from_torus = (mat3(1.0) - outerProduct(normal, face) / dot(normal, face))
        * (mat3(1.0) + dot(grid_point(site) - point, normal) * site.turning);
    site.weight_gradients = transpose(grid_from_torus) * site.weight_gradients;
    site.tangent_change *= grid_from_torus;
    site.uv_gradients = transpose(grid_from_torus) * site.uv_gradients;
    return Orientation(normal, normal, vec4(0.0));
}

bool find_ground(inout Site site, vec3 normal, vec3 step, out float elevation) {
    elevation = curve_under(site, normal, step);
    return true;
}
