//! Follows the work that a session has running in the background, and takes in its results.

use std::time::{Duration, Instant};

use super::Session;
use crate::Error;
use crate::viewer::capture::Saving;
use crate::viewer::loading::LoadRequest;
use crate::viewer::recorder::Recorder;
use crate::viewer::state::State;
use crate::viewer::task::{Status, Task};
use crate::viewer::watch::Input;

/// How often background work is checked.
pub(super) const POLL: Duration = Duration::from_millis(40);

/// How often background work is checked while the picture waits for it.
pub(super) const EAGER_POLL: Duration = Duration::from_millis(8);

impl Session {
    /// Whether the picture waits for a load or for the compiler.
    pub fn is_behind(&self) -> bool {
        self.state.loader.is_busy() || self.screen.compiling.is_some()
    }

    /// The status of everything that runs in the background.
    pub(super) fn work(&self) -> impl Iterator<Item = &Status> {
        let writing = self.savings.iter().chain(&self.exports).map(|task| &task.status);
        self.state
            .loader
            .task()
            .map(|task| &task.status)
            .into_iter()
            .chain(&self.screen.compiling)
            .chain(writing)
            .chain(self.print_check.as_ref().map(|task| &task.status))
    }

    /// Does the work that has come due, and returns when to call it again. `None` means only after an event.
    pub fn catch_up(&mut self) -> Option<Instant> {
        if self.record().is_err() || self.recorder.as_ref().is_some_and(Recorder::has_failed) {
            self.stop_recording();
        }
        if let Some(Ok(Some(command))) = self.dialog.take_if(|dialog| dialog.is_finished()).map(Task::outcome)
        {
            self.state.begin_step();
            self.perform(command);
        }
        for path in std::mem::take(&mut self.postponed) {
            self.ask_for_picture(path).unwrap_or_else(|error| self.state.notices.raise_fault(&error));
        }
        self.report_savings();
        self.report_print_check();
        self.load();
        let is_busy = self.work().next().is_some() || self.dialog.is_some();
        // A load that finishes clears the fault card, so warnings wait until none is running.
        if self.state.loader.task().is_none() {
            let warnings = self.monitor.take_warnings().into_iter().map(|warning| warning.to_string());
            for warning in warnings.chain(self.dialog_failures.try_iter()) {
                self.state.notices.add_warning(warning);
                self.is_outdated = true;
            }
        }
        let is_eager =
            self.screen.prepare_ahead(&self.state) || self.is_behind() || !self.postponed.is_empty();
        let next_poll =
            (is_busy || is_eager).then(|| Instant::now() + if is_eager { EAGER_POLL } else { POLL });
        let next_keeping = self.recovery.follow(&self.state);
        [next_poll, next_keeping, self.watch.next_due(), self.recorder.as_ref().map(Recorder::next_frame)]
            .into_iter()
            .flatten()
            .min()
    }

    fn report_savings(&mut self) {
        let finished = |task: &mut Saving| task.is_finished();
        for task in self.savings.extract_if(.., finished).chain(self.exports.extract_if(.., finished)) {
            for warning in task.status.monitor.take_warnings() {
                self.state.notices.add_warning(warning);
            }
            match task.outcome() {
                Ok(message) => self.state.notices.announce(message),
                Err(Error::Interrupted) => self.state.notices.announce("Cancelled"),
                Err(error) => self.state.notices.raise_fault(&error),
            }
            self.is_outdated = true;
        }
    }

    fn report_print_check(&mut self) {
        let Some(task) = self.print_check.take_if(|task| task.is_finished()) else { return };
        let State { notices, print_check, .. } = &mut self.state;
        task.status.monitor.take_warnings().into_iter().for_each(|warning| notices.add_warning(warning));
        match task.outcome() {
            Ok(check) => notices.tell(print_check.insert(check).verdict()),
            Err(Error::Interrupted) => notices.tell("Cancelled"),
            Err(error) => notices.raise_fault(&error),
        }
        self.is_outdated = true;
    }

    /// Queues reloads for the files that have changed, takes in a finished load, and starts the next.
    fn load(&mut self) {
        let state = &mut self.state;
        for input in self.watch.take_changes() {
            if input == Input::Shader {
                // The folder may be new, or have new subfolders.
                self.watch.follow(state.inputs());
                self.screen.reload_shaders();
                state.notices.fault = None;
                state.notices.announce("Reloaded the shaders");
            } else {
                state.loader.push(LoadRequest::Reload(input));
            }
            self.is_outdated = true;
        }
        if let Some(loaded) = state.loader.take_finished() {
            match loaded.and_then(|loaded| state.adopt(loaded)) {
                Ok(()) => self.screen.forget(),
                Err(error) => state.notices.raise_fault(&error),
            }
            self.watch.follow(state.inputs());
            self.is_outdated = true;
        }
        if state.loader.is_busy() {
            state.loader.start_next(&state.contents, &state.document());
        }
    }
}
