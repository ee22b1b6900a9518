//! One view's patches as shaders read them: for each corner its position and the opposite edge's level, then its
//! weights and its base triangle, which a unit sphere does without.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec3;

use super::context::FrameContext;
use super::dense::DenseMesh;
use super::uniforms::FrameUniforms;
use crate::Result;
use crate::gpu::{Format, Geometry, Gpu, Table, Texture};
use crate::refine::patches::{Patch, Patches, triangle_count};
use crate::resolve::Rasterisation;
use crate::surface::BaseSurface;

/// Mesa's software driver gives wrong triangles past 65,535 vertices in one draw. With fewer still, it
/// starts rasterising sooner.
const SOFTWARE_VERTICES_PER_DRAW: u64 = 16_000;

pub(super) struct PatchBuffer {
    table: Table,
    table_bytes: usize,
    draws: Vec<Range<usize>>,
    /// In place of the tessellator, for the `vertex` technique.
    pub dense: Option<Rc<DenseMesh>>,
    /// About what drawing the patches costs, in triangles.
    pub work: u64,
}

impl PatchBuffer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let table = Table::new::<f32>(gpu, Format::Rgba32f, &[])?;
        Ok(Self { table, table_bytes: 0, draws: Vec::new(), dense: None, work: 0 })
    }

    /// Chooses and uploads a view's patches, and returns the uniforms that show them.
    pub fn fill(&mut self, context: &mut FrameContext, view: &Rasterisation) -> Result<FrameUniforms> {
        let Patches { list, detail, triangles } =
            Patches::choose(&view.surface, &view.detail, &view.chooser)?;
        let origin = view.viewpoint.origin_within(view.surface.bounds());
        let has_weights = !view.surface.base.traits().is_unit_sphere;
        let mut texels = Vec::with_capacity(list.len() * if has_weights { 6 } else { 3 });
        for patch in &list {
            for k in 0..3 {
                texels.push((patch.positions[k] - origin).as_vec3().extend(patch.levels[k]));
                if has_weights {
                    texels.push(Vec3::from(patch.weights[k]).extend(patch.triangle as f32));
                }
            }
        }
        self.table.write(&texels)?;
        self.table_bytes = size_of_val(texels.as_slice());
        self.draws = runs(&list, context.gpu.device().is_software);
        self.work = triangles + 4 * list.len() as u64;
        let earlier = self.dense.take();
        if let Some(side) = view.grid_side {
            self.dense = Some(context.dense_meshes.of(context.gpu, (list.len(), side), earlier)?);
        }
        Ok(FrameUniforms::new(context.frame, &view.viewpoint, &detail, origin))
    }

    /// What the GPU holds for them, beside the base mesh.
    pub fn bytes(&self) -> usize {
        self.table_bytes + self.dense.as_ref().map_or(0, |dense| dense.bytes)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, &Texture)> {
        self.dense
            .as_deref()
            .map(DenseMesh::input)
            .into_iter()
            .chain([("patch_corners", &self.table.texture)])
    }

    pub fn geometry(&self) -> Geometry<'_> {
        self.dense.as_deref().map_or(Geometry::Patches(&self.draws), DenseMesh::geometry)
    }
}

/// The patches of each draw call.
fn runs(patches: &[Patch], is_software: bool) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut vertices) = (Vec::new(), 0, 0);
    if is_software {
        for (index, patch) in patches.iter().enumerate() {
            // A bound that holds for either spacing, and if the control shader rounds a level up.
            let highest = patch.levels.into_iter().fold(0.0, f32::max) + 0.01;
            let patch_vertices = triangle_count([highest; 3], true) / 2 + 2 * highest as u64 + 4;
            if vertices + patch_vertices > SOFTWARE_VERTICES_PER_DRAW {
                runs.push(start..index);
                (start, vertices) = (index, 0);
            }
            vertices += patch_vertices;
        }
    }
    runs.push(start..patches.len());
    runs
}
