//! Finds the layers whose maps miss the mesh, as a logo does that falls into a bore. The other layers would hide that.

use super::ExportJob;
use crate::surface::source::{ReliefSource, Source};
use crate::surface::{Displacement, Layer, SurfacePoint};

/// A bit for each layer that shows at these points. Only a map that is not level can fail to.
pub(super) fn shown_at(displacement: &Displacement, points: &[SurfacePoint]) -> u8 {
    let layers = displacement.layers();
    let is_shown = |layer: &Layer| {
        let [low, high] = layer.extents().usual;
        let is_map = matches!(layer.source, Source::Map(_)) && layer.second.is_none();
        layers.len() == 1 || !is_map || low == high || varies(displacement, layer, points)
    };
    layers.iter().rev().fold(0, |bits, weighted| bits << 1 | u8::from(is_shown(&weighted.layer)))
}

/// Whether a layer's map has different heights at any of the points that it does not keep.
fn varies(displacement: &Displacement, layer: &Layer, points: &[SurfacePoint]) -> bool {
    let is_displaced = |point: &&SurfacePoint| {
        let keeps = |mask: &Source| matches!(mask, Source::Kept(_)) && mask.sample(point, 0.0).height <= 0.0;
        displacement.share_at(point) > 0.0 && !layer.masks.iter().any(keeps)
    };
    let mut heights = points.iter().filter(is_displaced).map(|point| {
        layer.source.sample(&SurfacePoint { direction: displacement.heading(point), ..*point }, 0.0).height
    });
    heights.next().is_some_and(|first| heights.any(|height| (height - first).abs() > 1e-6))
}

/// `shown` has the bits of all the mesh's pieces.
pub(super) fn warn(job: &ExportJob, shown: u8) {
    let count = job.surface.displacement.layers().len();
    for (_, number) in (0..count).zip(&job.layer_numbers).filter(|(bit, _)| shown >> bit & 1 == 0) {
        job.monitor.warn(format_args!(
            "layer {number} does not show in the mesh, since its map is level at every vertex of its faces; a logo \
             may lie off the part, or on the side that its --mapping does not reach"
        ));
    }
}
