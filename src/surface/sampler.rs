//! Reads a material's maps as the hardware does at their finest mip level: the twin of `glsl/surface/sampler.glsl`.

use std::sync::LazyLock;

use glam::{DVec2, DVec4};

use super::TextureMapping;
use super::mapping::without_mirrors;
use crate::asset::color::linear_from_srgb;
use crate::asset::material::Sampler;
use crate::asset::raster::Raster;
use crate::math::floor;

static LINEAR_FROM_BYTE: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0).into()));

impl TextureMapping {
    /// Whether a place lies past the border of maps that do not repeat.
    pub fn misses_map(&self, place: DVec2) -> bool {
        self.is_once && (place - 0.5).abs().max_element() > 0.5
    }

    /// The linear colour and the alpha of an sRGB map.
    pub fn read_color(&self, map: &Raster<[u8; 4]>, sampler: Sampler, place: DVec2) -> DVec4 {
        let linear = &*LINEAR_FROM_BYTE;
        let decode = |texel: [u8; 4]| {
            DVec4::from(texel.map(|byte| linear[usize::from(byte)])).with_w(f64::from(texel[3]) / 255.0)
        };
        self.filtered(map, sampler, place, decode)
    }

    /// The channels of any other map, from 0 to 1.
    pub fn read_data(&self, map: &Raster<[u8; 4]>, sampler: Sampler, place: DVec2) -> DVec4 {
        self.filtered(map, sampler, place, |texel| DVec4::from(texel.map(f64::from)) / 255.0)
    }

    fn filtered(
        &self,
        map: &Raster<[u8; 4]>,
        sampler: Sampler,
        place: DVec2,
        decode: impl Fn([u8; 4]) -> DVec4,
    ) -> DVec4 {
        let sampler = self.sampler(sampler);
        let (place, repeat) = without_mirrors(place, sampler.wrap);
        let texel = place * DVec2::from(map.size().map(|side| side as f64))
            - if sampler.is_nearest { 0.0 } else { 0.5 };
        // Along one axis, the two texels and the share of the second.
        let taps = |axis: usize| {
            let first = floor(texel[axis]);
            let side = map.size()[axis] as i64;
            let wrapped = |tap: i64| match tap {
                _ if (0..side).contains(&tap) => tap,
                _ if repeat[axis] => tap.rem_euclid(side),
                _ => tap.clamp(0, side - 1),
            };
            let share = if sampler.is_nearest { 0.0 } else { texel[axis] - first as f64 };
            ([first, first.saturating_add(1)].map(|tap| wrapped(tap) as usize), share)
        };
        let [([left, right], across), (rows, down)] = [0, 1].map(taps);
        let [upper, lower] = rows.map(|y| decode(map.at(left, y)).lerp(decode(map.at(right, y)), across));
        upper.lerp(lower, down)
    }
}
