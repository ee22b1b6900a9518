//! The types of the settings whose value is a list of numbers.

use super::terrain::{Crop, Sun};
use super::value::{Kind, Value};

/// The most points in `--keep-at` or `--only-at`. Each point costs a search of the whole model.
const MAX_POINTS: usize = 256;

/// The size of one repeat of the maps, or of a cell of a terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileSize {
    /// The length along the map's rows.
    pub width: f64,
    /// The length along the map's columns. `None` keeps the height map's proportions.
    pub height: Option<f64>,
}

/// A place in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PicturePlace {
    /// The share of the width, from the left.
    pub x: f64,
    /// The share of the height, from the top.
    pub y: f64,
}

/// A type that is written as numbers with commas between them.
trait List: Sized {
    /// How the help and error messages write the value, such as `U,V`.
    const FORM: &'static str;

    /// What else an error message says of the numbers.
    const RULE: &'static str = "";

    /// Returns `None` if the numbers do not suit the type.
    fn from_numbers(numbers: &[f64]) -> Option<Self>;

    fn to_numbers(&self) -> Vec<f64>;
}

impl List for TileSize {
    const FORM: &'static str = "W[,H]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        (numbers.len() <= 2).then(|| Self { width: numbers[0], height: numbers.get(1).copied() })
    }

    fn to_numbers(&self) -> Vec<f64> {
        [self.width].into_iter().chain(self.height).collect()
    }
}

impl List for PicturePlace {
    const FORM: &'static str = "X,Y";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        <[f64; 2]>::from_numbers(numbers).map(|[x, y]| Self { x, y })
    }

    fn to_numbers(&self) -> Vec<f64> {
        vec![self.x, self.y]
    }
}

impl List for Sun {
    const FORM: &'static str = "AZIMUTH,ALTITUDE";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        <[f64; 2]>::from_numbers(numbers).map(|[azimuth, altitude]| Self { azimuth, altitude })
    }

    fn to_numbers(&self) -> Vec<f64> {
        vec![self.azimuth, self.altitude]
    }
}

impl List for Crop {
    const FORM: &'static str = "W,S,E,N";
    const RULE: &'static str = " with W less than E, and S unlike N";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let &[west, south, east, north] = numbers else { return None };
        // GDAL's `-projwin` lists the north first, and a picture's rows count downward.
        let crop = Self { west, south: south.min(north), east, north: south.max(north) };
        let spans_antimeridian = crop.could_be_degrees() && west - east > 180.0;
        ((west < east || spans_antimeridian) && south != north).then_some(crop)
    }

    fn to_numbers(&self) -> Vec<f64> {
        vec![self.west, self.south, self.east, self.north]
    }
}

impl List for [f64; 2] {
    const FORM: &'static str = "U,V";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        numbers.try_into().ok()
    }

    fn to_numbers(&self) -> Vec<f64> {
        self.to_vec()
    }
}

impl List for Vec<[f64; 3]> {
    const FORM: &'static str = "X,Y,Z[,X,Y,Z…]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let (points, rest) = numbers.as_chunks();
        rest.is_empty().then(|| points.to_vec())
    }

    fn to_numbers(&self) -> Vec<f64> {
        self.concat()
    }
}

macro_rules! values {
    ($($list:ty),+) => {$(
        impl Value for $list {
            const KIND: Kind = Kind::Numbers(Self::FORM);

            fn parse(text: &str) -> Result<Self, String> {
                let numbers: Option<Vec<f64>> = text.split(',').map(|part| f64::parse(part).ok()).collect();
                if numbers.as_ref().is_some_and(|numbers| numbers.len() > 3 * MAX_POINTS) {
                    return Err(format!("the limit is {MAX_POINTS} points"));
                }
                let list = numbers.and_then(|numbers| List::from_numbers(&numbers));
                list.ok_or_else(|| format!("expected {}{}, not '{text}'", Self::FORM, Self::RULE))
            }

            fn text(&self) -> Option<String> {
                let parts: Vec<_> = self.to_numbers().iter().map(f64::to_string).collect();
                (!parts.is_empty()).then(|| parts.join(","))
            }

            fn numbers(&self) -> Vec<f64> {
                self.to_numbers()
            }
        }
    )+};
}

values!(Crop, PicturePlace, TileSize, Sun, [f64; 2], Vec<[f64; 3]>);
