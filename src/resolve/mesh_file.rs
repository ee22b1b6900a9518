//! Resolves what an export needs for one file format: its axes, its unit, and the files that go into it.

use std::path::PathBuf;

use super::look::appearance;
use super::mapping::repeat_width;
use super::{ExportDescription, MeshFileDescription, export};
use crate::asset::material::Material;
use crate::asset::mesh_format::MeshFormat;
use crate::asset::unit::Unit;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::scene::provenance::check_exportable;
use crate::settings::file::is_built_in;
use crate::settings::{Key, Up};
use crate::surface::{ReliefNormals, Surface};
use crate::{Result, Scene, Settings};

/// The thinnest wall that a print should have, in metres. It is two lines of the usual 0.4 mm nozzle.
const MIN_PRINTED_WALL: f64 = 0.8e-3;

pub(crate) fn mesh_file(
    scene: &Scene,
    settings: &Settings,
    format: MeshFormat,
    monitor: &Monitor,
) -> Result<MeshFileDescription> {
    let mut mesh = ExportDescription { up: up(scene, settings, format), ..export(scene, settings)? };
    let mut embedded = Vec::new();
    if format.holds_maps() {
        embedded = embedded_maps(scene, settings)?;
        mesh.slopes_in_normal_maps = slopes_in_normal_maps(&mesh.surface, scene, settings);
    }
    let facts = scene.sources.mesh.as_ref().map(|model| &model.facts);
    if let Some(facts) = facts.filter(|facts| !facts.flattened.is_empty()) {
        let lost: Vec<String> = facts.flattened.iter().map(ToString::to_string).collect();
        monitor.warn(format_args!("the export is one static mesh, without the model's {}", lost.join(", ")));
    }
    let model_unit = model_unit(scene, settings);
    let unit = file_unit(format, model_unit);
    mesh.unit_factor = model_unit.zip(unit).map_or(1.0, |(model, file)| model.metres / file.metres);
    let printed_unit = unit.filter(|_| matches!(format, MeshFormat::Stl | MeshFormat::ThreeMf));
    mesh.min_wall =
        mesh.min_wall.or(printed_unit.map(|unit| MIN_PRINTED_WALL / unit.metres / mesh.unit_factor));
    // An export always has smooth normals, so `--normals flat` must not turn its default ramp off.
    let appearance = appearance(&mesh.surface, scene, &settings.with_defaults(&[Key::normals]));
    Ok(MeshFileDescription { mesh, format, unit, appearance, embedded })
}

/// `--size` gives a length in the output's own unit, so the model's then no longer counts.
pub(crate) fn model_unit(scene: &Scene, settings: &Settings) -> Option<Unit> {
    scene.sources.mesh.as_ref()?.facts.unit.filter(|_| settings.size.is_none())
}

/// The up axis of the exported file. A model keeps the coordinates that it came with. A built-in shape came with none,
/// so in an STL it gets Z up, as slicers expect.
fn up(scene: &Scene, settings: &Settings, format: MeshFormat) -> Up {
    let is_for_slicers = format == MeshFormat::Stl && scene.sources.mesh.is_none();
    format.up().unwrap_or(if settings.up == Up::Auto && is_for_slicers { Up::Z } else { settings.up })
}

/// A format with no unit of its own keeps the model's numbers, and so does a 3MF that can name the model's unit.
fn file_unit(format: MeshFormat, model_unit: Option<Unit>) -> Option<Unit> {
    let named = model_unit.filter(|unit| format == MeshFormat::ThreeMf && unit.name().is_some());
    named.or(format.usual_unit()).or(model_unit)
}

/// For each material, the share of the displacement's slope that its normal map already shows. The mesh's normals must
/// leave that share out, or they would tilt twice.
/// `shown_twice` in `glsl/gbuffer/material.glsl` does the same for the picture.
fn slopes_in_normal_maps(surface: &Surface, scene: &Scene, settings: &Settings) -> Vec<f64> {
    let displacement = &surface.displacement;
    let Some(map) = displacement.sole_map() else { return Vec::new() };
    let moved = displacement.amount * map.gain;
    let width = repeat_width(scene, settings);
    let share = |material: &Material| match f64::from(material.relief_in_normal_map) * width / moved {
        _ if surface.normals == ReliefNormals::FromNormalMap => 1.0,
        share if share.is_finite() => share.clamp(0.0, 1.0),
        _ => 0.0,
    };
    scene.materials.list.iter().map(share).collect()
}

/// The pictures that are copied into the export. It fails if one of them may not be.
fn embedded_maps(scene: &Scene, settings: &Settings) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for (role, map) in scene.sources.roles() {
        if !matches!(role, Role::Height | Role::Vector | Role::Environment) && !is_built_in(map.name()) {
            map.file().map_or(Ok(()), |file| check_exportable(file, settings))?;
            names.push(map.name().to_owned());
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

/// Fails if any file that a bake would give away may not be exported.
pub(crate) fn check_copied_files(scene: &Scene, settings: &Settings) -> Result<()> {
    check_shaping_files(scene, settings)?;
    embedded_maps(scene, settings).map(drop)
}

/// Fails if the model, or a map or a formula that displaces it, may not be exported. In any format, the mesh gives those
/// away.
pub(super) fn check_shaping_files(scene: &Scene, settings: &Settings) -> Result<()> {
    let with_heights = scene.with_picture_scenes().skip(usize::from(!settings.uses_map()));
    let heights: Vec<_> = with_heights.flat_map(|scene| &scene.sources.layers.heights).collect();
    let tiles = heights.iter().flat_map(|map| &map.neighbours);
    let files = settings.mesh.iter().chain(tiles).map(PathBuf::as_path).chain(settings.formula_files());
    files
        .chain(heights.iter().filter_map(|map| map.file()))
        .try_for_each(|file| check_exportable(file, settings))
}
