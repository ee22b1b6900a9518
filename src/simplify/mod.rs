//! Meshes that stay within a given error of the displaced surface, for export.
//!
//! `hausdorff` measures how far one triangle is from the surface, and `tin` builds a mesh whose triangles all pass.
//! For a black-and-white map, `breaklines` finds the lines that the mesh's edges should follow.

mod breaklines;
pub(crate) mod hausdorff;
pub(crate) mod tin;
