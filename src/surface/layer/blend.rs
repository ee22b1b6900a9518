//! How a layer's offset joins the offset of the layers under it.

use glam::DVec4;

use crate::settings::Blend;
use crate::surface::source::Sample;

impl Blend {
    /// Whether it picks one of two heights, which leaves a crease where they cross.
    pub(crate) fn compares(self) -> bool {
        matches!(self, Self::Max | Self::Min)
    }

    /// The blend that gives the same surface when heights count downward.
    pub(super) fn upside_down(self) -> Self {
        match self {
            Self::Max => Self::Min,
            Self::Min => Self::Max,
            other => other,
        }
    }

    fn of_heights(self, under: f64, own: f64) -> f64 {
        match self {
            Self::Add => under + own,
            Self::Max => under.max(own),
            Self::Min => under.min(own),
            Self::Replace => own,
        }
    }

    /// Interpolates by `mask` from `under` to the blend of the two. A height of 0 means no offset.
    #[inline]
    pub(super) fn join(self, under: Sample, own: Sample, mask: f64) -> Sample {
        let mask = mask.clamp(0.0, 1.0);
        let sideways = if self == Self::Replace { own.sideways - under.sideways } else { own.sideways };
        Sample {
            height: under.height + mask * (self.of_heights(under.height, own.height) - under.height),
            sideways: under.sideways + mask * sideways,
        }
    }

    /// Joins two premultiplied colours. Each comes with the height of its layers.
    pub(super) fn join_paints(
        self,
        (under, under_height): (DVec4, f64),
        (own, own_height): (DVec4, f64),
    ) -> DVec4 {
        match self {
            Self::Add => own + (1.0 - own.w) * under,
            Self::Max if own_height <= under_height => under,
            Self::Min if own_height >= under_height => under,
            _ => own,
        }
    }

    /// Bounds on the height that [`Self::join`] gives for any values in these ranges. That height never falls as
    /// `under` or `own` rises, and it is linear in the mask, so the extremes are at the ranges' ends.
    pub(super) fn join_ranges(self, under: [f64; 2], own: [f64; 2], mask: [f64; 2]) -> [f64; 2] {
        let at_end = |end: usize| {
            mask.map(|mask| {
                self.join(Sample::of_height(under[end]), Sample::of_height(own[end]), mask).height
            })
        };
        let [[a, b], [c, d]] = [at_end(0), at_end(1)];
        [a.min(b), c.max(d)]
    }
}
