//! What the panel needs to know of the scene in order to show a setting: whether the setting applies, which value the
//! program has chosen for it, and where its slider ends.

use std::ops::RangeInclusive;

use super::super::state::State;
use crate::formula::Parameter;
use crate::resolve::Medium;
use crate::resolve::{Applicability, Obstacle};
use crate::settings::{CommandName, Declaration, Key, Kind, Lod, SliderSpan, Technique};
use crate::surface::BaseSurface;
use crate::{Scene, Settings, resolve};

/// The slider of the amount reaches this many times the default, and at least this share of the object's radius.
const AMOUNT_HEADROOM: f64 = 4.0;
const MIN_AMOUNT_SPAN: f64 = 0.02;

pub(super) struct Situation<'a> {
    pub settings: &'a Settings,
    /// The same settings, with each automatic one replaced by the value that the program has chosen.
    pub chosen: Settings,
    /// What a row's reset button goes back to.
    pub defaults: Settings,
    scene: &'a Scene,
    applicability: Applicability<'a>,
}

impl<'a> Situation<'a> {
    pub fn new(state: &'a State, settings: &'a Settings) -> Self {
        let scene = &state.contents.scene;
        // The comparison may be switched off, or be the one that the window makes up when there is no `--compare`.
        let shown = Settings { compare: state.comparison(), ..settings.clone() };
        // With a timeline, the scenes are those of all its keys, and not of the values on screen.
        let compared =
            if shown.compare.is_some() && !shown.has_timeline() { &state.contents.compared[..] } else { &[] };
        // The default spin depends on the camera's path.
        let defaults = state.with_window_defaults(Settings {
            camera: settings.camera,
            keys: settings.keys.clone(),
            ..Settings::default()
        });
        Self {
            settings,
            chosen: with_chosen_values(state, settings),
            defaults: defaults.with_defaults(&[Key::camera]),
            scene,
            applicability: Applicability::new(CommandName::Window, scene, compared, &shown),
        }
    }

    /// Why a setting has no effect on what the window shows.
    pub fn obstacle(&self, declared: &Declaration) -> Option<Obstacle> {
        // Choosing a file often brings what it needs. A height map, for example, switches the relief to the texture.
        let is_unchosen_file =
            matches!(declared.kind, Kind::Path | Kind::Formula) && (declared.text)(self.settings).is_none();
        self.applicability.obstacle(declared.key).filter(|_| !is_unchosen_file)
    }

    /// The setting that decides the depth of the relief now. On a terrain of known scale it is the exaggeration.
    pub fn amount_setting(&self) -> Key {
        let has_true_scale = resolve::exaggeration(self.scene, self.settings).is_some();
        if has_true_scale && self.settings.amount.is_none() { Key::exaggeration } else { Key::amount }
    }

    /// The setting that decides how fine the triangles are now.
    pub fn detail_setting(&self) -> Key {
        match self.settings.lod {
            _ if self.settings.technique == Technique::Vertex => Key::subdivide,
            Lod::Screen => Key::edge_pixels,
            Lod::Distance => Key::detail,
            Lod::Fixed => Key::level,
        }
    }

    pub fn parameters(&self) -> Vec<&Parameter> {
        self.scene.parameters(self.settings)
    }

    /// The object's radius, in the units of the settings.
    pub fn radius(&self) -> f64 {
        self.scene.base.mesh().bounds.radius * resolve::size_factor(self.scene, self.settings)
    }

    pub fn slider_ends(&self, declared: &Declaration) -> RangeInclusive<f64> {
        let radius = self.radius();
        if let Key::Parameter(name) = declared.key {
            let [low, high] =
                self.parameters().iter().find(|own| own.name == name).map_or([0.0, 1.0], |own| own.slider);
            return low..=high;
        }
        match declared.usage.slider {
            SliderSpan::AllowedRange => declared.range.clone().unwrap_or(0.0..=f64::from(u32::MAX)),
            SliderSpan::Between(low, high) => low..=high,
            SliderSpan::Radii(low, high) => low * radius..=high * radius,
            SliderSpan::PerRadius(low, high) => low / radius..=high / radius,
            SliderSpan::Relief => {
                let layer = declared.key.layer().unwrap_or(0);
                let scene = self.scene.layer(layer).unwrap_or(self.scene);
                let usual = resolve::default_amount(scene, &self.settings.as_layer(layer));
                0.0..=f64::max(AMOUNT_HEADROOM * usual, MIN_AMOUNT_SPAN * radius)
            }
            SliderSpan::Elevations => {
                let [at_black, at_white] =
                    resolve::elevations(self.scene, self.settings).unwrap_or([0.0, 1.0]);
                at_black.min(at_white)..=at_black.max(at_white)
            }
        }
    }
}

fn with_chosen_values(state: &State, settings: &Settings) -> Settings {
    let mut chosen = Settings {
        layout: Some(Medium::Window.layout(settings)),
        samples: state.samples(),
        ..resolve::with_chosen_values(&state.contents.scene, settings)
    };
    state.rig().store(&mut chosen);
    chosen
}

#[cfg(test)]
mod tests {
    use super::super::super::tests::state;
    use super::*;
    use crate::settings::{DECLARATIONS, declaration};

    #[test]
    fn a_row_that_does_not_apply_says_what_it_needs() {
        for (flags, name, expected) in [
            ("", "seed", None),
            ("displace=texture", "seed", Some("--displace noise or both")),
            ("displace=texture", "blur", None),
            ("", "steps", Some("--technique occlusion, shell or auto")),
            ("technique=occlusion", "steps", None),
            ("compare=technique=smooth,occlusion", "steps", None),
            ("level=3", "edge-pixels", Some("--lod screen")),
            ("ao=off", "ao-radius", Some("an --ao method")),
            ("shape=plane", "solid", None),
            ("", "height", None),
        ] {
            let state = state(flags);
            let obstacle = Situation::new(&state, &state.settings).obstacle(declaration(name).unwrap());
            assert_eq!(
                obstacle.map(|obstacle| obstacle.to_string()).as_deref(),
                expected,
                "{name} with {flags}"
            );
        }
    }

    #[test]
    fn both_ends_of_every_slider_are_allowed() {
        let state = state("");
        let situation = Situation::new(&state, &state.settings);
        for declared in
            DECLARATIONS.iter().filter(|declared| matches!(declared.kind, Kind::Integer | Kind::Number))
        {
            for end in <[f64; 2]>::from(situation.slider_ends(declared).into_inner()) {
                Settings::default().set(&declared.name(), &end.to_string()).unwrap();
            }
        }
    }
}
