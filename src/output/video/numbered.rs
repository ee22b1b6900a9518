//! One PNG for each frame, as `DIR/{frame}.png`. They wait in a hidden folder until the last is done.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use tempfile::TempDir;

use super::{Commit, Pixels, Video};
use crate::output::atomic::{UNFINISHED_PREFIX, folder_error, folder_of};
use crate::output::still::save_srgb;
use crate::{Error, Result};

const PLACEHOLDER: &str = "{frame}";

pub(super) fn is_pattern(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| name.contains(PLACEHOLDER))
}

fn frame_path(pattern: &Path, folder: &Path, frame: u64) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    folder.join(name.replace(PLACEHOLDER, &format!("{frame:05}")))
}

/// Lies in the frames' folder, or beside it if that is still to be made.
pub(super) fn staging_folder(pattern: &Path) -> Result<TempDir> {
    let folder = folder_of(pattern);
    let neighbor = if folder.exists() { pattern } else { folder };
    TempDir::with_prefix_in(UNFINISHED_PREFIX, folder_of(neighbor))
        .map_err(|error| folder_error(neighbor, error))
}

pub(super) fn encode(video: Video, staging: TempDir, frames: Receiver<Pixels>) -> Result<Commit> {
    let mut end = video.first;
    for pixels in frames {
        save_srgb(&frame_path(&video.path, staging.path(), end), video.size, &pixels)?;
        end += 1;
    }
    Ok(Box::new(move || {
        let (pattern, folder) = (&video.path, folder_of(&video.path));
        let publish = |frame| {
            fs::rename(frame_path(pattern, staging.path(), frame), frame_path(pattern, folder, frame))
        };
        let published = fs::create_dir_all(folder).and_then(|()| (video.first..end).try_for_each(publish));
        let next = frame_path(pattern, folder, end);
        if next.exists() {
            log::warn!("{} and any frames after it are from an earlier run", next.display());
        }
        published.map_err(|error| Error::write(pattern, error))
    }))
}
