//! The scenes that the window shows, and the files that they came from.

use std::path::PathBuf;

use super::watch::Input;
use crate::monitor::Monitor;
use crate::resolve::Applicability;
use crate::settings::file::{is_built_in, is_scene_file};
use crate::settings::{CommandName, Displace, Shading};
use crate::{Result, Scene, Settings, resolve};

/// Everything that the window has read from files.
#[derive(Clone)]
pub(crate) struct Contents {
    pub scene: Scene,
    /// The further scenes that `--compare` needs, from [`Scene::compared`].
    pub compared: Vec<Scene>,
    pub(super) scene_files: SceneFiles,
}

/// The scene files that the settings came from.
#[derive(Clone, PartialEq)]
pub(super) struct SceneFiles {
    pub paths: Vec<PathBuf>,
    /// The settings that the files held when they were last read.
    pub last_read: Settings,
}

pub(super) fn read_scene_files(paths: &[PathBuf]) -> Result<Settings> {
    let mut settings = Settings::default();
    paths.iter().try_for_each(|path| settings.apply_scene_file(path).map(drop))?;
    Ok(settings)
}

impl Contents {
    /// `files` are those that the scene was opened from.
    pub fn new(scene: Scene, compared: Vec<Scene>, settings: &Settings, files: &[PathBuf]) -> Result<Self> {
        let paths: Vec<_> = files.iter().filter(|path| is_scene_file(path)).cloned().collect();
        let contents =
            Self { scene, compared, scene_files: SceneFiles { last_read: read_scene_files(&paths)?, paths } };
        contents.precompute(settings);
        Ok(contents)
    }

    /// Computes the lazy data that would otherwise hold up the first frame.
    pub(super) fn precompute(&self, settings: &Settings) {
        if settings.displace != Displace::Noise {
            self.scenes().for_each(|scene| _ = scene.height_map.error_pyramid());
        }
        let of_layers = self.scenes().flat_map(|scene| scene.with_picture_scenes().skip(1));
        of_layers
            .filter(|scene| scene.has_height_file)
            .for_each(|scene| _ = scene.height_map.error_pyramid());
        if resolve::shading(&self.scene, settings) == Shading::Pbr {
            self.scenes().for_each(|scene| _ = scene.environment.reflections());
        }
    }

    /// Warns of values that will not do what the user expects. The panel shows which settings have no effect at all.
    pub fn warn_of_doubtful_values(&self, settings: &Settings, monitor: &Monitor) {
        Applicability::over_timeline(CommandName::Window, &self.scene, &self.compared, settings)
            .warn(&[], monitor);
    }

    fn scenes(&self) -> impl Iterator<Item = &Scene> {
        std::iter::once(&self.scene).chain(&self.compared)
    }

    /// Every file and folder to watch for changes, with its kind.
    pub(super) fn watched_paths(&self, settings: &Settings) -> Vec<(PathBuf, Input)> {
        let assets =
            self.scenes().flat_map(|scene| scene.files().into_iter().chain(scene.loaded_for.maps.clone()));
        let inputs = assets
            .map(|path| (path, Input::Asset))
            .chain(self.scene_files.paths.iter().map(|path| (path.clone(), Input::SceneFile)))
            .chain(self.shader_folders(settings).map(|path| (path, Input::Shader)));
        inputs.filter(|(path, _)| !is_built_in(path)).collect()
    }

    pub fn shader_folders(&self, settings: &Settings) -> impl Iterator<Item = PathBuf> {
        let compared = self.compared.iter().filter_map(|scene| scene.loaded_for.shaders.clone());
        compared.chain(settings.shaders.clone())
    }

    /// The files that saving a scene must not overwrite. The open scene files are left out, so that the user can save
    /// changes to them.
    pub fn assets(&self) -> Vec<PathBuf> {
        self.scene.inputs(&self.compared)
    }

    /// The files that saving a picture or a mesh must not overwrite.
    pub fn assets_and_scene_files(&self) -> Vec<PathBuf> {
        [self.assets(), self.scene_files.paths.clone()].concat()
    }
}
