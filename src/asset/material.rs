//! Materials: their colours, factors, maps and samplers.

use crate::asset::raster::Raster;

/// The wrap mode along one axis, which decides what a map shows outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    /// The edge texels extend outward.
    Clamp,
    /// Every second repeat is a mirror image.
    Mirror,
}

impl Wrap {
    /// The coordinate in 0..=1 that shows the same texel as this one.
    pub fn fold(self, coordinate: f64) -> f64 {
        match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Clamp => coordinate.clamp(0.0, 1.0),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
        }
    }
}

/// The sampler that a model's file gives for a map. The user's settings can override it: `TextureMapping::sampler`
/// returns the one in effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sampler {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels show as sharp squares. Minified maps are always filtered.
    pub is_nearest: bool,
}

/// A sampler for each map of a material. A map that the material lacks has the default one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Samplers {
    pub height: Sampler,
    pub color: Sampler,
    pub normal: Sampler,
    pub roughness: Sampler,
    pub metalness: Sampler,
    pub occlusion: Sampler,
    pub opacity: Sampler,
}

impl Samplers {
    /// All samplers in the order of the fields, which `glsl/surface/sampler.glsl` relies on.
    pub fn all(&self) -> [Sampler; 7] {
        [self.height, self.color, self.normal, self.roughness, self.metalness, self.occlusion, self.opacity]
    }
}

/// Enlarges a map with nearest-neighbour filtering, for maps whose texel edges `Raster::resized` would blur.
pub(crate) fn enlarged_sharply<T: Copy + Send + Sync>(map: &Raster<T>, size: [usize; 2]) -> Raster<T> {
    let nearest = |texel: usize, axis: usize| (2 * texel + 1) * map.size()[axis] / (2 * size[axis]);
    Raster::from_fn(size[0], size[1], |x, y| map.at(nearest(x, 0), nearest(y, 1)))
}

/// One material. Each `*_layer` is an index into the matching list of [`Materials`], or into the height map's layers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Material {
    /// The name in the model's file, which may be empty.
    pub name: String,
    /// The linear base colour, which multiplies the colour map. With `None`, the height ramp gives the colour.
    pub color: Option<[f32; 3]>,
    /// Roughness and metalness multiply their maps.
    pub roughness: f32,
    pub metalness: f32,
    /// The alpha cutoff: the surface has a hole where its opacity is below this. Opacity is the ORM map's alpha times
    /// the vertex alpha.
    pub cutoff: Option<f32>,
    /// The UDIM tile that this material was split off for.
    pub tile: Option<[i32; 2]>,
    pub height_layer: Option<usize>,
    pub color_layer: Option<usize>,
    pub normal_layer: Option<usize>,
    pub orm_layer: Option<usize>,
    pub samplers: Samplers,
    /// Multiplies the X and Y of the normal map, as glTF's `normalTexture.scale` does.
    pub normal_scale: f32,
    /// How much of the occlusion map counts, from 0 to 1, as glTF's `occlusionTexture.strength`.
    pub occlusion_strength: f32,
    /// How much of the height map's relief the normal map already shows. The normal map's slope is about this factor
    /// times the height's change per UV unit. It is 0 if the two maps are unrelated.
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
            samplers: Samplers::default(),
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            relief_in_normal_map: 0.0,
        }
    }
}

impl Material {
    /// The roughness and the metalness, each replaced by the user's value if there is one.
    pub fn factors(&self, [roughness, metalness]: [Option<f32>; 2]) -> [f32; 2] {
        [roughness.unwrap_or(self.roughness), metalness.unwrap_or(self.metalness)]
    }
}

/// All of a surface's materials, in the order of the vertices' material indices, with every map except height. The maps
/// in one list may differ in size.
#[derive(Debug)]
pub(crate) struct Materials {
    pub list: Vec<Material>,
    /// sRGB-encoded.
    pub colors: Vec<Raster<[u8; 4]>>,
    /// Tangent-space normals with green up the map, as OpenGL has it.
    pub normals: Vec<Raster<[u8; 4]>>,
    /// Packed ORM: occlusion, roughness and metalness in red, green and blue, with opacity in alpha.
    pub orms: Vec<Raster<[u8; 4]>>,
    /// The approximate mean albedo of the first colour map. Every frame's exposure needs it.
    pub mean_albedo: Option<f64>,
}

impl Default for Materials {
    fn default() -> Self {
        Self::new(vec![Material::default()], Default::default())
    }
}

/// An estimate from the green of a few hundred texels.
fn mean_albedo(Raster { texels, .. }: &Raster<[u8; 4]>) -> f64 {
    let some = texels.iter().step_by(texels.len() / 331 + 1);
    some.clone().map(|texel| (f64::from(texel[1]) / 255.0).powf(2.2)).sum::<f64>() / some.len() as f64
}

impl Materials {
    pub fn new(list: Vec<Material>, [colors, normals, orms]: [Vec<Raster<[u8; 4]>>; 3]) -> Self {
        Self { list, mean_albedo: colors.first().map(mean_albedo), colors, normals, orms }
    }

    pub fn has_cut_outs(&self) -> bool {
        self.list.iter().any(|material| material.cutoff.is_some())
    }

    /// The samplers of every map of every material.
    pub fn samplers(&self) -> impl Iterator<Item = Sampler> {
        self.list.iter().flat_map(|material| material.samplers.all())
    }

    pub fn has_tiles(&self) -> bool {
        self.list.iter().any(|material| material.tile.is_some())
    }

    pub fn has_maps(&self) -> bool {
        !(self.colors.is_empty() && self.normals.is_empty() && self.orms.is_empty())
    }
}
