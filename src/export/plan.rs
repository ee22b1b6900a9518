//! Decides which triangles an export has: patches at tessellation levels, or an irregular mesh within a maximum error.

use std::ops::{Deref, Range};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::budget::Budget;
use super::decimate::{Decimated, decimate};
use super::filaments::Filaments;
use super::walls::WallGauge;
use super::{Piece, levels, runs};
use crate::Result;
use crate::lod::{Patches, triangle_count};
use crate::math::decimals_for;
use crate::monitor::Monitor;
use crate::resolve::{ExportDescription, ExportDetail};
use crate::settings::Up;
use crate::simplify::hausdorff::HausdorffEstimator;
use crate::simplify::tin::Tin;

/// An export's description, together with what the file format needs and the monitor to report to.
pub(crate) struct ExportJob<'a> {
    pub description: &'a ExportDescription,
    /// Whether vertices get normals and UVs.
    pub has_attributes: bool,
    pub has_tangents: bool,
    pub wall_gauge: Option<&'a WallGauge>,
    /// If there are any, each triangle is given one.
    pub filaments: Option<&'a Filaments>,
    pub monitor: &'a Monitor,
}

impl Deref for ExportJob<'_> {
    type Target = ExportDescription;

    fn deref(&self) -> &ExportDescription {
        self.description
    }
}

impl<'a> ExportJob<'a> {
    /// A job whose vertices have only their positions.
    pub fn bare(
        description: &'a ExportDescription,
        wall_gauge: Option<&'a WallGauge>,
        monitor: &'a Monitor,
    ) -> Self {
        Self { description, has_attributes: false, has_tangents: false, wall_gauge, filaments: None, monitor }
    }

    /// Rotates a vector from the renderer's Y-up space to the file's axes.
    pub fn turned(&self, vector: DVec3) -> DVec3 {
        if self.up == Up::Z { DVec3::new(vector.x, -vector.z, vector.y) } else { vector }
    }

    /// Converts a point of the surface to the file's coordinates.
    pub fn to_file(&self, point: DVec3) -> DVec3 {
        self.turned(point * self.surface.scale)
    }

    /// The reverse of [`Self::to_file`].
    pub fn to_model(&self, point: DVec3) -> DVec3 {
        let upright = if self.up == Up::Z { DVec3::new(point.x, point.z, -point.y) } else { point };
        upright / self.surface.scale
    }

    /// Tells the user where a point lies, to the given precision. Both are in the file's coordinates.
    pub fn place_in_words(&self, place: DVec3, precision: f64) -> String {
        let decimals = decimals_for(precision * self.unit_factor);
        let [x, y, z] = (place * self.unit_factor).to_array();
        format!("near {x:.decimals$},{y:.decimals$},{z:.decimals$} in the exported mesh")
    }

    pub fn has_colors(&self) -> bool {
        !self.surface.mesh().colors.is_empty() || self.paint.is_some()
    }

    /// Whether a terrain is cut to the outline of its data. An uncut one is a rectangle of two base triangles.
    pub fn is_cut_out(&self) -> bool {
        self.surface.mesh().triangles.len() > 2
    }

    pub fn upward(&self) -> Vec3 {
        self.turned(DVec3::Y).as_vec3()
    }
}

pub(crate) enum Plan {
    /// Patches that are tessellated as the GPU would tessellate them. Each patch is a piece.
    Levels(Box<Patches>),
    /// An irregular mesh within `--max-error`, and the range of its faces that makes up each piece.
    WithinError(Tin, Vec<Range<usize>>),
    /// One of the other two, with edges collapsed until it fits `--max-triangles`.
    Decimated { mesh: Decimated, error: f64 },
}

impl Plan {
    pub fn new(job: &ExportJob) -> Result<Self> {
        let mut plan = Self::refined(job)?;
        if let Some(budget) = Budget::of(job, false)
            && !budget.holds(job, &plan)?
            && let Some(budget) = Budget::of(job, true)
        {
            let mesh = decimate(job, &plan, &budget)?;
            let error = plan.error(job).0 + mesh.distance;
            plan = Self::Decimated { mesh, error };
        }
        plan.warn_of_missed_error(job);
        Ok(plan)
    }

    /// Subdivides the base triangles as far as the description asks.
    fn refined(job: &ExportJob) -> Result<Self> {
        let surface = &job.surface;
        match &job.detail {
            &ExportDetail::WithinError { error, budget, .. } => {
                let mesh = Tin::new(surface, error, budget.map(|budget| budget as usize), job.monitor)?;
                let runs = runs::of(job, &mesh);
                Ok(Self::WithinError(mesh, runs))
            }
            ExportDetail::Levels(rule, viewpoint) => {
                let mut patches = Patches::choose(surface, rule, viewpoint)?;
                patches.list.sort_by_cached_key(|patch| surface.mesh().material_of(patch.triangle as usize));
                Ok(Self::Levels(Box::new(patches)))
            }
        }
    }

    fn warn_of_missed_error(&self, job: &ExportJob) {
        let ExportDetail::WithinError { error: asked, is_promised: true, .. } = job.detail else { return };
        let (reached, place) = match self {
            Self::Levels(_) => return,
            Self::WithinError(mesh, _) => (mesh.error, job.turned(mesh.worst_place)),
            Self::Decimated { mesh, error } => (*error, mesh.place),
        };
        if reached > asked * (1.0 + 1e-6) {
            let place = job.place_in_words(place, asked);
            job.monitor.warn(format_args!(
                "the error reached is {reached:.3e}, not {asked:.3e}; it is largest {place}"
            ));
        }
    }

    /// The number of pieces.
    pub fn len(&self) -> usize {
        match self {
            Self::Levels(patches) => patches.list.len(),
            Self::WithinError(_, runs) => runs.len(),
            Self::Decimated { mesh, .. } => mesh.pieces.len(),
        }
    }

    fn triangles_in(&self, piece: usize) -> u64 {
        match self {
            Self::Levels(patches) => triangle_count(patches.list[piece].levels, false),
            Self::WithinError(_, runs) => runs[piece].len() as u64,
            Self::Decimated { mesh, .. } => mesh.pieces[piece].triangles.len() as u64,
        }
    }

    pub fn triangles(&self) -> u64 {
        (0..self.len()).map(|piece| self.triangles_in(piece)).sum()
    }

    /// Splits the pieces into consecutive ranges of about `triangles` triangles each.
    pub fn batches(&self, triangles: u64) -> impl Iterator<Item = Range<usize>> {
        let from = move |start: usize| {
            let mut sum = 0;
            let count = (start..self.len()).take_while(|&piece| {
                // Count a few extra triangles for each piece, since even a tiny one has its own allocations.
                sum += self.triangles_in(piece) + 4;
                sum <= triangles
            });
            let batch = start..start + count.count();
            if batch.is_empty() { None } else { Some(batch) }
        };
        std::iter::successors(from(0), move |batch| from(batch.end))
    }

    pub fn pieces(&self, job: &ExportJob, batch: Range<usize>) -> Vec<Piece> {
        match self {
            Self::Levels(patches) => {
                let piece = |last: &mut _, patch| levels::piece(job, patches, patch, last);
                patches.list[batch].par_iter().with_min_len(4).map_init(|| None, piece).collect()
            }
            Self::WithinError(mesh, runs) => {
                runs[batch].par_iter().map(|run| runs::piece(job, mesh, run.clone())).collect()
            }
            Self::Decimated { mesh, .. } => mesh.pieces[batch].to_vec(),
        }
    }

    /// The largest error found, and whether every triangle was measured.
    pub fn error(&self, job: &ExportJob) -> (f64, bool) {
        match self {
            Self::WithinError(mesh, _) => (mesh.error, true),
            Self::Decimated { error, .. } => (*error, matches!(job.detail, ExportDetail::WithinError { .. })),
            Self::Levels(patches) => {
                let estimator = HausdorffEstimator::for_estimates(&job.surface, job.usual_error, job.monitor);
                (levels::sampled_error(&job.surface, &patches.list, &estimator), false)
            }
        }
    }
}
