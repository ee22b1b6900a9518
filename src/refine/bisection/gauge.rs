//! How far a flat triangle lies from the surface that it stands for.
//!
//! Each point is compared with its own site, which is never less than its distance from the surface.

use glam::DVec3;

use super::lattice::Lattice;
use crate::Result;
use crate::math::blend;
use crate::monitor::Monitor;
use crate::refine::patches::Patch;
use crate::surface::source::{Estimator, Neighbourhood, ReliefSource};
use crate::surface::{Site, Surface};

/// Samples lie at most this many texels apart.
const TEXEL_SPACING: f64 = 0.6;

/// Past this many segments it pays to ask whether the ground is level.
const MANY_SEGMENTS: u32 = 24;

/// How many of the worst samples are followed uphill.
const CLIMBS: usize = 3;

/// What the climbs may still miss, as a share.
const MISSED: f64 = 0.02;
/// Detail under this share of the error is left out and allowed for, which trades a few triangles for time.
const FAINT: f64 = 1.0 / 40.0;
/// Between two samples the surface strays by about this share of the error, which the climbs then find.
const BETWEEN_SAMPLES: f64 = 0.25;

pub(crate) struct Gauge<'a> {
    /// Without detail that is too faint to matter.
    surface: Surface,
    /// What that could add.
    left_out: f64,
    error: f64,
    /// Samples lie at most this length apart.
    spacing: f64,
    /// Of each source.
    estimators: Vec<Estimator<'a>>,
    monitor: &'a Monitor,
}

impl<'a> Gauge<'a> {
    /// A gauge for errors of about `error`, in world space.
    pub fn new(surface: &'a Surface, error: f64, monitor: &'a Monitor) -> Self {
        let estimators = surface.displacement.sources().iter().map(|source| source.estimator(1.0)).collect();
        let mut surface = surface.clone();
        let (widest, displacement) = (surface.mesh().bounds.radius, &mut surface.displacement);
        let scale = (displacement.amount.abs() * displacement.share() * surface.scale.max_element())
            .max(f64::MIN_POSITIVE);
        let left_out = 2.0 * scale * displacement.simplify(FAINT * error / scale);
        let spacing = displacement
            .sources()
            .iter()
            .fold(widest, |spacing, source| source.smooth_spacing(BETWEEN_SAMPLES * error / scale, spacing));
        Self { surface, error, left_out, spacing, estimators, monitor }
    }

    /// The error of the triangle between three places in a patch, and whether it is the largest there.
    /// The search ends at the first that is above `enough`.
    pub fn measure(&self, patch: &Patch, places: [DVec3; 3], enough: f64) -> Result<(f64, bool)> {
        if let Some(width) =
            self.width_across_seam(patch, places).filter(|&width| width <= enough.min(self.error))
        {
            return Ok((width, true));
        }
        let point = |at: DVec3| {
            self.surface.point(&patch.site(&self.surface, blend(places, at)), 0.0) * self.surface.scale
        };
        let corners = DVec3::AXES.map(point);
        let error_at =
            |at: DVec3| (point(at).distance(blend(corners, at)) * (1.0 + MISSED) + self.left_out, at);

        let likeliest = DVec3::AXES.map(|axis| error_at(0.5 - 0.5 * axis).0).into_iter().fold(0.0, f64::max);
        if likeliest > enough {
            return Ok((likeliest, false));
        }
        let (lattice, mut worst) = (self.lattice(patch, places), [(0.0, DVec3::X); CLIMBS]);
        for place in lattice.places() {
            self.monitor.check()?;
            let sample = error_at(place);
            if sample.0 > enough {
                return Ok((sample.0, false));
            }
            if sample.0 > worst[0].0 {
                worst[0] = sample;
                worst.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        let highest = worst[CLIMBS - 1].0;
        let climb = |mut best: (f64, DVec3)| {
            for step in [0.45, 0.25, 0.12] {
                let around = lattice.steps().map(|heading| best.1 + heading * step);
                best = around
                    .into_iter()
                    .filter(|at| at.min_element() >= 0.0)
                    .map(error_at)
                    .fold(best, |a, b| if b.0 > a.0 { b } else { a });
            }
            best.0
        };
        let promising = worst
            .into_iter()
            .filter(|sample| sample.0 > 0.75 * highest && (sample.0 > 0.6 * enough || enough.is_infinite()));
        let error = promising.map(climb).fold(highest, f64::max);
        Ok((error, highest > 0.6 * enough || enough.is_infinite()))
    }

    /// Where vectors jump at an edge the surface has a wall, and a triangle that spans it is as near as it is narrow.
    fn width_across_seam(&self, patch: &Patch, places: [DVec3; 3]) -> Option<f64> {
        let surface = &self.surface;
        if surface.displacement.is_height_field() {
            return None;
        }
        let [a, b, c] = places.map(|place| patch.site(surface, place));
        let longest = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| ((from.position - to.position) * surface.scale).length());
        [a, b, c]
            .iter()
            .any(|site| site.weights.min_element() == 0.0)
            .then(|| DVec3::from(longest).max_element())
    }

    fn lattice(&self, patch: &Patch, places: [DVec3; 3]) -> Lattice {
        let (sites, sources) =
            (places.map(|place| patch.site(&self.surface, place)), self.surface.displacement.sources());
        let lattice = |counts_texels: bool| {
            Lattice::new(&sites, |a, b| {
                let texels = sources.iter().map(|source| source.texels_between(a, b)).fold(0.0, f64::max);
                let for_texels = if counts_texels { texels / TEXEL_SPACING } else { 0.0 };
                for_texels.max(a.position.distance(b.position) / self.spacing)
            })
        };
        let fine = lattice(true);
        if fine.segments > MANY_SEGMENTS && self.is_level(&sites) { lattice(false) } else { fine }
    }

    /// Whether no texel can matter: on a kept face, or where the maps have one height.
    fn is_level(&self, sites: &[Site; 3]) -> bool {
        let is_kept = |site| self.surface.displacement.near_kept(site).is_some_and(|(_, gap)| gap <= 0.0);
        let on_seam = [self.surface.mesh().owners_of(sites[0].triangle).is_some(), false];
        let has_one_height = |k: usize| {
            let ends = [&sites[k], &sites[(k + 1) % 3]];
            let length = ends[0].position.distance(ends[1].position);
            let around = Neighbourhood { ends, length, footprint: 0.0, on_seam };
            self.estimators
                .iter()
                .all(|estimate| matches!(estimate(&around).heights, [low, high] if low == high))
        };
        sites.iter().all(is_kept) || (0..3).all(has_one_height)
    }
}
