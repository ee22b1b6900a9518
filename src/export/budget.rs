//! Counts triangles against `--max-triangles`, including the walls and the base of a solid.

use glam::DVec3;

use super::rim::{BaseForm, Rim};
use super::{BATCH_TRIANGLES, ExportJob, Plan};
use crate::Result;
use crate::surface::BaseSurface;

pub(super) struct Budget {
    /// The most triangles that the file may have.
    pub triangles: u64,
    pub solid: Option<SolidBase>,
}

#[derive(Clone, Copy)]
pub(super) struct SolidBase {
    pub up: DVec3,
    form: BaseForm,
    /// The holes in the ground's outline, less its separate parts.
    holes: i64,
}

impl Budget {
    /// The budget for a mesh as it is refined, or for one that is being decimated.
    pub fn of(job: &ExportJob, is_decimated: bool) -> Option<Self> {
        let solid = job.solid.map(|_| {
            let mesh = job.surface.mesh();
            let open_edges = job.surface.base.rim().as_flattened().iter().filter(|is_open| **is_open).count();
            // This is Euler's formula: a mesh has half as many edges as its triangles have sides, plus half its open ones.
            let holes = (mesh.triangles.len() + open_edges) as i64 / 2 - mesh.vertices.len() as i64;
            SolidBase { up: job.upward().into(), form: BaseForm::of(job, is_decimated), holes }
        });
        job.max_triangles.map(|triangles| Self { triangles: triangles.into(), solid })
    }

    /// The number of triangles in the file, given those of the surface and its open edges. Each open edge gets a wall
    /// of two triangles.
    pub fn total(&self, triangles: u64, open_edges: u64) -> u64 {
        let Some(SolidBase { form, holes, .. }) = self.solid else { return triangles };
        let base = match form {
            BaseForm::Fan => open_edges,
            BaseForm::Polygon => open_edges.saturating_add_signed(2 * holes),
            BaseForm::CopyOfGround => triangles,
        };
        triangles + 2 * open_edges + base
    }

    /// Whether a plan fits within the budget.
    pub fn holds(&self, job: &ExportJob, plan: &Plan) -> Result<bool> {
        let mut rim = Rim::default();
        let job = &ExportJob::bare(job.description, None, job.monitor);
        for batch in plan.batches(BATCH_TRIANGLES).filter(|_| self.solid.is_some()) {
            job.monitor.check()?;
            plan.pieces(job, batch).iter().for_each(|piece| rim.add(piece));
        }
        Ok(self.total(plan.triangles(), rim.open_edges()) <= self.triangles)
    }
}
