//! A triangle mesh over the base surface that stays conforming as its edges are halved.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::refine::patches::Patch;
use crate::surface::{Base, BaseSurface, Site, Surface};

/// Side `k` of face `f` is `3f + k`. It lies opposite corner `k`.
type Side = usize;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub triangle: u32,
    pub points: [u32; 3],
    weights: [Vec3; 3],
    /// For each side, the next along the same edge. They form a ring, however many faces meet there.
    next: [u32; 3],
    /// A distance from the true surface that the face reaches, and whether it reaches no further.
    /// `None` until it is measured.
    pub error: Option<(f32, bool)>,
}

#[derive(Default)]
pub(super) struct Topology {
    /// On the base surface, or on the flat triangles of one that has patches.
    pub points: Vec<DVec3>,
    pub faces: Vec<Face>,
}

impl Topology {
    pub fn new(surface: &Surface) -> Self {
        let mut mesh = Self::default();
        let (mut known_points, mut known_edges) = (HashMap::new(), HashMap::new());
        for triangle in 0..surface.mesh().triangles.len() {
            let points = DVec3::AXES.map(|weights| {
                let position = surface.base.site(triangle, weights).position + 0.0;
                *known_points.entry(position.to_array().map(f64::to_bits)).or_insert_with(|| {
                    mesh.points.push(position);
                    mesh.points.len() as u32 - 1
                })
            });
            let next = [0, 1, 2].map(|k| (3 * triangle + k) as u32);
            mesh.faces.push(Face {
                triangle: triangle as u32,
                points,
                weights: Vec3::AXES,
                next,
                error: None,
            });
            for side in 3 * triangle..3 * triangle + 3 {
                let first = *known_edges.entry(mesh.ends(side)).or_insert(side);
                mesh.link(side, mesh.next(first));
                mesh.link(first, side);
            }
        }
        mesh
    }

    pub fn patch(&self, face: &Face) -> Patch {
        let positions = face.points.map(|point| self.points[point as usize]);
        Patch { triangle: face.triangle, positions, weights: face.weights.map(Into::into), levels: [1.0; 3] }
    }

    pub fn longest_edge(&self, face: usize) -> f64 {
        self.rank(self.longest_side(face)).0.sqrt()
    }

    /// Halves a face's longest edge, after any longer edges of the faces along it, which keeps
    /// triangles from growing thin (Rivara 1984). Returns `false` if that would pass `most` faces.
    pub fn split(&mut self, base: &Base, face: usize, most: usize) -> bool {
        let mut waiting = vec![self.longest_side(face)];
        while let Some(&side) = waiting.last() {
            let mut longest = self.ring(side).map(|other| self.longest_side(other / 3));
            if let Some(longer) = longest.find(|&other| self.rank(other) > self.rank(side)) {
                waiting.push(longer);
                continue;
            }
            drop(longest);
            if self.faces.len() + self.ring(side).count() > most {
                return false;
            }
            let changed: Vec<usize> = self.ring(side).map(|other| other / 3).collect();
            self.halve(base, side);
            // A side whose face has changed is no longer the one that waited. Whoever needs it finds it again.
            if let Some(stale) = waiting.iter().position(|side| changed.contains(&(side / 3))) {
                waiting.truncate(stale);
            }
        }
        true
    }

    fn halve(&mut self, base: &Base, edge: Side) {
        let ends = self.ends(edge);
        let Face { triangle, weights, .. } = self.faces[edge / 3];
        let middle = Site {
            triangle: triangle as usize,
            weights: (0.5 * (weights[(edge + 1) % 3] + weights[(edge + 2) % 3])).into(),
            position: 0.5 * (self.points[ends[0] as usize] + self.points[ends[1] as usize]),
            ..Site::default()
        };
        // Patches stretch their triangles unevenly, and by lengths on them the longest edge need never shrink.
        self.points.push(if base.traits().is_analytic {
            base.lift(middle).position
        } else {
            middle.position
        });
        let (ring, mut halves) = (self.ring(edge).collect::<Vec<_>>(), [Vec::new(), Vec::new()]);
        for side in ring {
            // The face keeps corners k and i, and the new one takes k and j.
            let (old, new, k) = (side / 3, self.faces.len(), side % 3);
            let (i, j, face) = ((k + 1) % 3, (k + 2) % 3, self.faces[old]);
            let before = self.ring(3 * old + i).last().expect("a ring holds its own side");
            self.faces.push(face);
            for (half, corner) in [(old, j), (new, i)] {
                let half = &mut self.faces[half];
                (half.points[corner], half.error) = (self.points.len() as u32 - 1, None);
                half.weights[corner] = 0.5 * (face.weights[i] + face.weights[j]);
            }
            self.link(if before == 3 * old + i { 3 * new + i } else { before }, 3 * new + i);
            self.link(3 * old + i, 3 * new + j);
            self.link(3 * new + j, 3 * old + i);
            halves[usize::from(face.points[i] == ends[0])].push(3 * old + k);
            halves[usize::from(face.points[j] == ends[0])].push(3 * new + k);
        }
        for sides in halves {
            sides.iter().zip(sides.iter().cycle().skip(1)).for_each(|(&side, &next)| self.link(side, next));
        }
    }

    fn next(&self, side: Side) -> Side {
        self.faces[side / 3].next[side % 3] as Side
    }

    fn link(&mut self, side: Side, next: Side) {
        self.faces[side / 3].next[side % 3] = next as u32;
    }

    fn ring(&self, first: Side) -> impl Iterator<Item = Side> {
        std::iter::successors(Some(first), move |&side| Some(self.next(side)).filter(|&next| next != first))
    }

    fn ends(&self, side: Side) -> [u32; 2] {
        let [a, b] = [1, 2].map(|step| self.faces[side / 3].points[(side + step) % 3]);
        [a.min(b), a.max(b)]
    }

    /// Orders edges by length, with no ties.
    fn rank(&self, side: Side) -> (f64, [u32; 2]) {
        let ends @ [a, b] = self.ends(side);
        (self.points[a as usize].distance_squared(self.points[b as usize]), ends)
    }

    fn longest_side(&self, face: usize) -> Side {
        (1..3).fold(3 * face, |longest, k| {
            if self.rank(3 * face + k) > self.rank(longest) { 3 * face + k } else { longest }
        })
    }
}
