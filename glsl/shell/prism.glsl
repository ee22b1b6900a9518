// The prism that holds the relief over one patch (Porumbescu et al. 2005).
//
// A point of the prism has barycentric weights in the patch, and a lift: it is the blend of the patch's corners, each moved
// along its direction by that lift. Two prisms therefore share their whole side, though that side may be twisted.
#include "surface/surface_point.glsl"

struct Prism {
    // A column for each corner.
    mat3 corners;
    mat3 directions;
    // The lifts of its floor and of its roof.
    vec2 lifts;
};

// The base bulges between the places that are sampled, so the prism reaches this many times as far as those ask for.
const float BULGE_MARGIN = 1.3;

// The corners first, then the middles of the edges, and the centre.
vec3 sampled_place(int number) {
    vec3 corner = vec3(equal(ivec3(number % 3), ivec3(0, 1, 2)));
    return number < 3 ? corner : number < 6 ? 0.5 - 0.5 * corner : vec3(1.0 / 3.0);
}

Prism prism_over(PatchCorner a, PatchCorner b, PatchCorner c) {
    Prism prism = Prism(mat3(0.0), mat3(0.0), frame.marched_offsets);
    for (int number = 0; number < ROLLED(7); ++number) {
        vec3 place = sampled_place(number);
        SurfacePoint point = surface_point_between(a, b, c, place);
        if (number < 3) {
            prism.corners += outerProduct(point.position, place);
            prism.directions += outerProduct(point.direction * point.rise, place);
        }
        vec2 lifts = (dot(point.position - prism.corners * place, point.direction) + point.rise * frame.marched_offsets)
            / max(dot(prism.directions * place, point.direction), 0.25);
        lifts = mix(frame.marched_offsets, lifts, BULGE_MARGIN);
        prism.lifts = vec2(min(prism.lifts.x, lifts.x), max(prism.lifts.y, lifts.y));
    }
    // Level ground at the very top or bottom of the relief must lie inside too.
    float slack = 0.01 * (prism.lifts.y - prism.lifts.x) + 1e-4 * length(prism.corners[1] - prism.corners[0]);
    prism.lifts += vec2(-slack, slack);
    return prism;
}
