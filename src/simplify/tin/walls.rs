//! Keeps the walls that breaklines have given the mesh, while it is refined.
//!
//! A vertex on a breakline has the height of its plateau, even where the surface under it has begun to fall. So it may
//! lie beside the surface. Where that turns out to be too far, the wall is cut shorter and shorter, until just that vertex
//! can be put back on the surface.

use glam::{BVec3, DVec3, IVec3};

use super::topology::{FaceState, Side, Star, TinFace, TinMesh, TinVertex};
use crate::math::{blend, doubled_area};
use crate::simplify::breaklines::Plateau;
use crate::simplify::hausdorff::NearWall;
use crate::surface::Surface;

/// An edge between two vertices of one plateau is a breakline if the cosine of the bend across it is under this.
const BEND_COSINE: f64 = 0.85;
/// A breakline is split for an error that lies within this many texels of it, and no nearer than that to its ends.
const REACH: f64 = 1.2;
/// A vertex is put back on the surface for an error that lies within this many texels of it.
const AT_VERTEX: f64 = 0.3;

/// What is known of each base triangle under a map with walls.
pub(super) struct Walls {
    /// The length of a texel in the world, or 0 where no breaklines were laid.
    pub texel_lengths: Vec<f64>,
    /// Whether the base goes on across each side with hardly a bend.
    pub is_smooth: Vec<[bool; 3]>,
}

impl TinVertex {
    pub(super) fn on_plateau(surface: &Surface, triangle: u32, place: IVec3, plateau: Plateau) -> Self {
        let point = surface.base.surface_point(triangle as usize, super::topology::weights(place));
        let texel = surface.displacement.sole_map().map_or(0.0, |source| plateau.texel(&source.map));
        let position =
            (point.position + surface.displacement.vector_for_texel(&point, texel)) * surface.scale + 0.0;
        Self { position, plateau: Some(plateau), ..Self::new(surface, triangle, place) }
    }
}

impl TinMesh<'_> {
    pub fn plateau(&self, point: u32) -> Option<Plateau> {
        self.points[point as usize].plateau
    }

    /// The plateau whose edge a side follows, if it does.
    pub fn breakline(&self, side: Side) -> Option<Plateau> {
        let [a, b] = self.ends(side);
        let normal = |side: Side| doubled_area(self.corners(&self.faces[side / 3])).normalize_or_zero();
        self.plateau(a).filter(|&plateau| {
            self.plateau(b) == Some(plateau) && normal(side).dot(normal(self.next(side))) < BEND_COSINE
        })
    }

    /// The surroundings against which a face at a wall is measured. `faces_round` gives the points of the faces round a point.
    pub fn near_wall(
        &self,
        face: &TinFace,
        faces_round: impl FnMut(u32) -> Vec<[u32; 3]>,
    ) -> Option<NearWall> {
        let walls = self.walls.as_ref()?;
        let on_breaklines = face.points.into_iter().filter(|&point| self.plateau(point).is_some());
        let mut around: Vec<[u32; 3]> = on_breaklines.flat_map(faces_round).collect();
        around.sort_unstable();
        around.dedup();
        (!around.is_empty()).then(|| NearWall {
            faces: around.iter().map(|points| points.map(|point| self.position(point))).collect(),
            is_smooth: BVec3::from(walls.is_smooth[face.triangle as usize]),
        })
    }

    /// The faces round those corners of a face that lie on breaklines, whose errors were measured against that face.
    pub fn dependent_on(&self, index: usize, star: &mut Star) -> Vec<usize> {
        let mut dependent = Vec::new();
        for point in self.faces[index].points.into_iter().filter(|&point| self.plateau(point).is_some()) {
            self.gather_star(index, point, star);
            let is_dependent =
                |&face: &usize| self.faces[face].state == (FaceState::Within { uses_neighbours: true });
            dependent.extend(star.iter().map(|&(face, _)| face).filter(is_dependent));
        }
        dependent
    }

    /// Mends a face whose error lies at a breakline, and returns whether it did.
    pub fn mend_wall(&mut self, index: usize, facing: &mut Vec<Side>) -> bool {
        let face = self.faces[index];
        let Some(walls) = &self.walls else { return false };
        if face.points.iter().all(|&point| self.plateau(point).is_none()) {
            return false;
        }
        let texel = walls.texel_lengths[face.triangle as usize];
        let corners =
            [0, 1, 2].map(|corner| face.surface_point(self.surface, corner).position * self.surface.scale);
        let worst = blend(corners, face.worst.into());
        for corner in 0..3 {
            let [from, to] = [1, 2].map(|step| corners[(corner + step) % 3]);
            let (along, length) = (to - from).normalize_and_length();
            let is_near = (worst - from).reject_from_normalized(along).length() < REACH * texel;
            let plateau = self.breakline(3 * index + corner);
            if is_near && length > 2.5 * REACH * texel && plateau.is_some() {
                let share = (worst - from).dot(along).clamp(REACH * texel, length - REACH * texel) / length;
                if self.insert_on_breakline(3 * index + corner, share, plateau, facing) {
                    self.flip_round(facing);
                    return true;
                }
            }
        }
        let is_tiny = (0..3).all(|k| corners[k].distance(corners[(k + 1) % 3]) < REACH * texel);
        let is_to_blame =
            |corner: DVec3| texel == 0.0 || is_tiny || corner.distance(worst) < AT_VERTEX * texel;
        let Some(corner) =
            (0..3).find(|&k| self.plateau(face.points[k]).is_some() && is_to_blame(corners[k]))
        else {
            return false;
        };
        let point = face.points[corner];
        self.points[point as usize] = TinVertex::new(self.surface, face.triangle, face.places[corner]);
        let mut star = Star::new();
        self.gather_star(index, point, &mut star);
        star.into_iter().for_each(|(face, _)| self.mark_unmeasured(face));
        true
    }
}
