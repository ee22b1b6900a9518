//! The materials of a GLB, and the pictures that they need.

use image::ImageResult;
use serde_json::{Value, json};

use super::ExportJob;
use super::maps::{PLAIN, png, png_with_alpha};
use crate::asset::material::{Material, Materials};

/// By its layers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Picture {
    Color(usize),
    /// glTF keeps opacity in the alpha of the colour.
    CutOut {
        color: Option<usize>,
        orm: usize,
    },
    Normal(usize),
    Orm(usize),
}

impl Picture {
    pub fn png(self, materials: &Materials) -> ImageResult<Vec<u8>> {
        match self {
            Self::Color(layer) => png(&materials.colors[layer], None),
            Self::CutOut { color, orm } => {
                png_with_alpha(color.map(|layer| &materials.colors[layer]), &materials.orms[orm])
            }
            Self::Normal(layer) => png(&materials.normals[layer], None),
            Self::Orm(layer) => png(&materials.orms[layer], None),
        }
    }
}

/// Textures have the numbers of their pictures.
pub(super) fn describe_materials(job: &ExportJob) -> (Vec<Value>, Vec<Picture>) {
    let mut pictures = Vec::new();
    let mut texture = |picture: Picture| {
        pictures.extend((!pictures.contains(&picture)).then_some(picture));
        json!({ "index": pictures.iter().position(|known| *known == picture) })
    };
    let describe = |material: &Material| {
        let [red, green, blue] = material.color.unwrap_or(PLAIN).map(|part| part.clamp(0.0, 1.0));
        let [roughness, metalness] = material.factors(job.given_factors);
        let mut pbr = json!({ "baseColorFactor": [red, green, blue, 1], "roughnessFactor": roughness, "metallicFactor": metalness });
        let mut described = json!({ "doubleSided": !job.surface.is_solid() && job.solid.is_none() });
        if !material.name.is_empty() {
            described["name"] = material.name.clone().into();
        }
        if let Some((cutoff, orm)) = material.cutoff.zip(material.orm_layer) {
            (described["alphaMode"], described["alphaCutoff"]) = ("MASK".into(), cutoff.into());
            pbr["baseColorTexture"] = texture(Picture::CutOut { color: material.color_layer, orm });
        } else if let Some(layer) = material.color_layer {
            pbr["baseColorTexture"] = texture(Picture::Color(layer));
        }
        if let Some(layer) = material.normal_layer {
            described["normalTexture"] = texture(Picture::Normal(layer));
        }
        if let Some(layer) = material.orm_layer {
            described["occlusionTexture"] = texture(Picture::Orm(layer));
            pbr["metallicRoughnessTexture"] = texture(Picture::Orm(layer));
        }
        described["pbrMetallicRoughness"] = pbr;
        described
    };
    (job.materials.list.iter().map(describe).collect(), pictures)
}
