//! The types of the terrain settings.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use glam::DVec3;

use super::value::{Kind, Value};

/// What becomes of a map's cells that have no data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NoData {
    /// The cells are filled with heights from their neighbours.
    Fill,
    /// The plane is cut to the cells that have data.
    Hole,
    /// The cells are given this elevation, in the file's unit.
    Level(f64),
}

impl Value for NoData {
    const KIND: Kind = Kind::Text;

    fn parse(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "fill" => Ok(Self::Fill),
            "hole" => Ok(Self::Hole),
            number => (number.parse().ok().filter(|level: &f64| level.abs() <= 1e9).map(Self::Level))
                .ok_or_else(|| format!("expected fill, hole or an elevation, not '{text}'")),
        }
    }

    fn text(&self) -> Option<String> {
        Some(match self {
            Self::Fill => "fill".into(),
            Self::Hole => "hole".into(),
            Self::Level(level) => level.to_string(),
        })
    }
}

/// A rectangle of a map, in the map's own coordinates or in degrees. On a picture that has no coordinates, the numbers
/// count pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Crop {
    /// The least x or longitude. It is over `east` if the rectangle spans the 180th meridian.
    pub west: f64,
    /// The least y or latitude.
    pub south: f64,
    /// The greatest x or longitude.
    pub east: f64,
    /// The greatest y or latitude.
    pub north: f64,
}

impl Crop {
    pub(crate) fn could_be_degrees(&self) -> bool {
        self.west.abs().max(self.east.abs()) <= 360.0 && self.south.abs().max(self.north.abs()) <= 90.0
    }

    /// A crop is part of the key under which a map is cached, and floats have no order of their own.
    fn bits(&self) -> [u64; 4] {
        [self.west, self.south, self.east, self.north].map(f64::to_bits)
    }
}

impl PartialEq for Crop {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Crop {}

impl PartialOrd for Crop {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Crop {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits().cmp(&other.bits())
    }
}

impl Hash for Crop {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

/// A list of files.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths(pub Vec<PathBuf>);

impl Paths {
    /// Separates the paths in a flag. Windows forbids it in file names, and it is rare in them elsewhere.
    pub(crate) const SEPARATOR: &str = "|";
}

impl Value for Paths {
    const KIND: Kind = Kind::Text;

    fn parse(text: &str) -> Result<Self, String> {
        text.split(Self::SEPARATOR).map(PathBuf::parse).collect::<Result<_, _>>().map(Self)
    }

    fn text(&self) -> Option<String> {
        let names: Vec<_> = self.0.iter().filter_map(PathBuf::text).collect();
        (!names.is_empty()).then(|| names.join(Self::SEPARATOR))
    }
}

/// Where the sun stands, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The angle clockwise from north, which is −Z.
    pub azimuth: f64,
    /// The angle above the horizon.
    pub altitude: f64,
}

impl Sun {
    pub(crate) fn direction(self) -> DVec3 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        let (up, horizontal) = self.altitude.to_radians().sin_cos();
        DVec3::new(east * horizontal, up, -north * horizontal)
    }
}
