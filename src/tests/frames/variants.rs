//! Every variant of the shaders compiles and draws, in both stages.

use glam::dvec3;

use super::{Lab, Seen, differing};
use crate::Error;
use crate::settings::{DECLARATIONS, Kind, View};
use crate::testing::{Files, settings};

/// Settings under which a flag's values show, where the default scene does not do.
fn where_it_applies(flag: &str) -> &'static str {
    match flag {
        "shape" | "normals" | "wireframe" => "level=2",
        "up" | "mapping" => "mesh=CUBE height=MAP color-map=MAP amount=0.3",
        "mapping-axis" => "shape=cube mapping=planar height=MAP color-map=MAP amount=0.3",
        "keep" => "shape=cube height=MAP amount=0.5 midlevel=0 eye=0,0.1,8 target=0,0,0",
        "repeat" | "flip-v" => "shape=plane height=MAP color-map=MAP tile=2 amount=0.5",
        "height-channel" => "shape=plane height=RAINBOW amount=0.5",
        "base" => "mesh=BOWL crease-angle=180 displace=none resolution=128x96",
        "baked" => "mesh=BOWL crease-angle=180 amount=0.1 view=normal resolution=128x96",
        "boundary" => "mesh=BOWL base=catmull-clark displace=none eye=1.5,6,2 target=1.5,0,1.5",
        "uv-smooth" => "mesh=BOWL base=catmull-clark displace=none color-map=MAP resolution=128x96",
        "cage" => "shape=cube base=catmull-clark displace=none",
        "vector-up" => "shape=cube base=catmull-clark vector-map=RAINBOW amount=0.5 vector-space=object",
        "interpolation" => "shape=plane height=STEP amount=2 view=normal",
        "vector-space" | "vector-order" => "shape=cube base=catmull-clark vector-map=RAINBOW amount=0.5",
        "invert" | "stretch" => "shape=plane height=MAP amount=0.5",
        "normal-format" => "shape=plane displace=none normal-map=TILTED",
        "technique" => {
            "shape=plane height=MAP color-map=MAP amount=0.5 subdivide=2 lod-distance=4 eye=0,2,3 rays=4"
        }
        "search" => "shape=plane displace=texture height=MAP color-map=MAP amount=0.5 technique=occlusion",
        "refine" => "shape=plane height=MAP color-map=MAP amount=0.8 technique=occlusion steps=1",
        "lod" => "edge-pixels=32 detail=10",
        "elevation-unit" => "shape=plane height=MAP cell-size=2000 exaggeration=1",
        "only" => "shape=cube displace=texture formula=1 midlevel=0 amount=1 eye=9,0,0 target=0,0,0",
        "keep-holes" => "mesh=RING up=z amount=2 eye=0,60,20",
        "floor" => "material=pbr background=white",
        "shadows" => "material=pbr light=1,0.3,0",
        "ao" | "ao-quality" => "view=ao rays=8 level=8",
        "bounce" => "material=pbr ramp=off metalness=1 samples=2",
        "camera" => "time=4",
        "backfaces" => "shape=plane eye=0,-2,1 target=0,0,0",
        "ui" | "layout" | "stats" | "difference" | "label-place" => {
            "compare=seed=1,2 resolution=240x160 level=4"
        }
        "caption-place" => "caption=Hello resolution=160x120 level=4",
        "ease" => "animate=amount=0..0.8 time=2 level=8",
        _ => "",
    }
}

/// Why two values of a flag, in the table's order, rightly give one picture.
fn why_alike(flag: &str, values: [&str; 2]) -> Option<&'static str> {
    Some(match (flag, values) {
        ("cull", _) => "it drops only what cannot be seen",
        ("blend", ["add", "replace"]) => "nothing lies under the first layer",
        ("technique", ["tessellation", "compute"]) => "both draw the same triangles",
        ("search", _) => "cones skip only the steps that would find nothing",
        ("as-seen", _) => "it is for exports",
        ("up", ["auto", "y"]) => "the cube is an OBJ",
        ("interpolation", ["auto", "monotone"]) => "the map has a step",
        ("passes", _) => "both stages run the same code",
        ("mapping", ["auto", "uv"]) => "the cube has UVs",
        ("height-channel", ["auto", "red"]) => "red is the usual channel",
        ("elevation-unit", ["auto", "metres"]) => "metres are the usual unit",
        ("normal-format", ["auto", "opengl"]) => "nothing speaks for DirectX",
        ("layout", ["sequence", "side"]) => "a still cannot show a sequence",
        _ => return None,
    })
}

#[test]
fn every_choice_and_switch_draws() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let map = files.heights("map.png", 64, |u, v| 0.5 + 0.3 * (14.0 * u).sin() * (9.0 * v).cos());
    let (tilted, cube) = (files.colors("tilted.png", 4, |_, _| dvec3(0.5, 0.8, 0.9)), files.cube());
    let step = files.heights("step.png", 6, |u, _| if u < 0.5 { 0.3 } else { 0.7 });
    let rainbow = |x: u32, y: u32| image::Rgba([x, y, 15 - x, 15 - y / 2].map(|level| 17 * level as u8));
    image::RgbaImage::from_fn(16, 16, rainbow).save(files.path("rainbow.png")).unwrap();
    let spread = |index: u32| [0.0, 0.15, 0.3, 1.0][index as usize];
    let point = |(x, z): (u32, u32)| format!("v {x} {} {z}\nvt {} {}\n", x * z % 2, spread(x), spread(z));
    let face = |a: u32| format!("f {}\n", [a, a + 4, a + 5, a + 1].map(|at| format!("{at}/{at}")).join(" "));
    let lines = (0..16).map(|index| point((index % 4, index / 4))).chain((0..9).map(|n| face(n + n / 3 + 1)));
    let bowl = files.text("bowl.obj", &lines.collect::<String>());
    let ring = files.bytes("ring.stl", &crate::testing::Solid::knob().stl());
    let mut faults = Vec::new();
    for declared in DECLARATIONS {
        let flag = declared.name();
        let mut values = match declared.kind {
            Kind::Choice(choices) => choices.iter().map(|(name, _)| *name).collect(),
            Kind::Switch => vec!["on", "off"],
            _ => continue,
        };
        values.retain(|value| (&*flag, *value) != ("passes", "compute") || lab.has_compute());
        // These need pictures that were made for them, which the tests of the program's defaults have.
        values.retain(|value| !["terrain-rgb", "terrarium"].contains(value));
        values.retain(|value| !(flag.starts_with("vector-") && *value == "auto"));
        let line = format!("displace=both resolution=64x48 {}", where_it_applies(&flag));
        let line = line.replace("=MAP", &format!("={map}")).replace("=TILTED", &format!("={tilted}"));
        let line = line.replace("=CUBE", &format!("={cube}")).replace("RAINBOW", &files.path("rainbow.png"));
        let line = line.replace("BOWL", &bowl).replace("STEP", &step).replace("RING", &ring);
        let mut earlier: Vec<(&str, Vec<[u8; 4]>)> = Vec::new();
        for value in values {
            let settings = settings(&format!("{line} {flag}={value}"));
            let covered = lab.raw(&settings, View::Position).iter().filter(|pixel| pixel.w == 1.0).count();
            assert!(covered > 100, "{flag} {value} draws nothing");
            let picture = lab.picture(&settings);
            for (other, its_picture) in &earlier {
                let changed = differing(&picture, its_picture, 4);
                match why_alike(&flag, [other, value]) {
                    None if changed < 30 => {
                        faults.push(format!("{flag}: {value} looks like {other}: {changed}"))
                    }
                    // Rounding may move one of SSAO's samples to the next pixel.
                    Some(reason) if changed > 3 => {
                        faults.push(format!("{flag}: {value} differs from {other}, though {reason}"));
                    }
                    _ => {}
                }
            }
            earlier.push((value, picture));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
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
        if lab.has_compute() {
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
        "displace=both noise-octaves=3 edge-pixels=6",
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
    let files = Files::new();
    let (mut lab, settings) = (Lab::new(), settings(&format!("shaders={}", files.shaders(""))));
    files.text("lib/color.glsl", "\n\nfloat mistake = undeclared;\n");
    let error = lab.renderer.render(&lab.scene, &settings).err().unwrap().to_string();
    assert!(error.starts_with("lib/color.glsl:3: "), "{error}");
}

#[test]
fn a_sampler_that_no_pass_binds_is_an_error() {
    let files = Files::new();
    let (mut lab, settings) = (Lab::new(), settings(&format!("shaders={}", files.shaders(""))));
    let shade = std::fs::read_to_string(files.path("post/shading_point.glsl")).unwrap();
    files.text("post/shading_point.glsl", &shade.replace("albedo_buffer", "albedo_bufer"));
    let error = lab.renderer.render(&lab.scene, &settings).err().unwrap().to_string();
    assert!(error.contains("`albedo_bufer`") && error.contains("albedo_buffer"), "{error}");
}
