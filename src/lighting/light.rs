//! The distant lights of the `phong` and `pbr` materials, and the environment round them.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::environment::Environment;
use super::harmonics::Harmonics;
use super::lamps::{MAX_LAMPS, disc_radius};
use crate::asset::Shared;
use crate::camera::Viewpoint;

/// The environment's lamps, and one light that is no part of it.
pub(crate) const MAX_LIGHTS: usize = MAX_LAMPS + 1;

/// A light so far away that it has only a direction and an angular size.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Light {
    /// The unit vector toward the light, in the environment's space.
    pub direction: DVec3,
    /// The radiance that a white matte surface reflects when it faces the light.
    pub color: DVec3,
    /// The tangent of the light's angular radius, which sets the softness of shadows.
    pub spread: f64,
    /// For a lamp, points that each stand for an equal share of its luminance. Any run of them is a compact part of it.
    shape: Arc<[LampPoint]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LampPoint {
    pub direction: DVec3,
    /// Its colour, at a luminance of 1.
    pub tint: DVec3,
}

impl LampPoint {
    pub fn mean(points: &[Self]) -> Self {
        Self {
            direction: points.iter().map(|point| point.direction).sum::<DVec3>().normalize_or(DVec3::Y),
            tint: points.iter().map(|point| point.tint).sum::<DVec3>() / points.len() as f64,
        }
    }
}

impl Light {
    /// An even disc. `direction` must have unit length.
    pub fn disc(direction: DVec3, color: DVec3, spread: f64) -> Self {
        Self { direction, color, spread, shape: Arc::default() }
    }

    pub(super) fn lamp(color: DVec3, shape: Vec<LampPoint>, least_radius: f64) -> Self {
        let direction = LampPoint::mean(&shape).direction;
        let spread = disc_radius(&shape, direction).max(least_radius).tan();
        Self { direction, color, spread, shape: shape.into() }
    }

    pub fn with_color(&self, color: DVec3) -> Self {
        Self { color, ..self.clone() }
    }

    /// The direction toward a point of its disc. `random` is in 0..1.
    pub fn point(&self, random: DVec2) -> DVec3 {
        let (across, down) = self.direction.any_orthonormal_pair();
        let on_disc = self.spread * random.y.sqrt() * DVec2::from_angle(TAU * random.x);
        (self.direction + across * on_disc.x + down * on_disc.y).normalize()
    }

    /// Whether it was taken from an environment, and can be cut into parts.
    pub fn is_lamp(&self) -> bool {
        !self.shape.is_empty()
    }

    /// Cuts it into `count` discs of equal luminance, each with its share of the red, the green and the blue. Only a lamp
    /// can have more than one, and `count` must be a small power of two.
    pub fn parts(&self, count: usize) -> Vec<(Self, DVec3)> {
        if count == 1 {
            return vec![(self.clone(), DVec3::ONE)];
        }
        let whole = LampPoint::mean(&self.shape).tint.max(DVec3::splat(f64::MIN_POSITIVE));
        let least = self.spread / (self.shape.len() as f64).sqrt();
        let part = |points: &[LampPoint]| {
            let LampPoint { direction, tint } = LampPoint::mean(points);
            let share = tint / whole / count as f64;
            (
                Self::disc(direction, self.color * share, disc_radius(points, direction).tan().max(least)),
                share,
            )
        };
        self.shape.chunks(self.shape.len() / count).map(part).collect()
    }
}

/// All that lights a scene.
#[derive(Clone, PartialEq)]
pub(crate) struct Lighting {
    pub environment: Shared<Environment>,
    /// The factor that the environment's radiance is multiplied by.
    pub environment_gain: f64,
    /// A light that is no part of the environment.
    pub added: Option<Light>,
    /// The environment's lamps at that gain, if they are drawn apart from the rest of it.
    pub lamps: Option<Vec<Light>>,
    /// The planet's radius and the atmosphere's thickness. If set, the atmosphere's sky replaces the environment.
    pub atmosphere: Option<[f64; 2]>,
    /// Rotates from the environment's space to the object's, where the object is scaled but not yet rotated.
    pub object_from_environment: DMat3,
}

impl Lighting {
    /// The key light first, and then the fill lights.
    pub fn lights(&self) -> impl Iterator<Item = &Light> {
        self.added.iter().chain(self.lamps.iter().flatten())
    }

    /// The light whose shadow is shown alone and is measured. If there is none, it is a dark one where the environment
    /// is brightest.
    pub fn key_light(&self) -> Light {
        let dark = || Light::disc(self.environment.brightest_direction(), DVec3::ZERO, 0.0);
        self.lights().next().cloned().unwrap_or_else(dark)
    }

    /// The harmonics of all that is not among [`Self::lights`].
    pub fn harmonics(&self) -> &Harmonics {
        if self.lamps.is_some() { &self.environment.lamps().harmonics } else { &self.environment.harmonics }
    }

    pub fn view_from_environment(&self, viewpoint: &Viewpoint) -> DMat3 {
        viewpoint.view_from_model
            * DMat3::from_diagonal(viewpoint.scale.recip())
            * self.object_from_environment
    }

    /// The direction toward a light in model space, before the model is scaled by `scale`.
    pub fn in_model(&self, light: &Light, scale: DVec3) -> DVec3 {
        (self.object_from_environment * light.direction / scale).normalize()
    }
}
