//! The open window: hands its events to the state, and decides when to draw and when to sleep.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::capture::{self, Encoding, Recorder};
use super::hud::{self, Figures};
use super::keys::{Action, Binding};
use super::pointer::{Backdrop, Pointer};
use super::screen::Screen;
use super::state::State;
use crate::gpu::Gpu;
use crate::output::video::ffmpeg_is_installed;
use crate::{Result, Scene, Settings};

/// How often a video that is being finished is looked at.
const ENCODING_POLL: Duration = Duration::from_millis(100);

pub(super) struct Viewer {
    state: State,
    screen: Screen,
    pointer: Pointer,
    egui: egui_winit::State,
    recorder: Option<Recorder>,
    /// Recordings that have stopped but are not yet complete.
    encodings: Vec<Encoding>,
    last_tick: Instant,
    /// When the window next has to be drawn, if nothing happens before.
    next_redraw: Option<Instant>,
    is_covered: bool,
    window: Arc<Window>,
}

impl Viewer {
    pub fn open(events: &ActiveEventLoop, scene: Scene, mut settings: Settings) -> Result<Self> {
        // A size that was asked for is in pixels; the default grows with a dense screen.
        let size: Size = match settings.resolution {
            default if default == Settings::default().resolution => LogicalSize::<u32>::from(default).into(),
            given => PhysicalSize::<u32>::from(given).into(),
        };
        let attributes = Window::default_attributes().with_title(title(&settings)).with_inner_size(size);
        let (gpu, window) = Gpu::with_window(events, attributes)?;
        settings.samples.get_or_insert(if gpu.device().is_software { 1 } else { 4 });

        let context = egui::Context::default();
        hud::set_style(&context);
        let (scale, largest_texture) = (window.scale_factor() as f32, gpu.device().max_texture_side);
        let root = egui::ViewportId::ROOT;
        Ok(Self {
            state: State::new(scene, settings, window.inner_size().into()),
            screen: Screen::new(gpu)?,
            pointer: Pointer::default(),
            egui: egui_winit::State::new(context, root, &window, Some(scale), None, Some(largest_texture)),
            recorder: None,
            encodings: Vec::new(),
            last_tick: Instant::now(),
            next_redraw: Some(Instant::now()),
            is_covered: false,
            window,
        })
    }

    pub fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        self.tick();
        match *event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(size) => self.state.size = size.into(),
            WindowEvent::Occluded(is_covered) => self.is_covered = is_covered,
            _ => {}
        }
        let earlier_input = self.egui.egui_input().events.len();
        let response = self.egui.on_window_event(&self.window, event);
        if let WindowEvent::KeyboardInput { event: press, .. } = event
            && !self.egui.egui_ctx().egui_wants_keyboard_input()
        {
            // egui has named the key, by its place on the keyboard where the layout is not Latin.
            for input in self.egui.egui_input_mut().events.split_off(earlier_input) {
                if let egui::Event::Key { key, pressed: true, modifiers, .. } = input
                    && let Some(binding) = Binding::of_press(key, modifiers)
                    && (binding.repeats || !press.repeat)
                {
                    self.act(events, binding.action)?;
                }
            }
        }
        if let Some(gesture) = self.pointer.gesture(event, response.consumed, &self.backdrop()) {
            self.state.perform(gesture);
        }
        if response.repaint {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn act(&mut self, events: &ActiveEventLoop, action: Action) -> Result<()> {
        match action {
            Action::Quit if self.state.help_is_open => self.state.apply(Action::ToggleHelp),
            Action::Quit => events.exit(),
            Action::ToggleRecording if self.recorder.is_some() => self.stop_recording(),
            Action::ToggleRecording => self.start_recording(),
            Action::SaveScene => self.report(capture::scene_file(&self.state.as_shown())),
            Action::Screenshot => {
                // Keys that came just before may not have been drawn yet.
                self.screen.update_picture(&mut self.state)?;
                if let Some(picture) = &self.screen.picture {
                    self.report(capture::screenshot(picture));
                }
            }
            _ => self.state.apply(action),
        }
        Ok(())
    }

    fn tick(&mut self) {
        self.state.advance(std::mem::replace(&mut self.last_tick, Instant::now()).elapsed());
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop { dividers: self.state.dividers(), pixels_per_point: self.window.scale_factor() }
    }

    fn redraw(&mut self) -> Result<()> {
        self.next_redraw = None;
        // A minimised window has no pixels on some systems.
        let [Some(width), Some(height)] = self.state.size.map(NonZeroU32::new) else { return Ok(()) };
        self.screen.update_picture(&mut self.state)?;
        self.tick();
        if let Some(notice) = &mut self.state.notice {
            notice.has_appeared = true;
        }

        let figures = Figures {
            milliseconds: self.screen.milliseconds,
            triangles: self.screen.triangles,
            recorded: self.recorder.as_ref().map(Recorder::elapsed),
        };
        let context = self.egui.egui_ctx().clone();
        let mut output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| {
            hud::show(ui.ctx(), &self.state, figures);
            if self.pointer.is_on_divider(&self.backdrop()) {
                ui.ctx().set_cursor_icon(egui::CursorIcon::ResizeHorizontal);
            }
        });
        self.egui.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));

        let is_watched = !self.is_covered || self.recorder.is_some();
        let waits = [
            (self.state.is_moving() && is_watched).then_some(Duration::ZERO),
            (self.screen.has_unread_stats() && is_watched).then_some(Duration::ZERO),
            output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay),
            self.screen.until_refined(),
            self.state.notice.as_ref().map(|notice| notice.time_left),
            figures.recorded.map(|time| Duration::from_secs(time.as_secs() + 1) - time),
        ];
        self.next_redraw =
            waits.into_iter().flatten().min().and_then(|wait| Instant::now().checked_add(wait));

        self.window.pre_present_notify();
        self.screen.present([width, height], &context, output)
    }

    /// Does the work that has come due, and says when there is more. `None` means only after an event.
    pub fn catch_up(&mut self) -> Option<Instant> {
        self.record();
        if self.recorder.as_ref().is_some_and(Recorder::has_failed) {
            self.stop_recording();
        }
        while let Some(index) = self.encodings.iter().position(Encoding::is_finished) {
            let encoding = self.encodings.remove(index);
            self.report(capture::outcome(encoding));
        }
        if self.next_redraw.take_if(|time| *time <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        let next_poll = self.encodings.first().map(|_| Instant::now() + ENCODING_POLL);
        [self.next_redraw, self.recorder.as_ref().map(Recorder::next_frame), next_poll]
            .into_iter()
            .flatten()
            .min()
    }

    fn start_recording(&mut self) {
        let Some(picture) = &self.screen.picture else { return };
        let (extension, notice) = if ffmpeg_is_installed() {
            ("mp4", "Recording")
        } else {
            ("gif", "Recording a GIF; install ffmpeg to record MP4")
        };
        match Recorder::start(self.screen.gpu(), picture.size(), self.state.settings.fps, extension) {
            Ok(recorder) => {
                log::info!("{notice}");
                self.state.tell(notice);
                self.recorder = Some(recorder);
                self.record();
            }
            Err(error) => self.state.complain(&error),
        }
    }

    fn record(&mut self) {
        if let (Some(recorder), Some(picture)) = (&mut self.recorder, &self.screen.picture)
            && let Err(error) = recorder.record(picture)
        {
            self.state.complain(&error);
            self.encodings.extend(self.recorder.take().map(Recorder::stop));
        }
    }

    fn stop_recording(&mut self) {
        self.record();
        self.encodings.extend(self.recorder.take().map(Recorder::stop));
        self.state.tell("Finishing the video");
    }

    fn report(&mut self, saved: Result<PathBuf>) {
        match saved {
            Ok(path) => {
                log::info!("Saved {}", path.display());
                self.state.tell(format!("Saved {}", path.display()));
            }
            Err(error) => self.state.complain(&error),
        }
        self.window.request_redraw();
    }

    /// Closes the window, and returns the videos that are still to be waited for.
    pub fn close(mut self) -> Vec<Encoding> {
        self.stop_recording();
        self.encodings
    }
}

fn title(settings: &Settings) -> String {
    match [&settings.mesh, &settings.maps, &settings.height]
        .into_iter()
        .find_map(|path| path.as_ref()?.file_name())
    {
        Some(name) => format!("Relievo – {}", name.display()),
        None => "Relievo".into(),
    }
}
