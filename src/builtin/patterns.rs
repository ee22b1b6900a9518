//! Height patterns that tile, for `--height builtin:NAME`. Each is a function on the unit square, with values from 0 to 1.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use glam::{DVec2, IVec2, dvec2, ivec2};

use super::lattice::{fractal, noise, random};
use crate::math::smoothstep;

pub(crate) struct Pattern {
    pub name: &'static str,
    pub height: fn(DVec2) -> f64,
}

/// The side of a pattern's map, in texels.
pub(super) const SIDE: usize = 512;
/// The depth at which the patterns look right, as a share of their width.
pub(crate) const RELIEF: f64 = 0.025;
/// A regular pattern repeats this often across its map.
const REPEATS: f64 = 8.0;

pub(crate) const PATTERNS: [Pattern; 12] = [
    Pattern { name: "knurl", height: knurl },
    Pattern { name: "ribs", height: |uv| (PI * REPEATS * uv.x).sin().abs() },
    Pattern {
        name: "waves",
        height: |uv| 0.5 + 0.5 * (TAU * REPEATS * uv.y + 2.0 * (TAU * 3.0 * uv.x).sin()).cos(),
    },
    Pattern {
        name: "chevrons",
        height: |uv| smoothstep(0.25, 0.75, zigzag(REPEATS * uv.y + zigzag(4.0 * uv.x))),
    },
    Pattern {
        name: "tiles",
        height: |uv| smoothstep(0.04, 0.22, zigzag(REPEATS * uv.x).min(zigzag(REPEATS * uv.y))),
    },
    Pattern { name: "hexagons", height: |uv| smoothstep(0.02, 0.12, 0.5 - across_hexagon(from_hexagon(uv))) },
    Pattern { name: "dimples", height: |uv| smoothstep(0.0, 1.15, from_hexagon(uv).length_squared() / 0.18) },
    Pattern { name: "weave", height: weave },
    Pattern { name: "leather", height: leather },
    Pattern { name: "hammered", height: |uv| (1.4 * nearest_two(uv, 9, 3)[0].powi(2)).tanh() },
    Pattern { name: "wood", height: wood },
    Pattern { name: "stipple", height: |uv| 1.0 - smoothstep(0.0, 0.7, nearest_two(uv, 28, 9)[0]) },
];

impl Pattern {
    pub fn of(path: &Path) -> Option<&'static Self> {
        let name = path.to_str()?.strip_prefix("builtin:")?;
        PATTERNS.iter().find(|pattern| pattern.name == name)
    }
}

/// A triangle wave that is 0 at whole numbers and 1 between them.
fn zigzag(x: f64) -> f64 {
    2.0 * (x - x.round()).abs()
}

/// Pyramids with flattened tips, between two sets of crossing grooves.
fn knurl(uv: DVec2) -> f64 {
    let grooves = [uv.x + uv.y, uv.x - uv.y].map(|along| zigzag(REPEATS * along));
    (1.25 * grooves[0].min(grooves[1])).min(1.0)
}

/// The step from the middle of the nearest hexagon, in hexagons' widths. They are 1% out of true, so that a square holds
/// a whole number of them.
fn from_hexagon(uv: DVec2) -> DVec2 {
    let period = dvec2(1.0, 3f64.sqrt());
    let place = uv * dvec2(7.0, 4.0);
    let [a, b] = [place, place + 0.5].map(|place| (place - place.round()) * period);
    if a.length_squared() < b.length_squared() { a } else { b }
}

/// The distance from a hexagon's middle, toward its nearest side.
fn across_hexagon(step: DVec2) -> f64 {
    step.x.abs().max(step.abs().dot(dvec2(0.5, 0.75f64.sqrt())))
}

/// Round bands that go over and under each other in turn.
fn weave(uv: DVec2) -> f64 {
    let place = REPEATS * uv;
    let band = |across: f64, along: f64, sign: f64| {
        let over = sign * (PI * along).sin() * if across.floor() % 2.0 == 0.0 { 1.0 } else { -1.0 };
        (0.65 + 0.35 * over) * smoothstep(0.1, 0.55, (PI * across).sin().abs())
    };
    band(place.x, place.y, 1.0).max(band(place.y, place.x, -1.0))
}

/// The distances to the nearest two of some scattered points, in cells. There is one in each cell of a grid.
fn nearest_two(uv: DVec2, cells: i32, seed: u32) -> [f64; 2] {
    let place = uv * f64::from(cells);
    let distance = |index: i32| {
        let cell = place.floor().as_ivec2() + ivec2(index % 5, index / 5) - 2;
        let within = [seed, seed + 1].map(|seed| random(cell.rem_euclid(IVec2::splat(cells)), seed));
        place.distance(cell.as_dvec2() + 0.1 + 0.8 * DVec2::from(within))
    };
    (0..25)
        .map(distance)
        .fold([f64::MAX; 2], |[first, second], next| [first.min(next), second.min(first.max(next))])
}

fn leather(uv: DVec2) -> f64 {
    let bent = uv + 0.012 * dvec2(noise(uv, 12, 1), noise(uv, 12, 2));
    let [first, second] = nearest_two(bent, 18, 5);
    0.75 * (1.0 - (-5.0 * (second - first)).exp()) + 0.12 + 0.12 * fractal(uv, 6, 4, 7)
}

/// Growth rings that wander along the plank, each rising slowly and falling quickly.
fn wood(uv: DVec2) -> f64 {
    let ring = (14.0 * uv.x + 1.6 * noise(uv, 3, 11) + 0.35 * noise(uv, 7, 12)).rem_euclid(1.0);
    let fibres = noise(dvec2(24.0 * uv.x, uv.y), 4, 13);
    0.08 + 0.84 * smoothstep(0.0, 0.75, ring) * smoothstep(0.0, 0.25, 1.0 - ring) + 0.08 * fibres
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_tiles_and_uses_most_of_its_range() {
        for Pattern { name, height } in PATTERNS {
            let along = || (0..400).map(|step| (f64::from(step) + 0.37) / 400.0);
            for (uv, across) in
                along().flat_map(|at| [(dvec2(1e-7, at), DVec2::X), (dvec2(at, 1e-7), DVec2::Y)])
            {
                assert!((height(uv) - height(uv + across * (1.0 - 2e-7))).abs() < 1e-3, "{name} at {uv}");
            }
            let heights = || along().flat_map(|u| along().step_by(7).map(move |v| height(dvec2(u, v))));
            let [low, high] = [heights().fold(1.0, f64::min), heights().fold(0.0, f64::max)];
            assert!((0.0..0.2).contains(&low) && (0.75..=1.0).contains(&high), "{name}: {low} to {high}");
        }
    }
}
