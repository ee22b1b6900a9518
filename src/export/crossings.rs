//! Counts the triangles that pass through another, which a slicer would stumble over.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DVec3, Vec3};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use rayon::prelude::*;

use crate::Result;
use crate::monitor::Monitor;

/// A volume under this share of its edges' product is rounding, and its points lie in one plane.
const FLAT: f64 = 1e-13;

/// Triangles that only touch, or that overlap in one plane, do not count.
pub(super) fn count(triangles: &[[Vec3; 3]], monitor: &Monitor) -> Result<u64> {
    monitor.report("Looking for crossings", 0.0)?;
    let bounds = |&[a, b, c]: &[Vec3; 3]| Aabb::new(a.min(b).min(c).into(), a.max(b).max(c).into());
    let boxes: Vec<Aabb> = triangles.par_iter().map(bounds).collect();
    let tree = build_bvh2(&boxes, BvhBuildParams::fastest_build(), &mut Default::default());
    let is_crossed: Vec<AtomicBool> = triangles.iter().map(|_| AtomicBool::new(false)).collect();
    tree.primitive_indices.par_iter().try_for_each(|&index| {
        let index = index as usize;
        tree.aabb_traverse(boxes[index], |tree, node| {
            let node = &tree.nodes[node as usize];
            for &other in &tree.primitive_indices[node.first_index as usize..][..node.prim_count as usize] {
                let other = other as usize;
                if index < other
                    && boxes[index].intersect_aabb(&boxes[other])
                    && cross(&triangles[index], &triangles[other])
                {
                    [index, other].iter().for_each(|&each| is_crossed[each].store(true, Ordering::Relaxed));
                }
            }
            true
        });
        monitor.check()
    })?;
    Ok(is_crossed.into_iter().map(|flag| u64::from(flag.into_inner())).sum())
}

/// Where two triangles cross, each has corners on both sides of the other, and an edge of one passes through the other.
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

/// Of the plane through three points: 1, −1, or 0 for a point in it.
fn side(a: DVec3, b: DVec3, c: DVec3, point: DVec3) -> i32 {
    let (u, v, w) = (b - a, c - a, point - a);
    let volume = u.cross(v).dot(w);
    let is_flat =
        volume * volume <= FLAT * FLAT * u.length_squared() * v.length_squared() * w.length_squared();
    if is_flat { 0 } else { volume.signum() as i32 }
}
