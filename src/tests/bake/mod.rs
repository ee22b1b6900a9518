//! Bakes, from their inputs to the folder that they write.

mod folders;
mod maps;

use std::path::Path;

use glam::{DVec3, dvec3};

use crate::bake::MapKind;
use crate::disk::Guard;
use crate::monitor::Monitor;
use crate::output::bake::{BakeRequest, BakeSummary, bake};
use crate::output::measure::sculpt::measure_sculpt;
use crate::output::sculpt_file::SculptFile;
use crate::testing::{Files, Solid, corpus, mean, settings};
use crate::{Mesh, Renderer, Result, Scene, Settings};

fn request(map_size: u32, maps: &[MapKind]) -> BakeRequest {
    BakeRequest { base_triangles: None, map_size, maps: (!maps.is_empty()).then(|| maps.into()) }
}

/// Bakes into the folder `out`, and also returns the warnings.
fn try_bake(
    files: &Files,
    line: &str,
    sculpt: Option<&str>,
    request: &BakeRequest,
) -> Result<(BakeSummary, String)> {
    let settings = settings(line);
    let monitor = Monitor::default();
    let sculpt =
        sculpt.map(|path| SculptFile::open(path.as_ref(), Settings::default(), &monitor)).transpose()?;
    let guard = Guard::new(settings.mesh.clone(), &monitor);
    let summary = bake(
        (&Scene::load(&settings)?, &settings),
        sculpt.as_ref(),
        request,
        Path::new(&files.path("out")),
        &guard,
    )?;
    Ok((summary, monitor.take_warnings().iter().map(ToString::to_string).collect()))
}

/// The mesh that the folder's scene gives.
fn rebuilt(files: &Files, error: f64) -> Mesh {
    let mut settings = Settings { max_error: Some(error), ..Settings::default() };
    let scene = Scene::open([files.path("out/scene.toml")], &mut settings).unwrap();
    assert_eq!(scene.warnings(), []);
    Mesh::new(&scene, &settings).unwrap()
}

fn points(mesh: &Mesh) -> impl Iterator<Item = DVec3> {
    mesh.positions.iter().map(|&point| glam::Vec3::from(point).into())
}

fn bumpy_radius(direction: DVec3) -> f64 {
    1.0 + 0.05 * (direction * 6.0).map(f64::sin).element_product()
}

fn ball(sides: u32) -> Solid {
    let rings = sides / 2;
    let outline =
        (0..=rings).map(|ring| (std::f64::consts::PI * f64::from(ring) / f64::from(rings)).sin_cos());
    Solid::revolved(
        sides,
        &outline.map(|(sine, cosine)| ((sine * 1e9).round() / 1e9, -cosine)).collect::<Vec<_>>(),
    )
}

fn bumpy_ball(files: &Files) -> String {
    files.text("bumpy.obj", &ball(160).moved(|point| point * bumpy_radius(point)).obj())
}

/// A level square of side 2 at a height, whose u runs from `left` to `right`.
fn square(x: f64, y: f64, [left, right]: [f64; 2]) -> String {
    let corners = [(-1.0, 1.0, left, 0), (1.0, 1.0, right, 0), (1.0, -1.0, right, 1), (-1.0, -1.0, left, 1)];
    let lines: String =
        corners.iter().map(|(across, z, u, v)| format!("v {} {y} {z}\nvt {u} {v}\n", x + across)).collect();
    lines + "f -4/-4 -3/-3 -2/-2 -1/-1\n"
}

#[test]
fn a_dense_model_alone_is_rebuilt_closed_and_within_the_stated_distance() {
    let files = Files::new();
    let line = format!("mesh={} displace=none", bumpy_ball(&files));
    let request = BakeRequest { base_triangles: Some(300), ..request(256, &[]) };
    let bytes = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (summary, warnings) = pool.install(|| try_bake(&files, &line, None, &request)).unwrap();
        assert_eq!(warnings, "");
        (std::fs::read(files.path("out/relievo.sfv")).unwrap(), summary)
    };
    let (checksums, summary) = bytes(1);
    let (other_checksums, other) = bytes(3);
    assert!(checksums == other_checksums && summary.distances == other.distances);
    assert_eq!(summary.files, ["base.obj", "height.exr", "normal.png", "scene.toml"]);
    assert!((250..=300).contains(&summary.triangles) && summary.has_new_uvs);

    let mesh = rebuilt(&files, 0.001);
    let worst = points(&mesh)
        .map(|point| (point.length() - bumpy_radius(point.normalize())).abs())
        .fold(0.0, f64::max);
    assert!(mesh.summary.open_edges == 0 && worst < 0.003, "{worst}");
    assert!(summary.distances.larger().max < 0.003, "{:?}", summary.distances);
}

#[test]
fn a_baked_scene_is_shaded_as_its_sculpt_is_and_not_as_its_facets() {
    let files = Files::new();
    let line = format!("mesh={} displace=none", bumpy_ball(&files));
    try_bake(&files, &line, None, &BakeRequest { base_triangles: Some(60), ..request(256, &[]) }).unwrap();
    let mut renderer = Renderer::new().unwrap();
    let mut draw = |path: &str, changes: &[[&str; 2]]| {
        let mut settings =
            settings("view=normal eye=0,0,9 target=0,0,0 fov=8 resolution=48x48 samples=1 level=8");
        let scene = Scene::open([files.path(path)], &mut settings).unwrap();
        changes.iter().for_each(|[name, value]| settings.set(name, value).unwrap());
        renderer.render(&scene.updated(&settings).unwrap(), &settings).unwrap()
    };
    let sculpt = draw("bumpy.obj", &[]);
    for normal_map in [files.path("out/normal.png"), "none".into()] {
        let [baked, plain] = ["on", "off"].map(|baked| {
            let picture = draw("out/scene.toml", &[["normal-map", &normal_map], ["baked", baked]]);
            mean(picture.pixels().iter().zip(sculpt.pixels()).map(|(a, b)| f64::from(a[0].abs_diff(b[0]))))
        });
        assert!(baked < 2.5 && plain > 2.0 * baked, "{normal_map}: {baked} and {plain}");
    }
}

#[test]
fn the_stated_distances_are_true_in_each_direction() {
    let files = Files::new();
    let base = files.text("base.obj", &square(0.0, 0.0, [0.0, 1.0]));
    let sculpt = files.text("sculpt.obj", &(square(0.0, 0.05, [0.0, 1.0]) + &square(0.0, -0.25, [0.0, 1.0])));
    let (summary, _) =
        try_bake(&files, &format!("mesh={base}"), Some(&sculpt), &request(64, &[MapKind::Height])).unwrap();
    let (to, from) = (summary.distances.to_sculpt, summary.distances.from_sculpt);
    assert!(
        to.max < 1e-5 && (from.mean - 0.15).abs() < 0.002 && (from.p99 - 0.3).abs() < 1e-5,
        "{to:?} {from:?}"
    );
}

#[test]
fn an_overhang_gets_a_vector_map_that_reaches_it() {
    let files = Files::new();
    // A toadstool on a ball, which leans over.
    let on_ball =
        (0..=88).map(|step| (f64::from(step) * 3.0 / 88.0).sin_cos()).map(|(sine, cosine)| (sine, -cosine));
    let stem = (1..=12).map(|step| (0.14, 1.0 + 0.025 * f64::from(step)));
    let cap = (-14..=20).map(|step| (f64::from(step) * std::f64::consts::PI / 40.0).sin_cos());
    let cap = cap.map(|(sine, cosine)| ((0.32 * cosine * 1e9).round() / 1e9, 1.44 + 0.14 * sine));
    let toadstool = Solid::revolved(96, &on_ball.chain(stem).chain(cap).collect::<Vec<_>>());
    let sculpt = files
        .text("sculpt.obj", &toadstool.moved(|at| at + dvec3((at.z - 1.0).max(0.0).powi(2), 0.0, 0.0)).obj());
    let line = format!("mesh={}", files.text("base.obj", &ball(16).obj()));

    let (summary, warnings) =
        try_bake(&files, &line, Some(&sculpt), &request(512, &[MapKind::Height])).unwrap();
    assert!(summary.distances.larger().max > 0.1 && warnings.contains("--bake-maps vector"), "{warnings}");
    let (summary, _) = try_bake(&files, &line, Some(&sculpt), &request(512, &[])).unwrap();
    assert!(
        summary.maps[0] == MapKind::Vector && summary.distances.larger().p99 < 0.007,
        "{:?}",
        summary.distances
    );
    assert!(!Path::new(&files.path("out/height.exr")).exists());
    let mesh = rebuilt(&files, 0.01);
    assert!(mesh.summary.open_edges == 0 && points(&mesh).any(|point| point.z > 1.57));
}

#[test]
fn a_ray_passes_over_the_back_of_a_thin_wall_and_the_next_finger() {
    let files = Files::new();
    let wall = |y: f64| Solid::cuboid(dvec3(4.0, 0.01, 4.0)).moved(|point| point + DVec3::Y * y);
    let line = format!("mesh={}", files.text("base.obj", &square(0.0, 0.0, [0.0, 1.0])));
    let bolt = Solid::cuboid(dvec3(3.0, 0.05, 3.0)).moved(|point| point + DVec3::Y * 0.025);
    // In the first the base lies behind the wall, and in the second nearer to the underside of another. In the third the
    // wall's face is buried.
    for (sculpt, top) in
        [(wall(0.03), 0.035), (wall(-0.045).with(&wall(0.04)), -0.04), (wall(0.0).with(&bolt), 0.05)]
    {
        let sculpt = files.text("sculpt.obj", &sculpt.obj());
        let (summary, _) = try_bake(&files, &line, Some(&sculpt), &request(16, &[MapKind::Height])).unwrap();
        assert!(
            summary.heights.unwrap().iter().all(|height| (height - top).abs() < 1e-5),
            "{:?}",
            summary.heights
        );
    }
}

#[test]
fn a_ray_that_slips_through_a_hole_does_not_take_the_far_side_of_the_model() {
    let files = Files::new();
    let base = files.text("base.obj", &(square(0.0, 0.0, [0.0, 0.5]) + &square(0.0, -0.5, [0.5, 1.0])));
    // A quarter of the upper square has no sculpt over it.
    let sculpt = files.text("sculpt.obj", &(square(0.5, 0.01, [0.0, 1.0]) + &square(0.0, -0.49, [0.0, 1.0])));
    let (summary, _) =
        try_bake(&files, &format!("mesh={base}"), Some(&sculpt), &request(64, &[MapKind::Height])).unwrap();
    let heights = summary.heights.unwrap();
    assert!(heights.iter().all(|height| (height - 0.01).abs() < 1e-5), "{heights:?}");
    assert_eq!(summary.missed, 0.125);
}

#[test]
fn a_smooth_cage_and_a_part_with_hard_edges_rebuild_their_own_relief() {
    let files = Files::new();
    let relief = "formula=sin(5*x)*sin(4*y+z) amount=0.03 midlevel=0";
    for base in ["shape=cube base=catmull-clark", "shape=cube", "shape=torus size=3", "shape=plane"] {
        let (summary, warnings) =
            try_bake(&files, &format!("{base} {relief}"), None, &request(256, &[MapKind::Height])).unwrap();
        let distances = summary.distances.larger();
        assert!(distances.p99 < 0.004 && warnings.is_empty(), "{base}: {distances:?} {warnings}");
    }
}

#[test]
fn a_sculpt_in_another_unit_is_scaled_to_its_base() {
    let files = Files::new();
    let line = format!("mesh={}", files.text("base.obj", &ball(16).moved(|point| 100.0 * point).obj()));
    let (summary, warnings) = try_bake(&files, &line, Some(&bumpy_ball(&files)), &request(128, &[])).unwrap();
    assert!(summary.distances.larger().p99 < 0.5 && warnings.contains("scaled by 100 "), "{warnings}");
}

#[test]
fn a_baked_scene_is_exported_at_its_models_true_size() {
    let files = Files::new();
    let part = files.bytes("part.stl", &Solid::cuboid(DVec3::splat(80.0)).stl());
    try_bake(&files, &format!("mesh={part} displace=none"), None, &request(64, &[MapKind::Normal])).unwrap();
    let mut settings = Settings::default();
    let scene = Scene::open([files.path("out/scene.toml")], &mut settings).unwrap();
    let size = Mesh::export(&scene, &settings, files.path("asset.glb")).unwrap().size;
    assert!(DVec3::from(size).abs_diff_eq(DVec3::splat(0.08), 1e-6), "{size:?}");
}

#[test]
fn parts_that_are_too_small_for_the_base_are_warned_of() {
    let files = Files::new();
    let crumb = Solid::cuboid(DVec3::splat(0.01)).moved(|point| point + 0.8);
    let line = format!("mesh={} displace=none", files.text("scan.obj", &ball(48).with(&crumb).obj()));
    let request = BakeRequest { base_triangles: Some(200), ..request(32, &[MapKind::Normal]) };
    let (_, warnings) = try_bake(&files, &line, None, &request).unwrap();
    assert!(warnings.contains("keeps 1 of the model's 2 separate parts"), "{warnings}");
}

#[test]
fn what_spoils_a_bake_is_warned_of_with_its_share() {
    let files = Files::new();
    let level = files.text("level.obj", &square(0.0, 0.01, [0.0, 1.0]));
    for (base, expected) in [
        (square(0.0, 0.0, [0.0, 1.0]) + &square(0.0, 0.02, [0.5, 1.0]), "overlap in 49."),
        (square(0.5, 0.0, [0.0, 1.0]), "for 25.0% of the texels"),
        (square(0.0, 0.3, [0.0, 1.0]), "100% of the base lies further"),
        (square(0.0, 0.0, [0.0, 40.0]), "it gets new ones"),
    ] {
        let line = format!("mesh={}", files.text("base.obj", &base));
        let (_, warnings) = try_bake(&files, &line, Some(&level), &request(64, &[MapKind::Normal])).unwrap();
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
    let line = format!("mesh={}", files.text("base.obj", &square(50.0, 0.0, [0.0, 1.0])));
    let error = try_bake(&files, &line, Some(&level), &request(16, &[])).err().unwrap();
    assert!(error.to_string().contains("same place and unit"), "{error}");
}

#[test]
fn measuring_finds_the_amount_and_the_midlevel_of_a_normalised_map() {
    let files = Files::new();
    let map = files.heights("map.png", 64, |u, v| 0.5 + 0.5 * (9.0 * u).sin() * (7.0 * v).cos());
    let true_settings = settings(&format!("shape=plane height={map} amount=0.08 midlevel=0.3 level=64"));
    let scene = Scene::load(&true_settings).unwrap();
    // An STL has Z up. One that is written with Y up must still be found to fit.
    let path = files.path("sculpt.stl");
    Mesh::export(&scene, &Settings { up: crate::settings::Up::Y, ..true_settings.clone() }, &path).unwrap();
    let monitor = &Monitor::default();
    let sculpt = SculptFile::open(path.as_ref(), Settings::default(), monitor).unwrap();
    let measured = |amount| {
        let settings = Settings { amount: Some(amount), resolution: [32, 24], ..true_settings.clone() };
        measure_sculpt(&scene, &settings, &sculpt, true, monitor).unwrap()
    };
    let [right, wrong] = [0.08, 0.2].map(measured);
    let [amount, midlevel] = wrong.best_fit.unwrap();
    assert!((amount - 0.08).abs() < 4e-4 && (midlevel - 0.3).abs() < 0.002, "{amount} {midlevel}");
    let [least, most] = [&right, &wrong].map(|errors| errors.distances.larger().max);
    // The white peaks stand 0.7 × (0.2 − 0.08) too high.
    assert!(least < 0.002 && (most - 0.084).abs() < 0.004, "{least} and {most}");
    let hottest = |map: &[Option<f64>]| map.iter().flatten().copied().fold(0.0, f64::max);
    assert!(hottest(&right.map) < 0.1 && (3.0..4.3).contains(&hottest(&wrong.map)));
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn the_horns_are_baked_back_onto_their_cage() {
    let files = Files::new();
    let cage = format!("mesh={} base=catmull-clark", corpus().join("sculpts/horns/cage.obj").display());
    let horns =
        settings(&format!("{cage} vector-map=corpus/sculpts/horns/vdm_tangent.1001.exr max-error=0.0005"));
    let sculpt = files.path("horns.ply");
    Mesh::export(&Scene::load(&horns).unwrap(), &horns, &sculpt).unwrap();
    let (summary, _) = try_bake(&files, &cage, Some(&sculpt), &request(512, &[MapKind::Vector])).unwrap();
    assert!(summary.tiles == 3 && summary.distances.larger().p99 < 0.003, "{:?}", summary.distances);
    assert_eq!(rebuilt(&files, 0.01).summary.open_edges, 0);
}
