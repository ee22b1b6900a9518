//! A piece: a small part of the exported mesh, in the file's coordinates. Pieces are built in parallel, and welded by
//! the writer.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::filaments::Painting;
use super::walls::ThinnestWalls;
use super::{ExportJob, attributes, lost_layers};
use crate::math::doubled_area;
use crate::mesh::{PlaceLabel, tile_origin};
use crate::surface::{BaseSurface, SurfacePoint};

/// A triangle is folded if the cosine between its normal and the direction of displacement is below this. It is slightly
/// negative, so that a vertical wall does not count.
const FOLDED_COSINE: f64 = -0.05;
/// About the most folds of one piece whose places are kept.
const MARKED_FOLDS: usize = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct ExportVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The texture coordinates, with v = 0 at a map's top row.
    pub uv: Vec2,
    /// The direction of increasing u, with the sign of the bitangent (which points up the map) in w. Zero if the format
    /// stores no tangents.
    pub tangent: Vec4,
    /// sRGB-encoded.
    pub color: [u8; 3],
    pub alpha: u8,
}

/// What the welder needs to know about a vertex that other pieces may share.
#[derive(Clone, Copy)]
pub(super) struct RimVertex {
    /// The base surface's normal, which tells the two sides of a hard edge apart.
    pub facing: Vec3,
    /// Tells apart the vertices of bodies that touch.
    pub label: PlaceLabel,
    /// Whether the vertex is in the interior of a patch's edge, so that only one other piece shares it.
    pub is_within_edge: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Piece {
    pub vertices: Vec<ExportVertex>,
    pub triangles: Vec<[u32; 3]>,
    pub material: usize,
    /// Describes the first `rim.len()` vertices, which are the only ones that other pieces may share.
    pub(super) rim: Vec<RimVertex>,
    /// The piece's boundary: the triangle sides that have no neighbour within it.
    pub(super) outline: Vec<[u32; 2]>,
    /// The number of triangles that the displacement has flipped.
    pub(super) folded: u64,
    /// A corner of some of those.
    pub(super) folded_at: Vec<Vec3>,
    /// The triangles that have more than one filament, by their numbers.
    pub(super) divided: BTreeMap<usize, Painting>,
    pub(super) walls: ThinnestWalls,
    /// The index of each triangle's filament. It is empty if all have the first.
    pub(super) filaments: Vec<u8>,
    /// Whether the displacement moved any vertex.
    pub(super) is_displaced: bool,
    /// A bit for each layer that shows in it.
    pub(super) shown_layers: u8,
}

impl ExportVertex {
    pub(super) fn at(position: DVec3) -> Self {
        // Adding zero makes −0 equal to 0.
        Self { position: position.as_vec3() + 0.0, color: [u8::MAX; 3], alpha: u8::MAX, ..Self::default() }
    }

    /// Adds the normal, UV, tangent and colour of a surface point. `middle` is the centre of its patch or face, with
    /// which the UV is kept continuous. `spacing` is the distance to the neighbouring vertices.
    pub(super) fn with_attributes(
        self,
        job: &ExportJob,
        surface_point: &SurfacePoint,
        middle: &SurfacePoint,
        spacing: f64,
    ) -> Self {
        let surface = &job.surface;
        let material = &job.materials.list[surface.mesh().material_of(surface_point.triangle)];
        let normal = attributes::normal(job, surface_point, spacing).as_vec3();
        let [red, green, blue, alpha] = attributes::color(job, surface_point);
        Self {
            normal,
            uv: attributes::uv(surface, surface_point, middle).as_vec2()
                + (material.tile.map_or(Vec2::ZERO, tile_origin) + 0.0),
            tangent: if job.has_tangents {
                attributes::tangent(job, surface_point, middle, normal.into())
            } else {
                Vec4::ZERO
            },
            color: [red, green, blue],
            alpha,
            ..self
        }
    }
}

impl RimVertex {
    pub fn of(job: &ExportJob, surface_point: &SurfacePoint, is_within_edge: bool) -> Self {
        let label = job.surface.mesh().label_at(surface_point.triangle, surface_point.weights);
        Self { facing: job.surface.base.normal(surface_point).as_vec3() + 0.0, label, is_within_edge }
    }

    /// A rim vertex with the given normal, for the walls or the base of a solid.
    pub fn facing(normal: Vec3) -> Self {
        Self { facing: normal + 0.0, label: PlaceLabel::default(), is_within_edge: false }
    }
}

/// The outline of a piece whose first `count` vertices form its boundary, in order.
pub(super) fn closed_outline(count: usize) -> Vec<[u32; 2]> {
    (0..count as u32).map(|index| [index, (index + 1) % count as u32]).collect()
}

impl Piece {
    #[inline]
    pub fn corners(&self, &[a, b, c]: &[u32; 3]) -> [Vec3; 3] {
        [
            self.vertices[a as usize].position,
            self.vertices[b as usize].position,
            self.vertices[c as usize].position,
        ]
    }

    pub(super) fn filament_of(&self, triangle: usize) -> u8 {
        self.filaments.get(triangle).copied().unwrap_or(0)
    }

    /// Drops the triangles whose corners have merged in `f32`, which leaves no hole, counts the flipped ones, and gives the
    /// rest their filaments. `surface_points` has an entry for each vertex, and `middle_of` gives a triangle's middle.
    pub(super) fn checked(
        mut self,
        job: &ExportJob,
        surface_points: &[SurfacePoint],
        middle_of: impl Fn(usize) -> SurfacePoint,
    ) -> Self {
        let surface = &job.surface;
        let mut triangles = std::mem::take(&mut self.triangles);
        let has_area =
            |triangle: &[u32; 3]| matches!(self.corners(triangle), [a, b, c] if a != b && b != c && c != a);
        let kept = (0..triangles.len()).filter(|&triangle| has_area(&triangles[triangle]));
        let filaments =
            job.filaments.map(|all| kept.map(|triangle| all.at(job, &middle_of(triangle))).collect());
        triangles.retain(has_area);
        self.filaments = filaments.unwrap_or_default();
        if let Some(all) = job.filaments {
            let painting = |triangle: &[u32; 3]| {
                let corners = triangle.map(|index| surface_points[index as usize]);
                all.divided(job, corners, self.corners(triangle).map(DVec3::from))
            };
            self.divided = triangles
                .iter()
                .enumerate()
                .filter_map(|(number, triangle)| Some((number, painting(triangle)?)))
                .collect();
        }
        let has_moved = |(surface_point, vertex): (&SurfacePoint, &ExportVertex)| {
            vertex.position != job.to_file(surface_point.position).as_vec3()
        };
        self.is_displaced = surface_points.iter().zip(&self.vertices).any(has_moved);
        self.shown_layers = lost_layers::shown_at(&surface.displacement, surface_points);
        // Only height fields are tested, since a vector map makes overhangs on purpose.
        if !surface.displacement.is_zero() && surface.displacement.is_height_field() && !surface.is_graph() {
            let heading =
                |surface_point| job.to_file(surface.displacement.heading(surface_point).normalize_or_zero());
            let headings: Vec<DVec3> = surface_points.iter().map(heading).collect();
            let is_folded = |triangle: &&[u32; 3]| {
                let [a, b, c] = self.corners(triangle).map(DVec3::from);
                let outward = triangle.iter().map(|&index| headings[index as usize]).sum::<DVec3>();
                let facing = (b - a).cross(c - a);
                let lengths = outward.length_squared();
                let is_past_centre = surface.base.is_past_centre(a, outward);
                // Where a kept face meets a wall, its corners take the wall's direction, which may point behind the
                // face. So a triangle that still faces the way it did on the base never counts as folded.
                let is_as_on_base = || {
                    let on_base = doubled_area(
                        triangle.map(|index| job.to_file(surface_points[index as usize].position)),
                    );
                    on_base.dot(outward) <= 0.0 && on_base.dot(facing) > 0.0
                };
                let looks_back =
                    facing.dot(outward) < FOLDED_COSINE * (facing.length_squared() * lengths).sqrt();
                is_past_centre || (looks_back && !is_as_on_base())
            };
            let folded: Vec<_> = triangles.iter().filter(is_folded).collect();
            self.folded_at = folded
                .iter()
                .step_by(folded.len() / MARKED_FOLDS + 1)
                .map(|triangle| self.corners(triangle)[0])
                .collect();
            self.folded = folded.len() as u64;
        }
        Self { triangles, ..self }
    }

    /// A piece that is a single flat, convex polygon.
    pub(super) fn flat(corners: &[Vec3], normal: Vec3) -> Self {
        let tangent = normal.any_orthonormal_vector().extend(1.0);
        let vertex = |&position: &Vec3| ExportVertex { normal, tangent, ..ExportVertex::at(position.into()) };
        Self {
            vertices: corners.iter().map(vertex).collect(),
            triangles: (2..corners.len() as u32).map(|last| [0, last - 1, last]).collect(),
            rim: vec![RimVertex::facing(normal); corners.len()],
            outline: closed_outline(corners.len()),
            ..Self::default()
        }
    }
}
