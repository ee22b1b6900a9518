//! Takes an environment's lamps out of it.
//!
//! Harmonics and prefiltered reflections cannot cast shadows, so the few places that give much of the light become
//! lights of their own. What a lamp gains, the remainder loses, so no energy is made or lost.

use std::f64::consts::{PI, SQRT_2};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::environment::{LUMINANCE, direction_at, solid_angle};
use super::harmonics::Harmonics;
use super::light::{LampPoint, Light};
use crate::asset::raster::Raster;

/// Each lamp costs a shadow map.
pub(crate) const MAX_LAMPS: usize = 4;
/// A lamp gets only the radiance above this many times the environment's mean.
const THRESHOLD: f64 = 2.0;
/// A lamp with less than this share of all the light is left in the remainder.
const LEAST_SHARE: f64 = 0.04;

/// The search works on this many points, which each stand for an equal share of the radiance above the threshold.
const POINTS: usize = 2048;
/// One of every so many points is tried as the middle of a lamp.
const POINTS_PER_SEED: usize = 16;
/// The number of points that describe a lamp's shape. It is a power of two.
const SHAPE_POINTS: usize = 64;

/// A lamp is looked for in cones of this half-angle, in radians.
const SEARCH_ANGLE: f64 = 0.3;
/// It then takes all that lies within this many of its radii, which brings in its corners and its glare.
const REACH_IN_RADII: f64 = 2.2;
/// The least and the most that this comes to, in radians.
const REACH: [f64; 2] = [0.12, 0.55];

#[derive(Debug)]
pub(crate) struct Lamps {
    /// The strongest first. Their colours are in the picture's own units.
    pub list: Vec<Light>,
    /// The picture without them.
    pub remainder: Raster<[f32; 3]>,
    pub harmonics: Harmonics,
}

/// A texel that is brighter than the threshold.
struct BrightTexel {
    index: usize,
    direction: DVec3,
    /// The share of its radiance that is above the threshold.
    excess: f64,
    /// That radiance times its solid angle.
    power: DVec3,
}

/// The directions that one lamp takes.
struct Cone {
    axis: DVec3,
    cosine: f64,
}

impl Cone {
    fn new(axis: DVec3, half_angle: f64) -> Self {
        Self { axis, cosine: half_angle.cos() }
    }

    fn holds(&self, direction: DVec3) -> bool {
        direction.dot(self.axis) >= self.cosine
    }
}

impl Lamps {
    /// Leaves a picture whole.
    pub fn none(radiance: &Raster<[f32; 3]>) -> Self {
        Self { list: Vec::new(), remainder: radiance.clone(), harmonics: Harmonics::project(radiance) }
    }

    pub fn take_from(radiance: &Raster<[f32; 3]>) -> Self {
        let luminance_of_row = |(y, row): (usize, &[[f32; 3]])| {
            let sum: DVec3 = row.iter().map(|&texel| Vec3::from(texel).as_dvec3()).sum();
            sum.dot(LUMINANCE) * solid_angle(y, radiance.size())
        };
        let all_light: f64 = radiance.texels.chunks(radiance.width).enumerate().map(luminance_of_row).sum();
        let mut bright = bright_texels(radiance, THRESHOLD * all_light / (4.0 * PI));
        let mut remainder = radiance.clone();
        let mut list = Vec::new();
        while list.len() < MAX_LAMPS && !bright.is_empty() {
            let cone = brightest_cone(&equal_shares(&bright, POINTS));
            let taken: Vec<_> = bright.extract_if(.., |texel| cone.holds(texel.direction)).collect();
            let power: DVec3 = taken.iter().map(|texel| texel.power).sum();
            if power.dot(LUMINANCE) <= LEAST_SHARE * all_light {
                break;
            }
            for BrightTexel { index, excess, .. } in &taken {
                remainder.texels[*index] = radiance.texels[*index].map(|part| part * (1.0 - excess) as f32);
            }
            let texel_radius = 0.5 * PI / radiance.height as f64;
            list.push(Light::lamp(power / PI, shape_of(equal_shares(&taken, POINTS)), texel_radius));
        }
        list.sort_by(|a, b| b.color.dot(LUMINANCE).total_cmp(&a.color.dot(LUMINANCE)));
        Self { list, harmonics: Harmonics::project(&remainder), remainder }
    }
}

fn bright_texels(radiance: &Raster<[f32; 3]>, threshold: f64) -> Vec<BrightTexel> {
    let size = radiance.size();
    let if_bright = |(index, &texel): (usize, &[f32; 3])| {
        let color = Vec3::from(texel).as_dvec3();
        let luminance = color.dot(LUMINANCE);
        (luminance > threshold).then(|| {
            let [x, y] = [index % size[0], index / size[0]];
            let excess = 1.0 - threshold / luminance;
            let power = color * (excess * solid_angle(y, size));
            BrightTexel { index, direction: direction_at([x, y], size), excess, power }
        })
    };
    radiance.texels.par_iter().enumerate().filter_map(if_bright).collect()
}

/// Picks `count` points, each texel as often as its power deserves.
fn equal_shares(texels: &[BrightTexel], count: usize) -> Vec<LampPoint> {
    let luminance = |texel: &BrightTexel| texel.power.dot(LUMINANCE);
    let total: f64 = texels.iter().map(luminance).sum();
    let mut points = Vec::with_capacity(count);
    let mut so_far = 0.0;
    for texel in texels {
        so_far += luminance(texel);
        let point = LampPoint { direction: texel.direction, tint: texel.power / luminance(texel) };
        points.resize((so_far / total * count as f64).round() as usize, point);
    }
    points
}

/// The cone round the lamp that has the most points.
fn brightest_cone(points: &[LampPoint]) -> Cone {
    let within = |cone: Cone| points.iter().copied().filter(move |point| cone.holds(point.direction));
    let seeds = points.iter().step_by(POINTS_PER_SEED).map(|point| point.direction);
    let seed = seeds.max_by_key(|&seed| within(Cone::new(seed, SEARCH_ANGLE)).count());
    let mut axis = seed.expect("there is a bright texel");
    let mut reach = SEARCH_ANGLE;
    // Mean shift: the cone moves to the middle of what it holds, and fits its size to that.
    for _ in 0..4 {
        let held: Vec<LampPoint> = within(Cone::new(axis, reach)).collect();
        axis = held.iter().map(|point| point.direction).sum::<DVec3>().normalize_or(axis);
        reach = (REACH_IN_RADII * disc_radius(&held, axis)).clamp(REACH[0], REACH[1]);
    }
    Cone::new(axis, reach)
}

/// The angular radius of an even disc that has half its points as near to its axis as these are. Unlike a mean, the
/// median is not swayed by the glare round a sun.
pub(super) fn disc_radius(points: &[LampPoint], axis: DVec3) -> f64 {
    let mut angles: Vec<f64> = points.iter().map(|point| point.direction.angle_between(axis)).collect();
    angles.sort_by(f64::total_cmp);
    angles.get(angles.len() / 2).map_or(0.0, |median| SQRT_2 * median)
}

/// Sums points up as [`SHAPE_POINTS`] of them, in an order in which any run is a compact part of the lamp.
fn shape_of(mut points: Vec<LampPoint>) -> Vec<LampPoint> {
    // Median cut: each part is sorted along its longest axis, so that its halves are the parts of the next round.
    for halvings in 0..SHAPE_POINTS.ilog2() {
        for part in points.chunks_mut(POINTS >> halvings) {
            let middle = LampPoint::mean(part).direction;
            let axis =
                part.iter().map(|point| (point.direction - middle).abs()).sum::<DVec3>().max_position();
            part.sort_by(|a, b| a.direction[axis].total_cmp(&b.direction[axis]));
        }
    }
    points.chunks(POINTS / SHAPE_POINTS).map(LampPoint::mean).collect()
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    const SIZE: [usize; 2] = [512, 256];

    /// A dim sky with discs on it. Each has a direction, an angular radius and a radiance.
    fn sky_with(discs: &[(DVec3, f64, Vec3)]) -> Raster<[f32; 3]> {
        Raster::from_fn(SIZE[0], SIZE[1], |x, y| {
            let disc = discs
                .iter()
                .find(|(axis, radius, _)| axis.angle_between(direction_at([x, y], SIZE)) < *radius);
            disc.map_or([0.1; 3], |disc| disc.2.into())
        })
    }

    #[test]
    fn each_lamp_is_found_with_its_direction_its_size_and_its_colour_and_no_energy_is_lost() {
        // The first lies across the picture's left and right border, and the last round a pole.
        let discs = [
            (dvec3(0.0, 0.3, 1.0), 0.04, Vec3::new(2000.0, 1500.0, 500.0)),
            (dvec3(1.0, -0.2, -0.4), 0.3, Vec3::new(10.0, 15.0, 30.0)),
            (DVec3::Y, 0.15, Vec3::splat(30.0)),
        ];
        let sky = sky_with(&discs);
        let lamps = Lamps::take_from(&sky);
        assert_eq!(lamps.list.len(), 3);
        for (lamp, (axis, radius, color)) in lamps.list.iter().zip(discs) {
            assert!(lamp.direction.angle_between(axis) < 0.01, "{}", lamp.direction);
            assert!((lamp.spread.atan() / radius - 1.0).abs() < 0.15, "{} for {radius}", lamp.spread);
            assert!(lamp.color.angle_between(color.into()) < 1e-3);
        }
        // A light's colour is its irradiance over π, and so adds a quarter of itself to the mean radiance.
        let in_lamps: DVec3 = lamps.list.iter().map(|lamp| lamp.color / 4.0).sum();
        let share = (in_lamps + lamps.harmonics.mean_radiance()) / Harmonics::project(&sky).mean_radiance();
        assert!(share.abs_diff_eq(DVec3::ONE, 1e-5), "{share}");
    }

    #[test]
    fn an_even_or_a_black_sky_has_no_lamp() {
        for sky in [sky_with(&[]), Raster::from_fn(8, 4, |_, _| [0.0; 3])] {
            let lamps = Lamps::take_from(&sky);
            assert!(lamps.list.is_empty() && lamps.remainder == sky);
        }
    }
}
