//! The value of `--compare`, which is one setting at several values, and their labels.

use std::path::Path;

use super::value::{Kind, Value};
use super::{Assignments, Key, Settings, declaration};
use crate::{Error, Result};

/// With more values than this, each picture would be too small to see.
const MAX_VALUES: usize = 16;
/// The most cells in a grid. Each keeps its own patches and shadow maps on the GPU.
const MAX_CELLS: usize = 36;

/// The settings that cannot be compared, because they describe the comparison or its video as a whole.
pub(crate) const SHARED_BY_ALL: [Key; 20] = [
    Key::caption,
    Key::caption_place,
    Key::text_size,
    Key::inset,
    Key::quality,
    Key::gpu,
    Key::compare,
    Key::compare_rows,
    Key::layout,
    Key::divider,
    Key::difference,
    Key::labels,
    Key::label_place,
    Key::animate,
    Key::ease,
    Key::seconds,
    Key::fps,
    Key::ui,
    Key::stats,
    Key::time,
];

/// The value of `--compare`. Make one with [`Settings::set`].
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub(crate) setting: Key,
    pub(crate) values: Vec<String>,
}

impl Value for Comparison {
    const KIND: Kind = Kind::Comparison;

    fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text
            .split_once('=')
            .ok_or_else(|| format!("expected SETTING=A,B such as ao=off,ssao, not '{text}'"))?;
        let declared = declaration(name.trim()).map_err(|error| error.to_string())?;
        let setting = declared.key;
        if SHARED_BY_ALL.contains(&setting) {
            return Err(format!("{setting} belongs to the whole comparison and cannot differ within it"));
        }
        // A formula has commas of its own, within brackets.
        let mut depth = 0;
        let ends_part = |letter: char| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            letter == ',' && (depth == 0 || declared.kind != Kind::Formula)
        };
        let parts: Vec<&str> = list.split(ends_part).map(str::trim).collect();
        // A scale is three numbers or one. If the numbers do not fall into two or more groups of three, with at most
        // one left over, each number is a uniform scale.
        let are_uniform_scales = setting == Key::scale && (parts.len() <= 3 || parts.len() % 3 == 2);
        let parts_per_value = match setting.plain() {
            key @ (Key::keep_at | Key::only_at) => {
                return Err(format!("{key} takes any number of points, and so cannot be compared"));
            }
            Key::map_offset | Key::probe => 2,
            _ if declared.kind == Kind::Vector && !are_uniform_scales => 3,
            _ => 1,
        };
        let values: Vec<String> = match unquoted(list) {
            Some(paths) if declared.kind == Kind::Path && paths.iter().any(|path| needs_quotes(path)) => {
                paths
            }
            _ => parts.chunks(parts_per_value).map(|value| value.join(",")).collect(),
        };
        if !(2..=MAX_VALUES).contains(&values.len()) {
            return Err(format!("expected 2 to {MAX_VALUES} values of {setting}, not {}", values.len()));
        }
        for value in &values {
            Settings::default().assign(setting, value).map_err(|error| error.to_string())?;
        }
        Ok(Self { setting, values })
    }

    fn text(&self) -> Option<String> {
        let are_paths = self.setting.declaration().kind == Kind::Path;
        let mut values = self.values.clone();
        if are_paths && values.iter().any(|path| needs_quotes(path)) {
            values.iter_mut().for_each(|path| *path = quoted(path));
        }
        Some(format!("{}={}", self.setting, values.join(",")))
    }
}

impl Comparison {
    /// The values as they are labelled. Paths are shortened to their file names, if those are all different.
    pub(crate) fn short_values(&self) -> Vec<&str> {
        let values = self.values.iter().map(String::as_str);
        let names: Option<Vec<&str>> =
            values.clone().map(|value| Path::new(value).file_name()?.to_str()).collect();
        let are_files = self.values.iter().all(|value| self.setting.declaration().is_path(value));
        let differ =
            |names: &Vec<&str>| (1..names.len()).all(|index| !names[..index].contains(&names[index]));
        names.filter(|names| are_files && differ(names)).unwrap_or_else(|| values.collect())
    }
}

/// The value of `--labels`. Make one with [`Settings::set`].
#[derive(Clone, Debug, PartialEq)]
pub struct Labels(pub(crate) Vec<String>);

impl Value for Labels {
    const KIND: Kind = Kind::Text;

    fn parse(text: &str) -> Result<Self, String> {
        let labels = unquoted(&String::parse(text)?);
        labels.map(Self).ok_or_else(|| r#"a quote is left open; write a label such as 2" as "2""""#.into())
    }

    fn text(&self) -> Option<String> {
        let is_plain = |label: &str| {
            !needs_quotes(label) && !label.contains('"') && !matches!(label, "" | "auto" | "none")
        };
        let labels = self.0.iter().map(|label| if is_plain(label) { label.clone() } else { quoted(label) });
        Some(labels.collect::<Vec<_>>().join(","))
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn needs_quotes(path: &str) -> bool {
    path.contains(',') || path.trim() != path
}

/// Splits a list at its commas, except for those in double quotes, as in CSV. Returns `None` if a quote is left open.
pub(super) fn unquoted(list: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let ends_value = |letter| {
        is_quoted ^= letter == '"';
        letter == ',' && !is_quoted
    };
    let unquote = |value: &str| match value.strip_prefix('"') {
        Some(rest) => Some(rest.strip_suffix('"')?.replace("\"\"", "\"")),
        None => (!value.contains('"')).then(|| value.to_owned()),
    };
    list.split(ends_value).map(str::trim).map(unquote).collect()
}

impl Settings {
    /// Returns the settings for each compared value, in order, and a grid's row by row. Without a comparison, it
    /// returns just these settings.
    pub fn variants(&self) -> Result<Vec<Settings>, Error> {
        if self.compare.is_none() {
            return Ok(vec![self.clone()]);
        }
        let variant = |cell: usize| {
            let mut variant = Settings { compare: None, compare_rows: None, ..self.clone() };
            let values = self
                .cell_values(cell)
                .map(|(comparison, index)| (comparison.setting, comparison.values[index].clone()));
            Assignments(values.collect()).apply(&mut variant).map(|_| variant)
        };
        (0..self.variant_count()).map(variant).collect()
    }

    /// The comparison of the columns, and then that of a grid's rows.
    pub(crate) fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.compare.iter().chain(self.compare_rows.iter().filter(|_| self.compare.is_some()))
    }

    pub(crate) fn variant_count(&self) -> usize {
        self.comparisons().map(|comparison| comparison.values.len()).product()
    }

    /// For each comparison, the index of the value that a cell shows.
    pub(crate) fn cell_values(&self, cell: usize) -> impl Iterator<Item = (&Comparison, usize)> {
        let columns = self.compare.as_ref().map_or(1, |comparison| comparison.values.len());
        self.comparisons().zip([cell % columns, cell / columns])
    }

    pub(super) fn check_grid(&self) -> Result<()> {
        let (Some(columns), Some(rows)) = (&self.compare, &self.compare_rows) else { return Ok(()) };
        let reason = match self.variant_count() {
            _ if columns.setting == rows.setting => {
                format!("{} is compared twice; list its values once", rows.setting)
            }
            cells if cells > MAX_CELLS => {
                format!("that grid has {cells} cells, and the limit is {MAX_CELLS}")
            }
            _ => return Ok(()),
        };
        Err(Error::setting(Key::compare, reason))
    }
}
