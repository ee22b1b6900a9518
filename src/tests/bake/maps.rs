//! What the texels of a baked map hold.

use super::{request, square, try_bake};
use crate::bake::MapKind;
use crate::testing::Files;

/// A texel in the middle row, at a share of the width.
fn texel(files: &Files, name: &str, u: f64) -> [u8; 3] {
    let map = image::open(files.path(&format!("out/{name}"))).unwrap().into_rgb8();
    map.get_pixel((u * f64::from(map.width())) as u32, map.height() / 2).0
}

#[track_caller]
fn assert_near(texel: [u8; 3], expected: [u8; 3]) {
    assert!((0..3).all(|channel| texel[channel].abs_diff(expected[channel]) <= 1), "{texel:?}");
}

#[test]
fn normals_are_in_each_islands_tangent_space_and_fill_its_margin() {
    let files = Files::new();
    // The second island is mirrored, and the third is in the next tile.
    let islands = [square(0.0, 0.0, [0.1, 0.4]), square(3.0, 0.0, [0.9, 0.6]), square(6.0, 0.0, [1.1, 1.9])];
    let base = files.text("base.obj", &islands.concat());
    let line = format!("mesh={base} formula=0.2*x+0.1*z amount=1 midlevel=0");
    let (summary, _) = try_bake(&files, &line, None, &request(64, &[MapKind::Normal])).unwrap();
    assert_eq!(summary.files, ["base.obj", "normal.1001.png", "normal.1002.png", "scene.toml"]);
    // The normal is (−0.2, 1, −0.1) over its length, and up the map is −Z.
    for u in [0.11, 0.25, 0.39] {
        assert_near(texel(&files, "normal.1001.png", u), [103, 140, 252]);
    }
    assert!(texel(&files, "normal.1001.png", 0.42)[0] < 110, "the margin goes on from its island");
    assert_near(texel(&files, "normal.1001.png", 0.75), [152, 140, 252]);
    assert_near(texel(&files, "normal.1002.png", 0.5), [103, 140, 252]);
}

#[test]
fn a_texel_across_a_step_holds_about_its_mean_height() {
    let files = Files::new();
    let base = files.text("base.obj", &square(0.0, 0.0, [0.0, 1.0]));
    // The ninth texel spans x from 0 to 0.125, so the high side covers about a quarter of it, and not its centre.
    let step = files.text("step.obj", &(square(-0.97, 0.05, [0.0, 1.0]) + &square(1.03, -0.05, [0.0, 1.0])));
    try_bake(&files, &format!("mesh={base}"), Some(&step), &request(16, &[MapKind::Height])).unwrap();
    let map = exr::prelude::read_first_flat_layer_from_file(files.path("out/height.exr")).unwrap();
    let heights = map.layer_data.channel_data.list[0].sample_data.values_as_f32();
    for (height, expected) in heights.skip(8 * 16 + 7).zip([0.05, -0.026, -0.05]) {
        assert!((height - expected).abs() < 0.01, "{height} for {expected}");
    }
}

#[test]
fn a_groove_is_occluded_and_a_layer_keeps_its_colour() {
    let files = Files::new();
    let line = "shape=plane formula=min(1,abs(x)*5) amount=0.2 midlevel=0.5 color=#c81e1e ramp=off";
    try_bake(&files, line, None, &request(64, &[MapKind::Occlusion, MapKind::Color])).unwrap();
    let [[open, ..], [groove, ..]] = [0.2, 0.5].map(|u| texel(&files, "occlusion.png", u));
    // From the foot of a square groove, cos 45° of the light comes from the sky on the level, and less on its sides.
    assert!(open == 255 && (110..185).contains(&groove), "{open}, {groove}");
    assert_near(texel(&files, "color.png", 0.2), [200, 30, 30]);
    assert!(texel(&files, "color.png", 0.5)[1] > 100);
}
