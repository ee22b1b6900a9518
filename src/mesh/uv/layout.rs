//! Bakes a projection into the UVs of a model. The box, cylinder and planar ones are in `surface/projection/`.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::{DVec2, DVec3, Vec2, dvec2};

use super::wall::Wall;
use crate::math::doubled_area;
use crate::mesh::Shell;
use crate::mesh::facets::normal_of;

/// A smooth region is projected from a single direction if all its normals are within 30° of their mean.
const ONE_VIEW_COSINE: f64 = 0.866;
/// The UV for faces that a map must stay off. It is too far out for any tile size or offset to bring into view.
const OFF_THE_MAP: Vec2 = Vec2::splat(-1e4);
/// A map that is laid only once stays off a triangle whose normal has a smaller cosine than this with the direction of
/// projection.
const MIN_FACING: f64 = 0.05;

/// A projection that works for each triangle, and so must be baked into the UVs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projector {
    /// As `--mapping` spells it.
    pub name: &'static str,
    /// Of unit length, if the projection has an axis.
    pub axis: Option<DVec3>,
    /// Whether u runs once round the axis and meets itself.
    pub closes_round: bool,
    /// Computes a triangle's UVs, relative to the middle of the map. Returns `None` for a triangle that the map stays
    /// off.
    pub project: fn(&ProjectedFace) -> Option<[DVec2; 3]>,
}

impl PartialEq for Projector {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.axis == other.axis
    }
}

/// What a [`Projector`] is told of a triangle.
pub(crate) struct ProjectedFace {
    /// Relative to the projection's centre, in UV units.
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// The smooth face that the triangle belongs to.
    pub region: Region,
    /// The projector's axis, or zero if it has none.
    pub axis: DVec3,
    /// Whether the map is laid only once, like a stamp, and so must stay off the faces that would show it a second
    /// time.
    pub is_stamp: bool,
}

impl ProjectedFace {
    /// The UVs as seen from one side.
    pub fn seen_from(&self, side: DVec3) -> [DVec2; 3] {
        self.corners.map(|corner| view_along(side, corner))
    }

    pub fn faces(&self, side: DVec3) -> bool {
        self.normal.dot(side) >= MIN_FACING
    }

    pub fn away_from_axis(&self) -> DVec3 {
        away_from(self.axis, self.corners)
    }
}

/// Describes the UVs that a projector made. The model's centre is at (0.5, 0.5).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub projector: Projector,
    /// The length on the model of one UV unit. For a cylinder it is the main wall's circumference.
    pub span: f64,
}

/// Projects a point along `normal`. The result's axes point right and down for a viewer outside the model, with +Y up.
pub(crate) fn view_along(normal: DVec3, place: DVec3) -> DVec2 {
    let right = if normal.y.abs() > 0.999 { DVec3::X.reject_from(normal) } else { DVec3::Y.cross(normal) }
        .normalize();
    dvec2(place.dot(right), place.dot(right.cross(normal)))
}

/// The side from which a map that is wrapped round `axis` shows its middle.
pub(crate) fn front_of(axis: DVec3) -> DVec3 {
    if axis.z.abs() < FRAC_1_SQRT_2 { DVec3::Z } else { DVec3::Y }.reject_from(axis).normalize()
}

/// The overall orientation of a smooth region.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub area: f64,
    /// The sum of its triangles' area vectors.
    pub across: DVec3,
    /// The sum of the area vectors' components away from the axis, if the projection wraps around one. It is negative
    /// for the inside of a bore.
    pub outward: f64,
    /// The sum of the sizes of their components round that axis. It is zero for a turned face.
    pub sideways: f64,
    pub is_curved: bool,
}

impl Region {
    /// Whether it faces along an axis, either way, as the end of a cylinder does.
    pub fn is_square_to(&self, axis: DVec3) -> bool {
        self.across.dot(axis).abs() > ONE_VIEW_COSINE * self.area
    }
}

impl Shell {
    /// The point that the middle of a projection's map lies over, and the length of one of its UV units.
    pub fn centre_and_span(&self, projector: Projector) -> (DVec3, f64) {
        match projector.axis.filter(|_| projector.closes_round).map(|axis| self.wall(axis)) {
            Some(Wall { centre, radius, .. }) => (centre, TAU * radius),
            None => (self.bounds.centre, self.stats.size.max_element()),
        }
    }

    /// Computes the UVs of each face. With `once`, the map is kept off the faces that would show it a second time.
    pub(in crate::mesh) fn lay_out(&self, projector: Projector, once: bool) -> (Layout, Vec<[Vec2; 3]>) {
        let wrapped_axis = projector.axis.filter(|_| projector.closes_round);
        let (centre, span) = self.centre_and_span(projector);
        let regions = self.regions(wrapped_axis, centre);
        let uvs_of = |face: usize| {
            let uvs = (projector.project)(&ProjectedFace {
                corners: self.of_face(face).map(|corner| (corner - centre) / span),
                normal: normal_of(self.of_face(face)),
                region: regions[self.faces[face].region as usize],
                axis: projector.axis.unwrap_or_default(),
                is_stamp: once,
            });
            uvs.map_or([OFF_THE_MAP; 3], |uvs| uvs.map(|uv| (uv + 0.5).as_vec2() + 0.0))
        };
        (Layout { projector, span }, (0..self.faces.len()).map(uvs_of).collect())
    }

    pub(super) fn regions(&self, wrapped_axis: Option<DVec3>, centre: DVec3) -> Vec<Region> {
        let count = self.faces.iter().map(|face| face.region as usize + 1).max().unwrap_or(0);
        let mut regions = vec![Region::default(); count];
        for (index, face) in self.faces.iter().enumerate() {
            let region = &mut regions[face.region as usize];
            let across = doubled_area(self.of_face(index));
            region.area += across.length();
            region.across += across;
            if let Some(axis) = wrapped_axis {
                let away = away_from(axis, self.of_face(index).map(|corner| corner - centre));
                region.outward += across.dot(away);
                region.sideways += across.dot(axis.cross(away)).abs();
            }
        }
        for (index, face) in self.faces.iter().enumerate() {
            let region = &mut regions[face.region as usize];
            let normal = normal_of(self.of_face(index));
            region.is_curved |=
                normal != DVec3::ZERO && normal.dot(region.across.normalize_or_zero()) < ONE_VIEW_COSINE;
        }
        regions
    }
}

fn away_from(axis: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    (a + b + c).reject_from(axis).normalize_or_zero()
}
