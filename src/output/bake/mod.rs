//! Bakes a folder that holds a base, its maps and a scene file that shows them.
//!
//! The base is written first and read back, and the maps are baked against that. The finished scene is read back too, and
//! measured. So the stated distances are those of the files themselves.

mod base;
mod blender;
mod files;
mod job;
mod warnings;

use std::path::Path;

use glam::DAffine3;

use super::sculpt_file::SculptFile;
use crate::bake::distance::{MAX_SAMPLES, SculptDistances, sampled};
use crate::bake::{MapKind, Sculpt, SurfaceMesh};
use crate::disk::{Guard, StagedFolder};
use crate::settings::{Key, Up};
use crate::surface::BaseSurface;
use crate::{Error, Result, Scene, Settings, resolve};
use base::WrittenBase;
pub(crate) use base::{DEFAULT_TRIANGLES, MAX_UNWRAPPED};
pub(crate) use blender::blender_steps;
pub(crate) use files::SCENE;
use job::Job;

/// The range of a map's side, and the most texels that one map may have in all its tiles.
pub(crate) const MAP_SIZES: std::ops::RangeInclusive<i64> = 16..=8192;
const MAX_TEXELS: usize = 1 << 27;
/// Heights have missed a part of the sculpt if 1% of it, or any of it, is further away than these shares of its size.
const MISSED: [f64; 2] = [0.001, 0.02];
/// Distances of up to so many texels are only the blur of a small map.
const BLURRED: [f64; 2] = [0.5, 3.0];
/// A vector map replaces them only if it leaves less than this share of their error, since fewer programs can use one.
const CLEARLY_BETTER: f64 = 0.6;
/// A share of the texels or of the base that is under this gets no warning.
const NEGLIGIBLE: f64 = 1e-4;

pub(crate) struct BakeRequest {
    /// The most triangles in the base. Without it, the scene's own base is used.
    pub base_triangles: Option<u32>,
    pub map_size: u32,
    /// Without a list, they are the displacement, the normals, and the colours if there are any.
    pub maps: Option<Vec<MapKind>>,
}

pub(crate) struct BakeSummary {
    pub files: Vec<String>,
    pub maps: Vec<MapKind>,
    pub triangles: usize,
    pub is_cage: bool,
    /// The axis that is up in the base's file.
    pub up: Up,
    pub has_new_uvs: bool,
    pub tiles: usize,
    /// Whether a vector map is in tangent space. Object space is surer to be read right, but mirrored islands cannot share it.
    pub has_tangent_vectors: bool,
    /// The lowest and the highest texel of a height map.
    pub heights: Option<[f32; 2]>,
    pub distances: SculptDistances,
    /// The distances that heights gave, if a vector map has replaced them.
    pub with_heights: Option<SculptDistances>,
    /// Shares of the texels that the islands cover.
    pub overlapped: f64,
    pub missed: f64,
}

/// Bakes `sculpt` onto the scene's base, or without one the scene's own relief.
pub(crate) fn bake(
    (scene, settings): (&Scene, &Settings),
    sculpt: Option<&SculptFile>,
    request: &BakeRequest,
    path: &Path,
    guard: &Guard,
) -> Result<BakeSummary> {
    let monitor = guard.monitor();
    // These say how a picture shows the surface, and would change how it is loaded and coloured.
    let settings = &settings.with_defaults(&[Key::level, Key::lod, Key::subdivide, Key::normals]);
    let scene = &scene.update(settings, monitor)?;
    resolve::check_copied_files(scene, settings)?;
    sculpt.map_or(Ok(()), |sculpt| resolve::check_copied_files(&sculpt.scene, &sculpt.settings))?;
    let mut folder = StagedFolder::new(path, guard)?;
    folder.check(SCENE)?;
    let surface = resolve::surface(scene, settings, settings.time).tessellated();
    let base = WrittenBase::new(scene, settings, &surface, request, &mut folder, monitor)?;
    if request.base_triangles.is_some() {
        warnings::of_bodies([surface.mesh().bodies, base.scene.base.mesh().bodies], monitor);
    }
    let map_size = request.map_size as usize;
    if base.tiles * map_size * map_size > MAX_TEXELS {
        let most = (MAX_TEXELS / base.tiles).isqrt();
        return Err(Error::setting(
            "map-size",
            format!("with {} UDIM tiles, the limit is {most}", base.tiles),
        ));
    }
    // Small maps hold less detail, and are quicker to measure.
    let samples = (base.tiles * map_size * map_size / 2).clamp(MAX_SAMPLES / 200, MAX_SAMPLES);
    let sculpt = &match sculpt {
        Some(file) => file.placed_round(&surface, samples, monitor)?,
        None => {
            let appearance = resolve::appearance(&surface, scene, settings);
            Sculpt::new(&surface, &appearance, DAffine3::from_scale(surface.scale), samples, monitor)?
        }
    };
    let bare = &SurfaceMesh::new(&resolve::surface(&base.scene, &base.settings, 0.0), samples, monitor)?;
    let gaps = sampled(bare, &sculpt.mesh, samples.min(5000));
    warnings::of_inputs(sculpt, &gaps, request.maps.as_deref().unwrap_or_default(), monitor);
    let job =
        Job { sculpt, base: &base, bare, reach: gaps.last().map_or(0.0, |gap| gap.0), map_size, monitor };

    let usual =
        [MapKind::Height, MapKind::Normal].into_iter().chain(sculpt.has_colors.then_some(MapKind::Color));
    let mut maps = request.maps.clone().unwrap_or_else(|| usual.collect());
    let mut summary = job.bake_into(&mut folder, &maps)?;
    let SculptDistances { from_sculpt, size, .. } = summary.distances;
    let texel = base.scene.base.mesh().length_of_uv_unit / map_size as f64;
    let has_missed = [from_sculpt.p99, from_sculpt.max]
        .into_iter()
        .zip(MISSED)
        .zip(BLURRED)
        .any(|((distance, share), texels)| distance > (share * size).max(texels * texel));
    if has_missed && request.maps.is_none() {
        maps[0] = MapKind::Vector;
        let mut other = StagedFolder::new(path, guard)?;
        base.write_to(&mut other)?;
        let with_vectors = job.bake_into(&mut other, &maps)?;
        let error = |summary: &BakeSummary| {
            let distances = summary.distances.larger();
            distances.p99 / MISSED[0] + distances.max / MISSED[1]
        };
        if error(&with_vectors) < CLEARLY_BETTER * error(&summary) {
            summary = BakeSummary { with_heights: Some(summary.distances), ..with_vectors };
            folder = other;
        }
    } else if has_missed && maps.contains(&MapKind::Height) && !maps.contains(&MapKind::Vector) {
        monitor.warn(
            "the heights miss a part of the sculpt; if that is an overhang, --bake-maps vector reaches it",
        );
    }
    warnings::of_texels(&summary, monitor);
    folder.commit().map(|()| summary)
}
