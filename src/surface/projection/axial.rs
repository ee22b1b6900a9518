//! The planar and the cylinder mapping, worked out for each point: the twin of `glsl/projection/axial.glsl`.
//!
//! A mesh has one set of UVs, into which only the first layer's mapping can be baked. So further layers use this. Where
//! a baked mapping goes from one view to another at a face's edge, this one blends them by the point's direction.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DVec2, DVec3, dvec2};

use super::{
    MapLookup, MapProjection, ProjectedPoint, ProjectionTraits, RepeatSize, TilingOrigin, nearest_turn,
};
use crate::asset::error_pyramid::Profile;
use crate::math::smoothstep;
use crate::mesh::{Projector, Shell, front_of, view_along};
use crate::surface::mapping::PlacedMap;
use crate::surface::source::ProfileSearch;
use crate::surface::{Base, BaseSurface, SurfacePoint, TextureMapping};

/// Each pair is the cosines over which a view fades in: a cylinder's end, the back of a planar mapping, and a stamp,
/// which is a map that lies only once.
const END: [f64; 2] = [0.8, 0.92];
const BACK: [f64; 2] = [0.4, 0.6];
const STAMP: [f64; 2] = [0.05, 0.3];
/// The place that stands for all that a stamp stays off.
const OFF_THE_MAP: f64 = -1e4;
/// Nearer to a cylinder's axis than this share of its circumference, the texels crowd no further.
const NEAREST_TO_AXIS: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axial {
    /// Of unit length.
    pub axis: DVec3,
    /// A point of the axis, counted from the centre of the base.
    pub centre: DVec3,
    /// The length of one UV unit. For a cylinder it is the circumference.
    pub span: f64,
    /// Whether it is the cylinder mapping.
    pub wraps: bool,
}

impl Axial {
    /// It lies as the projector would on the base's shell. A built-in shape has none, and is round about its centre.
    pub fn on(base: &Base, shell: Option<&Shell>, projector: Projector) -> Self {
        let middle = base.mesh().bounds.centre;
        let (centre, span) = shell.map_or_else(
            || (middle, base.size().max_element() * if projector.closes_round { PI } else { 1.0 }),
            |shell| shell.centre_and_span(projector),
        );
        Self {
            axis: projector.axis.unwrap_or(DVec3::Y),
            centre: centre - middle,
            span,
            wraps: projector.closes_round,
        }
    }

    /// From a position to right, down and outward in the main view and in the views of both ends. Lengths are in spans.
    fn views(&self) -> [DAffine3; 3] {
        let seen_from = |side: DVec3| {
            DMat3::from_cols_array_2d(
                &DVec3::AXES.map(|axis| view_along(side, axis).extend(side.dot(axis)).into()),
            )
        };
        let front = front_of(self.axis);
        let wall = DMat3::from_cols(self.axis.cross(front), -self.axis, front).transpose();
        [if self.wraps { wall } else { seen_from(self.axis) }, seen_from(self.axis), seen_from(-self.axis)]
            .map(|turn| DAffine3::from_mat3(turn / self.span) * DAffine3::from_translation(-self.centre))
    }

    fn uvs(&self, position: DVec3) -> [DVec2; 3] {
        let [main, front, back] = self.views().map(|view| view.transform_point3(position));
        let main = if self.wraps { dvec2(main.x.atan2(main.z) / TAU, main.y) } else { main.truncate() };
        [main, front.truncate(), back.truncate()].map(|uv| uv + 0.5)
    }

    /// The views' weights. `slack` widens every fade's reach, to find the views that may count nearby.
    fn weights(&self, is_once: bool, point: ProjectedPoint, slack: f64) -> [f64; 3] {
        let direction = point.direction.normalize_or_zero();
        let along = direction.dot(self.axis);
        let outward = (point.position - self.centre).reject_from(self.axis).normalize_or_zero();
        let fade = |[from, to]: [f64; 2], cosine: f64| smoothstep(from, to, cosine);
        let others = |slack: f64| match (is_once, self.wraps) {
            (true, true) => [1.0 - fade(STAMP, direction.dot(outward) - slack), 0.0],
            (true, false) => [1.0 - fade(STAMP, along - slack), 0.0],
            (false, true) => [fade(END, along + slack), fade(END, slack - along)],
            (false, false) => [0.0, fade(BACK, slack - along)],
        };
        let ([front, back], [least_front, least_back]) = (others(slack), others(-slack));
        [1.0 - least_front - least_back, front, back]
    }

    fn places(&self, mapping: &TextureMapping, position: DVec3) -> [DVec2; 3] {
        let [main, front, back] = self.uvs(position).map(|uv| mapping.place(uv));
        [main, if mapping.is_once { DVec2::splat(OFF_THE_MAP) } else { front }, back]
    }

    /// How many times narrower than on the main wall a cylinder's texels are, at most, within `reach` of a position.
    fn crowding(&self, position: DVec3, reach: f64) -> f64 {
        let radius = (position - self.centre).reject_from(self.axis).length() - reach;
        if self.wraps { (self.span / TAU / radius.max(NEAREST_TO_AXIS * self.span)).max(1.0) } else { 1.0 }
    }
}

impl MapProjection for Axial {
    fn traits(&self) -> ProjectionTraits {
        ProjectionTraits {
            glsl_file: "projection/axial.glsl",
            reads_uvs: false,
            reads_direction: true,
            can_lie_once: true,
            closes_round: self.wraps,
            has_poles: false,
            origin: if self.wraps { TilingOrigin::Middle } else { TilingOrigin::Corner },
        }
    }

    fn span(&self, _: &Base) -> DVec2 {
        DVec2::splat(self.span)
    }

    fn whole_repeat(&self, _: &Base, aspect: f64) -> RepeatSize {
        match self.wraps {
            true => RepeatSize { sides: dvec2(self.span, self.span / aspect), keeps_aspect: true },
            false => RepeatSize::within_square(self.span, aspect),
        }
    }

    fn blend<Read: Fn(MapLookup) -> f64>(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        read: Read,
    ) -> f64 {
        let views = self.weighted_places(mapping, point).into_iter();
        views.filter(|(_, weight)| *weight > 0.0).map(|(place, weight)| weight * read(place.into())).sum()
    }

    fn weighted_places(&self, mapping: &TextureMapping, point: ProjectedPoint) -> [(DVec2, f64); 3] {
        let (places, weights) =
            (self.places(mapping, point.position), self.weights(mapping.is_once, point, 0.0));
        [0, 1, 2].map(|view| (places[view], weights[view]))
    }

    fn unbroken_place(
        &self,
        mapping: &TextureMapping,
        point: ProjectedPoint,
        middle: ProjectedPoint,
    ) -> DVec2 {
        let [own, near] = [point, middle].map(|point| self.uvs(point.position)[0]);
        mapping.place(if self.wraps { own.with_x(nearest_turn(own.x, near.x)) } else { own })
    }

    fn texel_density(&self, map: &PlacedMap, _: f64) -> f64 {
        map.texels_per_uv / self.span
    }

    fn texels_between(&self, map: &PlacedMap, a: &SurfacePoint, b: &SurfacePoint) -> f64 {
        let crowding = |end: &SurfacePoint| {
            let point = ProjectedPoint::new(map.mesh(), end);
            if self.weights(map.mapping.is_once, point, 0.0)[0] > 0.0 {
                self.crowding(point.position, 0.0)
            } else {
                1.0
            }
        };
        a.position.distance(b.position) * map.texels_per_axis.max_element() / self.span
            * crowding(a).max(crowding(b))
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
        let is_near_mitre = [a, b].into_iter().any(|end| end.direction.length_squared() > 1.01);
        let turn = if is_near_mitre {
            1.0
        } else {
            2.0 * a.direction.distance(b.direction) + reach / map.mesh().bounds.radius
        };
        let weights = self.weights(map.mapping.is_once, middle, turn);
        let crowding = if weights[0] > 0.0 { self.crowding(middle.position, reach) } else { 1.0 };
        let places = self.places(&map.mapping, middle.position);
        let profiles = (0..3).filter(|&view| weights[view] > 0.0).map(|view| {
            search
                .around(places[view], dvec2(if view == 0 { crowding } else { 1.0 }, 1.0) * reach / self.span)
        });
        let profile =
            profiles.reduce(|all, profile| all.union(&profile)).expect("the weights sum to at least 1");
        (profile, crowding * self.texel_density(map, 0.0))
    }

    fn shader_constants(&self) -> &'static [(&'static str, f64)] {
        &[
            ("AXIAL_END_FROM", END[0]),
            ("AXIAL_END_TO", END[1]),
            ("AXIAL_BACK_FROM", BACK[0]),
            ("AXIAL_BACK_TO", BACK[1]),
            ("AXIAL_STAMP_FROM", STAMP[0]),
            ("AXIAL_STAMP_TO", STAMP[1]),
            ("AXIAL_OFF_THE_MAP", OFF_THE_MAP),
        ]
    }

    fn shader_views(&self) -> Option<[DAffine3; 3]> {
        Some(self.views())
    }
}
