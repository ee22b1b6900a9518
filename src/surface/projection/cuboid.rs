//! `--mapping box`: each flat face is seen head-on, and a curved one from the nearest side of a box.

use glam::{DVec2, DVec3};

use crate::mesh::{ProjectedFace, Projector};

pub(crate) fn projector() -> Projector {
    Projector { name: "box", axis: None, closes_round: false, project }
}

pub(super) fn project(face: &ProjectedFace) -> Option<[DVec2; 3]> {
    let region = face.region;
    let side =
        if region.is_curved { nearest_axis(face.normal) } else { region.across.normalize_or(DVec3::Y) };
    Some(face.seen_from(side))
}

fn nearest_axis(normal: DVec3) -> DVec3 {
    // The bias keeps rounding from giving the two triangles of a quad at 45° different axes.
    let axis = (normal.abs() * DVec3::new(1.001, 1.0, 1.002)).max_position();
    DVec3::AXES[axis] * normal[axis].signum()
}
