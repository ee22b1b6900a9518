//! Elevations in the three bytes of a colour, as web maps serve them: Terrain-RGB and Terrarium.
//!
//! A low byte wraps round wherever the one above it takes a step, which no picture's colours do.

use super::super::{Image, Samples};

/// The picture as elevations, if it holds any.
pub(super) fn unpacked(picture: &Image) -> Option<Image> {
    let (Samples::Bytes(bytes), 3 | 4) = (&picture.samples, picture.channels) else { return None };
    let is_shown = |pixel: &&[u8]| pixel.get(3) != Some(&0);
    let reds_lie_in = |reds: std::ops::RangeInclusive<u8>| {
        bytes.chunks_exact(picture.channels).filter(is_shown).all(|pixel| reds.contains(&pixel[0]))
    };
    // From the deepest trench to the highest summit.
    let is_terrarium = reds_lie_in(84..=163);
    if !is_terrarium && !reds_lie_in(0..=2) {
        return None;
    }
    // For red and for green: how many steps of one it takes, and at how many of those the next byte steps back.
    let (mut steps, mut carries, mut changes, mut pairs) = ([0; 2], [0; 2], [0; 3], 0);
    let row = picture.size[0] * picture.channels;
    for start in (0..bytes.len() - picture.channels)
        .step_by(picture.channels * ((picture.pixel_count() / 200_000) | 1))
    {
        for next in [start + picture.channels, start + row]
            .into_iter()
            .filter(|&next| next < bytes.len() && (next % row != 0 || next == start + row))
        {
            let [a, b] = [start, next].map(|first| &bytes[first..first + picture.channels]);
            if is_shown(&a) && is_shown(&b) {
                let change = [0, 1, 2].map(|channel| i64::from(b[channel]) - i64::from(a[channel]));
                for high in (0..2).filter(|&high| change[high].abs() == 1) {
                    steps[high] += 1;
                    carries[high] += i64::from(change[high] * change[high + 1] < -100);
                }
                (changes, pairs) =
                    ([0, 1, 2].map(|channel| changes[channel] + change[channel].abs()), pairs + 1);
            }
        }
    }
    let carries_from = |high: usize| steps[high] >= 4 && 2 * carries[high] > steps[high];
    let first = bytes.chunks_exact(picture.channels).find(is_shown)?;
    // Land at sea level in Terrain-RGB may change in blue alone.
    let is_polder = changes[..2] == [0, 0] && changes[2] > 0 && matches!(first, [1, 134, ..]);
    let has_one_red = changes[0] == 0 && changes[1] > 0;
    let has_fine_blue = carries_from(1) || (changes[2] > 30 * pairs && changes[2] > 4 * changes[1]);
    let has_whole_metres = first[0] >= 127 && steps[1] >= 16 && first[2] == 0 && changes[2] == 0;
    if !(carries_from(0) || is_polder || (has_one_red && (has_fine_blue || has_whole_metres))) {
        return None;
    }
    let elevation = |pixel: &[u8]| {
        let code = f64::from(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]));
        let metres = if is_terrarium { code / 256.0 - 32768.0 } else { 0.1 * code - 10000.0 };
        if is_shown(&pixel) { metres as f32 } else { f32::NAN }
    };
    let mut map = Image::of_elevations(
        picture.format,
        picture.size,
        bytes.chunks_exact(picture.channels).map(elevation).collect(),
    );
    (map.place, map.stored_bits) = (picture.place.clone(), 24);
    (map.place.unit, map.place.packing) =
        (Some(1.0), Some(if is_terrarium { "Terrarium" } else { "Terrain-RGB" }));
    Some(map)
}
