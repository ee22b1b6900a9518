// The one height function, behind tessellation, normals and parallax. `src/scene/surface.rs` is its twin.
#include "surface/site.glsl"
#include "displace/noise.glsl"
#include "displace/seam.glsl"

const float SOURCE_SHARE = HAS_MAP + HAS_NOISE == 2 ? 0.5 : 1.0;

// The gradient in xyz and the height in w. `texel` is the same for the map alone, as it is stored.
vec4 height_and_gradient(Site site, bool with_gradient, out vec4 texel) {
    vec4 sum = vec4(0.0);
    texel = vec4(0.0);
#if HAS_MAP
    texel = HAS_SEAMS != 0 && !site.is_adrift ? texel_across_seams(site, with_gradient) : texel_in_chart(site);
    sum += texel * frame.map_gain + vec4(0.0, 0.0, 0.0, frame.map_bias);
#endif
#if HAS_NOISE
    sum += noise_height(site);
#endif
    return HAS_MAP + HAS_NOISE == 0 ? vec4(0.0, 0.0, 0.0, frame.midlevel) : sum * SOURCE_SHARE;
}

float offset_for(float height) {
    return frame.amount * (height - frame.midlevel);
}

float offset_at(Site site) {
    vec4 texel;
    return offset_for(height_and_gradient(site, false, texel).w);
}

// From the eye that chose the detail to the nearest place that the relief can move a site to.
float distance_from_eye(Site site) {
    vec3 to_eye = frame.detail_eye - site.position;
    float offset = clamp(dot(to_eye, site.direction), frame.shell.x, frame.shell.y);
    return max(length(to_eye - site.direction * offset), frame.clearance);
}

// The normal of the displaced surface, given the offset and its gradient, and a further slope about
// the shading normal. The face's tangents are first tilted to suit the shading normal, which keeps
// smooth meshes smooth and hard edges hard.
vec3 displaced_normal(Site site, Orientation base, vec4 offset, vec3 slope) {
    mat3 tangents = basis_around(base.face);
    mat3 stretch = mat3(1.0) + outerProduct(base.normal, slope - base.normal) + offset.w * site.turning
        + outerProduct(site.direction, offset.xyz);
    return normalize_or(cross(stretch * tangents[0], stretch * tangents[1]), base.normal);
}
