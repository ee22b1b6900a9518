// What the bases whose sites lie in triangles share. Their parallax takes tangent space to be flat.
#include "surface/mesh.glsl"
#if HAS_MARGINS
#include "surface/margins.glsl"
#endif

Corner corner_of(vec4 position_and_level, vec4 weights_and_triangle, int k) {
    Vertex vertex = base_vertex(texelFetch(base_triangles, int(weights_and_triangle.w))[k]);
    return Corner(position_and_level, weights_and_triangle, vec4(vertex.direction, vertex.density), vec3(vertex.uv, vertex.material));
}

// The layout of `WholePatch` in `src/refine/patches/clusters/`.
uniform usamplerBuffer whole_patches;

Corner patch_corner(int patch_index, int k) {
#if HAS_WHOLE_PATCHES
    if (patch_index >= frame.listed_patches) {
        uvec2 whole = texelFetch(whole_patches, patch_index - frame.listed_patches).xy;
        Vertex vertex = base_vertex(texelFetch(base_triangles, int(whole.x))[k]);
        precise vec3 position = vertex.position - frame.origin;
        return Corner(vec4(position, float(whole.y >> uint(10 * k) & 1023u) / LEVEL_STEPS), vec4(k == 0, k == 1, k == 2, whole.x),
                      vec4(vertex.direction, vertex.density), vec3(vertex.uv, vertex.material));
    }
#endif
    int first = 2 * (3 * patch_index + k);
    return corner_of(texelFetch(patch_corners, first), texelFetch(patch_corners, first + 1), k);
}

vec3 axis(uint index) {
    return vec3(equal(uvec3(index % 3u), uvec3(0u, 1u, 2u)));
}

// The same place in the triangle that stands in there, as `StandIns` in `src/mesh/base_mesh.rs` has it.
vec4 stand_in(vec3 weights, int triangle) {
    uvec4 corners = texelFetch(base_triangles, frame.triangle_count + 2 * triangle);
    uvec4 edges = texelFetch(base_triangles, frame.triangle_count + 2 * triangle + 1);
    bvec3 at_corner = equal(weights, vec3(1.0)), on_edge = equal(weights, vec3(0.0));
    uint corner = at_corner.x ? corners.x : at_corner.y ? corners.y : corners.z;
    uint edge = on_edge.x ? edges.x : on_edge.y ? edges.y : edges.z;
    vec2 along = on_edge.x ? weights.yz : on_edge.y ? weights.zx : weights.xy;
    along = edge % 2u == 0u ? along : along.yx;
    return any(at_corner) ? vec4(axis(corner), corner / 3u)
        : any(on_edge) ? vec4(axis(edge / 2u + 1u) * along.x + axis(edge / 2u + 2u) * along.y, edge / 6u) : vec4(weights, triangle);
}

// Without its margins. `mitre` is the blend of the vertices' directions.
Site blended_site(Corner a, Corner b, Corner c, vec3 place, out vec3 mitre) {
    precise vec3 position = BLEND(a.position_and_level.xyz, b.position_and_level.xyz, c.position_and_level.xyz, place);
    precise vec3 weights = BLEND(a.weights_and_triangle.xyz, b.weights_and_triangle.xyz, c.weights_and_triangle.xyz, place);
#if HAS_STAND_INS
    vec4 shared_place = stand_in(weights, int(a.weights_and_triangle.w));
    weights = shared_place.xyz;
    a = corner_of(vec4(0.0), shared_place, 0);
    b = corner_of(vec4(0.0), shared_place, 1);
    c = corner_of(vec4(0.0), shared_place, 2);
#endif
    precise vec4 direction = BLEND(a.direction_and_density, b.direction_and_density, c.direction_and_density, weights);
    precise vec2 uv = BLEND(a.uv_and_material.xy, b.uv_and_material.xy, c.uv_and_material.xy, weights);
    Site site = site_at(position);
    mitre = direction.xyz;
    site.direction = normalize_or(mitre, vec3(0.0));
    site.density = direction.w;
    site.uv = uv;
    site.weights = weights;
    site.material = int(a.uv_and_material.z);
    site.triangle = int(a.weights_and_triangle.w);
#if !IS_HEIGHT_FIELD && !HAS_UV_PATCHES
    uvec4 corners = texelFetch(base_triangles, site.triangle);
    vec4 first = base_vertex(corners.x).tangent;
    site.tangent = vec4(BLEND(first.xyz, base_vertex(corners.y).tangent.xyz, base_vertex(corners.z).tangent.xyz, weights), first.w);
#endif
    return site;
}

Site site_in_triangle(Corner a, Corner b, Corner c, vec3 place) {
    vec3 mitre;
    Site site = blended_site(a, b, c, place, mitre);
#if HAS_MARGINS
    add_margins(site, mitre);
#endif
    return site;
}

// Of all that is blended from the vertices, once the site has its weights' gradients.
Orientation add_vertex_derivatives(inout Site site, vec3 face) {
    uvec4 corners = texelFetch(base_triangles, site.triangle);
    Vertex a = base_vertex(corners.x), b = base_vertex(corners.y), c = base_vertex(corners.z);
    vec3 normal = normalize_or(BLEND(a.normal, b.normal, c.normal, site.weights), a.normal);
    mat3 directions = mat3(a.direction, b.direction, c.direction), tangents = mat3(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz);
#if !HAS_UV_PATCHES
    site.uv_gradients = site.weight_gradients * transpose(mat3x2(vec2(0.0), b.uv - a.uv, c.uv - a.uv));
    site.tangent_change = tangents * transpose(site.weight_gradients);
#endif
#if !HAS_OWN_NORMALS
    mat3 across_direction = mat3(1.0) - outerProduct(site.direction, site.direction);
    site.turning = across_direction * directions * transpose(site.weight_gradients) / max(length(directions * site.weights), 0.05);
#endif
#if HAS_MARGINS
    add_margin_derivatives(site, directions);
#endif
    return Orientation(normalize_or(face, normal), normal, vec4(tangents * site.weights, a.tangent.w));
}

Orientation add_triangle_derivatives(inout Site site) {
    uvec4 corners = texelFetch(base_triangles, site.triangle);
    vec3 a = base_vertex(corners.x).position, b = base_vertex(corners.y).position, c = base_vertex(corners.z).position;
    mat3 edges = mat3(c - b, a - c, b - a);
    // Scaled first, so that the area of a tiny or a huge triangle stays within float's range.
    float scale = 1.0 / max(length(edges[0]) + length(edges[1]), 1e-18);
    edges *= scale;
    vec3 doubled_area = cross(edges[0], edges[1]);
    vec3 dual = doubled_area * (scale / max(dot(doubled_area, doubled_area), 1e-20));
    site.weight_gradients = mat3(cross(dual, edges[0]), cross(dual, edges[1]), cross(dual, edges[2]));
    return add_vertex_derivatives(site, doubled_area);
}

// Moves a site in its tangent plane to under the point that is `step` from it, and returns that point's elevation.
float slide_under(inout Site site, vec3 normal, vec3 step) {
    float elevation = dot(step, normal) / max(dot(site.direction, normal), 0.1);
    vec3 across = step - site.direction * elevation;
    // Beyond a border the distance grows again, on the next face.
    site.margins.y = abs(site.margins.y + dot(across, site.margin_gradients[1]));
    site.margins.z += dot(across, site.margin_gradients[2]);
    site.uv += across * site.uv_gradients;
    site.direction = normalize_or(site.direction + site.turning * across * float(PROJECTION == PROJECTION_TRIPLANAR), site.direction);
    site.position += across;
    // The seams of this triangle say nothing of the ground under another point.
    site.is_adrift = true;
    return elevation;
}

// The same, on a surface that curves away under the point.
float curve_under(inout Site site, vec3 normal, vec3 step) {
    Site start = site;
    float elevation = slide_under(site, normal, step);
    vec3 across = site.position - start.position;
    float drop = 0.5 * dot(across, site.turning * across);
    site.position += site.turning * across * -elevation - start.direction * drop;
    return elevation + drop;
}

vec3 from_centre(Site site) {
    return site.position + frame.origin - frame.centre;
}

Site site_along(Ray ray, float t, out float elevation) {
    Site site = ray.site;
    vec3 direction = ray.direction + site.direction * (climb(ray) - true_climb(ray));
    elevation = slide_under(site, ray.normal, site.direction * ray.elevation + direction * t);
    return site;
}

Orientation orientation_along(inout Site site, Orientation start) {
    return start;
}

vec2 span(Ray ray) {
    vec2 ends = (frame.marched_offsets - ray.elevation) / climb(ray);
    return vec2(min(ends.x, ends.y), max(ends.x, ends.y));
}

float side_met(Ray ray) {
    return -sign(climb(ray));
}
