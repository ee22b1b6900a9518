//! Formulas: the user's own height functions and masks, as text in a small subset of GLSL.
//!
//! The text is parsed once into a [`Tape`] of scalar steps. Everything else works from that tape: the GLSL, the values
//! on the CPU, and the bounds. So no character of the text ever reaches a shader, and the twins cannot disagree.

mod functions;
mod glsl;
mod lexer;
mod parser;
mod tape;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

pub(crate) use tape::{Binary, Field, Input, LARGEST, MAX_EXPONENT, Step, Tape, Unary};

/// The limits keep a formula quick to compile and to run. There are no loops, so they bound its time.
pub(crate) const MAX_LETTERS: usize = 8000;
const MAX_NESTING: usize = 48;
const MAX_COST: usize = 2000;
pub(crate) const MAX_PARAMETERS: usize = 16;

/// A number that the user can change without the formula being compiled again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub name: String,
    pub default: f64,
    /// The two ends of its slider. Other values may be given too.
    pub slider: [f64; 2],
}

#[derive(Debug, PartialEq)]
pub(crate) struct Formula {
    pub tape: Tape,
    pub parameters: Vec<Parameter>,
    /// The tape as the statements of `glsl/source/formula.glsl`, on one line.
    pub glsl: String,
}

/// What is wrong with a formula's text, and where. Lines and columns count from 1.
#[derive(Debug, PartialEq)]
pub(crate) struct Mistake {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}, column {}: {}", self.line, self.column, self.cause)
    }
}

/// A mistake's cause, and its place in bytes from the start of the text.
struct Fault(usize, String);

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let parsed = match text.char_indices().nth(MAX_LETTERS) {
            Some((offset, _)) => Err(Fault(offset, format!("a formula has at most {MAX_LETTERS} letters"))),
            None => lexer::tokens(text).and_then(parser::parse),
        };
        let (tape, parameters) = parsed.map_err(|Fault(offset, cause)| {
            let before = &text[..offset];
            let column = 1 + before.chars().rev().take_while(|&letter| letter != '\n').count();
            Mistake { line: 1 + before.matches('\n').count(), column, cause }
        })?;
        Ok(Self { glsl: glsl::statements(&tape), tape, parameters })
    }
}

/// Whether a formula can call a variable or a parameter this.
pub(crate) fn is_name(text: &str) -> bool {
    lexer::name(&mut &*text).is_ok_and(|name| name == text)
}
