//! What each key does to the state.

use super::State;

use crate::settings::{Comparison, SCENES};
use crate::viewer::keys::{Action, Edit};
use crate::viewer::loading::Order;

impl State {
    /// Does what a key asks, except where that takes a window: recording, saving and quitting.
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Edit(edit) => self.edit(edit),
            Action::ToggleComparison => {
                self.comparing = !self.comparing;
                self.notices.tell(self.comparison().map_or("Comparison off".into(), |compared| {
                    format!("Comparing {}: {}", compared.setting, compared.values.join(" and "))
                }));
            }
            Action::ToggleFreeze => {
                self.frozen = self.frozen.is_none().then(|| self.viewpoint(&self.settings));
                self.notices.tell(if self.frozen.is_some() {
                    "Detail frozen: move the camera to see it"
                } else {
                    "Detail follows the camera"
                });
            }
            Action::TogglePause => {
                self.paused = !self.paused;
                self.notices.tell(if self.paused { "Paused" } else { "Playing" });
            }
            Action::ResetCamera => {
                [self.settings.eye, self.settings.target] = self.home;
                self.notices.tell("Camera reset");
            }
            Action::TogglePanel => {
                self.window_layout.wants_panel = !(self.window_layout.wants_panel && self.settings.ui);
                self.settings.ui = true;
            }
            Action::ToggleOverlays => {
                self.settings.ui = !self.settings.ui;
                self.help_is_open = false;
            }
            Action::ToggleHelp => {
                self.help_is_open = !self.help_is_open;
                self.settings.ui = true;
            }
            Action::OpenScene(index) => self.loader.push(Order::Open(vec![SCENES[index].path()])),
            Action::ToggleRecording
            | Action::Screenshot
            | Action::SaveScene
            | Action::Open
            | Action::Quit => {}
        }
    }

    fn edit(&mut self, edit: Edit) {
        let mut edited = self.settings.clone();
        if edit == Edit::NextShape {
            (edited.eye, edited.target) = (None, None);
        } else {
            // The default camera fits the relief, and would move with it.
            self.rig().store(&mut edited);
        }
        let mut text = edit.apply(&mut edited, &self.contents.scene, &mut self.switched_off);
        if let Some(Comparison { setting, .. }) = self.comparison()
            && edit != Edit::NextAo
            && edited.text(setting) != self.settings.text(setting)
        {
            text += &format!(" (press {} to end the comparison and see it)", Action::ToggleComparison.key());
        }
        self.notices.tell(text);
        self.change(edited);
    }
}
