// Parallax mapping (Kaneko et al. 2001) and parallax occlusion mapping (Tatarchuk 2006). Both show relief that the
// polygons lack, by following each pixel's ray into the height field.
#include "surface/displacement.glsl"

#define MarchedRay Ray
#include "surface/march.glsl"

RayPoint ray_point(Ray ray, float t) {
    float elevation;
    SurfacePoint ground = surface_point_along(ray, t, elevation);
    float rate = climb_over(ray, ground);
    return RayPoint(ground, elevation, ray.direction - ground.direction * rate, rate);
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
    return march(ray, max(span(ray), nearest), step_count(ray), side_met(ray)).t;
}

// The share of the light that the relief lets through to a ray's start. The edge softens with distance.
float marched_light(Ray ray, float jitter) {
    float reach = max(span(ray).y, 0.0), count = ceil(0.5 * step_count(ray));
    float lit = 1.0;
    for (float index = 0.5 + 0.5 * jitter; index < count && lit > 0.0; ++index) {
        float t = reach * square(index / count) + 2.0 * ray.start.footprint;
        // The light goes from none to full as the clearance grows by 1/12 of the distance: a penumbra of about 5°.
        lit = min(lit, 0.5 + 12.0 * (clearance(ray_point(ray, t), true) + 0.5 * ray.start.footprint) / t);
    }
    return smoothstep(0.0, 1.0, lit);
}
