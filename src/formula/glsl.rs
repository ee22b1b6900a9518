//! Writes a tape as GLSL. Each step is a dual number, which `glsl/lib/dual.glsl` explains.

use super::{Binary, Step, Tape, Unary};

/// Statements that read `inputs` and `parameters`, and set `result`. They give `JUMPS_AT_ZERO` each number at whose
/// zero a step jumps.
pub(super) fn statements(tape: &Tape) -> String {
    let call = |name: String, arguments: &[usize]| {
        let arguments: Vec<String> = arguments.iter().map(|slot| format!("s{slot}")).collect();
        format!("dual_{}({})", name.to_lowercase(), arguments.join(", "))
    };
    let expression = |step: &Step| match step {
        Step::Constant(bits) => format!("dual_constant({:e})", f64::from_bits(*bits) as f32),
        Step::Input(input) => format!("inputs[{}]", *input as usize),
        Step::Parameter(index) => format!("dual_constant(parameters[{}][{}])", index / 4, index % 4),
        Step::Unary(function, argument) => call(format!("{function:?}"), &[*argument]),
        Step::Binary(function, arguments) => call(format!("{function:?}"), arguments),
        Step::Select(arguments) => call("select".into(), arguments),
        Step::Field(field, arguments) => call(format!("{field:?}"), arguments),
    };
    let steps =
        tape.steps.iter().enumerate().map(|(slot, step)| format!("vec4 s{slot} = {}; ", expression(step)));
    let jumps = tape.steps.iter().filter_map(|step| match step {
        Step::Binary(Binary::Less, [a, b]) => Some(format!("JUMPS_AT_ZERO(s{a} - s{b}); ")),
        Step::Unary(Unary::Floor | Unary::Fract, a) => {
            Some(format!("JUMPS_AT_ZERO(s{a} - dual_constant(round(s{a}.w))); "))
        }
        _ => None,
    });
    steps.chain(jumps).chain([format!("result = s{};", tape.result)]).collect()
}
