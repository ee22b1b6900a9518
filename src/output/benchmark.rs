//! Frame times while the camera orbits once. Passes are timed in frames of their own, since timing them
//! slows the frame.

use std::f64::consts::TAU;
use std::time::Instant;

use glam::DQuat;

use crate::render::{Shot, Stats};
use crate::{Renderer, Result, Scene, Settings};

/// These compile the shaders and upload the maps.
const WARM_UP_FRAMES: u32 = 3;
const MAX_PASS_FRAMES: u32 = 15;

/// Medians over the orbit.
pub(crate) struct Timings {
    /// Wall time from the first command until the GPU is done.
    pub frame_ms: f64,
    pub triangles: u64,
    pub passes: Vec<(&'static str, f64)>,
}

/// Times settings that hold no comparison.
pub(crate) fn benchmark(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    frames: u32,
) -> Result<Timings> {
    settings.validate()?;
    let scene = scene.updated(settings)?;
    let camera = super::resolved_camera(&scene, settings, 0.0, settings.resolution);
    let mut settings = Settings {
        samples: settings.samples.or(Some(1)),
        target: Some(camera.target.into()),
        ..settings.clone()
    };
    let mut orbit = |steps: u32, timed: bool| -> Result<Vec<(f64, u64, Vec<_>)>> {
        let step = |step: u32| {
            let progress = f64::from(step) / f64::from(steps);
            let offset = DQuat::from_rotation_y(TAU * progress) * (camera.eye - camera.target);
            settings.eye = Some((camera.target + offset).into());
            let shot = Shot { timed, ..Shot::new(progress * settings.seconds, settings.resolution) };
            let start = Instant::now();
            let Stats { triangles, passes, .. } = renderer.draw(&scene, &settings, &shot)?.stats;
            renderer.gpu().finish();
            Ok((start.elapsed().as_secs_f64() * 1e3, triangles.read(), passes.read()))
        };
        (0..steps).map(step).collect()
    };
    orbit(WARM_UP_FRAMES, false)?;
    let whole = orbit(frames, false)?;
    let timed = orbit(frames.min(MAX_PASS_FRAMES), true)?;
    let laps = || timed.iter().flat_map(|(.., passes)| passes);
    let pass_median = |name| median(laps().filter(|lap| lap.0 == name).map(|lap| lap.1));
    Ok(Timings {
        frame_ms: median(whole.iter().map(|&(milliseconds, ..)| milliseconds)),
        triangles: median(whole.iter().map(|&(_, triangles, _)| triangles as f64)) as u64,
        passes: timed[0].2.iter().map(|&(name, _)| (name, pass_median(name))).collect(),
    })
}

/// Of an even number of values, the upper of the middle two.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
