//! How high, steep and bent the surface is around an edge.
//!
//! "Around" is the disc that has the edge as its diameter. A triangle's three discs cover it.

use super::detail::VertexFilter;
use super::metric::PatchCorner;
use crate::settings::Lod;
use crate::surface::source::{Bends, LocalEstimator, LocalRelief, Neighbourhood};
use crate::surface::{BaseSurface, Surface};

/// Bends are estimates and culling needs a bound, so the surface is taken to stray up to this many times as far.
const STRAY_MARGIN: f64 = 4.0;

/// Bounds on the relief around an edge, for culling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct EdgeRelief {
    /// The lower and the higher of the offsets at the edge's ends.
    pub ends: [f64; 2],
    /// How far below and above those offsets the surface may go.
    pub slack: f64,
    /// Bounds on the offset that hold however much slack there is.
    pub limits: [f64; 2],
    /// A bound on the offset's gradient.
    pub slope: f64,
    /// Whether the ground is partly flat and partly rough.
    pub is_mixed: bool,
    /// With overhangs, how far the surface may lie from the straight line between the displaced ends.
    pub stray: f64,
}

impl EdgeRelief {
    /// The lowest and the highest offset, allowing for a share of the slack. With all of it, they are true bounds.
    pub fn offsets(&self, slack_share: f64) -> [f64; 2] {
        let slack = self.slack * slack_share;
        [(self.ends[0] - slack).max(self.limits[0]), (self.ends[1] + slack).min(self.limits[1])]
    }

    /// The bounds that hold around any edge of a surface.
    pub fn everywhere(surface: &Surface) -> Self {
        Self {
            ends: surface.offset_bounds(),
            limits: surface.offset_bounds(),
            slack: 0.0,
            is_mixed: false,
            stray: f64::INFINITY,
            slope: if surface.displacement.is_zero() { 0.0 } else { f64::INFINITY },
        }
    }
}

/// Asks the displacement about an edge, and adds what the base and the kept faces do there.
pub(super) struct ReliefEstimator<'a> {
    pub surface: &'a Surface,
    estimator: Option<LocalEstimator<'a>>,
}

impl<'a> ReliefEstimator<'a> {
    /// Only `--lod screen` needs estimates, so in the other modes the sources are spared building their tables.
    pub fn new(surface: &'a Surface, lod: Lod) -> Self {
        let displacement = &surface.displacement;
        Self {
            surface,
            estimator: (lod == Lod::Screen).then(|| displacement.estimator(displacement.amount.abs())),
        }
    }

    /// The relief around the edge from `a` to `b`, and how far it strays from that edge's triangles at each level.
    pub fn around(
        &self,
        a: &PatchCorner,
        b: &PatchCorner,
        length: f64,
        VertexFilter { footprint, moved_share }: VertexFilter,
    ) -> (EdgeRelief, Bends) {
        let displacement = &self.surface.displacement;
        let footprint = footprint / self.surface.magnification();
        // Where the triangles on both sides of a base edge would round differently, one of them answers for both.
        let own_ends = [&a.surface_point, &b.surface_point];
        let shared = self.surface.base.shared_edge(own_ends);
        let (ends, tangents) = match &shared {
            Some(ends) => (ends.each_ref(), [None; 2]),
            None => (own_ends, [a.tangent, b.tangent]),
        };
        let around = &Neighbourhood { ends, length, footprint, on_seam: [a.on_seam, b.on_seam], tangents };
        let mut sum = self
            .estimator
            .as_ref()
            .map_or(LocalRelief::level(displacement.midlevel), |estimate| estimate(around));
        // A kept face has no relief, and beside it the relief fades in.
        if let [Some((fade, from)), Some((_, to))] =
            [a, b].map(|end| displacement.near_kept(&end.surface_point))
        {
            if from.min(to) < 0.0 {
                sum = LocalRelief::level(fade.border_height);
            }
            fade.widen(&mut sum, [from, to], length, displacement.amount.abs());
        }
        let LocalRelief { mut bends, slope, slack, heights, is_mixed } = sum;

        let ends = [a.offset.min(b.offset), a.offset.max(b.offset)];
        // Even at a constant height, the surface curves where the direction of displacement turns.
        let turning = ends[0].abs().max(ends[1].abs()) * a.up.distance_squared(b.up) / 6.0;
        let sag = (self.surface.base.sag(&a.surface_point, &b.surface_point) + turning) as f32;
        for (halvings, bend) in bends.iter_mut().enumerate() {
            *bend = *bend * moved_share as f32 + sag / (1 << (2 * halvings)) as f32;
        }
        let stray = slack.min(STRAY_MARGIN * f64::from(bends[0])) + 2.0 * f64::from(sag);
        (EdgeRelief { ends, slack, limits: displacement.offsets(heights), slope, is_mixed, stray }, bends)
    }
}
