//! The default camera of a composed picture. It is the same for all compared values, and leaves room for the text.

use glam::DVec3;

use super::layout::Arrangement;
use super::resolved_camera;
use super::text_metrics::TextMetrics;
use crate::camera::Camera;
use crate::monitor::Monitor;
use crate::settings::{Key, Ramp};
use crate::{Result, Scene, Settings, resolve};

/// When one of these settings is compared, each value keeps its own camera.
const FRAMED_SEPARATELY: [Key; 7] =
    [Key::shape, Key::mesh, Key::size, Key::eye, Key::target, Key::fov, Key::scale];

/// The object keeps at least this share of a frame's height, however much text there is.
const MIN_FREE_SHARE: f64 = 0.4;

pub(crate) fn shares_camera(settings: &Settings) -> bool {
    settings.comparisons().all(|comparison| !FRAMED_SEPARATELY.contains(&comparison.setting))
}

/// The default camera frames the relief, which may differ between values or keys. The one furthest back shows them all.
pub(super) fn furthest(cameras: impl IntoIterator<Item = Camera>) -> Camera {
    let distance = |camera: &Camera| camera.eye.distance(camera.target);
    cameras
        .into_iter()
        .max_by(|a, b| distance(a).total_cmp(&distance(b)))
        .expect("there is at least one camera")
}

/// The one camera that all values of a picture of this size are seen through.
pub(crate) fn shared_camera(
    scene: &Scene,
    at_hand: &[Scene],
    settings: &Settings,
    time: f64,
    arrangement: Arrangement,
    size: [u32; 2],
) -> Result<Camera> {
    let frame = FrameShape::new(settings, arrangement, size);
    let camera = |variant: &Settings| {
        let scene = scene.nearest(at_hand, variant).update(variant, &Monitor::default())?;
        Ok(frame.camera(&scene, variant, time))
    };
    Ok(furthest(settings.variants()?.iter().map(camera).collect::<Result<Vec<_>>>()?))
}

/// Gives each value its camera, and all of them one exposure. Flat and smooth normals also get one ramp.
pub(crate) fn frame_variants(
    scenes: &[Scene],
    variants: &mut [Settings],
    settings: &Settings,
    time: f64,
    frame: FrameShape,
) {
    if settings.compare.is_none() && frame.text == [0.0; 2] {
        return;
    }
    let mut cameras: Vec<Camera> =
        scenes.iter().zip(&*variants).map(|(scene, variant)| frame.camera(scene, variant, time)).collect();
    if shares_camera(settings) {
        let shared = furthest(cameras.iter().copied());
        cameras.fill(shared);
    }
    let exposure = scenes.iter().map(|scene| resolve::exposure(scene, settings)).fold(f64::MAX, f64::min);
    let compares_normals = settings.comparisons().any(|comparison| comparison.setting == Key::normals);
    for (variant, camera) in variants.iter_mut().zip(cameras) {
        // Flat normals have no ramp by default, and a change of colour would hide what is being compared.
        if compares_normals && variant.own_ramp().is_none() {
            variant.ramp.get_or_insert(Ramp::Off);
        }
        variant.eye = Some(camera.eye.into());
        variant.target = Some(camera.target.into());
        variant.exposure.get_or_insert(exposure);
    }
}

/// The shares of a frame's width between which the object lies, judged by its bounding ball.
pub(crate) fn object_span(scene: &Scene, settings: &Settings, time: f64, size: [u32; 2]) -> [f64; 2] {
    /// Bands that are narrower than this between them would have no room for their labels.
    const MIN_SPAN: f64 = 0.3;
    let surface = resolve::surface(scene, settings, time);
    let viewpoint = resolve::viewpoint(&surface, settings, time, size);
    let centre = viewpoint.view_from_model * (surface.usual_bounds().centre - viewpoint.eye);
    let radius = surface.in_world(surface.usual_bounds()).radius;
    let width = viewpoint.width_at(-centre.z) * f64::from(size[0]);
    if -centre.z <= radius {
        return [0.0, 1.0];
    }
    let half_span = (radius / width).max(MIN_SPAN / 2.0);
    let middle = (0.5 + centre.x / width).clamp(0.0, 1.0);
    [(middle - half_span).max(0.0), (middle + half_span).min(1.0)]
}

/// What the default camera has to fit.
#[derive(Clone, Copy)]
pub(crate) struct FrameShape {
    pub size: [u32; 2],
    /// The shares of the height that text takes, at the top and at the bottom.
    pub text: [f64; 2],
}

impl FrameShape {
    /// The frame of each panel, in a picture of this size.
    pub fn new(settings: &Settings, arrangement: Arrangement, picture: [u32; 2]) -> Self {
        let size = arrangement.frame_size(settings, picture);
        let strips = TextMetrics::new(settings, picture, size).strips(settings);
        Self { size, text: strips.map(|pixels| f64::from(pixels) / f64::from(size[1])) }
    }

    pub fn without_text(size: [u32; 2]) -> Self {
        Self { size, text: [0.0; 2] }
    }

    /// The settings' camera. If it is wholly automatic, it fits the object between the strips of text.
    fn camera(self, scene: &Scene, settings: &Settings, time: f64) -> Camera {
        let [top, bottom] = self.text;
        if settings.eye.is_some() || settings.target.is_some() || top + bottom == 0.0 {
            return resolved_camera(scene, settings, time, self.size);
        }
        let free = (1.0 - top - bottom).max(MIN_FREE_SHARE);
        let half_height = (settings.fov.to_radians() / 2.0).tan();
        let narrower = Settings { fov: 2.0 * (free * half_height).atan().to_degrees(), ..settings.clone() };
        let rows = (free * f64::from(self.size[1])).round().max(1.0) as u32;
        let Camera { eye, target, .. } = resolved_camera(scene, &narrower, time, [self.size[0], rows]);
        // Raising the camera lowers the object in the picture.
        let up = DVec3::Y.reject_from(target - eye).normalize_or_zero();
        let lift = up * (top - bottom) / (top + bottom) * (1.0 - free) * half_height * eye.distance(target);
        Camera { eye: eye + lift, target: target + lift, fov: settings.fov }
    }
}
