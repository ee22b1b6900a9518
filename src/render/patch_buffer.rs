//! One view's patches, as the shaders read them.
//!
//! Each corner has a texel with its position and the level of the opposite edge. If the base needs them, a second texel
//! has its barycentric weights and its base triangle. Patches that are whole base triangles are in a smaller table of
//! their own.

use std::ops::Range;
use std::rc::Rc;

use glam::{DVec3, Vec3};

use super::compute::ComputeWork;
use super::context::FrameContext;
use super::dense::DenseMesh;
use super::overlap::alongside;
use super::uniforms::FrameUniforms;
use crate::Result;
use crate::gpu::{Format, Geometry, Gpu, Table, Texture};
use crate::lod::{Clusters, Detail, Patches, triangle_count};
use crate::resolve::{Rasterisation, Rasteriser};
use crate::surface::BaseSurface;

/// The most triangles in one draw. Windows resets a GPU that is busy for 2 s, and a slow GPU draws this many in a
/// tenth of that time.
const GPU_TRIANGLES: u64 = 1 << 22;
/// The most in one draw of the wireframe, whose capture buffer takes 96 bytes for each triangle.
pub(super) const CAPTURED_TRIANGLES: u64 = 1 << 19;
/// Mesa's software driver gives wrong triangles past 65,535 vertices in one draw. With this lower limit it also
/// starts to rasterise sooner.
const SOFTWARE_VERTICES: u64 = 16_000;

/// What limits one draw.
#[derive(Clone, Copy, PartialEq)]
enum Batching {
    Gpu,
    Captured,
    Software,
}

struct HeldPatches {
    /// The cache key.
    view: Rasterisation,
    detail: Detail,
    /// The number of patches in the first table.
    listed: usize,
}

pub(super) struct PatchBuffer {
    table: Table,
    whole: Table,
    table_bytes: usize,
    clusters: Option<Clusters>,
    /// What the tables hold now.
    held: Option<HeldPatches>,
    /// The patches that are walls. Those after them are the underside.
    walls: Range<usize>,
    batching: Batching,
    draws: Vec<Range<usize>>,
    /// The compute rasteriser's counterpart of the draws.
    pub compute: Option<ComputeWork>,
    /// The mesh that the `vertex` technique draws in place of tessellating.
    pub dense: Option<Rc<DenseMesh>>,
    /// About what drawing the patches costs, in triangles.
    pub work: u64,
}

impl PatchBuffer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let table = Table::new::<f32>(gpu, Format::Rgba32f, &[])?;
        let whole = Table::new::<u32>(gpu, Format::Rg32ui, &[])?;
        Ok(Self {
            table,
            whole,
            table_bytes: 0,
            clusters: None,
            held: None,
            walls: 0..0,
            batching: Batching::Gpu,
            draws: Vec::new(),
            compute: None,
            dense: None,
            work: 0,
        })
    }

    /// Chooses and uploads a view's patches, and returns the uniforms that show them. `meanwhile` runs once, while
    /// they are being chosen.
    pub fn fill(
        &mut self,
        context: &mut FrameContext,
        view: &Rasterisation,
        meanwhile: impl FnOnce(&mut FrameContext) -> Result<()>,
    ) -> Result<FrameUniforms> {
        let origin = view.viewpoint.origin_within(view.surface.bounds());
        let batching = match (context.gpu.device().is_software, context.frame.film.wireframe) {
            (true, _) => Batching::Software,
            (false, true) => Batching::Captured,
            (false, false) => Batching::Gpu,
        };
        let is_batched = std::mem::replace(&mut self.batching, batching) == batching;
        let held = match self.held.take().filter(|held| is_batched && held.view == *view) {
            Some(held) => meanwhile(context).map(|()| held)?,
            None => {
                let clusters = &mut self.clusters;
                let choose =
                    || Patches::choose_for_frame(&view.surface, &view.detail, &view.chooser, clusters);
                let (patches, prepared) = alongside(choose, || meanwhile(context));
                self.upload(context, view, prepared.and(patches)?, origin)?
            }
        };
        let HeldPatches { detail, listed, .. } = self.held.insert(held);
        Ok(FrameUniforms {
            listed_patches: *listed as i32,
            hides_back_faces: view.viewpoint.hides_back_faces(&view.surface),
            first_wall: self.walls.start as i32,
            first_of_underside: self.walls.end as i32,
            ..FrameUniforms::new(context.frame, &view.viewpoint, detail, origin)
        })
    }

    fn upload(
        &mut self,
        context: &mut FrameContext,
        view: &Rasterisation,
        mut patches: Patches,
        origin: DVec3,
    ) -> Result<HeldPatches> {
        let walls = patches.close(&view.surface, view.viewpoint.eye);
        let Patches { list, whole, triangles, .. } = &patches;
        self.walls = walls;
        let has_weights = view.surface.base.traits().needs_weights;
        let mut texels = Vec::with_capacity(list.len() * if has_weights { 6 } else { 3 });
        for patch in list {
            for k in 0..3 {
                texels.push((patch.positions[k] - origin).as_vec3().extend(patch.levels[k]));
                if has_weights {
                    texels.push(Vec3::from(patch.weights[k]).extend(patch.triangle as f32));
                }
            }
        }
        self.table.write(&texels)?;
        self.whole.write(whole)?;
        self.table_bytes = size_of_val(texels.as_slice()) + size_of_val(whole.as_slice());
        self.work = triangles + 4 * (list.len() + whole.len()) as u64;
        let earlier = self.dense.take();
        let earlier_work = self.compute.take();
        let all = 0..list.len() + whole.len();
        self.draws = match view.rasteriser {
            Rasteriser::Compute => {
                self.compute = Some(ComputeWork::new(context, &patches, earlier_work)?);
                Vec::new()
            }
            Rasteriser::Prisms => vec![all],
            Rasteriser::Grid(side) => {
                let dense = context.dense_meshes.of(context.gpu, (list.len(), side), earlier)?;
                let all = self.dense.insert(dense).triangles();
                let most = CAPTURED_TRIANGLES as usize;
                (0..all).step_by(most).map(|first| first..all.min(first + most)).collect()
            }
            Rasteriser::Tessellator if self.batching == Batching::Gpu && *triangles <= GPU_TRIANGLES => {
                vec![all]
            }
            Rasteriser::Tessellator => runs(patches.levels(), self.batching),
        };
        Ok(HeldPatches { view: view.clone(), detail: patches.detail.clone(), listed: list.len() })
    }

    /// Drops the cache keys, which would otherwise keep the old scene in memory.
    pub fn clear_cache_keys(&mut self) {
        self.held = None;
        self.clusters = None;
        self.compute = None;
    }

    /// The memory that the patches take on the GPU, beside that of the base mesh.
    pub fn bytes(&self) -> usize {
        self.table_bytes + self.dense.as_ref().map_or(0, |dense| dense.bytes)
    }

    /// The number of patches that the hardware draws.
    pub fn count(&self) -> usize {
        self.draws.last().map_or(0, |draw| draw.end)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, &Texture)> {
        self.dense
            .as_deref()
            .map(DenseMesh::input)
            .into_iter()
            .chain([("patch_corners", &self.table.texture), ("whole_patches", &self.whole.texture)])
    }

    pub fn geometry(&self) -> Geometry<'_> {
        match &self.dense {
            Some(dense) => Geometry::Indexed { indices: &dense.indices, runs: &self.draws },
            None => Geometry::Patches(&self.draws),
        }
    }
}

/// Splits the patches, given by their edges' levels, into the ranges that each draw call takes.
fn runs(patches: impl Iterator<Item = [f32; 3]>, batching: Batching) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut run = 0..0;
    let mut sum = 0;
    for levels in patches {
        // A bound that holds for either spacing, and if the control shader rounds a level up.
        let highest = levels.into_iter().fold(0.0, f32::max) + 0.01;
        let triangles = triangle_count([highest; 3], true);
        let (size, limit) = match batching {
            Batching::Gpu => (triangles, GPU_TRIANGLES),
            Batching::Captured => (triangles, CAPTURED_TRIANGLES),
            Batching::Software => (triangles / 2 + 2 * highest as u64 + 4, SOFTWARE_VERTICES),
        };
        if sum + size > limit {
            runs.push(run.clone());
            run.start = run.end;
            sum = 0;
        }
        run.end += 1;
        sum += size;
    }
    runs.push(run);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_frame_is_many_short_draws() {
        let patches = 100_000;
        let each = triangle_count([64.0; 3], false);
        let runs = runs(std::iter::repeat_n([64.0; 3], patches), Batching::Gpu);
        assert!(runs.iter().all(|run| run.len() as u64 * each <= GPU_TRIANGLES));
        assert!(runs.into_iter().flatten().eq(0..patches));
    }
}
