//! [`Settings`] and the types of its fields.

mod animation;
mod assignments;
mod choices;
mod commands;
mod comparison;
mod declare;
pub(crate) mod file;
mod file_paths;
mod file_writing;
mod insets;
mod keyframes;
mod level;
mod lists;
mod needs;
mod occlusion;
mod origins;
pub(crate) mod rewrite;
mod scenes;
mod table;
mod terrain;
#[cfg(test)]
mod tests;
mod usage;
mod value;

pub use animation::Animations;
pub(crate) use assignments::Assignments;
pub use choices::*;
#[cfg(test)]
pub(crate) use commands::EVERY_COMMAND;
pub(crate) use commands::{CommandName, CommandSet};
pub(crate) use comparison::SHARED_BY_ALL;
pub use comparison::{Comparison, Labels};
pub(crate) use declare::Declaration;
pub(crate) use insets::Inset;
pub use insets::Insets;
pub(crate) use keyframes::{KeyState, Keyframe, MAX_KEYS, WHOLE_TIMELINE};
pub use lists::{PicturePlace, TileSize};
pub(crate) use needs::Need;
pub(crate) use occlusion::CLASSIC_AO_STRENGTH;
pub(crate) use scenes::SCENES;
pub use table::Settings;
pub(crate) use table::{DECLARATIONS, Key};
pub use terrain::{NoData, Paths, Sun};
pub(crate) use usage::SliderSpan;
pub(crate) use value::{Choice, Kind, Value};

use crate::{Error, Result};

/// Finds a setting by its flag name. An unknown name is an error that offers the nearest.
pub(crate) fn declaration(name: &str) -> Result<&'static Declaration> {
    DECLARATIONS.iter().find(|declared| declared.name() == name).ok_or_else(|| {
        let likeness = |known: &String| strsim::jaro_winkler(known, name);
        let names = DECLARATIONS.iter().map(Declaration::name);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        Error::setting(name, format!("no such setting; the nearest is '{nearest}'"))
    })
}

impl Settings {
    /// Sets one setting from text as its flag does, along with any setting that it implies. On an error nothing
    /// changes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.assign(declaration(name)?.key, value).map(drop)
    }

    /// Does what [`set`](Self::set) does, and returns the other setting that the value implied, if any.
    pub(crate) fn assign(&mut self, key: Key, value: &str) -> Result<Option<Key>> {
        let declared = key.declaration();
        let mut changed = self.clone();
        let is_uniform_scale = key == Key::scale && !value.contains(',');
        let value = &if is_uniform_scale { [value; 3].join(",") } else { value.into() };
        (declared.parse_into)(&mut changed, value).map_err(|reason| Error::setting(key, reason))?;
        changed.check_range(declared)?;
        if declared.kind == Kind::Path {
            changed.origins.note_named_by_user(value.as_ref());
        }
        match key {
            Key::height if changed.height != self.height => changed.height_tiles = None,
            Key::caption if value == "auto" => changed.caption = Some(value.into()),
            Key::light if changed.light.is_some() => changed.sun = None,
            Key::sun if changed.sun.is_some() => changed.light = None,
            _ => {}
        }
        *self = changed;
        Ok(match (key, self.text(key)) {
            (Key::height | Key::maps | Key::vector_map, Some(_)) => {
                self.displace = Displace::Texture;
                Some(Key::displace)
            }
            (Key::mesh, Some(_)) if self.names_model_for_printing() => {
                self.up = Up::Z;
                Some(Key::up)
            }
            (Key::level, Some(_)) => {
                self.lod = Lod::Fixed;
                Some(Key::lod)
            }
            _ => None,
        })
    }

    /// Sets a setting from its numbers, with nothing that it implies. They are rounded if it takes whole ones.
    pub(crate) fn set_numbers(&mut self, key: Key, numbers: &[f64]) {
        let declared = key.declaration();
        let is_whole = declared.kind == Kind::Integer && key != Key::level;
        let text = |number: &f64| if is_whole { number.round() } else { *number }.to_string();
        (declared.parse_into)(self, &numbers.iter().map(text).collect::<Vec<_>>().join(","))
            .expect("the numbers lie between those of two valid values");
    }

    /// Returns one setting as the text that [`set`](Self::set) takes, or `None` if it is left to the program.
    pub fn get(&self, name: &str) -> Result<Option<String>> {
        Ok(self.text(declaration(name)?.key))
    }

    pub(crate) fn text(&self, key: Key) -> Option<String> {
        (key.declaration().text)(self)
    }

    /// Returns a copy in which the given settings are back at their defaults.
    pub(crate) fn with_defaults(&self, keys: &[Key]) -> Self {
        self.with_values_of(&Self::default(), keys)
    }

    /// Returns a copy in which the given settings have their values from `other`.
    pub(crate) fn with_values_of(&self, other: &Self, keys: &[Key]) -> Self {
        let mut settings = self.clone();
        keys.iter().for_each(|key| (key.declaration().copy)(&mut settings, other));
        settings.origins.include(&other.origins);
        settings
    }

    /// The settings whose values differ from `other`'s.
    pub(crate) fn differences(&self, other: &Self) -> impl Iterator<Item = &'static Declaration> {
        DECLARATIONS.iter().filter(move |declared| !(declared.is_equal)(self, other))
    }

    /// Returns a copy with the same edits applied that turned `before` into `after`.
    pub(crate) fn with_changes(&self, before: &Self, after: &Self) -> Self {
        let mut settings = self.clone();
        before.differences(after).for_each(|declared| (declared.copy)(&mut settings, after));
        settings.origins.include(&after.origins);
        if before.keys != after.keys {
            settings.keys = after.keys.clone();
        }
        settings
    }

    /// The command that opens the window with these settings, quoted for a POSIX shell.
    pub(crate) fn command_line(&self) -> String {
        let mut line = String::from("relievo");
        // What the flags written so far would give.
        let mut so_far = Self::default();
        // A setting is declared before those that it implies, so a later flag can overrule what is implied.
        for declared in DECLARATIONS {
            // Opening a mesh or a map may change the source of relief, so the source is then spelled out.
            let may_be_implied = declared.key == Key::displace && self.names_files();
            if may_be_implied || !(declared.is_equal)(self, &so_far) {
                let name = declared.name();
                let text = declared.flag_text(self);
                so_far.assign(declared.key, &text).expect("a valid setting can be read back");
                let separator = if matches!(declared.kind, Kind::Path | Kind::Text) && text.starts_with('-') {
                    '='
                } else {
                    ' '
                };
                line += &format!(" --{name}{separator}{}", shlex::try_quote(&text).unwrap_or_default());
            }
        }
        for folder in &self.trust {
            line += &format!(" --trust={}", shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default());
        }
        line
    }

    /// Whether the mesh is an STL or a 3MF. By convention those have Z up.
    pub(crate) fn names_model_for_printing(&self) -> bool {
        let extension = self.mesh.as_deref().and_then(|path| path.extension()).unwrap_or_default();
        ["stl", "3mf"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    fn names_files(&self) -> bool {
        self.differences(&Self::default()).any(|declared| declared.kind == Kind::Path)
    }

    /// Checks every value. Every function that takes settings calls this first.
    pub fn validate(&self) -> Result<()> {
        self.validate_key()?;
        // The `period` of a key replaces the length that the animations are checked against.
        if self.animate.is_some() && self.animated().all(|key| key != Key::seconds) {
            self.check_animations()?;
        }
        Ok(())
    }

    /// Checks all that a key of a timeline can make wrong.
    fn validate_key(&self) -> Result<()> {
        self.check_grid()?;
        DECLARATIONS.iter().try_for_each(|declared| self.check_range(declared))?;
        if self.eye.is_some() && self.eye == self.target {
            return Err(Error::setting(Key::eye, "it is at the target, so the camera has no direction"));
        }
        if self.exaggeration.is_some() && self.amount.is_some() {
            return Err(Error::setting(
                Key::exaggeration,
                "it and --amount both set the relief; leave one out, or give --amount auto",
            ));
        }
        if self.light == Some([0.0; 3]) {
            return Err(Error::setting(Key::light, "0,0,0 is no direction"));
        }
        Ok(())
    }

    fn check_range(&self, declared: &Declaration) -> Result<()> {
        let Some(range) = &declared.range else { return Ok(()) };
        // NaN lies in no range.
        match (declared.numbers)(self).into_iter().find(|number| !range.contains(number)) {
            None => Ok(()),
            Some(number) => {
                let allowed = declared.range_text().unwrap_or_default();
                Err(Error::setting(declared.key, format!("{number} is out of range; use {allowed}")))
            }
        }
    }
}
