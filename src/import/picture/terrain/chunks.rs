//! The strips and tiles of a TIFF that the `tiff` crate does not decode: those in LERC, and those of GDAL's mask.

use std::io::{Read, SeekFrom};

use flate2::read::ZlibDecoder;
use lerc::SampleData;
use tiff::tags::Tag;

use super::super::tiff::{Decoder, REWRITE, first_value};
use super::super::{Fault, check_size};

const LERC_PARAMETERS: u16 = 50674;
const IS_MASK: u32 = 4;
/// Each overview has a mask of its own, and the full one comes early.
const MOST_IMAGES: usize = 32;

/// `decode` gives a chunk's cells, row by row, from its bytes and its width and height.
fn assembled<T: Copy>(
    decoder: &mut Decoder,
    size: [usize; 2],
    blank: T,
    decode: impl Fn(Vec<u8>, [usize; 2]) -> Result<Vec<T>, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut either =
        |tiles, strips| decoder.get_tag_u64_vec(tiles).or_else(|_| decoder.get_tag_u64_vec(strips));
    let (starts, lengths) =
        (either(Tag::TileOffsets, Tag::StripOffsets)?, either(Tag::TileByteCounts, Tag::StripByteCounts)?);
    let (width, height) = decoder.chunk_dimensions();
    let is_tiled = decoder.find_tag(Tag::TileWidth)?.is_some();
    let chunk = [width as usize, if is_tiled { height as usize } else { size[1].min(height as usize) }];
    check_size(chunk, 8)?;
    let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(chunk[axis]));
    if starts.len().min(lengths.len()) < across * down {
        return Err(Fault::damaged("it lacks some of its tiles"));
    }
    let mut cells = vec![blank; size[0] * size[1]];
    for index in (0..across * down).filter(|&index| lengths[index] > 0) {
        let (stream, mut bytes) = (decoder.inner(), Vec::new());
        stream.seek(SeekFrom::Start(starts[index]))?;
        stream.take(lengths[index]).read_to_end(&mut bytes)?;
        let [left, top] = [index % across * chunk[0], index / across * chunk[1]];
        let [columns, rows] = [chunk[0].min(size[0] - left), chunk[1].min(size[1] - top)];
        let decoded = decode(bytes, chunk)?;
        if decoded.len() < rows * chunk[0] {
            return Err(Fault::damaged("one of its tiles is too short"));
        }
        for (y, row) in decoded.chunks(chunk[0]).take(rows).enumerate() {
            cells[(top + y) * size[0] + left..][..columns].copy_from_slice(&row[..columns]);
        }
    }
    Ok(cells)
}

fn unpacked(stream: impl Read, most: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    stream.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One band, with NaN where it has no data.
pub(in crate::import::picture) fn lerc(decoder: &mut Decoder, size: [usize; 2]) -> Result<Vec<f32>, Fault> {
    let wrapping = decoder
        .get_tag_u32_vec(Tag::from_u16_exhaustive(LERC_PARAMETERS))
        .ok()
        .and_then(|values| values.get(1).copied());
    assembled(decoder, size, f32::NAN, |bytes, [width, height]| {
        let most = 9 * width * height + 4096;
        let blob = match wrapping {
            Some(1) => unpacked(ZlibDecoder::new(&bytes[..]), most)?,
            Some(2) => unpacked(zstd::Decoder::new(&bytes[..])?, most)?,
            _ => bytes,
        };
        let claimed = lerc::decode_info(&blob)?;
        if (claimed.width as usize, claimed.depth, claimed.bands) != (width, 1, 1)
            || claimed.height as usize > height
        {
            return Err(Fault::damaged("one of its LERC tiles has another size than it should"));
        }
        let tile = lerc::decode(&blob)?;
        let mut cells: Vec<f32> = match tile.data {
            SampleData::I8(samples) => samples.into_iter().map(f32::from).collect(),
            SampleData::U8(samples) => samples.into_iter().map(f32::from).collect(),
            SampleData::I16(samples) => samples.into_iter().map(f32::from).collect(),
            SampleData::U16(samples) => samples.into_iter().map(f32::from).collect(),
            SampleData::I32(samples) => samples.into_iter().map(|sample| sample as f32).collect(),
            SampleData::U32(samples) => samples.into_iter().map(|sample| sample as f32).collect(),
            SampleData::F32(samples) => samples,
            SampleData::F64(samples) => samples.into_iter().map(|sample| sample as f32).collect(),
        };
        for mask in &tile.valid_masks {
            cells
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| !mask.is_valid(*index))
                .for_each(|(_, cell)| *cell = f32::NAN);
        }
        Ok(cells)
    })
}

/// Whether each cell has data, if the file holds a mask. It leaves the decoder at another image.
pub(in crate::import::picture) fn mask(
    decoder: &mut Decoder,
    size: [usize; 2],
) -> Result<Option<Vec<bool>>, Fault> {
    for _ in 0..MOST_IMAGES {
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
        let (width, height) = decoder.dimensions()?;
        if decoder.get_tag_u32(Tag::NewSubfileType).ok() != Some(IS_MASK)
            || [width as usize, height as usize] != size
        {
            continue;
        }
        let (compression, bits) =
            (first_value(decoder, Tag::Compression), first_value(decoder, Tag::BitsPerSample));
        let decode = |bytes: Vec<u8>, [width, height]: [usize; 2]| {
            let bytes = match (compression, bits) {
                (Some(8 | 32946), None | Some(1)) => unpacked(ZlibDecoder::new(&bytes[..]), width * height)?,
                (None | Some(1), None | Some(1)) => bytes,
                _ => return Err(Fault::unsupported("this form of mask", REWRITE)),
            };
            let rows = bytes.chunks_exact(width.div_ceil(8));
            Ok(rows.flat_map(|row| (0..width).map(|x| row[x / 8] << (x % 8) >= 128)).collect())
        };
        return assembled(decoder, size, false, decode).map(Some);
    }
    Ok(None)
}
