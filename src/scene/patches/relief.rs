//! How high, steep and bent the surface is around an edge.
//!
//! "Around" is the disc that has the edge as its diameter. A triangle's three discs cover it.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3, dvec2};

use super::detail::Filter;
use super::edge::Corner;
use crate::scene::base::Form;
use crate::scene::height_map::floor;
use crate::scene::mapped::{MappedHeight, triplanar_views};
use crate::scene::roughness::{HALVINGS, Profile};
use crate::scene::surface::Surface;
use crate::settings::Mapping;

/// How far the surface strays from the edge's triangles at levels 1, 2, 4 and so on.
pub(super) type Bends = [f32; HALVINGS];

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
        Filter { footprint, moved_share }: Filter,
    ) -> (Self, Bends) {
        let scale = surface.amount.abs() * surface.source_share();
        let (mut bends, mut slope, mut slack, mut mapped) = ([0.0; HALVINGS], 0.0, 0.0, [0.0; 2]);
        let mut is_mixed = false;
        if let Some(map) = &surface.map {
            let MapRegion { profile, texel_density, step } =
                map_region(surface, map, a, b, 0.52 * length + 3.0 * footprint);
            let gain = scale * map.gain.abs();
            bends = profile
                .errors((length * texel_density) as f32)
                .map(|error| gain as f32 * (step as f32 + error));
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
            for (halvings, bend) in bends.iter_mut().enumerate() {
                *bend += (scale * noise.usual_stray(length / f64::from(1 << halvings))) as f32;
            }
            slope += scale * noise.slope_bound(footprint);
            slack += scale * noise.stray_bound(length.max(4.0 * footprint));
        }
        let limits = surface.offsets(surface.mix_ranges(mapped, [0.0, 1.0]));
        let ends = [a.offset.min(b.offset), a.offset.max(b.offset)];

        // Even at one height the surface curves where the direction turns.
        let radius = ends[0].abs().max(ends[1].abs()) + f64::from(surface.base.form == Form::Sphere);
        let sag = (radius * a.up.distance_squared(b.up) / 6.0) as f32;
        for (halvings, bend) in bends.iter_mut().enumerate() {
            *bend = *bend * moved_share as f32 + sag / (1 << (2 * halvings)) as f32;
        }
        (Self { ends, slack, limits, slope, is_mixed }, bends)
    }
}

/// [`sphere_uv`](crate::scene::mapped::sphere_uv) to a fraction of a texel, and much quicker.
fn rough_sphere_uv(direction: DVec3) -> DVec2 {
    let ring = (direction.x * direction.x + direction.z * direction.z).sqrt();
    let (across, along) = (dvec2(direction.x, ring), dvec2(direction.z, direction.y));
    let t =
        across.abs().min(along.abs()) / across.abs().max(along.abs()).max(DVec2::splat(f64::MIN_POSITIVE));
    // A minimax polynomial for the arctangent on 0..1.
    let series = [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let angles = t * series.iter().fold(DVec2::splat(0.020_835_1), |sum, &term| sum * (t * t) + term);
    let angles = DVec2::select(across.abs().cmpgt(along.abs()), FRAC_PI_2 - angles, angles);
    let angles = DVec2::select(along.cmplt(DVec2::ZERO), PI - angles, angles);
    dvec2(0.5 + angles.x.copysign(direction.x) / TAU, angles.y / PI)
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
            if floor(centre[axis] - reach[axis]) < floor(centre[axis] + reach[axis]) {
                step = step.max(roughness.border_steps[axis].into());
            }
        }
        roughness.around(centre, reach, projection.repeat)
    };
    let (profile, texel_density) = match projection.mapping {
        Mapping::Sphere => {
            let centred = (a.site.position + b.site.position) * 0.5 - surface.base.bounds.centre;
            let per_length =
                if surface.base.form == Form::Sphere { 1.0 } else { centred.length_recip().min(f64::MAX) };
            let (uv, angle) = (rough_sphere_uv(centred), reach * per_length);
            // Meridians crowd toward the poles.
            let from_pole = (PI * uv.y.min(1.0 - uv.y) - angle).max(0.0);
            let ring = f64::from((from_pole as f32).sin());
            let mut profile = around(uv, dvec2(angle / (TAU * ring.max(0.2)), angle / PI));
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
            let texels_per_angle =
                ((size * projection.tile).element_product() / (TAU * PI * ring.max(0.4))).sqrt();
            (profile, texels_per_angle * per_length)
        }
        Mapping::Triplanar => {
            let middle = surface.midpoint(&a.site, &b.site);
            let centred = middle.position - surface.base.bounds.centre;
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
            (around((a.site.uv + b.site.uv) * 0.5, texels * reach / size), texels * projection.tile.x)
        }
    };
    MapRegion { profile, texel_density, step }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::mapped::sphere_uv;
    use crate::testing::Seeded;

    #[test]
    fn rough_uvs_are_within_a_quarter_texel_of_the_largest_map() {
        let mut seeded = Seeded::new();
        let on_axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, DVec3::ZERO - axis]);
        for direction in on_axes.chain((0..2000).map(|_| seeded.direction())) {
            let error = (rough_sphere_uv(direction) - sphere_uv(direction)).abs().max_element();
            assert!(error < 0.25 / 65536.0, "{direction}: {error}");
        }
    }
}
