//! The language: its values, its messages and its limits.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::DVec3;

use super::*;
use crate::surface::BaseSurface;
use crate::testing::{Seeded, settings, trials};
use crate::{Scene, resolve};

/// A formula's value on the plane at x = 0.5 and z = −0.25, after 2 seconds.
fn value(text: &str) -> f64 {
    let mut settings = settings("shape=plane amount=0.001 midlevel=-7");
    settings.set("formula", text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let surface = resolve::surface(&Scene::load(&settings).unwrap(), &settings, 2.0);
    surface.displacement.sample(&surface.base.surface_point_under(DVec3::new(0.5, 0.0, -0.25)), 0.0).height
}

#[test]
fn operators_and_functions_mean_what_they_do_in_glsl() {
    for (text, expected) in [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-x * -4 + +t", 4.0),
        ("1.5e1 + .5 + 2. + 1.0f", 18.5),
        ("x > 0 && z > 0 || !(t != 2) ? 10 : 20", 10.0),
        ("(t <= 2) + (t < 2) * 2 + (t >= 2) * 4 + (t == 2) * 8", 13.0),
        ("p.zx.y + n.y + p.b", 1.25),
        ("uv.x * 10 + uv.y", 8.125),
        ("dot(vec3(p.xz, 2), vec3(2)) + vec2(p).x", 5.0),
        ("cross(vec3(1, 0, 0), p).y + length(normalize(p)) + distance(p.xz, vec2(3.5, 3.75))", 6.25),
        ("mod(z, 1) + fract(z) + floor(z) + ceil(z) + round(x + 0.1) + sign(z) + z % 1", 1.25),
        (
            "clamp(x, 0, 0.3) + mix(1, 3, x) + step(2, t) + smoothstep(0, 2, x) + abs(min(x, z)) + max(x, z)",
            4.206_25,
        ),
        ("smoothstep(1, 0, -z)", 0.843_75),
        ("pow(z, 3) + pow(x, -2) + pow(-z, 0.5) + pow(x, 0) + inversesqrt(-z) + sqrt(-z)", 7.984_375),
        ("exp(log(x)) + exp2(t) + log2(x) + tanh(0 * x)", 3.5),
        ("sin(pi * x) + cos(tau * x) + tan(radians(90 * x))", 1.0),
        ("asin(x) + acos(x) + atan(2 * x) + atan(-x, -x)", PI / 2.0 + FRAC_PI_4 - 3.0 * FRAC_PI_4),
        ("floor(49 / 49)", 1.0),
        ("# Rings\r\nparam k = 2 * 3 [1, 9] // a slider\r\n\r\nr = k +\r\n  (1\r\n * 2)\r\nr *= 2; r", 16.0),
        ("const float a = 2.0; vec2 q = p.xz * a; return q.x + q.y;", 0.5),
        ("p = p * 2\nx", 1.0),
        ("height = 4 /* or\n 5 */ * x", 2.0),
    ] {
        assert!((value(text) - expected).abs() < 1e-4, "{text} is {}, not {expected}", value(text));
    }
}

#[test]
fn where_a_formula_is_not_finite_it_gives_the_midlevel() {
    for text in [
        "sqrt(z)",
        "log(y)",
        "1 / y",
        "pow(z, 0.5)",
        "asin(t)",
        "min(sqrt(z), 1)",
        "0 * log(z)",
        "exp(99) * exp(99 * x)",
    ] {
        assert_eq!(value(text), -7.0, "{text}");
    }
    for text in
        ["z > 0 ? sqrt(z) : 1", "z < 0 || log(z) > 0", "unused = sqrt(z); 1", "1 / (1 + exp(9999 * z))"]
    {
        assert_eq!(value(text), 1.0, "{text}");
    }
}

#[test]
fn a_mistake_has_its_line_its_column_its_cause_and_the_nearest_name() {
    for (text, place, cause) in [
        ("r = 1\nsine(r)", [2, 1], "no function 'sine'; the nearest is 'sin'"),
        ("param rings = 2\n# é\n  1 + ring", [3, 7], "no name 'ring'; the nearest is 'rings'"),
        ("sin(iTime)", [1, 5], "the nearest is 't'"),
        ("#define K 3\nK", [1, 1], "no macros"),
        ("p.x += 1", [1, 5], "only a whole name"),
        ("sin(x", [1, 6], "expected ')', not the end of the formula"),
        ("x ^ 2", [1, 3], "pow(x, 2)"),
        ("2x", [1, 2], "expected an operator"),
        ("x(2)", [1, 1], "multiply with *"),
        ("sin", [1, 1], "is a function"),
        ("sin(x, y)", [1, 1], "sin takes 1 argument, not 2"),
        ("p + uv", [1, 3], "cannot join a vec2 and a vec3"),
        ("uv.z", [1, 4], "the letters xy of this vec2"),
        ("vec3(uv)", [1, 1], "a vec3 has 3 parts"),
        ("sin(p)", [1, 1], "must be one number, not a vec3"),
        ("x\n+ y", [1, 1], "goes unused"),
        ("1 − x", [1, 3], "write a minus as -"),
        ("for (;;) x", [1, 1], "no branches or loops"),
        ("param x = 1; x", [1, 7], "in use already"),
        ("param a = y; a", [1, 11], "fixed numbers"),
        ("param a = 1 [2, 1]; a", [1, 13], "must rise"),
        ("fbm(p, x)", [1, 1], "octaves"),
        ("1e99", [1, 1], "less than"),
        ("# nothing", [1, 10], "has no value"),
    ] {
        let mistake = Formula::parse(text).unwrap_err();
        assert!(
            [mistake.line, mistake.column] == place && mistake.cause.contains(cause),
            "{text}: {mistake}"
        );
    }
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    let parameters: String = (0..=MAX_PARAMETERS).map(|number| format!("param a{number} = 1;")).collect();
    for (text, cause) in [
        ("(".repeat(MAX_LETTERS), "nesting"),
        ("-".repeat(MAX_LETTERS), "nesting"),
        ("x?x:".repeat(MAX_LETTERS / 4), "nesting"),
        (" ".repeat(MAX_LETTERS) + "x", "letters"),
        ("p = p + cells(p);".repeat(30), "operations"),
        (parameters, "parameters"),
    ] {
        assert!(Formula::parse(&text).unwrap_err().cause.contains(cause), "{cause}");
    }
}

#[test]
fn nothing_of_the_text_reaches_the_shader() {
    let formula =
        Formula::parse("param discard = 1 # evil\ngl_Position = x // worse\ngl_Position * discard").unwrap();
    assert_eq!(
        formula.glsl,
        "vec4 s0 = inputs[0]; vec4 s1 = dual_constant(parameters[0][0]); vec4 s2 = dual_multiply(s0, s1); result = s2;"
    );
}

/// Mutates valid formulas. `RELIEVO_TRIALS` makes it run for longer.
#[test]
fn no_text_makes_the_parser_or_the_bounds_panic() {
    const SCRAPS: [&str; 24] = [
        "(", ")", ",", ".", "\n", ";", "=", "param k=", "[", "]", "?", ":", "1e29", "0", "-", "p", ".xyzw",
        "vec4(", "é", "#", "\0", "/0", "*1e29", "k",
    ];
    let (mut seeded, plane) = (Seeded::new(), settings("shape=plane"));
    let scene = Scene::load(&plane).unwrap();
    let mut valid = 0;
    for trial in 0..trials(4000) {
        let mut letters: Vec<char> = seeded.formula(trial as u32 % 4, true).chars().collect();
        for _ in 0..seeded.pick(1..4) {
            let start = seeded.pick(0..=letters.len());
            let end = (start + seeded.pick(0..3usize)).min(letters.len());
            let new = if seeded.pick(0..8) == 0 {
                seeded.pick(proptest::char::any()).into()
            } else {
                seeded.one_of(&SCRAPS).to_owned()
            };
            letters.splice(start..end, new.chars());
        }
        let mut settings = plane.clone();
        if settings.set("formula", &String::from_iter(letters)).is_ok() {
            valid += 1;
            let bounds = resolve::surface(&scene.updated(&settings).unwrap(), &settings, 0.0).offset_bounds();
            assert!(
                bounds[0] <= bounds[1] && bounds.iter().all(|end| end.is_finite()),
                "{:?}",
                settings.formula
            );
        }
    }
    assert!(valid > 50, "only {valid} were valid");
}
