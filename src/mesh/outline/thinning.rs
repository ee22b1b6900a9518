//! Drops the points that closed loops do not need, without letting any two loops cross.

use glam::DVec2;

use crate::math::distance_to_segment;
use crate::mesh::search::AabbTree;

/// Each point that is dropped stays within `tolerance` of the side that replaces it.
pub(super) fn thinned(loops: Vec<Vec<DVec2>>, tolerance: f64) -> Vec<Vec<DVec2>> {
    let points = loops.concat();
    let in_space = |point: DVec2| point.extend(0.0);
    let tree = AabbTree::new(points.iter().map(|&point| [in_space(point).as_vec3(); 2]));
    let mut is_kept = vec![true; points.len()];
    let mut first = 0;
    let mut thinned = Vec::new();
    for length in loops.iter().map(Vec::len) {
        let mut kept: Vec<usize> = (first..first + length).collect();
        // Each pass tries every other point, so that the sides grow evenly.
        loop {
            let count = kept.len();
            let mut left = count;
            for (before, point, after) in
                (0..count).map(|k| (kept[(k + count - 1) % count], kept[k], kept[(k + 1) % count]))
            {
                if left <= 3 || !is_kept[before] || !is_kept[after] {
                    continue;
                }
                let side = [before, after].map(|index| in_space(points[index]));
                let between = (1..(after + length - before) % length)
                    .map(|step| first + (before - first + step) % length);
                let is_near = |index: usize| distance_to_segment(in_space(points[index]), side) <= tolerance;
                // A loop could only be crossed if one of its points lay in the corner that is cut off.
                let corner = [before, point, after];
                let is_in_corner = |other: usize| {
                    is_kept[other]
                        && !corner.contains(&other)
                        && encloses(corner.map(|index| points[index]), points[other])
                };
                let bounds = [side[0].min(side[1]) - 2.0 * tolerance, side[0].max(side[1]) + 2.0 * tolerance];
                if between.into_iter().all(is_near)
                    && !tree.any(bounds.map(|bound| bound.as_vec3()), is_in_corner)
                {
                    is_kept[point] = false;
                    left -= 1;
                }
            }
            kept.retain(|&point| is_kept[point]);
            if left == count {
                break;
            }
        }
        thinned.push(kept.into_iter().map(|point| points[point]).collect());
        first += length;
    }
    thinned
}

/// Whether a point lies in a triangle or on its border. A triangle without area encloses nothing.
fn encloses([a, b, c]: [DVec2; 3], point: DVec2) -> bool {
    let area = (b - a).perp_dot(c - a);
    area != 0.0
        && [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(point - from) * area >= 0.0)
}
