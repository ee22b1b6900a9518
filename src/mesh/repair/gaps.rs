//! Corners that nearly meet.

use std::collections::HashMap;

use glam::I64Vec3;

use super::Joined;

/// Moves each end of an open edge onto an earlier one within `tolerance`, and counts those moved. Points that stay
/// are further apart than that, so a row of near points cannot shrink to one.
pub(super) fn close(joined: &mut Joined, tolerance: f64) -> usize {
    let Joined { points, links, .. } = &*joined;
    let open = links.edges().filter(|&side| links.is_open(side));
    let mut ends: Vec<u32> = open.flat_map(|side| points.ends(side)).collect();
    ends.sort_unstable();
    ends.dedup();

    // With cells twice the tolerance, a ball of that radius meets eight at most.
    let width = (2.0 * tolerance).max(1e-9 * points.bounds.radius);
    let (mut cells, mut moves) = (HashMap::<I64Vec3, Vec<u32>>::new(), Vec::new());
    for point in ends {
        let place = (points.at(point) - points.bounds.centre) / width;
        let first = (place - 0.5).floor().as_i64vec3();
        let near =
            (0..8).filter_map(|bits| cells.get(&(first + I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2))));
        let gap = |other: &u32| points.at(point).distance(points.at(*other));
        match near
            .flatten()
            .copied()
            .filter(|other| gap(other) <= tolerance)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
        {
            Some(other) => moves.push((point, joined.soup_position(other))),
            None => cells.entry(place.floor().as_i64vec3()).or_default().push(point),
        }
    }
    for &(point, position) in &moves {
        for (face, corner) in joined.points.ring(point as usize) {
            joined.soup.corners[joined.soup.faces[face].corners[corner] as usize].position = position;
        }
    }
    moves.len()
}
