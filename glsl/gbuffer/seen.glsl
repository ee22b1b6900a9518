// What a pixel of the visibility buffer shows.
#include "lib/screen.glsl"
#include "surface/surface_point.glsl"

uniform sampler2D visibility_buffer;

struct VisiblePoint {
    SurfacePoint point;
    // The rasterised position in view space.
    vec3 in_view;
    // The rasterised position in model space, relative to `frame.origin`.
    vec3 polygon;
    // 1 from the front, -1 from behind.
    float side;
    // The patch's highest tessellation level. With `RADIAL` the patch is not known, and this is 1.
    float level;
};

VisiblePoint visible_point_at(ivec2 pixel) {
    vec4 texel = texelFetch(visibility_buffer, pixel, 0);
    vec3 in_view = view_point(vec2(pixel) + 0.5, abs(texel.x));
    vec3 polygon = from_origin(in_view);
#if RADIAL
    SurfacePoint point = surface_point_under(polygon);
    float level = 1.0;
#else
    PatchCorner a = patch_corner(int(texel.w), 0), b = patch_corner(int(texel.w), 1), c = patch_corner(int(texel.w), 2);
    SurfacePoint point = surface_point_between(a, b, c, vec3(1.0 - texel.y - texel.z, texel.yz));
    float level = max(a.position_and_level.w, max(b.position_and_level.w, c.position_and_level.w));
#endif
    point.footprint = pixel_width_at(abs(texel.x)) / frame.mean_scale;
    return VisiblePoint(point, in_view, polygon, sign(texel.x), level);
}
