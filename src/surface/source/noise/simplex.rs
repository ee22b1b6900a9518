//! One octave of 3D simplex noise: the twin of `glsl/lib/simplex.glsl`.
//!
//! The `noise` crate defines it, given our hash of the lattice, and computes it in `f64`. Exports need many millions of
//! samples, so there is also a form of the same function in `f32` and without branches, which compiles to vector
//! instructions. Every instruction set gives the same bits.

use glam::{DVec3, Vec3};
use noise::core::simplex::simplex_3d;
use noise::permutationtable::NoiseHasher;

/// The factors that skew space onto the lattice of simplices, and back.
const SKEW: f64 = 1.0 / 3.0;
const UNSKEW: f64 = 1.0 / 6.0;
/// Adding this rounds an `f32` to a whole number, which its low bits then hold. It is 1.5 × 2²³.
const ROUNDER: f32 = 12_582_912.0;

/// A position as a lattice cell and a small offset, which `f32` can hold however far out the cell lies.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Anchor {
    pub in_cell: Vec3,
    /// The cell's hash key.
    pub key: u32,
}

/// Hashes lattice cells. The key is a weighted sum of a cell's coordinates and a seed, so that a shader can add the
/// share of a far-away cell as one integer.
#[derive(Clone, PartialEq)]
pub(super) struct Lattice {
    pub seed: u32,
}

impl Lattice {
    const FACTORS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

    /// The number of one of the twelve gradients that point at a cube's edges.
    #[inline(always)]
    fn gradient(key: u32) -> u32 {
        let mixed = (key ^ (key >> 15)).wrapping_mul(0x2c1b_3c6d);
        ((mixed >> 16) * 12) >> 16
    }

    pub fn key(&self, cell: [i64; 3]) -> u32 {
        let terms = cell.into_iter().zip(Self::FACTORS);
        terms.fold(self.seed, |key, (coordinate, factor)| {
            key.wrapping_add((coordinate as u32).wrapping_mul(factor))
        })
    }

    pub fn anchor(&self, place: DVec3) -> Anchor {
        let cell = (place + place.element_sum() * SKEW).floor();
        let in_cell = place - (cell - cell.element_sum() * UNSKEW);
        Anchor { in_cell: in_cell.as_vec3(), key: self.key(cell.as_i64vec3().to_array()) }
    }

    #[inline]
    pub fn noise(&self, place: DVec3) -> f64 {
        simplex_3d(place.to_array().into(), self).0
    }
}

impl NoiseHasher for Lattice {
    fn hash(&self, cell: &[isize]) -> usize {
        Self::gradient(self.key([0, 1, 2].map(|axis| cell[axis] as i64))) as usize
    }
}

/// One octave of noise, as `simplex` in GLSL gives it for the same seed.
pub(crate) fn simplex(place: DVec3, seed: u32) -> f64 {
    Lattice { seed }.noise(place)
}

/// The noise at a position relative to the lattice cell that has this hash key.
#[inline(always)]
pub(super) fn branchless_noise([x, y, z]: [f32; 3], key: u32) -> f32 {
    let skew = (x + y + z) * SKEW as f32;
    let [i, j, k] = [(x + skew).floor(), (y + skew).floor(), (z + skew).floor()];
    let unskew = (i + j + k) * UNSKEW as f32;
    let [x, y, z] = [x - i + unskew, y - j + unskew, z - k + unskew];
    let [along_x, along_y, along_z] = Lattice::FACTORS;
    let key = key
        .wrapping_add(whole(i).wrapping_mul(along_x))
        .wrapping_add(whole(j).wrapping_mul(along_y))
        .wrapping_add(whole(k).wrapping_mul(along_z));
    // The simplex's corners lie one step along the largest coordinate, then along the two largest.
    let [xy, yz, xz] = [x >= y, y >= z, x >= z];
    corner([x, y, z], key, [false; 3], 0.0)
        + corner([x, y, z], key, [xy & xz, !xy & yz, !yz & !xz], 1.0 / 6.0)
        + corner([x, y, z], key, [xy | xz, !xy | yz, !yz | !xz], 2.0 / 6.0)
        + corner([x, y, z], key, [true; 3], 3.0 / 6.0)
}

#[inline(always)]
fn whole(value: f32) -> u32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// What one corner of the simplex adds. It lies these steps from the cell's first corner.
#[inline(always)]
fn corner(mut offset: [f32; 3], mut key: u32, steps: [bool; 3], unskew: f32) -> f32 {
    for axis in 0..3 {
        offset[axis] += if steps[axis] { unskew - 1.0 } else { unskew };
        key = key.wrapping_add(if steps[axis] { Lattice::FACTORS[axis] } else { 0 });
    }
    let [x, y, z] = offset;
    // The gradient is ±1 along two axes. Its number picks the axes, and its two low bits flip their signs.
    let gradient = Lattice::gradient(key);
    let first = if gradient < 8 { x } else { y };
    let second = if gradient < 4 { y } else { z };
    let slope = f32::from_bits(first.to_bits() ^ (gradient << 31))
        + f32::from_bits(second.to_bits() ^ (gradient >> 1 << 31));
    let t = 1.0 - 2.0 * (x * x + y * y + z * z);
    let squared = if t > 0.0 { t * t } else { 0.0 };
    squared * (2.0 + squared) * slope * std::f32::consts::FRAC_1_SQRT_2
}
