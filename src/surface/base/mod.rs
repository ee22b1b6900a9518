//! The surfaces before displacement. Each kind is one file here and one of the same name in `glsl/base/`.
//!
//! Every kind has triangles, which become patches. What it owns is how a place in a triangle becomes a point of
//! the surface, and how the surface curves there. Nothing outside this folder asks which kind it has.

mod plane;
mod polygons;
mod sphere;
mod torus;
mod triangles;

use enum_dispatch::enum_dispatch;
use glam::{DVec2, DVec3, Vec4};

use super::Site;
use crate::math::Ball;
use crate::mesh::BaseMesh;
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
}

/// What users take a base for, which decides the automatic settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Globe,
    /// It lies level, and all its depth is relief.
    Ground,
    Model,
}

/// The shortcuts that a kind allows.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    /// Of its file in `glsl/base/`.
    pub name: &'static str,
    pub subject: Subject,
    /// Where the default camera stands.
    pub toward_eye: DVec3,
    /// The triangles are the surface itself.
    pub is_flat: bool,
    /// It has a closed form: directions are of unit length, a site can move from one triangle to the next, and
    /// the site under any point is exact and quick to find.
    pub is_analytic: bool,
    /// A site is its position alone, and the ball under the relief hides what lies behind it.
    pub is_unit_sphere: bool,
}

#[enum_dispatch]
pub(crate) trait BaseSurface {
    fn mesh(&self) -> &BaseMesh;

    fn traits(&self) -> Traits;

    /// Puts a site that was blended from others onto the surface. Neighbours must get the same bits along their
    /// edge, where they have the same position and, in another order, the same weights.
    fn lift(&self, blended: Site) -> Site;

    /// The unit normal for shading.
    fn normal(&self, site: &Site) -> DVec3;

    /// A site some lengths away along two tangents, which turn counter-clockwise about the normal.
    fn moved(&self, site: &Site, by: DVec2) -> Site;

    /// The site that lies under a point in the air.
    fn site_under(&self, point: DVec3) -> Site;

    /// How far the surface may lie from a flat triangle whose longest edge joins these sites.
    fn sag(&self, a: &Site, b: &Site) -> f64;

    /// A ball round the surface, moved along its directions by any offset in this range.
    fn bounds(&self, offsets: [f64; 2]) -> Ball;

    /// The sides of the box round it.
    fn size(&self) -> DVec3;

    /// What its GLSL file reads as `frame.base_parameters`.
    fn shader_parameters(&self) -> Vec4;
}

impl Base {
    pub fn site(&self, triangle: usize, weights: DVec3) -> Site {
        self.lift(Site::in_triangle(self.mesh(), triangle, weights))
    }

    /// Of two sites in one triangle. Swapping them gives the same bits.
    #[inline]
    pub fn midpoint(&self, a: &Site, b: &Site) -> Site {
        self.lift(a.toward(b, 0.5))
    }

    /// A site's direction, of unit length.
    #[inline]
    pub fn up(&self, site: &Site) -> DVec3 {
        if self.traits().is_analytic { site.direction } else { site.direction.normalize_or_zero() }
    }
}

/// A step along two tangents of a unit normal.
fn tangent_step(normal: DVec3, by: DVec2) -> DVec3 {
    let (across, down) = normal.any_orthonormal_pair();
    across * by.x + down * by.y
}
