//! TIFF and GeoTIFF, through `tiff` directly: `image` refuses the signed and float forms that elevation models use.

use exr::prelude::f16;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::terrain::{chunks, geotiff};
use super::{Fault, FileFormat, Image, MAX_DECODED_BYTES, MAX_SIDE, SampleType, Samples, Stream, check_size};

pub(super) type Decoder = tiff::decoder::Decoder<Box<dyn Stream>>;

const LERC: u16 = 34887;

pub(super) const REWRITE: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE in.tif out.tif`";

pub(super) fn decode(stream: Box<dyn Stream>) -> Result<Image, Fault> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = usize::try_from(MAX_DECODED_BYTES).unwrap_or(usize::MAX);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = Decoder::new(stream).map_err(explain)?.with_limits(limits);
    refuse_unreadable_forms(&mut decoder)?;

    let (width, height) = decoder.dimensions()?;
    let size = [width as usize, height as usize];
    let color = decoder.colortype().map_err(explain)?;
    let (bands, stored_bits) = (usize::from(color.num_samples()), u32::from(color.bit_depth()));
    let sample_type = match first_value(&mut decoder, Tag::SampleFormat) {
        Some(2) => SampleType::Signed,
        Some(3) => SampleType::Float,
        _ => SampleType::Unsigned,
    };
    let is_elevation = sample_type != SampleType::Unsigned;
    let is_packed = matches!(color, ColorType::Gray(1 | 2 | 4)) && !is_elevation;
    if !is_packed && !matches!(stored_bits, 8 | 16 | 32 | 64) {
        let way_out = "convert it with `gdal_translate -ot Float32 in.tif out.tif`";
        return Err(Fault::unsupported(format!("{stored_bits}-bit TIFF"), way_out));
    }
    check_size(size, bands * stored_bits.div_ceil(8).max(if is_elevation { 4 } else { 1 }) as usize)?;

    if decoder.chunk_dimensions().0 as usize > MAX_SIDE {
        return Err(Fault::Damaged("its tiles are wider than any picture".into()));
    }

    let mut decoded = DecodingResult::U8(Vec::new());
    let planes = if first_value(&mut decoder, Tag::Compression) == Some(LERC) {
        decoded = DecodingResult::F32(chunks::lerc(&mut decoder, size)?);
        1
    } else {
        decoder.read_image_to_buffer(&mut decoded).map_err(explain)?.planes
    };
    let has_alpha = matches!(first_value(&mut decoder, Tag::ExtraSamples), Some(1 | 2));
    let channels = match color {
        // Further bands of an elevation model hold other measurements.
        ColorType::Multiband { .. } if is_elevation => 1,
        ColorType::Multiband { .. } if bands == 2 => 1 + usize::from(has_alpha),
        ColorType::Multiband { .. } => 3 + usize::from(has_alpha && bands > 3),
        _ => bands.min(4),
    };
    let arrangement = SampleLayout { bands, channels, is_planar: planes > 1 };
    let mut no_data =
        decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
    let samples = match decoded {
        DecodingResult::U8(packed) if is_packed => {
            Samples::Bytes(unpack(&packed, size[0], stored_bits as usize))
        }
        DecodingResult::U8(samples) => Samples::Bytes(arrangement.interleave(samples)),
        DecodingResult::U16(samples) => Samples::Words(arrangement.interleave(samples)),
        DecodingResult::U32(samples) => arrangement.floats(samples, |sample| sample as f32),
        DecodingResult::U64(samples) => arrangement.floats(samples, |sample| sample as f32),
        DecodingResult::I8(samples) => arrangement.floats(samples, f32::from),
        DecodingResult::I16(samples) => {
            // SRTM's voids, whose tag is often lost.
            no_data = no_data.or(Some(i16::MIN.into()));
            arrangement.floats(samples, f32::from)
        }
        DecodingResult::I32(samples) => arrangement.floats(samples, |sample| sample as f32),
        DecodingResult::I64(samples) => arrangement.floats(samples, |sample| sample as f32),
        DecodingResult::F16(samples) => {
            no_data = no_data.map(|marker| f16::from_f32(marker).to_f32());
            arrangement.floats(samples, f16::to_f32)
        }
        DecodingResult::F32(samples) => Samples::Floats(arrangement.interleave(samples)),
        DecodingResult::F64(samples) => arrangement.floats(samples, |sample| sample as f32),
    };

    let plain = Image::new(FileFormat::Tiff, size, channels, samples);
    let mut picture = Image { sample_type, stored_bits, is_elevation, ..plain };
    if matches!(color, ColorType::CMYK(_) | ColorType::CMYKA(_)) {
        inks_to_rgb(&mut picture);
    }
    mark_no_data(&mut picture, no_data);
    if decoder.more_images() && channels < 3 {
        chunks::mask(&mut decoder, size)?.inspect(|has_data| picture.mask(has_data));
        decoder.seek_to_image(0)?;
    }
    geotiff::locate(&mut decoder, &mut picture);
    Ok(picture)
}

pub(super) fn first_value(decoder: &mut Decoder, tag: Tag) -> Option<u16> {
    decoder.find_tag_unsigned_vec(tag).ok()??.first().copied()
}

/// Names the forms that the decoder would misread, or report obscurely.
fn refuse_unreadable_forms(decoder: &mut Decoder) -> Result<(), Fault> {
    let is_sparse = [Tag::StripByteCounts, Tag::TileByteCounts]
        .into_iter()
        .any(|tag| decoder.get_tag_u64_vec(tag).is_ok_and(|counts| counts.contains(&0)));
    // The decoder drops channels that are not alpha before it undoes the predictor, which garbles the rest.
    let decoded_bands = decoder.colortype().ok().map(|color| color.num_samples());
    let is_garbled = decoded_bands
        .is_some_and(|bands| Some(bands) < first_value(decoder, Tag::SamplesPerPixel))
        && first_value(decoder, Tag::Predictor) > Some(1)
        && first_value(decoder, Tag::PlanarConfiguration) != Some(2);
    let compression = first_value(decoder, Tag::Compression);
    let (form, way_out) = match (compression, first_value(decoder, Tag::PhotometricInterpretation)) {
        (Some(LERC), _) if decoded_bands != Some(1) => ("TIFF with several bands in LERC", REWRITE),
        (Some(6), _) | (Some(7), Some(6)) => ("TIFF with JPEG compression", REWRITE),
        (_, Some(3)) => ("palette TIFF", "convert it with `gdal_translate -expand rgb in.tif out.tif`"),
        (_, Some(6 | 8..=10)) => ("YCbCr or Lab TIFF", "save it as RGB or grey"),
        _ if is_sparse && compression != Some(LERC) => ("sparse TIFF", REWRITE),
        _ if is_garbled => ("TIFF with both a predictor and extra channels", REWRITE),
        _ => return Ok(()),
    };
    Err(Fault::unsupported(form, way_out))
}

fn explain(error: TiffError) -> Fault {
    match error {
        TiffError::UnsupportedError(cause) => {
            Fault::unsupported(format!("this form of TIFF ({cause})"), REWRITE)
        }
        other => other.into(),
    }
}

/// How the decoder lays out a file's bands, and how many of them to keep.
#[derive(Clone, Copy)]
struct SampleLayout {
    bands: usize,
    channels: usize,
    is_planar: bool,
}

impl SampleLayout {
    fn interleave<T: Copy>(self, samples: Vec<T>) -> Vec<T> {
        if self.bands == self.channels && !self.is_planar {
            return samples;
        }
        let pixels = samples.len() / self.bands;
        let (pixel_stride, band_stride) = if self.is_planar { (1, pixels) } else { (self.bands, 1) };
        (0..pixels * self.channels)
            .map(|index| samples[index / self.channels * pixel_stride + index % self.channels * band_stride])
            .collect()
    }

    fn floats<T: Copy>(self, samples: Vec<T>, convert: impl Fn(T) -> f32) -> Samples {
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

fn inks_to_rgb(picture: &mut Image) {
    let white = picture.white();
    let light = |pixel, ink| white - picture.sample(pixel, ink);
    let rgb =
        (0..picture.pixel_count() * 3).map(|index| light(index / 3, index % 3) * light(index / 3, 3) / white);
    picture.samples = match picture.samples {
        Samples::Bytes(_) => Samples::Bytes(rgb.map(|value| value.round() as u8).collect()),
        Samples::Words(_) => Samples::Words(rgb.map(|value| value.round() as u16).collect()),
        Samples::Floats(_) => Samples::Floats(rgb.collect()),
    };
    picture.channels = 3;
}

/// Turns no-data cells into NaN.
fn mark_no_data(picture: &mut Image, marker: Option<f32>) {
    // Markers near the end of the float range are often untagged, or tagged with too few digits.
    let is_missing = |value: f32| Some(value) == marker || value.abs() > 1e38;
    let mark = |value| if is_missing(value) { f32::NAN } else { value };
    if let Samples::Floats(samples) = &mut picture.samples {
        samples.iter_mut().for_each(|sample| *sample = mark(*sample));
    } else if marker.is_some()
        // In a photograph the marker is also an ordinary value of one channel.
        && picture.channels < 3
        && (0..picture.pixel_count()).any(|pixel| is_missing(picture.level(pixel)))
    {
        picture.samples =
            Samples::Floats((0..picture.pixel_count()).map(|pixel| mark(picture.level(pixel))).collect());
        picture.channels = 1;
    }
}
