//! Converts between the window's pixels and model space.

use glam::{DMat4, DVec2, DVec3};

use super::State;
use crate::camera::Viewpoint;

/// The window's pixels count downward, and a viewpoint's places upward.
const UPWARD: DVec2 = DVec2::new(1.0, -1.0);

pub(super) struct PictureInWindow {
    viewpoint: Viewpoint,
    clip_from_model: DMat4,
    centre: DVec2,
    size: DVec2,
}

impl State {
    pub(super) fn picture_in_window(&self) -> PictureInWindow {
        let picture = self.window_layout.picture_place(self.settings.ui, self.has_cells());
        let [corner, size] = [picture.corner, picture.size].map(|pair| DVec2::from(pair.map(f64::from)));
        let viewpoint = self.viewpoint(&self.settings);
        let clip_from_model = viewpoint.clip_from_view() * viewpoint.view_from(DVec3::ZERO);
        PictureInWindow { viewpoint, clip_from_model, centre: corner + size / 2.0, size }
    }
}

impl PictureInWindow {
    /// The start and the direction of the ray through a pixel, unless that is outside the picture.
    pub fn ray_through(&self, pixel: DVec2) -> Option<(DVec3, DVec3)> {
        let place = Some(pixel - self.centre).filter(|place| place.abs().cmplt(self.size / 2.0).all())?;
        Some(self.viewpoint.ray_in_model(place * UPWARD / self.size.y))
    }

    /// The pixel at which a point shows, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let clip = self.clip_from_model * point.extend(1.0);
        (clip.w > 0.0).then(|| self.centre + DVec2::new(clip.x, clip.y) / clip.w * UPWARD * self.size / 2.0)
    }
}
