//! The sources of displacement. Each is a module here, with a twin of the same name in `glsl/source/`.
//!
//! A source gives a height along the base's direction, and may give a sideways vector too. Both are in units of the
//! amount. A source also bounds what it gives, both everywhere and round an edge, so that culling and the level of
//! detail need not know which kind it is.

pub(crate) mod formula;
mod kept;
mod map;
pub(crate) mod noise;
#[cfg(test)]
mod twist;
mod vector;

use enum_dispatch::enum_dispatch;
use glam::DVec3;

use super::SurfacePoint;
use crate::asset::error_pyramid::HALVINGS;
use crate::formula::Input;
use crate::math::LANES;
pub(crate) use formula::FormulaSource;
pub(crate) use kept::KeptMask;
pub(crate) use map::estimate::ProfileSearch;
pub(crate) use map::{MapSource, MapTexels};
pub(crate) use noise::Noise;
#[cfg(test)]
pub(crate) use twist::Twist;
pub(crate) use vector::VectorSource;

#[enum_dispatch(ReliefSource)]
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Map(MapSource),
    Noise(Noise),
    Vector(VectorSource),
    Formula(FormulaSource),
    Kept(KeptMask),
    #[cfg(test)]
    Twist(Twist),
}

impl Source {
    /// The map that it reads, if it reads one.
    pub fn map(&self) -> Option<&MapSource> {
        match self {
            Self::Map(map) | Self::Vector(VectorSource { texels: map, .. }) => Some(map),
            _ => None,
        }
    }

    pub fn formula(&self) -> Option<&FormulaSource> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }

    /// Whether it is a formula that reads one of these inputs.
    pub fn reads(&self, inputs: &[Input]) -> bool {
        self.formula().is_some_and(|formula| formula.tape().reads(inputs))
    }

    // The next three are for a source that lies over other layers. Only a formula can read the offset of those.

    #[inline]
    pub(super) fn sample_over(&self, point: &SurfacePoint, footprint: f64, under: f64) -> Sample {
        match self {
            Self::Formula(formula) => Sample::of_height(formula.height_over(point, footprint, under)),
            other => other.sample(point, footprint),
        }
    }

    pub(super) fn samples_over(&self, points: &[SurfacePoint], under: [f64; LANES]) -> [Sample; LANES] {
        if let Self::Formula(formula) = self {
            return formula.heights_over(points, under).map(Sample::of_height);
        }
        let mut samples = [Sample::of_height(0.0); LANES];
        self.add_samples(points, &mut samples);
        samples
    }

    pub(super) fn estimator_over(
        &self,
        scale: f64,
    ) -> impl Fn(&Neighbourhood, &LocalRelief) -> LocalRelief + Sync {
        let alone = self.estimator(scale);
        move |around, under| {
            self.formula().map_or_else(|| alone(around), |formula| formula.relief_over(around, scale, under))
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub height: f64,
    /// In model space.
    pub sideways: DVec3,
}

impl Sample {
    pub fn of_height(height: f64) -> Self {
        Self { height, sideways: DVec3::ZERO }
    }

    #[inline]
    pub fn mean(self, other: Self) -> Self {
        Self { height: 0.5 * (self.height + other.height), sideways: self.sideways.midpoint(other.sideways) }
    }
}

/// The ranges of what a source gives over the whole surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extents {
    /// The heights between which nearly all of the surface lies. Framing and the colour ramp use them.
    pub usual: [f64; 2],
    /// The heights between which parallax rays look for the surface.
    pub marched: [f64; 2],
    /// No height lies outside these.
    pub bounds: [f64; 2],
    /// No sideways vector is longer than this. It is zero in a height field.
    pub sideways: f64,
    /// No whole vector is longer than this, with the height counted from the midlevel. It may be infinite.
    pub longest: f64,
}

impl Extents {
    /// The extents of a source that gives no sideways vectors.
    pub fn of_heights(usual: [f64; 2], marched: [f64; 2], bounds: [f64; 2]) -> Self {
        Self { usual, marched, bounds, sideways: 0.0, longest: f64::INFINITY }
    }
}

/// The disc that has an edge as its diameter. The discs of a triangle's three edges cover the triangle.
pub(crate) struct Neighbourhood<'a> {
    pub ends: [&'a SurfacePoint; 2],
    pub length: f64,
    /// Detail finer than this length is left out there.
    pub footprint: f64,
    /// Whether each end lies on a seam.
    pub on_seam: [bool; 2],
    /// Each end's [`VectorSource::tangent`], if the caller has it at hand. On a curved base it is slow to find.
    pub tangents: [Option<DVec3>; 2],
}

impl<'a> Neighbourhood<'a> {
    /// The disc with all of its detail, away from any seam.
    pub fn unfiltered(ends: [&'a SurfacePoint; 2], length: f64) -> Self {
        Self { ends, length, footprint: 0.0, on_seam: [false; 2], tangents: [None; 2] }
    }
}

/// How far the surface strays from an edge's triangles if the edge is cut into 1, 2, 4 and so on segments.
pub(crate) type Bends = [f32; HALVINGS];

/// What a source does in a [`Neighbourhood`]. All but `heights` are lengths or slopes of the displaced surface.
#[derive(Clone, Copy)]
pub(crate) struct LocalRelief {
    pub bends: Bends,
    /// A bound on the gradient.
    pub slope: f64,
    /// How much higher or lower than at the edge's ends the surface may go.
    pub slack: f64,
    /// Bounds on the height, which hold however much slack there is.
    pub heights: [f64; 2],
    /// Whether some of the neighbourhood is flat and some rough.
    pub is_mixed: bool,
}

impl LocalRelief {
    /// Level ground at one height.
    pub fn level(height: f64) -> Self {
        Self { bends: Bends::default(), slope: 0.0, slack: 0.0, heights: [height; 2], is_mixed: false }
    }
}

/// Answers for any edge, from tables that it has built beforehand.
pub(crate) type LocalEstimator<'a> = Box<dyn Fn(&Neighbourhood) -> LocalRelief + Sync + 'a>;

#[enum_dispatch]
pub(crate) trait ReliefSource {
    /// The name of its file in `glsl/source/`.
    fn name(&self) -> &'static str;

    /// The source's value at a point, without detail finer than the length `footprint`. A footprint of 0 keeps it all.
    fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample;

    /// Adds its values, with all their detail, to `sums` for up to [`LANES`] points. They need
    /// only be as exact as an `f32`.
    fn add_samples(&self, points: &[SurfacePoint], sums: &mut [Sample]) {
        for (point, sum) in points.iter().zip(sums) {
            let Sample { height, sideways } = self.sample(point, 0.0);
            *sum = Sample { height: sum.height + height, sideways: sum.sideways + sideways };
        }
    }

    fn extents(&self) -> Extents;

    /// Builds whatever tables the level of detail needs. `scale` is the length that a height of 1 comes to. Each
    /// answer must depend on the edge alone, and not on the triangle that asks.
    fn estimator(&self, scale: f64) -> LocalEstimator<'_>;

    /// Drops detail that could add no more than `allowed` to a sample, and returns what it could have added.
    fn simplify(&mut self, _allowed: f64) -> f64 {
        0.0
    }

    /// A spacing of samples, `widest` or less, between which the height seldom strays by more than `allowed`. A map
    /// answers by [`Self::texels_between`] instead.
    fn smooth_spacing(&self, _allowed: f64, widest: f64) -> f64 {
        widest
    }

    /// About how many texels lie between two points of one triangle.
    fn texels_between(&self, _a: &SurfacePoint, _b: &SurfacePoint) -> f64 {
        0.0
    }
}
