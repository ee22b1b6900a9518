//! The displaced surface at one moment, computed on the CPU with no OpenGL.
//!
//! A [`Surface`] is a base, which `base/` describes, and a [`Displacement`], which moves each point of the base. The
//! displacement is a stack of the layers in `layer/`. Each takes its height from one of the kinds in `source/`, and lays
//! its maps on the base by one of the kinds in `projection/`.
//! The shaders compute the same surface in the folders of the same names under `glsl/`. Each file names its twin there,
//! and tests check that the two agree.

pub(crate) mod base;
mod cut_outs;
mod displacement;
mod layer;
mod mapping;
mod margins;
mod nearest;
mod probe;
pub(crate) mod projection;
mod roughness;
mod sampler;
mod seam;
pub(crate) mod source;
mod surface_point;
pub(crate) mod technique;

use glam::{DVec2, DVec3};

use crate::asset::Shared;
use crate::asset::material::Materials;
use crate::math::{Ball, LANES};
use crate::mesh::BaseMesh;
use crate::settings::Technique;
pub(crate) use base::{Base, BaseSurface, MapOrigin};
pub(crate) use displacement::Displacement;
pub(crate) use layer::{Layer, WeightedLayer};
pub(crate) use mapping::{TextureMapping, Tiling};
pub(crate) use nearest::{Nearest, TangentFrame};
pub(crate) use probe::Probe;
pub(crate) use projection::{MapProjection, ProjectedPoint, Projection, RepeatSize};
use source::MapSource;
pub(crate) use surface_point::SurfacePoint;
use technique::FallbackChain;

/// Detail is judged by lengths on the base until displacement makes the surface this many times as large.
const USUAL_SWELL: f64 = 2.0;

/// Within the bounds of a surface with overhangs, the surface is assumed to be this near, in radii.
const OVERHANG_CLEARANCE: f64 = 0.01;

/// Where the normals that shade the relief come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReliefNormals {
    /// Its slopes are added to the base's smooth normals, which hides the base's facets.
    OnSmoothBase,
    /// The relief was baked to make up for the facets, so the displaced surface's own normals are right.
    Geometric,
    /// The same, but a normal map that was baked with it shows all its slopes.
    FromNormalMap,
}

/// A base with its displacement. It is cheap to clone and to compare, so it serves as a cache key.
#[derive(Clone, PartialEq)]
pub(crate) struct Surface {
    pub base: Shared<Base>,
    pub displacement: Displacement,
    /// How the materials' maps lie on the base.
    pub mapping: TextureMapping,
    pub technique: Technique,
    /// From model space to world space, after displacement.
    pub scale: DVec3,
    /// The materials, if any of them cuts the surface out.
    pub cut_outs: Option<Shared<Materials>>,
    /// If a picture shows the surface as a block with walls, the offset of the block's flat underside.
    pub underside: Option<f64>,
    pub normals: ReliefNormals,
}

impl Surface {
    pub fn new(
        base: Shared<Base>,
        displacement: Displacement,
        mapping: TextureMapping,
        technique: Technique,
        scale: DVec3,
    ) -> Self {
        let normals = ReliefNormals::OnSmoothBase;
        let mut surface =
            Self { base, displacement, mapping, technique, scale, cut_outs: None, underside: None, normals };
        surface.displacement.fit_to(&surface.base);
        let exaggeration = surface.vertical_exaggeration();
        let offsets = surface.displacement.usual_offsets().map(|offset| offset * exaggeration);
        let swell = surface.base.bounds(offsets).radius / surface.mesh().bounds.radius;
        surface.displacement.magnification =
            if surface.fallback_chain().moves_vertices { f64::max(swell / USUAL_SWELL, 1.0) } else { 1.0 };
        surface
    }

    /// The factor by which footprints shrink. It is 1 unless the relief dwarfs its base. The whole base can then be
    /// smaller than a pixel, and detail that was judged by lengths on it would be filtered away to nothing.
    pub fn magnification(&self) -> f64 {
        self.displacement.magnification
    }

    pub fn mesh(&self) -> &BaseMesh {
        self.base.mesh()
    }

    /// Whether nothing shows through it, so that its back is never seen from outside.
    pub fn is_solid(&self) -> bool {
        self.mesh().is_solid && self.cut_outs.is_none()
    }

    /// The height map, if all the relief is one picture that is read at the UVs of flat triangles.
    pub fn map_on_flat_base(&self) -> Option<&MapSource> {
        let is_flat = self.base.traits().is_flat && self.mesh().owning_triangles.is_empty();
        self.displacement.sole_map().filter(|map| {
            let is_one_picture = map.has_one_picture() && !map.has_wrap_modes();
            is_flat && map.placed.mapping.reads_uvs() && is_one_picture && !map.bends_at_seams
        })
    }

    pub fn fallback_chain(&self) -> FallbackChain {
        FallbackChain::of(self.technique)
    }

    /// Whether pixels step along their rays to find the relief.
    pub fn marches_rays(&self) -> bool {
        self.fallback_chain().casts_rays() && self.fallback_chain().marches_rays
    }

    /// The truly displaced surface, whichever technique the picture uses.
    pub fn tessellated(&self) -> Self {
        let (base, displacement) = (self.base.clone(), self.displacement.clone());
        Self {
            cut_outs: self.cut_outs.clone(),
            underside: self.underside,
            normals: self.normals,
            ..Self::new(base, displacement, self.mapping, Technique::Tessellation, self.scale)
        }
    }

    /// The surface that the polygons follow, which is the bare base if the technique moves no vertices.
    pub fn geometry(&self) -> Self {
        if self.fallback_chain().moves_vertices { self.clone() } else { self.bare() }
    }

    /// The base without any relief.
    pub fn bare(&self) -> Self {
        let displacement = Displacement::new(Vec::new(), self.displacement.midlevel);
        Self { displacement, normals: ReliefNormals::OnSmoothBase, ..self.clone() }
    }

    /// The position of a point of the base once it is displaced.
    pub fn point(&self, point: &SurfacePoint, footprint: f64) -> DVec3 {
        point.position + self.displacement.vector(point, footprint)
    }

    /// The displaced positions of many points, with all their detail. They are about as exact as an `f32`, and several
    /// times as fast to find as by [`Self::point`].
    pub fn points(&self, points: &[SurfacePoint]) -> Vec<DVec3> {
        let mut positions = Vec::with_capacity(points.len());
        let mut lanes = [SurfacePoint::default(); LANES];
        for chunk in points.chunks(LANES) {
            let lanes = &mut lanes[..chunk.len()];
            lanes.copy_from_slice(chunk);
            self.displacement.displace(lanes);
            positions.extend(lanes.iter().map(|point| point.position));
        }
        positions
    }

    /// A point as the materials' maps see it.
    fn projected(&self, point: &SurfacePoint) -> ProjectedPoint {
        ProjectedPoint {
            direction: self.displacement.heading(point),
            ..ProjectedPoint::new(self.mesh(), point)
        }
    }

    /// A point's places in the materials' maps, each with its weight.
    pub fn weighted_places(&self, point: &SurfacePoint) -> [(DVec2, f64); 3] {
        self.mapping.projection.weighted_places(&self.mapping, self.projected(point))
    }

    /// One place in the materials' maps for an exported vertex. It runs on without a jump over the triangle round
    /// `middle`.
    pub fn unbroken_place(&self, point: &SurfacePoint, middle: &SurfacePoint) -> DVec2 {
        let point = ProjectedPoint::new(self.mesh(), point);
        self.mapping.projection.unbroken_place(&self.mapping, point, self.projected(middle))
    }

    /// The scale along the base alone. On a level base, the scale along its up axis changes only the relief, and is
    /// replaced by `upward`.
    fn scale_along_base(&self, upward: f64) -> DVec3 {
        let is_upward = self.base.level_up().unwrap_or_default().cmpne(DVec3::ZERO);
        DVec3::select(is_upward, DVec3::splat(upward), self.scale)
    }

    /// The length in the world that a length of 1 on the base comes to, on average.
    pub fn mean_scale(&self) -> f64 {
        let product = self.scale_along_base(1.0).element_product();
        if self.base.level_up().is_some() { product.sqrt() } else { product.cbrt() }
    }

    /// How many times more the scale stretches a level base's relief than the base itself. It is 1 on other bases.
    pub fn vertical_exaggeration(&self) -> f64 {
        self.base.level_up().map_or(1.0, |up| self.scale.dot(up) / self.mean_scale())
    }

    /// The longest length in the world that a displacement of length 1 can come to.
    pub fn displacement_scale(&self) -> f64 {
        match self.base.level_up() {
            Some(up) if self.displacement.is_height_field() => self.scale.dot(up),
            _ => self.scale.max_element(),
        }
    }

    /// The depth in the world of each layer that has any relief, from its lowest to its highest usual point.
    pub fn layer_depths(&self) -> impl Iterator<Item = f64> {
        let depths = self.displacement.layers().iter().map(|weighted| {
            let [low, high] = weighted.layer.extents().usual;
            (weighted.layer.amount * (high - low)).abs() * self.displacement_scale()
        });
        depths.filter(|&depth| depth > 0.0)
    }

    /// Where the world's origin lies in the coordinates of `--eye`, `--target` and exported meshes.
    pub fn world_offset(&self) -> DVec3 {
        self.mesh().offset * self.scale
    }

    /// Takes a ball round the surface from model space to world space.
    pub fn in_world(&self, ball: Ball) -> Ball {
        // The ball round a level base is nearly all width, so the scale of its relief is left out.
        Ball {
            centre: ball.centre * self.scale,
            radius: ball.radius * self.scale_along_base(0.0).max_element(),
        }
    }

    /// Bounds on the offset of every polygon.
    pub fn offset_bounds(&self) -> [f64; 2] {
        self.as_drawn(self.displacement.offset_bounds())
    }

    /// Widens bounds on the offset to hold polygons that are moved by only a part of it.
    #[inline]
    pub fn as_drawn(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        if self.fallback_chain().moves_fully() { [low, high] } else { [low.min(0.0), high.max(0.0)] }
    }

    /// A ball round the whole displaced surface.
    pub fn bounds(&self) -> Ball {
        self.ball_with(self.offset_bounds())
    }

    /// A ball round nearly all of the displaced surface, for framing it.
    pub fn usual_bounds(&self) -> Ball {
        self.ball_with(self.displacement.usual_offsets())
    }

    /// Widens a range of offsets to hold the walls.
    pub fn with_walls(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        [self.underside.map_or(low, |underside| underside.min(low)), high]
    }

    fn ball_with(&self, offsets: [f64; 2]) -> Ball {
        let Ball { centre, radius } = self.base.bounds(self.with_walls(offsets));
        let with_sideways = Ball { centre, radius: radius + self.displacement.sideways_reach() };
        // Under a vector map, a bound on the length of the whole vector may be the tighter one.
        let base = self.mesh().bounds;
        let by_length = Ball { radius: base.radius + self.displacement.furthest(), ..base };
        let is_tighter = !self.displacement.is_height_field() && by_length.radius < with_sideways.radius;
        if is_tighter { by_length } else { with_sideways }
    }

    /// On a planet whose points all move straight up or down, the least distance of any of them from the centre. It is
    /// negative if an offset turns the planet inside out.
    pub fn least_radius(&self) -> Option<f64> {
        let ground = self.base.planet_radius().filter(|_| self.displacement.is_height_field())?;
        Some(ground + self.offset_bounds()[0])
    }

    /// Whether each vertical line meets the surface just once, so that no mesh of it can fold or cross itself.
    pub fn is_graph(&self) -> bool {
        let is_terrain = self.base.level_up().is_some() && self.displacement.is_height_field();
        is_terrain || self.least_radius().is_some_and(|radius| radius > 0.0)
    }

    /// The distance from a position to the surface under it. It is negative below the surface, and wherever an overhang
    /// might lie above.
    pub fn altitude(&self, position: DVec3) -> f64 {
        let bounds = self.bounds();
        let outside = position.distance(bounds.centre) - bounds.radius;
        // An overhang may be anywhere.
        if !self.displacement.is_height_field() {
            return if outside > 0.0 {
                outside.max(OVERHANG_CLEARANCE * bounds.radius)
            } else {
                -OVERHANG_CLEARANCE * bounds.radius
            };
        }
        // From this far, a search for the surface point is not worth its time.
        if !self.base.traits().is_analytic && outside > bounds.radius {
            return outside;
        }
        let point = self.base.surface_point_under(position);
        let away = position - self.point(&point, 0.0);
        away.length().copysign(away.dot(point.direction))
    }
}
