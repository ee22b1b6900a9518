//! `relievo record`: a video.

use clap::Command;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::{Arguments, Report, arguments};
use crate::output::interrupt;
use crate::output::recording::{frame_count, record};
use crate::output::video::VideoWriter;
use crate::{Renderer, Result};

const EXAMPLES: &str = "\
Examples:
  relievo record --compare ao=off,ssao -o ao.mp4
  relievo record --compare displace=texture,noise --layout wipe -o sources.webm
  relievo record --drift 0.2 --spin 0 --seconds 4 -o 'frames/{frame}.png'";

pub(super) fn command() -> Command {
    Command::new("record")
        .about("Records a video of the turning object")
        .after_help(EXAMPLES)
        .arg(arguments::output("The video: .mp4 or .webm (with ffmpeg), .gif, or DIR/{frame}.png"))
}

pub(super) fn run(arguments: &Arguments) -> Result<Report> {
    let path = arguments.output();
    VideoWriter::check(path)?;
    let (scene, settings) = arguments.load()?;
    let mut renderer = Renderer::new()?;
    let frames = frame_count(&settings);
    let style = ProgressStyle::with_template("Recording {wide_bar} {pos}/{len} frames, {eta} left");
    let progress = ProgressBar::new(frames)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    interrupt::install();
    record(&mut renderer, &scene, &settings, path, || progress.inc(1))?;

    let (device, fps) = (&renderer.gpu().device().renderer, settings.fps);
    Ok(Report {
        text: format!("{}: {frames} frames at {fps} a second, on {device}\n", path.display()),
        json: json!({
            "output": path.to_string_lossy(),
            "resolution": settings.resolution,
            "renderer": device,
            "frames": frames,
            "fps": fps,
        }),
    })
}
