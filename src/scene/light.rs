//! The one distant light of `phong` and `pbr`, and how it shares the scene with the environment.

use glam::{DMat3, DVec3};

use super::Scene;
use super::camera::model_from_world;
use crate::Settings;
use crate::settings::Shading;

/// The light stands in for the environment's brightest part, so the environment gives up this much.
const SHARE: f64 = 0.45;

pub(crate) struct Light {
    /// Toward the light, in the environment's space.
    pub direction: DVec3,
    /// What a white matte surface that faces the light gives back.
    pub color: DVec3,
    /// What the environment is multiplied by.
    pub environment_gain: f64,
    /// Into the space of the unturned, but scaled, object.
    pub object_from_environment: DMat3,
}

impl Light {
    pub fn new(scene: &Scene, settings: &Settings, time: f64) -> Self {
        let (harmonics, gain) = (&scene.environment.harmonics, scene.environment.normalising_gain());
        let strength =
            if scene.shading(settings) == Shading::Ambient { 0.0 } else { settings.light_strength };
        let brightest = scene.environment.brightest_direction();
        let tint = harmonics.ambient(brightest).normalize_or(DVec3::ONE.normalize());
        Self {
            direction: settings.light.map_or(brightest, |toward| DVec3::from(toward).normalize_or(DVec3::Y)),
            color: 2.1 * strength * tint,
            environment_gain: gain * (1.0 - SHARE * strength.min(1.0)),
            object_from_environment: model_from_world(settings, time)
                * DMat3::from_rotation_y(settings.environment_rotation.to_radians()),
        }
    }
}
