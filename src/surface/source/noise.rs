//! Octaves of 3D simplex noise: the `noise` crate's, as `glsl/lib/simplex.glsl` computes it.

use glam::{DVec3, Vec3, dvec3};
use noise::core::simplex::simplex_3d;
use noise::permutationtable::NoiseHasher;

use super::{Estimator, Extents, LocalRelief, ReliefSource, Sample};
use crate::math::smoothstep;
use crate::surface::Site;

pub(crate) const MAX_OCTAVES: usize = 20;

/// Each octave's amplitude over the last one's. Under a half, so that fine detail gets gentler.
pub(crate) const GAIN: f64 = 0.43;

/// A bound on one octave's magnitude.
const PEAK: f64 = 0.82;
/// A bound on the length of its gradient, per cell.
const STEEPEST: f64 = 4.35;

/// Keeps the sum of any number of octaves in 0..1, so that adding octaves never rescales the others.
pub(crate) const FIRST_AMPLITUDE: f64 = 0.5 * (1.0 - GAIN) / PEAK;

/// An octave fades out as a sample's footprint grows from the first of these to the second, in cells.
pub(crate) const FADE: [f64; 2] = [0.25, 0.5];

/// A sum of the lattice coordinates, so that a shader can add a far-away cell's share as one integer.
#[derive(Clone, PartialEq)]
struct LatticeHash(u32);

impl LatticeHash {
    fn key(&self, cell: [i64; 3]) -> u32 {
        let terms = cell.into_iter().zip([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f]);
        terms.fold(self.0, |key, (coordinate, factor)| {
            key.wrapping_add((coordinate as u32).wrapping_mul(factor))
        })
    }
}

impl NoiseHasher for LatticeHash {
    /// Picks one of the first twelve gradients, which point at a cube's edges.
    fn hash(&self, cell: &[isize]) -> usize {
        let key = self.key([0, 1, 2].map(|axis| cell[axis] as i64));
        let mixed = (key ^ (key >> 15)).wrapping_mul(0x2c1b_3c6d);
        (((mixed >> 16) * 12) >> 16) as usize
    }
}

#[derive(Clone, PartialEq)]
struct Octave {
    frequency: f64,
    amplitude: f64,
    shift: DVec3,
    hash: LatticeHash,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Noise {
    pub frequency: f64,
    octaves: Vec<Octave>,
}

impl Noise {
    /// `drifted` is how many cells the octaves have slid past each other.
    pub fn new(frequency: f64, octaves: usize, seed: u32, drifted: f64) -> Self {
        let octave = |index: usize| {
            let turn = 2.4 * (index + 1) as f64;
            let heading = dvec3(turn.cos(), (1.7 * turn).sin(), turn.sin()).normalize();
            Octave {
                frequency: frequency * f64::from(1u32 << index),
                amplitude: FIRST_AMPLITUDE * GAIN.powi(index as i32),
                // Unshifted octaves would all be zero at the origin.
                shift: heading * (0.37 + drifted),
                hash: LatticeHash(
                    seed.wrapping_mul(0x9e37_79b9).wrapping_add((index as u32).wrapping_mul(0x85eb_ca6b)),
                ),
            }
        };
        Self { frequency, octaves: (0..octaves.min(MAX_OCTAVES)).map(octave).collect() }
    }

    /// Drops the finest octaves, as long as all they could add to the height is within `allowed`.
    /// Returns what they could add.
    pub fn truncate(&mut self, allowed: f64) -> f64 {
        let mut dropped = 0.0;
        while let Some(finest) = self.octaves.pop_if(|octave| dropped + PEAK * octave.amplitude <= allowed) {
            dropped += PEAK * finest.amplitude;
        }
        dropped
    }

    pub fn octave_count(&self) -> usize {
        self.octaves.len()
    }

    /// The height in 0..1, without the octaves that are too fine for `footprint`.
    pub fn height(&self, point: DVec3, footprint: f64) -> f64 {
        let contribution = |octave: &Octave| {
            let place = point * octave.frequency + octave.shift;
            let fade = 1.0 - smoothstep(FADE[0], FADE[1], footprint * octave.frequency);
            fade * octave.amplitude * simplex_3d(place.to_array().into(), &octave.hash).0
        };
        0.5 + self.shown_by(footprint).map(contribution).sum::<f64>()
    }

    /// For each octave, where `origin` lies in its lattice cell and that cell's hash key. With these,
    /// `f32` is enough for points near the origin at any frequency.
    pub fn anchors(&self, origin: DVec3) -> impl Iterator<Item = (Vec3, u32)> {
        self.octaves.iter().map(move |octave| {
            let place = origin * octave.frequency + octave.shift;
            let cell = (place + place.element_sum() / 3.0).floor();
            let within = place - (cell - cell.element_sum() / 6.0);
            (within.as_vec3(), octave.hash.key(cell.as_i64vec3().to_array()))
        })
    }

    /// How far the height can stray from a triangle with edges of this length. Each octave is taken at
    /// its very worst, but not all at one point.
    pub fn stray_bound(&self, length: f64) -> f64 {
        1.2 * self.stray(4.5, 2.0 * PEAK, length)
    }

    /// How far the height strays from such triangles in all but rare places.
    pub fn usual_stray(&self, length: f64) -> f64 {
        self.stray(1.6, PEAK, length)
    }

    /// An octave strays by its curvature times the square of the length in cells, up to `most`.
    fn stray(&self, curvature: f64, most: f64, length: f64) -> f64 {
        let (mut bend, mut sum) = (curvature * (length * self.frequency).powi(2), 0.0);
        for octave in &self.octaves {
            if bend >= most {
                // The finer ones fall off as a geometric series.
                return (sum + (octave.amplitude * most).powi(2) / (1.0 - GAIN * GAIN)).sqrt();
            }
            sum += (octave.amplitude * bend).powi(2);
            bend *= 4.0;
        }
        sum.sqrt()
    }

    /// A bound on the gradient's length.
    pub fn slope_bound(&self, footprint: f64) -> f64 {
        self.shown_by(footprint).map(|octave| STEEPEST * octave.amplitude * octave.frequency).sum()
    }

    fn shown_by(&self, footprint: f64) -> impl Iterator<Item = &Octave> {
        self.octaves.iter().take_while(move |octave| footprint * octave.frequency < FADE[1])
    }
}

impl ReliefSource for Noise {
    fn name(&self) -> &'static str {
        "noise"
    }

    fn sample(&self, site: &Site, footprint: f64) -> Sample {
        Sample::of_height(self.height(site.position, footprint))
    }

    /// Octaves all but never peak together, so the sum keeps well inside its bounds.
    fn extents(&self) -> Extents {
        Extents {
            usual: [0.22, 0.78],
            marched: [0.1, 0.9],
            bounds: [0.0, 1.0],
            sideways: 0.0,
            longest: f64::INFINITY,
        }
    }

    fn estimator(&self, scale: f64) -> Estimator<'_> {
        Box::new(move |around| LocalRelief {
            bends: std::array::from_fn(|halvings| {
                (scale * self.usual_stray(around.length / f64::from(1 << halvings))) as f32
            }),
            slope: scale * self.slope_bound(around.footprint),
            slack: scale * self.stray_bound(around.length.max(4.0 * around.footprint)),
            heights: [0.0, 1.0],
            is_mixed: false,
        })
    }

    fn simplify(&mut self, allowed: f64) -> f64 {
        self.truncate(allowed)
    }

    fn smooth_spacing(&self, allowed: f64, widest: f64) -> f64 {
        let mut spacing = widest;
        while self.usual_stray(spacing) > allowed {
            spacing *= 0.8;
        }
        spacing
    }

    fn texels_between(&self, _: &Site, _: &Site) -> f64 {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Seeded;

    /// The highest value that hill climbing finds from many seeded starts. Plain samples miss narrow peaks.
    fn highest(value: impl Fn(DVec3) -> f64) -> f64 {
        let mut seeded = Seeded::new();
        let mut starts: Vec<(f64, DVec3)> = (0..20_000)
            .map(|_| seeded.direction() * seeded.pick(0.0..50.0f64))
            .map(|point| (value(point), point))
            .collect();
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut climb = |(mut best, mut point): (f64, DVec3)| {
            for step in 0..200 {
                let next = point + seeded.direction() * 0.1 * 0.97f64.powi(step);
                if value(next) > best {
                    (best, point) = (value(next), next);
                }
            }
            best
        };
        starts[..40].iter().map(|&start| climb(start)).fold(f64::MIN, f64::max)
    }

    /// A bound must hold, and is of no use if it is far too high.
    #[track_caller]
    fn assert_bounds(bound: f64, found: f64, least_share: f64) {
        assert!((least_share * bound..=bound).contains(&found), "{found} against a bound of {bound}");
    }

    #[test]
    fn one_octave_stays_under_its_peak() {
        let noise = Noise::new(1.0, 1, 0, 0.0);
        assert_bounds(PEAK, highest(|point| (noise.height(point, 0.0) - 0.5).abs() / FIRST_AMPLITUDE), 0.8);
    }

    #[test]
    fn the_height_stays_between_0_and_1() {
        let noise = Noise::new(1.0, MAX_OCTAVES, 1, 0.3);
        assert_bounds(0.5, highest(|point| (noise.height(point, 0.0) - 0.5).abs()), 0.65);
        // Even if all octaves peaked at one point.
        assert!(noise.octaves.iter().map(|octave| PEAK * octave.amplitude).sum::<f64>() <= 0.5);
    }

    #[test]
    fn the_slope_stays_within_its_bound() {
        for (frequency, octaves, footprint) in [(1.0, 1, 0.0), (2.2, 3, 0.0), (0.5, 8, 0.0), (1.0, 8, 0.1)] {
            let noise = Noise::new(frequency, octaves, 2, 0.0);
            let slope = |point: DVec3| {
                let ahead = DVec3::AXES.map(|axis| noise.height(point + 1e-7 * axis, footprint));
                (DVec3::from(ahead) - noise.height(point, footprint)).length() / 1e-7
            };
            assert_bounds(noise.slope_bound(footprint), highest(slope), 0.4);
        }
    }

    #[test]
    fn the_height_strays_from_a_triangle_within_its_bound() {
        let mut seeded = Seeded::new();
        for octaves in [1, 3, 8] {
            for length in [0.01, 0.1, 0.3, 1.0, 4.0] {
                let noise = Noise::new(1.0, octaves, 3, 0.0);
                let (across, up) = seeded.direction().any_orthonormal_pair();
                // An equilateral triangle strays furthest: at its centre, or at the middle of an edge.
                let spokes = [up, 0.75f64.sqrt() * across - 0.5 * up, -(0.75f64.sqrt()) * across - 0.5 * up];
                let stray = |centre: DVec3| {
                    let corners = spokes.map(|spoke| centre + spoke * length / 3f64.sqrt());
                    let [a, b, c] = corners.map(|corner| noise.height(corner, 0.0));
                    let at_centre = noise.height(centre, 0.0) - (a + b + c) / 3.0;
                    let at_edge = noise.height(corners[0].midpoint(corners[1]), 0.0) - a.midpoint(b);
                    at_centre.abs().max(at_edge.abs())
                };
                assert_bounds(noise.stray_bound(length), highest(stray), 0.3);
            }
        }
    }

    #[test]
    fn truncating_changes_the_height_by_no_more_than_it_says() {
        let whole = Noise::new(1.0, 8, 4, 0.0);
        for (allowed, octaves) in [(1e-4, 8), (1e-3, 7), (0.02, 4), (0.3, 1), (0.5, 0)] {
            let mut cut = whole.clone();
            let dropped = cut.truncate(allowed);
            assert!(dropped <= allowed && cut.octave_count() == octaves, "{allowed}: {}", cut.octave_count());
            assert_bounds(
                dropped,
                highest(|point| (whole.height(point, 0.0) - cut.height(point, 0.0)).abs()),
                0.7,
            );
        }
    }
}
