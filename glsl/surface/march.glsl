// Steps along a ray to where it first crosses the relief. Parallax occlusion mapping and shell mapping share this.
//
// The including file defines the type `MarchedRay`, and `ray_point` for it.
#include "surface/displacement.glsl"

// `probe/ray.glsl` defines this, to plot each step.
#ifndef SHOW_STEP
#define SHOW_STEP(t, elevation, is_under)
#endif

// How many heights this pixel's rays have sampled, for `--view steps`.
float steps_taken = 0.0;

// A position on a ray, as the relief sees it.
struct RayPoint {
    // The point of the base that it lies over.
    SurfacePoint ground;
    float elevation;
    // How fast the two change along the ray. Only cone steps need these.
    vec3 ground_velocity;
    float climb;
};

RayPoint ray_point(MarchedRay ray, float t);

// How far a position is above the relief. Hardware filtering is close enough to look for a crossing.
float clearance(RayPoint point, bool allows_bilinear) {
    point.ground.allows_bilinear = allows_bilinear;
    ++steps_taken;
    return point.elevation - offset_at(point.ground);
}

struct Crossing {
    bool is_found;
    // Where along the ray it is. A ray that misses ends where it came closest.
    float t;
    // 1 if the ray comes from above, and -1 if from below.
    float side;
    // The clearance at the ray's start.
    float first_clearance;
};

// A step that has been sampled and lies above the relief.
struct ClearStep {
    float index;
    float clearance;
    // Its cone shows that all steps from the first of these up to, but not including, the second lie above it too.
    vec2 cleared;
};

// A cone step goes this many times as far as its cone allows. The cone at its end usually covers the rest, since a ray
// that is followed backward climbs (Keinert et al. 2014).
const float OVERSTEP = 1.8;

// Tests `count` even steps between a ray's `ends`. If `side` is 0, the ray comes from whichever side it starts on.
//
// Cones skip only steps that cannot be under the relief. So they find the same crossing with fewer samples, and never
// creep along a wall, as they would alone.
Crossing march(MarchedRay ray, vec2 ends, float count, float side) {
    float stride = (ends.y - ends.x) / count, first_clearance = 0.0;
    const ClearStep NO_STEP = ClearStep(-1.0, 1e30, vec2(1e30, 0.0));
    // No step before `last` is under the relief. `ahead` is one that went too far for its cone to show that.
    ClearStep last = NO_STEP, ahead = NO_STEP;
    // Each holds the number of a step, and the clearance there.
    vec2 below = vec2(1e30, 1.0), closest = vec2(0.0, 1e30);
    for (float index = 0.0; last.index + 1.0 < below.x && index <= count;) {
        RayPoint point = ray_point(ray, ends.x + index * stride);
        float height = clearance(point, true), further = 0.0;
        SHOW_STEP(ends.x + index * stride, point.elevation, height <= 0.0);
        first_clearance = index == 0.0 ? height : first_clearance;
        side = side != 0.0 ? side : height > 0.0 ? 1.0 : -1.0;
        height *= side;
        closest = height < closest.y ? vec2(index, height) : closest;
        ClearStep here = ClearStep(index, height, vec2(index, index + 1.0));
#if USES_CONES
        vec3 free = source_free_lengths(point.ground, height, point.ground_velocity, point.climb, side) / stride;
        here.cleared += vec2(-floor(free.x), floor(free.y));
#endif
        if (!(height > 0.0)) {
            below = vec2(index, height);
            ahead = NO_STEP;
        } else if (here.cleared.x > last.cleared.y) {
            ahead = here;
        } else if (ahead.cleared.x <= here.cleared.y) {
            last = ahead;
            ahead = NO_STEP;
        } else {
            last = here;
#if USES_CONES
            further = ahead.index < 0.0 ? min(index + floor(min(OVERSTEP * free.y + 1.0, free.z)), count) : 0.0;
#endif
        }
        // The step before one that is under the relief is sampled in any case, to interpolate between the two.
        index = min(max(last.cleared.y, further), below.x - 1.0);
    }
    vec2 above = vec2(last.index, last.clearance);
    bool is_found = below.y <= 0.0;
    above.x = ends.x + max(above.x, 0.0) * stride;
    below.x = ends.x + below.x * stride;
    if (!is_found || REFINE == REFINE_NONE) {
        return Crossing(is_found, is_found ? below.x : ends.x + closest.x * stride, side, first_clearance);
    }
    for (int halving = 0; halving < (REFINE == REFINE_BINARY ? ROLLED(8) : 0); ++halving) {
        float t = 0.5 * (above.x + below.x);
        RayPoint point = ray_point(ray, t);
        vec2 middle = vec2(t, side * clearance(point, false));
        SHOW_STEP(t, point.elevation, side * middle.y <= 0.0);
        above = middle.y > 0.0 ? middle : above;
        below = middle.y > 0.0 ? below : middle;
    }
    return Crossing(true, mix(below.x, above.x, below.y / (below.y - above.y)), side, first_clearance);
}
