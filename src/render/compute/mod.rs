//! `--technique compute`: dices the patches and rasterises them in compute shaders, into the same images as the
//! hardware's rasteriser. `glsl/compute/buffers.glsl` lists the passes.

mod batches;
mod strips;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::context::FrameContext;
use super::patch_buffer::PatchBuffer;
use super::raster::{self, Output};
use super::shaders::ProgramKey;
use super::variant::{Variant, needs_facets, shows_patches};
use crate::Result;
use crate::gpu::{
    Buffer, DrawCounts, Format, Gpu, Groups, Program, Stage, Storage, Table, Target, UniformBlock,
    WIDE_ATOMICS, uniform_block,
};
use crate::lod::Patches;
use crate::resolve::{FrameDescription, Rasterisation};
use batches::{Batch, batches};

/// The low bits of a triangle's ID hold its number in its patch, which is under 8,192, and the side that is seen.
const ID_PATCH_SHIFT: u32 = 14;
/// The size of a patch's layout, and of each of a vertex's two records.
const RECORD_BYTES: usize = 16;
/// The queue starts with two of these, which hold the arguments of `large.comp`'s two dispatches.
const QUEUE_HEADER_BYTES: usize = 16;

/// The threads in a work group of the passes over patches, of those over vertices or triangles, and of those over pixels.
const COUNT_GROUP: u32 = 256;
const LIST_GROUP: u32 = 128;
const TILE: [u32; 2] = [16, 8];
/// The work groups that share one of the largest triangles.
const SLICES: u32 = 32;
/// OpenGL guarantees this many work groups along each axis.
const MAX_GROUPS: u32 = 65_535;

uniform_block! {
    /// The patches that the compute rasteriser is working on.
    BatchUniforms as batch {
        first_patch: i32,
        patch_count: i32,
        is_last: bool,
        /// For the passes that run twice.
        is_second_pass: bool,
    }
}

/// The uniform block, for the author of a shader.
#[cfg(feature = "cli")]
pub(super) fn declarations() -> String {
    BatchUniforms::glsl()
}

/// Whether each pixel's depth and triangle share one 64-bit word. A depth map has no use for the triangle.
fn uses_wide_atomics(frame: &FrameDescription, view: &Rasterisation, output: Output) -> bool {
    output != Output::Depth && pixel_count(view) <= frame.execution.wide_atomic_words
}

fn pixel_count(view: &Rasterisation) -> usize {
    view.viewpoint.size.iter().map(|&side| side as usize).product()
}

/// The passes in the order in which they run. A depth map needs no last one.
pub(super) fn programs(frame: &FrameDescription, view: &Rasterisation, output: Output) -> Vec<ProgramKey> {
    let is_wide = uses_wide_atomics(frame, view, output);
    let extensions =
        WIDE_ATOMICS.iter().filter(|_| is_wide).map(|name| format!("#extension {name} : require\n"));
    let mut common = Variant { defines: extensions.collect(), ..Variant::default() }
        .switch("WIDE_ATOMICS", is_wide)
        .switch("DEPTH_ONLY", output == Output::Depth)
        .value("MAX_SEGMENTS", strips::MAX_SEGMENTS)
        .value("ID_PATCH_SHIFT", ID_PATCH_SHIFT)
        .value("COUNT_GROUP", COUNT_GROUP)
        .value("LIST_GROUP", LIST_GROUP)
        .value("TILE_WIDTH", TILE[0])
        .value("TILE_HEIGHT", TILE[1])
        .value("SLICES", SLICES)
        .value("MAX_GROUPS", format_args!("{MAX_GROUPS}u"));
    common.defines += &BatchUniforms::glsl();
    let of_surface = raster::vertex_variant(frame, view);
    let of_surface = Variant { defines: common.defines.clone() + &of_surface.defines, ..of_surface };
    // The passes that only see vertices are the same for every surface, so they are compiled once.
    let plain = common.switch("IS_FRACTIONAL", false).switch("HAS_CUT_OUTS", false);
    let rasterising = if view.surface.cut_outs.is_some() { &of_surface } else { &plain };
    let resolving = (output != Output::Depth).then(|| {
        plain.clone().switch("FACETS", needs_facets(frame)).switch("PATCH_BORDERS", shows_patches(frame))
    });
    let passes = [("clear", &plain), ("count", &of_surface), ("dice", &of_surface)]
        .into_iter()
        .chain([("small", rasterising), ("large", rasterising)])
        .chain(resolving.iter().map(|variant| ("resolve", variant)));
    passes
        .map(|(name, variant)| {
            ProgramKey::new(&[(Stage::Compute, &format!("compute/{name}.comp"))], variant.clone())
        })
        .collect()
}

/// The rasteriser that views hold, so that all of them share one, and its memory is freed once none needs it.
pub(super) type SharedRasteriser = Weak<RefCell<ComputeRasteriser>>;

/// What one view needs to have its patches rasterised.
pub(super) struct ComputeWork {
    rasteriser: Rc<RefCell<ComputeRasteriser>>,
    batches: Vec<Batch>,
    /// One texel, in which the rasteriser notes whether the patches have covered a pixel.
    coverage: Rc<Target>,
}

impl ComputeWork {
    /// `earlier` is the view's work for its last patches.
    pub fn new(context: &mut FrameContext, patches: &Patches, earlier: Option<Self>) -> Result<Self> {
        let gpu = context.gpu;
        let batches = batches(patches, gpu.device());
        if let Some(earlier) = earlier {
            return Ok(Self { batches, ..earlier });
        }
        let rasteriser = match context.compute.upgrade() {
            Some(shared) => shared,
            None => Rc::new(RefCell::new(ComputeRasteriser::new(gpu)?)),
        };
        *context.compute = Rc::downgrade(&rasteriser);
        Ok(Self { rasteriser, batches, coverage: Rc::new(Target::new(gpu, [1, 1], &[Format::R32f])?) })
    }

    pub fn counts(&self) -> DrawCounts {
        let triangles = self.batches.iter().map(|batch| batch.triangles).sum();
        DrawCounts::Computed { triangles, coverage: self.coverage.clone() }
    }
}

/// Clears the target, and rasterises the patches into it.
pub(super) fn draw(
    context: &FrameContext,
    view: &Rasterisation,
    (patches, programs): (&PatchBuffer, &[Rc<Program>]),
    output: Output,
    target: &Target,
) -> Result<()> {
    let work = patches.compute.as_ref().expect("the patches were chosen for this view");
    work.rasteriser.borrow_mut().run(context, view, (patches, work), programs, output, target)
}

/// The buffers that the passes work in. Nothing in them outlasts a run.
pub(super) struct ComputeRasteriser {
    strips: Table,
    uniforms: Buffer,
    layouts: Storage,
    group_totals: Storage,
    projected: Storage,
    placed: Storage,
    queue: Storage,
    nearest: Storage,
    /// Without 64-bit atomics, each pixel's triangle.
    ids: Option<Target>,
}

impl ComputeRasteriser {
    fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            strips: Table::new(gpu, Format::Rgba32ui, &strips::table())?,
            uniforms: Buffer::new(gpu)?,
            layouts: Storage::new(gpu)?,
            group_totals: Storage::new(gpu)?,
            projected: Storage::new(gpu)?,
            placed: Storage::new(gpu)?,
            queue: Storage::new(gpu)?,
            nearest: Storage::new(gpu)?,
            ids: None,
        })
    }

    /// Makes room for the largest of the batches.
    fn reserve(&mut self, batches: &[Batch]) -> Result<()> {
        let most = |of: fn(&Batch) -> usize| batches.iter().map(of).fold(1, usize::max);
        let entries = most(|batch| batch.patches.len() + 1);
        self.layouts.reserve(entries * RECORD_BYTES)?;
        self.group_totals.reserve(entries.div_ceil(COUNT_GROUP as usize) * size_of::<[u32; 2]>())?;
        self.projected.reserve(most(Batch::vertices) * RECORD_BYTES)?;
        self.placed.reserve(most(Batch::vertices) * RECORD_BYTES)?;
        self.queue.reserve(2 * QUEUE_HEADER_BYTES + most(|batch| batch.triangles as usize) * size_of::<u32>())
    }

    /// Binds the buffers and the images, in the order of `buffers.glsl`'s bindings and then `resolve.comp`'s.
    fn bind(&self, gpu: &Gpu, coverage: &Target, target: &Target) {
        let Self { layouts, group_totals, projected, placed, queue, nearest, .. } = self;
        let (depths, others) = target.images.split_last().expect("every output has depth");
        let mut images = vec![
            Some((depths, Format::R32ui)),
            Some((&coverage.images[0], Format::R32f)),
            self.ids.as_ref().map(|ids| (&ids.images[0], Format::R32ui)),
        ];
        images.extend(others.iter().map(|image| Some((image, image.format))));
        gpu.bind_storage(&[layouts, group_totals, projected, placed, queue, nearest], &images);
    }

    fn run(
        &mut self,
        context: &FrameContext,
        view: &Rasterisation,
        (patches, work): (&PatchBuffer, &ComputeWork),
        programs: &[Rc<Program>],
        output: Output,
        target: &Target,
    ) -> Result<()> {
        let gpu = context.gpu;
        let ([clear, count, dice, small, large], resolve) =
            programs.split_first_chunk().expect("it lists five or six");
        let is_wide = uses_wide_atomics(context.frame, view, output);
        let finds_ids_apart = !is_wide && output != Output::Depth;
        if is_wide {
            self.nearest.reserve(pixel_count(view) * size_of::<u64>())?;
        } else if finds_ids_apart {
            Target::reuse(&mut self.ids, gpu, target.size(), &[Format::R32ui])?;
        }
        self.reserve(&work.batches)?;
        self.bind(gpu, &work.coverage, target);

        let textures: Vec<_> = patches.inputs().chain([("strips", &self.strips.texture)]).collect();
        let mut inputs = context.inputs(&textures);
        inputs.blocks.push((BatchUniforms::NAME, &self.uniforms));
        let run = |program: &Program, groups| gpu.run_kernel(program, &inputs, groups);
        let list = |threads: usize, group: u32| Groups::Count([(threads as u32).div_ceil(group), 1]);
        let pixels = Groups::Count([0, 1].map(|axis| target.size()[axis].div_ceil(TILE[axis])));
        self.uniforms.write(&BatchUniforms::default().bytes());
        run(clear, pixels)?;
        for (number, batch) in (1..).zip(&work.batches) {
            let begin_pass = |is_second_pass| {
                let uniforms = BatchUniforms {
                    first_patch: batch.patches.start as i32,
                    patch_count: batch.patches.len() as i32,
                    is_last: number == work.batches.len(),
                    is_second_pass,
                };
                self.uniforms.write(&uniforms.bytes());
            };
            for is_second_pass in [false, true] {
                begin_pass(is_second_pass);
                run(count, list(batch.patches.len() + 1, COUNT_GROUP))?;
            }
            run(dice, list(batch.vertices(), LIST_GROUP))?;
            // The GPU dices while the other passes are submitted.
            gpu.flush();
            for is_second_pass in [false, true].into_iter().take(1 + usize::from(finds_ids_apart)) {
                begin_pass(is_second_pass);
                run(small, list(batch.triangles as usize, LIST_GROUP))?;
                run(large, Groups::Indirect(&self.queue, 0))?;
                run(large, Groups::Indirect(&self.queue, QUEUE_HEADER_BYTES))?;
            }
            resolve.iter().try_for_each(|resolve| run(resolve, pixels))?;
            // Windows' watchdog times each submission on its own.
            gpu.flush();
        }
        Ok(())
    }
}
