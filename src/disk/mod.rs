//! Writes files without losing data. The [`Guard`] decides whether a path may be written, and each file appears either
//! complete or not at all.

mod atomic;
mod folder;
mod guard;
mod side;
#[cfg(test)]
mod tests;
mod unfinished;

use std::path::Path;

pub(crate) use atomic::{AtomicFile, Encoded, folder_of, replace};
pub(crate) use folder::StagedFolder;
pub(crate) use guard::Guard;
pub(crate) use side::SideFiles;
pub(crate) use unfinished::{Process, Unfinished, discard_unfinished, publish, unfinished_bytes};

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// In an output's name, this stands for each value of a comparison.
pub(crate) const VALUE_PLACEHOLDER: &str = "{value}";

pub(crate) fn names_each_value(output: &Path) -> bool {
    output.to_str().is_some_and(|name| name.contains(VALUE_PLACEHOLDER))
}

/// Whether an [`extension`] is that of a web page.
pub(crate) fn is_page(extension: &str) -> bool {
    matches!(extension, "html" | "htm")
}
