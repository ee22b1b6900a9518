//! AMD's compiler accepts the shaders of every built-in scene, technique and view.
//!
//! `scripts/on-amd` runs AMD's driver with no card, so the pictures are empty. A debug build of the program also
//! refuses any shader that needs more than OpenGL guarantees.

use std::path::Path;

use super::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn on_amd(folder: &Folder, chip: &str, line: &str) -> Output {
    let mut command = Command::new(Path::new(ROOT).join("scripts/on-amd"));
    command.arg(env!("CARGO_BIN_EXE_relievo")).args(line.split_whitespace());
    // An empty shader cache makes the driver compile, and the runs of one test then share what it has compiled.
    command.current_dir(&folder.0).env("MESA_SHADER_CACHE_DIR", folder.path("cache"));
    command.env("AMD_DEBUG", "useaco,vs,tcs,tes,ps,cs,stats");
    succeed(command.env("AMDGPU_GPU_ID", chip))
}

/// The values that a flag takes, from the message that refuses a wrong one.
fn values_of(folder: &Folder, flag: &str) -> Vec<String> {
    let message = folder.refusal(&format!("render -o a.png --{flag} ?"));
    let (_, list) = message.split_once("one of ").unwrap_or_else(|| panic!("{message}"));
    let values = list.split(", ").take_while(|value| !value.starts_with("not "));
    values.map(String::from).collect()
}

#[test]
#[ignore = "downloads AMD's driver from Debian 12's backports"]
fn every_scene_technique_and_view_compiles() {
    let folder = Folder::new();
    let mut cases = Vec::new();
    for scene in Path::new(ROOT).join("assets/scenes").read_dir().unwrap() {
        cases.push(format!("--scene {}", scene.unwrap().path().file_stem().unwrap().display()));
    }
    for flag in ["technique", "view", "ao"] {
        let values = values_of(&folder, flag);
        assert!(values.len() >= 4, "{values:?}");
        cases.push(format!("--displace both --rays 1 --compare {flag}={}", values.join(",")));
    }
    cases.push("--displace both --ao gtao --passes fragment --wireframe on".into());

    // Navi is a current design, and Polaris the older one that many desktops still have.
    for (chip, cases) in [("navi21", &cases[..]), ("polaris10", &cases[cases.len() - 2..])] {
        let device = String::from_utf8(on_amd(&folder, chip, "inspect").stdout).unwrap();
        assert!(device.contains("radeonsi") && device.contains(chip), "{device}");
        for flags in cases {
            let line = format!(
                "render {flags} -o a.png --gpu radeonsi --resolution 320x64 --samples 2 --subdivide 1"
            );
            on_amd(&folder, chip, &line);
        }
    }
}

#[test]
#[ignore = "downloads AMD's driver from Debian 12's backports"]
fn the_compute_rasteriser_and_the_shell_spill_no_vector_register() {
    let folder = Folder::new();
    folder.paint("opacity.png", 8, |x, _| [36 * x as u8; 3]);
    for flags in [
        "--scene knot --search cone --wireframe on",
        "--shape plane --displace both --opacity-map opacity.png --view steps",
        "--shape cube --base catmull-clark --displace texture --search cone",
    ] {
        let line = format!(
            "render {flags} --compare technique=compute,shell -o a.png --gpu radeonsi --resolution 320x64"
        );
        let log = String::from_utf8(on_amd(&folder, "navi21", &line).stderr).unwrap();
        let spills: Vec<&str> = log.split("Spilled VGPRs: ").skip(1).collect();
        assert!(spills.len() > 6 && spills.iter().all(|count| count.starts_with("0 ")), "{flags}");
    }
}
