//! The path tracer against closed forms, and its materials against their twins in GLSL.

use glam::{DVec3, Vec4, dvec3};

use super::samplers::sampled_model;
use super::{Lab, relative_error};
use crate::Settings;
use crate::monitor::Monitor;
use crate::reference::PathTracer;
use crate::resolve::{PathDescription, Shot};
use crate::settings::{Technique, View};
use crate::testing::{Files, mean, settings};

const LUMPS: &str = "amount=0.6 noise-frequency=2.5 noise-octaves=2 background=transparent";

fn description(lab: &mut Lab, settings: &Settings) -> PathDescription {
    let settings = &Settings { technique: Technique::Reference, ..settings.clone() };
    lab.load(settings);
    lab.frame_of(lab.surface(settings), settings).paths.unwrap()
}

#[test]
fn a_white_surface_with_deep_creases_vanishes_in_a_white_furnace() {
    let (mut lab, files) = (Lab::under(|_| DVec3::ONE), Files::new());
    let white = files.colors("white.png", 2, |_, _| DVec3::ONE);
    for finish in
        ["material=ambient", "roughness=0.1", "roughness=0.7 metalness=0.5", "roughness=1 metalness=1"]
    {
        let line = format!("{LUMPS} technique=reference rays=64 resolution=32x32 color-map={white} {finish}");
        let picture = lab.raw(&settings(&line), View::Lit);
        // Every environment is scaled to a mean of 0.8.
        let shares = || picture.iter().filter(|pixel| pixel.w == 1.0).map(|pixel| f64::from(pixel.y) / 0.8);
        assert!((mean(shares()) - 1.0).abs() < 0.005, "{finish}: {}", mean(shares()));
        assert!(mean(shares().map(|share| (share - 1.0).abs())) < 0.06, "{finish}");
    }
}

/// Every point of a bowl that is part of a sphere sees the same share of the sky, and gets the same light from the rest.
#[test]
fn light_bounces_in_a_bowl_as_the_closed_form_says() {
    let (mut lab, files) = (Lab::under(|_| DVec3::ONE), Files::new());
    let bowl = files.heights("bowl.png", 512, |u, v| {
        1.0 - (1.0 - (2.0 * u - 1.0).hypot(2.0 * v - 1.0).min(0.8).powi(2)).sqrt()
    });
    let grey = files.colors("grey.png", 2, |_, _| DVec3::splat(0.8));
    let settings = settings(&format!(
        "height={bowl} color-map={grey} shape=plane amount=1 midlevel=0 material=ambient eye=0,3,0 target=0,0,0 \
         fov=10 resolution=24x24"
    ));
    let albedo = f64::from(lab.raw(&settings, View::Albedo)[300].y);
    let picture = lab.raw(&Settings { technique: Technique::Reference, ..settings }, View::Lit);
    let open = 0.8;
    let expected = 0.8 * albedo * open / (1.0 - albedo * (1.0 - open));
    let traced = mean(picture.iter().map(|pixel| pixel.y.into()));
    assert!((traced / expected - 1.0).abs() < 0.01, "{traced}, not {expected}");
}

#[test]
fn the_picture_is_the_same_for_any_number_of_cores_and_any_batches() {
    let description = description(&mut Lab::new(), &settings("material=pbr floor=on resolution=40x30"));
    let traced = |threads: usize, batches: &[u32]| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut tracer = PathTracer::new(&description, &Monitor::default()).unwrap();
            batches.iter().for_each(|&paths| tracer.add_paths(paths, &Monitor::default()).unwrap());
            (tracer.light().collect::<Vec<_>>(), tracer.floor_shadow().collect::<Vec<_>>())
        })
    };
    let alone = traced(1, &[12]);
    assert!(alone.0.iter().any(|pixel| pixel[0] > 0.0) && alone.1.iter().any(|shadow| *shadow > 0.5));
    assert!(alone == traced(5, &[12]) && alone == traced(2, &[2, 3, 7]));
}

#[test]
fn a_progressive_picture_starts_rasterised_and_ends_as_the_still() {
    let (mut lab, settings) = (Lab::new(), settings("technique=reference rays=8 resolution=48x48"));
    let shot = Shot { progressive: true, ..Shot::new(0.0, settings.resolution) };
    let mut pictures: Vec<Vec<[u8; 4]>> = Vec::new();
    loop {
        let frame = lab.renderer.draw(&lab.scene, &settings, &shot).unwrap();
        pictures.push(frame.picture.read(0).unwrap());
        if !frame.stats.is_refining {
            break;
        }
    }
    let mut lab = Lab::new();
    assert!(pictures[0] == lab.picture(&Settings { technique: Technique::Tessellation, ..settings.clone() }));
    assert!(pictures.pop() == Some(lab.picture(&settings)));
}

/// A ball under one light in a black sky has no bounce, so both pictures show the material alone.
#[test]
fn the_bsdf_is_the_same_in_glsl_as_on_the_cpu() {
    let mut lab = Lab::under(|_| DVec3::ZERO);
    let files = Files::new();
    let color = files.colors("color.png", 2, |_, _| dvec3(0.9, 0.5, 0.2));
    for finish in
        ["roughness=0.3", "roughness=0.9", "roughness=0.4 metalness=1", "roughness=0.8 metalness=0.5"]
    {
        // Light from behind shows on a thin crescent, which the two sample at different places.
        for (light, limit) in [("1,1,1", 0.01), ("1,0.2,-0.6", 0.03)] {
            let line = format!(
                "displace=none color-map={color} {finish} light={light} ao=off samples=16 background=transparent \
                 resolution=64x64 edge-pixels=2"
            );
            let drawn = lab.raw(&settings(&format!("{line} shadows=off")), View::Lit);
            let traced = lab.raw(&settings(&format!("{line} technique=reference rays=32")), View::Lit);
            let error = relative_error(&drawn, &traced);
            assert!(error < limit, "{finish} light={light}: {error}");
        }
    }
}

#[test]
fn colours_and_normal_maps_are_the_same_in_glsl_as_on_the_cpu() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let wave = |u: f64, v: f64| (std::f64::consts::TAU * u).sin() * (std::f64::consts::TAU * v).cos();
    let color = files.colors("color.png", 16, |u, v| 0.5 + 0.4 * dvec3(wave(u, v), wave(v, u), -wave(u, u)));
    let normals = files.colors("normals.png", 16, |u, v| 0.5 + 0.5 * dvec3(wave(u, v), 0.4, 1.5).normalize());
    let maps =
        format!("color-map={color} normal-map={normals} normal-format=opengl amount=0.1 noise-octaves=1");
    let mut faults = Vec::new();
    for line in [
        "noise-octaves=2".into(),
        "noise-octaves=2 amount=0.2 ramp=biomes sea-level=0.5 eye=0,1,4 target=0,0.5,0 fov=8".into(),
        format!("{maps} mapping=triplanar"),
        format!("{maps} mapping=sphere"),
        format!("{maps} shape=torus"),
        format!("{maps} shape=plane map-rotation=30 repeat=off tile=1.3 solid=0.2"),
        format!("{maps} shape=cube flip-v=on scale=1,0.6,1.4"),
        "maps=builtin:bricks fov=1 eye=0,0.5,6 target=0,0,0 amount=0.01".into(),
        "mesh=builtin:knot maps=builtin:scales fov=0.7 eye=0,0,6 target=0,0.45,0".into(),
        format!("mesh={} displace=none", sampled_model(&files)),
    ] {
        let settings =
            settings(&format!("{line} resolution=128x128 samples=1 edge-pixels=2 background=transparent"));
        let [albedos, normals] = [View::Albedo, View::Normal].map(|view| lab.raw(&settings, view));
        let tracer = PathTracer::new(&description(&mut lab, &settings), &Monitor::default()).unwrap();
        let agrees = |pixel: usize| {
            let [albedo, normal] = tracer.albedo_and_normal(pixel).filter(|_| normals[pixel].w == 1.0)?;
            let vector = |texel: Vec4| texel.truncate().as_dvec3();
            Some(
                albedo.distance(vector(albedos[pixel])) < 0.03
                    && normal.dot(vector(normals[pixel])).abs() > 0.997,
            )
        };
        let agreements: Vec<bool> = (0..albedos.len()).filter_map(agrees).collect();
        let share = mean(agreements.iter().map(|&agrees| f64::from(agrees)));
        println!("{line}: {share} of {}", agreements.len());
        faults.extend((agreements.len() < 1000 || share < 0.93).then_some(line));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_floor_and_the_cut_outs_are_traced_as_they_are_drawn() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let holes = files.heights("holes.png", 16, |u, v| f64::from((u < 0.5) == (v < 0.5)));
    let line = format!(
        "shape=cube displace=none opacity-map={holes} material=pbr floor=on background=transparent resolution=96x72"
    );
    let [drawn, traced] = ["", "technique=reference rays=64"]
        .map(|way| lab.raw(&settings(&format!("{line} {way}")), View::Lit));
    let shadowed = traced.iter().filter(|pixel| pixel.x == 0.0 && pixel.w > 0.3).count();
    let apart = mean(drawn.iter().zip(&traced).map(|(drawn, traced)| (drawn.w - traced.w).abs().into()));
    assert!(
        shadowed > 100 && apart < 0.03,
        "{shadowed} pixels of shadow, and the opacities differ by {apart}"
    );
}

#[test]
fn what_the_reference_leaves_out_gets_a_warning() {
    let (mut lab, files) = (Lab::new(), Files::new());
    let baked = format!("occlusion-map={}", files.heights("baked.png", 2, |u, _| u));
    for (line, omission) in [
        ("", None),
        ("atmosphere=0.1", Some("the atmosphere")),
        (&*baked, Some("the occlusion map")),
        ("normals=flat", Some("flat normals")),
        ("light-size=5", Some("--light-size")),
        ("light-size=5 light=1,1,1", None),
        ("view=normal", Some("--view normal")),
    ] {
        let settings = settings(&format!("technique=reference rays=1 samples=auto resolution=8x8 {line}"));
        lab.load(&settings);
        let picture = lab.renderer.render(&lab.scene, &settings).unwrap();
        let warnings: Vec<String> = picture.warnings().iter().map(ToString::to_string).collect();
        let of_reference: Vec<_> = warnings.iter().filter(|text| text.contains("reference")).collect();
        assert_eq!(of_reference.len(), omission.iter().len(), "{line}: {warnings:?}");
        assert!(omission.is_none_or(|omission| of_reference[0].contains(omission)), "{warnings:?}");
    }
}
