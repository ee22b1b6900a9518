//! How far a flat triangle lies from the surface that it stands for.
//!
//! Each point is compared with its own site, which is never less than its distance from the surface.

use glam::DVec3;

use crate::Result;
use crate::math::blend;
use crate::monitor::Monitor;
use crate::refine::patches::Patch;
use crate::surface::Surface;
use crate::surface::source::ReliefSource;

/// Samples lie at most this many texels apart.
const TEXEL_SPACING: f64 = 0.6;

/// The fewest segments along a triangle's edge, and the most.
const SEGMENTS: [u32; 2] = [4, 1 << 15];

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
    /// Samples lie at most this length apart.
    spacing: f64,
    monitor: &'a Monitor,
}

impl<'a> Gauge<'a> {
    /// A gauge for errors of about `error`, in world space.
    pub fn new(surface: &Surface, error: f64, monitor: &'a Monitor) -> Self {
        let mut surface = surface.clone();
        let (widest, displacement) = (surface.mesh().bounds.radius, &mut surface.displacement);
        let scale = (displacement.amount.abs() * displacement.share() * surface.scale.max_element())
            .max(f64::MIN_POSITIVE);
        let left_out = 2.0 * scale * displacement.simplify(FAINT * error / scale);
        let spacing = displacement
            .sources()
            .iter()
            .fold(widest, |spacing, source| source.smooth_spacing(BETWEEN_SAMPLES * error / scale, spacing));
        Self { surface, left_out, spacing, monitor }
    }

    /// The error of the triangle between three places in a patch, and whether it is the largest there.
    /// The search ends at the first that is above `enough`.
    pub fn measure(&self, patch: &Patch, places: [DVec3; 3], enough: f64) -> Result<(f64, bool)> {
        let point = |at: DVec3| {
            self.surface.point(&patch.site(&self.surface, blend(places, at)), 0.0) * self.surface.scale
        };
        let corners = DVec3::AXES.map(point);
        let error_at =
            |at: DVec3| (point(at).distance(blend(corners, at)) * (1.0 + MISSED) + self.left_out, at);

        let likeliest = DVec3::AXES.map(|axis| error_at(0.5 - 0.5 * axis).0).into_iter().fold(0.0, f64::max);
        let segments = self.segments(patch, places);
        if likeliest > enough {
            return Ok((likeliest, false));
        }
        let mut worst = [(0.0, DVec3::X); CLIMBS];
        // Rows in a scattered order find a large error sooner.
        let rows =
            (0..(segments + 1).next_power_of_two()).map(|row| row.reverse_bits() >> segments.leading_zeros());
        for (row, column) in rows
            .filter(|&row| row < segments)
            .flat_map(|row| (0..=segments - row).map(move |column| (row, column)))
        {
            self.monitor.check()?;
            let sample = error_at(
                DVec3::new(row.into(), column.into(), (segments - row - column).into()) / f64::from(segments),
            );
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
            for step in [0.45, 0.25, 0.12].map(|share| share / f64::from(segments)) {
                let headings = (0..6).map(|n| DVec3::AXES[n % 3] - DVec3::AXES[(n + 1 + n / 3) % 3]);
                let around: Vec<DVec3> = headings
                    .map(|heading| best.1 + heading * step)
                    .filter(|at| at.min_element() >= 0.0)
                    .collect();
                best = around.into_iter().map(error_at).fold(best, |a, b| if b.0 > a.0 { b } else { a });
            }
            best.0
        };
        let promising = worst
            .into_iter()
            .filter(|sample| sample.0 > 0.75 * highest && (sample.0 > 0.6 * enough || enough.is_infinite()));
        let error = promising.map(climb).fold(highest, f64::max);
        Ok((error, highest > 0.6 * enough || enough.is_infinite()))
    }

    fn segments(&self, patch: &Patch, places: [DVec3; 3]) -> u32 {
        let sites = places.map(|place| patch.site(&self.surface, place));
        let along = |k: usize| {
            let (a, b) = (&sites[k], &sites[(k + 1) % 3]);
            let texels = self
                .surface
                .displacement
                .sources()
                .iter()
                .map(|source| source.texels_between(a, b))
                .fold(0.0, f64::max);
            f64::max(texels / TEXEL_SPACING, a.position.distance(b.position) / self.spacing)
        };
        ((0..3).map(along).fold(0.0, f64::max).ceil() as u32).clamp(SEGMENTS[0], SEGMENTS[1])
    }
}
