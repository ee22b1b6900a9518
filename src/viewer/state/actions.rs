//! What each key does to the state.

use super::history::Way;
use super::{ClickRole, State};
use crate::settings::{Ao, Comparison, Displace, SCENES};
use crate::viewer::keys::{Action, Edit};
use crate::viewer::loading::LoadRequest;

impl State {
    /// Does what a key asks. The session handles the keys that need more than the state, such as those that record,
    /// save and quit.
    pub fn apply(&mut self, action: Action) {
        let (way, done, impossible) = match action {
            Action::Undo => (Way::Back, "Undone", "Nothing to undo"),
            Action::Redo => (Way::Forward, "Redone", "Nothing to redo"),
            // Moving in time changes nothing that could be undone or saved.
            Action::Earlier => return self.seek(self.playhead().unwrap_or(0.0) - 1.0),
            Action::Later => return self.seek(self.playhead().unwrap_or(0.0) + 1.0),
            Action::PreviousKey => return self.seek_key(false),
            Action::NextKey => return self.seek_key(true),
            Action::Rewind => return self.seek(0.0),
            _ => return self.undoably(|state| state.act(action)),
        };
        let has_moved = self.travel(way);
        self.notices.tell(if has_moved { done } else { impossible });
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Edit(edit) => self.edit(edit),
            Action::ToggleComparison => {
                // The default camera leaves room for labels, and must not move as they come and go.
                self.rig().store(&mut self.settings);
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
            Action::SwitchClicks => {
                let (role, notice) = match self.click_role {
                    ClickRole::Keep => (ClickRole::Choose, "Clicks choose the only faces to displace"),
                    ClickRole::Choose => (ClickRole::Keep, "Clicks keep faces undisplaced"),
                };
                self.click_role = role;
                self.notices.tell(notice);
            }
            Action::TogglePause => {
                self.paused = !self.paused;
                self.notices.tell(if self.paused { "Paused" } else { "Playing" });
            }
            Action::ResetCamera => {
                [self.settings.eye, self.settings.target] = self.timelines_camera().unwrap_or(self.home);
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
            Action::OpenScene(index) => self.loader.push(LoadRequest::Open(vec![SCENES[index].path()])),
            Action::AddKey | Action::RemoveKey => {
                match if action == Action::AddKey { self.add_key() } else { self.remove_key() } {
                    Ok(done) => self.notices.tell(done),
                    Err(error) => self.notices.complain(&error),
                }
            }
            Action::Undo
            | Action::Redo
            | Action::Earlier
            | Action::Later
            | Action::PreviousKey
            | Action::NextKey
            | Action::Rewind
            | Action::Restore
            | Action::CheckPrint
            | Action::ToggleRecording
            | Action::ToggleRecordingWithNotices
            | Action::Screenshot
            | Action::SaveScene
            | Action::Open
            | Action::Quit => {}
        }
    }

    /// The states that the keys `T`, `N` and `O` can reach without loading anything, so that their shaders can be
    /// compiled ahead. Those that take the fewest presses come last.
    pub fn after_main_keys(&self) -> Vec<(Displace, Ao)> {
        // A large comparison has so many programs that they would push each other out of the cache.
        if self.variant_count() > 3 {
            return Vec::new();
        }
        const O: Edit = Edit::ToggleAo;
        const N: Edit = Edit::ToggleNoise;
        const T: Edit = Edit::ToggleTexture;
        let after = |keys: &[Edit]| {
            let mut settings = self.settings.clone();
            let mut switched_off = self.switched_off.clone();
            for edit in keys {
                edit.apply(&mut settings, &self.contents.scene, &mut switched_off);
            }
            (!self.needs_loading(&self.settings, &settings)).then_some((settings.displace, settings.ao))
        };
        let combinations: [&[Edit]; 7] = [&[O, N, T], &[O, T], &[O, N], &[N, T], &[O], &[N], &[T]];
        combinations.into_iter().filter_map(after).collect()
    }

    fn edit(&mut self, edit: Edit) {
        let mut edited = self.settings.clone();
        if edit == Edit::NextShape {
            (edited.eye, edited.target) = (None, None);
        } else {
            // The default camera fits the relief, so it is pinned to keep it from moving with the edit.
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
