//! Decodes picture files. A [`DecodedImage`] keeps a file's samples at their own depth until its role is known: height,
//! radiance, colour or data.

mod band;
mod common;
mod convert;
mod crop;
mod depth;
mod esri;
mod facts;
mod fill;
mod format;
mod mosaic;
mod no_data;
mod openexr;
mod orientation;
mod packed;
mod photometric;
mod pixels;
mod placement;
mod raw;
mod side_files;
mod srtm;
#[cfg(test)]
mod tests;
mod tiff;
mod tiff_chunks;
mod tiff_stream;
mod vectors;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::tiff::Part;
use super::fault::{Fault, catch_panics};
use super::geo::{Area, Metadata};
use crate::error::{Error, Result};
use band::Band;
pub(crate) use depth::claimed_bits;
pub(crate) use facts::PictureFacts;
pub(crate) use format::FileFormat;
pub(crate) use mosaic::{MosaicTile, mosaic};
pub(crate) use packed::ElevationPacking;
pub(crate) use placement::{Placement, ValueScale};
use side_files::GisSideFiles;
pub(crate) use srtm::is_zipped_tile;

const MAX_PIXELS: usize = 32768 * 16384;
const MAX_SIDE: usize = 65536;
const MAX_DECODED_BYTES: u64 = 4 << 30;

trait Stream: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Stream for T {}

/// A decoded picture. Unless it has been cropped, at least one of its cells has data.
#[derive(Clone)]
pub(crate) struct DecodedImage {
    format: FileFormat,
    size: [usize; 2],
    /// 1 for grey, 2 for grey and alpha, 3 for RGB and 4 for RGBA. The channels are interleaved.
    channels: usize,
    /// The part of each pixel that gives its height.
    band: Band,
    samples: Samples,
    sample_type: SampleType,
    stored_bits: u32,
    /// Whether the values are measurements, whose lowest becomes height 0 and whose highest becomes height 1.
    is_elevation: bool,
    /// Whether low values are shown as white. This affects colours, but not heights.
    is_white_zero: bool,
    /// Whether the file embeds a colour profile other than sRGB.
    has_foreign_profile: bool,
    placement: Placement,
}

/// Values in the file's own units, row by row from the top left.
#[derive(Clone)]
enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    /// Used for every other type, and for every picture that has cells without data. Those cells are not finite.
    Floats(Vec<f32>),
}

/// The kind of number that a file stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampleType {
    Unsigned,
    Signed,
    Float,
}

impl DecodedImage {
    /// Decodes a file. Its format is recognised by its content rather than by its name.
    ///
    /// With an `area`, it keeps little more than that. Of a TIFF, only those strips or tiles are read.
    pub fn open(path: &Path, area: Option<&Area>) -> Result<Self> {
        let failed = |error| Error::read(path, error);
        let metadata = path.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(Error::read(path, "it is not a regular file"));
        }
        let stream = Box::new(BufReader::new(File::open(path).map_err(failed)?));
        Self::read(path, stream, metadata.len(), GisSideFiles::beside(path), area)
    }

    /// Decodes a picture that another file holds.
    pub fn of_bytes(name: &Path, bytes: Arc<[u8]>) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::read(name, Box::new(Cursor::new(bytes)), length, GisSideFiles::default(), None)
    }

    fn read(
        name: &Path,
        mut stream: Box<dyn Stream>,
        length: u64,
        mut side_files: GisSideFiles,
        area: Option<&Area>,
    ) -> Result<Self> {
        let format =
            FileFormat::of(name, &mut *stream, length).map_err(|reason| Error::read(name, reason))?;
        let decoded = catch_panics(|| {
            let (mut picture, metadata) = match format {
                FileFormat::Tiff => {
                    return tiff::decode(stream, side_files, area.map_or(Part::Whole, Part::Covering));
                }
                FileFormat::Common(common) => {
                    // A world file places the pixels as they are stored.
                    let apply_exif_orientation = !side_files.is_georeferenced();
                    (common::decode(stream, length, common, apply_exif_orientation)?, Metadata::default())
                }
                FileFormat::OpenExr => (openexr::decode(stream)?, Metadata::default()),
                FileFormat::Raw(layout) => (raw::decode(stream, layout)?, Metadata::default()),
                FileFormat::Srtm => srtm::decode(name, stream)?,
                FileFormat::Esri => esri::decode(stream)?,
                FileFormat::Generated => unreachable!("no file has this format"),
            };
            let metadata = side_files.merged_with(metadata);
            let has_data = side_files.mask(picture.size, Part::Whole);
            side_files.apply(&mut picture, metadata, has_data);
            if let Some(area) = area {
                picture.crop(crop::cells_to_read(area, picture.size, picture.placement.grid.as_ref()));
            }
            Ok(picture)
        });
        Self::checked(decoded, format).map_err(|reason| Error::read(name, reason))
    }

    /// Makes a grey picture from values that run row by row from the top left.
    pub fn of_floats(size @ [width, height]: [usize; 2], samples: Vec<f32>) -> Result<Self, String> {
        if width.checked_mul(height) != Some(samples.len()) || samples.is_empty() {
            return Err(format!(
                "{} values do not make {width}×{height} cells, and there must be some",
                samples.len()
            ));
        }
        let picture =
            check_size(size, 4).map(|()| Self::new(FileFormat::Generated, size, 1, Samples::Floats(samples)));
        Self::checked(picture, FileFormat::Generated)
    }

    pub fn has_data(&self) -> bool {
        (0..self.pixel_count()).any(|pixel| self.level(pixel).is_finite())
    }

    /// Refuses a whole picture that has no data at all, and turns a fault into a message.
    fn checked(decoded: Result<Self, Fault>, format: FileFormat) -> Result<Self, String> {
        match decoded {
            Ok(picture) if picture.is_cropped() || picture.has_data() => Ok(picture),
            Ok(_) => Err("every cell is marked as having no data".into()),
            Err(fault) => Err(fault.reason(format.name())),
        }
    }

    /// Makes a 16-bit picture from interleaved samples.
    pub fn generated(size: [usize; 2], channels: usize, samples: Vec<u16>) -> Self {
        Self::new(FileFormat::Generated, size, channels, Samples::Words(samples))
    }

    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub fn format(&self) -> FileFormat {
        self.format
    }

    pub fn sample_type(&self) -> SampleType {
        self.sample_type
    }

    pub fn stored_bits(&self) -> u32 {
        self.stored_bits
    }

    /// Whether the values are measurements, which [`Self::into_heights`] stretches to run from 0 to 1.
    pub fn is_elevation(&self) -> bool {
        self.is_elevation
    }

    /// Makes [`Self::into_heights`] keep the values as they are stored.
    pub fn keep_stored_values(&mut self) {
        self.is_elevation = false;
    }

    /// Whether this is an EXR or HDR file.
    pub fn can_hold_radiance(&self) -> bool {
        matches!(self.format, FileFormat::OpenExr | FileFormat::Common(image::ImageFormat::Hdr))
    }

    fn of_elevations(format: FileFormat, size: [usize; 2], cells: Vec<f32>) -> Self {
        Self { is_elevation: true, ..Self::new(format, size, 1, Samples::Floats(cells)) }
    }

    fn new(format: FileFormat, size: [usize; 2], channels: usize, samples: Samples) -> Self {
        let (sample_type, stored_bits) = match samples {
            Samples::Bytes(_) => (SampleType::Unsigned, 8),
            Samples::Words(_) => (SampleType::Unsigned, 16),
            Samples::Floats(_) => (SampleType::Float, 32),
        };
        Self {
            format,
            size,
            channels,
            band: Band::Channel(0),
            samples,
            sample_type,
            stored_bits,
            is_elevation: false,
            is_white_zero: false,
            has_foreign_profile: false,
            placement: Placement::default(),
        }
    }
}

/// Checks the size that a header claims against the limits, before anything of that size is allocated.
fn check_size([width, height]: [usize; 2], bytes_per_pixel: usize) -> Result<(), Fault> {
    let excess = if width == 0 || height == 0 {
        return Err(Fault::Damaged("it has no pixels".into()));
    } else if width.max(height) > MAX_SIDE {
        format!("{MAX_SIDE} pixels a side")
    } else if width.saturating_mul(height) > MAX_PIXELS {
        format!("{MAX_PIXELS} pixels")
    } else if (width * height) as u64 * bytes_per_pixel as u64 > MAX_DECODED_BYTES {
        format!("{} GiB when decoded", MAX_DECODED_BYTES >> 30)
    } else {
        return Ok(());
    };
    Err(Fault::Refused(format!(
        "{width}×{height} pixels is past the limit of {excess}; scale it down, or give --crop if it is a TIFF"
    )))
}

/// The lowest and highest finite value.
pub(crate) fn finite_range(values: impl ParallelIterator<Item = f32>) -> [f32; 2] {
    let none = || [f32::INFINITY, f32::NEG_INFINITY];
    // Nearly every value is within the range so far, and testing for that is quicker than `min` and `max`.
    let widened =
        |[low, high]: [f32; 2], value: f32| match (low..=high).contains(&value) || !value.is_finite() {
            true => [low, high],
            false => [low.min(value), high.max(value)],
        };
    values.fold(none, widened).reduce(none, |a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
