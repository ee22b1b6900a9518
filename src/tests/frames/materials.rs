//! Phong, GGX and shadows, against answers known in closed form.

use glam::DVec3;

use super::Lab;
use crate::settings::View;
use crate::testing::{Files, settings};

#[test]
fn a_white_surface_vanishes_in_an_even_environment() {
    let (mut lab, files) = (Lab::under(|_| DVec3::splat(3.0)), Files::new());
    let white = files.colors("white.png", 2, |_, _| DVec3::ONE);
    for finish in ["roughness=0", "roughness=0.5", "roughness=0.3 metalness=1", "roughness=1 metalness=1"] {
        let line = format!("displace=none color-map={white} background=environment {finish}");
        let picture = lab.raw(&settings(&line), View::Lit);
        assert!(picture.iter().all(|pixel| (pixel.x / picture[0].x - 1.0).abs() < 0.01), "{finish}");
    }
}

#[test]
fn the_highlight_lies_halfway_between_the_light_and_the_eye() {
    let mut lab = Lab::new();
    for material in ["phong", "pbr"] {
        let settings = settings(&format!(
            "displace=none material={material} roughness=0.25 light=1,0,0 eye=0,0,100 fov=1.3"
        ));
        let (seen, picture) = (lab.seen(&settings), lab.raw(&settings, View::Lit));
        let brightest = seen.iter().max_by(|a, b| picture[a.pixel].x.total_cmp(&picture[b.pixel].x)).unwrap();
        assert!(
            brightest.normal.distance(DVec3::new(1.0, 0.0, 1.0).normalize()) < 0.04,
            "{material}: {}",
            brightest.normal
        );
    }
}

#[test]
fn a_wall_casts_a_shadow_as_long_as_the_light_is_low() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let step = files.heights("step.png", 256, |u, _| f64::from(u < 0.5));
    let line = format!(
        "height={step} shape=plane amount=0.2 material=phong roughness=1 light=-2,1,0 ao=off eye=0,4,0 target=0,0,0"
    );
    let [shadowed, lit] =
        ["on", "off"].map(|shadows| lab.raw(&settings(&format!("{line} shadows={shadows}")), View::Lit));
    for seen in lab.seen(&settings(&line)).iter().filter(|seen| seen.position.z.abs() < 0.9) {
        let share = shadowed[seen.pixel].x / lit[seen.pixel].x;
        match seen.position.x {
            0.03..0.33 => assert!(share < 0.75, "{share} at {}", seen.position),
            ..-0.03 | 0.44.. => assert!(share > 0.999, "{share} at {}", seen.position),
            _ => {}
        }
    }
}

#[test]
fn each_tone_map_gives_its_published_values() {
    let mut lab = Lab::under(|_| DVec3::ONE);
    // The sky is scaled to 0.8, so these stops give middle grey, and four times white.
    let [grey, bright] = [0.18, 4.0].map(|light: f64| (light / 0.8).log2());
    for (tone_map, stops, expected) in [
        ("none", grey, 118),
        ("none", bright, 255),
        ("neutral", grey, 105),
        ("neutral", bright, 253),
        ("agx", grey, 128),
        ("agx", bright, 239),
    ] {
        let line = format!("background=environment resolution=32x8 tone-map={tone_map} exposure={stops}");
        let corner = lab.picture(&settings(&line))[0];
        assert!(corner[1].abs_diff(expected) <= 1, "{line}: {corner:?}");
    }
}
