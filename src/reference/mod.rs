//! The right answer for a picture, found by ray tracing a fine mesh of the whole displaced surface on the CPU.
//!
//! `view` has that mesh and the rays of a camera. `buffers` finds what the G-buffer and the occlusion should hold, and
//! `paths` what the lit picture should show.
//!
//! Points are in model space, where the surface is traced. Directions, normals and lengths are in view space, because
//! angles are true only after the model's scale, which may be uneven.

mod buffers;
mod finish;
mod floor;
mod paths;
mod sampler;
mod view;

pub(crate) use buffers::{Reference, TruePixel};
pub(crate) use finish::Finisher;
pub(crate) use paths::PathTracer;
