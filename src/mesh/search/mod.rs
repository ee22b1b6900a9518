//! Bounding volume hierarchies, for finding the triangles near a point, near another triangle or along a ray.

mod aabb_tree;
mod obb_tree;
mod rays;

pub(crate) use aabb_tree::AabbTree;
pub(crate) use obb_tree::{ObbNode, ObbTree};
pub(crate) use rays::{Pierced, RayCaster};
