//! Cuts a picture down to a rectangle of its cells.

use glam::{DAffine2, DVec2};

use super::{DecodedImage, Samples};
use crate::formats::geo::{Area, CellBox, Grid};

/// This many cells are read round an area, so that neither resampling nor the rounding of a mosaic meets an edge.
const MARGIN: f64 = 4.0;
/// Of a picture that lies outside the user's crop, a square of this side is read. It is enough to tell the file's role.
const SAMPLE_SIDE: f64 = 256.0;

/// The cells that must be read of a picture of this size and grid.
pub(super) fn cells_to_read(area: &Area, size: [usize; 2], grid: Option<&Grid>) -> CellBox {
    let whole = CellBox::of_size(size);
    let wanted = area.cells(grid, whole).map(|cells| cells.grown(MARGIN));
    match area {
        Area::Given(_) => {
            let middle = (whole.high / 2.0).floor();
            let sample = CellBox { low: middle, high: middle }.grown(SAMPLE_SIDE / 2.0);
            wanted.and_then(|cells| cells.intersection(whole)).or(sample.intersection(whole))
        }
        // A terrain across a global map's seam needs both of the map's ends.
        Area::Of(_) if grid.and_then(Grid::period).is_some() => wanted
            .filter(|cells| cells.low.x >= 0.0 && cells.high.x <= whole.high.x)
            .and_then(|cells| cells.intersection(whole)),
        Area::Of(_) => wanted.and_then(|cells| cells.intersection(whole)),
    }
    .unwrap_or(whole)
}

/// The part of row-major cells that lies in a box, where each cell has `channels` values.
pub(super) fn cut<T: Copy>(values: &[T], width: usize, channels: usize, cells: CellBox) -> Vec<T> {
    let ([left, top], [columns, rows]) = (cells.start(), cells.size());
    let rows = values.chunks_exact(width * channels).skip(top).take(rows);
    rows.flat_map(|row| &row[left * channels..][..columns * channels]).copied().collect()
}

impl DecodedImage {
    /// The extent of the picture's file or files, in the cells of the part that has been kept.
    pub fn uncropped(&self) -> CellBox {
        self.placement.uncropped.unwrap_or(CellBox::of_size(self.size))
    }

    pub fn is_cropped(&self) -> bool {
        self.uncropped().size() != self.size
    }

    /// Keeps only these cells, which must lie within the picture.
    pub fn crop(&mut self, cells: CellBox) {
        let (width, channels) = (self.size[0], self.channels);
        self.samples = match &self.samples {
            Samples::Bytes(samples) => Samples::Bytes(cut(samples, width, channels, cells)),
            Samples::Words(samples) => Samples::Words(cut(samples, width, channels, cells)),
            Samples::Floats(samples) => Samples::Floats(cut(samples, width, channels, cells)),
        };
        self.placement.uncropped = Some(self.uncropped().moved(-cells.low));
        self.size = cells.size();
        if let Some(grid) = self.placement.grid.take() {
            self.set_part_of_grid(grid, cells.low);
        }
    }

    /// Gives the picture the part of a grid that starts at this cell. That grid's warnings have been given already.
    pub(super) fn set_part_of_grid(&mut self, grid: Grid, start: DVec2) {
        let warnings = self.take_warnings();
        self.set_grid(
            grid.coordinates_from_cells * DAffine2::from_translation(start),
            grid.crs,
            grid.is_crs_stated,
        );
        self.placement.warnings = warnings;
    }
}
