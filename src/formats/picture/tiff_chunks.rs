//! Assembles a TIFF from its strips or tiles where the `tiff` crate cannot: LERC, tiled files, parts of files,
//! and GDAL's mask.

use std::io::{Read, Seek, SeekFrom};

use flate2::read::ZlibDecoder;
use lerc::SampleData;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;

use super::tiff::{Decoder, REWRITE, explain, first_value};
use super::{Fault, MAX_PIXELS, check_size};
use crate::formats::geo::CellBox;

const LERC_PARAMETERS: u16 = 50674;
// The bits of `NewSubfileType`.
const IS_OVERVIEW: u32 = 1;
const IS_MASK: u32 = 4;
/// No more images than this are looked at. Each overview has a mask of its own, but the full-size mask comes early.
const MAX_IMAGES: usize = 32;

/// How a picture is divided into strips or tiles.
struct ChunkGrid {
    /// The cells of one chunk.
    size: [usize; 2],
    /// The chunks across and down.
    counts: [usize; 2],
}

/// The part of one chunk that lies within the wanted cells.
struct Overlap {
    index: usize,
    /// Its first column and row, in the chunk and among the wanted cells.
    in_chunk: [usize; 2],
    in_wanted: [usize; 2],
    size: [usize; 2],
}

impl ChunkGrid {
    fn of(decoder: &mut Decoder, whole: [usize; 2]) -> Result<Self, Fault> {
        let (width, height) = decoder.chunk_dimensions();
        let is_tiled = decoder.find_tag(Tag::TileWidth)?.is_some();
        let size = [width as usize, if is_tiled { height as usize } else { whole[1].min(height as usize) }];
        // A strip is as wide as its file, which may be past the limit on a picture's side.
        let has_cells = size[0].checked_mul(size[1]).is_some_and(|cells| (1..=MAX_PIXELS).contains(&cells));
        if is_tiled || !has_cells {
            check_size(size, 8)?;
        }
        Ok(Self { size, counts: [0, 1].map(|axis| whole[axis].div_ceil(size[axis])) })
    }

    fn overlaps(&self, wanted: CellBox) -> impl Iterator<Item = Overlap> {
        let (start, size) = (wanted.start(), wanted.size());
        let end = [0, 1].map(|axis| start[axis] + size[axis]);
        let [columns, rows] =
            [0, 1].map(|axis| start[axis] / self.size[axis]..end[axis].div_ceil(self.size[axis]));
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row])).map(move |chunk| {
            let corner = [0, 1].map(|axis| chunk[axis] * self.size[axis]);
            let first = [0, 1].map(|axis| corner[axis].max(start[axis]));
            Overlap {
                index: chunk[1] * self.counts[0] + chunk[0],
                in_chunk: [0, 1].map(|axis| first[axis] - corner[axis]),
                in_wanted: [0, 1].map(|axis| first[axis] - start[axis]),
                size: [0, 1].map(|axis| (corner[axis] + self.size[axis]).min(end[axis]) - first[axis]),
            }
        })
    }
}

impl Overlap {
    /// Copies its cells from a decoded chunk. `widths` are the cells in a row of the chunk and of the result, and
    /// `length` gives the number of values that some cells take.
    fn copy<T: Copy>(
        &self,
        chunk: &[T],
        wanted: &mut [T],
        widths: [usize; 2],
        length: impl Fn(usize) -> usize,
    ) -> Result<(), Fault> {
        let run = length(self.size[0]);
        for row in 0..self.size[1] {
            let from = (self.in_chunk[1] + row) * length(widths[0]) + length(self.in_chunk[0]);
            let to = (self.in_wanted[1] + row) * length(widths[1]) + length(self.in_wanted[0]);
            let values =
                chunk.get(from..from + run).ok_or_else(|| Fault::damaged("one of its tiles is too short"))?;
            wanted[to..to + run].copy_from_slice(values);
        }
        Ok(())
    }
}

/// Puts some cells of the picture together from its strips or tiles. `decode` gives one chunk's cells, row by row, from
/// its bytes and its size. The cells of an empty chunk are `blank`.
fn assembled<T: Copy>(
    decoder: &mut Decoder,
    whole: [usize; 2],
    wanted: CellBox,
    blank: T,
    decode: impl Fn(Vec<u8>, [usize; 2]) -> Result<Vec<T>, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut either =
        |tiles, strips| decoder.get_tag_u64_vec(tiles).or_else(|_| decoder.get_tag_u64_vec(strips));
    let starts = either(Tag::TileOffsets, Tag::StripOffsets)?;
    let lengths = either(Tag::TileByteCounts, Tag::StripByteCounts)?;
    let chunks = ChunkGrid::of(decoder, whole)?;
    if starts.len().min(lengths.len()) < chunks.counts[0] * chunks.counts[1] {
        return Err(Fault::damaged("it lacks some of its tiles"));
    }
    let [width, height] = wanted.size();
    let mut cells = vec![blank; width * height];
    for overlap in chunks.overlaps(wanted).filter(|overlap| lengths[overlap.index] > 0) {
        let stream = decoder.inner();
        let mut bytes = Vec::new();
        stream.seek(SeekFrom::Start(starts[overlap.index]))?;
        stream.take(lengths[overlap.index]).read_to_end(&mut bytes)?;
        overlap.copy(&decode(bytes, chunks.size)?, &mut cells, [chunks.size[0], width], |cells| cells)?;
    }
    Ok(cells)
}

fn unpacked(stream: impl Read, most: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    stream.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes the one band of a LERC file. Cells without data are NaN.
pub(super) fn lerc(decoder: &mut Decoder, whole: [usize; 2], wanted: CellBox) -> Result<Vec<f32>, Fault> {
    let wrapping = decoder
        .get_tag_u32_vec(Tag::from_u16_exhaustive(LERC_PARAMETERS))
        .ok()
        .and_then(|values| values.get(1).copied());
    assembled(decoder, whole, wanted, f32::NAN, |bytes, [width, height]| {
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

/// The samples of some cells, plane after plane. For a whole tiled file, the `tiff` crate would write the padding under
/// each plane but the first over the next plane.
pub(super) fn samples(
    decoder: &mut Decoder,
    whole: [usize; 2],
    wanted: CellBox,
    planes: usize,
    limits: &Limits,
) -> Result<DecodingResult, Fault> {
    let chunks = ChunkGrid::of(decoder, whole)?;
    let color = decoder.colortype().map_err(explain)?;
    let pixel_bits = usize::from(color.bit_depth()) * usize::from(color.num_samples()) / planes;
    let bytes_of = |pixels: usize| (pixels * pixel_bits).div_ceil(8);

    let [width, height] = wanted.size();
    let mut layout = decoder.image_buffer_layout().map_err(explain)?;
    layout.complete_len = planes * height * bytes_of(width);
    let mut all = DecodingResult::U8(Vec::new());
    all.resize_to(&layout, limits)?;
    let mut buffer = all.as_buffer(0);
    for (plane, bytes) in buffer.as_bytes_mut().chunks_exact_mut(height * bytes_of(width)).enumerate() {
        for overlap in chunks.overlaps(wanted) {
            let index = plane * chunks.counts[0] * chunks.counts[1] + overlap.index;
            let mut chunk = decoder.read_chunk(index as u32).map_err(explain)?;
            overlap.copy(chunk.as_buffer(0).as_bytes(), bytes, [chunks.size[0], width], bytes_of)?;
        }
    }
    Ok(all)
}

/// What a file holds after its first image, apart from overviews.
#[derive(Default)]
pub(super) struct FurtherImages {
    /// Whether each of the wanted cells has data.
    pub mask: Option<Vec<bool>>,
    pub has_pages: bool,
}

/// Afterwards the decoder is no longer at the first image.
pub(super) fn further_images(
    decoder: &mut Decoder,
    size: [usize; 2],
    wanted: CellBox,
) -> Result<FurtherImages, Fault> {
    let mut further = FurtherImages::default();
    for _ in 0..MAX_IMAGES {
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
        let (width, height) = decoder.dimensions()?;
        let kind = decoder.get_tag_u32(Tag::NewSubfileType).unwrap_or(0);
        further.has_pages |= kind & (IS_OVERVIEW | IS_MASK) == 0;
        if kind == IS_MASK && [width as usize, height as usize] == size && further.mask.is_none() {
            further.mask = Some(mask(decoder, size, wanted)?);
        }
    }
    Ok(further)
}

fn mask(decoder: &mut Decoder, size: [usize; 2], wanted: CellBox) -> Result<Vec<bool>, Fault> {
    let compression = first_value(decoder, Tag::Compression);
    let bits = first_value(decoder, Tag::BitsPerSample);
    assembled(decoder, size, wanted, false, |bytes, [width, height]| {
        let bytes = match (compression, bits) {
            (Some(8 | 32946), None | Some(1)) => unpacked(ZlibDecoder::new(&bytes[..]), width * height)?,
            (None | Some(1), None | Some(1)) => bytes,
            _ => return Err(Fault::unsupported("this form of mask", REWRITE)),
        };
        let rows = bytes.chunks_exact(width.div_ceil(8));
        Ok(rows.flat_map(|row| (0..width).map(|x| row[x / 8] << (x % 8) >= 128)).collect())
    })
}
