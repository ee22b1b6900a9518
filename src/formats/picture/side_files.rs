//! The files that GIS programs write beside a picture: `.aux.xml`, world files, `.prj` and `.msk`.
//!
//! Their names follow from the picture's, and links are not followed, so none can lead out of the picture's folder.

use std::fs::File;
use std::io::BufReader;
use std::mem::take;
use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::{DecodedImage, FileFormat, Part, catch_panics, tiff};
use crate::formats::geo::Metadata;
use crate::formats::geo::{arcinfo, gdal_xml, wkt};

/// Histograms and attribute tables can make an `.aux.xml` several megabytes long.
const MAX_TEXT_BYTES: u64 = 16 << 20;
/// Side files that can place a TIFF and are not read: MapInfo's, Erdas's, and sensor models.
const UNREAD_EXTENSIONS: [&str; 3] = ["tab", "aux", "rpb"];

#[derive(Default)]
pub(super) struct GisSideFiles {
    /// The picture's path. A picture inside another file has none, and so has no side files.
    picture: Option<PathBuf>,
    /// What the `.aux.xml` says, which overrules the picture's own tags.
    aux_xml: Metadata,
    /// What the world file says, which counts only if nothing else places the picture.
    world_file: Metadata,
    found: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl GisSideFiles {
    pub fn beside(picture: &Path) -> Self {
        let extension = picture.extension().unwrap_or_default().to_string_lossy();
        // For `map.png`, the world file is `map.pgw`, `map.pngw` or `map.wld`.
        let short: String = extension.chars().take(1).chain(extension.chars().last()).chain(['w']).collect();
        let world_endings = [&short, &format!("{extension}w"), "wld"];

        let mut files = Self { picture: Some(picture.into()), ..Self::default() };
        files.aux_xml = files.read(&["aux.xml"], Naming::Appended, gdal_xml::read_side_file);
        files.world_file = files.read(&world_endings, Naming::InPlace, read_world_file);
        files
    }

    /// Whether the side files say where the picture lies.
    pub fn is_georeferenced(&self) -> bool {
        self.aux_xml.is_georeferenced() || self.world_file.is_georeferenced()
    }

    /// The picture's own metadata, together with that of the side files.
    pub fn merged_with(&mut self, own: Metadata) -> Metadata {
        let metadata = take(&mut self.aux_xml).or(own).or(take(&mut self.world_file));
        if !metadata.is_georeferenced() || metadata.crs.is_some() {
            return metadata;
        }
        let read_prj = |text: &str| wkt::read(text).or_else(|| arcinfo::read(text));
        metadata.or(self.read(&["prj"], Naming::InPlace, read_prj))
    }

    /// Whether each cell in a part of the picture has data, if a `.msk` says so. `size` is that of the whole picture.
    pub fn mask(&mut self, size: [usize; 2], part: Part) -> Option<Vec<bool>> {
        let path = self.find(&["msk"], Naming::Appended)?;
        let has_data = read_mask(&path, size, part);
        self.warnings.extend(has_data.is_none().then(|| unused(&path, "is no mask of the same size")));
        has_data
    }

    /// Applies the merged metadata and any mask, and records the side files and their warnings in the picture.
    pub fn apply(mut self, picture: &mut DecodedImage, mut metadata: Metadata, has_data: Option<Vec<bool>>) {
        if picture.format == FileFormat::Tiff
            && !metadata.is_georeferenced()
            && let Some(path) = self.existing(&UNREAD_EXTENSIONS, Naming::InPlace)
        {
            self.warnings.push(unused(&path, "may say where it lies, in a form that only GDAL reads"));
        }
        metadata.warnings.extend(self.warnings);
        picture.placement.side_files = self.found;
        picture.apply(metadata, has_data);
    }

    /// The first name that exists, with its ending in lower or upper case.
    fn existing(&self, endings: &[&str], naming: Naming) -> Option<PathBuf> {
        let picture = self.picture.as_ref()?;
        let name = |ending: String| match naming {
            Naming::Appended => picture.with_added_extension(ending),
            Naming::InPlace => picture.with_extension(ending),
        };
        let spellings = endings.iter().flat_map(|ending| [ending.to_lowercase(), ending.to_uppercase()]);
        spellings.map(name).find(|path| path != picture && path.symlink_metadata().is_ok())
    }

    fn find(&mut self, endings: &[&str], naming: Naming) -> Option<PathBuf> {
        let path = self.existing(endings, naming)?;
        if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
            self.warnings.push(unused(&path, "is not a regular file"));
            return None;
        }
        self.found.push(path.clone());
        Some(path)
    }

    fn read(
        &mut self,
        endings: &[&str],
        naming: Naming,
        parse: impl Fn(&str) -> Option<Metadata>,
    ) -> Metadata {
        let Some(path) = self.find(endings, naming) else { return Metadata::default() };
        let is_small = path.metadata().is_ok_and(|file| file.len() <= MAX_TEXT_BYTES);
        let bytes = if is_small { std::fs::read(&path).ok() } else { None };
        let parsed =
            bytes.and_then(|bytes| catch_panics(|| Ok(parse(&encoding_rs::UTF_8.decode(&bytes).0))).ok()?);
        if parsed.is_none() {
            self.warnings.push(unused(&path, "is not understood"));
        }
        parsed.unwrap_or_default()
    }
}

/// Where a side file's name has its ending.
#[derive(Clone, Copy)]
enum Naming {
    /// After the picture's extension, as in `map.tif.msk`.
    Appended,
    /// In place of the picture's extension, as in `map.prj`.
    InPlace,
}

fn unused(path: &Path, cause: &str) -> String {
    format!("{} beside it {cause}, and is not used", path.file_name().unwrap_or_default().display())
}

/// A world file has six numbers: the steps of a column and of a row, and the centre of the first cell.
fn read_world_file(text: &str) -> Option<Metadata> {
    // Some locales write a comma for the point.
    let numbers = text.split_whitespace().take(6).map(|word| word.replace(',', ".").parse().ok());
    let from_centres = DAffine2::from_cols_array(&numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?);
    let transform = from_centres * DAffine2::from_translation(DVec2::splat(-0.5));
    Some(Metadata { transform: Some(transform), ..Metadata::default() })
}

/// A `.msk` is a TIFF that is 0 where the picture has no data.
fn read_mask(path: &Path, size: [usize; 2], part: Part) -> Option<Vec<bool>> {
    let stream = Box::new(BufReader::new(File::open(path).ok()?));
    let mask = catch_panics(|| tiff::decode(stream, GisSideFiles::default(), part))
        .ok()
        .filter(|mask| mask.uncropped().size() == size)?;
    Some(mask.pixels().map(|pixel| mask.sample(pixel, 0) > 0.0).collect())
}
