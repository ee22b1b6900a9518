//! Every variant of the shaders compiles and draws, in both stages.

use super::{Lab, Seen, differing};
use crate::render::shaders::EMBEDDED;
use crate::settings::{DECLARATIONS, Kind};
use crate::testing::settings;
use crate::{Error, Settings};

#[test]
fn every_choice_and_switch_draws() {
    let mut lab = Lab::new();
    let start = settings("displace=both resolution=48x32");
    let empty =
        lab.picture(&Settings { eye: Some([0.0, 0.0, 5.0]), target: Some([0.0, 0.0, 9.0]), ..start.clone() });
    for declared in DECLARATIONS.iter().filter(|declared| !["passes", "camera"].contains(&declared.field)) {
        let values = match declared.kind {
            Kind::Choice(choices) => choices.iter().map(|(name, _)| *name).collect(),
            Kind::Switch => vec!["on", "off"],
            _ => Vec::new(),
        };
        for value in values {
            let mut settings = start.clone();
            settings.set(&declared.name(), value).unwrap();
            assert!(differing(&lab.picture(&settings), &empty, 8) > 100, "{} {value}", declared.field);
        }
    }
}

#[test]
fn both_stages_give_the_same_picture() {
    let mut lab = Lab::new();
    for line in [
        "samples=2",
        "displace=texture wireframe=on resolution=161x119",
        "shape=plane view=ao",
        "ao=gtao material=pbr technique=occlusion",
    ] {
        let [fragment, compute] =
            ["fragment", "compute"].map(|stage| settings(&format!("{line} passes={stage}")));
        let expected = lab.picture(&fragment);
        if lab.renderer.gpu().device().has_compute() {
            // Rounding may move one of SSAO's samples to the next pixel.
            assert!(differing(&expected, &lab.picture(&compute), 1) <= expected.len() / 2000, "{line}");
        } else {
            let refusal = lab.renderer.render(&lab.scene, &compute).err();
            assert!(matches!(refusal, Some(Error::Graphics(text)) if text.contains("--passes fragment")));
        }
    }
}

#[test]
fn a_sphere_is_the_same_from_depth_alone_as_from_its_patches() {
    let mut lab = Lab::new();
    for line in [
        "displace=both noise-octaves=3",
        "displace=texture technique=occlusion",
        "camera=descent time=7 noise-octaves=8",
    ] {
        // The wireframe needs the patches, and leaves raw views as they are.
        let [radial, by_patch] = ["off", "on"]
            .map(|wireframe| lab.seen(&settings(&format!("{line} seconds=8 wireframe={wireframe}"))));
        assert_eq!(radial.len(), by_patch.len(), "{line}");
        let differs = |(a, b): &(&Seen, &Seen)| {
            a.position.distance(b.position) > 0.2 * a.width || a.normal.angle_between(b.normal) > 0.1
        };
        let different = radial.iter().zip(&by_patch).filter(differs).count();
        assert!(different <= radial.len() / 100, "{line}: {different} of {}", radial.len());
    }
}

#[test]
fn a_shader_error_names_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in EMBEDDED {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mistake = if *name == "lib/color.glsl" { "\n\nfloat mistake = undeclared;\n" } else { "" };
        std::fs::write(path, format!("{mistake}{text}")).unwrap();
    }
    let (mut lab, settings) = (Lab::new(), Settings { shaders: Some(folder.path().into()), ..settings("") });
    let error = lab.renderer.render(&lab.scene, &settings).err().unwrap().to_string();
    assert!(error.starts_with("lib/color.glsl:3: "), "{error}");
}
