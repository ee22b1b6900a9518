//! Height from octaves of 3D simplex or cellular noise: the twin of `glsl/source/noise.glsl`.

mod cells;
mod lanes;
mod simplex;
mod warp;

use glam::{DVec3, dvec3};

use super::{Extents, LocalEstimator, LocalRelief, ReliefSource, Sample};
use crate::math::{LANES, Real, smoothstep};
use crate::settings::NoiseKind;
use crate::surface::SurfacePoint;
pub(crate) use cells::cell_distance;
pub(crate) use simplex::simplex;
use simplex::{Anchor, Lattice};
pub(crate) use warp::Warp;

pub(crate) const MAX_OCTAVES: usize = 20;

/// A bound on one octave's magnitude.
pub(super) const PEAK: f64 = 0.82;
/// A bound on the length of one octave's gradient, per lattice cell.
pub(super) const STEEPEST: f64 = 4.35;
/// An octave usually strays from a triangle by this times the square of its edges' length, in cells.
pub(super) const USUAL_CURVATURE: f64 = 1.6;

/// A cellular octave is `CELL_GAIN` × (`CELL_MEAN` − d²), where d is the distance to the nearest cell's point. That makes
/// domes with creases between them. It stays within [`PEAK`], and its mean is 0.
pub(crate) const CELL_MEAN: f64 = 0.29;
pub(crate) const CELL_GAIN: f64 = PEAK / (1.0 - CELL_MEAN);

/// A folded octave is `FOLD_GAIN` × (`FOLD_MEAN` − |n|). It stays within [`PEAK`], and its mean is 0, so that the ground
/// does not rise or sink as octaves fade in.
pub(crate) const FOLD_GAIN: f64 = 1.4;
pub(crate) const FOLD_MEAN: f64 = 0.242;
/// The fold is rounded over this much, so that it has a gradient.
pub(crate) const FOLD_ROUNDING: f64 = 0.04;

/// A ridge counts for `VALLEY_WEIGHT` where the coarser octaves sum to the first of these heights, and in full from the
/// second (Musgrave 1994).
pub(crate) const HIGHLANDS: [f64; 2] = [0.43, 0.6];
pub(crate) const VALLEY_WEIGHT: f64 = 0.2;

/// An octave fades out as a sample's footprint grows from the first of these to the second, in cells.
pub(crate) const FADE: [f64; 2] = [0.25, 0.5];

/// How far an octave of amplitude 1 strays from a triangle, as a function of the triangle's edge length in cells. The
/// numbers were found by searching the noise, and `tests.rs` checks the bounds in the same way.
struct StrayModel {
    /// Smooth noise strays by this times the square of the length.
    curvature: f64,
    /// Across a fold, it strays by this times the length itself.
    fold_slope: f64,
    /// A very short edge sees the fold's rounding, and strays by this times the square of its length.
    fold_curvature: f64,
    /// However long the edge, it strays no further than this.
    most: f64,
}

const WORST_STRAY: StrayModel =
    StrayModel { curvature: 4.5, fold_slope: 3.2, fold_curvature: f64::INFINITY, most: 2.0 * PEAK };
const USUAL_STRAY: StrayModel =
    StrayModel { curvature: USUAL_CURVATURE, fold_slope: 0.6, fold_curvature: 20.0, most: PEAK };
/// The creases between cells are not rounded.
const USUAL_CELL_STRAY: StrayModel =
    StrayModel { curvature: 0.4, fold_slope: 0.45, fold_curvature: f64::INFINITY, most: PEAK };
/// Octaves are added in quadrature, as if unrelated. This allows for several being near their worst at one point.
const COINCIDENCE_MARGIN: f64 = 1.2;

/// Folds an octave at its zero crossings, which makes crests or, upside down, creases between lumps.
#[derive(Clone, Copy, PartialEq)]
struct Fold {
    /// 1 for crests, and −1 for lumps.
    sign: f64,
    /// How much the octave counts on low ground.
    valley_weight: f64,
}

impl Fold {
    fn of(kind: NoiseKind, octave: usize) -> Option<Self> {
        match kind {
            NoiseKind::Fbm | NoiseKind::Cellular => None,
            NoiseKind::Billow => Some(Self { sign: -1.0, valley_weight: 1.0 }),
            NoiseKind::Ridged if octave == 0 => Some(Self { sign: 1.0, valley_weight: 1.0 }),
            NoiseKind::Ridged => Some(Self { sign: 1.0, valley_weight: VALLEY_WEIGHT }),
        }
    }

    /// `coarser` is the height that the octaves before this one sum to.
    #[inline(always)]
    fn apply<T: Real>(self, noise: T, coarser: T) -> T {
        let size = (noise * noise + T::of(FOLD_ROUNDING * FOLD_ROUNDING)).sqrt();
        let ridge = T::of(self.sign * FOLD_GAIN) * (T::of(FOLD_MEAN) - size);
        let t = ((coarser - T::of(HIGHLANDS[0])) / T::of(HIGHLANDS[1] - HIGHLANDS[0])).saturate();
        let highland_share = t * t * (T::of(3.0) - T::of(2.0) * t);
        ridge * (T::of(self.valley_weight) + T::of(1.0 - self.valley_weight) * highland_share)
    }
}

#[derive(Clone, PartialEq)]
struct Octave {
    /// In lattice cells per unit of length.
    frequency: f64,
    amplitude: f64,
    /// In lattice cells.
    shift: DVec3,
    lattice: Lattice,
    fold: Option<Fold>,
    /// Where the origin of model space lies in the lattice.
    origin: Anchor,
}

impl Octave {
    fn place_of(&self, position: DVec3) -> DVec3 {
        position * self.frequency + self.shift
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Noise {
    pub kind: NoiseKind,
    pub frequency: f64,
    pub warp: Option<Warp>,
    octaves: Vec<Octave>,
}

impl NoiseKind {
    /// Each octave's amplitude over the last one's. At a half, all octaves are equally steep, which suits rugged ridges.
    /// At less, fine detail is gentler.
    pub(crate) fn gain(self) -> f64 {
        if self == Self::Ridged { 0.5 } else { 0.43 }
    }

    /// Keeps the sum of any number of octaves in 0..1, so that adding octaves never rescales the others.
    pub(crate) fn first_amplitude(self) -> f64 {
        0.5 * (1.0 - self.gain()) / PEAK
    }
}

impl Noise {
    /// `drifted` is how many cells the octaves have slid past each other.
    pub fn new(kind: NoiseKind, frequency: f64, octaves: usize, seed: u32, drifted: f64) -> Self {
        let octave = |index: usize| {
            // Each octave drifts its own way, about a golden angle on from the last.
            let turn = 2.4 * (index + 1) as f64;
            let heading = dvec3(turn.cos(), (1.7 * turn).sin(), turn.sin()).normalize();
            // Unshifted octaves would all be zero at the origin.
            let shift = heading * (0.37 + drifted);
            let seed = seed.wrapping_mul(0x9e37_79b9).wrapping_add((index as u32).wrapping_mul(0x85eb_ca6b));
            let lattice = Lattice { seed };
            Octave {
                frequency: frequency * f64::from(1u32 << index),
                amplitude: kind.first_amplitude() * kind.gain().powi(index as i32),
                origin: lattice.anchor(shift),
                fold: Fold::of(kind, index),
                shift,
                lattice,
            }
        };
        Self { kind, frequency, warp: None, octaves: (0..octaves.min(MAX_OCTAVES)).map(octave).collect() }
    }

    /// Drops the finest octaves, as long as all they could add to the height is within `allowed`.
    /// Returns what they could add.
    pub fn truncate(&mut self, allowed: f64) -> f64 {
        let mut dropped = 0.0;
        while let Some(finest) = self.octaves.pop_if(|octave| dropped + PEAK * octave.amplitude <= allowed) {
            dropped += PEAK * finest.amplitude;
        }
        dropped
    }

    pub fn octave_count(&self) -> usize {
        self.octaves.len()
    }

    /// The height in 0..1, without the octaves that are too fine for `footprint`.
    pub fn height(&self, point: DVec3, footprint: f64) -> f64 {
        let point = self.warped(point);
        self.shown_by(footprint).fold(0.5, |sum, octave| {
            let fade = 1.0 - smoothstep(FADE[0], FADE[1], footprint * octave.frequency);
            let noise = match self.kind {
                NoiseKind::Cellular => {
                    CELL_GAIN * (CELL_MEAN - octave.lattice.squared_cell_distance(octave.place_of(point)))
                }
                _ => octave.lattice.noise(octave.place_of(point)),
            };
            let shaped = octave.fold.map_or(noise, |fold| fold.apply(noise, sum));
            sum + fade * octave.amplitude * shaped
        })
    }

    /// The heights with every octave, at up to [`LANES`] points at once.
    #[inline]
    pub fn heights(&self, points: impl Iterator<Item = DVec3>) -> [f32; LANES] {
        if self.kind == NoiseKind::Cellular {
            let mut heights = points.map(|point| self.height(point, 0.0) as f32);
            return std::array::from_fn(|_| heights.next().unwrap_or_default());
        }
        let mut axes = [[0.0; LANES]; 3];
        for (lane, point) in points.enumerate() {
            [axes[0][lane], axes[1][lane], axes[2][lane]] = self.warped(point).as_vec3().into();
        }
        lanes::heights(self, &axes)
    }

    #[inline]
    fn warped(&self, point: DVec3) -> DVec3 {
        self.warp.as_ref().map_or(point, |warp| warp.apply(point))
    }

    /// Where `origin` lies in each octave's lattice. Counting from these, `f32` is enough for points near the origin
    /// at any frequency.
    pub fn anchors(&self, origin: DVec3) -> impl Iterator<Item = Anchor> {
        let origin = self.warped(origin);
        let anchor = if self.kind == NoiseKind::Cellular { Lattice::cubic_anchor } else { Lattice::anchor };
        self.octaves.iter().map(move |octave| anchor(&octave.lattice, octave.place_of(origin)))
    }

    /// A bound on how far the height strays from a triangle with edges of this length.
    pub fn stray_bound(&self, length: f64) -> f64 {
        let length = length * self.warp.as_ref().map_or(1.0, Warp::most_stretch);
        COINCIDENCE_MARGIN * self.stray(WORST_STRAY, length)
    }

    /// How far the height strays from such triangles in all but rare places.
    pub fn usual_stray(&self, length: f64) -> f64 {
        let length = length * self.warp.as_ref().map_or(1.0, Warp::usual_stretch);
        self.stray(if self.kind == NoiseKind::Cellular { USUAL_CELL_STRAY } else { USUAL_STRAY }, length)
    }

    fn stray(
        &self,
        StrayModel { curvature, fold_slope, fold_curvature, most }: StrayModel,
        length: f64,
    ) -> f64 {
        let mut cells = length * self.frequency;
        let mut sum = 0.0;
        for octave in &self.octaves {
            let bend = match self.kind {
                NoiseKind::Fbm => curvature * cells * cells,
                _ => (FOLD_GAIN * curvature * cells).max(fold_slope.min(fold_curvature * cells)) * cells,
            };
            if bend >= most {
                // All finer octaves stray by their most too, and their amplitudes fall off as a geometric series.
                return (sum + (octave.amplitude * most).powi(2) / (1.0 - self.kind.gain().powi(2))).sqrt();
            }
            sum += (octave.amplitude * bend).powi(2);
            cells *= 2.0;
        }
        sum.sqrt()
    }

    /// A bound on the gradient's length.
    pub fn slope_bound(&self, footprint: f64) -> f64 {
        let steepest = STEEPEST * if self.kind == NoiseKind::Fbm { 1.0 } else { FOLD_GAIN };
        // A ridge's weight changes with the sum so far, so the slope of that sum feeds back into the ridge's.
        let weight_rate = 1.5 * (1.0 - VALLEY_WEIGHT) / (HIGHLANDS[1] - HIGHLANDS[0]);
        let feedback = if self.kind == NoiseKind::Ridged { PEAK * weight_rate } else { 0.0 };
        let add = |slope: f64, octave: &Octave| {
            slope + octave.amplitude * (feedback * slope + steepest * octave.frequency)
        };
        self.shown_by(footprint).fold(0.0, add) * self.warp.as_ref().map_or(1.0, Warp::most_stretch)
    }

    fn shown_by(&self, footprint: f64) -> impl Iterator<Item = &Octave> {
        self.octaves.iter().take_while(move |octave| footprint * octave.frequency < FADE[1])
    }
}

impl ReliefSource for Noise {
    fn name(&self) -> &'static str {
        "noise"
    }

    fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        Sample::of_height(self.height(point.position, footprint))
    }

    fn add_samples(&self, points: &[SurfacePoint], sums: &mut [Sample]) {
        let heights = self.heights(points.iter().map(|point| point.position));
        sums.iter_mut().zip(heights).for_each(|(sum, height)| sum.height += f64::from(height));
    }

    /// Octaves hardly ever peak together, so the usual and the marched ranges lie well inside the bounds.
    fn extents(&self) -> Extents {
        let (usual, marched) = match self.kind {
            NoiseKind::Fbm => ([0.22, 0.78], [0.1, 0.9]),
            NoiseKind::Ridged => ([0.26, 0.66], [0.13, 0.72]),
            NoiseKind::Billow => ([0.34, 0.8], [0.28, 0.94]),
            NoiseKind::Cellular => ([0.26, 0.66], [0.06, 0.71]),
        };
        Extents::of_heights(usual, marched, [0.0, 1.0])
    }

    fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        Box::new(move |around| LocalRelief {
            bends: std::array::from_fn(|halvings| {
                (scale * self.usual_stray(around.length / f64::from(1 << halvings))) as f32
            }),
            slope: scale * self.slope_bound(around.footprint),
            slack: scale * self.stray_bound(around.length.max(4.0 * around.footprint)),
            heights: [0.0, 1.0],
            is_mixed: false,
        })
    }

    fn simplify(&mut self, allowed: f64) -> f64 {
        self.truncate(allowed)
    }

    fn smooth_spacing(&self, allowed: f64, widest: f64) -> f64 {
        let mut spacing = widest;
        while self.usual_stray(spacing) > allowed {
            spacing *= 0.8;
        }
        spacing
    }
}

#[cfg(test)]
mod tests;
