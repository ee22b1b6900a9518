//! Gets the pixels of a map, wherever they are: in a file, in several tiles, inside a model, in memory or built in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::heights::{OpenedPicture, join_tiles};
use crate::detect::georeference::assume_degrees_where_likely;
use crate::formats::geo::Area;
use crate::formats::map_id::{MapContent, MapId};
use crate::formats::picture::DecodedImage;
use crate::settings::file::is_built_in;
use crate::{Result, builtin};

/// Decodes a file, or generates a built-in picture. What lies outside `area` may be left out.
pub(in crate::scene) fn open_file(path: &Path, area: Option<&Area>) -> Result<DecodedImage> {
    let image = if is_built_in(path) { builtin::picture(path) } else { DecodedImage::open(path, area) };
    image.map(with_likely_crs)
}

pub(in crate::scene) fn open_map(map: &MapId, area: Option<&Area>) -> Result<OpenedPicture> {
    match &map.content {
        MapContent::Named if map.neighbours.is_empty() => Ok(open_file(map.name(), area)?.into()),
        MapContent::Named => {
            let paths = rayon::iter::once(map.name()).chain(map.neighbours.par_iter().map(PathBuf::as_path));
            let tiles = paths.map(|path| Ok((path, open_file(path, area)?.into()))).collect::<Result<_>>()?;
            join_tiles(tiles, map.height_channel, map.crop)
        }
        MapContent::Embedded(bytes) => {
            Ok(with_likely_crs(DecodedImage::of_bytes(map.name(), Arc::clone(bytes))?).into())
        }
        MapContent::Given(image) => Ok(DecodedImage::clone(image).into()),
    }
}

fn with_likely_crs(mut image: DecodedImage) -> DecodedImage {
    assume_degrees_where_likely(&mut image);
    image
}

/// The pictures that were decoded to find their roles, so that loading need not decode them again. Each is filed under
/// its canonical path and the further tiles that were joined to it.
#[derive(Default)]
pub(in crate::scene) struct OpenedPictures(HashMap<(PathBuf, Vec<PathBuf>), OpenedPicture>);

impl OpenedPictures {
    pub fn insert(&mut self, path: &Path, neighbours: Vec<PathBuf>, picture: OpenedPicture) {
        self.0.extend(path.canonicalize().ok().map(|path| ((path, neighbours), picture)));
    }

    pub(super) fn take(&mut self, map: &MapId) -> Option<OpenedPicture> {
        self.0.remove(&(map.file()?.canonicalize().ok()?, map.neighbours.clone()))
    }
}
