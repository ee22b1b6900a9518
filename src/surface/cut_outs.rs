//! Where an opacity map cuts the surface out: the twin of `glsl/surface/cut_outs.glsl`.

use super::projection::{MapLookup, MapProjection};
use super::{Surface, SurfacePoint};

impl Surface {
    pub fn is_cut_out(&self, point: &SurfacePoint) -> bool {
        let Some(materials) = &self.cut_outs else { return false };
        let material = &materials.list[self.mesh().material_of(point.triangle)];
        let Some(cutoff) = material.cutoff.map(f64::from) else { return false };
        let vertex_alpha = f64::from(self.mesh().color_at(point.triangle, point.weights).w);
        let Some(layer) = material.orm_layer else { return vertex_alpha < cutoff };
        let mapping = &self.mapping;
        let opacity_at = |MapLookup { place, .. }| match mapping.misses_map(place) {
            true => 1.0,
            false => mapping.read_data(&materials.orms[layer], material.samplers.opacity, place).w,
        };
        let opacity = mapping.projection.blend(mapping, self.projected(point), opacity_at);
        opacity * vertex_alpha < cutoff
    }
}
