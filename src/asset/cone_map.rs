//! Cone maps, which tell a ray how far it can step over a height map: the data of `glsl/source/cones.glsl`.
//!
//! A cone stands on its tip on the map, and is as wide as it can be without any of the map reaching into it. Each cell holds
//! the slope of the cones that stand in it. They are square, so that widening a running maximum finds the highest and the
//! steepest ground within each distance.

use rayon::prelude::*;

use super::height_map::HeightMap;
use super::raster::Heights;

/// The most cells along a side. With many pictures there are fewer, to bound the memory.
const MAX_CELLS: usize = 512;
/// Each distance that is tried is longer than the last by this share of it, which a cone's slope can be too steep by.
const GROWTH: f64 = 0.2;

pub(crate) struct ConeMap {
    pub size: [usize; 2],
    /// For each picture and each cell, the slopes of the cones above the map and of those below it, in heights per cell.
    pub pictures: Vec<Vec<[f32; 2]>>,
}

impl ConeMap {
    pub fn new(map: &HeightMap) -> Self {
        let most = (MAX_CELLS >> (map.layers.len().ilog2() / 2)).max(1);
        let [width, height] = map.size();
        let size = map.size().map(|side| side.div_ceil(width.max(height).div_ceil(most)));
        Self { size, pictures: map.layers.par_iter().map(|levels| cones_of(&levels[0], size)).collect() }
    }
}

fn cones_of(heights: &Heights, size: [usize; 2]) -> Vec<[f32; 2]> {
    let [width, height] = heights.size();
    let texels_per_cell = [width as f32 / size[0] as f32, height as f32 / size[1] as f32];
    // The steepest that bilinear filtering makes the square between four texels. A square cone's distance is the larger
    // of the two along the axes, so the slopes along them add up.
    let steepness = |x: usize, y: usize| {
        let [right, below] = [(x + 1) % width, (y + 1) % height];
        let [a, b, c, d] = [(x, y), (right, y), (x, below), (right, below)].map(|(x, y)| heights.at(x, y));
        (b - a).abs().max((d - c).abs()) * texels_per_cell[0]
            + (c - a).abs().max((d - b).abs()) * texels_per_cell[1]
    };
    let steepest = Grid::of_maxima([width, height], size, steepness);
    let [highest, deepest] =
        [1.0, -1.0].map(|sign| Grid::of_maxima([width, height], size, |x, y| sign * heights.at(x, y)));
    let (above, below) = rayon::join(
        || slopes(highest.clone(), &deepest, steepest.clone()),
        || slopes(deepest.clone(), &highest, steepest.clone()),
    );
    above.into_iter().zip(below).map(Into::into).collect()
}

/// A grid that wraps round. A map that does not repeat then gets cones that are narrower than they need be, and safe.
#[derive(Clone)]
struct Grid {
    size: [usize; 2],
    cells: Vec<f32>,
}

impl Grid {
    /// The highest value in each cell, with the texels that a bilinear filter adds to it.
    fn of_maxima(texels: [usize; 2], size: [usize; 2], value: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let range = |cell: usize, axis: usize| {
            let [first, end] =
                [cell * texels[axis] / size[axis], ((cell + 1) * texels[axis]).div_ceil(size[axis])];
            (first + texels[axis] - 1..end + texels[axis] + 1).map(move |texel| texel % texels[axis])
        };
        let highest = |cell: usize| {
            let rows = range(cell / size[0], 1);
            rows.flat_map(|y| range(cell % size[0], 0).map(move |x| (x, y)))
                .map(|(x, y)| value(x, y))
                .fold(f32::MIN, f32::max)
        };
        Self { size, cells: (0..size[0] * size[1]).into_par_iter().map(highest).collect() }
    }

    /// Gives each cell the highest of itself and the eight that lie `step` cells away.
    fn widen(&mut self, step: usize) {
        let [width, height] = self.size;
        let highest_of = |cells: &mut [f32], shift: usize| {
            let mut shifted = cells.to_vec();
            shifted.rotate_left(shift);
            for _ in 0..2 {
                cells.iter_mut().zip(&shifted).for_each(|(cell, other)| *cell = cell.max(*other));
                shifted.rotate_right(2 * shift % cells.len());
            }
        };
        self.cells.chunks_mut(width).for_each(|row| highest_of(row, step % width));
        highest_of(&mut self.cells, step % height * width);
    }
}

/// The slope of each cell's cones. `deepest` holds its lowest height, negated.
fn slopes(mut highest: Grid, deepest: &Grid, mut steepest: Grid) -> Vec<f32> {
    let mut slopes = vec![0.0f32; highest.cells.len()];
    let mut radius = 0;
    while 2 * radius < highest.size[0].max(highest.size[1]) {
        let step = ((GROWTH * radius as f64).ceil() as usize).max(1);
        highest.widen(step);
        steepest.widen(step);
        for (cell, slope) in slopes.iter_mut().enumerate() {
            // What the wider square adds is at least `radius` cells away, and no way there is steeper than its steepest part.
            let by_rise = (highest.cells[cell] + deepest.cells[cell]) / radius as f32;
            *slope = slope.max(by_rise.min(steepest.cells[cell]));
        }
        radius += step;
    }
    slopes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asset::raster::Raster;

    #[test]
    fn no_texel_reaches_into_a_cone_and_those_on_open_ground_are_wide() {
        const SIDE: usize = 48;
        let hill = |x: usize, y: usize| (1.0 - (x as f32 - 10.0).hypot(y as f32 - 14.0) / 5.0).max(0.0);
        let heights = Heights::Float(Raster::from_fn(SIDE, SIDE, hill));
        let cones = cones_of(&heights, [SIDE / 2; 2]);
        let texels = || (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE));
        for (x, y) in texels() {
            let [above, below] = cones[y / 2 * (SIDE / 2) + x / 2];
            for (other_x, other_y) in texels() {
                let cells = x.abs_diff(other_x).max(y.abs_diff(other_y)) as f32 / 2.0;
                let rise = hill(other_x, other_y) - hill(x, y);
                assert!(rise <= above * cells + 1e-6 && -rise <= below * cells + 1e-6, "{x}, {y}");
            }
        }
        // The hill's top is 12 cells from here.
        assert!((1.0 / 12.0..0.125).contains(&cones[19 * (SIDE / 2) + 17][0]));
    }
}
