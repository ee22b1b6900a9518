//! Casts rays at a model's own triangles, to find what lies across a hole or behind a wall.

use glam::{DVec3, Vec3};
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};

use super::AabbTree;
use crate::math::doubled_area;
use crate::mesh::BaseMesh;

/// A ray gives up after testing this many triangles. In a fan of long thin ones, each ray would otherwise test them all.
const MAX_TESTS: u32 = 2048;

pub(crate) struct RayCaster {
    triangles: Vec<[Vec3; 3]>,
    tree: Bvh2,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Pierced {
    pub triangle: usize,
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// The barycentric weights of that point.
    pub weights: DVec3,
}

impl Pierced {
    /// Tests one triangle, from either side.
    pub fn of(triangle: usize, corners: [DVec3; 3], start: DVec3, direction: DVec3) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner - start);
        let sides =
            DVec3::new(direction.dot(b.cross(c)), direction.dot(c.cross(a)), direction.dot(a.cross(b)));
        let weights = sides / sides.element_sum();
        let distance = a.dot(b.cross(c)) / sides.element_sum();
        (weights.cmpge(DVec3::ZERO).all() && distance > 0.0).then_some(Self { triangle, distance, weights })
    }
}

impl RayCaster {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let boxes = triangles.iter().map(|&[a, b, c]| [a.min(b).min(c), a.max(b).max(c)]);
        Self { tree: AabbTree::new(boxes).into_nodes(), triangles }
    }

    pub fn of(mesh: &BaseMesh) -> Self {
        let corners = |triangle| mesh.vertices_of(triangle).map(|vertex| vertex.position);
        Self::new((0..mesh.triangles.len()).map(corners).collect())
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(DVec3::from)
    }

    /// The first triangle that a ray through the air meets from the front.
    pub fn through_air(&self, start: DVec3, direction: DVec3) -> Option<Pierced> {
        self.first(start, direction, -1.0)
    }

    /// The first triangle that a ray through the material meets from behind.
    pub fn through_material(&self, start: DVec3, direction: DVec3) -> Option<Pierced> {
        self.first(start, direction, 1.0)
    }

    /// Only triangles that face along the ray times `side` count, so a ray never meets the one that it starts from.
    fn first(&self, start: DVec3, direction: DVec3, side: f64) -> Option<Pierced> {
        // Adding zero turns −0 into 0. With a direction of −0 along any axis, the tree would miss every triangle.
        let ray = Ray::new_inf(start.as_vec3a(), direction.as_vec3a() + 0.0);
        let mut nearest: Option<Pierced> = None;
        let mut tests = 0;
        self.tree.ray_traverse(ray, &mut RayHit::none(), |_, leaf| {
            tests += 1;
            if tests > MAX_TESTS {
                // A hit at no distance ends the search.
                return 0.0;
            }
            let triangle = self.tree.primitive_indices[leaf] as usize;
            let corners = self.corners(triangle);
            let hit = Pierced::of(triangle, corners, start, direction).filter(|hit| {
                side * doubled_area(corners).dot(direction) > 0.0
                    && nearest.is_none_or(|nearest| hit.distance < nearest.distance)
            });
            nearest = hit.or(nearest);
            hit.map_or(f32::INFINITY, |hit| hit.distance as f32)
        });
        nearest.filter(|_| tests <= MAX_TESTS)
    }
}
