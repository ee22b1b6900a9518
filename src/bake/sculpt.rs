//! The detailed surface that is baked, and what a texel can learn from one of its points.

use glam::{DAffine3, DMat3, DVec3};

use super::surface_mesh::{MeshPoint, SurfaceMesh};
use crate::Result;
use crate::lighting::bsdf::cosine_weighted;
use crate::monitor::Monitor;
use crate::reference::Finisher;
use crate::resolve::Appearance;
use crate::settings::Ramp;
use crate::surface::{BaseSurface, Surface};
use crate::trace::Ray;

/// The occlusion rays of one texel, and their reach as a share of the sculpt's size.
const OCCLUSION_RAYS: u32 = 64;
const OCCLUSION_REACH: f64 = 0.25;
/// They start this share of the size above the surface, so as not to meet it at once. Triangles that only approximate the
/// surface need the second.
const LIFT: [f64; 2] = [1e-4, 1e-3];

pub(crate) struct Sculpt {
    pub mesh: SurfaceMesh,
    /// The surface without its relief, if it has any.
    bare: Option<SurfaceMesh>,
    finisher: Finisher,
    has_normal_maps: bool,
    /// Whether it is anything but the plain grey.
    pub has_colors: bool,
    /// Whether it has maps that no bake carries over.
    pub has_other_maps: bool,
    normals_from_model: DMat3,
    model_lengths_per_world: f64,
}

pub(super) struct SculptPoint {
    pub position: DVec3,
    pub normal: DVec3,
    /// Linear.
    pub color: DVec3,
}

impl Sculpt {
    /// `world_from_file` and `sample_count` are as for [`SurfaceMesh::placed`].
    pub fn new(
        surface: &Surface,
        appearance: &Appearance,
        world_from_file: DAffine3,
        sample_count: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let bare = (!surface.displacement.is_zero())
            .then(|| SurfaceMesh::placed(&surface.bare(), world_from_file, sample_count, monitor));
        let materials = &appearance.materials;
        Ok(Self {
            mesh: SurfaceMesh::placed(surface, world_from_file, sample_count, monitor)?,
            bare: bare.transpose()?,
            finisher: Finisher::new(surface, appearance),
            has_normal_maps: !materials.normals.is_empty(),
            has_other_maps: !materials.orms.is_empty(),
            has_colors: !materials.colors.is_empty()
                || !surface.mesh().colors.is_empty()
                || materials.list.iter().any(|material| material.color != materials.list[0].color)
                || surface.displacement.has_colors()
                || appearance.ramp.name != Some(Ramp::Off),
            normals_from_model: world_from_file.matrix3.inverse().transpose(),
            model_lengths_per_world: world_from_file.matrix3.determinant().cbrt().recip(),
        })
    }

    /// What the rays of a bake are cast at. Relief is known by its place on its own base, so rays need only find that.
    pub fn target(&self) -> &SurfaceMesh {
        self.bare.as_ref().unwrap_or(&self.mesh)
    }

    /// The sculpt at a point of [`Self::target`], without detail finer than `footprint`.
    #[inline]
    pub(super) fn at(&self, point: MeshPoint, footprint: f64, wants_color: bool) -> SculptPoint {
        let SurfaceMesh { surface, world_from_model, .. } = &self.mesh;
        let point = self.target().surface_point(point);
        let footprint = footprint * self.model_lengths_per_world;
        let (position, normal, color) = if self.bare.is_none() && !wants_color && !self.has_normal_maps {
            (point.position, surface.base.normal(&point), DVec3::ZERO)
        } else {
            let frame = surface.tangent_frame(&point, footprint);
            let finish = self.finisher.finish_at(&frame, footprint);
            (surface.point(&point, footprint), frame.normal(finish.slope), finish.color)
        };
        SculptPoint {
            position: world_from_model.transform_point3(position),
            normal: (self.normals_from_model * normal).normalize_or_zero(),
            color,
        }
    }

    /// The share of the sky that a point sees.
    pub(super) fn openness(&self, point: &SculptPoint, seed: u32) -> f64 {
        let size = self.mesh.size();
        let start = point.position + point.normal * (LIFT[usize::from(!self.mesh.is_exact())] * size);
        let (across, along) = point.normal.normalize_or(DVec3::Y).any_orthonormal_pair();
        let frame = DMat3::from_cols(across, along, point.normal);
        let is_open = |&ray: &u32| {
            let random = [0, 1].map(|axis| sobol_burley::sample(ray, axis, seed).into());
            let direction = frame * cosine_weighted(random.into());
            // A ray that meets the back of a triangle has only dipped under the facets that a smooth normal leans over.
            let ray = Ray { start, direction, reach: OCCLUSION_REACH * size };
            self.mesh.rays().is_clear(ray, |hit| hit.normal.dot(direction) < 0.0)
        };
        (0..OCCLUSION_RAYS).filter(is_open).count() as f64 / f64::from(OCCLUSION_RAYS)
    }
}
