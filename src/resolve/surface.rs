//! The displaced surface: its amount, how maps lie on it, and the technique that can show it.

use glam::{DVec3, Vec3Swizzles};

use super::dense_splits;
use super::layers::displacement;
use super::mapping::{mapping, repeat_width};
use super::terrain::{sea_level, true_amount};
use crate::monitor::Monitor;
use crate::settings::{Choice, Displace, Search, Technique, Up};
use crate::surface::base::BaseDefaults;
use crate::surface::technique::FallbackChain;
use crate::surface::{BaseSurface, Displacement, MapOrigin, ReliefNormals, Surface};
use crate::{Scene, Settings};

/// A formula's default amount, as a share of that of the large forms of noise on a built-in shape.
const FORMULA_AMOUNT: f64 = 0.25;
/// The densest mesh that the `vertex` technique may build. It takes about 700 MB.
const MAX_DENSE_TRIANGLES: u64 = 1 << 25;

pub(crate) fn surface(scene: &Scene, settings: &Settings, time: f64) -> Surface {
    let mapping = mapping(scene, settings);
    let displacement = displacement(scene, settings, time).flooded(sea_level(scene, settings));
    // Tessellation stands in for the reference until that has been traced.
    let mut technique =
        if settings.technique == Technique::Reference { Technique::Tessellation } else { settings.technique };
    while let Some((_, fallback)) = obstacle(technique, &displacement, scene, settings) {
        technique = fallback;
    }
    let scale = DVec3::from(settings.scale) * size_factor(scene, settings);
    let scale = match scene.file_up(settings) {
        Up::Auto | Up::Y => scale,
        Up::Z => scale.xzy(),
    };
    let cut_outs = scene.materials.has_cut_outs().then(|| scene.materials.clone().into());
    // A map's usual range is exact. Noise now and then leaves its own, so the underside goes by the wider one.
    let [lowest, _] = if displacement.sources().all(|source| source.map().is_some()) {
        displacement.usual_offsets()
    } else {
        displacement.marched_offsets()
    };
    let underside = solid_thickness(scene, settings, scale).map(|thickness| lowest - thickness / scale.y);
    let is_baked = settings.baked && scene.sources.mesh.is_some() && !displacement.is_zero();
    let normals = match displacement.materials_map() {
        _ if !is_baked => ReliefNormals::OnSmoothBase,
        Some(_) if !scene.materials.normals.is_empty() => ReliefNormals::FromNormalMap,
        _ => ReliefNormals::Geometric,
    };
    Surface {
        normals,
        cut_outs,
        underside,
        ..Surface::new(scene.base.clone().into(), displacement, mapping, technique, scale)
    }
}

/// How far a block's base lies under the lowest point of its top, in world space. A logo that has been cut out has lost
/// its black background, so it is as much thicker as it stood above that.
pub(super) fn solid_thickness(scene: &Scene, settings: &Settings, scale: DVec3) -> Option<f64> {
    let is_stencil = scene.sources.height_info().is_some_and(|info| info.is_stencil);
    let is_raised = is_stencil && settings.uses_map() && !settings.invert;
    let rise = if is_raised {
        amount(scene, settings).max(0.0) / size_factor(scene, settings) * scale.y
    } else {
        0.0
    };
    settings.solid.filter(|_| scene.base.has_rim()).map(|thickness| thickness + rise)
}

/// The factor by which `--size` scales the base. Dividing a length in the settings by it gives the base's own units.
pub(crate) fn size_factor(scene: &Scene, settings: &Settings) -> f64 {
    settings.size.map_or(1.0, |size| size / scene.longest_side())
}

/// The depth of the relief, in the units of the settings.
pub(crate) fn amount(scene: &Scene, settings: &Settings) -> f64 {
    let exaggerated = || Some(settings.exaggeration? * true_amount(scene, settings)?);
    settings.amount.or_else(exaggerated).unwrap_or_else(|| default_amount(scene, settings))
}

/// A depth of relief that reads well at first sight. A map that repeats is as much shallower as it is smaller.
pub(crate) fn default_amount(scene: &Scene, settings: &Settings) -> f64 {
    let [low, high] = scene.height_map.range;
    // Float maps are used as stored, in any range.
    let range = if scene.sources.is_stretched(settings) { 1.0 } else { f64::from(high - low).max(1.0) };
    let origin = MapOrigin {
        true_relief: scene.true_relief,
        is_in_material_set: scene.is_material_set,
        is_from_file: scene.has_height_file,
    };
    let noise = base_defaults(scene).noise_amount;
    let repeats = if settings.tile_size.is_some() {
        scene.longest_side() / repeat_width(scene, settings)
    } else {
        settings.tile
    };
    let on_the_base = match settings.displace {
        Displace::Texture | Displace::Both if settings.formula.is_some() => {
            (FORMULA_AMOUNT * noise).max(BaseDefaults::of_model(scene.base.mesh()).noise_amount)
        }
        Displace::Both if scene.has_vectors() => 1.0,
        Displace::Texture if scene.has_vectors() => repeats.max(1.0).recip(),
        Displace::Texture => scene.base.default_map_depth(origin) / range / repeats.max(1.0),
        Displace::Both => noise / 2.0,
        Displace::Noise | Displace::None => noise,
    };
    on_the_base * size_factor(scene, settings)
}

/// A further layer adds detail to a form that is there already, as relief on a model does.
fn base_defaults(scene: &Scene) -> BaseDefaults {
    if scene.is_further_layer() { BaseDefaults::of_model(scene.base.mesh()) } else { scene.base.defaults() }
}

pub(crate) fn noise_frequency(scene: &Scene, settings: &Settings) -> f64 {
    let on_the_base = base_defaults(scene).noise_frequency;
    settings.noise_frequency.unwrap_or(on_the_base / size_factor(scene, settings))
}

/// Why a technique cannot be used, and the one to try instead.
fn obstacle(
    technique: Technique,
    displacement: &Displacement,
    scene: &Scene,
    settings: &Settings,
) -> Option<(String, Technique)> {
    let has_height = !displacement.layers().is_empty();
    let dense_triangles =
        || (scene.base.mesh().triangles.len() as u64) << (2 * dense_splits(scene, settings));
    Some(match technique {
        Technique::Vertex if dense_triangles() > MAX_DENSE_TRIANGLES => {
            (format!("the mesh would have over {MAX_DENSE_TRIANGLES} triangles"), Technique::Occlusion)
        }
        Technique::Shell | Technique::Occlusion | Technique::Parallax if !has_height => {
            ("there is no height".into(), Technique::Normal)
        }
        Technique::Normal if !has_height && scene.materials.normals.is_empty() => {
            ("there is neither height nor a normal map".into(), Technique::Smooth)
        }
        Technique::Shell if settings.solid.is_some() && scene.base.has_rim() => {
            ("a block's walls lie outside the prisms".into(), Technique::Tessellation)
        }
        _ if FallbackChain::of(technique).casts_rays() && !displacement.is_height_field() => {
            ("it needs a height field, and cannot show a vector map".into(), Technique::Tessellation)
        }
        _ => return None,
    })
}

pub(super) fn warn_of_fallback(surface: &Surface, scene: &Scene, settings: &Settings, monitor: &Monitor) {
    if let Some((reason, _)) = obstacle(settings.technique, &surface.displacement, scene, settings) {
        let (asked, used) = (settings.technique.name(), surface.technique.name());
        monitor.warn(format_args!("--technique {asked} falls back to {used}, since {reason}"));
    }
    if settings.search == Search::Cone && surface.marches_rays() && !uses_cones(surface, settings) {
        monitor.warn("--search cone falls back to linear, since only a single height map has cones, and not noise, a formula or layers");
    }
}

pub(super) fn uses_cones(surface: &Surface, settings: &Settings) -> bool {
    settings.search == Search::Cone && surface.marches_rays() && surface.displacement.sole_map().is_some()
}
