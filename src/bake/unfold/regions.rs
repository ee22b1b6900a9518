//! Chooses the regions of a sculpt that must be flattened.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rayon::prelude::*;

use super::Connected;
use crate::bake::surface_mesh::SurfaceMesh;
use crate::math::{blend, doubled_area};
use crate::trace::{Ray, RayTree};

/// A triangle is too steep for the base's rays if the cosine between its normal and the base's is under this.
const MIN_COSINE: f64 = 0.2;
/// The base under a triangle may be this many times as far away as the nearest point of the base. Between two fingers, the
/// nearest one may be on the other finger.
const DETOUR: f64 = 2.0;
/// A region grows by this share of the root of its hidden area, so that its triangles have room on the base.
const GROWTH: f64 = 0.3;

fn centre(corners: [DVec3; 3]) -> DVec3 {
    corners.iter().sum::<DVec3>() / 3.0
}

/// Whether each triangle is out of the base's sight: too steep, or behind another part of the sculpt.
pub(super) fn hidden(mesh: &Connected, positions: &[DVec3], rays: &RayTree, base: &SurfaceMesh) -> Vec<bool> {
    let slack = 0.002 * base.size();
    let is_seen = |triangle: usize| {
        let corners = mesh.corners(triangle, positions);
        let (centre, normal) = (centre(corners), doubled_area(corners).try_normalize()?);
        let (_, nearest) = base.nearest(centre, f64::INFINITY, |_| true)?;
        let faces_alike =
            |other| doubled_area(base.corners(other)).normalize_or_zero().dot(normal) > MIN_COSINE;
        let (under, distance) = base.nearest(centre, DETOUR * nearest + slack, faces_alike)?;
        let direction = blend(base.corners(under.triangle), under.weights) - centre;
        // The base's rays pass through the back of the sculpt, so only a front can hide this triangle.
        let outward = doubled_area(base.corners(under.triangle));
        let ray = Ray { start: centre, direction, reach: 1.0 };
        Some(
            distance < slack
                || rays
                    .is_clear(ray, |hit| hit.triangle as usize != triangle && hit.normal.dot(outward) > 0.0),
        )
    };
    (0..mesh.triangles.len()).into_par_iter().map(|triangle| is_seen(triangle) != Some(true)).collect()
}

/// The connected parts of the triangles for which `is_in` holds.
pub(super) fn parts(mesh: &Connected, is_in: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut is_left: Vec<bool> = (0..mesh.triangles.len()).map(is_in).collect();
    let mut parts = Vec::new();
    for first in 0..is_left.len() {
        let mut part = Vec::from_iter(std::mem::take(&mut is_left[first]).then_some(first));
        let mut visited = 0;
        while let Some(&triangle) = part.get(visited) {
            part.extend(mesh.neighbours(triangle).filter(|&other| std::mem::take(&mut is_left[other])));
            visited += 1;
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts
}

/// Adds the hidden triangles to the regions, with a band round them.
pub(super) fn grow(mesh: &Connected, is_flattened: &mut [bool], is_hidden: &[bool], base: &SurfaceMesh) {
    let area = |part: &[usize]| part.iter().map(|&triangle| mesh.area(triangle)).sum::<f64>();
    let centre_of = |triangle| centre(mesh.corners(triangle, &mesh.points));
    // Each entry has the length that is left to grow, whose bits sort as the lengths do.
    let mut front = BinaryHeap::new();
    for part in parts(mesh, |triangle| is_hidden[triangle]) {
        let length = GROWTH * area(&part).sqrt();
        front.extend(part.into_iter().map(|triangle| (length.to_bits(), Reverse(triangle))));
    }
    let mut is_reached = vec![false; is_hidden.len()];
    while let Some((left, Reverse(triangle))) = front.pop() {
        if std::mem::replace(&mut is_reached[triangle], true) {
            continue;
        }
        for other in mesh.neighbours(triangle).filter(|&other| !is_reached[other]) {
            is_flattened[other] = true;
            let left = f64::from_bits(left) - centre_of(triangle).distance(centre_of(other));
            front.extend((left > 0.0).then(|| (left.to_bits(), Reverse(other))));
        }
        is_flattened[triangle] = true;
    }
    // The tip of a horn may be in sight, but a membrane could not reach up to it. So a part goes with the region round it if
    // it stands further from the base than it is wide.
    for part in parts(mesh, |triangle| !is_flattened[triangle]) {
        let width = area(&part).sqrt();
        let is_high =
            |&&triangle: &&usize| base.nearest(centre_of(triangle), 0.5 * width, |_| true).is_none();
        let some = part.iter().step_by(part.len().div_ceil(64));
        if 2 * some.clone().filter(is_high).count() > some.count() {
            part.into_iter().for_each(|triangle| is_flattened[triangle] = true);
        }
    }
}
