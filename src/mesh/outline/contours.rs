//! Traces the loops that enclose the positive part of a field, by marching squares.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, ivec2};

use crate::asset::raster::Raster;

/// A loop stays this share of a step from every lattice point, so that two loops never come closer than that.
const CLEARANCE: f64 = 0.1;
/// A square's corners, in order round it.
const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1)];

/// A step of the lattice that a loop crosses, from its inside end to its outside end.
type Crossing = [[i32; 2]; 2];

/// The points are in steps of the lattice. Where the region reaches the field's border, its loop runs along that.
pub(super) fn of(field: &Raster<f64>) -> Vec<Vec<DVec2>> {
    let size = ivec2(field.width as i32, field.height as i32);
    let value = |point: IVec2| {
        (point.cmpge(IVec2::ZERO).all() && point.cmplt(size).all())
            .then(|| field.at(point.x as usize, point.y as usize))
    };
    let is_inside = |point| value(point).is_some_and(|value| value > 0.0);
    let mut next: BTreeMap<Crossing, Crossing> = BTreeMap::new();
    for square in (-1..size.y).flat_map(|y| (-1..size.x).map(move |x| ivec2(x, y))) {
        let corner = |k: usize| square + CORNERS[k % 4];
        let inside = CORNERS.map(|offset| is_inside(square + offset));
        // Each run of inside corners is cut off by one segment, so regions that touch only diagonally stay apart.
        for last in (4..8).filter(|k| inside[k % 4] && !inside[(k + 1) % 4]) {
            let first = (last - 3..=last).rev().take_while(|k| inside[k % 4]).last().unwrap_or(last);
            let crossing = |from: usize, to: usize| [corner(from).into(), corner(to).into()];
            next.insert(crossing(last, last + 1), crossing(first, first - 1));
        }
    }
    let place = |crossing: Crossing| {
        let [inside, outside] = crossing.map(IVec2::from);
        let share = value(inside).zip(value(outside)).map(|(within, beyond)| within / (within - beyond));
        let share = share.map_or(0.0, |share| share.clamp(CLEARANCE, 1.0 - CLEARANCE));
        inside.as_dvec2().lerp(outside.as_dvec2(), share)
    };
    let mut loops = Vec::new();
    while let Some((first, mut crossing)) = next.pop_first() {
        let mut points = vec![place(first)];
        while let Some(following) = next.remove(&crossing) {
            points.push(place(crossing));
            crossing = following;
        }
        // A corner of the field has a crossing on each of its two outer sides.
        points.dedup();
        points.truncate(points.len() - usize::from(points.first() == points.last()));
        loops.push(points);
    }
    loops
}
