//! Turns Ctrl-C and SIGTERM into an error, so that unfinished files are removed on the way out.
//! Until [`install`] is called, a signal ends the program at once.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) fn install() {
    if let Err(error) = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
        log::debug!("no signal handler was added: {error}");
    }
}

pub(crate) fn check() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}
