//! A mesh that stays within an error of the true surface: triangles are halved only where they are too far from it.

mod gauge;
mod lattice;
mod topology;

use glam::DVec3;
use rayon::prelude::*;

use crate::monitor::Monitor;
use crate::refine::patches::Patch;
use crate::surface::Surface;
use crate::{Error, Result};
pub(crate) use gauge::Gauge;
use topology::Topology;

/// About 2 GiB of working memory.
const MAX_TRIANGLES: usize = 20_000_000;

/// Edges shorter than this many radii would be a few steps of an `f32`.
const SHORTEST_EDGE: f64 = 1e-5;

/// With a budget, the error falls by this factor from stage to stage, so that it is even wherever the budget ends.
const STAGE: f64 = 0.7;

pub(crate) struct Bisection {
    mesh: Topology,
    /// The largest distance from the true surface that was found.
    pub error: f64,
}

impl Bisection {
    /// `error` is in world space.
    pub fn new(surface: &Surface, error: f64, budget: Option<usize>, monitor: &Monitor) -> Result<Self> {
        let (mut mesh, size) = (Topology::new(surface), surface.in_world(surface.bounds()).radius);
        if error < 1e-6 * size {
            return Err(Error::Limit(format!(
                "an error of {error} is finer than 32-bit coordinates at this size; use {:.1e} or more",
                1.1e-6 * size
            )));
        }
        let most = budget.unwrap_or(usize::MAX).min(MAX_TRIANGLES);
        let mut allowed = if budget.is_some() { size.max(error) } else { error };
        let (mut is_full, mut last_enough) = (false, allowed);
        loop {
            let enough = if is_full { f64::INFINITY } else { allowed };
            measure(
                &mut mesh,
                &Gauge::new(surface, allowed, monitor),
                enough,
                std::mem::replace(&mut last_enough, enough) != enough,
            )?;
            let error_of = |face: usize| mesh.faces[face].error.map_or(0.0, |(error, _)| f64::from(error));
            let faces = 0..mesh.faces.len();
            let can_split =
                |&face: &usize| mesh.longest_edge(face) > SHORTEST_EDGE * surface.mesh().bounds.radius;
            let mut too_far: Vec<usize> =
                faces.clone().filter(|&face| error_of(face) > allowed).filter(can_split).collect();
            if is_full || (too_far.is_empty() && allowed == error) {
                let error = mesh
                    .faces
                    .iter()
                    .filter_map(|face| face.error)
                    .map(|(error, _)| error)
                    .fold(0.0, f32::max)
                    .into();
                mesh.faces.sort_by_key(|face| surface.mesh().material_of(face.triangle as usize));
                return Ok(Self { mesh, error });
            }
            // On a smooth surface, halving a triangle halves its error.
            let expected = faces
                .map(|face| (error_of(face) / error).max(1.0))
                .sum::<f64>()
                .min(budget.map_or(f64::MAX, |budget| budget as f64));
            if mesh.faces.len() > 20_000 && expected > MAX_TRIANGLES as f64 {
                return Err(too_many(expected));
            }
            monitor.report("Refining", mesh.faces.len() as f64 / expected)?;
            too_far.sort_by(|&a, &b| error_of(b).total_cmp(&error_of(a)));
            if too_far.is_empty() {
                allowed = (allowed * STAGE).max(error);
            }
            for face in too_far {
                monitor.check()?;
                // A neighbour's split may have halved it already.
                while !is_full && mesh.faces[face].error.is_some() {
                    is_full = !mesh.split(&surface.base, face, most);
                }
            }
            if is_full && budget.is_none() {
                return Err(too_many(expected.max(most as f64)));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.mesh.faces.len()
    }

    /// One triangle. Those of a material are consecutive.
    pub fn patch(&self, index: usize) -> Patch {
        self.mesh.patch(&self.mesh.faces[index])
    }
}

fn too_many(expected: f64) -> Error {
    Error::Limit(format!(
        "that error needs about {:.0} million triangles and the limit is {}; use a larger --max-error, or --max-triangles",
        expected / 1e6,
        MAX_TRIANGLES / 1_000_000
    ))
}

/// Finds out for every face whether it is further than `enough` from the surface, which may have changed since last time.
fn measure(mesh: &mut Topology, gauge: &Gauge, enough: f64, has_changed: bool) -> Result<()> {
    let is_open = |index: &usize| {
        mesh.faces[*index]
            .error
            .is_none_or(|(error, is_largest)| has_changed && !is_largest && f64::from(error) <= enough)
    };
    let open = (0..mesh.faces.len()).into_par_iter().filter(is_open);
    let measured: Vec<_> = open
        .map(|index| Ok((index, gauge.measure(&mesh.patch(&mesh.faces[index]), DVec3::AXES, enough)?)))
        .collect::<Result<_>>()?;
    for (index, (error, is_largest)) in measured {
        mesh.faces[index].error = Some(((error as f32).next_up(), is_largest));
    }
    Ok(())
}
