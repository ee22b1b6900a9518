//! An exported mesh.

use super::detail::warn_of_budget;
use super::{ExportDescription, ExportDetail, detail_rule, given_factors, surface, viewpoint};
use crate::monitor::Monitor;
use crate::refine::patches::DetailRule;
use crate::settings::Key;
use crate::settings::Lod;
use crate::surface::{BaseSurface, Subject};
use crate::{Error, Result, Scene, Settings};

/// The error that is aimed for by default, as a share of the model's longest side.
const DEFAULT_ERROR: f64 = 1e-3;

/// `as_seen` lets the camera choose the detail under `--lod screen`, which is otherwise only the default.
pub(crate) fn export(
    scene: &Scene,
    settings: &Settings,
    as_seen: bool,
    monitor: &Monitor,
) -> Result<ExportDescription> {
    check(scene, settings)?;
    super::terrain::check(scene, settings)?;
    let surface = surface(scene, settings, settings.time).tessellated();
    let usual_error = DEFAULT_ERROR * (surface.base.size() * surface.scale).max_element();
    let budget = settings.max_triangles.map(|budget| match settings.solid {
        // A solid's walls and base take a few of the triangles too.
        Some(_) => budget - (12.0 * f64::from(budget).sqrt()).min(0.75 * f64::from(budget)) as u32,
        None => budget,
    });
    let is_unchosen = settings.lod == Lod::Screen && !as_seen;
    let detail = if settings.max_error.is_some() || (is_unchosen && settings.subdivide.is_none()) {
        if settings.lod == Lod::Fixed || settings.subdivide.is_some() {
            monitor.warn("--max-error chooses the triangles, so --level and --subdivide do not count");
        }
        ExportDetail::WithinError {
            error: settings.max_error.unwrap_or(usual_error),
            is_promised: settings.max_error.is_some() || budget.is_none(),
            budget,
        }
    } else {
        let asked = detail_rule(scene, settings, settings.resolution);
        let rule = if is_unchosen { DetailRule::even(asked.subdivide) } else { asked };
        let rule = DetailRule { max_triangles: budget, cull: false, ..rule };
        warn_of_budget(&surface, &rule, monitor);
        ExportDetail::Levels(
            rule,
            Box::new(viewpoint(&surface, settings, settings.time, settings.resolution)),
        )
    };
    Ok(ExportDescription {
        surface,
        detail,
        usual_error,
        max_triangles: settings.max_triangles,
        solid: settings.solid,
        up: settings.up,
        unit: unit(scene, settings),
        materials: scene.materials.clone().into(),
        given_factors: given_factors(settings),
    })
}

/// The model's own, if its file states one and it keeps its size.
fn unit(scene: &Scene, settings: &Settings) -> &'static str {
    let is_resized = settings.size.is_some() || settings.scale != [1.0; 3];
    scene
        .sources
        .mesh
        .as_ref()
        .and_then(|mesh| mesh.facts.unit)
        .filter(|_| !is_resized)
        .unwrap_or("millimeter")
}

fn check(scene: &Scene, settings: &Settings) -> Result<()> {
    if settings.solid.is_some() && scene.base.traits().subject != Subject::Ground {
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
