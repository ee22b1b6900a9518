//! The paths in a scene file, which count from the file's own folder.

use std::path::{Component, Path, PathBuf};

use super::file::is_built_in;
use super::{Comparison, Kind, Paths, Settings};
use crate::{Error, Result};

/// Finds a file that a scene file names, and accepts Windows' backslashes on any system. Returns `None` if TOML has
/// read a backslash as an escape such as `\t`, which mangles the path.
pub(super) fn located(folder: &Path, named: &Path) -> Option<PathBuf> {
    let as_written = folder.join(named);
    if as_written.exists() {
        return Some(as_written);
    }
    let name = named.to_string_lossy();
    (!name.contains(char::is_control)).then(|| folder.join(name.replace('\\', "/")))
}

impl Settings {
    /// Returns a copy in which `change` has been applied to every path, including those in a comparison.
    pub(super) fn with_paths(&self, change: impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let names_no_file = |text: &str| matches!(text, "none" | "auto") || is_built_in(Path::new(text));
        let change = |text: &str| -> Result<String> {
            if names_no_file(text) {
                return Ok(text.into());
            }
            let path = change(Path::new(text))?;
            let text = path
                .to_str()
                .ok_or_else(|| Error::read(&path, "a scene file cannot hold a name that is not UTF-8"))?;
            let here = if names_no_file(text) { "./" } else { "" };
            Ok(format!("{here}{}", text.replace(std::path::MAIN_SEPARATOR, "/")))
        };
        let mut changed = self.clone();
        for declared in
            self.declarations().filter(|declared| matches!(declared.kind, Kind::Path | Kind::Formula))
        {
            if let Some(text) = (declared.text)(self).filter(|text| declared.is_path(text)) {
                (declared.parse_into)(&mut changed, &change(&text)?)
                    .map_err(|reason| Error::setting(declared.key, reason))?;
            }
        }
        for path in changed.height_tiles.iter_mut().flat_map(|tiles| &mut tiles.0) {
            let text = path.to_str().filter(|text| !text.contains(Paths::SEPARATOR));
            *path = change(
                text.ok_or_else(|| Error::read(&*path, "a scene file cannot hold this tile's name"))?,
            )?
            .into();
        }
        for Comparison { setting, values } in changed.compare.iter_mut().chain(&mut changed.compare_rows) {
            for value in values.iter_mut().filter(|value| setting.declaration().is_path(value)) {
                *value = change(value)?;
            }
        }
        Ok(changed)
    }
}

/// The path from a folder to a file. It is absolute if the file is on another drive.
pub(super) fn relative(path: &Path, folder: &Path) -> std::io::Result<PathBuf> {
    let folder = folder.canonicalize()?;
    // A symbolic link is not resolved, because its name and the files beside it decide how it is used. A name with
    // `<UDIM>` cannot be resolved, because it stands for a set of files.
    let path = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.is_symlink() || name.to_string_lossy().contains('<') => {
            parent.join(".").canonicalize()?.join(name)
        }
        // A file that has gone since it was read is no reason to lose the settings.
        _ => path.canonicalize().or_else(|_| std::path::absolute(path))?,
    };
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let steps_up = if shared > 0 { folder.components().count() - shared } else { 0 };
    let up = std::iter::repeat_n(Component::ParentDir, steps_up);
    let from_folder: PathBuf = up.chain(path.components().skip(shared)).collect();
    Ok(if from_folder.as_os_str().is_empty() { ".".into() } else { from_folder })
}
