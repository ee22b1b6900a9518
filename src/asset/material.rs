//! What the surface is made of.

use crate::asset::raster::Raster;

/// A layer is an index into the matching list of [`Materials`], or into the height map's layers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Material {
    /// As its file has it. It may be empty.
    pub name: String,
    /// Linear. It multiplies the colour map. `None` leaves the colour to the ramp.
    pub color: Option<[f32; 3]>,
    /// Roughness and metalness multiply their maps.
    pub roughness: f32,
    pub metalness: f32,
    /// The surface is cut out where the opacity in its ORM map is under this.
    pub cutoff: Option<f32>,
    /// The UDIM tile that it stands for.
    pub tile: Option<[i32; 2]>,
    pub height_layer: Option<usize>,
    pub color_layer: Option<usize>,
    pub normal_layer: Option<usize>,
    pub orm_layer: Option<usize>,
    /// The relief that the normal map already shows: its slope is about this times the height
    /// map's change per UV unit. 0 when the two are unrelated.
    pub relief_in_normal_map: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: None,
            cutoff: None,
            tile: None,
            roughness: 0.6,
            metalness: 0.0,
            height_layer: Some(0),
            color_layer: None,
            normal_layer: None,
            orm_layer: None,
            relief_in_normal_map: 0.0,
        }
    }
}

impl Material {
    /// Roughness and metalness, with those that the user gave in their place.
    pub fn factors(&self, [roughness, metalness]: [Option<f32>; 2]) -> [f32; 2] {
        [roughness.unwrap_or(self.roughness), metalness.unwrap_or(self.metalness)]
    }
}

/// The materials, in the order that vertices count them, and their maps other than height.
/// The layers of a list may differ in size.
#[derive(Debug)]
pub(crate) struct Materials {
    pub list: Vec<Material>,
    /// sRGB-encoded.
    pub colors: Vec<Raster<[u8; 4]>>,
    /// Tangent-space normals with green up the map, as OpenGL has it.
    pub normals: Vec<Raster<[u8; 4]>>,
    /// Packed ORM: occlusion, roughness and metalness in red, green and blue, with opacity in alpha.
    pub orms: Vec<Raster<[u8; 4]>>,
}

impl Default for Materials {
    fn default() -> Self {
        Self { list: vec![Material::default()], colors: Vec::new(), normals: Vec::new(), orms: Vec::new() }
    }
}

impl Materials {
    /// The first colour map's brightness, from a few hundred of its texels.
    pub fn mean_albedo(&self) -> Option<f64> {
        let texels = &self.colors.first()?.texels;
        let some = texels.iter().step_by(texels.len() / 331 + 1);
        Some(
            some.clone().map(|texel| (f64::from(texel[1]) / 255.0).powf(2.2)).sum::<f64>()
                / some.len() as f64,
        )
    }

    pub fn has_cut_outs(&self) -> bool {
        self.list.iter().any(|material| material.cutoff.is_some())
    }

    pub fn has_tiles(&self) -> bool {
        self.list.iter().any(|material| material.tile.is_some())
    }

    pub fn has_maps(&self) -> bool {
        !(self.colors.is_empty() && self.normals.is_empty() && self.orms.is_empty())
    }
}
