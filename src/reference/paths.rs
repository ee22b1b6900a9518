//! The lit picture, by path tracing.
//!
//! At each bounce a path samples the added light, and samples the environment twice: once by its importance, and once by
//! the material. The power heuristic weighs those two (Veach 1997). A path's random numbers depend only on its pixel and
//! its number, so the picture is the same for any number of cores and any batches.

use std::f64::consts::PI;
use std::ops::Range;

use glam::{DMat3, DVec2, DVec3, DVec4};

use super::finish::{Finish, Finisher};
use super::floor::Floor;
use super::sampler::{Question, Sampler};
use super::view::{LIFT, TracedView, for_each_pixel};
use crate::Result;
use crate::lighting::bsdf::{Bsdf, LEAST_COSINE};
use crate::lighting::environment::{place_of, radiance_at};
use crate::lighting::importance::Importance;
use crate::lighting::light::Lighting;
use crate::monitor::Monitor;
use crate::resolve::PathDescription;
use crate::settings::Shading;
use crate::trace::RayHit;

/// The `--edge-pixels` of the traced mesh. A highlight shows a shift of a tenth of a pixel, so it is finer than that of the
/// buffers, and strays from the true surface by about a fifteenth as much as a default picture.
const EDGE_PIXELS: f64 = 2.4;
/// After this many paths a pixel's edges are smooth, and each further ray from the camera starts two paths.
const UNSHARED_PATHS: u32 = 64;
/// Only a path between white walls gets this far.
const MAX_BOUNCES: u32 = 64;
/// A path that carries less than this share of its light is ended at random, and the others make up for it (Russian
/// roulette).
const FAINT: f64 = 0.08;
/// Rays leave from the true surface where that lies above the traced mesh, but by at most this many pixel widths. The
/// mesh's own edges would otherwise cast shadows where the light grazes it.
const MAX_LIFT: f64 = 0.5;

/// What a pixel's paths have found, summed.
#[derive(Clone, Copy, Default)]
struct PixelSum {
    /// The radiance of the paths that met the surface, and in w their number.
    light: DVec4,
    /// The number of paths that met the floor in shadow.
    shadowed: u32,
}

pub(crate) struct PathTracer {
    scene: PathScene,
    sums: Vec<PixelSum>,
    /// How many paths each pixel has so far.
    paths: u32,
}

struct PathScene {
    view: TracedView,
    finisher: Finisher,
    is_lambertian: bool,
    lighting: Lighting,
    importance: Importance,
    view_from_environment: DMat3,
    floor: Option<Floor>,
    /// How many paths each pixel has in the end.
    paths_in_all: u32,
}

struct CameraRay {
    /// Its number among its pixel's.
    number: u32,
    start: DVec3,
    direction: DVec3,
    vertex: Option<Vertex>,
}

/// A place where a path bounces.
#[derive(Clone, Copy)]
struct Vertex {
    /// The depth of the path's first vertex. Every bounce has the detail that suits it, so that a ray does not leave one
    /// surface and meet a coarser one.
    depth: f64,
    /// Where rays leave from.
    start: DVec3,
    /// Takes directions from the material's space, where the normal is +Z, to view space.
    axes: DMat3,
    bsdf: Bsdf,
}

fn power_heuristic(density: f64, other: f64) -> f64 {
    density * density / (density * density + other * other)
}

impl PathTracer {
    pub fn new(description: &PathDescription, monitor: &Monitor) -> Result<Self> {
        let PathDescription { surface, viewpoint, appearance, lighting, has_floor, rays } = description;
        let view = TracedView::new(surface, *viewpoint, EDGE_PIXELS, monitor)?;
        let scene = PathScene {
            finisher: Finisher::new(surface, appearance),
            is_lambertian: appearance.shading != Shading::Pbr,
            lighting: lighting.clone(),
            importance: Importance::new(&lighting.environment.radiance, |_| 1.0),
            view_from_environment: lighting.view_from_environment(viewpoint),
            floor: has_floor.then(|| Floor::new(view.traced.lowest, lighting)),
            paths_in_all: *rays,
            view,
        };
        Ok(Self { sums: vec![PixelSum::default(); scene.view.pixel_count()], scene, paths: 0 })
    }

    pub fn add_paths(&mut self, count: u32, monitor: &Monitor) -> Result<()> {
        let paths = self.paths..self.paths + count;
        self.paths += count;
        for_each_pixel(&mut self.sums, count, monitor, |pixel, sum| {
            self.scene.add_paths(pixel, paths.clone(), sum)
        })
    }

    /// For each pixel from the top left, the surface's radiance times its coverage, and that coverage.
    pub fn light(&self) -> impl Iterator<Item = [f32; 4]> {
        self.sums.iter().map(|sum| (sum.light / f64::from(self.paths)).as_vec4().into())
    }

    /// For each pixel, the share of the floor's light that the object blocks.
    pub fn floor_shadow(&self) -> impl Iterator<Item = f32> {
        self.sums
            .iter()
            .map(|sum| (f64::from(sum.shadowed) / (f64::from(self.paths) - sum.light.w).max(1.0)) as f32)
    }

    /// The albedo and the view-space normal at a pixel's centre.
    #[cfg(test)]
    pub fn albedo_and_normal(&self, pixel: usize) -> Option<[DVec3; 2]> {
        let view = &self.scene.view;
        let (start, direction) = view.camera_ray(pixel, DVec2::splat(0.5));
        let hit = view.traced.first_hit(view.ray(start, direction, f64::INFINITY))?;
        let (finish, normal, _) = self.scene.surface_at(&hit, view.depth_of(&hit));
        Some([finish.color, normal])
    }
}

impl PathScene {
    fn add_paths(&self, pixel: usize, paths: Range<u32>, sum: &mut PixelSum) {
        let width = self.view.viewpoint.size[0] as usize;
        let first = Sampler::new([pixel % width, pixel / width].map(|side| side as u32), self.paths_in_all);
        let mut last: Option<CameraRay> = None;
        for path in paths {
            let number = path.min((UNSHARED_PATHS + path) / 2);
            let ray = last.take().filter(|ray| ray.number == number);
            let ray = last.insert(ray.unwrap_or_else(|| self.camera_ray(pixel, first, number)));
            let sampler = &first.later(path);
            match ray.vertex {
                Some(vertex) => sum.light += self.radiance(vertex, sampler).extend(1.0),
                None => sum.shadowed += u32::from(self.ends_in_shadow(ray.start, ray.direction, sampler, 0)),
            }
        }
    }

    fn camera_ray(&self, pixel: usize, first: Sampler, number: u32) -> CameraRay {
        let (within, _) = first.later(number).draw(Question::Camera, 0);
        let (start, direction) = self.view.camera_ray(pixel, within);
        let hit = self.view.traced.first_hit(self.view.ray(start, direction, f64::INFINITY));
        let vertex = hit.map(|hit| self.vertex(&hit, -direction, self.view.depth_of(&hit)));
        CameraRay { number, start, direction, vertex }
    }

    /// The light that a path's first vertex sends to the camera.
    fn radiance(&self, mut vertex: Vertex, sampler: &Sampler) -> DVec3 {
        let mut radiance = DVec3::ZERO;
        let mut throughput = DVec3::ONE;
        for bounce in 1..=MAX_BOUNCES {
            radiance += throughput * self.direct_light(&vertex, sampler, bounce);

            let (random, [choice, survival]) = sampler.draw(Question::Material, bounce);
            let local = vertex.bsdf.sample(choice, random);
            let (scattered, density) = vertex.bsdf.evaluate(local);
            if density == 0.0 {
                break;
            }
            throughput *= scattered / density;
            let direction = vertex.axes * local;
            let Some(next) = self.view.traced.next_hit(self.view.ray(vertex.start, direction, f64::INFINITY))
            else {
                if !self.ends_in_shadow(vertex.start, direction, sampler, bounce) {
                    let (light, importance) =
                        self.environment(place_of(self.view_from_environment.transpose() * direction));
                    radiance += throughput * light * power_heuristic(density, importance);
                }
                break;
            };
            let chance = (throughput.max_element() / FAINT).min(1.0);
            if survival >= chance {
                break;
            }
            throughput /= chance;
            vertex = self.vertex(&next, -direction, vertex.depth);
        }
        radiance
    }

    /// The light that a vertex reflects from one point of the environment, and from one of the added light.
    fn direct_light(&self, vertex: &Vertex, sampler: &Sampler, bounce: u32) -> DVec3 {
        let (in_environment, on_light) = sampler.draw(Question::Lights, bounce);
        let unblocked = |toward: DVec3| {
            let direction = self.view_from_environment * toward;
            let (scattered, density) = vertex.bsdf.evaluate(vertex.axes.transpose() * direction);
            (density > 0.0 && self.is_clear(vertex.start, direction))
                .then_some((direction, scattered, density))
        };
        let mut radiance = DVec3::ZERO;
        if let Some((toward, place)) = self.importance.sample(in_environment)
            && let Some((direction, scattered, density)) = unblocked(toward)
        {
            let (light, importance) = self.environment(place);
            if importance > 0.0 && !self.ends_in_shadow(vertex.start, direction, sampler, bounce) {
                radiance += scattered * light * (power_heuristic(importance, density) / importance);
            }
        }
        if let Some(light) = &self.lighting.added
            && let Some((_, scattered, _)) = unblocked(light.point(on_light.into()))
        {
            radiance += scattered * light.color * PI;
        }
        radiance
    }

    /// The radiance at a place of the environment, and the density with which its importance picks that place.
    fn environment(&self, place: DVec2) -> (DVec3, f64) {
        let light = radiance_at(&self.lighting.environment.radiance, place) * self.lighting.environment_gain;
        (light, self.importance.density(place))
    }

    fn is_clear(&self, start: DVec3, direction: DVec3) -> bool {
        self.view.traced.is_clear(self.view.ray(start, direction, f64::INFINITY))
    }

    /// Whether a ray that misses the object meets the floor, at a point that one sample of the light does not reach.
    fn ends_in_shadow(&self, start: DVec3, direction: DVec3, sampler: &Sampler, bounce: u32) -> bool {
        let Some(floor) = &self.floor else { return false };
        let reaches_back = bounce == 0 && self.view.viewpoint.half_size() != DVec2::ZERO;
        floor.crossing(start, self.view.model_from_view * direction, reaches_back).is_some_and(|point| {
            let (random, [choice, _]) = sampler.draw(Question::Floor, bounce);
            let toward = floor.toward_light(&self.lighting, choice, random);
            // The ray starts just under the floor, since an object's flat underside lies in it.
            let under = point - DVec3::Y * (LIFT * self.view.footprint_at(self.view.viewpoint.far));
            toward.is_some_and(|toward| !self.is_clear(under, self.view_from_environment * toward))
        })
    }

    /// The material at a hit, its shading normal on the front, and its position on the true surface.
    fn surface_at(&self, hit: &RayHit, depth: f64) -> (Finish, DVec3, DVec3) {
        let view = &self.view;
        let Some(point) = view.traced.surface_point(hit) else {
            return (Finish::WALL, view.normal_in_view(hit.normal), hit.point);
        };
        let footprint = view.footprint_at(depth);
        let frame = view.surface.tangent_frame(&point, footprint);
        let finish = self.finisher.finish_at(&frame, footprint);
        (finish, view.normal_in_view(frame.normal(finish.slope)), frame.position)
    }

    fn vertex(&self, hit: &RayHit, to_eye: DVec3, depth: f64) -> Vertex {
        let view = &self.view;
        let (finish, normal, position) = self.surface_at(hit, depth);
        let face_normal = view.normal_in_view(hit.normal);
        let side = face_normal.dot(to_eye).signum();
        let finish = if side < 0.0 { self.finisher.on_back(finish) } else { finish };
        let width = view.viewpoint.width_at(depth);
        let above_mesh = side * face_normal.dot(view.viewpoint.view_from_model * (position - hit.point));
        let lift = LIFT * width + above_mesh.clamp(0.0, MAX_LIFT * width);

        // Detail that the mesh lacks may face away from the eye.
        let normal = side * normal;
        let normal = (normal + to_eye * (LEAST_COSINE - normal.dot(to_eye)).max(0.0)).normalize_or(to_eye);
        let (across, down) = normal.any_orthonormal_pair();
        let axes = DMat3::from_cols(across, down, normal);
        let bsdf = match self.is_lambertian {
            true => Bsdf::lambertian(finish.color),
            false => Bsdf::new(finish.color, finish.roughness, finish.metalness, axes.transpose() * to_eye),
        };
        Vertex { depth, start: hit.point + view.model_from_view * face_normal * (side * lift), axes, bsdf }
    }
}
