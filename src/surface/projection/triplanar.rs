//! Three side views, along X, Y and Z, blended by how much the surface faces each. It needs no UVs.

use glam::{DVec2, DVec3, dvec2};

use super::{MapLookup, MapProjection, ProjectedPoint, ProjectionTraits, RepeatSize, TilingOrigin};
use crate::asset::error_pyramid::Profile;
use crate::surface::mapping::PlacedMap;
use crate::surface::source::ProfileSearch;
use crate::surface::{Base, BaseSurface, SurfacePoint, TextureMapping};

/// A view counts only where the direction has more than this along the view's axis. A higher value gives narrower
/// blends. At 1/√3, no view would count at the corners between the three.
const CUTOFF: f64 = 0.45;

/// The direction may turn a little more beside an edge than along it, and so bring in another view.
const FACING_MARGIN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Triplanar;

/// A position's place in the maps in each view. The views are upright when seen from +X, +Y and +Z, and are shifted
/// apart so that none meets its own mirror image.
fn places(mapping: &TextureMapping, DVec3 { x, y, z }: DVec3) -> [DVec2; 3] {
    let views = [dvec2(-z, -y), dvec2(x, z), dvec2(x, -y)];
    [0, 1, 2].map(|axis| mapping.place(views[axis]) + 0.25 * axis as f64)
}

fn weights(direction: DVec3) -> [f64; 3] {
    let beyond_cutoff = (direction.normalize_or(DVec3::Y).abs() - CUTOFF).max(DVec3::ZERO);
    let facing = beyond_cutoff * beyond_cutoff * beyond_cutoff;
    (facing / facing.element_sum()).to_array()
}

impl MapProjection for Triplanar {
    fn traits(&self) -> ProjectionTraits {
        ProjectionTraits {
            glsl_file: "projection/triplanar.glsl",
            reads_uvs: false,
            reads_direction: true,
            can_lie_once: false,
            closes_round: false,
            has_poles: false,
            origin: TilingOrigin::ObjectCentre,
        }
    }

    fn span(&self, _: &Base) -> DVec2 {
        DVec2::ONE
    }

    fn whole_repeat(&self, base: &Base, aspect: f64) -> RepeatSize {
        RepeatSize::within_square(2.0 * base.mesh().bounds.radius, aspect)
    }

    #[inline]
    fn blend<Read: Fn(MapLookup) -> f64>(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        read: Read,
    ) -> f64 {
        let views = places(mapping, point.position).into_iter().zip(weights(point.direction));
        views.filter(|(_, weight)| *weight > 0.0).map(|(place, weight)| weight * read(place.into())).sum()
    }

    fn weighted_places(&self, mapping: &TextureMapping, point: ProjectedPoint) -> [(DVec2, f64); 3] {
        let places = places(mapping, point.position);
        let weights = weights(point.direction);
        [0, 1, 2].map(|view| (places[view], weights[view]))
    }

    /// One set of UVs cannot blend three views, so a triangle takes the one that its middle faces most.
    fn unbroken_place(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        middle: ProjectedPoint,
    ) -> DVec2 {
        places(mapping, point.position)[middle.direction.abs().max_position()]
    }

    fn texel_density(&self, map: &PlacedMap, _: f64) -> f64 {
        map.texels_per_uv
    }

    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        a.position.distance(b.position) * map.texels_per_axis.max_element()
    }

    fn profile_around(
        &self,
        search: &mut ProfileSearch,
        [a, b]: [&SurfacePoint; 2],
        reach: f64,
    ) -> (Profile, f64) {
        let map = search.map();
        let middle = ProjectedPoint::new(map.mesh(), &map.base.midpoint(a, b));
        // Beside a mitre, the direction turns in ways that the ends do not show.
        let has_mitres = map.mesh().margins.as_ref().is_some_and(|margins| margins.has_mitres);
        let turn = if has_mitres { 1.0 } else { a.direction.distance(b.direction) };
        let most_facing = middle.direction.normalize_or_zero().abs() + 2.0 * turn;
        let views = places(&map.mapping, middle.position).into_iter().zip(most_facing.to_array());
        let profile = views
            .filter(|(_, facing)| *facing > CUTOFF - FACING_MARGIN)
            .map(|(place, _)| search.around(place, DVec2::splat(reach)))
            .reduce(|all, profile| all.union(&profile));
        (profile.unwrap_or_else(|| search.everywhere()), map.texels_per_uv)
    }

    fn shader_constants(&self) -> &'static [(&'static str, f64)] {
        &[("TRIPLANAR_CUTOFF", CUTOFF)]
    }
}
