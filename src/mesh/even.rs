//! Remeshes a CAD part's large and thin triangles into even ones, by edge splits and Delaunay flips that leave its
//! shape unchanged.
//!
//! Tessellation keeps a triangle's proportions, so a sliver would cost far more triangles than its area deserves. Also,
//! the distance to a face's border is interpolated from vertices, so a face needs some vertices in its interior.

use std::collections::BinaryHeap;

use super::Shell;
use super::links::HalfEdge;
use crate::math::doubled_area;

/// The most triangles that may be added, once by splitting long edges and once more by splitting chords.
const BUDGET: usize = 40_000;
/// An edge is split while a triangle beside it is this many times as long as it is wide.
const ASPECT: f64 = 3.0;
/// An edge inside a flat face is ranked at this fraction of its length. Splitting the face's border first often lets a
/// flip shorten the edge at no cost.
const INNER_SHARE: f64 = 0.45;
/// A chord of a kept face is split if it is longer than this fraction of the model's size.
const SHORTEST_KEPT_CHORD: f64 = 1.0 / 32.0;
/// An edge may be flipped if its two triangles are coplanar to within this fraction of the model's size.
const FLATNESS: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fineness {
    /// For a fixed tessellation level or forced subdivision, where the cost grows with every base triangle.
    Coarse,
    /// For adaptive detail.
    Fine,
}

impl Fineness {
    /// Two fractions of the model's size. Edges longer than the first are always split, and edges shorter than the
    /// second never are.
    fn lengths(self) -> [f64; 2] {
        match self {
            Self::Coarse => [1.0 / 3.0; 2],
            Self::Fine => [1.0 / 12.0, 1.0 / 128.0],
        }
    }
}

impl Shell {
    pub(super) fn even(&mut self, fineness: Fineness) {
        let size = self.stats.size.max_element();
        let lengths = fineness.lengths().map(|share| share * size);
        let most = self.faces.len() + BUDGET;
        // A fan of n triangles can need n² flips.
        let mut flips_left = 8 * most;
        self.make_delaunay(self.links.edges().collect(), &mut flips_left);

        let entry =
            |shell: &Self, side| Some((shell.urgency(side, lengths)?.to_bits(), side, shell.ends(side)));
        let mut queue: BinaryHeap<_> = self.links.edges().filter_map(|side| entry(self, side)).collect();
        while let Some(queued @ (_, side, _)) = queue.pop().filter(|_| self.faces.len() < most) {
            // A queued edge may have been changed by an earlier split or flip. Such entries are skipped.
            if entry(self, side) == Some(queued) {
                let mut changed = self.split(side, 0.5);
                changed.extend(self.make_delaunay(sides_of(&changed).collect(), &mut flips_left));
                queue.extend(sides_of(&changed).filter_map(|side| entry(self, side)));
            }
        }
        self.split_chords(size / 1000.0, size * SHORTEST_KEPT_CHORD);
    }

    pub(super) fn length(&self, side: HalfEdge) -> f64 {
        let [a, b] = side.corners().map(|corner| self.at(side.face(), corner));
        a.distance(b)
    }

    /// An edge's priority for splitting, or `None` if it needs no split. Long edges go first, so that the mesh is still
    /// even if the budget runs out.
    fn urgency(&self, side: HalfEdge, [longest, shortest]: [f64; 2]) -> Option<f64> {
        let mut displaced = self.links.sides(side).filter(|side| !self.faces[side.face()].is_kept).peekable();
        let length = self.length(side);
        if length <= shortest || displaced.peek().is_none() {
            return None;
        }
        let counted = if self.flat_twin(side).is_some() { INNER_SHARE * length } else { length };
        let is_thin =
            |side: HalfEdge| counted * length > ASPECT * doubled_area(self.of_face(side.face())).length();
        (length > longest || (counted > shortest && displaced.any(is_thin))).then_some(counted)
    }

    /// Splits each chord: an edge that crosses a face and has both ends on its border. Without a vertex in the middle,
    /// the interpolated distance to the border would be zero all along it. A displaced face would then have no relief
    /// there, and a kept face would be tessellated as finely as the relief beside it.
    fn split_chords(&mut self, shortest: f64, shortest_kept: f64) {
        let is_border = |side: HalfEdge| self.is_hard(side) || self.parts_layers(side);
        let mut on_border = vec![false; self.positions.len()];
        let border_points =
            self.links.edges().filter(|&side| is_border(side)).flat_map(|side| self.ends(side));
        border_points.for_each(|point| on_border[point as usize] = true);
        let chord = |shell: &Self, side: HalfEdge| {
            let spans = shell.ends(side).iter().all(|&point| on_border.get(point as usize) == Some(&true));
            let is_inner = !(shell.is_hard(side) || shell.parts_layers(side));
            let shortest = if shell.faces[side.face()].is_kept { shortest_kept } else { shortest };
            (spans && is_inner && shell.length(side) > shortest)
                .then(|| (shell.length(side).to_bits(), side, shell.ends(side)))
        };
        let mut queue: BinaryHeap<_> = self.links.edges().filter_map(|side| chord(self, side)).collect();
        let most = self.faces.len() + BUDGET;
        while let Some(queued @ (_, side, _)) = queue.pop().filter(|_| self.faces.len() < most) {
            if chord(self, side) == Some(queued) {
                let changed = self.split(side, 0.5);
                queue.extend(sides_of(&changed).filter_map(|side| chord(self, side)));
            }
        }
    }

    /// Splits an edge at the fraction `share` of its length, together with every face on it. Returns the faces that
    /// result.
    pub(super) fn split(&mut self, edge: HalfEdge, share: f32) -> Vec<usize> {
        let [start, end] = self.ends(edge);
        let point = self.positions.len() as u32;
        self.positions
            .push(self.positions[start as usize] * (1.0 - share) + self.positions[end as usize] * share);
        let first_wedge = self.wedges.len();
        let mut changed = Vec::new();
        let mut halves = [Vec::new(), Vec::new()];
        for side in self.links.sides(edge).collect::<Vec<_>>() {
            let face = side.face();
            let [from, to] = side.corners();
            let is_forward = self.ends(side)[0] == start;
            let [first, last] = if is_forward { [from, to] } else { [to, from] }.map(|k| self.wedge(face, k));
            let middle = first.toward(last, share, point);
            // Faces with the same attributes along the edge share the new wedge.
            let known = self.wedges[first_wedge..].iter().rev().take(4).position(|wedge| *wedge == middle);
            self.wedges.extend(known.is_none().then_some(middle));
            let middle = (self.wedges.len() - 1 - known.unwrap_or(0)) as u32;

            let mut second = self.faces[face];
            let added = HalfEdge::new(self.faces.len(), side.opposite());
            self.faces[face].wedges[to] = middle;
            self.faces[face].is_hard[from] = false;
            second.wedges[from] = middle;
            second.is_hard[to] = false;
            self.faces.push(second);
            self.links.add_face();
            self.links.replace(side.turned(1), added.turned(1));
            self.links.join([side.turned(1), added.turned(2)].into_iter());
            halves[usize::from(!is_forward)].push(side);
            halves[usize::from(is_forward)].push(added);
            changed.extend([face, added.face()]);
        }
        halves.iter().for_each(|sides| self.links.join(sides.iter().copied()));
        changed
    }

    /// The twin of a half-edge, if flipping that edge would change neither the shape nor the UVs and colours.
    fn flat_twin(&self, side: HalfEdge) -> Option<HalfEdge> {
        let twin = self.links.twin(side).filter(|_| !self.is_hard(side) && !self.parts_layers(side))?;
        let wedges = |side: HalfEdge| side.corners().map(|corner| self.faces[side.face()].wedges[corner]);
        let ([from, to], [back_from, back_to]) = (wedges(side), wedges(twin));
        if [from, to] != [back_to, back_from] {
            return None;
        }
        // Measure from the larger triangle, whose plane is less affected by rounding.
        let area = |side: HalfEdge| doubled_area(self.of_face(side.face()));
        let (large, small) = if area(side).length_squared() >= area(twin).length_squared() {
            (side, twin)
        } else {
            (twin, side)
        };
        let across = area(large);
        let far = self.at(small.face(), small.opposite());
        let [a, b, c] = self.of_face(large.face()).map(|corner| corner - far);
        let is_flat = a.dot(across).abs() <= FLATNESS * self.stats.size.max_element() * across.length();
        let weights =
            [b.cross(c), c.cross(a), a.cross(b)].map(|part| part.dot(across) / across.length_squared());
        let corners = [0, 1, 2].map(|k| self.wedge(large.face(), k));
        let far = self.wedge(small.face(), small.opposite());
        let uv: glam::DVec2 = (0..3).map(|k| corners[k].uv.as_dvec2() * weights[k]).sum();
        let is_affine =
            uv.distance(far.uv.as_dvec2()) < 1e-4 && corners.iter().all(|corner| corner.color == far.color);
        (is_flat && is_affine).then_some(twin)
    }

    /// Flips the `pending` edges that are not Delaunay, and then any that those flips spoil. Returns the faces that
    /// changed.
    fn make_delaunay(&mut self, mut pending: Vec<HalfEdge>, flips_left: &mut usize) -> Vec<usize> {
        let mut changed = Vec::new();
        while let Some(side) = pending.pop().filter(|_| *flips_left > 0) {
            if self.links.twin(side).is_some_and(|twin| self.gains_by_flip(side, twin))
                && let Some(twin) = self.flat_twin(side)
            {
                *flips_left -= 1;
                self.flip(side, twin);
                pending.extend([side, side.turned(2), twin, twin.turned(2)]);
                changed.extend([side.face(), twin.face()]);
            }
        }
        changed
    }

    /// Whether an edge fails the Delaunay test (its opposite angles sum to over 180°), and can be flipped without
    /// folding a triangle over.
    fn gains_by_flip(&self, side: HalfEdge, twin: HalfEdge) -> bool {
        let [a, b] = side.corners().map(|corner| self.at(side.face(), corner));
        let [c, d] = [side, twin].map(|side| self.at(side.face(), side.opposite()));
        let cosine = |apex: glam::DVec3| (a - apex).normalize().dot((b - apex).normalize());
        let up = doubled_area([c, a, b]) + doubled_area([d, b, a]);
        cosine(c) + cosine(d) < -1e-4
            && [[c, a, d], [d, b, c]]
                .iter()
                .all(|&new| doubled_area(new).dot(up) > 1e-6 * up.length_squared())
    }

    fn flip(&mut self, side: HalfEdge, twin: HalfEdge) {
        let before = [side, twin].map(|side| self.faces[side.face()]);
        for (own, other, theirs) in [(side, twin, before[1]), (twin, side, before[0])] {
            let face = &mut self.faces[own.face()];
            let [from, to] = own.corners();
            face.wedges[to] = theirs.wedges[other.opposite()];
            face.is_hard[own.opposite()] = theirs.is_hard[other.corners()[0]];
            face.is_hard[from] = false;
        }
        self.links.replace(twin.turned(1), side);
        self.links.replace(side.turned(1), twin);
        self.links.join([side.turned(1), twin.turned(1)].into_iter());
    }
}

fn sides_of(faces: &[usize]) -> impl Iterator<Item = HalfEdge> {
    faces.iter().copied().flat_map(HalfEdge::all_of)
}
