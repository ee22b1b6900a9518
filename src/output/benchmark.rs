//! Frame times while the camera orbits once, or follows its path. Passes are timed in frames of their own, since timing them
//! slows the frame.

use std::f64::consts::TAU;
use std::time::Instant;

use glam::DQuat;

use crate::render::{Shot, Stats};
use crate::settings::CameraPath;
use crate::{Renderer, Result, Scene, Settings};

/// These compile the shaders and upload the maps.
const WARM_UP_FRAMES: u32 = 3;
const MAX_PASS_FRAMES: u32 = 15;

/// Medians over the orbit, unless named otherwise.
pub(crate) struct Timings {
    /// Wall time from the first command until the GPU is done.
    pub frame_ms: f64,
    pub slowest_ms: f64,
    pub triangles: u64,
    pub most_triangles: u64,
    pub geometry_bytes: usize,
    pub passes: Vec<(&'static str, f64)>,
}

struct Lap {
    milliseconds: f64,
    triangles: u64,
    geometry_bytes: usize,
    passes: Vec<(&'static str, f64)>,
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
    let mut orbit = |steps: u32, timed: bool| -> Result<Vec<Lap>> {
        let step = |step: u32| {
            let progress = f64::from(step) / f64::from(steps);
            let turns = if settings.camera == CameraPath::Turntable { progress } else { 0.0 };
            let offset = DQuat::from_rotation_y(TAU * turns) * (camera.eye - camera.target);
            settings.eye = Some((camera.target + offset).into());
            let shot = Shot { timed, ..Shot::new(progress * settings.seconds, settings.resolution) };
            let start = Instant::now();
            let Stats { triangles, geometry_bytes, passes, .. } =
                renderer.draw(&scene, &settings, &shot)?.stats;
            renderer.gpu().finish();
            let milliseconds = start.elapsed().as_secs_f64() * 1e3;
            Ok(Lap { milliseconds, triangles: triangles.read(), geometry_bytes, passes: passes.read() })
        };
        (0..steps).map(step).collect()
    };
    orbit(WARM_UP_FRAMES, false)?;
    let whole = orbit(frames, false)?;
    let timed = orbit(frames.min(MAX_PASS_FRAMES), true)?;
    let pass_times = || timed.iter().flat_map(|lap| &lap.passes);
    let pass_median = |name| median(pass_times().filter(|pass| pass.0 == name).map(|pass| pass.1));
    Ok(Timings {
        frame_ms: median(whole.iter().map(|lap| lap.milliseconds)),
        slowest_ms: whole.iter().map(|lap| lap.milliseconds).fold(0.0, f64::max),
        triangles: median(whole.iter().map(|lap| lap.triangles as f64)) as u64,
        most_triangles: whole.iter().map(|lap| lap.triangles).fold(0, u64::max),
        geometry_bytes: median(whole.iter().map(|lap| lap.geometry_bytes as f64)) as usize,
        passes: timed[0].passes.iter().map(|&(name, _)| (name, pass_median(name))).collect(),
    })
}

/// Of an even number of values, the upper of the middle two.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
