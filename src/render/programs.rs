//! The programs that a frame needs. They are known before it is drawn, so that the driver can compile them all at
//! once, and the window need not wait for it.

use super::raster::{self, Output};
use super::shaders::ProgramKey;
use super::{cage, floor, gbuffer, occlusion, shade, temporal};
use crate::resolve::FrameDescription;
use crate::settings::Ao;

/// The slowest to compile come first.
pub(super) fn of(frame: &FrameDescription) -> Vec<ProgramKey> {
    let mut passes = vec![gbuffer::pass(frame)];
    if frame.occlusion.method != Ao::Off {
        passes.push(occlusion::pass(frame, frame.occlusion.method));
        passes.extend(occlusion::blur_passes(frame));
    }
    if frame.occlusion.traced.is_some() {
        passes.push(occlusion::pass(frame, Ao::Reference));
    }
    if frame.film.samples > 1 {
        passes.push(shade::pass(frame, false));
    }
    passes.push(if frame.film.reuses_frames { temporal::pass() } else { shade::pass(frame, true) });

    let mut programs = raster::programs(frame, &frame.camera, Output::for_picture(frame));
    programs.extend(frame.shadow.iter().flat_map(|light| raster::programs(frame, light, Output::Depth)));
    if let Some([from_below, _]) = &frame.floor {
        programs.extend(raster::programs(frame, from_below, Output::Depth));
        programs.push(floor::program());
    }
    let on_screen = passes.into_iter().flat_map(|pass| pass.programs(frame.execution.uses_compute));
    programs.extend(on_screen.map(|(program, _)| program));
    programs.extend(frame.film.cage.then(cage::program));
    programs
}
