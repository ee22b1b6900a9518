//! Alt+click places the probe.

use glam::{DVec2, dvec2};

use super::State;
use crate::Settings;
use crate::resolve::Applicability;
use crate::settings::{CommandName, Key, PicturePlace};

/// A click this many pixels from the probe removes it.
const REACH: f64 = 8.0;

impl State {
    /// `cursor` is in pixels from the top left of a picture of this size.
    pub(super) fn toggle_probe_at(&mut self, cursor: DVec2, size: DVec2) {
        let is_on_probe =
            self.settings.probe.is_some_and(|place| cursor.distance(dvec2(place.x, place.y) * size) < REACH);
        // Four decimals tell pixels apart, and stay readable in the panel.
        let DVec2 { x, y } = (1e4 * cursor / size).round() / 1e4;
        let settings =
            Settings { probe: (!is_on_probe).then_some(PicturePlace { x, y }), ..self.settings.clone() };
        let obstacle = Applicability::new(CommandName::Window, &self.contents.scene, &[], &settings)
            .obstacle(Key::probe);
        match obstacle.filter(|_| !is_on_probe) {
            Some(obstacle) => self.notices.tell(format!("The probe needs {obstacle}")),
            None => self.change(settings),
        }
    }
}
