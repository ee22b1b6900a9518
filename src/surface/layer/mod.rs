//! The layers of a displacement, and the one height that a stack of them gives: the twin of
//! `glsl/surface/layers.glsl`.
//!
//! A layer's own offset is `amount` × (its source's height − `midlevel`). Its blend joins that offset to the offset of
//! the layers under it, which is 0 under the first. Its masks then say how much of the way to go from the offset under
//! it to the blend.

mod blend;
mod local;
mod stack;

use glam::{DVec3, DVec4};

use super::TextureMapping;
use super::source::{Extents, ReliefSource, Sample, Source};
use crate::math::smoothstep;
use crate::settings::Blend;
pub(super) use stack::LayerStack;
pub(crate) use stack::WeightedLayer;

/// A layer's colour fades in over this share of the way from its midlevel to its usual top.
const COLOR_FADE: f64 = 0.3;

#[derive(Clone, PartialEq)]
pub(crate) struct Layer {
    pub source: Source,
    /// With a second source, the layer's height is the mean of the two.
    pub second: Option<Source>,
    /// How the layer's maps lie on the base. They must have been made for this mapping.
    pub mapping: TextureMapping,
    /// The product of these sources' heights, each clamped to 0..1, is how much of the layer applies.
    pub masks: Vec<Source>,
    /// The length that a height of 1 comes to, in the base's units.
    pub amount: f64,
    /// The height at which the layer's own offset is 0.
    pub midlevel: f64,
    pub blend: Blend,
    /// The linear colour that it has above its midlevel.
    pub color: Option<DVec3>,
}

impl Layer {
    /// A layer with no mask, which adds to those under it.
    pub fn new(source: Source, mapping: TextureMapping, amount: f64, midlevel: f64) -> Self {
        Self {
            source,
            second: None,
            mapping,
            masks: Vec::new(),
            amount,
            midlevel,
            blend: Blend::Add,
            color: None,
        }
    }

    /// The one or two sources of its height.
    pub fn own_sources(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(&self.source).chain(&self.second)
    }

    /// Its own sources, and then its masks.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.own_sources().chain(&self.masks)
    }

    /// The extents of its own height.
    pub fn extents(&self) -> Extents {
        let first = self.source.extents();
        let Some(second) = self.second.as_ref().map(Source::extents) else { return first };
        let mean = |a: [f64; 2], b: [f64; 2]| [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
        Extents {
            usual: mean(first.usual, second.usual),
            marched: mean(first.marched, second.marched),
            bounds: mean(first.bounds, second.bounds),
            sideways: first.sideways.midpoint(second.sideways),
            longest: first.longest.midpoint(second.longest),
        }
    }

    /// The heights over which its colour fades in. A layer that never rises above its midlevel, such as level water, has
    /// it at its top.
    pub fn color_heights(&self) -> [f64; 2] {
        const NARROWEST: f64 = 1e-4;
        match self.extents().usual {
            [_, top] if top > self.midlevel + NARROWEST => {
                [self.midlevel, self.midlevel + COLOR_FADE * (top - self.midlevel)]
            }
            [bottom, top] => [top - COLOR_FADE * (top - bottom) - 2.0 * NARROWEST, top - NARROWEST],
        }
    }

    /// Its colour at a height, premultiplied by how much of the surface that covers.
    fn paint(&self, own: Sample) -> DVec4 {
        self.color.map_or(DVec4::ZERO, |color| {
            let [from, to] = self.color_heights();
            color.extend(1.0) * smoothstep(from, to, own.height)
        })
    }
}
