//! The description of an exported mesh: its surface, and how its triangles are chosen.

use super::mapping::repeat_width;
use super::{ExportDescription, ExportDetail, detail_rule, given_factors, surface, viewpoint};
use crate::lod::DetailRule;
use crate::settings::Key;
use crate::settings::Lod;
use crate::surface::{BaseSurface, Surface};
use crate::{Error, Result, Scene, Settings};

/// The error that is aimed for by default, as a share of the model's longest side.
const USUAL_ERROR: f64 = 1e-3;
/// That would flatten a shallow pattern on a large part, so the error is also held to this share of each layer's depth.
const SHARE_OF_DEPTH: f64 = 0.2;
/// And so that small lettering stays legible, to this share of the width of a map that is laid only once.
const SHARE_OF_LOGO: f64 = 0.005;
/// It never falls below this share of the longest side, since a curved base alone would then need millions of triangles.
const LEAST_ERROR: f64 = 1e-4;
/// No mesh is refined past this many triangles only to be decimated, which holds it all in memory.
const MAX_DECIMATED: u32 = 4_000_000;
/// A mesh that is to be decimated is first given this many times its budget, on top of its base triangles.
const DECIMATED_BUDGETS: u32 = 3;
/// A block's rim grows with the square root of its triangles. Its walls and base are given this many times that root.
const WALL_TRIANGLES_PER_ROOT: f64 = 12.0;
/// The largest share of the budget that a block's walls and base may take.
const MAX_WALL_SHARE: f64 = 0.75;

pub(crate) fn export(scene: &Scene, settings: &Settings) -> Result<ExportDescription> {
    super::mesh_file::check_shaping_files(scene, settings)?;
    check(scene, settings)?;
    super::terrain::check(scene, settings)?;
    super::faces::check_points(scene, settings)?;
    let surface = surface(scene, settings, settings.time).tessellated();
    let size = (surface.base.size() * surface.scale).max_element();
    let base_triangles = surface.mesh().triangles.len() as u32;
    let budget = settings.max_triangles.map(|budget| surface_budget(budget, surface.base.rim(), settings));
    // `--lod screen` is the default, and asks for a picture's triangles only if the user has given it.
    let is_unchosen = settings.lod == Lod::Screen && !settings.as_seen;
    let detail = if settings.max_error.is_some() || (is_unchosen && settings.subdivide.is_none()) {
        let error = settings.max_error.unwrap_or_else(|| default_error(scene, settings, &surface, size));
        if surface.is_broken_everywhere(error) {
            let reason = "a formula jumps almost everywhere, as a hash does, so no mesh can follow it; use noise(p), or a --level";
            return Err(Error::setting(Key::formula, reason));
        }
        ExportDetail::WithinError {
            error,
            is_promised: settings.max_error.is_some() || budget.is_none(),
            budget: budget.map(|budget| refining_budget(budget, base_triangles)),
        }
    } else {
        let asked = detail_rule(scene, settings);
        let rule = if is_unchosen { DetailRule::even(asked.subdivide) } else { asked };
        // Each split makes four triangles of one.
        let most_splits = budget.map_or(u32::MAX, |budget| (budget / base_triangles).max(1).ilog2() / 2);
        let subdivide = rule.subdivide.min(most_splits);
        let rule = DetailRule { subdivide, max_triangles: budget, cull: false, ..rule };
        ExportDetail::Levels(
            rule,
            Box::new(viewpoint(&surface, settings, settings.time, settings.resolution)),
        )
    };
    Ok(ExportDescription {
        solid: super::surface::solid_thickness(scene, settings, surface.scale),
        surface,
        detail,
        layer_numbers: (1..)
            .zip(settings.layers())
            .filter(|(_, layer)| layer.has_relief())
            .map(|(number, _)| number)
            .collect(),
        usual_error: USUAL_ERROR * size,
        max_triangles: settings.max_triangles,
        has_walls: has_walls(scene),
        min_wall: settings.min_wall,
        kept_holes: scene
            .prepared()
            .filter(|prepared| prepared.preparation.kept.iter().any(|kept| kept.holes))
            .map_or(0, |prepared| prepared.shell.holes().count),
        up: settings.up,
        unit_factor: 1.0,
        slopes_in_normal_maps: Vec::new(),
        paint: None,
        wall_material: 0,
        materials: scene.materials.clone().into(),
        given_factors: given_factors(settings),
    })
}

fn default_error(scene: &Scene, settings: &Settings, surface: &Surface, size: f64) -> f64 {
    let least = LEAST_ERROR * size;
    // A layer that even the least error would flatten is not worth any triangles.
    let depths = surface.layer_depths().filter(|&depth| !may_flatten(least, depth));
    let logos = scene.layers_with_relief(settings).filter(|(_, layer)| layer.uses_map() && !layer.repeat);
    let for_logos =
        logos.map(|(scene, layer)| SHARE_OF_LOGO * repeat_width(scene, &layer) * surface.mean_scale());
    depths.map(|depth| SHARE_OF_DEPTH * depth).chain(for_logos).fold(USUAL_ERROR * size, f64::min).max(least)
}

/// Whether a plane through the middle of relief of this depth is within the error.
fn may_flatten(error: f64, depth: f64) -> bool {
    depth <= 2.0 * error
}

impl ExportDescription {
    /// The depth of the shallowest layer, if the allowed error is so large that the mesh need not show it.
    pub fn flattened_depth(&self) -> Option<f64> {
        let ExportDetail::WithinError { error, .. } = self.detail else { return None };
        self.surface.layer_depths().filter(|&depth| may_flatten(error, depth)).reduce(f64::min)
    }
}

/// Whether an export's walls can be measured. A vector map may move the two sides of one past each other.
pub(super) fn has_walls(scene: &Scene) -> bool {
    scene.prepared().is_some() && scene.base.mesh().is_solid && !scene.has_vectors()
}

/// The share of `--max-triangles` for the surface itself. What a solid's walls and base take is estimated here, and
/// the export decimates the mesh if they take more.
fn surface_budget(budget: u32, rim: &[[bool; 3]], settings: &Settings) -> u32 {
    if settings.solid.is_none() {
        return budget;
    }
    // An outline that a terrain is cut to has edges of its own, and each takes three triangles.
    let for_outline =
        3.0 * rim.as_flattened().iter().filter(|is_open| **is_open).count().saturating_sub(4) as f64;
    let for_walls = WALL_TRIANGLES_PER_ROOT * f64::from(budget).sqrt() + for_outline;
    budget - for_walls.min(MAX_WALL_SHARE * f64::from(budget)) as u32
}

/// How many triangles refinement may make. Where the base alone would take over half the budget, too few would be left
/// for the relief. The mesh is then refined past the budget, and the export decimates it to fit.
fn refining_budget(budget: u32, base_triangles: u32) -> u32 {
    if base_triangles <= budget / 2 {
        return budget;
    }
    budget.saturating_mul(DECIMATED_BUDGETS).saturating_add(base_triangles).min(MAX_DECIMATED).max(budget)
}

fn check(scene: &Scene, settings: &Settings) -> Result<()> {
    if settings.solid.is_some() && !scene.base.has_rim() {
        return Err(Error::setting(
            Key::solid,
            "only a plane gets walls and a base; use --shape plane, or leave it out",
        ));
    }
    if settings.compare.is_some() {
        return Err(Error::setting(Key::compare, "a mesh holds one value; export each by itself"));
    }
    Ok(())
}
