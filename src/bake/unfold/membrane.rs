//! Lays out a region of a sculpt as a membrane that spans the region's rim, and shrinks all its triangles alike.
//!
//! A soap film would shrink a horn exponentially toward its tip, which would then get no texels. So this minimises the
//! stretch energy of Yueh et al. 2019, which is the sum of each triangle's new area squared over its true area. Each round
//! solves for the positions with the weights that the last one gave.

use foldhash::HashMap;
use glam::DVec3;

use super::Connected;
use crate::math::doubled_area;
use crate::monitor::Monitor;

const ROUNDS: usize = 24;
/// The soap film's share of the energy. It keeps the equations solvable where triangles have shrunk to nothing.
const FILM: f64 = 0.004;
/// A solve takes at most this many steps, and ends once its residual has fallen by this factor.
const MAX_STEPS: usize = 400;
const RESIDUAL: f64 = 1e-3;

/// The new position of each point within the region.
pub(super) fn spanning(mesh: &Connected, region: &[usize], monitor: &Monitor) -> Vec<(u32, DVec3)> {
    let mut numbers = HashMap::default();
    let mut points = Vec::new();
    let mut number = |point: u32| {
        *numbers.entry(point).or_insert_with(|| {
            points.push(point);
            points.len() - 1
        })
    };
    let triangles: Vec<[usize; 3]> =
        region.iter().map(|&triangle| mesh.triangles[triangle].map(&mut number)).collect();
    // Each edge's index, and the number of triangles at it.
    let mut known = HashMap::default();
    let mut edges: Vec<([usize; 2], u32)> = Vec::new();
    let mut edge = |a: usize, b: usize| {
        let index = *known.entry([a.min(b), a.max(b)]).or_insert(edges.len());
        edges.extend((index == edges.len()).then_some(([a, b], 0)));
        edges[index].1 += 1;
        index
    };
    let opposite: Vec<[usize; 3]> =
        triangles.iter().map(|&[a, b, c]| [edge(b, c), edge(c, a), edge(a, b)]).collect();
    let mut is_fixed = vec![false; points.len()];
    edges
        .iter()
        .filter(|(_, count)| *count == 1)
        .flat_map(|&(ends, _)| ends)
        .for_each(|point| is_fixed[point] = true);
    if !is_fixed.contains(&true) {
        return Vec::new();
    }

    let origin = mesh.points[points[0] as usize];
    let original: Vec<DVec3> = points.iter().map(|&point| mesh.points[point as usize] - origin).collect();
    let area = |positions: &[DVec3], triangle: &[usize; 3]| {
        doubled_area(triangle.map(|point| positions[point])).length()
    };
    let total: f64 = triangles.iter().map(|triangle| area(&original, triangle)).sum();
    let least_area = 1e-3 * total / triangles.len() as f64 + f64::MIN_POSITIVE;
    let mut positions = original.clone();
    for _ in (0..ROUNDS).take_while(|_| !monitor.is_cancelled()) {
        let film = FILM * triangles.iter().map(|triangle| area(&positions, triangle)).sum::<f64>() / total;
        let mut springs: Vec<([usize; 2], f64)> = edges.iter().map(|&(ends, _)| (ends, 0.0)).collect();
        for (triangle, sides) in triangles.iter().zip(&opposite) {
            let true_area = area(&original, triangle).max(least_area);
            for k in 0..3 {
                let [apex, a, b] = [0, 1, 2].map(|step| triangle[(k + step) % 3]);
                let product = |at: &[DVec3]| (at[a] - at[apex]).dot(at[b] - at[apex]);
                springs[sides[k]].1 += (product(&positions) + film * product(&original)) / true_area;
            }
        }
        relax(&mut positions, &springs, &is_fixed);
    }
    let moved = points.into_iter().zip(positions).filter(|(_, position)| position.is_finite());
    moved.map(|(point, position)| (point, origin + position)).collect()
}

/// Moves the free points to where the springs balance, by conjugate gradients with the diagonal as preconditioner.
fn relax(positions: &mut [DVec3], springs: &[([usize; 2], f64)], is_fixed: &[bool]) {
    let mut compliance = vec![0.0; positions.len()];
    springs
        .iter()
        .for_each(|&(ends, stiffness)| ends.into_iter().for_each(|end| compliance[end] += stiffness));
    for (value, &is_fixed) in compliance.iter_mut().zip(is_fixed) {
        *value = if is_fixed || *value <= 0.0 { 0.0 } else { value.recip() };
    }
    let forces = |at: &[DVec3], forces: &mut [DVec3]| {
        forces.fill(DVec3::ZERO);
        for &([a, b], stiffness) in springs {
            let pull = (at[b] - at[a]) * stiffness;
            forces[a] += pull;
            forces[b] -= pull;
        }
    };
    let [mut residual, mut direction, mut response] = [(); 3].map(|()| vec![DVec3::ZERO; positions.len()]);
    forces(positions, &mut residual);
    let norm = |residual: &[DVec3]| -> f64 {
        residual.iter().zip(&compliance).map(|(force, compliance)| force.length_squared() * compliance).sum()
    };
    let first = norm(&residual);
    let mut last = f64::INFINITY;
    for _ in 0..MAX_STEPS {
        let now = norm(&residual);
        for ((direction, force), compliance) in direction.iter_mut().zip(&residual).zip(&compliance) {
            *direction = force * compliance + *direction * (now / last);
        }
        forces(&direction, &mut response);
        let curvature: f64 =
            direction.iter().zip(&response).map(|(direction, force)| -direction.dot(*force)).sum();
        if now <= RESIDUAL * RESIDUAL * first || curvature <= 0.0 {
            return;
        }
        let step = now / curvature;
        positions.iter_mut().zip(&direction).for_each(|(position, direction)| *position += direction * step);
        residual.iter_mut().zip(&response).for_each(|(force, response)| *force += response * step);
        last = now;
    }
}
