//! A renderer keeps its shadow map from frame to frame, and no picture may show it.

use super::{Lab, differing};
use crate::Scene;
use crate::testing::{Files, settings};

/// A low light, so that much of the surface is in shadow.
const START: &str = "material=phong light=-2,0.7,0.5 ao=off resolution=80x60 eye=0.5,2.5,3.5 target=0,0,0 \
                     amount=0.5 noise-frequency=2 noise-octaves=2";

/// Makes one change after another, each on top of the last, and compares each picture with a new renderer's.
fn assert_no_stale_shadow(start: &str, changes: &[&str]) {
    let (mut line, mut lab) = (format!("{START} {start}"), Lab::new());
    let mut last = lab.picture(&settings(&line));
    let mut series = Vec::new();
    for change in changes {
        line += &format!(" {change}");
        let picture = lab.picture(&settings(&line));
        assert!(picture != last, "{change} changes nothing");
        last.clone_from(&picture);
        series.push((change, settings(&line), picture));
    }
    drop(lab);
    series.retain(|(_, settings, picture)| differing(picture, &Lab::new().picture(settings), 0) > 0);
    let stale: Vec<_> = series.iter().map(|(change, ..)| change).collect();
    assert!(stale.is_empty(), "the picture depends on the last one after {stale:?}");
}

#[test]
fn the_shadow_follows_the_noise_and_the_light() {
    assert_no_stale_shadow(
        "level=10",
        &[
            "seed=1",
            "noise-frequency=3",
            "noise-octaves=3",
            "amount=-0.5",
            "midlevel=0.4",
            "scale=1,0.7,1.2",
            "up=z",
            "shape=quad-sphere",
            "light=2,1,0.5",
            "environment-rotation=50",
            "drift=0.5 time=1",
            "time=2",
            "drift=0 spin=30",
            "time=3",
            "shadows=off seed=2",
            "shadows=on",
            "compare=seed=2,3",
            "compare=light=2,1,0.5,-2,1,0.5",
        ],
    );
}

#[test]
fn the_shadow_follows_the_maps_and_the_mesh() {
    let files = Files::new();
    let [first, second] = [("first.png", 11.0), ("second.png", 17.0)].map(|(name, waves)| {
        let path = files.heights(name, 64, |u, v| 0.5 + 0.3 * (waves * u).sin() * (9.0 * v).cos());
        format!("height={path}")
    });
    let sky = files.colors("sky.png", 8, |u, v| glam::DVec3::splat(f64::from(u > 0.7 && v < 0.5)));
    assert_no_stale_shadow(
        &format!("shape=plane level=24 {first}"),
        &[
            &second,
            "invert=on",
            "stretch=on",
            "blur=3",
            "tile=2",
            "displace=both",
            "light=auto",
            &format!("environment={sky}"),
            &format!("mesh={} level=10 eye=3,4,6", files.cube()),
            "mapping=sphere",
            "up=z",
        ],
    );
}

#[test]
fn the_shadow_follows_the_detail_and_the_technique() {
    assert_no_stale_shadow(
        "level=2",
        &[
            "level=4",
            "subdivide=1",
            "max-triangles=200",
            "max-triangles=auto subdivide=0 lod=distance detail=12",
            "detail=25",
            // Under `distance`, the camera picks the facets that cast the shadows.
            "eye=1,5,7",
            "lod=screen edge-pixels=200",
            "edge-pixels=24",
            // Large enough to change the map's size.
            "resolution=400x320",
            "resolution=80x60 technique=normal",
            "technique=vertex subdivide=2",
            "subdivide=3",
        ],
    );
}

#[test]
fn the_shadow_follows_a_file_that_is_read_again() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let wall = |side: f64| files.heights("wall.png", 32, |u, _| f64::from((u - side).abs() < 0.1));
    let settings = settings(&format!("{START} shape=plane level=32 height={}", wall(0.2)));
    let before = lab.picture(&settings);
    wall(0.6);
    lab.scene = Scene::load(&settings).unwrap();
    let after = lab.picture(&settings);
    drop(lab);
    assert!(differing(&before, &after, 8) > 100);
    assert_eq!(differing(&after, &Lab::new().picture(&settings), 0), 0);
}
