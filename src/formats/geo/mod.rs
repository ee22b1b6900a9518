//! Coordinate systems and georeferences, read as GDAL reads them.

pub(super) mod arcinfo;
mod area;
mod crs;
mod epsg;
pub(super) mod gdal_xml;
mod geokeys;
pub(super) mod geotiff;
mod grid;
mod metadata;
mod warp;
pub(super) mod wkt;

pub(crate) use area::{Area, CellBox};
pub(crate) use crs::{CoordinateUnit, Crs};
pub(crate) use epsg::FOOT;
pub(crate) use grid::{Georeference, Grid};
pub(crate) use metadata::Metadata;
pub(crate) use warp::{Reprojection, Resampled};
