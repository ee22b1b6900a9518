//! Runs a formula's tape on the CPU: for values at points, or for what it does over a region.

use glam::DVec3;

use super::variation::Variation;
use crate::formula::{Field, Input, Step, Tape};
use crate::surface::source::noise::{PEAK, cell_distance, simplex};

/// Brings simplex noise into a range of 1.
pub(crate) const NOISE_GAIN: f64 = 0.5 / PEAK;
/// A field's point is clamped to this many cells from the origin. Further out, an `f32` cannot tell them apart.
pub(crate) const FIELD_REACH: f64 = 1e6;

pub(super) fn field_at(field: Field, point: DVec3) -> f64 {
    // Unlike `clamp`, these two leave no NaN.
    let point = point.map(|part| part.max(-FIELD_REACH)).min(DVec3::splat(FIELD_REACH));
    match field {
        Field::Noise => 0.5 + NOISE_GAIN * simplex(point, 0),
        Field::Cells => cell_distance(point),
    }
}

/// The value of every step, at `N` points at once.
pub(super) fn values<const N: usize>(
    tape: &Tape,
    parameters: &[f64],
    inputs: &[[f64; Input::COUNT]; N],
) -> Vec<[f64; N]> {
    use std::array::from_fn;
    let mut slots: Vec<[f64; N]> = Vec::with_capacity(tape.steps.len());
    for step in &tape.steps {
        slots.push(match *step {
            Step::Constant(bits) => [f64::from_bits(bits); N],
            Step::Input(input) => from_fn(|lane| inputs[lane][input as usize]),
            Step::Parameter(index) => [parameters[index]; N],
            Step::Unary(function, a) => slots[a].map(|a| function.of(a)),
            Step::Binary(function, [a, b]) => from_fn(|lane| function.of(slots[a][lane], slots[b][lane])),
            Step::Select([condition, then, otherwise]) => {
                from_fn(|lane| slots[if slots[condition][lane] == 0.0 { otherwise } else { then }][lane])
            }
            Step::Field(field, point) => {
                from_fn(|lane| field_at(field, point.map(|part| slots[part][lane]).into()))
            }
        });
    }
    slots
}

pub(super) fn variation(tape: &Tape, parameters: &[f64], inputs: &[Variation; Input::COUNT]) -> Variation {
    let mut slots: Vec<Variation> = Vec::with_capacity(tape.steps.len());
    for step in &tape.steps {
        slots.push(match *step {
            Step::Constant(bits) => Variation::constant(f64::from_bits(bits)),
            Step::Input(input) => inputs[input as usize],
            Step::Parameter(index) => Variation::constant(parameters[index]),
            Step::Unary(function, a) => slots[a].unary(function),
            Step::Binary(function, [a, b]) => slots[a].binary(function, slots[b]),
            Step::Select([condition, then, otherwise]) => {
                slots[condition].select(slots[then], slots[otherwise])
            }
            Step::Field(field, point) => Variation::field(field, point.map(|part| slots[part])),
        });
    }
    slots[tape.result]
}
