//! What the releases have promised. A later release may add to it, and may take nothing away.
//!
//! The released programs wrote all of `fixtures/`. The flags come from the `-h` of the last release, commit f1be753,
//! and the JSON from its `--json`. Each release's `--save-scene` wrote its scenes, and the last release drew them all.
//! To add a case, build the last release and run `RELIEVO=ITS_PROGRAM RECORD_RELEASE=1 cargo test --test release` on
//! llvmpipe.

mod api;
mod flags;
mod json;
mod scene_files;
mod statuses;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new("tests/release/fixtures").join(name)
}

fn is_recording() -> bool {
    let is_asked = std::env::var_os("RECORD_RELEASE").is_some();
    assert!(!is_asked || std::env::var_os("RELIEVO").is_some(), "RELIEVO must name the release's program");
    is_asked
}

/// A fixture's text. While recording, it is first written anew from `make`.
fn recorded(name: &str, make: impl FnOnce() -> String) -> String {
    let path = fixture(name);
    if is_recording() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, make()).unwrap();
    }
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
