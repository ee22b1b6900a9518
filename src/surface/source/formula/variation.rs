//! Interval arithmetic for formulas, which also follows how steep, curved and broken each step is.
//!
//! This is how a formula tells where it needs detail without being sampled, so that no ridge is too narrow to be found.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec3;

use super::evaluate::{NOISE_GAIN, field_at};
use crate::formula::{Binary, Field, MAX_EXPONENT, Unary};
use crate::surface::source::noise::{STEEPEST, USUAL_CURVATURE};

/// A triangle with sides of length l misses a smooth function by up to l²/6 times its second derivative.
const BEND_PER_CURVATURE: f64 = 1.0 / 6.0;
/// The cones of `cells` bend about this much between their tips and their creases.
const CELL_CURVATURE: f64 = 4.0;

/// What a number does over a small part of the base. Derivatives are per unit of length along the base.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Variation {
    /// No value lies outside these two.
    pub low: f64,
    pub high: f64,
    /// A bound on the first derivative, between jumps.
    pub slope: f64,
    /// An estimate of the largest second derivative, between creases.
    pub curvature: f64,
    /// By how much the slope may change at a crease. It is 0 if there is none.
    pub crease: f64,
    /// By how much the value may jump. It is 0 if it is continuous.
    pub jump: f64,
}

/// A product of two bounds. One may be infinite, and nothing times that is still nothing.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Variation {
    pub fn constant(value: f64) -> Self {
        Self { low: value, high: value, ..Self::default() }
    }

    pub fn smooth(middle: f64, reach: f64, slope: f64, curvature: f64) -> Self {
        Self { low: middle - reach, high: middle + reach, slope, curvature, ..Self::default() }
    }

    /// A number that may take any value in a range, anywhere.
    pub fn broken([low, high]: [f64; 2]) -> Self {
        Self { low, high, jump: high - low, ..Self::default() }
    }

    /// Narrows its range to one that it is known not to leave.
    pub fn clamped(self, least: f64, most: f64) -> Self {
        self.within(self.low.clamp(least, most), self.high.clamp(least, most))
    }

    pub fn width(&self) -> f64 {
        if self.low == self.high { 0.0 } else { self.high - self.low }
    }

    fn largest(&self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    fn smallest(&self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    /// How far it strays from triangles whose edges have this length.
    pub fn stray(&self, length: f64) -> f64 {
        let bent =
            times(self.crease, length / 4.0) + times(self.curvature, BEND_PER_CURVATURE * length * length);
        (self.jump + bent.min(times(self.slope, length / 2.0))).min(self.width())
    }

    /// Gives it a range, which also limits its jumps. Infinities may have made an end NaN.
    fn within(self, low: f64, high: f64) -> Self {
        let (low, high) = (low.max(f64::NEG_INFINITY), high.min(f64::INFINITY));
        if low == high {
            Self::constant(low)
        } else {
            Self { low, high, jump: self.jump.min(high - low), ..self }
        }
    }

    /// The chain rule, for a function with this range whose first and second derivatives are at most these.
    fn chained(self, [low, high]: [f64; 2], first: f64, second: f64) -> Self {
        let curvature = times(first, self.curvature) + times(second, self.slope * self.slope);
        let [slope, crease, jump] = [self.slope, self.crease, self.jump].map(|bound| times(first, bound));
        Self { slope, curvature, crease, jump, ..self }.within(low, high)
    }

    /// The larger of each bound, and a range that holds both.
    fn either(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            slope: self.slope.max(other.slope),
            curvature: self.curvature.max(other.curvature),
            crease: self.crease.max(other.crease),
            jump: self.jump.max(other.jump),
        }
    }

    /// The bounds of a vector that has these two as its parts. Its range means nothing.
    fn with_part(self, other: Self) -> Self {
        let length = |a: f64, b: f64| (a * a + b * b).sqrt();
        Self {
            slope: length(self.slope, other.slope),
            curvature: length(self.curvature, other.curvature),
            crease: length(self.crease, other.crease),
            jump: length(self.jump, other.jump),
            ..self
        }
    }

    pub fn unary(self, function: Unary) -> Self {
        let Self { low, high, .. } = self;
        let ends @ [first, last] = [low, high].map(|end| function.of(end));
        let [least, most] = [self.smallest(), self.largest()];
        match function {
            _ if low == high && low.is_finite() => Self::constant(first),
            Unary::Abs => {
                let fold = if low < 0.0 && high > 0.0 { 2.0 * self.slope } else { 0.0 };
                Self { crease: self.crease + fold, ..self }.within(least, most)
            }
            Unary::Floor => Self::broken(ends).within(first, last),
            Unary::Fract if low.floor() == high.floor() && low.is_finite() => self.within(first, last),
            Unary::Fract => Self { jump: 1.0, ..self }.within(0.0, 1.0),
            Unary::Square => self.chained([least * least, most * most], 2.0 * most, 2.0),
            Unary::Sqrt => self.chained(ends, 0.5 / first, 0.25 / first.powi(3)),
            Unary::Reciprocal if least == 0.0 => {
                let above = if low < 0.0 { f64::NEG_INFINITY } else { last };
                Self::broken([above, f64::INFINITY])
            }
            Unary::Reciprocal => self.chained([last, first], least.powi(-2), 2.0 * least.powi(-3)),
            Unary::Sin | Unary::Cos => {
                let phase = if function == Unary::Cos { FRAC_PI_2 } else { 0.0 };
                let values = sine_range(low + phase, high + phase);
                let slopes = sine_range(low + phase + FRAC_PI_2, high + phase + FRAC_PI_2);
                let [first, second] = [slopes, values].map(|[low, high]| high.max(-low));
                self.chained(values, first, second)
            }
            // Past its limit it stands for overflow, so the result is treated as unbounded.
            Unary::Exp if high > MAX_EXPONENT => self.chained([first, f64::INFINITY], last, last),
            Unary::Exp => self.chained(ends, last, last),
            Unary::Log if low <= 0.0 => Self::broken([f64::NEG_INFINITY, last]),
            Unary::Log => self.chained(ends, low.recip(), low.powi(-2)),
            Unary::Tanh => {
                let steepest = 1.0 - least.tanh().powi(2);
                self.chained(ends, steepest, (2.0 * steepest).min(0.77))
            }
            Unary::Smooth => {
                let steepest_at = 0.5f64.clamp(low, high).clamp(0.0, 1.0);
                self.chained(ends, 6.0 * steepest_at * (1.0 - steepest_at), 6.0)
            }
        }
    }

    pub fn binary(self, function: Binary, other: Self) -> Self {
        let (a, b) = (self, other);
        match function {
            Binary::Add => Self {
                slope: a.slope + b.slope,
                curvature: a.curvature + b.curvature,
                crease: a.crease + b.crease,
                jump: a.jump + b.jump,
                ..a
            }
            .within(a.low + b.low, a.high + b.high),
            Binary::Multiply => {
                let products = [[a.low, b.low], [a.low, b.high], [a.high, b.low], [a.high, b.high]]
                    .map(|[a, b]| times(a, b));
                let rule = |of: fn(&Self) -> f64| times(a.largest(), of(&b)) + times(b.largest(), of(&a));
                Self {
                    slope: rule(|factor| factor.slope),
                    curvature: rule(|factor| factor.curvature) + 2.0 * times(a.slope, b.slope),
                    crease: rule(|factor| factor.crease),
                    jump: rule(|factor| factor.jump),
                    ..a
                }
                .within(
                    products.into_iter().fold(f64::INFINITY, f64::min),
                    products.into_iter().fold(f64::NEG_INFINITY, f64::max),
                )
            }
            Binary::Min | Binary::Max if a.high <= b.low || b.high <= a.low => {
                if (a.high <= b.low) == (function == Binary::Min) { a } else { b }
            }
            Binary::Min | Binary::Max => {
                let both = a.either(b);
                Self { crease: both.crease + a.slope + b.slope, ..both }
                    .within(function.of(a.low, b.low), function.of(a.high, b.high))
            }
            Binary::Less => {
                let ends @ [low, high] = [f64::from(a.high < b.low), f64::from(a.low < b.high)];
                Self::broken(ends).within(low, high)
            }
            Binary::Hypot => {
                let ends @ [nearest, _] =
                    [Self::smallest, Self::largest].map(|end| function.of(end(&a), end(&b)));
                a.with_part(b).chained(ends, 1.0, nearest.recip())
            }
            // The angle jumps across the negative x axis.
            Binary::Angle if a.low < 0.0 && a.high >= 0.0 && b.low <= 0.0 => Self::broken([-PI, PI]),
            Binary::Angle => {
                let corners = [[a.low, b.low], [a.low, b.high], [a.high, b.low], [a.high, b.high]];
                let angles = corners.map(|[y, x]| function.of(y, x));
                let ends = [angles.into_iter().fold(PI, f64::min), angles.into_iter().fold(-PI, f64::max)];
                let nearest = Binary::Hypot.of(a.smallest(), b.smallest());
                a.with_part(b).chained(ends, nearest.recip(), nearest.powi(-2))
            }
        }
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        if self.smallest() > 0.0 {
            then
        } else if self.largest() == 0.0 {
            otherwise
        } else {
            let both = then.either(otherwise);
            Self { jump: both.width(), ..both }
        }
    }

    pub fn field(field: Field, point: [Self; 3]) -> Self {
        let (first, second) = match field {
            Field::Noise => (NOISE_GAIN * STEEPEST, NOISE_GAIN * USUAL_CURVATURE / BEND_PER_CURVATURE),
            Field::Cells => (1.0, CELL_CURVATURE),
        };
        let reach = first * DVec3::from(point.map(|part| part.width())).length() / 2.0;
        let ends = match reach {
            ..1.0 => {
                let middle = field_at(field, point.map(|part| part.low.midpoint(part.high)).into());
                [(middle - reach).max(0.0), (middle + reach).min(1.0)]
            }
            _ => [0.0, 1.0],
        };
        // The parts of a point usually change along different directions, so the steepest gives the best estimate.
        let steepest = point[0].either(point[1]).either(point[2]);
        let bound = point[0].with_part(point[1]).with_part(point[2]).chained(ends, first, second);
        let crease = bound.crease + if field == Field::Cells { 2.0 * steepest.slope } else { 0.0 };
        Self { curvature: steepest.chained(ends, first, second).curvature, crease, ..bound }
    }
}

fn sine_range(low: f64, high: f64) -> [f64; 2] {
    let passes =
        |angle: f64| high - low >= TAU || ((low - angle) / TAU).ceil() <= ((high - angle) / TAU).floor();
    let [a, b] = [low.sin(), high.sin()];
    [if passes(-FRAC_PI_2) { -1.0 } else { a.min(b) }, if passes(FRAC_PI_2) { 1.0 } else { a.max(b) }]
}
