//! Finds the axis that a turned part is round about, however the part lies in its file.

use glam::{DMat3, DVec3};

use crate::math::doubled_area;
use crate::mesh::Shell;

/// An axis replaces one that comes before it only if its misfit is lower by this much.
const CLEARLY_BETTER: f64 = 0.03;
/// So many of the largest faces are tried as the part's end.
const ENDS_TRIED: usize = 3;
/// Squaring a matrix this often leaves only its dominant eigenvector.
const SQUARINGS: usize = 8;

impl Shell {
    /// The axis that the model is round about. Where several fit alike, the model's own come first, from the upright one on.
    pub fn round_axis(&self) -> Option<DVec3> {
        *self.round_axis.get_or_init(|| {
            let misfit = |axis: DVec3| {
                Some(self.wall(axis)).filter(|wall| wall.is_round).map(|wall| (axis, wall.misfit))
            };
            let upright = misfit(DVec3::Y);
            if upright.is_some_and(|(_, misfit)| misfit < CLEARLY_BETTER) {
                return Some(DVec3::Y);
            }
            let own = [upright, misfit(DVec3::X), misfit(DVec3::Z)];
            // Only a ball is round about all three.
            if own.iter().all(Option::is_some) {
                return Some(DVec3::Y);
            }
            let tilted = self.end_normals().into_iter().chain(self.axis_of_normals());
            let upward = tilted.map(|axis| axis * axis.y.signum());
            let fits = own.into_iter().chain(upward.map(misfit)).flatten();
            fits.reduce(|best, next| if next.1 < best.1 - CLEARLY_BETTER { next } else { best })
                .map(|(axis, _)| axis)
        })
    }

    /// The mean normals of the largest smooth faces. A flat end gives the axis exactly, whatever handle the part has.
    fn end_normals(&self) -> Vec<DVec3> {
        let mut areas: Vec<DVec3> =
            self.regions(None, DVec3::ZERO).iter().map(|region| region.across).collect();
        areas.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        areas.into_iter().take(ENDS_TRIED).filter_map(DVec3::try_normalize).collect()
    }

    /// The axis that the normals are spread evenly round, which serves a part without a flat end. Their covariance has two
    /// equal eigenvalues, and the axis belongs to the third. Once the mean is taken from all three, that one is the largest
    /// in size.
    fn axis_of_normals(&self) -> Option<DVec3> {
        let moments = |face: usize| {
            let area = doubled_area(self.of_face(face));
            let normal = area.normalize_or_zero();
            DMat3::from_cols(area * normal.x, area * normal.y, area * normal.z)
        };
        let covariance: DMat3 = (0..self.faces.len()).map(moments).sum();
        let deviator = covariance - DMat3::IDENTITY * (covariance.diagonal().element_sum() / 3.0);
        let power = (0..SQUARINGS).fold(deviator, |matrix, _| {
            let square = matrix * matrix;
            square / square.diagonal().element_sum()
        });
        power.col(power.diagonal().max_position()).try_normalize()
    }
}
