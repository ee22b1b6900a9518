//! Which triangles stand for a surface: patches for a view, or a mesh within an error.

pub(crate) mod gauge;
pub(crate) mod patches;
pub(crate) mod tin;
