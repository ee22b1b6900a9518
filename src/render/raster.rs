//! Tessellates and rasterises the patches into a visibility buffer: which place of which patch each
//! pixel shows, and how far away.

use super::context::{FrameContext, ScreenInputs};
use super::patch_buffer::PatchBuffer;
use super::variant::{Variant, is_radial, needs_facets};
use crate::Result;
use crate::gpu::{Draw, Format, Stage, Target, Texture};
use crate::resolve::{FrameDescription, Rasterisation};

/// What rasterising leaves behind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Visibility,
    /// Visibility, and each pixel's triangle normal and distance to an edge.
    Facets,
    /// Depth alone, for a shadow map.
    Depth,
    /// Nothing; positions go to transform feedback.
    #[cfg(test)]
    Capture,
}

impl Output {
    fn images(self, frame: &FrameDescription) -> Vec<(&'static str, Format)> {
        let visibility = ("visibility_buffer", if is_radial(frame) { Format::R32f } else { Format::Rgba32f });
        let depth = ("depth_buffer", Format::Depth);
        match self {
            Self::Depth => vec![depth],
            Self::Facets => vec![visibility, ("facet_buffer", Format::Rgba16f), depth],
            _ => vec![visibility, depth],
        }
    }

    pub fn for_picture(frame: &FrameDescription) -> Self {
        if needs_facets(frame) { Self::Facets } else { Self::Visibility }
    }
}

#[derive(Default)]
pub(super) struct RasterPass {
    target: Option<Target>,
}

impl RasterPass {
    /// The depth that the last run left.
    pub fn depth(&self) -> &Texture {
        self.target.as_ref().and_then(|target| target.images.last()).expect("it has been cleared")
    }

    /// Makes the target ready for the next run.
    pub fn clear(&mut self, context: &FrameContext, view: &Rasterisation, output: Output) -> Result<()> {
        let formats: Vec<_> = output.images(context.frame).into_iter().map(|(_, format)| format).collect();
        // Depth alone tells which pixels are covered, so the other images need no clearing.
        Target::reuse(&mut self.target, context.gpu, view.viewpoint.size, &formats)?.clear_depth();
        Ok(())
    }

    /// Hands `submit` the draw that rasterises the patches into the cleared target.
    pub fn run<'a>(
        &'a self,
        context: &mut FrameContext,
        view: &Rasterisation,
        patches: &'a PatchBuffer,
        output: Output,
        submit: impl FnOnce(&Draw) -> Result<()>,
    ) -> Result<ScreenInputs<'a>> {
        let has_facets = output == Output::Facets;
        let captures = !matches!(output, Output::Visibility | Output::Facets | Output::Depth);
        let mut stages = match patches.dense {
            Some(_) => vec![(Stage::Vertex, "raster/dense.vert")],
            None => vec![
                (Stage::Vertex, "raster/patch.vert"),
                (Stage::Control, "raster/patch.tesc"),
                (Stage::Evaluation, "raster/patch.tese"),
            ],
        };
        if output != Output::Depth || view.surface.cut_outs.is_some() {
            stages.push((Stage::Fragment, "raster/visibility.frag"));
        }
        if has_facets {
            stages.push((Stage::Geometry, "raster/facet.geom"));
        }
        let variant = Variant::of_surface(context.frame)
            .choice("LOD", view.detail.lod)
            .switch("IS_FRACTIONAL", view.detail.is_fractional(&view.surface))
            .switch("IS_THRIFTY", view.detail.thrift > 0.0)
            .switch("FACETS", has_facets)
            .switch("CAPTURE", captures);
        let program =
            &context.shaders.program(&stages, variant, if captures { &["model_position"] } else { &[] })?;
        let target = self.target.as_ref().expect("it has been cleared");
        let inputs = &context.inputs(&patches.inputs().collect::<Vec<_>>());
        let cull_back_faces = view.viewpoint.hides_back_faces(&view.surface);
        submit(&Draw { program, inputs, target, geometry: patches.geometry(), cull_back_faces })?;
        let names = output.images(context.frame).into_iter().map(|(name, _)| name);
        Ok(ScreenInputs {
            depth: self.depth(),
            textures: names.zip(&target.images).chain(patches.inputs()).collect(),
        })
    }
}
