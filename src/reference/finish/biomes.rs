//! The colour of land by its height, its slope and its latitude: the twin of `glsl/gbuffer/biomes.glsl`, which explains
//! it.

use glam::{DVec3, dvec3};

use super::{Finisher, Spot};
use crate::asset::color::linear_from_srgb;
use crate::math::smoothstep;
use crate::surface::BaseSurface;
use crate::surface::source::noise::simplex;

fn patchiness(place: DVec3, footprint: f64) -> f64 {
    let octave = |octave: i32| {
        let frequency = 9.0 * 4.7_f64.powi(octave);
        let fade = 1.0 - smoothstep(0.2, 0.5, footprint * frequency);
        (fade > 0.0).then(|| 0.6 * 0.7_f64.powi(octave) * fade * simplex(place * frequency, octave as u32))
    };
    (0..5).map_while(octave).sum()
}

impl Finisher {
    pub(super) fn biome_color(&self, spot: Spot, own_height: f64) -> DVec3 {
        let displacement = &self.surface.displacement;
        let [low, high] = displacement.usual_offsets();
        let height = (displacement.ground_offset(own_height) - low) / (high - low).max(1e-20);
        let slope = displacement.amount.abs() * self.height_gradient(spot, own_height).length();
        let place = self.place(spot);
        let patches = patchiness(place, spot.footprint / self.radius);
        let region = simplex(2.1 * place, 7);
        let is_planet = self.surface.base.planet_radius().is_some();
        let latitude = if is_planet { spot.frame.point.direction.y.abs() } else { 0.6 };
        let cold = 0.78 * height + 0.95 * latitude.powi(5) + 0.07 * patches + 0.06 * region;
        let dry =
            0.55 * (-((latitude - 0.33) / 0.2).powi(2)).exp() + 0.6 * region + 0.3 * patches + 0.2 * height;

        let land = dvec3(0.13, 0.27, 0.12)
            .lerp(dvec3(0.23, 0.36, 0.15), smoothstep(-0.25, 0.25, patches))
            .lerp(dvec3(0.46, 0.49, 0.24), smoothstep(0.05, 0.4, dry))
            .lerp(dvec3(0.78, 0.63, 0.4), smoothstep(0.45, 0.75, dry))
            .lerp(dvec3(0.42, 0.41, 0.29), smoothstep(0.3, 0.55, cold));
        let rock = dvec3(0.33, 0.3, 0.29).lerp(dvec3(0.53, 0.46, 0.4), (0.5 + patches).clamp(0.0, 1.0));
        let color = dvec3(0.84, 0.77, 0.6)
            .lerp(land, smoothstep(0.0, 0.01, height + 0.02 * patches + 0.012 * region))
            .lerp(rock, smoothstep(0.75, 1.05, slope + 0.9 * height))
            .lerp(dvec3(0.93, 0.95, 0.98), smoothstep(0.58, 0.72, cold - 0.14 * slope));
        color.as_vec3().map(linear_from_srgb).as_dvec3()
    }
}
