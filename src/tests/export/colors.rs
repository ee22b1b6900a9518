//! A 3MF gives each triangle a filament, by the colours of layers, ramps and vertices.

use glam::DVec3;

use super::export_3mf;
use crate::testing::{Files, Solid};

/// The middle, the area and the paint code of each triangle.
fn painted(model: &str) -> Vec<(DVec3, f64, &str)> {
    fn value<'a>(line: &'a str, name: &str) -> &'a str {
        line.split_once(&format!("{name}=\"")).unwrap().1.split_once('"').unwrap().0
    }
    let lines = |start: &'static str| model.lines().filter(move |line| line.starts_with(start));
    let points: Vec<DVec3> = lines("<vertex ")
        .map(|line| ["x", "y", "z"].map(|axis| value(line, axis).parse().unwrap()).into())
        .collect();
    let triangle = |line| {
        let corners @ [a, b, c] =
            ["v1", "v2", "v3"].map(|name| points[value(line, name).parse::<usize>().unwrap()]);
        (
            (a + b + c) / 3.0,
            crate::math::doubled_area(corners).length() / 2.0,
            value(line, "mmu_segmentation"),
        )
    };
    lines("<triangle ").map(triangle).collect()
}

#[test]
fn a_logo_has_its_own_filament() {
    let files = Files::new();
    let lid = files.bytes("lid.stl", &Solid::prism(32, 10.0, 4.0).stl());
    let logo = "formula=smoothstep(4.1,3.9,length(vec2(x,y))) midlevel=0 amount=0.6 only=top color=ff0000";
    for detail in ["max-error=0.05", "level=24", "max-triangles=400"] {
        let (summary, model) =
            export_3mf(&format!("mesh={lid} up=z {logo} {detail}"), &files.path("lid.3mf"));
        assert!(matches!(summary.filaments[..], [_, [255, 0, 0]]), "{summary:?}");
        let red: Vec<_> = painted(&model).into_iter().filter(|(_, _, code)| *code == "8").collect();
        let on_top: f64 = red.iter().filter(|(middle, ..)| middle.z > 4.55).map(|(_, area, _)| area).sum();
        assert!(red.iter().all(|(middle, ..)| middle.truncate().length() < 4.2), "{detail}");
        assert!((40.0..52.0).contains(&on_top), "{detail}: {on_top}");
    }
}

#[test]
fn a_ramp_makes_a_snow_line_only_if_it_is_asked_for() {
    let files = Files::new();
    let slope = files.heights("slope.png", 64, |u, _| u);
    let block = format!("shape=plane height={slope} size=100 amount=10 midlevel=0 solid=2 level=40");
    let (summary, model) = export_3mf(&block, &files.path("plain.3mf"));
    assert!(summary.filaments.is_empty() && !model.contains("mmu_segmentation"));

    let ramp = "ramp=205020@0.3,808080@0.3,808080@0.7,ffffff@0.7";
    let (summary, model) = export_3mf(&format!("{block} {ramp}"), &files.path("snow.3mf"));
    assert_eq!(summary.filaments, [[0x20, 0x50, 0x20], [0x80; 3], [0xff; 3]]);
    for (middle, _, code) in painted(&model) {
        let is_ground = middle.truncate().abs().max_element() < 49.99 && middle.z > -1.0;
        match if is_ground { middle.z } else { 0.0 } {
            _ if code.ends_with('3') => {}
            ..2.9 => assert_eq!(code, "4"),
            3.1..6.9 => assert_eq!(code, "8"),
            7.1.. => assert_eq!(code, "0C"),
            _ => {}
        }
    }
}

/// The area that a paint code gives the second filament, as a share of its triangle's. It reads the code from its end.
fn second_share(code: &mut impl Iterator<Item = char>) -> f64 {
    match code.next().unwrap() {
        '3' => (0..4).map(|_| second_share(code) / 4.0).sum(),
        other => f64::from(other == '8'),
    }
}

#[test]
fn a_snow_line_runs_through_large_triangles() {
    let files = Files::new();
    let line = "shape=plane formula=x midlevel=0 size=100 amount=0.1 ramp=205020@0.26,ffffff@0.26";
    let (summary, model) = export_3mf(line, &files.path("slope.3mf"));
    let snow =
        painted(&model).into_iter().map(|(_, area, code)| area * second_share(&mut code.chars().rev()));
    let snow = snow.sum::<f64>();
    assert!(summary.triangles < 20 && (snow / 3700.0 - 1.0).abs() < 0.02, "{snow} of {summary:?}");
}

#[test]
fn shades_of_vertex_colours_share_a_filament() {
    let files = Files::new();
    let strip = |(y, color): (usize, &str)| {
        format!("v 0 {y} 0 {color}\nv 1 {y} 0 {color}\nv 0 {y} 1 {color}\nf -3 -2 -1\n")
    };
    let obj: String = ["1 0 0", "0.95 0 0", "0 0 1"].into_iter().enumerate().map(strip).collect();
    let line = format!("mesh={} displace=none level=1", files.text("strips.obj", &obj));
    let (summary, model) = export_3mf(&line, &files.path("strips.3mf"));
    assert_eq!(summary.filaments, [[255, 0, 0], [0, 0, 255]]);
    assert_eq!(painted(&model).iter().map(|(.., code)| *code).collect::<Vec<_>>(), ["4", "4", "8"]);
}
