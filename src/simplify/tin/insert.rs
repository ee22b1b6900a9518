//! Inserts a vertex where a face's error is largest.

use glam::{DVec3, IVec3};

use super::topology::{Side, TinFace, TinMesh, WHOLE, turn};
use crate::math::blend;
use crate::simplify::breaklines::Plateau;
use crate::simplify::hausdorff::{ErrorSearch, SearchBuffers};

/// A new vertex with less than this weight on a corner would leave a sliver, so it is moved onto the opposite edge.
const SNAP_WEIGHT: f64 = 0.05;
/// Replaces [`SNAP_WEIGHT`] at an edge of the base triangle, beside which no flip could mend the sliver.
const BASE_SNAP_WEIGHT: f64 = 0.25;
/// A vertex is moved onto an edge only if the error there is over this share of the worst error.
const MIN_SNAP_ERROR_SHARE: f64 = 0.75;
/// A point is too near a base edge if its slope above that edge is under this, as seen from both ends.
const ENCROACHING: f64 = 0.2;

/// The barycentric place at which a face that is over the limit should get a vertex.
pub(super) fn target(face: &TinFace, search: &mut ErrorSearch, buffers: &mut SearchBuffers) -> DVec3 {
    search.climb_from_worst(1, buffers);
    let at = search.found().at;
    let corner = at.min_position();
    let snap_weight = if face.is_on_base_edge(corner) { BASE_SNAP_WEIGHT } else { SNAP_WEIGHT };
    if at[corner] > 0.0 && at[corner] < snap_weight {
        let (on_edge, share) = search.on_edge(corner, buffers);
        if share > MIN_SNAP_ERROR_SHARE {
            return on_edge;
        }
    }
    at
}

/// Rounds weights that sum to [`WHOLE`] to integers with the same sum. A weight of zero stays zero.
pub(super) fn rounded(weights: DVec3) -> IVec3 {
    let mut place = (weights + 0.5).as_ivec3();
    place[weights.max_position()] += WHOLE - place.element_sum();
    place
}

/// The place in the base triangle that barycentric weights in a face stand for.
fn place_in(face: &TinFace, at: DVec3) -> IVec3 {
    let [a, b, c] = face.places;
    rounded(blend([a.as_dvec3(), b.as_dvec3(), c.as_dvec3()], at / at.element_sum()))
}

impl TinMesh<'_> {
    /// Splits a face at its worst place, or failing that wherever it can. Returns `false` if the face is too small.
    /// `facing` is scratch memory for the sides that face the new vertex, and is left empty.
    pub fn insert(&mut self, index: usize, facing: &mut Vec<Side>) -> bool {
        let TinFace { triangle, places, worst, .. } = self.faces[index];
        let at = worst.as_dvec3();
        let corner = worst.min_position();
        let (i, j) = ((corner + 1) % 3, (corner + 2) % 3);
        let longest = self.planar_triangles[triangle as usize].squared_sides(places).max_position();
        let is_split = self.insert_on_base_edge(index, at, facing)
            || (at[corner] > 0.0 && self.insert_inside(index, at, facing))
            || self.insert_on_edge(3 * index + corner, at[j] / (at[i] + at[j]), facing)
            || self.insert_on_edge(3 * index + longest, 0.5, facing)
            || self.insert_inside(index, DVec3::ONE, facing);
        self.flip_round(facing);
        is_split
    }

    /// No flip could mend a sliver between a base edge and a point right beside it, so such a point goes on the edge.
    fn insert_on_base_edge(&mut self, index: usize, at: DVec3, facing: &mut Vec<Side>) -> bool {
        let face = &self.faces[index];
        let corner = at.min_position();
        let planar = &self.planar_triangles[face.triangle as usize];
        let place = place_in(face, at);
        // A point on a side inside the base triangle also belongs to the face across that side.
        let other =
            if at[corner] > 0.0 || face.is_on_base_edge(corner) { index } else { face.neighbour(corner) };
        let encroached = |side: Side| {
            let face = &self.faces[side / 3];
            if !face.is_on_base_edge(side % 3) {
                return None;
            }
            let from = face.places[(side + 1) % 3];
            let along = planar.step(face.places[(side + 2) % 3] - from);
            let toward = planar.step(place - from);
            let share = along.dot(toward) / along.length_squared();
            let height = along.perp_dot(toward) / along.length_squared();
            (height < ENCROACHING * share.min(1.0 - share)).then_some((side, share))
        };
        let found = (3 * index..3 * index + 3).chain(3 * other..3 * other + 3).find_map(encroached);
        let is_split = found.is_some_and(|(side, share)| self.insert_on_edge(side, share, facing));
        if is_split {
            self.mark_unmeasured(index);
        }
        is_split
    }

    fn insert_inside(&mut self, index: usize, at: DVec3, facing: &mut Vec<Side>) -> bool {
        let face = &self.faces[index];
        let place = place_in(face, at);
        let is_sound = (0..3).all(|k| self.width(&face.with(k, 0, place)) >= self.least_length());
        if is_sound {
            self.split_face(index, place, facing);
        }
        is_sound
    }

    /// Splits every face along a side's edge, at a share of the way along that side. Returns whether that was possible.
    fn insert_on_edge(&mut self, side: Side, share: f64, facing: &mut Vec<Side>) -> bool {
        self.insert_on_breakline(side, share, None, facing)
    }

    /// Like [`Self::insert_on_edge`], but the new vertex has the height of a plateau, if one is given.
    pub fn insert_on_breakline(
        &mut self,
        side: Side,
        share: f64,
        plateau: Option<Plateau>,
        facing: &mut Vec<Side>,
    ) -> bool {
        let start = self.ends(side)[0];
        let face = &self.faces[side / 3];
        let (from, to) = (face.places[(side + 1) % 3], face.places[(side + 2) % 3]);
        let place = rounded(from.as_dvec3().lerp(to.as_dvec3(), share));
        let in_own_triangle = |other: Side| {
            if !face.is_on_base_edge(side % 3) {
                return (other, place);
            }
            // Along a base edge one weight rises as much as the other falls, and by as much in every triangle.
            let places = self.faces[other / 3].places;
            let is_same_way = self.ends(other)[0] == start;
            let [near, far] =
                if is_same_way { [1, 2] } else { [2, 1] }.map(|step| places[(other + step) % 3]);
            (other, near + (far - near).signum() * (place - from).max_element())
        };
        let places: Vec<_> = self.ring(side).map(in_own_triangle).collect();
        let length = self.planar_triangles[face.triangle as usize].step(to - from).length();
        // A sliver beside the edge must not prevent the split, so the new faces may be thin, if none is turned over.
        let is_upright = |&(side, place): &(Side, IVec3)| {
            [1, 2].iter().all(|step| turn(self.faces[side / 3].with((side + step) % 3, 0, place).places) > 0)
        };
        let is_sound =
            length * share.min(1.0 - share) >= 2.0 * self.least_length() && places.iter().all(is_upright);
        if is_sound {
            self.split_edge(&places, plateau, facing);
        }
        is_sound
    }

    /// No face is made narrower than this, which is a few times the precision of an `f32` at the model's size.
    pub fn least_length(&self) -> f64 {
        2e-6 * self.surface.mesh().bounds.radius
    }
}
