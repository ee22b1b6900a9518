//! The displaced surface as a mesh. It is made on the CPU and handed on in batches, so memory does not grow with it.

mod attributes;
mod files;
mod glb;
mod glb_materials;
mod library;
mod maps;
mod obj;
mod piece;
mod plan;
mod ply;
mod rim;
mod stl;
mod unstamped;
mod weld;

use rayon::prelude::*;

use crate::surface::{BaseSurface, Subject, Surface};
use crate::{Result, Warning};
pub(crate) use files::{MeshFormat, save};
pub(crate) use piece::Piece;
pub(crate) use plan::{ExportJob, Plan};
use rim::Rim;
pub(crate) use weld::Welder;

/// About this many triangles are in memory at a time.
const BATCH_TRIANGLES: u64 = 100_000;

/// What an exported mesh came to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshSummary {
    /// How many triangles it has.
    pub triangles: u64,
    /// Edges with a triangle on one side only, judged by their 32-bit coordinates.
    pub open_edges: u64,
    /// Triangles that the displacement has turned over.
    pub folded_triangles: u64,
    /// The largest distance from the true surface that was found.
    pub error: f64,
    /// Whether every triangle was measured for that, as against a sample of them.
    pub is_fully_measured: bool,
    /// What to add to its coordinates to get those of the model's file. It is zero unless the model
    /// is too far from the origin for 32 bits.
    pub offset: [f64; 3],
    /// The file's size, without its side files; 0 for a mesh in memory.
    pub bytes: u64,
    /// What a user should know of it, such as an error that was missed.
    pub warnings: Vec<Warning>,
}

/// Makes every piece of the mesh, and hands them to `take` in order.
pub(crate) fn stream(
    job: &ExportJob,
    plan: &Plan,
    mut take: impl FnMut(Vec<Piece>) -> Result<()>,
) -> Result<MeshSummary> {
    let (error, is_fully_measured) = plan.error(job)?;
    let offset = job.to_file(job.surface.mesh().offset).into();
    let (mut summary, mut rim) =
        (MeshSummary { error, is_fully_measured, offset, ..Default::default() }, Rim::default());
    let mut is_displaced = false;
    let mut add = |rim: &mut Rim, pieces: Vec<Piece>| {
        for piece in &pieces {
            summary.triangles += piece.triangles.len() as u64;
            summary.folded_triangles += piece.folded;
            is_displaced |= piece.is_displaced;
            rim.add(piece);
        }
        take(pieces)
    };
    for batch in plan.batches(BATCH_TRIANGLES) {
        job.monitor.report("Writing", batch.start as f64 / plan.len() as f64)?;
        add(
            &mut rim,
            batch.into_par_iter().map(|index| Piece::of_patch(job, plan, &plan.patch(index))).collect(),
        )?;
    }
    if let Some(thickness) = job.solid {
        let (up, is_cut) = (job.upward(), job.surface.mesh().triangles.len() > 2);
        let (floor, walls) = rim.walls(up, thickness, !is_cut);
        add(&mut rim, walls)?;
        // An outline may have bays and holes, so its base takes the ground's own triangles.
        for batch in plan.batches(BATCH_TRIANGLES / 4).filter(|_| is_cut) {
            job.monitor.check()?;
            let under = |index| rim::flattened(&Piece::of_patch(job, plan, &plan.patch(index)), up, floor);
            add(&mut rim, batch.into_par_iter().flat_map_iter(under).collect())?;
        }
    }
    summary.open_edges = rim.open_edges();
    if let Some(budget) = job.max_triangles.filter(|&budget| summary.triangles > budget.into()) {
        job.monitor.warn(format_args!(
            "the mesh has over {budget} triangles, since base triangles are never merged"
        ));
    }
    if summary.folded_triangles > 0 {
        job.monitor.warn(format_args!(
            "the displacement folds {} triangles over, as it does in hollows; a smaller --amount avoids that",
            summary.folded_triangles
        ));
    }
    let Surface { base, displacement, .. } = &job.surface;
    if !is_displaced && !displacement.is_zero() {
        job.monitor
            .warn("nothing is displaced: every face is kept, or the map is level where it lies on them");
    }
    let is_model = base.traits().subject == Subject::Model && base.mesh().is_solid;
    if is_model
        && displacement.is_height_field()
        && -displacement.usual_offsets()[0] > base.size().min_element()
    {
        job.monitor.warn(
            "the relief is deeper than the model is thick, and cuts through it; use a smaller --amount",
        );
    }
    Ok(summary)
}
