//! The mean of a list of sources, as a vector: the twin of `glsl/surface/displacement.glsl`.

use glam::DVec3;

use super::Site;
use super::source::{Extents, ReliefSource, Sample, Source};

#[derive(Clone, PartialEq)]
pub(crate) struct Displacement {
    sources: Vec<Source>,
    pub amount: f64,
    /// The height that stays on the base surface.
    pub midlevel: f64,
    /// How many times larger a length on the base looks once it is displaced.
    pub(super) magnification: f64,
    /// Of the mean.
    extents: Extents,
}

impl Displacement {
    pub fn new(sources: Vec<Source>, amount: f64, midlevel: f64) -> Self {
        let each: Vec<Extents> = sources.iter().map(Source::extents).collect();
        let share = 1.0 / sources.len().max(1) as f64;
        let mean = |range: fn(&Extents) -> [f64; 2]| match each.is_empty() {
            true => [midlevel; 2],
            false => [0, 1].map(|end| share * each.iter().map(|extents| range(extents)[end]).sum::<f64>()),
        };
        let extents = Extents {
            usual: mean(|extents| extents.usual),
            marched: mean(|extents| extents.marched),
            bounds: mean(|extents| extents.bounds),
            sideways: each.iter().fold(0.0, |sum, extents| sum + share * extents.sideways),
        };
        Self { sources, amount, midlevel, magnification: 1.0, extents }
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The share of each source.
    pub fn share(&self) -> f64 {
        1.0 / self.sources.len().max(1) as f64
    }

    pub fn is_zero(&self) -> bool {
        self.amount == 0.0 || self.sources.is_empty()
    }

    /// Whether every point moves along its direction alone, so that a ray can look for it above its site.
    pub fn is_height_field(&self) -> bool {
        self.extents.sideways == 0.0
    }

    /// Without detail finer than `footprint`, a length. At 0 it has all its detail.
    #[inline]
    pub fn sample(&self, site: &Site, footprint: f64) -> Sample {
        let footprint = footprint / self.magnification;
        match &self.sources[..] {
            [] => Sample::of_height(self.midlevel),
            [source] => source.sample(site, footprint),
            sources => sources.iter().fold(Sample::of_height(0.0), |sum, source| {
                let Sample { height, sideways } = source.sample(site, footprint);
                Sample {
                    height: sum.height + self.share() * height,
                    sideways: sum.sideways + self.share() * sideways,
                }
            }),
        }
    }

    /// From a site to its displaced point.
    #[inline]
    pub fn vector(&self, site: &Site, footprint: f64) -> DVec3 {
        let Sample { height, sideways } = self.sample(site, footprint);
        site.direction.normalize_or_zero() * self.offset(height) + sideways * self.amount
    }

    /// How far a site moves along its direction.
    #[inline]
    pub fn offset_at(&self, site: &Site, footprint: f64) -> f64 {
        self.offset(self.sample(site, footprint).height)
    }

    fn offset(&self, height: f64) -> f64 {
        self.amount * (height - self.midlevel)
    }

    /// The lowest and the highest offset for a range of heights.
    pub fn offsets(&self, heights: [f64; 2]) -> [f64; 2] {
        let [a, b] = heights.map(|height| self.offset(height));
        [a.min(b), a.max(b)]
    }

    /// Between which nearly all of the surface lies, for framing and colouring it.
    pub fn usual_heights(&self) -> [f64; 2] {
        self.extents.usual
    }

    pub fn usual_offsets(&self) -> [f64; 2] {
        self.offsets(self.extents.usual)
    }

    /// Between which rays look for the surface.
    pub fn marched_offsets(&self) -> [f64; 2] {
        self.offsets(self.extents.marched)
    }

    pub fn offset_bounds(&self) -> [f64; 2] {
        self.offsets(self.extents.bounds)
    }

    /// No point leaves the line of its direction by more than this length.
    pub fn sideways_reach(&self) -> f64 {
        self.amount.abs() * self.extents.sideways
    }

    /// Drops the detail that could add no more than `allowed` to a source's samples, and returns what it could add.
    pub fn simplify(&mut self, allowed: f64) -> f64 {
        self.sources.iter_mut().map(|source| source.simplify(allowed)).sum()
    }
}
