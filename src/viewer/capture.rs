//! Saves what the window shows. A file that the user has not named goes in the working folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::contents::Contents;
use super::task::Task;
use crate::disk::{Guard, Unfinished, publish};
use crate::gpu::Target;
use crate::monitor::Monitor;
use crate::output::numbers::abbreviated;
use crate::output::save_scene;
use crate::output::shader_check::check_shaders_for_export;
use crate::output::still::save_srgb;
use crate::resolve::Applicability;
use crate::settings::{CommandName, Key};
use crate::signals::Reprieve;
use crate::{Error, Result, Scene, Settings};
use crate::{export, resolve};

/// A hidden file that takes the first free name once it is complete.
pub(super) struct Draft {
    pub file: Unfinished,
    extension: &'static str,
}

impl Draft {
    pub fn new(extension: &'static str) -> Result<Self> {
        let place = Path::new("in the working folder");
        let (file, _) =
            Unfinished::file_beside(place, &format!(".{extension}")).map_err(|error| match error {
                Error::Write { .. } => {
                    Error::write(place, "it takes no new file; start in a folder that you can write to")
                }
                other => other,
            })?;
        Ok(Self { file, extension })
    }

    pub fn keep(self, monitor: &Monitor) -> Result<PathBuf> {
        publish(monitor, || take_free_name(self.file.path(), Path::new(""), self.extension))
    }
}

/// Renames a file to the first of `relievo-001`, `relievo-002` and so on that is free in a folder.
pub(super) fn take_free_name(file: &Path, folder: &Path, extension: &str) -> Result<PathBuf> {
    let mut draft = TempPath::try_from_path(file).map_err(|error| Error::write(file, error))?;
    draft.disable_cleanup(true);
    let mut number = 1;
    loop {
        let name = folder.join(format!("relievo-{number:03}.{extension}"));
        // An old take without its video must not be mistaken for the new video's.
        if extension == "mp4" && take_beside(&name).symlink_metadata().is_ok() {
            number += 1;
            continue;
        }
        match draft.persist_noclobber(&name) {
            Ok(()) => return Ok(name),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.path,
            Err(failed) => return Err(Error::write(&name, failed.error)),
        }
        number += 1;
    }
}

/// The name of the take that goes with a video.
pub(super) fn take_beside(video: &Path) -> PathBuf {
    video.with_extension("take.toml")
}

/// A task that writes a file. Its result is a message for the user.
pub(super) type Saving = Task<String>;

pub(super) fn saved(path: &Path) -> String {
    format!("Saved {}", path.display())
}

/// Calls `write` with the path or, without one, with a draft that then takes the first free name.
fn save(
    path: Option<PathBuf>,
    extension: &'static str,
    guard: &Guard,
    write: impl FnOnce(&Path, &Guard) -> Result<()>,
) -> Result<String> {
    if let Some(path) = path {
        return write(&path, guard).map(|()| saved(&path));
    }
    let draft = Draft::new(extension)?;
    write(draft.file.path(), guard)?;
    Ok(saved(&draft.keep(guard.monitor())?))
}

pub(super) fn picture(
    path: Option<PathBuf>,
    contents: &Contents,
    picture: &Target,
    quality: Option<u32>,
) -> Result<Saving> {
    let size = picture.size();
    let pixels = picture.read(0)?;
    let inputs = contents.assets_and_scene_files();
    let reprieve = Reprieve::new();
    Ok(Task::start("Saving the picture", move |monitor| {
        let _reprieve = reprieve;
        save(path, "png", &Guard::new(inputs, monitor), |path, guard| {
            save_srgb(path, guard, size, &pixels, quality)
        })
    }))
}

pub(super) fn scene_file(path: Option<PathBuf>, contents: &Contents, settings: &Settings) -> Result<String> {
    let guard = Guard::new(contents.assets(), &Monitor::default());
    save(path, "toml", &guard, |path, guard| save_scene(path, settings, guard))
}

pub(super) fn mesh(path: PathBuf, contents: &Contents, settings: Settings) -> Saving {
    let scene = contents.scene.clone();
    let inputs = contents.assets_and_scene_files();
    Task::start(format!("Exporting {}", path.file_name().unwrap_or_default().display()), move |monitor| {
        let format = export::MeshFormat::of(&path)?;
        let settings = Settings { compare: None, ..settings };
        check_shaders_for_export(&scene, &settings, monitor)?;
        warn_of_settings_left_out(&scene, &settings, &path, monitor);
        let description = &resolve::mesh_file(&scene, &settings, format, monitor)?;
        let summary = export::save(description, &path, &Guard::new(inputs, monitor))?;
        let triangles = abbreviated(summary.triangles);
        let error = summary.error;
        let names: Vec<_> = summary.embedded.iter().map(|path| path.to_string_lossy()).collect();
        let embedded = if names.is_empty() { String::new() } else { format!(", with {}", names.join(", ")) };
        Ok(format!(
            "{}: {triangles} triangles, {} open edges, error {error:.2e}{embedded}",
            saved(&path),
            summary.open_edges
        ))
    })
}

/// Warns of the settings that show in the window but have no effect on the exported mesh.
fn warn_of_settings_left_out(scene: &Scene, settings: &Settings, path: &Path, monitor: &Monitor) {
    let in_window = Applicability::new(CommandName::Window, scene, &[], settings);
    let in_export = Applicability::new(CommandName::Export, scene, &[], settings).with_output(Some(path));
    let mut shown = in_export.changed_settings(settings);
    // The window's clock sets the time, whether or not anything in the mesh moves.
    shown.retain(|&key| key != Key::time && in_window.obstacle(key).is_none());
    in_export.warn(&shown, monitor);
}
