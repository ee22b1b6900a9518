//! A scatter plot of error against time, as SVG.

use std::fmt::Write;

use glam::{DVec2, dvec2};
use quick_xml::escape::escape;

const SIZE: DVec2 = dvec2(800.0, 420.0);
/// The corners of the plotted area. The rest holds the axes' labels.
const BOTTOM_LEFT: DVec2 = dvec2(76.0, 364.0);
const TOP_RIGHT: DVec2 = dvec2(776.0, 24.0);
/// The height of a line of text.
const LINE: f64 = 18.0;
/// About the width of a letter.
const LETTER: f64 = 8.0;
/// Time gets a logarithmic axis if the slowest value takes this many times as long as the fastest.
const WIDE_RANGE: f64 = 30.0;

pub(super) struct PlottedValue<'a> {
    pub name: &'a str,
    pub milliseconds: f64,
    pub error: f64,
}

struct Axis {
    is_logarithmic: bool,
    /// Round numbers, the first and the last of which are its ends.
    ticks: Vec<f64>,
}

impl Axis {
    fn linear(most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        let exponent = (most / 5.0).log10().floor() as i32;
        // Parsing gives the number that prints as these digits, which multiplying does not.
        let multiple = |count: u32| format!("{count}e{exponent}").parse::<f64>().expect("it is a number");
        let step = [1, 2, 5].into_iter().find(|step| multiple(5 * step) >= most).unwrap_or(10);
        let steps = (most / multiple(step)).floor() as u32 + 1;
        Self { is_logarithmic: false, ticks: (0..=steps).map(|count| multiple(count * step)).collect() }
    }

    fn logarithmic(least: f64, most: f64) -> Self {
        let exponents = least.log10().floor() as i32..=most.log10().ceil() as i32;
        Self { is_logarithmic: true, ticks: exponents.map(|exponent| 10_f64.powi(exponent)).collect() }
    }

    /// How far along the axis a value lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        let [first, last] = [self.ticks[0], self.ticks[self.ticks.len() - 1]];
        if self.is_logarithmic { (value / first).ln() / (last / first).ln() } else { value / last }
    }
}

pub(super) fn plot(values: &[PlottedValue], error_name: &str) -> String {
    let times = || values.iter().map(|value| value.milliseconds);
    let [fastest, slowest] = [times().fold(f64::INFINITY, f64::min), times().fold(0.0, f64::max)];
    let is_wide = fastest > 0.0 && slowest > WIDE_RANGE * fastest;
    let across = if is_wide { Axis::logarithmic(fastest, slowest) } else { Axis::linear(slowest) };
    let up = Axis::linear(values.iter().map(|value| value.error).fold(0.0, f64::max));
    let place = |time: f64, error: f64| {
        BOTTOM_LEFT + (TOP_RIGHT - BOTTOM_LEFT) * dvec2(across.share(time), up.share(error))
    };
    let [left, bottom, right, top] = [BOTTOM_LEFT.x, BOTTOM_LEFT.y, TOP_RIGHT.x, TOP_RIGHT.y];
    let middle = BOTTOM_LEFT.midpoint(TOP_RIGHT);

    let mut svg = format!(
        r#"<svg viewBox="0 0 {} {}" role="img" aria-label="{error_name} against time">"#,
        SIZE.x, SIZE.y
    );
    let mut add = |element: std::fmt::Arguments| writeln!(svg, "{element}").expect("a string takes any text");
    for &tick in &across.ticks {
        let x = place(tick, 0.0).x;
        add(format_args!(r#"<path class="grid" d="M{x:.1} {top}V{bottom}"/>"#));
        add(format_args!(
            r#"<text x="{x:.1}" y="{}" text-anchor="middle">{tick}</text>"#,
            bottom + LINE + 2.0
        ));
    }
    for &tick in &up.ticks {
        let y = place(slowest, tick).y;
        add(format_args!(r#"<path class="grid" d="M{left} {y:.1}H{right}"/>"#));
        add(format_args!(r#"<text x="{}" y="{y:.1}" dy="5" text-anchor="end">{tick}</text>"#, left - LETTER));
    }
    add(format_args!(
        r#"<text x="{}" y="{}" text-anchor="middle">milliseconds a frame</text>"#,
        middle.x,
        SIZE.y - 8.0
    ));
    add(format_args!(
        r#"<text transform="translate(16 {}) rotate(-90)" text-anchor="middle">{error_name}</text>"#,
        middle.y
    ));

    // The line joins the values that no faster one beats (the Pareto front).
    let is_beaten = |value: &PlottedValue| {
        values.iter().any(|other| other.milliseconds < value.milliseconds && other.error <= value.error)
    };
    let mut best: Vec<DVec2> = values
        .iter()
        .filter(|value| !is_beaten(value))
        .map(|value| place(value.milliseconds, value.error))
        .collect();
    best.sort_by(|a, b| a.x.total_cmp(&b.x));
    let points: Vec<String> = best.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect();
    add(format_args!(r#"<polyline class="front" points="{}"/>"#, points.join(" ")));

    // The middle and the size of each label so far.
    let mut labels: Vec<(DVec2, DVec2)> = Vec::new();
    for value in values {
        let DVec2 { x, y } = place(value.milliseconds, value.error);
        let size = dvec2(LETTER * value.name.chars().count() as f64, LINE);
        let side = if x + size.x > right { -1.0 } else { 1.0 };
        let mut label = dvec2(x + side * (0.5 * size.x + LETTER), y - 0.6 * LINE);
        while labels
            .iter()
            .any(|(other, its_size)| (label - other).abs().cmplt(0.5 * (size + its_size)).all())
        {
            label.y += if y > middle.y { -1.0 } else { 1.0 };
        }
        labels.push((label, size));
        let name = escape(value.name);
        add(format_args!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="5"><title>{name}</title></circle>"#));
        add(format_args!(
            r#"<text class="name" x="{:.1}" y="{:.1}" dy="5" text-anchor="middle">{name}</text>"#,
            label.x, label.y
        ));
    }
    svg + "</svg>"
}
