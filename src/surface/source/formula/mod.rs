//! Height from a formula: the twin of `glsl/source/formula.glsl`.

mod domain;
mod evaluate;
mod jumps;
mod neighbourhood;
mod survey;
#[cfg(test)]
mod tests;
mod variation;

use glam::{DMat3, DVec2, DVec3};

use super::{Extents, LocalEstimator, LocalRelief, Neighbourhood, ReliefSource, Sample};
use crate::asset::Shared;
use crate::formula::{Input, LARGEST, Tape};
use crate::math::LANES;
use crate::surface::seam::MapCoordinates;
use crate::surface::{Base, BaseSurface, MapProjection, ProjectedPoint, SurfacePoint, TextureMapping};
use domain::Domain;
pub(crate) use evaluate::{FIELD_REACH, NOISE_GAIN};
pub(crate) use jumps::JUMP_REACH;
pub(crate) use survey::SurveyedFormula;

/// In radii of the base. No two parts are alike, so that the diagonals are missed too.
const NUDGE: DVec3 = DVec3::new(7e-7, 4e-7, 2.3e-7);

/// All that a formula's value depends on, apart from the point.
#[derive(Clone, PartialEq)]
pub(crate) struct FormulaContext {
    pub base: Shared<Base>,
    /// It gives `uv`.
    pub mapping: TextureMapping,
    /// Turns model space into the axes of the model's file, which `p` and `n` are in.
    pub file_axes: DMat3,
    /// What a length of 1 on the base comes to in `h`.
    pub length_unit: f64,
    pub parameters: Vec<f64>,
    pub time: f64,
    /// The value where the formula is not finite.
    pub midlevel: f64,
    /// The usual offsets of the layers under it, and bounds on them.
    pub under: [[f64; 2]; 2],
}

#[derive(Clone, PartialEq)]
pub(crate) struct FormulaSource {
    pub formula: Shared<SurveyedFormula>,
    pub context: FormulaContext,
    /// The value is clamped to these. They are its bounds, unless it has a pole or goes too far.
    pub limits: [f64; 2],
    usual: [f64; 2],
    pub domain: Domain,
    /// Whether every sample had the same value.
    pub is_level: bool,
    /// Whether some point has been found at which it is not finite, or goes past what is allowed.
    pub has_gaps: bool,
    pub is_cut_off: bool,
}

impl FormulaContext {
    /// Where the origin of model space lies in the file. It is nudged, so that no vertex lies exactly on an axis, where
    /// `sin(x) / x` has no value. A level base is not nudged out of its plane.
    pub fn file_origin(&self) -> DVec3 {
        let mesh = self.base.mesh();
        let nudge = NUDGE * mesh.bounds.radius;
        self.file_axes * (mesh.offset + self.base.level_up().map_or(nudge, |up| nudge.reject_from(up)))
    }

    /// A point's place in the layer's maps, by the projection's first view.
    fn place(&self, point: &SurfacePoint) -> DVec2 {
        let mesh = self.base.mesh();
        let uv = MapCoordinates::of_owner(mesh, point).uv;
        let projected = ProjectedPoint { uv, ..ProjectedPoint::new(mesh, point) };
        self.mapping.projection.weighted_places(&self.mapping, projected)[0].0
    }

    #[inline]
    fn inputs(&self, point: &SurfacePoint, under: f64, domain: &Domain) -> [f64; Input::COUNT] {
        let p =
            (self.file_axes * point.position + domain.origin).clamp(domain.positions[0], domain.positions[1]);
        let n = self.file_axes * point.direction.normalize_or_zero();
        let uv = domain.uvs.map_or(DVec2::ZERO, |[low, high]| {
            (DVec2::Y + self.place(point) * DVec2::new(1.0, -1.0)).clamp(low, high)
        });
        [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y, self.time, under * self.length_unit, self.midlevel]
    }
}

impl FormulaSource {
    /// Values outside `allowed` are cut off.
    pub fn new(formula: Shared<SurveyedFormula>, mut context: FormulaContext, allowed: [f64; 2]) -> Self {
        // A source is a cache key, so what it does not read must not change it.
        let tape = &formula.formula.tape;
        if !tape.reads(&[Input::Time]) {
            context.time = 0.0;
        }
        if !tape.reads(&[Input::Under]) {
            context.under = [[0.0; 2]; 2];
        }
        let survey = formula.survey(&context);
        let within_allowed = |range: [f64; 2]| range.map(|end| end.clamp(allowed[0], allowed[1]));
        let limits = within_allowed(survey.bounds);
        Self {
            limits,
            usual: survey.usual.map(|end| end.clamp(limits[0], limits[1])),
            domain: survey.domain,
            is_level: survey.sampled[0] == survey.sampled[1],
            has_gaps: survey.has_gaps,
            is_cut_off: within_allowed(survey.sampled) != survey.sampled,
            formula,
            context,
        }
    }

    pub fn tape(&self) -> &Tape {
        &self.formula.formula.tape
    }

    /// Whether two triangles may give it different UVs along their common edge.
    pub fn has_seams(&self) -> bool {
        self.domain.uvs.is_some()
            && self.context.mapping.reads_uvs()
            && !self.context.base.mesh().seams.is_empty()
    }

    fn limited(&self, value: f64) -> f64 {
        if value.abs() < LARGEST {
            value.clamp(self.limits[0], self.limits[1])
        } else {
            self.context.midlevel
        }
    }

    fn heights<const N: usize>(&self, inputs: [[f64; Input::COUNT]; N]) -> [f64; N] {
        let values = evaluate::values(self.tape(), &self.context.parameters, &inputs)[self.tape().result];
        values.map(|value| self.limited(value))
    }

    /// Its value at a point that the layers under it have moved by `under`. Jumps are spread over the `footprint`.
    pub fn height_over(&self, point: &SurfacePoint, footprint: f64, under: f64) -> f64 {
        if footprint > 0.0 && self.tape().can_jump {
            return jumps::filtered_height(self, point, footprint, under);
        }
        self.heights([self.context.inputs(point, under, &self.domain)])[0]
    }

    /// The same for up to [`LANES`] points at once, with no footprint.
    pub fn heights_over(&self, points: &[SurfacePoint], under: [f64; LANES]) -> [f64; LANES] {
        if let [only] = points {
            return [self.height_over(only, 0.0, under[0]); LANES];
        }
        let mut inputs = [[0.0; Input::COUNT]; LANES];
        for (lane, point) in points.iter().enumerate() {
            inputs[lane] = self.context.inputs(point, under[lane], &self.domain);
        }
        self.heights(inputs)
    }

    /// What it does round an edge, over layers whose offsets there are `under`.
    pub fn relief_over(&self, around: &Neighbourhood, scale: f64, under: &LocalRelief) -> LocalRelief {
        neighbourhood::local_relief(self, around, scale, under)
    }
}

impl ReliefSource for FormulaSource {
    fn name(&self) -> &'static str {
        "formula"
    }

    fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        Sample::of_height(self.height_over(point, footprint, 0.0))
    }

    fn add_samples(&self, points: &[SurfacePoint], sums: &mut [Sample]) {
        sums.iter_mut()
            .zip(self.heights_over(points, [0.0; LANES]))
            .for_each(|(sum, height)| sum.height += height);
    }

    fn extents(&self) -> Extents {
        Extents::of_heights(self.usual, self.limits, self.limits)
    }

    fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        Box::new(move |around| self.relief_over(around, scale, &LocalRelief::level(0.0)))
    }
}
