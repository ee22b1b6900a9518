//! A rectangle at y = 0.

use glam::{DVec2, DVec3, Vec3, Vec4, vec3};

use super::{BaseSurface, Subject, Traits, triangles};
use crate::math::Ball;
use crate::mesh::{BaseMesh, Vertex};
use crate::surface::Site;

#[derive(Clone, Debug)]
pub(crate) struct Plane(BaseMesh);

impl Plane {
    /// Its longer side spans −1..1. `aspect` is its width over its depth.
    pub fn new(aspect: f32) -> Self {
        let half = vec3(aspect.min(1.0), 0.0, aspect.recip().min(1.0));
        let corner = |(u, v): (f32, f32)| Vertex {
            position: half * vec3(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0),
            u,
            direction: Vec3::Y,
            v,
            normal: Vec3::Y,
            density: 0.5 / (half.x * half.z).sqrt(),
            tangent: Vec3::X,
            signed_material: 1.0,
        };
        let vertices = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)].map(corner).to_vec();
        let mesh = BaseMesh::seamless(vertices, vec![[0, 1, 2], [0, 2, 3]], half.length().into());
        Self(BaseMesh { has_uvs: true, ..mesh })
    }
}

impl BaseSurface for Plane {
    fn mesh(&self) -> &BaseMesh {
        &self.0
    }

    fn traits(&self) -> Traits {
        Traits {
            name: "plane",
            subject: Subject::Ground,
            toward_eye: DVec3::new(0.0, 0.64, 0.77),
            is_flat: true,
            is_analytic: true,
            is_unit_sphere: false,
            has_own_normals: true,
        }
    }

    fn lift(&self, blended: Site) -> Site {
        blended
    }

    fn normal(&self, _: &Site) -> DVec3 {
        DVec3::Y
    }

    fn moved(&self, site: &Site, by: DVec2) -> Site {
        triangles::moved(&self.0, site, by, f64::NEG_INFINITY)
    }

    fn site_under(&self, point: DVec3) -> Site {
        triangles::site_under(&self.0, point)
    }

    fn sag(&self, _: &Site, _: &Site) -> f64 {
        0.0
    }

    fn bounds(&self, [low, high]: [f64; 2]) -> Ball {
        Ball { centre: DVec3::Y * (low + high) / 2.0, radius: self.0.bounds.radius.hypot((high - low) / 2.0) }
    }

    fn size(&self) -> DVec3 {
        triangles::size(&self.0)
    }

    /// Its far corner.
    fn shader_parameters(&self) -> Vec4 {
        self.0.vertices[0].position.abs().extend(0.0)
    }
}
