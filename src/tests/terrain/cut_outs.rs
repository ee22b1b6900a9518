//! A picture with alpha is cut out as a terrain with missing cells is.

use std::f32::consts::PI;

use glam::{Vec3, vec2};
use image::{Rgba, RgbaImage};

use super::export;
use crate::testing::{Files, corpus};

const PLAQUE: &str = "size=60 amount=2 midlevel=0 solid=1 no-data=hole";

fn lowest_faces(triangles: &[[Vec3; 3]]) -> Vec<[Vec3; 3]> {
    let lowest = triangles.as_flattened().iter().map(|point| point.y).fold(f32::MAX, f32::min);
    triangles.iter().copied().filter(|corners| corners.iter().all(|point| point.y == lowest)).collect()
}

#[test]
fn a_logo_has_a_smooth_outline_a_flat_top_and_a_base_of_few_triangles() {
    let files = Files::new();
    // A washer, with radii of 24 and 9 once its picture is 60 wide.
    let washer = RgbaImage::from_fn(200, 200, |x, y| {
        let radius = (vec2(x as f32, y as f32) - 99.5).length();
        let coverage = (0.5 + (80.0 - radius).min(radius - 30.0)).clamp(0.0, 1.0);
        Rgba([255, 255, 255, (255.0 * coverage) as u8])
    });
    washer.save(files.path("washer.png")).unwrap();
    let (triangles, summary) = export(&[&files.path("washer.png")], PLAQUE);
    let volume = summary.volume.unwrap() as f32 / (3.0 * PI * (24.0 * 24.0 - 9.0 * 9.0));
    assert!((volume - 1.0).abs() < 0.01 && summary.warnings.is_empty(), "{summary:?}");
    let base = lowest_faces(&triangles);
    let is_on_a_rim =
        |point: &Vec3| [9.0, 24.0].iter().any(|rim| (point.x.hypot(point.z) - rim).abs() < 0.06);
    assert!(base.as_flattened().iter().all(is_on_a_rim) && base.len() < 400, "{} triangles", base.len());
    assert!(base.iter().all(|&[a, b, c]| (b - a).cross(c - a).y < 0.0));
}

#[test]
fn the_lettering_of_a_coloured_badge_stands_out() {
    let files = Files::new();
    let badge = RgbaImage::from_fn(100, 100, |x, y| match (vec2(x as f32, y as f32) - 49.5).abs() {
        place if place.x < 20.0 && place.y < 5.0 => Rgba([255; 4]),
        place if place.length() < 45.0 => Rgba([20, 40, 200, 255]),
        _ => Rgba([0; 4]),
    });
    badge.save(files.path("badge.png")).unwrap();
    let (triangles, _) = export(&[&files.path("badge.png")], PLAQUE);
    let top = triangles.as_flattened().iter().map(|point| point.y).fold(f32::MIN, f32::max);
    let bottom = lowest_faces(&triangles)[0][0].y;
    assert!((top - bottom - 3.0).abs() < 0.1, "{top} over {bottom}");
    let mut highest = triangles.as_flattened().iter().filter(|point| point.y > top - 1.0);
    assert!(highest.all(|point| point.x.abs() < 13.0 && point.z.abs() < 4.0));

    let warnings = super::open(&[&files.path("badge.png")], "").2;
    assert!(warnings.contains("by its alpha, and not by its colours"), "{warnings}");
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn gears_are_cut_out_as_three_bodies() {
    let (_, summary) = export(&[&corpus().join("faults/parts/gears.png").display().to_string()], PLAQUE);
    assert!((summary.volume.unwrap() / 1435.0 - 1.0).abs() < 0.01 && summary.open_edges == 0, "{summary:?}");
}
