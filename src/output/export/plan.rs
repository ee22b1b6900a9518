//! Which triangles an export has: patches at their levels, or those that an error calls for.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::monitor::Monitor;
use crate::scene::base::Form;
use crate::scene::bisection::{Bisection, Gauge};
use crate::scene::camera::Viewpoint;
use crate::scene::mapped::Projection;
use crate::scene::patches::{Patch, Patches, Pattern, triangle_count};
use crate::scene::surface::{Site, Surface};
use crate::settings::{Lod, Technique, Up};
use crate::{Result, Scene, Settings};

/// The error that is aimed for by default, as a share of the model's longest side.
const DEFAULT_ERROR: f64 = 1e-3;

/// How many triangles are measured when levels choose them.
const SAMPLED_TRIANGLES: usize = 2000;

pub(crate) struct Job<'a> {
    pub scene: &'a Scene,
    pub settings: Settings,
    pub surface: Surface<'a>,
    pub projection: Projection,
    /// Whether vertices get normals and UVs.
    pub has_attributes: bool,
    pub monitor: Monitor,
}

impl<'a> Job<'a> {
    pub fn new(scene: &'a Scene, settings: &Settings, has_attributes: bool, monitor: &Monitor) -> Self {
        let settings = Settings { technique: Technique::Tessellation, cull: false, ..settings.clone() };
        let (surface, projection) =
            (Surface::new(scene, &settings, settings.time), Projection::new(scene, &settings));
        Self { scene, settings, surface, projection, has_attributes, monitor: monitor.clone() }
    }

    /// Turns a vector of the picture's space so that the file's up axis is up.
    pub fn turned(&self, vector: DVec3) -> DVec3 {
        if self.settings.up == Up::Z { DVec3::new(vector.x, -vector.z, vector.y) } else { vector }
    }

    pub fn to_file(&self, point: DVec3) -> DVec3 {
        self.turned(point * self.surface.scale)
    }

    pub fn up(&self) -> Vec3 {
        self.turned(DVec3::Y).as_vec3()
    }

    fn longest_side(&self) -> f64 {
        let points = self.surface.base.vertices.iter().map(|vertex| vertex.position);
        let (low, high) =
            points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
        let sides = if self.surface.base.form == Form::Sphere { Vec3::splat(2.0) } else { high - low };
        (sides.as_dvec3() * self.surface.scale).max_element()
    }
}

pub(crate) enum Plan {
    Levels(Box<Patches>),
    WithinError(Bisection),
}

impl Plan {
    /// `as_seen` lets the camera choose the detail under `--lod screen`, which is otherwise only the default.
    pub fn new(job: &Job, as_seen: bool) -> Result<Self> {
        let (surface, mut settings) = (&job.surface, job.settings.clone());
        super::check(job)?;
        if let (Some(budget), Some(_)) = (&mut settings.max_triangles, settings.solid) {
            // A solid's walls and base take a few of the triangles too.
            *budget -= (12.0 * f64::from(*budget).sqrt()).min(0.75 * f64::from(*budget)) as u32;
        }
        let is_unchosen = settings.lod == Lod::Screen && !as_seen;
        if settings.max_error.is_some() || (is_unchosen && settings.subdivide.is_none()) {
            let error = settings.max_error.unwrap_or_else(|| DEFAULT_ERROR * job.longest_side());
            if settings.lod == Lod::Fixed || settings.subdivide.is_some() {
                log::warn!("--max-error chooses the triangles, so --level and --subdivide do not count");
            }
            let budget = settings.max_triangles.map(|budget| budget as usize);
            let mesh =
                Bisection::new(surface, error, budget, &|share| job.monitor.report("Refining", share))?;
            if mesh.error > error * (1.0 + 1e-6) && settings.max_error.is_some() {
                log::warn!("the error reached is {:.3e}, not {error}", mesh.error);
            }
            return Ok(Self::WithinError(mesh));
        }
        if is_unchosen {
            (settings.lod, settings.level) = (Lod::Fixed, Some(1));
        }
        let viewpoint = Viewpoint::new(surface, &settings, settings.time, settings.resolution);
        let mut patches = Patches::choose(surface, &settings, &viewpoint)?;
        patches
            .list
            .sort_by_cached_key(|patch| surface.base.vertices_of(patch.triangle as usize)[0].material());
        Ok(Self::Levels(Box::new(patches)))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Levels(patches) => patches.list.len(),
            Self::WithinError(mesh) => mesh.len(),
        }
    }

    pub fn patch(&self, index: usize) -> Patch {
        match self {
            Self::Levels(patches) => patches.list[index],
            Self::WithinError(mesh) => mesh.patch(index),
        }
    }

    pub fn triangles(&self) -> u64 {
        (0..self.len()).map(|index| triangle_count(self.patch(index).levels, false)).sum()
    }

    /// Runs of patches that each come to about this many triangles.
    pub fn batches(&self, triangles: u64) -> impl Iterator<Item = Range<usize>> {
        let from = move |start: usize| {
            let mut sum = 0;
            let count = (start..self.len()).take_while(|&index| {
                // A patch has its own lists, however small it is.
                sum += triangle_count(self.patch(index).levels, false) + 4;
                sum <= triangles
            });
            Some(start..start + count.count()).filter(|batch| !batch.is_empty())
        };
        std::iter::successors(from(0), move |batch| from(batch.end))
    }

    /// Detail finer than this is left out of a vertex, as on screen.
    pub fn footprint(&self, site: &Site) -> f64 {
        if let Self::Levels(patches) = self { patches.detail.footprint(site) } else { 0.0 }
    }

    /// The largest error found, and whether every triangle was measured.
    pub fn error(&self, job: &Job) -> (f64, bool) {
        let patches = match self {
            Self::WithinError(mesh) => return (mesh.error, true),
            Self::Levels(patches) => &patches.list,
        };
        let gauge = Gauge::new(&job.surface, DEFAULT_ERROR * job.longest_side());
        let (stride, each) =
            (patches.len().div_ceil(SAMPLED_TRIANGLES / 8), (SAMPLED_TRIANGLES / patches.len()).max(8));
        let worst_in = |patch: &Patch| {
            let Pattern { places, triangles } = Pattern::of(patch);
            let some = triangles.iter().step_by(triangles.len().div_ceil(each));
            some.map(|corners| {
                gauge.measure(patch, corners.map(|index| places[index as usize]), f64::INFINITY).0
            })
            .fold(0.0, f64::max)
        };
        (patches.par_iter().step_by(stride).map(worst_in).reduce(|| 0.0, f64::max), false)
    }
}
