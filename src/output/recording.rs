//! A video at a fixed time step. While one frame is drawn, the last is read back and earlier ones are encoded.

use std::path::Path;

use super::compose::{Arrangement, Composer};
use super::interrupt;
use super::video::VideoWriter;
use crate::gpu::Readback;
use crate::render::Shot;
use crate::{Renderer, Result, Scene, Settings};

const DEFAULT_SAMPLES: u32 = 4;

/// Seconds × fps, to the nearest frame.
pub(crate) fn frame_count(settings: &Settings) -> u64 {
    (settings.seconds * settings.fps).round().max(1.0) as u64
}

/// Calls `on_frame` as each frame is drawn.
pub(crate) fn record(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    path: &Path,
    mut on_frame: impl FnMut(),
) -> Result<()> {
    let frames = frame_count(settings);
    let mut settings = settings.clone();
    settings.samples.get_or_insert(DEFAULT_SAMPLES);
    let one_turn = 360.0 * settings.fps / frames as f64;
    // A whole turn makes the video loop. The shortest videos cannot turn that fast.
    settings.spin.get_or_insert(one_turn.min(3600.0));

    let mut composer = Composer::new(renderer.gpu())?;
    let mut start_frame = |frame: u64| {
        let shot = Shot::new(frame as f64 / settings.fps, settings.resolution);
        let arrangement = Arrangement::of_video(&settings, frame, frames);
        let readback =
            Readback::start(composer.draw(renderer, scene, &settings, &shot, arrangement)?.picture, 0);
        on_frame();
        interrupt::check().and(readback)
    };
    // Whatever cannot be drawn fails here, before a file is made.
    let mut pending = start_frame(0)?;
    let mut writer = VideoWriter::create(path, settings.resolution, settings.fps)?;
    for frame in 1..frames {
        writer.push(std::mem::replace(&mut pending, start_frame(frame)?).finish()?)?;
    }
    writer.push(pending.finish()?)?;
    writer.finish()
}
