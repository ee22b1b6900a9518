//! The one distant light of `phong` and `pbr`, and how it shares the scene with the environment.

use glam::{DMat3, DVec3};

use super::environment::Environment;
use crate::asset::Shared;

/// The light stands in for the environment's brightest part, so the environment gives up this much.
const SHARE: f64 = 0.45;

/// A white matte surface that faces a light of strength 1 gives back this much, which makes up for that share.
const INTENSITY: f64 = 2.1;

pub(crate) struct Lighting {
    pub environment: Shared<Environment>,
    /// Toward the light, in the environment's space.
    pub direction: DVec3,
    /// What a white matte surface that faces the light gives back.
    pub color: DVec3,
    /// The tangent of half the light's width.
    pub spread: f64,
    /// The radius of the ground and the thickness of the air, whose sky then takes the environment's place.
    pub atmosphere: Option<[f64; 2]>,
    /// What the environment is multiplied by.
    pub environment_gain: f64,
    /// Into the space of the unturned, but scaled, object.
    pub object_from_environment: DMat3,
}

impl Lighting {
    /// `direction` is of unit length. A `strength` of 0 leaves the environment alone.
    pub fn new(
        environment: Shared<Environment>,
        direction: DVec3,
        strength: f64,
        object_from_environment: DMat3,
    ) -> Self {
        let tint = environment
            .harmonics
            .ambient(environment.brightest_direction())
            .normalize_or(DVec3::ONE.normalize());
        Self {
            direction,
            spread: 0.0,
            atmosphere: None,
            color: INTENSITY * strength * tint,
            environment_gain: environment.normalising_gain() * (1.0 - SHARE * strength.min(1.0)),
            object_from_environment,
            environment,
        }
    }

    /// Toward the light, in the space of a model that has this scale.
    pub fn in_model(&self, scale: DVec3) -> DVec3 {
        (self.object_from_environment * self.direction / scale).normalize()
    }
}
