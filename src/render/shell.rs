//! `--technique shell`: casts each pixel's ray through the prisms over the patches, into the same images as the hardware's
//! rasteriser. The shaders are in `glsl/shell/`.

use std::ops::Range;
use std::rc::Rc;

use super::context::FrameContext;
use super::patch_buffer::PatchBuffer;
use super::shaders::ProgramKey;
use super::variant::{Variant, needs_facets, shows_patches};
use crate::Result;
use crate::gpu::{Draw, Geometry, Program, Stage, Target};
use crate::resolve::FrameDescription;
use crate::settings::View;

/// The patches are drawn in this many calls, so that none keeps a slow GPU busy for long enough to be reset.
const DRAWS: usize = 8;

/// The variant for shaders that include `glsl/shell/ray.glsl`.
pub(super) fn variant(frame: &FrameDescription) -> Variant {
    Variant::of_surface(frame).choice("REFINE", frame.appearance.refine)
}

/// The program that finds the hits, and for `--view steps` one that counts the samples.
pub(super) fn programs(frame: &FrameDescription) -> Vec<ProgramKey> {
    let program = |counts_steps: bool| {
        let variant = variant(frame)
            .switch("COUNTS_STEPS", counts_steps)
            .switch("FACETS", !counts_steps && needs_facets(frame))
            .switch("PATCH_BORDERS", !counts_steps && shows_patches(frame));
        ProgramKey::new(
            &[(Stage::Vertex, "shell/prism.vert"), (Stage::Fragment, "shell/prism.frag")],
            variant,
        )
    };
    [program(false)].into_iter().chain((frame.film.view == View::Steps).then(|| program(true))).collect()
}

/// Draws the prisms into the cleared target. For `--view steps`, it also fills `steps` with each pixel's samples in all
/// the prisms that its ray passes, hidden ones too.
pub(super) fn draw(
    context: &FrameContext,
    patches: &PatchBuffer,
    programs: &[Rc<Program>],
    target: &Target,
    steps: Option<&Target>,
) -> Result<()> {
    // Each prism is a rectangle of two triangles.
    let end = |draw: usize| 2 * (patches.count() * draw / DRAWS);
    let runs: Vec<Range<usize>> = (0..DRAWS).map(|draw| end(draw)..end(draw + 1)).collect();
    let draw = Draw {
        program: &programs[0],
        inputs: &context.inputs(&patches.inputs().collect::<Vec<_>>()),
        target,
        geometry: Geometry::TriangleRuns { runs: &runs, is_summed: false },
        cull_back_faces: false,
    };
    context.gpu.draw(&draw)?;
    let Some((program, target)) = programs.get(1).zip(steps) else { return Ok(()) };
    context.gpu.draw(&Draw {
        program,
        target,
        geometry: Geometry::TriangleRuns { runs: &runs, is_summed: true },
        ..draw
    })
}
