//! Ambient occlusion against the reference, and the reference against closed forms.

use super::Lab;
use crate::monitor::Monitor;
use crate::output::measure::{measure, rmse};
use crate::reference::Reference;
use crate::resolve;
use crate::settings::View;
use crate::testing::{Files, mean, settings};

/// Checks the RMSE of each way of drawing a scene against its limit.
fn assert_errors(scene: &str, limits: &[(&str, f64)]) {
    let (mut lab, common) = (Lab::new(), settings(scene));
    lab.load(&common);
    let viewpoint = resolve::viewpoint(&lab.surface(&common), &common, 0.0, common.resolution);
    let mut reference = Reference::new(
        &resolve::trace(&lab.surface(&common), viewpoint, &lab.scene, &common),
        &Monitor::default(),
    )
    .unwrap();
    reference.add_rays(common.rays, &Monitor::default()).unwrap();
    for (way, limit) in limits {
        let errors =
            measure(&mut lab.renderer, &lab.scene, &settings(&format!("{scene} {way}")), &reference).unwrap();
        println!("{way}: RMSE {:.4}, where the mean is {:.3}", rmse(&errors.ao), errors.reference_mean);
        assert!(
            rmse(&errors.ao) <= *limit && errors.reference_mean < 0.9 && errors.leaked_pixels == 0,
            "{scene} {way}"
        );
    }
}

const HIGH: &str = "ao=gtao ao-quality=high";

#[test]
fn the_built_in_surfaces_are_near_the_reference() {
    assert_errors("rays=128 resolution=256x256", &[("ao=ssao", 0.11), ("ao=hemisphere", 0.16), (HIGH, 0.04)]);
    assert_errors(
        "rays=128 displace=texture amount=0.15 resolution=256x256",
        &[("ao=ssao", 0.11), (HIGH, 0.04)],
    );
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn real_surfaces_are_near_the_reference() {
    assert_errors(
        "height=corpus/heightmaps/bumpy.png amount=0.4 ao-radius=0.25 eye=0,0,5 target=0,0,0 fov=30 resolution=512x512",
        &[("ao=ssao", 0.09), ("ao=gtao", 0.05), (HIGH, 0.015), ("ao=ssao subdivide=3 level=13", 0.09)],
    );
    assert_errors(
        "height=corpus/heightmaps/alps-montblanc.png shape=plane resolution=480x300 edge-pixels=6",
        &[(HIGH, 0.04)],
    );
    assert_errors(
        "mesh=corpus/meshes/spot/spot_triangulated.obj amount=0.12 ao-radius=0.2 resolution=400x400 edge-pixels=6",
        &[(HIGH, 0.04)],
    );
}

#[test]
fn the_reference_agrees_with_closed_forms() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let wall = files.text(
        "wall.obj",
        "v 0 0 -50\nv 0 0 50\nv 50 0 50\nv 50 0 -50\nv 0 50 -50\nv 0 50 50\ns off\nf 1 2 3 4\nf 1 5 6 2\n",
    );
    // A cap of a sphere, 0.8 wide at the rim and 0.4 deep, on a sphere of radius 1. From inside, all of a sphere counts equally.
    let pit = files.heights("pit.png", 512, |u, v| {
        (1.0 - (1.0 - (2.0 * u - 1.0).hypot(2.0 * v - 1.0).min(0.8).powi(2)).sqrt()).min(0.4)
    });
    for (scene, expected) in [
        ("shape=plane displace=none eye=0,1,1 target=0,0,0".into(), 1.0),
        (format!("mesh={wall} displace=none ao-radius=40 eye=1,1,0 target=0.01,0,0 fov=0.2"), 0.5),
        (
            format!("height={pit} shape=plane amount=1 midlevel=0 ao-radius=3 eye=0,3,0 target=0,0,0 fov=20"),
            0.8,
        ),
    ] {
        let drawn = lab.raw(&settings(&format!("{scene} ao=reference rays=512 resolution=48x48")), View::Ao);
        let openness =
            mean((20..28).flat_map(|y| &drawn[48 * y + 20..48 * y + 28]).map(|pixel| pixel.x.into()));
        assert!((openness - expected).abs() < 0.01, "{scene}: {openness}");
    }
}

#[test]
fn convex_surfaces_are_open_everywhere() {
    let mut lab = Lab::new();
    for method in ["ao=ssao", "ao=hemisphere", "ao=gtao ao-quality=low", "ao=gtao", HIGH] {
        for line in [
            "shape=plane eye=0,0.08,1.6 target=0,0,0 resolution=1001x603",
            "resolution=301x203 edge-pixels=6",
            // Smooth normals lean far from these polygons.
            "level=1",
            "level=2 shape=quad-sphere projection=orthographic eye=3,2,4",
        ] {
            let occlusion = lab.raw(&settings(&format!("displace=none {method} {line}")), View::Ao);
            let darkest =
                occlusion.iter().filter(|pixel| pixel.w == 1.0).map(|pixel| pixel.x).reduce(f32::min);
            assert!(
                darkest.unwrap() >= if line.starts_with("level") { 0.98 } else { 0.99 },
                "{method} {line}: {darkest:?}"
            );
        }
    }
}

#[test]
fn a_progressive_reference_ends_near_the_whole_one() {
    let (mut lab, settings) = (Lab::new(), settings("ao=reference view=ao resolution=48x48"));
    let shot = resolve::Shot { progressive: true, ..resolve::Shot::new(0.0, settings.resolution) };
    let refined: Vec<[u8; 4]> = loop {
        let frame = lab.renderer.draw(&lab.scene, &settings, &shot).unwrap();
        if !frame.stats.is_refining {
            break frame.picture.read(0).unwrap();
        }
    };
    assert_eq!(super::differing(&refined, &Lab::new().picture(&settings), 16), 0);
}
