//! The interactive window.
//!
//! `keys` and `pointer` turn input into actions and gestures, `state` applies them, `screen` draws
//! the result under the `hud`, and `capture` saves it. `window` joins them to the event loop.

mod capture;
mod edit;
mod hud;
mod keys;
mod orbit;
mod pointer;
mod screen;
mod state;
#[cfg(test)]
mod tests;
mod window;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::capture::Encoding;
use self::window::Viewer;
use crate::{Error, Result, Scene, Settings};

/// Opens the window, and returns when it has closed and its recordings are complete.
pub(crate) fn run(scene: Scene, settings: Settings) -> Result<()> {
    settings.validate()?;
    let events = EventLoop::with_user_event().build().map_err(|cause| {
        log::debug!("{cause}");
        Error::Graphics(
            "there is no display to open a window on. Without one, use `relievo render -o picture.png` \
             or `relievo record -o video.mp4`"
                .into(),
        )
    })?;
    let proxy = events.create_proxy();
    // A signal has to wake a window that is at rest.
    let wake = move || {
        let _already_ended = proxy.send_event(Message::Interrupted);
    };
    if let Err(error) = ctrlc::set_handler(wake) {
        log::debug!("no signal handler was added: {error}");
    }
    let mut application =
        Application { start: Some((scene, settings)), viewer: None, encodings: Vec::new(), outcome: Ok(()) };
    let ended = events.run_app(&mut application);
    let mut outcome = application.outcome;
    for encoding in application.encodings {
        log::info!("Finishing the video");
        outcome = capture::outcome(encoding).map(|path| log::info!("Saved {}", path.display())).and(outcome);
    }
    outcome.and(ended.map_err(|error| Error::Graphics(format!("the display was lost: {error}"))))
}

/// What other threads tell the window.
enum Message {
    Interrupted,
}

struct Application {
    /// Waits here until the system allows a window.
    start: Option<(Scene, Settings)>,
    viewer: Option<Viewer>,
    encodings: Vec<Encoding>,
    outcome: Result<()>,
}

impl Application {
    fn end_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler<Message> for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((scene, settings)) = self.start.take() {
            let opened = Viewer::open(events, scene, settings).map(|viewer| self.viewer = Some(viewer));
            self.end_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(viewer) = &mut self.viewer
            && !events.exiting()
        {
            let handled = viewer.handle(events, &event);
            self.end_on_error(events, handled);
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, message: Message) {
        match message {
            Message::Interrupted => events.exit(),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let next_work = self.viewer.as_mut().and_then(Viewer::catch_up);
        events.set_control_flow(next_work.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The context must go while its display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.encodings.extend(self.viewer.take().into_iter().flat_map(Viewer::close));
    }
}
