//! Resolves the environment, the lights and the atmosphere.

use std::sync::{Arc, LazyLock};

use glam::{DMat3, DVec3};

use super::look::has_material_maps;
use super::{model_from_world, shading, size_factor};
use crate::lighting::environment::Environment;
use crate::lighting::light::{Light, Lighting};
use crate::settings::{Projection, Shading, Sun, View};
use crate::surface::{BaseSurface, Surface};
use crate::{Scene, Settings};

/// The length of the added light's colour vector at strength 1.
const INTENSITY: f64 = 2.1;
/// Where the added light stands for the environment's brightest part, the environment keeps this share of its strength.
const FILL_SHARE: f64 = 0.55;

/// A planet's ground keeps at least this radius, however deep its relief is.
const SMALLEST_GROUND: f64 = 0.1;
/// The thinnest and the thickest atmosphere, in radii of the ground.
const AIR_THICKNESS: [f64; 2] = [1e-4, 4.0];

pub(super) fn given_light(settings: &Settings) -> Option<DVec3> {
    settings
        .sun
        .map(Sun::direction)
        .or(settings.light.map(|toward| DVec3::from(toward).normalize_or(DVec3::Y)))
}

/// The direction toward the light that is added to the environment, if there is one.
pub(super) fn added_direction(scene: &Scene, settings: &Settings) -> DVec3 {
    given_light(settings).unwrap_or_else(|| scene.environment.brightest_direction())
}

/// Whether there is a light beside the environment. `pbr` has one only if the user gives it, or as a planet's sun.
pub(super) fn adds_light(scene: &Scene, settings: &Settings) -> bool {
    shading(scene, settings) != Shading::Pbr
        || given_light(settings).is_some()
        || has_atmosphere(scene, settings)
}

/// The generated sky that goes with the added light, if any is to take the place of the scene's environment.
fn fill_sky(scene: &Scene, settings: &Settings) -> Option<Arc<Environment>> {
    static EVEN_SKY: LazyLock<Arc<Environment>> = LazyLock::new(|| Arc::new(Environment::even_sky()));
    static SUNLESS_SKY: LazyLock<Arc<Environment>> = LazyLock::new(|| Arc::new(Environment::sunless_sky()));
    if !scene.environment.has_built_in_sun {
        return None;
    }
    // A hillshade is read by its one light, so its sky must favour no direction.
    let is_lit_as_hillshade = settings.projection == Projection::Orthographic
        || (settings.material.is_none() && !has_material_maps(scene));
    let is_terrain = scene.base.defaults().suits_hillshade && scene.has_height_file;
    if is_terrain && is_lit_as_hillshade && given_light(settings).is_some() {
        return Some(EVEN_SKY.clone());
    }
    (shading(scene, settings) == Shading::Pbr).then(|| SUNLESS_SKY.clone())
}

pub(crate) fn lighting(scene: &Scene, settings: &Settings, time: f64) -> Lighting {
    let material = shading(scene, settings);
    let adds_light = adds_light(scene, settings);
    let strength = if adds_light && material != Shading::Ambient { settings.light_strength } else { 0.0 };
    let fill_sky = fill_sky(scene, settings).filter(|_| strength > 0.0);
    let is_dimmed = fill_sky.is_some() || material == Shading::Phong;
    let dimming = if is_dimmed { (1.0 - FILL_SHARE) * strength.min(1.0) } else { 0.0 };
    let environment = fill_sky.unwrap_or_else(|| scene.environment.clone());
    let environment_gain = environment.normalising_gain() * (1.0 - dimming);

    let spread = (settings.light_size.to_radians() / 2.0).tan();
    // A light of no strength still has a shadow to show, and an atmosphere needs its direction.
    let is_wanted = strength > 0.0
        || material != Shading::Pbr
        || settings.view == View::Shadow
        || has_atmosphere(scene, settings);
    let added = (adds_light && is_wanted).then(|| {
        Light::disc(added_direction(scene, settings), INTENSITY * strength * environment.tint, spread)
    });
    let has_lamps =
        material == Shading::Pbr && settings.view != View::Ambient && !has_atmosphere(scene, settings);
    let lamp = |(index, lamp): (usize, &Light)| {
        let color = lamp.color * environment_gain;
        let is_resized = index == 0 && added.is_none() && spread > 0.0;
        if is_resized { Light::disc(lamp.direction, color, spread) } else { lamp.with_color(color) }
    };
    Lighting {
        lamps: has_lamps.then(|| environment.lamps().list.iter().enumerate().map(lamp).collect()),
        added,
        environment: environment.into(),
        environment_gain,
        atmosphere: None,
        object_from_environment: model_from_world(settings, time)
            * DMat3::from_rotation_y(settings.environment_rotation.to_radians()),
    }
}

pub(super) fn has_atmosphere(scene: &Scene, settings: &Settings) -> bool {
    settings.atmosphere > 0.0 && scene.base.planet_radius().is_some()
}

/// The radius of the ground and the thickness of the air, in model space.
pub(super) fn atmosphere(surface: &Surface, scene: &Scene, settings: &Settings) -> Option<[f64; 2]> {
    let is_shown = has_atmosphere(scene, settings)
        && settings.view == View::Lit
        && shading(scene, settings) != Shading::Ambient;
    let ground = (1.0 + surface.displacement.usual_offsets()[0]).max(SMALLEST_GROUND);
    let [thinnest, thickest] = AIR_THICKNESS.map(|radii| radii * ground);
    is_shown.then(|| [ground, (settings.atmosphere / size_factor(scene, settings)).clamp(thinnest, thickest)])
}
