//! A bounding volume hierarchy over triangles.
//!
//! The hierarchy is built as a binary tree, which is quick and is all that a search for neighbours needs. For rays
//! the same tree is collapsed to eight children a node. That takes three times as long as building it, and rays are
//! then about one and a half times as fast.

use std::borrow::Cow;

use glam::{DVec3, Vec3};
use multiversion::multiversion;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::triangle::Triangle;

use crate::math::{blend, doubled_area, nearest_weights};
use crate::mesh::search::AabbTree;

pub(crate) struct TriangleTree<'a> {
    triangles: Cow<'a, [[Vec3; 3]]>,
    boxes: AabbTree,
}

/// A [`TriangleTree`] in the form that rays traverse.
pub(crate) struct RayTree {
    nodes: CwBvh,
    /// In the order of the tree's leaves, and relative to `origin`.
    triangles: Vec<Triangle>,
    origin: DVec3,
}

/// The points `start + t * direction`, for `t` from 0 to `reach`. The direction need not be of unit length.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub start: DVec3,
    pub direction: DVec3,
    pub reach: f64,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct RayHit {
    /// The triangle's index in the list that the tree was built from.
    pub triangle: u32,
    /// The barycentric weights of the point in that triangle.
    pub weights: Vec3,
    pub point: DVec3,
    /// The triangle's unit normal, on the side from which it winds counter-clockwise.
    pub normal: DVec3,
}

fn bounds(&[a, b, c]: &[Vec3; 3]) -> [Vec3; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

impl<'a> TriangleTree<'a> {
    pub fn new(triangles: impl Into<Cow<'a, [[Vec3; 3]]>>) -> Self {
        let triangles = triangles.into();
        Self { boxes: AabbTree::new(triangles.iter().map(bounds)), triangles }
    }

    pub fn triangles(&self) -> &[[Vec3; 3]] {
        &self.triangles
    }

    /// The triangles' indices, in an order that keeps neighbours together.
    pub fn order(&self) -> &[u32] {
        self.boxes.order()
    }

    /// Whether `is_wanted` holds for any triangle whose box meets that of this one, itself included. The search ends at
    /// the first.
    pub fn any_near(&self, triangle: usize, is_wanted: impl FnMut(usize) -> bool) -> bool {
        self.any_in(bounds(&self.triangles[triangle]), is_wanted)
    }

    /// The same for any box, given by its lowest and highest corner.
    pub fn any_in(&self, corners: [Vec3; 2], is_wanted: impl FnMut(usize) -> bool) -> bool {
        self.boxes.any(corners, is_wanted)
    }

    /// The nearest triangle within `reach` that `accepts` allows, the weights of its nearest point, and the distance.
    pub fn nearest(
        &self,
        point: DVec3,
        mut reach: f64,
        accepts: impl Fn(usize) -> bool,
    ) -> Option<(usize, DVec3, f64)> {
        let mut nearest = None;
        self.boxes.visit_near(point.as_vec3(), reach as f32, |triangle| {
            let corners = self.triangles[triangle].map(|corner| corner.as_dvec3() - point);
            let weights = nearest_weights(corners);
            let distance = blend(corners, weights).length();
            if distance < reach && accepts(triangle) {
                reach = distance;
                nearest = Some((triangle, weights, distance));
            }
            reach as f32
        });
        nearest
    }

    /// Makes the tree ready for rays. The triangles' corners are taken as relative to `origin`, a point of model space.
    /// Coordinates in `f32` are most precise near that point, so it should be where detail matters most.
    pub fn for_rays(&self, origin: DVec3) -> RayTree {
        self.collapsed(origin, true)
    }

    /// Like [`Self::for_rays`], in half the time. It leaves each node's children unsorted, which slows only the search for a
    /// long ray's first hit.
    pub fn for_short_rays(&self, origin: DVec3) -> RayTree {
        self.collapsed(origin, false)
    }

    fn collapsed(&self, origin: DVec3, sorts_children: bool) -> RayTree {
        let nodes = bvh2_to_cwbvh(self.boxes.nodes(), 1, sorts_children, false);
        let leaf = |&index: &u32| {
            let [v0, v1, v2] = self.triangles[index as usize].map(Into::into);
            Triangle { v0, v1, v2 }
        };
        RayTree { triangles: nodes.primitive_indices.iter().map(leaf).collect(), nodes, origin }
    }
}

impl RayTree {
    /// The nearest hit for which `blocks` holds. No ray slips between two triangles that share an edge.
    pub fn first_hit(&self, ray: Ray, blocks: impl Fn(&RayHit) -> bool) -> Option<RayHit> {
        nearest_hit(self, self.rounded(ray), watertight_distance, blocks)
    }

    /// Among the triangles that a ray meets from behind, the hit that is nearest to the point `middle` along it. The ray's
    /// direction must be of unit length. No ray slips between two triangles here either.
    #[inline]
    pub fn exit_nearest_to(&self, ray: Ray, middle: f64) -> Option<RayHit> {
        let rounded = self.rounded_unit(ray);
        let (leaf, Crossing { sides, distance }) = nearest_exit(self, rounded, middle)?;
        Some(RayHit {
            triangle: self.nodes.primitive_indices[leaf],
            weights: (sides / sides.element_sum()).as_vec3(),
            point: self.origin + rounded.origin.as_dvec3() + rounded.direction.as_dvec3() * distance,
            normal: doubled_area(corners(&self.triangles[leaf])).normalize_or(ray.direction),
        })
    }

    /// Like [`Self::first_hit`], for the many rays that start on the surface. It uses a quicker test, which lets a rare
    /// ray slip through an edge.
    pub fn next_hit(&self, ray: Ray, blocks: impl Fn(&RayHit) -> bool) -> Option<RayHit> {
        nearest_hit(self, self.rounded(ray), Triangle::intersect, blocks)
    }

    /// Whether a ray has no hit for which `blocks` holds. It uses the quicker test too.
    pub fn is_clear(&self, ray: Ray, blocks: impl Fn(&RayHit) -> bool) -> bool {
        misses(self, self.rounded(ray), blocks)
    }

    /// The distance of a hit if it blocks the ray, and otherwise infinity.
    #[inline(always)]
    fn if_blocking(
        &self,
        leaf: usize,
        ray: &obvhs::ray::Ray,
        distance: f32,
        blocks: impl Fn(&RayHit) -> bool,
    ) -> f32 {
        if distance.is_finite() && blocks(&self.hit(leaf, ray, distance)) { distance } else { f32::INFINITY }
    }

    /// The ray in `f32`, relative to the origin, and with a direction of unit length.
    #[inline]
    fn rounded(&self, Ray { start, direction, reach }: Ray) -> obvhs::ray::Ray {
        let (direction, length) = direction.normalize_and_length();
        self.rounded_unit(Ray { start, direction, reach: reach * length })
    }

    #[inline]
    fn rounded_unit(&self, Ray { start, direction, reach }: Ray) -> obvhs::ray::Ray {
        // Adding zero turns −0 into 0. With a direction of −0 along any axis, the tree would miss every triangle.
        let direction = direction.as_vec3a() + 0.0;
        obvhs::ray::Ray::new((start - self.origin).as_vec3a(), direction, 0.0, reach as f32)
    }

    #[inline]
    fn hit(&self, leaf: usize, ray: &obvhs::ray::Ray, distance: f32) -> RayHit {
        let direction = ray.direction.as_dvec3();
        let point = ray.origin.as_dvec3() + direction * f64::from(distance);
        let [a, b, c] = corners(&self.triangles[leaf]).map(|corner| corner - point);
        let areas =
            DVec3::new(b.cross(c).length(), c.cross(a).length(), a.cross(b).length()) + f64::MIN_POSITIVE;
        RayHit {
            triangle: self.nodes.primitive_indices[leaf],
            weights: (areas / areas.element_sum()).as_vec3(),
            point: self.origin + point,
            normal: doubled_area([a, b, c]).normalize_or(-direction),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn nearest_hit<Test: Fn(&Triangle, &obvhs::ray::Ray) -> f32, Blocks: Fn(&RayHit) -> bool>(
    tree: &RayTree,
    ray: obvhs::ray::Ray,
    distance_to: Test,
    blocks: Blocks,
) -> Option<RayHit> {
    let mut found = obvhs::ray::RayHit::none();
    let test =
        |ray: &_, leaf: usize| tree.if_blocking(leaf, ray, distance_to(&tree.triangles[leaf], ray), &blocks);
    tree.nodes
        .ray_traverse(ray, &mut found, test)
        .then(|| tree.hit(found.primitive_id as usize, &ray, found.t))
}

#[multiversion(targets("x86_64+avx2"))]
fn nearest_exit(tree: &RayTree, ray: obvhs::ray::Ray, middle: f64) -> Option<(usize, Crossing)> {
    let (mut nearest, mut least) = (None, f64::INFINITY);
    // The traversal goes on for as long as it is told of a miss.
    tree.nodes.ray_traverse_miss(ray, |ray, leaf| {
        if let Some(crossing) = Crossing::new(&tree.triangles[leaf], ray) {
            let gap = (crossing.distance - middle).abs();
            if crossing.sides.element_sum() > 0.0 && gap < least {
                (nearest, least) = (Some((leaf, crossing)), gap);
            }
        }
        f32::INFINITY
    });
    nearest
}

#[multiversion(targets("x86_64+avx2"))]
fn misses<Blocks: Fn(&RayHit) -> bool>(tree: &RayTree, ray: obvhs::ray::Ray, blocks: Blocks) -> bool {
    let test =
        |ray: &_, leaf: usize| tree.if_blocking(leaf, ray, tree.triangles[leaf].intersect(ray), &blocks);
    tree.nodes.ray_traverse_miss(ray, test)
}

#[inline(always)]
fn corners(triangle: &Triangle) -> [DVec3; 3] {
    [triangle.v0.as_dvec3(), triangle.v1.as_dvec3(), triangle.v2.as_dvec3()]
}

/// Where a ray passes through a triangle. This is in `f64`, because from as far away as the eye `f32` would let rays slip
/// between neighbours.
#[derive(Clone, Copy)]
struct Crossing {
    /// The barycentric weights, before they are scaled to sum to one. They are positive if the ray comes from behind.
    sides: DVec3,
    distance: f64,
}

impl Crossing {
    #[inline(always)]
    fn new(triangle: &Triangle, ray: &obvhs::ray::Ray) -> Option<Self> {
        let [a, b, c] = corners(triangle).map(|corner| corner - ray.origin.as_dvec3());
        let direction = ray.direction.as_dvec3();
        let sides =
            DVec3::new(direction.dot(b.cross(c)), direction.dot(c.cross(a)), direction.dot(a.cross(b)));
        if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
            return None;
        }
        let distance = a.dot(b.cross(c)) / sides.element_sum();
        (ray.tmin..=ray.tmax).contains(&(distance as f32)).then_some(Self { sides, distance })
    }
}

/// How far along a ray it meets a triangle, or infinity.
fn watertight_distance(triangle: &Triangle, ray: &obvhs::ray::Ray) -> f32 {
    Crossing::new(triangle, ray).map_or(f32::INFINITY, |crossing| crossing.distance as f32)
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, vec3};

    use super::*;
    use crate::math::blend;

    /// A level grid of 8 by 8 unit squares at a height.
    fn grid(height: f32) -> impl Iterator<Item = [Vec3; 3]> {
        (0..64u8).flat_map(move |square| {
            let at = |x: u8, z: u8| vec3((square % 8 + x).into(), height, (square / 8 + z).into());
            [[at(0, 0), at(0, 1), at(1, 0)], [at(1, 1), at(1, 0), at(0, 1)]]
        })
    }

    #[test]
    fn rays_at_edges_and_corners_hit_the_nearest_triangle_that_blocks_them() {
        let triangles: Vec<_> = grid(0.0).chain(grid(-1.0)).collect();
        // At this distance from zero, `f32` could not tell the grid's points apart.
        let origin = DVec3::splat(1e9);
        let tree = TriangleTree::new(&triangles).for_rays(origin);
        for step in 0..15 * 15 {
            let aim = origin + 0.5 * dvec3(f64::from(1 + step % 15), 0.0, f64::from(1 + step / 15));
            for direction in [dvec3(-0.0, -2.0, 0.0), dvec3(0.3, -2.0, -0.1)] {
                let ray = Ray { start: aim - direction, direction, reach: 2.0 };
                let upper = tree.first_hit(ray, |_| true).expect("the upper grid has no gap");
                let corners = triangles[upper.triangle as usize].map(DVec3::from);
                assert!(upper.point.distance(aim) < 1e-5 && upper.normal == DVec3::Y);
                assert!((origin + blend(corners, upper.weights.into())).distance(aim) < 1e-5);

                let lower =
                    tree.first_hit(ray, |hit| hit.triangle >= 128).expect("the lower grid has no gap");
                assert!(lower.point.distance(aim + 0.5 * direction) < 1e-5);
            }
        }
    }

    #[test]
    fn the_nearest_exit_is_found_on_either_side_of_the_middle() {
        let facing_down = grid(1.4).map(|[a, b, c]| [a, c, b]);
        let triangles: Vec<_> = grid(1.0).chain(grid(2.0)).chain(facing_down).collect();
        let tree = TriangleTree::new(&triangles).for_short_rays(DVec3::ZERO);
        let ray = Ray { start: dvec3(2.2, 0.0, 3.1), direction: DVec3::Y, reach: 3.0 };
        for (middle, height) in [(0.0, 1.0), (1.4, 1.0), (1.6, 2.0), (3.0, 2.0)] {
            let hit = tree.exit_nearest_to(ray, middle).unwrap();
            let corners = triangles[hit.triangle as usize].map(DVec3::from);
            assert!(hit.point.distance(ray.start.with_y(height)) < 1e-5 && hit.normal == DVec3::Y);
            assert!(blend(corners, hit.weights.into()).distance(hit.point) < 1e-5);
        }
        assert!(tree.exit_nearest_to(Ray { reach: 0.9, ..ray }, 0.0).is_none());
    }

    #[test]
    fn reach_counts_in_lengths_of_the_direction() {
        let triangles: Vec<_> = grid(0.0).collect();
        let tree = TriangleTree::new(&triangles).for_rays(DVec3::ZERO);
        let ray = |reach| Ray { start: dvec3(2.2, 4.0, 3.1), direction: dvec3(0.0, -2.0, 0.0), reach };
        assert!(tree.is_clear(ray(1.9), |_| true) && tree.first_hit(ray(1.9), |_| true).is_none());
        assert!(!tree.is_clear(ray(2.1), |_| true) && tree.is_clear(ray(2.1), |_| false));
    }
}
