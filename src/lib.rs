//! An OpenGL 4 displacement lab.

#[doc(hidden)]
pub mod cli;
mod error;
mod gpu;
mod import;
mod output;
mod reference;
mod render;
mod scene;
pub mod settings;
#[cfg(test)]
mod testing;
mod viewer;

pub use error::{Error, Result};
pub use output::{Mesh, MeshSummary, Picture};
pub use render::Renderer;
pub use scene::Scene;
pub use settings::Settings;
