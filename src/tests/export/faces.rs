//! Which faces of a part get relief: holes keep their size, and a face that a point names ends in a fillet.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, dvec3};

use super::{block, knurl, mesh, warns};
use crate::surface::BaseSurface;
use crate::testing::{Files, Solid, corpus, settings};
use crate::{Error, Mesh, Scene};

/// Every displaced face moves out by 0.3.
const SWELLING: &str = "formula=1 amount=0.3 midlevel=0 max-error=0.05 up=z";

fn swollen(solid: &Solid, line: &str) -> Mesh {
    let files = Files::new();
    mesh(&format!("mesh={} {SWELLING} {line}", files.bytes("part.stl", &solid.stl())))
}

fn points(mesh: &Mesh) -> impl Iterator<Item = DVec3> {
    mesh.positions.iter().map(|&point| glam::Vec3::from(point).into())
}

fn radius(point: DVec3) -> f64 {
    point.truncate().length()
}

/// Whether the surface has left a point of the base. It fails if the relief there is only partly faded.
fn has_moved(mesh: &Mesh, point: DVec3) -> bool {
    let triangles = super::triangles_of(mesh).into_iter().map(|triangle| triangle.map(DVec3::from));
    let distance =
        triangles.map(|triangle| crate::math::distance_to_triangle(point, triangle)).fold(9.0, f64::min);
    assert!(!(0.05..0.24).contains(&distance), "{point} has moved by {distance}");
    distance > 0.1
}

/// Part of a circle round `centre`, in steps of a sixteenth of a half turn. It counts quarter turns from straight outward.
fn arc(centre: (f64, f64), radius: f64, quarters: [i32; 2]) -> impl Iterator<Item = (f64, f64)> {
    (8 * quarters[0]..=8 * quarters[1]).map(move |step| {
        let (sine, cosine) = (FRAC_PI_2 * f64::from(step) / 8.0).sin_cos();
        (centre.0 + radius * cosine, centre.1 + radius * sine)
    })
}

/// A knob of radius 15 and height 16, whose top edge is rounded.
fn rounded_knob() -> Solid {
    let outline =
        [(0.0, 0.0), (15.0, 0.0)].into_iter().chain(arc((13.0, 14.0), 2.0, [0, 1])).chain([(0.0, 16.0)]);
    Solid::revolved(64, &outline.collect::<Vec<_>>())
}

/// The radius of the vase's outside.
fn belly(height: f64) -> f64 {
    20.0 + 12.0 * (height / 14.0).sin()
}

/// A vase 72 high, whose wall is 1.6 thick and has a round rim.
fn vase() -> Solid {
    let wall = |inset: f64| (1..=36).map(move |ring| f64::from(2 * ring)).map(move |z| (belly(z) - inset, z));
    let rim = arc((belly(72.0) - 0.8, 72.0), 0.8, [0, 2]).skip(1).take(15);
    let outside = [(0.0, 0.0), (belly(0.0), 0.0)].into_iter().chain(wall(0.0));
    Solid::revolved(48, &outside.chain(rim).chain(wall(1.6).rev()).chain([(0.0, 2.0)]).collect::<Vec<_>>())
}

#[test]
fn holes_keep_their_size_while_the_outside_is_displaced() {
    let part = |sides, hole: &[(f64, f64)]| {
        Solid::revolved(sides, &[&[hole[hole.len() - 1], (12.0, 0.0), (12.0, 10.0)], hole].concat())
    };
    let bore = part(32, &[(2.0, 10.0), (2.0, 0.0)]);
    let slot =
        bore.moved(|point| point + DVec3::X * 8.0 * point.x.signum() * f64::from(point.x.abs() > 1e-9));
    let blind =
        Solid::revolved(32, &[(0.0, 0.0), (12.0, 0.0), (12.0, 10.0), (2.0, 10.0), (2.0, 4.0), (0.0, 3.0)]);
    let corners = [((11.0, 1.0), [-1, 0]), ((11.0, 9.0), [0, 1]), ((3.0, 9.0), [1, 2]), ((3.0, 1.0), [2, 3])];
    let outline = corners.into_iter().flat_map(|(centre, quarters)| arc(centre, 1.0, quarters));
    let rounded = Solid::revolved(64, &outline.chain([(11.0, 0.0)]).collect::<Vec<_>>());
    for (name, solid, inside) in [
        ("rounded all over", &rounded, dvec3(2.0, 0.0, 5.0)),
        ("bore", &bore, dvec3(2.0, 0.0, 5.0)),
        ("slot", &slot, dvec3(3.0, 2.0, 5.0)),
        ("tilted", &bore.moved(|point| point.rotate_x(0.6)), dvec3(2.0, 0.0, 5.0).rotate_x(0.6)),
        ("nut trap", &part(6, &[(3.2, 10.0), (3.2, 7.6), (1.7, 7.6), (1.7, 0.0)]), dvec3(2.4, 0.0, 7.6)),
        ("counterbore", &part(128, &[(7.0, 10.0), (7.0, 6.0), (2.0, 6.0), (2.0, 0.0)]), dvec3(4.5, 0.0, 6.0)),
        ("countersink", &part(32, &[(4.0, 10.0), (2.0, 8.0), (2.0, 0.0)]), dvec3(3.0, 0.0, 9.0)),
        ("spacer", &part(32, &[(11.0, 10.0), (11.0, 0.0)]), dvec3(11.0, 0.0, 5.0)),
        ("blind", &blind, dvec3(1.0, 0.0, 3.5)),
    ] {
        let kept = swollen(solid, "");
        assert_eq!((kept.summary.kept_holes, kept.summary.open_edges), (1, 0), "{name}");
        assert!(!has_moved(&kept, inside) && kept.summary.size[0] > 24.5, "{name}");
        let free = swollen(solid, "keep-holes=off");
        assert!(has_moved(&free, inside) && free.summary.kept_holes == 0, "{name}");
    }
    let stacked = swollen(&bore, "only=walls layer2.formula=1 layer2.amount=0.2 layer2.midlevel=0");
    assert!(points(&stacked).all(|point| radius(point) > 1.98));
}

#[test]
fn the_bore_of_a_thin_elbow_is_a_hole_however_it_lies() {
    let rings = |radius: f64| (0..=16).map(move |ring| (radius, f64::from(ring)));
    let outline: Vec<_> = rings(11.0).chain(rings(9.0).rev()).chain([(11.0, 0.0)]).collect();
    let bent = |point: DVec3| dvec3(25.0 + point.x, point.y, 0.0).rotate_y(-FRAC_PI_2 * point.z / 16.0);
    let elbow = Solid::revolved(32, &outline).moved(bent);
    for turn in [0.0, 0.5, 1.1] {
        let elbow = elbow.moved(|point| point.rotate_x(turn).rotate_z(turn));
        assert_eq!(swollen(&elbow, "").summary.kept_holes, 1, "turned by {turn}");
    }
}

#[test]
fn a_dense_smooth_ring_is_no_part_and_has_no_hole() {
    let outline: Vec<_> = (0..=12)
        .map(|step| glam::DVec2::from_angle(FRAC_PI_2 * f64::from(step % 12) / 3.0))
        .map(|way| (7.0 + 4.0 * way.x, 4.0 * way.y))
        .collect();
    let files = Files::new();
    let ring = files.bytes("ring.stl", &Solid::revolved(1600, &outline).stl());
    assert_eq!(mesh(&format!("mesh={ring} formula=1 amount=0.3 level=1")).summary.kept_holes, 0);
}

#[test]
fn the_inside_of_a_vase_or_a_box_is_no_hole() {
    let outline = [(0.0, 0.0), (20.0, 0.0), (20.0, 12.0), (18.0, 12.0), (18.0, 2.0), (0.0, 2.0)];
    let steps = block(DVec3::ZERO, dvec3(20.0, 20.0, 5.0)).with(&block(5.0 * DVec3::Z, DVec3::splat(10.0)));
    for solid in [vase(), Solid::revolved(4, &outline), steps] {
        assert_eq!(swollen(&solid, "").summary.kept_holes, 0);
    }
    let drained = [&[(2.0, 0.0)], &outline[1..5], &[(2.0, 2.0), (2.0, 0.0)]].concat();
    let pot = swollen(&Solid::revolved(32, &drained), "");
    assert!(pot.summary.kept_holes == 1 && has_moved(&pot, dvec3(18.0, 0.0, 7.0)));
}

#[test]
fn a_face_ends_in_a_fillet_and_goes_right_round() {
    let [top, wall, far_wall, bottom] =
        [dvec3(0.0, 5.0, 16.0), dvec3(15.0, 0.0, 8.0), dvec3(-15.0, 0.0, 8.0), dvec3(0.0, 5.0, 0.0)];
    for (line, expected) in [
        ("keep-at=0,0,16", [false, true, true, true]),
        ("keep-at=0,0,16 face-angle=100", [false, false, false, true]),
        ("only-at=15,0,8", [false, true, true, false]),
        ("only-at=15,0,8 only=bottom", [false, true, true, true]),
        ("only=ends keep=top", [false, false, false, true]),
        ("only=walls", [false, true, true, false]),
        (
            "only=top layer2.formula=1 layer2.amount=0.3 layer2.midlevel=0 layer2.only-at=0,0,0",
            [true, false, false, true],
        ),
    ] {
        let knob = swollen(&rounded_knob(), line);
        assert_eq!([top, wall, far_wall, bottom].map(|point| has_moved(&knob, point)), expected, "{line}");
        assert_eq!(knob.summary.open_edges, 0, "{line}");
    }
}

#[test]
fn one_point_spares_the_whole_inside_of_a_vase() {
    let on_wall = |inset: f64, height: f64| dvec3(-(belly(height) - inset), 0.0, height);
    for line in [format!("keep-at={},0,10", belly(10.0) - 1.6), format!("only-at={},0,22", belly(22.0))] {
        let vase = swollen(&vase(), &line);
        for height in [6.0, 22.0, 44.0, 66.0] {
            assert!(
                has_moved(&vase, on_wall(0.0, height)) && !has_moved(&vase, on_wall(1.6, height)),
                "{line}: {height}"
            );
        }
    }
}

#[test]
fn a_point_that_names_no_usable_face_says_what_would_do() {
    let far = settings("shape=cube up=y layer2.only-at=0,9,0");
    let error = Mesh::new(&Scene::load(&far).unwrap(), &far).unwrap_err();
    assert!(matches!(&error, Error::Setting { name, .. } if name == "layer2.only-at"), "{error}");
    assert!(error.to_string().contains("from the nearest face, which is at"), "{error}");
    assert!(warns(&swollen(&Solid::knob(), "only-at=4,0,10").summary, "--keep-holes off"));
}

#[test]
fn a_round_part_is_wrapped_by_default() {
    let files = Files::new();
    let lying = Solid::knob().moved(|point| point.rotate_y(FRAC_PI_2));
    for (solid, placing, mapping) in [
        (Solid::prism(64, 20.0, 5.0), "", "cylinder"),
        (lying, "", "cylinder mapping-axis=x"),
        (Solid::prism(6, 20.0, 5.0), "", "box"),
        (Solid::prism(64, 20.0, 5.0), "repeat=off", "box"),
    ] {
        let part = files.bytes("part.stl", &solid.stl());
        let line = format!("mesh={part} up=z height={} tile-size=8 level=3 {placing}", knurl(&files));
        assert!(mesh(&line).positions == mesh(&format!("{line} mapping={mapping}")).positions, "{mapping}");
    }
}

#[test]
fn a_tilted_part_is_wrapped_round_its_own_axis() {
    let spacer = Solid::revolved(37, &[(2.1, 0.0), (14.0, 0.0), (14.0, 9.0), (2.1, 9.0), (2.1, 0.0)]);
    let handle = Solid::cuboid(dvec3(12.0, 4.0, 14.0)).moved(|point| point + dvec3(21.0, 0.0, 8.0));
    let mug = Solid::prism(48, 15.0, 30.0).with(&handle);
    let nut = Solid::revolved(6, &[(5.0, 0.0), (12.0, 0.0), (12.0, 9.0), (5.0, 9.0), (5.0, 0.0)]);
    // A CAD program may cut a flat face into any triangles.
    let cut = |&[a, b, c]: &[DVec3; 3]| {
        [[a, b], [b, c], [c, a]].map(|[from, to]| [from, to, 0.7 * a + 0.2 * b + 0.1 * c])
    };
    let nut = Solid(nut.0.iter().flat_map(cut).collect());
    let ends = arc((0.0, 0.0), 10.0, [-1, 0]).chain(arc((0.0, 25.0), 10.0, [0, 1]));
    let capsule =
        Solid::revolved(40, &ends.map(|(radius, z)| ((radius * 1e6).round() / 1e6, z)).collect::<Vec<_>>());
    let files = Files::new();
    for (name, solid) in
        [("spacer", spacer), ("mug", mug), ("capsule", capsule), ("knob", rounded_knob()), ("nut", nut)]
    {
        for axis in [dvec3(0.2, -0.5, 0.8), dvec3(0.05, 0.0, 1.0), DVec3::ONE, dvec3(1.0, 0.3, 0.0)] {
            let axis = axis.normalize();
            let turn = DQuat::from_rotation_arc(DVec3::Z, axis);
            let part = files.bytes("part.stl", &solid.moved(|point| turn * point + 40.0).stl());
            for mapping in
                ["auto", "cylinder"].into_iter().skip(usize::from(["capsule", "nut"].contains(&name)))
            {
                let line = format!("mesh={part} up=y height=builtin:ribs mapping={mapping} keep-holes=off");
                let layout = Scene::load(&settings(&line)).unwrap().base.mesh().layout.unwrap();
                let found = layout.projector.axis.unwrap_or_default();
                assert!(found.dot(axis).abs() > 0.99999, "{name} along {axis}, {mapping}: {found}");
            }
        }
    }
}

#[test]
fn a_wrapped_map_is_not_smeared_along_a_rib() {
    let files = Files::new();
    let rib = block(dvec3(17.0, -2.0, 4.0), dvec3(12.0, 4.0, 14.0));
    let mug = files.bytes("mug.stl", &Solid::prism(48, 15.0, 40.0).with(&rib).stl());
    let mug = mesh(&format!("mesh={mug} up=z height={} tile-size=8 amount=0.1 level=2", knurl(&files)));
    let on_side = |triangle: &&[u32; 3]| {
        triangle.iter().map(|&index| mug.positions[index as usize]).all(|[x, y, _]| x > 16.0 && y > 1.9)
    };
    let [mut area, mut in_map] = [0.0; 2];
    for triangle in mug.triangles.iter().filter(on_side) {
        let [a, b, c] = triangle.map(|index| glam::Vec3::from(mug.positions[index as usize]));
        area += (b - a).cross(c - a).length();
        let [a, b, c] = triangle.map(|index| 8.0 * glam::Vec2::from(mug.uvs[index as usize]));
        in_map += (b - a).perp_dot(c - a).abs();
    }
    assert!((in_map / area - 1.0).abs() < 0.15, "{in_map} of {area}");
}

#[test]
fn a_wrapped_map_lies_flat_on_an_end_with_a_rounded_edge() {
    let files = Files::new();
    let knob = files.bytes("knob.stl", &rounded_knob().stl());
    let knob = mesh(&format!("mesh={knob} up=z height={} tile-size=8 amount=0.3 level=3", knurl(&files)));
    let on_top = || points(&knob).zip(&knob.uvs).filter(|(point, _)| point.z > 15.0 && radius(*point) < 12.0);
    let (first, &[u, v]) = on_top().next().unwrap();
    for (point, uv) in on_top() {
        let repeats = f64::from((uv[0] - u).hypot(uv[1] - v));
        assert!((radius(point - first) - 8.0 * repeats).abs() < 0.6, "{point}");
    }
    assert_eq!(knob.summary.open_edges, 0);
}

#[test]
fn a_wall_that_the_relief_thins_is_measured_and_warned_of() {
    let files = Files::new();
    let outline = [(0.0, 0.0), (12.0, 0.0), (12.0, 20.0), (10.4, 20.0), (10.4, 3.0), (0.0, 3.0)];
    let cup = files.bytes("cup.stl", &Solid::revolved(96, &outline).stl());
    let export = |line: &str| {
        let dent = "formula=max(0,1-length(p-vec3(12,0,9))/4)";
        let settings =
            settings(&format!("mesh={cup} up=z {dent} midlevel=0 only-at=12,0,9 max-error=0.02 {line}"));
        Mesh::export(&Scene::load(&settings).unwrap(), &settings, files.path("out.stl")).unwrap()
    };
    for (line, thickness, is_warned_of) in [
        ("amount=-1.2", 0.4, true),
        ("amount=-1.2 max-triangles=300", 0.4, true),
        ("amount=-1.2 min-wall=0.3", 0.4, false),
        ("amount=-0.5", 1.1, false),
        ("amount=-3", 0.0, true),
        // The wall was this thin already.
        ("amount=0.5 min-wall=2", 1.6, false),
    ] {
        let summary = export(line);
        assert!((summary.thinnest_wall.unwrap() - thickness).abs() < 0.06, "{line}: {summary:?}");
        assert_eq!(warns(&summary, "--min-wall"), is_warned_of, "{line}: {summary:?}");
    }
    // Each part of a wide dent is marked.
    let all_round = export("amount=-1.2 formula=1").flaws;
    assert!((0..4).all(|quarter| {
        let side = DVec3::X.rotate_y(FRAC_PI_2 * f64::from(quarter));
        all_round.iter().any(|flaw| flaw.place.dot(side) > 10.0)
    }));
    let place = DVec3::from(export("amount=-1.2").thinnest_wall_at.unwrap());
    assert!(place.distance(dvec3(10.8, 0.0, 9.0)) < 0.3, "{place}");
    assert_eq!(mesh("shape=plane level=2").summary.thinnest_wall, None);

    let from_both_sides = mesh(&format!("mesh={cup} {SWELLING} amount=-0.5 keep-holes=off")).summary;
    assert!((from_both_sides.thinnest_wall.unwrap() - 0.6).abs() < 0.06, "{from_both_sides:?}");
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn real_parts_keep_their_holes_and_their_bottoms() {
    let path = |name: &str| corpus().join(name).display().to_string();
    let knurl = format!("height={} up=z", path("faults/parts/knurl.jpg"));
    let holder = path("faults/parts/holder.stl");
    let holder =
        mesh(&format!("mesh={holder} {knurl} tile-size=10 amount=0.4 midlevel=0 keep=ends max-error=0.1"));
    assert!(holder.summary.kept_holes == 3 && holder.summary.size[0] > 40.5, "{:?}", holder.summary);
    assert!(points(&holder).all(|point| point.z >= 0.0 && (point.x.abs() - 14.0).hypot(point.y) > 1.63));

    for (part, point, kept, displaced) in [
        ("vase_round", "30.8,0,9", dvec3(-10.14, 0.0, 108.0), dvec3(-11.74, 0.0, 108.0)),
        ("knob_fillet", "0,0,16", dvec3(9.0, 0.0, 16.0), dvec3(15.0, 0.0, 8.0)),
    ] {
        let part =
            mesh(&format!("mesh={} {SWELLING} keep-at={point}", path(&format!("faults/parts/{part}.stl"))));
        assert!(!has_moved(&part, kept) && has_moved(&part, displaced), "{point}");
    }
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_real_vase_is_warned_of_its_thinned_wall() {
    let files = Files::new();
    let path = |name: &str| corpus().join("faults/parts").join(name).display().to_string();
    let settings = settings(&format!(
        "mesh={} height={} up=z mapping=cylinder tile-size=12 amount=1.15 midlevel=1 keep=ends keep-at=28.4,0,6",
        path("vase_flat.stl"),
        path("../knurl.png")
    ));
    let summary = Mesh::export(&Scene::load(&settings).unwrap(), &settings, files.path("out.stl")).unwrap();
    assert!(summary.thinnest_wall.unwrap() < 0.3 && summary.thinnest_wall_at.is_some(), "{summary:?}");
    assert!(warns(&summary, "--min-wall"), "{summary:?}");
}
