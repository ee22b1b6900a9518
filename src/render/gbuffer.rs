//! Fills the position, normal and material textures from the visibility buffer, once a pixel.

use super::pass::{Job, ScreenPass};
use super::surface::Rasterised;
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::settings::{Normals, Ramp, Shading};

/// The last is there only for materials that need it.
const IMAGES: [(&str, Format); 4] = [
    ("position", Format::Rgba32f),
    ("normal", Format::Rgba16f),
    ("albedo", Format::Rgba16f),
    ("finish", Format::Rgba8),
];
const SAMPLERS: [&str; 4] = ["position_buffer", "normal_buffer", "albedo_buffer", "finish_buffer"];

#[derive(Default)]
pub(super) struct GBufferPass {
    target: Option<Target>,
}

/// The G-buffer's images and the rasterised ones, by their names in GLSL.
pub(super) type GBuffer<'a> = Vec<(&'static str, &'a Texture)>;

impl GBufferPass {
    pub fn run<'a>(
        &'a mut self,
        job: &mut Job,
        rasterised: Rasterised<'a>,
        shadow: Option<&Texture>,
    ) -> Result<GBuffer<'a>> {
        let (settings, materials) = (job.settings, &job.scene.materials);
        let has_finish = job.scene.shading(settings) != Shading::Ambient;
        let defines = job
            .height_defines()
            .choice("REFINE", settings.refine)
            .switch("FLAT_NORMALS", settings.normals == Normals::Flat)
            .switch("MARK_BACK_FACES", settings.backfaces)
            .switch("RAMP_GIVEN", settings.ramp.is_some_and(|ramp| ramp != Ramp::Off))
            .switch("HAS_COLOR_MAP", !materials.colors.is_empty())
            .switch("HAS_NORMAL_MAP", !materials.normals.is_empty())
            .switch("HAS_FINISH_MAP", !materials.finishes.is_empty())
            .switch("HAS_FINISH", has_finish)
            .switch("HAS_SHADOW_MAP", shadow.is_some());
        let textures =
            &rasterised.iter().copied().chain(shadow.map(|map| ("shadow_map", map))).collect::<Vec<_>>();
        let outputs = &IMAGES[..3 + usize::from(has_finish)];
        let pass =
            ScreenPass { file: "surface/gbuffer.glsl", defines, textures, outputs, skips_background: true };
        let target = job.run(pass, &mut self.target)?;
        Ok(SAMPLERS.into_iter().zip(&target.images).chain(rasterised).collect())
    }
}
