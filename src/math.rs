//! Small pieces of arithmetic and geometry that several modules share.

use std::ops::{Add, Div, Mul, Sub};

use glam::{DMat2, DVec2, DVec3};

/// The number of samples that vectorised code processes at once.
pub(crate) const LANES: usize = 8;

/// A spiral that turns by this share of a circle from each point to the next covers a disc evenly.
pub(crate) const GOLDEN_TURN: f64 = 0.618_033_988_749_895;

/// A bounding sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

#[inline]
pub(crate) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rounds down to an integer. It is faster than `f64::floor`, which calls into the C library unless SSE4 is enabled.
#[inline]
pub(crate) fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > value))
}

/// Barycentric interpolation. On an edge, where one weight is zero, the result is the same bit for bit whichever order
/// the other two corners are in. Neighbouring triangles rely on that to meet exactly.
#[inline]
pub(crate) fn blend([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// A triangle's area vector: it points along the normal, and its length is twice the area.
#[inline]
pub(crate) fn doubled_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The minimum and maximum corner of the points' axis-aligned bounding box.
pub(crate) fn enclosing_box(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

#[inline]
pub(crate) fn distance_to_segment(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
}

pub(crate) fn distance_to_triangle(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let normal = doubled_area(corners);
    let mut nearest = f64::INFINITY;
    for [from, to] in [[a, b], [b, c], [c, a]] {
        if doubled_area([from, to, point]).dot(normal) <= 0.0 {
            nearest = nearest.min(distance_to_segment(point, [from, to]));
        }
    }
    if nearest.is_finite() { nearest } else { (point - a).dot(normal).abs() / normal.length() }
}

/// The barycentric weights of the point of a triangle that is nearest to the origin.
pub(crate) fn nearest_weights(corners @ [a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = doubled_area(corners);
    let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_side = |i: usize, j: usize| {
        let along = corners[j] - corners[i];
        let share = (-corners[i].dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        ((corners[i] + along * share).length_squared(), DVec3::AXES[i].lerp(DVec3::AXES[j], share))
    };
    let nearer = |a: (f64, DVec3), b: (f64, DVec3)| if b.0 < a.0 { b } else { a };
    nearer(nearer(on_side(0, 1), on_side(1, 2)), on_side(2, 0)).1
}

/// A triangle as it lies in a map, which turns places there into barycentric weights.
pub(crate) struct MapTriangle {
    pub corners: [DVec2; 3],
    /// Turns a step in the map into the change of the second and the third weight.
    to_weights: DMat2,
}

impl MapTriangle {
    /// There is none without an area.
    pub fn new(corners @ [a, b, c]: [DVec2; 3]) -> Option<Self> {
        Some(Self { corners, to_weights: DMat2::from_cols(b - a, c - a).try_inverse()? })
    }

    /// The change of the weights over a step.
    #[inline]
    pub fn step(&self, step: DVec2) -> DVec3 {
        let [second, third] = (self.to_weights * step).to_array();
        DVec3::new(-second - third, second, third)
    }

    #[inline]
    pub fn weights(&self, place: DVec2) -> DVec3 {
        DVec3::X + self.step(place - self.corners[0])
    }

    pub fn doubled_area(&self) -> f64 {
        self.to_weights.determinant().abs().recip()
    }

    /// The length of the side opposite each corner.
    pub fn sides(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        DVec3::new(b.distance(c), c.distance(a), a.distance(b))
    }

    /// Each corner's distance from the line through the other two.
    pub fn altitudes(&self) -> DVec3 {
        self.doubled_area() / self.sides()
    }

    /// The lowest and the highest corner of the box round it.
    pub fn bounds(&self) -> [DVec2; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

/// `f32` or `f64`, for a formula that serves both the exact path and the one that uses vector instructions.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn of(constant: f64) -> Self;
    fn sqrt(self) -> Self;
    /// Clamps to 0..1.
    fn saturate(self) -> Self;
}

macro_rules! reals {
    ($($type:ty),+) => {$(
        impl Real for $type {
            #[inline(always)]
            fn of(constant: f64) -> Self {
                constant as Self
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn saturate(self) -> Self {
                self.clamp(0.0, 1.0)
            }
        }
    )+};
}

reals!(f32, f64);

/// The number of decimal places that show a length to this precision.
pub(crate) fn decimals_for(precision: f64) -> usize {
    (-precision.log10()).ceil().clamp(0.0, 17.0) as usize
}
