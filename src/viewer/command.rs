//! What the user can ask of the window, by key, panel, dialog or drop.

use std::path::PathBuf;

use super::dialog::Dialog;
use super::keys::Action;
use crate::settings::Declaration;

#[derive(Clone, Debug)]
pub(super) enum Command {
    Key(Action),
    /// Sets a setting from text, as its flag would.
    Set(&'static Declaration, String),
    Reset(&'static Declaration),
    /// Keeps only the layers with these indices, in this order.
    ArrangeLayers(Vec<usize>),
    /// Pauses the timeline at this many seconds.
    Seek(f64),
    Ask(Dialog),
    Open(Vec<PathBuf>),
    /// Saves the scene or the picture, depending on the file's extension.
    Save(PathBuf),
    Export(PathBuf),
    CopyCommandLine,
    DismissFault,
    /// Adds a folder to `--trust`, and tries again what was refused.
    Trust(PathBuf),
}
