//! The record of which file each part of a scene came from.

use std::path::PathBuf;
use std::sync::Arc;

use super::environment::LoadedEnvironment;
use super::materials::{DescribedMaterials, LoadedMaps, MapLayers};
use super::model::LoadedModel;
use super::pictures::{ImageInfo, ImageInfos};
use super::terrain::Terrain;
use crate::Settings;
use crate::asset::Shared;
use crate::asset::height_map::HeightMap;
use crate::formats::map_id::{MapId, ReliefKind};
use crate::formats::role::Role;
use crate::mesh::TileSource;

/// The results of the stages that read files.
#[derive(Debug, PartialEq)]
pub(super) struct SourcesKey {
    pub model: Option<Shared<LoadedModel>>,
    pub described: Shared<DescribedMaterials>,
    pub maps: Shared<LoadedMaps>,
    pub environment: Shared<LoadedEnvironment>,
}

impl SourcesKey {
    pub fn sources(&self) -> Sources {
        let mut pictures = self.maps.infos.clone();
        if let Some((map, info)) = self.environment.picture.clone() {
            pictures.insert(Role::Environment, map, info);
        }
        let tiles = &self.described.tiles;
        Sources {
            mesh: self.model.as_deref().cloned(),
            pictures,
            layers: self.maps.layers.clone(),
            tiles: tiles.sources.clone(),
            has_faces_across_tiles: tiles.has_faces_across_tiles,
            missing_tiles: tiles.missing.clone(),
            sharp_heights: self.maps.height_map(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sources {
    pub mesh: Option<Arc<LoadedModel>>,
    pictures: ImageInfos,
    pub layers: MapLayers,
    /// The model's material and the UDIM tile behind each of the scene's materials. It is empty if no map is tiled.
    pub tiles: Vec<TileSource>,
    pub has_faces_across_tiles: bool,
    /// The paths of the UDIM tiles that faces need and that have no file. The window watches for them to appear.
    pub missing_tiles: Vec<PathBuf>,
    /// The height map as its files give it, before any blur.
    pub sharp_heights: Option<Arc<HeightMap>>,
}

impl Sources {
    /// These pictures with another scene's model.
    pub(super) fn on_model_of(&self, other: &Self) -> Self {
        Self { mesh: other.mesh.clone(), ..self.clone() }
    }

    /// The pictures in use, once for each of their roles, in the order of the roles.
    pub fn roles(&self) -> Vec<(Role, &MapId)> {
        let is_vectors = |role, map: &MapId| role == Role::Height && map.relief == ReliefKind::Vectors;
        self.pictures
            .keys()
            .map(|(role, map)| (if is_vectors(role, map) { Role::Vector } else { role }, map))
            .collect()
    }

    pub fn uses(&self, role: Role, map: &MapId) -> bool {
        self.pictures.get(role, map).is_some()
    }

    /// What is known of one of the pictures that [`Self::roles`] lists.
    pub fn info(&self, role: Role, map: &MapId) -> &ImageInfo {
        self.pictures.get(role, map).expect("every picture in use has its info")
    }

    /// What is known of the first layer of the heights, the colours or the normals.
    pub(super) fn first_info(&self, role: Role) -> Option<&ImageInfo> {
        self.pictures.get(role, self.layers.of(role).first()?)
    }

    /// What is known of the first height map.
    pub fn height_info(&self) -> Option<&ImageInfo> {
        self.first_info(Role::Height)
    }

    /// The first height map, and what is known of it.
    pub(super) fn first_height(&self) -> Option<(&MapId, &ImageInfo)> {
        self.layers.heights.first().map(|map| (map, self.info(Role::Height, map)))
    }

    /// Whether each height map repeats horizontally and vertically.
    pub(super) fn height_tiling(&self) -> Vec<[bool; 2]> {
        self.layers.heights.iter().map(|map| self.info(Role::Height, map).facts.tiles).collect()
    }

    /// The world files and other side files of the pictures in use.
    pub fn side_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.pictures.keys().flat_map(|(role, map)| &self.info(role, map).placement.side_files)
    }

    pub fn has_vectors(&self) -> bool {
        self.sharp_heights.as_ref().is_some_and(|map| map.holds_vectors())
    }

    /// Whether the colour map lies over the ramp's colours, rather than replacing them.
    pub fn has_overlay(&self) -> bool {
        self.first_info(Role::Color).is_some_and(|info| info.is_overlay)
    }

    pub fn terrain(&self, settings: &Settings) -> Option<Terrain> {
        let info = self.height_info()?;
        Terrain::new(&info.placement, info.facts.size, info.height_range?, settings)
    }

    /// Whether heights run from the map's lowest texel to its highest. Elevations always do, since a file of unsigned
    /// samples uses only a few of its levels for them. So does a badge, whose colours may differ little in brightness.
    pub fn is_stretched(&self, settings: &Settings) -> bool {
        let is_badge = self.height_info().is_some_and(|info| info.is_artwork && !info.is_stencil);
        settings.stretch || is_badge || self.terrain(settings).is_some()
    }
}
