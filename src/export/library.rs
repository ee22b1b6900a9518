//! An OBJ's side files: its MTL beside it, and the maps in a folder of their own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::maps::{PLAIN, png};
use super::unstamped;
use crate::asset::material::{Material, Materials};
use crate::asset::raster::Raster;
use crate::disk::{AtomicFile, Guard, SideFiles};
use crate::resolve::ExportDescription;
use crate::{Error, Result};

/// Opens an OBJ and its MTL.
pub(super) const SIGNATURE: &str = "# Relievo\n";

/// Starts the side files' names. It has nothing that readers would split a line at.
pub(super) fn stem(obj: &Path) -> String {
    let stem = obj.file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|letter: char| letter.is_whitespace() || letter == '#', "_")
}

pub(super) fn path(obj: &Path) -> PathBuf {
    obj.with_file_name(format!("{}.mtl", stem(obj)))
}

/// Each is one word, and no two are alike.
pub(super) fn material_names(materials: &Materials) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, material): (usize, &Material)| {
        let word = material.name.trim().replace(
            |letter: char| letter.is_whitespace() || letter.is_control() || "#\\".contains(letter),
            "_",
        );
        let mut name = if word.is_empty() { format!("material{index}") } else { word };
        while !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        name
    };
    materials.list.iter().enumerate().map(name).collect()
}

/// A layer, or one channel of it.
type Map<'a> = (&'a Raster<[u8; 4]>, Option<usize>);

pub(super) struct Library<'a> {
    files: SideFiles<'a>,
    path: PathBuf,
    text: String,
    maps: BTreeMap<PathBuf, Map<'a>>,
}

impl<'a> Library<'a> {
    /// Fails if any of its files may not be written.
    pub fn new(job: &'a ExportDescription, obj: &'a Path, guard: &'a Guard) -> Result<Self> {
        let (materials, mut text, mut maps) = (&job.materials, String::from(SIGNATURE), BTreeMap::new());
        for (name, material) in material_names(materials).into_iter().zip(&materials.list) {
            let ([red, green, blue], [roughness, metalness]) =
                (material.color.unwrap_or(PLAIN), material.factors(job.given_factors));
            text += &format!("\nnewmtl {name}\nKd {red} {green} {blue}\nPr {roughness}\nPm {metalness}\n");
            for (key, role, layers, layer, channel) in [
                ("map_Kd", "color", &materials.colors, material.color_layer, None),
                // Blender reads the first, and three.js takes that for heights and prefers the second.
                ("map_Bump", "normal", &materials.normals, material.normal_layer, None),
                ("norm", "normal", &materials.normals, material.normal_layer, None),
                ("map_Pr", "roughness", &materials.orms, material.orm_layer, Some(1)),
                ("map_Pm", "metalness", &materials.orms, material.orm_layer, Some(2)),
                ("map_d", "opacity", &materials.orms, material.orm_layer, Some(3)),
            ] {
                // A packed ORM map holds 255 where it has no map.
                let is_used = |layer: &usize| {
                    channel
                        .is_none_or(|channel| layers[*layer].texels.iter().any(|texel| texel[channel] < 255))
                };
                let Some(layer) = layer.filter(is_used) else { continue };
                let name = format!("{}_maps/{role}{layer}.png", stem(obj));
                let clamp = if job.surface.mapping.is_once { " -clamp on" } else { "" };
                text += &format!("{key}{clamp} {name}\n");
                let map: Map = (&layers[layer], channel);
                maps.insert(obj.with_file_name(name), map);
            }
        }
        let (files, path) = (SideFiles::new(obj, guard, unstamped::side_files_of(obj)), path(obj));
        std::iter::once(&path).chain(maps.keys()).try_for_each(|path| files.check(path))?;
        Ok(Self { files, path, text, maps })
    }

    pub fn stage(self) -> Result<Vec<AtomicFile>> {
        let maps = self.maps.iter().map(|(path, &(map, channel))| {
            self.files.stage(path, &png(map, channel).map_err(|error| Error::write(path, error))?)
        });
        let mut staged = maps.collect::<Result<Vec<_>>>()?;
        staged.push(self.files.stage(&self.path, self.text.as_bytes())?);
        Ok(staged)
    }
}
