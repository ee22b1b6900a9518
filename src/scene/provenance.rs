//! Decides whether a file may go into an export. That depends on who named it: the user, a scene file or the model.

use std::path::Path;

use super::sources::Sources;
use crate::disk::folder_of;
use crate::formats::role::Role;
use crate::formats::udim::are_one_map;
use crate::monitor::Monitor;
use crate::trust::TrustedFolders;
use crate::{Error, Result, Settings};

/// Fails if an export may not use this file of the scene.
pub(crate) fn check_exportable(file: &Path, settings: &Settings) -> Result<()> {
    let trusted = TrustedFolders::of_user(settings);
    let Some(named) = setting_behind(file, settings) else {
        let model = settings.mesh.as_deref().unwrap_or(file);
        return trusted.around(model).check(file, model);
    };
    match settings.origins.scene_file_of(named) {
        Some(scene_file) => trusted.around(scene_file).with(Path::new(".")).check(file, scene_file),
        None if named == file => Ok(()),
        // The user named its folder, or another of its tiles. It may still be a link that leads elsewhere.
        None if named.is_dir() => trusted.check(file, named),
        None => trusted.with(folder_of(named)).check(file, named),
    }
}

/// The path in the settings that brought a file in: the file itself, a tile of the same map, or its folder of maps.
/// There is none if the model named the file.
fn setting_behind<'a>(file: &Path, settings: &'a Settings) -> Option<&'a Path> {
    let is_its_folder = |path: &Path| {
        settings.layers().any(|layer| layer.maps.as_deref() == Some(path)) && file.starts_with(path)
    };
    settings.surface_paths().find(|path| are_one_map(path, file) || is_its_folder(path))
}

/// Warns of the pictures that the model takes from outside its folder. They are drawn, since that gives nothing away.
pub(super) fn warn_of_outside_pictures(sources: &Sources, settings: &Settings, monitor: &Monitor) {
    // The environment is the user's own, and no export takes it.
    let maps = sources.roles().into_iter().filter(|(role, _)| *role != Role::Environment);
    let files = maps.filter_map(|(_, map)| map.file());
    for file in files.filter(|file| settings.mesh.is_some() && setting_behind(file, settings).is_none()) {
        if let Err(Error::Untrusted { path, named_by }) = check_exportable(file, settings) {
            monitor.warn(format_args!(
                "{} names {}, which lies outside its folder. It is drawn, but no export takes it without --trust",
                named_by.display(),
                path.display()
            ));
        }
    }
}
