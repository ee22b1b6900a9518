//! With `pbr` the light is the environment's own, and the picture is near the path-traced one.

use glam::{DVec3, dvec3};

use super::{Lab, relative_error};
use crate::settings::View;
use crate::testing::{Files, mean, settings};

const LUMPS: &str = "seed=41 amount=0.45 noise-frequency=2.5 noise-octaves=2 eye=2.5,1.5,4 target=0,0,0 \
                     resolution=96x96 samples=8 edge-pixels=4 background=transparent";

/// A dim room with a wide warm lamp toward +X, and a small cold one toward −X.
fn two_lamps(direction: DVec3) -> DVec3 {
    let is_within = |axis: DVec3, radius: f64| direction.angle_between(axis) < radius;
    if is_within(dvec3(1.0, 0.8, 0.0), 0.25) {
        dvec3(30.0, 15.0, 3.0)
    } else if is_within(dvec3(-1.0, 0.8, 0.0), 0.06) {
        dvec3(50.0, 250.0, 500.0)
    } else {
        DVec3::splat(0.1 + 0.05 * direction.y)
    }
}

#[test]
fn no_light_is_made_or_lost() {
    let mut lab = Lab::under(two_lamps);
    for finish in ["roughness=1", "roughness=0.4 metalness=1", "roughness=0 metalness=1"] {
        let line =
            format!("displace=none material=pbr {finish} resolution=96x96 samples=8 background=transparent");
        let [drawn, traced] = ["", "technique=reference rays=32"].map(|way| {
            lab.raw(&settings(&format!("{line} {way}")), View::Lit).into_iter().sum::<glam::Vec4>()
        });
        assert!((drawn / traced - 1.0).abs().max_element() < 0.05, "{finish}: {drawn}, not {traced}");
    }
}

#[test]
fn an_even_sky_gives_no_light_a_direction() {
    let mut lab = Lab::under(|_| DVec3::ONE);
    let picture = lab.raw(&settings("displace=none material=pbr background=transparent"), View::Lit);
    let rows: Vec<_> = picture.iter().filter(|pixel| pixel.w == 1.0).collect();
    let [upper, lower] = [0, 1].map(|half| {
        mean(rows.chunks(rows.len().div_ceil(2)).nth(half).unwrap().iter().map(|pixel| pixel.x.into()))
    });
    assert!((upper / lower - 1.0).abs() < 0.002, "{upper} and {lower}");
}

#[test]
fn each_lamp_casts_its_own_shadow() {
    let (mut lab, files) = (Lab::under(two_lamps), Files::new());
    let wall = files.heights("wall.png", 256, |u, _| f64::from((u - 0.5).abs() < 0.03));
    let settings = settings(&format!(
        "height={wall} shape=plane amount=0.4 midlevel=0 ramp=off material=pbr roughness=1 ao=off samples=8 eye=0,5,0 target=0,0,0"
    ));
    let (seen, picture) = (lab.seen(&settings), lab.raw(&settings, View::Lit));
    let light_at = |x: f64| {
        let near = |point: &&super::Seen| (point.position.x - x).abs() < 0.04 && point.position.z.abs() < 0.4;
        [0, 2].map(|channel| mean(seen.iter().filter(near).map(|point| picture[point.pixel][channel].into())))
    };
    let [open, away_from_warm, away_from_cold] = [0.95, -0.2, 0.2].map(light_at);
    assert!(
        away_from_warm[0] < 0.35 * open[0] && away_from_warm[1] > 0.8 * open[1],
        "{away_from_warm:?}, {open:?}"
    );
    assert!(
        away_from_cold[0] > 0.8 * open[0] && away_from_cold[1] < 0.35 * open[1],
        "{away_from_cold:?}, {open:?}"
    );
}

#[test]
fn a_small_convex_object_takes_no_shadow_from_any_lamp() {
    let mut lab = Lab::under(two_lamps);
    let line = "displace=none material=pbr roughness=1 ao=off eye=0,9,14 target=0,0,0 resolution=128x128 \
                edge-pixels=10 background=transparent";
    let [shadowed, plain] =
        ["on", "off"].map(|shadows| lab.raw(&settings(&format!("{line} shadows={shadows}")), View::Lit));
    assert!(relative_error(&shadowed, &plain) < 0.01, "{}", relative_error(&shadowed, &plain));
}

#[test]
fn a_light_of_the_users_is_added_to_the_environment() {
    let mut lab = Lab::under(two_lamps);
    let [alone, once, twice] = ["", "light=0,0,1", "light=0,0,1 light-strength=2"]
        .map(|light| lab.raw(&settings(&format!("{LUMPS} material=pbr samples=2 {light}")), View::Lit));
    let expected: Vec<_> = once.iter().zip(&alone).map(|(once, alone)| 2.0 * once - alone).collect();
    assert!(relative_error(&once, &alone) > 0.2);
    assert!(relative_error(&twice, &expected) < 0.01, "{}", relative_error(&twice, &expected));
}

#[test]
fn occlusion_and_then_bounce_bring_the_picture_nearer_to_the_reference() {
    let files = Files::new();
    let color = files.colors("color.png", 2, |_, _| dvec3(0.9, 0.8, 0.6));
    for (mut lab, finish, limit) in [
        (Lab::new(), "roughness=0.8", 0.06),
        (Lab::under(two_lamps), "roughness=0.8", 0.08),
        (Lab::under(two_lamps), "roughness=0.4 metalness=1", 0.2),
    ] {
        let mut draw =
            |way: &str| lab.raw(&settings(&format!("{LUMPS} color-map={color} {finish} {way}")), View::Lit);
        let traced = draw("technique=reference rays=128");
        let [none, estimated, default] =
            ["ao=off", "bounce=off", ""].map(|way| relative_error(&draw(way), &traced));
        println!("{finish}: {none}, {estimated}, {default}");
        assert!(
            default < estimated && default < none && default < limit,
            "{finish}: {none}, {estimated}, {default}"
        );
    }
}

#[test]
fn occlusion_is_physical_with_pbr_and_strong_with_ambient() {
    let mut lab = Lab::new();
    for (material, same, other) in [("pbr", 1, 2), ("ambient", 2, 1)] {
        let [default, same, other] = ["auto".into(), same.to_string(), other.to_string()].map(|strength| {
            lab.picture(&settings(&format!("{LUMPS} samples=1 material={material} ao-strength={strength}")))
        });
        assert!(default == same && default != other, "{material}");
    }
}
