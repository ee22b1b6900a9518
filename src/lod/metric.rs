//! The edge metric: how large an edge is on screen, and so which level it asks for, or whether it is split instead.

use std::sync::OnceLock;

use glam::{DVec3, Vec4};

use super::Detail;
use super::detail::VertexFilter;
use super::relief::{EdgeRelief, ReliefEstimator};
use super::tuning::{EARLY_SPLIT_LEVEL, LONG_EDGE, NEAR_LENGTHS, SPLIT_LEVEL, WALL_SLOPE, WALL_STRETCH};
use crate::asset::race_to_init;
use crate::camera::{Lens, Viewpoint};
use crate::math::{Ball, distance_to_segment};
use crate::mesh::NO_SEAM;
use crate::settings::Lod;
use crate::surface::source::Bends;
use crate::surface::{BaseSurface, Surface, SurfacePoint};

/// A sphere is gentle if its relief reaches less than this many radii. Its horizon then hides a third of it, but only
/// small patches can be culled there.
const GENTLE_REACH: f64 = 0.06;
/// On the far side of a sphere with gentle relief, an edge longer than this many radii is split if its level is
/// above [`BACK_SPLIT_LEVEL`].
const BACK_EDGE: f64 = 0.07;
const BACK_SPLIT_LEVEL: f32 = 3.0;

/// A vector map's slope counts up to this. A steeper one is the rim of a UV island, and no part of the surface.
const MAX_SLOPE: f64 = 16.0;
/// An edge counts as stretched by this share of the steepest slope near it, in case a spike lies between its ends. On
/// the built-in sculpt, 0.5 would take three times the triangles, for an error of 0.3 pixels in place of 0.6.
const SLOPE_SHARE: f64 = 0.12;
/// However much a vector map bends an edge toward the eye, this share of its distance is taken to remain.
const MIN_DISTANCE_SHARE: f64 = 0.3;

/// Balls of this many edge lengths round the middles of a triangle's edges cover the triangle, with room for a curved base.
const BALL_LENGTHS: f64 = 0.75;

/// Barycentric weights stay exact in `f32` for this many halvings.
const MAX_DEPTH: u8 = 23;

pub(super) struct PatchCorner {
    pub surface_point: SurfacePoint,
    /// The direction of displacement, of unit length.
    pub up: DVec3,
    /// The displacement along `up`. It is 0 in the LOD modes that ignore the relief.
    pub offset: f64,
    /// The displaced position, under a vector map. For a height field, `offset` already tells it.
    pub displaced: Option<DVec3>,
    /// A vector map's tangent, which all edges at this corner need.
    pub tangent: Option<DVec3>,
    /// Subdivision depth: 0 for a base vertex, else one more than the deeper end of its parent edge.
    depth: u8,
    /// Whether it lies on a UV seam or a border between materials.
    pub on_seam: bool,
}

impl PatchCorner {
    /// `footprint` gives the width of the filter at a position with an `up`. Without it the corner is not displaced.
    pub fn new(
        surface: &Surface,
        surface_point: SurfacePoint,
        depth: u8,
        footprint: Option<&impl Fn(DVec3, DVec3) -> f64>,
    ) -> Self {
        let on_seam = surface.mesh().owners_of(surface_point.triangle).is_some_and(|owners| {
            let on = |k: usize| match surface_point.weights[k] {
                0.0 => owners[k].edge[0] != NO_SEAM,
                weight => weight == 1.0 && owners[k].corner != NO_SEAM,
            };
            (0..3).any(on)
        });
        let up = surface.base.up(&surface_point);
        let displacement = &surface.displacement;
        let (offset, displaced) = match footprint.map(|footprint| footprint(surface_point.position, up)) {
            Some(footprint) if displacement.is_height_field() => {
                (displacement.offset_at(&surface_point, footprint), None)
            }
            Some(footprint) => {
                let vector = displacement.vector(&surface_point, footprint);
                (vector.dot(up), Some(surface_point.position + vector))
            }
            None => (0.0, None),
        };
        let tangent =
            displaced.and(displacement.sole_vector_map()).and_then(|map| map.tangent(&surface_point));
        Self { surface_point, up, offset, displaced, tangent, depth, on_seam }
    }
}

/// What the metric knows of an edge without a viewpoint. The tables of a mesh's clusters are made from this.
pub(super) struct EdgeShape {
    /// A ball round the displaced edge. The balls of a triangle's three edges hold all its surface.
    pub ball: Ball,
    /// The mean direction of displacement, of unit length.
    pub up: DVec3,
    /// The edge's length, as the displacement stretches it.
    pub length: f64,
    pub bends: Bends,
    /// The level above which its relief calls for a split.
    pub split_level: f32,
}

pub(super) struct PatchEdge {
    /// The level that it asks for, which may be more than the tessellator can give.
    pub level: f32,
    pub is_split: bool,
    /// The edge's length on the base surface.
    pub length: f64,
    pub relief: EdgeRelief,
    /// Made by the first triangle that splits it, and reused by the one on its other side. Base triangles share no
    /// `PatchEdge`, so each makes the same halves for itself.
    halves: OnceLock<Box<EdgeHalves>>,
}

pub(super) struct EdgeHalves {
    pub middle: PatchCorner,
    /// The half at the end that [`in_order`] puts first, and then the other.
    edges: [PatchEdge; 2],
}

impl EdgeHalves {
    /// The half at `a`, then the half at `b`.
    pub fn at(&self, a: &PatchCorner, b: &PatchCorner) -> [&PatchEdge; 2] {
        let [first, second] = &self.edges;
        if in_order(a, b) { [first, second] } else { [second, first] }
    }
}

/// Orders an edge's ends by position, so that the triangles on both sides of it do the same arithmetic.
fn in_order(a: &PatchCorner, b: &PatchCorner) -> bool {
    a.surface_point.position.to_array() < b.surface_point.position.to_array()
}

/// The level above which the relief around an edge calls for a split.
fn split_level(relief: &EdgeRelief) -> f32 {
    if relief.is_mixed { EARLY_SPLIT_LEVEL } else { SPLIT_LEVEL }
}

/// Makes the corners and edges of one view.
pub(super) struct EdgeMetric<'a> {
    pub surface: &'a Surface,
    relief: &'a ReliefEstimator<'a>,
    pub detail: &'a Detail,
    pub viewpoint: &'a Viewpoint,
    /// The model's scale, if it is the same along every axis.
    even_scale: Option<f64>,
    /// The cosine of the angle between the view's axis and the picture's corners.
    pub corner_cosine: f64,
}

impl<'a> EdgeMetric<'a> {
    pub fn new(relief: &'a ReliefEstimator, detail: &'a Detail, viewpoint: &'a Viewpoint) -> Self {
        let scale = viewpoint.scale;
        Self {
            surface: relief.surface,
            relief,
            detail,
            viewpoint,
            even_scale: (scale == DVec3::splat(scale.x)).then_some(scale.x),
            corner_cosine: viewpoint.half_view().extend(1.0).length_recip(),
        }
    }

    pub fn corner(&self, surface_point: SurfacePoint, depth: u8) -> PatchCorner {
        let footprint = |position, up| self.detail.filter_at(position, up).footprint;
        let needs_relief = self.detail.lod == Lod::Screen;
        PatchCorner::new(self.surface, surface_point, depth, needs_relief.then_some(&footprint))
    }

    pub fn edge(&self, a: &PatchCorner, b: &PatchCorner) -> PatchEdge {
        let (a, b) = if in_order(a, b) { (a, b) } else { (b, a) };
        let [from, to] = [a.surface_point.position, b.surface_point.position];
        let length = from.distance(to);
        let level = match self.detail.lod {
            Lod::Fixed | Lod::Distance => self.detail.even_level(from, to),
            Lod::Screen if self.detail.is_too_short_to_divide(from, to) => 1.0,
            Lod::Screen => return self.edge_on_screen(a, b, length),
        };
        PatchEdge { level, is_split: false, length, relief: self.detail.everywhere, halves: OnceLock::new() }
    }

    /// An edge whose level was looked up in a table.
    pub fn edge_at_level(&self, a: &PatchCorner, b: &PatchCorner, level: f32) -> PatchEdge {
        PatchEdge { level, is_split: false, ..self.edge(a, b) }
    }

    /// The halves of `edge`, whose ends are `a` and `b`.
    pub fn halves<'e>(&self, edge: &'e PatchEdge, a: &PatchCorner, b: &PatchCorner) -> &'e EdgeHalves {
        race_to_init(&edge.halves, || {
            let (a, b) = if in_order(a, b) { (a, b) } else { (b, a) };
            let middle = self.corner(
                self.surface.base.midpoint(&a.surface_point, &b.surface_point),
                a.depth.max(b.depth) + 1,
            );
            Box::new(EdgeHalves { edges: [self.edge(a, &middle), self.edge(&middle, b)], middle })
        })
        .as_ref()
    }

    /// Measures an edge with all of its relief, whatever the viewpoint.
    pub fn shape(&self, a: &PatchCorner, b: &PatchCorner) -> EdgeShape {
        let (a, b) = if in_order(a, b) { (a, b) } else { (b, a) };
        let length = a.surface_point.position.distance(b.surface_point.position);
        let unfiltered = VertexFilter { footprint: 0.0, moved_share: 1.0 };
        let (relief, bends) = self.relief.around(a, b, length, unfiltered);
        let [from, to] =
            [a, b].map(|end| end.displaced.unwrap_or(end.surface_point.position + end.up * end.offset));
        let stray = if a.displaced.is_some() {
            relief.stray
        } else {
            let [low, high] = relief.offsets(1.0);
            let swing = a.up.distance(b.up) * low.abs().max(high.abs());
            high - low + swing + self.surface.displacement.sideways_reach()
        };
        let radius = BALL_LENGTHS * length.max(from.distance(to)) + stray;
        EdgeShape {
            ball: Ball { centre: from.midpoint(to), radius },
            up: (a.up + b.up).normalize_or_zero(),
            length: length * self.stretch(a, b, &relief, length),
            bends,
            split_level: split_level(&relief),
        }
    }

    /// How many times longer the displacement makes an edge.
    fn stretch(&self, a: &PatchCorner, b: &PatchCorner, relief: &EdgeRelief, length: f64) -> f64 {
        let Some((from, to)) = a.displaced.zip(b.displaced) else {
            let has_wall = relief.slope > WALL_SLOPE && self.surface.displacement.has_formula();
            return self.surface.magnification() * if has_wall { WALL_STRETCH } else { 1.0 };
        };
        (from.distance(to) / length).max(SLOPE_SHARE * relief.slope.min(MAX_SLOPE)).max(1.0)
    }

    /// The length in the world of a unit vector in model space.
    fn scale_along(&self, direction: DVec3) -> f64 {
        let scale = self.viewpoint.scale;
        self.even_scale.unwrap_or_else(|| (scale * direction).length().max(scale.min_element()))
    }

    /// The width of a pixel in the world, at a point that lies `distance` from the eye. `to_eye` is of unit length.
    fn pixel_width(&self, distance: f64, to_eye: DVec3) -> f64 {
        let viewpoint = self.viewpoint;
        match viewpoint.lens {
            // Pixels are sized by depth, which toward the picture's corners is less than distance.
            Lens::Perspective(half) => {
                let cosine = viewpoint.view_from_model.row(2).dot(to_eye);
                let cosine = cosine.max(self.corner_cosine * self.scale_along(to_eye));
                2.0 * half.y / f64::from(viewpoint.size[1]) * distance * cosine
            }
            Lens::Parallel(_) => viewpoint.width_at(0.0),
        }
    }

    /// The point of an edge on the base surface that is nearest to the eye, and the direction of displacement there.
    fn nearest_on_base(&self, a: &PatchCorner, b: &PatchCorner, length: f64) -> (DVec3, DVec3) {
        let [from, to] = [&a.surface_point, &b.surface_point];
        match (self.detail.eye - from.position).dot(to.position - from.position) {
            ..=0.0 => (from.position, a.up),
            ahead if ahead >= length * length => (to.position, b.up),
            ahead => {
                let between = self.surface.base.lift(from.toward(to, ahead / (length * length)));
                (between.position, self.surface.base.up(&between))
            }
        }
    }

    /// An edge under `--lod screen`. It is judged at its nearest point, where its error looks largest.
    fn edge_on_screen(&self, a: &PatchCorner, b: &PatchCorner, length: f64) -> PatchEdge {
        let Self { surface, detail, viewpoint, .. } = self;
        let (nearest, up) = self.nearest_on_base(a, b, length);
        let (relief, bends) = self.relief.around(a, b, length, detail.filter_at(nearest, up));
        let (distance, to_eye) = match a.displaced.zip(b.displaced) {
            None => (detail.distance(nearest, up, surface.as_drawn(relief.ends)), detail.eye - nearest),
            Some((from, to)) => {
                let to_chord = distance_to_segment(detail.eye, [from, to]);
                let to_surface = (to_chord - f64::from(bends[0])).max(MIN_DISTANCE_SHARE * to_chord);
                (to_surface.max(detail.clearance), detail.eye - from.midpoint(to))
            }
        };
        let to_eye = to_eye.normalize_or_zero();
        let facing = to_eye.dot(up);

        // These are lengths in the world, where the model's scale may be uneven.
        let pixel = self.pixel_width(distance, to_eye);
        let along = b.surface_point.position - a.surface_point.position;
        let span = self.even_scale.map_or_else(|| (viewpoint.scale * along).length(), |scale| scale * length);
        let pixels = span * self.stretch(a, b, &relief, length) / pixel;
        let gain = f64::from(detail.tuning.silhouette_gain(Vec4::splat(facing as f32)).x);
        let level = detail.tuning.level(&bends, pixels, (1.0 - gain) * pixel / self.scale_along(up));

        let is_gentle_sphere = surface.base.planet_radius().is_some() && detail.reach < GENTLE_REACH;
        let split_level = if facing < 0.0 && is_gentle_sphere && length > BACK_EDGE {
            BACK_SPLIT_LEVEL
        } else if distance < NEAR_LENGTHS * length || length > LONG_EDGE * surface.mesh().bounds.radius {
            EARLY_SPLIT_LEVEL
        } else {
            split_level(&relief)
        };
        let is_split = level > split_level && a.depth.max(b.depth) < MAX_DEPTH;
        PatchEdge { level, is_split, length, relief, halves: OnceLock::new() }
    }
}
