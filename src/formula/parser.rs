//! The grammar of formulas. Each rule writes its steps to the tape as it reads them.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use super::functions::{self, Value, type_name};
use super::lexer::{Kind, Token};
use super::tape::{Input, LARGEST, Step, Tape, TapeWriter};
use super::{Fault, MAX_COST, MAX_NESTING, MAX_PARAMETERS, Parameter};

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", ">", "<=", ">="], &["+", "-"], &["*", "/", "%"]];
const ASSIGNMENTS: [&str; 5] = ["=", "+=", "-=", "*=", "/="];
/// Words that GLSL puts at the start of a statement, and that a formula can do without.
const OPTIONAL_WORDS: [&str; 8] = ["const", "float", "int", "bool", "vec2", "vec3", "vec4", "return"];

const INPUTS: [(&str, &[Input]); 8] = [
    ("p", &Input::POSITION),
    ("x", &[Input::X]),
    ("y", &[Input::Y]),
    ("z", &[Input::Z]),
    ("n", &Input::NORMAL),
    ("uv", &Input::UV),
    ("t", &[Input::Time]),
    ("h", &[Input::Under]),
];
const CONSTANTS: [(&str, f64); 6] =
    [("pi", PI), ("PI", PI), ("tau", TAU), ("TAU", TAU), ("true", 1.0), ("false", 0.0)];

/// What Shadertoy and HLSL call some things, each with its name here.
const OTHER_NAMES: [(&str, &str); 10] = [
    ("itime", "t"),
    ("time", "t"),
    ("position", "p"),
    ("normal", "n"),
    ("lerp", "mix"),
    ("saturate", "clamp"),
    ("hash", "noise"),
    ("snoise", "noise"),
    ("voronoi", "cells"),
    ("worley", "cells"),
];

struct Parser<'a> {
    /// The next token is the last.
    unread: Vec<Token<'a>>,
    tape: TapeWriter,
    variables: BTreeMap<&'a str, Value>,
    parameters: Vec<Parameter>,
    nesting: usize,
}

pub(super) fn parse(mut tokens: Vec<Token>) -> Result<(Tape, Vec<Parameter>), Fault> {
    tokens.reverse();
    let mut tape = TapeWriter::default();
    let mut variables = BTreeMap::new();
    for (name, inputs) in INPUTS {
        variables.insert(name, inputs.iter().map(|&input| tape.leaf(Step::Input(input))).collect());
    }
    variables.extend(CONSTANTS.map(|(name, value)| (name, vec![tape.constant(value)])));
    Parser { unread: tokens, tape, variables, parameters: Vec::new(), nesting: 0 }.formula()
}

impl<'a> Parser<'a> {
    /// The token that is `ahead` places after the next one.
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.unread[self.unread.len().saturating_sub(1 + ahead)]
    }

    /// The end of the text is never used up.
    fn next(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.unread.pop_if(|token| token.kind != Kind::TextEnd);
        token
    }

    fn next_if(&mut self, symbols: &[&str]) -> Option<Token<'a>> {
        symbols.contains(&self.peek(0).text).then(|| self.next())
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Fault> {
        self.next_if(&[symbol]).map(drop).ok_or_else(|| self.unexpected(&format!("'{symbol}'")))
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let token = self.peek(0);
        token.fault(match token.text {
            "^" | "**" => "write a power as pow(x, 2)".into(),
            "=" | "+=" | "-=" | "*=" | "/=" => {
                "only a whole name can be assigned, as in q = vec2(q.x + 1, q.y)".into()
            }
            "[" => "name a vector's part by its letter, as in p.x".into(),
            _ => format!("expected {wanted}, not {}", token.in_words()),
        })
    }

    fn formula(mut self) -> Result<(Tape, Vec<Parameter>), Fault> {
        // The last statement's first token and its value, and whether it has a name.
        let mut last: Option<(Token, Value, bool)> = None;
        loop {
            while self.next_if(&["\n", ";"]).is_some() {}
            let first = self.peek(0);
            if first.kind == Kind::TextEnd {
                break;
            }
            if first.text == "param" {
                self.parameter()?;
            } else if let Some((unused, _, false)) = last {
                return Err(unused.fault(
                    "this value goes unused, since only the last line counts; name it, as in a = …, or end the line \
                     with an operator to go on",
                ));
            } else {
                let (value, is_named) = self.statement()?;
                last = Some((first, value, is_named));
            }
            if !matches!(self.peek(0).text, "\n" | ";" | "") {
                return Err(self.unexpected("an operator such as *, or the end of the line"));
            }
        }
        match last {
            Some((_, value, _)) if value.len() == 1 => Ok((self.tape.finish(value[0]), self.parameters)),
            Some((first, value, _)) => Err(first.fault(format!(
                "the result must be one number, not a {}; take a part as in p.y, or its length",
                type_name(value.len())
            ))),
            None => {
                Err(self.peek(0).fault("the formula has no value; end it with a line such as sin(10 * x)"))
            }
        }
    }

    /// `param NAME = DEFAULT [LOW, HIGH]`
    fn parameter(&mut self) -> Result<(), Fault> {
        self.next();
        if self.peek(0).kind != Kind::Name {
            return Err(self.unexpected("the parameter's name"));
        }
        let name = self.next();
        if self.variables.contains_key(name.text) {
            return Err(name.fault(format!("the name '{}' is in use already", name.text)));
        } else if self.parameters.len() == MAX_PARAMETERS {
            return Err(name.fault(format!("a formula has at most {MAX_PARAMETERS} parameters")));
        }
        self.expect("=")?;
        let default = self.fixed_number()?;
        let mut slider =
            if default == 0.0 { [-1.0, 1.0] } else { [(2.0 * default).min(0.0), (2.0 * default).max(0.0)] };
        if let Some(bracket) = self.next_if(&["["]) {
            slider[0] = self.fixed_number()?;
            self.expect(",")?;
            slider[1] = self.fixed_number()?;
            self.expect("]")?;
            if slider[0] >= slider[1] {
                return Err(bracket.fault("a slider's ends must rise, as in [1, 60]"));
            }
        }
        self.variables.insert(name.text, vec![self.tape.leaf(Step::Parameter(self.parameters.len()))]);
        self.parameters.push(Parameter { name: name.text.into(), default, slider });
        Ok(())
    }

    fn fixed_number(&mut self) -> Result<f64, Fault> {
        let first = self.peek(0);
        let value = self.expression()?;
        let number = self.tape.known(value[0]).filter(|_| value.len() == 1);
        number.ok_or_else(|| first.fault("a parameter takes fixed numbers, as in param rings = 20 [1, 60]"))
    }

    /// Returns its value, and whether it gave that a name.
    fn statement(&mut self) -> Result<(Value, bool), Fault> {
        while OPTIONAL_WORDS.contains(&self.peek(0).text)
            && (self.peek(1).kind == Kind::Name || self.peek(0).text == "return")
        {
            self.next();
        }
        let name = self.peek(0);
        if matches!(name.text, "if" | "for" | "while") {
            return Err(name.fault("a formula has no branches or loops; choose with a ? b : c, step or mix"));
        } else if name.kind != Kind::Name || !ASSIGNMENTS.contains(&self.peek(1).text) {
            return Ok((self.expression()?, false));
        }
        let [_, sign] = [self.next(), self.next()];
        let mut value = self.expression()?;
        if let Some(operator) = sign.text.strip_suffix('=').filter(|operator| !operator.is_empty()) {
            value = self.apply(Token { text: operator, ..sign }, &[self.variable(name)?, value])?;
        }
        if name.text == "p" {
            // x, y and z are other names for its parts.
            self.variables.extend(["x", "y", "z"].into_iter().zip(value.iter().map(|&part| vec![part])));
        }
        self.variables.insert(name.text, value.clone());
        Ok((value, true))
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Result<Value, Fault>) -> Result<Value, Fault> {
        if self.nesting == MAX_NESTING {
            return Err(self
                .peek(0)
                .fault(format!("the limit is {MAX_NESTING} levels of nesting; name a part of it")));
        }
        self.nesting += 1;
        let value = rule(self);
        self.nesting -= 1;
        value
    }

    fn expression(&mut self) -> Result<Value, Fault> {
        let condition = self.operations(0)?;
        let Some(mark) = self.next_if(&["?"]) else { return Ok(condition) };
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::expression)?;
        self.apply(mark, &[condition, then, otherwise])
    }

    fn operations(&mut self, level: usize) -> Result<Value, Fault> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.signed() };
        let mut value = self.operations(level + 1)?;
        while let Some(operator) = self.next_if(operators) {
            let right = self.operations(level + 1)?;
            value = self.apply(operator, &[value, right])?;
        }
        Ok(value)
    }

    fn signed(&mut self) -> Result<Value, Fault> {
        if let Some(sign) = self.next_if(&["-", "+", "!"]) {
            let value = self.nested(Self::signed)?;
            return if sign.text == "+" { Ok(value) } else { self.apply(sign, &[value]) };
        }
        let mut value = self.primary()?;
        while self.next_if(&["."]).is_some() {
            value = swizzled(&value, self.next())?;
        }
        Ok(value)
    }

    fn primary(&mut self) -> Result<Value, Fault> {
        if !matches!(self.peek(0).kind, Kind::Number | Kind::Name) && self.peek(0).text != "(" {
            return Err(self.unexpected("a number, a name or '('"));
        }
        let token = self.next();
        match token.kind {
            Kind::Number => match token.text.trim_end_matches('f').parse() {
                Ok(number) if number < LARGEST => Ok(vec![self.tape.constant(number)]),
                _ => Err(token.fault(format!("a number must be less than {LARGEST:e}"))),
            },
            Kind::Name if self.peek(0).text == "(" => self.call(token),
            Kind::Name => self.variable(token),
            _ => self.nested(Self::expression).and_then(|value| self.expect(")").map(|()| value)),
        }
    }

    fn call(&mut self, name: Token) -> Result<Value, Fault> {
        if functions::names().all(|known| known != name.text) {
            return Err(match self.variables.contains_key(name.text) {
                true => name.fault(format!("'{}' is no function; multiply with *", name.text)),
                false => unknown(name, "function", functions::names()),
            });
        }
        self.next();
        let mut arguments = Vec::new();
        while self.peek(0).text != ")" && (arguments.is_empty() || self.next_if(&[","]).is_some()) {
            arguments.push(self.nested(Self::expression)?);
        }
        self.expect(")")?;
        self.apply(name, &arguments)
    }

    fn variable(&self, name: Token) -> Result<Value, Fault> {
        self.variables.get(name.text).cloned().ok_or_else(|| {
            match functions::names().any(|known| known == name.text) {
                true => name.fault(format!("'{0}' is a function; call it as in {0}(…)", name.text)),
                false => unknown(name, "name", self.variables.keys().copied()),
            }
        })
    }

    fn apply(&mut self, function: Token, arguments: &[Value]) -> Result<Value, Fault> {
        let value = functions::call(&mut self.tape, function.text, arguments)
            .map_err(|cause| function.fault(cause))?;
        if self.tape.cost > MAX_COST {
            return Err(function.fault(format!(
                "the limit is {MAX_COST} operations, of which an octave of noise takes about 35 and cells 100"
            )));
        }
        Ok(value)
    }
}

fn unknown<'a>(token: Token, noun: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let name = token.text.to_lowercase();
    // Among names that are as many edits away, the one that starts alike is the likelier.
    let distance = |known: &&str| {
        (strsim::damerau_levenshtein(known, &name), -(1e3 * strsim::jaro_winkler(known, &name)) as i32)
    };
    if matches!(&*name, "mat2" | "mat3" | "mat4") {
        return token.fault("a formula has no matrices; write the product out with dot");
    }
    let translated = OTHER_NAMES.iter().find(|(other, _)| *other == name).map(|(_, own)| *own);
    let nearest = translated.or(known.min_by_key(distance)).unwrap_or_default();
    token.fault(format!("there is no {noun} '{}'; the nearest is '{nearest}'", token.text))
}

fn swizzled(value: &Value, letters: Token) -> Result<Value, Fault> {
    let in_set =
        |set: &str| letters.text.chars().map(|letter| value.get(set.find(letter)?).copied()).collect();
    let parts: Option<Value> = ["xyzw", "rgba", "stpq"].into_iter().find_map(in_set);
    parts.filter(|parts| (1..=4).contains(&parts.len())).ok_or_else(|| {
        let own = &"xyzw"[..value.len()];
        letters.fault(format!(
            "expected up to four of the letters {own} of this {}, not {}",
            type_name(value.len()),
            letters.in_words()
        ))
    })
}
