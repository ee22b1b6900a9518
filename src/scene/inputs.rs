//! Lists a scene's files, which the window watches and no output may replace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::sources::Sources;
use crate::Settings;
use crate::detect::material_set;
use crate::formats::listing::entries;
use crate::formats::map_id::MapId;
use crate::formats::material::MaterialDescription;
use crate::formats::udim::TileSet;
use crate::settings::file::is_built_in;

const SHADER_EXTENSIONS: [&str; 7] = ["glsl", "vert", "tesc", "tese", "geom", "frag", "comp"];

/// Every file that a scene was read from, with those that could not be read or found.
pub(super) fn files(sources: &Sources, settings: &Settings) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    let mut maps: Vec<&MapId> = sources.roles().into_iter().map(|(_, map)| map).collect();
    if let Some(model) = &sources.mesh {
        files.extend(model.facts.libraries.iter().chain(&model.facts.missing).cloned());
        maps.extend(model.descriptions.iter().flat_map(MaterialDescription::all_maps));
    }
    files.extend(settings.mesh.clone().filter(|path| !is_built_in(path)));
    files.extend(settings.formula_files().map(Path::to_owned));
    files.extend(maps.iter().filter_map(|map| map.file()).map(Path::to_owned));
    files.extend(maps.iter().flat_map(|map| map.neighbours.clone()));
    files.extend(sources.side_files().chain(&sources.missing_tiles).cloned());
    // A name with a token such as `<UDIM>` is no file.
    files.retain(|path| TileSet::of(path).is_none_or(|set| !set.is_token));
    files
}

/// What no output may replace: a scene's [`files`], its shaders, and all maps in its folder, whether used or not.
pub(super) fn protected(sources: &Sources, settings: &Settings) -> BTreeSet<PathBuf> {
    let mut protected = files(sources, settings);
    let folder = settings.maps.iter().filter(|folder| !is_built_in(folder));
    protected.extend(folder.flat_map(|folder| material_set::maps_in(folder)));
    protected.extend(settings.shaders.iter().flat_map(|folder| shaders_in(folder)));
    protected
}

/// The shaders in a folder and in its subfolders.
fn shaders_in(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| entries(folder).unwrap_or_default();
    let is_shader = |path: &PathBuf| {
        path.extension().is_some_and(|end| SHADER_EXTENSIONS.iter().any(|known| end == *known))
    };
    list(folder)
        .into_iter()
        .flat_map(|entry| [list(&entry), vec![entry]])
        .flatten()
        .filter(is_shader)
        .collect()
}
