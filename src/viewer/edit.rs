//! How each key changes the settings.

use std::path::PathBuf;

use super::keys::Edit;
use crate::output::numbers::three_digits;
use crate::resolve::{self, DEFAULT_LEVEL};
use crate::settings::{Ao, Choice, Displace, Key, Lod, Shape, Technique};
use crate::surface::BaseSurface;
use crate::{Scene, Settings};

/// One press scales detail or relief by this much, so that four presses double it.
const STEP: f64 = 1.189_207_115_002_721;

const TRACED_HINT: &str = ", traced while the view rests";

/// Relief that grows from nothing starts at this share of the object's radius.
const FIRST_RELIEF: f64 = 0.01;

fn sources(texture: bool, noise: bool) -> Displace {
    match (texture, noise) {
        (true, true) => Displace::Both,
        (true, false) => Displace::Texture,
        (false, true) => Displace::Noise,
        (false, false) => Displace::None,
    }
}

/// A technique's name for people. By itself, "occlusion" would be taken for ambient occlusion.
pub(super) fn technique_in_words(technique: Technique) -> &'static str {
    if technique == Technique::Occlusion { "parallax occlusion" } else { technique.name() }
}

pub(super) fn on_or_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

/// The values that keys have switched off, kept so that the next press can bring them back.
#[derive(Clone, PartialEq)]
pub(super) struct SwitchedOff {
    /// The last method of ambient occlusion that was on.
    pub ao_method: Ao,
    /// The user's model, while a built-in shape is shown in its place.
    pub mesh: Option<PathBuf>,
}

impl Edit {
    /// Changes the settings, and returns a notice that gives the new value.
    pub fn apply(self, settings: &mut Settings, scene: &Scene, switched_off: &mut SwitchedOff) -> String {
        let ao_method = switched_off.ao_method;
        let amount = resolve::amount(scene, settings);
        let texture = settings.displace.has_texture();
        let noise = settings.displace.has_noise();
        match self {
            Self::ToggleTexture => {
                settings.displace = sources(!texture, noise);
                format!("Texture {}", on_or_off(!texture))
            }
            Self::ToggleNoise => {
                settings.displace = sources(texture, !noise);
                format!("Noise {}", on_or_off(!noise))
            }
            Self::ToggleAo => {
                settings.ao = if settings.ao == Ao::Off { ao_method } else { Ao::Off };
                format!("Ambient occlusion: {}", settings.ao.name())
            }
            Self::NextAo => {
                // The cycle skips `off`, which has a key of its own.
                settings.ao = if ao_method.next() == Ao::Off { Ao::Off.next() } else { ao_method.next() };
                let hint = if settings.ao == Ao::Reference { TRACED_HINT } else { "" };
                format!("Ambient occlusion: {}{hint}", settings.ao.name())
            }
            Self::NextLod => cycle("Level of detail", &mut settings.lod),
            Self::MoreDetail => scale_detail(settings, STEP),
            Self::LessDetail => scale_detail(settings, 1.0 / STEP),
            Self::MoreRelief | Self::LessRelief
                if settings.amount.is_none()
                    && let Some(true_amount) =
                        resolve::true_amount(scene, settings).filter(|&amount| amount > 0.0) =>
            {
                let factor = amount / true_amount * if self == Self::MoreRelief { STEP } else { 1.0 / STEP };
                format!(
                    "Exaggeration: {}",
                    three_digits(*settings.exaggeration.insert(within_range(Key::exaggeration, factor)))
                )
            }
            Self::MoreRelief if amount == 0.0 => set_amount(
                settings,
                FIRST_RELIEF * scene.base.mesh().bounds.radius * resolve::size_factor(scene, settings),
            ),
            Self::MoreRelief => set_amount(settings, amount * STEP),
            Self::LessRelief => set_amount(settings, amount / STEP),
            Self::ToggleWireframe => {
                settings.wireframe = !settings.wireframe;
                format!("Wireframe {}", on_or_off(settings.wireframe))
            }
            Self::ToggleCage if scene.base.mesh().curved.is_none() => {
                "Only a smooth base has a cage; see --base".into()
            }
            Self::ToggleCage => {
                settings.cage = !settings.cage;
                format!("Cage {}", on_or_off(settings.cage))
            }
            Self::NextTechnique => {
                settings.technique = settings.technique.next();
                let hint = if settings.technique == Technique::Reference { TRACED_HINT } else { "" };
                format!("Technique: {}{hint}", technique_in_words(settings.technique))
            }
            Self::NextView => cycle("View", &mut settings.view),
            Self::NextNormals => cycle("Normals", &mut settings.normals),
            Self::NextShape => next_shape(settings, &mut switched_off.mesh),
        }
    }
}

/// Steps to the next built-in shape. The user's model comes back after the last one.
fn next_shape(settings: &mut Settings, mesh_off: &mut Option<PathBuf>) -> String {
    let first = Shape::ALL[0];
    let next = settings.shape.next();
    if let Some(mesh) = settings.mesh.take() {
        *mesh_off = Some(mesh);
        settings.shape = first;
    } else {
        settings.mesh = mesh_off.take_if(|_| next == first);
        settings.shape = next;
    }
    format!("Shape: {}", if settings.mesh.is_some() { "the mesh" } else { settings.shape.name() })
}

fn cycle(title: &str, choice: &mut impl Choice) -> String {
    *choice = choice.next();
    format!("{title}: {}", choice.name())
}

fn scale_detail(settings: &mut Settings, factor: f64) -> String {
    if settings.lod == Lod::Screen {
        settings.edge_pixels = within_range(Key::edge_pixels, settings.edge_pixels / factor);
        return format!("Edges of {} pixels", three_digits(settings.edge_pixels));
    }
    if settings.lod == Lod::Distance {
        settings.detail = within_range(Key::detail, settings.detail * factor);
        return format!("Detail: {}", three_digits(settings.detail));
    }
    let scaled = f64::from(settings.level.unwrap_or(DEFAULT_LEVEL)) * factor;
    // Rounding away from the old level makes low levels move too.
    let level = within_range(Key::level, if factor > 1.0 { scaled.ceil() } else { scaled.floor() }) as u32;
    settings.set_whole_level(level);
    format!("Level: {level}")
}

fn set_amount(settings: &mut Settings, amount: f64) -> String {
    let amount = settings.amount.insert(within_range(Key::amount, amount));
    format!("Amount: {}", three_digits(*amount))
}

fn within_range(key: Key, value: f64) -> f64 {
    let range = key.declaration().range.as_ref();
    range.map_or(value, |range| value.clamp(*range.start(), *range.end()))
}
