//! One view's patches as shaders read them: for each corner its position and the opposite edge's level, then its
//! weights and its base triangle, which a unit sphere does without. Whole base triangles follow in a table of their own.

use std::ops::Range;
use std::rc::Rc;

use glam::{DVec3, Vec3};

use super::context::FrameContext;
use super::dense::DenseMesh;
use super::uniforms::FrameUniforms;
use crate::Result;
use crate::gpu::{Format, Geometry, Gpu, Table, Texture};
use crate::refine::patches::{Clusters, Detail, Patches, triangle_count};
use crate::resolve::Rasterisation;
use crate::surface::BaseSurface;

/// Mesa's software driver gives wrong triangles past 65,535 vertices in one draw. With fewer still, it
/// starts rasterising sooner.
const SOFTWARE_VERTICES_PER_DRAW: u64 = 16_000;

pub(super) struct PatchBuffer {
    table: Table,
    whole: Table,
    table_bytes: usize,
    clusters: Option<Clusters>,
    /// The cache key of the tables, with the detail that they have and the length of the first.
    held: Option<(Rasterisation, Detail, usize)>,
    draws: Vec<Range<usize>>,
    /// In place of the tessellator, for the `vertex` technique.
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
            draws: Vec::new(),
            dense: None,
            work: 0,
        })
    }

    /// Chooses and uploads a view's patches, and returns the uniforms that show them.
    pub fn fill(&mut self, context: &mut FrameContext, view: &Rasterisation) -> Result<FrameUniforms> {
        let origin = view.viewpoint.origin_within(view.surface.bounds());
        let held = match self.held.take().filter(|held| held.0 == *view) {
            Some(held) => held,
            None => self.upload(context, view, origin)?,
        };
        let (_, detail, listed) = self.held.insert(held);
        Ok(FrameUniforms {
            listed_patches: *listed as i32,
            ..FrameUniforms::new(context.frame, &view.viewpoint, detail, origin)
        })
    }

    fn upload(
        &mut self,
        context: &mut FrameContext,
        view: &Rasterisation,
        origin: DVec3,
    ) -> Result<(Rasterisation, Detail, usize)> {
        let patches =
            Patches::choose_for_frame(&view.surface, &view.detail, &view.chooser, &mut self.clusters)?;
        let Patches { list, whole, triangles, .. } = &patches;
        let has_weights = !view.surface.base.traits().is_unit_sphere;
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
        self.draws = runs(&patches, context.gpu.device().is_software);
        self.work = triangles + 4 * (list.len() + whole.len()) as u64;
        let earlier = self.dense.take();
        if let Some(side) = view.grid_side {
            self.dense = Some(context.dense_meshes.of(context.gpu, (list.len(), side), earlier)?);
        }
        Ok((view.clone(), patches.detail.clone(), list.len()))
    }

    /// Lets go of the assets that its keys hold.
    pub fn forget(&mut self) {
        (self.held, self.clusters) = (None, None);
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
            .chain([("patch_corners", &self.table.texture), ("whole_patches", &self.whole.texture)])
    }

    pub fn geometry(&self) -> Geometry<'_> {
        self.dense.as_deref().map_or(Geometry::Patches(&self.draws), DenseMesh::geometry)
    }
}

/// The patches of each draw call.
fn runs(patches: &Patches, is_software: bool) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut vertices) = (Vec::new(), 0, 0);
    if is_software {
        for (index, levels) in patches.levels().enumerate() {
            // A bound that holds for either spacing, and if the control shader rounds a level up.
            let highest = levels.into_iter().fold(0.0, f32::max) + 0.01;
            let patch_vertices = triangle_count([highest; 3], true) / 2 + 2 * highest as u64 + 4;
            if vertices + patch_vertices > SOFTWARE_VERTICES_PER_DRAW {
                runs.push(start..index);
                (start, vertices) = (index, 0);
            }
            vertices += patch_vertices;
        }
    }
    runs.push(start..patches.list.len() + patches.whole.len());
    runs
}
