//! A Mercator belt between two stereographic caps. Both keep angles, so a pattern keeps its shape all over a sphere.

use std::f64::consts::{PI, SQRT_2, TAU};

use glam::{DVec2, DVec3, dvec2};

use super::{
    Equirectangular, MapLookup, MapProjection, ProjectedPoint, ProjectionTraits, RepeatSize, TilingOrigin,
    nearest_turn,
};
use crate::asset::error_pyramid::Profile;
use crate::math::smoothstep;
use crate::surface::mapping::PlacedMap;
use crate::surface::source::ProfileSearch;
use crate::surface::{Base, BaseSurface, SurfacePoint, TextureMapping};

/// The sines of the latitudes between which the belt gives way to the caps.
const SEAM_START: f64 = 0.8;
const SEAM_END: f64 = 0.815;
/// This gives a cap nearly the size of pattern that the belt has at the seam.
const CAP_SCALE: f64 = 1.4;
/// The belt is cut off at the latitude with this sine, well inside the caps, to keep it finite.
const BELT_LIMIT: f64 = 0.95;
/// How much denser than at the equator the texels are on average, and at most.
const MEAN_CROWDING: f64 = 1.2;
const MAX_CROWDING: f64 = 1.75;
/// The scale varies too much over a disc of a larger radius for its part of the map to be worth finding.
const WIDEST_SEARCH: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BeltAndCaps;

/// A position's UVs in the belt and in the nearer cap. At the equator, the belt's are the equirectangular ones.
struct BallViews {
    belt: DVec2,
    cap: DVec2,
    cap_share: f64,
}

impl BallViews {
    fn of(position: DVec3) -> Self {
        let DVec3 { x, y, z } = position.normalize_or(DVec3::Y);
        let uv = |angles: DVec2| 0.5 + angles / dvec2(TAU, PI);
        Self {
            belt: uv(dvec2(x.atan2(z), -y.clamp(-BELT_LIMIT, BELT_LIMIT).atanh())),
            cap: uv(dvec2(x, z * y.signum()) * (2.0 * CAP_SCALE / (1.0 + y.abs()))),
            cap_share: smoothstep(SEAM_START, SEAM_END, y.abs()),
        }
    }
}

impl MapProjection for BeltAndCaps {
    fn traits(&self) -> ProjectionTraits {
        ProjectionTraits {
            glsl_file: "projection/ball.glsl",
            reads_uvs: false,
            reads_direction: false,
            can_lie_once: true,
            closes_round: true,
            has_poles: false,
            origin: TilingOrigin::Corner,
        }
    }

    fn span(&self, base: &Base) -> DVec2 {
        Equirectangular.span(base)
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
        let BallViews { belt, cap, cap_share } = BallViews::of(point.position);
        let views =
            [(belt, 1.0 - cap_share), (cap, cap_share)].into_iter().filter(|(_, weight)| *weight > 0.0);
        views.map(|(uv, weight)| weight * read(mapping.place(uv).into())).sum()
    }

    fn weighted_places(&self, mapping: &TextureMapping, point: ProjectedPoint) -> [(DVec2, f64); 3] {
        let BallViews { belt, cap, cap_share } = BallViews::of(point.position);
        [(belt, 1.0 - cap_share), (cap, cap_share), (cap, 0.0)]
            .map(|(uv, weight)| (mapping.place(uv), weight))
    }

    fn unbroken_place(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        middle: ProjectedPoint,
    ) -> DVec2 {
        let [own, near] = [point.position, middle.position].map(BallViews::of);
        let in_belt = own.belt.with_x(nearest_turn(own.belt.x, near.belt.x));
        mapping.place(if near.cap_share >= 0.5 { own.cap } else { in_belt })
    }

    fn texel_density(&self, map: &PlacedMap, _: f64) -> f64 {
        MEAN_CROWDING * map.texels_per_uv / (PI * SQRT_2)
    }

    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        a.position.distance(b.position) * MAX_CROWDING * (map.texels_per_axis / dvec2(TAU, PI)).max_element()
    }

    fn profile_around(
        &self,
        search: &mut ProfileSearch,
        [a, b]: [&SurfacePoint; 2],
        reach: f64,
    ) -> (Profile, f64) {
        let map = search.map();
        let middle = (a.position + b.position).normalize_or(DVec3::Y);
        let [lowest, highest] = [middle.y.abs() - reach, middle.y.abs() + reach];
        let reaches_belt = lowest < SEAM_END;
        let reaches_cap = highest > SEAM_START;
        let crowding = match reaches_belt {
            true => (1.0 - highest.min(SEAM_END).powi(2)).sqrt().recip(),
            false => 2.0 * CAP_SCALE / (1.0 + lowest),
        };
        let BallViews { belt, cap, .. } = BallViews::of(middle);
        let profile = [(belt, reaches_belt), (cap, reaches_cap)]
            .into_iter()
            .filter(|(_, is_reached)| *is_reached)
            .map(|(uv, _)| search.around(map.mapping.place(uv), reach * crowding / dvec2(TAU, PI)))
            .reduce(|all, profile| all.union(&profile))
            .filter(|_| reach < WIDEST_SEARCH)
            .unwrap_or_else(|| search.everywhere());
        if reaches_belt && reaches_cap {
            // Across the seam the height goes from one pattern's to the other's, which bends it as a step would.
            let crossed = (2.0 * reach / (SEAM_END - SEAM_START)).min(1.0);
            search.allow_step(
                0.3 * crossed * crossed * f64::from(profile.high - profile.low) + f64::MIN_POSITIVE,
            );
        }
        (profile, crowding * (map.texels_per_axis.element_product() / (TAU * PI)).sqrt())
    }

    fn shader_constants(&self) -> &'static [(&'static str, f64)] {
        &[
            ("BALL_SEAM_START", SEAM_START),
            ("BALL_SEAM_END", SEAM_END),
            ("BALL_CAP_SCALE", CAP_SCALE),
            ("BALL_BELT_LIMIT", BELT_LIMIT),
        ]
    }
}
