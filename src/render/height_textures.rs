//! Shares out a surface's height maps, vector maps and masks among as few array textures as can hold them.
//!
//! OpenGL promises a shader stage only 16 samplers, and macOS has no more. The slices of an array texture have one size,
//! one format and one wrap mode, so maps that agree in those three share a texture and take one sampler between them.

use crate::asset::Shared;
use crate::asset::height_map::HeightMap;
use crate::asset::material::Materials;
use crate::asset::raster::Heights;
use crate::gpu::Format;
use crate::settings::MAX_LAYERS;
use crate::surface::source::{MapSource, Source};
use crate::surface::{BaseSurface, Surface};
use crate::{Error, Result};

const GUARANTEED_SAMPLERS: usize = 16;

/// The textures' names in GLSL. Each layer may have a map and a mask.
const NAMES: [&str; 2 * MAX_LAYERS] = [
    "height_maps0",
    "height_maps1",
    "height_maps2",
    "height_maps3",
    "height_maps4",
    "height_maps5",
    "height_maps6",
    "height_maps7",
    "height_maps8",
    "height_maps9",
    "height_maps10",
    "height_maps11",
    "height_maps12",
    "height_maps13",
    "height_maps14",
    "height_maps15",
];

/// The maps that share one array texture.
pub(super) struct HeightTexture<'a> {
    pub name: &'static str,
    /// Their pictures fill the texture's slices in this order.
    pub maps: Vec<&'a Shared<HeightMap>>,
    pub repeat: [bool; 2],
}

impl HeightTexture<'_> {
    fn suits(&self, source: &MapSource) -> bool {
        let first = self.maps[0];
        self.repeat == source.placed.mapping.repeat
            && first.size() == source.map.size()
            && format_of(first) == format_of(&source.map)
    }
}

pub(super) fn format_of(map: &HeightMap) -> Format {
    if matches!(map.layers[0][0], Heights::Unorm(_)) { Format::R16 } else { Format::R32f }
}

pub(super) struct HeightTextures<'a>(pub Vec<HeightTexture<'a>>);

impl<'a> HeightTextures<'a> {
    pub fn of(surface: &'a Surface) -> Self {
        let mut textures: Vec<HeightTexture> = Vec::new();
        let sources = surface.displacement.layers().iter().flat_map(|weighted| weighted.layer.sources());
        for source in sources.filter_map(Source::map) {
            match textures.iter_mut().find(|texture| texture.suits(source)) {
                Some(texture) if texture.maps.contains(&&source.map) => {}
                Some(texture) => texture.maps.push(&source.map),
                None => textures.push(HeightTexture {
                    name: NAMES[textures.len()],
                    maps: vec![&source.map],
                    repeat: source.placed.mapping.repeat,
                }),
            }
        }
        Self(textures)
    }

    pub fn declarations(&self) -> String {
        self.0.iter().map(|texture| ["uniform sampler2DArray ", texture.name, ";\n"].concat()).collect()
    }

    /// The name of the texture that holds one of the surface's maps, and the slice of the map's first picture.
    pub fn place_of(&self, source: &MapSource) -> (&'static str, usize) {
        let texture =
            self.0.iter().find(|texture| texture.suits(source)).expect("every map was given a texture");
        let before = texture.maps.iter().take_while(|map| ***map != source.map);
        (texture.name, before.map(|map| map.layers.len()).sum())
    }

    /// Fails if the textures would take some pass over OpenGL's guaranteed number of samplers. The answer is the same
    /// on every GPU and for every view, so that a scene which works anywhere works everywhere.
    pub fn check(&self, surface: &Surface, materials: &Materials) -> Result<()> {
        let needed = self.0.len();
        let room = GUARANTEED_SAMPLERS - other_samplers(surface, materials);
        if needed <= room {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the layers' maps need {needed} textures, and beside this model and its materials a shader has room for \
             {room}; maps share a texture if they have the same size and bit depth and repeat alike"
        )))
    }
}

/// The most samplers that the G-buffer pass, which is the fullest, reads beside the height textures.
fn other_samplers(surface: &Surface, materials: &Materials) -> usize {
    // The visibility, depth and facet buffers, the shadow map, the materials and the patches' corners.
    const ALWAYS: usize = 6;
    // The vertices, the triangles and the whole patches.
    const FOR_TRIANGLES: usize = 3;
    let mesh = surface.mesh();
    let optional = [
        !mesh.seams.is_empty(),
        mesh.margins.is_some(),
        mesh.curved.is_some(),
        !materials.colors.is_empty(),
        !materials.normals.is_empty(),
        !materials.orms.is_empty(),
    ];
    let for_triangles = if surface.base.traits().needs_weights { FOR_TRIANGLES } else { 0 };
    ALWAYS + for_triangles + optional.into_iter().filter(|is_read| *is_read).count()
}
