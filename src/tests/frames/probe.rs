//! `--probe` draws what a pixel sampled.

use glam::{DVec2, dvec2};

use super::Lab;
use crate::testing::{Files, settings};

const SIDE: usize = 240;
const OPEN: [u8; 3] = [64, 184, 255];
const BLOCKED: [u8; 3] = [255, 84, 13];
const WHITE: [u8; 3] = [255; 3];

/// The centres of the pixels that a probe has painted in one colour.
fn painted(lab: &mut Lab, line: &str, color: [u8; 3]) -> Vec<DVec2> {
    let picture = lab.picture(&settings(&format!("{line} exposure=-3 samples=1 resolution={SIDE}x{SIDE}")));
    let has_color = |pixel: &usize| picture[*pixel].iter().zip(color).all(|(a, b)| a.abs_diff(b) < 12);
    (0..picture.len())
        .filter(has_color)
        .map(|pixel| dvec2((pixel % SIDE) as f64, (pixel / SIDE) as f64) + 0.5)
        .collect()
}

#[test]
fn each_method_shows_its_radius_and_only_the_samples_on_a_wall_as_occluding() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let step = files.heights("step.png", 128, |u, _| ((u - 0.5) * 16.0).clamp(0.0, 1.0));
    // The picture is 2 wide, so the radius is 48 pixels.
    let fov = 2.0 * 0.25_f64.atan().to_degrees();
    for method in ["ssao", "gtao", "hemisphere"] {
        let line = format!(
            "height={step} shape=plane amount=0.2 midlevel=0 eye=0,4,0 target=0,0,0 fov={fov} ao={method} \
             ao-samples=64 ao-radius=0.4 probe=0.45,0.3"
        );
        let centre = dvec2(108.5, 72.5);
        let [ring, open, blocked] = [WHITE, OPEN, BLOCKED].map(|color| painted(&mut lab, &line, color));
        let is_on_ring = |place: &&DVec2| (place.distance(centre) - 48.0).abs() < 1.0;
        assert!(ring.iter().filter(is_on_ring).count() > 10, "{method}: {ring:?}");
        assert!(open.len() > 50 && blocked.len() > 5, "{method}: {} and {}", open.len(), blocked.len());
        assert!(blocked.iter().all(|place| place.x > 117.0), "{method}: {blocked:?}");
    }
}

#[test]
fn a_ray_is_plotted_with_a_dot_for_each_step_until_it_is_under_the_ground() {
    let mut lab = Lab::new();
    for technique in ["occlusion", "shell"] {
        let line = format!("shape=plane displace=texture technique={technique} probe=0.6,0.5");
        let [few, many] = [4, 12].map(|steps| painted(&mut lab, &format!("{line} steps={steps}"), OPEN));
        let under = painted(&mut lab, &format!("{line} steps=4"), BLOCKED);
        assert!(!few.is_empty() && many.len() > few.len() && (1..12).contains(&under.len()));
        assert!(
            few.iter().all(|step| step.x < under[0].x && step.x < 120.0 && step.y > 120.0),
            "{few:?}, {under:?}"
        );
    }
}
