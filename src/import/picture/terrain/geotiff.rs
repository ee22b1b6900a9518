//! A GeoTIFF's georeference (OGC 19-008r4), and GDAL's tags for the scale and unit of its values.

use glam::{DMat2, DVec2, dvec2};
use quick_xml::events::Event;
use tiff::tags::Tag;

use super::super::Image;
use super::super::tiff::Decoder;
use super::epsg::{self, FOOT, SURVEY_FOOT};
use super::grid::{Ellipsoid, Grid, Space};
use super::wkt;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_SYSTEM: u16 = 3072;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLEL: u16 = 3078;
const FALSE_NORTHING: u16 = 3083;
const SCALE_AT_ORIGIN: u16 = 3092;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
const USER_DEFINED: u16 = 32767;
const GDAL_METADATA: u16 = 42112;

struct Keys {
    directory: Vec<u16>,
    doubles: Vec<f64>,
}

impl Keys {
    fn entry(&self, key: u16) -> Option<&[u16; 4]> {
        self.directory.as_chunks().0.iter().skip(1).find(|entry| entry[0] == key)
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key).filter(|entry| entry[1] == 0).map(|entry| entry[3])
    }

    fn number(&self, key: u16) -> Option<f64> {
        let entry = self.entry(key).filter(|entry| entry[1] == Tag::GeoDoubleParamsTag.to_u16())?;
        self.doubles.get(usize::from(entry[3])).copied()
    }

    /// By a key for the unit, or else by one for the system.
    fn metres_in(&self, unit: u16, system: u16) -> Result<Option<f64>, String> {
        Ok(match self.code(unit) {
            None => self.code(system).filter(|&code| code != USER_DEFINED).map(epsg::unit_of),
            Some(9001) => Some(1.0),
            Some(9002) => Some(FOOT),
            Some(9003) => Some(SURVEY_FOOT),
            Some(9036) => Some(1000.0),
            Some(code) => Some(
                (self.number(LINEAR_UNIT_SIZE).filter(|_| unit == LINEAR_UNIT))
                    .ok_or_else(|| format!("its unit of length, EPSG {code}, is not known"))?,
            ),
        })
    }

    fn space(&self) -> Result<Option<Space>, String> {
        let body = self.number(SEMI_MAJOR_AXIS).map_or(Ellipsoid::WGS84, |radius| {
            let flattening = self.number(INVERSE_FLATTENING).filter(|&inverse| inverse > 1.0).map(f64::recip);
            let ratio =
                self.number(SEMI_MINOR_AXIS).map_or(1.0 - flattening.unwrap_or(0.0), |minor| minor / radius);
            Ellipsoid(radius, 1.0 - ratio * ratio)
        });
        let (system, false_northing) =
            (self.code(PROJECTED_SYSTEM), self.number(FALSE_NORTHING).unwrap_or(0.0));
        let cosine = self.number(STANDARD_PARALLEL).map(|latitude| latitude.to_radians().cos());
        let unit = self.metres_in(LINEAR_UNIT, PROJECTED_SYSTEM)?;
        Ok(match (self.code(MODEL_TYPE), self.code(METHOD), system.and_then(epsg::mercator)) {
            (Some(2), ..) => match self.code(ANGULAR_UNIT) {
                None | Some(9102 | 9122) => Some(Space::Degrees(body)),
                Some(code) => return Err(format!("its angles are in EPSG {code}, and not in degrees")),
            },
            (_, _, Some([scale, false_northing])) => Some(Space::Mercator {
                body,
                scale,
                false_northing,
                is_web: matches!(system, Some(3785 | 3857)),
            }),
            (_, Some(7), _) => {
                let scale = self
                    .number(SCALE_AT_ORIGIN)
                    .unwrap_or(body.parallel_at(self.number(STANDARD_PARALLEL).unwrap_or(0.0)));
                Some(Space::Mercator { body, scale, false_northing, is_web: false })
            }
            (_, method, _) if method == Some(17) || matches!(system, Some(4087 | 4088 | 32662 | 32663)) => {
                Some(Space::Equirectangular { body, cosine: cosine.unwrap_or(1.0), false_northing })
            }
            (Some(1), ..) => Some(Space::Lengths(unit.unwrap_or(1.0))),
            _ => unit.map(Space::Lengths),
        })
    }
}

/// Turns the picture so that north is up, and notes where it lies and what its values mean.
pub(in crate::import::picture) fn locate(decoder: &mut Decoder, picture: &mut Image) {
    let metadata = decoder.get_tag_ascii_string(Tag::from_u16_exhaustive(GDAL_METADATA)).unwrap_or_default();
    place(decoder, picture, &metadata);
    // Markers are stored values.
    picture.drop_untagged_voids();
    let number =
        |(role, usual)| band_item(&metadata, role).and_then(|text| text.parse().ok()).unwrap_or(usual);
    picture.rescale(number(("scale", 1.0)), number(("offset", 0.0)));
}

fn metres_in(unit: &str) -> Option<f64> {
    let by_prefix =
        [("", "", 1.0), ("k", "kilo", 1e3), ("d", "deci", 0.1), ("c", "centi", 0.01), ("m", "milli", 1e-3)];
    let is_named = |&(short, long, _): &(&str, &str, f64)| {
        unit.strip_suffix('m') == Some(short)
            || unit.strip_prefix(long).is_some_and(|rest| rest.starts_with("met"))
    };
    let others = [("ft", FOOT), ("foot", FOOT), ("feet", FOOT), ("fathom", 6.0 * FOOT)];
    let other = || others.into_iter().find(|(word, _)| unit.contains(word)).map(|found| found.1);
    by_prefix.into_iter().find(is_named).map(|found| found.2).or_else(other)
}

fn place(decoder: &mut Decoder, picture: &mut Image, metadata: &str) {
    let citations = decoder.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
    let directory = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let mut numbers = |tag| decoder.get_tag_f64_vec(tag).unwrap_or_default();
    let keys = Keys { directory, doubles: numbers(Tag::GeoDoubleParamsTag) };
    let (scale, ties, matrix) = (
        numbers(Tag::ModelPixelScaleTag),
        numbers(Tag::ModelTiepointTag),
        numbers(Tag::ModelTransformationTag),
    );

    let mut doubts = Vec::new();
    let named = band_item(metadata, "unittype").filter(|name| !name.is_empty()).and_then(|name| {
        let unit = metres_in(&name.to_lowercase());
        doubts.extend(unit.is_none().then(|| {
            format!(
                "its unit, {:?}, is not known, and is taken for metres",
                name.chars().take(40).collect::<String>()
            )
        }));
        unit
    });
    let mut or_doubt = |found: Result<Option<f64>, String>| {
        found.unwrap_or_else(|doubt| {
            doubts.push(format!("{doubt}; give --elevation-unit"));
            None
        })
    };
    picture.place.unit = named.or_else(|| or_doubt(keys.metres_in(VERTICAL_UNIT, VERTICAL_SYSTEM)));

    let (steps, origin) = match (&scale[..], &ties[..], &matrix[..]) {
        (&[width, depth, ..], &[column, row, _, x, y, ..], _) => {
            (DMat2::from_diagonal(dvec2(width, -depth)), dvec2(x - column * width, y + row * depth))
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => (DMat2::from_cols_array(&[a, c, b, d]), dvec2(x, y)),
        _ => {
            doubts.extend((!ties.is_empty()).then(|| {
                "it lies by control points, which are not read; use gdalwarp, or give --cell-size".into()
            }));
            return picture.place.doubts.extend(doubts);
        }
    };
    let origin = if keys.code(RASTER_TYPE) == Some(2) { origin - steps * DVec2::splat(0.5) } else { origin };
    let is_backward = [steps.x_axis.x < 0.0, steps.determinant() * steps.x_axis.x.signum() > 0.0];
    picture.mirror(is_backward);
    let ends = [0, 1].map(|axis| if is_backward[axis] { picture.size[axis] as f64 } else { 0.0 });
    let (corner, cell) =
        (origin + steps * DVec2::from(ends), dvec2(steps.x_axis.length(), steps.y_axis.length()));
    let turn = f64::max(steps.x_axis.y.abs() / cell.x, steps.y_axis.x.abs() / cell.y).asin().to_degrees();
    if turn > 0.01 {
        doubts.push(format!("its grid is turned or sheared by {turn:.1}°, so north is not at the top; gdalwarp makes it upright"));
    }
    let code = keys.code(PROJECTED_SYSTEM).or(keys.code(GEOGRAPHIC_SYSTEM)).unwrap_or(0);
    // ESRI's own form has no keys, only a text.
    let described = wkt::read(&citations).filter(|_| keys.code(MODEL_TYPE) == Some(USER_DEFINED));
    match described.map_or_else(|| keys.space(), |system| Ok(Some(system.space))) {
        Ok(Some(space)) => picture.set_grid(Grid { corner, cell, space, code }),
        Ok(None) => picture.set_grid(Grid::without_units(corner, cell)),
        Err(doubt) => doubts.push(format!("{doubt}; give --cell-size")),
    }
    picture.place.is_turned = turn > 0.01;
    picture.place.doubts.extend(doubts);
}

/// The text of the first band's item with this role.
fn band_item(metadata: &str, role: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(metadata);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => {
                let has = |name: &str, value: &str| {
                    tag.try_get_attribute(name).ok().flatten().is_some_and(|found| *found.value == *value)
                };
                if has("role", role) && has("sample", "0") {
                    let rest = metadata.get(reader.buffer_position() as usize..)?;
                    return rest.split('<').next().map(|text| text.trim().into());
                }
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}
