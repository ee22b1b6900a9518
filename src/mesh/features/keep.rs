//! Kept faces: those that the user wants left undisplaced, such as the bottom that a print stands on. This file picks
//! and marks them.

use glam::DVec3;
use rayon::prelude::*;

use crate::math::distance_to_triangle;
use crate::mesh::Shell;
use crate::mesh::facets::normal_of;
use crate::mesh::links::HalfEdge;

/// A face is level if its normal is within one degree of the vertical.
const LEVEL_COSINE: f64 = 0.999_85;

/// The faces that the user asked to keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kept {
    /// Keep all faces that point straight down.
    pub bottom: bool,
    /// Keep all faces that point straight up.
    pub top: bool,
    /// Keep the smooth region nearest to each of these points, given in the shell's coordinates.
    pub points: Vec<DVec3>,
}

impl Kept {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

/// A smooth region that was picked, described by one of its triangles.
#[derive(Clone, Copy)]
pub(crate) struct Picked {
    pub region: u32,
    /// The centroid of that triangle.
    pub middle: DVec3,
    /// 1 if the triangle points straight up, −1 if straight down, and otherwise `None`.
    pub level: Option<i8>,
}

impl Shell {
    fn picked(&self, face: usize) -> Picked {
        let level = [-1, 1].into_iter().find(|&sign| self.is_level(face, sign.into()));
        Picked {
            region: self.faces[face].region,
            middle: self.of_face(face).iter().sum::<DVec3>() / 3.0,
            level,
        }
    }

    /// The first face that a ray hits.
    pub fn face_along(&self, start: DVec3, direction: DVec3) -> Option<Picked> {
        let hit = |face: usize| {
            let [a, b, c] = self.of_face(face).map(|corner| corner - start);
            let sides =
                DVec3::new(direction.dot(b.cross(c)), direction.dot(c.cross(a)), direction.dot(a.cross(b)));
            let distance = a.dot(b.cross(c)) / sides.element_sum();
            ((sides.min_element() >= 0.0 || sides.max_element() <= 0.0) && distance > 0.0)
                .then_some((distance, face))
        };
        let nearest = (0..self.faces.len())
            .into_par_iter()
            .with_min_len(4096)
            .filter_map(hit)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map(|(_, face)| self.picked(face))
    }

    /// One entry for each smooth region that has a triangle with this value of [`Picked::level`].
    pub fn level_faces(&self, level: Option<i8>) -> Vec<Picked> {
        let mut faces: Vec<_> =
            (0..self.faces.len()).map(|face| self.picked(face)).filter(|face| face.level == level).collect();
        faces.sort_by_key(|face| face.region);
        faces.dedup_by_key(|face| face.region);
        faces
    }

    /// The number of the smooth region nearest to a point, and its distance.
    pub fn region_near(&self, point: DVec3) -> (u32, f64) {
        let faces = self.faces.par_iter().enumerate().with_min_len(4096);
        let all = faces.map(|(index, face)| (face.region, distance_to_triangle(point, self.of_face(index))));
        all.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).expect("a shell has a face")
    }

    /// Whether any face points straight up (`sign` = 1) or straight down (`sign` = −1).
    pub fn has_level_face(&self, sign: f64) -> bool {
        (0..self.faces.len()).any(|face| self.is_level(face, sign))
    }

    /// The y of the model's top (`sign` = 1) or bottom (`sign` = −1), if it has level faces there and all of them are
    /// kept.
    pub(in crate::mesh) fn kept_plane(&self, sign: f32) -> Option<f32> {
        let furthest = self.positions.iter().map(|position| sign * position.y).fold(f32::MIN, f32::max);
        let is_there = |&face: &usize| {
            let gap = f64::from(furthest) - f64::from(sign) * self.at(face, 0).y;
            gap < 1e-4 * self.bounds.radius && self.is_level(face, sign.into())
        };
        let mut there = (0..self.faces.len()).filter(is_there).peekable();
        (there.peek().is_some() && there.all(|face| self.faces[face].is_kept)).then_some(sign * furthest)
    }

    fn is_level(&self, face: usize, sign: f64) -> bool {
        normal_of(self.of_face(face)).y * sign > LEVEL_COSINE
    }

    /// Marks the faces that all of these keep.
    pub(in crate::mesh) fn keep(&mut self, all: &[Kept]) {
        let each: Vec<Vec<bool>> = all.iter().map(|kept| self.kept_faces(kept)).collect();
        for (index, face) in self.faces.iter_mut().enumerate() {
            face.is_kept = each.iter().all(|is_kept| is_kept[index]);
        }
    }

    fn kept_faces(&self, kept: &Kept) -> Vec<bool> {
        let regions: Vec<u32> = kept.points.iter().map(|&point| self.region_near(point).0).collect();
        let is_named = |face: usize| {
            regions.contains(&self.faces[face].region)
                || (kept.bottom && self.is_level(face, -1.0))
                || (kept.top && self.is_level(face, 1.0))
        };
        let mut is_kept: Vec<bool> = (0..self.faces.len()).map(is_named).collect();
        // A sliver has no reliable normal, so it is kept if a neighbour in the same smooth region is.
        for face in (0..self.faces.len()).filter(|&face| normal_of(self.of_face(face)) == DVec3::ZERO) {
            let smooth = (0..3).map(|k| HalfEdge::new(face, k)).filter(|&side| !self.is_hard(side));
            is_kept[face] |= smooth.filter_map(|side| self.links.twin(side)).any(|twin| is_kept[twin.face()]);
        }
        is_kept
    }
}
