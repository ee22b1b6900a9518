//! Kept faces: those that stay undisplaced, such as the bottom that a print stands on. This file picks and marks them.

use glam::DVec3;

use super::faces::FaceFinder;
use crate::mesh::Shell;
use crate::mesh::facets::normal_of;

/// Faces, as the user names them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    /// The [`Shell::level_of`] their triangles.
    pub levels: &'static [Option<i8>],
    /// The face nearest to each of these points, given in the shell's coordinates.
    pub points: Vec<DVec3>,
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.points.is_empty()
    }
}

/// The faces that one layer leaves alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kept {
    pub named: Selection,
    /// Unless this is empty, every face outside it is kept.
    pub only: Selection,
    pub holes: bool,
    /// The degrees by which a fillet may turn a face that a point names.
    pub face_angle: f64,
}

impl Kept {
    pub fn is_none(&self) -> bool {
        self.named.is_empty() && self.only.is_empty() && !self.holes
    }
}

impl Shell {
    /// Whether any triangle has this [`Self::level_of`].
    pub fn has_level_face(&self, level: Option<i8>) -> bool {
        (0..self.len()).any(|triangle| self.level_of(triangle) == level)
    }

    pub fn is_in_hole(&self, triangle: usize) -> bool {
        self.holes().is_in_hole[triangle]
    }

    /// The y of the model's top (`sign` = 1) or bottom (`sign` = −1), if it has level faces there and all of them are
    /// kept.
    pub(in crate::mesh) fn kept_plane(&self, sign: f32) -> Option<f32> {
        let furthest = self.positions.iter().map(|position| sign * position.y).fold(f32::MIN, f32::max);
        let is_there = |&face: &usize| {
            let gap = f64::from(furthest) - f64::from(sign) * self.at(face, 0).y;
            gap < 1e-4 * self.bounds.radius && self.level_of(face) == Some(sign as i8)
        };
        let mut there = (0..self.faces.len()).filter(is_there).peekable();
        (there.peek().is_some() && there.all(|face| self.faces[face].is_kept)).then_some(sign * furthest)
    }

    /// Marks the faces that each layer keeps, and those that all of them do.
    pub(in crate::mesh) fn keep(&mut self, layers: &[Kept]) {
        let each: Vec<Vec<bool>> = layers.iter().map(|kept| self.kept_faces(kept)).collect();
        for (index, face) in self.faces.iter_mut().enumerate() {
            face.kept_by = each.iter().rev().fold(0, |bits, is_kept| bits << 1 | u8::from(is_kept[index]));
            face.is_kept = each.iter().all(|is_kept| is_kept[index]);
        }
    }

    fn kept_faces(&self, kept: &Kept) -> Vec<bool> {
        let [is_named, is_chosen] =
            [&kept.named, &kept.only].map(|named| self.selected(named, kept.face_angle));
        let is_kept = |triangle: usize| {
            is_named[triangle]
                || !(kept.only.is_empty() || is_chosen[triangle])
                || (kept.holes && self.is_in_hole(triangle))
        };
        (0..self.len()).map(is_kept).collect()
    }

    fn selected(&self, Selection { levels, points }: &Selection, face_angle: f64) -> Vec<bool> {
        let mut is_in = match points.is_empty() {
            true => vec![false; self.len()],
            false => FaceFinder::new(self, face_angle).near(points),
        };
        let (slivers, others): (Vec<_>, Vec<_>) =
            (0..self.len()).partition(|&triangle| normal_of(self.of_face(triangle)) == DVec3::ZERO);
        others.into_iter().for_each(|triangle| is_in[triangle] |= levels.contains(&self.level_of(triangle)));
        // A sliver has no reliable normal, so it goes with a neighbour in the same smooth region.
        for sliver in slivers {
            is_in[sliver] |= self.smooth_neighbours(sliver).any(|(_, twin)| is_in[twin.face()]);
        }
        is_in
    }
}
