//! The bounds of formulas, against samples that nothing has clamped.

use glam::DVec3;

use super::*;
use crate::surface::Surface;
use crate::testing::{Seeded, settings, trials};
use crate::{Scene, resolve};

fn surface_of(line: &str) -> Surface {
    let settings = settings(line);
    resolve::surface(&Scene::load(&settings).unwrap(), &settings, 0.7)
}

fn source_of(surface: &Surface) -> &FormulaSource {
    surface.displacement.sources().find_map(|source| source.formula()).unwrap()
}

#[test]
fn no_sample_of_a_random_formula_leaves_its_bounds() {
    let mut seeded = Seeded::new();
    for trial in 0..trials(300) {
        // A pole has no bound, and is clamped instead.
        let text = seeded.formula(3, true).replace("0.05/", "0.05*");
        let shape = ["plane", "icosahedron", "torus"][trial % 3];
        let surface = surface_of(&format!("shape={shape} amount=1e-6 formula={text}"));
        let source = source_of(&surface);
        let unlimited = FormulaSource { limits: [f64::MIN, f64::MAX], ..source.clone() };
        for _ in 0..100 {
            let point = surface.base.surface_point_under(seeded.direction());
            let value = unlimited.height_over(&point, 0.0, 0.0);
            assert!(
                (value - value.clamp(source.limits[0], source.limits[1])).abs() < 1e-9,
                "{text} on the {shape}: {value}"
            );
        }
    }
}

#[test]
fn round_an_edge_no_sample_of_a_random_stack_leaves_its_bounds() {
    let mut seeded = Seeded::new();
    for trial in 0..trials(120) {
        let line =
            format!("shape={} {}", ["plane", "icosahedron"][trial % 2], seeded.stack(1 + trial % 3, true));
        let surface = surface_of(&line);
        let displacement = &surface.displacement;
        let estimate = displacement.estimator(displacement.amount.abs());
        let under = |position: DVec3| surface.base.surface_point_under(position);
        for length in [0.003, 0.02, 0.1].repeat(6) {
            let middle = under(0.7 * seeded.direction());
            let mut along_surface = || seeded.direction().reject_from(middle.direction);
            let half = 0.5 * length * along_surface().normalize();
            let ends = [-half, half].map(|step| under(middle.position + step));
            let local = estimate(&Neighbourhood::unfiltered(ends.each_ref(), length));
            let [a, b] = ends.map(|end| displacement.offset_at(&end, 0.0));
            for _ in 0..8 {
                let offset =
                    displacement.offset_at(&under(middle.position + 0.5 * length * along_surface()), 0.0);
                // Beside the edge, a triangle's third corner accounts for the slope.
                let slack = local.slack + 0.5 * local.slope * length;
                let near_ends = [a.min(b) - slack, a.max(b) + slack];
                for [low, high] in
                    [displacement.offset_bounds(), displacement.offsets(local.heights), near_ends]
                {
                    assert!(
                        low - 1e-9 <= offset && offset <= high + 1e-9,
                        "{offset} is not in {low}..{high}: {line}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_narrow_ridge_asks_for_detail_on_it_and_for_none_beside_it() {
    let surface = surface_of("shape=plane amount=0.1 formula=exp(-pow((x-0.313)/0.004,2))");
    let estimate = surface.displacement.estimator(0.1);
    let [across, beside] = [0.3, -0.3].map(|x| {
        let ends = [x - 0.1, x + 0.1].map(|x| surface.base.surface_point_under(x * DVec3::X));
        estimate(&Neighbourhood::unfiltered(ends.each_ref(), 0.2))
    });
    assert!(
        across.bends[3] > 0.09 && across.is_mixed && beside.bends[0] < 1e-9,
        "{:?}",
        [across.bends, beside.bends]
    );
}

#[test]
fn a_pole_is_cut_off_and_a_removable_one_keeps_its_peak() {
    let pole = surface_of("shape=plane amount=0.1 midlevel=0 formula=1/length(p.xz)");
    assert!(source_of(&pole).is_cut_off && pole.offset_bounds()[1] <= 4.0 * 2f64.sqrt() + 1e-6);
    let sinc = surface_of("shape=plane amount=1 midlevel=0 formula=r=60*length(p.xz);sin(r)/r");
    let [low, high] = sinc.offset_bounds();
    assert!((-1.0..-0.217).contains(&low) && (1.0..2.0).contains(&high), "{low} to {high}");
}

#[test]
fn a_footprint_turns_a_jump_into_a_ramp_and_leaves_a_continuous_formula_as_it_is() {
    let height = |text: &str, x: f64| {
        let surface = surface_of(&format!("shape=plane formula={text}"));
        surface.displacement.sample(&surface.base.surface_point_under(DVec3::new(x, 0.0, 0.3)), 0.01).height
    };
    for text in ["step(0,x)", "floor(x+1)", "x>0?1:0"] {
        let ramp = [-0.016, -0.0075, 0.0, 0.0075, 0.016].map(|x| height(text, x));
        assert!(
            ramp.iter().zip([0.0, 0.156, 0.5, 0.844, 1.0]).all(|(a, b)| (a - b).abs() < 0.001),
            "{text}: {ramp:?}"
        );
    }
    assert!((height("abs(fract(x)-0.5)", 0.002) - 0.498).abs() < 1e-4);
}

#[test]
fn an_axis_makes_no_slit_and_a_border_no_fin() {
    for (line, x, expected) in [
        ("plane formula=sin(x)/x", 0.0, 1.0),
        ("plane formula=floor(2*x)", 1.0, 1.0),
        ("plane formula=floor(4*uv.x)", 1.0, 3.0),
        ("cube formula=floor(x)", 1.0, 0.0),
    ] {
        let surface = surface_of(&format!("shape={line}"));
        let height = surface
            .displacement
            .sample(&surface.base.surface_point_under(DVec3::new(x, 0.0, 0.3)), 0.0)
            .height;
        assert!((height - expected).abs() < 1e-6, "{line}: {height}");
    }
}
