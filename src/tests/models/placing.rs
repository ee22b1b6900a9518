//! Where the pattern lies, and the faces that are kept.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles, dvec2, dvec3};

use super::{Exported, marker};
use crate::testing::{Files, Solid};

/// The middle of the marker, from the middle of its map, to the right and up.
const MARKER: [f64; 2] = [-0.225, 0.325];

/// Fails unless the marker is raised at one of the eight places that turning and mirroring could take it to.
#[track_caller]
fn assert_reads_rightly(exported: &Exported, [centre, right, up]: [DVec3; 3]) {
    let [x, y] = MARKER;
    let places = [(x, y), (-x, y), (x, -y), (-x, -y), (y, x), (-y, x), (y, -x), (-y, -x)];
    let rises =
        places.map(|(x, y)| exported.rise(centre + right * x + up * y, right.cross(up).normalize()).round());
    assert_eq!(rises, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "round {centre}");
}

#[test]
fn each_face_of_a_part_carries_one_pattern_that_reads_rightly_from_outside() {
    let files = Files::new();
    let exported =
        Exported::of(&Solid::cuboid(DVec3::splat(40.0)), &format!("height={} amount=1", marker(&files)))
            .closed();
    let sides = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y].map(|normal| (normal, DVec3::Z));
    for (normal, up) in sides.into_iter().chain([(DVec3::Z, DVec3::Y), (DVec3::NEG_Z, DVec3::NEG_Y)]) {
        assert_reads_rightly(&exported, [20.0 * normal, 40.0 * up.cross(normal), 40.0 * up]);
    }
}

#[test]
fn a_logo_lies_once_with_its_size_turn_and_offset() {
    let files = Files::new();
    let plate = Solid::cuboid(dvec3(100.0, 100.0, 10.0));
    let logo = format!("height={} amount=1 mapping=planar repeat=off tile-size=20", marker(&files));
    let x = 20.0 * DVec3::X;
    let y = 20.0 * DVec3::Y;
    let top = 5.0 * DVec3::Z;
    for (line, frame) in [
        ("", [top, x, y]),
        ("tile-size=20,40", [top, x, 2.0 * y]),
        ("map-rotation=90", [top, y, -x]),
        ("map-offset=1,-0.5", [top + x - 0.5 * y, x, y]),
        ("size=50", [top / 2.0, x, y]),
        ("mapping-axis=x tile-size=8", [50.0 * DVec3::X, 0.4 * y, 8.0 * DVec3::Z]),
    ] {
        let exported = Exported::of(&plate, &format!("{logo} {line}")).closed();
        assert_reads_rightly(&exported, frame);
        let [centre, right, up] = frame;
        let [_, high] = exported.extent();
        let is_raised =
            |point: &DVec3| point.abs().cmpgt(high - right.cross(up).normalize() * 0.5 + 1e-4).any();
        assert!(
            exported.points().filter(is_raised).all(|point| point.distance(centre) < up.length()),
            "{line}"
        );
    }
    let flipped = Exported::of(&plate, &format!("{logo} flip-v=on"));
    assert_eq!(flipped.rise(top + x * MARKER[0] - y * MARKER[1], DVec3::Z).round(), 1.0);
}

#[test]
fn a_knob_gets_whole_repeats_and_keeps_its_ends_and_its_bore() {
    let files = Files::new();
    let ribs = files.heights("ribs.png", 64, |u, _| 0.5 + 0.5 * (TAU * u).cos());
    let line = format!(
        "height={ribs} mapping=cylinder tile-size=6 amount=0.5 keep=ends keep-at=4,0,15 max-error=0.02"
    );
    let exported = Exported::of(&Solid::knob(), &line).closed();
    assert_eq!((exported.mesh.summary.folded_triangles, exported.warnings.as_str()), (0, ""));

    // The circumference is 94.2, and one repeat is 6 wide.
    let is_high = |step: i32| {
        let outward = DVec3::X.rotate_z(TAU * (f64::from(step) + 0.3) / 192.0);
        exported.rise(15.0 * outward + 10.0 * DVec3::Z, outward) > 0.25
    };
    let rising: Vec<i32> = (0..192).filter(|&step| !is_high(step) && is_high(step + 1)).collect();
    assert!(
        rising.len() == 16 && rising.array_windows().all(|[a, b]| (11..=13).contains(&(b - a))),
        "{rising:?}"
    );

    assert_eq!(exported.extent().map(|corner| corner.z), [0.0, 20.0]);
    for point in exported.points().filter(|point| point.xy().length() < 14.9) {
        let radius = point.xy().length();
        let is_at_an_end = point.z == 0.0 || point.z == 20.0;
        assert!(is_at_an_end || (3.99..4.0001).contains(&radius), "{point}");
    }
    let unkept =
        Exported::of(&Solid::knob(), &line.replace("keep=ends keep-at=4,0,15", "keep=top keep-holes=off"))
            .closed();
    assert!(unkept.extent()[0].z < -0.4 && unkept.points().any(|point| point.xy().length() < 3.6));
}

#[test]
fn a_smooth_model_keeps_its_flat_foot() {
    let dome = Solid::ball(10.0).moved(|point| point.with_z(point.z.max(-9.0)));
    let exported = Exported::of(&dome, "amount=1 keep=bottom").closed();
    assert!(exported.rise(dvec2(0.3, 0.2).extend(-9.0), DVec3::NEG_Z).abs() < 1e-6);
    assert!(exported.extent()[0].z > -9.001 && exported.extent()[1].z > 10.99, "{:?}", exported.extent());
}

#[test]
fn a_flag_that_cannot_act_says_so() {
    for (line, words) in [
        ("keep=bottom", "no face that looks straight down"),
        ("only=top", "no face that looks straight up"),
        ("mapping-axis=x", "--mapping-axis has no effect"),
        ("tile=2 tile-size=1", "--tile has no effect"),
        ("repeat=off mapping=triplanar", "--repeat has no effect"),
    ] {
        assert!(
            Exported::of(&Solid::ball(1.0), &format!("level=1 {line}")).warnings.contains(words),
            "{line}"
        );
    }
    assert!(Exported::new("level=1 weld=1 keep=top").warnings.lines().count() == 2);
}

#[test]
fn a_handle_or_a_foot_leaves_a_logo_on_the_wall_as_it_was() {
    let files = Files::new();
    let cup = Solid::revolved(96, &[(0.0, 0.0), (10.0, 0.0), (10.0, 40.0), (0.0, 40.0)]);
    let logo = format!("height={} amount=1 mapping=cylinder repeat=off tile-size=20", marker(&files));
    let marked = |solid: &Solid| {
        let exported = Exported::of(solid, &logo);
        let is_raised =
            |point: &DVec3| (10.7..11.1).contains(&point.xy().length()) && point.z > 20.0 && point.y < 0.0;
        crate::math::enclosing_box(exported.points().filter(is_raised))
    };
    let handle = Solid::cuboid(dvec3(8.0, 4.0, 20.0)).moved(|point| point + dvec3(16.0, 0.0, 20.0));
    let footed =
        Solid::revolved(96, &[(0.0, 0.0), (20.0, 0.0), (20.0, 3.0), (10.0, 3.0), (10.0, 40.0), (0.0, 40.0)]);
    let expected = marked(&cup);
    for found in [cup.with(&handle), footed].iter().map(marked) {
        assert!((0..2).all(|end| found[end].abs_diff_eq(expected[end], 0.4)), "{found:?} for {expected:?}");
    }
}

#[test]
fn an_export_that_misses_its_aim_says_so() {
    let files = Files::new();
    let plate = Solid::cuboid(dvec3(40.0, 40.0, 1.0));
    let logo = format!("height={} mapping=planar repeat=off tile-size=20 max-error=0.25", marker(&files));
    assert_eq!(Exported::of(&plate, &format!("{logo} amount=-0.6")).warnings, "");
    for (line, words) in [
        ("amount=1 map-offset=10,0", "nothing is displaced"),
        ("amount=1 keep=top", "nothing is displaced"),
        ("amount=-1.5 keep=bottom", "cuts through"),
        ("amount=0.6 midlevel=0.5", "--midlevel 0.00 leaves them"),
        ("mapping=uv", "has no UVs"),
    ] {
        assert!(Exported::of(&plate, &format!("{logo} {line}")).warnings.contains(words), "{line}");
    }
}

#[test]
fn a_coloured_logo_on_a_part_is_its_relief() {
    let files = Files::new();
    let texel =
        |x: u32, y: u32| image::Rgba([200, 20, 20, if x.min(y) > 4 && x.max(y) < 10 { 255 } else { 0 }]);
    image::RgbaImage::from_fn(16, 16, texel).save(files.path("logo.png")).unwrap();
    let part = Solid::cuboid(DVec3::ONE);
    for (model, is_relief) in
        [(files.bytes("a.stl", &part.stl()), true), (files.text("a.obj", &part.obj()), false)]
    {
        let mut settings = crate::Settings::default();
        crate::Scene::open([model, files.path("logo.png")], &mut settings).unwrap();
        assert_eq!((settings.height.is_some(), settings.color_map.is_some()), (is_relief, !is_relief));
    }
}
