//! What printing needs from an export: a 3MF with its unit, the size and the volume, and a warning if triangles cross.

use glam::{DVec3, dvec3};

use super::{assert_is_a_ball, export_3mf, knurl, mesh, rough_map, triangles_of, warns};
use crate::testing::{Files, Solid, settings, volume};
use crate::{Mesh, Scene};

#[test]
fn a_3mf_is_closed_by_its_indices_and_has_z_up() {
    let files = Files::new();
    let map = rough_map(&files);
    let path = files.path("print.3mf");
    for detail in ["max-error=0.1", "level=20"] {
        let (summary, model) =
            export_3mf(&format!("shape=plane height={map} size=100 amount=5 solid=3 {detail}"), &path);
        assert!(model.contains(r#"unit="millimeter""#) && summary.warnings.is_empty(), "{summary:?}");
        assert!(summary.size[..2] == [100.0; 2] && summary.size[2] < 9.0, "{summary:?}");
        // Euler's formula holds only if no vertex is repeated.
        assert_eq!(model.matches("<vertex ").count() as u64, summary.triangles / 2 + 2);
        let again = mesh(&format!("mesh={path} up=z displace=none level=1"));
        assert_is_a_ball(&triangles_of(&again), detail);
        assert!((volume(&triangles_of(&again)) / summary.volume.unwrap() - 1.0).abs() < 1e-5);
    }
    assert!(warns(&export_3mf("shape=plane level=2", &path).0, "--solid closes it"));
}

#[test]
fn a_3mf_has_the_unit_of_its_model_until_that_is_given_a_size() {
    let files = Files::new();
    let (glb, metres) = (files.path("ball.glb"), files.path("ball.3mf"));
    Mesh::export(&Scene::empty(), &settings("displace=none level=1"), &glb).unwrap();
    for (line, path, unit) in [
        (format!("mesh={glb}"), metres.clone(), "meter"),
        (format!("mesh={metres}"), files.path("same.3mf"), "meter"),
        (format!("mesh={metres} size=40"), files.path("sized.3mf"), "millimeter"),
        (format!("mesh={glb} scale=1.02"), files.path("scaled.3mf"), "meter"),
    ] {
        let (_, model) = export_3mf(&format!("{line} displace=none level=1"), &path);
        assert!(model.contains(&format!(r#"unit="{unit}""#)), "{line}");
    }
}

#[test]
fn the_summary_has_the_size_and_a_closed_mesh_its_volume() {
    let files = Files::new();
    let block = Solid::cuboid(dvec3(2.0, 3.0, 5.0)).moved(|point| point + 40.0);
    let summary =
        mesh(&format!("mesh={} up=z displace=none scale=2", files.bytes("block.stl", &block.stl()))).summary;
    assert_eq!((summary.size, summary.crossing_triangles), ([4.0, 6.0, 10.0], Some(0)));
    assert!((summary.volume.unwrap() - 240.0).abs() < 1e-3, "{summary:?}");
    assert_eq!(mesh("shape=plane level=2").summary.volume, None);
}

#[test]
fn a_shallow_pattern_on_a_large_part_keeps_its_depth_by_default() {
    let files = Files::new();
    let map = knurl(&files);
    let plate = "shape=plane size=200";
    for (line, depth) in [
        (format!("{plate} height={map} amount=0.15"), 0.15),
        (format!("{plate} height={map} amount=-0.15 midlevel=1"), 0.15),
        (format!("{plate} height={map} amount=0.03 scale=1,5,1"), 0.15),
        (format!("{plate} formula=0.01*sin(5*x) amount=5"), 0.1),
    ] {
        let summary = mesh(&line).summary;
        assert!(summary.error <= 0.2 * depth && summary.size[1] > 0.6 * depth, "{line}: {summary:?}");
        assert!(summary.warnings.is_empty(), "{line}: {summary:?}");
    }
    let on_a_slope =
        mesh(&format!("{plate} formula=0.01*x amount=20 layer2.height={map} layer2.amount=0.15")).summary;
    assert!(on_a_slope.error <= 0.03 && on_a_slope.triangles > 30, "{on_a_slope:?}");
}

/// The settings of a layer that lays a round logo once.
fn logo(files: &Files, layer: &str) -> String {
    let disc = files.heights("disc.png", 64, |u, v| f64::from(u8::from((u - 0.5).hypot(v - 0.5) < 0.3)));
    let own = format!("height={disc} mapping=planar repeat=off midlevel=0 tile-size=8 amount=1.5");
    own.split(' ').map(|pair| format!("{layer}{pair} ")).collect()
}

#[test]
fn a_small_logo_on_a_long_part_keeps_its_outline_by_default() {
    let files = Files::new();
    let bar = files.bytes("bar.stl", &Solid::cuboid(dvec3(400.0, 12.0, 3.0)).stl());
    let summary = mesh(&format!("mesh={bar} {}", logo(&files, ""))).summary;
    let disc = std::f64::consts::PI * 2.4 * 2.4 * 1.5;
    assert!(
        summary.error <= 0.0401 && (summary.volume.unwrap() - 14400.0 - disc).abs() < 0.04 * disc,
        "{summary:?}"
    );
}

#[test]
fn a_layer_that_misses_the_part_is_named() {
    let files = Files::new();
    let block = files.bytes("block.stl", &Solid::cuboid(DVec3::splat(20.0)).stl());
    let walls = format!("mesh={block} height={} amount=0.5 only=walls max-error=0.1", knurl(&files));
    let on =
        |faces| mesh(&format!("{walls} layer2.visible=off {} layer3.only={faces}", logo(&files, "layer3.")));
    assert_eq!(on("top").summary.warnings, []);
    let summary = on("bottom").summary;
    assert!(summary.warnings.len() == 1 && warns(&summary, "layer 3 does not show"), "{summary:?}");
}

#[test]
fn relief_that_the_error_may_flatten_is_warned_of() {
    let files = Files::new();
    let plate = format!("shape=plane size=200 height={}", knurl(&files));
    for flags in ["amount=0.01", "amount=0.15 max-error=0.2"] {
        let summary = mesh(&format!("{plate} {flags}")).summary;
        assert!(summary.triangles == 2 && warns(&summary, "may be flattened"), "{flags}: {summary:?}");
    }
    assert!(mesh(&format!("{plate} amount=0.01 max-error=0.002")).summary.warnings.is_empty());
}

#[test]
fn triangles_that_cross_are_counted_and_warned_of() {
    let knot = "mesh=builtin:knot displace=noise midlevel=0 noise-octaves=1 noise-frequency=1";
    for detail in ["max-error=0.01", "level=1"] {
        let swollen = mesh(&format!("{knot} {detail} amount=0.3")).summary;
        // This number comes from an independent count.
        assert!(
            swollen.crossing_triangles == Some(683) && warns(&swollen, "683 triangles cross"),
            "{swollen:?}"
        );
        let slender = mesh(&format!("{knot} {detail} amount=0.01")).summary;
        assert!(slender.crossing_triangles == Some(0) && !warns(&slender, "cross"), "{slender:?}");
    }
}

#[test]
fn parts_that_only_touch_do_not_cross() {
    let files = Files::new();
    let crossings = |shift: DVec3| {
        let pair =
            Solid::cuboid(DVec3::ONE).with(&Solid::cuboid(DVec3::splat(0.5)).moved(|point| point + shift));
        mesh(&format!("mesh={} displace=none", files.bytes("pair.stl", &pair.stl())))
            .summary
            .crossing_triangles
            .unwrap()
    };
    assert!(crossings(dvec3(0.75, 0.1, 0.07)) == 0 && crossings(dvec3(0.7, 0.1, 0.07)) > 0);
}

#[test]
fn a_kept_rim_on_a_flaring_wall_is_not_folded() {
    let files = Files::new();
    // At the rim, the wall's normal points down while the rim's own points up.
    let outline = [(0.0, 0.0), (10.0, 0.0), (16.0, 20.0), (14.4, 20.0), (9.0, 2.0), (0.0, 2.0)];
    let vase = files.bytes("vase.stl", &Solid::revolved(48, &outline).stl());
    let relief = format!("height={} mapping=cylinder tile-size=12 amount=0.1 midlevel=1", knurl(&files));
    for detail in ["max-error=0.15", "level=3"] {
        let summary = mesh(&format!("mesh={vase} {relief} keep=ends keep-at=11.7,0,11 {detail}")).summary;
        assert!(summary.folded_triangles == 0 && !warns(&summary, "folds"), "{detail}: {summary:?}");
    }
}
