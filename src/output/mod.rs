//! Turns frames into files and figures: stills, videos, comparisons, measurements and benchmarks.

pub(crate) mod bake;
pub(crate) mod benchmark;
pub(crate) mod captions;
pub(crate) mod compose;
pub(crate) mod difference;
pub(crate) mod framing;
mod inset_frames;
mod insets;
mod label_plates;
pub(crate) mod labels;
pub(crate) mod layout;
mod legend;
pub(crate) mod measure;
mod mesh;
pub(crate) mod moments;
pub(crate) mod numbers;
pub(crate) mod page;
mod picture;
mod plates;
pub(crate) mod recording;
mod renderer;
mod scene_file;
pub(crate) mod sculpt_file;
pub(crate) mod shader_check;
pub(crate) mod still;
mod text_metrics;
pub(crate) mod timeline;
mod typesetter;
pub(crate) mod value_files;
pub(crate) mod video;

pub use crate::export::MeshSummary;
pub use mesh::Mesh;
pub use picture::Picture;
pub use renderer::Renderer;
pub(crate) use scene_file::{check_scene, save_scene};

use crate::camera::Camera;
use crate::{Scene, Settings, resolve};

/// The camera that these settings give, in the coordinates of `--eye` and `--target`.
fn resolved_camera(scene: &Scene, settings: &Settings, time: f64, size: [u32; 2]) -> Camera {
    let surface = resolve::surface(scene, settings, time);
    let camera = resolve::camera(&surface, settings, size);
    let offset = surface.world_offset();
    Camera { eye: camera.eye + offset, target: camera.target + offset, ..camera }
}
