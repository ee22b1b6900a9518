//! An area of the ground, and the cells of a picture that cover it.

use glam::{DVec2, dvec2};

use super::crs::{CoordinateUnit, Crs};
use super::grid::Grid;
use crate::settings::Crop;

/// A projection bends a rectangle's sides, so each is followed at this many points.
const POINTS_PER_SIDE: u32 = 16;
/// A border that is within this share of a cell from a line of the grid lies on it.
const ON_THE_GRID: f64 = 1e-6;

/// A rectangle in a picture's columns and rows. It may reach outside the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CellBox {
    pub low: DVec2,
    pub high: DVec2,
}

impl CellBox {
    pub fn of_size(size: [usize; 2]) -> Self {
        Self { low: DVec2::ZERO, high: size.map(|side| side as f64).into() }
    }

    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Option<Self> {
        points.into_iter().map(|point| Self { low: point, high: point }).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// There is none if the two share no area.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        shared.low.cmplt(shared.high).all().then_some(shared)
    }

    pub fn moved(self, by: DVec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// The first column and row of a box of whole cells within the picture.
    pub fn start(self) -> [usize; 2] {
        self.low.to_array().map(|cell| cell as usize)
    }

    pub fn size(self) -> [usize; 2] {
        (self.high - self.low).round().to_array().map(|cells| cells as usize)
    }

    /// Points all along the four sides.
    pub fn border(self) -> impl Iterator<Item = DVec2> {
        let shares = (0..=POINTS_PER_SIDE).map(|step| f64::from(step) / f64::from(POINTS_PER_SIDE));
        let places = shares.flat_map(|t| [dvec2(t, 0.0), dvec2(t, 1.0), dvec2(0.0, t), dvec2(1.0, t)]);
        places.map(move |place| self.low + place * (self.high - self.low))
    }

    fn rounded_outward(self) -> Self {
        Self { low: (self.low + ON_THE_GRID).floor(), high: (self.high - ON_THE_GRID).ceil() }
    }
}

/// The part of the ground that is wanted of a picture.
#[derive(Clone, Debug)]
pub(crate) enum Area {
    /// As the user gave it: in the picture's own coordinates, or in degrees.
    Given(Crop),
    /// All of a terrain that the picture is to lie on.
    Of(Grid),
}

impl Area {
    /// The whole cells that cover the area, whether or not the picture has them. `whole` is the extent of the picture's
    /// file. It is `None` if the area cannot be put into the picture's coordinates.
    pub fn cells(&self, grid: Option<&Grid>, whole: CellBox) -> Option<CellBox> {
        let cells = match (self, grid) {
            (Self::Given(crop), None) => corners(crop).moved(whole.low),
            (Self::Given(crop), Some(grid)) => {
                let own = locate(corners(crop).border(), &grid.crs, grid, whole)?;
                // Degrees that are read as metres give a speck, and nearly always one far from the map.
                let fits = own.intersection(whole).is_some() && (own.high - own.low).min_element() >= 2.0;
                let is_projected = !matches!(grid.crs.unit, CoordinateUnit::Degrees(_));
                let in_degrees = (!fits && is_projected && crop.could_be_degrees())
                    .then(|| locate(corners(crop).border(), &Crs::wgs84(), grid, whole));
                in_degrees.flatten().unwrap_or(own)
            }
            (Self::Of(ground), grid) => {
                let cells = CellBox { low: DVec2::ZERO, high: ground.cells() };
                locate(cells.border().map(|cell| ground.coordinates(cell)), &ground.crs, grid?, whole)?
            }
        };
        Some(cells.rounded_outward())
    }
}

fn corners(crop: &Crop) -> CellBox {
    let east = if crop.east < crop.west { crop.east + 360.0 } else { crop.east };
    CellBox { low: dvec2(crop.west, crop.south), high: dvec2(east, crop.north) }
}

/// The box round some points in a grid's cells. Where longitudes repeat, it is the copy that is nearest to `whole`.
fn locate(points: impl Iterator<Item = DVec2>, crs: &Crs, grid: &Grid, whole: CellBox) -> Option<CellBox> {
    let transform = crs.transform_to(&grid.crs).ok()?;
    let mut points: Vec<DVec2> = points.map(|point| transform.apply(point)).collect::<Option<_>>()?;
    if let Some(period) = grid.period() {
        let middle = CellBox::around(points.iter().copied()).map(|all| all.low.midpoint(all.high))?;
        let turns = ((grid.coordinates(whole.low.midpoint(whole.high)).x - middle.x) / period).round();
        points.iter_mut().for_each(|point| point.x += turns * period);
    }
    let cells_from_coordinates = grid.coordinates_from_cells.inverse();
    CellBox::around(points.into_iter().map(|point| cells_from_coordinates.transform_point2(point)))
}
