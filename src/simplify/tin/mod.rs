//! A triangulated irregular network: a mesh that stays within an error of the true surface, with few triangles.
//!
//! The mesh grows from the base triangles by greedy insertion (Garland and Heckbert 1995), in rounds. Each face that
//! is over the error, and worse than its neighbours, gets a vertex at its worst place, and flips keep the faces well
//! shaped. Edge collapses then thin the mesh: they take out the vertices that later ones made needless, which leaves long
//! edges along ridges and walls. All threads measure the mesh, but only one edits it, in a fixed order, so the number
//! of threads does not change the result.
//!
//! Under a black-and-white map, `seed` first lays edges along the map's walls, and `walls` keeps them there.

mod collapse;
mod flip;
mod insert;
mod order;
mod planar;
mod seed;
mod tears;
mod topology;
mod unfold;
mod walls;

use glam::DVec3;
use rayon::prelude::*;

use super::hausdorff::{ErrorSearch, FoundError, HausdorffEstimator, SearchBuffers};
use crate::monitor::Monitor;
use crate::surface::Surface;
use crate::{Error, Result};
use tears::Tears;
use topology::{FaceState, Star, TinMesh};
pub(crate) use topology::{TinFace, TinVertex};

/// The most triangles in a mesh. They take about 2 GiB of working memory.
const MAX_TRIANGLES: usize = 20_000_000;
/// The forecast of the final count is trusted to refuse an export only once the mesh has this many faces.
const FACES_FOR_FORECAST: usize = 20_000;

/// 32-bit coordinates cannot hold an error that is under this share of the model's radius.
const FINEST_ERROR: f64 = 1e-6;

/// With a budget, the mesh is refined in stages, and the limit on its error falls by this factor from each to the next.
/// The error is then about the same everywhere when the budget runs out.
const STAGE: f64 = 0.7;

/// A face is not split while a neighbour's error is over this many times its own. Splitting the neighbour may mend both.
const WORSE: f32 = 1.05;

/// Quick sampling misses some of the error, so it is held to this share of the limit.
const QUICK_SHARE: f64 = 0.95;

/// The most rounds of mending folds. Each about halves the folded slivers that are left.
const UNFOLDINGS: usize = 6;

/// When the largest error is sought, the limit is set this many times as high as the largest known so far.
const LIMIT_GROWTH: f64 = 1.01;

/// How thoroughly faces are measured.
#[derive(Clone, Copy, PartialEq)]
enum Rigour {
    /// A few samples, which find most faces that are far over the limit.
    Quick,
    /// A full search.
    Proof,
}

pub(crate) struct Tin {
    pub points: Vec<TinVertex>,
    /// The faces of each material are consecutive, and neighbours on the surface are mostly near each other in the list.
    pub faces: Vec<TinFace>,
    /// The largest distance from the true surface that was found.
    pub error: f64,
    /// The point of the surface that has that error, in world space.
    pub worst_place: DVec3,
}

/// A mesh while it is being refined.
struct Growth<'a> {
    mesh: TinMesh<'a>,
    /// The faces that were over the limit when they were last measured.
    over: Vec<usize>,
    /// The error that the finished mesh may have.
    error: f64,
    /// The most triangles that the user allows.
    budget: Option<usize>,
    tears: Tears,
    monitor: &'a Monitor,
}

impl Tin {
    /// A mesh within `error`, which is a length in world space, or as near to it as a budget of triangles allows.
    pub fn new(surface: &Surface, error: f64, budget: Option<usize>, monitor: &Monitor) -> Result<Self> {
        let size = surface.in_world(surface.bounds()).radius;
        if error < FINEST_ERROR * size {
            return Err(Error::Limit(format!(
                "an error of {error} is finer than 32-bit coordinates at this size; use {:.1e} or more",
                1.1 * FINEST_ERROR * size
            )));
        }
        let mut growth = Growth {
            mesh: TinMesh::new(surface),
            over: Vec::new(),
            error,
            budget,
            tears: Tears::default(),
            monitor,
        };
        if budget.is_none() {
            growth.mesh.cut_along_breaklines(error);
        }
        let mut limit = if budget.is_some() { size.max(error) } else { error };
        let estimator = loop {
            let estimator = HausdorffEstimator::new(surface, limit, monitor);
            // Thinning replaces most faces, and searches those that it makes. So the first growth only samples quickly.
            if budget.is_none() {
                growth.refine(&estimator, QUICK_SHARE * limit, Rigour::Quick)?;
                collapse::thin(&mut growth.mesh, &estimator, error, monitor)?;
                growth.mark_all_unmeasured(|state| !matches!(state, FaceState::Within { .. }));
            }
            if !growth.refine(&estimator, limit, Rigour::Proof)? {
                break estimator;
            }
            if limit == error {
                growth.finish(&estimator)?;
                break estimator;
            }
            limit = (limit * STAGE).max(error);
            growth.mark_all_unmeasured(|_| true);
        };
        let error = growth.largest_error(&estimator)?;
        growth.mesh.sort();
        let worst_place = growth.mesh.worst_place();
        Ok(Self { error, worst_place, faces: growth.mesh.faces, points: growth.mesh.points })
    }

    /// The face across the side opposite a corner, if there is just one and it runs the other way.
    pub fn twin(&self, face: usize, corner: usize) -> Option<usize> {
        let own = &self.faces[face];
        let side = own.next[corner] as usize;
        let other = &self.faces[side / 3];
        let is_twin = other.next[side % 3] as usize == 3 * face + corner
            && other.points[(side + 1) % 3] == own.points[(corner + 2) % 3];
        is_twin.then_some(side / 3)
    }
}

impl Growth<'_> {
    /// Brings every face within a limit. Returns `false` if the budget ends first.
    fn refine(&mut self, estimator: &HausdorffEstimator, limit: f64, rigour: Rigour) -> Result<bool> {
        let most = self.budget.unwrap_or(usize::MAX).min(MAX_TRIANGLES);
        loop {
            self.measure(estimator, limit, rigour)?;
            let Self { mesh, over, tears, .. } = self;
            if over.is_empty() {
                return Ok(true);
            }
            // This forecasts the faces still to come. On a smooth surface, twice the triangles have half the error, and
            // placing them well halves their number.
            let wanted: f64 =
                over.iter().map(|&face| 0.5 * f64::from(mesh.faces[face].error) / self.error).sum();
            let expected =
                (mesh.faces.len() as f64 + wanted).min(self.budget.map_or(f64::MAX, |budget| budget as f64));
            if mesh.faces.len() > FACES_FOR_FORECAST && expected > MAX_TRIANGLES as f64 {
                return Err(too_many(expected));
            }
            self.monitor.report("Refining", mesh.faces.len() as f64 / expected)?;
            if self.budget.is_some() {
                over.sort_by(|&a, &b| mesh.faces[b].error.total_cmp(&mesh.faces[a].error));
            }
            let mut is_full = false;
            let mut facing = Vec::new();
            for &index in over.iter() {
                let face = &mesh.faces[index];
                let waits = |corner| {
                    let other = &mesh.faces[face.neighbour(corner)];
                    other.state == FaceState::Unmeasured
                        || (other.state == FaceState::Over && other.error > WORSE * face.error)
                };
                if face.state != FaceState::Over || (0..3).any(waits) {
                    continue;
                }
                // A split adds two faces, or one for each face along a base edge where more than two meet.
                let on_base = (0..3).filter(|&corner| face.is_on_base_edge(corner));
                let added = on_base.map(|corner| mesh.ring(3 * index + corner).count()).fold(2, usize::max);
                is_full = mesh.faces.len() + added > most;
                if is_full {
                    break;
                }
                if mesh.mend_wall(index, &mut facing) {
                    continue;
                }
                if !tears.allow_split(&mesh.faces[index], mesh.surface, estimator)
                    || !mesh.insert(index, &mut facing)
                {
                    mesh.faces[index].state = FaceState::Stuck;
                }
            }
            if is_full {
                return if self.budget.is_some() {
                    self.measure(estimator, limit, rigour).map(|()| false)
                } else {
                    Err(too_many(expected.max(most as f64)))
                };
            }
        }
    }

    /// Finds out which of the changed faces are over a limit. A proof also covers the neighbours whose errors depend on them.
    fn measure(&mut self, estimator: &HausdorffEstimator, limit: f64, rigour: Rigour) -> Result<()> {
        let mesh = &mut self.mesh;
        let monitor = self.monitor;
        let mut star = Star::new();
        let changed = mesh.unmeasured.len();
        for index in (0..changed).filter(|_| rigour == Rigour::Proof) {
            let face = mesh.unmeasured[index];
            mesh.dependent_on(face, &mut star).into_iter().for_each(|other| mesh.mark_unmeasured(other));
            for side in 3 * face..3 * face + 3 {
                let mut other = mesh.next(side);
                while other != side {
                    if mesh.faces[other / 3].state == (FaceState::Within { uses_neighbours: true }) {
                        mesh.mark_unmeasured(other / 3);
                    }
                    other = mesh.next(other);
                }
            }
        }
        mesh.unmeasured[..changed].sort_unstable();
        self.over.retain(|&face| mesh.faces[face].state == FaceState::Over);
        let finding = |buffers: &mut SearchBuffers, (number, &index): (usize, &usize)| {
            monitor.check()?;
            let face = &mesh.faces[index];
            let wall = mesh.near_wall(face, |point| {
                let mut star = Star::new();
                mesh.gather_star(index, point, &mut star);
                star.into_iter().map(|(other, _)| mesh.faces[other].points).collect()
            });
            let facet = mesh.facet(face, |corner| mesh.apex(3 * index + corner), wall);
            let mut search = ErrorSearch::new(estimator, &facet, limit);
            search.sample_quickly(buffers);
            let mut known = 0.0;
            if number >= changed {
                known = face.error.into();
                search.prove_again(buffers)?;
            } else if rigour == Rigour::Proof {
                search.prove(buffers)?;
            }
            let at = if search.is_over() { insert::target(face, &mut search, buffers) } else { DVec3::X };
            let found = search.found();
            Ok(FoundError { at, error: found.error.max(known), ..found })
        };
        let findings: Vec<Result<FoundError>> =
            mesh.unmeasured.par_iter().enumerate().map_init(SearchBuffers::default, finding).collect();
        for (index, finding) in mesh.unmeasured.drain(..).zip(findings) {
            let FoundError { error, at, is_over, uses_neighbours } = finding?;
            let face = &mut mesh.faces[index];
            face.error = error as f32;
            face.worst = at.as_vec3();
            face.state = match rigour {
                _ if is_over => FaceState::Over,
                Rigour::Quick => FaceState::Likely,
                Rigour::Proof => FaceState::Within { uses_neighbours },
            };
            self.over.extend(is_over.then_some(index));
        }
        Ok(())
    }

    /// Thins a mesh that is within its error, and mends its folds.
    fn finish(&mut self, estimator: &HausdorffEstimator) -> Result<()> {
        collapse::thin(&mut self.mesh, estimator, self.error, self.monitor)?;
        for _ in 0..UNFOLDINGS {
            // A round adds far fewer faces than the mesh has, so with half of the budget left it is sure to fit.
            let has_room = self.budget.is_none_or(|budget| 2 * self.mesh.faces.len() < budget);
            if !has_room || !self.mesh.unfold() || !self.refine(estimator, self.error, Rigour::Proof)? {
                break;
            }
            collapse::thin(&mut self.mesh, estimator, self.error, self.monitor)?;
        }
        Ok(())
    }

    fn mark_all_unmeasured(&mut self, is_chosen: impl Fn(FaceState) -> bool) {
        for face in 0..self.mesh.faces.len() {
            if is_chosen(self.mesh.faces[face].state) {
                self.mesh.mark_unmeasured(face);
            }
        }
    }

    /// The largest error of any face. A search ends at the first error that is over its limit, so the faces that are over
    /// are searched again with ever higher limits, until none has a larger error.
    fn largest_error(&mut self, estimator: &HausdorffEstimator) -> Result<f64> {
        loop {
            let largest = f64::from(self.mesh.faces.iter().map(|face| face.error).fold(0.0, f32::max));
            let faces = self.mesh.faces.iter();
            if !faces
                .filter(|face| matches!(face.state, FaceState::Over | FaceState::Stuck))
                .any(|face| f64::from(face.error) > self.error)
            {
                return Ok(largest);
            }
            self.mark_all_unmeasured(|state| matches!(state, FaceState::Over | FaceState::Stuck));
            self.measure(estimator, LIMIT_GROWTH * largest, Rigour::Proof)?;
            if self.over.iter().all(|&face| f64::from(self.mesh.faces[face].error) <= LIMIT_GROWTH * largest)
            {
                return Ok(LIMIT_GROWTH * largest);
            }
        }
    }
}

fn too_many(expected: f64) -> Error {
    Error::Limit(format!(
        "that error needs about {:.0} million triangles and the limit is {}; use a larger --max-error, or --max-triangles",
        expected / 1e6,
        MAX_TRIANGLES / 1_000_000
    ))
}
