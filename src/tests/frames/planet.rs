//! The sea, the air, and colours by latitude.

use super::Lab;
use crate::settings::View;
use crate::testing::settings;

#[test]
fn the_sea_is_flat_and_darkens_with_depth() {
    let (mut lab, settings) = (
        Lab::new(),
        settings("amount=0.2 noise-octaves=3 sea-level=0.55 ramp=off resolution=200x200 samples=1"),
    );
    let (seen, heights, colors) =
        (lab.seen(&settings), lab.raw(&settings, View::Height), lab.raw(&settings, View::Albedo));
    let at = |range: std::ops::Range<f32>| {
        seen.iter().filter(|seen| range.contains(&heights[seen.pixel].x)).collect::<Vec<_>>()
    };
    for seen in at(0.0..0.5) {
        assert!(
            (seen.position.length() - 1.01).abs() < seen.width
                && seen.normal.angle_between(seen.position) < 0.03
        );
    }
    let greens = [0.3..0.4, 0.5..0.53, 0.6..0.7]
        .map(at)
        .map(|seen| seen.iter().map(|seen| colors[seen.pixel].y).sum::<f32>() / seen.len() as f32);
    assert!(1.5 * greens[0] < greens[1] && 1.5 * greens[1] < greens[2], "{greens:?}");
}

#[test]
fn the_air_is_a_blue_limb_from_orbit_and_a_sky_from_the_ground() {
    let mut lab = Lab::new();
    let mut light = |line: &str| {
        lab.raw(
            &settings(&format!(
                "displace=none atmosphere=0.1 background=black resolution=100x100 samples=1 {line}"
            )),
            View::Lit,
        )
    };
    // The ball's outline is 40 pixels from the middle.
    let orbit = light("eye=0,0,100 target=0,0,0 fov=1.432 light=-1,0,0");
    let [lit_limb, space, dark_limb] = [8, 2, 91].map(|x| orbit[50 * 100 + x]);
    assert!(
        lit_limb.z > 0.1 && lit_limb.z > lit_limb.x && space.z == 0.0 && dark_limb.z < 0.2 * lit_limb.z,
        "{lit_limb} {dark_limb}"
    );
    let sky = light("eye=0,1.001,0 target=0,1.6,-1 fov=60 light=1,1,0");
    let [high, low] = [2, 90].map(|y| sky[100 * y + 50]);
    assert!(high.z > 2.0 * high.x && low.x > 2.0 * high.x, "{high} {low}");
}

#[test]
fn biomes_are_icy_at_the_poles_and_bare_where_it_is_steep() {
    let mut lab = Lab::new();
    let mut mean_color = |line: &str| {
        let colors = lab.raw(
            &settings(&format!("ramp=biomes resolution=64x64 fov=12 target=0,0,0 {line}")),
            View::Albedo,
        );
        colors.iter().sum::<glam::Vec4>() / colors.len() as f32
    };
    let [pole, gentle, steep] =
        ["amount=0.01 eye=0,5,0", "amount=0.01 eye=5,0,0", "amount=0.5 eye=5,0,0"].map(&mut mean_color);
    assert!(
        pole.z > 3.0 * gentle.z && gentle.y / gentle.x > 1.15 * steep.y / steep.x,
        "{pole} {gentle} {steep}"
    );
}
