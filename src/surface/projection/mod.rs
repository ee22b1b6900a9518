//! How a point of the base finds its place in a map. Each kind is one file here.
//!
//! `uv`, `equirectangular`, `triplanar`, `ball` and `axial` work for each point, and have twins in `glsl/projection/`.
//! `cuboid`, `cylinder` and `planar` work for each triangle: they are baked into a mesh's UVs when it is prepared, and
//! `uv` then reads those. Code outside `surface/` asks a projection what it needs to know, and never which kind it is.

mod axial;
mod ball;
pub(crate) mod cuboid;
pub(crate) mod cylinder;
mod equirectangular;
pub(crate) mod planar;
mod triplanar;
mod uv;

use enum_dispatch::enum_dispatch;
use glam::{DAffine3, DVec2, DVec3};

use super::mapping::PlacedMap;
use super::source::ProfileSearch;
use super::{Base, BaseSurface, SurfacePoint, TextureMapping};
use crate::asset::error_pyramid::Profile;
use crate::mesh::BaseMesh;
pub(crate) use axial::Axial;
pub(crate) use ball::BeltAndCaps;
pub(crate) use equirectangular::Equirectangular;
pub(crate) use triplanar::Triplanar;
pub(crate) use uv::Uv;

#[enum_dispatch(MapProjection)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Projection {
    Uv,
    Triplanar,
    Equirectangular,
    BeltAndCaps,
    Axial,
}

/// Facts about a kind of projection.
#[derive(Clone, Copy)]
pub(crate) struct ProjectionTraits {
    /// The path of its twin within `glsl/`.
    pub glsl_file: &'static str,
    /// Whether it reads the mesh's UVs, and so shares their seams and their tangents.
    pub reads_uvs: bool,
    /// Whether it depends on a point's direction as well as on its place.
    pub reads_direction: bool,
    /// Whether it can show a map once, without repeats.
    pub can_lie_once: bool,
    /// Whether u runs round the object and meets itself, which takes a whole number of repeats.
    pub closes_round: bool,
    /// Whether the top row and the bottom row each shrink to a point. A map then looks right at an aspect of 2:1.
    pub has_poles: bool,
    pub origin: TilingOrigin,
}

/// The point of a projection from which `--tile` counts its repeats.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TilingOrigin {
    /// The UVs span 0..1, and a corner of the map lies at their top left corner.
    Corner,
    /// The middle of the map lies at the middle of the UVs.
    Middle,
    /// The UVs are lengths from the object's centre, and a corner of the map lies there.
    ObjectCentre,
}

/// The parts of a surface point that a projection may read.
#[derive(Clone, Copy)]
pub(crate) struct ProjectedPoint {
    /// Counted from the centre of the base.
    pub position: DVec3,
    pub direction: DVec3,
    pub uv: DVec2,
}

impl ProjectedPoint {
    #[inline]
    pub fn new(mesh: &BaseMesh, point: &SurfacePoint) -> Self {
        Self { position: point.position - mesh.bounds.centre, direction: point.direction, uv: point.uv }
    }
}

/// One place at which a map is read.
#[derive(Clone, Copy)]
pub(crate) struct MapLookup {
    pub place: DVec2,
    /// From 0 at the north pole to 1 at the south pole, if the projection has poles.
    pub colatitude: Option<f64>,
}

impl From<DVec2> for MapLookup {
    #[inline]
    fn from(place: DVec2) -> Self {
        Self { place, colatitude: None }
    }
}

/// The size of one repeat of a map on the base.
#[derive(Clone, Copy)]
pub(crate) struct RepeatSize {
    pub sides: DVec2,
    /// Whether the height follows from the width and the map's aspect.
    pub keeps_aspect: bool,
}

impl RepeatSize {
    /// The largest repeat of this aspect that fits in a square.
    fn within_square(side: f64, aspect: f64) -> Self {
        Self { sides: DVec2::new(aspect.min(1.0), aspect.recip().min(1.0)) * side, keeps_aspect: true }
    }
}

#[enum_dispatch]
pub(crate) trait MapProjection {
    fn traits(&self) -> ProjectionTraits;

    /// The lengths on the base that one unit of its u and one of its v span.
    fn span(&self, base: &Base) -> DVec2;

    /// The repeat that a map of this aspect has at `--tile 1`.
    fn whole_repeat(&self, base: &Base, aspect: f64) -> RepeatSize;

    /// Whether maps must repeat along u and along v, given whether the unit square of UVs stays on the map along each.
    fn repeats(&self, _mesh: &BaseMesh, _stays_on_map: [bool; 2]) -> [bool; 2] {
        [true; 2]
    }

    /// A point's UVs before they are tiled. A projection that blends several views has none.
    fn sole_uv(&self, _point: ProjectedPoint) -> Option<DVec2> {
        None
    }

    /// The weighted sum of what `read` gives at each of a point's places in the maps.
    fn blend<Read: Fn(MapLookup) -> f64>(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        read: Read,
    ) -> f64;

    /// The places that [`Self::blend`] reads, each with its weight. Each view keeps its index from point to point.
    fn weighted_places(&self, mapping: &TextureMapping, point: ProjectedPoint) -> [(DVec2, f64); 3] {
        let place =
            mapping.place(self.sole_uv(point).expect("a projection with several views lists them itself"));
        [(place, 1.0), (place, 0.0), (place, 0.0)]
    }

    /// One place in the maps for an exported vertex, which runs on without a jump over the triangle round `middle`.
    fn unbroken_place(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        middle: ProjectedPoint,
    ) -> DVec2;

    /// The unit vectors along u and up the map, at right angles to a point's direction, which must be of unit length.
    /// Unless a kind has its own, they point east and north.
    fn tangents(&self, base: &Base, point: &SurfacePoint) -> [DVec3; 2] {
        let east = DVec3::Y.cross(point.position - base.mesh().bounds.centre);
        let right = east.reject_from_normalized(point.direction).normalize_or_zero();
        [right, point.direction.cross(right)]
    }

    /// Texels per unit of length, given the mesh's UV units per unit of length. It chooses the mip level.
    fn texel_density(&self, map: &PlacedMap, uv_density: f64) -> f64;

    /// A generous estimate of how many texels lie between two points of one triangle.
    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64;

    /// The profile of the texels within `reach` of an edge's middle, and the texels per unit of length there.
    fn profile_around(
        &self,
        search: &mut ProfileSearch,
        ends: [&SurfacePoint; 2],
        reach: f64,
    ) -> (Profile, f64);

    /// The constants that its GLSL file reads, each with its name there.
    fn shader_constants(&self) -> &'static [(&'static str, f64)] {
        &[]
    }

    /// What its GLSL file reads as `projection_views`, if it does.
    fn shader_views(&self) -> Option<[DAffine3; 3]> {
        None
    }
}

/// Moves a u by whole turns, to within half a turn of `near`.
fn nearest_turn(u: f64, near: f64) -> f64 {
    u + (near - u).round()
}
