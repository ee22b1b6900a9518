//! Frames to files and figures: stills, videos, comparisons and benchmarks.

pub(crate) mod benchmark;
pub(crate) mod captions;
pub(crate) mod compose;
pub(crate) mod heat_map;
mod layout;
mod legend;
pub(crate) mod measure;
mod mesh;
pub(crate) mod numbers;
mod picture;
pub(crate) mod recording;
mod renderer;
pub(crate) mod still;
pub(crate) mod video;

pub use crate::export::MeshSummary;
pub use mesh::Mesh;
pub use picture::Picture;
pub use renderer::Renderer;

use std::io::Write;
use std::path::Path;

use crate::camera::Camera;
use crate::disk::{AtomicFile, Guard, folder_of};
use crate::settings::file::is_scene_file;
use crate::{Error, Result, Scene, Settings, resolve};

/// The camera that these settings give, in the coordinates of `--eye` and `--target`.
fn resolved_camera(scene: &Scene, settings: &Settings, time: f64, size: [u32; 2]) -> Camera {
    let surface = resolve::surface(scene, settings, time);
    let (camera, offset) = (resolve::camera(&surface, settings, size), surface.world_offset());
    Camera { eye: camera.eye + offset, target: camera.target + offset, ..camera }
}

/// Writes settings as a scene file. The guard should let it replace the one that they came from.
pub(crate) fn save_scene(path: &Path, settings: &Settings, guard: &Guard) -> Result<()> {
    if !is_scene_file(path) {
        return Err(Error::setting(
            "save-scene",
            format!("'{}' is not the name of a scene file; end it in .toml", path.display()),
        ));
    }
    AtomicFile::check(path)?;
    let text = settings.to_scene_file(folder_of(path))?;
    AtomicFile::write(path, guard, |file| Ok(file.write_all(text.as_bytes())?))
}
