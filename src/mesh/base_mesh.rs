//! The base mesh: the undisplaced triangles, in the memory layout that the shaders read.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, DVec4, Vec2, Vec3, Vec4};

use super::{Curved, Layout, Margins};
use crate::asset::color::linear_from_rgba;
use crate::math::Ball;

/// Corners that differ in UV, normal or material are separate vertices. Vertices at the same point have the same
/// position, direction and density, bit for bit, which keeps the displaced mesh free of cracks.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub u: f32,
    /// The direction of displacement. It has unit length, except at a hard edge, where it is a longer mitre.
    pub direction: Vec3,
    /// 0 at a map's top row.
    pub v: f32,
    /// The unit normal for shading, which differs between the sides of a hard edge.
    pub normal: Vec3,
    /// UV units per unit of length.
    pub density: f32,
    /// The file's tangent, or else MikkTSpace's. The bitangent points up the map.
    pub tangent: Vec3,
    /// The material's index plus one, multiplied by the sign of the bitangent.
    pub signed_material: f32,
}

impl Vertex {
    pub fn uv(&self) -> Vec2 {
        Vec2::new(self.u, self.v)
    }

    pub fn material(&self) -> usize {
        self.signed_material.abs() as usize - 1
    }
}

pub(crate) const NO_SEAM: u32 = u32::MAX;

/// Corners run counter-clockwise as seen from outside. Edge `k` lies opposite corner `k`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Triangle {
    pub corners: [u32; 3],
    /// An index into [`BaseMesh::seams`] if any corner lies on a seam, otherwise [`NO_SEAM`].
    pub seam: u32,
}

/// Along a UV seam the two sides would sample different heights, and the surface would crack. So one side *owns* the
/// seam, and both use its UVs and material there. Entry `k` of a triangle names the owners of its corner `k` and its
/// edge `k`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Owners {
    /// The vertex whose UV every triangle at this corner uses, or [`NO_SEAM`] if the corner is not on a seam. Both ends
    /// of a seam edge count as being on a seam.
    pub corner: u32,
    /// The owning triangle's vertices at this triangle's corners `k + 1` and `k + 2`. Both are [`NO_SEAM`] if the edge
    /// is not a seam.
    pub edge: [u32; 2],
    pub padding: u32,
}

/// The owning triangle of each of a triangle's corners and edges. A curved base or a vector map gives slightly different
/// results in each triangle at a shared point, so all of them evaluate that point in its owning triangle. On a seam, that
/// is the side which [`Owners`] names.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OwningTriangles {
    /// For each corner: 3 × the owning triangle + its corner there.
    pub corners: [u32; 4],
    /// For each edge: 2 × (3 × the owning triangle + its edge there), plus 1 if that edge runs the other way.
    pub edges: [u32; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct BaseMesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    pub seams: Vec<[Owners; 3]>,
    /// The width of the strip along a seam in which a triangle's own heights blend into the owner's. It is a
    /// barycentric weight, of at most 0.5.
    pub seam_band: f32,
    /// The colour of each vertex, sRGB-encoded and with alpha. Empty if the model has no vertex colours.
    pub colors: Vec<[u8; 4]>,
    /// The label of each vertex, which tells touching bodies apart. Empty if none are needed. See [`Self::label_at`].
    pub labels: Vec<u32>,
    /// `None` if the mesh has no hard edges, seams or kept faces.
    pub margins: Option<Margins>,
    /// With subdivision, the smooth surface that the triangles approximate.
    pub curved: Option<Arc<Curved>>,
    /// An entry for each triangle. Empty if neighbours already agree bit for bit along their edges.
    pub owning_triangles: Vec<OwningTriangles>,
    /// The projection that made the UVs. `None` if they are the file's own.
    pub layout: Option<Layout>,
    /// The position of this mesh's origin in the file's coordinates. It is zero unless the model was too far from the
    /// origin for `f32`.
    pub offset: DVec3,
    pub bounds: Ball,
    pub has_uvs: bool,
    /// The mean length on the model that one UV unit spans.
    pub length_of_uv_unit: f64,
    /// Whether every UV lies in 0..1, so that maps need not repeat.
    pub uvs_fit_once: bool,
    /// Whether the surface encloses a volume and faces outward, so that its back is never seen from outside.
    pub is_solid: bool,
    /// The number of parts that share no edge.
    pub bodies: usize,
}

impl BaseMesh {
    /// A mesh without seams, centred on the origin.
    pub fn seamless(vertices: Vec<Vertex>, faces: Vec<[u32; 3]>, radius: f64) -> Self {
        Self {
            vertices,
            triangles: faces.into_iter().map(|corners| Triangle { corners, seam: NO_SEAM }).collect(),
            seams: Vec::new(),
            seam_band: 0.5,
            colors: Vec::new(),
            labels: Vec::new(),
            margins: None,
            curved: None,
            owning_triangles: Vec::new(),
            layout: None,
            offset: DVec3::ZERO,
            bounds: Ball { centre: DVec3::ZERO, radius },
            has_uvs: false,
            length_of_uv_unit: 2.0 * radius,
            uvs_fit_once: true,
            is_solid: false,
            bodies: 1,
        }
    }

    pub fn positions_of(&self, triangle: usize) -> [DVec3; 3] {
        self.vertices_of(triangle).map(|vertex| vertex.position.as_dvec3())
    }

    /// The linear vertex colour, with alpha, at some barycentric weights.
    pub fn color_at(&self, triangle: usize, weights: DVec3) -> Vec4 {
        if self.colors.is_empty() {
            return Vec4::ONE;
        }
        let colors =
            self.triangles[triangle].corners.map(|vertex| linear_from_rgba(self.colors[vertex as usize]));
        (0..3).map(|corner| colors[corner].as_dvec4() * weights[corner]).sum::<DVec4>().as_vec4()
    }

    pub fn has_vertex_alpha(&self) -> bool {
        self.colors.iter().any(|color| color[3] < u8::MAX)
    }

    pub fn material_of(&self, triangle: usize) -> usize {
        self.vertices[self.triangles[triangle].corners[0] as usize].material()
    }

    #[inline]
    pub fn vertices_of(&self, triangle: usize) -> [&Vertex; 3] {
        let [a, b, c] = self.triangles[triangle].corners;
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    /// Whether UVs come from the subdivision surface's own UV patches, and not from interpolating the vertices.
    pub fn has_uv_patches(&self) -> bool {
        self.layout.is_none() && self.curved.as_ref().is_some_and(|curved| curved.has_uv_patches)
    }

    /// Converts a point on a triangle's corner or edge to the same point in its owning triangle. An interior point is
    /// returned unchanged.
    pub fn in_owning_triangle(&self, triangle: usize, weights: DVec3) -> (usize, DVec3) {
        let Some(owning_triangles) = self.owning_triangles.get(triangle) else { return (triangle, weights) };
        if let Some(k) = (0..3).find(|&k| weights[k] == 1.0) {
            let corner = owning_triangles.corners[k] as usize;
            return (corner / 3, DVec3::AXES[corner % 3]);
        }
        (0..3)
            .find(|&k| weights[k] == 0.0)
            .map_or((triangle, weights), |k| self.in_owner_of_edge(triangle, k, weights))
    }

    /// Converts a point on edge `k` to the same point in that edge's owning triangle.
    pub fn in_owner_of_edge(&self, triangle: usize, k: usize, weights: DVec3) -> (usize, DVec3) {
        let code = self.owning_triangles[triangle].edges[k] as usize;
        let edge = code / 2;
        let steps = if code.is_multiple_of(2) { [1, 2] } else { [2, 1] };
        let [first, second] = steps.map(|step| DVec3::AXES[(edge + step) % 3]);
        (edge / 3, first * weights[(k + 1) % 3] + second * weights[(k + 2) % 3])
    }

    pub fn owners_of(&self, triangle: usize) -> Option<&[Owners; 3]> {
        self.seams.get(self.triangles[triangle].seam as usize)
    }
}
