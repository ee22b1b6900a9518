//! Which triangles an export has: patches at their levels, or those that an error calls for.

use std::ops::{Deref, Range};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::monitor::Monitor;
use crate::refine::bisection::{Bisection, Gauge};
use crate::refine::patches::{Patch, Patches, Pattern, triangle_count};
use crate::resolve::{ExportDescription, ExportDetail};
use crate::settings::Up;
use crate::surface::Site;

/// How many triangles are measured when levels choose them.
const SAMPLED_TRIANGLES: usize = 2000;

/// A description, and how it is carried out.
pub(crate) struct ExportJob<'a> {
    pub description: &'a ExportDescription,
    /// Whether vertices get normals and UVs.
    pub has_attributes: bool,
    pub has_tangents: bool,
    pub monitor: &'a Monitor,
}

impl Deref for ExportJob<'_> {
    type Target = ExportDescription;

    fn deref(&self) -> &ExportDescription {
        self.description
    }
}

impl ExportJob<'_> {
    /// Turns a vector of the picture's space so that the file's up axis is up.
    pub fn turned(&self, vector: DVec3) -> DVec3 {
        if self.up == Up::Z { DVec3::new(vector.x, -vector.z, vector.y) } else { vector }
    }

    pub fn to_file(&self, point: DVec3) -> DVec3 {
        self.turned(point * self.surface.scale)
    }

    pub fn has_colors(&self) -> bool {
        !self.surface.mesh().colors.is_empty()
    }

    pub fn upward(&self) -> Vec3 {
        self.turned(DVec3::Y).as_vec3()
    }
}

pub(crate) enum Plan {
    Levels(Box<Patches>),
    WithinError(Bisection),
}

impl Plan {
    pub fn new(job: &ExportJob) -> Result<Self> {
        let surface = &job.surface;
        match &job.detail {
            &ExportDetail::WithinError { error, is_promised, budget } => {
                let mesh = Bisection::new(surface, error, budget.map(|budget| budget as usize), job.monitor)?;
                if is_promised && mesh.error > error * (1.0 + 1e-6) {
                    job.monitor.warn(format_args!("the error reached is {:.3e}, not {error}", mesh.error));
                }
                Ok(Self::WithinError(mesh))
            }
            ExportDetail::Levels(rule, viewpoint) => {
                let mut patches = Patches::choose(surface, rule, viewpoint)?;
                patches.list.sort_by_cached_key(|patch| surface.mesh().material_of(patch.triangle as usize));
                Ok(Self::Levels(Box::new(patches)))
            }
        }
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
    pub fn error(&self, job: &ExportJob) -> Result<(f64, bool)> {
        let patches = match self {
            Self::WithinError(mesh) => return Ok((mesh.error, true)),
            Self::Levels(patches) => &patches.list,
        };
        let gauge = Gauge::new(&job.surface, job.usual_error, job.monitor);
        let (stride, each) =
            (patches.len().div_ceil(SAMPLED_TRIANGLES / 8), (SAMPLED_TRIANGLES / patches.len()).max(8));
        let worst_in = |patch: &Patch| {
            let Pattern { places, triangles } = Pattern::of(patch);
            let some = triangles.iter().step_by(triangles.len().div_ceil(each));
            let mut errors = some.map(|corners| {
                gauge.measure(patch, corners.map(|index| places[index as usize]), f64::INFINITY)
            });
            errors.try_fold(0.0, |worst: f64, error| Ok(worst.max(error?.0)))
        };
        let worst: Result<f64> =
            patches.par_iter().step_by(stride).map(worst_in).try_reduce(|| 0.0, |a, b| Ok(a.max(b)));
        Ok((worst?, false))
    }
}
