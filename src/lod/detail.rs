//! How fine the triangles of one view are, and how much of the relief their vertices take in.

use glam::{DVec2, DVec3};

use super::Clusters;
use super::relief::EdgeRelief;
use super::tuning::{TUNED_EDGE_PIXELS, Tuning, WALL_STRETCH};
use crate::camera::Viewpoint;
use crate::math::smoothstep;
use crate::settings::Lod;
use crate::surface::technique::{BLEND, FLAT_PIXELS};
use crate::surface::{Surface, SurfacePoint};

/// The highest level that fractional odd spacing gives.
pub(crate) const MAX_ODD_LEVEL: f64 = 63.0;

/// On a mesh with [`Clusters`], levels are multiples of one over this, so that a patch's three fit in 32 bits.
pub(crate) const LEVEL_STEPS: f32 = 8.0;
/// A mesh with this many triangles takes whole levels. Its levels are low, so the slivers of fractional spacing would
/// be half of all its triangles.
const WHOLE_LEVELS_FROM: usize = 4096;

/// An edge that is shorter than this many of the shortest segments stays at level 1, because just above that level
/// odd spacing already makes three segments.
const UNDIVIDED_SEGMENTS: f64 = 1.5;
/// With whole levels an edge is divided as soon as it is longer than one segment, unless the mesh has more triangles
/// than this and so leaves little of the budget for dividing them.
const DENSE_MESH: usize = 500_000;
/// A vector map may stretch an edge about this many times, so an edge must be that much shorter to be left alone.
const VECTOR_STRETCH: f64 = 8.0;

/// No edge of a sphere's base triangles is longer than this.
const LONGEST_SPHERE_EDGE: f64 = 1.2;

/// How fine the triangles are to be, from any viewpoint.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DetailRule {
    pub lod: Lod,
    /// How many times each base triangle is split in four first.
    pub subdivide: u32,
    /// With `--lod fixed`, the level of every edge.
    pub level: u32,
    /// Takes the place of `level`, with fractional odd spacing.
    pub fractional_level: Option<f64>,
    /// With `--lod distance`, the level of an edge that is as long as it is far away.
    pub distance_detail: f64,
    /// With `--lod screen`, the length in pixels that segments aim for.
    pub edge_pixels: f64,
    /// The distance at which `--technique auto` stops tessellating, however large the relief looks.
    pub ladder_distance: f64,
    /// Without this, `--lod screen` keeps the visible triangles within a budget that follows the picture's size.
    pub max_triangles: Option<u32>,
    pub cull: bool,
}

impl DetailRule {
    /// Whether levels may be fractions, so that new vertices grow out of old ones.
    pub fn is_fractional(&self, surface: &Surface) -> bool {
        let is_dense = surface.mesh().triangles.len() >= WHOLE_LEVELS_FROM && Clusters::suit(surface, self);
        if self.lod == Lod::Fixed { self.fractional_level.is_some() } else { !is_dense }
    }

    /// Every base triangle split evenly into patches of level 1.
    pub const fn even(subdivide: u32) -> Self {
        Self {
            lod: Lod::Fixed,
            subdivide,
            level: 1,
            fractional_level: None,
            distance_detail: 1.0,
            edge_pixels: TUNED_EDGE_PIXELS,
            ladder_distance: f64::INFINITY,
            max_triangles: None,
            cull: false,
        }
    }
}

/// A [`DetailRule`] applied to one surface and one viewpoint. Lengths are in the model's units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Detail {
    pub lod: Lod,
    pub subdivide: u32,
    /// With `--lod fixed`, the level of every edge.
    pub level: f32,
    /// With `--lod distance`, the level of an edge that is as long as it is far away.
    pub distance_detail: f64,
    pub(super) tuning: Tuning,
    pub is_fractional: bool,
    /// Whether levels are rounded to [`LEVEL_STEPS`].
    has_level_steps: bool,
    /// With `--lod screen`, every level is multiplied by this to keep within the triangle budget.
    pub(super) budget_factor: f32,
    pub eye: DVec3,
    /// No part of the surface is taken to be nearer to the eye than this.
    pub clearance: f64,
    /// The lowest and highest offsets between which the surface usually lies.
    pub shell: [f64; 2],
    /// Two distances at which `--technique auto` stops tessellating: the one that follows from the relief's size on
    /// screen, and the one that the user gave. The nearer one counts.
    pub ladder: [f64; 2],
    /// The furthest that the displacement moves any point.
    pub(super) reach: f64,
    /// As [`Viewpoint::pixel_width`] gives it.
    pixel_width: DVec2,
    /// As [`Surface::magnification`] gives it.
    magnification: f64,
    /// Edges that are shorter than this many of the shortest segments are not divided.
    undivided_segments: f64,
    /// Bounds on the relief that hold over the whole surface.
    pub(super) everywhere: EdgeRelief,
}

/// How much of the relief a vertex takes in.
#[derive(Clone, Copy)]
pub(super) struct VertexFilter {
    /// Relief that is narrower than this is left out.
    pub footprint: f64,
    /// The share of its offset by which the vertex is moved. It is under 1 where `--technique auto` fades out.
    pub moved_share: f64,
}

/// How many triangles the tessellator makes of a patch whose inner level is the highest of its edges' levels.
pub(crate) fn triangle_count(levels: [f32; 3], has_odd_spacing: bool) -> u64 {
    // Without SSE4, `ceil` is a call into the C library.
    let ceiling = |level: f32| level as u32 + u32::from((level as u32 as f32) < level);
    triangles_within(levels.map(|level| ceiling(level) | u32::from(has_odd_spacing)))
}

/// How many triangles fill a patch whose edges have these numbers of segments.
#[inline]
pub(super) fn triangles_within(segments: [u32; 3]) -> u64 {
    let [a, b, c] = segments.map(i64::from);
    let inner = a.max(b).max(c);
    // Rounding down makes the formula hold at level 1 too.
    (a + b + c + ((3 * inner * (inner - 2)) >> 1)) as u64
}

impl Detail {
    pub(super) fn new(surface: &Surface, rule: &DetailRule, viewpoint: &Viewpoint) -> Self {
        let shell @ [low, high] = surface.displacement.usual_offsets();
        let furthest = surface.offset_bounds().into_iter().fold(0.0, |reach, offset| offset.abs().max(reach));
        let is_fractional = rule.is_fractional(surface);
        let undivided_segments = if !surface.displacement.is_height_field() {
            UNDIVIDED_SEGMENTS / VECTOR_STRETCH
        } else if !is_fractional && surface.mesh().triangles.len() <= DENSE_MESH {
            1.0
        } else {
            UNDIVIDED_SEGMENTS
        };
        Self {
            lod: rule.lod,
            subdivide: rule.subdivide,
            level: rule.fractional_level.map_or(rule.level.into(), |level| level.min(MAX_ODD_LEVEL)) as f32,
            distance_detail: rule.distance_detail,
            tuning: Tuning { edge_pixels: rule.edge_pixels, has_silhouette: surface.mesh().is_solid },
            is_fractional,
            has_level_steps: Clusters::suit(surface, rule),
            budget_factor: 1.0,
            eye: viewpoint.eye,
            clearance: viewpoint.clearance(),
            shell,
            ladder: match surface.fallback_chain().fades {
                true => [(high - low) / (FLAT_PIXELS * viewpoint.pixel_width().x), rule.ladder_distance],
                false => [f64::INFINITY; 2],
            },
            reach: furthest + surface.displacement.sideways_reach(),
            pixel_width: viewpoint.pixel_width(),
            magnification: surface.magnification(),
            undivided_segments: undivided_segments
                / if surface.displacement.has_formula() { WALL_STRETCH } else { 1.0 },
            everywhere: EdgeRelief::everywhere(surface),
        }
    }

    /// The same detail with segments that are `factor` times as long.
    pub(super) fn coarsened(&self, factor: f64) -> Self {
        let level = (self.level / factor as f32).max(1.0);
        Self {
            level: if self.is_fractional { level } else { level.floor() },
            distance_detail: self.distance_detail / factor,
            tuning: Tuning { edge_pixels: self.tuning.edge_pixels * factor, ..self.tuning },
            ..self.clone()
        }
    }

    /// The level that an edge gets within the triangle budget, when it asks for `level`.
    pub(super) fn budgeted(&self, level: f32) -> f32 {
        let level = (level * self.budget_factor).max(1.0);
        if self.has_level_steps { (level * LEVEL_STEPS + 0.5) as u32 as f32 / LEVEL_STEPS } else { level }
    }

    /// A vertex's footprint is `x` times its distance from the eye, plus `y`. It depends on the vertex alone and
    /// changes smoothly, so that patches meet and nothing pops.
    pub fn vertex_filter(&self) -> DVec2 {
        match self.lod {
            Lod::Screen => self.pixel_width * self.tuning.footprint_pixels(),
            Lod::Distance => DVec2::X * 0.5 / self.distance_detail,
            Lod::Fixed => DVec2::ZERO,
        }
    }

    /// The width of the finest relief that the vertex at a surface point takes in.
    pub fn footprint(&self, surface_point: &SurfacePoint) -> f64 {
        self.filter_at(surface_point.position, surface_point.direction.normalize_or_zero()).footprint
    }

    /// The filter of the vertex at a point of the base surface. `up` is the unit direction of displacement there.
    #[inline]
    pub(super) fn filter_at(&self, position: DVec3, up: DVec3) -> VertexFilter {
        let distance = self.distance(position, up, self.shell);
        let moved_share = match self.ladder[0].min(self.ladder[1]) {
            f64::INFINITY => 1.0,
            flat_from => 1.0 - smoothstep(-BLEND, 0.0, (distance / flat_from).log2()),
        };
        VertexFilter { footprint: self.vertex_filter().dot(DVec2::new(distance, 1.0)), moved_share }
    }

    /// The distance from the eye to the nearest place that an offset from `low` to `high` can move a point to.
    #[inline]
    pub(super) fn distance(&self, position: DVec3, up: DVec3, [low, high]: [f64; 2]) -> f64 {
        let to_eye = self.eye - position;
        (to_eye - up * to_eye.dot(up).clamp(low, high)).length().max(self.clearance)
    }

    /// Edges that are shorter than this many pixels are not divided.
    pub(super) fn undivided_pixels(&self) -> f64 {
        self.undivided_segments * self.tuning.shortest_pixels()
    }

    /// Whether the edge between two points of the base is too short to divide wherever the relief takes it.
    pub(super) fn is_too_short_to_divide(&self, a: DVec3, b: DVec3) -> bool {
        let distance = self.eye.distance(0.5 * (a + b)) - self.reach;
        a.distance(b) * self.magnification
            <= self.undivided_pixels() * self.pixel_width.dot(DVec2::new(distance, 1.0))
    }

    /// How far a triangle may lie inside the unit sphere that its corners are on.
    pub(super) fn sphere_sag(&self) -> f64 {
        let longest = LONGEST_SPHERE_EDGE / f64::from(1 << self.subdivide);
        let furthest = self.eye.length() + 1.0;
        let segment = match self.lod {
            Lod::Screen => return self.tuning.tolerance_pixels() * self.pixel_width.x * furthest,
            Lod::Distance => (furthest / self.distance_detail).clamp(longest / MAX_ODD_LEVEL, longest),
            Lod::Fixed => longest / f64::from(self.level),
        };
        segment * segment / 2.0
    }

    /// An edge's level with `--lod fixed` or `distance`, which take no account of the relief.
    pub(super) fn even_level(&self, a: DVec3, b: DVec3) -> f32 {
        if self.lod == Lod::Fixed {
            return self.level;
        }
        // `glsl/raster/patch.tesc` picks these levels when drawing. This copy counts the triangles, and serves exports.
        let distance = self.eye.distance((a + b) / 2.0).max(self.clearance);
        (self.distance_detail * a.distance(b) / distance).clamp(1.0, MAX_ODD_LEVEL) as f32
    }
}
