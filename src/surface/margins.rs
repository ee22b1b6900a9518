//! How the relief changes near a mesh's hard edges, seams and kept faces: the twin of `glsl/surface/margins.glsl`.
//!
//! Within a face, points rise along its normal. Over a band beside a hard edge they turn toward the mitre, which both
//! faces share. Toward a kept face the relief fades to nothing, and toward a seam to one height for both sides.

use glam::DVec3;

use super::{Base, BaseSurface, SurfacePoint};
use crate::asset::error_pyramid::HALVINGS;
use crate::math::smoothstep;
use crate::mesh::BaseMesh;
use crate::surface::source::LocalRelief;

/// The steepest slope of a smoothstep.
const SMOOTHSTEP_SLOPE: f64 = 1.5;
/// A segment misses a smoothstep by about this times the square of its length, and a long one by at most the next.
const SMOOTHSTEP_BEND: f64 = 0.4;
const SMOOTHSTEP_MAX_BEND: f64 = 0.7;

/// A point's distances to the nearest hard edge in x, seam in y and kept face in z.
pub(super) fn distances(mesh: &BaseMesh, point: &SurfacePoint) -> DVec3 {
    let corners = mesh.triangles[point.triangle].corners;
    mesh.margins.as_ref().map_or(DVec3::INFINITY, |margins| margins.distances(corners, point.weights))
}

/// Limits a band's width to the range in which the mesh's distances are known.
pub(super) fn band(mesh: &BaseMesh, wanted: f64) -> f64 {
    mesh.margins
        .as_ref()
        .map_or(wanted, |margins| wanted.clamp(1e-5 * margins.horizon, 0.99 * margins.horizon))
}

/// The vector by which an offset of 1 moves a point, when points turn toward a mitre within `band` of a hard edge.
pub(super) fn heading(base: &Base, point: &SurfacePoint, band: f64) -> DVec3 {
    let mesh = base.mesh();
    let Some(margins) = &mesh.margins else { return point.direction };
    let corners = mesh.triangles[point.triangle].corners;
    let inward = (margins.distances(corners, point.weights).x / band).min(1.0);
    let (mitre, normal) = match base.traits().has_own_normals {
        true => (SurfacePoint::in_triangle(mesh, point.triangle, point.weights).direction, point.direction),
        false => (point.direction, margins.face_normal(corners, point.weights)),
    };
    mitre * (1.0 - inward) + normal * inward
}

/// A smooth fade of the relief to one height, over a band beside a border.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    pub band: f64,
    pub border_height: f64,
}

impl Fade {
    /// How much of the relief is left at a distance from the border.
    #[inline]
    pub fn weight(&self, distance: f64) -> f64 {
        smoothstep(0.0, self.band, distance)
    }

    #[inline]
    pub fn apply(&self, height: f64, distance: f64) -> f64 {
        if distance >= self.band {
            height
        } else {
            self.border_height + (height - self.border_height) * self.weight(distance)
        }
    }

    /// Adds what the fade does round an edge whose ends are this far from the border. `scale` is the length that a
    /// height of 1 comes to.
    pub fn widen(&self, relief: &mut LocalRelief, [a, b]: [f64; 2], length: f64, scale: f64) {
        let [low, high] = relief.heights;
        if a.min(b) < self.band + length {
            let depth = scale * (high - self.border_height).max(self.border_height - low);
            relief.heights = [low.min(self.border_height), high.max(self.border_height)];
            relief.slope += SMOOTHSTEP_SLOPE * depth / self.band;
            relief.slack += depth;
            for halvings in (0..HALVINGS).filter(|_| a.min(b) < self.band) {
                let segment = length / f64::from(1 << halvings) / self.band;
                relief.bends[halvings] +=
                    (depth * (SMOOTHSTEP_BEND * segment * segment).min(SMOOTHSTEP_MAX_BEND)) as f32;
            }
        }
    }
}
