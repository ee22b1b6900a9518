//! Counts triangles against `--max-triangles`, including the walls and the base of a solid.

use glam::DVec3;

use super::rim::Rim;
use super::{BATCH_TRIANGLES, ExportJob, Plan};
use crate::Result;

pub(super) struct Budget {
    /// The most triangles that the file may have.
    pub triangles: u64,
    pub solid: Option<SolidBase>,
}

#[derive(Clone, Copy)]
pub(super) struct SolidBase {
    pub up: DVec3,
    /// Whether the base is a flattened copy of the ground. Otherwise it has one triangle for each edge of the rim.
    pub copies_ground: bool,
}

impl Budget {
    pub fn of(job: &ExportJob) -> Option<Self> {
        let solid = job.solid.map(|_| SolidBase { up: job.upward().into(), copies_ground: job.is_cut_out() });
        job.max_triangles.map(|triangles| Self { triangles: triangles.into(), solid })
    }

    /// The number of triangles in the file, given those of the surface and its open edges. Each open edge gets a wall
    /// of two triangles.
    pub fn total(&self, triangles: u64, open_edges: u64) -> u64 {
        match self.solid {
            None => triangles,
            Some(SolidBase { copies_ground: true, .. }) => 2 * triangles + 2 * open_edges,
            Some(SolidBase { copies_ground: false, .. }) => triangles + 3 * open_edges,
        }
    }

    /// Whether a plan fits within the budget.
    pub fn holds(&self, job: &ExportJob, plan: &Plan) -> Result<bool> {
        let mut rim = Rim::default();
        let job = &ExportJob { has_attributes: false, wall_gauge: None, filaments: None, ..*job };
        for batch in plan.batches(BATCH_TRIANGLES).filter(|_| self.solid.is_some()) {
            job.monitor.check()?;
            plan.pieces(job, batch).iter().for_each(|piece| rim.add(piece));
        }
        Ok(self.total(plan.triangles(), rim.open_edges()) <= self.triangles)
    }
}
