//! How high, steep and bent the surface is around an edge.
//!
//! "Around" is the disc that has the edge as its diameter. A triangle's three discs cover it.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, dvec2};

use super::Corner;
use crate::scene::base::Form;
use crate::scene::mapped::{MappedHeight, sphere_uv, triplanar_views};
use crate::scene::roughness::Profile;
use crate::scene::surface::Surface;
use crate::settings::Mapping;

/// How far the surface strays from the edge's triangles at levels 1, 2, 4 and so on.
pub(super) type Bends = [f64; 6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Relief {
    /// The offsets at the edge's ends.
    pub ends: [f64; 2],
    /// How much further the surface may go between them.
    pub slack: f64,
    /// Bounds on the offset that hold however much slack there is.
    pub limits: [f64; 2],
    /// A bound on the offset's gradient.
    pub slope: f64,
    /// Whether some of it is flat and some rough.
    pub is_mixed: bool,
}

/// The part of the map that lies around an edge.
struct MapRegion {
    profile: Profile,
    texel_density: f64,
    /// The step in height that may lie anywhere in it, beyond what the profile knows.
    step: f64,
}

impl Relief {
    /// Bounds on the offset, with a share of the slack.
    pub fn offsets(&self, slack_share: f64) -> [f64; 2] {
        let slack = self.slack * slack_share;
        [(self.ends[0] - slack).max(self.limits[0]), (self.ends[1] + slack).min(self.limits[1])]
    }

    pub fn everywhere(surface: &Surface) -> Self {
        let is_flat = surface.amount == 0.0 || (surface.map.is_none() && surface.noise.is_none());
        Self {
            ends: surface.offset_bounds(),
            limits: surface.offset_bounds(),
            slack: 0.0,
            is_mixed: false,
            slope: if is_flat { 0.0 } else { f64::INFINITY },
        }
    }

    pub fn around(
        surface: &Surface,
        a: &Corner,
        b: &Corner,
        length: f64,
        footprint: f64,
        moved_share: f64,
    ) -> (Self, Bends) {
        let scale = surface.amount.abs() * surface.source_share();
        let spacings: Bends = std::array::from_fn(|halvings| length / f64::from(1 << halvings));
        let (mut bends, mut slope, mut slack, mut mapped) = ([0.0; 6], 0.0, 0.0, [0.0; 2]);
        let mut is_mixed = false;
        if let Some(map) = &surface.map {
            let MapRegion { profile, texel_density, step } =
                map_region(surface, map, a, b, 0.52 * length + 3.0 * footprint);
            let (gain, log_texels) = (scale * map.gain.abs(), (length * texel_density).log2());
            bends =
                std::array::from_fn(|halvings| gain * (step + profile.error(log_texels - halvings as f64)));
            slope = if step > 0.0 {
                f64::INFINITY
            } else {
                gain * 2.0 * f64::from(profile.steepest) * texel_density
            };
            is_mixed = profile.is_mixed() && surface.noise.is_none();
            slack = slope * (0.6 * length + 4.0 * footprint);
            mapped = if step > 0.0 {
                map.bounds()
            } else {
                map.curve_bounds([profile.low, profile.high], profile.steepest)
            };
        }
        if let Some(noise) = &surface.noise {
            bends
                .iter_mut()
                .zip(spacings)
                .for_each(|(bend, spacing)| *bend += scale * noise.usual_stray(spacing));
            slope += scale * noise.slope_bound(footprint);
            slack += scale * noise.stray_bound(length.max(4.0 * footprint));
        }
        let limits = surface.offsets(surface.mix_ranges(mapped, [0.0, 1.0]));
        let ends = [a.offset.min(b.offset), a.offset.max(b.offset)];

        // Even at one height the surface curves where the direction turns.
        let turn = a.site.direction.normalize_or_zero().distance(b.site.direction.normalize_or_zero());
        let radius = ends[0].abs().max(ends[1].abs()) + f64::from(surface.base.form == Form::Sphere);
        for (halvings, bend) in bends.iter_mut().enumerate() {
            *bend = *bend * moved_share + radius * (turn / f64::from(1 << halvings)).powi(2) / 6.0;
        }
        (Self { ends, slack, limits, slope, is_mixed }, bends)
    }
}

fn map_region(surface: &Surface, map: &MappedHeight, a: &Corner, b: &Corner, reach: f64) -> MapRegion {
    let (roughness, projection) = (map.map.roughness(), map.projection);
    let everywhere = roughness.everywhere();
    if (a.on_seam || b.on_seam) && map.has_seams() {
        // The two sides see different parts of the map, and must still agree.
        let [low, high] = map.texel_range();
        return MapRegion { profile: everywhere, texel_density: 0.0, step: (high - low) / map.gain.abs() };
    }
    let size = DVec2::from(map.map.size().map(|side| side as f64));
    let mut step = 0.0f64;
    let mut around = |uv: DVec2, reach: DVec2| {
        let (centre, reach) = (uv * projection.tile, reach * projection.tile + 1.0 / size);
        for axis in (0..2).filter(|&axis| projection.repeat[axis]) {
            if (centre[axis] - centre[axis].round()).abs() <= reach[axis] {
                step = step.max(roughness.border_steps[axis].into());
            }
        }
        roughness.around(centre, reach, projection.repeat)
    };
    let middle = surface.midpoint(&a.site, &b.site);
    let centred = middle.position - surface.base.bounds.centre;
    let (profile, texel_density) = match projection.mapping {
        Mapping::Sphere => {
            let (uv, angle) = (sphere_uv(centred), reach / centred.length().max(f64::MIN_POSITIVE));
            // Meridians crowd toward the poles.
            let from_pole = (PI * uv.y.min(1.0 - uv.y) - angle).max(0.0);
            let mut profile = around(uv, dvec2(angle / TAU / from_pole.sin().max(0.2), angle / PI));
            if from_pole < 0.2 {
                let rings = roughness.band(
                    uv.y * projection.tile.y,
                    angle / PI * projection.tile.y,
                    projection.repeat[1],
                );
                profile = profile.union(&rings);
                let (pole, _) = map.pole_caps()[usize::from(uv.y > 0.5)];
                (profile.low, profile.high) = (profile.low.min(pole as f32), profile.high.max(pole as f32));
            }
            let per_angle = size * projection.tile / dvec2(TAU * from_pole.sin().max(0.4), PI);
            (profile, per_angle.element_product().sqrt() * angle / reach)
        }
        Mapping::Triplanar => {
            let turn = a.site.direction.distance(b.site.direction);
            let facing = middle.direction.normalize_or_zero().abs() + 2.0 * turn;
            let views = triplanar_views(centred, middle.direction, projection.tile)
                .into_iter()
                .zip(facing.to_array());
            let used = views.filter(|(_, facing)| *facing > 0.4);
            let profiles = used.map(|((place, _), _)| around(place, DVec2::splat(reach)));
            (
                profiles.reduce(|all, profile| all.union(&profile)).unwrap_or(everywhere),
                map.texel_density(0.0),
            )
        }
        _ => {
            let length = a.site.position.distance(b.site.position).max(f64::MIN_POSITIVE);
            let texels = ((b.site.uv - a.site.uv) * size).length() / length;
            (around(middle.uv, texels * reach / size), texels * projection.tile.x)
        }
    };
    MapRegion { profile, texel_density, step }
}
