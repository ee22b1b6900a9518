//! Wavefront OBJ models and their MTL materials.

mod mtl;
mod normalise;
mod soup;
mod tags;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::limits::FILE_BYTES;
use super::{ModelFile, text};
use crate::Result;
use crate::import::builtin;
use crate::monitor::Monitor;
use crate::settings::file::is_built_in;

pub(super) fn read(path: &Path, monitor: &Monitor) -> Result<ModelFile> {
    let read = |text: &str| normalise::Plain::new(path, text);
    let mut plain = match is_built_in(path) {
        true => read(&builtin::mesh(path)?)?,
        false => text::with_text(path, FILE_BYTES, read)??,
    };
    monitor.check()?;
    let mut file = ModelFile { soup: soup::read(path, &mut plain, monitor)?, ..ModelFile::default() };
    // A material that no face uses is nameless, so that its faults raise no warning.
    let mut names = vec![""; plain.materials.len()];
    for face in &file.soup.faces {
        names[face.material as usize] = &plain.materials[face.material as usize];
    }
    (file.materials, file.libraries) =
        mtl::recipes(path, &plain.libraries, &names, &mut file.locator, monitor);
    file.dropped_triangles = plain.triangles - file.soup.faces.len();
    Ok(ModelFile { cage: plain.cage, ..file })
}
