//! Resolves ambient occlusion, and the probe that shows its samples.

use super::traced::trace;
use super::{Occlusion, ProbedPass, Rasterisation, shading, size_factor};
use crate::settings::{Ao, AoQuality, CLASSIC_AO_STRENGTH, Shading, Technique, View};
use crate::surface::{BaseSurface, Surface};
use crate::{Scene, Settings};

pub(super) fn is_screen_space(method: Ao) -> bool {
    matches!(method, Ao::Ssao | Ao::Gtao | Ao::Hemisphere)
}

/// The method whose result the view shows.
pub(super) fn shown_method(settings: &Settings) -> Ao {
    match settings.view {
        View::Ao if settings.technique == Technique::Reference => Ao::Reference,
        View::Lit | View::Ao => settings.ao,
        _ => Ao::Off,
    }
}

/// The radius of the ambient occlusion, in the units of the settings.
pub(crate) fn ao_radius(scene: &Scene, settings: &Settings) -> f64 {
    let share = scene.base.defaults().ao_radius_share;
    settings.ao_radius.unwrap_or(share * scene.base.mesh().bounds.radius * size_factor(scene, settings))
}

pub(super) fn view_space_ao_radius(surface: &Surface, scene: &Scene, settings: &Settings) -> f64 {
    ao_radius(scene, settings) / size_factor(scene, settings) * surface.mean_scale()
}

pub(super) fn ao_strength(scene: &Scene, settings: &Settings) -> f64 {
    let is_physical = shading(scene, settings) == Shading::Pbr;
    settings.given_ao_strength().unwrap_or(if is_physical { 1.0 } else { CLASSIC_AO_STRENGTH })
}

pub(super) fn ao_samples(settings: &Settings) -> u32 {
    let [low, medium, high] = match settings.ao {
        Ao::Gtao => [12, 40, 256],
        Ao::Hemisphere => [8, 16, 64],
        _ => [8, 18, 50],
    };
    settings.ao_samples.unwrap_or(match settings.ao_quality {
        AoQuality::Low => low,
        AoQuality::Medium => medium,
        AoQuality::High => high,
    })
}

pub(super) fn ao_bias(settings: &Settings) -> f64 {
    settings.ao_bias.unwrap_or(match settings.ao {
        Ao::Gtao => 0.035,
        _ => 0.02,
    })
}

pub(super) fn occlusion(camera: &Rasterisation, scene: &Scene, settings: &Settings) -> Occlusion {
    let shown = shown_method(settings);
    let is_traced = shown == Ao::Reference;
    Occlusion {
        method: if is_traced { Ao::Ssao } else { shown },
        traced: is_traced.then(|| trace(&camera.surface, camera.viewpoint, scene, settings)),
        quality: settings.ao_quality,
        samples: ao_samples(settings),
        bias: ao_bias(settings),
        blur: settings.ao_blur,
        radius: view_space_ao_radius(&camera.surface, scene, settings),
        strength: ao_strength(scene, settings),
    }
}

/// What `--probe` shows with this technique.
pub(super) fn probed_pass(technique: Technique, settings: &Settings) -> Option<ProbedPass> {
    match technique {
        _ if settings.technique == Technique::Reference => None,
        Technique::Shell | Technique::Occlusion | Technique::Parallax => Some(ProbedPass::Ray),
        _ => is_screen_space(shown_method(settings)).then_some(ProbedPass::Occlusion),
    }
}
