//! The files of a baked folder. The maps have names that `--maps` knows.

use std::io::Cursor;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use glam::Vec3;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use super::base::WrittenBase;
use crate::asset::color::bytes_from_linear;
use crate::asset::raster::Raster;
use crate::bake::MapKind;
use crate::formats::udim::TileNumbering;
use crate::mesh::Tile;
use crate::settings::file::VERSION;
use crate::settings::{BaseKind, Choice, Key};

pub(super) const BASE: &str = "base.obj";
pub(crate) const SCENE: &str = "scene.toml";

/// A map's stem and extension, and the setting that names it.
fn naming(kind: MapKind) -> (&'static str, &'static str, Key) {
    match kind {
        MapKind::Height => ("height", "exr", Key::height),
        MapKind::Vector => ("vdm", "exr", Key::vector_map),
        MapKind::Normal => ("normal", "png", Key::normal_map),
        MapKind::Occlusion => ("occlusion", "png", Key::occlusion_map),
        MapKind::Color => ("color", "png", Key::color_map),
    }
}

pub(super) fn map_name(kind: MapKind, tile: Option<Tile>) -> String {
    let (stem, extension, _) = naming(kind);
    let tile = tile.map(|tile| format!(".{}", TileNumbering::Udim.name(tile))).unwrap_or_default();
    format!("{stem}{tile}.{extension}")
}

pub(super) fn encoded(kind: MapKind, map: &Raster<Vec3>) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut file = Cursor::new(Vec::new());
    let size = (map.width, map.height);
    let at = |Vec2(x, y): Vec2<usize>| map.at(x, y);
    let mut png = |bytes: &[u8], form| {
        PngEncoder::new(&mut file).write_image(bytes, size.0 as u32, size.1 as u32, form)
    };
    let bytes =
        |encode: fn(&Vec3) -> [u8; 3]| -> Vec<[u8; 3]> { map.texels.par_iter().map(encode).collect() };
    match kind {
        MapKind::Height => {
            let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(|place| (at(place).x,));
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
                .write()
                .to_buffered(&mut file)?;
        }
        MapKind::Vector => {
            let channels = SpecificChannels::rgb(|place| <(f32, f32, f32)>::from(at(place)));
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
                .write()
                .to_buffered(&mut file)?;
        }
        MapKind::Normal => {
            let encode = |normal: &Vec3| (127.5 * normal.normalize_or(Vec3::Z) + 128.0).as_u8vec3().into();
            png(bytes(encode).as_flattened(), ExtendedColorType::Rgb8)?;
        }
        MapKind::Occlusion => {
            let greys: Vec<u8> = map.texels.iter().map(|open| (255.0 * open.x + 0.5) as u8).collect();
            png(&greys, ExtendedColorType::L8)?;
        }
        MapKind::Color => {
            png(bytes(|&color| bytes_from_linear(color.into())).as_flattened(), ExtendedColorType::Rgb8)?
        }
    }
    Ok(file.into_inner())
}

/// The scene file. It lists only what the bake has decided, so that it also tells how to use the maps.
pub(super) fn scene(base: &WrittenBase, maps: &[MapKind], has_tangent_vectors: bool) -> String {
    let settings = &base.settings;
    let mut text = format!("version = {VERSION}\n\nmesh = \"{BASE}\"\n");
    let mut keys = vec![Key::up, Key::base];
    if settings.base == Some(BaseKind::CatmullClark) {
        keys.extend([Key::boundary, Key::uv_smooth]);
    }
    text.extend(keys.into_iter().filter_map(|key| Some(format!("{key} = \"{}\"\n", settings.text(key)?))));
    text.extend(settings.weld.map(|weld| format!("weld = {weld}\n")));

    let has_vectors = maps.contains(&MapKind::Vector);
    let is_displaced = has_vectors || maps.contains(&MapKind::Height);
    // Vectors reach all that heights do, and turn the normals themselves.
    let is_shown = |kind: &&MapKind| !(has_vectors && matches!(kind, MapKind::Height | MapKind::Normal));
    text += "\n";
    for &kind in maps.iter().filter(is_shown) {
        let (stem, extension, key) = naming(kind);
        let tile = if base.tiles > 1 { ".<UDIM>" } else { "" };
        text += &format!("{key} = \"{stem}{tile}.{extension}\"\n");
    }
    text += "\n";
    if !has_vectors && maps.contains(&MapKind::Normal) {
        text += "normal-format = \"opengl\"\n";
    }
    if has_tangent_vectors {
        text += "vector-space = \"tangent\"\nvector-order = \"tnb\"\n";
    } else if has_vectors {
        text += &format!("vector-space = \"object\"\nvector-up = \"{}\"\n", settings.up.name());
    }
    text + match is_displaced {
        true => {
            "displace = \"texture\"\nbaked = true\namount = 1.0\nmidlevel = 0.0\nkeep-holes = false\nramp = \"off\"\n"
        }
        false => "displace = \"none\"\n",
    }
}
