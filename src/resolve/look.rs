//! Resolves the material, the colours and the exposure.

use glam::dvec2;

use super::Appearance;
use super::light::{given_light, has_atmosphere};
use super::surface::uses_cones;
use super::terrain::level_at;
use crate::asset::material::Materials;
use crate::lighting::ramp::ColorRamp;
use crate::settings::{Displace, Normals, Ramp, Shading};
use crate::surface::{BaseSurface, Surface};
use crate::{Scene, Settings};

const MIDDLE_GREY: f64 = 0.18;
/// The default exposure lifts a dark colour map by this share of the stops that it lies below middle grey.
const EXPOSURE_SHARE: f64 = 0.6;
/// The default exposure is at most this many stops, so that a black material still looks black.
const MAX_EXPOSURE: f64 = 1.25;

pub(crate) fn appearance(surface: &Surface, scene: &Scene, settings: &Settings) -> Appearance {
    let level_at = |height| level_at(&surface.displacement, scene, settings, height);
    let usual_levels = surface.displacement.usual_heights().map(level_at);
    Appearance {
        materials: scene.materials.clone().into(),
        shading: shading(scene, settings),
        given_factors: given_factors(settings),
        ramp: match settings.own_ramp() {
            Some(stops) => ColorRamp::own(stops, usual_levels),
            None => ColorRamp::named(ramp(scene, settings)),
        },
        contours: settings.contours.map(|step| dvec2(level_at(1.0) - level_at(0.0), level_at(0.0)) / step),
        ramp_wins: settings.own_ramp().is_some() || settings.ramp.is_some_and(|ramp| ramp != Ramp::Off),
        has_overlay: scene.sources.has_overlay(),
        normals: settings.normals,
        marks_back_faces: settings.backfaces,
        marks_kept_faces: false,
        shows_normal_maps: true,
        steps: settings.steps,
        uses_cones: uses_cones(surface, settings),
        refine: settings.refine,
    }
}

/// The roughness and the metalness that the user gave, which replace those of every material.
pub(crate) fn given_factors(settings: &Settings) -> [Option<f32>; 2] {
    [settings.roughness, settings.metalness].map(|given| given.map(|factor| factor as f32))
}

/// Whether there are maps that call for physically based shading. An overlay, such as a route on a terrain, does not.
pub(super) fn has_material_maps(scene: &Scene) -> bool {
    let Materials { normals, orms, .. } = &*scene.materials;
    if scene.sources.has_overlay() {
        !(normals.is_empty() && orms.is_empty())
    } else {
        scene.materials.has_maps()
    }
}

/// The default is `ambient`, the classic demo, unless the maps or some setting need a real light to show.
pub(crate) fn shading(scene: &Scene, settings: &Settings) -> Shading {
    let needs_light = given_light(settings).is_some()
        || settings.light_size > 0.0
        || (settings.sea_level.is_some() && settings.layers().any(Settings::has_relief))
        || has_atmosphere(scene, settings);
    settings.material.unwrap_or(if has_material_maps(scene) || needs_light {
        Shading::Pbr
    } else {
        Shading::Ambient
    })
}

pub(crate) fn ramp(scene: &Scene, settings: &Settings) -> Ramp {
    let is_artwork = scene.sources.height_info().is_some_and(|info| info.is_artwork);
    settings.ramp.unwrap_or(match settings.displace {
        // A face with a flat normal must have one colour, and vectors have no height to colour by.
        _ if settings.normals == Normals::Flat || scene.has_vectors() => Ramp::Off,
        _ if !settings.has_relief() => Ramp::Off,
        Displace::Texture if scene.is_material_set || is_artwork => Ramp::Off,
        Displace::Texture if scene.has_height_file => scene.base.defaults().elevation_ramp,
        _ => scene.base.defaults().pattern_ramp,
    })
}

/// The exposure in stops. By default a dark colour map is lifted part of the way to middle grey.
pub(crate) fn exposure(scene: &Scene, settings: &Settings) -> f64 {
    settings.exposure.unwrap_or_else(|| {
        scene
            .materials
            .mean_albedo
            .filter(|_| !scene.sources.has_overlay())
            .map_or(0.0, |albedo| (EXPOSURE_SHARE * (MIDDLE_GREY / albedo).log2()).clamp(0.0, MAX_EXPOSURE))
    })
}
