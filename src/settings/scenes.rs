//! The built-in scenes, whose files are in `assets/scenes/`.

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

/// The scenes, in the order of the number keys that open them in the window.
pub(crate) const SCENES: [BuiltInScene; 9] =
    scenes!["classic", "checker", "planet", "terrain", "bricks", "knot", "sculpt", "tour", "layers"];

impl BuiltInScene {
    /// A path that can be opened like that of any scene file.
    pub fn path(&self) -> PathBuf {
        format!("builtin:{}.toml", self.name).into()
    }

    /// A one-line description, taken from the comment on the file's first line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}
