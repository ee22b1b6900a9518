//! The material's maps as PNG files.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageResult};

use crate::asset::raster::Raster;

/// A colour picture, or a grey one of a single channel.
pub(super) fn png(map: &Raster<[u8; 4]>, channel: Option<usize>) -> ImageResult<Vec<u8>> {
    let (channels, kind) = channel
        .map_or((0..3, ExtendedColorType::Rgb8), |channel| (channel..channel + 1, ExtendedColorType::L8));
    let samples: Vec<u8> = map.texels.iter().flat_map(|texel| &texel[channels.clone()]).copied().collect();
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(&samples, map.width as u32, map.height as u32, kind)?;
    Ok(bytes)
}

/// The colour of a material that has neither a colour nor a map.
pub(super) const PLAIN: [f32; 3] = [0.5; 3];
