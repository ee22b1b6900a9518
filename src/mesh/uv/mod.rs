//! Texture coordinates: generating them from a model's shape, splitting UDIM tiles into materials, finding seams, and
//! computing tangent frames.

pub(super) mod layout;
pub(super) mod part_axis;
pub(super) mod seams;
pub(super) mod tangents;
pub(super) mod tiles;
mod wall;
