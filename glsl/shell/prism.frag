// Writes what `raster/visibility.frag` would, for the place where the pixel's ray meets the relief in one prism. The depth
// test keeps the nearest of all prisms.
#include "raster/lines.glsl"
#include "shell/ray.glsl"
#if HAS_CUT_OUTS
#include "surface/cut_outs.glsl"
#endif

flat in Prism prism;
flat in int patch_index;

// With `COUNTS_STEPS` this holds the prism's samples, which blending adds up.
layout(location = 0) out vec4 visibility;
#if FACETS
layout(location = 1) out vec4 facet;
#endif
#if PATCH_BORDERS && FACETS
layout(location = 2) out vec4 border;
#elif PATCH_BORDERS
layout(location = 1) out vec4 border;
#endif

void main() {
    PrismRay ray = ray_through(gl_FragCoord.xy, prism);
    vec2 ends = begin_march(ray, patch_index);
    Crossing crossing = Crossing(false, 0.0, 1.0, 0.0);
    if (ends.x < ends.y) {
        crossing = march_prism(ray, ends);
    }
#if COUNTS_STEPS
    visibility = vec4(steps_taken);
#else
    if (!crossing.is_found) {
        discard;
    }
    mat3 per_step;
    vec3 place = weights_of(coordinates_at(ray, crossing.t, per_step));
#if HAS_CUT_OUTS
    if (is_cut_out(surface_point_between(ray.a, ray.b, ray.c, place))) {
        discard;
    }
#endif
    float depth = crossing.t * ray.depth_rate;
    vec4 clip = frame.clip_from_view * vec4(0.0, 0.0, -depth, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
    visibility = vec4(crossing.side * depth, place.yz, patch_index);

    // The only triangles here are the patches, so those are what a wireframe and flat normals show.
    float pixel = pixel_width_at(depth) / frame.mean_scale;
    vec3 across = weights_of(per_step[0] * pixel) - vec3(1.0, 0.0, 0.0), up = weights_of(per_step[1] * pixel) - vec3(1.0, 0.0, 0.0);
#if FACETS
    vec3 normal = cross(prism.corners[1] - prism.corners[0], prism.corners[2] - prism.corners[0]) * frame.model_from_view;
    facet = vec4(normalize_or(normal, vec3(0.0, 0.0, 1.0)), pixels_to_edge(place, across, up));
#endif
#if PATCH_BORDERS
    border = vec4(border_cover(place, across, up));
#endif
#endif
}
