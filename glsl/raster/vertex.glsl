// Moves a vertex of a patch to the displaced surface.
#if LOD == LOD_FIXED
#define UNFILTERED
#else
#define ROUGHLY_FILTERED
#endif
#include "surface/technique.glsl"

// The position of the vertex whose barycentric weights in patch number `index` are `place`. A wall's vertex gets the place
// that it hangs from.
vec3 vertex_position(int index, PatchCorner a, PatchCorner b, PatchCorner c, inout vec3 place) {
#if HAS_WALLS
    // A wall's first edge is the ground's own, and all its other vertices lie straight under that.
    bool is_wall = index >= frame.first_wall && index < frame.first_of_underside;
    bool is_below = is_wall ? place.z > 0.0 : index >= frame.first_wall;
    place = !(is_wall && is_below) ? place
        : place.z < 1.0 ? vec3(place.xy / (place.x + place.y), 0.0) : vec3(0.5, 0.5, 0.0);
#endif
    SurfacePoint point = surface_point_between(a, b, c, place);
    point.footprint = LOD == LOD_FIXED ? 0.0 : dot(frame.vertex_filter, vec2(distance_from_eye(point), 1.0));
#if MOVES_VERTICES
    float share = shares_at(point).moved;
    vec3 position = share > 0.0 ? displaced(point, share) : point.position;
#else
    vec3 position = point.position;
#endif
#if HAS_WALLS
    position = is_below ? vec3(point.position.x, frame.underside, point.position.z) : position;
#endif
    return position;
}
