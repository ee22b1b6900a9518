//! Bakes a folder that holds a base, its maps and a scene file that shows them.
//!
//! The base is written first and read back, and the maps are baked against that. The finished scene is read back too, and
//! measured. So the stated distances are those of the files themselves.

mod base;
mod files;

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::sculpt_file::SculptFile;
use crate::bake::distance::{MAX_SAMPLES, SculptDistances, sampled};
use crate::bake::{Atlas, BakedTile, MapKind, Matcher, Sculpt, SurfaceMesh, TileBaker};
use crate::disk::{Guard, StagedFolder};
use crate::formats::model::upright;
use crate::monitor::Monitor;
use crate::settings::{Assignments, BaseKind, Key, Up};
use crate::surface::BaseSurface;
use crate::{Error, Result, Scene, Settings, resolve};
use base::WrittenBase;
pub(crate) use base::{DEFAULT_TRIANGLES, MAX_UNWRAPPED};
pub(crate) use files::SCENE;

/// The range of a map's side, and the most texels that one map may have in all its tiles.
pub(crate) const MAP_SIZES: std::ops::RangeInclusive<i64> = 16..=8192;
const MAX_TEXELS: usize = 1 << 27;
/// A base is far from its sculpt where the distance is over this share of the sculpt's size.
const FAR: f64 = 0.1;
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
    pub base_kind: BaseKind,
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

struct Job<'a> {
    sculpt: &'a Sculpt,
    base: &'a WrittenBase,
    /// The base without relief.
    bare: &'a SurfaceMesh,
    /// About the furthest that the sculpt lies from it.
    reach: f64,
    map_size: usize,
    monitor: &'a Monitor,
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
    let far =
        gaps.iter().filter(|gap| gap.0 > FAR * sculpt.mesh.size()).count() as f64 / gaps.len().max(1) as f64;
    if far > NEGLIGIBLE && sculpt.mesh.is_exact() {
        monitor.warn(format_args!(
            "{} of the base lies further from the sculpt than a tenth of its size; check that both have the same \
             place and unit",
            percent(far)
        ));
    }
    if !sculpt.has_colors && request.maps.as_ref().is_some_and(|maps| maps.contains(&MapKind::Color)) {
        monitor.warn(
            "the colour map is plain, since the sculpt has only one colour; --color-map gives it a texture",
        );
    }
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
    warn_of_texels(&summary, monitor);
    folder.commit().map(|()| summary)
}

fn percent(share: f64) -> String {
    format!("{}%", super::numbers::three_digits(100.0 * share))
}

fn warn_of_texels(summary: &BakeSummary, monitor: &Monitor) {
    if summary.overlapped > NEGLIGIBLE {
        monitor.warn(format_args!(
            "the base's UVs overlap in {} of their texels, which show only the first face there; that is right \
             only where the sculpt is the same under both, as when it is mirrored",
            percent(summary.overlapped)
        ));
    }
    if summary.missed > NEGLIGIBLE {
        monitor.warn(format_args!(
            "no ray found the sculpt for {} of the texels, which are filled from their neighbours; the sculpt may \
             have holes there, face inward, or lie beside the base",
            percent(summary.missed)
        ));
    }
}

impl Job<'_> {
    /// Writes the maps and the scene file, and measures the result.
    fn bake_into(&self, folder: &mut StagedFolder, maps: &[MapKind]) -> Result<BakeSummary> {
        let &Self { sculpt, base, bare, map_size, monitor, .. } = self;
        let (surface, shaded) = base.for_baking(self.reach, monitor)?;
        let atlas = &Atlas::new(&surface.base, map_size, base.tiles > 1);
        let shaded_atlas = shaded.as_ref().map(|shaded| Atlas::new(shaded, map_size, base.tiles > 1));
        let tiles = atlas.tiles();
        let name = |kind, tile| files::map_name(kind, Some(tile).filter(|_| base.tiles > 1));
        maps.iter()
            .try_for_each(|&kind| tiles.iter().try_for_each(|&tile| folder.check(&name(kind, tile))))?;

        // All maps follow the vectors if there are any, except for heights, which can only follow straight lines.
        let has_vectors = maps.contains(&MapKind::Vector);
        let has_tangent_vectors = has_vectors && atlas.overlapped_share() > NEGLIGIBLE;
        let (straight, unfolded): (Vec<MapKind>, _) =
            maps.iter().partition(|&&kind| !has_vectors || kind == MapKind::Height);
        let mut counts = BakedTile::default();
        let mut heights = None;
        for kinds in [straight, unfolded].iter().filter(|kinds| !kinds.is_empty()) {
            let matcher = &match kinds.contains(&MapKind::Vector) {
                true => Matcher::unfolding(bare, sculpt.target(), monitor)?,
                false => Matcher::straight(bare, sculpt.target()),
            };
            let baker = TileBaker {
                kinds,
                sculpt,
                matcher,
                surface: &surface,
                atlas,
                shaded: shaded.as_ref().zip(shaded_atlas.as_ref()),
                object_axes: (!has_tangent_vectors).then(|| upright(base.settings.up).transpose()),
            };
            counts = BakedTile::default();
            for (index, &tile) in tiles.iter().enumerate() {
                let baked = baker.bake(tile, monitor, |share| (index as f64 + share) / tiles.len() as f64)?;
                counts.covered += baked.covered;
                counts.missed += baked.missed;
                for (&kind, map) in kinds.iter().zip(&baked.maps) {
                    if kind == MapKind::Height {
                        let widened =
                            |[low, high]: [f32; 2], texel: &glam::Vec3| [low.min(texel.x), high.max(texel.x)];
                        heights =
                            Some(map.texels.iter().fold(heights.unwrap_or([f32::MAX, f32::MIN]), widened));
                    }
                    let name = name(kind, tile);
                    folder.write(
                        &name,
                        &files::encoded(kind, map).map_err(|error| Error::write(name.as_ref(), error))?,
                    )?;
                }
            }
        }
        if counts.missed == counts.covered {
            let [base_size, sculpt_size] =
                [bare.size(), sculpt.mesh.size()].map(super::numbers::three_digits);
            let apart = super::numbers::three_digits(centre(bare).distance(centre(&sculpt.mesh)));
            return Err(Error::Limit(format!(
                "no ray from the base found the sculpt; the base is {base_size} across, the sculpt {sculpt_size}, and \
                 their centres are {apart} apart. Export both in the same place and unit"
            )));
        }

        let path = folder.write(SCENE, files::scene(base, maps, has_tangent_vectors).as_bytes())?;
        let mut settings = Settings::default();
        // What these files would be warned of has been said of their sources already.
        let scene = Scene::empty().open_files(
            &[path],
            &mut settings,
            &Assignments::default(),
            &Monitor::default(),
        )?;
        let displaced =
            SurfaceMesh::new(&resolve::surface(&scene, &settings, 0.0), bare.sample_count, monitor)?;
        Ok(BakeSummary {
            files: folder.names(),
            maps: maps.into(),
            triangles: base.triangles,
            base_kind: base.settings.base.unwrap_or(BaseKind::Flat),
            up: base.settings.up,
            has_new_uvs: base.has_new_uvs,
            tiles: base.tiles,
            has_tangent_vectors,
            heights,
            distances: SculptDistances::between(&displaced, &sculpt.mesh, monitor)?,
            with_heights: None,
            overlapped: atlas.overlapped_share(),
            missed: counts.missed as f64 / counts.covered as f64,
        })
    }
}

fn centre(mesh: &SurfaceMesh) -> DVec3 {
    mesh.bounds[0].midpoint(mesh.bounds[1])
}
