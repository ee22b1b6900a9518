//! The features of a model that its relief must respect: hard edges, holes, faces that are kept undisplaced, and each vertex's
//! distance from them.

pub(super) mod creases;
pub(super) mod faces;
pub(super) mod holes;
pub(super) mod keep;
pub(super) mod margins;
