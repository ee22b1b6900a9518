//! Files that are not complete, and the processes that write them. Each goes when it is dropped. All are listed
//! for the whole program too, so that it can end without waiting for the threads that hold them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::folder_of;
use crate::monitor::Monitor;
use crate::{Error, Result};

const PREFIX: &str = ".relievo-";

/// How often a process is looked at: for its end, which somebody waits for, and for a cancellation.
const EXIT_POLL: Duration = Duration::from_millis(2);
const CANCEL_POLL: Duration = Duration::from_millis(50);

struct Registry {
    paths: BTreeSet<PathBuf>,
    processes: Vec<Weak<Mutex<Child>>>,
    /// Once it is, nothing more is started or published.
    is_closed: bool,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { paths: BTreeSet::new(), processes: Vec::new(), is_closed: false });

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open_registry() -> Result<MutexGuard<'static, Registry>> {
    Some(lock(&REGISTRY)).filter(|registry| !registry.is_closed).ok_or(Error::Interrupted)
}

/// Kills every process and removes every unfinished file, for good. Only for the program's end.
pub(crate) fn discard_unfinished() {
    let mut registry = lock(&REGISTRY);
    registry.is_closed = true;
    // First, since one could make its file again.
    registry.processes.iter().filter_map(Weak::upgrade).for_each(|child| kill(&child));
    registry.paths.iter().for_each(|path| remove(path));
}

/// The size of all unfinished files, which grows for as long as their writers are alive.
pub(crate) fn unfinished_bytes() -> u64 {
    lock(&REGISTRY).paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
}

/// Gives finished files their names, unless the work is cancelled. No interruption falls between two of them.
/// `rename` must not make or drop anything of this module.
pub(crate) fn publish<T>(monitor: &Monitor, rename: impl FnOnce() -> Result<T>) -> Result<T> {
    let _registry = open_registry()?;
    monitor.check()?;
    rename()
}

/// A hidden file or folder, which is removed unless it has been renamed.
pub(crate) struct Unfinished(PathBuf);

impl Unfinished {
    /// An empty file in the folder of `path`, with a name that ends in `suffix`.
    pub fn file_beside(path: &Path, suffix: &str) -> Result<(Self, File)> {
        // `File::create_new` follows the umask, where a plain temporary file is private.
        Self::make(path, suffix, |name| File::create_new(name))
    }

    pub fn folder_beside(path: &Path) -> Result<Self> {
        Ok(Self::make(path, "", |name| fs::create_dir(name))?.0)
    }

    fn make<T>(path: &Path, suffix: &str, make: fn(&Path) -> io::Result<T>) -> Result<(Self, T)> {
        let mut registry = open_registry()?;
        let mut builder = tempfile::Builder::new();
        let made = builder.prefix(PREFIX).suffix(suffix).disable_cleanup(true).make_in(folder_of(path), make);
        let (made, name) = made.map_err(|error| folder_error(path, error))?.into_parts();
        registry.paths.insert(name.to_path_buf());
        Ok((Self(name.to_path_buf()), made))
    }

    /// It is absolute.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let mut registry = lock(&REGISTRY);
        remove(&self.0);
        registry.paths.remove(&self.0);
    }
}

fn remove(path: &Path) {
    let _already_gone = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

/// Explains why nothing can be made in the folder of `path`.
fn folder_error(path: &Path, error: io::Error) -> Error {
    let folder = folder_of(path).display();
    let reason = match error.kind() {
        io::ErrorKind::NotFound => format!("the folder {folder} does not exist; create it or choose another"),
        io::ErrorKind::NotADirectory => format!("{folder} is not a folder; choose another place"),
        kind => format!("the folder {folder} takes no new file ({kind}); choose another"),
    };
    Error::write(path, reason)
}

/// Another program, which is killed when it is dropped or its work is cancelled.
pub(crate) struct Process(Arc<Mutex<Child>>);

impl Process {
    pub fn spawn(command: &mut Command, monitor: &Monitor) -> io::Result<Self> {
        monitor.check().map_err(io::Error::other)?;
        // Ctrl-C goes to the terminal's whole process group. What becomes of this one is decided here.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(windows)]
        {
            use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};
            std::os::windows::process::CommandExt::creation_flags(
                command,
                CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW,
            );
        }
        let mut registry = open_registry().map_err(io::Error::other)?;
        let child = Arc::new(Mutex::new(command.spawn()?));
        registry.processes.retain(|process| process.strong_count() > 0);
        registry.processes.push(Arc::downgrade(&child));
        // Only its death frees a thread that is writing to a stalled process.
        let (watched, monitor) = (Arc::downgrade(&child), monitor.clone());
        std::thread::spawn(move || {
            while watched.strong_count() > 0 && !monitor.is_cancelled() {
                std::thread::sleep(CANCEL_POLL);
            }
            watched.upgrade().inspect(|child| kill(child));
        });
        Ok(Self(child))
    }

    pub fn take_stderr(&self) -> Option<ChildStderr> {
        lock(&self.0).stderr.take()
    }

    /// Polls, so that another thread can kill it meanwhile.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = lock(&self.0).try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(EXIT_POLL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill(&self.0);
    }
}

fn kill(child: &Mutex<Child>) {
    let mut child = lock(child);
    // After its end, its number may be another's.
    if let Ok(None) = child.try_wait() {
        // It may be a script that has started the real program.
        #[cfg(unix)]
        let _already_ended = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(child.id() as i32),
            nix::sys::signal::SIGKILL,
        );
        let _already_ended = child.kill().and_then(|()| child.wait());
    }
}
