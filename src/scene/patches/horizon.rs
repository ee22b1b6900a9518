//! What a sphere's own ground hides: all that lies beyond a ring round it and under that ring's skyline.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

use super::edge::Corner;

const SECTORS: usize = 128;

/// The ring is only one of the many that a hidden point lies behind, so neither needs its very worst case.
pub(super) const SLACK_SHARE: f64 = 0.4;

pub(super) struct Horizon {
    /// Its z axis points at the eye.
    local_from_model: DMat3,
    distance: f64,
    /// The cosine of the ring's angle from the eye, about the centre.
    ring_cosine: f64,
    /// For each sector, the tangent of the angle from the centre up to which the ring hides the view.
    skyline: [f64; SECTORS],
}

impl Horizon {
    /// `lowest_radii` takes a closed ring of points on the unit sphere, and bounds the ground between each and the next.
    pub fn new(eye: DVec3, lowest_radii: impl FnOnce(&[DVec3]) -> Vec<f64>) -> Self {
        let (distance, (across, up)) = (eye.length(), eye.normalize().any_orthonormal_pair());
        let model_from_local = DMat3::from_cols(across, up, eye / distance);
        let (ring_cosine, sine) = (1.0 / distance, (1.0 - distance.powi(-2)).sqrt());
        let on_ring = |sector: usize| {
            model_from_local
                * DVec3::new(sine, 0.0, ring_cosine).rotate_z(TAU * sector as f64 / SECTORS as f64)
        };
        let radii = lowest_radii(&(0..=SECTORS).map(on_ring).collect::<Vec<_>>());
        let skyline =
            std::array::from_fn(|sector| radii[sector] * sine / (distance - radii[sector] * ring_cosine));
        Self { local_from_model: model_from_local.transpose(), distance, ring_cosine, skyline }
    }

    /// Whether a patch is hidden that reaches no further out than `radius`.
    pub fn hides(&self, corners: [&Corner; 3], radius: f64, length: f64) -> bool {
        let points = corners.map(|corner| self.local_from_model * corner.site.position);
        // The patch bulges out between its corners.
        let cosine = points.iter().map(|point| point.z).fold(-1.0, f64::max) + length * length / 2.0;
        // Past its own horizon, a ball's outline sinks steadily.
        if cosine > self.ring_cosine.min(radius / self.distance) || length > 0.5 {
            return false;
        }
        let top = radius * (1.0 - cosine * cosine).sqrt() / (self.distance - radius * cosine);
        let first = points[0].truncate();
        if first.length() < 2.0 * length {
            return self.skyline.iter().all(|&skyline| top < skyline);
        }
        let sectors =
            points.map(|point| (first.to_angle() + first.angle_to(point.truncate())) / TAU * SECTORS as f64);
        let [from, to] =
            [sectors.into_iter().fold(f64::MAX, f64::min), sectors.into_iter().fold(f64::MIN, f64::max)]
                .map(|sector| sector.floor() as i64);
        (from..=to).all(|sector| top < self.skyline[sector.rem_euclid(SECTORS as i64) as usize])
    }
}
