//! Work that runs beside the window, with its progress and a way to stop it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Work that is over sooner than this never shows.
const BRIEF: Duration = Duration::from_millis(250);

pub(super) struct Progress {
    title: String,
    started: Instant,
    /// What is going on, and what share of it is done.
    stage: Mutex<Option<(&'static str, f64)>>,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// Fails once the user has cancelled.
    pub fn report(&self, stage: &'static str, share: f64) -> Result<()> {
        *self.stage.lock().expect("nothing panics while it is held") = Some((stage, share));
        if self.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn is_worth_showing(&self) -> bool {
        self.started.elapsed() > BRIEF && !self.is_cancelled()
    }

    /// A line for the user, and the share that is done if that is known.
    pub fn status(&self) -> (String, Option<f64>) {
        match *self.stage.lock().expect("nothing panics while it is held") {
            Some((stage, share)) => (format!("{}: {}", self.title, stage.to_lowercase()), Some(share)),
            None => (self.title.clone(), None),
        }
    }
}

pub(super) struct Task<T> {
    pub progress: Arc<Progress>,
    thread: JoinHandle<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        let (title, started) = (title.into(), Instant::now());
        let progress =
            Arc::new(Progress { title, started, stage: Mutex::new(None), is_cancelled: false.into() });
        let shared = progress.clone();
        let thread = std::thread::spawn(move || {
            // In the pool that frames use, a frame would wait for this work.
            let pool =
                rayon::ThreadPoolBuilder::new().build().map_err(|error| Error::Limit(error.to_string()))?;
            pool.install(|| work(&shared))
        });
        Self { progress, thread }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the end.
    pub fn outcome(self) -> Result<T> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
