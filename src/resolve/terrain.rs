//! Resolves the settings that are in elevations, or relative to true scale.

use super::size_factor;
use crate::settings::{Displace, Key};
use crate::surface::{BaseSurface, Displacement};
use crate::{Error, Result, Scene, Settings};

/// The sea lies this much above its elevation, so that ground which is exactly level with it is under water.
const SEA_MARGIN: f64 = 1e-5;

/// The elevations at heights of 0 and 1, in the map's unit, if the height map has one and alone gives the relief.
pub(crate) fn elevations(scene: &Scene, settings: &Settings) -> Option<[f64; 2]> {
    let terrain = scene
        .sources
        .terrain(settings)
        .filter(|_| settings.displace == Displace::Texture && settings.uses_map())?;
    let [low, high] = terrain.range;
    (high > low).then_some(if settings.invert { [high, low] } else { [low, high] })
}

/// The level that the user means by a height of the whole stack of layers: an elevation if the first layer has those, and
/// otherwise that layer's own height.
pub(super) fn level_at(displacement: &Displacement, scene: &Scene, settings: &Settings, height: f64) -> f64 {
    let first_amount = displacement.layers().first().map_or(0.0, |first| first.layer.amount);
    let stretch = if first_amount == 0.0 { 1.0 } else { displacement.amount / first_amount };
    let own = displacement.midlevel + (height - displacement.midlevel) * stretch;
    elevations(scene, settings).map_or(own, |[low, high]| low + (high - low) * own)
}

/// The sea level as a height.
pub(super) fn sea_level(scene: &Scene, settings: &Settings) -> Option<f64> {
    let level = settings.sea_level?;
    Some(elevations(scene, settings).map_or(level, |[low, high]| (level - low) / (high - low) + SEA_MARGIN))
}

/// The amount that gives true scale, in the units of the settings.
pub(crate) fn true_amount(scene: &Scene, settings: &Settings) -> Option<f64> {
    let terrain = scene.sources.terrain(settings).filter(|_| settings.formula.is_none())?;
    let [low, high] = terrain.range;
    let width = scene.base.traits().has_map_scale.then(|| super::mapping::repeat_width(scene, settings))?;
    Some(terrain.unit * (high - low) / terrain.extent?.x * width * size_factor(scene, settings))
}

/// How many times higher than true scale the relief is. Any stretch by `--scale` counts too.
#[cfg(any(test, feature = "cli"))]
pub(crate) fn exaggeration(scene: &Scene, settings: &Settings) -> Option<f64> {
    let true_amount = true_amount(scene, settings)
        .filter(|&amount| amount > 0.0 && settings.displace == Displace::Texture)?;
    let stretch = super::surface(scene, settings, 0.0).vertical_exaggeration();
    Some(super::amount(scene, settings) / true_amount * stretch)
}

/// Refuses `--exaggeration` where true scale is not known.
pub(super) fn check(scene: &Scene, settings: &Settings) -> Result<()> {
    if settings.exaggeration.is_some() && true_amount(scene, settings).is_none() {
        let reason = "it needs a height map whose cell size is known, on a plane or a sphere; give --cell-size, or use --amount";
        return Err(Error::setting(Key::exaggeration, reason));
    }
    Ok(())
}
