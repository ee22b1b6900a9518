//! A tree of axis-aligned bounding boxes. It is quick to build, and works well for objects that fill their boxes.

use glam::{Vec3, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;

use crate::mesh::work;

pub(crate) struct AabbTree {
    boxes: Vec<Aabb>,
    tree: Bvh2,
}

impl AabbTree {
    /// Each box is given as its minimum and maximum corner.
    pub fn new(boxes: impl Iterator<Item = [Vec3; 2]>) -> Self {
        let boxes: Vec<Aabb> = boxes.map(|[low, high]| Aabb::new(low.into(), high.into())).collect();
        let tree = build_bvh2(&boxes, BvhBuildParams::fastest_build(), &mut Default::default());
        Self { boxes, tree }
    }

    /// The boxes' numbers, in an order that keeps neighbours together.
    pub fn order(&self) -> &[u32] {
        &self.tree.primitive_indices
    }

    /// Whether `is_wanted` is true for any box that overlaps the given one. Stops at the first match.
    pub fn any(&self, [low, high]: [Vec3; 2], mut is_wanted: impl FnMut(usize) -> bool) -> bool {
        if self.boxes.is_empty() {
            return false;
        }
        let query = Aabb::new(low.into(), high.into());
        let mut is_found = false;
        self.tree.aabb_traverse(query, |tree, node| {
            let leaf = &tree.nodes[node as usize];
            let members = &tree.primitive_indices[leaf.first_index as usize..][..leaf.prim_count as usize];
            work::count(members.len());
            is_found = is_found
                || members.iter().any(|&index| {
                    query.intersect_aabb(&self.boxes[index as usize]) && is_wanted(index as usize)
                });
            !is_found
        });
        is_found
    }

    /// Visits the boxes within `reach` of a point, roughly from the nearest on. `visit` returns the reach that is left.
    pub fn visit_near(&self, point: Vec3, mut reach: f32, mut visit: impl FnMut(usize) -> f32) {
        let point = Vec3A::from(point);
        let with_square = |index: u32| {
            let node = &self.tree.nodes[index as usize];
            (node, point.distance_squared(point.clamp(node.aabb.min, node.aabb.max)))
        };
        let mut stack = Vec::with_capacity(64);
        stack.extend((!self.boxes.is_empty()).then(|| with_square(0)));
        while let Some((node, square)) = stack.pop() {
            if square > reach * reach {
                continue;
            }
            if node.is_leaf() {
                let members =
                    &self.tree.primitive_indices[node.first_index as usize..][..node.prim_count as usize];
                members.iter().for_each(|&index| reach = visit(index as usize));
            } else {
                let [a, b] = [with_square(node.first_index), with_square(node.first_index + 1)];
                let (near, far) = if a.1 < b.1 { (a, b) } else { (b, a) };
                for child in [far, near] {
                    if child.1 <= reach * reach {
                        stack.push(child);
                    }
                }
            }
        }
    }

    /// The hierarchy itself, which has one box in each leaf.
    pub fn nodes(&self) -> &Bvh2 {
        &self.tree
    }

    pub fn into_nodes(self) -> Bvh2 {
        self.tree
    }
}
