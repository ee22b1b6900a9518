//! An OpenGL 4 displacement lab.

mod error;
mod gpu;
mod import;
mod render;
mod scene;
pub mod settings;

pub use error::{Error, Result};
pub use render::Renderer;
pub use scene::Scene;
pub use settings::Settings;
