//! How fine the triangles are.

use super::size_factor;
use crate::lod::DetailRule;
use crate::monitor::Monitor;
use crate::settings::Lod;
use crate::surface::{BaseSurface, Surface};
use crate::{Scene, Settings};

/// The level of `--lod fixed` without `--level`.
pub(crate) const DEFAULT_LEVEL: u32 = 32;
/// By default the mesh of `--technique vertex` has at most this many triangles, which is about tessellation's budget.
const DENSE_TRIANGLES: u32 = 1_400_000;
/// A prism takes the direction of displacement to change evenly over its patch. On a curved base or beside a hard edge
/// that holds only for small patches, so such a base is split into at least this many.
const FEWEST_CURVED_PRISMS: usize = 2048;
/// On a sphere it holds exactly, and the prisms need only be flat enough to hold little empty space.
const FEWEST_SPHERE_PRISMS: usize = 256;

pub(crate) fn detail_rule(scene: &Scene, settings: &Settings) -> DetailRule {
    let default_splits =
        if settings.lod == Lod::Distance { scene.base.defaults().distance_splits } else { 0 };
    DetailRule {
        lod: settings.lod,
        subdivide: given_splits(scene, settings).unwrap_or(default_splits),
        level: settings.level.unwrap_or(DEFAULT_LEVEL),
        // Only the GPU's tessellator has fractional spacing, so a frame adds this itself.
        fractional_level: None,
        distance_detail: settings.detail,
        edge_pixels: settings.edge_pixels,
        ladder_distance: settings
            .lod_distance
            .map_or(f64::INFINITY, |distance| distance / size_factor(scene, settings)),
        max_triangles: settings.max_triangles,
        cull: settings.cull,
    }
}

/// The splits of `--subdivide` that are still to be made. Loading may already have cut a part into even triangles, or
/// subdivided a coarse cage. If that made 16 triangles of each one in the file, it counts as two of the splits.
fn given_splits(scene: &Scene, settings: &Settings) -> Option<u32> {
    let evened = scene
        .prepared()
        .filter(|prepared| prepared.preparation.fineness.is_some() || prepared.smoothing.is_some());
    let growth =
        evened.map_or(1, |prepared| scene.base.mesh().triangles.len().div_ceil(prepared.shell.len()));
    settings.subdivide.map(|splits| splits.saturating_sub(growth.next_power_of_two().ilog2().div_ceil(2)))
}

pub(super) fn warn_of_budget(surface: &Surface, rule: &DetailRule, monitor: &Monitor) {
    let base_patches = (surface.mesh().triangles.len() as u64) << (2 * rule.subdivide);
    if rule.max_triangles.is_some_and(|budget| base_patches > budget.into()) {
        monitor.warn(format_args!("--max-triangles cannot go below the {base_patches} base patches"));
    }
}

/// How many times `--technique vertex` splits each base triangle in four.
pub(crate) fn dense_splits(scene: &Scene, settings: &Settings) -> u32 {
    splits_within_budget(scene, settings, splits_within(scene, DENSE_TRIANGLES))
}

/// The most splits that leave at most this many triangles.
fn splits_within(scene: &Scene, triangles: u32) -> u32 {
    (triangles as usize / scene.base.mesh().triangles.len()).max(1).ilog2() / 2
}

/// The splits of `--subdivide`, or else a default, as far as `--max-triangles` allows.
fn splits_within_budget(scene: &Scene, settings: &Settings, default: u32) -> u32 {
    let most = settings.max_triangles.map_or(u32::MAX, |budget| splits_within(scene, budget));
    given_splits(scene, settings).unwrap_or(default).min(most)
}

/// How many times `--technique shell` splits each base triangle in four.
pub(super) fn prism_splits(scene: &Scene, settings: &Settings) -> u32 {
    let traits = scene.base.traits();
    let mesh = scene.base.mesh();
    let fewest = match traits.is_flat {
        true if mesh.margins.is_none() => 1,
        _ if traits.fills_its_bounds => FEWEST_SPHERE_PRISMS,
        _ => FEWEST_CURVED_PRISMS,
    };
    let needed = fewest.div_ceil(mesh.triangles.len()).next_power_of_two().ilog2().div_ceil(2);
    splits_within_budget(scene, settings, needed)
}
