//! One setting at several values.

use super::value::{Kind, Value};
use super::{Settings, declaration};
use crate::{Error, Result};

/// More values than this are too small to see.
const MAX_VALUES: usize = 16;

/// Settings that describe the comparison or its video as a whole.
pub(crate) const SHARED_BY_ALL: [&str; 7] = ["compare", "layout", "seconds", "fps", "ui", "stats", "time"];

/// The value of `--compare`. Make one with [`Settings::set`].
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub(crate) setting: String,
    pub(crate) values: Vec<String>,
}

impl Value for Comparison {
    const KIND: Kind = Kind::Comparison;

    fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text
            .split_once('=')
            .ok_or_else(|| format!("expected SETTING=A,B such as ao=off,ssao, not '{text}'"))?;
        let declared = declaration(name.trim()).map_err(|error| error.to_string())?;
        let setting = declared.name();
        if SHARED_BY_ALL.contains(&setting.as_str()) {
            return Err(format!("{setting} belongs to the whole comparison and cannot differ within it"));
        }
        let parts: Vec<&str> = list.split(',').map(str::trim).collect();
        let parts_per_value = if declared.kind == Kind::Vector { 3 } else { 1 };
        let values: Vec<String> = parts.chunks(parts_per_value).map(|value| value.join(",")).collect();
        if !(2..=MAX_VALUES).contains(&values.len()) {
            return Err(format!("expected 2 to {MAX_VALUES} values of {setting}, not {}", values.len()));
        }
        for value in &values {
            Settings::default().set(&setting, value).map_err(|error| error.to_string())?;
        }
        Ok(Self { setting, values })
    }

    fn text(&self) -> Option<String> {
        Some(format!("{}={}", self.setting, self.values.join(",")))
    }
}

impl Settings {
    /// The settings of each compared value, in order; without a comparison, these alone.
    pub fn variants(&self) -> Result<Vec<Settings>, Error> {
        let Some(Comparison { setting, values }) = &self.compare else {
            return Ok(vec![self.clone()]);
        };
        let variant = |value: &String| {
            let mut variant = Settings { compare: None, ..self.clone() };
            variant.set(setting, value).map(|()| variant)
        };
        values.iter().map(variant).collect()
    }
}
