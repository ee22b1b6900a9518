//! How edited settings and loaded files enter the state, and how they are taken back if they cannot be drawn.

use super::{Playback, State};
use crate::monitor::Monitor;
use crate::scene::fitted_to_the_object;
use crate::settings::{Declaration, Key};
use crate::viewer::contents::Contents;
use crate::viewer::loading::{LoadKind, LoadRequest, Loaded, SettingsChange};
use crate::{Error, Result, Settings};

/// The part of the state that can fail to load or to draw.
#[derive(Clone)]
pub(super) struct Checkpoint {
    contents: Contents,
    settings: Settings,
    playback: Option<Playback>,
    comparing: bool,
}

impl State {
    /// Changes one setting, as the panel does.
    pub fn set(&mut self, declared: &Declaration, edit: impl FnOnce(&mut Settings) -> Result<()>) {
        // The camera is pinned before the change, not as a part of it. The change may wait for a load, and would then
        // undo any camera move that the user made meanwhile.
        if declared.usage.pins_camera {
            self.rig().store(&mut self.settings);
        }
        let before = self.loader.intended(&self.settings);
        let mut after = before.clone();
        match declared.key {
            Key::mesh => after = after.with_defaults(&fitted_to_the_object(&after)),
            Key::shape | Key::up | Key::size => (after.eye, after.target) = (None, None),
            _ => {}
        }
        match edit(&mut after) {
            Ok(()) => self.change_between(before, after),
            Err(error) => self.notices.complain(&error),
        }
    }

    pub fn change(&mut self, settings: Settings) {
        self.change_between(self.settings.clone(), settings);
    }

    /// Whether a change can take long enough that it must be loaded in the background.
    pub(super) fn needs_loading(&self, before: &Settings, after: &Settings) -> bool {
        before.differences(after).any(|declared| declared.usage.reloads)
            || self.contents.scene.needs_loading(before, after)
    }

    /// Every edit of the settings goes through here. If it is refused, a notice says why and nothing changes.
    fn change_between(&mut self, before: Settings, after: Settings) {
        if self.needs_loading(&before, &after) {
            self.loader.push(LoadRequest::Change(Box::new(SettingsChange { from: before, to: after })));
        } else if let Err(error) = self.merge(self.contents.clone(), &before, &after) {
            self.notices.complain(&error);
        }
    }

    /// Applies the difference between `before` and `after`. Whatever else the user has changed meanwhile is kept.
    fn merge(&mut self, mut contents: Contents, before: &Settings, after: &Settings) -> Result<()> {
        let settings = self.settings.with_changes(before, after);
        settings.validate()?;
        let retimes =
            |declared: &Declaration| matches!(declared.key, Key::animate | Key::ease | Key::seconds);
        if (settings.has_timeline() || self.playback.is_some()) && before.differences(after).any(retimes) {
            return self.merge_timeline(contents, before, after);
        }
        let monitor = Monitor::default();
        contents.scene = contents.scene.update(&settings, &monitor)?;
        // Checking the values can search the model, which is too slow for every step of the amount's slider.
        let reshapes = |declared: &Declaration| {
            (declared.usage.pins_camera && declared.key.plain() != Key::amount) || declared.key == Key::shape
        };
        if before.differences(after).any(reshapes) {
            contents.warn_of_doubtful_values(&settings, &monitor);
        }
        monitor.take_warnings().into_iter().for_each(|warning| self.notices.add_warning(warning));
        if before.compare != after.compare {
            self.comparing = after.compare.is_some();
        }
        if (before.time, before.camera) != (after.time, after.camera) && self.playback.is_none() {
            self.time = after.time;
        }
        if (&before.mesh, before.shape) != (&after.mesh, after.shape) {
            self.home = [after.eye, after.target];
            self.frozen = None;
        }
        self.contents = contents;
        self.take_settings(settings);
        Ok(())
    }

    /// Like [`Self::merge`], for a change to the timeline as a whole.
    fn merge_timeline(&mut self, contents: Contents, before: &Settings, after: &Settings) -> Result<()> {
        let mut document = self.document().with_changes(before, after);
        if self.playback.is_none() {
            // The window's own slow turn is no part of a timeline.
            document.spin.take_if(|spin| *spin == super::DEFAULT_SPIN && before.spin == after.spin);
        }
        let scene =
            contents.scene.nearest(&contents.compared, &document).update(&document, &Monitor::default())?;
        let earlier = std::mem::replace(&mut self.contents, Contents { scene, ..contents });
        self.open_timeline(document, self.playhead().unwrap_or(0.0)).inspect_err(|_| self.contents = earlier)
    }

    /// Takes in the result of a load.
    pub fn adopt(
        &mut self,
        Loaded { contents, before, after, kind, message, warnings }: Loaded,
    ) -> Result<()> {
        match kind {
            LoadKind::Change => self.undoably(|state| state.merge(contents, &before, &after))?,
            LoadKind::Reload => {
                let was_saved = self.is_saved;
                self.begin_step();
                let has_timeline = before.has_timeline() || after.has_timeline();
                let merge = if has_timeline { Self::merge_timeline } else { Self::merge };
                self.undoably(|state| merge(state, contents, &before, &after))?;
                self.is_saved = was_saved;
            }
            LoadKind::NewScene => {
                self.left_unsaved = self.unsaved();
                self.undoably(|state| {
                    state.contents = contents;
                    state.begin_scene(Settings { ui: state.settings.ui, ..after });
                });
                self.is_saved = true;
            }
            LoadKind::Step(step) => {
                self.contents = contents;
                self.arrive_at(*step);
            }
        }
        self.notices.fault = None;
        warnings.into_iter().for_each(|warning| self.notices.add_warning(warning));
        if let Some(message) = message {
            log::info!("{message}");
            self.notices.tell(message);
        }
        Ok(())
    }

    /// Marks the present state as the one to return to if a later one cannot be drawn.
    pub fn was_drawn(&mut self) {
        self.last_drawn = Some(Checkpoint {
            contents: self.contents.clone(),
            settings: self.settings.clone(),
            playback: self.playback.clone(),
            comparing: self.comparing,
        });
        self.awaits_shaders = false;
    }

    /// Returns to the last state that was drawn. If there is none, it returns the error, unless the user's own shaders
    /// may have caused it. The window then stays open until they are mended.
    pub fn failed_to_draw(&mut self, error: Error) -> Result<()> {
        let Some(Checkpoint { contents, settings, playback, comparing }) = self.last_drawn.clone() else {
            let has_own_shaders = self.contents.shader_folders(&self.settings).next().is_some();
            if !has_own_shaders || !matches!(error, Error::Graphics(_) | Error::Read { .. }) {
                return Err(error);
            }
            self.awaits_shaders = true;
            // Every gesture tries to draw again, so the same error is raised only once.
            if self.notices.fault != Some(error.to_string()) {
                self.notices.raise_fault(&error);
            }
            return Ok(());
        };
        self.contents = contents;
        self.settings = settings;
        self.comparing = comparing;
        // A timeline would run into the same fault again.
        self.paused |= playback.is_some();
        self.set_playback(playback);
        self.notices.complain(&error);
        Ok(())
    }
}
