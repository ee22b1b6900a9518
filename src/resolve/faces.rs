//! Finds what is wrong with the faces that the settings name.

use crate::formats::model::upright;
use crate::math::decimals_for;
use crate::mesh::Shell;
use crate::settings::Key;
use crate::{Error, Result, Scene, Settings};

/// A point that is further than this many radii from the model was probably meant in other units.
const FAR_FROM_MODEL: f64 = 0.1;

/// Says why `--keep` or `--only` finds no face, if so.
pub(super) fn missing_level(key: Key, scene: &Scene, settings: &Settings, shell: &Shell) -> Option<String> {
    let kept = scene.kept_faces(settings, shell);
    let levels = if key == Key::keep { kept.named.levels } else { kept.only.levels };
    let direction = |level: i8| if level < 0 { "down" } else { "up" };
    let missing = levels.iter().flatten().filter(|&&level| !shell.has_level_face(Some(level)));
    let missing: Vec<_> = missing.copied().map(direction).collect();
    let flag = key.as_flag();
    (!missing.is_empty()).then(|| {
        format!(
            "{flag} finds no face that looks straight {}; check --up, or use {flag}-at",
            missing.join(" or ")
        )
    })
}

/// Names the points of `--keep-at` or `--only-at` that are far from every face, each with one that would do.
pub(super) fn far_points(key: Key, scene: &Scene, settings: &Settings, shell: &Shell) -> Option<String> {
    let kept = scene.kept_faces(settings, shell);
    let (points, as_given) = match key {
        Key::keep_at => (kept.named.points, &settings.keep_at),
        _ => (kept.only.points, &settings.only_at),
    };
    let to_file = upright(scene.file_up(settings)).transpose();
    let decimals = decimals_for(shell.bounds.radius / 100.0);
    let describe_if_far = |(&point, [x, y, z]): (_, &[f64; 3])| {
        let (triangle, distance) = shell.triangle_near(point);
        let [a, b, c] = (to_file * (shell.middle_of(triangle) + shell.offset)).to_array();
        (distance > FAR_FROM_MODEL * shell.bounds.radius).then(|| {
            format!(
                "{x},{y},{z} is {distance:.decimals$} from the nearest face, which is at \
                 {a:.decimals$},{b:.decimals$},{c:.decimals$}"
            )
        })
    };
    let far: Vec<String> = points.iter().zip(as_given.iter().flatten()).filter_map(describe_if_far).collect();
    (!far.is_empty()).then(|| format!("{}; give points in the file's own coordinates", far.join(", and ")))
}

/// A face that `--only-at` chooses gets no relief if it is in a hole.
pub(super) fn chosen_hole(scene: &Scene, settings: &Settings, shell: &Shell) -> Option<String> {
    let kept = scene.kept_faces(settings, shell);
    let is_in_hole = |&point: &_| shell.is_in_hole(shell.triangle_near(point).0);
    (kept.holes && kept.only.points.iter().any(is_in_hole))
        .then(|| "--only-at names a face of a hole, which keeps its size; add --keep-holes off".into())
}

/// A picture shows the user which face a stray point has named. A mesh would go to the printer with it.
pub(super) fn check_points(scene: &Scene, settings: &Settings) -> Result<()> {
    let Some(prepared) = scene.prepared() else { return Ok(()) };
    for layer in (0..settings.layer_count()).filter(|&layer| settings.layer(layer).has_relief()) {
        for key in [Key::keep_at, Key::only_at] {
            if let Some(reason) = far_points(key, scene, &settings.as_layer(layer), &prepared.shell) {
                return Err(Error::setting(key.of_layer(layer), reason));
            }
        }
    }
    Ok(())
}
