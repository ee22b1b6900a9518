//! What stays known of a picture after its samples have gone into the scene.

use std::collections::BTreeMap;

use crate::asset::Shared;
use crate::detect::Guess;
use crate::detect::georeference::cell_size_in_elevation_units;
use crate::detect::globe::covers_a_sphere;
use crate::formats::map_id::MapId;
use crate::formats::picture::{DecodedImage, PictureFacts, Placement};
use crate::formats::role::Role;
use crate::mesh::Outline;

/// What is known of one picture in one role.
#[derive(Clone, Debug)]
pub(crate) struct ImageInfo {
    pub facts: PictureFacts,
    pub placement: Placement,
    pub covers_a_sphere: bool,
    /// A height map's lowest and highest value in the file's own units, after `--no-data` has been applied.
    pub height_range: Option<[f64; 2]>,
    /// The part of a height map that has data, with `--no-data hole`.
    pub outline: Option<Shared<Outline>>,
    /// Whether the outline follows a picture's alpha. The picture then keeps its place, and `--size` spans all of it.
    pub is_cut_along_alpha: bool,
    /// Whether that picture is a logo or a badge, and so no landscape.
    pub is_artwork: bool,
    /// Whether that alpha is all that the picture shows, so that the cut-out has a level top at height 1.
    pub is_stencil: bool,
    pub has_varying_alpha: bool,
    /// Whether a colour map lies over the ramp's colours. Its colours are then premultiplied by its alpha.
    pub is_overlay: bool,
    /// Whether a normal map held only X and Y, so that Z was rebuilt.
    pub lacks_z: bool,
    /// What was guessed in reading the picture for this role.
    pub guesses: Vec<Guess>,
}

impl ImageInfo {
    /// The part that is the same in every role. It reads every pixel.
    pub(super) fn of(image: &DecodedImage) -> Self {
        Self {
            facts: image.facts(),
            placement: image.placement().clone(),
            covers_a_sphere: covers_a_sphere(image),
            height_range: None,
            outline: None,
            is_cut_along_alpha: false,
            is_artwork: false,
            is_stencil: false,
            has_varying_alpha: image.has_varying_alpha(),
            is_overlay: false,
            lacks_z: false,
            guesses: Vec::new(),
        }
    }

    /// A cell's width and depth in the units of the picture's values, if it is georeferenced.
    pub fn cell_size(&self) -> Option<[f64; 2]> {
        cell_size_in_elevation_units(&self.placement)
    }
}

/// An [`ImageInfo`] for each role and map. A vector map is filed under [`Role::Height`].
#[derive(Clone, Debug, Default)]
pub(in crate::scene) struct ImageInfos(BTreeMap<Role, BTreeMap<MapId, ImageInfo>>);

impl ImageInfos {
    pub fn get(&self, role: Role, map: &MapId) -> Option<&ImageInfo> {
        self.0.get(&if role == Role::Vector { Role::Height } else { role })?.get(map)
    }

    pub fn insert(&mut self, role: Role, map: MapId, info: ImageInfo) {
        self.0.entry(role).or_default().insert(map, info);
    }

    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|(role, infos)| self.0.entry(role).or_default().extend(infos));
    }

    pub fn keys(&self) -> impl Iterator<Item = (Role, &MapId)> {
        self.0.iter().flat_map(|(&role, infos)| infos.keys().map(move |map| (role, map)))
    }
}
