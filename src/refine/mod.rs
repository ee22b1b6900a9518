//! Which triangles stand for a surface: patches for a view, or a mesh within an error.

pub(crate) mod bisection;
pub(crate) mod patches;
