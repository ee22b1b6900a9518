//! Lights the G-buffer, or shows one of its channels, and averages the anti-aliasing samples.

use super::gbuffer::GBuffer;
use super::pass::{Job, ScreenPass};
use super::shaders::Defines;
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::settings::{Normals, View};

#[derive(Default)]
pub(super) struct ShadePass {
    /// The mean of the samples so far, and room for the next.
    means: [Option<Target>; 2],
    picture: Option<Target>,
}

impl ShadePass {
    pub fn run(
        &mut self,
        job: &mut Job,
        gbuffer: &GBuffer,
        occlusion: Option<&Texture>,
        is_last: bool,
    ) -> Result<()> {
        let (settings, linear, raw) = (job.settings, job.shot.linear, job.shot.is_raw(job.settings));
        let defines = Defines::default()
            .choice("VIEW", settings.view)
            .choice("MATERIAL", job.scene.shading(settings))
            .choice("BACKGROUND", settings.background)
            .choice("AO", settings.ao)
            .switch("HAS_OCCLUSION", occlusion.is_some())
            .switch("WIREFRAME", settings.wireframe && !raw)
            .switch("DITHER", settings.view == View::Lit && settings.normals == Normals::Smooth)
            .switch("LINEAR", linear)
            .switch("RAW", raw)
            .switch("ENCODE", is_last && !linear);
        let format = match (linear, is_last) {
            (true, _) => Format::Rgba32f,
            (false, false) => Format::Rgba16f,
            (false, true) => Format::Rgba8,
        };
        self.means.swap(0, 1);
        let [next, earlier] = &mut self.means;
        let mut textures = gbuffer.clone();
        textures.extend(occlusion.map(|occlusion| ("occlusion_buffer", occlusion)));
        textures.extend(earlier.as_ref().map(|mean| ("earlier_samples", &mean.images[0])));
        let pass = ScreenPass {
            file: "post/shade.glsl",
            defines,
            textures: &textures,
            outputs: &[("color", format)],
            skips_background: false,
        };
        job.run(pass, if is_last { &mut self.picture } else { next }).map(drop)
    }

    pub fn picture(&self) -> &Target {
        self.picture.as_ref().expect("every frame has a last sample")
    }
}
