//! Fits the cylinder that the cylinder mapping wraps a map around. The fit is robust, so that a mug's handle or a
//! vase's foot neither moves the axis nor changes the radius.

use std::f64::consts::TAU;

use foldhash::HashMap;
use glam::{DMat2, DVec2, DVec3, dvec2};

use crate::math::doubled_area;
use crate::mesh::Shell;

/// A facet belongs to the round wall if the line along its normal passes within this fraction of the radius from the
/// axis.
const MAX_MISS: f64 = 0.1;
/// Facets lie in one plane if their normals, and their distances as shares of the model's radius, round to the same multiple
/// of this.
const SAME_PLANE: f64 = 0.003;
/// Iterations of the reweighted least-squares fit.
const ROUNDS: i32 = 12;
/// The directions round the axis fall into this many sectors,
pub(super) const SECTORS: usize = 16;
/// and the wall faces one if it has this share of an even part of the outward facets' area there.
const MIN_SECTOR_SHARE: f64 = 0.3;

pub(super) struct Wall {
    /// The point on the axis that is halfway along the model.
    pub centre: DVec3,
    pub radius: f64,
    /// The number of sectors that the wall faces: all of them for a turned part, and six for a nut.
    pub sides: usize,
    /// The mean, by area, of how far the normals miss the axis. It runs from 0 for a turned part to 1 if all miss it widely.
    pub misfit: f64,
}

/// A triangle projected along the axis, onto the plane of the model's cross-section.
struct WallFacet {
    area: f64,
    normal: DVec2,
    corners: [DVec2; 3],
    /// The signed distance from the origin to the line that runs along the normal through the middle of the facet's flat face.
    across: f64,
}

impl WallFacet {
    /// The signed distance from a candidate axis to the line along this facet's normal. It is zero on a perfect
    /// cylinder.
    fn miss(&self, axis: DVec2) -> f64 {
        self.normal.perp_dot(axis) - self.across
    }
}

impl Shell {
    pub(super) fn wall(&self, axis: DVec3) -> Wall {
        let (x, y) = axis.any_orthonormal_pair();
        let flat = |vector: DVec3| dvec2(vector.dot(x), vector.dot(y));
        let facet = |face: usize| {
            let area = flat(doubled_area(self.of_face(face)));
            let corners = self.of_face(face).map(|at| flat(at - self.bounds.centre));
            Some(WallFacet { area: area.length(), normal: area.try_normalize()?, corners, across: 0.0 })
        };
        let mut facets: Vec<WallFacet> = (0..self.faces.len()).filter_map(facet).collect();
        find_middles(&mut facets, self.bounds.radius);
        let scale = median_radius(&facets, DVec2::ZERO).unwrap_or(self.bounds.radius);
        let share = |axis: DVec2| {
            let near = facets.iter().filter(|facet| facet.miss(axis).abs() < MAX_MISS * scale);
            near.map(|facet| facet.area).sum::<f64>() / facets.iter().map(|facet| facet.area).sum::<f64>()
        };
        let fitted = meeting_point(&facets, scale);
        // Leave the centre of the bounding box only if the fit explains over half of the area, and clearly more than
        // the centre does.
        let axis = if share(fitted) > f64::max(0.5, 1.2 * share(DVec2::ZERO)) { fitted } else { DVec2::ZERO };
        // A facet that faces nearly along the axis misses it by little in space, so its projected area counts.
        let missed =
            |facet: &WallFacet| facet.area * f64::min(facet.miss(axis).abs() / (MAX_MISS * scale), 1.0);
        let area: f64 = (0..self.faces.len()).map(|face| doubled_area(self.of_face(face)).length()).sum();
        Wall {
            misfit: facets.iter().map(missed).sum::<f64>() / area,
            centre: self.bounds.centre + x * axis.x + y * axis.y,
            radius: median_radius(&facets, axis).unwrap_or(scale),
            sides: sides(&facets, axis, MAX_MISS * scale),
        }
    }
}

/// Sets each facet's `across`. The triangles of a flat face share one middle, which does not depend on how the face was cut.
fn find_middles(facets: &mut [WallFacet], radius: f64) {
    let plane = |facet: &WallFacet| {
        let offset = facet.normal.dot(facet.corners.iter().sum()) / (3.0 * radius);
        (facet.normal.extend(offset) / SAME_PLANE).round().as_ivec3()
    };
    let mut spans = HashMap::<_, [f64; 2]>::default();
    for facet in &*facets {
        let [low, high] = spans.entry(plane(facet)).or_insert([f64::MAX, f64::MIN]);
        let across = DVec3::from(facet.corners.map(|corner| facet.normal.perp_dot(corner)));
        [*low, *high] = [low.min(across.min_element()), high.max(across.max_element())];
    }
    for facet in facets {
        let [low, high] = spans[&plane(facet)];
        facet.across = low.midpoint(high);
    }
}

/// The flat sides of a box face away from its axis too, but in only a few directions.
fn sides(facets: &[WallFacet], axis: DVec2, max_miss: f64) -> usize {
    let mut sectors = [0.0; SECTORS];
    let mut total = 0.0;
    for facet in facets.iter().filter(|facet| facet.normal.dot(facet.corners[0] - axis) > 0.0) {
        // The odd offset keeps the facets of a regular polygon off the sectors' borders.
        let sector = (facet.normal.to_angle() / TAU + 1.01) * SECTORS as f64;
        sectors[sector as usize % SECTORS] +=
            if facet.miss(axis).abs() < max_miss { facet.area } else { 0.0 };
        total += facet.area;
    }
    sectors.iter().filter(|&&area| area > MIN_SECTOR_SHARE * total / SECTORS as f64).count()
}

/// The point where most of the facets' normals meet, by iteratively reweighted least squares. Each round gives outliers
/// less weight.
fn meeting_point(facets: &[WallFacet], scale: f64) -> DVec2 {
    (0..ROUNDS).fold(DVec2::ZERO, |point, round| {
        let width = scale * f64::max(0.7f64.powi(round), 0.5 * MAX_MISS);
        let mut products = DMat2::ZERO;
        let mut sum = DVec2::ZERO;
        for facet in facets {
            let weight = facet.area / (1.0 + (facet.miss(point) / width).powi(2)).powi(2);
            let side = facet.normal.perp();
            products += DMat2::from_cols(side * side.x, side * side.y) * weight;
            sum += side * facet.across * weight;
        }
        products.inverse_or_zero() * sum
    })
}

/// The area-weighted median distance from the axis of the facets that face away from it.
fn median_radius(facets: &[WallFacet], axis: DVec2) -> Option<f64> {
    let outward = facets.iter().filter(|facet| facet.normal.dot(facet.corners[0] - axis) > 0.0);
    let radius =
        |facet: &WallFacet| facet.corners.iter().map(|corner| corner.distance(axis)).fold(0.0, f64::max);
    let mut radii: Vec<(f64, f64)> = outward.map(|facet| (radius(facet), facet.area)).collect();
    radii.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut rest = radii.iter().map(|(_, area)| area).sum::<f64>() / 2.0;
    radii.into_iter().find_map(|(radius, area)| {
        rest -= area;
        (rest <= 0.0).then_some(radius)
    })
}
