//! Reads scene files: settings as TOML under the names of their flags, a `[[layer]]` table for each further layer, and a
//! `[[key]]` table for each key of a timeline.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Table, Value};

use super::comparison::{quoted, unquoted};
use super::file_paths::located;
use super::keyframes::{CLOCK_KEYS, MAX_KEYS, WHOLE_TIMELINE};
use super::value::Value as _;
use super::{Assignments, Ease, Key, Keyframe, LAYER_KEYS, MAX_LAYERS, SCENES, Settings, declaration};
use crate::{Error, Result};

/// The version of the format that is written. Later versions of the program must still read it.
pub(crate) const VERSION: i64 = 2;

const ESCAPE_HINT: &str = "in double quotes a backslash starts an escape, so write paths with /";

const MAX_BYTES: u64 = 8 << 20;
/// Each cross-fade draws the picture once more, so only this many may overlap.
const MAX_FADES_AT_ONCE: usize = 3;

pub(crate) fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a path names something that is built into the program.
pub(crate) fn is_built_in(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(b"builtin:")
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::read(path, "it is not a regular file"));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::read(path, error))? as u64 > MAX_BYTES {
        return Err(Error::read(path, "a scene file or a formula may be 8 MiB at most"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// What a scene file holds. Its paths have been made to count from the working folder.
pub(crate) struct SceneFile {
    pub values: Assignments,
    pub keys: Vec<Keyframe>,
}

impl SceneFile {
    /// Reads a scene file, and checks each of its settings and keys.
    pub fn read(path: &Path) -> Result<Self> {
        if let Some(scene) = SCENES.iter().find(|scene| scene.path() == path) {
            return Self::parse(path, scene.text);
        }
        Self::parse(path, &read_text(path)?)
    }

    /// Parses the text of the scene file at `path`. Paths in the text are relative to that file.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let source = SceneText { path, text };
        let document = Document::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line_so_far = text.get(..offset).and_then(|before| before.rsplit('\n').next());
            let rest_of_line = text.get(offset..).and_then(|rest| rest.split(['\r', '\n', '#']).next());
            let line = [line_so_far, rest_of_line].map(Option::unwrap_or_default).concat();
            let value = line.split_once('=').map_or("", |(_, value)| value.trim());
            let has_unit = value.starts_with(|first: char| first.is_ascii_digit())
                && value.ends_with(char::is_alphabetic);
            if line_so_far.is_some_and(|start| start.contains('\\')) {
                source.error(error.span(), format_args!("{}; {ESCAPE_HINT}", error.message()))
            } else if has_unit {
                source.error(
                    error.span(),
                    "write a number without a unit, as in 2.5, and anything else in quotes",
                )
            } else {
                source.error(error.span(), error.message())
            }
        })?;
        let version = source.version(&document)?;
        let mut values = Assignments::default();
        for (name, item) in
            entries(&document).filter(|(name, _)| !matches!(&**name, "version" | "key" | "layer"))
        {
            let key = source.setting_named(&name, item)?;
            values.0.insert(key, source.value(key, item)?);
        }
        document.get("layer").map_or(Ok(()), |layers| source.layers(layers, &mut values))?;
        if version == 1 {
            migrate_caption(&mut values);
        }
        let keys = document.get("key").map_or(Ok(Vec::new()), |keys| source.keys(keys, &mut values))?;
        let mut alone = Settings::default();
        values.apply(&mut alone)?;
        alone
            .check_animations()
            .map_err(|error| source.error(document.get("animate").and_then(Item::span), error))?;
        Ok(Self { values, keys })
    }
}

/// A table's items by name. TOML reads a name such as `param.rings` as a table within it.
fn entries(table: &Table) -> impl Iterator<Item = (String, &Item)> {
    table.iter().flat_map(|(name, item)| match item.as_table_like() {
        Some(inner)
            if name == "param"
                || name.strip_prefix("layer").is_some_and(|number| number.parse::<u8>().is_ok()) =>
        {
            inner.iter().map(|(inner_name, item)| (format!("{name}.{inner_name}"), item)).collect()
        }
        _ => vec![(name.to_owned(), item)],
    })
}

/// In version 1, a caption with a part for each compared value gave their labels, and `auto` meant no caption.
fn migrate_caption(values: &mut Assignments) {
    let Some(caption) = values.0.get(&Key::caption).cloned() else { return };
    let comparison = values.0.get(&Key::compare).and_then(|text| super::Comparison::parse(text).ok());
    let is_split = unquoted(&caption)
        .zip(comparison)
        .is_some_and(|(parts, compared)| parts.len() == compared.values.len());
    if is_split || caption == "auto" {
        values.0.insert(Key::caption, "none".into());
    }
    if is_split {
        values.0.insert(Key::labels, caption);
    }
}

/// The text of a scene file, which errors point into.
struct SceneText<'a> {
    path: &'a Path,
    text: &'a str,
}

impl SceneText<'_> {
    fn error(&self, span: Option<Range<usize>>, reason: impl Display) -> Error {
        let line =
            span.map(|span| 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        Error::Read { path: self.path.into(), line, reason: reason.to_string() }
    }

    fn version(&self, document: &Table) -> Result<i64> {
        let Some(version) = document.get("version") else {
            return Err(self.error(None, format_args!("a scene file needs the line `version = {VERSION}`")));
        };
        let reason = match version.as_integer() {
            Some(known @ 1..=VERSION) => return Ok(known),
            Some(later) if later > VERSION => {
                format!("this Relievo reads up to version {VERSION}; a later file needs a later Relievo")
            }
            _ => format!("the version must be a whole number from 1, as in `version = {VERSION}`"),
        };
        Err(self.error(version.span(), reason))
    }

    fn setting_named(&self, name: &str, item: &Item) -> Result<Key> {
        let found = match name {
            _ if !item.is_value() || item.is_inline_table() => {
                let advice =
                    if item.is_array_of_tables() { "write one of those" } else { "remove this heading" };
                Err(Error::setting(
                    name,
                    format!("a scene file has no tables but [[key]] and [[layer]]; {advice}"),
                ))
            }
            "at" | "fade" | "clock" | "period" => {
                Err(Error::setting(name, "it belongs under a line [[key]]"))
            }
            _ if strsim::damerau_levenshtein(name, "fade") == 1 => {
                Err(Error::setting(name, "no such setting; the nearest is 'fade', in a key"))
            }
            "trust" => Err(Error::setting(name, "a scene file cannot set it; give --trust yourself")),
            _ => declaration(name),
        };
        found.map(|declared| declared.key).map_err(|error| self.error(item.span(), error))
    }

    /// A setting's value as its flag would give it. It is checked, and its paths are located.
    fn value(&self, key: Key, item: &Item) -> Result<String> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let locate = |named: &Path| located(folder, named).ok_or_else(|| Error::setting(key, ESCAPE_HINT));
        let mut alone = Settings::default();
        let checked = alone.assign(key, &as_flag(key, item)).and_then(|_| alone.with_paths(locate));
        checked
            .map(|settings| key.declaration().flag_text(&settings))
            .map_err(|error| self.error(item.span(), error))
    }

    fn layers(&self, layers: &Item, values: &mut Assignments) -> Result<()> {
        let Some(tables) = layers.as_array_of_tables() else {
            return Err(self.error(
                layers.span(),
                "begin each further layer with the line [[layer]], in double brackets",
            ));
        };
        if let Some(table) = tables.get(MAX_LAYERS - 1) {
            return Err(
                self.error(table.span(), format_args!("the limit is {MAX_LAYERS} layers, with the first"))
            );
        }
        values.0.insert(Key::LayerCount, (1 + tables.len()).to_string());
        for (layer, table) in (1..).zip(tables) {
            for (name, item) in entries(table) {
                let key = self.setting_named(&name, item)?;
                if !LAYER_KEYS.contains(&key) && !matches!(key, Key::Parameter(_)) {
                    let reason = "a further layer cannot have it; move it above the first [[layer]]";
                    return Err(self.error(item.span(), Error::setting(key, reason)));
                }
                values.0.insert(key.of_layer(layer), self.value(key, item)?);
            }
        }
        Ok(())
    }

    /// Reads the keys. If the file gives no length, the timeline is made long enough for them.
    fn keys(&self, keys: &Item, top_level: &mut Assignments) -> Result<Vec<Keyframe>> {
        let Some(tables) = keys.as_array_of_tables() else {
            return Err(self.error(keys.span(), "begin each key with the line [[key]], in double brackets"));
        };
        if let Some(table) = tables.get(MAX_KEYS) {
            return Err(self.error(table.span(), format_args!("the limit is {MAX_KEYS} keys")));
        }
        let mut state = Settings::default();
        top_level.apply(&mut state)?;
        let seconds = state.seconds;
        let mut keys: Vec<Keyframe> = Vec::new();
        // The times at which the cross-fades that are under way end.
        let mut fade_ends: Vec<f64> = Vec::new();
        for table in tables {
            let key = self.key(table)?;
            let at = key.at;
            let refuse = |name: &str, reason: String| Err(self.error(table[name].span(), reason));
            if let Some(earlier) = keys.last().filter(|earlier| earlier.at > at) {
                return refuse(
                    "at",
                    format!("the key at {at} comes after the one at {}; put them in order", earlier.at),
                );
            }
            if top_level.gives(Key::seconds) && at > seconds {
                return refuse(
                    "at",
                    format!("the key at {at} is after the end, at {seconds}; raise `seconds`"),
                );
            }
            fade_ends.push(at + key.fade);
            fade_ends.retain(|&end| end > at);
            if fade_ends.len() > MAX_FADES_AT_ONCE {
                return refuse(
                    "fade",
                    format!("the limit is {MAX_FADES_AT_ONCE} fades at once; shorten them"),
                );
            }
            let mut named = key.values.0.keys().filter(|_| !key.values.gives(Key::LayerCount));
            let has_layers = named.try_for_each(|&setting| state.check_has_layer(setting));
            let applied =
                has_layers.and_then(|()| key.values.apply(&mut state)).and_then(|_| state.validate_key());
            applied.map_err(|error| self.error(table.span(), error))?;
            keys.push(key);
        }
        let end = keys.iter().map(|key| key.at + key.fade).fold(seconds, f64::max);
        if end > seconds {
            top_level.0.entry(Key::seconds).or_insert(end.min(longest_time()).to_string());
        }
        Ok(keys)
    }

    fn key(&self, table: &Table) -> Result<Keyframe> {
        if !table.contains_key("at") {
            return Err(self.error(table.span(), "a key needs its time in seconds, as in `at = 2`"));
        }
        let mut key = Keyframe::default();
        for (name, item) in entries(table) {
            let name = &*name;
            let fault = |reason: String| self.error(item.span(), Error::setting(name, reason));
            let seconds = || match f64::parse(&as_flag(Key::time, item)).map_err(fault)? {
                seconds if (0.0..=longest_time()).contains(&seconds) => Ok(seconds),
                seconds => {
                    Err(fault(format!("{seconds} is out of range; use 0 to {} seconds", longest_time())))
                }
            };
            match name {
                "at" => key.at = seconds()?,
                "fade" => key.fade = seconds()?,
                "ease" => key.ease = Some(Ease::parse(&as_flag(Key::ease, item)).map_err(fault)?),
                _ => {
                    let of_clock =
                        CLOCK_KEYS.iter().find(|(own, _)| *own == name).map(|(_, setting)| *setting);
                    let setting = of_clock.map_or_else(|| self.setting_named(name, item), Ok)?;
                    if of_clock.is_none() && WHOLE_TIMELINE.contains(&setting) {
                        return Err(fault(
                            "it belongs to the whole video; move it above the first [[key]]".into(),
                        ));
                    }
                    key.values.0.insert(setting, self.value(setting, item)?);
                }
            }
        }
        if key.values.0.is_empty() {
            return Err(self.error(table.span(), "this key sets nothing; give it a setting, or remove it"));
        }
        Ok(key)
    }
}

fn longest_time() -> f64 {
    Key::seconds.declaration().range.as_ref().map_or(f64::MAX, |range| *range.end())
}

/// A TOML value as the text that a setting's flag takes.
fn as_flag(key: Key, item: &Item) -> String {
    match item.as_array() {
        Some(labels) if key == Key::labels => {
            joined(labels.iter().map(|label| quoted(&plain_text(label))), ",")
        }
        Some(parts)
            if key.declaration().is_repeatable()
                && parts.iter().all(|part| part.is_array() || part.is_str()) =>
        {
            joined(parts.iter().map(plain_text), ";")
        }
        _ => item.as_value().map(plain_text).unwrap_or_default(),
    }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

/// Writes a value in one standard form, so that `1` equals `1.0`, and `'a'` equals `"a"`.
pub(super) fn plain_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::Float(number) => number.value().to_string(),
        Value::Array(items) => joined(items.iter().map(plain_text), ","),
        other => other.clone().decorated("", "").to_string(),
    }
}
