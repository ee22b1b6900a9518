// Where an opacity map cuts the surface out: the twin of `src/surface/cut_outs.rs`.
#include "surface/mapping.glsl"

uniform sampler2DArray orm_map;

// Mip levels would thin fine strands away with distance, so anti-aliasing does the filtering.
bool is_cut_out(Site site) {
    Material material = material_at(site.material);
    float opacity = 0.0;
    for (int index = 0; index < LOOKUPS; ++index) {
        Lookup lookup = lookup_at(site, index);
        opacity += lookup.share.w * (is_off_the_map(lookup.uv) ? 1.0 : textureLod(orm_map, vec3(lookup.uv, material.orm_layer), 0.0).a);
    }
    return opacity < material.cutoff;
}
