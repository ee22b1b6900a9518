//! The programs that a frame needs, as a strict OpenGL 4.1 driver would see them.

use std::collections::BTreeSet;

use super::Lab;
use super::samplers::sampled_model;
use crate::resolve::{Pace, Shot};
use crate::testing::{Files, settings};

/// Between them these reach every file of `glsl/` that a frame uses.
const FRAMES: [&str; 23] = [
    "",
    "displace=both ao=gtao material=phong normals=flat lod=distance",
    "shape=plane maps=builtin:bricks technique=occlusion background=environment",
    "shape=torus displace=texture technique=auto view=lod",
    "shape=cube displace=texture keep=top wireframe=on view=lod",
    "shape=cube base=catmull-clark cage=on displace=texture ao=gtao",
    "mesh=builtin:knot maps=builtin:scales ao=gtao level=2",
    "mesh=builtin:toadstools maps=builtin:toadstools base=catmull-clark level=2",
    "technique=vertex subdivide=2 wireframe=on material=pbr",
    "shape=plane opacity-map=MAP material=pbr",
    "shape=plane solid=0.1 projection=orthographic sun=315,45 wireframe=on",
    "ao=reference rays=1 view=ao",
    "maps=builtin:bricks technique=parallax view=depth",
    "maps=builtin:bricks floor=on light-size=5 background=transparent",
    "noise=ridged warp=1 sea-level=0.5 ramp=biomes atmosphere=0.1 camera=descent",
    "mesh=SAMPLED ao=gtao",
    "material=pbr light=1,1,1 environment=SKY floor=on tone-map=agx",
    "ao=hemisphere probe=0.5,0.5",
    "technique=occlusion probe=0.5,0.5",
    "technique=reference rays=1 floor=on",
    "technique=shell search=cone displace=texture light=1,1,1 probe=0.5,0.5",
    "technique=shell shape=plane opacity-map=MAP normals=flat view=steps",
    "technique=compute light=1,1,1 floor=on",
];

fn frames() -> impl Iterator<Item = (Files, crate::Settings)> {
    FRAMES.iter().map(|line| {
        let files = Files::new();
        let line = line.replace("MAP", &files.heights("map.png", 8, |u, _| u));
        let sky = files.colors("sky.png", 16, |u, v| glam::DVec3::splat(f64::from(u < 0.1 && v < 0.4)));
        let line = line.replace("SKY", &sky).replace("SAMPLED", &sampled_model(&files));
        (files, settings(&format!("resolution=32x24 samples=2 {line}")))
    })
}

#[test]
fn a_frame_needs_no_program_but_those_that_were_prepared() {
    let mut lab = Lab::new();
    for ((_files, settings), pace) in frames().zip([Pace::Still, Pace::Moving].into_iter().cycle()) {
        lab.load(&settings);
        let shot = Shot { pace, ..Shot::new(0.0, settings.resolution) };
        lab.renderer.prepare(&lab.scene, &settings, &shot).unwrap();
        let prepared = lab.renderer.frames.compilations();
        lab.renderer.draw(&lab.scene, &settings, &shot).unwrap();
        assert_eq!(lab.renderer.frames.compilations(), prepared, "{}", settings.command_line());
    }
}

/// Counts the samplers that a stage declares under any `#if`, which no variant of it can exceed.
#[test]
fn no_stage_of_any_pass_has_more_samplers_than_opengl_guarantees() {
    const GUARANTEED: usize = 16;
    fn sampler_declared_by(line: &str) -> Option<&str> {
        let (kind, name) = line.trim().strip_prefix("uniform ")?.split_once(' ')?;
        kind.contains("sampler").then_some(name)
    }
    let (mut lab, mut most) = (Lab::new(), 0);
    for (_files, settings) in frames() {
        lab.load(&settings);
        let mut frame = lab.frame_of(lab.surface(&settings), &settings);
        for (uses_compute, reuses_frames) in [(false, false), (false, true), (true, false), (true, true)] {
            (frame.execution.uses_compute, frame.film.reuses_frames) = (uses_compute, reuses_frames);
            for (stage, text) in lab.renderer.frames.sources(&frame).into_iter().flatten() {
                let samplers: BTreeSet<&str> = text.lines().filter_map(sampler_declared_by).collect();
                assert!(
                    samplers.len() <= GUARANTEED,
                    "{stage:?} of {}: {samplers:?}",
                    settings.command_line()
                );
                most = most.max(samplers.len());
            }
        }
    }
    // The G-buffer pass of a subdivision surface under a height map is the fullest.
    assert_eq!(most, GUARANTEED, "the frames no longer reach the fullest pass");
}

#[cfg(target_os = "linux")]
#[test]
fn the_programs_of_the_fragment_path_are_glsl_410() {
    use std::process::Command;

    use crate::gpu::Stage;

    let (mut lab, scratch, mut programs) = (Lab::new(), Files::new(), BTreeSet::new());
    for (_files, settings) in
        frames().filter(|(_, settings)| settings.technique != crate::settings::Technique::Compute)
    {
        let settings = crate::Settings { passes: crate::settings::Passes::Fragment, ..settings };
        lab.load(&settings);
        let mut frame = lab.frame_of(lab.surface(&settings), &settings);
        for reuses_frames in [false, true] {
            frame.film.reuses_frames = reuses_frames;
            let named = |(stage, text)| {
                let stages = [
                    (Stage::Vertex, "vert"),
                    (Stage::Control, "tesc"),
                    (Stage::Evaluation, "tese"),
                    (Stage::Fragment, "frag"),
                ];
                (stages.iter().find(|known| known.0 == stage).unwrap().1, text)
            };
            programs.extend(
                lab.renderer
                    .frames
                    .sources(&frame)
                    .into_iter()
                    .map(|stages| Vec::from_iter(stages.into_iter().map(named))),
            );
        }
    }
    assert!(programs.len() > 50);
    for stages in programs {
        assert_eq!(stages.last().unwrap().0, "frag");
        assert!(stages.iter().all(|(_, text)| text.starts_with("#version 410 core") && text.is_ascii()));
        let files = stages.iter().map(|(extension, text)| scratch.text(&format!("a.{extension}"), text));
        let checked = Command::new("glslangValidator").arg("-l").args(files).output();
        let checked = checked.expect("this test needs glslangValidator");
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
    }
}
