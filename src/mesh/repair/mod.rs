//! Mends what exporters get wrong: corners that nearly meet, T-junctions, mixed winding and inside-out shells.

mod gaps;
mod junctions;
mod nesting;
mod winding;

use super::links::Links;
use super::points::Points;
use super::{Joining, Soup, Unusable};

/// What repair changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mended {
    /// Points that were moved onto another.
    pub welded_points: usize,
    pub t_junctions: usize,
    pub flipped_triangles: usize,
}

/// A soup with its points and edges.
pub(super) struct Joined {
    pub soup: Soup,
    pub points: Points,
    pub links: Links,
}

impl Joined {
    pub fn new(mut soup: Soup) -> Result<Self, Unusable> {
        let points = Points::weld(&mut soup)?;
        Ok(Self { soup, links: Links::new(&points), points })
    }

    /// Open edges within `tolerance` of each other are joined.
    pub fn mended(self, tolerance: f64, joining: Joining) -> Result<(Self, Mended), Unusable> {
        let (joined, welded_points) = self.after(|joined| gaps::close(joined, tolerance))?;
        let (joined, t_junctions) = joined
            .after(|joined| if joining.keeps_triangles { 0 } else { junctions::split(joined, tolerance) })?;
        let (joined, flipped_triangles) = joined.after(winding::orient)?;
        Ok((joined, Mended { welded_points, t_junctions, flipped_triangles }))
    }

    /// A step changes the soup alone, and counts its changes.
    fn after(mut self, step: impl FnOnce(&mut Self) -> usize) -> Result<(Self, usize), Unusable> {
        match step(&mut self) {
            0 => Ok((self, 0)),
            changes => Ok((Self::new(self.soup)?, changes)),
        }
    }

    /// Where a point lies in the soup, to the last bit.
    fn soup_position(&self, point: u32) -> glam::DVec3 {
        let (face, corner) = self.points.ring(point as usize).next().expect("every point has a face");
        self.soup.corner(face, corner).position
    }
}
