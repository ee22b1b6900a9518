//! The link between long work and its caller. The work reports progress and warnings, and the caller can cancel it.

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// A problem that did not stop the work, such as a part of a file that went unused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(String);

impl Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The current stage of the work, and the fraction of it that is done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Progress {
    pub stage: &'static str,
    pub share: f64,
}

/// An event for a monitor's listener, which is called on the thread that raised it.
pub(crate) enum Event<'a> {
    Progress(Progress),
    Warning(&'a Warning),
    Notice(&'a str),
}

type Listener = Box<dyn Fn(Event) + Send + Sync>;

/// A handle to the state of one job. Clones share that state, so any thread can cancel the job or watch it.
#[derive(Clone, Default)]
pub(crate) struct Monitor(Arc<MonitorState>);

#[derive(Default)]
struct MonitorState {
    is_cancelled: AtomicBool,
    drops_notices: AtomicBool,
    progress: Mutex<Option<Progress>>,
    warnings: Mutex<Vec<Warning>>,
    notice: Mutex<Option<String>>,
    listener: Option<Listener>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Monitor {
    pub fn with_listener(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(MonitorState { listener: Some(Box::new(listener)), ..MonitorState::default() }))
    }

    /// A monitor for the library's entry points, which also sends each warning to the `log` crate.
    pub fn logging() -> Self {
        Self::with_listener(|event| {
            if let Event::Warning(warning) = event {
                log::warn!("{warning}");
            }
        })
    }

    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    /// Fails once the work is cancelled. It is cheap enough for an inner loop.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Records progress, and fails once the work is cancelled.
    pub fn report(&self, stage: &'static str, share: f64) -> Result<()> {
        let progress = Progress { stage, share };
        *lock(&self.0.progress) = Some(progress);
        self.tell(Event::Progress(progress));
        self.check()
    }

    pub fn progress(&self) -> Option<Progress> {
        *lock(&self.0.progress)
    }

    /// Records a warning. A duplicate of one that has not been taken yet is dropped, since every frame of a video may
    /// raise the same one.
    pub fn warn(&self, text: impl Display) {
        let warning = Warning(text.to_string());
        let mut warnings = lock(&self.0.warnings);
        if !warnings.contains(&warning) {
            self.tell(Event::Warning(&warning));
            warnings.push(warning);
        }
    }

    /// The warnings since the last call, in order.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut lock(&self.0.warnings))
    }

    /// Gives a hint where nothing is wrong, such as how to add relief to a plain model.
    pub fn notify(&self, text: String) {
        if !self.0.drops_notices.load(Ordering::Relaxed) {
            self.tell(Event::Notice(&text));
            *lock(&self.0.notice) = Some(text);
        }
    }

    /// For a job whose models are meant to be plain.
    pub fn drop_notices(&self) {
        self.0.drops_notices.store(true, Ordering::Relaxed);
    }

    /// The latest notice, if it has not been taken yet.
    pub fn take_notice(&self) -> Option<String> {
        lock(&self.0.notice).take()
    }

    fn tell(&self, event: Event) {
        if let Some(listener) = &self.0.listener {
            listener(event);
        }
    }
}
