//! The distance between a displaced base and a sculpt, in both directions.
//!
//! One direction is not enough. A bake that has lost a horn may still lie on the sculpt everywhere.

use glam::DVec3;
use rayon::prelude::*;

use super::surface_mesh::{MeshPoint, SurfaceMesh, spread};
use crate::Result;
use crate::monitor::Monitor;

/// The most samples on each surface.
pub(crate) const MAX_SAMPLES: usize = 100_000;
/// The largest distance is sought again round the worst sample in every so many, with so many more samples at each.
const SAMPLES_PER_PEAK: usize = 3000;
const SAMPLES_AT_PEAK: usize = 512;

/// Statistics of the distances from the points of one surface to another, by area.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Distances {
    pub mean: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SculptDistances {
    pub to_sculpt: Distances,
    pub from_sculpt: Distances,
    /// The longest side of the box round the sculpt.
    pub size: f64,
}

impl SculptDistances {
    pub fn between(displaced: &SurfaceMesh, sculpt: &SurfaceMesh, monitor: &Monitor) -> Result<Self> {
        monitor.report("Measuring", 0.0)?;
        let to_sculpt = Distances::new(displaced, sculpt);
        monitor.report("Measuring", 0.5)?;
        Ok(Self { to_sculpt, from_sculpt: Distances::new(sculpt, displaced), size: sculpt.size() })
    }

    /// The larger of the two directions, for each figure.
    pub fn larger(&self) -> Distances {
        let [a, b] = [self.to_sculpt, self.from_sculpt];
        Distances { mean: a.mean.max(b.mean), p99: a.p99.max(b.p99), max: a.max.max(b.max) }
    }
}

/// Some evenly spread points of one surface, each after its distance to the other, with the nearest first.
pub(crate) fn sampled(from: &SurfaceMesh, to: &SurfaceMesh, count: usize) -> Vec<(f64, DVec3)> {
    let measured = |sample| {
        let point = from.position(sample);
        (to.distance(point), point)
    };
    let mut samples: Vec<_> = from.samples(count).into_par_iter().map(measured).collect();
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    samples
}

impl Distances {
    fn new(from: &SurfaceMesh, to: &SurfaceMesh) -> Self {
        let samples = sampled(from, to, from.sample_count);
        let spacing = 2.0 * from.size() / (from.sample_count as f64).sqrt();
        let highest_near = |&(distance, point): &(f64, DVec3)| {
            let near = from.triangles_near(point, spacing, SAMPLES_AT_PEAK);
            let points = near.iter().cycle().take(SAMPLES_AT_PEAK).enumerate();
            let points = points.map(|(index, &triangle)| MeshPoint { triangle, weights: spread(index) });
            points.map(|point| to.distance(from.position(point))).fold(distance, f64::max)
        };
        Self {
            mean: samples.iter().map(|sample| sample.0).sum::<f64>() / samples.len().max(1) as f64,
            p99: samples.get(samples.len() * 99 / 100).map_or(0.0, |sample| sample.0),
            max: samples
                .par_iter()
                .rev()
                .take(samples.len().div_ceil(SAMPLES_PER_PEAK))
                .map(highest_near)
                .reduce(|| 0.0, f64::max),
        }
    }
}
