//! Turns settings into a [`Scene`]: the meshes, maps and light in memory.
//!
//! Loading runs in stages: model, material descriptions, maps, environment, base, height map and layers. Each stage has a key,
//! which is a plain comparable value that holds everything the stage reads. A scene keeps each stage's result with its
//! key, so after a change of settings only the stages whose keys differ run again, and nothing is invalidated by hand.
//!
//! - `plan.rs` makes the keys from the settings, with the automatic choices in `defaults.rs`. No stage sees settings.
//! - `load.rs` runs the stages in order, and `open.rs` has the ways to call it.
//! - `bare/` gives roles to the files that come without a flag.

mod bare;
mod base;
mod cache;
mod defaults;
mod environment;
mod given;
mod guesses;
mod height_map;
mod inputs;
mod layers;
mod load;
mod materials;
mod model;
mod open;
mod pictures;
mod plan;
pub(crate) mod provenance;
mod sources;
mod terrain;
#[cfg(test)]
mod tests;
mod vectors;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use bare::fitted_to_the_object;
pub(crate) use base::Prepared;
pub(crate) use model::LoadedModel;
pub(crate) use pictures::ImageInfo;
pub(crate) use sources::Sources;

use crate::asset::height_map::HeightMap;
use crate::asset::material::Materials;
use crate::detect::Guess;
use crate::detect::vector_axes::{Alignments, AxesHints, VectorAxes};
use crate::lighting::environment::Environment;
use crate::mesh::{Cage, Kept, Shell};
use crate::settings::{BaseKind, Mapping, Up};
use crate::surface::{Base, BaseSurface};
use crate::{Settings, Warning};

/// The meshes, maps and light that some settings name, in memory. A clone is cheap, since it shares them.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) base: Arc<Base>,
    /// The built-in checker takes the place of a height map if no file gives one.
    pub(crate) height_map: Arc<HeightMap>,
    pub(crate) materials: Arc<Materials>,
    pub(crate) environment: Arc<Environment>,
    /// Whether the height map came from a file.
    pub(crate) has_height_file: bool,
    /// Whether the maps are a tiling material, rather than a picture of a whole terrain or planet.
    pub(crate) is_material_set: bool,
    /// The amount that shows the height map in true proportion, as a share of one repeat's width.
    pub(crate) true_relief: Option<f64>,
    /// The files that the scene was read from, and what is known of each.
    pub(crate) sources: Arc<Sources>,
    /// The settings that the scene was loaded for.
    pub(crate) loaded_for: Arc<Settings>,
    /// How well each reading of the vector map suits the base.
    vector_alignments: Alignments,
    /// The guesses about the files that came without a flag.
    bare_guesses: Arc<[Guess]>,
    /// A scene for each layer over the first, and the index of the layer that this scene is for.
    further_layers: Arc<[Scene]>,
    layer_index: usize,
    given: given::GivenAssets,
    stages: load::Stages,
    warnings: Arc<[Warning]>,
}

impl Scene {
    /// The warnings of the call that returned this scene, such as that a map is missing.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Replaces the built-in sky, for as long as the settings name no environment.
    #[cfg(test)]
    pub(crate) fn set_sky(&mut self, sky: Environment) {
        self.environment = Arc::new(sky);
        let loaded = environment::LoadedEnvironment { environment: self.environment.clone(), picture: None };
        self.stages.environment = cache::Cached::new(None, Arc::new(loaded));
    }

    /// What the base was made from, unless it is an analytic shape.
    pub(crate) fn prepared(&self) -> Option<&Prepared> {
        self.stages.base.key().and_then(base::BaseKey::polygons)
    }

    /// What the base would be made from under other settings, if the scene's files stayed the same.
    pub(crate) fn prepared_for(&self, settings: &Settings) -> Option<Prepared> {
        plan::prepared(settings, &self.sources)
    }

    /// The faces of a shell that this layer keeps.
    pub(crate) fn kept_faces(&self, settings: &Settings, shell: &Shell) -> Kept {
        plan::kept_faces(settings, &self.sources, shell)
    }

    /// Whether the model has holes that `--keep-holes` would keep.
    pub(crate) fn has_holes(&self, settings: &Settings) -> bool {
        self.shell(settings).is_some_and(|shell| defaults::has_holes(settings, &self.sources, &shell))
    }

    pub(crate) fn is_further_layer(&self) -> bool {
        self.layer_index > 0
    }

    /// The model's polygons, or those of a shape that is made of polygons under these settings.
    pub(crate) fn shell(&self, settings: &Settings) -> Option<Arc<Shell>> {
        plan::shell(settings, &self.sources)
    }

    /// The polygons of the model or the shape, if it has more than triangles.
    pub(crate) fn cage(&self, settings: &Settings) -> Option<Arc<Cage>> {
        plan::cage(settings, &self.sources)
    }

    pub(crate) fn base_kind(&self, settings: &Settings) -> BaseKind {
        defaults::base_kind(settings, &self.sources)
    }

    /// The axis that is up in the model's file.
    pub(crate) fn file_up(&self, settings: &Settings) -> Up {
        defaults::file_up(settings, &self.sources)
    }

    /// The mapping that is in effect, which is not always the one asked for.
    pub(crate) fn mapping(&self, settings: &Settings) -> Mapping {
        defaults::mapping(settings, &self.sources)
    }

    /// The longest side of the base, in its own units. If a plane is cut to a terrain's data, only what is left counts.
    pub(crate) fn longest_side(&self) -> f64 {
        // The margins of a picture are the user's own choice, and pictures of one size must give parts of one scale.
        if self.sources.height_info().is_some_and(|info| info.is_cut_along_alpha) {
            return self.base.size().max_element();
        }
        let unsmoothed = self.prepared().filter(|prepared| prepared.smoothing.is_none());
        unsmoothed.map_or_else(|| self.base.cut_size(), |prepared| prepared.shell.stats.size).max_element()
    }

    /// The maps' width over their height.
    pub(crate) fn map_aspect(&self) -> f64 {
        let [width, height] = match self.materials.colors.first() {
            Some(colors) if !self.has_height_file => colors.size(),
            _ => self.height_map.size(),
        };
        width as f64 / height as f64
    }

    /// Whether a vector map takes the place of the height map.
    pub(crate) fn has_vectors(&self) -> bool {
        self.sources.has_vectors()
    }

    /// How the vector map's channels are read.
    pub(crate) fn vector_axes(&self, settings: &Settings) -> VectorAxes {
        self.vector_alignments.best(&self.given_vector_axes(settings))
    }

    /// What the settings and the files' names say about the vector map's axes.
    pub(crate) fn given_vector_axes(&self, settings: &Settings) -> AxesHints {
        defaults::axes_hints(settings, &self.sources)
    }

    /// Every guess that the scene rests on, and that no setting has overruled.
    pub(crate) fn guesses(&self, settings: &Settings) -> Vec<Guess> {
        guesses::all(self, settings)
    }

    /// Every file that the scene was read from, with those that could not be read or found.
    pub(crate) fn files(&self) -> BTreeSet<PathBuf> {
        self.with_picture_scenes()
            .flat_map(|scene| inputs::files(&scene.sources, &scene.loaded_for))
            .collect()
    }

    /// This scene, and those that hold the layers' pictures.
    pub(crate) fn with_picture_scenes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.stages.layers.iter().flat_map(layers::LayerAssets::pictures))
    }

    /// The files of this scene and of those `compared` that no output may replace.
    pub(crate) fn inputs(&self, compared: &[Self]) -> Vec<PathBuf> {
        let scenes = std::iter::once(self).chain(compared).flat_map(Self::with_picture_scenes);
        let files = scenes.flat_map(|scene| inputs::protected(&scene.sources, &scene.loaded_for));
        files.collect::<BTreeSet<_>>().into_iter().collect()
    }
}
