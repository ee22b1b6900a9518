//! A triangle mesh over the base surface, with the edits that keep it free of cracks and T-junctions.
//!
//! Each face lies in one base triangle, and knows its corners' places there as whole numbers. So whether it is turned
//! over can be decided exactly, and both sides of a base edge get the same bits.

use foldhash::{HashMap, HashMapExt};
use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::planar::PlanarTriangle;
use super::walls::Walls;
use crate::math::{blend, doubled_area};
use crate::mesh::work;
use crate::simplify::breaklines::Plateau;
use crate::simplify::hausdorff::{FlatTriangle, NearWall};
use crate::surface::{Surface, SurfacePoint};

/// A half-edge. Side `k` of face `f` has the number `3f + k`, and lies opposite corner `k`.
pub(super) type Side = usize;

/// The faces round a vertex. Each entry is a face's index, and which of its corners the vertex is.
pub(super) type Star = Vec<(usize, usize)>;

/// What the barycentric weights of a place sum to.
pub(super) const WHOLE: i32 = 1 << 28;

/// What is known of a face's error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FaceState {
    Unmeasured,
    /// A few samples of it are within the limit, but it has not been searched.
    Likely,
    /// A full search found it within the limit. If that search measured distances to the face's neighbours, it must be
    /// repeated when they change.
    Within {
        uses_neighbours: bool,
    },
    Over,
    /// Over the limit, but too small to split, or across a tear that splitting does not mend.
    Stuck,
    Removed,
}

#[derive(Clone, Copy)]
pub(crate) struct TinFace {
    /// The index of the base triangle that it lies in.
    pub triangle: u32,
    /// The face's corners, as indices of the mesh's points.
    pub points: [u32; 3],
    /// Each corner's barycentric weights in the base triangle, which sum to [`WHOLE`].
    pub(super) places: [IVec3; 3],
    /// For each side, the next side along the same edge. An edge's sides form a ring, however many faces meet there.
    pub(super) next: [u32; 3],
    pub(super) state: FaceState,
    /// The largest error that was found.
    pub(super) error: f32,
    /// The barycentric place in the face at which it should be split.
    pub(super) worst: Vec3,
}

#[derive(Clone, Copy)]
pub(crate) struct TinVertex {
    /// The displaced position, in world space.
    pub position: DVec3,
    /// The direction of displacement, or under a vector map the surface's normal. A face that looks against it is folded.
    pub(super) outward: Vec3,
    /// Whether thinning has tried to take it out and failed, with no change to its faces since.
    pub(super) is_needed: bool,
    /// On a breakline, the plateau whose height it has.
    pub(super) plateau: Option<Plateau>,
}

pub(super) struct TinMesh<'a> {
    pub surface: &'a Surface,
    /// One for each base triangle.
    pub planar_triangles: Vec<PlanarTriangle>,
    pub points: Vec<TinVertex>,
    pub faces: Vec<TinFace>,
    /// The faces that are [`FaceState::Unmeasured`].
    pub unmeasured: Vec<usize>,
    /// Whether faces of this surface can fold at all. Those of a terrain or a globe cannot.
    pub can_fold: bool,
    pub walls: Option<Walls>,
}

#[inline]
pub(super) fn weights(place: IVec3) -> DVec3 {
    place.as_dvec3() * (1.0 / f64::from(WHOLE))
}

/// Twice the signed area between three places. It is positive if they wind as the base triangle does.
#[inline]
pub(super) fn turn([a, b, c]: [IVec3; 3]) -> i64 {
    (b - a).truncate().as_i64vec2().perp_dot((c - a).truncate().as_i64vec2())
}

impl TinVertex {
    pub(super) fn new(surface: &Surface, triangle: u32, place: IVec3) -> Self {
        let surface_point = surface.base.surface_point(triangle as usize, weights(place));
        let outward = match surface.displacement.is_height_field() {
            true => surface.displacement.heading(&surface_point),
            false => surface.normal(&surface_point, 0.01 * surface.mesh().bounds.radius),
        };
        // Adding zero makes −0 equal to 0.
        Self {
            position: surface.point(&surface_point, 0.0) * surface.scale + 0.0,
            outward: (outward * surface.scale).as_vec3(),
            is_needed: false,
            plateau: None,
        }
    }
}

impl TinFace {
    /// A corner's point on the base surface.
    pub fn surface_point(&self, surface: &Surface, corner: usize) -> SurfacePoint {
        surface.base.surface_point(self.triangle as usize, weights(self.places[corner]))
    }

    pub fn middle(&self, surface: &Surface) -> SurfacePoint {
        surface
            .base
            .surface_point(self.triangle as usize, self.places.map(weights).iter().sum::<DVec3>() / 3.0)
    }

    /// The next face along the side opposite a corner, or this one if it is alone there.
    pub(super) fn neighbour(&self, corner: usize) -> usize {
        self.next[corner] as usize / 3
    }

    /// Whether the side opposite a corner lies along an edge of the base triangle.
    pub(super) fn is_on_base_edge(&self, corner: usize) -> bool {
        (self.places[(corner + 1) % 3] | self.places[(corner + 2) % 3]).min_element() == 0
    }

    /// This face with one corner replaced.
    pub(super) fn with(mut self, corner: usize, point: u32, place: IVec3) -> Self {
        self.points[corner] = point;
        self.places[corner] = place;
        self
    }

    pub(super) fn corner_at(&self, point: u32) -> Option<usize> {
        self.points.iter().position(|&own| own == point)
    }
}

impl<'a> TinMesh<'a> {
    /// One face for each base triangle.
    pub fn new(surface: &'a Surface) -> Self {
        let count = surface.mesh().triangles.len();
        let places = IVec3::AXES.map(|axis| axis * WHOLE);
        let planar_triangles =
            (0..count).map(|triangle| PlanarTriangle::new(surface.mesh(), triangle)).collect();
        let mut mesh = Self {
            surface,
            planar_triangles,
            points: Vec::new(),
            faces: Vec::new(),
            unmeasured: Vec::new(),
            walls: None,
            can_fold: !surface.is_graph(),
        };
        // For each point, a base triangle that has it and its place there.
        let mut origins = Vec::new();
        let mut known_points = HashMap::new();
        let mut faces = Vec::with_capacity(count);
        for triangle in 0..count as u32 {
            let points = [0, 1, 2].map(|corner| {
                let position = surface.mesh().vertices_of(triangle as usize)[corner].position + 0.0;
                let label = surface.mesh().label_at(triangle as usize, DVec3::AXES[corner]);
                *known_points.entry((position.to_array().map(f32::to_bits), label)).or_insert_with(|| {
                    origins.push((triangle, places[corner]));
                    origins.len() as u32 - 1
                })
            });
            let state = FaceState::Unmeasured;
            faces.push(TinFace { triangle, points, places, next: [0; 3], state, error: 0.0, worst: Vec3::X });
        }
        mesh.set_faces(faces);
        mesh.points = origins
            .into_par_iter()
            .map(|(triangle, place)| TinVertex::new(surface, triangle, place))
            .collect();
        mesh
    }

    /// Replaces all faces by unmeasured ones, and links those that share an edge.
    pub fn set_faces(&mut self, faces: Vec<TinFace>) {
        self.faces = faces;
        self.unmeasured = (0..self.faces.len()).collect();
        let mut known_edges = HashMap::new();
        for side in 0..3 * self.faces.len() {
            let [a, b] = self.ends(side);
            let first = *known_edges.entry([a.min(b), a.max(b)]).or_insert(side);
            self.link(side, if first == side { side } else { self.next(first) });
            self.link(first, side);
        }
    }

    /// Fills `star` with the faces round a point, given one of them.
    pub fn gather_star(&self, first: usize, point: u32, star: &mut Star) {
        let with_corner = |face: usize| (face, self.faces[face].corner_at(point).expect("it is in the star"));
        star.clear();
        star.push(with_corner(first));
        let mut visited = 0;
        while let Some(&(face, corner)) = star.get(visited) {
            for step in [1, 2] {
                let other = self.faces[face].neighbour((corner + step) % 3);
                if star.iter().all(|&(known, _)| known != other) {
                    star.push(with_corner(other));
                }
            }
            visited += 1;
        }
    }

    pub fn position(&self, point: u32) -> DVec3 {
        self.points[point as usize].position
    }

    pub fn corners(&self, face: &TinFace) -> [DVec3; 3] {
        let [a, b, c] = face.points;
        [self.position(a), self.position(b), self.position(c)]
    }

    /// The point of the surface where the largest error was found.
    pub fn worst_place(&self) -> DVec3 {
        let worst = self.faces.iter().max_by(|a, b| a.error.total_cmp(&b.error));
        worst.map_or(DVec3::ZERO, |face| {
            let place = blend(face.places.map(weights), face.worst.into());
            self.surface.point(&self.surface.base.surface_point(face.triangle as usize, place), 0.0)
                * self.surface.scale
        })
    }

    /// A face's least altitude on the base.
    pub fn width(&self, face: &TinFace) -> f64 {
        self.planar_triangles[face.triangle as usize].width(face.places)
    }

    /// A face in the form that its error is measured in. `apex` gives the far point of the neighbour opposite a corner.
    #[inline]
    pub fn facet(
        &self,
        face: &TinFace,
        apex: impl Fn(usize) -> Option<u32>,
        wall: Option<NearWall>,
    ) -> FlatTriangle {
        let surface_point = |k: usize| {
            SurfacePoint::in_triangle(self.surface.mesh(), face.triangle as usize, weights(face.places[k]))
        };
        let apex = |k| apex(k).map(|point| self.position(point));
        FlatTriangle {
            surface_points: [surface_point(0), surface_point(1), surface_point(2)],
            corners: self.corners(face),
            apexes: [apex(0), apex(1), apex(2)],
            wall,
        }
    }

    /// The far point of the neighbour across a side.
    pub fn apex(&self, side: Side) -> Option<u32> {
        let next = self.next(side);
        (next != side).then(|| self.faces[next / 3].points[next % 3])
    }

    /// Whether a face looks inward. Over a height field it must look along the direction of displacement at each of its
    /// corners, since it then cannot cross its neighbours.
    pub fn is_folded(&self, face: &TinFace) -> bool {
        self.can_fold && {
            let normal = doubled_area(self.corners(face));
            let [a, b, c] = face.points;
            let facing = |point: u32| normal.dot(self.points[point as usize].outward.into());
            match self.surface.displacement.is_height_field() {
                true => {
                    [a, b, c].into_iter().any(|point| facing(point) <= 0.0 && self.rises_from(face, point))
                }
                false => facing(a) + facing(b) + facing(c) <= 0.0,
            }
        }
    }

    /// Whether a point is displaced toward the front of a face's base triangle. A point on the border of a kept face takes
    /// its direction from the wall beside it, and may not be. That direction then cannot tell whether the face is folded.
    fn rises_from(&self, face: &TinFace, point: u32) -> bool {
        let corners = self.surface.mesh().positions_of(face.triangle as usize);
        let normal = doubled_area(corners.map(|corner| corner * self.surface.scale));
        normal.dot(self.points[point as usize].outward.into()) > 0.0
    }

    /// Queues a face to be measured again.
    pub fn mark_unmeasured(&mut self, face: usize) {
        if std::mem::replace(&mut self.faces[face].state, FaceState::Unmeasured) != FaceState::Unmeasured {
            self.unmeasured.push(face);
        }
    }

    /// Splits a face in three at a new point inside it. The sides opposite that point are added to `facing`.
    pub fn split_face(&mut self, index: usize, place: IVec3, facing: &mut Vec<Side>) {
        let point = self.add_point(index, place, None);
        let face = self.faces[index];
        let parts = [index, self.faces.len(), self.faces.len() + 1];
        self.faces[index] = face.with(0, point, place);
        for k in [1, 2] {
            self.add_face(face.with(k, point, place));
            self.replace(3 * index + k, 3 * parts[k] + k);
        }
        for (j, k) in [(0, 1), (1, 2), (2, 0)] {
            self.join(3 * parts[k] + j, 3 * parts[j] + k);
            facing.push(3 * parts[k] + k);
        }
    }

    /// Splits every face along an edge in two at a new point. `places` has each side along the edge, with the point's
    /// place in that side's base triangle. The sides opposite the point are added to `facing`.
    pub fn split_edge(&mut self, places: &[(Side, IVec3)], plateau: Option<Plateau>, facing: &mut Vec<Side>) {
        let (first_side, first_place) = places[0];
        let point = self.add_point(first_side / 3, first_place, plateau);
        let start = self.ends(first_side)[0];
        // The first face's two halves of the edge, whose rings the other faces' halves join.
        let mut halves: Option<[Side; 2]> = None;
        for &(side, place) in places {
            // The face keeps corners k and i, and the new one takes k and j.
            let old = side / 3;
            let new = self.faces.len();
            let k = side % 3;
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            self.mark_unmeasured(old);
            let face = self.faces[old];
            self.faces[old] = face.with(j, point, place);
            self.add_face(face.with(i, point, place));
            self.replace(3 * old + i, 3 * new + i);
            self.join(3 * old + i, 3 * new + j);
            facing.extend([3 * old + j, 3 * new + i]);
            let own = if face.points[i] == start { [side, 3 * new + k] } else { [3 * new + k, side] };
            for (half, first) in own.into_iter().zip(*halves.get_or_insert(own)) {
                self.link(half, if half == first { half } else { self.next(first) });
                self.link(first, half);
            }
        }
    }

    /// The two faces that flipping an edge would make. The edge must lie inside a base triangle.
    pub fn flipped(&self, side: Side) -> [TinFace; 2] {
        let flipped = |own: Side, other: Side| {
            let far = &self.faces[other / 3];
            self.faces[own / 3].with((own + 2) % 3, far.points[other % 3], far.places[other % 3])
        };
        [flipped(side, self.next(side)), flipped(self.next(side), side)]
    }

    pub fn flip(&mut self, side: Side) {
        let twin = self.next(side);
        self.mark_unmeasured(side / 3);
        self.mark_unmeasured(twin / 3);
        let apex = self.faces[twin / 3].points[twin % 3];
        self.points[apex as usize].is_needed = false;
        [self.faces[side / 3], self.faces[twin / 3]] = self.flipped(side);
        self.replace(after(twin), side);
        self.replace(after(side), twin);
        self.join(after(side), after(twin));
    }

    fn add_point(&mut self, face: usize, place: IVec3, plateau: Option<Plateau>) -> u32 {
        self.mark_unmeasured(face);
        self.faces[face].points.iter().for_each(|&point| self.points[point as usize].is_needed = false);
        let triangle = self.faces[face].triangle;
        self.points.push(match plateau {
            Some(plateau) => TinVertex::on_plateau(self.surface, triangle, place, plateau),
            None => TinVertex::new(self.surface, triangle, place),
        });
        self.points.len() as u32 - 1
    }

    fn add_face(&mut self, face: TinFace) {
        self.unmeasured.push(self.faces.len());
        self.faces.push(face);
    }

    /// The next side in the ring of a side's edge. On an open edge that is the side itself.
    pub fn next(&self, side: Side) -> Side {
        work::count(1);
        self.faces[side / 3].next[side % 3] as Side
    }

    fn link(&mut self, side: Side, next: Side) {
        self.faces[side / 3].next[side % 3] = next as u32;
    }

    fn join(&mut self, a: Side, b: Side) {
        self.link(a, b);
        self.link(b, a);
    }

    /// Puts a side into a ring in place of another.
    pub fn replace(&mut self, old: Side, new: Side) {
        let before = self.ring(old).last().expect("a ring holds its own side");
        let next = self.next(old);
        self.link(new, next);
        self.link(if before == old { new } else { before }, new);
    }

    /// All the sides along an edge, beginning with this one.
    pub fn ring(&self, first: Side) -> impl Iterator<Item = Side> {
        std::iter::successors(Some(first), move |&side| Some(self.next(side)).filter(|&next| next != first))
    }

    /// The points that a side runs from and to.
    pub fn ends(&self, side: Side) -> [u32; 2] {
        let points = &self.faces[side / 3].points;
        [points[(side + 1) % 3], points[(side + 2) % 3]]
    }
}

/// The next side of the same face.
pub(super) fn after(side: Side) -> Side {
    side - side % 3 + (side + 1) % 3
}
