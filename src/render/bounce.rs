//! Light that bounces off the surface, found by rays across the screen.

use super::context::{FrameContext, ScreenInputs, ScreenPass};
use super::occlusion::BLUR_AXES;
use super::variant::Variant;
use crate::Result;
use crate::gpu::{Format, Target};
use crate::resolve::FrameDescription;

const OUTPUTS: [(&str, Format); 2] = [("diffuse", Format::Rgba16f), ("glossy", Format::Rgba16f)];
/// The names under which later passes read those images.
const SAMPLERS: [&str; 2] = ["diffuse_bounce", "glossy_bounce"];

/// The pass that traces the rays, and the two that blur their noise.
pub(super) fn passes(frame: &FrameDescription) -> [ScreenPass; 3] {
    let pass = |file: &str, variant| ScreenPass {
        file: file.into(),
        variant,
        outputs: OUTPUTS.into(),
        skips_background: true,
    };
    let [across, up] =
        BLUR_AXES.map(|axis| pass("post/bounce_blur.glsl", Variant::default().value("BLUR_AXIS", axis)));
    [pass("post/bounce.glsl", Variant::default().lighting(frame)), across, up]
}

#[derive(Default)]
pub(super) struct BouncePass {
    targets: [Option<Target>; 3],
}

impl BouncePass {
    /// Returns the inputs with the bounce light's images added.
    pub fn run<'a>(
        &'a mut self,
        context: &mut FrameContext,
        mut inputs: ScreenInputs<'a>,
    ) -> Result<ScreenInputs<'a>> {
        for (pass, slot) in passes(context.frame).into_iter().zip(&mut self.targets) {
            let images = &context.run(pass, &inputs, slot)?.images;
            inputs = inputs.with(SAMPLERS[0], &images[0]).with(SAMPLERS[1], &images[1]);
        }
        Ok(inputs)
    }
}
