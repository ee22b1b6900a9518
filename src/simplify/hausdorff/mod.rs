//! Estimates the Hausdorff distance between a flat triangle and the part of the surface that it replaces: the furthest
//! that a point of either lies from the other. That distance is the triangle's error.
//!
//! The triangle is sampled about twice a texel. From each sample that is higher than its neighbours, and near enough
//! to the limit that a peak beside it could pass it, ever smaller rings of samples climb to that peak. A large triangle is
//! cut into cells, and a cell is sampled more sparsely where the error pyramid shows that nothing could hide.
//!
//! The constants here trade time against certainty. `src/tests/export/bound.rs` checks the results with independent code.

mod distance;
mod lattice;
mod search;
mod wall;

#[cfg(test)]
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec3;

use crate::mesh::work;
use crate::monitor::Monitor;
use crate::surface::source::{Bends, LocalEstimator, LocalRelief, Neighbourhood};
use crate::surface::{Probe, Surface, SurfacePoint};
pub(crate) use distance::FlatTriangle;
pub(crate) use search::{ErrorSearch, FoundError, SearchBuffers};
pub(crate) use wall::NearWall;

/// Samples lie at most this many texels apart.
const TEXEL_SPACING: f64 = 0.6;
/// Relief that is fainter than this share of the allowed error is not sampled, and its height is added to every error
/// instead. That costs a few triangles and saves much time.
const FAINT: f64 = 1.0 / 10.0;
/// Samples are so close that between two of them the surface strays by about this share of the allowed error. Climbing
/// from the highest samples finds the rest.
const BETWEEN_SAMPLES: f64 = 0.42;
/// Samples of a formula stay these shares of the allowed error apart: at a jump, where the surface strays however close
/// they are, and elsewhere. The second still finds the crest of a ridge that is thirty times as high as it is wide.
const CLOSEST_AT_JUMPS: f64 = 0.7;
const CLOSEST: f64 = 0.02;

/// What every [`ErrorSearch`] on one surface shares.
pub(crate) struct HausdorffEstimator<'a> {
    /// Evaluates the surface without its [`FAINT`] relief.
    probe: Probe,
    /// The most that the faint relief could add to an error.
    left_out: f64,
    /// Samples lie at most this length apart.
    spacing: f64,
    /// The allowed error, if the surface has a formula. Where that bends, they lie closer.
    error_of_formulas: Option<f64>,
    /// Turns an area in model space into one in world space.
    area_scale: f64,
    /// Tells how much the surface bends in a region, without sampling it.
    relief: Option<LocalEstimator<'a>>,
    monitor: &'a Monitor,
    #[cfg(test)]
    samples: AtomicU64,
}

/// The longest displacement, in world space, that a height of 1 can cause.
fn height_scale(surface: &Surface) -> f64 {
    (surface.displacement.amount.abs() * surface.displacement_scale()).max(f64::MIN_POSITIVE)
}

impl<'a> HausdorffEstimator<'a> {
    /// An estimator for errors of about `error`, which is a length in world space.
    pub fn new(surface: &'a Surface, error: f64, monitor: &'a Monitor) -> Self {
        let relief = Some(surface.displacement.estimator(height_scale(surface)));
        Self { relief, ..Self::for_estimates(surface, error, monitor) }
    }

    /// Like [`Self::new`], but without building the maps' error pyramids, which only [`ErrorSearch::prove`] and
    /// formulas need.
    pub fn for_estimates(surface: &'a Surface, error: f64, monitor: &'a Monitor) -> Self {
        let scale = height_scale(surface);
        let mut simpler = surface.clone();
        let displacement = &mut simpler.displacement;
        let left_out =
            if displacement.is_zero() { 0.0 } else { scale * displacement.simplify(FAINT * error / scale) };
        let spacing =
            displacement.smooth_spacing(BETWEEN_SAMPLES * error / scale, surface.mesh().bounds.radius);
        let has_formula = surface.displacement.has_formula();
        Self {
            relief: has_formula.then(|| surface.displacement.estimator(scale)),
            error_of_formulas: has_formula.then_some(error),
            probe: Probe::new(simpler),
            left_out,
            area_scale: surface.mean_scale().powi(2),
            spacing,
            monitor,
            #[cfg(test)]
            samples: AtomicU64::new(0),
        }
    }

    /// Evaluates the displaced surface at barycentric `places` between three surface points, into `points`.
    pub fn points(&self, surface_points: &[SurfacePoint; 3], places: &[DVec3], points: &mut [DVec3]) {
        #[cfg(test)]
        self.samples.fetch_add(places.len() as u64, Ordering::Relaxed);
        work::count(places.len());
        self.probe.points(surface_points, places, points);
    }

    /// How many points of the surface it has evaluated.
    #[cfg(test)]
    pub fn samples(&self) -> u64 {
        self.samples.load(Ordering::Relaxed)
    }

    fn surface(&self) -> &Surface {
        &self.probe.surface
    }

    /// How many steps from sample to sample are needed between two surface points.
    #[inline]
    pub fn steps(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        match self.probe.terrain_texels(a, b) {
            Some(texels) => texels / TEXEL_SPACING,
            None => {
                let texels = self.surface().displacement.texels_between(a, b);
                (texels / TEXEL_SPACING).max(a.position.distance(b.position) / self.spacing)
            }
        }
    }

    /// The spacing of samples that the formulas need in the disc whose diameter joins two surface points. Unlike maps and
    /// noise, they have no detail that is the same everywhere.
    fn spacing_for_formulas(&self, ends: [&SurfacePoint; 2]) -> f64 {
        let (Some(error), Some(estimate)) = (self.error_of_formulas, &self.relief) else {
            return f64::INFINITY;
        };
        let allowed = BETWEEN_SAMPLES * error;
        let around = &self.neighbourhood(ends);
        let LocalRelief { bends, slope, .. } = estimate(around);
        let strays = bends.map(f64::from);
        if strays[0] <= allowed {
            return f64::INFINITY;
        }
        let halvings = strays.iter().position(|&stray| stray <= allowed).unwrap_or(strays.len() - 1);
        // The stray is taken to fall as a power of the spacing, between two halvings or past the last.
        let power = (strays[halvings - 1] / strays[halvings]).log2().clamp(1e-3, 2.0);
        let factor = (allowed / strays[halvings]).powf(power.recip()).min(2.0);
        let closest = error / self.surface().scale.max_element()
            * if slope.is_finite() { CLOSEST } else { CLOSEST_AT_JUMPS };
        (factor * around.length / f64::from(1 << halvings)).max(closest)
    }

    fn neighbourhood<'p>(&self, ends: [&'p SurfacePoint; 2]) -> Neighbourhood<'p> {
        let on_seam = [self.surface().mesh().owners_of(ends[0].triangle).is_some(), false];
        Neighbourhood {
            on_seam,
            ..Neighbourhood::unfiltered(ends, ends[0].position.distance(ends[1].position))
        }
    }

    /// How far the surface strays between samples, in the disc whose diameter joins two surface points. The entries are
    /// for samples that are 1, ½, ¼ and so on of that diameter apart.
    fn strays(&self, ends: [&SurfacePoint; 2]) -> Bends {
        self.relief.as_ref().map_or_else(Bends::default, |estimate| estimate(&self.neighbourhood(ends)).bends)
    }
}
