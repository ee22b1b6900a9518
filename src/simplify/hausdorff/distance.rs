//! The error at one place of a triangle.
//!
//! Each barycentric place gives two points, one on the triangle and one on the surface. The gap between them bounds both
//! distances that matter: from the surface to the triangle, and from the triangle to the surface. On a slope the gap is
//! much longer than either, so there both are measured properly. The surface's point is measured against the triangle
//! and its neighbours, and a search along the slope finds the surface that is nearest to the triangle's point.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3};

use super::{HausdorffEstimator, NearWall};
use crate::math::{blend, distance_to_segment, distance_to_triangle, doubled_area};
use crate::surface::{BaseSurface, SurfacePoint};

/// A gap that is under this share of the limit is taken as the error, without measuring the true distances.
pub(super) const HARMLESS: f64 = 0.5;
/// A gap is also taken as the error if its squared cosine to the triangle's normal is over this.
const SQUARE_ON: f64 = 0.95;
/// The cosine of 45°. Where the gap is nearer than that to the normal, a search is needed only beside an edge.
const GENTLE: f64 = 0.7;
/// Where the cosine between the gap and the normal is under this, the triangle is a wall. A wall's samples lie far apart
/// in space and may miss its worst point, so its distances from the surface are multiplied by [`WALL_MARGIN`].
const WALL: f64 = 0.5;
const WALL_MARGIN: f64 = 1.12;
/// A point that is within this share of the limit from the triangle itself is not measured against the neighbours. That
/// way a triangle seldom has to be measured again when a neighbour changes.
const OWN_SHARE: f64 = 0.8;
/// The most samples in a search along a slope. They narrow a wall of one texel down to a thirtieth of it.
const SEARCH_STEPS: usize = 6;
/// A search has found the nearest point once the slope that is left is under this share of the distance.
const SETTLED_SHARE: f64 = 0.2;
/// Each sample of a search lies at least this share of the bracket from both its ends, so that the bracket shrinks.
const BRACKET_MARGIN: f64 = 0.15;
/// Two points that are still far apart after their places have been drawn together by so many halvings lie on either
/// side of a step.
const STEP_HALVINGS: usize = 12;
/// Two points that have come within this share of the limit of each other have no step between them.
const NO_STEP_SHARE: f64 = 0.2;
/// A bracket that is narrower than this share of the limit has found a wall.
const NARROW_SHARE: f64 = 0.1;
/// The number of directions in which a formula's step is looked for.
const SPOKES: u32 = 8;
/// To find the foot of a step at a base edge, the surface is sampled this share of the way to the triangle's middle.
const JUST_INSIDE: f64 = 1e-6;

/// A flat triangle, and the part of the base that it stands for.
pub(crate) struct FlatTriangle {
    /// The corners before displacement, which all lie in one base triangle. Places between them are lifted onto the base.
    pub surface_points: [SurfacePoint; 3],
    /// The displaced corners, in world space.
    pub corners: [DVec3; 3],
    /// The far corner of the neighbour opposite each corner.
    pub apexes: [Option<DVec3>; 3],
    /// Its surroundings, if it has a corner on a breakline.
    pub wall: Option<NearWall>,
}

/// A search along a line of places for the surface that is nearest to a point of the triangle.
pub(super) struct SlopeSearch {
    /// The index of the place that the search starts from.
    sample: usize,
    /// The surface's point at that place, and the triangle's.
    start: DVec3,
    target: DVec3,
    /// The line's direction in barycentric places.
    heading: DVec3,
    /// The unit vector in the triangle's plane that points from the target toward the surface's point.
    slope: DVec3,
    /// How far along the line the next sample lies.
    next: f64,
    /// The last sample that fell short of the target.
    short: SlopeSample,
    /// The last sample that went past it. The two bracket the nearest point.
    far: Option<SlopeSample>,
    /// The least distance so far, with the margin.
    nearest: f64,
    /// The factor on its distances: [`WALL_MARGIN`] or 1.
    margin: f64,
}

#[derive(Clone, Copy)]
struct SlopeSample {
    along: f64,
    point: DVec3,
    /// How far the point still is from the target along the slope. It is negative past the target.
    left: f64,
}

#[derive(Default)]
pub(super) struct DistanceBuffers {
    points: Vec<DVec3>,
    tries: Vec<DVec3>,
    searches: Vec<SlopeSearch>,
}

/// Measures the errors of one triangle.
pub(super) struct Distances<'a> {
    pub estimator: &'a HausdorffEstimator<'a>,
    pub facet: &'a FlatTriangle,
    pub limit: f64,
    /// Whether any distance so far was to a neighbour.
    pub uses_neighbours: bool,
    /// Whether the triangle's distance from the surface counts too, besides the surface's distance from the mesh.
    pub is_two_way: bool,
    /// The triangle's unit normal, or zero if it has no area.
    normal: DVec3,
    /// Turns a step in space into one in barycentric places.
    gradients: DMat3,
}

impl<'a> Distances<'a> {
    #[inline]
    pub fn new(estimator: &'a HausdorffEstimator<'a>, facet: &'a FlatTriangle, limit: f64) -> Self {
        let [a, b, c] = facet.corners;
        let area = doubled_area(facet.corners);
        let reciprocal = 1.0 / area.length_squared().max(f64::MIN_POSITIVE);
        let gradient = |edge: DVec3| area.cross(edge) * reciprocal;
        let gradients = DMat3::from_cols(gradient(c - b), gradient(a - c), gradient(b - a)).transpose();
        Self {
            estimator,
            facet,
            limit,
            uses_neighbours: false,
            is_two_way: false,
            normal: area * reciprocal.sqrt(),
            gradients,
        }
    }

    /// Fills `errors` with the error at each of `places`. Once one is over the limit, the others may be left too low.
    pub fn at(&mut self, places: &[DVec3], errors: &mut [f64], work: &mut DistanceBuffers) {
        if work.points.len() < places.len() {
            work.points.resize(places.len(), DVec3::ZERO);
        }
        work.searches.clear();
        self.estimator.points(&self.facet.surface_points, places, &mut work.points);
        let harmless = (HARMLESS * self.limit).powi(2);
        let mut is_over = false;
        for (sample, ((&at, &point), error)) in places.iter().zip(&work.points).zip(&mut *errors).enumerate()
        {
            let target = blend(self.facet.corners, at);
            let gap = point - target;
            let squared = gap.length_squared();
            let rise = gap.dot(self.normal);
            *error = squared.sqrt();
            let is_square_on = rise * rise >= SQUARE_ON * squared;
            if let Some(wall) = &self.facet.wall
                && is_square_on
                && *error > OWN_SHARE * self.limit
                && !is_over
            {
                // A plateau's face reaches out over the stairs of the wall beside it.
                self.uses_neighbours = true;
                let to_mesh = wall.distance_to(point, self.limit);
                if to_mesh <= self.limit {
                    *error = to_mesh.max(self.distance_to_wall(wall, at, [point, target]));
                }
                is_over |= *error > self.limit;
            } else if (squared > harmless) & !is_square_on && self.normal != DVec3::ZERO {
                let apart = *error;
                let step = self.gradients * gap;
                *error = self.mesh_distance(point, at + step, rise.abs());
                if let Some(wall) = self.facet.wall.as_ref().filter(|_| *error > OWN_SHARE * self.limit) {
                    self.uses_neighbours = true;
                    *error = error.min(wall.distance_to(point, self.limit));
                }
                is_over |= *error > self.limit;
                // The surface over the target comes from the place `at - step`. If that is in the triangle, it has samples of
                // its own, which measure it.
                let is_covered = apart <= self.limit || (at - step).min_element() > 0.0;
                if is_covered && rise.abs().min(*error) >= GENTLE * apart {
                    *error = error.max(rise.abs());
                } else if self.is_two_way && !is_over {
                    let slide = gap - self.normal * rise;
                    let (slope, left) = slide.normalize_and_length();
                    let margin = if rise.abs() < WALL * apart { WALL_MARGIN } else { 1.0 };
                    work.searches.push(SlopeSearch {
                        sample,
                        start: point,
                        target,
                        heading: -step,
                        slope,
                        next: 1.0,
                        short: SlopeSample { along: 0.0, point, left },
                        far: None,
                        nearest: apart,
                        margin,
                    });
                }
            }
        }
        if !is_over && !work.searches.is_empty() {
            self.raise_to_surface_distance(places, errors, work);
        }
    }

    /// The distance from a point to the mesh. The point lies `height` from the triangle's plane, over the place `foot`.
    fn mesh_distance(&mut self, point: DVec3, foot: DVec3, height: f64) -> f64 {
        if foot.min_element() >= 0.0 {
            return height;
        }
        let FlatTriangle { corners, apexes, .. } = self.facet;
        let mut nearest = f64::INFINITY;
        for (k, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            if foot[k] < 0.0 {
                nearest = nearest.min(distance_to_segment(point, [corners[i], corners[j]]));
            }
        }
        if nearest > OWN_SHARE * self.limit {
            self.uses_neighbours = true;
            for (k, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                if let Some(apex) = apexes[k].filter(|_| foot[k] < 0.0) {
                    nearest = nearest.min(distance_to_triangle(point, [corners[i], corners[j], apex]));
                }
            }
        }
        nearest
    }

    /// Raises the errors to the distances from the triangle to the surface, by the false-position method. Every
    /// distance is to a real point of the surface, so a search that fails can only overstate the error.
    fn raise_to_surface_distance(&self, places: &[DVec3], errors: &mut [f64], work: &mut DistanceBuffers) {
        let DistanceBuffers { points, tries, searches } = work;
        for _ in 0..SEARCH_STEPS {
            tries.clear();
            tries.extend(
                searches
                    .iter()
                    .map(|search| self.on_base(places[search.sample] + search.heading * search.next)),
            );
            self.estimator.points(&self.facet.surface_points, tries, points);
            let mut found = points.iter();
            searches.retain_mut(|search| {
                let point = *found.next().expect("each search has a sample");
                let gap = point - search.target;
                let distance = gap.length();
                let left = gap.dot(search.slope);
                search.nearest = search.nearest.min(search.margin * distance);
                let error = &mut errors[search.sample];
                let is_settled = left.abs() < SETTLED_SHARE * distance && search.nearest <= self.limit;
                if is_settled || search.nearest <= error.max(HARMLESS * self.limit) {
                    *error = error.max(search.nearest);
                    return false;
                }
                search.step(point);
                self.narrow_wall_distance(search).inspect(|distance| *error = error.max(*distance)).is_none()
            });
            if searches.is_empty() {
                return;
            }
        }
        searches.sort_unstable_by(|a, b| b.nearest.total_cmp(&a.nearest));
        for search in searches {
            let at = places[search.sample];
            if let Some(wall) = &self.facet.wall {
                let to_wall = self.distance_to_wall(wall, at, [search.start, search.target]);
                search.nearest = search.nearest.min(to_wall);
            } else if search.nearest > OWN_SHARE * self.limit {
                let to_wall = self.step_distance(at, search).min(self.seam_distance(at, search.target));
                search.nearest = search.nearest.min(search.margin * to_wall);
            }
            if search.nearest > self.limit && self.estimator.error_of_formulas.is_some() {
                search.nearest =
                    search.nearest.min(search.margin * self.nearby_step_distance(at, search.target));
            }
            errors[search.sample] = errors[search.sample].max(search.nearest);
            if search.nearest > self.limit {
                return;
            }
        }
    }

    /// A bound on a search's distance, once it has bracketed a formula's wall so narrowly that going on would gain little.
    /// Within the bracket the surface passes every height between its ends.
    fn narrow_wall_distance(&self, search: &SlopeSearch) -> Option<f64> {
        let far = search.far.filter(|_| self.estimator.error_of_formulas.is_some())?;
        let on_base = blend(self.facet.surface_points.map(|point| point.position), search.heading);
        let width =
            (on_base * self.estimator.surface().scale).length() * (far.along - search.short.along).abs();
        let distance = distance_to_segment(search.target, [search.short.point, far.point]) + width;
        let is_enough = distance < HARMLESS * self.limit || width < NARROW_SHARE * self.limit;
        is_enough.then_some(search.nearest.min(search.margin * distance))
    }

    /// The distance from a search's target to a step in the surface, or infinity if the search brackets none.
    ///
    /// Where a map ends or wraps round with a step, the surface has a vertical wall that no place lies on. That wall must
    /// count as surface, or no mesh could come near enough.
    fn step_distance(&self, at: DVec3, search: &SlopeSearch) -> f64 {
        let Some(mut far) = search.far else { return f64::INFINITY };
        let mut short = search.short;
        let mut nearest = f64::INFINITY;
        for _ in 0..STEP_HALVINGS {
            if short.point.distance(far.point) < NO_STEP_SHARE * self.limit {
                return nearest;
            }
            let along = short.along.midpoint(far.along);
            let mut point = [DVec3::ZERO];
            self.estimator.points(
                &self.facet.surface_points,
                &[self.on_base(at + search.heading * along)],
                &mut point,
            );
            let middle = search.tried(along, point[0]);
            nearest = nearest.min(middle.point.distance(search.target));
            *(if middle.left > 0.0 { &mut short } else { &mut far }) = middle;
        }
        nearest.min(distance_to_segment(search.target, [short.point, far.point]))
    }

    /// The distance from `target` to a step in any direction from its place. A formula's steps run any way, so the line of
    /// a search may never cross one that is just beside it.
    fn nearby_step_distance(&self, at: DVec3, target: DVec3) -> f64 {
        let surface = self.estimator.surface();
        let centre = surface.base.lift(SurfacePoint::between(&self.facet.surface_points, at));
        let point_toward = |end: SurfacePoint, share: f64| {
            let mut point = [DVec3::ZERO];
            self.estimator.points(&[centre, end, end], &[DVec3::X.lerp(DVec3::Y, share)], &mut point);
            (share, point[0])
        };
        let distance = |ends: &[(f64, DVec3); 2]| distance_to_segment(target, ends.map(|(_, point)| point));
        let start = point_toward(centre, 0.0);
        let spokes = (0..SPOKES).map(|spoke| {
            let step = DVec2::from_angle(TAU * f64::from(spoke) / f64::from(SPOKES))
                * (self.limit / surface.mean_scale());
            let end = surface.base.moved(&centre, step);
            (end, [start, point_toward(end, 1.0)])
        });
        let (end, mut bracket) =
            spokes.min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))).expect("there are spokes");
        for _ in 0..STEP_HALVINGS {
            let middle = point_toward(end, bracket[0].0.midpoint(bracket[1].0));
            let [near, far] = [[bracket[0], middle], [middle, bracket[1]]];
            bracket = if distance(&near) <= distance(&far) { near } else { far };
        }
        distance(&bracket)
    }

    /// The distance from `target` to a step at an edge or corner of the base triangle, which a search cannot cross.
    fn seam_distance(&self, at: DVec3, target: DVec3) -> f64 {
        let surface = self.estimator.surface();
        let surface_point = SurfacePoint::between(&self.facet.surface_points, at);
        let to_wall = |weights: DVec3| {
            let weights = weights / weights.element_sum();
            let [on_edge, within] = [0.0, JUST_INSIDE].map(|share| {
                SurfacePoint::in_triangle(
                    surface.mesh(),
                    surface_point.triangle,
                    weights.lerp(DVec3::splat(1.0 / 3.0), share),
                )
            });
            let mut ends = [DVec3::ZERO; 2];
            self.estimator.points(&[on_edge, within, within], &[DVec3::X, DVec3::Y], &mut ends);
            distance_to_segment(target, ends)
        };
        let on_edges = DVec3::AXES
            .map(|axis| surface_point.weights * (1.0 - axis))
            .into_iter()
            .filter(|weights| *weights != DVec3::ZERO);
        on_edges
            .chain([DVec3::AXES[surface_point.weights.max_position()]])
            .map(to_wall)
            .fold(f64::INFINITY, f64::min)
    }

    /// Moves a place that lies outside the base triangle back onto its border.
    fn on_base(&self, at: DVec3) -> DVec3 {
        let [a, b, c] = &self.facet.surface_points;
        let to_base = DMat3::from_cols(a.weights, b.weights, c.weights);
        let weights = to_base * at;
        if weights.min_element() >= 0.0 {
            return at;
        }
        let weights = weights.max(DVec3::ZERO);
        to_base.try_inverse().map_or(DVec3::X, |from_base| from_base * (weights / weights.element_sum()))
    }
}

impl SlopeSearch {
    fn tried(&self, along: f64, point: DVec3) -> SlopeSample {
        SlopeSample { along, point, left: (point - self.target).dot(self.slope) }
    }

    /// Takes in the point that the last sample found, and chooses where to sample next.
    fn step(&mut self, point: DVec3) {
        let tried = self.tried(self.next, point);
        if tried.left > 0.0 {
            let before = std::mem::replace(&mut self.short, tried);
            if self.far.is_none() {
                let gained = (before.left - tried.left).max(0.5 * tried.left);
                self.next += (tried.along - before.along) * tried.left / gained;
            }
        } else {
            self.far = Some(tried);
        }
        if let Some(far) = self.far {
            let short = self.short;
            let share = short.left / (short.left - far.left).max(f64::MIN_POSITIVE);
            self.next =
                short.along + (far.along - short.along) * share.clamp(BRACKET_MARGIN, 1.0 - BRACKET_MARGIN);
        }
    }
}
