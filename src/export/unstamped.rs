//! Recognises the side files of an export by an earlier Relievo, which gave them no stamp.
//!
//! It wrote the OBJ, then the maps, and straight after them the MTL. A file that has been edited or copied in since
//! is out of that order.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::library::{self, SIGNATURE, stem};
use crate::disk::{folder_of, is_stamped};

/// The coarsest step of a file system's clock, which is FAT's.
const TICK: Duration = Duration::from_secs(2);

/// Empty unless they are known to be this OBJ's.
pub(super) fn side_files_of(obj: &Path) -> Vec<PathBuf> {
    recognise(obj).unwrap_or_default()
}

fn recognise(obj: &Path) -> Option<Vec<PathBuf>> {
    let (mtl, stem) = (library::path(obj), stem(obj));
    let header = format!("{SIGNATURE}mtllib {stem}.mtl\n");
    if !starts_with(obj, &header) || !starts_with(&mtl, SIGNATURE) {
        return None;
    }
    let text = fs::read_to_string(&mtl).ok().filter(|text| !is_stamped(text))?;
    // `a b.obj` and `a_b.obj` had the same side files.
    let neighbors = folder_of(obj).read_dir().ok()?.flatten().map(|entry| entry.path());
    if neighbors.filter(|other| library::stem(other) == stem && starts_with(other, &header)).count() > 1 {
        return None;
    }
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let (start, end) = (modified(obj)?, modified(&mtl)?);
    let names = text.lines().filter_map(|line| Some(line.strip_prefix("map_")?.split_once(' ')?.1));
    let mut files: Vec<_> = names.map(|name| obj.with_file_name(name)).collect();
    files.retain(|map| modified(map).is_some_and(|time| (start..=end).contains(&time)));
    let before_the_mtl = files.iter().filter_map(|map| modified(map)).max().unwrap_or(start);
    files.push(mtl);
    (end.duration_since(before_the_mtl).ok()? <= TICK).then_some(files)
}

fn starts_with(path: &Path, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == text.as_bytes()
}
