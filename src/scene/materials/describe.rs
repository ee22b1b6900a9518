//! The stage that decides which map each material has in each role. It lists folders, but decodes nothing.

use std::path::PathBuf;

use super::layers::assign_layers;
use super::tiles::{TileUsage, split_by_tile};
use crate::asset::Shared;
use crate::detect::material_set;
use crate::formats::map_id::{MapId, ReliefKind};
use crate::formats::material::MaterialDescription;
use crate::formats::udim::are_one_map;
use crate::monitor::Monitor;
use crate::scene::model::LoadedModel;
use crate::settings::file::is_built_in;
use crate::settings::{Crop, HeightChannel};
use crate::{Result, builtin};

/// The maps that the user has chosen, and how they are to be read.
#[derive(Debug, PartialEq)]
pub(in crate::scene) struct MapChoice {
    /// The maps in this folder replace those of the model.
    pub folder: Option<PathBuf>,
    /// These maps replace those of the model and those in the folder.
    pub named: MaterialDescription,
    pub height_channel: HeightChannel,
    pub crop: Option<Crop>,
    /// Whether the height map's alpha gives the plane its outline.
    pub cuts_along_alpha: bool,
    /// The value of `--no-data`, as text.
    pub no_data: Option<String>,
    /// Whether maps are placed by a model's UVs, which UDIM tiles need.
    pub follows_model_uvs: bool,
}

#[derive(Debug, PartialEq)]
pub(in crate::scene) struct DescriptionsKey {
    pub model: Option<Shared<LoadedModel>>,
    pub choice: MapChoice,
}

#[derive(Debug)]
pub(in crate::scene) struct DescribedMaterials {
    /// There is at least one material, even without a model.
    pub descriptions: Vec<MaterialDescription>,
    /// The maps that the user chose, rather than the model.
    chosen: MaterialDescription,
    pub tiles: TileUsage,
}

impl DescribedMaterials {
    /// A map that the user chose must be readable. If one that only the model names is not, loading goes on without it.
    pub(super) fn is_required(&self, map: &MapId) -> bool {
        self.chosen.maps().any(|(_, chosen)| are_one_map(chosen.name(), map.name()))
    }
}

impl DescriptionsKey {
    pub fn describe(&self, monitor: &Monitor) -> Result<DescribedMaterials> {
        let mut chosen = match &self.choice.folder {
            Some(folder) if is_built_in(folder) => builtin::description(folder)?,
            Some(folder) => material_set::in_folder(folder, monitor)?,
            None => MaterialDescription::default(),
        };
        chosen.take_maps_of(&self.choice.named);

        let mut descriptions = match &self.model {
            Some(model) => model.descriptions.clone(),
            None => vec![MaterialDescription::default()],
        };
        for description in &mut descriptions {
            description.take_maps_of(&chosen);
            self.apply_choice(description);
        }
        let shell = self.model.as_ref().filter(|_| self.choice.follows_model_uvs).map(|model| &*model.shell);
        let (descriptions, tiles) = split_by_tile(descriptions, &chosen, shell, monitor)?;
        // Too many layers are refused here, before any is decoded.
        assign_layers(&descriptions)?;
        Ok(DescribedMaterials { descriptions, chosen, tiles })
    }

    /// Names a nameless material after the folder, and notes in the ID of each map how it is to be read.
    fn apply_choice(&self, description: &mut MaterialDescription) {
        let MapChoice { folder, named, height_channel, no_data, .. } = &self.choice;
        if description.name.is_empty() {
            let folder_name = folder.as_deref().and_then(|folder| folder.file_name()).unwrap_or_default();
            description.name = folder_name.to_string_lossy().trim_start_matches("builtin:").to_owned();
        }
        if let Some(map) = &mut description.color_map {
            map.is_overlay = self.model.is_none() && folder.is_none() && named.opacity_map.is_none();
        }
        let height_maps = description.height_map.iter_mut().chain(&mut description.bump_map);
        for map in height_maps.filter(|map| map.relief != ReliefKind::Vectors) {
            map.height_channel = *height_channel;
            map.no_data.clone_from(no_data);
            map.crop = self.choice.crop;
            map.is_cut_along_alpha = self.choice.cuts_along_alpha;
            map.relief = if self.model.is_some() { ReliefKind::HeightsOnMesh } else { ReliefKind::Heights };
        }
    }
}
