//! How fine the triangles of one view are, and how much of the height their vertices take in.

use glam::{DVec2, DVec3};

use super::relief::Relief;
use crate::camera::Viewpoint;
use crate::math::smoothstep;
use crate::settings::Lod;
use crate::surface::technique::{BLEND, FLAT_PIXELS};
use crate::surface::{Site, Surface};

/// The highest level that fractional odd spacing gives.
pub(crate) const MAX_ODD_LEVEL: f64 = 63.0;

/// The `--edge-pixels` at which the surface may stray by [`TOLERANCE`] pixels. The estimate of how far it
/// strays is the worst in a whole region, so nearly all of it strays far less.
const USUAL_EDGE: f64 = 8.0;
const TOLERANCE: f64 = 1.3;

/// Edges go down to this share of `--edge-pixels` where the surface bends.
pub(super) const FINEST: f64 = 1.0 / 3.0;

/// An edge under this share of `--edge-pixels` is not divided, since just above level 1 odd spacing already makes
/// three segments.
const TINY: f64 = 1.5 * FINEST;
/// A mesh of this many triangles has little of the budget left to divide them, and asking each takes a second.
const DENSE_MESH: usize = 500_000;
const DENSE_TINY: f64 = 0.75;
/// Vectors may stretch an edge many times.
const STRETCHED_TINY: f64 = TINY / 8.0;

/// How fine the triangles are to be, from any viewpoint.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DetailRule {
    pub lod: Lod,
    /// How many times each base triangle is split in four first.
    pub subdivide: u32,
    /// For `fixed`.
    pub level: u32,
    /// For `distance`: the level of an edge as long as it is far away.
    pub distance_detail: f64,
    /// For `screen`.
    pub edge_pixels: f64,
    /// At which the `auto` technique leaves tessellation, however large the relief looks.
    pub ladder_distance: f64,
    /// Without it, `screen` keeps what can be seen within a budget that follows the picture's size.
    pub max_triangles: Option<u32>,
    pub cull: bool,
}

impl DetailRule {
    /// Every base triangle split evenly into patches of level 1.
    pub const fn even(subdivide: u32) -> Self {
        Self {
            lod: Lod::Fixed,
            subdivide,
            level: 1,
            distance_detail: 1.0,
            edge_pixels: USUAL_EDGE,
            ladder_distance: f64::INFINITY,
            max_triangles: None,
            cull: false,
        }
    }
}

/// A [`DetailRule`] for one viewpoint.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Detail {
    pub lod: Lod,
    pub subdivide: u32,
    /// For `fixed`.
    pub level: f32,
    /// For `distance`: the level of an edge as long as it is far away.
    pub distance_detail: f64,
    pub(super) edge_pixels: f64,
    /// For `screen`: what levels are multiplied by to keep to a budget.
    pub(super) thinning: f32,
    pub eye: DVec3,
    pub clearance: f64,
    /// The offsets between which the surface usually lies.
    pub shell: [f64; 2],
    /// The distances at which `auto` is one rung down: by the relief's size on screen, and as given.
    pub ladder: [f64; 2],
    /// The furthest that any point is moved.
    pub(super) reach: f64,
    pixel_width: DVec2,
    magnification: f64,
    tiny_share: f64,
    /// The relief of the whole surface.
    pub(super) everywhere: Relief,
}

/// How much of the height a vertex takes in.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    pub footprint: f64,
    /// The share of its offset by which it is moved.
    pub moved_share: f64,
}

/// What the tessellator makes of a patch whose inner level is the highest of its edges'.
pub(crate) fn triangle_count(levels: [f32; 3], odd: bool) -> u64 {
    // Without SSE4, `ceil` is a call into the C library.
    let ceiling = |level: f32| level as u32 + u32::from((level as u32 as f32) < level);
    let segments = levels.map(|level| u64::from(ceiling(level) | u32::from(odd)));
    match segments.into_iter().max() {
        Some(inner @ 2..) => segments.iter().sum::<u64>() + 3 * (inner - 2) + 3 * (inner - 2).pow(2) / 2,
        _ => 1,
    }
}

impl Detail {
    pub(super) fn new(surface: &Surface, rule: &DetailRule, viewpoint: &Viewpoint) -> Self {
        let shell @ [low, high] = surface.displacement.usual_offsets();
        let furthest = surface.offset_bounds().into_iter().fold(0.0, |reach, offset| offset.abs().max(reach));
        Self {
            lod: rule.lod,
            subdivide: rule.subdivide,
            level: rule.level as f32,
            distance_detail: rule.distance_detail,
            edge_pixels: rule.edge_pixels,
            thinning: 1.0,
            eye: viewpoint.eye,
            clearance: viewpoint.clearance(),
            shell,
            ladder: match surface.rungs().fades {
                true => [(high - low) / (FLAT_PIXELS * viewpoint.pixel_width().x), rule.ladder_distance],
                false => [f64::INFINITY; 2],
            },
            reach: furthest + surface.displacement.sideways_reach(),
            pixel_width: viewpoint.pixel_width(),
            magnification: surface.magnification(),
            tiny_share: match surface.mesh().triangles.len() {
                _ if !surface.displacement.is_height_field() => STRETCHED_TINY,
                ..=DENSE_MESH => TINY,
                _ => DENSE_TINY,
            },
            everywhere: Relief::everywhere(surface),
        }
    }

    /// With edges this many times as long.
    pub(super) fn coarsened(&self, factor: f64) -> Self {
        Self {
            level: (self.level / factor as f32).floor().max(1.0),
            distance_detail: self.distance_detail / factor,
            edge_pixels: self.edge_pixels * factor,
            ..self.clone()
        }
    }

    pub(super) fn thinned(&self, level: f32) -> f32 {
        (level * self.thinning).max(1.0)
    }

    /// Triangles per pixel, next to the usual.
    pub(super) fn density(&self) -> f64 {
        (USUAL_EDGE / self.edge_pixels).powi(2)
    }

    /// A vertex's footprint is `x` times its distance, plus `y`. It depends on the vertex alone and
    /// changes smoothly, so that patches meet and nothing pops.
    pub fn vertex_filter(&self) -> DVec2 {
        match self.lod {
            Lod::Screen => self.pixel_width * self.edge_pixels * FINEST * 0.5,
            Lod::Distance => DVec2::X * 0.5 / self.distance_detail,
            Lod::Fixed => DVec2::ZERO,
        }
    }

    pub fn footprint(&self, site: &Site) -> f64 {
        self.filter_at(site.position, site.direction.normalize_or_zero()).footprint
    }

    /// How far the surface may stray, in pixels.
    pub(super) fn tolerance(&self) -> f64 {
        TOLERANCE * (self.edge_pixels / USUAL_EDGE).powi(2)
    }

    /// For the vertex at a point of the base surface, where `up` is of unit length.
    #[inline]
    pub(super) fn filter_at(&self, position: DVec3, up: DVec3) -> Filter {
        let distance = self.distance(position, up, self.shell);
        let moved_share = match self.ladder[0].min(self.ladder[1]) {
            f64::INFINITY => 1.0,
            flat => 1.0 - smoothstep(-BLEND, 0.0, (distance / flat).log2()),
        };
        Filter { footprint: self.vertex_filter().dot(DVec2::new(distance, 1.0)), moved_share }
    }

    /// From the eye to the nearest place that these offsets can move a point to.
    #[inline]
    pub(super) fn distance(&self, position: DVec3, up: DVec3, [low, high]: [f64; 2]) -> f64 {
        let to_eye = self.eye - position;
        (to_eye - up * to_eye.dot(up).clamp(low, high)).length().max(self.clearance)
    }

    /// Whether an edge is at level 1 whatever the relief does, which is quick to tell.
    pub(super) fn is_tiny(&self, a: DVec3, b: DVec3) -> bool {
        let distance = self.eye.distance(0.5 * (a + b)) - self.reach;
        a.distance(b) * self.magnification
            <= self.tiny_share * self.edge_pixels * self.pixel_width.dot(DVec2::new(distance, 1.0))
    }

    /// How far a triangle may lie inside the unit sphere that its corners are on.
    pub(super) fn sphere_sag(&self) -> f64 {
        let (longest, furthest) = (1.2 / f64::from(1 << self.subdivide), self.eye.length() + 1.0);
        let edge = match self.lod {
            Lod::Screen => return self.tolerance() * self.pixel_width.x * furthest,
            Lod::Distance => (furthest / self.distance_detail).clamp(longest / MAX_ODD_LEVEL, longest),
            Lod::Fixed => longest / f64::from(self.level),
        };
        edge * edge / 2.0
    }

    /// An edge's level where the relief has no say.
    pub(super) fn even_level(&self, a: DVec3, b: DVec3) -> f32 {
        if self.lod == Lod::Fixed {
            return self.level;
        }
        // The control shader picks these levels; this copy serves to count triangles.
        let distance = self.eye.distance((a + b) / 2.0).max(self.clearance);
        (self.distance_detail * a.distance(b) / distance).clamp(1.0, MAX_ODD_LEVEL) as f32
    }
}
