//! Faster versions of [`HeightMap::sample`] for unfiltered samples, using `f32` and vector instructions. They fall back
//! on it near the map's border.

use glam::{DVec2, Mat4, Vec4};

use super::catmull_rom;
use super::height_map::HeightMap;
use super::raster::{Heights, Raster};
use crate::math::{LANES, floor};

impl HeightMap {
    /// One sample at full detail.
    #[inline(always)]
    pub fn sample_quickly(&self, layer: usize, uv: DVec2, repeat: [bool; 2]) -> f64 {
        let is_clamped = self.stats.has_steps;
        let height = match &self.layers[layer][0] {
            Heights::Unorm(raster) => {
                sample_inside(raster, uv, repeat, is_clamped).map(|sum| sum * (1.0 / 65535.0))
            }
            Heights::Float(raster) => sample_inside(raster, uv, repeat, is_clamped),
        };
        height.unwrap_or_else(|| self.sample(layer, uv, 0.0, repeat))
    }

    /// Samples the first layer at the first `count` of several UVs. This is inlined, so it uses AVX2 only if the caller
    /// is compiled for it.
    #[inline(always)]
    pub fn sample_lanes(&self, [u, v]: [&[f64; LANES]; 2], count: usize, repeat: [bool; 2]) -> [f64; LANES] {
        let [width, height] = self.size();
        let mut heights = [0.0; LANES];
        let axes = [Axis::new(u, width, repeat[0]), Axis::new(v, height, repeat[1])];
        if width.min(height) >= 4 {
            let (sums, scale) = match (&self.layers[0][0], self.stats.has_steps) {
                (Heights::Unorm(raster), true) => (sample_all_lanes::<_, true>(raster, &axes), 1.0 / 65535.0),
                (Heights::Unorm(raster), false) => {
                    (sample_all_lanes::<_, false>(raster, &axes), 1.0 / 65535.0)
                }
                (Heights::Float(raster), true) => (sample_all_lanes::<_, true>(raster, &axes), 1.0),
                (Heights::Float(raster), false) => (sample_all_lanes::<_, false>(raster, &axes), 1.0),
            };
            heights.iter_mut().zip(sums).for_each(|(height, sum)| *height = f64::from(sum) * scale);
        }
        let outside = axes[0].outside | axes[1].outside;
        if outside != 0 {
            for lane in (0..count).filter(|lane| outside >> lane & 1 == 1) {
                heights[lane] = self.sample(0, DVec2::new(u[lane], v[lane]), 0.0, repeat);
            }
        }
        heights
    }
}

/// The texels and weights of all lanes along one axis of the map.
struct Axis {
    /// A bit for each lane whose four texels would cross the border. Such a lane reads texels 0 to 3, and its result is
    /// replaced afterwards.
    outside: u64,
    /// The index of each lane's first texel.
    first: [f64; LANES],
    weights: [[f32; LANES]; 4],
}

impl Axis {
    #[inline(always)]
    fn new(places: &[f64; LANES], side: usize, repeats: bool) -> Self {
        let mut axis = Self { outside: 0, first: [0.0; LANES], weights: [[0.0; LANES]; 4] };
        let side = f64::from(side as i32);
        let mut shares = [0.0; LANES];
        for (lane, &place) in places.iter().enumerate() {
            let first = (if repeats { place - place.floor() } else { place }) * side - 1.5;
            let is_inside = (first >= 0.0) & (first < side - 3.0);
            axis.outside |= u64::from(!is_inside) << lane;
            axis.first[lane] = if is_inside { first.floor() } else { 0.0 };
            shares[lane] = (first - axis.first[lane]) as f32;
        }
        for (tap, weights) in axis.weights.iter_mut().enumerate() {
            weights.iter_mut().zip(shares).for_each(|(weight, t)| *weight = catmull_rom::weight(tap, t));
        }
        axis
    }

    #[inline(always)]
    fn of_lane(&self, lane: usize) -> Vec4 {
        let [a, b, c, d] = &self.weights;
        Vec4::new(a[lane], b[lane], c[lane], d[lane])
    }
}

/// The 4×4 block of texels that starts at index `first`. Each row of the block becomes a column of the matrix.
#[inline(always)]
fn rows<T: Copy + Into<f32>>(raster: &Raster<T>, first: usize) -> Mat4 {
    let block = &raster.texels[first..][..3 * raster.width + 4];
    let [a, b, c, d] = [0, raster.width, 2 * raster.width, 3 * raster.width];
    Mat4::from_cols(four(&block[a..]), four(&block[b..]), four(&block[c..]), four(&block[d..]))
}

#[inline(always)]
fn four<T: Copy + Into<f32>>(texels: &[T]) -> Vec4 {
    let [a, b, c, d] = *texels.first_chunk().expect("the block has four texels in each row");
    Vec4::new(a.into(), b.into(), c.into(), d.into())
}

/// Clamps four interpolated values to the range between the middle two columns of `through`.
#[inline(always)]
fn clamped(curves: Vec4, through: &Mat4) -> Vec4 {
    curves.clamp(through.y_axis.min(through.z_axis), through.y_axis.max(through.z_axis))
}

#[inline(always)]
fn sample_all_lanes<T: Copy + Into<f32>, const CLAMPED: bool>(
    raster: &Raster<T>,
    [across, down]: &[Axis; 2],
) -> [f32; LANES] {
    let width = f64::from(raster.width as i32);
    let mut firsts = [0; LANES];
    for (lane, first) in firsts.iter_mut().enumerate() {
        // Adding 2⁵² leaves the integer in the low bits. Unlike a saturating cast, this vectorises.
        *first = (down.first[lane] * width + across.first[lane] + (1u64 << 52) as f64).to_bits() as u32;
    }
    let mut curves = [Vec4::ZERO; LANES];
    let mut sums = [0.0; LANES];
    for (lane, (curve, first)) in curves.iter_mut().zip(firsts).enumerate() {
        let rows = rows(raster, first as usize);
        *curve = match CLAMPED {
            true => clamped(rows.transpose() * across.of_lane(lane), &rows.transpose()),
            false => rows * down.of_lane(lane),
        };
    }
    let [a, b, c, d] = if CLAMPED { &down.weights } else { &across.weights };
    for (&[k, l, m, n], first) in curves.as_chunks().0.iter().zip([0, 4]) {
        let taps = Mat4::from_cols(k, l, m, n).transpose();
        let four = |all: &[f32]| Vec4::from_slice(&all[first..]);
        let sum =
            taps.x_axis * four(a) + taps.y_axis * four(b) + taps.z_axis * four(c) + taps.w_axis * four(d);
        (if CLAMPED { clamped(sum, &taps) } else { sum }).write_to_slice(&mut sums[first..]);
    }
    sums
}

/// One bicubic sample, or `None` if its 4×4 texels would cross the map's border.
#[inline(always)]
fn sample_inside<T: Copy + Into<f32>>(
    raster: &Raster<T>,
    uv: DVec2,
    repeat: [bool; 2],
    is_clamped: bool,
) -> Option<f64> {
    let size = DVec2::new((raster.width as i32).into(), (raster.height as i32).into());
    let mut first = uv * size - 1.5;
    let last = size - 3.0;
    if !(first.cmpge(DVec2::ZERO) & first.cmplt(last)).all() {
        let whole = |place: f64, repeats: bool| if repeats { floor(place) as f64 } else { 0.0 };
        first -= DVec2::new(whole(uv.x, repeat[0]), whole(uv.y, repeat[1])) * size;
        if !(first.cmpge(DVec2::ZERO) & first.cmplt(last)).all() {
            return None;
        }
    }
    let corner = first.as_ivec2();
    let t = (first - corner.as_dvec2()).as_vec2();
    let across = Vec4::from(catmull_rom::weights(t.x));
    let down = Vec4::from(catmull_rom::weights(t.y));
    let rows = rows(raster, corner.y as usize * raster.width + corner.x as usize);
    if !is_clamped {
        return Some((rows * down).dot(across).into());
    }
    let curves = clamped(rows.transpose() * across, &rows.transpose());
    Some(curves.dot(down).max(curves.y.min(curves.z)).min(curves.y.max(curves.z)).into())
}
