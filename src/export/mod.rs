//! Exports the displaced surface as a mesh, computed on the CPU.
//!
//! A [`Plan`] decides which triangles there are. [`stream`] then builds them as [`Piece`]s and passes those to a writer
//! in batches, so the whole mesh need not be in memory at once.

mod attributes;
mod budget;
mod crossings;
mod decimate;
mod filaments;
mod files;
mod flaws;
mod glb;
mod glb_materials;
mod levels;
mod library;
mod losses;
mod lost_layers;
mod maps;
mod obj;
mod paint;
mod piece;
mod plan;
mod ply;
mod rim;
mod runs;
mod stl;
mod tally;
mod threemf;
mod walls;
mod weld;

pub(crate) use crate::asset::mesh_format::MeshFormat;
use crate::lod::Underside;
use crate::{Result, Warning};
pub(crate) use files::save;
use flaws::Flaw;
#[cfg(feature = "window")]
pub(crate) use flaws::FlawKind;
#[cfg(test)]
pub(crate) use levels::sampled_error;
pub(crate) use piece::Piece;
pub(crate) use plan::{ExportJob, Plan};
use rim::BaseForm;
use tally::Tally;
pub(crate) use walls::WallGauge;
pub(crate) use weld::Welder;

/// The approximate number of triangles in one batch.
const BATCH_TRIANGLES: u64 = 50_000;

/// Testing for crossings needs the whole mesh in memory, so an export at tessellation levels skips the test above this
/// many triangles.
const MAX_TESTED: u64 = 2_000_000;

/// The statistics of an exported mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshSummary {
    /// The number of triangles.
    pub triangles: u64,
    /// The number of edges with a triangle on only one side. Edges are matched by their 32-bit coordinates.
    pub open_edges: u64,
    /// The number of triangles that the displacement has flipped.
    pub folded_triangles: u64,
    /// The number of triangles that pass through another, or `None` if that was not tested. The test is skipped for a
    /// mesh of over two million triangles made at tessellation levels. A terrain or a planet cannot cross itself, and
    /// always has 0.
    pub crossing_triangles: Option<u64>,
    /// The extent of the bounding box.
    pub size: [f64; 3],
    /// The enclosed volume, or `None` if the mesh has open edges.
    pub volume: Option<f64>,
    /// The thickness of the thinnest wall of a closed model, measured straight through it. It is 0 if the relief cuts through.
    pub thinnest_wall: Option<f64>,
    /// A point on that wall.
    pub thinnest_wall_at: Option<[f64; 3]>,
    /// The number of a part's holes that the relief has left alone.
    pub kept_holes: usize,
    /// The sRGB colour of each filament that a 3MF asks for, from the first on. It is empty for a single colour.
    pub filaments: Vec<[u8; 3]>,
    /// The largest distance from the true surface that was found, in the units of `max_error`.
    pub error: f64,
    /// Whether `error` was measured on every triangle, and not only on a sample.
    pub is_fully_measured: bool,
    /// Add this to the mesh's coordinates to get those of the model's file. It is zero unless the model was too far
    /// from the origin for 32-bit floats.
    pub offset: [f64; 3],
    /// The size of the file, not counting an OBJ's MTL and maps. It is 0 for a mesh in memory.
    pub bytes: u64,
    /// The pictures that were copied into the file or next to it. A picture that was embedded in a model is given as
    /// the model's path followed by the picture's name.
    pub embedded: Vec<std::path::PathBuf>,
    /// Problems that the user should know about, such as a `max_error` that could not be reached.
    pub warnings: Vec<Warning>,
    pub(crate) flaws: Vec<Flaw>,
}

/// Builds every piece of the mesh, and passes them to `take` in order, a batch at a time.
pub(crate) fn stream(
    job: &ExportJob,
    plan: &Plan,
    mut take: impl FnMut(Vec<Piece>) -> Result<()> + Send,
) -> Result<MeshSummary> {
    let surface = &job.surface;
    let is_tested = match plan {
        Plan::Levels(_) => !surface.is_graph() && plan.triangles() <= MAX_TESTED,
        Plan::WithinError(..) => !surface.is_graph(),
        Plan::Decimated { .. } => true,
    };
    let mut tally = Tally::new(job.to_file(surface.mesh().bounds.centre), is_tested);
    let mut add = |tally: &mut Tally, pieces: Vec<Piece>| {
        tally.add(&pieces);
        take(pieces)
    };
    // One batch is written while the next is made.
    let mut made = Vec::new();
    for batch in plan.batches(BATCH_TRIANGLES) {
        job.monitor.report("Writing", batch.start as f64 / plan.len() as f64)?;
        let (written, next) = rayon::join(|| add(&mut tally, made), || plan.pieces(job, batch));
        made = written.map(|()| next)?;
    }
    add(&mut tally, made)?;
    if let Some(thickness) = job.solid {
        let up = job.upward();
        let [low, high] = tally.bounds;
        let underside =
            Underside { up, height: (low.dot(up) - thickness as f32).min(low.dot(up).next_down()) };
        let form = BaseForm::of(job, matches!(plan, Plan::Decimated { .. }));
        let plain = |piece: Piece| Piece { material: job.wall_material, ..piece };
        let closing = tally.rim.closing_pieces(underside, form, low.midpoint(high));
        add(&mut tally, closing.into_iter().map(plain).collect())?;
        for batch in plan.batches(BATCH_TRIANGLES).filter(|_| form == BaseForm::CopyOfGround) {
            job.monitor.check()?;
            let pieces = plan.pieces(job, batch);
            add(&mut tally, pieces.iter().map(|piece| plain(rim::flattened(piece, underside))).collect())?;
        }
    }
    let (error, is_fully_measured) = plan.error(job);
    let open_edges = tally.rim.open_edges();
    let crossings = tally.kept.take().map(|triangles| crossings::find(triangles, job.monitor)).transpose()?;
    let summary = MeshSummary {
        triangles: tally.triangles,
        open_edges,
        folded_triangles: tally.folded,
        crossing_triangles: crossings
            .as_ref()
            .map(|crossings| crossings.count)
            .or(surface.is_graph().then_some(0)),
        thinnest_wall: tally.walls.of_all.map(|wall| wall.thickness),
        thinnest_wall_at: tally.walls.of_all.map(|wall| wall.place.into()),
        kept_holes: job.kept_holes,
        filaments: job.filaments.map(|filaments| filaments.0.clone()).unwrap_or_default(),
        size: (tally.bounds[1].as_dvec3() - tally.bounds[0].as_dvec3()).into(),
        volume: (open_edges == 0).then_some(tally.volume),
        error,
        is_fully_measured,
        offset: job.to_file(surface.mesh().offset).into(),
        ..MeshSummary::default()
    };
    let crossings = crossings.unwrap_or_default();
    flaws::warn(job, plan, &tally, &crossings);
    lost_layers::warn(job, tally.shown_layers);
    Ok(MeshSummary { flaws: flaws::places(job, &tally, &crossings), ..summary })
}

/// The summary of a mesh that is not written anywhere.
#[cfg(feature = "window")]
pub(crate) fn check(
    description: &crate::resolve::ExportDescription,
    monitor: &crate::monitor::Monitor,
) -> Result<MeshSummary> {
    let gauge = WallGauge::of(description);
    let job = &ExportJob::bare(description, gauge.as_ref(), monitor);
    stream(job, &Plan::new(job)?, |_| Ok(()))
}
