//! An OpenGL 4 displacement lab: crack-free tessellation, spherical-harmonic light and ambient occlusion.
//!
//! [`Settings`] decide everything, under the names of the program's flags. A [`Scene`] holds the files that they
//! name. A [`Renderer`] draws it, and [`Mesh`] gives its displaced triangles.
//!
//! ```
//! use relievo::{Mesh, Renderer, Scene, Settings};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # std::env::set_current_dir(&folder).unwrap();
//! let mut settings = Settings::default();
//! settings.set("maps", "builtin:bricks")?;
//! settings.set("level", "16")?;
//! settings.resolution = [160, 120];
//! let scene = Scene::load(&settings)?;
//!
//! Renderer::new()?.render(&scene, &settings)?.save("bricks.png")?;
//! let summary = Mesh::export(&scene, &settings, "bricks.stl")?;
//! assert_eq!(summary.open_edges, 0);
//! # Ok::<(), relievo::Error>(())
//! ```

// Some of the core serves only the program.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod advice;
mod asset;
mod bake;
mod builtin;
mod camera;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod detect;
mod disk;
mod error;
mod export;
mod formats;
mod formula;
mod gpu;
mod lighting;
mod lod;
mod math;
mod mesh;
mod monitor;
mod output;
mod reference;
mod render;
mod resolve;
mod scene;
pub mod settings;
#[cfg(feature = "cli")]
mod signals;
mod simplify;
mod surface;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod trace;
mod trust;
#[cfg(feature = "window")]
mod viewer;

pub use error::{Error, Result};
pub use monitor::Warning;
pub use output::{Mesh, MeshSummary, Picture, Renderer};
pub use scene::Scene;
pub use settings::Settings;
