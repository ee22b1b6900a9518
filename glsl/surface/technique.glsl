// How much of each technique a site gets: the twin of `src/surface/technique.rs`. Each builds on those after it,
// so `auto` fades them out one by one.
#include "surface/displacement.glsl"

// Whether the relief is found by rays alone, as in parallax occlusion mapping.
const bool ONLY_MARCHES = MARCHES_RAYS != 0 && MOVES_VERTICES == 0;

struct Shares {
    // Of its offset, by which a vertex is moved.
    float moved;
    // Of the marched hit, against the single shift.
    float marched;
    // Of the step along the ray.
    float shifted;
    // Of the normal's tilt.
    float tilted;
};

Shares shares_at(Site site) {
#if FADES
    // A rung for each halving of the relief on screen; but slopes show until it is far under a pixel.
    vec2 rungs = log2(distance_from_eye(site) * frame.ladder);
    float rung = max(min(rungs.x, 2.0 + (rungs.x - 2.0) / 3.0), rungs.y);
    vec4 shares = 1.0 - smoothstep(-LADDER_BLEND, 0.0, rung - vec4(0.0, 1.0, 2.0, 3.0));
#else
    vec4 shares = vec4(MOVES_VERTICES, MARCHES_RAYS, SHIFTS_LOOKUPS, TILTS_NORMALS);
#endif
    return Shares(shares.x, shares.y, shares.z, shares.w);
}
