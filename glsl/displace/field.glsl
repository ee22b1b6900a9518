// The height field round a site: what lies under a point in the air, and how far below.
#include "displace/height.glsl"

// The site under the point that is `step` from a site, and the point's elevation. `normal` is the base
// surface's. Tangent space is taken to be flat, except on a sphere.
Site site_under(Site site, vec3 normal, vec3 step, out float elevation) {
#if SPHERE
    float excess = dot(step, 2.0 * site.direction + step);
    elevation = excess / (1.0 + sqrt(max(1.0 + excess, 1e-12)));
    vec3 across = (step - site.direction * elevation) / (1.0 + elevation);
    site.direction += across;
#else
    elevation = dot(step, normal) / max(dot(site.direction, normal), 0.1);
    vec3 across = step - site.direction * elevation;
    site.uv += across * site.uv_gradients;
    site.direction = normalize_or(site.direction + site.turning * across * float(MAPPING == MAPPING_TRIPLANAR), site.direction);
#endif
    site.position += across;
    // The seams of this triangle say nothing of the ground under another point.
    site.is_adrift = true;
    return site;
}
