//! The screen-space level of detail: its error, its cost, and that nothing shows through.

use rayon::prelude::*;

use super::Lab;
use crate::Settings;
use crate::lod::triangle_count;
use crate::resolve;
use crate::settings::View;
use crate::surface::BaseSurface;
use crate::testing::{Files, Seeded, Solid, open_edges, settings};

/// Draws a picture, and returns the distance in pixels from the true surface that 99% of its pixels stay within.
pub(super) fn error(lab: &mut Lab, settings: &Settings) -> f64 {
    let seen = lab.seen(settings);
    let surface = lab.surface(settings);
    let error = |seen: &super::Seen| {
        let mut surface_point = surface.base.surface_point_under(seen.position);
        // On a mesh, the point under a displaced one is found by a few steps back along the direction of displacement.
        for _ in 0..if surface.base.traits().is_analytic { 0 } else { 3 } {
            let direction = surface_point.direction.normalize();
            surface_point = surface.base.surface_point_under(
                seen.position - (seen.position - surface_point.position).project_onto(direction),
            );
        }
        surface.nearest(seen.position, surface_point, seen.width).distance / seen.width
    };
    let mut errors: Vec<f64> = seen.par_iter().step_by(seen.len() / 1500 + 1).map(error).collect();
    errors.sort_by(f64::total_cmp);
    errors[errors.len() * 99 / 100]
}

/// How many triangles a view has, without drawing them. A patch is counted if `counts` holds for the sum of its corners.
fn triangles(lab: &mut Lab, settings: &Settings, counts: impl Fn(glam::DVec3) -> bool) -> u64 {
    let patches = lab.patches(settings);
    let counted = patches.iter().filter(|patch| counts(patch.positions.iter().sum()));
    counted.map(|patch| triangle_count(patch.levels, true)).sum()
}

fn assert_descent_is_true(scene: &str) {
    let mut lab = Lab::new();
    let mut errors = Vec::new();
    for time in [0, 1, 2, 4, 6, 8] {
        let mut settings = settings(&format!("{scene} camera=descent time={time}"));
        // The budget binds only at full size, which takes a GPU.
        settings.resolution = if lab.renderer.gpu().device().is_software { [640, 360] } else { [1920, 1080] };
        let error = error(&mut lab, &settings);
        settings.resolution = [1920, 1080];
        let triangles = triangles(&mut lab, &settings, |_| true);
        println!("at {time} s: {error:.2} pixels; {triangles} triangles at 1080p");
        errors.push((error, triangles));
    }
    assert!(errors.iter().all(|&(error, triangles)| error <= 1.0 && triangles < 2_000_000));
}

#[test]
fn a_descent_to_the_noise_planet_stays_within_a_pixel() {
    assert_descent_is_true("");
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn descents_to_real_surfaces_stay_within_a_pixel() {
    assert_descent_is_true("height=corpus/heightmaps/alps-montblanc.png shape=plane");
    assert_descent_is_true("mesh=corpus/meshes/spot/spot_triangulated.obj");
}

#[test]
fn seeded_views_show_no_background_inside_the_surface() {
    let mut lab = Lab::new();
    let mut seeded = Seeded::new();
    let files = Files::new();
    let views = if lab.renderer.gpu().device().is_software { 6 } else { 250 };
    let cube = format!("mesh={} displace=texture amount=0.05", files.cube());
    for scene in ["amount=0.3", "displace=texture", "shape=quad-sphere displace=both", &cube] {
        let mut settings = settings(&format!("{scene} resolution=128x96"));
        lab.load(&settings);
        for _ in 0..views {
            settings.seed = seeded.pick(0..1000u32);
            let surface = lab.surface(&settings);
            let surface_point = surface.base.surface_point_under(seeded.direction() * 1.1);
            let eye = surface.point(&surface_point, 0.0)
                + surface_point.direction.normalize() * seeded.pick(-7.0..1.6f64).exp();
            (settings.eye, settings.target) = (Some(eye.into()), Some((seeded.direction() * 0.8).into()));
            let viewpoint = resolve::viewpoint(&lab.surface(&settings), &settings, 0.0, settings.resolution);
            settings.cull = true;
            // Every one of these surfaces holds a ball of radius 0.8, which no ray can get through.
            for (pixel, drawn) in lab.raw(&settings, View::Position).iter().enumerate() {
                let place = (glam::dvec2((pixel % 128) as f64 - 63.5, 47.5 - (pixel / 128) as f64)
                    * viewpoint.pixel_width().x)
                    .extend(-1.0);
                let ray = (viewpoint.view_from_model.transpose() * place).normalize();
                assert!(
                    drawn.w == 1.0 || eye.dot(ray) > 0.0 || eye.cross(ray).length() > 0.8,
                    "{scene} from {eye}"
                );
            }
            settings.cull = false;
            settings.max_triangles = Some(60_000);
            // Only the larger picture is over that budget.
            let resolution = [[128, 96], [1920, 1080]][seeded.pick(0..2usize)];
            assert_eq!(
                open_edges(&lab.capture(&Settings { resolution, ..settings.clone() })),
                0,
                "{scene} from {eye}"
            );
            settings.max_triangles = None;
        }
    }
}

#[test]
fn culling_removes_about_a_third_of_a_gentle_sphere() {
    let mut lab = Lab::new();
    for line in [
        "amount=0.1",
        "displace=texture amount=0.02",
        "amount=0.05",
        "displace=none",
        "amount=0.05 subdivide=4 level=8",
    ] {
        let [culled, whole] = ["on", "off"].map(|cull| {
            triangles(&mut lab, &settings(&format!("{line} cull={cull} resolution=1280x720")), |_| true)
        });
        println!("{line}: {culled} of {whole}");
        assert!(100 * culled <= 68 * whole);
    }
}

#[test]
fn flat_ground_costs_almost_nothing() {
    let mut lab = Lab::new();
    let files = Files::new();
    let map = files.heights("half.png", 512, |u, v| {
        if u < 0.5 { 0.5 } else { 0.5 + 0.4 * (200.0 * (u - 0.5)).sin() * (170.0 * v).sin() }
    });
    let settings = settings(&format!("height={map} shape=plane amount=0.1 resolution=1280x720"));
    let [flat, rough] = [-1.0, 1.0].map(|side| triangles(&mut lab, &settings, |sum| sum.x * side > 0.0));
    println!("{flat} against {rough}");
    assert!(10 * flat < rough);
}

#[test]
fn a_long_coast_costs_few_patches() {
    let files = Files::new();
    let islands = |u: f64, v: f64| ((60.0 * u).sin() * (45.0 * v).sin() - 0.5).max(0.0);
    let map = files.heights("islands.png", 1024, |u, v| islands(u, v) * (1.5 + 0.4 * (900.0 * u * v).sin()));
    let patches =
        Lab::new().patches(&settings(&format!("height={map} shape=plane amount=0.05 resolution=1920x1080")));
    let triangles: u64 = patches.iter().map(|patch| triangle_count(patch.levels, true)).sum();
    println!("{triangles} triangles in {} patches", patches.len());
    // On a GPU, choosing a patch takes about as long as drawing this many.
    assert!(triangles > 100 * patches.len() as u64);
}

#[test]
fn the_budget_holds_and_is_used() {
    let mut lab = Lab::new();
    for (line, budget) in [
        ("", 500),
        ("", 3000),
        ("technique=vertex", 6000),
        ("", 40_000),
        ("lod=distance", 3000),
        ("camera=descent time=8", 20_000),
        ("level=64", 10_000),
    ] {
        let drawn = lab
            .triangles(&settings(&format!("{line} max-triangles={budget} resolution=640x360 view=height")));
        assert!((budget / 2..=budget).contains(&drawn), "{line}: {drawn} of {budget}");
    }
}

#[test]
fn the_classic_look_is_twenty_patches() {
    assert_eq!(Lab::new().patches(&settings("lod=distance subdivide=0 normals=flat")).len(), 20);
}

#[test]
fn a_second_descent_needs_no_more_gl_objects_than_the_first() {
    let mut lab = Lab::new();
    let counts = [0, 3, 6, 8, 0, 3, 6, 8].map(|time| {
        lab.picture(&settings(&format!("camera=descent time={time} material=pbr")));
        lab.renderer.gpu().live_objects()
    });
    assert_eq!(counts[4..], [counts[3]; 4]);
}

#[test]
fn an_uneven_scale_costs_what_the_same_surface_costs_without_it() {
    let mut lab = Lab::new();
    let [scaled, raised] = ["amount=0.1 scale=1,3,1", "amount=0.3"].map(|line| {
        triangles(
            &mut lab,
            &settings(&format!("shape=plane eye=0,3,3 target=0,0,0 resolution=640x480 {line}")),
            |_| true,
        )
    });
    assert!((raised / 2..2 * raised).contains(&scaled), "{scaled} and {raised}");
}

#[test]
fn relief_that_dwarfs_its_base_is_drawn_as_a_fixed_level_draws_it() {
    let mut lab = Lab::new();
    let files = Files::new();
    let map = files.heights("hills.png", 64, |u, v| 0.5 + 0.5 * (9.0 * u).sin() * (7.0 * v).sin());
    for line in [
        "amount=1000 noise-octaves=2".into(),
        "amount=-1e6 noise-octaves=2".into(),
        format!("height={map} shape=plane amount=150"),
        format!("height={map} shape=plane scale=1,1000,1"),
        format!("height={map} mesh={} amount=300", files.text("ball.obj", &Solid::ball(1.0).obj())),
    ] {
        let [by_screen, fixed] = ["", "level=32 subdivide=2"]
            .map(|lod| lab.seen(&settings(&format!("{line} {lod} resolution=320x320"))).len() as f64);
        assert!((by_screen / fixed - 1.0).abs() < 0.15, "{line}: {by_screen} pixels, not {fixed}");
    }
}

#[test]
fn longer_edges_take_fewer_triangles_at_every_size() {
    let mut lab = Lab::new();
    for scene in ["", "shape=plane displace=texture", "mesh=builtin:knot amount=0.1"] {
        for size in ["320x180", "640x360", "1280x720", "1920x1080"] {
            let counts = [6, 8, 9, 10, 12, 16].map(|pixels| {
                let settings = settings(&format!("{scene} resolution={size} edge-pixels={pixels}"));
                lab.frame_patches(&settings).triangles
            });
            assert!(counts.is_sorted_by(|more, fewer| more > fewer), "{scene} at {size}: {counts:?}");
        }
    }
}

#[test]
fn an_object_that_covers_the_same_pixels_gets_the_same_triangles_in_any_picture() {
    let mut lab = Lab::new();
    for scene in ["", "shape=plane displace=texture", "mesh=builtin:knot amount=0.1"] {
        // The field of view grows with the picture, which adds only background.
        let [small, large] = [1, 6].map(|times| {
            let mut settings = settings(&format!("{scene} eye=0,6,10 target=0,0,0"));
            settings.resolution = [320 * times, 240 * times];
            settings.fov = 2.0 * (0.15 * f64::from(times)).atan().to_degrees();
            lab.frame_patches(&settings).triangles
        });
        assert!(small.abs_diff(large) < small / 100, "{scene}: {small} and {large}");
    }
}

#[test]
fn the_default_takes_far_fewer_triangles_than_edges_of_8_pixels_and_stays_within_a_pixel() {
    let mut lab = Lab::new();
    for scene in ["", "shape=plane height=builtin:terrain"] {
        let [usual, fine] =
            ["", "edge-pixels=8"].map(|line| settings(&format!("{scene} {line} resolution=1920x1080")));
        let [few, many] = [&usual, &fine].map(|settings| triangles(&mut lab, settings, |_| true));
        let error = error(&mut lab, &usual);
        assert!(5 * few < 4 * many && error <= 1.0, "{scene}: {few} of {many}, {error} pixels");
    }
}
