//! While the view moves, one sample a frame and the frames before it stand in for several samples.

use super::context::{FrameContext, ScreenInputs, ScreenPass};
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use crate::Result;
use crate::camera::Viewpoint;
use crate::gpu::{Format, Target, Texture};

/// The places in a pixel that frames take in turn.
const PLACES: u32 = 8;
/// A new frame's weight. Less is smoother, and blurs more.
const FRAME_SHARE: f32 = 0.2;

/// The picture comes first, since that is the image which is shown.
const OUTPUTS: [(&str, Format); 2] = [("color", Format::Rgba8), ("history", Format::Rgba16f)];

pub(super) fn pass() -> ScreenPass {
    let (file, outputs) = ("post/temporal.glsl".into(), OUTPUTS.into());
    ScreenPass { file, variant: Variant::default(), outputs, skips_background: false }
}

/// One view's earlier frames.
#[derive(Default)]
pub(super) struct History {
    /// The last frame's, and room for the next.
    targets: [Option<Target>; 2],
    seen_from: Option<Viewpoint>,
    frames: u32,
}

impl History {
    pub fn forget(&mut self) {
        self.seen_from = None;
    }

    /// The uniforms of a frame's one sample, if there are earlier frames to add it to.
    pub fn next_sample(&self, uniforms: &FrameUniforms, viewpoint: &Viewpoint) -> Option<FrameUniforms> {
        let earlier = self.seen_from.filter(|earlier| earlier.size == viewpoint.size)?;
        let earlier_from_view =
            earlier.view_from(viewpoint.eye) * viewpoint.view_from(viewpoint.eye).inverse();
        Some(FrameUniforms {
            sample_share: 1.0,
            earlier_clip_from_view: (earlier.clip_from_view() * earlier_from_view).as_mat4(),
            frame_share: FRAME_SHARE,
            // Successive frames lie far apart.
            ..uniforms.for_sample(3 * (self.frames % PLACES) % PLACES, PLACES)
        })
    }

    pub fn add(
        &mut self,
        context: &mut FrameContext,
        gbuffer: &ScreenInputs,
        shaded: &Texture,
    ) -> Result<()> {
        self.targets.swap(0, 1);
        let [next, earlier] = &mut self.targets;
        let earlier = earlier.as_ref().map_or(shaded, |target| &target.images[1]);
        let inputs = &gbuffer.with("this_frame", shaded).with("earlier_frames", earlier);
        context.run(pass(), inputs, next)?;
        (self.seen_from, self.frames) = (Some(context.frame.camera.viewpoint), self.frames.wrapping_add(1));
        Ok(())
    }

    pub fn picture(&self) -> &Target {
        self.targets[0].as_ref().expect("a frame has been added")
    }
}
