//! The programs that a frame needs. They are known before it is drawn, so that the driver can compile them all at
//! once, and the window need not wait for it.

use super::raster::{self, Output};
use super::shaders::ProgramKey;
use super::{bounce, cage, floor, gbuffer, occlusion, probe, shade, shadow, temporal};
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
    if frame.traces_bounce {
        passes.extend(bounce::passes(frame));
    }
    passes.extend((frame.shadows.len() > 1).then(|| shadow::fill_pass(frame)));
    passes.extend(frame.paths.is_some().then(|| shade::traced_pass(frame)));
    if frame.film.samples > 1 {
        passes.push(shade::pass(frame, false));
    }
    passes.push(if frame.film.reuses_frames { temporal::pass() } else { shade::pass(frame, true) });

    let mut programs = raster::programs(frame, &frame.camera, Output::for_picture(frame));
    programs
        .extend(frame.shadows.iter().flat_map(|shadow| raster::programs(frame, &shadow.view, Output::Depth)));
    if let Some([from_below, _]) = &frame.floor {
        programs.extend(raster::programs(frame, from_below, Output::Depth));
        programs.push(floor::program());
    }
    let on_screen = passes.into_iter().flat_map(|pass| pass.programs(frame.execution.uses_compute));
    programs.extend(on_screen.map(|(program, _)| program));
    programs.extend(frame.film.cage.then(cage::program));
    programs.extend(frame.probe.iter().flat_map(|(probed, _)| probe::programs(frame, *probed)));
    programs
}
