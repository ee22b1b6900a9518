//! Stacks of layers on the CPU: what the blends and masks mean, their bounds, and each layer's own placing.

use glam::DVec3;

use super::stacks::{blotches, map_layer, masked, noise, stacked, surface_of, tiled, waves};
use crate::settings::Blend;
use crate::surface::source::{Neighbourhood, ReliefSource};
use crate::surface::{BaseSurface, Layer, Surface, SurfacePoint};
use crate::testing::{Seeded, settings};

const BLENDS: [Blend; 4] = [Blend::Add, Blend::Max, Blend::Min, Blend::Replace];

/// A map over noise on the plane, in every blend, with each kind of mask, and with amounts of both signs.
fn two_layer_stacks() -> Vec<Surface> {
    let mut stacks = Vec::new();
    for (first, second) in [(0.3, 0.2), (-0.3, 0.2), (0.0, -0.2)] {
        let plane =
            surface_of(&settings(&format!("shape=plane noise-octaves=2 noise-frequency=1 amount={first}")));
        for blend in BLENDS {
            let mapping = tiled(&plane, plane.base.own_projection(), 2.0);
            let layer = Layer { blend, ..map_layer(&plane, waves(32, [1.0, 2.0]), mapping, second) };
            let by_map = masked(layer.clone(), blotches(16), &plane);
            let by_noise = Layer { masks: vec![noise(5)], ..layer.clone() };
            stacks.extend([layer, by_map, by_noise].map(|layer| stacked(&plane, [layer])));
        }
    }
    stacks
}

fn anywhere(surface: &Surface, seeded: &mut Seeded) -> SurfacePoint {
    surface.base.surface_point_under(0.7 * seeded.direction())
}

#[test]
fn a_layer_goes_its_masks_share_of_the_way_from_the_offset_under_it_to_its_blend() {
    let mut seeded = Seeded::new();
    for surface in two_layer_stacks() {
        let [first, second] = [0, 1].map(|index| &surface.displacement.layers()[index].layer);
        let points: Vec<_> = (0..20).map(|_| anywhere(&surface, &mut seeded)).collect();
        for (point, in_lanes) in points.iter().zip(surface.points(&points)) {
            let [under, own] = [first, second]
                .map(|layer| layer.amount * (layer.source.sample(point, 0.0).height - layer.midlevel));
            let blended = match second.blend {
                Blend::Add => under + own,
                Blend::Max => under.max(own),
                Blend::Min => under.min(own),
                Blend::Replace => own,
            };
            let share =
                second.masks.first().map_or(1.0, |mask| mask.sample(point, 0.0).height.clamp(0.0, 1.0));
            let expected = under + share * (blended - under);
            let exact = surface.point(point, 0.0).y;
            assert!((exact - expected).abs() < 1e-12, "{:?}: {exact} for {expected}", second.blend);
            assert!((in_lanes.y - expected).abs() < 2e-6, "{:?}: {in_lanes} for {expected}", second.blend);
        }
    }
}

#[test]
fn no_sample_of_a_stack_leaves_its_bounds_everywhere_or_round_an_edge() {
    let mut seeded = Seeded::new();
    for surface in two_layer_stacks() {
        let displacement = &surface.displacement;
        let estimate = displacement.estimator(displacement.amount.abs());
        let offset_at =
            |position: DVec3| displacement.offset_at(&surface.base.surface_point_under(position), 0.0);
        let holds = |[low, high]: [f64; 2], offset: f64| low - 1e-9 <= offset && offset <= high + 1e-9;
        for length in [0.01, 0.03, 0.1, 0.3].repeat(4) {
            let middle = anywhere(&surface, &mut seeded).position;
            let half = 0.5 * length * seeded.direction().with_y(0.0).normalize();
            let ends = [middle - half, middle + half].map(|end| surface.base.surface_point_under(end));
            let around = Neighbourhood::unfiltered(ends.each_ref(), length);
            let local = estimate(&around);
            let [a, b] = ends.map(|end| offset_at(end.position));
            for _ in 0..6 {
                let step = 0.5 * length * seeded.direction().with_y(0.0);
                let offset = offset_at(middle + step);
                assert!(holds(displacement.offset_bounds(), offset));
                assert!(holds(displacement.offsets(local.heights), offset));
                assert!(holds([a.min(b) - local.slack, a.max(b) + local.slack], offset));
                assert!((offset - offset_at(middle)).abs() <= local.slope * step.length() + 1e-9);
            }
        }
    }
}

#[test]
fn both_is_the_mean_of_the_map_and_the_noise() {
    let mut seeded = Seeded::new();
    for amount in [0.3, 0.0, -0.3] {
        let [both, map, noise] = ["both", "texture", "noise"]
            .map(|kind| surface_of(&settings(&format!("displace={kind} amount={amount} midlevel=0.3"))));
        assert_eq!(both.displacement.amount, amount);
        for _ in 0..20 {
            let point = anywhere(&both, &mut seeded);
            let height = |surface: &Surface| surface.displacement.sample(&point, 0.0).height;
            assert!((height(&both) - height(&map).midpoint(height(&noise))).abs() < 1e-12);
        }
    }
}

#[test]
fn each_layer_spares_its_own_kept_faces() {
    let cube = surface_of(&settings(
        "shape=cube formula=1 amount=0.1 midlevel=0 keep=ends layer2.formula=1 layer2.amount=0.02 layer2.midlevel=0 layer2.keep=bottom",
    ));
    for (face, expected) in [(DVec3::X, 0.12), (DVec3::Y, 0.02), (DVec3::NEG_Y, 0.0)] {
        let offset = cube.displacement.offset_at(&cube.base.surface_point_under(2.0 * face + 0.1), 0.0);
        assert!((offset - expected).abs() < 1e-9, "{offset} toward {face}");
    }
}

#[test]
fn a_further_layer_places_its_map_as_the_first_would() {
    let mut seeded = Seeded::new();
    for placing in
        ["mapping=cylinder tile=2", "mapping=planar map-rotation=20", "mapping=planar repeat=off tile=2"]
    {
        let own = format!("height=builtin:wood amount=0.01 map-offset=0.1,0.2 {placing}");
        let as_second: String = own.split(' ').map(|pair| format!("layer2.{pair} ")).collect();
        let [first, second] = [own, format!("displace=none mapping=box {as_second}")]
            .map(|line| surface_of(&settings(&format!("shape=cylinder {line}"))));
        for _ in 0..20 {
            // The middles of the wall and of both ends, away from the edges at which the two blend differently.
            let step = 0.4 * seeded.direction();
            for place in
                [step + 2.0 * step.with_y(0.0).normalize(), step + 2.0 * DVec3::Y, step - 2.0 * DVec3::Y]
            {
                let [a, b] = [&first, &second].map(|surface| {
                    surface.displacement.offset_at(&surface.base.surface_point_under(place), 0.0)
                });
                assert!((a - b).abs() < 4e-4, "{placing} at {place}: {a} and {b}");
            }
        }
    }
}

#[test]
fn h_is_the_offset_under_a_layer_and_p_is_in_the_axes_of_the_file() {
    let line = "shape=plane up=z size=4 formula=y amount=0.2 midlevel=0 layer2.formula=h layer2.amount=3 layer2.midlevel=0";
    let plane = surface_of(&settings(line));
    let raised = plane.point(&plane.base.surface_point_under(-0.5 * DVec3::Z), 0.0) * plane.scale;
    assert!((raised.y - 0.4).abs() < 1e-5, "{raised}");
}

#[test]
fn a_further_layer_leaves_the_sea_where_it_is() {
    let [alone, stacked] = ["", "layer2.amount=0.2"]
        .map(|more| surface_of(&settings(&format!("sea-level=0.6 {more}"))).displacement.sea);
    assert!(alone > 0.0 && alone == stacked);
}
