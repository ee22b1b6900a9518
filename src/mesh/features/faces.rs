//! A face, as a user means it: the triangles that belong with the one that is pointed at.
//!
//! A face ends at hard edges, and partway round a fillet. A fillet is a bend that is much tighter than the face's own at
//! the chosen point. Only the bends that a path crosses count, and each triangle is reached by the path that turns least.
//! So a face runs right round a cylinder, and up a vase's wall to a neck of any width.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rayon::prelude::*;

use crate::math::{distance_to_triangle, doubled_area};
use crate::mesh::Shell;
use crate::mesh::facets::normal_of;
use crate::mesh::links::HalfEdge;
#[cfg(feature = "window")]
use crate::mesh::search::Pierced;
use crate::mesh::sets::DisjointSets;

/// A fillet's radius is under this share of the face's own radius of curvature,
const FILLET_PER_FACE: f64 = 0.4;
/// and under this share of the model's longest side.
const FILLET_PER_MODEL: f64 = 1.0 / 6.0;
/// Triangles whose normals differ by less than this many radians lie in one plane. It is more than a text file's rounding.
const COPLANAR: f64 = 0.004;
/// A triangle is level if its normal is within one degree of the vertical.
const LEVEL_COSINE: f64 = 0.999_85;

/// Finds faces of one shell.
pub(crate) struct FaceFinder<'a> {
    shell: &'a Shell,
    /// In radians.
    max_turn: f64,
    /// For each triangle, the number of its facet: the flat polygon that it is a part of.
    facets: Vec<u32>,
    /// Each facet's area over its longest edge. A sliver of a wide facet would otherwise look like a strip of a fillet.
    facet_widths: Vec<f64>,
}

impl<'a> FaceFinder<'a> {
    /// A face ends where a fillet has turned it by more than `max_degrees`.
    pub fn new(shell: &'a Shell, max_degrees: f64) -> Self {
        let mut sets = DisjointSets::new(shell.len());
        for side in shell.links.edges() {
            if let Some(twin) =
                shell.smooth_twin(side).filter(|&twin| shell.bend(side, twin).abs() < COPLANAR)
            {
                sets.join(side.face(), twin.face());
            }
        }
        let (facets, count) = sets.numbered();
        let mut sizes = vec![(0.0, 0.0); count];
        for (triangle, &facet) in facets.iter().enumerate() {
            let (area, longest) = &mut sizes[facet as usize];
            *area += shell.area_of(triangle);
            *longest = HalfEdge::all_of(triangle).map(|side| shell.length(side)).fold(*longest, f64::max);
        }
        let facet_widths = sizes.into_iter().map(|(area, longest)| area / longest).collect();
        Self { shell, max_turn: max_degrees.to_radians(), facets, facet_widths }
    }

    /// Whether each triangle is in the face round any of these points.
    pub fn near(&self, points: &[DVec3]) -> Vec<bool> {
        let mut is_chosen = vec![false; self.shell.len()];
        for &point in points {
            let (start, _) = self.shell.triangle_near(point);
            is_chosen.iter_mut().zip(self.around(start)).for_each(|(is_chosen, is_in)| *is_chosen |= is_in);
        }
        is_chosen
    }

    /// Whether each triangle is in the face round one triangle.
    pub fn around(&self, start: usize) -> Vec<bool> {
        let shell = self.shell;
        let fillet_radius = f64::min(
            FILLET_PER_FACE * self.radius_at(start),
            FILLET_PER_MODEL * shell.stats.size.max_element(),
        );
        let mut is_in = vec![false; shell.len()];
        // The bits of a positive float sort as the float does. The turn itself has a sign, so that ribs cancel out.
        let entry = |triangle: usize, turn: f64| (Reverse(turn.abs().to_bits()), triangle, turn.to_bits());
        let mut queue = BinaryHeap::from([entry(start, 0.0)]);
        while let Some((_, triangle, turn)) = queue.pop() {
            if std::mem::replace(&mut is_in[triangle], true) {
                continue;
            }
            for (side, twin) in shell.smooth_neighbours(triangle).filter(|(_, twin)| !is_in[twin.face()]) {
                let bend = shell.bend(side, twin);
                let is_fillet = self.width(side).min(self.width(twin)) < fillet_radius * bend.abs();
                let turn = f64::from_bits(turn) + if is_fillet { bend } else { 0.0 };
                queue.extend((turn.abs() <= self.max_turn).then(|| entry(twin.face(), turn)));
            }
        }
        is_in
    }

    /// A point in each face that has triangles at this [`Shell::level_of`], but for the face round `except`.
    #[cfg(feature = "window")]
    pub fn level_faces(&self, level: i8, except: usize) -> Vec<DVec3> {
        let mut is_done = self.around(except);
        let mut points = Vec::new();
        for triangle in 0..self.shell.len() {
            if !is_done[triangle] && self.shell.level_of(triangle) == Some(level) {
                points.push(self.shell.middle_of(triangle));
                is_done.iter_mut().zip(self.around(triangle)).for_each(|(is_done, is_in)| *is_done |= is_in);
            }
        }
        points
    }

    /// How far the surface runs flat from an edge, on one side of it.
    fn width(&self, side: HalfEdge) -> f64 {
        let height = 2.0 * self.shell.area_of(side.face()) / self.shell.length(side);
        height.max(self.facet_widths[self.facets[side.face()] as usize])
    }

    /// The radius of the tightest bend at the edges of a triangle's facet. The wider side of each edge counts, so that a
    /// flat face does not take on the radius of the fillet beside it.
    fn radius_at(&self, start: usize) -> f64 {
        let in_facet = (0..self.shell.len()).filter(|&triangle| self.facets[triangle] == self.facets[start]);
        in_facet
            .flat_map(|triangle| self.shell.smooth_neighbours(triangle))
            .filter(|(_, twin)| self.facets[twin.face()] != self.facets[start])
            .map(|(side, twin)| self.width(side).max(self.width(twin)) / self.shell.bend(side, twin).abs())
            .fold(f64::INFINITY, f64::min)
    }
}

impl Shell {
    /// The first triangle that a ray hits.
    #[cfg(feature = "window")]
    pub fn triangle_along(&self, start: DVec3, direction: DVec3) -> Option<usize> {
        let all = (0..self.len()).into_par_iter().with_min_len(4096);
        let hits = all.filter_map(|triangle| Pierced::of(triangle, self.of_face(triangle), start, direction));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|hit| hit.triangle)
    }

    /// The triangle that is nearest to a point, and its distance.
    pub fn triangle_near(&self, point: DVec3) -> (usize, f64) {
        let all = (0..self.len()).into_par_iter().with_min_len(4096);
        let distances = all.map(|triangle| (triangle, distance_to_triangle(point, self.of_face(triangle))));
        distances.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).expect("a shell has a triangle")
    }

    pub fn middle_of(&self, triangle: usize) -> DVec3 {
        self.of_face(triangle).iter().sum::<DVec3>() / 3.0
    }

    /// 1 if a triangle points straight up, −1 if straight down, and otherwise `None`.
    pub fn level_of(&self, triangle: usize) -> Option<i8> {
        let rise = normal_of(self.of_face(triangle)).y;
        (rise.abs() > LEVEL_COSINE).then_some(rise.signum() as i8)
    }

    pub(super) fn area_of(&self, triangle: usize) -> f64 {
        doubled_area(self.of_face(triangle)).length() / 2.0
    }

    /// The angle in radians by which the surface turns across an edge. It is positive if the edge is convex.
    pub(super) fn bend(&self, side: HalfEdge, twin: HalfEdge) -> f64 {
        let [own, other] = [side, twin].map(|side| normal_of(self.of_face(side.face())));
        let [from, to] = side.corners().map(|corner| self.at(side.face(), corner));
        // Adding zero turns −0 into 0, so that a sliver without a normal bends by nothing.
        (to - from).normalize_or_zero().dot(own.cross(other)).atan2(own.dot(other) + 0.0)
    }

    pub(super) fn smooth_twin(&self, side: HalfEdge) -> Option<HalfEdge> {
        self.links.twin(side).filter(|_| !self.is_hard(side))
    }

    /// Each smooth edge of a triangle, as its own half-edge and its neighbour's.
    pub(super) fn smooth_neighbours(&self, triangle: usize) -> impl Iterator<Item = (HalfEdge, HalfEdge)> {
        HalfEdge::all_of(triangle).filter_map(|side| Some((side, self.smooth_twin(side)?)))
    }
}
