//! Mesh files: their formats, their limits, and what their writers share.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use super::library::Library;
use super::{ExportJob, MeshSummary, Piece, Plan, glb, obj, ply, stl, stream, threemf};
use crate::disk::{AtomicFile, Encoded, Guard, extension, folder_of};
use crate::resolve::ExportDescription;
use crate::settings::Up;
use crate::surface::{BaseSurface, Subject};
use crate::{Error, Result};

/// Takes the pieces in order. It starts with an empty file, which it may seek in.
pub(super) trait Writer: Send {
    fn add(&mut self, file: &mut File, pieces: Vec<Piece>) -> io::Result<()>;

    fn finish(self: Box<Self>, file: &mut File, summary: &MeshSummary) -> Encoded;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MeshFormat {
    Stl,
    Ply,
    Obj,
    Glb,
    ThreeMf,
}

/// No file may be expected to be larger.
const MAX_BYTES: u64 = 32 << 30;

impl MeshFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "stl" => Ok(Self::Stl),
            "ply" => Ok(Self::Ply),
            "obj" => Ok(Self::Obj),
            "glb" => Ok(Self::Glb),
            "3mf" => Ok(Self::ThreeMf),
            _ => Err(Error::setting(
                "output",
                format!(
                    "'{}' is not the name of a mesh; end it in .stl, .3mf, .ply, .obj or .glb",
                    path.display()
                ),
            )),
        }
    }

    /// The axis that its specification fixes.
    fn up(self) -> Option<Up> {
        match self {
            Self::Glb => Some(Up::Y),
            Self::ThreeMf => Some(Up::Z),
            Self::Stl | Self::Ply | Self::Obj => None,
        }
    }

    fn check_size(self, triangles: u64) -> Result<()> {
        let (per_triangle, limit) = match self {
            Self::Stl => (50, MAX_BYTES),
            Self::Ply => (30, MAX_BYTES),
            Self::Obj => (120, MAX_BYTES),
            Self::Glb => (37, u32::MAX.into()),
            // Slicers differ on ZIP64.
            Self::ThreeMf => (threemf::BYTES_PER_TRIANGLE, u32::MAX.into()),
        };
        if triangles * per_triangle <= limit {
            return Ok(());
        }
        let [expected, limit] = [triangles * per_triangle, limit].map(indicatif::HumanBytes);
        Err(Error::Limit(format!(
            "{triangles} triangles would take about {expected} and the limit for this format is {limit}; use fewer"
        )))
    }
}

/// Every path is checked before the mesh is planned.
pub(crate) fn save(description: &ExportDescription, path: &Path, guard: &Guard) -> Result<MeshSummary> {
    let (format, failed) = (MeshFormat::of(path)?, |error: io::Error| Error::write(path, error));
    guard.check(path)?;
    let description = &ExportDescription { up: format.up().unwrap_or(description.up), ..description.clone() };
    let job = &ExportJob {
        description,
        has_attributes: !matches!(format, MeshFormat::Stl | MeshFormat::ThreeMf),
        has_tangents: format == MeshFormat::Glb,
        monitor: guard.monitor(),
    };
    if description.surface.cut_outs.is_some() && !matches!(format, MeshFormat::Obj | MeshFormat::Glb) {
        job.monitor
            .warn("this format holds no opacity map, so the cut-outs are filled; .obj and .glb keep them");
    }
    let library = (format == MeshFormat::Obj).then(|| Library::new(description, path, guard)).transpose()?;
    let plan = &Plan::new(job)?;
    format.check_size(plan.triangles())?;
    let target = AtomicFile::create(path, guard)?;
    let file = &mut target.file().try_clone().map_err(failed)?;
    let mut writer: Box<dyn Writer> = match format {
        MeshFormat::Stl => Box::new(stl::Stl::start(file).map_err(failed)?),
        MeshFormat::Ply => Box::new(ply::Ply::start(file, job, path).map_err(failed)?),
        MeshFormat::ThreeMf => Box::new(threemf::ThreeMf::start(file, job, path).map_err(failed)?),
        MeshFormat::Obj => Box::new(obj::Obj::start(file, job, path).map_err(failed)?),
        MeshFormat::Glb => Box::new(glb::Glb::start(file, job, path).map_err(failed)?),
    };
    let mut summary = stream(job, plan, |pieces| writer.add(file, pieces).map_err(failed))?;
    job.monitor.report("Writing", 1.0)?;
    if format == MeshFormat::ThreeMf && summary.open_edges > 0 {
        let remedy =
            if job.surface.base.traits().subject == Subject::Ground { "; --solid closes it" } else { "" };
        job.monitor.warn(format_args!(
            "a 3MF is for printing, and this mesh has {} open edges{remedy}",
            summary.open_edges
        ));
    }
    writer.finish(file, &summary).map_err(|error| Error::write(path, error))?;
    summary.bytes = file.metadata().map_err(failed)?.len();
    target.commit_after(&library.map_or(Ok(Vec::new()), Library::stage)?).map(|()| summary)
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

/// Holds the part of a file that has to come later, on the same disk. It has no name, so nothing can be left behind.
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

/// Floats as binary mesh formats have them.
pub(super) fn put_floats(bytes: &mut Vec<u8>, floats: &[f32]) {
    bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}
