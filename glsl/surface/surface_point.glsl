// A point of the base surface, found from a patch and a place in it: the twin of `src/surface/surface_point.rs`.
//
// Two patches must compute the same bits for a vertex that they share, or the surface cracks. Along their common edge,
// each barycentric blend has two terms and a zero, in either order. So it is enough that the compiler neither fuses nor
// reorders those terms, which is what `precise` asks for.
#include "lib/math.glsl"

// The corners of this view's patches, as `src/render/patch_buffer.rs` lays them out.
uniform samplerBuffer patch_corners;

// Hides a loop's count from the compiler. Unrolled, a loop round the height function takes NVIDIA's compiler
// ten seconds.
#define ROLLED(count) ((count) + frame.zero)

#define BLEND(a, b, c, weights) ((a) * (weights).x + (b) * (weights).y + (c) * (weights).z)

// Corner k of a patch, together with vertex k of the base triangle that the patch lies in. A sphere needs only the
// first member.
struct PatchCorner {
    // The level is that of the opposite edge.
    vec4 position_and_level;
    vec4 weights_and_triangle;
    vec4 direction_and_density;
    vec3 uv_and_material;
};

struct SurfacePoint {
    // Counted from `frame.origin`.
    vec3 position;
    // The unit vector along which the point is displaced.
    vec3 direction;
    // How far an offset of 1 moves the point. It is 1, except in the mitre at a hard edge, where it is more.
    float rise;
    vec2 uv;
    // UV units per unit of length.
    float density;
    int material;
    int triangle;
    // The barycentric weights in the base triangle.
    vec3 weights;
    // The distances to the nearest hard edge, seam and kept face.
    vec3 margins;
    // Detail finer than this length is left out of the height.
    float footprint;
    // Whether the point has been moved along a ray, so that `triangle` and `weights` may no longer describe it.
    bool is_outside_triangle;
    // Whether a height from the hardware's bilinear filter is exact enough.
    bool allows_bilinear;
    // Changes per unit of length along the surface. They are zero until `add_derivatives` fills them.
    mat3 weight_gradients;
    mat2x3 uv_gradients;
    mat3 margin_gradients;
    // The change of the direction.
    mat3 turning;
    mat3 tangent_change;
    // For vector maps: a vector of any length along u, and in w the sign of the bitangent that points up the map.
    vec4 tangent;
    // The true normal. Only a bicubic base fills it.
    vec3 normal;
};

// The directions of the base surface at a point.
struct Orientation {
    // The geometric normal, and the one for shading.
    vec3 face;
    vec3 normal;
    vec4 tangent;
};

// A ray that starts `elevation` above a surface point. Its direction is in model space.
struct Ray {
    SurfacePoint start;
    vec3 normal;
    float elevation;
    vec3 direction;
};

// The members of `SurfacePoint.margins`.
const int TO_HARD_EDGE = 0, TO_SEAM = 1, TO_KEPT_FACE = 2;

// A point that has only its position.
SurfacePoint surface_point_at(vec3 position) {
    return SurfacePoint(position, vec3(0.0), 1.0, vec2(0.0), 0.0, 0, 0, vec3(0.0), vec3(0.0), 0.0, false, false,
                        mat3(0.0), mat2x3(0.0), mat3(0.0), mat3(0.0), mat3(0.0), vec4(0.0), vec3(0.0));
}

// The weight of relief that fades out over a band toward one of a point's margins, with its gradient in xyz.
vec4 fade_toward(SurfacePoint point, int margin, float band) {
    float t = saturate(point.margins[margin] / band);
    return vec4(point.margin_gradients[margin] * (6.0 * t * (1.0 - t) / band), t * t * (3.0 - 2.0 * t));
}

// Mixes a height toward `ground` as the weight falls to 0. The height and the weight have their gradients in xyz.
vec4 faded(vec4 height, vec4 weight, float ground) {
    return vec4(height.xyz * weight.w, ground) + (height.w - ground) * weight;
}

// Swapping the two positions gives the same bits.
float distance_squared(vec3 a, vec3 b) {
    precise vec3 d = a - b;
    precise float sum = d.x * d.x + d.y * d.y + d.z * d.z;
    return sum;
}

// The elevation that a ray gains per unit of length.
float true_climb(Ray ray) {
    return dot(ray.direction, ray.normal) / max(dot(ray.start.direction, ray.normal), 0.1);
}

// `true_climb`, kept away from zero, since a level ray would never leave the relief.
float climb(Ray ray) {
    return (true_climb(ray) > 0.0 ? 1.0 : -1.0) * max(abs(true_climb(ray)), 0.12);
}

// Each file in `base/` defines the functions below. It also defines `const bool HAS_EXACT_GROUND`, which says whether
// `find_ground` is right however long the step.

PatchCorner patch_corner(int patch_index, int k);
// The point at barycentric weights between a patch's corners.
SurfacePoint surface_point_between(PatchCorner a, PatchCorner b, PatchCorner c, vec3 place);
Orientation add_derivatives(inout SurfacePoint point);
// The point's position, counted from the centre of the base.
vec3 from_centre(SurfacePoint point);
// From 0 at the equator to 1 at a pole, for the biomes.
float latitude_sine(SurfacePoint point);
// Moves a point under the position that is `step` from it, and gives that position's elevation. It returns false if
// there is no ground there.
bool find_ground(inout SurfacePoint point, vec3 normal, vec3 step, out float elevation);
// For parallax: the surface point under a position on a ray, and that position's elevation.
SurfacePoint surface_point_along(Ray ray, float t, out float elevation);
// The elevation that the ray gains there per unit of length.
float climb_over(Ray ray, SurfacePoint point);
// The orientation at such a point, given the one at the ray's start.
Orientation orientation_along(inout SurfacePoint point, Orientation start);
// The distances at which a ray enters and leaves the shell that holds the relief.
vec2 span(Ray ray);
// 1 if a ray meets the relief from above, and -1 if from below.
float side_met(Ray ray);

#include BASE
