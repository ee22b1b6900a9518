//! Chooses the automatic values of a timeline once, where choosing them in every frame would make the picture twitch.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::track::Track;
use crate::camera::Camera;
use crate::output::framing::{furthest, shared_camera, shares_camera};
use crate::output::layout::Arrangement;
use crate::output::resolved_camera;
use crate::resolve::Medium;
use crate::settings::{Key, KeyState, Shading};
use crate::{Result, Scene, Settings, resolve};

/// Gives every state an eye and a target. All states that show one object get the default camera that is furthest back.
pub(super) fn choose_cameras(
    states: &mut [KeyState],
    scene: &Scene,
    scenes: &[Scene],
    medium: Medium,
    size: [u32; 2],
) -> Result<()> {
    let is_open = |settings: &Settings| {
        (settings.eye.is_none() || settings.target.is_none()) && shares_camera(settings)
    };
    let object = |settings: &Settings| (settings.shape, settings.mesh.clone());
    let mut candidates: HashMap<_, Vec<Camera>> = HashMap::new();
    for KeyState { settings, .. } in states.iter().filter(|state| is_open(&state.settings)) {
        // Where the eye is given, only the target is wanted, and it is the same from any eye.
        let open = Settings { target: None, ..settings.clone() };
        let camera = shared_camera(scene, scenes, &open, 0.0, Arrangement::new(settings, medium, 0.0), size)?;
        let camera = if settings.eye.is_some() { Camera { eye: camera.target, ..camera } } else { camera };
        candidates.entry(object(settings)).or_default().push(camera);
    }
    let cameras: HashMap<_, _> =
        candidates.into_iter().map(|(object, cameras)| (object, furthest(cameras))).collect();
    for KeyState { settings, named, .. } in states.iter_mut().filter(|state| is_open(&state.settings)) {
        let camera = cameras[&object(settings)];
        // An automatic eye keeps its place relative to the target, so it moves whenever that does.
        named.extend((settings.eye.is_none() && named.contains(&Key::target)).then_some(Key::eye));
        let eye =
            settings.target.map_or(camera.eye, |target| DVec3::from(target) + camera.eye - camera.target);
        settings.target.get_or_insert(camera.target.into());
        settings.eye.get_or_insert(eye.into());
    }
    // A key that brings another object brings its camera too.
    for index in 1..states.len() {
        let changes =
            states[index].settings.differences(&states[index - 1].settings).map(|declared| declared.key);
        states[index].switched = changes.filter(|key| !states[index].named.contains(key)).collect();
    }
    Ok(())
}

/// The settings with a number for each automatic one that has any.
pub(super) fn numbers(scene: &Scene, settings: &Settings, size: [u32; 2]) -> Result<Settings> {
    let camera = resolved_camera(scene, settings, 0.0, size);
    Ok(Settings {
        eye: Some(camera.eye.into()),
        target: Some(camera.target.into()),
        ..resolve::with_chosen_values(scene, settings)
    })
}

/// Settles the choices that would otherwise flip as a number glides away from zero.
pub(super) fn keep_steady(
    states: &mut [KeyState],
    tracks: &BTreeMap<Key, Track>,
    scene_of: impl Fn(&Settings) -> Result<Scene>,
) -> Result<()> {
    let shading = |index: usize| {
        scene_of(&states[index].settings).map(|scene| resolve::shading(&scene, &states[index].settings))
    };
    let mut brings_a_light = false;
    let lighting_tracks =
        [Key::light, Key::light_size, Key::atmosphere].into_iter().filter_map(|key| tracks.get(&key));
    for [from, to] in lighting_tracks.flat_map(Track::glided_states) {
        brings_a_light |= shading(from)? != shading(to)?;
    }
    let amount_glides = tracks.iter().any(|(key, track)| key.plain() == Key::amount && track.glides());
    for KeyState { settings, .. } in states {
        settings.amount_glides = amount_glides;
        settings.material = settings.material.or(brings_a_light.then_some(Shading::Pbr));
    }
    Ok(())
}
