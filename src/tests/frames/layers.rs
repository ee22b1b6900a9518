//! Stacks of layers on the GPU, against the same stacks on the CPU.

use glam::{DVec3, Vec4};

use super::Lab;
use crate::monitor::Monitor;
use crate::render::ViewState;
use crate::resolve::{Encoding, FrameDescription};
use crate::settings::{Blend, View};
use crate::surface::projection::{Equirectangular, Triplanar};
use crate::surface::{BaseSurface, Layer, Surface};
use crate::testing::{Files, mean, open_edges, settings};
use crate::tests::stacks::{blotches, map_layer, masked, noise, stacked, tiled, waves};
use crate::{Error, Result};

/// The frame of a line of settings, with further layers on its surface.
fn frame_with(lab: &mut Lab, line: &str, layers: impl FnOnce(&Surface) -> Vec<Layer>) -> FrameDescription {
    let settings = settings(&format!("resolution=80x60 {line}"));
    lab.load(&settings);
    let surface = lab.surface(&settings);
    lab.frame_of(stacked(&surface, layers(&surface)), &settings)
}

fn raw(lab: &mut Lab, frame: &mut FrameDescription, view: View) -> Result<Vec<Vec4>> {
    frame.film.view = view;
    frame.film.encoding = Encoding::Raw;
    let mut state = ViewState::new(lab.renderer.gpu())?;
    let drawn = lab.renderer.frames.draw(&mut state, frame, &Monitor::default())?;
    Ok(drawn.picture.read::<[f32; 4]>(0)?.into_iter().map(Vec4::from).collect())
}

/// Each covered pixel's number, its position in model space, and its width there.
fn covered(lab: &mut Lab, frame: &mut FrameDescription) -> Vec<(usize, DVec3, f64)> {
    let viewpoint = frame.camera.viewpoint;
    let positions = raw(lab, frame, View::Position).unwrap().into_iter().enumerate();
    let in_model = |(pixel, in_view): (usize, Vec4)| {
        let position = viewpoint.eye + viewpoint.view_from_model.inverse() * in_view.truncate().as_dvec3();
        (pixel, position, viewpoint.width_at(f64::from(-in_view.z)))
    };
    let covered: Vec<_> = positions.filter(|(_, in_view)| in_view.w == 1.0).map(in_model).collect();
    assert!(covered.len() > 500, "only {} pixels are covered", covered.len());
    covered
}

fn first_map(files: &Files) -> String {
    let tau = std::f64::consts::TAU;
    files.heights("first.png", 32, |u, v| 0.5 + 0.25 * ((2.0 * tau * u).sin() + (tau * v).cos()))
}

/// A triplanar map that is as large as [`first_map`], but holds floats.
fn second_map(surface: &Surface) -> Vec<Layer> {
    vec![map_layer(surface, waves(32, [2.0, 1.0]), tiled(surface, Triplanar, 1.5), 0.06)]
}

#[test]
fn two_maps_with_different_projections_give_closed_triangles_on_the_cpus_surface() {
    let mut lab = Lab::new();
    let files = Files::new();
    let first = format!("height={} amount=0.08 cull=off wireframe=on", first_map(&files));
    for shape in ["icosahedron level=12", "torus level=3"] {
        let frame = frame_with(&mut lab, &format!("{first} shape={shape}"), second_map);
        let surface = &frame.camera.surface;
        let [below, above] = [0, 1].map(|index| &surface.displacement.layers()[index].layer);
        assert_ne!(below.mapping.projection, above.mapping.projection);
        let (triangles, origin) = lab.renderer.frames.capture(&frame).unwrap();
        assert_eq!(open_edges(&triangles), 0, "{shape}");
        for corner in triangles.iter().map(|[corner, ..]| (corner + origin).as_dvec3()) {
            let expected = surface.point(&surface.base.surface_point_under(corner), 0.0);
            assert!(corner.distance(expected) < 2e-5, "{shape}: {corner} for {expected}");
        }
    }
    // The cube has hard edges, and seams that each of its two maps by UV fades toward.
    let frame = frame_with(&mut lab, &format!("{first} shape=cube"), |cube| {
        let by_uvs =
            map_layer(cube, waves(16, [1.0, 1.0]), tiled(cube, cube.base.own_projection(), 1.7), 0.05);
        vec![by_uvs, map_layer(cube, waves(32, [3.0, 1.0]), tiled(cube, Equirectangular, 1.0), 0.05)]
    });
    assert_eq!(open_edges(&lab.renderer.frames.capture(&frame).unwrap().0), 0);
}

/// Four layers in four blends, two of them masked. The first two maps share a texture.
fn every_blend(surface: &Surface, amount: f64) -> Vec<Layer> {
    let own = |count| tiled(surface, surface.base.own_projection(), count);
    let added = map_layer(surface, waves(32, [1.0, 2.0]), own(1.0), 0.5 * amount);
    let highest = map_layer(surface, waves(32, [2.0, 1.0]), tiled(surface, Triplanar, 1.0), 0.4 * amount);
    let replacing = map_layer(surface, waves(24, [1.0, 1.0]), own(2.0), -0.3 * amount);
    vec![
        Layer { masks: vec![noise(3)], ..added },
        Layer { blend: Blend::Max, ..highest },
        Layer { blend: Blend::Min, ..Layer::new(noise(4), own(1.0), amount, 0.35) },
        masked(Layer { blend: Blend::Replace, ..replacing }, blotches(16), surface),
    ]
}

#[test]
fn blends_and_masks_give_the_same_heights_and_normals_in_glsl_and_in_rust() {
    let mut lab = Lab::new();
    for (shape, amount) in [("plane", 0.2), ("icosahedron", -0.1)] {
        // The polygons stay on the base, so each pixel's point of it is known exactly.
        let line =
            format!("shape={shape} technique=normal noise-octaves=2 noise-frequency=1 amount={amount}");
        let mut frame = frame_with(&mut lab, &line, |surface| every_blend(surface, amount));
        let pixels = covered(&mut lab, &mut frame);
        let [heights, normals] =
            [View::Height, View::Normal].map(|view| raw(&mut lab, &mut frame, view).unwrap());
        let surface = &frame.camera.surface;
        let mut angles = Vec::new();
        for (pixel, position, width) in pixels {
            let point = surface.base.surface_point_under(position);
            let expected = surface.displacement.sample(&point, width).height;
            let drawn = f64::from(heights[pixel].x);
            assert!((drawn - expected).abs() < 2e-4, "{shape}: {drawn} for {expected} at {position}");
            let normal = frame.camera.viewpoint.view_from_model * surface.normal(&point, width);
            angles.push(normal.angle_between(normals[pixel].truncate().into()).to_degrees());
        }
        let angle = mean(angles);
        assert!(angle < 0.2, "{shape}: {angle} degrees");
    }
}

#[test]
fn a_stack_is_drawn_within_a_pixel_and_culling_changes_none() {
    let mut lab = Lab::new();
    let line = "noise-octaves=2 noise-frequency=1 amount=0.15 eye=1,1,2 target=0.6,0.5,0 fov=30";
    let mut positions = Vec::new();
    for way in ["cull=on", "cull=off", "technique=occlusion"] {
        let mut frame = frame_with(&mut lab, &format!("{line} {way}"), |surface| every_blend(surface, 0.15));
        let pixels = covered(&mut lab, &mut frame);
        let surface = &frame.camera.surface;
        let misses = |&&(_, position, width): &&(usize, DVec3, f64)| {
            position.distance(surface.point(&surface.base.surface_point_under(position), width)) > width
        };
        // A parallax ray that passes over the relief near the outline has nothing to hit.
        let allowed = if way.contains("occlusion") { pixels.len() / 20 } else { pixels.len() / 100 };
        let missed = pixels.iter().filter(misses).count();
        assert!(missed <= allowed, "{way}: {missed} of {} pixels", pixels.len());
        positions.push(pixels);
    }
    assert!(positions[0] == positions[1]);
}

#[test]
fn gtao_and_the_reference_both_see_a_further_layer() {
    let mut lab = Lab::new();
    let [gtao, reference] = ["ao=gtao", "ao=reference rays=32"].map(|method| {
        let line =
            format!("shape=plane amount=0 noise-octaves=1 ao-radius=0.4 edge-pixels=5 resolution=48x36 view=ao {method}");
        let mut frame = frame_with(&mut lab, &line, |plane| {
            vec![map_layer(plane, waves(32, [1.0, 1.0]), tiled(plane, Triplanar, 4.0), 0.35)]
        });
        let pixels = raw(&mut lab, &mut frame, View::Ao).unwrap();
        mean(pixels.iter().filter(|pixel| pixel.w == 1.0).map(|pixel| pixel.x.into()))
    });
    assert!(reference < 0.93 && (gtao - reference).abs() < 0.04, "{gtao} against {reference}");
}

#[test]
fn maps_of_one_size_share_a_sampler_and_too_many_sizes_are_refused() {
    const GUARANTEED: usize = 16;
    let mut lab = Lab::new();
    // This base and these materials need so many tables and maps that there is room for only two textures.
    let line = "shape=cube base=pn maps=builtin:bricks displace=noise noise-octaves=1 level=1";
    let frame_of = |lab: &mut Lab, sides: &[usize]| {
        frame_with(lab, line, |cube| {
            let mapping = tiled(cube, cube.base.own_projection(), 1.5);
            sides.iter().map(|&side| map_layer(cube, waves(side, [1.0, 1.0]), mapping, 0.02)).collect()
        })
    };
    let [one, shared] = [&[8][..], &[8, 8, 8]].map(|sides| {
        let mut frame = frame_of(&mut lab, sides);
        raw(&mut lab, &mut frame, View::Shadow).unwrap();
        lab.renderer.frames.most_samplers(&frame)
    });
    assert!(shared == one && shared <= GUARANTEED, "{shared} samplers for three maps, and {one} for one");

    let mut two = frame_of(&mut lab, &[8, 12]);
    raw(&mut lab, &mut two, View::Shadow).unwrap();
    assert!((one + 1..=GUARANTEED).contains(&lab.renderer.frames.most_samplers(&two)));
    let mut three = frame_of(&mut lab, &[8, 12, 16]);
    let Err(Error::Limit(reason)) = raw(&mut lab, &mut three, View::Shadow) else { panic!("it was drawn") };
    assert!(reason.contains("need 3 textures") && reason.contains("room for 2"), "{reason}");

    // A bare sphere has room for eight layers that each need a texture of their own.
    let mut eight = frame_with(&mut lab, "displace=none level=2", |sphere| {
        let layer =
            |side| map_layer(sphere, waves(side, [1.0, 1.0]), tiled(sphere, Equirectangular, 1.0), 0.02);
        (8..16).map(layer).collect()
    });
    raw(&mut lab, &mut eight, View::Height).unwrap();
    assert!((8..=GUARANTEED).contains(&lab.renderer.frames.most_samplers(&eight)));
}
