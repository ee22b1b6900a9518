//! Lights the G-buffer, or shows one of its channels, and averages the anti-aliasing samples.

use super::context::{FrameContext, ScreenInputs, ScreenPass};
use super::gbuffer::positions;
use super::variant::{Variant, shows_patches};
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::resolve::{Encoding, FrameDescription};
use crate::settings::{Normals, View};

#[derive(Default)]
pub(super) struct ShadePass {
    /// The mean of the samples so far, and room for the next.
    means: [Option<Target>; 2],
    picture: Option<Target>,
}

/// The pass that shows a path-traced picture.
pub(super) fn traced_pass(frame: &FrameDescription) -> ScreenPass {
    ScreenPass { file: "post/traced.glsl".into(), ..pass(frame, true) }
}

/// The last sample writes the finished picture. The others write the running mean.
pub(super) fn pass(frame: &FrameDescription, is_last: bool) -> ScreenPass {
    let FrameDescription { film, appearance, .. } = frame;
    let linear = film.encoding != Encoding::Srgb;
    let raw = film.encoding == Encoding::Raw;
    let variant = Variant::default()
        .lighting(frame)
        .choice("BACKGROUND", film.background)
        .choice("TONE_MAP", film.tone_map)
        .switch("HAS_BOUNCE", frame.traces_bounce)
        .switch("HAS_FLOOR", frame.floor.is_some())
        .switch("PATCH_BORDERS", shows_patches(frame))
        .switch("IN_PRISMS", frame.camera.surface.fallback_chain().is_in_prisms)
        .switch("WIREFRAME", film.wireframe && !raw)
        .switch("CAGE", film.cage)
        .switch("DITHER", film.view == View::Lit && appearance.normals == Normals::Smooth)
        .switch("LINEAR", linear)
        .switch("RAW", raw)
        .switch("ENCODE", is_last && !linear);
    let variant = if frame.floor.is_some() { variant.shadows(frame, 0) } else { variant };
    let format = match (linear, is_last) {
        (true, _) => Format::Rgba32f,
        (false, false) => Format::Rgba16f,
        (false, true) => Format::Rgba8,
    };
    ScreenPass {
        file: "post/shade.glsl".into(),
        variant,
        outputs: vec![("color", format)],
        skips_background: false,
    }
}

impl ShadePass {
    pub fn run(&mut self, context: &mut FrameContext, gbuffer: &ScreenInputs, is_last: bool) -> Result<()> {
        self.means.swap(0, 1);
        let [next, earlier] = &mut self.means;
        // The first sample reads no earlier ones, but the sampler must be bound. Any texture will do but the depth, which
        // the pass attaches.
        let earlier = earlier.as_ref().map_or(positions(gbuffer), |mean| &mean.images[0]);
        let inputs = gbuffer.with("earlier_samples", earlier);
        context
            .run(pass(context.frame, is_last), &inputs, if is_last { &mut self.picture } else { next })
            .map(drop)
    }

    /// Finishes a picture from the input `traced`.
    pub fn show_traced(&mut self, context: &mut FrameContext, inputs: &ScreenInputs) -> Result<&Target> {
        context.run(traced_pass(context.frame), inputs, &mut self.picture)
    }

    /// The mean of the samples so far, in linear colour.
    pub fn mean(&self) -> &Texture {
        &self.means[0].as_ref().expect("a sample has been added").images[0]
    }

    pub fn picture(&self) -> &Target {
        self.picture.as_ref().expect("every frame has a last sample")
    }
}
