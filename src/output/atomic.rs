//! Files that appear whole or not at all: each is written beside its target and renamed when complete.

use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Starts the name of everything that is not finished.
pub(super) const UNFINISHED_PREFIX: &str = ".relievo-";

/// What an encoder of any kind may fail with.
pub(crate) type Encoded = Result<(), Box<dyn std::error::Error>>;

/// A file on its way to a path. Dropping it removes it, and leaves the path as it was.
pub(crate) struct AtomicFile {
    temporary: NamedTempFile,
    /// As the user gave it, for messages.
    path: PathBuf,
    /// With links followed, so that the rename replaces the file and not the link.
    target: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if target.exists() && !target.is_file() {
            return Err(Error::write(path, "a folder or a device has that name; choose another"));
        }
        // `File::create_new` follows the umask, where a plain temporary file is private.
        let temporary = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .make_in(folder_of(&target), |path| File::create_new(path))
            .map_err(|error| folder_error(path, error))?;
        Ok(Self { temporary, path: path.to_owned(), target })
    }

    /// Finds out, before any long work, whether a file can be written at this path.
    pub fn check(path: &Path) -> Result<()> {
        Self::create(path).map(drop)
    }

    /// Writes a whole file through a buffer.
    pub fn write(path: &Path, encode: impl FnOnce(&mut BufWriter<&File>) -> Encoded) -> Result<()> {
        let file = Self::create(path)?;
        let mut writer = BufWriter::new(file.file());
        encode(&mut writer).and_then(|()| Ok(writer.flush()?)).map_err(|error| Error::write(path, error))?;
        drop(writer);
        file.commit()
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Where the content goes until [`commit`](Self::commit). It is absolute.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn commit(self) -> Result<()> {
        self.temporary
            .persist(&self.target)
            .map(drop)
            .map_err(|failed| Error::write(&self.path, failed.error))
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Explains why nothing can be made in the folder of `path`.
pub(super) fn folder_error(path: &Path, error: std::io::Error) -> Error {
    let folder = folder_of(path).display();
    let reason = match error.kind() {
        ErrorKind::NotFound => format!("the folder {folder} does not exist; create it or choose another"),
        ErrorKind::NotADirectory => format!("{folder} is not a folder; choose another place"),
        kind => format!("the folder {folder} takes no new file ({kind}); choose another"),
    };
    Error::write(path, reason)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        fs::write(&path, "old").unwrap();
        let fail_midway = |file: &mut BufWriter<&File>| {
            file.write_all(&[0; 100_000])?;
            Err("the disk is full".into())
        };
        assert!(AtomicFile::write(&path, fail_midway).unwrap_err().to_string().contains("the disk is full"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_new_file_has_the_permissions_of_any_other() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, atomic] = ["plain", "atomic"].map(|name| folder.path().join(name));
        fs::write(&plain, "").unwrap();
        AtomicFile::write(&atomic, |_| Ok(())).unwrap();
        assert_eq!(atomic.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        AtomicFile::write(&link, |file| Ok(file.write_all(b"new")?)).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }
}
