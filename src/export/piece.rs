//! One patch of the mesh, in the file's coordinates.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{ExportJob, Plan};
use crate::refine::patches::{Patch, Pattern};
use crate::surface::mapping::{sphere_uv, triplanar_views};
use crate::surface::{BaseSurface, Projection, Site};

#[derive(Clone, Copy, Default)]
pub(crate) struct ExportVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// With v = 0 at a map's top row.
    pub uv: Vec2,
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
}

impl Piece {
    pub(super) fn of_patch(job: &ExportJob, plan: &Plan, patch: &Patch) -> Self {
        let (surface, Pattern { places, mut triangles }) = (&job.surface, Pattern::of(patch));
        let sites: Vec<Site> = places.iter().map(|&place| patch.site(surface, place)).collect();
        let middle = patch.site(surface, DVec3::splat(1.0 / 3.0));
        // Normals show what the triangles can, and leave the rest to a normal map.
        let spacing = patch.positions[0].distance(patch.positions[1]) / f64::from(patch.levels[2].ceil());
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
                uv: (uv(job, site, &middle) * job.surface.mapping.tile).as_vec2() + 0.0,
            }
        };
        let vertices: Vec<ExportVertex> = sites.iter().map(vertex).collect();

        let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize].position);
        // Without a triangle whose corners have merged, its neighbours still meet.
        triangles.retain(|triangle| matches!(corners(triangle), [a, b, c] if a != b && b != c && c != a));
        let is_folded = |triangle: &&[u32; 3]| {
            let [a, b, c] = corners(triangle).map(|corner| corner.as_dvec3());
            let direction = triangle.iter().map(|&index| sites[index as usize].direction).sum::<DVec3>();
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
            folded: triangles.iter().filter(is_folded).count() as u64,
            material: surface.mesh().material_of(middle.triangle),
            vertices,
            triangles,
        }
    }

    /// A flat convex polygon.
    pub(super) fn flat(corners: &[Vec3], normal: Vec3) -> Self {
        Self {
            vertices: corners
                .iter()
                .map(|&position| ExportVertex { position: position + 0.0, normal, uv: Vec2::ZERO })
                .collect(),
            triangles: (2..corners.len() as u32).map(|last| [0, last - 1, last]).collect(),
            material: 0,
            rim: vec![RimVertex { facing: normal + 0.0, is_within_edge: false }; corners.len()],
            folded: 0,
        }
    }
}

/// A site's place in the maps, unbroken within the patch whose middle is given.
fn uv(job: &ExportJob, site: &Site, middle: &Site) -> DVec2 {
    let centred = |site: &Site| site.position - job.surface.mesh().bounds.centre;
    match job.surface.mapping.projection {
        Projection::Equirectangular => {
            let (uv, near) = (sphere_uv(centred(site)), sphere_uv(centred(middle)).x);
            let is_pole = uv.y.min(1.0 - uv.y) < 1e-9;
            uv.with_x(if is_pole { near } else { uv.x + (near - uv.x).round() })
        }
        // One set of UVs cannot blend three views, so the patch takes the one that it faces most.
        Projection::Triplanar => {
            triplanar_views(centred(site), site.direction, job.surface.mapping.tile)
                [middle.direction.abs().max_position()]
            .0
        }
        Projection::Uv => site.uv,
    }
}
