//! A smooth base made of bicubic patches: the Catmull-Clark limit surface of a cage, or PN triangles.
//!
//! Neighbouring faces have different patches, whose rounding errors would open cracks between them. So each shared
//! edge and corner has one owning triangle, and its points are always evaluated in that triangle's patch.

use glam::{DMat2, DVec2, DVec3, Vec4};

use super::{BaseSurface, BaseTraits, Polygons, tangent_step, triangles};
use crate::math::Ball;
use crate::mesh::{BaseMesh, Curved, Jet};
use crate::surface::SurfacePoint;

/// UVs that differ by less than this lie on the same side of any seam.
const SAME_UV: f64 = 1e-4;
/// Normals whose cosine is above this lie on the same side of any crease.
const SAME_NORMAL_COSINE: f64 = 0.99;

#[derive(Clone, Debug)]
pub(crate) struct Bicubic(pub BaseMesh);

impl Bicubic {
    fn curved(&self) -> &Curved {
        self.0.curved.as_ref().expect("its mesh has patches")
    }

    /// The position, with its derivatives along the patch's two parameters.
    fn position_jet(&self, point: &SurfacePoint) -> Jet {
        let domain = &self.curved().domains[point.triangle];
        self.curved().bicubics.at(domain.position_root, domain.patch_parameters(point.weights))
    }

    /// The UV with its derivatives. Valid only if the UVs have patches of their own.
    fn uv_jet(&self, point: &SurfacePoint) -> Jet {
        let domain = &self.curved().domains[point.triangle];
        self.curved().bicubics.at(domain.uv_root, domain.patch_parameters(point.weights))
    }

    /// The smooth UV for a point of a flat triangle.
    fn uv(&self, flat: &SurfacePoint) -> DVec2 {
        if !self.0.has_uv_patches() {
            return flat.uv;
        }
        // A vertex's UV is relative to its UDIM tile, but a patch's is absolute, so the tile's offset is subtracted.
        let uv = self.uv_jet(flat).value.truncate();
        uv - (uv - flat.uv).round()
    }

    /// The point of the smooth surface for a point of a flat triangle, by that triangle's own patch.
    fn evaluated(&self, flat: &SurfacePoint) -> SurfacePoint {
        let jet = self.position_jet(flat);
        let normal = if self.curved().has_own_normals { jet.normal() } else { None };
        SurfacePoint {
            position: jet.value,
            direction: normal.unwrap_or(flat.direction),
            uv: self.uv(flat),
            ..*flat
        }
    }
}

impl BaseSurface for Bicubic {
    fn mesh(&self) -> &BaseMesh {
        &self.0
    }

    fn traits(&self) -> BaseTraits {
        BaseTraits {
            glsl_file: "base/bicubic.glsl",
            is_flat: false,
            has_own_normals: self.curved().has_own_normals,
            ..Polygons::TRAITS
        }
    }

    fn lift(&self, SurfacePoint { triangle, weights, .. }: SurfacePoint) -> SurfacePoint {
        let (owner, owners_weights) = self.0.in_owning_triangle(triangle, weights);
        let shared = self.evaluated(&SurfacePoint::in_triangle(&self.0, owner, owners_weights));
        let own_uv = if owner == triangle {
            shared.uv
        } else {
            self.uv(&SurfacePoint::in_triangle(&self.0, triangle, weights))
        };
        SurfacePoint {
            triangle,
            weights,
            uv: if own_uv.abs_diff_eq(shared.uv, SAME_UV) { shared.uv } else { own_uv },
            ..shared
        }
    }

    fn normal(&self, point: &SurfacePoint) -> DVec3 {
        if !self.curved().has_own_normals {
            return triangles::normal(&self.0, point);
        }
        // On a crease the direction is the owning triangle's normal, and this side must be shaded by its own.
        let is_on_edge = point.weights.min_element() == 0.0;
        if is_on_edge
            && let Some(own) = self.position_jet(point).normal()
            && own.dot(point.direction) < SAME_NORMAL_COSINE
        {
            return own;
        }
        point.direction.normalize_or(DVec3::Y)
    }

    fn tangents(&self, point: &SurfacePoint) -> [DVec3; 2] {
        if !self.0.has_uv_patches() {
            return triangles::tangents(&self.0, point);
        }
        let [along_s, along_t] = self.position_jet(point).derivatives;
        let [s, t] = self.uv_jet(point).derivatives.map(DVec3::truncate);
        let normal = point.direction;
        let side = s.perp_dot(t).signum();
        // Beside a crease the direction leans away from the patch's normal.
        let right =
            (side * (along_s * t.y - along_t * s.y)).reject_from_normalized(normal).normalize_or_zero();
        [right, -side * normal.cross(right)]
    }

    fn moved(&self, point: &SurfacePoint, by: DVec2) -> SurfacePoint {
        let jet = self.position_jet(point);
        let [a, b, c] = self.curved().domains[point.triangle].corners();
        let [first, second] =
            [b - a, c - a].map(|edge| jet.derivatives[0] * edge.x + jet.derivatives[1] * edge.y);
        let step = tangent_step(jet.normal().unwrap_or(DVec3::Y), by);
        // Solves for the change of weights that comes nearest to the step, by least squares.
        let gram_matrix = DMat2::from_cols_array(&[
            first.dot(first),
            first.dot(second),
            first.dot(second),
            second.dot(second),
        ]);
        let change = gram_matrix.inverse_or_zero() * DVec2::new(first.dot(step), second.dot(step));
        let weights = (point.weights + DVec3::new(-change.element_sum(), change.x, change.y))
            .max(DVec3::splat(-Polygons::OVERHANG));
        self.lift(SurfacePoint { weights: weights / weights.element_sum(), ..*point })
    }

    fn surface_point_under(&self, position: DVec3) -> SurfacePoint {
        self.lift(triangles::surface_point_under(&self.0, position))
    }

    /// An estimate from the middle of the curved edge. An S-shaped edge has no sag there, so the tilt of its ends counts
    /// too.
    fn sag(&self, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        let (triangle, weights) = self.0.in_owning_triangle(a.triangle, a.toward(b, 0.5).weights);
        let middle = self.position_jet(&SurfacePoint { triangle, weights, ..*a }).value;
        let along = b.position - a.position;
        let at_ends = if self.curved().has_own_normals {
            along.dot(a.direction).abs() + along.dot(b.direction).abs()
        } else {
            0.0
        };
        // On a sphere of radius R, an equilateral triangle with edges of length l sags l²/6R at its centre. Both terms
        // estimate that: an edge's midpoint sags l²/8R, hence the 4/3, and `at_ends` comes to l²/R.
        f64::max(4.0 / 3.0 * middle.distance(a.position.midpoint(b.position)), at_ends / 6.0)
    }

    fn bounds(&self, offsets: [f64; 2]) -> Ball {
        triangles::bounds(&self.0, offsets)
    }

    fn size(&self) -> DVec3 {
        self.curved().size
    }

    /// Where the nodes and the leaves start in the table `base_patches`.
    fn shader_parameters(&self) -> Vec4 {
        let Curved { domains, bicubics, .. } = self.curved();
        Vec4::new(domains.len() as f32, (domains.len() + bicubics.nodes.len()) as f32, 0.0, 0.0)
    }
}
