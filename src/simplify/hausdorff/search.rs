//! Searches one triangle for its largest error.

use std::borrow::Cow;

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::HausdorffEstimator;
use super::distance::{DistanceBuffers, Distances, FlatTriangle};
use super::lattice::{ErrorSample, Lattice, SampleCell, SamplePlane};
use crate::Result;
use crate::math::doubled_area;
use crate::surface::{BaseSurface, SurfacePoint};

/// A climb may end this share below the true peak, so that share is added to every error.
const MISSED: f64 = 0.03;
/// A peak beside a sample rises above it by at most this share of the drop to the sample's lowest neighbour.
const HIDDEN_RISE: f64 = 0.8;
/// A climb samples at most this many rings, each round the worst point so far.
const RINGS: usize = 6;
/// Each ring has this share of the last one's radius.
const NARROWING: f64 = 0.55;
const RING: [DVec2; 6] = [
    dvec2(1.0, 0.0),
    dvec2(0.5, 0.866),
    dvec2(-0.5, 0.866),
    dvec2(-1.0, 0.0),
    dvec2(-0.5, -0.866),
    dvec2(0.5, -0.866),
];
/// The barycentric places at which the error is most often largest.
const LIKELIEST: [DVec3; 7] = [
    dvec3(0.0, 0.5, 0.5),
    dvec3(0.5, 0.0, 0.5),
    dvec3(0.5, 0.5, 0.0),
    DVec3::splat(1.0 / 3.0),
    dvec3(0.62, 0.19, 0.19),
    dvec3(0.19, 0.62, 0.19),
    dvec3(0.19, 0.19, 0.62),
];
/// A sparse lattice has this many segments along the longest edge.
const SPARSE_SEGMENTS: f64 = 12.0;
/// Quick sampling adds a sparse lattice for a triangle that is over this many steps long.
const LONG_TRIANGLE: f64 = 2.5 * SPARSE_SEGMENTS;
/// A cell that needs fewer samples than this is sampled in full, without asking the error pyramid.
const FEW_SAMPLES: f64 = 200.0;
/// A rough cell that needs more samples than this is halved, since a half may be smooth.
const MANY_SAMPLES: f64 = 600.0;
/// Against those two limits, a sample of a formula counts this many times.
const FORMULA_WEIGHT: f64 = 5.0;
/// Sparse samples save time if they are over this many steps apart.
const MIN_SPARSE_SPACING: f64 = 1.3;
/// Sparse samples are used if the surface strays between them by less than this share of the limit.
const STRAY_SHARE: f64 = 0.4;
/// The pyramid tells how far the surface strays from the line between two samples. It may stray this many times as far
/// from the nearer sample.
const STRAY_MARGIN: f64 = 2.0;
/// The pyramid knows nothing of the base's own curves and kinks. Samples that are a whole triangle apart may miss this
/// share of the limit by those, and closer ones miss less in proportion.
const BASE_STRAY: f64 = 0.5;
/// With more suspects than this, halving the cell is less work than following them.
const MAX_SUSPECTS: usize = 100;
/// The middles of the four quarters of the square round a sample, in units of the halved spacing.
const QUARTERS: [DVec2; 4] = [dvec2(0.5, 0.5), dvec2(-0.5, 0.5), dvec2(-0.5, -0.5), dvec2(0.5, -0.5)];
/// Two suspects that are within a diagonal step, whose square is this, lie on the same peak.
const SAME_PEAK_SQUARED: f64 = 2.0;

/// A triangle with over this many times the area of its part of the base is a wall, and needs more samples.
const STRETCHED: f64 = 3.0;

/// Memory that one thread reuses from triangle to triangle.
#[derive(Default)]
pub(crate) struct SearchBuffers {
    lattice: Lattice,
    work: DistanceBuffers,
    /// The samples to climb from, each with the error of its lowest neighbour.
    peaks: Vec<(ErrorSample, f64)>,
    /// Sparse samples beside which an error over the limit could hide.
    suspects: Vec<ErrorSample>,
    /// The points of the next, finer samples round the suspects.
    finer: Vec<DVec2>,
}

/// The result of a search.
#[derive(Clone, Copy)]
pub(crate) struct FoundError {
    /// The largest error that was found, with an allowance for what a search can miss.
    pub error: f64,
    /// The barycentric place of that error.
    pub at: DVec3,
    pub is_over: bool,
    /// Whether distances to the triangle's neighbours were used, so that the result is void once they change.
    pub uses_neighbours: bool,
}

/// The search of one triangle. Each method takes more samples, and [`Self::found`] gives the result so far.
pub(crate) struct ErrorSearch<'a> {
    distances: Distances<'a>,
    plane: SamplePlane,
    worst: ErrorSample,
    /// How far apart the samples round the worst one are.
    spacing: DVec2,
    /// The length of the plane's step if a formula decides it, and how many such steps the rest of the relief allows.
    formula_step: Option<[f64; 2]>,
    /// How many steps apart the samples may be in the cell that is being searched.
    stride: f64,
}

/// A triangle's three surface points, lifted onto the base.
fn lifted<'a>(estimator: &HausdorffEstimator, facet: &'a FlatTriangle) -> Cow<'a, [SurfacePoint; 3]> {
    let base = &estimator.surface().base;
    if base.traits().is_flat {
        Cow::Borrowed(&facet.surface_points)
    } else {
        let [a, b, c] = facet.surface_points;
        Cow::Owned([base.lift(a), base.lift(b), base.lift(c)])
    }
}

impl<'a> ErrorSearch<'a> {
    /// Prepares to find out whether a triangle's error is over `limit`. It takes no sample yet.
    #[inline]
    pub fn new(estimator: &'a HausdorffEstimator<'a>, facet: &'a FlatTriangle, limit: f64) -> Self {
        let surface = estimator.surface();
        let lifted = lifted(estimator, facet);
        let is_kept =
            |surface_point| surface.displacement.near_kept(surface_point).is_some_and(|(_, gap)| gap <= 0.0);
        let is_undisplaced = surface.displacement.is_zero() || lifted.iter().all(is_kept);
        let on_base =
            doubled_area([lifted[0].position, lifted[1].position, lifted[2].position]) * estimator.area_scale;
        let is_stretched =
            doubled_area(facet.corners).length_squared() > STRETCHED * STRETCHED * on_base.length_squared();
        let [a, b, c] = &*lifted;
        let edges = [[a, b], [b, c], [c, a]];
        let spacing =
            edges.map(|ends| estimator.spacing_for_formulas(ends)).into_iter().fold(f64::INFINITY, f64::min);
        let plane = SamplePlane::new(&lifted, is_stretched, |a, b| {
            if is_undisplaced {
                a.position.distance(b.position) / surface.mesh().bounds.radius
            } else {
                estimator.steps(a, b).max(a.position.distance(b.position) / spacing)
            }
        });
        let distances = Distances::new(estimator, facet, (limit - estimator.left_out) / (1.0 + MISSED));
        let formula_step = spacing.is_finite().then(|| {
            let allowed =
                edges.map(|[a, b]| a.position.distance(b.position) / spacing / estimator.steps(a, b));
            [spacing, allowed.into_iter().fold(plane.size.x / SPARSE_SEGMENTS, f64::min)]
        });
        Self {
            distances,
            plane,
            worst: ErrorSample::default(),
            spacing: DVec2::ONE,
            formula_step,
            stride: 1.0,
        }
    }

    pub fn found(&self) -> FoundError {
        FoundError {
            error: self.worst.error * (1.0 + MISSED) + self.distances.estimator.left_out,
            at: self.plane.place(self.worst.point),
            is_over: self.is_over(),
            uses_neighbours: self.distances.uses_neighbours,
        }
    }

    pub fn is_over(&self) -> bool {
        self.worst.error > self.distances.limit
    }

    /// Takes a few samples, which find most errors that are far over the limit.
    pub fn sample_quickly(&mut self, buffers: &mut SearchBuffers) {
        let mut errors = [0.0; LIKELIEST.len()];
        self.distances.at(&LIKELIEST, &mut errors, &mut buffers.work);
        let worst = (1..errors.len())
            .fold(0, |worst, index| if errors[index] > errors[worst] { index } else { worst });
        self.worst = ErrorSample { point: self.plane.point(LIKELIEST[worst]), error: errors[worst] };
        self.spacing = self.plane.size / 3.0;
        if !self.is_over() && self.plane.size.x > LONG_TRIANGLE {
            self.sample_sparsely(buffers);
        }
    }

    /// Searches until it finds an error over the limit, or that there is none.
    pub fn prove(&mut self, buffers: &mut SearchBuffers) -> Result<()> {
        self.distances.is_two_way = true;
        self.search(self.plane.whole(), buffers)
    }

    /// Like [`Self::prove`], for a triangle that has passed before and of which only the neighbours have changed. Its own
    /// distance from the surface is still the same, so only the surface's distance from the mesh is searched.
    pub fn prove_again(&mut self, buffers: &mut SearchBuffers) -> Result<()> {
        self.search(self.plane.whole(), buffers)
    }

    /// Finds a large error with a fixed amount of work, however many texels the triangle has.
    pub fn estimate(&mut self, buffers: &mut SearchBuffers) {
        self.sample_sparsely(buffers);
        self.climb_from_worst(RINGS, buffers);
    }

    /// Samples ever smaller rings round the worst point so far, to place its peak more exactly.
    pub fn climb_from_worst(&mut self, rings: usize, buffers: &mut SearchBuffers) {
        let mut radius = 0.5 * self.spacing;
        for _ in 0..rings {
            (self.worst, _) = self.ring(self.worst, radius, &mut buffers.work);
            radius *= NARROWING;
        }
    }

    /// Moves the worst place onto the edge opposite a corner. Returns that place, and its error as a share of the worst.
    pub fn on_edge(&mut self, corner: usize, buffers: &mut SearchBuffers) -> (DVec3, f64) {
        let weights = self.plane.place(self.worst.point) * (1.0 - DVec3::AXES[corner]);
        let at = weights / weights.element_sum();
        let mut error = [0.0];
        self.distances.at(&[at], &mut error, &mut buffers.work);
        (at, error[0] / self.worst.error)
    }

    /// Keeps a sample if it is the worst so far. `spacing` is how far the samples round it are apart.
    #[inline]
    fn note(&mut self, sample: ErrorSample, spacing: DVec2) {
        if sample.error > self.worst.error {
            self.worst = sample;
            self.spacing = spacing;
        }
    }

    fn sample_sparsely(&mut self, buffers: &mut SearchBuffers) {
        let along = (self.plane.size.x / SPARSE_SEGMENTS).max(1.0);
        self.sample(self.plane.whole(), dvec2(along, along.min(self.plane.size.y / 2.0)), buffers);
    }

    /// Covers a cell with a lattice of samples, and returns the largest error among them.
    fn sample(&mut self, cell: SampleCell, spacing: DVec2, buffers: &mut SearchBuffers) -> f64 {
        let SearchBuffers { lattice, work, .. } = buffers;
        lattice.cover(&self.plane, cell, spacing);
        self.distances.at(&lattice.places, &mut lattice.errors, work);
        let worst = lattice.worst();
        self.note(worst, spacing);
        worst.error
    }

    fn search(&mut self, cell: SampleCell, buffers: &mut SearchBuffers) -> Result<()> {
        if self.is_over() {
            return Ok(());
        }
        // A formula may need its closest samples in only a small part of the triangle, so its cells are kept small.
        let (stride, weight) = self.formula_step.map_or((1.0, 1.0), |[step, most]| {
            let needed = self.distances.estimator.spacing_for_formulas(self.ends_of(cell).each_ref());
            ((needed / step).min(most).max(1.0), FORMULA_WEIGHT)
        });
        self.stride = stride;
        let spacing = dvec2(stride, stride.min(self.plane.size.y / 3.0).max(1.0));
        let samples = weight * ((cell.high - cell.low) / spacing + 1.0).element_product();
        if samples > FEW_SAMPLES {
            self.distances.estimator.monitor.check()?;
            if self.search_sparsely(cell, buffers) {
                return Ok(());
            }
        }
        if samples > MANY_SAMPLES {
            return self.plane.halves(cell).into_iter().try_for_each(|half| self.search(half, buffers));
        }
        let limit = self.distances.limit;
        // No peak beside a sample that is under this could be over the limit.
        let threshold = limit / (1.0 + HIDDEN_RISE);
        let worst = self.sample(cell, spacing, buffers);
        if threshold < worst && worst <= limit {
            buffers.lattice.peaks(threshold, &mut buffers.peaks);
            for (peak, lowest) in buffers.peaks.drain(..) {
                self.climb(peak, lowest, &mut buffers.work);
            }
        }
        Ok(())
    }

    /// The surface points at two opposite corners of a cell.
    fn ends_of(&self, cell: SampleCell) -> [SurfacePoint; 2] {
        let Distances { estimator, facet, .. } = self.distances;
        let (base, lifted) = (&estimator.surface().base, lifted(estimator, facet));
        [cell.low, cell.high].map(|corner| {
            let surface_point = SurfacePoint::between(&lifted, self.plane.unclamped_place(corner));
            if base.traits().needs_weights { surface_point } else { base.lift(surface_point) }
        })
    }

    /// Samples a cell as sparsely as the error pyramid allows, and then ever more finely round the samples that leave
    /// room for an error over the limit. Returns `false` if the cell is too rough for that, and must still be searched.
    fn search_sparsely(&mut self, cell: SampleCell, buffers: &mut SearchBuffers) -> bool {
        let Distances { estimator, limit, .. } = self.distances;
        let ends = self.ends_of(cell);
        let strays = estimator.strays([&ends[0], &ends[1]]).map(|stray| STRAY_MARGIN * f64::from(stray));
        let diagonal = cell.low.distance(cell.high);
        let spacing_at = |halvings: usize| diagonal / f64::from(1 << halvings);
        let is_smooth_enough = |&halvings: &usize| {
            spacing_at(halvings) > MIN_SPARSE_SPACING * self.stride && strays[halvings] < STRAY_SHARE * limit
        };
        let Some(mut halvings) = (2..strays.len()).find(is_smooth_enough) else { return false };
        let mut spacing =
            dvec2(spacing_at(halvings), spacing_at(halvings).min(self.plane.size.y / 3.0).max(1.0));
        let mut base_stray = BASE_STRAY * limit * (spacing / self.plane.size).max_element();
        self.sample(cell, spacing, buffers);
        let SearchBuffers { lattice, work, suspects, finer, .. } = buffers;
        suspects.clear();
        suspects.extend(lattice.over(limit - strays[halvings] - base_stray));
        while !suspects.is_empty() && !self.is_over() && spacing.x > self.stride {
            if suspects.len() > MAX_SUSPECTS {
                return false;
            }
            spacing *= 0.5;
            base_stray *= 0.5;
            halvings += 1;
            finer.clear();
            for suspect in suspects.drain(..) {
                finer.extend(QUARTERS.map(|quarter| self.plane.clamp(suspect.point + quarter * spacing)));
            }
            lattice.places.clear();
            lattice.places.extend(finer.iter().map(|&point| self.plane.place(point)));
            lattice.errors.resize(finer.len(), 0.0);
            self.distances.at(&lattice.places, &mut lattice.errors, work);
            let threshold = limit - strays[halvings.min(strays.len() - 1)] - base_stray;
            for (&point, &error) in finer.iter().zip(&lattice.errors) {
                let sample = ErrorSample { point, error };
                suspects.extend((error > threshold).then_some(sample));
                self.note(sample, spacing);
            }
        }
        suspects.sort_unstable_by(|a, b| b.error.total_cmp(&a.error));
        for (index, &suspect) in suspects.iter().enumerate() {
            let is_elsewhere =
                |higher: &ErrorSample| higher.point.distance_squared(suspect.point) > SAME_PEAK_SQUARED;
            if suspects[..index].iter().all(is_elsewhere) {
                self.climb(suspect, 0.0, work);
            }
        }
        true
    }

    /// Follows a peak from its `highest` sample for as long as it might be over the limit. `lowest` is the least error
    /// round that sample.
    fn climb(&mut self, mut highest: ErrorSample, mut lowest: f64, work: &mut DistanceBuffers) {
        let mut radius = DVec2::splat(0.5 * self.stride);
        for _ in 0..RINGS {
            let possible_peak = highest.error + HIDDEN_RISE * (highest.error - lowest);
            if self.is_over() || possible_peak <= self.distances.limit {
                return;
            }
            (highest, lowest) = self.ring(highest, radius, work);
            self.note(highest, radius);
            radius *= NARROWING;
        }
    }

    /// Samples a ring round `centre`. Returns the worst of all those samples, and the least of their errors.
    fn ring(&mut self, centre: ErrorSample, radius: DVec2, work: &mut DistanceBuffers) -> (ErrorSample, f64) {
        let mut points = RING;
        let mut places = [DVec3::ZERO; RING.len()];
        for (point, place) in points.iter_mut().zip(&mut places) {
            *point = self.plane.clamp(centre.point + *point * radius);
            *place = self.plane.place(*point);
        }
        let mut errors = [0.0; RING.len()];
        self.distances.at(&places, &mut errors, work);
        let mut highest = centre;
        let mut lowest = centre.error;
        for (point, error) in points.into_iter().zip(errors) {
            lowest = lowest.min(error);
            highest = if error > highest.error { ErrorSample { point, error } } else { highest };
        }
        (highest, lowest)
    }
}
