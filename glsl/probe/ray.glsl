// Plots the probed pixel's ray over the profile of the height that it passes, in a corner of the picture. The
// ray's length runs across the plot, and the elevation up it. With `shell` it is the part in the prism that holds the hit.
#define PROBE
#include "lib/screen.glsl"
#include "lib/marks.glsl"

// The plot's corners on screen, and the lengths along the ray and the elevations that they stand for.
vec4 plot_box, plot_range;

vec2 plotted(float t, float elevation) {
    vec2 share = (vec2(t, elevation) - plot_range.xy) / max(plot_range.zw - plot_range.xy, 1e-20);
    return mix(plot_box.xy, plot_box.zw, clamp(share, 0.0, 1.0));
}

#define SHOW_STEP(t, elevation, is_under) show_sample(plotted(t, elevation), float(is_under))
// This is `shell/ray.glsl` or `gbuffer/parallax.glsl`.
#include RAY
#include "gbuffer/seen.glsl"

uniform sampler2D position_buffer;

const int PROFILE_SEGMENTS = 96;

// The plot's points of the ground and of the ray.
vec4 ground_and_ray(MarchedRay ray, float t) {
    RayPoint point = ray_point(ray, t);
    return vec4(plotted(t, offset_at(point.ground)), plotted(t, point.elevation));
}

void plot_ray(ivec2 pixel) {
#if IN_PRISMS
    int index = int(texelFetch(visibility_buffer, pixel, 0).w);
    Prism prism = prism_over(patch_corner(index, 0), patch_corner(index, 1), patch_corner(index, 2));
    PrismRay ray = ray_through(vec2(pixel) + 0.5, prism);
    vec2 ends = begin_march(ray, index);
#else
    VisiblePoint seen = visible_point_at(pixel);
    SurfacePoint start = seen.point;
    vec3 normal = add_derivatives(start).normal;
    start.is_outside_triangle = true;
    Ray ray = Ray(start, normal, 0.0, normalize(frame.model_from_view * ray_to(seen.in_view)));
    float nearest = -0.95 * length(frame.model_from_view * seen.in_view);
    vec2 ends = max(span(ray), nearest);
#endif
    plot_range = vec4(ends.x, frame.marched_offsets.x, ends.y, frame.marched_offsets.y);

    // The plot lies at the bottom, on the side away from the pixel.
    vec2 size = min(frame.size.x, 1.8 * frame.size.y) * vec2(0.36, 0.15), margin = vec2(24.0 * mark_size());
    vec2 corner = vec2(frame.probe.x > 0.5 * frame.size.x ? margin.x : frame.size.x - margin.x - size.x, margin.y);
    plot_box = vec4(corner, corner + size);
    add_mark(plot_box.xy, plot_box.zw, INK_PANEL, 12.0 * mark_size(), 0.0);

    for (int line = 0; line < ROLLED(2); ++line) {
        vec4 last = vec4(0.0);
        for (int index = 0; index <= ROLLED(PROFILE_SEGMENTS); ++index) {
            vec4 next = ground_and_ray(ray, mix(ends.x, ends.y, float(index) / float(PROFILE_SEGMENTS)));
            if (index > 0 && line == 0) {
                add_mark(last.xy, next.xy, INK_GROUND, 1.2 * mark_size(), 0.0);
            } else if (index > 0) {
                add_mark(last.zw, next.zw, INK_OUTLINE, 0.5 * mark_size(), 0.0);
            }
            last = next;
        }
    }
#if IN_PRISMS
    float hit = march_prism(ray, ends).t;
#else
    float hit = MARCHES_RAYS != 0 ? marched_hit(ray, nearest) : shifted_hit(ray, offset_at(start));
#endif
    vec2 found = ground_and_ray(ray, hit).zw;
    add_mark(found, found, INK_OUTLINE, 6.0 * mark_size(), mark_size());
}

void run(ivec2 unused) {
    ivec2 pixel = ivec2(floor(min(frame.probe, frame.size - 0.5)));
    // An inset shows only the pixel, since the plot would lie outside it.
    if (all(greaterThanEqual(pixel, ivec2(0))) && all(lessThanEqual(frame.probe, frame.size))) {
        if (is_surface(texelFetch(position_buffer, pixel, 0).xyz) && frame.crop_share == vec2(1.0)) {
            plot_ray(pixel);
        }
        add_mark(vec2(pixel) + 0.5, vec2(pixel) + 0.5, INK_OUTLINE, 6.0 * mark_size(), mark_size());
    }
    write_marks();
}
