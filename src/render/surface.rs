//! Tessellates and rasterises the patches into a visibility buffer: which place of which patch each
//! pixel shows, and how far away.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::dense::{DenseMesh, MAX_GRID_SPLITS};
use super::pass::Job;
use super::uniforms::FrameUniforms;
use crate::gpu::{Draw, Format, Geometry, Gpu, Stage, Table, Target, Texture};
use crate::scene::base::Form;
use crate::scene::camera::Viewpoint;
use crate::scene::patches::{Patch, Patches, triangle_count};
use crate::scene::technique::dense_splits;
use crate::settings::{Lod, Technique};
use crate::{Result, Settings};

/// Mesa's software driver gives wrong triangles past 65,535 vertices in one draw. With fewer still, it
/// starts rasterising sooner.
const SOFTWARE_VERTICES_PER_DRAW: u64 = 16_000;

/// Patches as shaders read them: for each corner its position and the opposite edge's level, then
/// its weights and its base triangle, which a sphere does without.
struct PatchTable {
    table: Table,
    draws: Vec<Range<usize>>,
    bytes: usize,
}

impl PatchTable {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { table: Table::new::<f32>(gpu, Format::Rgba32f, &[])?, draws: Vec::new(), bytes: 0 })
    }

    pub fn write(&mut self, job: &Job, patches: &[Patch], origin: DVec3) -> Result<()> {
        let (gpu, is_sphere) = (job.gpu, job.surface.base.form == Form::Sphere);
        let mut texels = Vec::with_capacity(patches.len() * if is_sphere { 3 } else { 6 });
        for patch in patches {
            for k in 0..3 {
                texels.push((patch.positions[k] - origin).as_vec3().extend(patch.levels[k]));
                if !is_sphere {
                    texels.push(Vec3::from(patch.weights[k]).extend(patch.triangle as f32));
                }
            }
        }
        self.table.write(&texels)?;
        self.bytes = size_of_val(texels.as_slice());
        self.draws.clear();
        let (mut start, mut vertices) = (0, 0);
        for (index, patch) in patches.iter().enumerate().take_while(|_| gpu.device().is_software) {
            // A bound that holds for either spacing, and if the control shader rounds a level up.
            let highest = patch.levels.into_iter().fold(0.0, f32::max) + 0.01;
            let patch_vertices = triangle_count([highest; 3], true) / 2 + 2 * highest as u64 + 4;
            if vertices + patch_vertices > SOFTWARE_VERTICES_PER_DRAW {
                self.draws.push(start..index);
                (start, vertices) = (index, 0);
            }
            vertices += patch_vertices;
        }
        self.draws.push(start..patches.len());
        Ok(())
    }

    pub fn input(&self) -> (&'static str, &Texture) {
        ("patch_corners", &self.table.texture)
    }
}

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
    fn images(self, job: &Job) -> Vec<(&'static str, Format)> {
        let visibility = ("visibility_buffer", if job.is_radial() { Format::R32f } else { Format::Rgba32f });
        let depth = ("depth_buffer", Format::Depth);
        match self {
            Self::Depth => vec![depth],
            Self::Facets => vec![visibility, ("facet_buffer", Format::Rgba16f), depth],
            _ => vec![visibility, depth],
        }
    }

    pub fn for_picture(job: &Job) -> Self {
        if job.needs_facets() { Self::Facets } else { Self::Visibility }
    }
}

pub(super) struct SurfacePass {
    patches: PatchTable,
    /// About what drawing the patches costs, in triangles.
    pub work: u64,
    /// Kept once made, since a comparison draws the techniques in turn.
    dense: Option<DenseMesh>,
    target: Option<Target>,
}

/// The rasterised images, by their names in GLSL.
pub(super) type Rasterised<'a> = Vec<(&'static str, &'a Texture)>;

impl SurfacePass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { patches: PatchTable::new(gpu)?, work: 0, dense: None, target: None })
    }

    /// Uploads the patches that `settings` ask for from `chooser`, and returns the uniforms that show
    /// them from `viewpoint`.
    pub fn set_patches(
        &mut self,
        job: &Job,
        settings: &Settings,
        chooser: &Viewpoint,
        viewpoint: &Viewpoint,
    ) -> Result<FrameUniforms> {
        let patches = if job.surface.technique == Technique::Vertex {
            let splits = dense_splits(job.scene, settings);
            let subdivide = Some(splits.saturating_sub(MAX_GRID_SPLITS));
            let all = Settings {
                subdivide,
                lod: Lod::Fixed,
                level: Some(1),
                cull: false,
                max_triangles: None,
                ..settings.clone()
            };
            let patches = Patches::choose(&job.surface, &all, chooser)?;
            let shape = (patches.list.len(), 1 << splits.min(MAX_GRID_SPLITS));
            let kept = self.dense.take().filter(|dense| dense.shape == shape);
            self.dense = Some(kept.map_or_else(|| DenseMesh::new(job.gpu, shape), Ok)?);
            patches
        } else {
            Patches::choose(&job.surface, settings, chooser)?
        };
        self.work = patches.triangles + 4 * patches.list.len() as u64;
        let origin = viewpoint.origin_within(job.surface.bounds());
        self.patches.write(job, &patches.list, origin)?;
        Ok(FrameUniforms::new(job, viewpoint, &patches.detail, origin))
    }

    /// What the GPU holds for this technique, beside the base mesh.
    pub fn geometry_bytes(&self, job: &Job) -> usize {
        let is_dense = job.surface.technique == Technique::Vertex;
        self.patches.bytes + self.dense.as_ref().map_or(0, |dense| usize::from(is_dense) * dense.bytes)
    }

    /// The depth that the last run left.
    pub fn depth(&self) -> Option<&Texture> {
        self.target.as_ref()?.images.last()
    }

    /// Clears the target for the next run.
    pub fn prepare(&mut self, job: &Job, output: Output, size: [u32; 2]) -> Result<()> {
        let formats: Vec<_> = output.images(job).into_iter().map(|(_, format)| format).collect();
        // Depth alone tells which pixels are covered, so the other images need no clearing.
        Target::reuse(&mut self.target, job.gpu, size, &formats)?.clear_depth();
        Ok(())
    }

    /// Hands `submit` the draw that rasterises the patches into the prepared target.
    pub fn run(
        &self,
        job: &mut Job,
        output: Output,
        viewpoint: &Viewpoint,
        submit: impl FnOnce(&Draw),
    ) -> Result<Rasterised<'_>> {
        let has_facets = output == Output::Facets;
        let captures = !matches!(output, Output::Visibility | Output::Facets | Output::Depth);
        let mut stages = vec![
            (Stage::Vertex, "surface/patch.vert"),
            (Stage::Control, "surface/patch.tesc"),
            (Stage::Evaluation, "surface/patch.tese"),
            (Stage::Fragment, "surface/visibility.frag"),
        ];
        let dense = self.dense.as_ref().filter(|_| job.surface.technique == Technique::Vertex);
        if dense.is_some() {
            stages.splice(..3, [(Stage::Vertex, "surface/dense.vert")]);
        }
        if output == Output::Depth {
            stages.pop();
        }
        if has_facets {
            stages.push((Stage::Geometry, "surface/facet.geom"));
        }
        let defines = job
            .height_defines()
            .choice("LOD", job.settings.lod)
            .switch("FACETS", has_facets)
            .switch("CAPTURE", captures);
        let program =
            &job.shaders.program(&stages, defines, if captures { &["model_position"] } else { &[] })?;
        let target = self.target.as_ref().expect("it has been prepared");
        let inputs = &job.inputs(
            &dense.map(DenseMesh::input).into_iter().chain([self.patches.input()]).collect::<Vec<_>>(),
        );
        let geometry = dense.map_or(Geometry::Patches(&self.patches.draws), DenseMesh::geometry);
        let cull_back_faces = viewpoint.hides_back_faces(&job.surface);
        submit(&Draw { program, inputs, target, geometry, cull_back_faces });
        let names = output.images(job).into_iter().map(|(name, _)| name);
        Ok(names.zip(&target.images).chain([self.patches.input()]).collect())
    }
}
