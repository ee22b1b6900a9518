//! Height maps on the plane, with the faults that other tools have.

use std::f64::consts::TAU;

use super::Lab;
use crate::settings::View;
use crate::testing::{Files, settings};

/// From far above, with a pixel for each of `side` texels.
fn from_above(side: u32) -> String {
    let fov = 2.0 * (1.0f64 / 1000.0).atan().to_degrees();
    format!("shape=plane eye=0,1000,0 target=0,0,0 fov={fov} resolution={side}x{side}")
}

#[test]
fn height_passes_through_the_texel_centres() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let height = |u: f64, v: f64| (977.0 * u * u + 313.0 * v + 71.0 * u * v).sin() * 0.5 + 0.5;
    let map = files.heights("rough.png", 48, height);
    let drawn = lab.raw(&settings(&format!("height={map} amount=0 {}", from_above(48))), View::Height);
    for (pixel, drawn) in drawn.iter().enumerate() {
        let [u, v] = [pixel % 48, pixel / 48].map(|texel| (texel as f64 + 0.5) / 48.0);
        assert!((f64::from(drawn.x) - height(u, v)).abs() < 1e-4, "{drawn} at {u}, {v}");
    }
}

#[test]
fn a_shallow_sixteen_bit_ramp_has_no_terraces() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let map = files.heights("ramp.png", 256, |u, _| (32768.0 + (256.0 * u).floor()) / 65535.0);
    let settings = settings(&format!("height={map} shape=plane amount=256 eye=0,2,0 target=0,0,0 fov=3"));
    let slope = 256.0 * 256.0 / 65535.0 / 2.0;
    for seen in lab.seen(&settings) {
        assert!((seen.normal.x / seen.normal.y + slope).abs() < 0.01, "{}", seen.normal);
        assert!((seen.position.y - 0.5 - slope * seen.position.x).abs() < 1e-3, "{}", seen.position);
    }
}

#[test]
fn two_texel_stripes_of_a_large_map_are_geometry() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let map = files.heights("stripes.png", 2048, |u, _| (1024.0 * u).floor() % 2.0);
    let settings = settings(&format!("height={map} shape=plane amount=0.001 eye=0,0.015,0.01 target=0,0,0"));
    for seen in lab.seen(&settings) {
        let stripe = (seen.position.x + 1.0) * 512.0;
        if (stripe.fract() - 0.5).abs() < 0.2 {
            assert!(seen.position.y * (stripe.floor() % 2.0 - 0.5) > 0.00015, "{}", seen.position);
        }
    }
}

#[test]
fn a_repeated_tile_leaves_no_groove() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let wave = |u: f64, v: f64| 0.5 + 0.25 * ((TAU * u).sin() + (TAU * v).sin());
    let settings = settings(&format!(
        "height={} shape=plane tile=4 amount=0.2 subdivide=2 level=16 cull=off",
        files.heights("wave.png", 64, wave)
    ));
    lab.load(&settings);
    let (triangles, origin) = lab.capture_with_origin(&settings);
    for corner in triangles.as_flattened().iter().map(|corner| (corner + origin).as_dvec3()) {
        assert!((corner.y - 0.2 * (wave(2.0 * corner.x, 2.0 * corner.z) - 0.5)).abs() < 1e-5, "{corner}");
    }
}

#[test]
fn a_normal_map_and_its_height_map_tilt_the_normal_once() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let height = files.heights("h.png", 256, |u, v| 0.5 + 0.25 * ((2.0 * TAU * u).sin() + (TAU * v).sin()));
    // In true proportion at an amount of 0.3 on the plane, which is 2 wide.
    let normal = |u: f64, v: f64| {
        let slope = 0.15 * 0.25 * TAU * glam::dvec2(2.0 * (2.0 * TAU * u).cos(), (TAU * v).cos());
        glam::dvec3(-slope.x, 1.0, -slope.y).normalize()
    };
    let encoded = |name: &str, green: f64| {
        files.colors(name, 256, |u, v| {
            0.5 + 0.5 * glam::dvec3(normal(u, v).x, green * normal(u, v).z, normal(u, v).y)
        })
    };
    let (opengl, directx) = (encoded("a.png", -1.0), encoded("b.png", 1.0));
    for maps in [
        format!("height={height}"),
        format!("height={height} normal-map={opengl}"),
        format!("height={height} normal-map={directx}"),
        format!("displace=none normal-map={opengl}"),
        format!("displace=none normal-map={directx} normal-format=directx"),
    ] {
        for seen in lab
            .seen(&settings(&format!("{maps} amount=0.3 {}", from_above(100))))
            .iter()
            .filter(|seen| seen.position.abs().max_element() < 0.95)
        {
            let expected = normal(0.5 + 0.5 * seen.position.x, 0.5 + 0.5 * seen.position.z);
            assert!(
                seen.normal.angle_between(expected).to_degrees() < 2.0,
                "{maps}: {} is not {expected}",
                seen.normal
            );
        }
    }
}
