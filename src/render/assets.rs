//! The scene's meshes and maps on the GPU, uploaded once and dropped with the scenes that hold them.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};

use super::height_textures::{HeightTexture, HeightTextures, format_of};
use crate::Result;
use crate::asset::cone_map::ConeMap;
use crate::asset::height_map::HeightMap;
use crate::asset::material::{Material, Materials, Sampler, enlarged_sharply};
use crate::asset::raster::{Heights, Raster};
use crate::gpu::{Format, Gpu, SamplerWrap, Table, Texture};
use crate::lighting::bsdf::{REFLECTANCE_TABLE, TABLE_SIDE};
use crate::lighting::environment::Environment;
use crate::mesh::BaseMesh;
use crate::resolve::FrameDescription;
use crate::settings::{Background, Shading};
use crate::surface::{Base, BaseSurface};

/// A cache of what has been uploaded for each asset. An entry goes when nothing holds its asset any more.
pub(super) struct Uploads<T, Uploaded>(Vec<(Weak<T>, Rc<Uploaded>)>);

impl<T, Uploaded> Default for Uploads<T, Uploaded> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, Uploaded> Uploads<T, Uploaded> {
    pub fn of(
        &mut self,
        value: &Arc<T>,
        upload: impl FnOnce(&T) -> Result<Uploaded>,
    ) -> Result<Rc<Uploaded>> {
        self.0.retain(|(source, _)| source.strong_count() > 0);
        if let Some((_, uploaded)) = self.0.iter().find(|(source, _)| source.as_ptr() == Arc::as_ptr(value)) {
            return Ok(uploaded.clone());
        }
        let uploaded = Rc::new(upload(value)?);
        self.0.push((Arc::downgrade(value), uploaded.clone()));
        Ok(uploaded)
    }
}

/// Textures, by their names in GLSL.
pub(super) type NamedTextures = Vec<(&'static str, Texture)>;

/// An array texture of height maps.
struct UploadedHeights {
    maps: Vec<Weak<HeightMap>>,
    texture: Rc<NamedTextures>,
}

impl UploadedHeights {
    /// The name is a part of the key, since one map may be needed twice in a frame, with two wrap modes.
    fn holds(&self, wanted: &HeightTexture) -> bool {
        self.texture[0].0 == wanted.name
            && self.maps.iter().map(Weak::as_ptr).eq(wanted.maps.iter().map(|map| Arc::as_ptr(map)))
    }
}

#[derive(Default)]
pub(super) struct Assets {
    bases: Uploads<Base, NamedTextures>,
    height_textures: Vec<UploadedHeights>,
    cone_maps: Uploads<HeightMap, NamedTextures>,
    material_tables: Uploads<Materials, NamedTextures>,
    material_maps: Uploads<Materials, NamedTextures>,
    environments: Uploads<Environment, NamedTextures>,
}

impl Assets {
    /// All the textures of a frame's scene.
    pub fn of(&mut self, gpu: &Gpu, frame: &FrameDescription) -> Result<Vec<Rc<NamedTextures>>> {
        let surface = &frame.camera.surface;
        let materials = &frame.appearance.materials;
        let material_maps =
            self.material_maps.of(materials, |materials| upload_material_maps(gpu, materials))?;
        set_wrap(&material_maps, surface.mapping.repeat);
        let mut assets = vec![material_maps];

        let height_textures = HeightTextures::of(surface);
        height_textures.check(surface, materials)?;
        for wanted in &height_textures.0 {
            let texture = self.height_texture(gpu, wanted)?;
            set_wrap(&texture, wanted.repeat);
            assets.push(texture);
        }
        if let Some(source) = surface.displacement.sole_map().filter(|_| frame.appearance.uses_cones) {
            assets.push(self.cone_maps.of(&source.map, |map| upload_cones(gpu, &ConeMap::new(map)))?);
        }
        assets.push(self.material_tables.of(materials, |materials| upload_material_table(gpu, materials))?);
        assets.push(self.bases.of(&surface.base, |base| upload_base(gpu, base.mesh()))?);
        if frame.appearance.shading == Shading::Pbr || frame.film.background == Background::Environment {
            assets.push(
                self.environments
                    .of(&frame.lighting.environment, |environment| upload_environment(gpu, environment))?,
            );
        }
        Ok(assets)
    }

    fn height_texture(&mut self, gpu: &Gpu, wanted: &HeightTexture) -> Result<Rc<NamedTextures>> {
        self.height_textures.retain(|uploaded| uploaded.maps.iter().all(|map| map.strong_count() > 0));
        if let Some(uploaded) = self.height_textures.iter().find(|uploaded| uploaded.holds(wanted)) {
            return Ok(uploaded.texture.clone());
        }
        let texture = Rc::new(vec![(wanted.name, upload_heights(gpu, wanted)?)]);
        let maps = wanted.maps.iter().map(|map| Arc::downgrade(map)).collect();
        self.height_textures.push(UploadedHeights { maps, texture: texture.clone() });
        Ok(texture)
    }
}

fn set_wrap(textures: &NamedTextures, repeat: [bool; 2]) {
    let wrap = repeat.map(|repeats| if repeats { SamplerWrap::Repeat } else { SamplerWrap::Clamp });
    textures.iter().for_each(|(_, texture)| texture.set_wrap(wrap));
}

/// The texel of `base_triangles` at which the vertices' colours start, four to a texel.
pub(super) fn first_color_texel(base: &BaseMesh) -> usize {
    (size_of_val(&base.triangles[..]) + size_of_val(&base.owning_triangles[..])) / size_of::<[u32; 4]>()
}

fn upload_cones(gpu: &Gpu, cones: &ConeMap) -> Result<NamedTextures> {
    let texture = Texture::layered(gpu, Format::Rg32f, cones.size, cones.pictures.len(), 1)?;
    (0..).zip(&cones.pictures).for_each(|(layer, cells)| texture.write(layer, 0, cones.size, cells));
    Ok(vec![("cone_map", texture)])
}

fn upload_base(gpu: &Gpu, base: &BaseMesh) -> Result<NamedTextures> {
    // Several arrays share each table, since OpenGL 4.1 promises a stage only 16 samplers.
    let mut colors: Vec<u32> = base.colors.iter().copied().map(u32::from_le_bytes).collect();
    colors.resize(colors.len().next_multiple_of(4), 0);
    let triangles: Vec<[u32; 4]> =
        [cast_slice(&base.triangles), cast_slice(&base.owning_triangles), colors.as_chunks().0].concat();
    let patches: Vec<[u32; 4]> = base.curved.as_ref().map_or(Vec::new(), |curved| {
        [cast_slice(&curved.domains), &curved.bicubics.nodes[..], cast_slice(&curved.bicubics.leaves)]
            .concat()
    });
    let cage_ends = base.curved.iter().flat_map(|curved| curved.cage_edges.as_flattened());
    let cage: Vec<_> = cage_ends.map(|end| end.extend(1.0)).collect();
    let margins = &base.margins.as_ref().map_or(Vec::new(), |margins| margins.rows());
    Ok(vec![
        ("base_patches", Table::new(gpu, Format::Rgba32ui, &patches)?.texture),
        ("cage_ends", Table::new(gpu, Format::Rgba32f, &cage)?.texture),
        ("base_vertices", Table::new(gpu, Format::Rgba32f, &base.vertices)?.texture),
        ("base_triangles", Table::new(gpu, Format::Rgba32ui, &triangles)?.texture),
        ("base_seams", Table::new(gpu, Format::Rgba32ui, &base.seams)?.texture),
        ("base_margins", Table::new(gpu, Format::Rgba32f, margins)?.texture),
    ])
}

fn upload_heights(gpu: &Gpu, wanted: &HeightTexture) -> Result<Texture> {
    let first = wanted.maps[0];
    let layers = wanted.maps.iter().flat_map(|map| &map.layers);
    let texture =
        Texture::layered(gpu, format_of(first), first.size(), layers.clone().count(), first.layers[0].len())?;
    for (layer, levels) in layers.enumerate() {
        for (level, heights) in levels.iter().enumerate() {
            match heights {
                Heights::Unorm(raster) => texture.write(layer, level, raster.size(), &raster.texels),
                Heights::Float(raster) => texture.write(layer, level, raster.size(), &raster.texels),
            }
        }
    }
    Ok(texture)
}

/// A sampler's bits as one number, which `sampler_at` in `glsl/surface/sampler.glsl` unpacks.
fn packed(Sampler { wrap: [u, v], is_nearest }: Sampler) -> f32 {
    f32::from(u as u8 | (v as u8) << 2 | u8::from(is_nearest) << 4)
}

/// `glsl/surface/materials.glsl` reads this table.
fn upload_material_table(gpu: &Gpu, materials: &Materials) -> Result<NamedTextures> {
    let row = |material: &Material| {
        let [red, green, blue] =
            material.color.unwrap_or([if material.color_layer.is_some() { 1.0 } else { -1.0 }; 3]);
        let layers = [material.height_layer, material.color_layer, material.normal_layer, material.orm_layer];
        let [height, color, normal, roughness, metalness, occlusion, opacity] =
            material.samplers.all().map(packed);
        [
            [red, green, blue, material.roughness],
            [
                material.metalness,
                material.relief_in_normal_map,
                material.cutoff.unwrap_or(-1.0),
                material.normal_scale,
            ],
            layers.map(|layer| layer.map_or(-1.0, |layer| layer as f32)),
            [height, color, normal, roughness],
            [metalness, occlusion, opacity, material.occlusion_strength],
        ]
    };
    let rows: Vec<_> = materials.list.iter().map(row).collect();
    Ok(vec![("materials", Table::new(gpu, Format::Rgba32f, &rows)?.texture)])
}

/// A material's colour, normal and ORM layers, each only if it has a nearest sampler.
fn nearest_layers(material: &Material) -> [Option<usize>; 3] {
    let samplers = &material.samplers;
    let packed = [samplers.occlusion, samplers.roughness, samplers.metalness, samplers.opacity];
    [
        material.color_layer.filter(|_| samplers.color.is_nearest),
        material.normal_layer.filter(|_| samplers.normal.is_nearest),
        material.orm_layer.filter(|_| packed.iter().any(|sampler| sampler.is_nearest)),
    ]
}

/// Each kind of map becomes one array texture, in which smaller maps are enlarged to the size of the largest.
fn upload_material_maps(gpu: &Gpu, materials: &Materials) -> Result<NamedTextures> {
    let mut named = Vec::new();
    let kinds = [
        ("color_map", Format::Srgba8, &materials.colors),
        ("normal_map", Format::Rgba8, &materials.normals),
        ("orm_map", Format::Rgba8, &materials.orms),
    ];
    for (kind, (name, format, layers)) in kinds.into_iter().enumerate() {
        let [Some(width), Some(height)] =
            [0, 1].map(|axis| layers.iter().map(|layer| layer.size()[axis]).max())
        else {
            continue;
        };
        let size = [width, height];
        let texture =
            Texture::layered(gpu, format, size, layers.len(), width.max(height).ilog2() as usize + 1)?;
        for (index, layer) in layers.iter().enumerate() {
            let is_nearest =
                || materials.list.iter().any(|material| nearest_layers(material)[kind] == Some(index));
            let enlarged = (layer.size() != size)
                .then(|| if is_nearest() { enlarged_sharply(layer, size) } else { layer.resized(size) });
            texture.write(index, 0, size, &enlarged.as_ref().unwrap_or(layer).texels);
        }
        texture.generate_mip_levels();
        named.push((name, texture));
    }
    Ok(named)
}

/// `radiance` has the whole environment and then the remainder without its lamps. `reflections` has that remainder for
/// each roughness, and then the table of GGX's reflectance, since the shade pass has no sampler to spare for it.
///
/// The light is normalised, which keeps it within the range of half floats.
fn upload_environment(gpu: &Gpu, environment: &Environment) -> Result<NamedTextures> {
    let gain = environment.normalising_gain() as f32;
    let upload = |pictures: &[&Raster<[f32; 3]>], layers: usize, levels: usize| {
        let texture = Texture::layered(gpu, Format::Rgba16f, pictures[0].size(), layers, levels)?;
        for (index, picture) in pictures.iter().enumerate() {
            let texel =
                |&radiance: &[f32; 3]| (Vec3::from(radiance) * gain).min(Vec3::splat(6e4)).extend(1.0);
            texture.write(index, 0, picture.size(), &picture.texels.iter().map(texel).collect::<Vec<_>>());
        }
        texture.set_wrap([SamplerWrap::Repeat, SamplerWrap::Clamp]);
        Ok::<_, crate::Error>(texture)
    };
    let levels = environment.radiance.height.ilog2() as usize;
    let radiance = upload(&[&environment.radiance, &environment.lamps().remainder], 2, levels)?;
    radiance.generate_mip_levels();
    let blurred: Vec<_> = environment.reflections().iter().collect();
    let reflections = upload(&blurred, blurred.len() + 1, 1)?;
    let table: Vec<Vec4> = REFLECTANCE_TABLE.texels.iter().map(|entry| entry.as_vec3().extend(0.0)).collect();
    reflections.write(blurred.len(), 0, [TABLE_SIDE; 2], &table);
    Ok(vec![("radiance", radiance), ("reflections", reflections)])
}
