//! Counts the triangles that pass through another, since self-intersections can confuse a slicer.
//!
//! Most triangles find their few neighbours in a tree of axis-aligned boxes. Long, thin triangles, such as those of a
//! fan, would find thousands there, so they are tested against each other in a tree of oriented boxes.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::mesh::search::{ObbNode, ObbTree};
use crate::monitor::Monitor;
use crate::trace::TriangleTree;

/// Four points count as coplanar if their triple product is under this fraction of the product of the three edge
/// lengths.
const FLAT: f64 = 1e-13;
/// A triangle whose axis-aligned box overlaps more than this many others is left for the tree of oriented boxes.
const MAX_NEIGHBOURS: usize = 128;
/// The rounding error of rotating a point into a box's axes, as a fraction of its distance from the origin.
const ROUNDING: f64 = 1e-12;

/// The triangles that cross another.
#[derive(Default)]
pub(super) struct Crossings {
    pub count: u64,
    /// Their middles. The smallest triangles come first, since they tell a place best.
    pub places: Vec<Vec3>,
}

/// Triangles that only touch, or that overlap in one plane, do not count.
pub(super) fn find(triangles: Vec<[Vec3; 3]>, monitor: &Monitor) -> Result<Crossings> {
    monitor.report("Looking for crossings", 0.0)?;
    let (triangles, copies) = distinct(triangles);
    let flags = || -> Vec<AtomicBool> { triangles.iter().map(|_| AtomicBool::new(false)).collect() };
    let is_crossed = flags();
    let is_done = flags();
    let test = |index: usize, other: usize| {
        let crosses = index != other && cross(&triangles[index], &triangles[other]);
        if crosses {
            is_crossed[index].store(true, Relaxed);
            is_crossed[other].store(true, Relaxed);
        }
        crosses
    };

    let tree = TriangleTree::new(&triangles);
    tree.order().par_iter().try_for_each_init(Vec::new, |neighbours, &index| {
        let index = index as usize;
        neighbours.clear();
        let is_crowded = tree.any_near(index, |other| {
            neighbours.push(other);
            neighbours.len() > MAX_NEIGHBOURS
        });
        if !is_crowded {
            // A neighbour that is done has tested this pair already.
            for &other in neighbours.iter().filter(|&&other| !is_done[other].load(Relaxed)) {
                test(index, other);
            }
            is_done[index].store(true, Relaxed);
        }
        monitor.check()
    })?;
    drop(tree);

    let crowded: Vec<usize> = (0..triangles.len()).filter(|&index| !is_done[index].load(Relaxed)).collect();
    let corners = |index: usize| triangles[index].map(DVec3::from);
    let tree = ObbTree::new(crowded.iter().map(|&index| (index, corners(index))));
    crowded.par_iter().filter(|&&index| !is_crossed[index].load(Relaxed)).try_for_each(|&index| {
        let triangle = corners(index);
        let rounding = ROUNDING * triangle.iter().map(|corner| corner.length()).fold(0.0, f64::max);
        tree.any(|node| may_cross(node, triangle, rounding), |other, _| test(index, other));
        monitor.check()
    })?;
    let crossed = || (0..triangles.len()).filter(|&index| is_crossed[index].load(Relaxed));
    let girth = |[a, b, c]: &[Vec3; 3]| a.distance(*b) + b.distance(*c) + c.distance(*a);
    let mut by_size: Vec<_> = crossed().map(|index| triangles[index]).collect();
    by_size.sort_by(|a, b| girth(a).total_cmp(&girth(b)));
    let places = by_size.into_iter().map(|[a, b, c]| (a + b + c) / 3.0).collect();
    Ok(Crossings { count: crossed().map(|index| copies[index]).sum(), places })
}

/// Removes duplicate triangles, which no tree could separate. Returns the distinct ones, and how often each occurred.
fn distinct(mut triangles: Vec<[Vec3; 3]>) -> (Vec<[Vec3; 3]>, Vec<u64>) {
    let bits = |triangle: &[Vec3; 3]| bytemuck::cast::<_, [u32; 9]>(*triangle);
    triangles.par_sort_unstable_by_key(bits);
    let copies = triangles.chunk_by(|a, b| bits(a) == bits(b)).map(|alike| alike.len() as u64).collect();
    triangles.dedup_by_key(|triangle| bits(triangle));
    (triangles, copies)
}

/// Whether any triangle under a node could cross this one.
fn may_cross(node: &ObbNode, triangle: [DVec3; 3], rounding: f64) -> bool {
    let hub = node.fan.as_ref().and_then(|fan| Some((fan, triangle.iter().position(|&at| at == fan.hub)?)));
    // All triangles of a fan touch at its hub, but two of them cross only if the far edge of one pierces the other.
    node.bounds.meets(triangle, -rounding)
        && hub.is_none_or(|(fan, corner)| {
            let far_edge = [1, 2, 2].map(|step| triangle[(corner + step) % 3]);
            fan.rim.meets(triangle, rounding) || node.bounds.meets(far_edge, rounding)
        })
}

/// Whether two triangles cross: each has corners on both sides of the other's plane, and an edge of one passes through
/// the other.
fn cross(first: &[Vec3; 3], second: &[Vec3; 3]) -> bool {
    let pierces = |edges: &[Vec3; 3], face: &[Vec3; 3]| {
        let is_shared = [face.contains(&edges[0]), face.contains(&edges[1]), face.contains(&edges[2])];
        let [a, b, c] = [face[0].into(), face[1].into(), face[2].into()];
        [(0, 1), (1, 2), (2, 0)].into_iter().filter(|&(i, j)| !is_shared[i] && !is_shared[j]).any(|(i, j)| {
            let (from, to) = (edges[i].into(), edges[j].into());
            side(a, b, c, from) * side(a, b, c, to) < 0 && {
                let sides = [side(from, to, a, b), side(from, to, b, c), side(from, to, c, a)];
                sides.contains(&1) != sides.contains(&-1)
            }
        })
    };
    let straddles = |corners: &[Vec3; 3], &[a, b, c]: &[Vec3; 3]| {
        let side = |k: usize| side(a.into(), b.into(), c.into(), corners[k].into());
        let sides = [side(0), side(1), side(2)];
        sides.contains(&1) && sides.contains(&-1)
    };
    straddles(first, second) && straddles(second, first) && (pierces(first, second) || pierces(second, first))
}

/// Which side of the plane through `a`, `b` and `c` a point is on: 1, −1, or 0 if it lies in the plane.
fn side(a: DVec3, b: DVec3, c: DVec3, point: DVec3) -> i32 {
    let (u, v, w) = (b - a, c - a, point - a);
    let volume = u.cross(v).dot(w);
    let is_flat =
        volume * volume <= FLAT * FLAT * u.length_squared() * v.length_squared() * w.length_squared();
    if is_flat { 0 } else { volume.signum() as i32 }
}
