//! Fills the position, normal and material textures from the visibility buffer, once a pixel.

use super::pass::{Job, ScreenPass};
use super::surface::Rasterised;
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::settings::Normals;

const IMAGES: [(&str, Format); 3] =
    [("position", Format::Rgba32f), ("normal", Format::Rgba16f), ("albedo", Format::Rgba16f)];
const SAMPLERS: [&str; 3] = ["position_buffer", "normal_buffer", "albedo_buffer"];

#[derive(Default)]
pub(super) struct GBufferPass {
    target: Option<Target>,
}

/// The G-buffer's images and the rasterised ones, by their names in GLSL.
pub(super) type GBuffer<'a> = Vec<(&'static str, &'a Texture)>;

impl GBufferPass {
    pub fn run<'a>(&'a mut self, job: &mut Job, rasterised: Rasterised<'a>) -> Result<GBuffer<'a>> {
        let defines = job.height_defines().switch("FLAT_NORMALS", job.settings.normals == Normals::Flat);
        let pass =
            ScreenPass { file: "surface/gbuffer.glsl", defines, textures: &rasterised, outputs: &IMAGES };
        let target = job.run(pass, &mut self.target)?;
        Ok(SAMPLERS.into_iter().zip(&target.images).chain(rasterised).collect())
    }
}
