//! Saves a mesh to a file: checks the format's limits, chooses its writer, and holds the helpers that all writers
//! share.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use super::filaments::Filaments;
use super::library::Library;
use super::losses::warn_of_losses;
use super::paint::painted;
use super::{
    ExportJob, MeshFormat, MeshSummary, Piece, Plan, WallGauge, glb, obj, ply, stl, stream, threemf,
};
use crate::disk::{AtomicFile, Encoded, Guard, folder_of};
use crate::resolve::MeshFileDescription;
use crate::{Error, Result};

/// Writes one file format. It starts with an empty, seekable file, and receives the pieces in order.
pub(super) trait Writer: Send {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()>;

    fn finish(self: Box<Self>, file: &mut File, summary: &MeshSummary) -> Encoded;
}

/// An export whose estimated size exceeds this is refused.
const MAX_BYTES: u64 = 32 << 30;

fn check_size(format: MeshFormat, triangles: u64) -> Result<()> {
    let (per_triangle, limit) = match format {
        MeshFormat::Stl => (50, MAX_BYTES),
        MeshFormat::Ply => (30, MAX_BYTES),
        MeshFormat::Obj => (120, MAX_BYTES),
        MeshFormat::Glb => (37, u32::MAX.into()),
        // Slicers disagree about ZIP64, so stay under its threshold.
        MeshFormat::ThreeMf => (threemf::BYTES_PER_TRIANGLE, u32::MAX.into()),
    };
    if triangles * per_triangle <= limit {
        return Ok(());
    }
    let [expected, limit] = [triangles * per_triangle, limit]
        .map(|bytes| format!("{:.2} GiB", bytes as f64 / f64::from(1 << 30)));
    Err(Error::Limit(format!(
        "{triangles} triangles would take about {expected} and the limit for this format is {limit}; use fewer"
    )))
}

/// Exports a mesh to `path`. All output paths are checked first, so that a refusal comes before the slow work.
pub(crate) fn save(description: &MeshFileDescription, path: &Path, guard: &Guard) -> Result<MeshSummary> {
    let MeshFileDescription { format, unit, .. } = *description;
    let unit_factor = description.mesh.unit_factor;
    let failed = |error: io::Error| Error::write(path, error);
    guard.check(path)?;
    let mesh = &painted(description, guard.monitor());
    let has_colors = mesh.paint.is_some();
    let filaments = (format == MeshFormat::ThreeMf).then(|| Filaments::of(mesh, guard.monitor())).flatten();
    let wall_gauge = WallGauge::of(mesh);
    let job = &ExportJob {
        description: mesh,
        has_attributes: match format {
            MeshFormat::Stl => false,
            MeshFormat::ThreeMf => has_colors,
            MeshFormat::Ply | MeshFormat::Obj | MeshFormat::Glb => true,
        },
        has_tangents: format == MeshFormat::Glb,
        wall_gauge: wall_gauge.as_ref(),
        filaments: filaments.as_ref(),
        monitor: guard.monitor(),
    };
    warn_of_losses(job, format);
    let library = (format == MeshFormat::Obj).then(|| Library::new(mesh, path, guard)).transpose()?;
    let plan = &Plan::new(job)?;
    check_size(format, plan.triangles())?;
    let target = AtomicFile::create(path, guard)?;
    let file = &mut target.file().try_clone().map_err(failed)?;
    let mut writer: Box<dyn Writer> = match format {
        MeshFormat::Stl => Box::new(stl::Stl::start(file).map_err(failed)?),
        MeshFormat::Ply => Box::new(ply::Ply::start(file, has_colors, path).map_err(failed)?),
        MeshFormat::ThreeMf => Box::new(threemf::ThreeMf::start(unit, job, path).map_err(failed)?),
        MeshFormat::Obj => Box::new(obj::Obj::start(file, job, path).map_err(failed)?),
        MeshFormat::Glb => Box::new(glb::Glb::start(file, job, path).map_err(failed)?),
    };
    let mut summary = stream(job, plan, |mut pieces| {
        if unit_factor != 1.0 {
            pieces.iter_mut().for_each(|piece| convert_unit(piece, unit_factor));
        }
        writer.add(file, pieces).map_err(failed)
    })?;
    job.monitor.report("Writing", 1.0)?;
    if format == MeshFormat::ThreeMf && summary.open_edges > 0 {
        let remedy = if job.surface.base.has_rim() { "; --solid closes it" } else { "" };
        job.monitor.warn(format_args!(
            "a 3MF is for printing, and this mesh has {} open edges{remedy}",
            summary.open_edges
        ));
    }
    writer.finish(file, &summary).map_err(|error| Error::write(path, error))?;
    summary.size = summary.size.map(|side| side * unit_factor);
    summary.offset = summary.offset.map(|part| part * unit_factor);
    summary.thinnest_wall = summary.thinnest_wall.map(|wall| wall * unit_factor);
    summary.thinnest_wall_at = summary.thinnest_wall_at.map(|place| place.map(|part| part * unit_factor));
    summary.volume = summary.volume.map(|volume| volume * unit_factor.powi(3));
    summary.bytes = file.metadata().map_err(failed)?.len();
    summary.embedded.clone_from(&description.embedded);
    target.commit_after(&library.map_or(Ok(Vec::new()), Library::stage)?).map(|()| summary)
}

fn convert_unit(piece: &mut Piece, factor: f64) {
    piece
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.position = (vertex.position.as_dvec3() * factor).as_vec3());
}

/// Encodes items on all cores, and writes them in order.
pub(super) fn write_each<T: Sync>(
    mut file: impl Write,
    items: &[T],
    encode: impl Fn(&T, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let encode_all = |items: &[T]| {
        let mut bytes = Vec::new();
        items.iter().for_each(|item| encode(item, &mut bytes));
        bytes
    };
    let encoded: Vec<Vec<u8>> = items.par_chunks(items.len() / 32 + 1).map(encode_all).collect();
    encoded.iter().try_for_each(|bytes| file.write_all(bytes))
}

/// A temporary file for data that belongs later in the output than it is produced. It lies on the output's disk and has
/// no name, so it cannot be left behind.
pub(super) struct Spool(pub BufWriter<File>);

impl Spool {
    pub fn beside(path: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(folder_of(path)).map(BufWriter::new).map(Self)
    }

    pub fn append_to(self, file: &mut impl Write) -> io::Result<u64> {
        let mut spool = self.0.into_inner()?;
        spool.rewind()?;
        io::copy(&mut spool, file)
    }
}

/// Appends little-endian floats.
pub(super) fn put_floats(bytes: &mut Vec<u8>, floats: &[f32]) {
    bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}
