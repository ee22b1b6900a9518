//! Fills the position, normal and material textures from the visibility buffer, once a pixel.

use super::context::{FrameContext, ScreenInputs, ScreenPass};
use super::variant::Variant;
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::resolve::FrameDescription;
use crate::settings::{Normals, Ramp, Shading, View};

/// The G-buffer's images. The last one is left out under the `ambient` material, which does not need it.
const IMAGES: [(&str, Format); 4] = [
    ("position", Format::Rgba32f),
    ("normal", Format::Rgba16f),
    ("albedo", Format::Rgba16f),
    ("specular", Format::Rgba8),
];
/// The names under which later passes read those images.
const SAMPLERS: [&str; 4] = ["position_buffer", "normal_buffer", "albedo_buffer", "specular_buffer"];

#[derive(Default)]
pub(super) struct GBufferPass {
    target: Option<Target>,
}

pub(super) fn pass(frame: &FrameDescription) -> ScreenPass {
    let appearance = &frame.appearance;
    let materials = &appearance.materials;
    let has_specular = appearance.shading != Shading::Ambient || frame.film.view == View::Shadow;
    let mesh = frame.camera.surface.mesh();
    let margins = mesh.margins.as_ref();
    let variant = Variant::of_surface(frame)
        .choice("REFINE", appearance.refine)
        .switch("SHOWS_STEPS", frame.film.view == View::Steps)
        .switch("FLAT_NORMALS", appearance.normals == Normals::Flat)
        .switch("MARK_BACK_FACES", appearance.marks_back_faces)
        .switch(
            "MARK_KEPT_FACES",
            appearance.marks_kept_faces && margins.is_some_and(|margins| margins.has_kept),
        )
        .switch("HAS_VERTEX_COLORS", !mesh.colors.is_empty())
        .switch("RAMP_GIVEN", appearance.ramp_wins)
        .switch("HAS_COLOR_MAP", !materials.colors.is_empty())
        .switch("HAS_NORMAL_MAP", appearance.shows_normal_maps && !materials.normals.is_empty())
        .switch("HAS_ORM_MAP", !materials.orms.is_empty())
        .switch(
            "HAS_MAP_STRENGTHS",
            materials
                .list
                .iter()
                .any(|material| [material.normal_scale, material.occlusion_strength] != [1.0; 2]),
        )
        .switch("HAS_SPECULAR", has_specular)
        .switch("HAS_OVERLAY", appearance.has_overlay)
        .switch("HAS_SEA", frame.camera.surface.displacement.has_sea())
        .switch("HAS_BIOMES", appearance.ramp.name == Some(Ramp::Biomes))
        .value("RAMP_STOPS", appearance.ramp.stops.len())
        .switch("HAS_CONTOURS", appearance.contours.is_some())
        .shadows(frame, 0);
    let outputs = IMAGES[..3 + usize::from(has_specular)].into();
    ScreenPass { file: "gbuffer/gbuffer.glsl".into(), variant, outputs, skips_background: true }
}

/// The image of positions, among the inputs that [`GBufferPass::run`] has returned.
pub(super) fn positions<'a>(gbuffer: &ScreenInputs<'a>) -> &'a Texture {
    let found = gbuffer.textures.iter().find(|(name, _)| *name == SAMPLERS[0]);
    found.expect("the G-buffer has been filled").1
}

impl GBufferPass {
    /// The images that the last run wrote. The positions are the first.
    pub fn target(&self) -> &Target {
        self.target.as_ref().expect("it has run")
    }

    /// Returns the rasterised images with the G-buffer's added.
    pub fn run<'a>(
        &'a mut self,
        context: &mut FrameContext,
        mut rasterised: ScreenInputs<'a>,
    ) -> Result<ScreenInputs<'a>> {
        let target = context.run(pass(context.frame), &rasterised, &mut self.target)?;
        rasterised.textures.extend(SAMPLERS.into_iter().zip(&target.images));
        Ok(rasterised)
    }
}
