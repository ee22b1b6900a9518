//! Still pictures: PNG and JPEG from sRGB bytes, EXR from linear floats.

use std::io::{Seek, Write};
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::disk::{AtomicFile, Encoded, Guard};
use crate::gpu::Target;
use crate::{Error, Result};

const JPEG_QUALITY: u8 = 93;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StillFormat {
    Png,
    Jpeg,
    Exr,
}

impl StillFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match crate::disk::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "exr" => Ok(Self::Exr),
            _ => Err(Error::setting(
                "output",
                format!("'{}' is not the name of a picture; end it in .png, .jpg or .exr", path.display()),
            )),
        }
    }

    /// Whether the frame must be drawn with `Shot::linear`.
    pub fn is_linear(self) -> bool {
        self == Self::Exr
    }
}

/// Saves a frame in the format that the path names. For an `.exr` it must be a linear frame.
pub(crate) fn save_picture(path: &Path, guard: &Guard, picture: &Target) -> Result<()> {
    if StillFormat::of(path)?.is_linear() {
        save_linear(path, guard, picture.size(), &picture.read(0)?)
    } else {
        save_srgb(path, guard, picture.size(), &picture.read(0)?)
    }
}

pub(crate) fn save_srgb(path: &Path, guard: &Guard, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    let format = StillFormat::of(path)?;
    AtomicFile::write(path, guard, |file| match format {
        StillFormat::Png => encode_opaque(PngEncoder::new(file), size, pixels),
        StillFormat::Jpeg => encode_opaque(JpegEncoder::new_with_quality(file, JPEG_QUALITY), size, pixels),
        StillFormat::Exr => Err("an 8-bit picture is saved as .png or .jpg".into()),
    })
}

pub(super) fn save_linear(path: &Path, guard: &Guard, size: [u32; 2], pixels: &[[f32; 4]]) -> Result<()> {
    let format = StillFormat::of(path)?;
    AtomicFile::write(path, guard, |file| match format {
        StillFormat::Exr => encode_exr(file, size, pixels),
        _ => Err("a linear picture is saved as .exr".into()),
    })
}

fn encode_opaque(encoder: impl ImageEncoder, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Encoded {
    let rgb: Vec<[u8; 3]> = pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    Ok(encoder.write_image(rgb.as_flattened(), width, height, ExtendedColorType::Rgb8)?)
}

fn encode_exr(file: impl Write + Seek, size: [u32; 2], pixels: &[[f32; 4]]) -> Encoded {
    let [width, height] = size.map(|side| side as usize);
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width + x]));
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    Ok(image.write().to_buffered(file)?)
}
