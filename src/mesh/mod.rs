//! Loose triangles to a base mesh that stays closed when it is displaced.

mod base_mesh;

mod edges;
mod points;
mod tangents;
mod vertices;

use glam::{DVec3, Vec2, Vec3};

use crate::math::doubled_area;
pub(crate) use base_mesh::{BaseMesh, NO_SEAM, Owners, Triangle, Vertex};
pub(crate) use edges::EdgeCounts;
use points::Points;

/// What a file says of a face's corner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SoupCorner {
    pub position: DVec3,
    /// v is 0 at a map's top row.
    pub uv: Option<Vec2>,
    /// Of unit length.
    pub normal: Option<Vec3>,
}

/// The smoothing group whose faces each keep their own normal.
pub(crate) const FLAT: u32 = 0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SoupFace {
    pub corners: [u32; 3],
    pub material: u32,
    /// Where normals are missing, faces of one group share them.
    pub smoothing_group: u32,
}

/// Triangles that know nothing of their neighbours. Every position that a face uses is finite.
#[derive(Debug, Default)]
pub(crate) struct Soup {
    pub corners: Vec<SoupCorner>,
    pub faces: Vec<SoupFace>,
}

/// A soup whose triangles have been joined, and what that found out.
#[derive(Debug)]
pub(crate) struct Welded {
    pub base: BaseMesh,
    /// The soup's material for each one that the vertices count.
    pub materials: Vec<u32>,
    pub points: usize,
    pub edges: EdgeCounts,
    pub area: f64,
    pub size: DVec3,
    pub has_normals: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("none of its faces has three distinct, finite corners")]
    Empty,
    #[error("the model is {0:e} units across, and must be between 1e-12 and 1e12; scale it before export")]
    Size(f64),
}

impl Soup {
    /// Faces with two corners at one point are left out: their neighbours already meet.
    pub fn weld(mut self) -> Result<Welded, Unusable> {
        let points = Points::weld(&mut self)?;
        let materials = self.renumber_materials();
        let has_normals = self.used_corners().any(|corner| corner.normal.is_some());
        // Some exporters give every corner one dummy UV.
        let first_uv = self.used_corners().find_map(|corner| corner.uv);
        let has_uvs = self.used_corners().any(|corner| corner.uv.is_some() && corner.uv != first_uv);

        let (vertices, corners) = vertices::build(&self, &points, has_uvs);
        drop(self);
        let mut base = BaseMesh {
            uvs_fit_once: vertices.iter().all(|vertex| (vertex.uv() - 0.5).abs().max_element() <= 0.5001),
            vertices,
            triangles: corners.into_iter().map(|corners| Triangle { corners, seam: NO_SEAM }).collect(),
            seams: Vec::new(),
            seam_band: 0.5,
            offset: points.offset,
            bounds: points.bounds,
            has_uvs,
            is_solid: false,
        };
        let edges = edges::connect(&mut base, &points);
        let area =
            (0..base.triangles.len()).map(|face| doubled_area(points.of_face(face)).length() / 2.0).sum();
        Ok(Welded { base, materials, points: points.count(), edges, area, size: points.size, has_normals })
    }

    fn used_corners(&self) -> impl Iterator<Item = &SoupCorner> {
        self.faces.iter().flat_map(|face| face.corners).map(|index| &self.corners[index as usize])
    }

    /// Counts materials in order of first use, and returns their old numbers.
    fn renumber_materials(&mut self) -> Vec<u32> {
        let highest = self.faces.iter().map(|face| face.material as usize).max().unwrap_or(0);
        let (mut numbers, mut used) = (vec![None; highest + 1], Vec::new());
        for face in &mut self.faces {
            face.material = *numbers[face.material as usize].get_or_insert_with(|| {
                used.push(face.material);
                used.len() as u32 - 1
            });
        }
        used
    }
}
