//! Turns the patches into a visibility buffer: which place of which patch each pixel shows, and how far away.
//! The hardware's tessellator and rasteriser do so here, and `compute/` and `shell.rs` have two other ways.
//!
//! The wireframe needs to know each triangle's corners, but Apple's GPUs are reported to run a geometry shader on the CPU.
//! So the wireframe's triangles go to transform feedback, a batch at a time, and are drawn from there.

use std::rc::Rc;

use super::context::{FrameContext, ScreenInputs};
use super::patch_buffer::{CAPTURED_TRIANGLES, PatchBuffer};
use super::shaders::ProgramKey;
use super::uniforms::FrameUniforms;
use super::variant::{Variant, is_radial, needs_facets, shows_patches};
use super::{compute, shell};
use crate::Result;
use crate::gpu::{Draw, DrawCounts, Format, Geometry, Program, Stage, Table, Target, Texture};
use crate::resolve::{FrameDescription, Rasterisation, Rasteriser};
use crate::settings::View;

/// The outputs that transform feedback records. Each takes one texel for every vertex.
const CAPTURED: &[&str] = &["captured_position", "captured_place"];

/// What the raster pass writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Visibility,
    /// Visibility, with the hardware's triangles captured so that each pixel gets its distance to their edges.
    Wireframe,
    /// Depth alone, for a shadow map.
    Depth,
}

impl Output {
    fn images(self, frame: &FrameDescription, view: &Rasterisation) -> Vec<(&'static str, Format)> {
        let visibility = ("visibility_buffer", if is_radial(frame) { Format::R32f } else { Format::Rgba32f });
        let facets = needs_facets(frame).then_some(("facet_buffer", Format::Rgba16f));
        let borders = shows_patches(frame).then_some(("diagnostic_buffer", Format::R32f));
        let colors = if self == Self::Depth { [None; 3] } else { [Some(visibility), facets, borders] };
        let depth = if view.rasteriser == Rasteriser::Compute { Format::R32f } else { Format::Depth };
        colors.into_iter().flatten().chain([("depth_buffer", depth)]).collect()
    }

    pub fn for_picture(frame: &FrameDescription) -> Self {
        let is_hardware = matches!(frame.camera.rasteriser, Rasteriser::Tessellator | Rasteriser::Grid(_));
        if frame.film.wireframe && is_hardware { Self::Wireframe } else { Self::Visibility }
    }
}

/// The variant for shaders that include `glsl/raster/vertex.glsl`.
pub(super) fn vertex_variant(frame: &FrameDescription, view: &Rasterisation) -> Variant {
    Variant::of_surface(frame)
        .choice("LOD", view.detail.lod)
        .switch("IS_FRACTIONAL", view.detail.is_fractional(&view.surface))
}

/// The programs that rasterise. For the hardware's wireframe, the one that captures the triangles comes first.
pub(super) fn programs(frame: &FrameDescription, view: &Rasterisation, output: Output) -> Vec<ProgramKey> {
    let mut stages = match view.rasteriser {
        Rasteriser::Compute => return compute::programs(frame, view, output),
        Rasteriser::Prisms => return shell::programs(frame),
        Rasteriser::Grid(_) => vec![(Stage::Vertex, "raster/dense.vert")],
        Rasteriser::Tessellator => vec![
            (Stage::Vertex, "raster/patch.vert"),
            (Stage::Control, "raster/patch.tesc"),
            (Stage::Evaluation, "raster/patch.tese"),
        ],
    };
    let variant = vertex_variant(frame, view)
        .switch("FACETS", output != Output::Depth && needs_facets(frame))
        .switch("PATCH_BORDERS", output != Output::Depth && shows_patches(frame))
        .switch("WIREFRAME", output == Output::Wireframe);
    // OpenGL 4.1 leaves a draw without a fragment shader undefined.
    let nothing = (Stage::Fragment, "raster/nothing.frag");
    let visibility = (Stage::Fragment, "raster/visibility.frag");
    let has_fragments =
        output == Output::Visibility || (output == Output::Depth && view.surface.cut_outs.is_some());
    stages.push(if has_fragments { visibility } else { nothing });
    if output != Output::Wireframe {
        return vec![ProgramKey::new(&stages, variant)];
    }
    vec![
        ProgramKey { captured: CAPTURED, ..ProgramKey::new(&stages, variant.clone()) },
        ProgramKey::new(&[(Stage::Vertex, "raster/captured.vert"), visibility], variant),
    ]
}

#[derive(Default)]
pub(super) struct RasterPass {
    target: Option<Target>,
    /// The [`programs`] of the view that it has been prepared for.
    programs: Vec<Rc<Program>>,
    captured: Option<Table>,
    /// The samples of a shell's rays, for `--view steps`.
    steps: Option<Target>,
}

impl RasterPass {
    /// The images that the last run wrote.
    pub fn target(&self) -> &Target {
        self.target.as_ref().expect("it has been cleared")
    }

    pub fn depth(&self) -> &Texture {
        self.target().depth()
    }

    /// Gets ready to rasterise a view, and returns the uniforms that show it. The GPU clears the target, and this thread
    /// finds the programs, while other threads choose the patches.
    pub fn prepare(
        &mut self,
        context: &mut FrameContext,
        view: &Rasterisation,
        patches: &mut PatchBuffer,
        output: Output,
    ) -> Result<FrameUniforms> {
        patches.fill(context, view, |context| {
            self.clear(context, view, output)?;
            context.gpu.flush();
            let keys = programs(context.frame, view, output);
            self.programs = keys.into_iter().map(|key| context.program(key)).collect::<Result<_>>()?;
            Ok(())
        })
    }

    /// What counts the triangles of the camera's view.
    pub fn counts(&self, context: &FrameContext, patches: &PatchBuffer) -> Result<DrawCounts> {
        if let Some(work) = &patches.compute {
            return Ok(work.counts());
        }
        // Each program draws everything once. A prism counts as one triangle, and is drawn as two.
        let each = if context.frame.camera.rasteriser == Rasteriser::Prisms { 2 } else { 1 };
        DrawCounts::queried(context.gpu, each * self.programs.len() as u64)
    }

    /// Makes the target ready for a run.
    pub fn clear(&mut self, context: &FrameContext, view: &Rasterisation, output: Output) -> Result<()> {
        let formats: Vec<_> =
            output.images(context.frame, view).into_iter().map(|(_, format)| format).collect();
        let target = match output {
            Output::Depth => {
                Target::reuse_depth(&mut self.target, context.gpu, view.viewpoint.size, formats[0])?
            }
            _ => Target::reuse(&mut self.target, context.gpu, view.viewpoint.size, &formats)?,
        };
        // Depth alone tells which pixels are covered, so the other images need no clearing. Compute shaders clear their own.
        if view.rasteriser != Rasteriser::Compute {
            target.clear_depth();
        }
        if view.rasteriser == Rasteriser::Prisms && context.frame.film.view == View::Steps {
            Target::reuse(&mut self.steps, context.gpu, view.viewpoint.size, &[Format::R32f])?
                .clear_color([0.0; 4]);
        } else {
            self.steps = None;
        }
        if output != Output::Wireframe {
            self.captured = None;
        } else if self.captured.is_none() {
            let texels = 3 * CAPTURED.len() * CAPTURED_TRIANGLES as usize;
            self.captured = Some(Table::blank(context.gpu, Format::Rgba32f, texels)?);
        }
        Ok(())
    }

    /// Rasterises the patches into the cleared target.
    pub fn run<'a>(
        &'a self,
        context: &FrameContext,
        view: &Rasterisation,
        patches: &'a PatchBuffer,
        output: Output,
    ) -> Result<ScreenInputs<'a>> {
        let target = self.target();
        match view.rasteriser {
            Rasteriser::Compute => compute::draw(context, view, (patches, &self.programs), output, target),
            Rasteriser::Prisms => shell::draw(context, patches, &self.programs, target, self.steps.as_ref()),
            Rasteriser::Tessellator | Rasteriser::Grid(_) => self.submit(context, view, patches, |_, _| ()),
        }?;
        let names = output.images(context.frame, view).into_iter().map(|(name, _)| name);
        let steps = self.steps.iter().map(|steps| ("diagnostic_buffer", &steps.images[0]));
        Ok(ScreenInputs {
            depth: target.depth(),
            textures: names.zip(&target.images).chain(steps).chain(patches.inputs()).collect(),
        })
    }

    /// Issues the hardware's draws. For the wireframe, `inspect` is given each captured batch and its number of triangles.
    pub fn submit(
        &self,
        context: &FrameContext,
        view: &Rasterisation,
        patches: &PatchBuffer,
        mut inspect: impl FnMut(&Table, usize),
    ) -> Result<()> {
        let programs = &self.programs;
        let captured = self.captured.iter().map(|table| ("captured_vertices", &table.texture));
        let draw = Draw {
            program: &programs[0],
            inputs: &context.inputs(&patches.inputs().chain(captured).collect::<Vec<_>>()),
            target: self.target(),
            geometry: patches.geometry(),
            cull_back_faces: view.viewpoint.hides_back_faces(&view.surface),
        };
        let Some(table) = &self.captured else { return context.gpu.draw(&draw) };
        for geometry in draw.geometry.parts() {
            let count = context.gpu.capture(&Draw { geometry, ..draw }, table)?;
            inspect(table, count);
            context.gpu.draw(&Draw {
                program: &programs[1],
                geometry: Geometry::Triangles(count),
                ..draw
            })?;
        }
        Ok(())
    }
}
