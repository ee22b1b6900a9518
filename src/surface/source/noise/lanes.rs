//! The same noise at several points at once, in `f32` and without branches, so that it compiles to vector
//! instructions. Every instruction set gives the same bits.

use multiversion::multiversion;

use super::{FOLD_GAIN, FOLD_MEAN, FOLD_ROUNDING, HIGHLANDS, LANES, LatticeHash, Noise, VALLEY_WEIGHT};
use crate::settings::NoiseKind;

/// Adding this rounds an `f32` to a whole number, which its low bits then hold.
const ROUNDER: f32 = 12_582_912.0;

/// [`Noise::height`] with every octave, at points that are warped already and given by axis.
#[multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
pub(super) fn heights(noise: &Noise, [x, y, z]: &[[f32; LANES]; 3]) -> [f32; LANES] {
    let mut sums = [0.5f32; LANES];
    for (index, octave) in noise.octaves.iter().enumerate() {
        let (frequency, (within, key)) = (octave.frequency as f32, octave.anchor);
        let mut values = [0.0; LANES];
        for lane in 0..LANES {
            let place = [
                x[lane] * frequency + within.x,
                y[lane] * frequency + within.y,
                z[lane] * frequency + within.z,
            ];
            values[lane] = simplex(place, key);
        }
        let (amplitude, kind) = (octave.amplitude as f32, noise.kind);
        if kind == NoiseKind::Fbm {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += amplitude * value);
            continue;
        }
        let (sign, valley) = match kind {
            NoiseKind::Ridged if index > 0 => (1.0, VALLEY_WEIGHT as f32),
            NoiseKind::Ridged | NoiseKind::Fbm => (1.0, 1.0),
            NoiseKind::Billow => (-1.0, 1.0),
        };
        for (sum, value) in sums.iter_mut().zip(values) {
            let folded = (value * value + (FOLD_ROUNDING * FOLD_ROUNDING) as f32).sqrt();
            let ridge = FOLD_GAIN as f32 * (FOLD_MEAN as f32 - folded);
            let t = ((*sum - HIGHLANDS[0] as f32) / (HIGHLANDS[1] - HIGHLANDS[0]) as f32).clamp(0.0, 1.0);
            *sum += sign * amplitude * ridge * (valley + (1.0 - valley) * t * t * (3.0 - 2.0 * t));
        }
    }
    sums
}

/// `key` is that of the cell at the origin.
#[inline(always)]
fn simplex([x, y, z]: [f32; 3], key: u32) -> f32 {
    let skew = (x + y + z) * (1.0 / 3.0);
    let (i, j, k) = ((x + skew).floor(), (y + skew).floor(), (z + skew).floor());
    let unskew = (i + j + k) * (1.0 / 6.0);
    let [x, y, z] = [x - i + unskew, y - j + unskew, z - k + unskew];
    let [along_x, along_y, along_z] = LatticeHash::FACTORS;
    let key = key
        .wrapping_add(whole(i).wrapping_mul(along_x))
        .wrapping_add(whole(j).wrapping_mul(along_y))
        .wrapping_add(whole(k).wrapping_mul(along_z));
    let (xy, yz, xz) = (x >= y, y >= z, x >= z);
    corner([x, y, z], key, [false; 3], 0.0)
        + corner([x, y, z], key, [xy & xz, !xy & yz, !yz & !xz], 1.0 / 6.0)
        + corner([x, y, z], key, [xy | xz, !xy | yz, !yz | !xz], 2.0 / 6.0)
        + corner([x, y, z], key, [true; 3], 3.0 / 6.0)
}

#[inline(always)]
fn whole(value: f32) -> u32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// What the corner that lies these steps from the cell's first adds.
#[inline(always)]
fn corner(mut offset: [f32; 3], mut key: u32, steps: [bool; 3], unskew: f32) -> f32 {
    for axis in 0..3 {
        offset[axis] += if steps[axis] { unskew - 1.0 } else { unskew };
        key = key.wrapping_add(if steps[axis] { LatticeHash::FACTORS[axis] } else { 0 });
    }
    let ([x, y, z], gradient) = (offset, LatticeHash::gradient(key));
    let (first, second) = (if gradient < 8 { x } else { y }, if gradient < 4 { y } else { z });
    let slope = f32::from_bits(first.to_bits() ^ (gradient << 31))
        + f32::from_bits(second.to_bits() ^ (gradient >> 1 << 31));
    let t = 1.0 - 2.0 * (x * x + y * y + z * z);
    let squared = if t > 0.0 { t * t } else { 0.0 };
    squared * (2.0 + squared) * slope * std::f32::consts::FRAC_1_SQRT_2
}
