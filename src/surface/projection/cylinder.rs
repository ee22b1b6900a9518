//! `--mapping cylinder`: the map is wrapped round an axis, and lies flat on the ends.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2};

use super::{cuboid, nearest_turn};
use crate::mesh::{ProjectedFace, Projector, front_of};

/// A triangle within 3° of square to the axis is on an end, even if a fillet makes it one smooth region with the wall.
const END_COSINE: f64 = 0.9986;
/// A face is no part of the wall if it faces round the axis by more than this share, and more than it faces out or in.
const SIDEWAYS_SHARE: f64 = 0.4;

/// `axis` must be of unit length.
pub(crate) fn projector(axis: DVec3) -> Projector {
    Projector { name: "cylinder", axis: Some(axis), closes_round: true, project }
}

fn project(face: &ProjectedFace) -> Option<[DVec2; 3]> {
    let ProjectedFace { region, axis, .. } = *face;
    let is_end = region.is_square_to(axis);
    if is_end || face.normal.dot(axis).abs() > END_COSINE {
        let outward = if is_end { region.across } else { face.normal };
        return (!face.is_stamp).then(|| face.seen_from(axis * outward.dot(axis).signum()));
    }
    if face.is_stamp && !face.faces(face.away_from_axis()) {
        return None;
    }
    // Wrapping would smear the map over a face that runs away from the axis, as on a handle or a rib.
    if !face.is_stamp && region.sideways > f64::max(SIDEWAYS_SHARE * region.area, region.outward.abs()) {
        return cuboid::project(face);
    }
    // From inside a bore, right is the other way round.
    let is_bore = region.outward < -0.5 * region.area;
    Some(round_axis(face).map(|uv| uv * dvec2(if is_bore { -1.0 } else { 1.0 }, 1.0)))
}

/// Each corner's turns from the front, and its length down the axis. The three do not jump at the back.
fn round_axis(face: &ProjectedFace) -> [DVec2; 3] {
    let axis = face.axis;
    let front = front_of(axis);
    let turns = |corner: DVec3| corner.dot(axis.cross(front)).atan2(corner.dot(front)) / TAU;
    let middle = turns(face.away_from_axis());
    face.corners.map(|corner| {
        let is_on_axis = corner.reject_from(axis).length() < 1e-6;
        dvec2(if is_on_axis { middle } else { nearest_turn(turns(corner), middle) }, -corner.dot(axis))
    })
}
