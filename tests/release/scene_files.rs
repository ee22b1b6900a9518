//! Version 1 scene files, as the releases' `--save-scene` wrote them, open whole and keep their picture.

use std::fs;

use toml::Table;

use crate::support::{Folder, Tolerance, assert_no_faults, compare_picture, save_picture};
use crate::{fixture, is_recording, recorded};

const SMALL: &str = "--resolution 128x96 --samples 2";

/// The scenes of the last release. While recording, each is written anew from its flags.
const LAST_RELEASE: [(&str, &str); 12] = [
    ("f1be753-defaults", ""),
    ("f1be753-classic", "--scene classic"),
    ("f1be753-checker", "--scene checker"),
    ("f1be753-planet", "--scene planet --level 24"),
    ("f1be753-terrain", "--scene terrain"),
    ("f1be753-bricks", "--scene bricks --subdivide 5 --ui off"),
    ("f1be753-knot", "--scene knot"),
    ("f1be753-sculpt", "--scene sculpt"),
    (
        "f1be753-part",
        "cube.obj --height color.png --height-channel green --size 20 --crease-angle 30 --weld 0.001 --amount 1 \
         --mapping planar --mapping-axis z --tile-size 15,12 --map-rotation 20 --map-offset 0.1,0.2 --repeat off \
         --flip-v on --keep top --keep-at 1,0,0 --floor on --light-size 5 --projection orthographic --eye 30,25,60 \
         --target 0,0,0",
    ),
    (
        "f1be753-cage",
        "cube.obj --base catmull-clark --boundary corners --uv-smooth linear --vector-map vectors.exr \
         --vector-space tangent --vector-order tbn --opacity-map occlusion.png --cage on --eye 3,2,5 --target 0,0,0",
    ),
    (
        "f1be753-ground",
        "west.asc east.asc --exaggeration 2 --cell-size 20,25 --elevation-unit feet --no-data hole --sun 120,30 \
         --sea-level 100 --eye 0,3,4 --target 0,0,0 --compare ao=off,ssao --caption Flat,Deep",
    ),
    (
        "f1be753-world",
        "--noise ridged --warp 0.5 --amount 0.1 --sea-level 0.5 --atmosphere 0.1 --caption Hello",
    ),
];

/// The scenes of earlier releases, whose files are never recorded again. In `everything`, no setting is at its default.
const EARLIER_RELEASES: [&str; 10] = [
    "defaults",
    "everything",
    "classic",
    "checker",
    "planet",
    "terrain",
    "bricks",
    "knot",
    "compared-files",
    "compared-vectors",
];

/// The first release raised a cube's faces by too little, so their relief is no part of the promise.
const WITH_A_CUBE: [&str; 2] = ["everything", "compared-vectors"];

/// The releases gave small pictures finer triangles than large ones, and at this size a triangle's width shows. These
/// flags give about the same triangles today.
const RELEASED_TRIANGLES: &str = "--edge-pixels 6.5";

/// The light of `pbr`, the built-in sky and the tone map are no part of the promise. So every scene is drawn with
/// `phong` under a sky from a file, and so darkly that the releases' tone map changed nothing.
const PLAIN_LIGHT: &str = "--material phong --environment sky.hdr --exposure -1.5";

/// Has the program save a scene file, in a subfolder so that its paths must be relative to it.
fn saved(folder: &Folder, arguments: &str) -> String {
    fs::create_dir_all(folder.path("scenes")).unwrap();
    folder.run(&format!("inspect {arguments} --save-scene scenes/saved.toml"));
    fs::read_to_string(folder.path("scenes/saved.toml")).unwrap()
}

#[test]
fn saved_scenes_open_whole_and_keep_their_pictures() {
    let (folder, mut faults) = (Folder::new(), Vec::new());
    let tolerance = folder.tolerance();
    fs::create_dir(folder.path("scenes")).unwrap();
    for (name, flags) in EARLIER_RELEASES.map(|name| (name, "")).into_iter().chain(LAST_RELEASE) {
        let (scene, picture) = (format!("scenes/{name}.toml"), fixture(&format!("scenes/{name}.png")));
        let text = match EARLIER_RELEASES.contains(&name) {
            true => fs::read_to_string(fixture(&scene)).unwrap(),
            false => recorded(&scene, || saved(&folder, &format!("{SMALL} {flags}"))),
        };
        fs::write(folder.path(&scene), &text).unwrap();

        let [then, now] = [text, saved(&folder, &scene)].map(|text| text.parse::<Table>().unwrap());
        // A caption with a part for each compared value has become their labels.
        let present_name = |key: &str| {
            if key == "caption" && now.contains_key("labels") { "labels".into() } else { key.to_owned() }
        };
        let lost = then
            .iter()
            .filter(|(key, value)| *key != "version" && now.get(&present_name(key)) != Some(value));
        faults
            .extend(lost.map(|(key, value)| format!("{name}: {key} was {value} and is {:?}", now.get(key))));

        // The shaders' own text and the look of captions are no part of the promise.
        let relief = if WITH_A_CUBE.contains(&name) { "--amount 0" } else { "" };
        // With `--lod screen` a scene keeps its meaning but not its very triangles, so single pixels may differ as
        // they do between drivers.
        let is_adaptive = then["lod"].as_str() == Some("screen") && !is_recording();
        let (detail, tolerance) =
            if is_adaptive { (RELEASED_TRIANGLES, Tolerance::Gpu) } else { ("", tolerance) };
        // The releases' SSAO also darkened a coarse facet by its own plane.
        let tolerance = if name.ends_with("classic") { Tolerance::Gpu } else { tolerance };
        let new_flags = if is_recording() { "" } else { "--labels none --tone-map none" };
        let drawn = folder.render(&format!(
            "{scene} --shaders none --caption none --ui off {PLAIN_LIGHT} {new_flags} {relief} {detail}"
        ));
        if is_recording() {
            save_picture(&drawn, &picture);
        }
        faults.extend(compare_picture(&drawn, &picture, tolerance).err());
    }
    assert_no_faults(faults);
}

#[test]
fn the_scenes_hold_every_key_of_the_last_release() {
    let names = EARLIER_RELEASES.into_iter().chain(LAST_RELEASE.map(|(name, _)| name));
    let text = |name| fs::read_to_string(fixture(&format!("scenes/{name}.toml"))).unwrap();
    let scenes: Vec<Table> = names.map(|name| text(name).parse().unwrap()).collect();
    let flags = fs::read_to_string(fixture("flags.txt")).unwrap();
    let keys = flags.lines().map(|line| line.split(' ').next().unwrap().trim_start_matches('-'));
    let missing: Vec<&str> =
        keys.filter(|key| scenes.iter().all(|scene| !scene.contains_key(*key))).collect();
    // The first three are no settings, and a device's name suits only one machine.
    assert_eq!(missing, ["scene", "json", "save-scene", "gpu"]);
}
