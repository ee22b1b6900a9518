//! A point of the base surface: the twin of `glsl/surface/site.glsl`.

use glam::{DVec2, DVec3};

use crate::mesh::BaseMesh;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    pub triangle: usize,
    /// Barycentric weights in the base triangle.
    pub weights: DVec3,
    pub position: DVec3,
    /// Along which height displaces it. It is of unit length only on an analytic base.
    pub direction: DVec3,
    pub uv: DVec2,
}

impl Site {
    /// On the flat triangle.
    pub fn in_triangle(mesh: &BaseMesh, triangle: usize, weights: DVec3) -> Self {
        let mut site = Self { triangle, weights, ..Self::default() };
        for (vertex, weight) in mesh.vertices_of(triangle).into_iter().zip(weights.to_array()) {
            site.position += weight * vertex.position.as_dvec3();
            site.direction += weight * vertex.direction.as_dvec3();
            site.uv += weight * vertex.uv().as_dvec2();
        }
        site
    }

    /// On the straight line to another site of its triangle. Halfway, swapping the two gives the same bits.
    #[inline]
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let rest = 1.0 - share;
        Self {
            triangle: self.triangle,
            weights: self.weights * rest + other.weights * share,
            position: self.position * rest + other.position * share,
            direction: self.direction * rest + other.direction * share,
            uv: self.uv * rest + other.uv * share,
        }
    }
}
