//! [`Settings`] and the types of its fields.

mod animation;
mod assignments;
mod choices;
mod command_line;
mod commands;
mod comparison;
mod declare;
pub(crate) mod file;
mod file_paths;
mod file_writing;
mod formulas;
mod insets;
mod keyframes;
mod layers;
mod level;
mod lists;
mod needs;
mod occlusion;
mod origins;
mod ramp;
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
pub use formulas::{Color, FormulaText};
pub(crate) use formulas::{is_formula_file, parameter};
pub(crate) use insets::Inset;
pub use insets::Insets;
pub(crate) use keyframes::{KeyState, Keyframe, MAX_KEYS, WHOLE_TIMELINE};
pub(crate) use layers::{FIRST_LAYER_ONLY, LAYER_KEYS, MAX_LAYERS};
pub use lists::{PicturePlace, TileSize};
pub(crate) use needs::Need;
pub(crate) use occlusion::CLASSIC_AO_STRENGTH;
#[cfg(feature = "window")]
pub(crate) use ramp::OWN_RAMP;
pub(crate) use ramp::{MAX_RAMP_STOPS, RampStop};
pub(crate) use scenes::SCENES;
pub use table::Settings;
pub(crate) use table::{DECLARATIONS, Key};
pub use terrain::{Crop, NoData, Paths, Sun};
pub(crate) use usage::SliderSpan;
pub(crate) use value::{Choice, Kind, Value};

use crate::{Error, Result};

/// Finds a setting by its flag name. An unknown name is an error that offers the nearest.
pub(crate) fn declaration(name: &str) -> Result<&'static Declaration> {
    if let Some(declared) = name.strip_prefix("layer1.").and_then(|name| declaration(name).ok()) {
        return Ok(declared);
    }
    if let Some(name) = name.strip_prefix("param.").filter(|name| crate::formula::is_name(name)) {
        return Ok(parameter(name));
    }
    // Making the further layers' declarations takes time, so they come last.
    let all = || DECLARATIONS.iter().chain(Settings::declarations_of_layers(MAX_LAYERS));
    all().find(|declared| declared.name() == name).ok_or_else(|| {
        let likeness = |known: &String| strsim::jaro_winkler(known, name);
        let names = all().map(Declaration::name);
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
        if declared.is_path(value) {
            changed.origins.note_named_by_user(value.as_ref());
        }
        let layer = key.layer().unwrap_or(0);
        let implied = changed.layer_mut(layer).follow_up(key.plain(), value, self.layer(layer));
        *self = changed;
        Ok(implied.map(|implied| implied.of_layer(layer)))
    }

    /// Clears what a newly assigned value replaces, and sets what it implies. It returns the implied setting.
    fn follow_up(&mut self, key: Key, value: &str, before: &Self) -> Option<Key> {
        match key {
            Key::height if self.height != before.height => self.height_tiles = None,
            Key::caption if value == "auto" => self.caption = Some(value.into()),
            Key::light if self.light.is_some() => self.sun = None,
            Key::sun if self.sun.is_some() => self.light = None,
            _ => {}
        }
        match (key, self.text(key)) {
            (Key::height | Key::maps | Key::vector_map | Key::formula, Some(_)) => {
                self.formula.take_if(|_| matches!(key, Key::height | Key::vector_map));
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
        }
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
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'static Declaration> {
        let layers = Self::declarations_of_layers(self.layer_count().max(other.layer_count()));
        let only_in_other = other.parameters.keys().filter(|name| !self.parameters.contains_key(*name));
        let parameters = self.parameters.keys().chain(only_in_other).map(|name| parameter(name));
        DECLARATIONS
            .iter()
            .chain(layers)
            .chain(parameters)
            .filter(move |declared| !(declared.is_equal)(self, other))
    }

    /// The rows of the table, and then the further layers' settings and the parameters that have a value.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &'static Declaration> {
        let parameters = self.parameters.keys().map(|name| parameter(name));
        DECLARATIONS.iter().chain(Self::declarations_of_layers(self.layer_count())).chain(parameters)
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

    /// Whether the mesh is an STL or a 3MF. By convention those have Z up.
    pub(crate) fn names_model_for_printing(&self) -> bool {
        let extension = self.mesh.as_deref().and_then(|path| path.extension()).unwrap_or_default();
        ["stl", "3mf"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// Checks every value. Every function that takes settings calls this first.
    pub fn validate(&self) -> Result<()> {
        self.validate_key()?;
        self.check_named_layers()?;
        // The `period` of a key replaces the length that the animations are checked against.
        if self.animate.is_some() && self.animated().all(|key| key != Key::seconds) {
            self.check_animations()?;
        }
        Ok(())
    }

    /// Checks all that a key of a timeline can make wrong.
    fn validate_key(&self) -> Result<()> {
        self.check_grid()?;
        self.declarations().try_for_each(|declared| self.check_range(declared))?;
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
