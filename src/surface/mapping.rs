//! Where a site lies in the maps: the twin of `glsl/surface/mapping.glsl`.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2};

/// A side view counts only where the direction has more than this along its axis. Higher gives narrower blends;
/// at 1/√3 the corners between the views would have none.
pub(crate) const TRIPLANAR_CUTOFF: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Projection {
    Uv,
    Triplanar,
    Equirectangular,
}

/// How all maps lie on the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TextureMapping {
    pub projection: Projection,
    /// Repeats along u and v; for triplanar mapping, per unit of length.
    pub tile: DVec2,
    pub repeat: [bool; 2],
}

/// Longitude and colatitude, each in 0..1.
pub(crate) fn sphere_uv(direction: DVec3) -> DVec2 {
    let ring = (direction.x * direction.x + direction.z * direction.z).sqrt();
    dvec2(0.5 + direction.x.atan2(direction.z) / TAU, ring.atan2(direction.y) / PI)
}

/// The three side views of a point, each with its weight. They are upright seen from +X, +Y and +Z, and
/// shifted apart so that none meets its own mirror image.
pub(crate) fn triplanar_views(point: DVec3, direction: DVec3, tile: DVec2) -> [(DVec2, f64); 3] {
    let facing = (direction.normalize_or(DVec3::Y).abs() - TRIPLANAR_CUTOFF)
        .max(DVec3::ZERO)
        .map(|part| part * part * part);
    let weights = facing / facing.element_sum();
    let places = [dvec2(-point.z, -point.y), dvec2(point.x, point.z), dvec2(point.x, -point.y)];
    [0, 1, 2].map(|axis| (places[axis] + 0.25 * axis as f64 / tile, weights[axis]))
}
