//! The scene's meshes and maps on the GPU, uploaded once and dropped with the scenes that hold them.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use crate::gpu::{Format, Gpu, Table, Texture, Wrap};
use crate::scene::base::Base;
use crate::scene::height_map::HeightMap;
use crate::scene::mapped::Projection;
use crate::scene::material::{Material, Materials};
use crate::scene::raster::Heights;
use crate::{Error, Result, Scene};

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
}

impl Assets {
    pub fn of(&mut self, gpu: &Gpu, scene: &Scene, projection: &Projection) -> Result<Vec<Rc<Named>>> {
        let heights = self.height_maps.of(&scene.height_map, |map| upload_heights(gpu, map))?;
        let wrap = projection.repeat.map(|repeats| if repeats { Wrap::Repeat } else { Wrap::Clamp });
        heights.iter().for_each(|(_, map)| map.set_wrap(wrap));
        Ok(vec![
            heights,
            self.bases.of(&scene.base, |base| upload_base(gpu, base))?,
            self.materials.of(&scene.materials, |materials| upload_materials(gpu, materials))?,
        ])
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
    let limit = gpu.device().max_texture_side;
    if map.size().iter().any(|&side| side > limit) {
        return Err(Error::Limit(format!(
            "the height map is wider than this GPU's limit of {limit}; shrink it"
        )));
    }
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
        let [red, green, blue] = material.color.unwrap_or([-1.0; 3]);
        let layers =
            [material.height_layer, material.color_layer, material.normal_layer, material.finish_layer];
        [
            [red, green, blue, material.roughness],
            [material.metalness, material.relief_in_normal_map, 0.0, 0.0],
            layers.map(|layer| layer.map_or(-1.0, |layer| layer as f32)),
        ]
    };
    let rows: Vec<_> = materials.list.iter().map(row).collect();
    Ok(vec![("materials", Table::new(gpu, Format::Rgba32f, &rows)?.texture)])
}
