//! Records which of the settings' paths were named by a scene file. A scene file may come from a stranger, so an export
//! trusts those paths less than the ones that the user named.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file::SceneFile;
use super::{Assignments, Key, Settings};
use crate::Result;

/// Maps each path to the scene file that named it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origins(BTreeMap<PathBuf, PathBuf>);

/// Settings that give the same picture are equal, whoever named their files.
impl PartialEq for Origins {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Origins {
    /// Returns the scene file that named a path, or `None` if the user named it.
    pub fn scene_file_of(&self, path: &Path) -> Option<&Path> {
        self.0.get(path).map(PathBuf::as_path)
    }

    pub fn note_named_by_user(&mut self, path: &Path) {
        self.0.remove(path);
    }

    /// Adds the origins of other settings, when values are copied from those.
    pub(super) fn include(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

impl Settings {
    /// Reads a scene file into these settings, and returns the values at its top level.
    pub(crate) fn apply_scene_file(&mut self, scene_file: &Path) -> Result<Assignments> {
        let SceneFile { values, keys } = SceneFile::read(scene_file)?;
        // A file's layers replace those of an earlier file.
        if values.gives(Key::LayerCount) {
            self.further_layers.clear();
        }
        values.apply(self)?;
        for given in std::iter::once(&values).chain(keys.iter().map(|key| &key.values)) {
            let mut alone = Self::default();
            given.apply(&mut alone)?;
            self.origins.0.extend(alone.surface_paths().map(|path| (path.to_owned(), scene_file.to_owned())));
        }
        if !keys.is_empty() {
            self.keys = keys.into();
        }
        Ok(values)
    }

    /// The paths of the model, the maps, the folders of maps and the formulas. These are all the inputs of an export.
    pub(crate) fn surface_paths(&self) -> impl Iterator<Item = &Path> {
        let single = [
            &self.mesh,
            &self.vector_map,
            &self.color_map,
            &self.normal_map,
            &self.roughness_map,
            &self.metalness_map,
            &self.occlusion_map,
            &self.opacity_map,
        ];
        let tiles = self.height_tiles.iter().flat_map(|tiles| &tiles.0);
        let of_layers = self.layers().flat_map(|layer| [&layer.height, &layer.maps, &layer.mask_map]);
        single
            .into_iter()
            .chain(of_layers)
            .flatten()
            .chain(tiles)
            .map(PathBuf::as_path)
            .chain(self.formula_files())
    }

    pub(crate) fn formula_files(&self) -> impl Iterator<Item = &Path> {
        self.layers()
            .flat_map(|layer| [&layer.formula, &layer.mask])
            .filter_map(|formula| formula.as_ref()?.file())
    }
}
