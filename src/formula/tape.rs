//! A formula as a list of steps, each of which makes one number from earlier ones.
//!
//! GPUs differ in what `sqrt(-1)` gives and in how that spreads, so every step here has a value for any argument.
//! Whether the formula is *defined* at a point is worked out beside it, by further steps.

use std::collections::HashMap;

/// A value of this size or more counts as not finite. It leaves room below the largest `f32`.
pub(crate) const LARGEST: f64 = 1e30;
/// `exp` of this is just under [`LARGEST`].
pub(crate) const MAX_EXPONENT: f64 = 69.0;

/// The number of a step, which stands for its result.
pub(super) type Slot = usize;

/// In the order of `inputs` in `glsl/source/formula.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    X,
    Y,
    Z,
    NormalX,
    NormalY,
    NormalZ,
    U,
    V,
    Time,
    /// The offset of the layers under it.
    Under,
    /// The value that it takes where it is not defined.
    Midlevel,
}

impl Input {
    pub const COUNT: usize = Self::Midlevel as usize + 1;
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const NORMAL: [Self; 3] = [Self::NormalX, Self::NormalY, Self::NormalZ];
    pub const UV: [Self; 2] = [Self::U, Self::V];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Abs,
    Floor,
    Fract,
    Square,
    Sqrt,
    Reciprocal,
    Sin,
    Cos,
    Exp,
    Log,
    Tanh,
    /// `smoothstep(0, 1, x)`.
    Smooth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Multiply,
    Min,
    Max,
    /// 1 if the first is less than the second, and otherwise 0.
    Less,
    Hypot,
    /// `atan(y, x)`.
    Angle,
}

/// A function of a point in space, with values from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Noise,
    Cells,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// The bits of an `f64`, so that steps can be hashed.
    Constant(u64),
    Input(Input),
    Parameter(usize),
    Unary(Unary, Slot),
    Binary(Binary, [Slot; 2]),
    /// The second if the first is not 0, and otherwise the third.
    Select([Slot; 3]),
    Field(Field, [Slot; 3]),
}

impl Unary {
    #[inline(always)]
    pub fn of(self, x: f64) -> f64 {
        match self {
            Self::Abs => x.abs(),
            Self::Floor => x.floor(),
            Self::Fract => x - x.floor(),
            Self::Square => x * x,
            Self::Sqrt => x.max(0.0).sqrt(),
            Self::Reciprocal => (if x < 0.0 { -1.0 } else { 1.0 }) / x.abs().max(1.0 / LARGEST),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Exp => x.min(MAX_EXPONENT).exp(),
            Self::Log => x.max(1.0 / LARGEST).ln(),
            Self::Tanh => x.tanh(),
            Self::Smooth => crate::math::smoothstep(0.0, 1.0, x),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Multiply => a * b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => f64::from(a < b),
            Self::Hypot => (a * a + b * b).sqrt(),
            // Adding 0 turns −0 into 0, whose angles differ.
            Self::Angle => (a + 0.0).atan2(b + 0.0),
        }
    }
}

impl Step {
    fn arguments(&mut self) -> &mut [Slot] {
        match self {
            Self::Constant(_) | Self::Input(_) | Self::Parameter(_) => &mut [],
            Self::Unary(_, slot) => std::slice::from_mut(slot),
            Self::Binary(_, slots) => slots,
            Self::Select(slots) | Self::Field(_, slots) => slots,
        }
    }

    /// About how many arithmetic operations it is worth.
    fn cost(&self) -> usize {
        match self {
            Self::Field(Field::Noise, _) => 25,
            Self::Field(Field::Cells, _) => 100,
            _ => 1,
        }
    }
}

/// Each step reads only earlier ones.
#[derive(Debug, PartialEq)]
pub(crate) struct Tape {
    pub steps: Vec<Step>,
    pub result: Slot,
    /// The step that is 0 where the formula is not defined. There is none if it is defined everywhere.
    pub is_defined: Option<Slot>,
    /// Whether it compares numbers or rounds them.
    pub can_jump: bool,
}

impl Tape {
    pub fn reads(&self, inputs: &[Input]) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Input(input) if inputs.contains(input)))
    }
}

/// A number in a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    slot: Slot,
    is_defined: Option<Slot>,
}

/// Writes a tape. It works out constants at once, and never writes the same step twice.
#[derive(Default)]
pub(super) struct TapeWriter {
    steps: Vec<Step>,
    slots: HashMap<Step, Slot>,
    pub cost: usize,
}

impl TapeWriter {
    fn slot_of(&mut self, step: Step) -> Slot {
        let known = |slot| self.known_at(slot);
        let folded = match step {
            Step::Unary(function, a) => known(a).map(|a| function.of(a)),
            Step::Binary(function, [a, b]) => known(a).zip(known(b)).map(|(a, b)| function.of(a, b)),
            _ => None,
        };
        let step = folded.map_or(step, |value| Step::Constant(value.clamp(-LARGEST, LARGEST).to_bits()));
        *self.slots.entry(step).or_insert_with(|| {
            self.cost += step.cost();
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    fn known_at(&self, slot: Slot) -> Option<f64> {
        if let Step::Constant(bits) = self.steps[slot] { Some(f64::from_bits(bits)) } else { None }
    }

    /// The value of a constant.
    pub fn known(&self, value: Scalar) -> Option<f64> {
        self.known_at(value.slot).filter(|_| value.is_defined.is_none())
    }

    /// Both conditions at once.
    fn both(&mut self, a: Option<Slot>, b: Option<Slot>) -> Option<Slot> {
        match a.zip(b) {
            Some((a, b)) if a != b => Some(self.slot_of(Step::Binary(Binary::Min, [a, b]))),
            _ => a.or(b),
        }
    }

    pub fn leaf(&mut self, step: Step) -> Scalar {
        Scalar { slot: self.slot_of(step), is_defined: None }
    }

    pub fn constant(&mut self, value: f64) -> Scalar {
        self.leaf(Step::Constant(value.to_bits()))
    }

    pub fn unary(&mut self, function: Unary, a: Scalar) -> Scalar {
        Scalar { slot: self.slot_of(Step::Unary(function, a.slot)), ..a }
    }

    pub fn binary(&mut self, function: Binary, a: Scalar, b: Scalar) -> Scalar {
        let slot = match function {
            // The bounds of a square are tighter than those of a product, since it cannot be negative.
            Binary::Multiply if a.slot == b.slot => self.slot_of(Step::Unary(Unary::Square, a.slot)),
            _ => self.slot_of(Step::Binary(function, [a.slot, b.slot])),
        };
        Scalar { slot, is_defined: self.both(a.is_defined, b.is_defined) }
    }

    pub fn field(&mut self, field: Field, point: [Scalar; 3]) -> Scalar {
        let is_defined = point.iter().fold(None, |all, part| self.both(all, part.is_defined));
        Scalar { slot: self.slot_of(Step::Field(field, point.map(|part| part.slot))), is_defined }
    }

    /// Only the branch that is taken need be defined.
    pub fn select(&mut self, condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar {
        let branch = then.is_defined.or(otherwise.is_defined).map(|_| {
            let always = self.constant(1.0).slot;
            let [then, otherwise] = [then, otherwise].map(|branch| branch.is_defined.unwrap_or(always));
            self.slot_of(Step::Select([condition.slot, then, otherwise]))
        });
        let slot = self.slot_of(Step::Select([condition.slot, then.slot, otherwise.slot]));
        Scalar { slot, is_defined: self.both(condition.is_defined, branch) }
    }

    /// The same value, but defined only where a condition is 1.
    pub fn only_where(&mut self, value: Scalar, condition: Scalar) -> Scalar {
        let condition = Some(condition.slot).filter(|&slot| self.known_at(slot) != Some(1.0));
        Scalar { is_defined: self.both(value.is_defined, condition), ..value }
    }

    /// The tape of the steps that this result needs.
    pub fn finish(mut self, Scalar { slot, is_defined }: Scalar) -> Tape {
        let result = is_defined.map_or(slot, |is_defined| {
            let midlevel = self.slot_of(Step::Input(Input::Midlevel));
            self.slot_of(Step::Select([is_defined, slot, midlevel]))
        });
        let mut is_needed = vec![false; self.steps.len()];
        is_needed[result] = true;
        for (slot, step) in self.steps.iter_mut().enumerate().rev() {
            if is_needed[slot] {
                step.arguments().iter().for_each(|&argument| is_needed[argument] = true);
            }
        }
        let mut steps = Vec::new();
        let mut new_slots = Vec::new();
        for (mut step, is_needed) in self.steps.into_iter().zip(is_needed) {
            new_slots.push(steps.len());
            step.arguments().iter_mut().for_each(|argument| *argument = new_slots[*argument]);
            steps.extend(is_needed.then_some(step));
        }
        let can_jump = steps.iter().any(|step| {
            matches!(step, Step::Binary(Binary::Less, _) | Step::Unary(Unary::Floor | Unary::Fract, _))
        });
        Tape {
            can_jump,
            steps,
            result: new_slots[result],
            is_defined: is_defined.map(|slot| new_slots[slot]),
        }
    }
}
