//! The scene's meshes and maps on the GPU, uploaded once and dropped with the scenes that hold them.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use glam::Vec3;

use crate::gpu::{Format, Gpu, Table, Texture, Wrap};
use crate::scene::base::Base;
use crate::scene::environment::Environment;
use crate::scene::height_map::HeightMap;
use crate::scene::mapped::Projection;
use crate::scene::material::{Material, Materials};
use crate::scene::raster::{Heights, Raster};
use crate::scene::reflections::prefiltered;
use crate::settings::{Background, Shading};
use crate::{Result, Scene, Settings};

/// What has been made from each value that is still in use.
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
pub(super) type Named = Vec<(&'static str, Texture)>;

#[derive(Default)]
pub(super) struct Assets {
    bases: Uploads<Base, Named>,
    height_maps: Uploads<HeightMap, Named>,
    materials: Uploads<Materials, Named>,
    environments: Uploads<Environment, Named>,
}

impl Assets {
    pub fn of(&mut self, gpu: &Gpu, scene: &Scene, settings: &Settings) -> Result<Vec<Rc<Named>>> {
        let mut assets = vec![
            self.height_maps.of(&scene.height_map, |map| upload_heights(gpu, map))?,
            self.materials.of(&scene.materials, |materials| upload_materials(gpu, materials))?,
        ];
        let wrap = Projection::new(scene, settings)
            .repeat
            .map(|repeats| if repeats { Wrap::Repeat } else { Wrap::Clamp });
        let maps = assets.iter().flat_map(|named| named.iter()).filter(|(name, _)| name.ends_with("_map"));
        maps.for_each(|(_, map)| map.set_wrap(wrap));
        assets.push(self.bases.of(&scene.base, |base| upload_base(gpu, base))?);
        if scene.shading(settings) == Shading::Pbr || settings.background == Background::Environment {
            assets.push(
                self.environments
                    .of(&scene.environment, |environment| upload_environment(gpu, environment))?,
            );
        }
        Ok(assets)
    }
}

fn upload_base(gpu: &Gpu, base: &Base) -> Result<Named> {
    Ok(vec![
        ("base_vertices", Table::new(gpu, Format::Rgba32f, &base.vertices)?.texture),
        ("base_triangles", Table::new(gpu, Format::Rgba32ui, &base.triangles)?.texture),
        ("base_seams", Table::new(gpu, Format::Rgba32ui, &base.seams)?.texture),
    ])
}

fn upload_heights(gpu: &Gpu, map: &HeightMap) -> Result<Named> {
    let format = if matches!(map.layers[0][0], Heights::Unorm(_)) { Format::R16 } else { Format::R32f };
    let texture = Texture::layered(gpu, format, map.size(), map.layers.len(), map.layers[0].len())?;
    for (layer, levels) in map.layers.iter().enumerate() {
        for (level, heights) in levels.iter().enumerate() {
            match heights {
                Heights::Unorm(raster) => texture.write(layer, level, raster.size(), &raster.texels),
                Heights::Float(raster) => texture.write(layer, level, raster.size(), &raster.texels),
            }
        }
    }
    Ok(vec![("height_map", texture)])
}

fn upload_materials(gpu: &Gpu, materials: &Materials) -> Result<Named> {
    let row = |material: &Material| {
        let [red, green, blue] =
            material.color.unwrap_or([if material.color_layer.is_some() { 1.0 } else { -1.0 }; 3]);
        let layers =
            [material.height_layer, material.color_layer, material.normal_layer, material.finish_layer];
        [
            [red, green, blue, material.roughness],
            [material.metalness, material.relief_in_normal_map, 0.0, 0.0],
            layers.map(|layer| layer.map_or(-1.0, |layer| layer as f32)),
        ]
    };
    let rows: Vec<_> = materials.list.iter().map(row).collect();
    let mut named = vec![("materials", Table::new(gpu, Format::Rgba32f, &rows)?.texture)];
    for (name, format, layers) in [
        ("color_map", Format::Srgba8, &materials.colors),
        ("normal_map", Format::Rgba8, &materials.normals),
        ("finish_map", Format::Rgba8, &materials.finishes),
    ] {
        let [Some(width), Some(height)] =
            [0, 1].map(|axis| layers.iter().map(|layer| layer.size()[axis]).max())
        else {
            continue;
        };
        let size = [width, height];
        let texture =
            Texture::layered(gpu, format, size, layers.len(), width.max(height).ilog2() as usize + 1)?;
        for (index, layer) in layers.iter().enumerate() {
            let enlarged = (layer.size() != size).then(|| layer.resized(size));
            texture.write(index, 0, size, &enlarged.as_ref().unwrap_or(layer).texels);
        }
        texture.generate_mip_levels();
        named.push((name, texture));
    }
    Ok(named)
}

/// Both textures are normalised, which keeps them within the range of half floats.
fn upload_environment(gpu: &Gpu, environment: &Environment) -> Result<Named> {
    let gain = environment.normalising_gain() as f32;
    let upload = |layers: &[Raster<[f32; 3]>]| {
        let texture = Texture::layered(gpu, Format::Rgba16f, layers[0].size(), layers.len(), 1)?;
        for (index, layer) in layers.iter().enumerate() {
            let texel =
                |&radiance: &[f32; 3]| (Vec3::from(radiance) * gain).min(Vec3::splat(6e4)).extend(1.0);
            texture.write(index, 0, layer.size(), &layer.texels.iter().map(texel).collect::<Vec<_>>());
        }
        texture.set_wrap([Wrap::Repeat, Wrap::Clamp]);
        Ok(texture)
    };
    Ok(vec![
        ("radiance", upload(std::slice::from_ref(&environment.radiance))?),
        ("reflections", upload(&prefiltered(&environment.radiance))?),
    ])
}
