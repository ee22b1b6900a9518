//! Draws what one pixel sampled over the picture.
//!
//! A first pass runs the probed shader for that one pixel, once for each texel of a small image. Each texel keeps another
//! of the marks that the shader asks for (`glsl/lib/marks.glsl`). A second pass paints them. So the probe shows what the
//! shader really does, in an edited one too.

use super::context::{FrameContext, ScreenInputs};
use super::shaders::ProgramKey;
use super::variant::Variant;
use super::{gbuffer, occlusion, shell};
use crate::Result;
use crate::gpu::{Draw, Format, Geometry, SlotFile, Stage, Target};
use crate::resolve::{FrameDescription, ProbedPass, Rasteriser};

/// The side of the image of marks, which has a texel for each.
pub(super) const MARKS_SIDE: u32 = 32;
const MARK_OUTPUTS: [(&str, Format); 2] = [("ends", Format::Rgba32f), ("style", Format::Rgba32f)];
const PICTURE_OUTPUT: [(&str, Format); 1] = [("color", Format::Rgba8)];

/// The program that records the marks, and the one that paints them.
pub(super) fn programs(frame: &FrameDescription, probed: ProbedPass) -> [ProgramKey; 2] {
    let (file, variant) = match probed {
        ProbedPass::Ray => {
            let (file, mut variant) = match frame.camera.rasteriser {
                Rasteriser::Prisms => ("shell/ray.glsl", shell::variant(frame)),
                _ => ("gbuffer/parallax.glsl", gbuffer::pass(frame).variant),
            };
            variant.slots.push(SlotFile { slot: "RAY", file: file.into(), renames: Vec::new() });
            ("probe/ray.glsl", variant)
        }
        ProbedPass::Occlusion => {
            let mut pass = occlusion::pass(frame, frame.occlusion.method);
            pass.variant.slots.push(SlotFile { slot: "METHOD", file: pass.file, renames: Vec::new() });
            ("probe/occlusion.glsl", pass.variant)
        }
    };
    let program = |file, variant: Variant, outputs| {
        let variant = variant.writing(outputs, false).value("PIXELS", "PIXELS_ALL");
        ProgramKey::new(&[(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, file)], variant)
    };
    [
        program(file, variant, &MARK_OUTPUTS[..]),
        program("probe/paint.glsl", Variant::default(), &PICTURE_OUTPUT),
    ]
}

#[derive(Default)]
pub(super) struct ProbePass {
    marks: Option<Target>,
    picture: Option<Target>,
}

impl ProbePass {
    pub fn record(
        &mut self,
        context: &mut FrameContext,
        probed: ProbedPass,
        gbuffer: &ScreenInputs,
    ) -> Result<()> {
        let [key, _] = programs(context.frame, probed);
        let target = Target::reuse(
            &mut self.marks,
            context.gpu,
            [MARKS_SIDE; 2],
            &MARK_OUTPUTS.map(|(_, format)| format),
        )?;
        let program = &context.program(key)?;
        let inputs = &context.inputs(&gbuffer.textures);
        context.gpu.draw(&Draw {
            program,
            inputs,
            target,
            geometry: Geometry::Screen,
            cull_back_faces: false,
        })
    }

    /// Returns a copy of the picture with the recorded marks on it.
    pub fn paint(
        &mut self,
        context: &mut FrameContext,
        probed: ProbedPass,
        picture: &Target,
    ) -> Result<&Target> {
        let [_, key] = programs(context.frame, probed);
        let marks = &self.marks.as_ref().expect("the marks have been recorded").images;
        let target = Target::reuse(&mut self.picture, context.gpu, picture.size(), &[PICTURE_OUTPUT[0].1])?;
        let program = &context.program(key)?;
        let inputs = &context.inputs(&[
            ("picture", &picture.images[0]),
            ("mark_ends", &marks[0]),
            ("mark_styles", &marks[1]),
        ]);
        context.gpu.draw(&Draw {
            program,
            inputs,
            target,
            geometry: Geometry::Screen,
            cull_back_faces: false,
        })?;
        Ok(target)
    }
}
