//! Opens bare files, which are those that come without a flag: on a command line, or dropped on the window.

pub(super) mod roles;

use std::path::PathBuf;

use super::defaults::{Brought, ReliefDefault};
use super::{Scene, load};
use crate::detect::naming::FileName;
use crate::disk::extension;
use crate::formats::model::is_model;
use crate::monitor::Monitor;
use crate::settings::file::{is_built_in, is_scene_file};
use crate::settings::{Assignments, BaseKind, Choice, Key, Shape};
use crate::{Result, Settings};

/// The settings that each name one map. A dropped folder replaces them all.
const SINGLE_MAPS: [Key; 8] = [
    Key::height,
    Key::vector_map,
    Key::color_map,
    Key::normal_map,
    Key::roughness_map,
    Key::metalness_map,
    Key::occlusion_map,
    Key::opacity_map,
];

/// The settings whose values suit only one object, and so go back to their defaults when it is replaced.
const FITTED_TO_THE_OBJECT: [Key; 22] = [
    Key::baked,
    Key::crop,
    Key::size,
    Key::weld,
    Key::crease_angle,
    Key::tile_size,
    Key::keep_at,
    Key::only_at,
    Key::eye,
    Key::target,
    Key::scale,
    Key::amount,
    Key::exaggeration,
    Key::cell_size,
    Key::sea_level,
    Key::atmosphere,
    Key::noise_frequency,
    Key::ao_radius,
    Key::lod_distance,
    Key::max_error,
    Key::min_wall,
    Key::solid,
];

/// [`FITTED_TO_THE_OBJECT`], for every layer.
pub(crate) fn fitted_to_the_object(settings: &Settings) -> Vec<Key> {
    (0..settings.layer_count())
        .flat_map(|layer| FITTED_TO_THE_OBJECT.map(|key| key.of_layer(layer)))
        .collect()
}

/// See [`Scene::open_files`].
pub(super) fn open(
    earlier: &Scene,
    files: &[PathBuf],
    settings: &mut Settings,
    flags: &Assignments,
    monitor: &Monitor,
) -> Result<Scene> {
    let (scene_files, files): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|path| is_scene_file(path));
    // These are the settings that the user has given or compares, in whatever way.
    let mut given: Vec<Key> = flags.0.keys().copied().collect();
    let mut scene_file_sets_relief = false;
    for path in scene_files {
        let scene_file = settings.apply_scene_file(&path)?;
        scene_file_sets_relief |= files.is_empty() && scene_file.gives(Key::displace);
        given.extend(scene_file.0.keys());
    }
    // Flags come before the files, since roles depend on them, and a mistyped one should not wait for large files.
    let decided = flags.stacked_on(settings.layer_count() - 1)?.apply(settings)?;
    settings.remove_from_keys(&decided);
    settings.validate()?;
    let without_files = settings.clone();
    // A program that uses the library gives its settings as values.
    given.extend(without_files.differences(&earlier.loaded_for).map(|declared| declared.key));
    given.extend(without_files.comparisons().map(|comparison| comparison.setting));
    given.extend(without_files.animated());

    let roles::AssignedRoles { opened, has_map, mut guesses } = roles::assign(&files, settings)?;
    *settings = settings.with_values_of(&without_files, &decided);
    let set_by_files: Vec<Key> = settings.differences(&without_files).map(|declared| declared.key).collect();
    settings.remove_from_keys(&set_by_files);
    if decided.contains(&Key::height) {
        settings.height_tiles.clone_from(&without_files.height_tiles);
        guesses.retain(|guess| guess.setting != Key::height_tiles);
    }
    guesses.retain(|guess| !decided.contains(&guess.setting));
    let mut scene = load::update_with(earlier, settings, opened, monitor)?;
    warn_of_doubtful_roles(&scene, settings, &without_files, monitor);

    let brought = Brought {
        height_map: scene.has_height_file,
        other_maps: (has_map || settings.mesh.is_some() || settings.maps.is_some())
            && scene.materials.has_maps(),
        new_model: settings.mesh.is_some() && settings.mesh != earlier.loaded_for.mesh,
    };
    let is_relief_open = !scene_file_sets_relief && !decided.contains(&Key::displace);
    if is_relief_open && let Some(relief) = ReliefDefault::choose(brought, settings, &given) {
        if let (ReliefDefault::PlainModel, Some(model), 1) = (relief, &settings.mesh, settings.layer_count())
        {
            monitor.notify(format!(
                "{} has no height map, so it stays as it is. For relief, add a picture, or ask for noise with \
                 --amount (N in the window)",
                model.display()
            ));
        }
        let guess = relief.guess();
        settings.displace = guess.value;
        guesses.push(guess.in_words());
    }
    scene.bare_guesses = guesses.into();
    load::update(&scene, settings, monitor)
}

/// See [`Scene::with_files`].
pub(super) fn add(
    earlier: &Scene,
    files: &[PathBuf],
    settings: &mut Settings,
    monitor: &Monitor,
) -> Result<Scene> {
    let before = settings.clone();
    if files.iter().any(|path| path.is_dir()) {
        *settings = settings.with_defaults(&SINGLE_MAPS);
    }
    // A built-in scene's maps give way to the user's own.
    settings.maps.take_if(|path| is_built_in(path));
    settings.height.take_if(|path| is_built_in(path));
    if settings.mesh.as_deref().is_some_and(is_built_in) && files.iter().any(|path| is_model(path)) {
        settings.base = None;
    }
    // A crop names a place in the open map, which a new one may not hold.
    let crop = settings.crop.take();
    let cleared = settings.clone();
    let scene = open(earlier, files, settings, &Assignments::default(), monitor)?;
    // A vector map would overrule a new height map, so it goes.
    if settings.height != cleared.height && settings.vector_map == cleared.vector_map {
        settings.vector_map = None;
    }
    let has_new_map = (&settings.height, &settings.vector_map) != (&cleared.height, &cleared.vector_map);
    if !has_new_map && settings.maps == cleared.maps && !files.iter().any(|path| is_scene_file(path)) {
        settings.crop = crop;
    }
    if has_new_map && settings.formula == cleared.formula {
        settings.formula = None;
    }

    let shaping_files = |settings: &Settings| {
        [Key::mesh, Key::maps, Key::height, Key::vector_map, Key::formula].map(|key| settings.text(key))
    };
    let is_new_object =
        settings.mesh != before.mesh || (settings.shape == Shape::Plane) != (before.shape == Shape::Plane);
    let is_new_kind_of_relief = (cleared.height.is_none() && cleared.maps.is_none())
        || settings.vector_map.is_some() != before.vector_map.is_some();
    if shaping_files(settings) == shaping_files(&cleared) {
        // The files only change the look, so the relief stays, even if it is built in.
        *settings = settings.with_values_of(&before, &[Key::maps, Key::height, Key::displace]);
    } else if is_new_object {
        *settings = settings.with_defaults(&fitted_to_the_object(settings));
    } else if is_new_kind_of_relief {
        // An amount is kept only from one of the user's maps to another of the same kind.
        *settings = settings.with_defaults(&[Key::amount, Key::exaggeration]);
    }
    load::update(&scene, settings, monitor)
}

/// Warns where a bare file's pixels alone gave it a role that is easily wrong.
fn warn_of_doubtful_roles(scene: &Scene, settings: &Settings, without_files: &Settings, monitor: &Monitor) {
    if let Some(path) =
        settings.vector_map.as_ref().filter(|_| settings.vector_map != without_files.vector_map)
    {
        let is_flat_by_default =
            settings.mesh.is_some() && settings.base.is_none() && scene.base_kind(settings) == BaseKind::Flat;
        let hint = match is_flat_by_default {
            true => "; if it was baked against a subdivision surface, add --base catmull-clark",
            false => "",
        };
        let space = scene.vector_axes(settings).space().name();
        monitor.warn(format_args!("{} is taken as a --vector-map in {space} space{hint}", path.display()));
    }
    if let Some(path) = settings.color_map.as_ref().filter(|_| settings.color_map != without_files.color_map)
        && matches!(extension(path).as_str(), "exr" | "hdr")
        && FileName::of(path).closing_label().is_none()
    {
        monitor.warn(format_args!(
            "{} is taken as a --color-map; if it holds vectors, give it with --vector-map",
            path.display()
        ));
    }
}
