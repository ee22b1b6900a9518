//! Marks the cells that have no data. A missing value becomes NaN, and a missing colour becomes clear.

use rayon::prelude::*;

use super::{Band, DecodedImage, Samples};
use crate::asset::raster::Raster;

impl DecodedImage {
    /// Drops all but the band that gives the heights, and returns that band as floats.
    pub(super) fn cells(&mut self) -> &mut [f32] {
        if !matches!((&self.samples, self.channels), (Samples::Floats(_), 1)) {
            self.samples = Samples::Floats(self.pixels().map(|pixel| self.level(pixel)).collect());
            self.channels = 1;
            self.band = Band::Channel(0);
        }
        match &mut self.samples {
            Samples::Floats(cells) => cells,
            _ => unreachable!("the samples have just been made floats"),
        }
    }

    pub fn count_cells_without_data(&self) -> usize {
        self.pixels().filter(|&pixel| !self.level(pixel).is_finite()).count()
    }

    /// How much of each cell is ground, from 0 to 255: none where it has no data, and otherwise all or its alpha.
    pub fn cover(&self, by_alpha: bool) -> Raster<u8> {
        let alpha = |pixel| self.alpha(pixel).filter(|_| by_alpha);
        let opaque = self.pixels().filter_map(alpha).reduce(|| f32::MIN_POSITIVE, f32::max);
        self.raster(|pixel| match self.level(pixel).is_finite() {
            true => alpha(pixel).map_or(u8::MAX, |alpha| (255.0 * alpha / opaque).round() as u8),
            false => 0,
        })
    }

    /// Marks the cells that are mostly uncovered as having no data. Editors leave any colour in them.
    pub fn drop_uncovered_cells(&mut self, cover: &Raster<u8>) {
        let cells = self.cells().iter_mut().zip(&cover.texels);
        cells.filter(|(_, cover)| **cover <= u8::MAX / 2).for_each(|(cell, _)| *cell = f32::NAN);
    }

    /// Makes every cell white.
    pub fn raise_all_cells(&mut self) {
        let white = self.white();
        self.cells().fill(white);
        self.is_elevation = false;
    }

    /// Gives this value to every cell that has no data.
    pub fn set_cells_without_data(&mut self, value: f32) {
        self.cells().par_iter_mut().filter(|cell| !cell.is_finite()).for_each(|cell| *cell = value);
    }

    /// Marks every cell that has this value as having no data.
    pub fn drop_cells_at(&mut self, marker: f32) {
        self.cells().par_iter_mut().filter(|cell| **cell == marker).for_each(|cell| *cell = f32::NAN);
    }

    /// Marks every wholly clear cell as having no data.
    pub fn drop_clear_cells(&mut self) {
        let has_data: Vec<bool> =
            self.pixels().map(|pixel| self.alpha(pixel).is_none_or(|alpha| alpha > 0.0)).collect();
        self.apply_mask(&has_data);
    }

    /// Marks the cells for which `has_data` is false.
    pub(super) fn apply_mask(&mut self, has_data: &[bool]) {
        fn with_alpha<T: Copy + Default>(samples: &[T], has_data: &[bool], opaque: T) -> Vec<T> {
            let pixels = samples.chunks_exact(samples.len() / has_data.len()).zip(has_data);
            let masked = |(pixel, &has_data): (&[T], &bool)| {
                let alpha = if has_data { pixel.get(3).copied().unwrap_or(opaque) } else { T::default() };
                [pixel[0], pixel[1], pixel[2], alpha]
            };
            pixels.map(masked).collect::<Vec<_>>().into_flattened()
        }
        if !has_data.contains(&false) {
            return;
        }
        if !self.has_rgb() {
            let cells = self.cells().iter_mut().zip(has_data);
            return cells.filter(|(_, has_data)| !**has_data).for_each(|(cell, _)| *cell = f32::NAN);
        }
        self.samples = match &self.samples {
            Samples::Bytes(samples) => Samples::Bytes(with_alpha(samples, has_data, u8::MAX)),
            Samples::Words(samples) => Samples::Words(with_alpha(samples, has_data, u16::MAX)),
            Samples::Floats(samples) => Samples::Floats(with_alpha(samples, has_data, self.white())),
        };
        self.channels = 4;
    }

    /// Marks the cells that have the value which the file declares to mean "no data".
    pub(super) fn apply_no_data_value(&mut self, marker: f32) {
        if let Samples::Floats(samples) = &mut self.samples {
            samples.par_iter_mut().filter(|sample| **sample == marker).for_each(|sample| *sample = f32::NAN);
        } else if self.has_rgb() {
            // The marker is also an ordinary value of one channel, so only a pixel that has it in all three is empty.
            self.apply_mask(&self.pixels().map(|pixel| self.rgb(pixel) != [marker; 3]).collect::<Vec<_>>());
        } else if self.pixels().any(|pixel| self.level(pixel) == marker) {
            self.drop_cells_at(marker);
        }
    }
}
