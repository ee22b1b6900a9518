//! Applies a file's [`Metadata`] to its picture, as GDAL does: where it lies, and what its values mean.

use std::path::PathBuf;

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::{DecodedImage, ElevationPacking, FileFormat};
use crate::formats::geo::{CellBox, Crs, Georeference, Grid, Metadata};

/// What a picture's tags and side files say about its place on the ground and its elevations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    pub grid: Option<Grid>,
    /// Whether the picture is placed by control points or a sensor model, and so has no grid.
    pub needs_warping: bool,
    /// If the picture is only a part of its file, the file's extent in the picture's cells.
    pub uncropped: Option<CellBox>,
    /// The world file and other side files that were read with the picture.
    pub side_files: Vec<PathBuf>,
    /// The metres in a unit of elevation, if the file states its unit.
    pub elevation_unit: Option<f64>,
    /// The scale that has been applied to the stored values.
    pub scale: ValueScale,
    /// How the file's colours held the elevations, if they have been unpacked.
    pub packing: Option<ElevationPacking>,
    /// One sentence for each part of the metadata that could not be honoured.
    pub warnings: Vec<String>,
}

/// Turns a stored value into the value that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ValueScale {
    pub gain: f64,
    pub bias: f64,
}

impl Default for ValueScale {
    fn default() -> Self {
        Self { gain: 1.0, bias: 0.0 }
    }
}

impl ValueScale {
    pub fn apply(self, stored: f32) -> f32 {
        (f64::from(stored) * self.gain + self.bias) as f32
    }
}

impl Placement {
    pub fn georeference(&self) -> Option<Georeference> {
        let by_control_points = self.needs_warping.then_some(Georeference::NeedsWarping);
        self.grid.clone().map(Georeference::Grid).or(by_control_points)
    }
}

impl DecodedImage {
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    pub fn is_georeferenced(&self) -> bool {
        self.placement.grid.is_some()
    }

    /// Whether the picture is grey, and has a place on the ground or a unit of elevation.
    pub fn has_terrain_metadata(&self) -> bool {
        !self.has_rgb() && (self.is_georeferenced() || self.placement.elevation_unit.is_some())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.placement.warnings)
    }

    /// Reads the picture's coordinates in this system. It is for a file that states none.
    pub fn assume_crs(&mut self, crs: Crs) {
        if let Some(grid) = self.placement.grid.take() {
            self.set_grid(grid.coordinates_from_cells, crs, grid.is_crs_stated);
        }
    }

    /// Marks the cells without data, turns the picture so that north is up, and scales its values to true elevations.
    /// `has_data` is GDAL's mask, if there is one.
    pub(super) fn apply(&mut self, metadata: Metadata, has_data: Option<Vec<bool>>) {
        self.placement.warnings.extend(metadata.warnings);
        self.placement.elevation_unit = metadata.unit;
        if let Some(has_data) = has_data {
            self.apply_mask(&has_data);
        }
        match metadata.transform {
            Some(transform) => self.put_north_up(transform, metadata.crs),
            None if metadata.needs_warping => {
                self.placement.needs_warping = true;
                self.placement.warnings.push(
                    "it lies by control points or a sensor model, which are not read; \
                     run `gdalwarp in.tif out.tif`, or give --cell-size"
                        .into(),
                );
            }
            None => {}
        }
        let sign = if metadata.is_depth == Some(true) { -1.0 } else { 1.0 };
        let scale = ValueScale {
            gain: sign * metadata.scale.unwrap_or(1.0),
            bias: sign * metadata.offset.unwrap_or(0.0),
        };
        let is_scaled = scale != ValueScale::default() && scale.gain != 0.0 && !self.has_rgb();
        let no_data = metadata.no_data.filter(|marker| !marker.is_nan());

        // Where the file declares its grey to be a measurement, its alpha is a mask rather than an opacity.
        let is_measurement = self.format == FileFormat::Tiff || is_scaled || no_data.is_some();
        if self.channels == 2 && (self.is_elevation || (is_measurement && self.has_terrain_metadata())) {
            self.drop_clear_cells();
        }
        if let Some(marker) = no_data {
            self.apply_no_data_value(marker);
        }
        if is_scaled {
            self.cells().par_iter_mut().for_each(|cell| *cell = scale.apply(*cell));
            self.placement.scale = scale;
            self.is_elevation = true;
        }
    }

    /// Mirrors the picture so that its columns run east and its rows run south, and gives it its grid.
    fn put_north_up(&mut self, transform: DAffine2, crs: Option<Crs>) {
        let steps = transform.matrix2;
        let is_backward = [steps.x_axis.x < 0.0, steps.determinant() * steps.x_axis.x.signum() > 0.0];
        self.mirror(is_backward);
        let signs = DVec2::from(is_backward.map(|is_backward| if is_backward { -1.0 } else { 1.0 }));
        let starts = [0, 1].map(|axis| if is_backward[axis] { self.size[axis] as f64 } else { 0.0 });
        let transform = transform * DAffine2::from_translation(starts.into()) * DAffine2::from_scale(signs);
        let is_crs_stated = crs.is_some();
        let mirrored = |cell: DVec2| DVec2::from(starts) + signs * cell;
        let uncropped = self.placement.uncropped;
        self.placement.uncropped =
            uncropped.and_then(|whole| CellBox::around([whole.low, whole.high].map(mirrored)));
        self.set_grid(transform, crs.unwrap_or_else(Crs::unknown), is_crs_stated);
    }

    pub(super) fn set_grid(&mut self, transform: DAffine2, crs: Crs, is_crs_stated: bool) {
        let Some(grid) = Grid::new(self.size, transform, crs, is_crs_stated) else {
            let warning = "its georeference gives its cells no size on the ground; give --cell-size";
            return self.placement.warnings.push(warning.into());
        };
        // A colour map is resampled to the ground's grid, so the shape of its own cells does not matter.
        if !self.has_rgb() {
            self.placement.warnings.extend(grid.warnings());
        }
        self.placement.grid = Some(grid);
    }
}
