//! Under a black-and-white map, a mesh's edges follow the walls, and not each stair of their texels.

use super::bound::assert_bound;
use crate::testing::{Files, Solid};

#[test]
fn slanted_and_round_walls_take_few_triangles_within_a_texel() {
    let files = Files::new();
    let wave = |at: f64| (at.rem_euclid(1.0) - 0.5).abs();
    let diamonds = files.heights("diamonds.png", 128, |u, v| f64::from(wave(3.0 * u) + wave(2.0 * v) > 0.35));
    // These two are anti-aliased, and the stripes run off the map's border.
    let ring = files.heights("ring.png", 128, |u, v| {
        (128.0 * (0.1 - ((u - 0.5).hypot(v - 0.5) - 0.3).abs())).clamp(0.0, 1.0)
    });
    let stripes =
        files.heights("stripes.png", 128, |u, v| (50.0 * (wave(2.0 * u + 0.7 * v) - 0.25)).clamp(0.0, 1.0));
    let knob = files.bytes("knob.stl", &Solid::prism(64, 10.0, 8.0).stl());
    for (line, most) in [
        (format!("shape=plane height={diamonds} tile=2 amount=0.1 max-error=0.006"), 1000),
        (format!("shape=plane height={ring} amount=0.2 repeat=off map-rotation=20 max-error=0.012"), 400),
        (format!("shape=plane height={stripes} amount=-0.2 max-error=0.012"), 100),
        (
            format!("mesh={knob} up=z height={diamonds} tile-size=12 amount=0.8 keep=ends max-error=0.075"),
            6000,
        ),
    ] {
        let summary = assert_bound(&line, 400_000).summary;
        assert!(summary.triangles < most && summary.warnings.is_empty(), "{line}: {summary:?}");
    }
}

#[test]
#[ignore = "needs RELIEVO_CORPUS"]
fn a_real_knob_under_diamonds_takes_few_triangles() {
    let files = "mesh=corpus/faults/parts/knob_chamfer.stl height=corpus/faults/parts/diamonds.png up=z";
    let line =
        format!("{files} mapping=cylinder tile-size=20 amount=0.5 keep=ends keep-at=3,0,6 max-error=0.03");
    let summary = assert_bound(&line, 2_000_000).summary;
    assert!(
        summary.triangles <= 60_000 && summary.open_edges == 0 && summary.warnings.is_empty(),
        "{summary:?}"
    );
}
