//! What a formula does over the whole base: its usual values by sampling, and its bounds by branch and bound.

use std::sync::Mutex;

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::domain::Domain;
use super::variation::Variation;
use super::{FormulaContext, evaluate};
use crate::formula::{Formula, Input, LARGEST, Step};
use crate::math::LANES;
use crate::surface::{BaseSurface, SurfacePoint};

const SAMPLES: usize = 768;
/// The corners and the edges' middles of this many triangles are sampled too. Poles tend to lie just there.
const SPECIAL_TRIANGLES: usize = 20;
/// The usual values are sampled over this many seconds, whatever the time is, so that the camera and the ramp stay steady.
const USUAL_SECONDS: f64 = 10.0;
/// Round a pole, the usual values leave out this share of the samples at either end.
const OUTLIERS: f64 = 0.05;
/// The search for a bound halves at most this many boxes. It stops once it is within this share of the values' range.
const MAX_SPLITS: usize = 64;
const TIGHT: f64 = 0.05;
/// Enough for every cell of a comparison.
const MAX_KEPT: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Survey {
    /// Where no bound can be proved, as at a pole, this lies a little past the furthest value that was found.
    pub bounds: [f64; 2],
    pub usual: [f64; 2],
    /// The range of the samples.
    pub sampled: [f64; 2],
    pub domain: Domain,
    pub has_gaps: bool,
}

/// A formula with its latest surveys, since a frame asks for its surface many times.
pub(crate) struct SurveyedFormula {
    pub formula: Formula,
    surveys: Mutex<Vec<(FormulaContext, Survey)>>,
}

impl std::fmt::Debug for SurveyedFormula {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.formula.fmt(formatter)
    }
}

/// A range for each input.
type InputBox = [[f64; 2]; Input::COUNT];

impl SurveyedFormula {
    pub fn new(formula: Formula) -> Self {
        Self { formula, surveys: Mutex::default() }
    }

    pub(super) fn survey(&self, context: &FormulaContext) -> Survey {
        let mut surveys = self.surveys.lock().expect("no survey panics");
        if let Some((_, survey)) = surveys.iter().rfind(|(known, _)| known == context) {
            return *survey;
        }
        // An old context would keep its base in memory.
        surveys.retain(|(known, _)| known.base == context.base);
        let is_same_but_for_time =
            |known: &FormulaContext| FormulaContext { time: context.time, ..known.clone() } == *context;
        let earlier =
            surveys.iter().rfind(|(known, _)| is_same_but_for_time(known)).map(|(_, survey)| *survey);
        let survey = self.with_bounds(earlier.unwrap_or_else(|| self.sampled(context)), context);
        if surveys.len() == MAX_KEPT {
            surveys.remove(0);
        }
        surveys.push((context.clone(), survey));
        survey
    }

    /// A survey that still lacks its bounds.
    fn sampled(&self, context: &FormulaContext) -> Survey {
        let tape = &self.formula.tape;
        let domain = Domain::of(context, tape.reads(&Input::UV));
        let [lowest, highest] = context.under[0];
        let inputs_at = |(index, point): (usize, SurfacePoint)| {
            let [when, how_high] = [0.618_034, 0.414_214].map(|step| (step * index as f64).fract());
            let mut inputs = context.inputs(&point, lowest + (highest - lowest) * how_high, &domain);
            inputs[Input::Time as usize] = USUAL_SECONDS * when;
            inputs
        };
        let inputs: Vec<_> = sample_points(context).enumerate().map(inputs_at).collect();
        let mut values = Vec::new();
        let mut has_gaps = false;
        for lanes in inputs.as_chunks::<LANES>().0 {
            let slots = evaluate::values(tape, &context.parameters, lanes);
            has_gaps |= tape.is_defined.is_some_and(|slot| slots[slot].contains(&0.0));
            has_gaps |= !slots[tape.result].iter().all(|value| value.abs() < LARGEST);
            values.extend(
                slots[tape.result].map(|value| if value.abs() < LARGEST { value } else { context.midlevel }),
            );
        }
        values.sort_by(f64::total_cmp);
        let sampled = [values[0], values[values.len() - 1]];
        let outliers = (OUTLIERS * values.len() as f64) as usize;
        let inner = [values[outliers], values[values.len() - 1 - outliers]];
        let share_of_inner = (inner[1] - inner[0]) / (sampled[1] - sampled[0]);
        let may_have_pole = tape.is_defined.is_some() && (1e-6..0.1).contains(&share_of_inner);
        Survey {
            bounds: sampled,
            usual: if may_have_pole { inner } else { sampled },
            sampled,
            domain,
            has_gaps,
        }
    }

    fn with_bounds(&self, survey: Survey, context: &FormulaContext) -> Survey {
        let whole = whole_box(context, &survey.domain);
        let [low, high] = [-1.0, 1.0].map(|sign| sign * self.highest(sign, whole, survey.sampled, context));
        Survey { bounds: [low.min(high), high], ..survey }
    }

    /// A bound on `sign` times the formula. The box with the highest bound is halved, again and again.
    fn highest(&self, sign: f64, whole: InputBox, sampled: [f64; 2], context: &FormulaContext) -> f64 {
        let tape = &self.formula.tape;
        let bound = |ranges: InputBox| {
            let Variation { low, high, .. } =
                evaluate::variation(tape, &context.parameters, &ranges.map(Variation::broken));
            (if sign > 0.0 { high } else { -low }, ranges)
        };
        let read = tape
            .steps
            .iter()
            .filter_map(|step| if let Step::Input(input) = step { Some(*input as usize) } else { None });
        let axes: Vec<usize> = read.filter(|&axis| whole[axis][0] < whole[axis][1]).collect();
        let span = sampled[1] - sampled[0];
        let mut found = sampled.map(|end| sign * end).into_iter().fold(f64::MIN, f64::max);
        let mut boxes = vec![bound(whole)];
        for _ in 0..MAX_SPLITS {
            let (highest, ranges) = boxes[boxes.len() - 1];
            let share = |axis: usize| (ranges[axis][1] - ranges[axis][0]) / (whole[axis][1] - whole[axis][0]);
            let widest = axes.iter().copied().max_by(|&a, &b| share(a).total_cmp(&share(b)));
            let Some(axis) = widest.filter(|_| highest > found + TIGHT * span) else { break };
            let middle = ranges.map(|[low, high]| low.midpoint(high));
            let [value] = evaluate::values(tape, &context.parameters, &[middle])[tape.result];
            found = found.max(if value.abs() < LARGEST { sign * value } else { found });
            boxes.pop();
            for end in 0..2 {
                let mut half = ranges;
                half[axis][end] = middle[axis];
                let half = bound(half);
                boxes.insert(boxes.partition_point(|other| other.0 <= half.0), half);
            }
        }
        match boxes[boxes.len() - 1].0 {
            proved if proved.abs() < LARGEST => proved,
            _ => found.max(sign * context.midlevel) + 0.25 * span,
        }
    }
}

/// Points from all over the base.
fn sample_points(context: &FormulaContext) -> impl Iterator<Item = SurfacePoint> {
    let count = context.base.mesh().triangles.len();
    let spread = (0..SAMPLES).map(move |index| {
        // Roberts's R2 sequence, folded into the triangle.
        let square = (dvec2(0.754_877_7, 0.569_840_3) * (index + 1) as f64).fract();
        let DVec2 { x, y } = if square.element_sum() > 1.0 { 1.0 - square } else { square };
        (index * count / SAMPLES, dvec3(x, y, 1.0 - x - y))
    });
    let places = DVec3::AXES.into_iter().flat_map(|corner| [corner, 0.5 * (1.0 - corner)]);
    let special = (0..count.min(SPECIAL_TRIANGLES))
        .flat_map(move |triangle| places.clone().map(move |at| (triangle, at)));
    special.chain(spread).map(|(triangle, weights)| context.base.surface_point(triangle, weights))
}

fn whole_box(context: &FormulaContext, domain: &Domain) -> InputBox {
    let normals =
        context.base.level_up().map_or([DVec3::NEG_ONE, DVec3::ONE], |up| [context.file_axes * up; 2]);
    let [x, y, z] = [0, 1, 2].map(|axis| domain.positions.map(|corner| corner[axis]));
    let [normal_x, normal_y, normal_z] = [0, 1, 2].map(|axis| normals.map(|normal| normal[axis]));
    let [u, v] = [0, 1].map(|axis| domain.uvs.unwrap_or_default().map(|corner| corner[axis]));
    let under = context.under[1].map(|offset| offset * context.length_unit);
    [x, y, z, normal_x, normal_y, normal_z, u, v, [context.time; 2], under, [context.midlevel; 2]]
}
