//! Anti-aliasing by earlier frames.

use super::Lab;
use crate::resolve::{Pace, Shot};
use crate::testing::{mean, settings};

#[test]
fn moving_edges_are_as_smooth_as_with_four_samples() {
    let mut lab = Lab::new();
    // The window's own spin at 60 frames a second, and a brisk drag.
    for (scene, spin) in [("displace=texture", 10), ("noise-octaves=3", 10), ("shape=cube displace=none", 90)]
    {
        let line = format!("{scene} spin={spin} resolution=240x180");
        lab.load(&settings(&line));
        let mut draw = |samples: u32, frame: u32, pace| -> Vec<[u8; 4]> {
            let shot = Shot { pace, ..Shot::new(f64::from(frame) / 60.0, [240, 180]) };
            let settings = settings(&format!("{line} samples={samples}"));
            lab.renderer.draw(&lab.scene, &settings, &shot).unwrap().picture.read(0).unwrap()
        };
        let live = (0..=20).map(|frame| draw(8, frame, Pace::Moving)).collect::<Vec<_>>().remove(20);
        let [one, four, exact] = [1, 4, 48].map(|samples| draw(samples, 20, Pace::Still));
        let on_edges = (0..exact.len()).filter(|&pixel| one[pixel][1].abs_diff(exact[pixel][1]) > 12);
        let [one, four, live] = [&one, &four, &live].map(|picture| {
            mean(on_edges.clone().map(|pixel| picture[pixel][1].abs_diff(exact[pixel][1]).into()))
        });
        println!("{scene}: {live:.1} levels, against {four:.1} with four samples and {one:.1} with one");
        assert!(live < 1.8 * four && live < 0.45 * one, "{scene}");
    }
}
