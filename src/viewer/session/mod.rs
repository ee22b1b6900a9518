//! Everything that the window does, apart from the system's window itself: commands, background work and the frame.
//! Tests drive a session with no display.

mod background;
mod saving;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use self::background::{EAGER_POLL, POLL};
use super::capture::{self, Saving};
use super::command::Command;
use super::contents::Contents;
use super::dialog::Dialog;
use super::hud;
use super::keys::Action;
use super::loading::LoadRequest;
use super::panel::Panel;
use super::recorder::Recorder;
use super::recovery::Recovery;
use super::salvage::salvage_recordings;
use super::screen::Screen;
use super::state::{PrintCheck, State};
use super::task::Task;
use super::watch::Watch;
use crate::gpu::Gpu;
use crate::monitor::Monitor;
use crate::resolve::Driver;
use crate::settings::file::is_scene_file;
use crate::{Result, Settings};

/// The monitor that holds the warnings so far, and a channel that says when a file dialog fails to open.
pub(super) type Messages = (Monitor, Receiver<String>);

pub(super) struct Session {
    pub state: State,
    pub screen: Screen,
    pub egui: egui::Context,
    pub wants_to_quit: bool,
    /// Whether something has happened that the window does not show yet.
    pub is_outdated: bool,
    recovery: Recovery,
    panel: Panel,
    watch: Watch,
    /// Holds the warnings that are not shown yet.
    monitor: Monitor,
    dialog_failures: Receiver<String>,
    recorder: Option<Recorder>,
    has_warned_of_freeze: bool,
    /// The pictures and videos that are being written. The program finishes them before it ends.
    savings: Vec<Saving>,
    exports: Vec<Saving>,
    print_check: Option<Task<PrintCheck>>,
    /// Pictures that were asked for while the shaders compiled, each with its name if it has one.
    postponed: Vec<Option<PathBuf>>,
    dialog: Option<Task<Option<Command>>>,
    /// The last command that opened files or exported a mesh. It is tried again when the user trusts a folder.
    last_file_command: Option<Command>,
}

impl Session {
    /// `wake` is called from another thread when [`catch_up`](Self::catch_up) has work.
    pub fn new(
        gpu: Gpu,
        (contents, settings): (Contents, Settings),
        size: [u32; 2],
        (monitor, dialog_failures): Messages,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let egui = egui::Context::default();
        let mut watch = Watch::new(&monitor, wake);
        super::theme::apply(&egui);
        let mut state =
            State::new(contents, settings, size, Driver::window_samples(gpu.device().is_software));
        monitor.take_notice().into_iter().for_each(|notice| state.notices.tell(notice));
        watch.follow(state.inputs());
        Ok(Self {
            state,
            screen: Screen::new(gpu)?,
            egui,
            wants_to_quit: false,
            is_outdated: true,
            recovery: Recovery::default(),
            panel: Panel::default(),
            watch,
            monitor,
            dialog_failures,
            recorder: None,
            has_warned_of_freeze: false,
            savings: Vec::new(),
            exports: Vec::new(),
            print_check: None,
            postponed: Vec::new(),
            dialog: None,
            last_file_command: None,
        })
    }

    /// Tells the user of the recordings and settings that earlier windows left behind, and from now on has `recovery`
    /// keep this window's unsaved settings.
    pub fn recover_with(&mut self, recovery: Recovery) {
        let mut found = recovery.folder().map(salvage_recordings).unwrap_or_default();
        if let Some(file) = recovery.take_offer() {
            log::info!("Unsaved settings were found in {}", file.display());
            found.push(format!(
                "{} restores the settings that were not saved last time",
                Action::Restore.key()
            ));
        }
        if !found.is_empty() {
            self.state.notices.offer(found.join("\n"));
        }
        self.recovery = recovery;
        self.recovery.follow(&self.state);
    }

    pub fn perform(&mut self, command: Command) {
        self.is_outdated = true;
        let shaders = self.state.settings.shaders.clone();
        if let Err(error) = self.try_to(command) {
            self.state.notices.raise_fault(&error);
        }
        if shaders != self.state.settings.shaders {
            self.watch.follow(self.state.inputs());
        }
    }

    fn try_to(&mut self, command: Command) -> Result<()> {
        if matches!(command, Command::Open(_) | Command::Export(_)) {
            self.last_file_command = Some(command.clone());
        }
        let state = &mut self.state;
        match command {
            Command::Key(Action::Quit) if state.help_is_open => state.apply(Action::ToggleHelp),
            Command::Key(Action::Quit) => self.wants_to_quit = true,
            Command::Key(Action::ToggleRecording | Action::ToggleRecordingWithNotices)
                if self.recorder.is_some() =>
            {
                self.stop_recording()
            }
            Command::Key(Action::ToggleRecording) => self.start_recording(false)?,
            Command::Key(Action::ToggleRecordingWithNotices) => self.start_recording(true)?,
            Command::Key(Action::Screenshot) => self.ask_for_picture(None)?,
            Command::Key(Action::SaveScene) => self.save_scene(None)?,
            Command::Key(Action::Restore) => match self.recovery.next() {
                Some(file) => return self.try_to(Command::Open(vec![file])),
                None => state.notices.tell("There are no more unsaved settings"),
            },
            Command::Key(Action::CheckPrint) if !state.marks().is_empty() => state.print_check = None,
            Command::Key(Action::CheckPrint) => {
                let outdated = self.print_check.replace(state.start_print_check());
                outdated.inspect(|task| task.status.monitor.cancel());
            }
            Command::Key(Action::Open) => return self.try_to(Command::Ask(Dialog::Open)),
            Command::Key(action) => state.apply(action),
            Command::Set(declared, text) => state.undoably(|state| {
                state.set(declared, |settings| settings.assign(declared.key, &text).map(drop))
            }),
            Command::Reset(declared) => state.undoably(|state| {
                state.set(declared, |settings| {
                    (declared.copy)(settings, &Settings::default());
                    Ok(())
                })
            }),
            Command::ArrangeLayers(order) => state.undoably(|state| {
                state.set(crate::settings::Key::LayerCount.declaration(), |settings| {
                    settings.rearrange_layers(&order)
                })
            }),
            Command::Seek(time) => state.seek(time),
            Command::Ask(dialog) => _ = self.dialog.get_or_insert_with(|| dialog.show()),
            Command::Open(files) => state.undoably(|state| state.loader.push(LoadRequest::Open(files))),
            Command::Save(path) if is_scene_file(&path) => self.save_scene(Some(path))?,
            Command::Save(path) => self.ask_for_picture(Some(path))?,
            Command::Export(path) => {
                self.exports.push(capture::mesh(path, &state.contents, state.as_shown()));
            }
            Command::CopyCommandLine => {
                let line = state.as_shown().command_line();
                log::info!("{line}");
                self.egui.copy_text(line);
                state.notices.tell("Copied the command line");
            }
            Command::DismissFault => state.notices.fault = None,
            Command::Trust(folder) => {
                state.settings.trust.push(folder);
                state.notices.fault = None;
                // A reload can be refused too, if an open model is edited to name a file from elsewhere.
                if let Some((_, input)) = state.loader.failed_reload {
                    state.loader.push(LoadRequest::Reload(input));
                } else if let Some(refused) = self.last_file_command.take() {
                    return self.try_to(refused);
                }
            }
        }
        Ok(())
    }

    /// Lays out the panel and the overlays, and does what the user has asked of them.
    pub fn run_ui(&mut self, input: egui::RawInput) -> egui::FullOutput {
        self.is_outdated = false;
        self.screen.read_stats(&mut self.state.notices);
        let recorded = self.recorder.as_ref().map(Recorder::elapsed);
        let mut commands = Vec::new();
        let mut panel = std::mem::take(&mut self.panel);
        let output = self.egui.run_ui(input, |ui| {
            if self.state.panel_is_shown() {
                panel.show(ui, &self.state, &self.screen.passes, recorded.is_some(), &mut commands);
            }
            let Screen { milliseconds, triangles, .. } = self.screen;
            let work = self.work().filter(|status| status.is_worth_showing()).collect();
            hud::show(
                ui,
                &self.state,
                hud::Figures { milliseconds, triangles, recorded, work },
                &mut commands,
            );
        });
        self.panel = panel;
        if let Some(notice) = &mut self.state.notices.current {
            notice.has_appeared = true;
        }
        commands.into_iter().for_each(|command| self.perform(command));
        output
    }

    /// Draws a frame and presents it. `before_showing` is called just before it is presented.
    pub fn draw(&mut self, output: egui::FullOutput, before_showing: impl FnOnce()) -> Result<()> {
        if let Err(error) = self.screen.update_picture(&mut self.state) {
            output.drop_without_applying_deltas();
            return Err(error);
        }
        let window_layout = &self.state.window_layout;
        let size = window_layout.window.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        before_showing();
        let place = window_layout.picture_place(self.state.settings.ui, self.state.has_cells());
        self.screen.present(size, place, &self.egui, output)
    }

    /// How long the frame that was just drawn stays valid if there is no input. `None` means for ever.
    pub fn frame_lasts(&self) -> Option<Duration> {
        let notice = self.state.notices.current.as_ref();
        let recorded = self.recorder.as_ref().map(Recorder::elapsed);
        let waits = [
            (self.state.is_moving() || self.screen.has_unread_stats()).then_some(Duration::ZERO),
            self.screen.until_refined(),
            notice.map(|notice| if notice.has_appeared { notice.time_left } else { Duration::ZERO }),
            recorded.map(|time| Duration::from_secs(time.as_secs() + 1) - time),
            self.work().next().map(|_| 2 * POLL),
            self.state.loader.is_busy().then_some(POLL),
            self.screen.compiling.as_ref().map(|_| EAGER_POLL),
        ];
        waits.into_iter().flatten().min()
    }

    /// Keeps the unsaved settings, cancels the load and the exports, and returns the tasks that are still writing.
    pub fn close(mut self) -> Vec<Saving> {
        match self.recovery.keep(self.state.unsaved()) {
            Ok(Some(path)) => log::info!("Unsaved settings are kept in {}", path.display()),
            Ok(None) => {}
            Err(error) => {
                log::warn!("{error}. This shows the same: {}", self.state.as_shown().command_line())
            }
        }
        for path in std::mem::take(&mut self.postponed) {
            self.save_picture(path).unwrap_or_else(|error| log::error!("{error}"));
        }
        self.stop_recording();
        self.exports.iter().for_each(|export| export.status.monitor.cancel());
        self.print_check.inspect(|check| check.status.monitor.cancel());
        self.state.loader.task().inspect(|load| load.status.monitor.cancel());
        self.savings.into_iter().chain(self.exports).collect()
    }
}
