//! Where the camera stands, and what it sees at a time.

use glam::{DMat3, DVec3};

use crate::Settings;
use crate::camera::{Camera, FramedView, Framing, Motion, Viewpoint};
use crate::formula::Input;
use crate::settings::{CameraPath, Inset, Projection};
use crate::surface::{BaseSurface, Surface};

/// A floor shows only from above, so with one the direction toward the eye has at least this y.
const ABOVE_FLOOR: f64 = 0.36;
/// The shadow on a floor needs room in the picture, so the camera stands this many times as far back.
const ROOM_FOR_SHADOW: f64 = 1.28;
/// With a floor, the camera also aims lower, by this share of half the picture's height.
const LOWER_FOR_SHADOW: f64 = 0.08;
/// An orthographic view is framed as a perspective one from this many times as far, which looks the same.
const ORTHOGRAPHIC_DISTANCE: f64 = 1000.0;

/// Screen-space occlusion looks at most this share of the picture's height away, as `glsl/ao/common.glsl` has it.
const LONGEST_AO_REACH: f64 = 0.35;
/// An inset's guard band ends where its frame would be larger than this. Occlusion that is further away is then missed.
const LARGEST_INSET_FRAME: u32 = 4096;

/// In degrees a second.
fn spin(settings: &Settings) -> f64 {
    settings.spin.unwrap_or(0.0)
}

/// The settings' camera. An eye or a target that they leave open is chosen so that the whole object is in view.
pub(crate) fn camera(surface: &Surface, settings: &Settings, size: [u32; 2]) -> Camera {
    let from_file = |point: Option<[f64; 3]>| point.map(|point| DVec3::from(point) - surface.world_offset());
    let eye = from_file(settings.eye);
    let target = from_file(settings.target);
    let fov = settings.fov;
    if let (Some(eye), Some(target)) = (eye, target) {
        return Camera { eye, target, fov };
    }
    let usual = surface.base.defaults().toward_eye;
    let toward_eye = if settings.floor { usual.with_y(usual.y.max(ABOVE_FLOOR)) } else { usual }.normalize();
    let view = FramedView { toward_eye, fov, size, spins: spin(settings) != 0.0 };
    let half_height = (fov.to_radians() / 2.0).tan();
    let mut framing = match settings.projection {
        Projection::Perspective => Framing::new(surface, view),
        Projection::Orthographic => {
            let narrow_fov = 2.0 * (half_height / ORTHOGRAPHIC_DISTANCE).atan().to_degrees();
            let from_afar = Framing::new(surface, FramedView { fov: narrow_fov, ..view });
            Framing { distance: from_afar.distance / ORTHOGRAPHIC_DISTANCE, ..from_afar }
        }
    };
    if settings.floor {
        framing.target.y -= LOWER_FOR_SHADOW * framing.distance * half_height;
        framing.distance *= ROOM_FOR_SHADOW;
    }
    let target = target.unwrap_or(framing.target);
    Camera { eye: eye.unwrap_or(target + toward_eye * framing.distance), target, fov }
}

/// Undoes the object's spin about the vertical axis through its centre.
pub(crate) fn model_from_world(settings: &Settings, time: f64) -> DMat3 {
    DMat3::from_rotation_y(-(spin(settings) * time % 360.0).to_radians())
}

/// What the camera sees at a time, after the object's spin and the camera's flight.
pub(crate) fn viewpoint(surface: &Surface, settings: &Settings, time: f64, size: [u32; 2]) -> Viewpoint {
    let motion = Motion {
        model_from_world: model_from_world(settings, time),
        path: settings.camera,
        progress: time / settings.seconds,
        is_still: spin(settings) == 0.0
            && settings.layers().all(|layer| layer.drift == 0.0)
            && !surface.displacement.sources().any(|source| source.reads(&[Input::Time])),
        has_sky: settings.atmosphere > 0.0 && surface.base.planet_radius().is_some(),
    };
    let camera = camera(surface, settings, size);
    let viewpoint = Viewpoint::new(surface, camera, &motion, size);
    if settings.projection == Projection::Perspective {
        return viewpoint;
    }
    // An orthographic picture is as wide as a perspective one is at the target, or in a flight at the ground below.
    let distance = match settings.camera {
        CameraPath::Turntable => camera.eye.distance(camera.target),
        CameraPath::Dolly | CameraPath::Descent => viewpoint.altitude.abs() * surface.mean_scale(),
    };
    viewpoint.orthographic(surface, distance)
}

/// The viewpoint of an inset that is `side` pixels wide. It has a guard band all round, so that screen-space occlusion
/// still finds what lies within `ao_radius` of the pixels that are shown.
pub(super) fn magnified(
    whole: Viewpoint,
    Inset { centre, zoom }: Inset,
    side: u32,
    ao_radius: f64,
) -> Viewpoint {
    let nearest = whole.altitude.abs().max(whole.near) * whole.scale.min_element();
    let reach = (ao_radius / whole.width_at(nearest)).min(LONGEST_AO_REACH * f64::from(whole.size[1]));
    // Rounding keeps the size, and so the render targets and the temporal history, while the camera moves a little.
    let band = ((reach * zoom) as u32).next_multiple_of(32).min(LARGEST_INSET_FRAME.saturating_sub(side) / 2);
    whole.magnified(centre, zoom, side + 2 * band)
}
