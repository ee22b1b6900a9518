//! The operators and functions that a formula may use, each in terms of a tape's few steps.

use std::f64::consts::{FRAC_PI_2, LN_2, PI};

use super::tape::{Binary, Field, Scalar, TapeWriter, Unary};

/// A float or a vector, as its one to four parts.
pub(super) type Value = Vec<Scalar>;

/// Powers up to this are multiplied out, so that they work on negative numbers too.
const MAX_WHOLE_POWER: f64 = 64.0;

const DEFAULT_OCTAVES: f64 = 5.0;
const MAX_OCTAVES: f64 = 12.0;
/// Each octave's amplitude over the last one's, as in `--noise fbm`.
const OCTAVE_GAIN: f64 = 0.43;

/// A function that works on each part of a vector by itself.
type PartFunction = fn(&mut TapeWriter, &[Scalar]) -> Scalar;

/// Each has its name, its number of arguments and its definition. The operators are here under their symbols.
const ON_EACH_PART: [(&str, usize, PartFunction); 47] = [
    ("+", 2, |tape, x| tape.add(x[0], x[1])),
    ("-", 2, |tape, x| tape.subtract(x[0], x[1])),
    ("-", 1, |tape, x| tape.scaled(x[0], -1.0, 0.0)),
    ("*", 2, |tape, x| tape.multiply(x[0], x[1])),
    ("/", 2, |tape, x| tape.divide(x[0], x[1])),
    ("%", 2, |tape, x| tape.modulo(x[0], x[1])),
    ("<", 2, |tape, x| tape.binary(Binary::Less, x[0], x[1])),
    (">", 2, |tape, x| tape.binary(Binary::Less, x[1], x[0])),
    ("<=", 2, |tape, x| tape.at_most(x[0], x[1])),
    (">=", 2, |tape, x| tape.at_most(x[1], x[0])),
    ("!=", 2, |tape, x| tape.differs(x[0], x[1])),
    ("==", 2, |tape, x| {
        let differs = tape.differs(x[0], x[1]);
        tape.scaled(differs, -1.0, 1.0)
    }),
    ("!", 1, |tape, x| {
        let is_true = tape.is_not_zero(x[0]);
        tape.scaled(is_true, -1.0, 1.0)
    }),
    ("&&", 2, |tape, x| {
        let [second, no] = [tape.is_not_zero(x[1]), tape.constant(0.0)];
        tape.select(x[0], second, no)
    }),
    ("||", 2, |tape, x| {
        let [yes, second] = [tape.constant(1.0), tape.is_not_zero(x[1])];
        tape.select(x[0], yes, second)
    }),
    ("?", 3, |tape, x| tape.select(x[0], x[1], x[2])),
    ("abs", 1, |tape, x| tape.unary(Unary::Abs, x[0])),
    ("sign", 1, |tape, x| {
        let zero = tape.constant(0.0);
        let [above, below] = [[zero, x[0]], [x[0], zero]].map(|[a, b]| tape.binary(Binary::Less, a, b));
        tape.subtract(above, below)
    }),
    ("floor", 1, |tape, x| tape.unary(Unary::Floor, x[0])),
    ("ceil", 1, |tape, x| {
        let below = tape.of_scaled(Unary::Floor, x[0], -1.0, 0.0);
        tape.scaled(below, -1.0, 0.0)
    }),
    ("round", 1, |tape, x| tape.of_scaled(Unary::Floor, x[0], 1.0, 0.5)),
    ("fract", 1, |tape, x| tape.unary(Unary::Fract, x[0])),
    ("mod", 2, |tape, x| tape.modulo(x[0], x[1])),
    ("min", 2, |tape, x| tape.binary(Binary::Min, x[0], x[1])),
    ("max", 2, |tape, x| tape.binary(Binary::Max, x[0], x[1])),
    ("clamp", 3, |tape, x| {
        let at_least = tape.binary(Binary::Max, x[0], x[1]);
        tape.binary(Binary::Min, at_least, x[2])
    }),
    ("mix", 3, |tape, x| {
        let rest = tape.scaled(x[2], -1.0, 1.0);
        tape.dot(&x[..2], &[rest, x[2]])
    }),
    ("step", 2, |tape, x| tape.at_most(x[0], x[1])),
    ("smoothstep", 3, |tape, x| {
        let [past, span] = [x[2], x[1]].map(|end| tape.subtract(end, x[0]));
        let share = tape.divide(past, span);
        tape.unary(Unary::Smooth, share)
    }),
    ("sqrt", 1, |tape, x| tape.sqrt(x[0])),
    ("inversesqrt", 1, |tape, x| {
        let [one, root] = [tape.constant(1.0), tape.sqrt(x[0])];
        tape.divide(one, root)
    }),
    ("pow", 2, |tape, x| tape.power(x[0], x[1])),
    ("exp", 1, |tape, x| tape.unary(Unary::Exp, x[0])),
    ("exp2", 1, |tape, x| tape.of_scaled(Unary::Exp, x[0], LN_2, 0.0)),
    ("log", 1, |tape, x| tape.log(x[0])),
    ("log2", 1, |tape, x| {
        let natural = tape.log(x[0]);
        tape.scaled(natural, 1.0 / LN_2, 0.0)
    }),
    ("sin", 1, |tape, x| tape.unary(Unary::Sin, x[0])),
    ("cos", 1, |tape, x| tape.unary(Unary::Cos, x[0])),
    ("tan", 1, |tape, x| {
        let [sine, cosine] = [Unary::Sin, Unary::Cos].map(|function| tape.unary(function, x[0]));
        tape.divide(sine, cosine)
    }),
    ("asin", 1, |tape, x| tape.arcsine(x[0])),
    ("acos", 1, |tape, x| {
        let angle = tape.arcsine(x[0]);
        tape.scaled(angle, -1.0, FRAC_PI_2)
    }),
    ("atan", 1, |tape, x| {
        let one = tape.constant(1.0);
        tape.binary(Binary::Angle, x[0], one)
    }),
    ("atan", 2, |tape, x| tape.binary(Binary::Angle, x[0], x[1])),
    ("tanh", 1, |tape, x| tape.unary(Unary::Tanh, x[0])),
    ("radians", 1, |tape, x| tape.scaled(x[0], PI / 180.0, 0.0)),
    ("degrees", 1, |tape, x| tape.scaled(x[0], 180.0 / PI, 0.0)),
    ("float", 1, |_, x| x[0]),
];

/// The functions that take a vector as a whole, each with the numbers of arguments that it may have.
const ON_VECTORS: [(&str, &[usize]); 11] = [
    ("vec2", &[1, 2]),
    ("vec3", &[1, 2, 3]),
    ("vec4", &[1, 2, 3, 4]),
    ("length", &[1]),
    ("distance", &[2]),
    ("dot", &[2]),
    ("cross", &[2]),
    ("normalize", &[1]),
    ("noise", &[1]),
    ("fbm", &[1, 2]),
    ("cells", &[1]),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let all = ON_EACH_PART.iter().map(|(name, ..)| *name).chain(ON_VECTORS.iter().map(|(name, _)| *name));
    all.filter(|name| super::is_name(name))
}

pub(super) fn type_name(parts: usize) -> &'static str {
    ["float", "vec2", "vec3", "vec4"][parts - 1]
}

/// Applies a function or an operator. The name must be a known one.
pub(super) fn call(tape: &mut TapeWriter, name: &str, arguments: &[Value]) -> Result<Value, String> {
    let on_parts = ON_EACH_PART.iter().filter(|(known, ..)| *known == name);
    if let Some((.., function)) = on_parts.clone().find(|(_, count, _)| *count == arguments.len()) {
        // A float stands for a vector of equal parts.
        let of_part =
            |index: usize| arguments.iter().map(|value| value[index % value.len()]).collect::<Value>();
        return Ok((0..common_size(name, arguments)?).map(|index| function(tape, &of_part(index))).collect());
    }
    let on_vectors = ON_VECTORS.iter().filter(|(known, _)| *known == name).flat_map(|(_, counts)| *counts);
    let counts: Vec<usize> = on_parts.map(|(_, count, _)| *count).chain(on_vectors.copied()).collect();
    if !counts.contains(&arguments.len()) {
        let noun = if counts == [1] { "argument" } else { "arguments" };
        let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
        return Err(format!("{name} takes {} {noun}, not {}", counts.join(" or "), arguments.len()));
    }
    on_whole_vectors(tape, name, arguments)
}

fn common_size(name: &str, arguments: &[Value]) -> Result<usize, String> {
    let size = arguments.iter().map(Vec::len).max().unwrap_or(1);
    match arguments.iter().map(Vec::len).find(|&other| other != 1 && other != size) {
        Some(other) => Err(format!("{name} cannot join a {} and a {}", type_name(other), type_name(size))),
        None => Ok(size),
    }
}

fn on_whole_vectors(tape: &mut TapeWriter, name: &str, arguments: &[Value]) -> Result<Value, String> {
    let first = &arguments[0];
    let scalar = match name {
        "vec2" | "vec3" | "vec4" => {
            let size = (2..=4).find(|&size| type_name(size) == name).expect("it is one of the three");
            return match arguments.concat() {
                parts if parts.len() == 1 => Ok(vec![parts[0]; size]),
                parts if parts.len() == size || (arguments.len() == 1 && parts.len() > size) => {
                    Ok(parts[..size].into())
                }
                parts => Err(format!("a {name} has {size} parts, and this gives it {}", parts.len())),
            };
        }
        "normalize" => {
            let length = vec![tape.length(first)];
            return call(tape, "/", &[first.clone(), length]);
        }
        "cross" => {
            let (&[ax, ay, az], &[bx, by, bz]) = (&first[..], &arguments[1][..]) else {
                return Err("cross takes two vec3s".into());
            };
            let products = [[ay, bz, az, by], [az, bx, ax, bz], [ax, by, ay, bx]];
            let part = |[a, b, c, d]: [Scalar; 4]| {
                let [ab, cd] = [tape.multiply(a, b), tape.multiply(c, d)];
                tape.subtract(ab, cd)
            };
            return Ok(products.map(part).into());
        }
        "length" => tape.length(first),
        "distance" => {
            common_size(name, arguments)?;
            let between = call(tape, "-", arguments)?;
            tape.length(&between)
        }
        "dot" if first.len() != arguments[1].len() => {
            return Err(format!(
                "dot cannot join a {} and a {}",
                type_name(first.len()),
                type_name(arguments[1].len())
            ));
        }
        "dot" => tape.dot(first, &arguments[1]),
        _ if first.len() > 3 => return Err(format!("{name} takes a point of at most three parts")),
        _ => {
            let zero = tape.constant(0.0);
            let point = [0, 1, 2].map(|axis| first.get(axis).copied().unwrap_or(zero));
            match name {
                "noise" => tape.field(Field::Noise, point),
                "cells" => tape.field(Field::Cells, point),
                _ => {
                    let octaves =
                        arguments.get(1).map_or(Some(DEFAULT_OCTAVES), |count| tape.known(count[0]));
                    let octaves =
                        octaves.filter(|count| count.fract() == 0.0 && (1.0..=MAX_OCTAVES).contains(count));
                    let refusal =
                        || format!("fbm's octaves must be a fixed whole number from 1 to {MAX_OCTAVES}");
                    tape.octaves(point, octaves.ok_or_else(refusal)? as i32)
                }
            }
        }
    };
    Ok(vec![scalar])
}

/// The arithmetic that the functions above share.
impl TapeWriter {
    fn add(&mut self, a: Scalar, b: Scalar) -> Scalar {
        self.binary(Binary::Add, a, b)
    }

    fn multiply(&mut self, a: Scalar, b: Scalar) -> Scalar {
        self.binary(Binary::Multiply, a, b)
    }

    /// `factor` × `value` + `shift`.
    fn scaled(&mut self, mut value: Scalar, factor: f64, shift: f64) -> Scalar {
        for (function, number, neutral) in [(Binary::Multiply, factor, 1.0), (Binary::Add, shift, 0.0)] {
            if number != neutral {
                let number = self.constant(number);
                value = self.binary(function, value, number);
            }
        }
        value
    }

    fn of_scaled(&mut self, function: Unary, value: Scalar, factor: f64, shift: f64) -> Scalar {
        let argument = self.scaled(value, factor, shift);
        self.unary(function, argument)
    }

    fn subtract(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let negated = self.scaled(b, -1.0, 0.0);
        self.add(a, negated)
    }

    fn divide(&mut self, a: Scalar, b: Scalar) -> Scalar {
        // Through the reciprocal, 49 / 49 would be just under 1.
        if let Some((a, b)) = self.known(a).zip(self.known(b)).filter(|(a, b)| (a / b).abs() < super::LARGEST)
        {
            return self.constant(a / b);
        }
        let [reciprocal, is_defined] = [self.unary(Unary::Reciprocal, b), self.is_not_zero(b)];
        let quotient = self.multiply(a, reciprocal);
        self.only_where(quotient, is_defined)
    }

    fn modulo(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let quotient = self.divide(a, b);
        let share = self.unary(Unary::Fract, quotient);
        self.multiply(share, b)
    }

    fn at_most(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let is_more = self.binary(Binary::Less, b, a);
        self.scaled(is_more, -1.0, 1.0)
    }

    fn is_positive(&mut self, value: Scalar) -> Scalar {
        let zero = self.constant(0.0);
        self.binary(Binary::Less, zero, value)
    }

    fn is_not_zero(&mut self, value: Scalar) -> Scalar {
        let size = self.unary(Unary::Abs, value);
        self.is_positive(size)
    }

    fn differs(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let difference = self.subtract(a, b);
        self.is_not_zero(difference)
    }

    fn unless_negative(&mut self, result: Scalar, argument: Scalar) -> Scalar {
        // Rounding may take a number that should be 0 a little under it.
        let least = self.constant(-1e-6);
        let is_defined = self.binary(Binary::Less, least, argument);
        self.only_where(result, is_defined)
    }

    fn sqrt(&mut self, value: Scalar) -> Scalar {
        let root = self.unary(Unary::Sqrt, value);
        self.unless_negative(root, value)
    }

    fn log(&mut self, value: Scalar) -> Scalar {
        let [log, is_defined] = [self.unary(Unary::Log, value), self.is_positive(value)];
        self.only_where(log, is_defined)
    }

    fn arcsine(&mut self, sine: Scalar) -> Scalar {
        let square = self.multiply(sine, sine);
        let rest = self.scaled(square, -1.0, 1.0);
        let cosine = self.sqrt(rest);
        self.binary(Binary::Angle, sine, cosine)
    }

    fn power(&mut self, base: Scalar, exponent: Scalar) -> Scalar {
        let Some(whole) =
            self.known(exponent).filter(|power| power.fract() == 0.0 && power.abs() <= MAX_WHOLE_POWER)
        else {
            let log = self.unary(Unary::Log, base);
            let product = self.multiply(log, exponent);
            let power = self.unary(Unary::Exp, product);
            return self.unless_negative(power, base);
        };
        let one = self.constant(1.0);
        // Squaring for each bit of the exponent, from the highest.
        let count = whole.abs() as u32;
        let power = (0..count.checked_ilog2().unwrap_or(0)).rev().fold(base, |power, bit| {
            let square = self.multiply(power, power);
            if count >> bit & 1 == 1 { self.multiply(square, base) } else { square }
        });
        match whole {
            0.0 => one,
            ..0.0 => self.divide(one, power),
            _ => power,
        }
    }

    fn dot(&mut self, a: &[Scalar], b: &[Scalar]) -> Scalar {
        let products: Value = a.iter().zip(b).map(|(&a, &b)| self.multiply(a, b)).collect();
        products.into_iter().reduce(|sum, product| self.add(sum, product)).expect("a value has a part")
    }

    fn length(&mut self, vector: &[Scalar]) -> Scalar {
        match *vector {
            [only] => self.unary(Unary::Abs, only),
            _ => vector[1..].iter().fold(vector[0], |length, &part| self.binary(Binary::Hypot, length, part)),
        }
    }

    /// A weighted mean of octaves of noise.
    fn octaves(&mut self, point: [Scalar; 3], count: i32) -> Scalar {
        let total: f64 = (0..count).map(|octave| OCTAVE_GAIN.powi(octave)).sum();
        (0..count).fold(self.constant(0.0), |sum, octave| {
            // Unshifted octaves would all have the same value at the origin.
            let place = point.map(|part| self.scaled(part, 2f64.powi(octave), 7.3 * f64::from(octave)));
            let noise = self.field(Field::Noise, place);
            let weighted = self.scaled(noise, OCTAVE_GAIN.powi(octave) / total, 0.0);
            self.add(sum, weighted)
        })
    }
}
