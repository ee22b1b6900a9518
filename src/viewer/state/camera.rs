//! The window's camera: gestures move it, and it stays above the ground.

use glam::DVec2;

use super::State;
use crate::camera::Viewpoint;
use crate::output::framing::{FrameShape, shared_camera, shares_camera};
use crate::output::layout::Arrangement;
use crate::resolve::Medium;
use crate::viewer::orbit::{Rig, lifted_eye};
use crate::viewer::pointer::Gesture;
use crate::{Settings, resolve};

impl State {
    /// The camera as it stands now. Until the first edit or gesture it is the default one, which fits the window's
    /// shape.
    pub fn rig(&self) -> Rig {
        Rig::new(&self.surface(), &self.framed(&self.settings), self.time, self.pane_size())
    }

    pub(super) fn viewpoint(&self, settings: &Settings) -> Viewpoint {
        resolve::viewpoint(&self.surface(), &self.framed(settings), self.time, self.pane_size())
    }

    /// The settings with the default camera that the picture has, where text or a comparison decide that.
    pub(super) fn framed(&self, settings: &Settings) -> Settings {
        let shown = Settings { compare: self.comparison(), ..settings.clone() };
        let size = self.picture_size();
        let is_plain =
            shown.compare.is_none() && FrameShape::new(&shown, self.arrangement(), size).text == [0.0; 2];
        if is_plain || !shares_camera(&shown) || (settings.eye.is_some() && settings.target.is_some()) {
            return settings.clone();
        }
        match shared_camera(
            &self.contents.scene,
            &self.contents.compared,
            &shown,
            self.time,
            self.arrangement(),
            size,
        ) {
            Ok(camera) => Settings {
                eye: Some(camera.eye.into()),
                target: Some(camera.target.into()),
                ..settings.clone()
            },
            // Drawing the picture reports the error.
            Err(_) => settings.clone(),
        }
    }

    fn arrangement(&self) -> Arrangement {
        Arrangement::new(&self.shown_settings(), Medium::Window, 0.0)
    }

    /// The size of the part of the window that one camera fills.
    pub(super) fn pane_size(&self) -> [u32; 2] {
        self.arrangement().frame_size(&self.shown_settings(), self.picture_size())
    }

    /// Writes the camera into the settings if the picture shares the window. The default camera fits the space beside
    /// the panel, and would frame the object differently in a picture of the whole window's size. A take always
    /// needs the camera spelt out.
    pub(super) fn pin_camera(&self, settings: &mut Settings) {
        if self.window_layout.is_shared(self.settings.ui) || self.window_layout.is_capturing {
            self.rig().store(settings);
        }
    }

    pub fn perform(&mut self, gesture: Gesture) {
        self.undoably(|state| state.follow(gesture));
    }

    fn follow(&mut self, gesture: Gesture) {
        let place = self.window_layout.picture_place(self.settings.ui, self.has_cells());
        let corner = DVec2::from(place.corner.map(f64::from));
        let width = f64::from(place.size[0]);
        // The size on screen of the part that one camera fills.
        let pane = DVec2::from(self.pane_size().map(f64::from)) * width / f64::from(self.picture_size()[0]);
        let in_heights = |pixels: DVec2| DVec2::new(pixels.x, -pixels.y) / pane.y;
        let mut rig = self.rig();
        let mut moved = self.settings.clone();
        let in_pane = |cursor: DVec2| in_heights((cursor - corner).rem_euclid(pane) - pane / 2.0);
        match gesture {
            Gesture::Click(cursor) => return self.toggle_face_at(in_pane(cursor)),
            Gesture::Probe(cursor) => return self.toggle_probe_at((cursor - corner).rem_euclid(pane), pane),
            Gesture::Orbit(drag) => rig.orbit(in_heights(drag)),
            Gesture::Pan(drag) => rig.pan(in_heights(drag)),
            Gesture::Zoom { cursor, notches } => rig.zoom(in_pane(cursor), notches),
            Gesture::TurnEnvironment(drag) => {
                moved.environment_rotation = (moved.environment_rotation + 360.0 * drag.x / width) % 360.0;
            }
            Gesture::MoveDividers { by } => {
                let [first, last] =
                    [0.0, 1.0].map(|divider| self.wipe_edges(divider).first().copied().unwrap_or(0.0));
                let travel = (last - first).max(1.0) * width / f64::from(self.picture_size()[0]);
                moved.divider =
                    Some((moved.divider.unwrap_or(resolve::DEFAULT_DIVIDER) + by / travel).clamp(0.0, 1.0));
            }
        }
        rig.store(&mut moved);
        self.change(self.above_ground(moved, self.viewpoint(&self.settings).altitude > 0.0));
    }

    /// Lifts the camera back out of the surface, if it was above the surface before.
    pub(super) fn above_ground(&self, mut settings: Settings, was_above: bool) -> Settings {
        if was_above
            && let Some(eye) = lifted_eye(&self.surface(), &settings, self.time, &self.viewpoint(&settings))
        {
            settings.eye = Some(eye);
        }
        settings
    }
}
