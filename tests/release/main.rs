//! What release 0.1.0 (commit 3ebb323) promised. A later release may add to it, and may take nothing away.
//!
//! That release's program wrote all of `fixtures/`: the flags come from its `-h`, the JSON from `--json`, and
//! the scenes from `--save-scene` and `render`. To add a case, build that commit and run
//! `RELIEVO=ITS_PROGRAM RECORD_RELEASE=1 cargo test --test release` on llvmpipe.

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
