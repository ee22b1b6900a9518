//! Takes out the vertices that later ones have made needless, each by merging it into a neighbour.
//!
//! A vertex on a base edge merges only along it, and the base's own vertices stay.

use glam::IVec3;
use rayon::prelude::*;

use super::topology::{FaceState, Side, Star, TinFace, TinMesh, WHOLE, turn};
use crate::Result;
use crate::math::doubled_area;
use crate::monitor::Monitor;
use crate::simplify::hausdorff::{ErrorSearch, FoundError, HausdorffEstimator, SearchBuffers};

/// A batch tries every vertex at this stride, on all threads. Few of those are neighbours, which matters because only
/// one of two neighbours can merge in a batch. A pass is this many batches.
const STRIDE: usize = 13;
/// A merge is tried only if it leaves the vertex within this share of the allowed error from the mesh. Others seldom pass.
const PROMISING: f64 = 0.85;
/// The neighbours of a merged vertex are tried again only if the new faces leave this share of the allowed error unused,
/// or lie on a wall. Trying all of them again would save 6% of the Alps' triangles, for a quarter more time.
const SLACK: f64 = 0.25;
/// A merge makes no face narrower than this share of the allowed error.
const MIN_WIDTH: f64 = 0.03;
/// Thinning ends after a pass that takes out less than this share of the vertices.
const WORTHWHILE: f64 = 0.03;

/// A merge of `point` into its neighbour `into`, which has been measured and can be applied.
struct Collapse {
    point: u32,
    into: u32,
    star: Star,
    /// The faces that it changes, each with its index, as they will be afterwards.
    faces: Vec<(usize, TinFace)>,
}

#[derive(Default)]
struct Scratch {
    star: Star,
    /// The neighbours that the vertex could merge into, each after the gap that this would leave.
    targets: Vec<(f64, u32)>,
    buffers: SearchBuffers,
}

struct Thinning<'a, 'b> {
    mesh: &'a mut TinMesh<'b>,
    estimator: &'a HausdorffEstimator<'a>,
    error: f64,
    /// For each point, the index of one face that has it.
    face_at: Vec<u32>,
}

/// Takes out as many vertices as is worthwhile, while every face that changes stays within `error`.
pub(super) fn thin(
    mesh: &mut TinMesh,
    estimator: &HausdorffEstimator,
    error: f64,
    monitor: &Monitor,
) -> Result<()> {
    mesh.sort();
    let mut face_at = vec![0; mesh.points.len()];
    for (face, index) in mesh.faces.iter().zip(0..) {
        face.points.iter().for_each(|&point| face_at[point as usize] = index);
    }
    let mut left = face_at.len();
    // For each point, the number of the last batch that changed one of its faces.
    let mut changed_in = vec![0; face_at.len()];
    let mut batch = 0;
    let mut thinning = Thinning { mesh, estimator, error, face_at };
    loop {
        let before = left;
        for first in 0..STRIDE {
            monitor.report("Thinning", 1.0 - 1.0 / (1.0 + batch as f64 / STRIDE as f64))?;
            batch += 1;
            let points = thinning.mesh.points.iter_mut().enumerate().skip(first).step_by(STRIDE);
            let points: Vec<usize> = points
                .filter_map(|(index, point)| {
                    (!std::mem::replace(&mut point.is_needed, true)).then_some(index)
                })
                .collect();
            let tries = points
                .par_iter()
                .with_min_len(8)
                .map_init(Scratch::default, |scratch, &point| thinning.best(point as u32, scratch));
            for collapse in tries.filter_map(Result::transpose).collect::<Result<Vec<_>>>()? {
                let around: Vec<u32> =
                    collapse.star.iter().flat_map(|&(face, _)| thinning.mesh.faces[face].points).collect();
                // The merge was measured on faces that have changed since, so it waits for the next pass.
                if around.iter().any(|&point| changed_in[point as usize] == batch) {
                    thinning.mesh.points[collapse.point as usize].is_needed = false;
                    continue;
                }
                let has_slack = collapse.faces.iter().all(|(_, face)| {
                    f64::from(face.error) < (1.0 - SLACK) * error
                        || face.state == FaceState::Within { uses_neighbours: true }
                });
                for point in around.into_iter().filter(|&point| point != collapse.point) {
                    changed_in[point as usize] = batch;
                    thinning.mesh.points[point as usize].is_needed &= !has_slack;
                }
                thinning.apply(&collapse);
                left -= 1;
            }
        }
        if ((before - left) as f64) < WORTHWHILE * before as f64 {
            thinning.mesh.sort();
            return Ok(());
        }
    }
}

impl Thinning<'_, '_> {
    /// Fills `star` with the faces round a point.
    fn gather(&self, point: u32, star: &mut Star) {
        self.mesh.gather_star(self.face_at[point as usize] as usize, point, star);
    }

    /// The points of the faces round a point, once `point` has merged into `into`.
    fn faces_round(&self, centre: u32, [point, into]: [u32; 2]) -> Vec<[u32; 3]> {
        let mut faces = Vec::new();
        let mut star = Star::new();
        for centre in std::iter::once(centre).chain((centre == into).then_some(point)) {
            self.gather(centre, &mut star);
            let merged = |points: [u32; 3]| points.map(|own| if own == point { into } else { own });
            faces.extend(star.iter().map(|&(face, _)| merged(self.mesh.faces[face].points)));
        }
        faces
    }

    /// A face of a star as it will be once the star's vertex has merged. A face that has both points vanishes.
    fn merged(&self, (index, corner): (usize, usize), into: u32, star: &Star) -> Option<TinFace> {
        let face = &self.mesh.faces[index];
        if face.points.contains(&into) {
            return None;
        }
        Some(face.with(corner, into, self.place_of(into, face, star)))
    }

    /// The place of one of the star's points in a face's base triangle.
    fn place_of(&self, point: u32, face: &TinFace, star: &Star) -> IVec3 {
        let mut beside = star
            .iter()
            .map(|&(other, _)| &self.mesh.faces[other])
            .filter(|other| other.triangle == face.triangle);
        beside
            .find_map(|other| Some(other.places[other.corner_at(point)?]))
            .expect("each base triangle in the star has the edge")
    }

    /// The most promising merge of a point into a neighbour, if it keeps the mesh within the error.
    fn best(&self, point: u32, Scratch { star, targets, buffers }: &mut Scratch) -> Result<Option<Collapse>> {
        let mesh = &*self.mesh;
        let first = &mesh.faces[self.face_at[point as usize] as usize];
        let place = first.places[first.corner_at(point).expect("it is one of the point's faces")];
        if place.max_element() == WHOLE {
            return Ok(None);
        }
        self.gather(point, star);
        let folds = star.iter().filter(|&&(face, _)| mesh.is_folded(&mesh.faces[face])).count();
        targets.clear();
        for &(index, corner) in star.iter() {
            let face = &mesh.faces[index];
            let (i, j) = ((corner + 1) % 3, (corner + 2) % 3);
            for (near, far) in [(i, j), (j, i)] {
                // A vertex on a base edge has a weight of 0. Round any other, each neighbour is corner `i` of just one face.
                let may_merge = match place.min_element() {
                    0 => face.is_on_base_edge(far) && face.triangle == first.triangle,
                    _ => near == i,
                };
                let gap = if may_merge { self.gap(point, (index, near), star) } else { None };
                targets.extend(
                    gap.filter(|&gap| gap < PROMISING * self.error).map(|gap| (gap, face.points[near])),
                );
            }
        }
        targets.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // The likeliest merge alone is tried, unless another might mend a fold.
        for &(_, into) in targets.iter().take(if folds > 0 { usize::MAX } else { 1 }) {
            if let Some(faces) = self.measured([point, into], star, folds, buffers)? {
                return Ok(Some(Collapse { point, into, star: star.clone(), faces }));
            }
        }
        Ok(None)
    }

    /// About how far a point would be left from the mesh, once merged into this corner of a face of its star. It is `None`
    /// if the merge would turn a face over.
    fn gap(&self, point: u32, (face, corner): (usize, usize), star: &Star) -> Option<f64> {
        let mesh = &*self.mesh;
        let known = &mesh.faces[face];
        let into = known.points[corner];
        // The points of the new face that will cover the merged point's place.
        let mut under = None;
        for &(index, own) in star {
            let face = &mesh.faces[index];
            let (i, j) = ((own + 1) % 3, (own + 2) % 3);
            if face.points[i] == into || face.points[j] == into {
                continue;
            }
            let place = if face.triangle == known.triangle {
                known.places[corner]
            } else {
                self.place_of(into, face, star)
            };
            let [here, a, b] = [face.places[own], face.places[i], face.places[j]];
            if turn([place, a, b]) <= 0 {
                return None;
            }
            if turn([place, a, here]) >= 0 && turn([place, here, b]) >= 0 {
                under = Some([into, face.points[i], face.points[j]]);
            }
        }
        let [a, b, c] = under?;
        let normal = doubled_area([mesh.position(a), mesh.position(b), mesh.position(c)]);
        Some((mesh.position(point) - mesh.position(a)).dot(normal).abs() / normal.length())
    }

    /// Measures the faces that a merge would change, and the neighbours whose errors depend on them. Returns them all if
    /// the merge is good: each is within the error, and either none is folded or fewer than the `folds` before.
    fn measured(
        &self,
        [point, into]: [u32; 2],
        star: &Star,
        folds: usize,
        buffers: &mut SearchBuffers,
    ) -> Result<Option<Vec<(usize, TinFace)>>> {
        let mesh = &*self.mesh;
        let mut faces: Vec<_> =
            star.iter().filter_map(|&entry| Some((entry.0, self.merged(entry, into, star)?))).collect();
        let least_width = (MIN_WIDTH * self.error / mesh.surface.mean_scale()).max(mesh.least_length());
        let is_thin = faces.iter().any(|(_, face)| mesh.width(face) < least_width);
        if is_thin || faces.iter().filter(|(_, face)| mesh.is_folded(face)).count() > folds.saturating_sub(1)
        {
            return Ok(None);
        }
        let changed = faces.len();
        for outer in
            star.iter().flat_map(|&(face, corner)| mesh.ring(3 * face + corner).skip(1)).map(|side| side / 3)
        {
            if mesh.faces[outer].state == (FaceState::Within { uses_neighbours: true })
                && !mesh.faces[outer].points.contains(&point)
            {
                faces.push((outer, mesh.faces[outer]));
            }
        }
        let mut scratch = Star::new();
        for outer in star.iter().flat_map(|&(face, _)| mesh.dependent_on(face, &mut scratch)) {
            if !mesh.faces[outer].points.contains(&point) && faces.iter().all(|&(known, _)| known != outer) {
                faces.push((outer, mesh.faces[outer]));
            }
        }
        let facet = |(index, face): &(usize, TinFace)| {
            let wall = mesh.near_wall(face, |centre| self.faces_round(centre, [point, into]));
            mesh.facet(face, |corner| self.apex_after(3 * index + corner, point, into), wall)
        };
        let facets: Vec<_> = faces.iter().map(facet).collect();
        let mut searches = Vec::with_capacity(faces.len());
        for facet in &facets {
            let mut search = ErrorSearch::new(self.estimator, facet, self.error);
            search.sample_quickly(buffers);
            if search.is_over() {
                return Ok(None);
            }
            searches.push(search);
        }
        for (number, ((_, face), search)) in faces.iter_mut().zip(&mut searches).enumerate() {
            if number < changed {
                face.error = 0.0;
                search.prove(buffers)?;
            } else {
                search.prove_again(buffers)?;
            }
            let FoundError { error, is_over: false, uses_neighbours, .. } = search.found() else {
                return Ok(None);
            };
            face.error = face.error.max(error as f32);
            face.state = FaceState::Within { uses_neighbours };
        }
        Ok(Some(faces))
    }

    /// The far point of the neighbour across a side, once a point has merged into another.
    fn apex_after(&self, side: Side, point: u32, into: u32) -> Option<u32> {
        let next = self.mesh.next(side);
        let face = &self.mesh.faces[next / 3];
        let apex = match (face.corner_at(point), face.corner_at(into)) {
            // That face vanishes, and its other neighbour takes its place.
            (Some(a), Some(b)) => self.mesh.apex(next - next % 3 + if next % 3 == a { b } else { a }),
            _ => self.mesh.apex(side),
        };
        apex.map(|apex| if apex == point { into } else { apex })
    }

    fn apply(&mut self, Collapse { point, into, star, faces }: &Collapse) {
        let mesh = &mut *self.mesh;
        for &(index, corner) in star {
            if let Some(other) = mesh.faces[index].corner_at(*into) {
                mesh.replace(3 * index + corner, mesh.next(3 * index + other));
                mesh.faces[index].state = FaceState::Removed;
            }
        }
        for &(index, face) in faces {
            mesh.faces[index] = TinFace { next: mesh.faces[index].next, ..face };
            face.points.iter().for_each(|&point| self.face_at[point as usize] = index as u32);
        }
        debug_assert!(faces.iter().all(|(_, face)| !face.points.contains(point)));
    }
}
