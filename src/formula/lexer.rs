//! Splits a formula's text into numbers, names and symbols.

use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt};
use winnow::token::{one_of, take_till, take_until, take_while};

use super::Fault;

/// A longer symbol comes before one that it starts with.
const SYMBOLS: [&str; 30] = [
    "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "**", "+", "-", "*", "/", "%", "<", ">", "!",
    "=", "?", ":", ",", ".", "(", ")", "[", "]", ";", "^",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number,
    Name,
    Symbol,
    /// The end of a line that is not continued on the next.
    LineEnd,
    TextEnd,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes from the start of the formula.
    pub offset: usize,
}

impl Token<'_> {
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault(self.offset, cause.into())
    }

    pub fn in_words(&self) -> String {
        match self.kind {
            Kind::LineEnd => "the end of the line".into(),
            Kind::TextEnd => "the end of the formula".into(),
            _ => format!("'{}'", self.text),
        }
    }
}

pub(super) fn name<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    (one_of(('a'..='z', 'A'..='Z', '_')), take_while(0.., ('a'..='z', 'A'..='Z', '0'..='9', '_')))
        .take()
        .parse_next(input)
}

fn number<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    (digits, opt(exponent), opt('f')).take().parse_next(input)
}

/// Spaces or a comment.
fn gap(input: &mut &str) -> winnow::Result<()> {
    let spaces = take_while(1.., |letter: char| letter.is_whitespace() && letter != '\n');
    let block = ("/*", take_until(0.., "*/"), "*/");
    alt((spaces.void(), block.void(), (alt(("#", "//")), take_till(0.., '\n')).void())).parse_next(input)
}

/// The last token is always [`Kind::TextEnd`].
pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = text;
    let mut open_brackets = 0usize;
    while let Some(letter) = rest.chars().next() {
        let offset = text.len() - rest.len();
        if rest.starts_with("#define ") {
            return Err(Fault(offset, "a formula has no macros; name a value as in k = 3".into()));
        } else if gap.parse_peek(rest).map(|(after, ())| rest = after).is_ok() {
            continue;
        }
        let mut token = alt((
            number.map(|text| (Kind::Number, text)),
            name.map(|text| (Kind::Name, text)),
            alt(SYMBOLS).map(|text| (Kind::Symbol, text)),
            "\n".map(|text| (Kind::LineEnd, text)),
        ));
        let (kind, text) = token.parse_next(&mut rest).map_err(|_| Fault(offset, stray(letter)))?;
        open_brackets = (open_brackets + usize::from(text == "(")).saturating_sub(usize::from(text == ")"));
        // A line goes on within brackets, and after an operator.
        let ends_in_operator = tokens
            .last()
            .is_some_and(|last| last.kind == Kind::Symbol && !matches!(last.text, ")" | "]" | ";"));
        if kind != Kind::LineEnd || (open_brackets == 0 && !ends_in_operator) {
            tokens.push(Token { kind, text, offset });
        }
    }
    tokens.push(Token { kind: Kind::TextEnd, text: "", offset: text.trim_end().len() });
    Ok(tokens)
}

fn stray(letter: char) -> String {
    let advice = match letter {
        '{' | '}' => "; a formula has no blocks, loops or functions of its own",
        '−' | '–' => "; write a minus as -",
        '×' | '·' => "; multiply with *",
        'π' => "; write pi",
        _ => "",
    };
    format!("a formula cannot hold {letter:?}{advice}")
}
