//! Formulas and random stacks on the GPU: their twins, their detail and their cracks.

use super::Lab;
use crate::formula::Formula;
use crate::monitor::Monitor;
use crate::output::measure::{measure, quantile};
use crate::reference::Reference;
use crate::resolve;
use crate::settings::View;
use crate::surface::BaseSurface;
use crate::testing::{Files, Seeded, Solid, open_edges, settings, trials};

#[test]
fn random_stacks_have_the_same_heights_in_glsl_and_in_rust_and_normals_that_follow_them() {
    let (mut lab, mut seeded) = (Lab::new(), Seeded::new());
    for trial in 0..trials(14) {
        let shape = ["plane", "icosahedron"][trial % 2];
        let stack = match trial % 4 {
            0 | 1 => format!("amount=0.1 formula={}", seeded.formula(3, true)),
            _ => seeded.stack(3, false),
        };
        // The polygons stay on the base, so each pixel's point of it is known exactly.
        let settings = settings(&format!("shape={shape} technique=normal resolution=64x48 time=0.7 {stack}"));
        let (seen, heights) = (lab.seen(&settings), lab.raw(&settings, View::Height));
        let surface = lab.surface(&settings);
        let [low, high] = surface.displacement.usual_heights();
        let mut wrong = [0, 0];
        for seen in &seen {
            let point = surface.base.surface_point_under(seen.position);
            let height = |footprint: f64| surface.displacement.sample(&point, footprint).height;
            // Only a jump makes a lone formula depend on the footprint.
            if trial % 4 < 2 && height(1.5 * seen.width) != height(0.0) {
                continue;
            }
            let expected = height(seen.width);
            wrong[0] += usize::from(
                (f64::from(heights[seen.pixel].x) - expected).abs() > 1e-3 * (high - low).max(1.0),
            );
            // The normal on the CPU comes from finite differences.
            wrong[1] +=
                usize::from(seen.normal.angle_between(surface.normal(&point, seen.width)).to_degrees() > 3.0);
        }
        // A few pixels lie on a crease, or on the seam of the UVs.
        assert!(
            wrong[0] <= seen.len() / 100 && wrong[1] <= seen.len() / 12,
            "{wrong:?} of {}: {shape} {stack}",
            seen.len()
        );
    }
}

#[test]
fn random_stacks_leave_no_crack_on_spheres_parts_and_cages() {
    let (mut lab, mut seeded, files) = (Lab::new(), Seeded::new(), Files::new());
    let part = format!("mesh={} size=2", files.text("knob.obj", &Solid::knob().obj()));
    let bases = ["shape=icosahedron", &part, "shape=cube base=catmull-clark", "shape=cylinder"];
    let mut cracked = Vec::new();
    for trial in 0..trials(4) {
        let line = format!("{} {}", bases[trial % bases.len()], seeded.stack(3, true));
        let mut settings = settings(&format!("{line} cull=off max-triangles=60000"));
        for _ in 0..trials(2).min(25) {
            settings.eye = Some((seeded.direction() * (1.8 + seeded.pick(-3.0..2.0f64).exp())).into());
            let open = open_edges(&lab.capture(&settings));
            cracked.extend((open > 0).then(|| format!("{open} open edges: {line} from {:?}", settings.eye)));
        }
    }
    assert!(cracked.is_empty(), "{cracked:#?}");
}

#[test]
fn a_formula_is_drawn_within_a_pixel_and_culling_changes_none() {
    let mut lab = Lab::new();
    for line in [
        "shape=plane amount=0.2 formula=exp(-pow((x+0.3*z-0.21)/0.01,2))",
        "amount=0.08 formula=sin(9*x)*cos(7*y)+abs(sin(5*z))",
        "shape=torus amount=0.1 formula=cells(4*p) layer2.formula=step(0,y) layer2.amount=0.05",
    ] {
        let settings = settings(&format!("{line} resolution=200x150 rays=1 ao=off"));
        lab.load(&settings);
        let (surface, monitor) = (lab.surface(&settings), &Monitor::default());
        let viewpoint = resolve::viewpoint(&surface, &settings, 0.0, settings.resolution);
        let mut reference =
            Reference::new(&resolve::trace(&surface, viewpoint, &lab.scene, &settings), monitor).unwrap();
        reference.add_rays(1, monitor).unwrap();
        let errors = measure(&mut lab.renderer, &lab.scene, &settings, &reference).unwrap();
        assert!(quantile(&errors.position, 0.99) <= 1.0, "{line}: {}", quantile(&errors.position, 0.99));
        let unculled = crate::Settings { cull: false, ..settings.clone() };
        assert!(lab.raw(&settings, View::Position) == lab.raw(&unculled, View::Position), "{line}");
    }
}

#[test]
fn a_parameter_or_the_time_changes_the_picture_and_compiles_nothing() {
    let mut lab = Lab::new();
    let mut settings = settings("level=8");
    settings.set("formula", "param k = 3; sin(k * x + t)").unwrap();
    let first = lab.picture(&settings);
    let programs = lab.renderer.frames.compilations();
    for (name, value) in [("param.k", "7"), ("time", "1")] {
        let mut changed = settings.clone();
        changed.set(name, value).unwrap();
        assert!(lab.picture(&changed) != first && lab.renderer.frames.compilations() == programs, "{name}");
    }
}

#[test]
fn the_costliest_formula_that_is_allowed_compiles() {
    let text = |count: usize| "p=p+0.01*noise(p);".repeat(count) + "x";
    let most = (1..).find(|&count| Formula::parse(&text(count + 1)).is_err()).unwrap();
    let mut lab = Lab::new();
    assert!(!lab.seen(&settings(&format!("level=2 resolution=16x16 formula={}", text(most)))).is_empty());
}

#[test]
fn a_layer_has_its_colour_where_it_rises_in_the_picture_and_in_the_reference() {
    let mut lab = Lab::new();
    let line = "shape=plane displace=none layer2.formula=step(0,x) layer2.amount=0.01 layer2.color=#ff0000 \
                layer2.mask=step(0,z) eye=0,5,0.01 target=0,0,0 material=pbr resolution=48x48";
    for way in ["", "technique=reference rays=4"] {
        let picture = lab.picture(&settings(&format!("{line} {way}")));
        let is_red = |[x, y]: [usize; 2]| picture[48 * y + x][0] / 2 > picture[48 * y + x][1];
        assert_eq!(
            [[18, 18], [30, 18], [18, 30], [30, 30]].map(is_red),
            [false, false, false, true],
            "{way}"
        );
    }
}
