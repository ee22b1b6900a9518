//! Where each part of a scene came from: for reports, and so that no file is read twice.

use std::collections::HashMap;

use std::path::PathBuf;
use std::sync::Arc;

use super::base::Prepared;
use super::map_id::{MapId, ReliefKind};
use super::model::MeshFacts;
use super::picture::PictureFacts;
use super::recipe::Recipe;
use super::slope::Verdict;
use crate::asset::height_map::HeightMap;
use crate::mesh::{Cage, Shell, Soup, TileSource};

/// What a picture is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Height,
    /// It takes the place of heights, in their layers.
    Vector,
    Color,
    Normal,
    Roughness,
    Metalness,
    Occlusion,
    Opacity,
    Environment,
}

impl Role {
    pub const MAPS: [Self; 7] = [
        Self::Height,
        Self::Color,
        Self::Normal,
        Self::Roughness,
        Self::Metalness,
        Self::Occlusion,
        Self::Opacity,
    ];
    /// In the order of a packed ORM map's channels.
    pub const ORM: [Self; 3] = [Self::Occlusion, Self::Roughness, Self::Metalness];
    /// The same, with the role that is stored in its alpha.
    pub const PACKED: [Self; 4] = [Self::Occlusion, Self::Roughness, Self::Metalness, Self::Opacity];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn orm_channel(self) -> Option<usize> {
        Self::PACKED.iter().position(|role| *role == self)
    }
}

/// What stays known of a picture after its samples have gone into the scene.
#[derive(Clone, Debug)]
pub(crate) struct Known {
    pub facts: PictureFacts,
    pub ground_size: Option<[f64; 2]>,
    pub looks_like_normals: bool,
}

pub(crate) type Pictures = HashMap<MapId, Known>;

#[derive(Debug)]
pub(crate) struct MeshSource {
    pub shell: Arc<Shell>,
    /// Its polygons, where its format has more than triangles.
    pub cage: Option<Arc<Cage>>,
    pub facts: MeshFacts,
    pub recipes: Vec<Recipe>,
    /// From a program, since it cannot be read again.
    pub given: Option<Arc<Soup>>,
}

/// The map behind each layer of the height map and of the materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layers {
    pub heights: Vec<MapId>,
    pub colors: Vec<MapId>,
    pub normals: Vec<MapId>,
    /// One for each normal map.
    pub verdicts: Vec<Verdict>,
    pub orms: Vec<[Option<MapId>; 4]>,
}

impl Layers {
    /// The first layer that holds a map in a role.
    pub fn find(&self, role: Role, map: &MapId) -> Option<usize> {
        let among = |maps: &[MapId]| maps.iter().position(|held| held == map);
        match role {
            Role::Height | Role::Vector => among(&self.heights),
            Role::Color => among(&self.colors),
            Role::Normal => among(&self.normals),
            _ => {
                let channel = role.orm_channel()?;
                self.orms.iter().position(|orm| orm[channel].as_ref() == Some(map))
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub mesh: Option<Arc<MeshSource>>,
    /// What the base was made from, unless it is analytic.
    pub prepared: Option<Prepared>,
    /// Every picture that was read for this scene.
    pub pictures: Pictures,
    pub layers: Layers,
    /// What each material is made of, if some maps are UDIM tiles.
    pub tiles: Vec<TileSource>,
    pub has_faces_across_tiles: bool,
    /// Where they may yet turn up.
    pub missing_tiles: Vec<PathBuf>,
    /// From a program, for as long as the settings name no other.
    pub given_heights: Option<MapId>,
    pub environment: Option<MapId>,
    /// The height files before any blur.
    pub sharp_heights: Option<Arc<HeightMap>>,
}

impl Sources {
    /// The pictures in use, once for each of their roles.
    pub fn roles(&self) -> Vec<(Role, &MapId)> {
        let mut roles = Vec::new();
        for map in self.pictures.keys() {
            let held = Role::MAPS.into_iter().filter(|role| self.layers.find(*role, map).is_some());
            let is_vectors = |role| role == Role::Height && map.relief == ReliefKind::Vectors;
            roles.extend(held.map(|role| (if is_vectors(role) { Role::Vector } else { role }, map)));
        }
        roles.extend(self.environment.as_ref().map(|map| (Role::Environment, map)));
        roles.sort();
        roles
    }

    /// The first layer of a list of [`Layers`].
    pub fn first_of(&self, maps: &[MapId]) -> Option<&Known> {
        self.pictures.get(maps.first()?)
    }

    /// The plane's width over its depth.
    pub fn aspect(&self) -> f64 {
        let known = self.first_of(&self.layers.heights).or(self.first_of(&self.layers.colors));
        let sides = |known: &Known| known.ground_size.unwrap_or(known.facts.size.map(|side| side as f64));
        known.map(sides).map_or(1.0, |[width, depth]| width / depth)
    }
}
