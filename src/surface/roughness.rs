//! Finds the surfaces that no mesh could follow, before an export spends hours on one.

use glam::{DVec2, DVec3};

use super::source::{LocalRelief, Neighbourhood, Source};
use super::{BaseSurface, Surface, WeightedLayer};

impl Surface {
    /// Whether at most places a formula may move the surface by more than `error` within a much shorter way. That is a
    /// length in world space.
    pub fn is_broken_everywhere(&self, error: f64) -> bool {
        const PLACES: usize = 64;
        let length = 0.1 * error / self.mean_scale();
        let is_broken = |&place: &usize| {
            let weights = (DVec3::new(0.754_877_7, 0.569_840_3, 0.414_213_6) * (place + 1) as f64).fract();
            let triangle = place * self.mesh().triangles.len() / PLACES;
            let start = self.base.surface_point(triangle, weights / weights.element_sum());
            let end = self.base.moved(&start, length * DVec2::X);
            let around = Neighbourhood::unfiltered([&start, &end], length);
            self.displacement.layers().iter().any(|WeightedLayer { layer, .. }| {
                let mut formulas = layer.sources().filter_map(Source::formula);
                let level = LocalRelief::level(0.0);
                formulas.any(|formula| {
                    f64::from(formula.relief_over(&around, layer.amount.abs(), &level).bends[0])
                        > 10.0 * length
                })
            })
        };
        (0..PLACES).filter(is_broken).count() > PLACES * 3 / 4
    }
}
