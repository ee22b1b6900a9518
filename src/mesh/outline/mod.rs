//! Triangulates the part of a map that is to stay, such as an island in a terrain file or a logo on a clear background.
//!
//! `contours.rs` traces its boundary, `thinning.rs` drops the points that the boundary does not need, and `fill.rs` makes
//! the triangles.

mod contours;
mod fill;
mod thinning;

use glam::{DVec2, Vec2, dvec2, ivec2};

use crate::asset::raster::Raster;
pub(crate) use fill::Polygon;

/// The boundary is traced on a lattice with at most this many steps along a side of the map.
const MAX_STEPS: usize = 1024;
/// Thinning moves the boundary by at most this share of a step. A step is half a cell, unless the map is large.
const TOLERANCE: f64 = 0.25;

/// The triangles of the region that stays, in UV space. They run clockwise when v points down.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub places: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

impl Outline {
    /// `cover` says how much of each cell stays, from 0 to 255. The boundary runs where that is a half.
    pub fn of(cover: &Raster<u8>) -> Self {
        let size = dvec2(cover.width as f64, cover.height as f64);
        let steps = (size * (MAX_STEPS as f64 / size.max_element()).min(2.0)).ceil();
        let field = Raster::from_fn(steps.x as usize + 1, steps.y as usize + 1, |x, y| {
            smoothed(cover, dvec2(x as f64, y as f64) / steps * size - 0.5) - 0.5
        });
        let loops = thinning::thinned(contours::of(&field), TOLERANCE);
        let (places, triangles) = Polygon::of_loops(&loops).into_even_triangles();
        Self {
            places: places.into_iter().map(|place| (place / steps).as_vec2()).collect(),
            triangles: triangles.into_iter().map(|[a, b, c]| [c, b, a]).collect(),
        }
    }
}

/// A quadratic B-spline smooths the staircase of the cells, yet keeps a single isolated cell.
fn smoothed(cover: &Raster<u8>, place: DVec2) -> f64 {
    let last = dvec2(cover.width as f64, cover.height as f64) - 1.0;
    let weight = |apart: f64| if apart < 0.5 { 0.75 - apart * apart } else { 0.5 * (1.5 - apart).powi(2) };
    let weighted = |tap: i32| {
        let near = place.round() + ivec2(tap % 3 - 1, tap / 3 - 1).as_dvec2();
        let cell = near.clamp(DVec2::ZERO, last);
        let apart = (near - place).abs();
        weight(apart.x) * weight(apart.y) * f64::from(cover.at(cell.x as usize, cell.y as usize))
    };
    (0..9).map(weighted).sum::<f64>() / 255.0
}
