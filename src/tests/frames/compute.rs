//! The compute rasteriser against the hardware's. On a driver without compute shaders, only the fallback is tested.

use glam::Vec4;

use super::{Lab, differing};
use crate::Settings;
use crate::monitor::Monitor;
use crate::render::ViewState;
use crate::resolve::{self, Driver, Rasteriser, Shot};
use crate::settings::{Technique, View};
use crate::testing::{Files, Seeded, settings, trials};

fn computed(settings: &Settings) -> Settings {
    Settings { technique: Technique::Compute, ..settings.clone() }
}

fn lab_with_compute() -> Option<Lab> {
    Some(Lab::new()).filter(Lab::has_compute)
}

#[test]
fn it_draws_the_triangles_and_the_picture_that_tessellation_does() {
    let Some(mut lab) = lab_with_compute() else { return };
    let files = Files::new();
    let stripes = files.heights("stripes.png", 32, |u, _| 0.5 + 0.5 * (20.0 * u).sin());
    for line in [
        // Fractional and whole levels, with their single triangles showing.
        "noise-octaves=2 normals=flat wireframe=on edge-pixels=16",
        "noise-octaves=2 normals=flat wireframe=on level=6",
        "shape=cube base=catmull-clark displace=texture view=lod",
        // Triangles that fill the picture and pass behind the eye.
        "shape=plane displace=none maps=builtin:bricks eye=0.1,0.05,0.2 target=0,0,-1 fov=90 level=1",
        "shape=plane solid=0.2 projection=orthographic noise-octaves=2 sun=315,30 floor=on",
        &format!("shape=plane opacity-map={stripes} noise-octaves=2 light=1,1,0 eye=1,-1,3"),
        // Close enough for the finer shadow maps.
        "noise-octaves=3 light=-1,0.3,0.4 eye=0.2,0.3,1.7 fov=20",
    ] {
        let settings = settings(&format!("{line} ao=off"));
        let [hardware, compute] =
            [settings.clone(), computed(&settings)].map(|settings| lab.picture(&settings));
        let wrong = differing(&hardware, &compute, 6);
        assert!(wrong < hardware.len() / 200, "{line}: {wrong} pixels differ");
        assert_eq!(lab.triangles(&settings), lab.triangles(&computed(&settings)), "{line}");
        assert!(compute == lab.picture(&computed(&settings)), "{line} differs from run to run");
    }
}

/// From inside a closed surface every pixel must be covered, however near the eye is to it.
#[test]
fn random_views_have_no_open_pixel() {
    let Some(mut lab) = lab_with_compute() else { return };
    let mut seeded = Seeded::new();
    let side = if lab.renderer.gpu().device().is_software { 96 } else { 720 };
    for base in [
        "amount=0.3",
        "shape=cylinder amount=0.05",
        "shape=cube base=catmull-clark amount=0.1",
        "amount=0.1 level=2",
    ] {
        let line = format!("{base} noise-octaves=3 technique=compute resolution={side}x{side} fov=70");
        let mut settings = settings(&line);
        for _ in 0..trials(3) {
            let eye = seeded.direction() * seeded.pick(0.0..0.3f64);
            (settings.eye, settings.target) = (Some(eye.into()), Some((eye + seeded.direction()).into()));
            let open = lab.raw(&settings, View::Depth).iter().filter(|pixel| pixel.w == 0.0).count();
            assert_eq!(open, 0, "{line} from {eye}");

            // From outside, a crack shows the background, since back faces are culled.
            let eye = seeded.direction() * (1.8 + seeded.pick(-3.0..2.0f64).exp());
            (settings.eye, settings.target) = (Some(eye.into()), Some([0.0; 3]));
            let hardware =
                lab.raw(&Settings { technique: Technique::Tessellation, ..settings.clone() }, View::Depth);
            let compute = lab.raw(&settings, View::Depth);
            let is_inside = |pixel: &usize| {
                [pixel - side, pixel - 1, *pixel, pixel + 1, pixel + side]
                    .iter()
                    .all(|&near| hardware[near].w == 1.0)
            };
            let open =
                (side..side * (side - 1)).filter(is_inside).filter(|&pixel| compute[pixel].w == 0.0).count();
            assert_eq!(open, 0, "{line} from {eye}");
        }
    }
}

/// The edges of this grid run through the pixels' centres, so the fill rule decides those pixels.
#[test]
fn a_pixel_on_an_edge_belongs_to_one_side() {
    let Some(mut lab) = lab_with_compute() else { return };
    let fov = 2.0 * 0.5_f64.atan().to_degrees();
    for level in [1, 2, 16] {
        // The plane is 64 pixels wide, and its rim lies on centres too.
        let line =
            format!("shape=plane displace=none level={level} technique=compute eye=0,4.03125,0 target=0,0,0");
        let depths = lab.raw(&settings(&format!("{line} fov={fov} resolution=129x129")), View::Depth);
        assert_eq!(depths.iter().filter(|pixel| pixel.w == 1.0).count(), 64 * 64, "level {level}");
    }
}

#[test]
fn narrow_atomics_and_several_batches_change_no_pixel() {
    let Some(mut lab) = lab_with_compute() else { return };
    // These are more patches than one batch takes.
    let settings = settings("noise-octaves=2 level=1 subdivide=7 cull=off view=position technique=compute");
    let expected =
        lab.raw(&Settings { technique: Technique::Tessellation, ..settings.clone() }, View::Position);
    let shot = Shot { linear: true, ..Shot::new(0.0, settings.resolution) };
    let own = lab.renderer.driver(&settings).unwrap();
    let [best, narrow] = [own, Driver { wide_atomic_words: 0, ..own }].map(|driver| -> Vec<Vec4> {
        let frame = resolve::frame_of(lab.surface(&settings), &lab.scene, &settings, &shot, driver);
        let mut state = ViewState::new(lab.renderer.gpu()).unwrap();
        lab.renderer.frames.draw(&mut state, &frame, &Monitor::default()).unwrap().picture.read(0).unwrap()
    });
    assert!(best == narrow);
    assert!(best.iter().zip(&expected).filter(|(a, b)| a.distance(**b) > 1e-3).count() < 20);
}

#[test]
fn without_compute_shaders_it_falls_back_with_a_warning() {
    let (mut lab, settings) = (Lab::new(), settings("technique=compute"));
    lab.load(&settings);
    let monitor = Monitor::default();
    let shot = Shot::new(0.0, settings.resolution);
    let frame = resolve::frame(&lab.scene, &settings, &shot, Driver::default(), &monitor).unwrap();
    assert!(frame.camera.rasteriser == Rasteriser::Tessellator && !frame.execution.uses_compute);
    assert!(format!("{:?}", monitor.take_warnings()).contains("needs OpenGL 4.3"));
}

#[test]
fn a_view_of_nothing_is_reported() {
    let Some(mut lab) = lab_with_compute() else { return };
    for (target, is_empty) in [("0,0,0", false), ("0,0,9", true)] {
        let settings = settings(&format!("technique=compute noise-octaves=1 eye=0,0,5 target={target}"));
        lab.load(&settings);
        assert_eq!(!lab.renderer.render(&lab.scene, &settings).unwrap().warnings().is_empty(), is_empty);
    }
}
