//! Edge flips that keep the faces in each base triangle a Delaunay triangulation, and so well shaped. The one exception
//! is that a flip which leaves fewer folded faces is always made, and one which leaves more never is.

use std::cmp::Ordering;

use super::topology::{Side, TinFace, TinMesh, after, turn};

/// An edge is flipped if the cotangents of the two angles opposite it sum to less than minus this. Any margin above zero
/// keeps rounding from flipping it back.
const MIN_GAIN: f64 = 1e-6;

impl TinMesh<'_> {
    /// Flips the sides that face a new point, and those that this uncovers (Lawson 1977).
    pub fn flip_round(&mut self, sides: &mut Vec<Side>) {
        while let Some(side) = sides.pop() {
            if self.is_better_flipped(side) && self.breakline(side).is_none() {
                let twin = self.next(side);
                self.flip(side);
                sides.extend([side, after(after(twin))]);
            }
        }
    }

    /// Flips every side that is better so, except the edges between two points for which `is_fixed` holds.
    pub fn flip_all(&mut self, is_fixed: impl Fn([u32; 2]) -> bool) {
        let mut sides: Vec<Side> = (0..3 * self.faces.len()).collect();
        while let Some(side) = sides.pop() {
            if !is_fixed(self.ends(side)) && self.is_better_flipped(side) {
                let twin = self.next(side);
                self.flip(side);
                sides.extend([side, twin, after(after(side)), after(after(twin))]);
            }
        }
    }

    fn is_better_flipped(&self, side: Side) -> bool {
        if self.faces[side / 3].is_on_base_edge(side % 3) {
            return false;
        }
        let twin = self.next(side);
        let cotangent = |side: Side| {
            let TinFace { triangle, places, .. } = &self.faces[side / 3];
            let planar = &self.planar_triangles[*triangle as usize];
            let a = planar.step(places[(side + 1) % 3] - places[side % 3]);
            let b = planar.step(places[(side + 2) % 3] - places[side % 3]);
            a.dot(b) / a.perp_dot(b)
        };
        let is_rounder = cotangent(side) + cotangent(twin) < -MIN_GAIN;
        if !is_rounder && !self.can_fold {
            return false;
        }
        let folds = |a: &TinFace, b: &TinFace| u8::from(self.is_folded(a)) + u8::from(self.is_folded(b));
        let before = folds(&self.faces[side / 3], &self.faces[twin / 3]);
        let [a, b] = &self.flipped(side);
        (is_rounder || before > 0)
            && turn(a.places) > 0
            && turn(b.places) > 0
            && match folds(a, b).cmp(&before) {
                Ordering::Less => self.width(a).min(self.width(b)) > self.least_length(),
                Ordering::Equal => is_rounder,
                Ordering::Greater => false,
            }
    }
}
