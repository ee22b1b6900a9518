//! A folder of files that appear together.
//!
//! Relievo lists what it has written there, with checksums. It replaces or removes only a file that is on that list and has
//! not changed since, and leaves all others alone.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Guard, Unfinished, publish, replace};
use crate::{Error, Result};

/// The list, in the Simple File Verification format.
const LIST: &str = "relievo.sfv";
const HEADING: &str = "; Relievo wrote these files, and replaces only those that are unchanged.\n";

/// Dropping it without a commit leaves the target as it was.
pub(crate) struct StagedFolder<'a> {
    target: &'a Path,
    temporary: Unfinished,
    guard: &'a Guard,
    /// The names of the files in the target that may be replaced.
    replaceable: Vec<String>,
    checksums: BTreeMap<String, u32>,
}

fn line(name: &str, checksum: u32) -> String {
    format!("{name} {checksum:08X}")
}

impl<'a> StagedFolder<'a> {
    pub fn new(target: &'a Path, guard: &'a Guard) -> Result<Self> {
        if target.symlink_metadata().is_ok() && !target.is_dir() {
            return Err(Error::write(
                target,
                "a file has that name, and this needs a folder; choose another",
            ));
        }
        let temporary =
            Unfinished::folder_beside(&if target.is_dir() { target.join(LIST) } else { target.into() })?;
        let read = |name: &str| {
            Some(target.join(name))
                .filter(|path| path.is_file() && !path.is_symlink())
                .and_then(|path| fs::read(path).ok())
        };
        let list = String::from_utf8_lossy(&read(LIST).unwrap_or_default()).into_owned();
        let listed = list.strip_prefix(HEADING);
        let unchanged = listed.into_iter().flat_map(str::lines).filter_map(|entry| {
            let name = Path::new(entry.rsplit_once(' ')?.0).file_name()?.to_str()?;
            (line(name, crc32fast::hash(&read(name)?)) == entry).then_some(name)
        });
        let replaceable = unchanged.chain(listed.map(|_| LIST)).map(String::from).collect();
        let folder = Self { target, temporary, guard, replaceable, checksums: BTreeMap::new() };
        folder.check(LIST)?;
        folder.replaceable.iter().try_for_each(|name| folder.check(name))?;
        Ok(folder)
    }

    /// Fails unless a file of this name may go into the folder.
    pub fn check(&self, name: &str) -> Result<()> {
        let path = self.target.join(name);
        self.guard.check(&path)?;
        if path.symlink_metadata().is_ok() && !self.replaceable.iter().any(|own| own == name) {
            let reason =
                "Relievo did not write it, or it has changed since; choose another folder, or move that file";
            return Err(Error::write(&path, reason));
        }
        Ok(())
    }

    /// Returns where the file can be read until the commit.
    pub fn write(&mut self, name: &str, content: &[u8]) -> Result<PathBuf> {
        self.check(name)?;
        let path = self.temporary.path().join(name);
        fs::write(&path, content).map_err(|error| Error::write(&self.target.join(name), error))?;
        self.checksums.insert(name.into(), crc32fast::hash(content));
        Ok(path)
    }

    pub fn names(&self) -> Vec<String> {
        self.checksums.keys().cloned().collect()
    }

    /// Puts the files in place, and removes those of an earlier run that they do not replace.
    pub fn commit(mut self) -> Result<()> {
        let lines: String =
            self.checksums.iter().map(|(name, &checksum)| line(name, checksum) + "\n").collect();
        self.write(LIST, (HEADING.to_owned() + &lines).as_bytes())?;
        // The work may have taken long, and the user may have changed the folder meanwhile.
        let now = Self::new(self.target, self.guard)?;
        self.checksums.keys().try_for_each(|name| now.check(name))?;
        let (from, to) = (self.temporary.path(), self.target);
        let put_in_place = || {
            if !to.is_dir() {
                return fs::rename(from, to);
            }
            self.checksums.keys().try_for_each(|name| replace(&from.join(name), &to.join(name)))?;
            let mut outdated = now.replaceable.iter().filter(|name| !self.checksums.contains_key(*name));
            outdated.try_for_each(|name| fs::remove_file(to.join(name)))
        };
        publish(self.guard.monitor(), || put_in_place().map_err(|error| Error::write(to, error)))
    }
}
