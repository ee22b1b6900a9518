//! Random formulas and random stacks of layers. Their text has no spaces, so that it fits in a line of settings.

use super::Seeded;

/// The number of cases that a random test tries. `RELIEVO_TRIALS` multiplies it, for a longer search.
pub(crate) fn trials(usual: usize) -> usize {
    usual * std::env::var("RELIEVO_TRIALS").map_or(1, |factor| factor.parse().expect("a whole number"))
}

const LEAVES: [&str; 12] =
    ["x", "y", "z", "(3*x)", "(4*z)", "n.x", "n.y", "uv.x", "uv.y", "t", "(5*h)", "length(p.xz)"];

/// `A` and `B` stand for smaller formulas.
const CONTINUOUS: [&str; 24] = [
    "(A+B)",
    "(A-B)",
    "(A*B)",
    "(-0.7*A)",
    "sin(4*A)",
    "cos(A+B)",
    "abs(A)",
    "min(A,B)",
    "max(A,0.2)",
    "tanh(3*A)",
    "exp(-pow(A,2))",
    "pow(A,3)",
    "sqrt(abs(A)+0.1)",
    "log(1.5+sin(A))",
    "(A/(2+cos(B)))",
    "smoothstep(-0.3,0.6,A)",
    "mix(A,B,0.3)",
    "length(vec2(A,B))",
    "atan(A)",
    "asin(0.9*sin(A))",
    "noise(vec3(A,z,B))",
    "fbm(2*p+A,2)",
    "cells(3*p+A)",
    "pow(abs(A)+0.2,1.5)",
];
const WITH_JUMPS: [&str; 9] = [
    "step(0.2,A)",
    "fract(2*A)",
    "(floor(3*A)/3)",
    "(A>0.1?B:0.3)",
    "mod(A,0.7)",
    "sign(A)",
    "(atan(A,B)/3)",
    "sqrt(A)",
    "(0.05/A)",
];

impl Seeded {
    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.pick(0..choices.len())]
    }

    pub fn formula(&mut self, depth: u32, may_jump: bool) -> String {
        if depth == 0 {
            return self.one_of(&LEAVES).into();
        }
        let choices: &[&str] = if may_jump && self.pick(0..4) == 0 { &WITH_JUMPS } else { &CONTINUOUS };
        let [a, b] = [depth - 1, self.pick(0..depth)].map(|depth| self.formula(depth, may_jump));
        self.one_of(choices).replace('A', &a).replace('B', &b)
    }

    /// The settings of a few layers, with every kind of source, mapping, blend and mask.
    pub fn stack(&mut self, layers: usize, may_jump: bool) -> String {
        let mut line = String::new();
        for number in 1..=layers {
            let source = match self.pick(0..4) {
                0 => format!(
                    "noise={} noise-octaves=2 noise-frequency=1.5",
                    self.one_of(&["fbm", "ridged", "cellular"])
                ),
                1 => format!("height=builtin:{} blur=6 tile=0.4", self.one_of(&["dimples", "waves"])),
                _ => format!("formula=tanh({})", self.formula(2, may_jump)),
            };
            // These three would turn a curved shape into polygons if the first layer had them.
            let mapping = if number > 1 {
                self.one_of(&["auto", "planar", "cylinder", "triplanar", "sphere"])
            } else {
                "auto"
            };
            let blend = self.one_of(&["add", "add", "max", "min", "replace"]);
            let mask = if self.pick(0..2) == 0 {
                format!("0.5+{}", self.formula(2, may_jump))
            } else {
                "none".into()
            };
            let amount = self.pick(0.02..0.06) * self.one_of(&[1.0, 1.0, -1.0]);
            let keep = self.one_of(&["none", "none", "top", "ends"]);
            let repeat = self.one_of(&["on", "on", "off"]);
            let own = format!(
                "{source} mapping={mapping} blend={blend} mask={mask} amount={amount} keep={keep} repeat={repeat}"
            );
            line.extend(own.split(' ').map(|pair| format!("layer{number}.{pair} ")));
        }
        line
    }
}
