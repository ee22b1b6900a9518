//! A list of layers, seen as one source of height.
//!
//! The rest of the program knows one amount and one height, whose offset is amount × (height − midlevel). So a stack
//! takes the sum of its layers' amounts as its own, and weights each layer by its share of that. A single layer's
//! height is then its source's own.

use glam::DVec4;

use super::Layer;
use super::local::EdgeBlender;
use crate::formula::Input;
use crate::math::LANES;
use crate::settings::Blend;
use crate::surface::SurfacePoint;
use crate::surface::source::{
    Extents, LocalEstimator, LocalRelief, Neighbourhood, ReliefSource, Sample, Source,
};

/// A layer in the terms of its stack's height.
#[derive(Clone, PartialEq)]
pub(crate) struct WeightedLayer {
    pub layer: Layer,
    /// The layer's amount over the stack's.
    pub weight: f64,
    /// The layer's blend, with max and min swapped if the stack's amount is negative.
    pub blend: Blend,
}

impl WeightedLayer {
    /// What one of the source's heights adds to the stack's.
    #[inline]
    fn rise(&self, height: f64) -> f64 {
        self.weight * (height - self.layer.midlevel)
    }

    fn rises(&self, heights: [f64; 2]) -> [f64; 2] {
        let [a, b] = heights.map(|height| self.rise(height));
        [a.min(b), a.max(b)]
    }

    /// Its own value, from what `sample` gives for each of its sources.
    #[inline]
    fn own(&self, sample: impl Fn(&Source) -> Sample) -> Sample {
        let first = sample(&self.layer.source);
        self.layer.second.as_ref().map_or(first, |second| first.mean(sample(second)))
    }

    /// How much of it applies.
    #[inline]
    fn mask(&self, sample: impl Fn(&Source) -> Sample) -> f64 {
        self.layer.masks.iter().map(|mask| sample(mask).height.clamp(0.0, 1.0)).product()
    }

    #[inline]
    fn join(&self, under: Sample, own: Sample, mask: f64) -> Sample {
        let own = Sample { height: self.rise(own.height), sideways: self.weight * own.sideways };
        self.blend.join(under, own, mask)
    }

    /// The size of the weight. It is never 0, so that it can divide, and can multiply an infinite bound.
    fn share(&self) -> f64 {
        self.weight.abs().max(f64::MIN_POSITIVE)
    }
}

#[derive(Clone, PartialEq)]
pub(in crate::surface) struct LayerStack {
    /// From the bottom up.
    pub layers: Vec<WeightedLayer>,
    /// The sum of the sizes of the layers' amounts, with the sign of the first that is not 0.
    pub amount: f64,
    /// The height at which the offset is 0.
    midlevel: f64,
}

impl LayerStack {
    pub fn new(layers: Vec<Layer>, midlevel: f64) -> Self {
        let amounts = layers.iter().map(|layer| layer.amount);
        let first = amounts.clone().find(|amount| *amount != 0.0).unwrap_or(0.0);
        let amount = amounts.map(f64::abs).sum::<f64>().copysign(first);
        // With no amount at all the height still shows, in the ramp and in the height view.
        let equal_weight = 1.0 / layers.len() as f64;
        let weighted = |layer: Layer| WeightedLayer {
            weight: if amount == 0.0 { equal_weight } else { layer.amount / amount },
            blend: if amount < 0.0 { layer.blend.upside_down() } else { layer.blend },
            layer,
        };
        Self { layers: layers.into_iter().map(weighted).collect(), amount, midlevel }
    }

    /// The source whose height is the stack's as it is, if there is such a one.
    #[inline]
    pub fn sole_source(&self) -> Option<&Source> {
        let [WeightedLayer { layer, .. }] = &self.layers[..] else { return None };
        let is_plain = layer.sources().count() == 1 && layer.color.is_none();
        let is_as_it_is = is_plain && !layer.blend.compares() && layer.midlevel == self.midlevel;
        is_as_it_is.then_some(&layer.source)
    }

    /// The height and the sideways vector at a point, without detail finer than `footprint`.
    #[inline]
    pub fn sample(&self, point: &SurfacePoint, footprint: f64) -> Sample {
        if let Some(source) = self.sole_source() {
            return source.sample(point, footprint);
        }
        let stack = self.sample_of_lowest(self.layers.len(), point, footprint);
        Sample { height: self.midlevel + stack.height, ..stack }
    }

    /// What the lowest few layers give, where a height of 0 means no offset.
    fn sample_of_lowest(&self, count: usize, point: &SurfacePoint, footprint: f64) -> Sample {
        self.layers[..count].iter().fold(Sample::of_height(0.0), |under, weighted| {
            let sample = |source: &Source| source.sample_over(point, footprint, self.amount * under.height);
            weighted.join(under, weighted.own(sample), weighted.mask(sample))
        })
    }

    /// The layers' colour at a point, premultiplied by how much of the surface it covers.
    pub fn paint(&self, point: &SurfacePoint, footprint: f64) -> DVec4 {
        let mut under = Sample::of_height(0.0);
        self.layers.iter().fold(DVec4::ZERO, |paint, weighted| {
            let offset = self.amount * under.height;
            let sample = |source: &Source| source.sample_over(point, footprint, offset);
            let (own, mask) = (weighted.own(sample), weighted.mask(sample));
            let own_paint = (weighted.layer.paint(own), weighted.rise(own.height));
            let blended = weighted.blend.join_paints((paint, under.height), own_paint);
            under = weighted.join(under, own, mask);
            paint.lerp(blended, mask)
        })
    }

    /// Samples the stack at up to [`LANES`] points at once, with all its detail and in `f32` precision.
    #[inline]
    pub fn samples(&self, points: &[SurfacePoint]) -> [Sample; LANES] {
        let mut stack = [Sample::of_height(0.0); LANES];
        if let Some(source) = self.sole_source() {
            source.add_samples(points, &mut stack);
            return stack;
        }
        for weighted in &self.layers {
            let offsets = stack.map(|under| self.amount * under.height);
            let samples_of = |source: &Source| source.samples_over(points, offsets);
            let mut shares = [1.0; LANES];
            for mask in weighted.layer.masks.iter().map(samples_of) {
                shares = std::array::from_fn(|lane| shares[lane] * mask[lane].height.clamp(0.0, 1.0));
            }
            if shares[..points.len()].iter().all(|&share| share == 0.0) {
                continue;
            }
            let (first, second) =
                (samples_of(&weighted.layer.source), weighted.layer.second.as_ref().map(samples_of));
            for lane in 0..points.len() {
                let own = second.as_ref().map_or(first[lane], |second| first[lane].mean(second[lane]));
                stack[lane] = weighted.join(stack[lane], own, shares[lane]);
            }
        }
        stack.map(|sample| Sample { height: self.midlevel + sample.height, ..sample })
    }

    pub fn extents(&self) -> Extents {
        if let Some(source) = self.sole_source() {
            return source.extents();
        }
        let range = |of: fn(Extents) -> [f64; 2]| {
            let stack = self.layers.iter().fold([0.0; 2], |under, weighted| {
                let masks =
                    weighted.layer.masks.iter().map(|mask| of(mask.extents()).map(|end| end.clamp(0.0, 1.0)));
                let mask = masks.fold([1.0; 2], |[least, most], [low, high]| [least * low, most * high]);
                weighted.blend.join_ranges(under, weighted.rises(of(weighted.layer.extents())), mask)
            });
            stack.map(|height| self.midlevel + height)
        };
        // No blend or mask makes a vector longer than the sum of the layers' own.
        let sum = |of: fn(Extents) -> f64| {
            self.layers
                .iter()
                .fold(0.0, |sum, weighted| sum + weighted.share() * of(weighted.layer.extents()))
        };
        Extents {
            usual: range(|extents| extents.usual),
            marched: range(|extents| extents.marched),
            bounds: range(|extents| extents.bounds),
            sideways: sum(|extents| extents.sideways),
            longest: sum(|extents| extents.longest),
        }
    }

    /// Tells what the height does round any edge. `scale` is the length that a height of 1 comes to.
    pub fn estimator(&self, scale: f64) -> LocalEstimator<'_> {
        if let Some(source) = self.sole_source() {
            return source.estimator(scale);
        }
        let each = self.layers.iter().map(|weighted| {
            let layer = &weighted.layer;
            let own_scale = scale * weighted.weight.abs() / layer.own_sources().count() as f64;
            let own: Vec<_> = layer.own_sources().map(|source| source.estimator_over(own_scale)).collect();
            let masks: Vec<_> = layer.masks.iter().map(|mask| mask.estimator_over(1.0)).collect();
            (weighted, own, masks, layer.sources().any(|source| source.reads(&[Input::Under])))
        });
        let each: Vec<_> = each.collect();
        Box::new(move |around| {
            let blender = EdgeBlender::new(around, scale);
            let mut stack = LocalRelief::level(0.0);
            for (index, (weighted, own, masks, reads_under)) in each.iter().enumerate() {
                let under = stack;
                let offsets =
                    &if *reads_under { self.offsets_of_lowest(index, under, around, scale) } else { under };
                let mut masks = masks.iter().map(|mask| mask(around, offsets));
                let first_mask = masks.next();
                if first_mask.is_some_and(|mask| mask.heights[1] <= 0.0) {
                    continue;
                }
                let parts = own.iter().map(|source| {
                    let part = source(around, offsets);
                    LocalRelief {
                        heights: weighted.rises(part.heights).map(|rise| rise / own.len() as f64),
                        ..part
                    }
                });
                let own =
                    parts.reduce(|a, b| blender.join(Blend::Add, a, b, None)).expect("a layer has a source");
                let masked = blender.join(weighted.blend, under, own, first_mask);
                stack = masks
                    .fold(masked, |masked, mask| blender.join(Blend::Replace, under, masked, Some(mask)));
            }
            LocalRelief { heights: stack.heights.map(|height| self.midlevel + height), ..stack }
        })
    }

    /// Turns the estimate for the lowest few layers into lengths on the base. Noise gives no local range of its own, so
    /// the range is narrowed by sampling the edge's ends.
    fn offsets_of_lowest(
        &self,
        count: usize,
        relief: LocalRelief,
        around: &Neighbourhood,
        scale: f64,
    ) -> LocalRelief {
        let factor = (self.amount.abs() / scale.max(f64::MIN_POSITIVE)).max(f64::MIN_POSITIVE);
        let slack = factor * (relief.slack + 0.5 * relief.slope * around.length);
        let [a, b] =
            around.ends.map(|end| self.amount * self.sample_of_lowest(count, end, around.footprint).height);
        let [c, d] = relief.heights.map(|height| self.amount * height);
        LocalRelief {
            bends: relief.bends.map(|bend| bend * factor as f32),
            slope: factor * relief.slope,
            heights: [a.min(b) - slack, a.max(b) + slack].map(|end| end.max(c.min(d)).min(c.max(d))),
            slack,
            ..relief
        }
    }

    /// Whether some formula reads one of these inputs.
    pub fn reads(&self, inputs: &[Input]) -> bool {
        self.sources().any(|source| source.reads(inputs))
    }

    /// Every source and every mask.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.layers.iter().flat_map(|weighted| weighted.layer.sources())
    }

    /// Drops from each layer the detail that could add no more than `allowed` to the height, and returns what all of
    /// that could have added. No blend or mask magnifies a change in a layer's own height.
    pub fn simplify(&mut self, allowed: f64) -> f64 {
        // A formula that reads the height under it can.
        if self.reads(&[Input::Under]) {
            return 0.0;
        }
        let dropped = |weighted: &mut WeightedLayer| {
            let share = weighted.share() / weighted.layer.own_sources().count() as f64;
            let Layer { source, second, .. } = &mut weighted.layer;
            std::iter::once(source)
                .chain(second)
                .map(|source| share * source.simplify(allowed / share))
                .sum::<f64>()
        };
        self.layers.iter_mut().map(dropped).sum()
    }

    /// A spacing of samples, `widest` or less, between which each source or mask seldom moves the height by more than
    /// `allowed`.
    pub fn smooth_spacing(&self, allowed: f64, widest: f64) -> f64 {
        // A mask can move the height from one end of the stack's range to the other, or to the midlevel.
        let [low, high] = self.extents().bounds;
        let range = (high.max(self.midlevel) - low.min(self.midlevel)).max(f64::MIN_POSITIVE);
        self.layers.iter().fold(widest, |spacing, weighted| {
            let share = weighted.share() / weighted.layer.own_sources().count() as f64;
            let own = weighted.layer.own_sources().map(|source| (source, share));
            let masks = weighted.layer.masks.iter().map(|mask| (mask, range));
            own.chain(masks)
                .fold(spacing, |spacing, (source, gain)| source.smooth_spacing(allowed / gain, spacing))
        })
    }

    /// About how many texels of the finest map lie between two points of one triangle.
    #[inline]
    pub fn texels_between(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        self.sources().map(|source| source.texels_between(a, b)).fold(0.0, f64::max)
    }
}
