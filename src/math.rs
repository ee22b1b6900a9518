//! Arithmetic that several folders share.

use glam::DVec3;

/// How many samples vector instructions take at once.
pub(crate) const LANES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

pub(crate) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Without SSE4, `f64::floor` is a call into the C library.
#[inline]
pub(crate) fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > value))
}

/// With a weight of zero, the order of the other two corners does not change a bit of the result.
#[inline]
pub(crate) fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// A triangle's normal, twice as long as its area.
#[inline]
pub(crate) fn doubled_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The lowest corner and the highest.
pub(crate) fn enclosing_box(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

#[inline]
pub(crate) fn distance_to_segment(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
}

pub(crate) fn distance_to_triangle(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, mut nearest) = (doubled_area(corners), f64::INFINITY);
    for [from, to] in [[a, b], [b, c], [c, a]] {
        if doubled_area([from, to, point]).dot(normal) <= 0.0 {
            nearest = nearest.min(distance_to_segment(point, [from, to]));
        }
    }
    if nearest.is_finite() { nearest } else { (point - a).dot(normal).abs() / normal.length() }
}
