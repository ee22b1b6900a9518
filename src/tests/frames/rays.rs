//! Rays through prisms, and cone steps, against the ray-traced reference.

use super::Lab;
use crate::monitor::Monitor;
use crate::output::measure::{Errors, mean, measure, quantile};
use crate::reference::Reference;
use crate::resolve;
use crate::settings::View;
use crate::testing::settings;

const CHECKER_BALL: &str = "displace=texture amount=0.16";
const BRICKS: &str = "shape=plane maps=builtin:bricks amount=0.08 eye=1,1.2,2.6";
const KNOT: &str = "mesh=builtin:knot maps=builtin:scales amount=0.05";

/// The errors of each way of drawing a scene.
fn errors<const N: usize>(lab: &mut Lab, scene: &str, ways: [&str; N]) -> [Errors; N] {
    let common = settings(&format!("{scene} rays=1 ao=off"));
    lab.load(&common);
    let (surface, monitor) = (lab.surface(&common), &Monitor::default());
    let viewpoint = resolve::viewpoint(&surface, &common, 0.0, common.resolution);
    let mut reference =
        Reference::new(&resolve::trace(&surface, viewpoint, &lab.scene, &common), monitor).unwrap();
    reference.add_rays(1, monitor).unwrap();
    ways.map(|way| {
        let settings = settings(&format!("{scene} rays=1 ao=off {way}"));
        measure(&mut lab.renderer, &lab.scene, &settings, &reference).unwrap()
    })
}

#[test]
fn a_shell_has_the_true_outline_and_depth() {
    let mut lab = Lab::new();
    for scene in [
        CHECKER_BALL,
        BRICKS,
        KNOT,
        "shape=torus noise-octaves=2 amount=0.2 projection=orthographic scale=1,2,1",
        "shape=cube displace=texture amount=0.15",
        // From under the surface, and from between its hills.
        "shape=plane noise-octaves=2 amount=0.3 eye=1,-2,2",
        "shape=plane displace=texture amount=0.2 eye=0.1,0.13,0.1 target=1,0,0.4 fov=70 refine=binary",
    ] {
        let [shell] = errors(&mut lab, scene, ["technique=shell"]);
        let (outline, position) = (shell.silhouette_share(), quantile(&shell.position, 0.99));
        println!("{scene}: {outline:.4} of the outline, {position:.2} pixels, {} leaks", shell.leaked_pixels);
        assert!(outline < 0.02 && position < 1.5 && shell.leaked_pixels < 5, "{scene}");
    }
}

#[test]
fn cones_halve_the_steps_for_no_more_error() {
    let mut lab = Lab::new();
    for (scene, technique) in [
        (CHECKER_BALL, "occlusion"),
        (CHECKER_BALL, "shell"),
        ("shape=plane height=builtin:dimples tile=0.4 amount=-0.2", "occlusion"),
    ] {
        let scene = format!("{scene} technique={technique} steps=32");
        let [linear, cone] = errors(&mut lab, &scene, ["search=linear", "search=cone"]);
        let [linear_error, cone_error] =
            [&linear, &cone].map(|errors| mean(&errors.position, |pixels| pixels));
        println!(
            "{scene}: {} and {} steps, {linear_error} and {cone_error} pixels",
            linear.mean_steps, cone.mean_steps
        );
        assert!(
            (2.0..0.5 * linear.mean_steps).contains(&cone.mean_steps) && cone_error < 1.02 * linear_error,
            "{scene}"
        );
    }
}

#[test]
fn cones_miss_nothing_where_normals_lean_from_their_triangles() {
    let mut lab = Lab::new();
    let files = crate::testing::Files::new();
    let outline = [(0.0, -1.0), (0.8, -0.6), (1.0, 0.0), (0.8, 0.6), (0.0, 1.0)];
    let ball = files.bytes("ball.stl", &crate::testing::Solid::revolved(7, &outline).stl());
    for base in
        [format!("mesh={ball} crease-angle=180 mapping=planar"), "shape=cube mapping=triplanar".into()]
    {
        let scene = format!("{base} technique=shell displace=texture amount=0.2");
        let [linear, cone] = errors(&mut lab, &scene, ["search=linear", "search=cone"]);
        let [linear, cone] = [&linear, &cone].map(|errors| mean(&errors.normal, |degrees| degrees));
        assert!(cone < 1.1 * linear, "{scene}: {cone} against {linear} degrees");
    }
}

#[test]
fn the_steps_view_counts_each_sample() {
    let mut lab = Lab::new();
    let from_above = "shape=plane displace=texture eye=0,50,0 target=0,0,0 fov=1";
    let mut most = |way: &str| {
        let steps = lab.raw(&settings(&format!("{from_above} {way}")), View::Steps);
        steps.iter().map(|pixel| pixel.x).fold(0.0, f32::max)
    };
    assert_eq!([most("technique=tessellation"), most("technique=parallax")], [0.0, 1.0]);
    let plain = most("technique=occlusion steps=10");
    assert!((9.0..=12.0).contains(&plain), "{plain}");
    assert_eq!(most("technique=occlusion steps=10 refine=binary"), plain + 8.0);
}

#[test]
fn what_has_no_cones_or_prisms_says_so() {
    let mut lab = Lab::new();
    for (line, warning) in [
        ("technique=occlusion search=cone noise-octaves=1", "only a single height map has cones"),
        ("technique=shell shape=plane solid=0.1 noise-octaves=1", "falls back to tessellation"),
        ("technique=shell displace=none", "there is no height"),
    ] {
        let settings = settings(line);
        lab.load(&settings);
        let picture = lab.renderer.render(&lab.scene, &settings).unwrap();
        assert!(format!("{:?}", picture.warnings()).contains(warning), "{line}");
    }
}
