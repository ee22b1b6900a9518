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
    let has_alpha = pixels.iter().any(|pixel| pixel[3] < u8::MAX);
    if has_alpha && format == StillFormat::Jpeg {
        warn_of_no_alpha("a JPEG", "a .png", guard.monitor());
    }
    AtomicFile::write(path, guard, |file| match format {
        StillFormat::Png if has_alpha => Ok(PngEncoder::new(file).write_image(
            pixels.as_flattened(),
            size[0],
            size[1],
            ExtendedColorType::Rgba8,
        )?),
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

pub(crate) fn warn_of_no_alpha(format: &str, other: &str, monitor: &Monitor) {
    monitor.warn(format_args!("{format} cannot be transparent, so its background is white; {other} can"));
}

fn encode_opaque(encoder: impl ImageEncoder, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Encoded {
    let on_white = |&[red, green, blue, alpha]: &[u8; 4]| match alpha {
        u8::MAX => [red, green, blue],
        _ => bytes_from_linear(
            linear_from_bytes([red, green, blue]).map(|value| 1.0 + (value - 1.0) * f32::from(alpha) / 255.0),
        ),
    };
    let rgb: Vec<[u8; 3]> = pixels.iter().map(on_white).collect();
    Ok(encoder.write_image(rgb.as_flattened(), width, height, ExtendedColorType::Rgb8)?)
}

fn encode_exr(file: impl Write + Seek, size: [u32; 2], pixels: &[[f32; 4]]) -> Encoded {
    let [width, height] = size.map(|side| side as usize);
    let channels =
        SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width + x]));
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    Ok(image.write().to_buffered(file)?)
}
