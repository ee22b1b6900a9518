//! The values of `--formula`, `--mask` and `--color`, and the parameters of formulas, which have names such as
//! `param.rings`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use super::commands::GEOMETRY;
use super::needs::Need;
use super::usage::used_by;
use super::value::Value;
use super::{Declaration, Key, Kind, Settings};
use crate::formula::Formula;

/// The value of `--formula` or `--mask`: a formula, or the name of a file that ends in `.formula`. Make one with
/// [`Settings::set`].
#[derive(Clone, Debug, PartialEq)]
pub struct FormulaText(pub(crate) String);

pub(crate) fn is_formula_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("formula"))
}

impl FormulaText {
    pub(crate) fn file(&self) -> Option<&Path> {
        Some(Path::new(&self.0)).filter(|path| is_formula_file(path) && !self.0.contains('\n'))
    }
}

impl Value for FormulaText {
    const KIND: Kind = Kind::Formula;

    /// A file is read only when the scene is loaded.
    fn parse(text: &str) -> Result<Self, String> {
        let given = Self(text.into());
        match Formula::parse(text) {
            Err(_) if given.file().is_some() => Ok(given),
            Err(_) if Path::new(text).is_file() => Err(format!(
                "the name of a formula's file must end in .formula, unlike '{text}'; a picture goes with --height or --mask-map"
            )),
            parsed => parsed.map(|_| given).map_err(|mistake| mistake.to_string()),
        }
    }

    fn text(&self) -> Option<String> {
        Some(self.0.clone())
    }
}

/// The value of `--color`: red, green and blue in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [u8; 3]);

impl Value for Color {
    const KIND: Kind = Kind::Color;

    /// The `#` may be left out, since a shell takes it for the start of a comment.
    fn parse(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        let is_valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let number = u32::from_str_radix(digits, 16).ok().filter(|_| is_valid);
        let [_, red, green, blue] =
            number.ok_or_else(|| format!("expected a colour such as '#d9a441', not '{text}'"))?.to_be_bytes();
        Ok(Self([red, green, blue]))
    }

    fn text(&self) -> Option<String> {
        let [red, green, blue] = self.0;
        Some(format!("#{red:02x}{green:02x}{blue:02x}"))
    }
}

/// The declaration of a parameter. It is made when its name is first met, and is then kept like those of the table.
pub(crate) fn parameter(name: &str) -> &'static Declaration {
    static KNOWN: Mutex<BTreeMap<&str, &Declaration>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().expect("nothing here panics");
    if let Some(declared) = known.get(name) {
        return declared;
    }
    let name: &str = name.to_owned().leak();
    let get = move |settings: &Settings| settings.parameters.get(name).copied();
    let put = move |settings: &mut Settings, value: Option<f64>| match value {
        Some(value) => _ = settings.parameters.insert(name, value),
        None => _ = settings.parameters.remove(name),
    };
    let declared = Declaration {
        key: Key::Parameter(name),
        field: format!("param.{name}").leak(),
        group: "Layers",
        doc_lines: &["A parameter of a formula. Changing it compiles nothing."],
        kind: Kind::Number,
        range: Some(-1e12..=1e12),
        usage: used_by(GEOMETRY).needs(&[Need::DeclaredParameter]).pins_camera().label(name),
        text: Box::leak(Box::new(move |settings: &Settings| get(settings).text())),
        is_equal: Box::leak(Box::new(move |a: &Settings, b: &Settings| get(a) == get(b))),
        copy: Box::leak(Box::new(move |to: &mut Settings, from: &Settings| put(to, get(from)))),
        numbers: Box::leak(Box::new(move |settings: &Settings| get(settings).numbers())),
        parse_into: Box::leak(Box::new(move |settings: &mut Settings, text: &str| {
            Option::parse(text).map(|value| put(settings, value))
        })),
    };
    known.entry(name).or_insert(Box::leak(Box::new(declared)))
}
