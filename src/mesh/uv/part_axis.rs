//! Finds the axis of a turned part or a prism, however the part lies in its file.

use glam::{DMat3, DVec3};

use super::wall::{SECTORS, Wall};
use crate::math::doubled_area;
use crate::mesh::Shell;

/// An axis replaces one that comes before it only if its misfit is lower by this much.
const CLEARLY_BETTER: f64 = 0.03;
/// So many of the largest faces are tried as the part's end.
const ENDS_TRIED: usize = 3;
/// Squaring a matrix this often leaves only its dominant eigenvector.
const SQUARINGS: usize = 8;
/// A part that is not round is a prism, such as a nut, if it has at least this many sides, and a misfit under the next.
const PRISM_SIDES: usize = 5;
const PRISM_MISFIT: f64 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PartAxis {
    pub direction: DVec3,
    /// If not, the part is a prism.
    pub is_round: bool,
    misfit: f64,
}

impl Shell {
    /// The axis of a round part or a prism. Where several fit alike, the model's own come first, from the upright one on.
    pub fn part_axis(&self) -> Option<PartAxis> {
        *self.part_axis.get_or_init(|| {
            let upright = self.fitted(DVec3::Y);
            if upright.is_some_and(|fit| fit.is_round && fit.misfit < CLEARLY_BETTER) {
                return upright;
            }
            let own = [upright, self.fitted(DVec3::X), self.fitted(DVec3::Z)];
            // Only a ball is round about all three.
            if own.iter().all(|fit| fit.is_some_and(|fit| fit.is_round)) {
                return upright;
            }
            let tilted = self.end_normals().into_iter().chain(self.axis_of_normals());
            let fits =
                own.into_iter().chain(tilted.map(|axis| self.fitted(axis * axis.y.signum()))).flatten();
            fits.reduce(|best, next| {
                let is_better = match next.is_round == best.is_round {
                    true => next.misfit < best.misfit - CLEARLY_BETTER,
                    false => next.is_round,
                };
                if is_better { next } else { best }
            })
        })
    }

    fn fitted(&self, direction: DVec3) -> Option<PartAxis> {
        let Wall { sides, misfit, .. } = self.wall(direction);
        let is_round = sides == SECTORS;
        (is_round || (sides >= PRISM_SIDES && misfit < PRISM_MISFIT)).then_some(PartAxis {
            direction,
            is_round,
            misfit,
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
