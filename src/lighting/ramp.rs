//! Height ramps: colours by height, for surfaces that have no colour of their own.

use glam::{Vec3, Vec4};

use crate::asset::color::linear_from_srgb;
use crate::settings::{Ramp, RampStop};

/// Two stops at one level are put this far apart, which makes a sharp line.
const MIN_GAP: f32 = 1e-5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColorRamp {
    /// It is `None` for the user's own colours.
    pub name: Option<Ramp>,
    /// Each stop as its sRGB-encoded colour (xyz) and its place (w), which runs from 0 to 1 over the relief's usual heights.
    /// Interpolating encoded colours looks more even than interpolating linear ones.
    pub stops: Vec<Vec4>,
}

/// Heights from 0 to 1, each with an sRGB colour.
fn stops(ramp: Ramp) -> [(f32, u32); 7] {
    match ramp {
        // `glsl/gbuffer/biomes.glsl` has colours of its own.
        Ramp::Off | Ramp::Biomes => std::array::from_fn(|stop| (stop as f32, 0xbcbab6)),
        Ramp::Agate => [
            (0.0, 0x1f8496),
            (0.24, 0x48aeb0),
            (0.4, 0xb4dcd0),
            (0.52, 0xf0e8d6),
            (0.66, 0xf0c48e),
            (0.82, 0xe48a54),
            (1.0, 0xd0583e),
        ],
        Ramp::Terrain => [
            (0.0, 0x46603e),
            (0.16, 0x566e40),
            (0.32, 0x7e8252),
            (0.45, 0x8e7e64),
            (0.62, 0x7e7874),
            (0.74, 0xd4d6da),
            (1.0, 0xe8e8ea),
        ],
        Ramp::Planet => [
            (0.0, 0x1c5490),
            (0.002, 0x2468a0),
            (0.004, 0x588c4c),
            (0.08, 0x9ca460),
            (0.22, 0xc8a870),
            (0.5, 0x98745c),
            (0.8, 0xf4f4f8),
        ],
    }
}

fn stop(color: [u8; 3], place: f32) -> Vec4 {
    (Vec3::from(color.map(f32::from)) / 255.0).extend(place)
}

impl ColorRamp {
    pub fn named(name: Ramp) -> Self {
        let of_number = |(place, color): (f32, u32)| {
            let [_, red, green, blue] = color.to_be_bytes();
            stop([red, green, blue], place)
        };
        Self { name: Some(name), stops: stops(name).map(of_number).into() }
    }

    /// `ends` are the levels at the places 0 and 1. The first is the higher if the map is inverted.
    pub fn own(given: &[RampStop], ends @ [start, end]: [f64; 2]) -> Self {
        let mut levels: Vec<Option<f64>> = given.iter().map(|stop| stop.level).collect();
        let all = || given.iter().filter_map(|stop| stop.level).chain(ends);
        levels[0].get_or_insert(all().fold(f64::MAX, f64::min));
        levels[given.len() - 1].get_or_insert(all().fold(f64::MIN, f64::max));
        let known: Vec<(usize, f64)> =
            (0..).zip(levels).filter_map(|(index, level)| Some((index, level?))).collect();
        let spread = |&[(first, from), (last, to)]: &[(usize, f64); 2]| {
            (first..last)
                .map(move |index| from + (to - from) * (index - first) as f64 / (last - first) as f64)
        };
        let levels = known.array_windows().flat_map(spread).chain(known.last().map(|(_, level)| *level));
        let span = if start == end { 1.0 } else { end - start };
        let mut stops: Vec<Vec4> = given
            .iter()
            .zip(levels)
            .map(|(given, level)| stop(given.color.0, ((level - start) / span) as f32))
            .collect();
        if span < 0.0 {
            stops.reverse();
        }
        for index in 1..stops.len() {
            let lower = stops[index - 1].w;
            stops[index].w = stops[index].w.max(lower + MIN_GAP * lower.abs().max(1.0));
        }
        Self { name: None, stops }
    }

    /// The linear colour at a place. It must match `ramp_color` in `glsl/gbuffer/material.glsl`.
    pub fn color(&self, place: f32) -> Vec3 {
        let toward_next = |color: Vec3, [from, to]: &[Vec4; 2]| {
            color.lerp(to.truncate(), ((place - from.w) / (to.w - from.w)).clamp(0.0, 1.0))
        };
        self.stops.array_windows().fold(self.stops[0].truncate(), toward_next).map(linear_from_srgb)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::settings;

    #[test]
    fn stops_without_a_level_are_spread_evenly() {
        let places = |text: &str, ends| {
            let ramp = ColorRamp::own(settings(&format!("ramp={text}")).own_ramp().unwrap(), ends);
            ramp.stops.iter().map(|stop| (stop.x, (100.0 * stop.w).round())).collect::<Vec<_>>()
        };
        assert_eq!(places("ff0000,000000,000000", [0.0, 1.0]), [(1.0, 0.0), (0.0, 50.0), (0.0, 100.0)]);
        assert_eq!(
            places("ff0000@400,000000,000000@800", [200.0, 1200.0]),
            [(1.0, 20.0), (0.0, 40.0), (0.0, 60.0)]
        );
        assert_eq!(places("ff0000,000000@400", [1200.0, 200.0]), [(0.0, 80.0), (1.0, 100.0)]);
        assert_eq!(places("ff0000,000000@100", [200.0, 1200.0]), [(1.0, -10.0), (0.0, -10.0)]);
    }
}
