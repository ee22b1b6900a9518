//! What the declarations cannot say of a setting, since it depends on the scene: whether it has any effect,
//! what the program has chosen for it, and which values are worth a slider's travel.

use std::ops::RangeInclusive;

use super::super::state::State;
use crate::scene::base::Form;
use crate::scene::light::Light;
use crate::scene::surface::Surface;
use crate::scene::technique::dense_splits;
use crate::settings::{Ao, CameraPath, Declaration, Layout, Lod, Shading, Technique, View};
use crate::{Scene, Settings};

pub(super) struct Situation<'a> {
    pub settings: &'a Settings,
    /// The settings with what the program has chosen filled in.
    pub chosen: Settings,
    scene: &'a Scene,
    surface: Surface<'a>,
    is_comparing: bool,
}

impl<'a> Situation<'a> {
    pub fn new(state: &'a State, settings: &'a Settings) -> Self {
        let (scene, surface) = (&state.contents.scene, state.surface());
        let [roughness, metalness] = scene.materials.list[0].finish(settings).map(|value| Some(value.into()));
        let dense = (settings.technique == Technique::Vertex).then(|| dense_splits(scene, settings));
        let mut chosen = Settings {
            amount: Some(surface.amount),
            material: Some(scene.shading(settings)),
            roughness,
            metalness,
            ramp: Some(scene.ramp(settings)),
            noise_frequency: settings.noise_frequency.or(Some(scene.default_noise_frequency())),
            level: settings.level.or(Some(super::super::edit::DEFAULT_LEVEL)),
            subdivide: dense.or(settings.subdivide),
            exposure: Some(scene.exposure(settings)),
            light: settings.light.or(Some(Light::new(scene, settings, 0.0).direction.into())),
            ao_radius: Some(scene.ao_radius(settings)),
            layout: settings.layout.or(Some(Layout::Wipe)),
            samples: state.samples(),
            ..settings.clone()
        };
        state.rig().store(&mut chosen);
        Self { settings, chosen, scene, surface, is_comparing: state.request().settings.compare.is_some() }
    }

    /// Whether the setting has an effect on the picture, or on one of a comparison's.
    pub fn needs(&self, declared: &Declaration) -> bool {
        let Self { settings, scene, surface, .. } = self;
        let is_compared = |name: &str| {
            self.is_comparing && settings.compare.as_ref().is_some_and(|compared| compared.setting == name)
        };
        let uses =
            |techniques: &[Technique]| techniques.contains(&settings.technique) || is_compared("technique");
        let any_source = is_compared("displace");
        let (has_map, has_noise) =
            (surface.map.is_some() || any_source, surface.noise.is_some() || any_source);
        let has_ao = settings.ao != Ao::Off || is_compared("ao");
        let shading = if is_compared("material") { Shading::Pbr } else { scene.shading(settings) };
        let has_patches = settings.technique != Technique::Vertex || is_compared("technique");
        let has_lod = |lod| has_patches && (settings.lod == lod || is_compared("lod"));
        match declared.field {
            // The window itself decides these.
            "time" | "resolution" | "ui" => false,
            "shape" => settings.mesh.is_none(),
            "amount" | "midlevel" => has_map || has_noise,
            "tile" | "mapping" => has_map || scene.materials.has_maps(),
            "invert" | "stretch" | "blur" => has_map,
            "normal_format" => !scene.materials.normals.is_empty(),
            "roughness" | "light" | "light_strength" | "shadows" => shading != Shading::Ambient,
            "metalness" => shading == Shading::Pbr,
            "ramp" => scene.materials.colors.is_empty(),
            "noise_frequency" | "noise_octaves" | "seed" | "drift" => has_noise,
            "steps" | "refine" => uses(&[Technique::Occlusion, Technique::Auto]),
            "lod_distance" => uses(&[Technique::Auto]),
            "lod" | "cull" => has_patches,
            "level" => has_lod(Lod::Fixed),
            "edge_pixels" => has_lod(Lod::Screen),
            "detail" => has_lod(Lod::Distance),
            "ao_radius" => has_ao,
            "ao_strength" => has_ao && settings.view == View::Lit,
            "ao_quality" => has_ao && settings.ao != Ao::Reference,
            "rays" => settings.ao == Ao::Reference || is_compared("ao"),
            "backfaces" => !scene.base.is_solid,
            "solid" => scene.base.form == Form::Plane,
            "layout" | "stats" => self.is_comparing,
            "seconds" => {
                settings.camera != CameraPath::Turntable || settings.layout == Some(Layout::Sequence)
            }
            _ => true,
        }
    }

    pub fn radius(&self) -> f64 {
        self.scene.base.bounds.radius
    }

    /// A slider's ends. Other values can be typed.
    pub fn span(&self, declared: &Declaration) -> RangeInclusive<f64> {
        let in_radii = |low: f64, high: f64| low * self.radius()..=high * self.radius();
        match declared.field {
            "amount" => 0.0..=4.0 * self.scene.default_amount(self.settings),
            "midlevel" => 0.0..=1.0,
            "tile" => 1.0..=64.0,
            "blur" => 0.0..=16.0,
            "noise_frequency" => 0.2 / self.radius()..=100.0 / self.radius(),
            "seed" => 0.0..=50.0,
            "drift" => 0.0..=1.0,
            "lod_distance" => in_radii(0.1, 100.0),
            "subdivide" => 0.0..=8.0,
            "edge_pixels" => 2.0..=128.0,
            "detail" => 4.0..=2000.0,
            "max_triangles" => 1e3..=1e7,
            "exposure" => -4.0..=4.0,
            "light_strength" => 0.0..=4.0,
            "ao_radius" => in_radii(0.01, 1.0),
            "rays" => 16.0..=4096.0,
            "fov" => 5.0..=120.0,
            "spin" => -90.0..=90.0,
            "samples" => 1.0..=16.0,
            "max_error" => in_radii(1e-4, 0.1),
            "solid" => in_radii(0.005, 0.5),
            "seconds" => 1.0..=60.0,
            "fps" => 10.0..=60.0,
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
