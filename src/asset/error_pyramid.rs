//! The error pyramid: how far a height map departs from flat triangles, by region and by triangle size.
//!
//! Each cell of the pyramid holds, for every scale, the greatest distance between the map and a straight line through
//! two points that far apart. Level-of-detail selection uses it to find how large triangles may be in a region.

use glam::{DVec2, Vec4};
use rayon::prelude::*;

use crate::asset::raster::{Heights, Raster};
use crate::math::floor;

/// The number of scales. Scale `n` is a spacing of 2ⁿ⁺¹ texels.
const SCALES: usize = 12;

/// How many triangle widths, each half of the last, [`Profile::errors`] returns at once.
pub(crate) const HALVINGS: usize = 6;

/// Flat ground is looked for in blocks this many levels up the pyramid, which are 8×8 of the finest cells.
const CALM_LEVEL: usize = 3;
/// The border between flat and rough ground is followed down to the level where it crosses this many cells. Each of them
/// costs patches, and along a coast as long as the Earth's, more would take longer than the triangles that they save.
const MAX_MIXED_CELLS: usize = 512;

/// Bounds on the heights, slopes and curvature in a region of the map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile {
    pub low: f32,
    pub high: f32,
    /// The largest difference between neighbouring texels.
    pub steepest: f32,
    /// The error at each scale, packed in fours so that [`Self::union`] uses vector instructions.
    bends: [Vec4; SCALES / 4],
    /// The smallest `steepest` of any large block in or near the region. It is near zero if there is flat ground.
    calmest: f32,
}

impl Profile {
    /// The profile of an empty region, which is the identity of [`Self::union`].
    pub const NOWHERE: Self = Self {
        low: f32::MAX,
        high: f32::MIN,
        steepest: 0.0,
        bends: [Vec4::ZERO; SCALES / 4],
        calmest: f32::MAX,
    };

    pub fn level_at(height: f32) -> Self {
        Self { low: height, high: height, calmest: 0.0, ..Self::NOWHERE }
    }

    #[inline]
    pub fn union(self, other: &Self) -> Self {
        let extremes =
            |profile: &Self| Vec4::new(-profile.low, profile.high, profile.steepest, -profile.calmest);
        let [low, high, steepest, calmest] = extremes(&self).max(extremes(other)).to_array();
        let bends = std::array::from_fn(|four| self.bends[four].max(other.bends[four]));
        Self { low: -low, high, steepest, calmest: -calmest, bends }
    }

    /// Whether the region is flat in some places and rough in others.
    pub fn is_mixed(&self) -> bool {
        self.calmest < 1e-3 * self.steepest
    }

    /// The height error of triangles that are `texels` wide, then half as wide, a quarter as wide, and so on.
    pub fn errors(&self, texels: f32) -> [f32; HALVINGS] {
        let scale = texels.log2().max(-32.0) - 1.0;
        let bends: &[f32] = bytemuck::cast_slice(&self.bends);
        let whole = floor(scale.into());
        let blend = (scale - whole as f32).powi(2);
        let mut errors = [self.high - self.low; HALVINGS];
        for (halvings, error) in errors.iter_mut().enumerate() {
            match usize::try_from(whole - halvings as i64) {
                Ok(finer) if finer + 1 < SCALES => {
                    *error = bends[finer] * (1.0 - blend) + bends[finer + 1] * blend
                }
                Ok(_) => {}
                // Below the finest scale the error falls with the square of the width, but with a margin: the
                // interpolating curve bends more between texels than the texels show.
                Err(_) => {
                    let share = texels / (2 << halvings) as f32;
                    *error = bends[0] * share * share * (1.0 - (scale - halvings as f32).max(-1.0));
                }
            }
        }
        errors
    }
}

#[derive(Debug)]
pub(crate) struct ErrorPyramid {
    /// From the finest grid of cells down to a single cell. All sides are powers of two.
    levels: Vec<Raster<Profile>>,
    /// By how much the jump at the map's wrap-around, along u and along v, exceeds the steepest step inside the map.
    pub border_steps: [f32; 2],
}

impl ErrorPyramid {
    /// `layers` holds the mip levels of each layer. All layers share one pyramid, so it may overestimate a single
    /// layer's errors, but never underestimates them.
    pub fn new(layers: &[Vec<Heights>], most_cells_across: usize) -> Self {
        let size @ [width, height] = layers[0][0].size();
        let [columns, rows] = size.map(|side| (side / 4).next_power_of_two().min(most_cells_across));
        let mut cells =
            Raster { width: columns, height: rows, texels: vec![Profile::NOWHERE; columns * rows] };
        cells.texels.par_iter_mut().enumerate().for_each(|(index, cell)| {
            for levels in layers {
                *cell =
                    cell.union(&measure_cell(levels, [index % columns, index / columns], [columns, rows]));
            }
        });
        // Judge flatness over blocks of cells. The small terraces of an 8-bit map are not worth patches of their own.
        let blocks = pyramid(cells.clone())
            .into_iter()
            .take(CALM_LEVEL + 1)
            .next_back()
            .expect("a pyramid has a base");
        for (index, cell) in cells.texels.iter_mut().enumerate() {
            let near = |place: usize, side: usize| {
                (place >> CALM_LEVEL).saturating_sub(1)..((place >> CALM_LEVEL) + 2).min(side)
            };
            let around = near(index / columns, blocks.height)
                .flat_map(|y| near(index % columns, blocks.width).map(move |x| (x, y)));
            cell.calmest =
                around.map(|(x, y)| blocks.at(x, y).steepest).fold(f32::MAX, f32::min).max(cell.steepest);
        }
        let mut pyramid = pyramid(cells);
        forget_long_borders(&mut pyramid);
        let steps = |texels: &Heights| {
            let across = (0..height).map(|y| (texels.at(0, y) - texels.at(width - 1, y)).abs());
            let down = (0..width).map(|x| (texels.at(x, 0) - texels.at(x, height - 1)).abs());
            [across.fold(0.0, f32::max), down.fold(0.0, f32::max)]
        };
        let steps: Vec<[f32; 2]> = layers.iter().map(|levels| steps(&levels[0])).collect();
        let inside = pyramid[pyramid.len() - 1].texels[0].steepest;
        let border_steps =
            [0, 1].map(|axis| steps.iter().map(|step| step[axis] - inside).fold(0.0, f32::max));
        Self { levels: pyramid, border_steps }
    }

    pub fn everywhere(&self) -> Profile {
        self.levels[self.levels.len() - 1].texels[0]
    }

    /// The profile of a band across the map's whole width, within `reach` of `v`.
    pub fn band(&self, v: f64, reach: f64, repeat: bool) -> Profile {
        const PIECES: usize = 4;
        let piece = |n| {
            let centre = DVec2::new((n as f64 + 0.5) / PIECES as f64, v);
            let reach = DVec2::new(0.49 / PIECES as f64, reach);
            self.around(centre, reach, [true, repeat])
        };
        (0..PIECES).fold(Profile::NOWHERE, |all, n| all.union(&piece(n)))
    }

    /// The profile of a region that covers at least the rectangle `centre` ± `reach`, in UV units.
    pub fn around(&self, centre: DVec2, reach: DVec2, repeat: [bool; 2]) -> Profile {
        let finest = &self.levels[0];
        let cells_across = 2.0 * (reach.x * finest.width as f64).max(reach.y * finest.height as f64);
        let level = (cells_across as usize / 3).checked_ilog2().map_or(0, |level| level as usize + 1);
        let Some(cells) = self.levels.get(level) else { return self.everywhere() };
        let size = DVec2::new(cells.width as f64, cells.height as f64);
        let (first, last) = ((centre - reach) * size, (centre + reach) * size);
        let [left, top] = [floor(first.x), floor(first.y)];
        let [right, bottom] = [floor(last.x), floor(last.y)];
        let wrap = |cell: i64, side: usize, repeats: bool| {
            if repeats { cell as usize & (side - 1) } else { (cell.max(0) as usize).min(side - 1) }
        };
        let mut all = Profile::NOWHERE;
        for y in top..bottom.min(top.saturating_add(4)).saturating_add(1) {
            let row = &cells.texels[wrap(y, cells.height, repeat[1]) * cells.width..][..cells.width];
            for x in left..right.min(left.saturating_add(4)).saturating_add(1) {
                all = all.union(&row[wrap(x, cells.width, repeat[0])]);
            }
        }
        all
    }
}

/// Builds the coarser levels above a grid of cells, by merging 2×2 cells at a time.
fn pyramid(cells: Raster<Profile>) -> Vec<Raster<Profile>> {
    let merge = |fine: &Raster<Profile>| {
        let child = |x: usize, y: usize| fine.at(x.min(fine.width - 1), y.min(fine.height - 1));
        let parent =
            |x, y| (1..4).fold(child(2 * x, 2 * y), |all, n| all.union(&child(2 * x + n % 2, 2 * y + n / 2)));
        (fine.texels.len() > 1)
            .then(|| Raster::from_fn(fine.width.div_ceil(2), fine.height.div_ceil(2), parent))
    };
    std::iter::successors(Some(cells), merge).collect()
}

/// Makes no region count as mixed on the levels that are too fine for [`MAX_MIXED_CELLS`].
fn forget_long_borders(levels: &mut [Raster<Profile>]) {
    let mixed_cells = |level: &Raster<Profile>| level.texels.iter().filter(|cell| cell.is_mixed()).count();
    if let Some(last) = levels.iter().rposition(|level| mixed_cells(level) > MAX_MIXED_CELLS) {
        levels[..=last]
            .iter_mut()
            .flat_map(|level| &mut level.texels)
            .for_each(|cell| cell.calmest = f32::MAX);
    }
}

/// Measures the profile of one cell, in a grid of `cells` columns and rows over the map.
fn measure_cell(levels: &[Heights], cell: [usize; 2], cells: [usize; 2]) -> Profile {
    let mut profile = Profile::NOWHERE;
    let mut finer_bend = 0.0f32;
    for scale in 0..SCALES {
        let level = &levels[scale.min(levels.len() - 1)];
        let size = level.size();
        let span = |axis: usize| {
            cell[axis] * size[axis] / cells[axis]..((cell[axis] + 1) * size[axis]).div_ceil(cells[axis])
        };
        // Stop at the map's border. If the map repeats, `border_steps` accounts for the jump there.
        let beside = |index: usize, axis: usize| [index.saturating_sub(1), (index + 1).min(size[axis] - 1)];
        let mut bend = 0.0f32;
        for y in span(1) {
            let [above, below] = beside(y, 1);
            for x in span(0) {
                let [left, right] = beside(x, 0);
                let here = level.at(x, y);
                let (inside_x, inside_y) = (right - left == 2, below - above == 2);
                let deviation =
                    |inside: bool, a: f32, b: f32| if inside { (here - 0.5 * (a + b)).abs() } else { 0.0 };
                let [west, east, north, south] =
                    [(left, y), (right, y), (x, above), (x, below)].map(|(x, y)| level.at(x, y));
                bend = bend.max(deviation(inside_x, west, east)).max(deviation(inside_y, north, south));
                // Diagonal neighbours are √2 times as far apart, which doubles the error on a smooth surface.
                let falling = deviation(inside_x && inside_y, level.at(left, above), level.at(right, below));
                let rising = deviation(inside_x && inside_y, level.at(left, below), level.at(right, above));
                bend = bend.max(0.5 * falling.max(rising));
                if scale == 0 {
                    for neighbour in [west, east, north, south, here] {
                        profile.low = profile.low.min(neighbour);
                        profile.high = profile.high.max(neighbour);
                        profile.steepest = profile.steepest.max((neighbour - here).abs());
                    }
                }
            }
        }
        // A wide triangle also has the errors of all finer scales.
        finer_bend = bend.hypot(finer_bend);
        profile.bends[scale / 4][scale % 4] = finer_bend;
    }
    profile
}
