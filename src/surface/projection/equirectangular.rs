//! Longitude and latitude round the centre of the base, as on a globe.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use glam::{DVec2, DVec3, dvec2};

use super::{
    MapLookup, MapProjection, ProjectedPoint, ProjectionTraits, RepeatSize, TilingOrigin, nearest_turn,
};
use crate::asset::error_pyramid::Profile;
use crate::mesh::BaseMesh;
use crate::surface::mapping::PlacedMap;
use crate::surface::source::ProfileSearch;
use crate::surface::{Base, BaseSurface, SurfacePoint, TextureMapping};

/// Within this angle of a pole, a small disc can span any longitude, so whole rows of the map are searched.
const POLAR_ANGLE: f64 = 0.2;

/// The coefficients of atan(x) / x in powers of x², within 2e-8 up to x = 1 (Abramowitz and Stegun, 4.4.49).
const EXACT_ARCTANGENT: [f64; 9] = [
    1.0,
    -0.333_331_452_8,
    0.199_935_508_5,
    -0.142_088_994_4,
    0.106_562_639_3,
    -0.075_289_640_0,
    0.042_909_613_8,
    -0.016_165_736_7,
    0.002_866_225_7,
];
/// A shorter series, which is within a quarter of a texel on the largest map.
const ROUGH_ARCTANGENT: [f64; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Equirectangular;

/// Longitude and colatitude, each in 0..1.
#[inline(always)]
fn uv_by(position: DVec3, atan2: impl Fn(f64, f64) -> f64) -> DVec2 {
    let ring = (position.x * position.x + position.z * position.z).sqrt();
    dvec2(0.5 + atan2(position.x, position.z) * (1.0 / TAU), atan2(ring, position.y) * (1.0 / PI))
}

/// Unlike the C library's `atan2`, this one has no branches, so a loop of them becomes vector instructions.
#[inline(always)]
fn atan2_by<const TERMS: usize>(series: &[f64; TERMS], y: f64, x: f64) -> f64 {
    let is_steep = y.abs() > x.abs();
    let (rise, run) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let slope = rise / (run + f64::MIN_POSITIVE);
    let sum =
        series[..TERMS - 1].iter().rev().fold(series[TERMS - 1], |sum, term| sum * (slope * slope) + term);
    let angle = if is_steep { FRAC_PI_2 - slope * sum } else { slope * sum };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

impl Equirectangular {
    fn uv(position: DVec3) -> DVec2 {
        uv_by(position, f64::atan2)
    }

    /// The UVs as exactly as an `f32` holds them, for loops that should compile to vector instructions.
    #[inline(always)]
    pub(in crate::surface) fn branchless_uv(position: DVec3) -> DVec2 {
        uv_by(
            position,
            #[inline(always)]
            |y, x| atan2_by(&EXACT_ARCTANGENT, y, x),
        )
    }

    fn rough_uv(position: DVec3) -> DVec2 {
        uv_by(position, |y, x| atan2_by(&ROUGH_ARCTANGENT, y, x))
    }
}

impl MapProjection for Equirectangular {
    fn traits(&self) -> ProjectionTraits {
        ProjectionTraits {
            glsl_file: "projection/equirectangular.glsl",
            reads_uvs: false,
            reads_direction: false,
            can_lie_once: true,
            closes_round: true,
            has_poles: true,
            origin: TilingOrigin::Corner,
        }
    }

    fn span(&self, base: &Base) -> DVec2 {
        dvec2(TAU, PI) * base.mesh().bounds.radius
    }

    fn whole_repeat(&self, base: &Base, _: f64) -> RepeatSize {
        RepeatSize { sides: self.span(base), keeps_aspect: false }
    }

    fn repeats(&self, _: &BaseMesh, [_, latitudes_stay_on_map]: [bool; 2]) -> [bool; 2] {
        [true, !latitudes_stay_on_map]
    }

    fn sole_uv(&self, point: ProjectedPoint) -> Option<DVec2> {
        Some(Self::uv(point.position))
    }

    #[inline]
    fn blend<Read: Fn(MapLookup) -> f64>(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        read: Read,
    ) -> f64 {
        let uv = Self::uv(point.position);
        read(MapLookup { place: mapping.place(uv), colatitude: Some(uv.y) })
    }

    fn unbroken_place(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        middle: ProjectedPoint,
    ) -> DVec2 {
        let [own, near] = [point.position, middle.position].map(Self::uv);
        let is_at_pole = own.y.min(1.0 - own.y) < 1e-9;
        mapping.place(own.with_x(if is_at_pole { near.x } else { nearest_turn(own.x, near.x) }))
    }

    fn texel_density(&self, map: &PlacedMap, _: f64) -> f64 {
        map.texels_per_uv / (PI * SQRT_2 * map.mesh().bounds.radius)
    }

    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        let bounds = map.mesh().bounds;
        let [from, to] = [a, b].map(|point| point.position - bounds.centre);
        // Meridians crowd toward the poles. Very near a pole the map fades to one height, so the crowding is limited.
        let ring = from.with_y(0.0).length().min(to.with_y(0.0).length()).max(0.1 * bounds.radius);
        let radius = from.length().min(to.length()).max(ring);
        a.position.distance(b.position) * (map.texels_per_axis / dvec2(TAU * ring, PI * radius)).max_element()
    }

    fn profile_around(
        &self,
        search: &mut ProfileSearch,
        [a, b]: [&SurfacePoint; 2],
        reach: f64,
    ) -> (Profile, f64) {
        let map = search.map();
        let middle = (a.position + b.position) * 0.5 - map.mesh().bounds.centre;
        let angle_per_length =
            map.base.planet_radius().unwrap_or_else(|| middle.length()).recip().min(f64::MAX);
        let uv = Self::rough_uv(middle);
        let angle = reach * angle_per_length;
        let from_pole = (PI * uv.y.min(1.0 - uv.y) - angle).max(0.0);
        // The radius of the smallest circle of latitude that the disc touches.
        let ring = f64::from((from_pole as f32).sin());
        let mut profile =
            search.around(map.mapping.place(uv), angle / dvec2(TAU * ring.max(POLAR_ANGLE), PI));
        if from_pole < POLAR_ANGLE {
            profile = profile.union(&search.near_pole(uv, angle / PI));
        }
        let texels_per_angle = (map.texels_per_axis.element_product() / (TAU * PI * ring.max(0.4))).sqrt();
        (profile, texels_per_angle * angle_per_length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Seeded;

    #[test]
    fn rough_uvs_are_within_a_quarter_texel_of_the_largest_map() {
        let mut seeded = Seeded::new();
        let on_axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, DVec3::ZERO - axis]);
        for direction in on_axes.chain((0..2000).map(|_| seeded.direction())) {
            let error =
                (Equirectangular::rough_uv(direction) - Equirectangular::uv(direction)).abs().max_element();
            assert!(error < 0.25 / 65536.0, "{direction}: {error}");
        }
    }

    #[test]
    fn the_arctangent_is_that_of_the_c_library() {
        let atan2 = |y, x| atan2_by(&EXACT_ARCTANGENT, y, x);
        for step in -1000..=1000 {
            let (y, x) = (f64::from(step) * PI / 1000.0).sin_cos();
            assert!((atan2(3.0 * y, 3.0 * x) - y.atan2(x)).abs() < 3e-8, "{y}, {x}");
        }
        assert_eq!([atan2(0.0, 0.0), atan2(0.0, -1.0), atan2(1.0, 0.0)], [0.0, PI, FRAC_PI_2]);
    }
}
