//! The interactive window.
//!
//! `keys`, `pointer` and the `panel` turn input into commands and gestures, and `state` applies them. `screen` draws
//! the result under the `hud`, `loading` reads files and `capture` writes them. The `session` holds all these, and
//! `window` joins it to the event loop.

mod capture;
mod closing;
mod command;
mod contents;
mod dialog;
mod edit;
mod highlights;
mod hud;
mod keys;
mod latency;
mod loading;
mod notices;
mod orbit;
mod panel;
mod pointer;
mod recorder;
mod recovery;
mod salvage;
mod screen;
mod scrub_bar;
mod session;
mod state;
mod take;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod watch;
mod window;
mod window_layout;

use std::sync::mpsc::Receiver;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::capture::Saving;
pub(crate) use self::contents::Contents;
use self::session::Messages;
use self::window::Viewer;
use crate::monitor::Monitor;
use crate::{Error, Result, Settings, disk, signals};

/// The connection to the screen.
pub(crate) struct Display(EventLoop<Message>);

impl Display {
    pub fn connect() -> Result<Self> {
        EventLoop::with_user_event().build().map(Self).map_err(|cause| {
            log::debug!("{cause}");
            Error::Graphics(
                "there is no display to open a window on. Without one, use `relievo render -o picture.png` \
                 or `relievo record -o video.mp4`"
                    .into(),
            )
        })
    }
}

/// Opens the window, and returns when it has closed and its recordings are complete. The window shows the warnings that
/// `monitor` holds, and closing it cancels `monitor`, as a signal does. The result reports how promptly each key was
/// answered.
pub(crate) fn run(
    Display(events): Display,
    contents: Contents,
    settings: Settings,
    dialog_failures: Receiver<String>,
    monitor: &Monitor,
) -> Result<serde_json::Value> {
    settings.validate()?;
    let proxy = events.create_proxy();
    let start = Some(((contents, settings), (monitor.clone(), dialog_failures)));
    // A signal has to wake a window that is at rest.
    signals::close_window_with(sender(&proxy, Message::Interrupted));
    monitor.check()?;
    let mut application = Application {
        start,
        proxy,
        viewer: None,
        savings: Vec::new(),
        monitor: monitor.clone(),
        keys: Default::default(),
        outcome: Ok(()),
    };
    let ended = events.run_app(&mut application);
    application.wind_up();
    application.outcome?;
    ended
        .map(|()| application.keys)
        .map_err(|error| Error::Graphics(format!("the display was lost: {error}")))
}

/// What other threads tell the window.
#[derive(Clone, Copy)]
enum Message {
    Interrupted,
    FileChanged,
}

fn sender(proxy: &EventLoopProxy<Message>, message: Message) -> impl Fn() + Send + Sync + 'static {
    let proxy = proxy.clone();
    move || {
        let _already_ended = proxy.send_event(message);
    }
}

struct Application {
    /// What the window opens with. It is held here until the system allows a window to be made.
    start: Option<((Contents, Settings), Messages)>,
    proxy: EventLoopProxy<Message>,
    viewer: Option<Viewer>,
    savings: Vec<Saving>,
    monitor: Monitor,
    keys: serde_json::Value,
    outcome: Result<()>,
}

impl Application {
    fn wind_up(&mut self) {
        // Closing the window counts as the first request to stop, so one Ctrl-C now abandons what is being saved.
        self.monitor.cancel();
        if let Err(error) = closing::finish(std::mem::take(&mut self.savings)) {
            self.outcome = Err(error);
        }
        disk::discard_unfinished();
    }

    fn end_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler<Message> for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((scene, messages)) = self.start.take() {
            let wake = sender(&self.proxy, Message::FileChanged);
            let opened = Viewer::open(events, scene, messages, wake).map(|viewer| self.viewer = Some(viewer));
            self.end_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(viewer) = &mut self.viewer
            && !events.exiting()
        {
            let handled = viewer.handle(&event);
            if viewer.session.wants_to_quit {
                events.exit();
            }
            self.end_on_error(events, handled);
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, message: Message) {
        match message {
            Message::Interrupted => events.exit(),
            // The message has woken the event loop, which then looks for changed files.
            Message::FileChanged => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let next_work = self.viewer.as_mut().and_then(Viewer::catch_up);
        events.set_control_flow(next_work.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The GL context must be dropped while its display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.take() {
            self.keys = viewer.latency.report();
            self.savings = viewer.session.close();
        }
        // On macOS the event loop never returns after Cmd+Q, so the saving is finished here. On other systems it is
        // finished after the loop has returned, when the window has disappeared.
        if cfg!(target_os = "macos") {
            self.wind_up();
        }
    }
}
