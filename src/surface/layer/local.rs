//! What a stack of layers does round an edge, worked out from what each source does there.

use crate::settings::Blend;
use crate::surface::source::{Bends, LocalRelief, Neighbourhood};

/// A segment of length l misses a crease by at most l/4 times the change of slope across it.
const CREASE_BEND: f64 = 0.25;
/// Anywhere in an edge's disc, a crease lies at most this many edge lengths from the nearer end.
const CREASE_REACH: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// Combines estimates for one edge. A height of 0 means no offset, and a height of 1 an offset of `scale`.
pub(super) struct EdgeBlender {
    length: f64,
    scale: f64,
}

/// A product of two bounds. A slope may be infinite, and nothing times that is still nothing.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl EdgeBlender {
    pub fn new(around: &Neighbourhood, scale: f64) -> Self {
        Self { length: around.length, scale }
    }

    /// The bends that a function of a segment's length gives, at each number of halvings.
    fn bends(&self, bend: impl Fn(usize, f64) -> f64) -> Bends {
        std::array::from_fn(|halvings| bend(halvings, self.length / f64::from(1 << halvings)) as f32)
    }

    /// A mask's estimate must be for a scale of 1.
    pub fn join(
        &self,
        blend: Blend,
        under: LocalRelief,
        own: LocalRelief,
        mask: Option<LocalRelief>,
    ) -> LocalRelief {
        let blended = self.blended(blend, under, own, self.scale);
        let Some(mask) = mask else { return blended };
        let at_least_0 = self.blended(Blend::Max, mask, LocalRelief::level(0.0), 1.0);
        let mask = self.blended(Blend::Min, at_least_0, LocalRelief::level(1.0), 1.0);
        if mask.heights[1] <= 0.0 {
            return under;
        } else if mask.heights[0] >= 1.0 {
            return blended;
        }
        // The result is `under` + mask × change, where the change is the blend less `under`. The product rule gives
        // its slope and its bends.
        let [least, most] = match blend {
            Blend::Add => own.heights,
            _ => [own.heights[0] - under.heights[1], own.heights[1] - under.heights[0]],
        };
        let change = self.scale * least.abs().max(most.abs());
        let both_slopes =
            times(mask.slope, if blend == Blend::Add { own.slope } else { own.slope + under.slope });
        let most_cross_term = change * (mask.heights[1] - mask.heights[0]);
        let cross_term = |length: f64| times(both_slopes, length * length).min(most_cross_term);
        LocalRelief {
            bends: self.bends(|halvings, segment| {
                f64::from(under.bends[halvings].max(blended.bends[halvings]))
                    + times(change, mask.bends[halvings].into())
                    + cross_term(0.5 * segment)
            }),
            slope: under.slope.max(blended.slope) + times(change, mask.slope),
            slack: under.slack.max(blended.slack) + times(change, mask.slack) + cross_term(self.length),
            heights: blend.join_ranges(under.heights, own.heights, mask.heights),
            is_mixed: mask.is_mixed || (under.is_mixed && blended.is_mixed),
        }
    }

    fn blended(&self, blend: Blend, under: LocalRelief, own: LocalRelief, scale: f64) -> LocalRelief {
        let heights = blend.join_ranges(under.heights, own.heights, [1.0; 2]);
        // How far each of the two can rise above the other.
        let own_above = own.heights[1] - under.heights[0];
        let under_above = under.heights[1] - own.heights[0];
        // The sum is flat only where both are, so level ground leaves the other's mix as it is.
        let allows_mix = |relief: &LocalRelief| relief.is_mixed || relief.slope == 0.0;
        let is_mixed = (under.is_mixed || own.is_mixed) && allows_mix(&under) && allows_mix(&own);
        match blend {
            Blend::Add => LocalRelief {
                bends: std::array::from_fn(|halvings| under.bends[halvings] + own.bends[halvings]),
                slope: under.slope + own.slope,
                slack: under.slack + own.slack,
                heights,
                is_mixed,
            },
            Blend::Replace => own,
            Blend::Max if own_above <= 0.0 => under,
            Blend::Max if under_above <= 0.0 => own,
            Blend::Min if own_above <= 0.0 => own,
            Blend::Min if under_above <= 0.0 => under,
            Blend::Max | Blend::Min => {
                // The two may cross here. The crease is no deeper than the less of the amounts by which they can.
                let deepest = scale * own_above.min(under_above);
                let crease = |length: f64| times(under.slope + own.slope, length).min(deepest);
                LocalRelief {
                    bends: self.bends(|halvings, segment| {
                        f64::from(under.bends[halvings].max(own.bends[halvings]))
                            + crease(CREASE_BEND * segment)
                    }),
                    slope: under.slope.max(own.slope),
                    slack: under.slack.max(own.slack) + crease(CREASE_REACH * self.length),
                    heights,
                    is_mixed,
                }
            }
        }
    }
}
