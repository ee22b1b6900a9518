//! Settings that were not saved when the window closed. They are kept as scene files, and offered at the next start.

use std::fs;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::disk::Guard;
use crate::monitor::Monitor;
use crate::output::save_scene;
use crate::{Error, Result, Settings};

/// A few visits to the demo must not push out an hour's work.
pub(super) const MAX_KEPT: usize = 50;

const PREFIX: &str = "unsaved-";

/// A file of this name says that the newest settings have not been offered yet.
const MARKER: &str = "not-offered";

#[derive(Default)]
pub(super) struct Recovery {
    /// Without one, nothing is kept.
    folder: Option<PathBuf>,
    /// How many have been asked for.
    restored: usize,
}

impl Recovery {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder: Some(folder), restored: 0 }
    }

    pub fn of_this_user() -> Self {
        let folder = dirs::state_dir().or_else(dirs::data_local_dir);
        folder.map(|folder| Self::in_folder(folder.join("relievo"))).unwrap_or_default()
    }

    /// True once for each time that settings were kept.
    pub fn take_offer(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| fs::remove_file(folder.join(MARKER)).is_ok())
    }

    /// The newest, and with each further call an older one.
    pub fn next(&mut self) -> Option<PathBuf> {
        let file = self.files().into_iter().nth(self.restored);
        self.restored = if file.is_some() { self.restored + 1 } else { 0 };
        file
    }

    /// Returns the file of the last.
    pub fn keep(&self, unsaved: &[Settings]) -> Result<Option<PathBuf>> {
        let Some(folder) = self.folder.as_ref().filter(|_| !unsaved.is_empty()) else { return Ok(None) };
        fs::create_dir_all(folder).map_err(|error| Error::write(folder, error))?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let path = |index: usize| folder.join(format!("{PREFIX}{now:013}-{index:02}.toml"));
        for (index, settings) in unsaved.iter().enumerate().rev() {
            save_scene(&path(index), settings, &Guard::new([], &Monitor::default()))?;
        }
        fs::write(folder.join(MARKER), "").map_err(|error| Error::write(folder, error))?;
        for oldest in self.files().iter().skip(MAX_KEPT) {
            let _already_gone = fs::remove_file(oldest);
        }
        Ok(Some(path(unsaved.len() - 1)))
    }

    /// The newest first.
    fn files(&self) -> Vec<PathBuf> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let kept =
            entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()));
        let mut files: Vec<_> = kept.map(|entry| entry.path()).collect();
        files.sort_by(|a, b| b.cmp(a));
        files
    }
}
