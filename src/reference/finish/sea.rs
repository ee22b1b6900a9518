//! Flat water over the ground that lies below it: the twin of `glsl/gbuffer/sea.glsl`, which explains it.

use glam::{DVec3, dvec3};

use super::{Finish, Finisher, Spot};
use crate::math::smoothstep;
use crate::surface::source::noise::simplex;

impl Finisher {
    pub(super) fn under_water(&self, spot: Spot, ground: Finish) -> Finish {
        let displacement = &self.surface.displacement;
        if !displacement.has_sea() {
            return ground;
        }
        let height = self.height(spot);
        let [low, high] = displacement.usual_heights();
        let depth = (displacement.sea - displacement.ground_offset(height))
            / (displacement.amount * (high - low)).abs();
        if depth < 0.0 {
            return ground;
        }
        let depth = if self.height_gradient(spot, height) == DVec3::ZERO { depth.max(0.08) } else { depth };
        let scattered = dvec3(0.002, 0.014, 0.05).lerp(dvec3(0.004, 0.075, 0.13), (-9.0 * depth).exp());
        let clarity = (-depth * dvec3(260.0, 70.0, 55.0)).exp();
        let water = scattered + (ground.color * dvec3(0.45, 0.72, 0.75) - scattered) * clarity;
        Finish {
            color: water.lerp(ground.color, ground.overlaid),
            roughness: 0.34 + 0.06 * simplex(11.0 * self.place(spot), 9),
            metalness: 0.0,
            slope: self.ripples(spot),
            ..ground
        }
    }

    fn ripples(&self, Spot { frame, footprint }: Spot) -> DVec3 {
        let centre = self.surface.mesh().bounds.centre;
        let octave = |octave: i32| {
            let frequency = 240.0 / self.radius * 3.3_f64.powi(octave);
            let fade = 1.0 - smoothstep(0.15, 0.4, footprint * frequency);
            let height =
                |position: DVec3| simplex((position - centre) * frequency, octave as u32) / frequency;
            (fade > 0.0).then(|| {
                fade * frame.gradient_of(height(frame.point.position), |point| height(point.position))
            })
        };
        0.009 * (0..4).map_while(octave).sum::<DVec3>()
    }
}
