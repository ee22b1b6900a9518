//! The types that a setting can have, and their text form.

use std::num::{IntErrorKind, ParseIntError};
use std::path::PathBuf;

/// What a setting holds, which decides its flag's syntax and its widget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Switch,
    Integer,
    Number,
    Vector,
    /// A list of numbers that is not a 3D vector, with the form that the help shows for it.
    Numbers(&'static str),
    Resolution,
    Path,
    Text,
    /// A formula, or the path of one.
    Formula,
    Color,
    Comparison,
    /// The value of `--animate`.
    Animations,
    /// One of a few names. Each name is paired with its description.
    Choice(&'static [(&'static str, &'static str)]),
}

/// A setting's type. `parse` reads what `text` writes.
pub(crate) trait Value: Sized {
    const KIND: Kind;

    fn parse(text: &str) -> Result<Self, String>;

    /// Returns the value as a flag takes it, or `None` if the choice is left to the program.
    fn text(&self) -> Option<String>;

    /// The numbers that the setting's range applies to.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl Value for bool {
    const KIND: Kind = Kind::Switch;

    fn parse(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "on" | "true" => Ok(true),
            "off" | "false" => Ok(false),
            _ => Err(format!("expected on or off, not '{text}'")),
        }
    }

    fn text(&self) -> Option<String> {
        Some(if *self { "on" } else { "off" }.to_owned())
    }
}

impl Value for u32 {
    const KIND: Kind = Kind::Integer;

    fn parse(text: &str) -> Result<Self, String> {
        text.trim().parse().map_err(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow => format!("{text} is too large"),
            _ => format!("expected a whole number without a sign or a point, not '{text}'"),
        })
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }

    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Value for f64 {
    const KIND: Kind = Kind::Number;

    fn parse(text: &str) -> Result<Self, String> {
        text.trim().parse().map_err(|_| format!("expected a number such as 0.5, not '{text}'"))
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }

    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl Value for [f64; 3] {
    const KIND: Kind = Kind::Vector;

    fn parse(text: &str) -> Result<Self, String> {
        let parts: Result<Vec<f64>, _> = text.split(',').map(f64::parse).collect();
        let vector = parts.ok().and_then(|parts| parts.try_into().ok());
        vector.ok_or_else(|| format!("expected three numbers as X,Y,Z, not '{text}'"))
    }

    fn text(&self) -> Option<String> {
        Some(format!("{},{},{}", self[0], self[1], self[2]))
    }

    fn numbers(&self) -> Vec<f64> {
        self.to_vec()
    }
}

impl Value for [u32; 2] {
    const KIND: Kind = Kind::Resolution;

    fn parse(text: &str) -> Result<Self, String> {
        let parts: Result<Vec<u32>, _> = text.split(['x', 'X', '×', ',']).map(u32::parse).collect();
        let size = parts.ok().and_then(|parts| parts.try_into().ok());
        size.ok_or_else(|| format!("expected WxH such as 1920x1080, not '{text}'"))
    }

    fn text(&self) -> Option<String> {
        Some(format!("{}x{}", self[0], self[1]))
    }

    fn numbers(&self) -> Vec<f64> {
        self.map(f64::from).to_vec()
    }
}

impl Value for PathBuf {
    const KIND: Kind = Kind::Path;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string_lossy().into_owned())
    }
}

impl Value for String {
    const KIND: Kind = Kind::Text;

    fn parse(text: &str) -> Result<Self, String> {
        const MAX_LETTERS: usize = 1000;
        match text.chars().count() {
            0 => Err("expected some text, or none".into()),
            1..=MAX_LETTERS => Ok(text.into()),
            _ => Err(format!("the limit is {MAX_LETTERS} letters")),
        }
    }

    fn text(&self) -> Option<String> {
        Some(self.clone())
    }
}

impl<T: Value> Value for Option<T> {
    const KIND: Kind = T::KIND;

    /// `auto` leaves the choice to the program. For a file, a text, a list or a comparison, `none` means the same.
    fn parse(text: &str) -> Result<Self, String> {
        let can_be_absent = matches!(
            T::KIND,
            Kind::Path
                | Kind::Text
                | Kind::Formula
                | Kind::Color
                | Kind::Comparison
                | Kind::Animations
                | Kind::Numbers(_)
        );
        if text == "auto" || (can_be_absent && text == "none") {
            return Ok(None);
        }
        T::parse(text).map(Some)
    }

    fn text(&self) -> Option<String> {
        self.as_ref().and_then(T::text)
    }

    fn numbers(&self) -> Vec<f64> {
        self.as_ref().map(T::numbers).unwrap_or_default()
    }
}

/// An enum whose variants are picked by name.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const ALL: &'static [Self];
    const NAMES: &'static [(&'static str, &'static str)];

    fn index(self) -> usize;

    fn name(self) -> &'static str {
        Self::NAMES[self.index()].0
    }

    /// The next variant, wrapping round from the last to the first.
    fn next(self) -> Self {
        Self::ALL[(self.index() + 1) % Self::ALL.len()]
    }
}

pub(crate) fn parse_choice<T: Choice>(text: &str) -> Result<T, String> {
    let found = T::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = T::NAMES.iter().map(|(name, _)| *name).collect();
        format!("expected one of {}, not '{text}'", names.join(", "))
    })
}
