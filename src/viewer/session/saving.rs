//! Saves what a session shows: as a scene file, a picture or a recording.

use std::path::PathBuf;

use super::Session;
use crate::Result;
use crate::viewer::capture;
use crate::viewer::keys::Action;
use crate::viewer::recorder::Recorder;

impl Session {
    pub(super) fn save_scene(&mut self, path: Option<PathBuf>) -> Result<()> {
        let state = &mut self.state;
        state.notices.announce(capture::scene_file(path, &state.contents, &state.as_saved())?);
        let left_out = state.edits_without_a_key();
        state.is_saved = left_out.is_empty();
        if !state.is_saved {
            let names: Vec<String> = left_out.iter().map(ToString::to_string).collect();
            let key = Action::AddKey.key();
            state.notices.announce(format!(
                "Saved, but without your change to {}; {key} puts it in a key",
                names.join(", ")
            ));
        }
        Ok(())
    }

    /// Saves the picture now, or as soon as its shaders have compiled.
    pub(super) fn ask_for_picture(&mut self, path: Option<PathBuf>) -> Result<()> {
        self.state.set_capturing(true);
        let is_ready = self.screen.is_ready(&self.state);
        self.state.set_capturing(self.recorder.is_some());
        if is_ready {
            return self.save_picture(path);
        }
        self.postponed.push(path);
        Ok(())
    }

    pub(super) fn save_picture(&mut self, path: Option<PathBuf>) -> Result<()> {
        self.state.set_capturing(true);
        let drawn = self.screen.settle(&mut self.state);
        self.state.set_capturing(self.recorder.is_some());
        drawn?;
        if let Some(picture) = &self.screen.picture {
            self.savings.push(capture::picture(
                path,
                &self.state.contents,
                picture,
                self.state.settings.quality,
            )?);
        }
        Ok(())
    }

    pub(super) fn start_recording(&mut self, with_notices: bool) -> Result<()> {
        let size = self.state.window_layout.picture_size(false);
        let recorder = Recorder::start(
            self.screen.gpu(),
            size,
            &self.state.settings,
            with_notices,
            self.recovery.folder(),
        )?;
        self.recorder = Some(recorder);
        self.state.set_capturing(true);
        self.screen.update_picture(&mut self.state)?;
        self.state.notices.announce("Recording");
        self.record()
    }

    pub(super) fn record(&mut self) -> Result<()> {
        let (Some(recorder), Some(picture), Some(drawn)) =
            (&mut self.recorder, &self.screen.picture, &self.screen.drawn)
        else {
            return Ok(());
        };
        if drawn.frozen.is_some() && !std::mem::replace(&mut self.has_warned_of_freeze, true) {
            self.state.notices.add_warning(
                "the take cannot keep the detail frozen, so in its replay the detail follows the camera",
            );
        }
        recorder.record(picture, drawn, self.state.settings.samples, self.state.notices.for_viewers())
    }

    pub(super) fn stop_recording(&mut self) {
        if let Err(error) = self.record() {
            self.state.notices.raise_fault(&error);
        }
        self.savings.extend(self.recorder.take().map(Recorder::stop));
        self.state.set_capturing(false);
        self.is_outdated = true;
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }
}
