//! Bakes a detailed surface into maps for a light one, and measures how far two surfaces are apart. All of it runs on the CPU.
//!
//! The detailed surface is the *sculpt*, whether it is a dense model or Relievo's own relief. A bake takes these steps:
//!
//! 1. `model` makes the light mesh, called the base, with `unwrap` for its UVs.
//! 2. `atlas` finds the point of the base under each texel.
//! 3. `matching` casts a ray from there to the sculpt. For a vector map, `unfold` first flattens the sculpt's overhangs.
//! 4. `maps` turns what the rays find into texels, and `fill` pads them.
//! 5. `distance` compares the displaced base with the sculpt, both in the form of a `surface_mesh`.
//!
//! Every point here is in the world: upright, scaled, and as far from the origin as its file has it.

mod atlas;
pub(crate) mod distance;
mod fill;
mod maps;
mod matching;
mod model;
mod numbering;
mod sculpt;
mod surface_mesh;
mod unfold;
mod unwrap;

pub(crate) use atlas::Atlas;
pub(crate) use maps::{MapKind, TileBaker};
pub(crate) use matching::{Matcher, fit_heights};
pub(crate) use model::BaseModel;
pub(crate) use sculpt::Sculpt;
pub(crate) use surface_mesh::SurfaceMesh;
