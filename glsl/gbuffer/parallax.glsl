// Parallax mapping (Kaneko et al. 2001) and parallax occlusion mapping (Tatarchuk 2006). Both show relief that the
// polygons lack, by following each pixel's ray into the height field.
#include "surface/displacement.glsl"

// `probe/parallax.glsl` defines this, to plot each step.
#ifndef SHOW_STEP
#define SHOW_STEP(t, elevation, is_under)
#endif

// How far a point of the ray is above the relief. Hardware filtering is close enough to look for a crossing.
float clearance(Ray ray, float t, bool allows_bilinear) {
    float elevation;
    SurfacePoint point = surface_point_along(ray, t, elevation);
    point.allows_bilinear = allows_bilinear;
    float above = elevation - offset_at(point);
    SHOW_STEP(t, elevation, above <= 0.0);
    return above;
}

// A grazing ray crosses more of the relief, and gets up to three times the steps.
float step_count(Ray ray) {
    return ceil(frame.steps * (3.0 - 2.0 * min(abs(dot(ray.direction, ray.normal)), 1.0)) - 0.01);
}

// How far along the ray one shift puts the relief, given the offset at its start. The shift is
// limited to the offset itself (Welsh 2004), since the true one runs away at grazing angles.
float shifted_hit(Ray ray, float offset) {
    return (offset - ray.elevation) * sign(climb(ray));
}

// How far along the ray it first meets the relief, no earlier than `nearest`. A ray that misses ends where it came
// closest.
float marched_hit(Ray ray, float nearest) {
    vec2 ends = max(span(ray), nearest);
    float side = side_met(ray);
    float count = step_count(ray), stride = (ends.y - ends.x) / count;
    // Each holds a place on the ray and the clearance there.
    vec2 above = vec2(ends.x, 1e30), below = above, closest = above;
    for (float index = 0.0; index <= count && below.y > 0.0; ++index) {
        above = below;
        below.x = ends.x + index * stride;
        below.y = side * clearance(ray, below.x, true);
        closest = below.y < closest.y ? below : closest;
    }
    if (below.y > 0.0 || REFINE == REFINE_NONE) {
        return closest.x;
    }
    for (int halving = 0; halving < (REFINE == REFINE_BINARY ? ROLLED(8) : 0); ++halving) {
        float t = 0.5 * (above.x + below.x);
        vec2 middle = vec2(t, side * clearance(ray, t, false));
        above = middle.y > 0.0 ? middle : above;
        below = middle.y > 0.0 ? below : middle;
    }
    return mix(below.x, above.x, below.y / (below.y - above.y));
}

// The share of the light that the relief lets through to a ray's start. The edge softens with distance.
float marched_light(Ray ray, float jitter) {
    float reach = max(span(ray).y, 0.0), count = ceil(0.5 * step_count(ray));
    float lit = 1.0;
    for (float index = 0.5 + 0.5 * jitter; index < count && lit > 0.0; ++index) {
        float t = reach * square(index / count) + 2.0 * ray.start.footprint;
        // The light goes from none to full as the clearance grows by 1/12 of the distance: a penumbra of about 5°.
        lit = min(lit, 0.5 + 12.0 * (clearance(ray, t, true) + 0.5 * ray.start.footprint) / t);
    }
    return smoothstep(0.0, 1.0, lit);
}
