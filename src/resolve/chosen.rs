//! The numbers that the program chooses for automatic settings. The panel shows them, and a timeline glides from them.

use super::detail::prism_splits;
use super::light::added_direction;
use super::occlusion::{ao_bias, ao_samples, ao_strength};
use super::terrain::true_amount;
use super::{
    DEFAULT_LEVEL, amount, ao_radius, dense_splits, exposure, given_factors, noise_frequency, ramp, shading,
};
use crate::formula::Parameter;
use crate::settings::{Key, Technique, parameter};
use crate::{Scene, Settings};

/// The same settings with their automatic values spelt out, apart from the camera. They are for reading, and need not
/// be valid: both `amount` and `exaggeration` are filled in.
pub(crate) fn with_chosen_values(scene: &Scene, settings: &Settings) -> Settings {
    let [roughness, metalness] =
        scene.materials.list[0].factors(given_factors(settings)).map(|value| Some(value.into()));
    let splits = match settings.technique {
        Technique::Vertex => Some(dense_splits(scene, settings)),
        Technique::Shell => Some(prism_splits(scene, settings)),
        _ => settings.subdivide,
    };
    let of_further_layer = |index: usize| {
        let mut own = settings.layer(index).clone();
        if let Some(scene) = scene.layer(index) {
            let whole = &settings.as_layer(index);
            (own.amount, own.noise_frequency) =
                (Some(amount(scene, whole)), Some(noise_frequency(scene, whole)));
        }
        own
    };
    let mut parameters = settings.parameters.clone();
    for Parameter { name, default, .. } in scene.parameters(settings) {
        if let Key::Parameter(name) = parameter(name).key {
            parameters.entry(name).or_insert(*default);
        }
    }
    Settings {
        further_layers: (1..settings.layer_count()).map(of_further_layer).collect(),
        parameters,
        amount: Some(amount(scene, settings)),
        exaggeration: true_amount(scene, settings).map(|true_amount| amount(scene, settings) / true_amount),
        size: settings.size.or(Some(scene.longest_side())),
        base: Some(scene.base_kind(settings)),
        material: Some(shading(scene, settings)),
        roughness,
        metalness,
        ramp: Some(ramp(scene, settings)),
        noise_frequency: Some(noise_frequency(scene, settings)),
        level: settings.level.or(Some(DEFAULT_LEVEL)),
        subdivide: splits,
        exposure: Some(exposure(scene, settings)),
        light: settings.light.or(Some(added_direction(scene, settings).into())),
        ao_radius: Some(ao_radius(scene, settings)),
        ao_samples: Some(ao_samples(settings)),
        ao_bias: Some(ao_bias(settings)),
        spin: settings.spin.or(Some(0.0)),
        divider: settings.divider.or(Some(super::DEFAULT_DIVIDER)),
        ..settings.clone().with_ao_strength(ao_strength(scene, settings))
    }
}
