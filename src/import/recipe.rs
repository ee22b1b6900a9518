//! A material as files describe it, before any map is read.

use std::path::PathBuf;

use super::folder;
use super::sources::{Pictures, Role};
use crate::{Result, Settings};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    /// Linear.
    pub color: Option<[f32; 3]>,
    pub roughness: Option<f32>,
    pub metalness: Option<f32>,
    pub height_map: Option<PathBuf>,
    /// An MTL's `bump`, which holds heights or normals: only its content tells.
    pub bump_map: Option<PathBuf>,
    pub color_map: Option<PathBuf>,
    pub normal_map: Option<PathBuf>,
    pub roughness_map: Option<PathBuf>,
    pub metalness_map: Option<PathBuf>,
    pub occlusion_map: Option<PathBuf>,
}

impl Recipe {
    /// Every map but the bump map, in the order of [`Role::MAPS`].
    pub(super) fn maps_mut(&mut self) -> impl Iterator<Item = (Role, &mut Option<PathBuf>)> {
        let Self { height_map, color_map, normal_map, roughness_map, metalness_map, occlusion_map, .. } =
            self;
        Role::MAPS.into_iter().zip([
            height_map,
            color_map,
            normal_map,
            roughness_map,
            metalness_map,
            occlusion_map,
        ])
    }

    pub(super) fn maps(&self) -> impl Iterator<Item = (Role, &PathBuf)> {
        let Self { height_map, color_map, normal_map, roughness_map, metalness_map, occlusion_map, .. } =
            self;
        let maps = [height_map, color_map, normal_map, roughness_map, metalness_map, occlusion_map];
        Role::MAPS.into_iter().zip(maps).filter_map(|(role, path)| Some((role, path.as_ref()?)))
    }

    /// The maps that the user chose: those in the `maps` folder and, over them, those named one by one.
    pub(super) fn chosen_in(settings: &Settings) -> Result<Self> {
        let mut recipe = settings.maps.as_deref().map(folder::recipe).transpose()?.unwrap_or_default();
        recipe.take_maps_of(&Self::named_in(settings));
        Ok(recipe)
    }

    pub(super) fn named_in(settings: &Settings) -> Self {
        Self {
            height_map: settings.height.clone(),
            color_map: settings.color_map.clone(),
            normal_map: settings.normal_map.clone(),
            roughness_map: settings.roughness_map.clone(),
            metalness_map: settings.metalness_map.clone(),
            occlusion_map: settings.occlusion_map.clone(),
            ..Self::default()
        }
    }

    pub(super) fn take_maps_of(&mut self, other: &Self) {
        for (role, map) in self.maps_mut() {
            if let Some((_, path)) = other.maps().find(|(given, _)| *given == role) {
                *map = Some(path.clone());
            }
        }
    }

    /// Exporters name a set's other maps and leave its displacement out.
    pub(super) fn find_height(&mut self, siblings: &mut folder::Siblings) {
        if self.height_map.is_none() {
            let named = self.maps().map(|(_, path)| path).chain(&self.bump_map);
            let found = named.into_iter().find_map(|path| siblings.height_beside(path));
            self.height_map = found;
        }
    }

    /// Gives the bump map its role, if that is free, once its content is known.
    pub(super) fn settle_bump(&mut self, pictures: &Pictures) {
        if self.height_map.is_some() && self.normal_map.is_some() {
            self.bump_map = None;
        }
        if let Some(known) = self.bump_map.as_ref().and_then(|path| pictures.get(path)) {
            let map = if known.looks_like_normals { &mut self.normal_map } else { &mut self.height_map };
            *map = map.take().or(self.bump_map.take());
        }
    }
}
