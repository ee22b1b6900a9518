//! What the declarations cannot say of a setting, since it depends on the scene: whether it has any effect,
//! what the program has chosen for it, and which values are worth a slider's travel.

use std::ops::RangeInclusive;

use super::super::state::State;
use crate::settings::{CameraPath, Declaration, Key, Layout, Technique};
use crate::surface::BaseSurface;
use crate::{Scene, Settings, resolve};

pub(super) struct Situation<'a> {
    pub settings: &'a Settings,
    /// The settings with what the program has chosen filled in.
    pub chosen: Settings,
    scene: &'a Scene,

    is_comparing: bool,
    /// The settings of each picture in the window.
    shown: Vec<Settings>,
}

impl<'a> Situation<'a> {
    pub fn new(state: &'a State, settings: &'a Settings) -> Self {
        let scene = &state.contents.scene;
        let [roughness, metalness] =
            scene.materials.list[0].factors(resolve::given_factors(settings)).map(|value| Some(value.into()));
        let dense = (settings.technique == Technique::Vertex).then(|| resolve::dense_splits(scene, settings));
        let mut chosen = Settings {
            amount: Some(resolve::amount(scene, settings)),
            exaggeration: resolve::true_amount(scene, settings)
                .map(|true_amount| resolve::amount(scene, settings) / true_amount),
            size: settings.size.or(Some(scene.longest_side())),
            base: Some(scene.base_kind(settings)),
            material: Some(resolve::shading(scene, settings)),
            roughness,
            metalness,
            ramp: Some(resolve::ramp(scene, settings)),
            noise_frequency: Some(resolve::noise_frequency(scene, settings)),
            level: settings.level.or(Some(resolve::DEFAULT_LEVEL)),
            subdivide: dense.or(settings.subdivide),
            exposure: Some(resolve::exposure(scene, settings)),
            light: settings.light.or(Some(resolve::lighting(scene, settings, 0.0).direction.into())),
            ao_radius: Some(resolve::ao_radius(scene, settings)),
            layout: settings.layout.or(Some(Layout::Wipe)),
            samples: state.samples(),
            ..settings.clone()
        };
        state.rig().store(&mut chosen);
        let is_comparing = state.request().settings.compare.is_some();
        let shown = is_comparing
            .then(|| settings.variants().ok())
            .flatten()
            .unwrap_or_else(|| vec![settings.clone()]);
        Self { settings, chosen, scene, is_comparing, shown }
    }

    /// Whether the setting has an effect on the picture, or on one of a comparison's.
    pub fn needs(&self, declared: &Declaration) -> bool {
        let settings = self.settings;
        match declared.key {
            // The window itself decides these.
            Key::time | Key::resolution | Key::ui | Key::gpu => false,
            // Where true scale is known, the exaggeration takes its place.
            Key::amount
                if settings.amount.is_none() && resolve::exaggeration(self.scene, settings).is_some() =>
            {
                false
            }
            Key::height_tiles => settings.height_tiles.is_some(),
            Key::light if settings.sun.is_some() => false,
            Key::backfaces => !self.scene.base.mesh().is_solid,
            Key::layout | Key::stats => self.is_comparing,
            Key::seconds => {
                settings.camera != CameraPath::Turntable || settings.layout == Some(Layout::Sequence)
            }
            key => self.shown.iter().any(|variant| resolve::lack(key, self.scene, variant).is_none()),
        }
    }

    pub fn radius(&self) -> f64 {
        self.scene.base.mesh().bounds.radius * resolve::size_factor(self.scene, self.settings)
    }

    /// A slider's ends. Other values can be typed.
    pub fn span(&self, declared: &Declaration) -> RangeInclusive<f64> {
        let in_radii = |low: f64, high: f64| low * self.radius()..=high * self.radius();
        match declared.key {
            Key::amount => {
                0.0..=f64::max(4.0 * resolve::default_amount(self.scene, self.settings), 0.02 * self.radius())
            }
            Key::size => 1.0..=300.0,
            Key::weld => in_radii(1e-6, 0.01),
            Key::map_rotation => -180.0..=180.0,
            Key::exaggeration => 0.1..=10.0,
            Key::sea_level if let Some([a, b]) = resolve::elevations(self.scene, self.settings) => {
                a.min(b)..=a.max(b)
            }
            Key::midlevel | Key::sea_level => 0.0..=1.0,
            Key::atmosphere => 0.0..=0.3 * self.radius(),
            Key::tile => 1.0..=64.0,
            Key::blur => 0.0..=16.0,
            Key::noise_frequency => 0.2 / self.radius()..=100.0 / self.radius(),
            Key::seed => 0.0..=50.0,
            Key::drift => 0.0..=1.0,
            Key::lod_distance => in_radii(0.1, 100.0),
            Key::subdivide => 0.0..=8.0,
            Key::edge_pixels => 2.0..=128.0,
            Key::detail => 4.0..=2000.0,
            Key::max_triangles => 1e3..=1e7,
            Key::exposure => -4.0..=4.0,
            Key::light_strength => 0.0..=4.0,
            Key::ao_radius => in_radii(0.01, 1.0),
            Key::rays => 16.0..=4096.0,
            Key::fov => 5.0..=120.0,
            Key::spin => -90.0..=90.0,
            Key::samples => 1.0..=16.0,
            Key::max_error => in_radii(1e-4, 0.1),
            Key::solid => in_radii(0.005, 0.5),
            Key::seconds => 1.0..=60.0,
            Key::fps => 10.0..=60.0,
            _ => declared.range.clone().unwrap_or(0.0..=100.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::tests::state;
    use super::*;
    use crate::settings::{DECLARATIONS, Kind, declaration};

    #[test]
    fn only_what_applies_is_shown() {
        for (flags, name, is_needed) in [
            ("", "seed", true),
            ("displace=texture", "seed", false),
            ("displace=texture", "blur", true),
            ("", "steps", false),
            ("technique=occlusion", "steps", true),
            ("compare=technique=smooth,occlusion", "steps", true),
            ("level=3", "edge-pixels", false),
            ("ao=off", "ao-radius", false),
            ("shape=plane", "solid", true),
        ] {
            let state = state(flags);
            let situation = Situation::new(&state, &state.settings);
            assert_eq!(situation.needs(declaration(name).unwrap()), is_needed, "{name} with {flags}");
        }
    }

    #[test]
    fn both_ends_of_every_slider_are_allowed() {
        let state = state("");
        let situation = Situation::new(&state, &state.settings);
        for declared in
            DECLARATIONS.iter().filter(|declared| matches!(declared.kind, Kind::Integer | Kind::Number))
        {
            for end in <[f64; 2]>::from(situation.span(declared).into_inner()) {
                Settings::default().set(&declared.name(), &end.to_string()).unwrap();
            }
        }
    }
}
