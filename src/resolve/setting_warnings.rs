//! Warnings about settings. Each setting gets at most one: that it has no effect, or else that its value will not do
//! what the user expects.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::applicability::{Applicability, Obstacle};
use super::faces::{chosen_hole, far_points, missing_level};
use crate::formula::Input;
use crate::monitor::Monitor;
use crate::scene::Prepared;
use crate::settings::{
    CommandName, Key, Layout, Lod, Mapping, Need, NoData, Technique, Up, VectorSpace, View,
};
use crate::surface::BaseSurface;
use crate::surface::source::Source;
use crate::{Scene, Settings};

/// A map's border may differ from the midlevel by this much before the offset of the whole surface is worth a warning.
const BORDER_TOLERANCE: f64 = 0.02;

impl Obstacle {
    pub fn warning(self, key: Key) -> String {
        format!("{} has no effect; it needs {self}", key.as_flag())
    }
}

impl Applicability<'_> {
    /// Warns of the `given` settings that have no effect, and of doubtful values in any setting that has one.
    pub fn warn(&self, given: &[Key], monitor: &Monitor) {
        let known = self
            .variants
            .iter()
            .flat_map(|(_, settings)| settings.declarations())
            .map(|declared| declared.key);
        for key in known.chain(given.iter().copied()).collect::<BTreeSet<_>>() {
            let warning = match self.obstacle(key) {
                Some(obstacle @ Obstacle::Unmet(Need::DeclaredParameter)) => {
                    self.unknown_parameter(key, obstacle, given)
                }
                Some(obstacle) => given.contains(&key).then(|| obstacle.warning(key)),
                None => self.variants.iter().find_map(|(scene, settings)| self.doubt(key, scene, settings)),
            };
            warning.inspect(|warning| monitor.warn(warning));
        }
    }

    /// A scene file holds only the parameters that someone has given, so those are worth a warning too. In the window, one
    /// may be left from a formula that has just been replaced.
    fn unknown_parameter(&self, key: Key, obstacle: Obstacle, given: &[Key]) -> Option<String> {
        let declared = self.variants.iter().flat_map(|(scene, settings)| scene.parameters(settings));
        let nearest = declared.min_by_key(|known| {
            strsim::damerau_levenshtein(&format!("param.{}", known.name), &key.to_string())
        });
        let hint = nearest.map(|known| format!("; the nearest is '{}'", known.name)).unwrap_or_default();
        (self.command != CommandName::Window || given.contains(&key)).then(|| obstacle.warning(key) + &hint)
    }

    /// The settings that count as given where there is no command line: those that differ from their defaults.
    ///
    /// One `Settings` often serves both a picture and a mesh, so those that describe only the other are left out.
    pub fn changed_settings(&self, settings: &Settings) -> Vec<Key> {
        let defaults = Settings::default();
        let is_implied = |key: Key| key == Key::lod && settings.lod == Lod::Fixed && settings.level.is_some();
        let serves_other_output = |key: Key| {
            matches!(
                self.obstacle(key),
                Some(Obstacle::OtherCommand(_) | Obstacle::Unmet(Need::ViewDependentMesh))
            )
        };
        let changed = settings.differences(&defaults).map(|declared| declared.key);
        changed.filter(|&key| !is_implied(key) && !serves_other_output(key)).collect()
    }

    /// Says what is wrong with the value of a setting that does apply.
    fn doubt(&self, key: Key, scene: &Scene, settings: &Settings) -> Option<String> {
        if matches!(key.plain(), Key::formula | Key::mask) {
            return doubtful_formula(key, scene, settings);
        }
        let layer = key.layer().unwrap_or(0);
        let doubt = self.doubt_in_layer(key.plain(), scene.layer(layer)?, &settings.as_layer(layer))?;
        Some(if layer > 0 { format!("layer {}: {doubt}", layer + 1) } else { doubt })
    }

    fn doubt_in_layer(&self, key: Key, scene: &Scene, settings: &Settings) -> Option<String> {
        let model = scene.sources.mesh.as_deref();
        let lies_flat = scene.base.has_rim();
        let prepared = scene.prepared();
        let text = match key {
            Key::base
                if scene.base.mesh().curved.is_some()
                    && !scene.sources.tiles.is_empty()
                    && scene.sources.has_faces_across_tiles =>
            {
                "some faces lie across a border between UDIM tiles; on a smooth base, each of their triangles reads \
                 only one tile"
            }
            Key::vector_space
                if settings.vector_space == VectorSpace::Tangent
                    && scene.given_vector_axes(settings).is_named_object_space =>
            {
                "--vector-space is tangent, but the vector map's name says object space"
            }
            Key::mapping if scene.mapping(settings) != settings.mapping => {
                "--mapping triplanar cannot carry a vector map"
            }
            Key::mapping
                if settings.mapping == Mapping::Uv
                    && model.is_some_and(|model| !model.shell.stats.has_uvs) =>
            {
                "--mapping uv has no effect, since the model has no UVs"
            }
            Key::mapping if lies_flat && settings.mapping == Mapping::Cylinder => {
                "--mapping cylinder has no effect, since maps lie flat on the plane"
            }
            Key::mapping
                if self.command != CommandName::Export
                    && settings.mapping != Mapping::Auto
                    && !self.is_met(Need::AnyMap, scene, settings)
                    && !self
                        .variants
                        .iter()
                        .any(|(scene, settings)| self.is_met(Need::AnyMap, scene, settings)) =>
            {
                "--mapping has no map to place"
            }
            Key::view
                if settings.view == View::Steps
                    && !self.variants.iter().any(|(scene, settings)| {
                        settings.technique == Technique::Parallax
                            || self.is_met(Need::RayMarching, scene, settings)
                    }) =>
            {
                "--view steps has no rays to show; it needs --technique occlusion, shell, parallax or auto"
            }
            Key::no_data if settings.no_data == Some(NoData::Hole) && !lies_flat => {
                "--no-data hole has no effect; it needs --shape plane"
            }
            Key::layout
                if self.command == CommandName::Render
                    && settings.layout == Some(Layout::Sequence)
                    && !settings.has_timeline() =>
            {
                "--layout sequence needs a video, so the values are side by side"
            }
            Key::level
                if self.command == CommandName::Export
                    && settings.fractional_level().is_some_and(|level| level.fract() != 0.0) =>
            {
                "--level is rounded up, since an export has only whole levels"
            }
            Key::seconds
                if self.command == CommandName::Record
                    && settings.animated().all(|key| key != Key::seconds)
                    && settings.keys.last().is_some_and(|key| key.at > settings.seconds) =>
            {
                "--seconds ends the video before its last key"
            }
            Key::labels if !settings.has_timeline() => return self.wrong_label_count(settings),
            Key::midlevel => return border_offsets_surface(scene, settings, prepared?),
            Key::keep | Key::only => return missing_level(key, scene, settings, &prepared?.shell),
            Key::keep_at | Key::only_at => {
                let shell = &prepared?.shell;
                // An export refuses a far point with an error of its own.
                let far =
                    far_points(key, scene, settings, shell).filter(|_| self.command != CommandName::Export);
                let far = far.map(|reason| format!("{} {reason}", key.as_flag()));
                return far.or_else(|| chosen_hole(scene, settings, shell).filter(|_| key == Key::only_at));
            }
            _ => return None,
        };
        Some(text.into())
    }

    fn wrong_label_count(&self, settings: &Settings) -> Option<String> {
        let given = settings.labels.as_ref()?.0.len();
        let needed = self.label_count;
        let advice = if given > needed {
            "put a label that has a comma in double quotes"
        } else {
            "the others keep their own"
        };
        (needed > 0 && given != needed)
            .then(|| format!("--labels gives {given} for {needed} values; {advice}"))
    }
}

/// Warns of the settings that do not do what they say in a picture that the library draws.
pub(crate) fn warn_of_picture_settings(
    scene: &Scene,
    compared: &[Scene],
    settings: &Settings,
    is_linear: bool,
    monitor: &Monitor,
) {
    // A linear picture is what an EXR holds, and any other may yet be saved in either format.
    let output = is_linear.then_some(Path::new("linear.exr"));
    let applicability =
        Applicability::over_timeline(CommandName::Render, scene, compared, settings).with_output(output);
    applicability.warn(&applicability.changed_settings(settings), monitor);
}

/// Warns of the settings that do not do what they say in a mesh that the library makes.
pub(crate) fn warn_of_mesh_settings(scene: &Scene, settings: &Settings, monitor: &Monitor) {
    let applicability = Applicability::new(CommandName::Export, scene, &[], settings);
    applicability.warn(&applicability.changed_settings(settings), monitor);
}

/// Tells of the places where a layer's formula or its mask gives no usable value.
fn doubtful_formula(key: Key, scene: &Scene, settings: &Settings) -> Option<String> {
    let assets = scene.layer(key.layer()?)?.layer_assets();
    let is_mask = key.plain() == Key::mask;
    let own = if is_mask { assets.mask() } else { assets.formula() }?;
    let surface = super::surface(scene, settings, settings.time);
    let source = surface
        .displacement
        .sources()
        .filter_map(Source::formula)
        .find(|source| Arc::ptr_eq(&source.formula, own))?;
    let up = if scene.file_up(settings) == Up::Z { Input::Z } else { Input::Y };
    let trouble = match (source.has_gaps, is_mask) {
        (true, true) => "is not finite in places, where the layer does not apply",
        (true, false) => "is not finite in places, which it leaves undisplaced",
        (false, false) if source.is_cut_off => {
            "would move the surface by over twice its size, and is cut off there; lower --amount"
        }
        (false, _) if source.is_level && scene.base.level_up().is_some() && source.tape().reads(&[up]) => {
            &format!(
                "is the same everywhere, since {} is 0 all over the plane",
                if up == Input::Y { "y" } else { "z" }
            )
        }
        (false, _) => return None,
    };
    Some(format!("{} {trouble}", key.as_flag()))
}

/// A map that is applied once gives the rest of the surface the height of its border, which should be the midlevel.
fn border_offsets_surface(scene: &Scene, settings: &Settings, prepared: &Prepared) -> Option<String> {
    let heights = scene.sources.sharp_heights.as_ref().filter(|_| !scene.has_vectors())?;
    let is_applied_once = !settings.repeat
        && (prepared.preparation.projector.is_some() || scene.layer_assets().projection.is_some())
        && settings.uses_map();
    let stored = f64::from(heights.stats.border);
    let border = if settings.invert { 1.0 - stored } else { stored };
    (is_applied_once && !settings.stretch && (border - settings.midlevel).abs() > BORDER_TOLERANCE).then(
        || {
            format!(
                "the height of the map's border moves every face; --midlevel {border:.2} leaves them in place"
            )
        },
    )
}
