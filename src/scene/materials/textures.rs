//! Fills the layers of the materials' colour, normal and packed ORM textures.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::layers::{MapLayers, is_nearest};
use super::store::MapStore;
use crate::asset::material::{Material, Materials, enlarged_sharply};
use crate::asset::raster::Raster;
use crate::detect::naming::{FileName, MapLabel};
use crate::formats::map_id::MapId;
use crate::formats::material::MaterialDescription;
use crate::formats::role::Role;
use crate::scene::pictures::{ByteTexels, flip_green};

#[derive(Debug, PartialEq)]
pub(super) struct TexturesKey {
    list: Vec<Material>,
    colors: Vec<MapId>,
    normals: Vec<NormalLayer>,
    orms: Vec<[Option<PackedChannel>; 4]>,
}

#[derive(Debug, PartialEq)]
struct NormalLayer {
    map: MapId,
    is_directx: bool,
}

/// The map that fills one channel of an ORM layer.
#[derive(Debug, PartialEq)]
struct PackedChannel {
    role: Role,
    map: MapId,
    is_nearest: bool,
    /// Whether the map holds gloss that is yet to be inverted.
    is_gloss: bool,
}

#[derive(Debug)]
pub(super) struct MaterialTextures {
    pub materials: Arc<Materials>,
    /// The decoded texels of each map that an ORM layer holds only enlarged or inverted.
    pub originals: HashMap<(Role, MapId), ByteTexels>,
}

impl TexturesKey {
    pub fn new(list: Vec<Material>, layers: &MapLayers, descriptions: &[MaterialDescription]) -> Self {
        let normals = layers.normals.iter().zip(&layers.verdicts);
        let channel = |role: Role, map: &MapId| PackedChannel {
            role,
            map: map.clone(),
            is_nearest: is_nearest(descriptions, role, map),
            is_gloss: role == Role::Roughness && is_unmarked_gloss(descriptions, map),
        };
        let orm = |maps: &[Option<MapId>; 4]| {
            std::array::from_fn(|index| maps[index].as_ref().map(|map| channel(Role::PACKED[index], map)))
        };
        Self {
            list,
            colors: layers.colors.clone(),
            normals: normals
                .map(|(map, verdict)| NormalLayer { map: map.clone(), is_directx: verdict.is_directx })
                .collect(),
            orms: layers.orms.iter().map(orm).collect(),
        }
    }

    pub fn make(&self, store: &mut MapStore) -> Arc<MaterialTextures> {
        let colors = self.colors.iter().map(|map| store.take_texels(Role::Color, map)).collect();
        let normals = self.normals.iter().map(|layer| layer.texels(store)).collect();
        let orms: Vec<ByteTexels> = self.orms.iter().map(|channels| packed(channels, store)).collect();

        let mut altered = HashSet::new();
        for (channels, layer) in self.orms.iter().zip(&orms) {
            for PackedChannel { role, map, is_gloss, .. } in channels.iter().flatten() {
                if *is_gloss || store.texels(*role, map).size() != layer.size() {
                    altered.insert((*role, map));
                }
            }
        }
        let originals = altered
            .into_iter()
            .map(|(role, map)| ((role, map.clone()), store.take_texels(role, map)))
            .collect();
        let materials = Arc::new(Materials::new(self.list.clone(), [colors, normals, orms]));
        Arc::new(MaterialTextures { materials, originals })
    }
}

impl NormalLayer {
    /// The normals with green pointing up the map, as in OpenGL.
    fn texels(&self, store: &mut MapStore) -> ByteTexels {
        let mut texels = store.take_texels(Role::Normal, &self.map);
        if self.is_directx {
            flip_green(&mut texels);
        }
        texels
    }
}

impl PackedChannel {
    fn texels_at<'a>(&self, size: [usize; 2], store: &'a MapStore) -> Cow<'a, ByteTexels> {
        let mut texels = store.texels(self.role, &self.map);
        if self.is_gloss {
            flip_green(texels.to_mut());
        }
        match texels.size() == size {
            true => texels,
            false if self.is_nearest => Cow::Owned(enlarged_sharply(&texels, size)),
            false => Cow::Owned(texels.resized(size)),
        }
    }
}

/// Packs occlusion, roughness, metalness and opacity at the size of the largest. A channel without a map is white.
fn packed(channels: &[Option<PackedChannel>; 4], store: &MapStore) -> ByteTexels {
    let sizes = channels.iter().flatten().map(|channel| store.texels(channel.role, &channel.map).size());
    let size = sizes.fold([1; 2], |most, size| [most[0].max(size[0]), most[1].max(size[1])]);
    let maps =
        channels.each_ref().map(|channel| channel.as_ref().map(|channel| channel.texels_at(size, store)));
    Raster::from_fn(size[0], size[1], |x, y| {
        std::array::from_fn(|channel| maps[channel].as_ref().map_or(u8::MAX, |map| map.at(x, y)[channel]))
    })
}

/// Whether only its material tells that a roughness map holds gloss. A map whose name says so was inverted when it was
/// decoded.
fn is_unmarked_gloss(descriptions: &[MaterialDescription], map: &MapId) -> bool {
    descriptions
        .iter()
        .any(|description| description.is_gloss && description.roughness_map.as_ref() == Some(map))
        && FileName::of(map.name()).any_label().is_none_or(|(_, label)| label != MapLabel::Gloss)
}
