//! One patch of the mesh, in the file's coordinates.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{ExportJob, Plan, attributes};
use crate::mesh::tile_origin;
use crate::refine::patches::{Patch, Pattern};
use crate::surface::{BaseSurface, Site};

#[derive(Clone, Copy, Default)]
pub(crate) struct ExportVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// With v = 0 at a map's top row.
    pub uv: Vec2,
    /// Along u, with the sign of the bitangent that points up the map. It is zero where the format has none.
    pub tangent: Vec4,
    /// sRGB-encoded.
    pub color: [u8; 3],
}

/// A vertex that other pieces may share.
#[derive(Clone, Copy)]
pub(super) struct RimVertex {
    /// Tells the two sides of a hard edge apart.
    pub facing: Vec3,
    /// Whether just one other piece has it.
    pub is_within_edge: bool,
}

pub(crate) struct Piece {
    pub vertices: Vec<ExportVertex>,
    pub triangles: Vec<[u32; 3]>,
    pub material: usize,
    /// The first vertices, in order round the piece.
    pub(super) rim: Vec<RimVertex>,
    pub(super) folded: u64,
    pub(super) is_displaced: bool,
}

impl Piece {
    pub(super) fn of_patch(job: &ExportJob, plan: &Plan, patch: &Patch) -> Self {
        let (surface, Pattern { places, mut triangles }) = (&job.surface, Pattern::of(patch));
        let sites: Vec<Site> = places.iter().map(|&place| patch.site(surface, place)).collect();
        let middle = patch.site(surface, DVec3::splat(1.0 / 3.0));
        // Normals show what the triangles can, and leave the rest to a normal map.
        let spacing = patch.positions[0].distance(patch.positions[1]) / f64::from(patch.levels[2].ceil());
        let material = surface.mesh().material_of(middle.triangle);
        let tile = job.materials.list[material].tile.map_or(Vec2::ZERO, tile_origin) + 0.0;
        let vertex = |site: &Site| {
            // Adding zero makes −0 equal to 0.
            let position = job.to_file(surface.point(site, plan.footprint(site))).as_vec3() + 0.0;
            if !job.has_attributes {
                return ExportVertex { position, ..ExportVertex::default() };
            }
            let normal =
                job.turned(surface.normal(site, 0.25 * spacing) / surface.scale).normalize().as_vec3();
            ExportVertex {
                position,
                normal,
                uv: attributes::uv(surface, site, &middle).as_vec2() + tile,
                tangent: if job.has_tangents {
                    attributes::tangent(job, site, &middle, normal.into())
                } else {
                    Vec4::ZERO
                },
                color: attributes::color(surface.mesh(), site),
            }
        };
        let vertices: Vec<ExportVertex> = sites.iter().map(vertex).collect();

        let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize].position);
        // Without a triangle whose corners have merged, its neighbours still meet.
        triangles.retain(|triangle| matches!(corners(triangle), [a, b, c] if a != b && b != c && c != a));
        let is_folded = |triangle: &&[u32; 3]| {
            let [a, b, c] = corners(triangle).map(|corner| corner.as_dvec3());
            let direction = triangle
                .iter()
                .map(|&index| surface.displacement.heading(&sites[index as usize]).normalize_or_zero())
                .sum::<DVec3>();
            let outward = job.to_file(direction).normalize_or_zero();
            let is_past_centre = surface.base.traits().is_unit_sphere && a.dot(outward) < 0.0;
            is_past_centre || (b - a).cross(c - a).normalize_or_zero().dot(outward) < -0.05
        };
        let on_rim = places.iter().zip(&sites).take_while(|(place, _)| place.min_element() == 0.0);
        let rim_vertex = |(place, site): (&DVec3, _)| RimVertex {
            facing: surface.base.normal(site).as_vec3() + 0.0,
            is_within_edge: place.max_element() < 1.0,
        };
        Self {
            rim: on_rim.map(rim_vertex).collect(),
            // An overhang is no fold.
            folded: if surface.displacement.is_zero() || !surface.displacement.is_height_field() {
                0
            } else {
                triangles.iter().filter(is_folded).count() as u64
            },
            is_displaced: sites
                .iter()
                .zip(&vertices)
                .any(|(site, vertex)| vertex.position != job.to_file(site.position).as_vec3()),
            material,
            vertices,
            triangles,
        }
    }

    /// A flat convex polygon.
    pub(super) fn flat(corners: &[Vec3], normal: Vec3) -> Self {
        let tangent = normal.any_orthonormal_vector().extend(1.0);
        Self {
            vertices: corners
                .iter()
                .map(|&position| ExportVertex {
                    position: position + 0.0,
                    normal,
                    tangent,
                    ..ExportVertex::default()
                })
                .collect(),
            triangles: (2..corners.len() as u32).map(|last| [0, last - 1, last]).collect(),
            material: 0,
            rim: vec![RimVertex { facing: normal + 0.0, is_within_edge: false }; corners.len()],
            folded: 0,
            is_displaced: false,
        }
    }
}
