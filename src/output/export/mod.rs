//! The displaced surface as a mesh. It is made on the CPU and handed on in batches, so memory does not grow with it.

mod files;
mod glb;
mod library;
mod maps;
mod obj;
mod piece;
mod plan;
mod ply;
mod rim;
mod stl;
#[cfg(test)]
mod tests;
mod unstamped;
mod weld;

use rayon::prelude::*;

use crate::scene::base::Form;
use crate::{Error, Result};
pub(crate) use files::{Format, save};
pub(crate) use piece::Piece;
pub(crate) use plan::{Job, Plan};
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
}

/// Makes every piece of the mesh, and hands them to `take` in order.
pub(crate) fn stream(
    job: &Job,
    plan: &Plan,
    mut take: impl FnMut(Vec<Piece>) -> Result<()>,
) -> Result<MeshSummary> {
    let (error, is_fully_measured) = plan.error(job);
    let offset = job.to_file(job.surface.base.offset).into();
    let (mut summary, mut rim) =
        (MeshSummary { error, is_fully_measured, offset, ..Default::default() }, Rim::default());
    let mut add = |rim: &mut Rim, pieces: Vec<Piece>| {
        for piece in &pieces {
            summary.triangles += piece.triangles.len() as u64;
            summary.folded_triangles += piece.folded;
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
    if let Some(thickness) = job.settings.solid {
        let walls = rim.walls_and_base(job.up(), thickness);
        add(&mut rim, walls)?;
    }
    summary.open_edges = rim.open_edges();
    if let Some(budget) = job.settings.max_triangles.filter(|&budget| summary.triangles > budget.into()) {
        log::warn!("the mesh has over {budget} triangles, since base triangles are never merged");
    }
    if summary.folded_triangles > 0 {
        log::warn!(
            "the displacement folds {} triangles over, as it does in hollows; a smaller --amount avoids that",
            summary.folded_triangles
        );
    }
    Ok(summary)
}

/// Finds what is wrong with a request before any long work.
fn check(job: &Job) -> Result<()> {
    if job.settings.solid.is_some() && job.surface.base.form != Form::Plane {
        return Err(Error::setting(
            "solid",
            "only a plane gets walls and a base; use --shape plane, or leave it out",
        ));
    }
    if job.settings.compare.is_some() {
        return Err(Error::setting("compare", "a mesh holds one value; export each by itself"));
    }
    Ok(())
}
