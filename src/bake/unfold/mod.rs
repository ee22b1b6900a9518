//! Flattens a sculpt's overhangs, so that straight rays from the base reach all of it.
//!
//! The sculpt is simplified, and each region that the base cannot see is replaced by a membrane with the same triangles. A
//! ray that hits a membrane then names a point of the overhang. `regions` chooses them, and `membrane` lays one out.

mod membrane;
mod regions;

use glam::DVec3;
use rayon::prelude::*;

use super::model::{point_normals, simplified};
use super::numbering::PointNumbering;
use super::surface_mesh::SurfaceMesh;
use crate::Result;
use crate::math::{blend, doubled_area};
use crate::monitor::Monitor;
use crate::trace::{RayHit, RayTree, TriangleTree};

/// The most triangles that are unfolded, which bounds the time for any sculpt.
const TRIANGLES: usize = 80_000;
/// Regions grow and are laid out again this many times at most, or until under this share of the area is out of sight.
const ROUNDS: usize = 4;
const NEGLIGIBLE: f64 = 2e-4;

/// A mesh that knows the triangles at each point.
struct Connected {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    at_point: Vec<Vec<usize>>,
}

impl Connected {
    fn new(points: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        let mut at_point = vec![Vec::new(); points.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            triangle.iter().for_each(|&point| at_point[point as usize].push(index));
        }
        Self { points, triangles, at_point }
    }

    /// A triangle's corners, if the points were at `positions`.
    fn corners(&self, triangle: usize, positions: &[DVec3]) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| positions[point as usize])
    }

    fn area(&self, triangle: usize) -> f64 {
        doubled_area(self.corners(triangle, &self.points)).length() / 2.0
    }

    /// The triangles that share a point with one, some of them twice.
    fn neighbours(&self, triangle: usize) -> impl Iterator<Item = usize> {
        self.triangles[triangle].into_iter().flat_map(|point| self.at_point[point as usize].iter().copied())
    }

    fn rays(&self, positions: &[DVec3]) -> RayTree {
        let origin = self.points[0];
        let corners = |triangle| self.corners(triangle, positions).map(|corner| (corner - origin).as_vec3());
        TriangleTree::new((0..self.triangles.len()).map(corners).collect::<Vec<_>>()).for_rays(origin)
    }
}

pub(super) struct Unfolded {
    mesh: Connected,
    normals: Vec<DVec3>,
    /// The mesh with its overhangs flattened.
    pub rays: RayTree,
}

impl Unfolded {
    /// Returns `None` if the base sees all of the sculpt as it is.
    pub fn new(sculpt: &SurfaceMesh, base: &SurfaceMesh, monitor: &Monitor) -> Result<Option<Self>> {
        let mut numbering = PointNumbering::default();
        let mut number = |corner| numbering.number(corner, None);
        let triangles: Vec<_> =
            (0..sculpt.len()).map(|triangle| sculpt.corners(triangle).map(&mut number)).collect();
        let (points, triangles) = simplified(&numbering.points, &triangles, TRIANGLES);
        if triangles.is_empty() {
            return Ok(None);
        }
        let mesh = Connected::new(points, triangles);
        let total: f64 = (0..mesh.triangles.len()).map(|triangle| mesh.area(triangle)).sum();

        let mut positions = mesh.points.clone();
        let mut rays = mesh.rays(&positions);
        let mut is_flattened = vec![false; mesh.triangles.len()];
        for round in 0..ROUNDS {
            monitor.report("Unfolding", round as f64 / ROUNDS as f64)?;
            let is_hidden = regions::hidden(&mesh, &positions, &rays, base);
            let hidden: f64 =
                (0..is_hidden.len()).filter(|&index| is_hidden[index]).map(|index| mesh.area(index)).sum();
            if hidden <= NEGLIGIBLE * total {
                break;
            }
            regions::grow(&mesh, &mut is_flattened, &is_hidden, base);
            let regions = regions::parts(&mesh, |triangle| is_flattened[triangle]);
            let membranes: Vec<_> =
                regions.par_iter().map(|region| membrane::spanning(&mesh, region, monitor)).collect();
            membranes
                .into_iter()
                .flatten()
                .for_each(|(point, position)| positions[point as usize] = position);
            rays = mesh.rays(&positions);
        }
        let normals = point_normals(&mesh.points, &mesh.triangles);
        Ok(is_flattened.contains(&true).then_some(Self { mesh, normals, rays }))
    }

    /// Where a hit lies once the overhangs are restored, and the normal there.
    pub fn restored(&self, hit: &RayHit) -> (DVec3, DVec3) {
        let at = |values| blend(self.mesh.corners(hit.triangle as usize, values), hit.weights.into());
        // The weights are rounded, which would move a point that is far from the origin.
        let position = at(&self.mesh.points) / hit.weights.as_dvec3().element_sum();
        (position, at(&self.normals).normalize_or(hit.normal))
    }
}
