//! Half-edge connectivity: which triangles share each edge. Edges may be open, manifold or non-manifold.

use super::points::Points;
use super::work;

/// One side of one triangle, encoded as 3 × face + the corner opposite that side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HalfEdge(pub u32);

impl HalfEdge {
    pub fn new(face: usize, opposite: usize) -> Self {
        Self((3 * face + opposite % 3) as u32)
    }

    /// The three of one face.
    pub fn all_of(face: usize) -> impl Iterator<Item = Self> {
        (0..3).map(move |opposite| Self::new(face, opposite))
    }

    pub fn face(self) -> usize {
        self.0 as usize / 3
    }

    pub fn opposite(self) -> usize {
        self.0 as usize % 3
    }

    /// The corners of the face at which this half-edge starts and ends.
    pub fn corners(self) -> [usize; 2] {
        [1, 2].map(|step| (self.0 as usize + step) % 3)
    }

    /// The half-edge that is `steps` further round the same face.
    pub fn turned(self, steps: usize) -> Self {
        Self::new(self.face(), self.opposite() + steps)
    }
}

/// Holds, for each half-edge, the next one along the same edge. These form a circular list, so any number of faces can
/// meet at an edge.
#[derive(Clone, Debug)]
pub(super) struct Links(Vec<HalfEdge>);

impl Links {
    pub fn new(points: &Points) -> Self {
        let mut links = Self((0..3 * points.faces.len() as u32).map(HalfEdge).collect());
        let mut sides = Vec::new();
        for point in 0..points.count() {
            sides.clear();
            for (face, corner) in points.ring(point) {
                for (far, opposite) in [(corner + 1, corner + 2), (corner + 2, corner + 1)] {
                    let far = points.faces[face][far % 3];
                    if far as usize > point {
                        sides.push((far, HalfEdge::new(face, opposite)));
                    }
                }
            }
            sides.sort_unstable();
            for edge in sides.chunk_by(|a, b| a.0 == b.0) {
                links.join(edge.iter().map(|(_, side)| *side));
            }
        }
        links
    }

    /// Links the given half-edges into the circular list of one edge.
    pub fn join(&mut self, sides: impl Iterator<Item = HalfEdge> + Clone) {
        for (side, next) in sides.clone().zip(sides.cycle().skip(1)) {
            self.0[side.0 as usize] = next;
        }
    }

    fn next(&self, side: HalfEdge) -> HalfEdge {
        work::count(1);
        self.0[side.0 as usize]
    }

    /// All half-edges along an edge, beginning with `first`.
    pub fn sides(&self, first: HalfEdge) -> impl Iterator<Item = HalfEdge> + Clone {
        std::iter::successors(Some(first), move |&side| Some(self.next(side)).filter(|&next| next != first))
    }

    /// The other half-edge of a manifold edge. Returns `None` for an open or a non-manifold edge.
    pub fn twin(&self, side: HalfEdge) -> Option<HalfEdge> {
        let other = self.next(side);
        (other != side && self.next(other) == side).then_some(other)
    }

    pub fn is_open(&self, side: HalfEdge) -> bool {
        self.next(side) == side
    }

    /// One half-edge for each edge of the mesh.
    pub fn edges(&self) -> impl Iterator<Item = HalfEdge> {
        let all = (0..self.0.len() as u32).map(HalfEdge);
        all.filter(|&side| self.sides(side).skip(1).all(|other| other < side))
    }

    /// Adds a face whose edges are open.
    pub fn add_face(&mut self) {
        self.0.extend((self.0.len() as u32..).take(3).map(HalfEdge));
    }

    /// Puts `new` in place of `old` in its edge's list, and leaves `old` as an open edge.
    pub fn replace(&mut self, old: HalfEdge, new: HalfEdge) {
        let before = self.sides(old).last().unwrap_or(old);
        self.0[new.0 as usize] = if before == old { new } else { self.next(old) };
        self.0[before.0 as usize] = new;
        self.0[old.0 as usize] = old;
    }
}
