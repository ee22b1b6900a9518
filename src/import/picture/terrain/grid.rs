//! Where a map's cells lie, and how large they are on the ground.

use glam::{DVec2, dvec2};

/// The equatorial radius in metres, and the square of the eccentricity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ellipsoid(pub f64, pub f64);

impl Ellipsoid {
    pub const WGS84: Self = Self(6_378_137.0, 0.006_694_379_990_14);

    /// The length of the parallel at a latitude in degrees, next to the equator's.
    pub fn parallel_at(self, latitude: f64) -> f64 {
        self.radii_at(latitude.to_radians()).x / self.0
    }

    /// The metres in a radian of longitude, and in one of latitude.
    fn radii_at(self, latitude: f64) -> DVec2 {
        let Self(radius, squashing) = self;
        let w = (1.0 - squashing * latitude.sin().powi(2)).sqrt();
        dvec2(latitude.cos() / w, (1.0 - squashing) / w.powi(3)) * radius
    }
}

/// What a map's coordinates are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Space {
    /// Lengths of this many metres, in a projection that nearly keeps them.
    Lengths(f64),
    /// Lengths in the unit of the elevations.
    Unnamed,
    Degrees(Ellipsoid),
    /// In metres. It `is_web` if a sphere's formulas were used on the ellipsoid.
    Mercator {
        body: Ellipsoid,
        scale: f64,
        false_northing: f64,
        is_web: bool,
    },
    /// In metres, which are true along the parallel with this cosine.
    Equirectangular {
        body: Ellipsoid,
        cosine: f64,
        false_northing: f64,
    },
}

/// Rows run from north to south, and columns from west to east.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::import::picture) struct Grid {
    /// The north-west corner of the first cell.
    pub(super) corner: DVec2,
    pub(super) cell: DVec2,
    pub(super) space: Space,
    /// The coordinate system's code, or 0.
    pub(super) code: u16,
}

impl Grid {
    /// For a file that names no units. Cells of under a decimetre that lie within the globe's coordinates are in degrees.
    pub(super) fn without_units(corner: DVec2, cell: DVec2) -> Self {
        let is_on_globe = cell.x < 0.1 && corner.x.abs() <= 360.5 && corner.y.abs() <= 90.5;
        Self {
            corner,
            cell,
            space: if is_on_globe { Space::Degrees(Ellipsoid::WGS84) } else { Space::Unnamed },
            code: 0,
        }
    }

    /// A cell's width and depth in metres, at the middle of this many rows. `unit` is that of the elevations.
    pub(super) fn cell_size(&self, rows: usize, unit: f64) -> DVec2 {
        let middle = self.corner.y - self.cell.y * rows as f64 / 2.0;
        self.cell
            * match self.space {
                Space::Lengths(metres) => DVec2::splat(metres),
                Space::Unnamed => DVec2::splat(unit),
                Space::Degrees(body) => body.radii_at(middle.to_radians()) * 1f64.to_radians(),
                Space::Mercator { body, scale, false_northing, is_web } => {
                    let (northing, e) = (
                        (middle - false_northing) / (scale * body.0),
                        if is_web { 0.0 } else { body.1.sqrt() },
                    );
                    let latitude = (0..4).fold(0.0, |latitude: f64, _| {
                        (northing + e * (e * latitude.sin()).atanh()).sinh().atan()
                    });
                    let radii = body.radii_at(latitude);
                    dvec2(radii.x, if is_web { radii.y * latitude.cos() } else { radii.x }) / (scale * body.0)
                }
                Space::Equirectangular { body, cosine, false_northing } => {
                    body.radii_at((middle - false_northing) / body.0) / dvec2(body.0 * cosine, body.0)
                }
            }
    }

    pub(super) fn spans_the_globe(&self, size: [usize; 2]) -> bool {
        let extent = self.cell * DVec2::from(size.map(|side| side as f64));
        let degrees = match self.space {
            Space::Degrees(_) => extent,
            Space::Equirectangular { body, cosine, .. } => {
                extent / dvec2(body.0 * cosine, body.0) / 1f64.to_radians()
            }
            _ => return false,
        };
        degrees.x > 355.0 && degrees.y > 175.0
    }
}
