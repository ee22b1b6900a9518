//! Writes settings as the text of a scene file.

use std::path::Path;

use toml::Value;

use super::file::VERSION;
use super::file_paths::relative;
use super::keyframes::CLOCK_KEYS;
use super::{Choice, DECLARATIONS, Declaration, Key, Keyframe, Kind, LAYER_KEYS, Settings};
use crate::{Error, Result};

impl Settings {
    /// Returns these settings as the text of a scene file to be saved in `folder`. Fixed defaults are written too, so
    /// that the scene keeps its picture if a default changes. Automatic settings are left out, so that they stay
    /// automatic.
    pub(crate) fn to_scene_file(&self, folder: &Path) -> Result<String> {
        let mut settings = self.seen_from(folder)?;
        // A file may have no key after its end, though `--seconds` may cut a timeline short.
        settings.seconds = self.keys.last().map_or(0.0, |key| key.at).max(self.seconds);
        let mut text = format!("version = {VERSION}\n");
        let mut group = "";
        for declared in DECLARATIONS.iter().filter(|declared| (declared.text)(&settings).is_some()) {
            if std::mem::replace(&mut group, declared.group) != group {
                text += &format!("\n# {group}\n");
            }
            text += &format!("{} = {}\n", declared.name(), toml_value(declared, &settings));
        }
        if !settings.parameters.is_empty() {
            text += "\n# Parameters\n";
            text.extend(
                settings
                    .parameters
                    .iter()
                    .map(|(name, &value)| format!("param.{name} = {}\n", Value::Float(value))),
            );
        }
        for layer in &settings.further_layers {
            text += "\n[[layer]]\n";
            for declared in LAYER_KEYS
                .map(Key::declaration)
                .into_iter()
                .filter(|declared| (declared.text)(layer).is_some())
            {
                text += &format!("{} = {}\n", declared.name(), toml_value(declared, layer));
            }
        }
        for key in self.keys.iter() {
            text += &key_table(key, folder)?;
        }
        Ok(text)
    }

    fn seen_from(&self, folder: &Path) -> Result<Self> {
        self.with_paths(|path| relative(path, folder).map_err(|error| Error::read(path, error)))
    }
}

fn key_table(Keyframe { at, ease, fade, values }: &Keyframe, folder: &Path) -> Result<String> {
    let mut text = format!("\n[[key]]\nat = {at}\n");
    text.extend(ease.map(|ease| format!("ease = \"{}\"\n", ease.name())));
    text.extend((*fade > 0.0).then(|| format!("fade = {fade}\n")));
    let mut alone = Settings::default();
    values.apply(&mut alone)?;
    let alone = alone.seen_from(folder)?;
    for key in values.0.keys() {
        let own_name =
            CLOCK_KEYS.iter().find(|(_, held_in)| held_in == key).map(|(name, _)| name.to_string());
        text +=
            &format!("{} = {}\n", own_name.unwrap_or(key.to_string()), toml_value(key.declaration(), &alone));
    }
    Ok(text)
}

fn toml_value(declared: &Declaration, settings: &Settings) -> String {
    let flag = declared.flag_text(settings);
    // A large whole number would overflow TOML's integers, so these are floats.
    let floats = || (declared.numbers)(settings).into_iter().map(Value::Float);
    match declared.kind {
        _ if (declared.text)(settings).is_none() => Value::String(flag).to_string(),
        Kind::Switch => Value::Boolean(flag == "on").to_string(),
        Kind::Integer => flag,
        Kind::Number => floats().map(|number| number.to_string()).collect(),
        Kind::Vector | Kind::Numbers(_) => Value::Array(floats().collect()).to_string(),
        Kind::Animations => Value::Array(flag.split(';').map(Value::from).collect()).to_string(),
        _ => Value::String(flag).to_string(),
    }
}
