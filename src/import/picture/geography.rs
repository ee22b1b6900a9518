//! The size of a GeoTIFF's cells on the ground.

use tiff::tags::Tag;

use super::tiff::Decoder;

const EARTH_RADIUS: f64 = 6_378_137.0;

// GeoKeys and their values, from the OGC GeoTIFF standard.
const MODEL_TYPE: u16 = 1024;
const PROJECTION: u16 = 3072;
const HORIZONTAL_UNITS: u16 = 3076;
const VERTICAL_UNITS: u16 = 4099;
const GEOGRAPHIC: u16 = 2;
const WEB_MERCATOR: u16 = 3857;

/// A cell's width and depth at the middle row, in the units of the elevation.
pub(super) fn cell_size(decoder: &mut Decoder, rows: usize) -> Option<[f64; 2]> {
    let directory = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key =
        |wanted| match directory.as_chunks().0.iter().skip(1).find(|entry: &&[u16; 4]| entry[0] == wanted) {
            Some(&[_, 0, _, value]) => Some(value),
            _ => None,
        };
    let metres_in = |units| match key(units)? {
        9001 => Some(1.0),
        9002 => Some(0.3048),
        9003 => Some(1200.0 / 3937.0),
        _ => None,
    };

    let mut numbers = |tag| decoder.get_tag_f64_vec(tag).unwrap_or_default();
    let (scale, tiepoint) = (numbers(Tag::ModelPixelScaleTag), numbers(Tag::ModelTiepointTag));
    let half = rows as f64 / 2.0;
    let (cell, middle) = match (&scale[..], &tiepoint[..], &numbers(Tag::ModelTransformationTag)[..]) {
        (&[width, depth, ..], &[_, row, _, _, north, ..], _) => {
            ([width, depth], north - (half - row) * depth)
        }
        (_, _, &[a, b, _, _, c, d, _, north, ..]) => ([a.hypot(c), b.hypot(d)], north + half * d),
        _ => return None,
    };

    // Without keys the units are taken to be the elevation's, unless the cell is small enough to be in degrees.
    if directory.is_empty() && cell[0].abs() < 0.1 {
        return None;
    }
    let horizontal = metres_in(HORIZONTAL_UNITS).unwrap_or(1.0);
    let metres = if key(MODEL_TYPE) == Some(GEOGRAPHIC) {
        let degree = EARTH_RADIUS.to_radians();
        [degree * middle.to_radians().cos(), degree]
    } else if key(PROJECTION) == Some(WEB_MERCATOR) {
        [1.0 / (middle / EARTH_RADIUS).cosh(); 2]
    } else {
        [horizontal; 2]
    };
    let vertical = metres_in(VERTICAL_UNITS).unwrap_or(horizontal);
    let size = [0, 1].map(|axis| cell[axis].abs() * metres[axis] / vertical);
    size.iter().all(|&side| side.is_finite() && side > 0.0).then_some(size)
}
