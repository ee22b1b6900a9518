//! Ray tracing, and the search for triangles that lie near each other, in model space.
//!
//! `tree` has the bounding volume hierarchy over any triangles. `surface` fills one with a displaced surface, and tells
//! which point of that surface a ray has hit.

mod surface;
mod tree;

pub(crate) use surface::TracedSurface;
pub(crate) use tree::{Ray, RayHit, RayTree, TriangleTree};
