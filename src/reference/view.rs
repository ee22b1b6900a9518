//! The traced surface as one camera sees it.

use glam::{DMat3, DVec2, DVec3, dvec2};
use rayon::prelude::*;

use crate::Result;
use crate::camera::Viewpoint;
use crate::lod::{DetailRule, Patches};
use crate::monitor::Monitor;
use crate::settings::Lod;
use crate::surface::Surface;
use crate::trace::{Ray, RayHit, TracedSurface};

/// The traced mesh is coarsened to this many triangles, which bounds its memory.
const MAX_TRIANGLES: u32 = 6_000_000;

/// Rays leave from this many pixel widths above the mesh, so that rounding cannot make them hit their own triangle.
pub(super) const LIFT: f64 = 0.05;
/// Progress is reported, and cancelling is noticed, after about this many rays.
const RAYS_PER_REPORT: usize = 400_000;

pub(super) struct TracedView {
    pub surface: Surface,
    pub viewpoint: Viewpoint,
    pub model_from_view: DMat3,
    pub traced: TracedSurface,
    mean_scale: f64,
}

impl TracedView {
    /// `edge_pixels` is the `--edge-pixels` of the traced mesh.
    pub fn new(surface: &Surface, viewpoint: Viewpoint, edge_pixels: f64, monitor: &Monitor) -> Result<Self> {
        let rule = DetailRule {
            lod: Lod::Screen,
            edge_pixels,
            max_triangles: Some(MAX_TRIANGLES),
            ..DetailRule::even(0)
        };
        let patches = Patches::choose(surface, &rule, &viewpoint)?;
        Ok(Self {
            traced: TracedSurface::new(surface, patches, viewpoint.eye, monitor)?,
            surface: surface.clone(),
            mean_scale: surface.mean_scale(),
            model_from_view: viewpoint.view_from_model.inverse(),
            viewpoint,
        })
    }

    pub fn pixel_count(&self) -> usize {
        self.viewpoint.size.iter().map(|&side| side as usize).product()
    }

    pub fn point_in_model(&self, in_view: DVec3) -> DVec3 {
        self.viewpoint.eye + self.model_from_view * in_view
    }

    pub fn normal_in_view(&self, in_model: DVec3) -> DVec3 {
        (self.model_from_view.transpose() * in_model).normalize()
    }

    /// A hit's distance in front of the eye, along the view's axis.
    pub fn depth_of(&self, hit: &RayHit) -> f64 {
        -(self.viewpoint.view_from_model * (hit.point - self.viewpoint.eye)).z
    }

    /// A pixel's width at a depth, in the model's units.
    pub fn footprint_at(&self, depth: f64) -> f64 {
        self.viewpoint.width_at(depth) / self.mean_scale
    }

    pub fn ray(&self, start: DVec3, direction_in_view: DVec3, reach: f64) -> Ray {
        Ray { start, direction: self.model_from_view * direction_in_view, reach }
    }

    /// The start and the unit direction of the ray through a pixel. Pixels count row by row from the top left, and so
    /// does `within`, from 0 to 1.
    pub fn camera_ray(&self, pixel: usize, within: DVec2) -> (DVec3, DVec3) {
        let size = self.viewpoint.size;
        let corner = dvec2((pixel % size[0] as usize) as f64, (pixel / size[0] as usize) as f64);
        let place = (2.0 * (corner + within) / DVec2::from(size.map(f64::from)) - 1.0) * dvec2(1.0, -1.0);
        let (start, direction) = self.viewpoint.ray(place);
        (self.point_in_model(start), direction.normalize())
    }
}

/// Updates every pixel on all cores, with reports of progress. `update` gets the pixel's index, and casts about `rays`.
pub(super) fn for_each_pixel<T: Send>(
    pixels: &mut [T],
    rays: u32,
    monitor: &Monitor,
    update: impl Fn(usize, &mut T) + Sync,
) -> Result<()> {
    let total = pixels.len();
    let length = (RAYS_PER_REPORT / rays as usize).max(64);
    for (first, batch) in (0..).step_by(length).zip(pixels.chunks_mut(length)) {
        monitor.report("Tracing", first as f64 / total as f64)?;
        batch
            .par_iter_mut()
            .with_max_len(16)
            .enumerate()
            .for_each(|(index, pixel)| update(first + index, pixel));
    }
    monitor.report("Tracing", 1.0)
}
