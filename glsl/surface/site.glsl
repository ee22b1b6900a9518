// A point of the base surface, from a patch and a place in it.
//
// Two patches must give the same bits for a vertex that they share. Along their edge each blend has
// two terms and a zero, in either order, so it is enough that none is fused or reordered: `precise`.
#include "lib/math.glsl"

// The layouts of `Vertex` and `Triangle` in `src/scene/base.rs`, and of `src/render/surface.rs`.
uniform samplerBuffer base_vertices;
uniform usamplerBuffer base_triangles;
uniform samplerBuffer patch_corners;

const uint NO_SEAM = 0xffffffffu;

#define BLEND(a, b, c, weights) ((a) * (weights).x + (b) * (weights).y + (c) * (weights).z)

struct Vertex {
    vec3 position;
    vec3 direction;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    float density;
    int material;
};

Vertex base_vertex(uint index) {
    vec4 position = texelFetch(base_vertices, 4 * int(index));
    vec4 direction = texelFetch(base_vertices, 4 * int(index) + 1);
    vec4 normal = texelFetch(base_vertices, 4 * int(index) + 2);
    vec4 tangent = texelFetch(base_vertices, 4 * int(index) + 3);
    return Vertex(position.xyz, direction.xyz, normal.xyz, vec4(tangent.xyz, sign(tangent.w)),
                  vec2(position.w, direction.w), normal.w, int(abs(tangent.w)) - 1);
}

// Corner k of a patch, with vertex k of its base triangle. A sphere needs only the first member.
struct Corner {
    vec4 position_and_level;
    vec4 weights_and_triangle;
    vec4 direction_and_density;
    vec3 uv_and_material;
};

Corner patch_corner(int patch_index, int k) {
    int first = (SPHERE != 0 ? 1 : 2) * (3 * patch_index + k);
    Corner corner = Corner(texelFetch(patch_corners, first), vec4(0.0), vec4(0.0), vec3(0.0));
#if !SPHERE
    corner.weights_and_triangle = texelFetch(patch_corners, first + 1);
    Vertex vertex = base_vertex(texelFetch(base_triangles, int(corner.weights_and_triangle.w))[k]);
    corner.direction_and_density = vec4(vertex.direction, vertex.density);
    corner.uv_and_material = vec3(vertex.uv, vertex.material);
#endif
    return corner;
}

struct Site {
    // Counted from `frame.origin`.
    vec3 position;
    vec3 direction;
    vec2 uv;
    float density;
    int material;
    int triangle;
    vec3 weights;
    // Detail finer than this length is left out of the height.
    float footprint;
    // Whether it may have left its triangle, and whether a bilinear height will do.
    bool is_adrift;
    bool is_rough;
    // Per unit of length along the surface. Only `add_derivatives` fills them.
    mat3 weight_gradients;
    mat2x3 uv_gradients;
    mat3 turning;
};

Site site_at(vec3 position) {
    return Site(position, vec3(0.0), vec2(0.0), 0.0, 0, 0, vec3(0.0), 0.0, false, false, mat3(0.0), mat2x3(0.0), mat3(0.0));
}

float distance_squared(vec3 a, vec3 b) {
    precise vec3 d = a - b;
    precise float sum = d.x * d.x + d.y * d.y + d.z * d.z;
    return sum;
}

Site site_between(Corner a, Corner b, Corner c, vec3 place) {
    vec3 pa = a.position_and_level.xyz, pb = b.position_and_level.xyz, pc = c.position_and_level.xyz;
    precise vec3 position = BLEND(pa, pb, pc, place);
    Site site = site_at(position);
#if SPHERE
    // 1 − |point|², from differences alone, so that it stays exact however near the eye is.
    precise vec3 pairs = place.yzx * place.zxy;
    precise float sag = BLEND(distance_squared(pb, pc), distance_squared(pc, pa), distance_squared(pa, pb), pairs);
    site.direction = normalize(position + frame.origin);
    site.position += site.direction * (sag / (1.0 + sqrt(1.0 - sag)));
#else
    precise vec3 weights = BLEND(a.weights_and_triangle.xyz, b.weights_and_triangle.xyz, c.weights_and_triangle.xyz, place);
    precise vec4 direction = BLEND(a.direction_and_density, b.direction_and_density, c.direction_and_density, weights);
    precise vec2 uv = BLEND(a.uv_and_material.xy, b.uv_and_material.xy, c.uv_and_material.xy, weights);
    site.direction = normalize_or(direction.xyz, vec3(0.0));
    site.density = direction.w;
    site.uv = uv;
    site.weights = weights;
    site.material = int(a.uv_and_material.z);
    site.triangle = int(a.weights_and_triangle.w);
#endif
    return site;
}

// The directions of the base surface at a site.
struct Orientation {
    vec3 face;
    vec3 normal;
    vec4 tangent;
};

Orientation add_derivatives(inout Site site) {
    mat3 across_direction = mat3(1.0) - outerProduct(site.direction, site.direction);
#if SPHERE
    site.turning = across_direction;
    return Orientation(site.direction, site.direction, vec4(0.0));
#else
    uvec4 corners = texelFetch(base_triangles, site.triangle);
    Vertex a = base_vertex(corners.x), b = base_vertex(corners.y), c = base_vertex(corners.z);
    vec3 normal = normalize_or(BLEND(a.normal, b.normal, c.normal, site.weights), a.normal);
    mat3 edges = mat3(c.position - b.position, a.position - c.position, b.position - a.position);
    // Scaled first, so that the area of a tiny or a huge triangle stays within float's range.
    float scale = 1.0 / max(length(edges[0]) + length(edges[1]), 1e-18);
    edges *= scale;
    vec3 doubled_area = cross(edges[0], edges[1]);
    vec3 dual = doubled_area * (scale / max(dot(doubled_area, doubled_area), 1e-20));
    site.weight_gradients = mat3(cross(dual, edges[0]), cross(dual, edges[1]), cross(dual, edges[2]));
    site.uv_gradients = site.weight_gradients * transpose(mat3x2(vec2(0.0), b.uv - a.uv, c.uv - a.uv));
    mat3 directions = mat3(a.direction, b.direction, c.direction);
    site.turning = across_direction * directions * transpose(site.weight_gradients) / max(length(directions * site.weights), 0.05);
    vec3 tangent = BLEND(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz, site.weights);
    return Orientation(normalize_or(doubled_area, normal), normal, vec4(tangent, a.tangent.w));
#endif
}
