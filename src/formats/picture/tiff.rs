//! Decodes TIFF and GeoTIFF. It uses the `tiff` crate directly, since `image` refuses the signed and float forms that
//! elevation models use.

use exr::prelude::f16;
use glam::DAffine2;
use rayon::prelude::*;
use tiff::TiffError;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;

use super::crop::cells_to_read;
use super::photometric::{BLACK_IS_ZERO, CMYK, MASK, PALETTE, RGB, WHITE_IS_ZERO, YCBCR};
use super::side_files::GisSideFiles;
use super::tiff_chunks;
use super::tiff_stream::{PatchedStream, TrueTags};
use super::{
    DecodedImage, Fault, FileFormat, MAX_DECODED_BYTES, MAX_SIDE, SampleType, Samples, Stream, check_size,
};
use crate::formats::geo::{Area, CellBox, Crs, Grid, Metadata, gdal_xml, geotiff};

pub(super) type Decoder = tiff::decoder::Decoder<PatchedStream>;

const OLD_JPEG: u16 = 6;
const JPEG: u16 = 7;
const LERC: u16 = 34887;
const PREMULTIPLIED_ALPHA: u16 = 1;
const STRAIGHT_ALPHA: u16 = 2;

pub(super) const REWRITE: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE in.tif out.tif`";

/// The part of a file that is read.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Whole,
    Covering(&'a Area),
    /// These cells, in the order in which the file stores them.
    Cells(CellBox),
}

impl Part<'_> {
    fn cells(self, size: [usize; 2], metadata: &Metadata) -> CellBox {
        let whole = CellBox::of_size(size);
        match self {
            Self::Whole => whole,
            Self::Cells(cells) => cells.intersection(whole).unwrap_or(whole),
            Self::Covering(area) => {
                let crs = metadata.crs.clone().unwrap_or_else(Crs::unknown);
                let grid = metadata.transform.and_then(|transform| Grid::new(size, transform, crs, true));
                let mut cells = cells_to_read(area, size, grid.as_ref());
                // Samples of one bit can only be cut at a whole byte.
                cells.low.x -= cells.low.x % 8.0;
                cells
            }
        }
    }
}

pub(super) fn decode(
    stream: Box<dyn Stream>,
    mut side_files: GisSideFiles,
    part: Part,
) -> Result<DecodedImage, Fault> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = usize::try_from(MAX_DECODED_BYTES).unwrap_or(usize::MAX);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let (stream, TrueTags { photometric, width }) = PatchedStream::new(stream)?;
    let mut decoder = Decoder::new(stream).map_err(explain)?.with_limits(limits.clone());
    refuse_unreadable_forms(&mut decoder, photometric)?;

    let bands = Bands::of(&mut decoder, photometric)?;
    let size = [width, decoder.dimensions()?.1 as usize];
    let mut metadata = side_files.merged_with(geotiff::read(&mut decoder));
    metadata.warnings.extend(bands.warning(photometric));
    let is_georeferenced = metadata.is_georeferenced();
    let orientation = first_value(&mut decoder, Tag::Orientation).filter(|turn| (2..=8).contains(turn));
    // The pixels of a crop are counted after the picture has been turned.
    let part = if orientation.is_some() && !is_georeferenced { Part::Whole } else { part };
    let cells = part.cells(size, &metadata);

    let mut picture = read_samples(&mut decoder, size, cells, &bands, &limits)?;
    picture.placement.uncropped = (cells.size() != size).then(|| CellBox::of_size(size).moved(-cells.low));
    metadata.transform =
        metadata.transform.map(|transform| transform * DAffine2::from_translation(cells.low));
    metadata.no_data = match (picture.sample_type, picture.stored_bits) {
        // This value marks SRTM's voids, and its tag is often lost in conversion.
        (SampleType::Signed, 16) => metadata.no_data.or(Some(i16::MIN.into())),
        (SampleType::Float, 16) => metadata.no_data.map(|marker| f16::from_f32(marker).to_f32()),
        _ => metadata.no_data,
    };
    match photometric {
        PALETTE => {
            picture.look_up_palette(&decoder.get_tag_u16_vec(Tag::ColorMap)?, metadata.no_data.take())?
        }
        CMYK => picture.inks_to_rgb(),
        YCBCR => picture.ycbcr_to_rgb(),
        _ if bands.is_premultiplied && !picture.is_elevation => picture.unpremultiply(),
        _ => {}
    }
    picture.note_profile(decoder.get_tag_u8_vec(Tag::IccProfile).ok());
    if is_georeferenced && orientation.is_some() {
        metadata
            .warnings
            .push("its orientation tag is not applied, since its georeference says how it lies".into());
    }

    let further = tiff_chunks::further_images(&mut decoder, size, cells)?;
    if further.has_pages {
        metadata.warnings.push("it holds several pictures, and only the first is read".into());
    }
    let has_data = further.mask.or_else(|| side_files.mask(size, Part::Cells(cells)));
    side_files.apply(&mut picture, metadata, has_data);
    if photometric == WHITE_IS_ZERO {
        // The tag says how to show values. It does not change what an elevation is.
        if is_georeferenced || picture.has_terrain_metadata() || picture.sample_type == SampleType::Signed {
            picture.is_white_zero = true;
        } else {
            picture.invert_grey();
        }
    }
    if let Some(orientation) = orientation.filter(|_| !is_georeferenced) {
        picture.orient(orientation);
    }
    Ok(picture)
}

pub(super) fn first_value(decoder: &mut Decoder, tag: Tag) -> Option<u16> {
    decoder.find_tag_unsigned_vec(tag).ok()??.first().copied()
}

/// Refuses by name the forms that the decoder would misread, or report obscurely.
fn refuse_unreadable_forms(decoder: &mut Decoder, photometric: u16) -> Result<(), Fault> {
    let is_sparse = [Tag::StripByteCounts, Tag::TileByteCounts]
        .into_iter()
        .any(|tag| decoder.get_tag_u64_vec(tag).is_ok_and(|counts| counts.contains(&0)));
    let has_several_bands = first_value(decoder, Tag::SamplesPerPixel) > Some(1);
    let compression = first_value(decoder, Tag::Compression);
    let (form, remedy) = match (compression, photometric) {
        (Some(LERC), _) if has_several_bands => ("TIFF with several bands in LERC", REWRITE),
        (Some(OLD_JPEG), _) => ("TIFF with old-style JPEG compression", REWRITE),
        (_, YCBCR) if compression != Some(JPEG) => ("YCbCr TIFF without JPEG compression", REWRITE),
        _ if photometric > YCBCR => ("TIFF in Lab or a camera's raw colours", "save it as RGB or grey"),
        _ if is_sparse && compression != Some(LERC) => ("sparse TIFF", REWRITE),
        _ => return Ok(()),
    };
    Err(Fault::unsupported(form, remedy))
}

pub(super) fn explain(error: TiffError) -> Fault {
    match error {
        TiffError::UnsupportedError(cause) => {
            Fault::unsupported(format!("this form of TIFF ({cause})"), REWRITE)
        }
        other => other.into(),
    }
}

/// A file's bands, and which of them become the picture's channels.
struct Bands {
    count: usize,
    sample_type: SampleType,
    /// The bands that give the grey or the colour, in the picture's order.
    colors: Vec<usize>,
    alpha: Option<usize>,
    is_premultiplied: bool,
}

impl Bands {
    fn of(decoder: &mut Decoder, photometric: u16) -> Result<Self, Fault> {
        let count = usize::from(first_value(decoder, Tag::SamplesPerPixel).unwrap_or(1));
        let sample_type = match first_value(decoder, Tag::SampleFormat) {
            Some(2) => SampleType::Signed,
            Some(3) => SampleType::Float,
            _ => SampleType::Unsigned,
        };
        let extras = decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();
        let extra_alpha = extras.iter().position(|kind| [PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA].contains(kind));
        let alpha = match extra_alpha {
            Some(index) => Some(count.saturating_sub(extras.len()) + index),
            // Simple writers leave the tag out.
            None => {
                (extras.is_empty() && matches!((photometric, count), (RGB, 4) | (CMYK, 5))).then(|| count - 1)
            }
        };
        let colors = match photometric {
            RGB | YCBCR => 3,
            CMYK => 4,
            // Satellite pictures have their bands as grey. Further bands of an elevation model hold other measurements.
            BLACK_IS_ZERO | MASK if sample_type == SampleType::Unsigned && alpha.unwrap_or(count) >= 3 => 3,
            _ => 1,
        };
        if alpha.unwrap_or(count) < colors {
            return Err(Fault::damaged("it has too few bands for its kind of colour"));
        }
        // Satellites often store blue first, and GDAL notes that.
        let named = decoder
            .get_tag_ascii_string(Tag::from_u16_exhaustive(geotiff::GDAL_METADATA))
            .ok()
            .and_then(|xml| gdal_xml::color_bands(&xml));
        let named = named.filter(|bands| colors <= 3 && bands.iter().all(|&band| band < count));
        let colors = named.map_or_else(|| (0..colors).collect(), Vec::from);
        let is_premultiplied = extra_alpha.is_some_and(|index| extras[index] == PREMULTIPLIED_ALPHA);
        Ok(Self { count, sample_type, colors, alpha, is_premultiplied })
    }

    fn kept(&self) -> Vec<usize> {
        self.colors.iter().copied().chain(self.alpha).collect()
    }

    /// Says which bands are used, if some are not.
    fn warning(&self, photometric: u16) -> Option<String> {
        let colors = match self.colors[..] {
            _ if self.kept().len() == self.count => return None,
            _ if photometric == CMYK => "1 to 4 are shown as inks".into(),
            [red, green, blue] => {
                format!("{}, {} and {} are shown as red, green and blue", red + 1, green + 1, blue + 1)
            }
            _ => "only 1 is read".into(),
        };
        let alpha = self.alpha.map(|band| format!(", with {} as alpha", band + 1)).unwrap_or_default();
        Some(format!("of its {} bands, {colors}{alpha}; `gdal_translate -b` chooses others", self.count))
    }
}

/// Reads some `cells` of a file of the size `whole`. It gives the bands that are kept, with their values as stored.
fn read_samples(
    decoder: &mut Decoder,
    whole: [usize; 2],
    cells: CellBox,
    bands: &Bands,
    limits: &Limits,
) -> Result<DecodedImage, Fault> {
    let size = cells.size();
    let is_tiled = decoder.find_tag(Tag::TileWidth)?.is_some();
    let stored_bits = u32::from(decoder.colortype().map_err(explain)?.bit_depth());
    let is_elevation = bands.sample_type != SampleType::Unsigned;
    let is_packed = matches!(stored_bits, 1 | 2 | 4) && bands.count == 1 && !is_elevation;
    if !is_packed && !matches!(stored_bits, 8 | 16 | 32 | 64) {
        let remedy = "convert it with `gdal_translate -ot Float32 in.tif out.tif`";
        return Err(Fault::unsupported(format!("{stored_bits}-bit TIFF"), remedy));
    }
    check_size(size, bands.count * stored_bits.div_ceil(8).max(if is_elevation { 4 } else { 1 }) as usize)?;
    if is_tiled && decoder.chunk_dimensions().0 as usize > MAX_SIDE {
        return Err(Fault::Damaged("its tiles are wider than any picture".into()));
    }

    let is_planar = bands.count > 1 && first_value(decoder, Tag::PlanarConfiguration) == Some(2);
    let mut decoded = DecodingResult::U8(Vec::new());
    if first_value(decoder, Tag::Compression) == Some(LERC) {
        decoded = DecodingResult::F32(tiff_chunks::lerc(decoder, whole, cells)?);
    } else if is_tiled || size != whole {
        decoded =
            tiff_chunks::samples(decoder, whole, cells, if is_planar { bands.count } else { 1 }, limits)?;
    } else {
        decoder.read_image_to_buffer(&mut decoded).map_err(explain)?;
    }
    let layout = SampleLayout { bands: bands.count, kept: bands.kept(), is_planar };
    let mut samples = match decoded {
        DecodingResult::U8(packed) if is_packed => {
            Samples::Bytes(unpack(&packed, size[0], stored_bits as usize))
        }
        DecodingResult::U8(samples) => Samples::Bytes(layout.interleave(samples)),
        DecodingResult::U16(samples) => Samples::Words(layout.interleave(samples)),
        DecodingResult::U32(samples) => layout.floats(samples, |sample| sample as f32),
        DecodingResult::U64(samples) => layout.floats(samples, |sample| sample as f32),
        DecodingResult::I8(samples) => layout.floats(samples, f32::from),
        DecodingResult::I16(samples) => layout.floats(samples, f32::from),
        DecodingResult::I32(samples) => layout.floats(samples, |sample| sample as f32),
        DecodingResult::I64(samples) => layout.floats(samples, |sample| sample as f32),
        DecodingResult::F16(samples) => layout.floats(samples, f16::to_f32),
        DecodingResult::F32(samples) => Samples::Floats(layout.interleave(samples)),
        DecodingResult::F64(samples) => layout.floats(samples, |sample| sample as f32),
    };
    if let Samples::Floats(samples) = &mut samples {
        // No-data markers near the end of the float range are often untagged, or tagged with too few digits.
        samples.par_iter_mut().filter(|sample| sample.abs() > 1e38).for_each(|sample| *sample = f32::NAN);
    }
    let plain = DecodedImage::new(FileFormat::Tiff, size, layout.kept.len(), samples);
    Ok(DecodedImage { sample_type: bands.sample_type, stored_bits, is_elevation, ..plain })
}

/// How the decoder lays out a file's bands, and which of them to keep.
struct SampleLayout {
    bands: usize,
    kept: Vec<usize>,
    is_planar: bool,
}

impl SampleLayout {
    fn interleave<T: Copy>(&self, samples: Vec<T>) -> Vec<T> {
        if self.kept.iter().copied().eq(0..self.bands) && !self.is_planar {
            return samples;
        }
        let pixels = samples.len() / self.bands;
        let channels = self.kept.len();
        let (pixel_stride, band_stride) = if self.is_planar { (1, pixels) } else { (self.bands, 1) };
        (0..pixels * channels)
            .map(|index| samples[index / channels * pixel_stride + self.kept[index % channels] * band_stride])
            .collect()
    }

    fn floats<T: Copy>(&self, samples: Vec<T>, convert: impl Fn(T) -> f32) -> Samples {
        Samples::Floats(self.interleave(samples).into_iter().map(convert).collect())
    }
}

/// Stretches samples of 1, 2 or 4 bits to 8. Each row starts on a byte.
fn unpack(packed: &[u8], width: usize, bits: usize) -> Vec<u8> {
    let white = (1 << bits) - 1;
    let level = |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8)) & white;
    let rows = packed.chunks((width * bits).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |x| level(row, x) * (255 / white))).collect()
}
