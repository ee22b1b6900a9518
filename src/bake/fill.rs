//! Pads a map: fills the texels between its islands from those round them, so that no mip level shows a seam.

use glam::{Vec2, Vec3, vec2};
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
    let last = vec2(coarse.width as f32, coarse.height as f32) - 1.0;
    map.texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel.is_nan()) {
            let place = (0.5 * vec2(x as f32, y as f32) - 0.25).clamp(Vec2::ZERO, last);
            let (low, high) = (place.as_usizevec2(), (place + 1.0).min(last).as_usizevec2());
            let share = place - low.as_vec2();
            let along = |y: usize| coarse.at(low.x, y).lerp(coarse.at(high.x, y), share.x);
            *texel = along(low.y).lerp(along(high.y), share.y);
        }
    });
}
