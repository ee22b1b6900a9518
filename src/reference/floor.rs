//! The floor of a path-traced picture. Like that of `glsl/post/floor.glsl` it is a shadow catcher: it shows whatever lies
//! behind it, darkened by the share of its light that the object blocks.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use crate::lighting::environment::LUMINANCE;
use crate::lighting::importance::Importance;
use crate::lighting::light::Lighting;

pub(super) struct Floor {
    /// Its y in model space.
    level: f64,
    /// The environment by how much it lights level ground.
    sky: Importance,
    /// The share of the floor's light that comes from the added light.
    added_share: f64,
}

impl Floor {
    pub fn new(level: f64, lighting: &Lighting) -> Self {
        let sky = Importance::new(&lighting.environment.radiance, |up| up.max(0.0));
        let from_sky = lighting.environment_gain * sky.total() / PI;
        let added = lighting
            .added
            .as_ref()
            .map_or(0.0, |light| light.color.dot(LUMINANCE) * light.direction.y.max(0.0));
        Self { level, sky, added_share: added / (added + from_sky).max(f64::MIN_POSITIVE) }
    }

    /// Where a ray in model space meets the floor from above. A ray that `reaches_back` is an orthographic camera's,
    /// which may start under the floor.
    pub fn crossing(&self, start: DVec3, direction: DVec3, reaches_back: bool) -> Option<DVec3> {
        let meets = direction.y < 0.0 && (reaches_back || start.y > self.level);
        meets.then(|| start + direction * ((self.level - start.y) / direction.y))
    }

    /// A direction in the environment's space, as likely as it is to light the floor. All the numbers are in 0..1.
    pub fn toward_light(&self, lighting: &Lighting, choice: f64, random: DVec2) -> Option<DVec3> {
        match &lighting.added {
            Some(light) if choice < self.added_share => Some(light.point(random)),
            _ => self.sky.sample(random).map(|(direction, _)| direction),
        }
    }
}
