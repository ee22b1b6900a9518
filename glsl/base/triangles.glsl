// Shared code for the bases that find a point from its triangle: the twin of `src/surface/base/triangles.rs`.
// Parallax on these bases assumes that tangent space is flat.
#include "surface/mesh.glsl"
#if HAS_MARGINS
#include "surface/margins.glsl"
#endif

PatchCorner corner_of(vec4 position_and_level, vec4 weights_and_triangle, int k) {
    Vertex vertex = base_vertex(texelFetch(base_triangles, int(weights_and_triangle.w))[k]);
    return PatchCorner(position_and_level, weights_and_triangle, vec4(vertex.direction, vertex.density),
                       vec3(vertex.uv, vertex.material));
}

// The patches that are whole base triangles, in the layout of `WholePatch` in `src/lod/clusters/`: the triangle, and
// three levels of ten bits each.
uniform usamplerBuffer whole_patches;

PatchCorner patch_corner(int patch_index, int k) {
#if HAS_WHOLE_PATCHES
    if (patch_index >= frame.listed_patches) {
        uvec2 whole = texelFetch(whole_patches, patch_index - frame.listed_patches).xy;
        Vertex vertex = base_vertex(texelFetch(base_triangles, int(whole.x))[k]);
        precise vec3 position = vertex.position - frame.origin;
        float level = float(whole.y >> uint(10 * k) & 1023u) / LEVEL_STEPS;
        return PatchCorner(vec4(position, level), vec4(k == 0, k == 1, k == 2, whole.x),
                           vec4(vertex.direction, vertex.density), vec3(vertex.uv, vertex.material));
    }
#endif
    int first = 2 * (3 * patch_index + k);
    return corner_of(texelFetch(patch_corners, first), texelFetch(patch_corners, first + 1), k);
}

vec3 axis(uint index) {
    return vec3(equal(uvec3(index % 3u), uvec3(0u, 1u, 2u)));
}

// For a place on an edge or a corner, its weights in the triangle that owns it, and that triangle in w. The table has
// the layout of `OwningTriangles` in `src/mesh/base_mesh.rs`.
vec4 in_owning_triangle(vec3 weights, int triangle) {
    uvec4 corners = texelFetch(base_triangles, frame.triangle_count + 2 * triangle);
    uvec4 edges = texelFetch(base_triangles, frame.triangle_count + 2 * triangle + 1);
    bvec3 at_corner = equal(weights, vec3(1.0)), on_edge = equal(weights, vec3(0.0));
    uint corner = at_corner.x ? corners.x : at_corner.y ? corners.y : corners.z;
    uint edge = on_edge.x ? edges.x : on_edge.y ? edges.y : edges.z;
    vec2 along = on_edge.x ? weights.yz : on_edge.y ? weights.zx : weights.xy;
    along = edge % 2u == 0u ? along : along.yx;
    return any(at_corner) ? vec4(axis(corner), corner / 3u)
        : any(on_edge) ? vec4(axis(edge / 2u + 1u) * along.x + axis(edge / 2u + 2u) * along.y, edge / 6u)
        : vec4(weights, triangle);
}

// A point of the flat triangle, still without its margins. `mitre` gets the blend of the vertices' directions.
SurfacePoint blended_surface_point(PatchCorner a, PatchCorner b, PatchCorner c, vec3 place, out vec3 mitre) {
    precise vec3 position = BLEND(a.position_and_level.xyz, b.position_and_level.xyz, c.position_and_level.xyz, place);
    precise vec3 weights = BLEND(a.weights_and_triangle.xyz, b.weights_and_triangle.xyz, c.weights_and_triangle.xyz,
                                 place);
#if HAS_OWNING_TRIANGLES
    vec4 shared_place = in_owning_triangle(weights, int(a.weights_and_triangle.w));
    weights = shared_place.xyz;
    a = corner_of(vec4(0.0), shared_place, 0);
    b = corner_of(vec4(0.0), shared_place, 1);
    c = corner_of(vec4(0.0), shared_place, 2);
#endif
    precise vec4 direction = BLEND(a.direction_and_density, b.direction_and_density, c.direction_and_density, weights);
    precise vec2 uv = BLEND(a.uv_and_material.xy, b.uv_and_material.xy, c.uv_and_material.xy, weights);
    SurfacePoint point = surface_point_at(position);
    mitre = direction.xyz;
    point.direction = normalize_or(mitre, vec3(0.0));
    point.density = direction.w;
    point.uv = uv;
    point.weights = weights;
    point.material = int(a.uv_and_material.z);
    point.triangle = int(a.weights_and_triangle.w);
#if !IS_HEIGHT_FIELD && !HAS_UV_PATCHES
    uvec4 corners = texelFetch(base_triangles, point.triangle);
    vec4 first = base_vertex(corners.x).tangent;
    vec3 second = base_vertex(corners.y).tangent.xyz, third = base_vertex(corners.z).tangent.xyz;
    point.tangent = vec4(BLEND(first.xyz, second, third, weights), first.w);
#endif
    return point;
}

SurfacePoint surface_point_in_triangle(PatchCorner a, PatchCorner b, PatchCorner c, vec3 place) {
    vec3 mitre;
    SurfacePoint point = blended_surface_point(a, b, c, place, mitre);
#if HAS_MARGINS
    add_margins(point, mitre);
#endif
    return point;
}

// Fills in the derivatives of all that is blended from the vertices. The point must have its `weight_gradients`.
Orientation add_vertex_derivatives(inout SurfacePoint point, vec3 face) {
    uvec4 corners = texelFetch(base_triangles, point.triangle);
    Vertex a = base_vertex(corners.x), b = base_vertex(corners.y), c = base_vertex(corners.z);
    vec3 normal = normalize_or(BLEND(a.normal, b.normal, c.normal, point.weights), a.normal);
    mat3 directions = mat3(a.direction, b.direction, c.direction);
    mat3 tangents = mat3(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz);
#if !HAS_UV_PATCHES
    point.uv_gradients = point.weight_gradients * transpose(mat3x2(vec2(0.0), b.uv - a.uv, c.uv - a.uv));
    point.tangent_change = tangents * transpose(point.weight_gradients);
#endif
#if !HAS_OWN_NORMALS
    mat3 across_direction = mat3(1.0) - outerProduct(point.direction, point.direction);
    point.turning = across_direction * directions * transpose(point.weight_gradients)
        / max(length(directions * point.weights), 0.05);
#endif
#if HAS_MARGINS
    add_margin_derivatives(point, directions);
#endif
    return Orientation(normalize_or(face, normal), normal, vec4(tangents * point.weights, a.tangent.w));
}

Orientation add_triangle_derivatives(inout SurfacePoint point) {
    uvec4 corners = texelFetch(base_triangles, point.triangle);
    vec3 a = base_vertex(corners.x).position, b = base_vertex(corners.y).position, c = base_vertex(corners.z).position;
    mat3 edges = mat3(c - b, a - c, b - a);
    // Scaled first, so that the area of a tiny or a huge triangle stays within float's range.
    float scale = 1.0 / max(length(edges[0]) + length(edges[1]), 1e-18);
    edges *= scale;
    vec3 doubled_area = cross(edges[0], edges[1]);
    vec3 dual = doubled_area * (scale / max(dot(doubled_area, doubled_area), 1e-20));
    point.weight_gradients = mat3(cross(dual, edges[0]), cross(dual, edges[1]), cross(dual, edges[2]));
    return add_vertex_derivatives(point, doubled_area);
}

// Moves a point in its tangent plane to under the position that is `step` from it, and returns that position's
// elevation.
float slide_under(inout SurfacePoint point, vec3 normal, vec3 step) {
    float elevation = dot(step, normal) / max(dot(point.direction, normal), 0.1);
    vec3 across = step - point.direction * elevation;
    // Beyond a seam, the distance to it grows again on the next face.
    point.margins.y = abs(point.margins.y + dot(across, point.margin_gradients[1]));
    point.margins.z += dot(across, point.margin_gradients[2]);
    point.uv += across * point.uv_gradients;
    point.direction = normalize_or(point.direction + point.turning * across * float(LOOKUPS_READ_DIRECTION),
                                   point.direction);
    point.position += across;
    point.is_outside_triangle = true;
    return elevation;
}

// Like `slide_under`, on a surface that curves away under the step.
float curve_under(inout SurfacePoint point, vec3 normal, vec3 step) {
    SurfacePoint start = point;
    float elevation = slide_under(point, normal, step);
    vec3 across = point.position - start.position;
    float drop = 0.5 * dot(across, point.turning * across);
    point.position += point.turning * across * -elevation - start.direction * drop;
    return elevation + drop;
}

vec3 from_centre(SurfacePoint point) {
    return point.position + frame.origin - frame.centre;
}

// These bases have no latitudes, so they get a temperate one.
float latitude_sine(SurfacePoint point) {
    return 0.6;
}

SurfacePoint surface_point_along(Ray ray, float t, out float elevation) {
    SurfacePoint point = ray.start;
    vec3 direction = ray.direction + point.direction * (climb(ray) - true_climb(ray));
    elevation = slide_under(point, ray.normal, point.direction * ray.elevation + direction * t);
    return point;
}

float climb_over(Ray ray, SurfacePoint point) {
    return climb(ray);
}

Orientation orientation_along(inout SurfacePoint point, Orientation start) {
    return start;
}

vec2 span(Ray ray) {
    vec2 ends = (frame.marched_offsets - ray.elevation) / climb(ray);
    return vec2(min(ends.x, ends.y), max(ends.x, ends.y));
}

float side_met(Ray ray) {
    return -sign(climb(ray));
}
