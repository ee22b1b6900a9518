//! The scenes of `assets/scenes/`, which are built in.

use std::path::PathBuf;

pub(crate) struct BuiltInScene {
    pub name: &'static str,
    pub(super) text: &'static str,
}

macro_rules! scenes {
    ($($name:literal),+) => {
        [$(BuiltInScene { name: $name, text: include_str!(concat!("../../assets/scenes/", $name, ".toml")) }),+]
    };
}

/// In the order of their number keys.
pub(crate) const SCENES: [BuiltInScene; 7] =
    scenes!["classic", "checker", "planet", "terrain", "bricks", "knot", "sculpt"];

impl BuiltInScene {
    /// Opens as a scene file does.
    pub fn path(&self) -> PathBuf {
        format!("builtin:{}.toml", self.name).into()
    }

    /// The comment on its first line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}
