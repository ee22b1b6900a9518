//! Pads a map: fills the texels between its islands from those round them, so that no mip level shows a seam.

use glam::Vec3;
use rayon::prelude::*;

use crate::asset::raster::Raster;

/// Fills every texel that is NaN, by pull-push (Gortler et al. 1996). If all are, they become `neutral`.
pub(super) fn fill(map: &mut Raster<Vec3>, neutral: Vec3) {
    let [width, height] = map.size();
    if width * height == 1 {
        map.texels.iter_mut().filter(|texel| texel.is_nan()).for_each(|texel| *texel = neutral);
        return;
    }
    let mut coarse = Raster::from_fn(width.div_ceil(2), height.div_ceil(2), |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter();
        let four =
            four.map(|(right, down)| map.at((2 * x + right).min(width - 1), (2 * y + down).min(height - 1)));
        let (sum, count) = four
            .filter(|texel| !texel.is_nan())
            .fold((Vec3::ZERO, 0.0), |(sum, count), texel| (sum + texel, count + 1.0));
        sum / count
    });
    fill(&mut coarse, neutral);
    map.texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        let [near_row, far_row] = two_nearest(y, coarse.height);
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel.is_nan()) {
            let [near, far] = two_nearest(x, coarse.width);
            let along = |y: usize| coarse.at(near, y).lerp(coarse.at(far, y), 0.25);
            *texel = along(near_row).lerp(along(far_row), 0.25);
        }
    });
}

/// The coarse row or column that holds a fine one, and the next nearest. The fine one lies a quarter of the way between them.
fn two_nearest(fine: usize, coarse_count: usize) -> [usize; 2] {
    let near = fine / 2;
    [near, if fine.is_multiple_of(2) { near.saturating_sub(1) } else { (near + 1).min(coarse_count - 1) }]
}
