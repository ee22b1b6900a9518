//! A bake replaces only what an earlier one wrote.

use std::fs;

use super::{request, square, try_bake};
use crate::bake::MapKind;
use crate::testing::Files;

fn names(folder: &str) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn other_files_stay_and_a_changed_one_stops_the_bake() {
    let files = Files::new();
    let bake =
        |maps: &[MapKind]| try_bake(&files, "shape=plane formula=x", None, &request(16, maps)).map(drop);
    bake(&[MapKind::Height, MapKind::Color]).unwrap();
    files.text("out/notes.txt", "mine");
    files.text("out/color.png", "painted over");
    bake(&[MapKind::Normal]).unwrap();
    let expected = ["base.obj", "color.png", "normal.png", "notes.txt", "relievo.sfv", "scene.toml"];
    assert_eq!(names(&files.path("out")), expected);

    let before = fs::read(files.path("out/relievo.sfv")).unwrap();
    assert!(bake(&[MapKind::Height, MapKind::Color]).unwrap_err().to_string().contains("color.png"));
    let own_base = format!("mesh={}", files.path("out/base.obj"));
    let refusal = try_bake(&files, &own_base, None, &request(16, &[])).err().unwrap();
    assert!(refusal.to_string().contains("would replace the input"), "{refusal}");
    assert!(
        names(&files.path("out")) == expected && fs::read(files.path("out/relievo.sfv")).unwrap() == before
    );
    assert_eq!(fs::read(files.path("out/color.png")).unwrap(), b"painted over");
}

#[test]
fn a_bake_that_fails_leaves_no_folder() {
    let files = Files::new();
    let [base, far] =
        [("base.obj", 0.0), ("far.obj", 90.0)].map(|(name, x)| files.text(name, &square(x, 0.0, [0.0, 1.0])));
    assert!(try_bake(&files, &format!("mesh={base}"), Some(&far), &request(16, &[])).is_err());
    assert_eq!(names(&files.path("")), ["base.obj", "far.obj"]);
}
