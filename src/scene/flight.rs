//! The camera's moves in a video.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::base::Form;
use super::camera::Camera;
use super::height_map::smoothstep;
use super::surface::Surface;
use crate::settings::CameraPath;

/// The dolly's first and last distance from the surface, next to the resting camera's.
const DOLLY: [f64; 2] = [6.0, 0.2];

/// The descent's first and last altitude, in radii.
const DESCENT: [f64; 2] = [5.0, 0.001];

/// How far the descent tilts up from looking straight down, in radians.
const LAST_TILT: f64 = 1.2;

impl Camera {
    /// This camera, in the space of the unturned object, at `progress` along a path. Past 1 it goes back.
    pub(super) fn flown(self, path: CameraPath, surface: &Surface, progress: f64) -> Self {
        if path == CameraPath::Turntable {
            return self;
        }
        let progress = 1.0 - (progress % 2.0 - 1.0).abs();
        // Equal ratios in equal times look like a steady speed.
        let between = |[first, last]: [f64; 2]| {
            first * (last / first).powf(0.5 * (progress + smoothstep(0.0, 1.0, progress)))
        };
        let site = surface.site_under(
            if surface.base.form == Form::Plane { self.target } else { self.eye } / surface.scale,
        );
        let ground = surface.point(&site, 0.0);
        if path == CameraPath::Dolly {
            let ground = ground * surface.scale;
            let eye = ground + (self.eye - ground) * between(DOLLY);
            let target = self.target.lerp(ground, progress);
            return Self { eye, target, ..self };
        }
        let up = site.direction.normalize_or(DVec3::Y);
        let eye = (ground + up * between(DESCENT) * surface.base.bounds.radius) * surface.scale;
        let north = DVec3::Y.reject_from_normalized(up).normalize_or(DVec3::NEG_Z);
        // Past the vertical the picture would turn over.
        let tilt = (LAST_TILT * smoothstep(0.15, 0.7, progress)).min(FRAC_PI_2 + up.y.asin() - 0.05);
        Self { eye, target: eye + north * tilt.sin() - up * tilt.cos(), ..self }
    }
}
