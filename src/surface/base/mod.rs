//! The surfaces before displacement. Each kind is one file here and one of the same name in `glsl/base/`.
//!
//! Every kind has triangles, which become patches. A kind decides how a place in a triangle becomes a point of the
//! surface, how the surface curves there, and which default settings suit it. Code outside `surface/` asks a base
//! what it needs to know, and never which kind it is.

mod bicubic;
mod defaults;
mod plane;
mod polygons;
mod sphere;
mod torus;
mod triangles;

use enum_dispatch::enum_dispatch;
use glam::{DVec2, DVec3, Vec4};

use super::SurfacePoint;
use super::projection::{Projection, Triplanar, Uv};
use crate::math::Ball;
use crate::mesh::BaseMesh;
pub(crate) use bicubic::Bicubic;
pub(crate) use defaults::{BaseDefaults, MapOrigin};
pub(crate) use plane::Plane;
pub(crate) use polygons::Polygons;
pub(crate) use sphere::Sphere;
pub(crate) use torus::Torus;

#[enum_dispatch(BaseSurface)]
#[derive(Clone, Debug)]
pub(crate) enum Base {
    Sphere,
    Plane,
    Torus,
    Polygons,
    Bicubic,
}

/// Facts about a kind of base that let other code take shortcuts.
#[derive(Clone, Copy)]
pub(crate) struct BaseTraits {
    /// The path of its twin within `glsl/`.
    pub glsl_file: &'static str,
    /// Whether the triangles are the surface itself.
    pub is_flat: bool,
    /// Whether the surface has a closed form. Its directions are then of unit length, a point can move from one
    /// triangle to the next, and the surface point under any point in space is exact and quick to find.
    pub is_analytic: bool,
    /// Whether a point's direction is the surface's own unit normal, and not a blend of the vertices' directions.
    pub has_own_normals: bool,
    /// Whether evaluating a point takes its triangle and barycentric weights. If not, its position is enough.
    pub needs_weights: bool,
    /// Whether its outline is that of its bounding ball, from every side.
    pub fills_its_bounds: bool,
    /// Whether a map covers it at one known scale, with no seams or kept faces, so that texels can be read as
    /// elevations.
    pub has_map_scale: bool,
}

#[enum_dispatch]
pub(crate) trait BaseSurface {
    fn mesh(&self) -> &BaseMesh;

    fn traits(&self) -> BaseTraits;

    /// Puts a point that was blended from others onto the surface. Neighbouring triangles must get the same bits
    /// along their edge, where they have the same position and, in another order, the same weights.
    fn lift(&self, blended: SurfacePoint) -> SurfacePoint;

    /// The unit normal for shading.
    fn normal(&self, point: &SurfacePoint) -> DVec3;

    /// The unit vectors along u and up the maps, at right angles to a point's direction. The base must have UVs.
    fn tangents(&self, point: &SurfacePoint) -> [DVec3; 2] {
        triangles::tangents(self.mesh(), point)
    }

    /// The point that lies `by` away along two tangents, which turn counter-clockwise about the normal.
    fn moved(&self, point: &SurfacePoint, by: DVec2) -> SurfacePoint;

    /// The surface point that lies under a position in the air.
    fn surface_point_under(&self, position: DVec3) -> SurfacePoint;

    /// How far the surface may lie from a flat triangle whose longest edge joins these two points.
    fn sag(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64;

    /// A ball that holds the surface when it is moved along its directions by any offset in this range.
    fn bounds(&self, offsets: [f64; 2]) -> Ball;

    /// The sides of its bounding box.
    fn size(&self) -> DVec3;

    /// The sides of the box round what is left of it, if the holes in a map have cut parts away.
    fn cut_size(&self) -> DVec3 {
        self.size()
    }

    /// How deep relief can go before it comes out on the other side, where that is a risk worth a warning.
    fn thickness(&self) -> Option<f64> {
        self.mesh().is_solid.then(|| self.size().min_element())
    }

    /// For each triangle, whether the edge opposite each corner is open. It is empty unless walls can hang from
    /// those edges.
    fn rim(&self) -> &[[bool; 3]] {
        &[]
    }

    /// The direction that is up at every point, if the base is level.
    fn level_up(&self) -> Option<DVec3> {
        None
    }

    /// The radius of the ground, if the base is a planet round the origin: one that has a horizon, hides its own far
    /// side, and can hold an atmosphere.
    fn planet_radius(&self) -> Option<f64> {
        None
    }

    /// The lengths on the surface that one unit of its own u and one of its own v span, on average.
    fn uv_span(&self) -> DVec2 {
        DVec2::splat(self.mesh().length_of_uv_unit)
    }

    /// The projection by which a map that was made for this base lies on it.
    fn own_projection(&self) -> Projection {
        if self.mesh().has_uvs { Uv::of(self.mesh()).into() } else { Triplanar.into() }
    }

    /// The projection that best keeps the shape of a repeating pattern.
    fn pattern_projection(&self) -> Projection {
        self.own_projection()
    }

    fn defaults(&self) -> BaseDefaults {
        BaseDefaults::of_model(self.mesh())
    }

    /// The default depth of a height map that covers the base once.
    fn default_map_depth(&self, map: MapOrigin) -> f64 {
        map.depth_on_model(self.mesh())
    }

    /// What its GLSL file reads as `frame.base_parameters`.
    fn shader_parameters(&self) -> Vec4 {
        Vec4::ZERO
    }
}

impl Base {
    #[inline]
    pub fn surface_point(&self, triangle: usize, weights: DVec3) -> SurfacePoint {
        self.lift(SurfacePoint::in_triangle(self.mesh(), triangle, weights))
    }

    /// The point halfway between two points of one triangle. Swapping them gives the same bits.
    #[inline]
    pub fn midpoint(&self, a: &SurfacePoint, b: &SurfacePoint) -> SurfacePoint {
        self.lift(a.toward(b, 0.5))
    }

    /// Whether `--solid` can give it walls and an underside, and a map's holes can cut it.
    pub fn has_rim(&self) -> bool {
        !self.rim().is_empty()
    }

    /// The angle by which the horizon lies below the level, seen from a position in model space.
    pub fn horizon_dip(&self, position: DVec3) -> f64 {
        self.planet_radius().map_or(0.0, |radius| (radius / position.length()).min(1.0).acos())
    }

    /// Whether a displaced position has passed through the centre of a planet. `outward` is the direction of the
    /// point that it came from.
    pub fn is_past_centre(&self, displaced: DVec3, outward: DVec3) -> bool {
        self.planet_radius().is_some() && displaced.dot(outward) < 0.0
    }

    /// A point on an edge or a corner as the owning triangle has it, so that all triangles that meet there get the same
    /// bits. A point inside its triangle is returned as it is.
    #[inline]
    pub fn shared(&self, point: &SurfacePoint) -> SurfacePoint {
        if point.weights.min_element() > 0.0 && point.weights.max_element() < 1.0 {
            return *point;
        }
        self.in_other_triangle(point, self.mesh().in_owning_triangle(point.triangle, point.weights))
    }

    /// The ends of an edge, both in the triangle that owns it. Only an edge along a base edge can have an owner.
    pub fn shared_edge(&self, [a, b]: [&SurfacePoint; 2]) -> Option<[SurfacePoint; 2]> {
        let mesh = Some(self.mesh()).filter(|mesh| !mesh.owning_triangles.is_empty())?;
        let k = (0..3).find(|&k| a.weights[k] == 0.0 && b.weights[k] == 0.0)?;
        Some(
            [a, b]
                .map(|end| self.in_other_triangle(end, mesh.in_owner_of_edge(end.triangle, k, end.weights))),
        )
    }

    fn in_other_triangle(&self, point: &SurfacePoint, (triangle, weights): (usize, DVec3)) -> SurfacePoint {
        let flat = SurfacePoint::in_triangle(self.mesh(), triangle, weights);
        self.lift(SurfacePoint { position: point.position, ..flat })
    }

    /// Which way is up at a point: its direction, of unit length.
    #[inline]
    pub fn up(&self, point: &SurfacePoint) -> DVec3 {
        if self.traits().is_analytic { point.direction } else { point.direction.normalize_or_zero() }
    }
}

/// A step along two tangents of a unit normal.
fn tangent_step(normal: DVec3, by: DVec2) -> DVec3 {
    let (across, down) = normal.any_orthonormal_pair();
    across * by.x + down * by.y
}
