//! Wavefront OBJ models and their MTL materials.

mod locate;
mod mtl;
mod normalise;
mod polygon;
mod soup;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use super::model::ModelFile;
use crate::Result;
use crate::monitor::Monitor;
use crate::settings::Up;
use crate::settings::file::is_built_in;

/// About what the most triangles take with UVs and normals.
const MAX_BYTES: u64 = 4 << 30;

pub(super) fn read(path: &Path, up: Up, monitor: &Monitor) -> Result<ModelFile> {
    let read = |text: &str| normalise::Plain::new(path, text);
    let mut plain = match is_built_in(path) {
        true => read(&super::builtin::mesh(path)?)?,
        false => text::with_text(path, MAX_BYTES, read)??,
    };
    monitor.check()?;
    let soup = soup::read(path, &mut plain, up, monitor)?;
    // A material that no face uses is nameless, so that its faults raise no warning.
    let mut names = vec![""; plain.materials.len()];
    soup.faces
        .iter()
        .for_each(|face| names[face.material as usize] = &plain.materials[face.material as usize]);
    let mut locator = locate::Locator::default();
    let (materials, libraries) = mtl::recipes(path, &plain.libraries, &names, &mut locator, monitor);
    Ok(ModelFile {
        soup,
        materials,
        triangles: plain.triangles,
        libraries,
        missing: locator.missing.into_iter().collect(),
    })
}
