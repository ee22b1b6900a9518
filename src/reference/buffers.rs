//! The true position, normal, occlusion and shadow at each pixel's centre.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2};
use rayon::prelude::*;

use super::view::{LIFT, TracedView, for_each_pixel};
use crate::Result;
use crate::math::GOLDEN_TURN;
use crate::monitor::Monitor;
use crate::resolve::TraceDescription;
use crate::surface::{BaseSurface, Nearest};
use crate::trace::RayHit;

/// The `--edge-pixels` of the traced mesh. It strays from the true surface by about a sixth as much as a default picture.
const EDGE_PIXELS: f64 = 4.2;
/// How many rays go from each pixel toward a light that has a size.
const SOFT_RAYS: u32 = 64;

/// Two depths belong to the same part of the surface if they are within this many pixel widths.
const SAME_SURFACE_PIXELS: f64 = 12.0;
/// The true surface near a drawn point is first looked for within this many pixel widths along its normal.
const PROBE_PIXELS: f64 = 3.0;
/// With fewer base triangles than this, it is quick to search all of them for the one under a point.
const FEW_TRIANGLES: usize = 200;

/// The fractional parts of this step's multiples cover a square evenly (Roberts's R2 sequence).
const R2_STEP: DVec2 = dvec2(0.754_877_666_246_693, 0.569_840_290_998_053);
/// Each ray already cast moves a pixel this far along that sequence, so that a later batch repeats no earlier one.
const R2_STEPS_PER_RAY: f64 = 7919.0;

/// What the ray through one pixel's centre meets.
#[derive(Clone, Copy)]
pub(crate) struct TruePixel {
    /// The distance in front of the eye, along the view's axis.
    pub depth: f64,
    hit: RayHit,
    /// The normal of the triangle that was hit, on the side that is seen.
    face_normal: DVec3,
    /// The normal of the true surface, on the side that is seen.
    normal: DVec3,
    /// How many of the pixel's occlusion rays have met nothing.
    open_rays: u32,
}

/// The true picture from one viewpoint. Its occlusion grows more exact as rays are added.
pub(crate) struct Reference {
    view: TracedView,
    /// How far occlusion rays reach.
    radius: f64,
    /// Row by row from the top left. A pixel that shows the background is `None`.
    pub pixels: Vec<Option<TruePixel>>,
    /// How many occlusion rays each pixel has cast so far.
    pub rays: u32,
}

/// Point `index` of `count` on a spiral that covers the unit disc evenly. `shift`, from 0 to 1, moves all the points
/// outward and turns them.
fn point_on_disc(index: u32, count: u32, shift: DVec2) -> DVec2 {
    let radius = ((f64::from(index) + shift.x) / f64::from(count)).sqrt();
    radius * DVec2::from_angle(TAU * (GOLDEN_TURN * f64::from(index) + shift.y))
}

impl Reference {
    /// Finds what each pixel shows, and casts no ray for occlusion yet.
    pub fn new(description: &TraceDescription, monitor: &Monitor) -> Result<Self> {
        let view = TracedView::new(&description.surface, description.viewpoint, EDGE_PIXELS, monitor)?;
        let mut pixels = vec![None; view.pixel_count()];
        for_each_pixel(&mut pixels, 1, monitor, |index, pixel| *pixel = Self::trace_pixel(&view, index))?;
        Ok(Self { view, radius: description.radius, pixels, rays: 0 })
    }

    /// Where a pixel's rays toward the sky and the light start.
    fn departure(&self, pixel: &TruePixel) -> DVec3 {
        let lift = LIFT * self.view.viewpoint.width_at(pixel.depth);
        pixel.hit.point + self.view.model_from_view * pixel.face_normal * lift
    }

    fn trace_pixel(view: &TracedView, pixel: usize) -> Option<TruePixel> {
        let (start, direction) = view.camera_ray(pixel, DVec2::splat(0.5));
        let hit = view.traced.first_hit(view.ray(start, direction, f64::INFINITY))?;
        let depth = view.depth_of(&hit);
        let true_normal = |surface_point| view.surface.normal(&surface_point, view.footprint_at(depth));
        let normal = view.normal_in_view(view.traced.surface_point(&hit).map_or(hit.normal, true_normal));
        let face_normal = view.normal_in_view(hit.normal);
        let side = -face_normal.dot(direction).signum();
        Some(TruePixel { depth, hit, face_normal: side * face_normal, normal: side * normal, open_rays: 0 })
    }

    /// Casts `count` more cosine-weighted rays from every pixel.
    pub fn add_rays(&mut self, count: u32, monitor: &Monitor) -> Result<()> {
        let mut pixels = std::mem::take(&mut self.pixels);
        let outcome = for_each_pixel(&mut pixels, count, monitor, |index, pixel| {
            if let Some(pixel) = pixel {
                pixel.open_rays += self.count_open_rays(index, pixel, count);
            }
        });
        self.pixels = pixels;
        self.rays += count;
        outcome
    }

    /// Casts `count` new rays from the pixel with this index, and returns how many met nothing.
    fn count_open_rays(&self, index: usize, pixel: &TruePixel, count: u32) -> u32 {
        let start = self.departure(pixel);
        let (across, down) = pixel.normal.any_orthonormal_pair();
        let shift = (R2_STEP * (index as f64 + R2_STEPS_PER_RAY * f64::from(self.rays))).fract();
        let is_open = |&ray: &u32| {
            // Points that cover a disc evenly, raised onto the hemisphere, are weighted by the cosine.
            let on_disc = point_on_disc(ray, count, shift);
            let rise = (1.0 - on_disc.length_squared()).max(0.0).sqrt();
            let direction = across * on_disc.x + down * on_disc.y + pixel.normal * rise;
            self.view.traced.is_clear(self.view.ray(start, direction, self.radius))
        };
        (0..count).filter(is_open).count() as u32
    }

    /// For each pixel that faces a light, the share of that light which is not blocked. `toward_light` is in model
    /// space, and `spread` is the tangent of half the angle that the light spans.
    pub fn sunlit(&self, toward_light: DVec3, spread: f64, monitor: &Monitor) -> Result<Vec<Option<f64>>> {
        let light = (self.view.viewpoint.view_from_model * toward_light).normalize();
        let (across, down) = light.any_orthonormal_pair();
        let rays = if spread > 0.0 { SOFT_RAYS } else { 1 };
        let share = |pixel: &Option<TruePixel>| {
            let pixel = pixel.as_ref().filter(|pixel| {
                pixel.normal.dot(light).min(pixel.face_normal.dot(light)) > 0.0 && !monitor.is_cancelled()
            })?;
            let start = self.departure(pixel);
            let is_lit = |&ray: &u32| {
                let on_disc = spread * point_on_disc(ray, rays, dvec2(0.5, 0.0));
                let direction = light + across * on_disc.x + down * on_disc.y;
                self.view.traced.is_clear(self.view.ray(start, direction, f64::INFINITY))
            };
            Some((0..rays).filter(is_lit).count() as f64 / f64::from(rays))
        };
        let shares = self.pixels.par_iter().map(share).collect();
        monitor.check().map(|()| shares)
    }

    /// The number of triangles that stand for the true surface.
    pub fn triangles(&self) -> u64 {
        self.view.traced.triangles() as u64
    }

    pub fn sees_only_fronts(&self) -> bool {
        self.view.viewpoint.sees_only_fronts(&self.view.surface)
    }

    /// The share of a pixel's occlusion rays that met nothing.
    pub fn openness(&self, pixel: &TruePixel) -> f64 {
        f64::from(pixel.open_rays) / f64::from(self.rays)
    }

    /// The true pixel that shows the same part of the surface as a drawn pixel with this index and depth. That is
    /// usually the one at the same place, but where one part hides another it may be a neighbour.
    pub fn showing(&self, pixel: usize, depth: f64) -> Option<&TruePixel> {
        let own = self.pixels[pixel].as_ref()?;
        let row = self.view.viewpoint.size[0] as usize;
        let most_apart = SAME_SURFACE_PIXELS * self.view.viewpoint.width_at(own.depth);
        [pixel, pixel.wrapping_sub(row), pixel.wrapping_sub(1), pixel + 1, pixel + row]
            .into_iter()
            .filter_map(|pixel| self.pixels.get(pixel)?.as_ref())
            .find(|other| (other.depth - depth).abs() < most_apart)
            .or(Some(own))
    }

    /// How many pixel widths a drawn pixel's point lies from the true surface, and the true normal there. `point` and
    /// `normal` are what was drawn, in view space.
    pub fn nearest(&self, pixel: usize, point: DVec3, normal: DVec3) -> Option<Nearest> {
        let footprint = self.view.footprint_at(-point.z);
        let in_model = self.view.point_in_model(point);
        let search_from = |start| self.view.surface.nearest(in_model, start, footprint);

        // A search finds only the nearest point of its own neighbourhood, so there are up to three: from the mesh along
        // the drawn normal, from what the pixel truly shows, and from the base under the point.
        let reach = PROBE_PIXELS * self.view.viewpoint.width_at(-point.z);
        let probe = self.view.ray(self.view.point_in_model(point + normal * reach), -normal, 2.0 * reach);
        let hits =
            self.view.traced.first_hit(probe).into_iter().chain(self.pixels[pixel].map(|seen| seen.hit));
        let from_hits = hits.map(|hit| match self.view.traced.surface_point(&hit) {
            Some(start) => search_from(start),
            // A block's walls and underside are exactly their triangles.
            None => Nearest { distance: hit.point.distance(in_model), normal: hit.normal },
        });
        let base = &self.view.surface.base;
        let is_quick = base.traits().is_analytic || base.mesh().triangles.len() < FEW_TRIANGLES;
        let from_below = is_quick.then(|| search_from(base.surface_point_under(in_model)));

        let nearest = from_hits.chain(from_below).min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some(Nearest {
            distance: nearest.distance / footprint,
            normal: self.view.normal_in_view(nearest.normal),
        })
    }
}
