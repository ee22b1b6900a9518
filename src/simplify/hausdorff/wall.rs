//! Distances at the wall of a black-and-white map.
//!
//! A mesh's wall runs straight through the stairs of the true one. So the gap between the two can be as long as the wall is
//! high, while the nearest point lies less than a texel to one side, in a direction that no slope tells.

use glam::{BVec3, DMat3, DVec2, DVec3, dvec2};

use super::distance::{Distances, HARMLESS};
use crate::math::{LANES, MapTriangle, blend, distance_to_segment, distance_to_triangle};

/// The directions in the map in which the wall is looked for. Its stairs face along the first four.
const SPOKES: [DVec2; LANES] = [
    DVec2::X,
    DVec2::Y,
    DVec2::NEG_X,
    DVec2::NEG_Y,
    DVec2::ONE,
    DVec2::NEG_ONE,
    dvec2(1.0, -1.0),
    dvec2(-1.0, 1.0),
];
/// How often each spoke is halved.
const HALVINGS: usize = 5;
/// A sample has reached the target's height once it is within this share of the limit from it.
const REACHED: f64 = 0.15;

pub(crate) struct NearWall {
    /// The faces round the triangle's corners on breaklines.
    pub faces: Vec<[DVec3; 3]>,
    /// Whether the base goes on across each side of its triangle with so little bend that a search may follow it there.
    pub is_smooth: BVec3,
}

impl NearWall {
    /// The distance from a point to the faces. It is exact only near the limit.
    pub(super) fn distance_to(&self, point: DVec3, limit: f64) -> f64 {
        let mut nearest = f64::INFINITY;
        for &corners @ [a, b, c] in &self.faces {
            if point.distance_squared(point.clamp(a.min(b).min(c), a.max(b).max(c)))
                < nearest.min(limit).powi(2)
            {
                nearest = nearest.min(distance_to_triangle(point, corners));
                if nearest < HARMLESS * limit {
                    break;
                }
            }
        }
        nearest
    }
}

impl Distances<'_> {
    /// A bound on the distance to the surface from the triangle's point `target`, whose place has the surface's point `start`.
    pub(super) fn distance_to_wall(&self, wall: &NearWall, at: DVec3, [start, target]: [DVec3; 2]) -> f64 {
        let (up, mut nearest) = (target - start).normalize_and_length();
        let Some(spokes) = self.spokes(wall, at).filter(|_| self.is_two_way) else {
            return if self.is_two_way { nearest } else { 0.0 };
        };
        let mut short = [(0.0_f64, start); LANES];
        let mut far = [(1.0, None); LANES];
        for _ in 0..HALVINGS {
            let shares: [f64; LANES] = std::array::from_fn(|lane| short[lane].0.midpoint(far[lane].0));
            let places: [DVec3; LANES] = std::array::from_fn(|lane| at + spokes[lane] * shares[lane]);
            let mut points = [DVec3::ZERO; LANES];
            self.estimator.points(&self.facet.surface_points, &places, &mut points);
            for (lane, point) in points.into_iter().enumerate() {
                nearest = nearest.min(point.distance(target));
                match (target - point).dot(up) > REACHED * self.limit {
                    true => short[lane] = (shares[lane], point),
                    false => far[lane] = (shares[lane], Some(point)),
                }
            }
            if nearest < HARMLESS * self.limit {
                return nearest;
            }
        }
        let brackets = short.into_iter().zip(far).filter_map(|((_, short), (_, far))| Some([short, far?]));
        brackets.map(|ends| distance_to_segment(target, ends)).fold(nearest, f64::min)
    }

    /// The barycentric step along each spoke. It is as long as the limit, unless the base ends or bends before that.
    fn spokes(&self, wall: &NearWall, at: DVec3) -> Option<[DVec3; LANES]> {
        let surface = self.estimator.surface();
        let placed = &surface.displacement.sole_map()?.placed;
        let [a, b, c] = &self.facet.surface_points;
        let in_texels = |uv: DVec2| placed.mapping.transform.matrix2 * (uv - a.uv) * placed.size;
        let texels = MapTriangle::new([a.uv, b.uv, c.uv].map(in_texels))?;
        let to_base = DMat3::from_cols(a.weights, b.weights, c.weights);
        let room = (to_base * at).max(DVec3::ZERO);
        Some(SPOKES.map(|spoke| {
            let step = texels.step(spoke);
            let length = (blend([a.position, b.position, c.position], step) * surface.scale).length();
            let change = to_base * step;
            let is_free = wall.is_smooth | change.cmpge(DVec3::ZERO);
            step * DVec3::select(is_free, DVec3::INFINITY, room / -change)
                .min_element()
                .min(self.limit / length)
        }))
    }
}
