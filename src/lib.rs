//! An OpenGL 4 displacement lab.

mod error;
mod gpu;
mod import;
mod scene;
pub mod settings;

pub use error::{Error, Result};
pub use settings::Settings;
