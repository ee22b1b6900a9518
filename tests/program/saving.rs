//! A scene saved with `--save-scene` gives the same picture again, however its files are named.

use std::collections::BTreeSet;
use std::fs;

use super::*;

fn save_map(folder: &Folder, name: &str, step: u32) {
    let map = image::GrayImage::from_fn(16, 16, |x, y| image::Luma([(x * y * step) as u8]));
    map.save_with_format(folder.path(name), image::ImageFormat::Png).unwrap();
}

/// Runs `command`, which must lack only its output, and checks that the scene that it saves gives the same picture.
#[track_caller]
fn assert_survives(folder: &Folder, command: &mut Command, scene: &str) {
    succeed(command.arg("-o").arg(folder.path("first.png")).arg("--save-scene").arg(folder.path(scene)));
    succeed(folder.program().args(["render", scene, "-o", "again.png"]));
    assert!(folder.picture("first.png") == folder.picture("again.png"), "{command:?}");
}

#[cfg(unix)]
#[test]
fn a_linked_mesh_keeps_the_materials_beside_its_link() {
    let folder = Folder::new();
    fs::create_dir(folder.path("store")).unwrap();
    fs::write(folder.path("store/1f3a"), "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n")
        .unwrap();
    fs::write(folder.path("a.mtl"), "newmtl a\nKd 1 0 0\n").unwrap();
    std::os::unix::fs::symlink("store/1f3a", folder.path("a.obj")).unwrap();
    assert_survives(&folder, &mut folder.command("render a.obj"), "saved.toml");
}

#[test]
fn paths_may_hold_commas_or_look_like_keywords() {
    let folder = Folder::new();
    fs::create_dir(folder.path("a, b")).unwrap();
    for (name, step) in [("a, b/x.png", 1), ("a, b/y.png", 5), ("none", 9)] {
        save_map(&folder, name, step);
    }
    for scene in ["a, b/within.toml", "outside.toml"] {
        let mut command = folder.command("render --compare height=x.png,y.png");
        assert_survives(&folder, command.current_dir(folder.path("a, b")), scene);
    }
    assert_survives(&folder, &mut folder.command("render --height ./none"), "saved.toml");
}

#[test]
fn compared_scales_may_be_single_numbers() {
    let folder = Folder::new();
    let flags = "--ui off --eye 0,0,9 --compare";
    assert_survives(&folder, &mut folder.command(&format!("render {flags} scale=1,2")), "saved.toml");
    assert!(folder.picture("again.png") == folder.render(&format!("{flags} scale=1,1,1,2,2,2")));
}

#[test]
fn the_manual_names_the_settings_that_stay_automatic() {
    let folder = Folder::new();
    succeed(folder.program().args(["inspect", "--save-scene", "saved.toml"]));
    let saved: toml::Table = fs::read_to_string(folder.path("saved.toml")).unwrap().parse().unwrap();
    let rows = include_str!("../../docs/settings.md").lines().filter_map(|line| line.strip_prefix("| `--"));
    let rows: Vec<(&str, &str)> = rows.filter_map(|row| row.split_once("` | ")).collect();
    let left_out: BTreeSet<_> =
        rows.iter().map(|(name, _)| *name).filter(|name| !saved.contains_key(*name)).collect();
    // The manual says that they are the settings whose column for the default is empty.
    let listed: BTreeSet<_> =
        rows.iter().filter(|(_, cells)| cells.starts_with(" |")).map(|(name, _)| *name).collect();
    assert!(listed.contains("amount"));
    assert_eq!(listed, left_out);
}

#[test]
fn a_file_that_is_no_scene_is_not_saved_over() {
    let folder = Folder::new();
    for text in ["[package]\nname = 'mine'\n", "version = 1\n[tool]\nx = 1\n", "version = '0.3'\n", "Notes"] {
        folder.write("Cargo.toml", text);
        let message = folder.refusal("export -o a.stl --save-scene Cargo.toml");
        assert!(message.contains("no scene") && folder.text("Cargo.toml") == text, "{message}");
        assert_eq!(folder.names("."), ["Cargo.toml"]);
    }
}

#[test]
fn a_failed_command_saves_nothing_and_saving_keeps_comments() {
    let folder = Folder::new();
    let text =
        "# Lecture 3\nversion = 1\n\n# Deep enough to see from the back\namount = 0.3 # or more\nseed = 4\n";
    folder.write("s.toml", text);
    let commands = ["export s.toml --solid 1 -o a.stl", "render s.toml --gpu no-such-card -o a.png"];
    // Only on Linux can a test take the display away, so that the window fails.
    for line in commands.into_iter().chain(cfg!(target_os = "linux").then_some("--seed=2 s.toml")) {
        for target in ["s.toml", "new.toml"] {
            folder.refusal(&format!("{line} --save-scene {target}"));
            assert!(folder.text("s.toml") == text && folder.names(".") == ["s.toml"], "{line}");
        }
    }
    folder.run("export s.toml --amount 0.4 -o a.stl --save-scene s.toml");
    let updated = text.replace("0.3", "0.4").replace("version = 1", "version = 2");
    assert!(folder.text("s.toml").starts_with(&updated), "{}", folder.text("s.toml"));
    assert_survives(&folder, &mut folder.command("render s.toml --amount auto"), "s.toml");
    assert!(folder.text("s.toml").contains("# or more") && !folder.text("s.toml").contains("\namount"));
}

#[test]
fn a_saved_export_gives_the_same_mesh_again() {
    let folder = Folder::new();
    let export = |line: &str| {
        succeed(folder.program().args(format!("export -o a.stl {line}").split(' ')));
        fs::read(folder.path("a.stl")).unwrap()
    };
    let map = "--displace texture --amount 0.01 --resolution 96x64";
    let meshes = ["--lod screen", "--lod distance --detail 9", "--seed 0", "--subdivide 1"].map(|flags| {
        let first = export(&format!("{map} {flags} --save-scene s.toml"));
        assert!(first == export("s.toml"), "{flags}");
        first
    });
    assert!(meshes[0] != meshes[2]);
}

#[cfg(unix)]
#[test]
fn a_scene_is_not_saved_through_a_link_that_would_break_its_paths() {
    let folder = Folder::new();
    save_map(&folder, "map.png", 1);
    let text = "version = 1\nheight = \"map.png\"\n";
    folder.write("real.toml", text);
    fs::create_dir(folder.path("out")).unwrap();
    std::os::unix::fs::symlink("../real.toml", folder.path("out/far.toml")).unwrap();
    std::os::unix::fs::symlink("real.toml", folder.path("near.toml")).unwrap();
    assert!(folder.refusal("inspect real.toml --save-scene out/far.toml").contains("is a link to"));
    assert_eq!(folder.text("real.toml"), text);
    folder.run("inspect real.toml --seed 3 --save-scene near.toml");
    assert!(folder.text("real.toml").contains("seed = 3"));
}
