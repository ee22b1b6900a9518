//! Still pictures: PNG and JPEG from sRGB bytes, EXR from linear floats.

use std::io::{Seek, Write};
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::asset::color::{bytes_from_linear, linear_from_bytes};
use crate::disk::{AtomicFile, Encoded, Guard};
use crate::gpu::Target;
use crate::monitor::Monitor;
use crate::resolve::DEFAULT_JPEG_QUALITY;
use crate::{Error, Result};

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

/// Saves a frame in the format that the path names. For an `.exr` it must be a linear frame. `quality` is for a JPEG.
pub(crate) fn save_picture(path: &Path, guard: &Guard, picture: &Target, quality: Option<u32>) -> Result<()> {
    if StillFormat::of(path)?.is_linear() {
        save_linear(path, guard, picture.size(), &picture.read(0)?)
    } else {
        save_srgb(path, guard, picture.size(), &picture.read(0)?, quality)
    }
}

pub(crate) fn save_srgb(
    path: &Path,
    guard: &Guard,
    size: [u32; 2],
    pixels: &[[u8; 4]],
    quality: Option<u32>,
) -> Result<()> {
    let format = StillFormat::of(path)?;
    if format == StillFormat::Jpeg && has_alpha(pixels) {
        warn_of_no_alpha("a JPEG", "a .png", guard.monitor());
    }
    let quality = quality.unwrap_or(DEFAULT_JPEG_QUALITY) as u8;
    AtomicFile::write(path, guard, |file| match format {
        StillFormat::Png => encode_png(file, size, pixels),
        StillFormat::Jpeg => encode_opaque(JpegEncoder::new_with_quality(file, quality), size, pixels),
        StillFormat::Exr => Err("an 8-bit picture is saved as .png or .jpg".into()),
    })
}

fn has_alpha(pixels: &[[u8; 4]]) -> bool {
    pixels.iter().any(|pixel| pixel[3] < u8::MAX)
}

pub(super) fn encode_png(file: impl Write, size: [u32; 2], pixels: &[[u8; 4]]) -> Encoded {
    let encoder = PngEncoder::new(file);
    if has_alpha(pixels) {
        Ok(encoder.write_image(pixels.as_flattened(), size[0], size[1], ExtendedColorType::Rgba8)?)
    } else {
        encode_opaque(encoder, size, pixels)
    }
}

pub(crate) fn save_linear(path: &Path, guard: &Guard, size: [u32; 2], pixels: &[[f32; 4]]) -> Result<()> {
    let format = StillFormat::of(path)?;
    AtomicFile::write(path, guard, |file| match format {
        StillFormat::Exr => encode_exr(file, size, pixels),
        _ => Err("a linear picture is saved as .exr".into()),
    })
}

pub(crate) fn warn_of_no_alpha(format: &str, other: &str, monitor: &Monitor) {
    monitor.warn(format_args!("{format} cannot be transparent, so its background is white; {other} can"));
}

fn encode_opaque(encoder: impl ImageEncoder, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Encoded {
    Ok(encoder.write_image(on_white(pixels).as_flattened(), width, height, ExtendedColorType::Rgb8)?)
}

/// The colours that the pixels have in front of a white page.
pub(super) fn on_white(pixels: &[[u8; 4]]) -> Vec<[u8; 3]> {
    let opaque = |&[red, green, blue, alpha]: &[u8; 4]| match alpha {
        u8::MAX => [red, green, blue],
        _ => bytes_from_linear(
            linear_from_bytes([red, green, blue]).map(|value| 1.0 + (value - 1.0) * f32::from(alpha) / 255.0),
        ),
    };
    pixels.iter().map(opaque).collect()
}

fn encode_exr(file: impl Write + Seek, size: [u32; 2], pixels: &[[f32; 4]]) -> Encoded {
    let [width, height] = size.map(|side| side as usize);
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width + x]));
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    Ok(image.write().to_buffered(file)?)
}
