//! A safe wrapper around OpenGL 4.1, and the only module with `unsafe` code. Objects free themselves and keep their
//! context alive, and every draw sets all the state that it needs.
//!
//! A glow call is sound if its context is current, and if any memory passed to it is as large as its other arguments
//! say. [`Gpu::gl`] guarantees the first. Each call that passes memory checks the second.
#![allow(unsafe_code)]

mod block;
mod buffer;
mod context;
mod device;
mod draw;
mod feedback;
mod headless;
mod host;
mod kernel;
mod limits;
mod offload;
mod overlay;
mod program;
mod query;
mod readback;
mod source;
mod target;
#[cfg(test)]
mod tests;
mod texture;
#[cfg(feature = "window")]
mod window;

pub(crate) use block::{Member, UniformBlock, uniform_block};
pub(crate) use buffer::{Buffer, Table};
pub(crate) use context::Gpu;
pub(crate) use device::{Device, WIDE_ATOMICS};
pub(crate) use draw::{Draw, Geometry, Inputs};
pub(crate) use kernel::{Groups, Storage};
pub(crate) use overlay::Overlay;
pub(crate) use program::{Compilation, Program, Stage};
pub(crate) use query::{DrawCounts, Stopwatch};
pub(crate) use readback::Readback;
pub(crate) use source::{ShaderFiles, ShaderSource, SlotFile};
pub(crate) use target::{Rect, Target};
pub(crate) use texture::{Format, SamplerWrap, Texture};
