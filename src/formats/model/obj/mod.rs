//! Wavefront OBJ models and their MTL materials.

mod map_options;
mod material;
mod mtl;
mod normalise;
mod soup;
mod tags;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::file::SEPARATE_OBJECTS;
use super::limits::FILE_BYTES;
use super::locate::Locator;
use super::{ModelFile, text};
use crate::Result;
use crate::asset::unit::Unit;
use crate::monitor::Monitor;

pub(super) fn read(path: &Path, locator: Locator, monitor: &Monitor) -> Result<ModelFile> {
    let (obj, unit) = text::with_text(path, FILE_BYTES, |text| {
        (normalise::NormalisedObj::new(path, text), stated_unit(text))
    })?;
    Ok(ModelFile { unit, ..read_normalised(path, obj?, locator, monitor)? })
}

fn stated_unit(text: &str) -> Option<Unit> {
    Unit::of_metres(text.strip_prefix(Unit::OBJ_COMMENT)?.lines().next()?.parse().ok()?)
}

/// Reads an OBJ that is already in memory.
pub(super) fn read_text(path: &Path, text: &str, monitor: &Monitor) -> Result<ModelFile> {
    read_normalised(path, normalise::NormalisedObj::new(path, text)?, Locator::default(), monitor)
}

fn read_normalised(
    path: &Path,
    mut obj: normalise::NormalisedObj,
    locator: Locator,
    monitor: &Monitor,
) -> Result<ModelFile> {
    monitor.check()?;
    // A material that no face uses is nameless, so that its faults raise no warning.
    let mut names = vec![""; obj.materials.len()];
    for polygon in &obj.polygons {
        names[polygon.material as usize] = &obj.materials[polygon.material as usize];
    }
    let mut file = ModelFile { locator, ..ModelFile::default() };
    let mut uv_transforms = Vec::new();
    let (materials, libraries) = mtl::materials(path, &obj.libraries, &names, &mut file.locator, monitor)?;
    for material in materials {
        file.materials.push(material.description);
        file.unused.extend(material.unused);
        uv_transforms.push(material.uv_transform);
    }
    file.soup = soup::read(path, &mut obj, &uv_transforms, monitor)?;
    file.dropped_triangles = obj.triangles - file.soup.faces.len();
    file.unused.extend(obj.unused.into_iter().map(str::to_owned));
    file.flattened.extend((obj.objects > 1).then_some(SEPARATE_OBJECTS));
    Ok(ModelFile { cage: obj.cage, libraries, ..file })
}
