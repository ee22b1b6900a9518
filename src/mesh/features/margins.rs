//! Margins: the distance from each vertex to the nearest hard edge, UV seam and kept face. The displacement
//! interpolates these distances, and uses them to fade the relief or turn its direction near such borders.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::math::{blend, distance_to_segment, doubled_area};
use crate::mesh::links::HalfEdge;
use crate::mesh::points::Points;
use crate::mesh::vertices::unit;
use crate::mesh::{BaseMesh, Kept, Shell};

/// Distances are computed out to this fraction of the model's radius.
const HORIZON_SHARE: f64 = 0.25;
/// Scales the distance to a kept top or bottom plane, so that faded relief stays short of that plane. It is just under
/// 1 / 1.125, because a smoothstep is at most 1.125 times the straight ramp.
const PLANE_CLEARANCE: f32 = 0.85;
/// How many seam edges are sampled to tell whether a map matches across the seams. It is few enough to test in every
/// frame.
const SOME_SEAMS: usize = 64;
/// Relief may fade at the seams only if that flattens less than this fraction of the model's area.
const MAX_FLATTENED: f64 = 0.1;
/// How often one point may pass an edge on to its neighbours. The limit keeps the time linear where many edges meet.
const MAX_TURNS: u8 = 8;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Margin {
    /// The unit normal of the smooth region that holds the vertex. Away from hard edges, displacement follows it.
    pub face_normal: Vec3,
    padding: f32,
    /// The distances to the nearest hard edge (x), seam (y) and kept face (z). Inside a kept face, z is negative.
    pub distances: Vec3,
    more_padding: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Margins {
    /// The margin of each vertex. Vertices at the same point have the same distances.
    pub of_vertex: Vec<Margin>,
    /// Distances beyond this may have been clamped to it.
    pub horizon: f64,
    /// The greatest distance between a vertex's direction and its `face_normal`, used for bounds.
    pub lean: f64,
    pub has_mitres: bool,
    /// Whether some faces are kept by every layer. The margins hold the distances to those.
    pub has_kept: bool,
    /// For each layer that keeps more: its number, and each vertex's distance to the faces that it keeps.
    pub to_kept_by_layer: Vec<(usize, Vec<f32>)>,
    /// A sample of the seam edges, each as the two vertices on either side. Empty if fading the relief at the seams
    /// would flatten too much of the model, which happens when many triangles have all three corners on seams.
    pub some_seams: Vec<[[u32; 2]; 2]>,
}

impl Margins {
    /// `wedges` holds the index of each vertex's wedge in the shell. Returns `None` if the mesh has no borders of any
    /// kind.
    pub(in crate::mesh) fn new(
        shell: &Shell,
        points: &Points,
        base: &BaseMesh,
        wedges: &[u32],
        kept: &[Kept],
    ) -> Option<Self> {
        let has_kept = shell.faces.iter().any(|face| face.is_kept);
        if !shell.stats.has_mitres && kept.iter().all(Kept::is_none) && base.seams.is_empty() {
            return None;
        }
        let horizon = HORIZON_SHARE * shell.bounds.radius;
        let from = |is_border: &(dyn Fn(HalfEdge) -> bool + Sync)| {
            distances(
                points,
                shell.links.edges().filter(|&side| is_border(side)).map(|side| points.ends(side)),
                horizon,
            )
        };
        let (to_hard, (to_seam, seams)) = rayon::join(
            || from(&|side| shell.is_hard(side)),
            || {
                let seams: Vec<_> =
                    shell.links.edges().filter(|&side| is_seam(shell, points, base, side)).collect();
                (distances(points, seams.iter().map(|&side| points.ends(side)), horizon), seams)
            },
        );
        let to_kept_of =
            |shell: &Shell| to_kept(shell, points, base, from(&|side| shell.borders_kept(side)), horizon);
        let to_kept = if has_kept { to_kept_of(shell) } else { vec![horizon as f32; points.count()] };
        let keeps_more =
            |layer: &usize| shell.faces.iter().any(|face| (face.kept_by >> layer & 1 == 1) != face.is_kept);
        let of_layer = |layer: usize| {
            let mut marked = shell.clone();
            marked.faces.iter_mut().for_each(|face| face.is_kept = face.kept_by >> layer & 1 == 1);
            let distances = to_kept_of(&marked);
            (
                layer,
                wedges.iter().map(|&wedge| distances[shell.wedges[wedge as usize].point as usize]).collect(),
            )
        };
        let to_kept_by_layer = (0..kept.len()).filter(keeps_more).map(of_layer).collect();

        let margin = |&wedge: &u32| {
            let wedge = &shell.wedges[wedge as usize];
            let distances =
                [&to_hard, &to_seam, &to_kept].map(|distances| distances[wedge.point as usize]).into();
            Margin { face_normal: unit(wedge.face_normal), distances, ..Zeroable::zeroed() }
        };
        let of_vertex: Vec<Margin> = wedges.iter().map(margin).collect();
        let leans = of_vertex
            .iter()
            .zip(&base.vertices)
            .map(|(margin, vertex)| margin.face_normal.distance(vertex.direction));
        let is_all_on_seams = |face: &usize| {
            !shell.faces[*face].is_kept
                && points.faces[*face].iter().all(|&point| to_seam[point as usize] == 0.0)
        };
        let flattened_area: f64 = (0..points.faces.len())
            .filter(is_all_on_seams)
            .map(|face| doubled_area(points.of_face(face)).length() / 2.0)
            .sum();
        let can_fade = base.layout.is_some() || flattened_area < MAX_FLATTENED * shell.stats.area;
        let sides_of = |&first: &HalfEdge| {
            let vertices = |side: HalfEdge| {
                points
                    .corners_at(side, points.ends(first))
                    .map(|corner| base.triangles[side.face()].corners[corner])
            };
            [first, shell.links.sides(first).last().unwrap_or(first)].map(vertices)
        };
        Some(Self {
            // On a curved crease a surface point can take the normal of the other side, which is twice as far.
            lean: f64::from(leans.fold(0.0, f32::max)) * if base.curved.is_some() { 2.0 } else { 1.0 },
            of_vertex,
            horizon,
            has_kept,
            to_kept_by_layer,
            has_mitres: shell.stats.has_mitres,
            some_seams: if can_fade {
                seams.iter().step_by(seams.len() / SOME_SEAMS + 1).map(sides_of).collect()
            } else {
                Vec::new()
            },
        })
    }

    /// The table that shaders read: the margins, and then the layers' own distances, four layers to a row.
    pub fn rows(&self) -> Vec<[f32; 4]> {
        let mut rows = bytemuck::cast_slice(&self.of_vertex).to_vec();
        for four in self.to_kept_by_layer.chunks(4) {
            let row = |vertex: usize| {
                std::array::from_fn(|column| four.get(column).map_or(0.0, |(_, list)| list[vertex]))
            };
            rows.extend((0..self.of_vertex.len()).map(row));
        }
        rows
    }

    /// The row of [`Self::rows`] at which one of `to_kept_by_layer` starts, and its column.
    pub fn place_of_list(&self, list: usize) -> [usize; 2] {
        [(2 + list / 4) * self.of_vertex.len(), list % 4]
    }

    fn blend(&self, corners: [u32; 3], weights: DVec3, of: fn(&Margin) -> Vec3) -> DVec3 {
        blend(corners.map(|vertex| of(&self.of_vertex[vertex as usize]).as_dvec3()), weights)
    }

    /// The three distances, interpolated at barycentric weights in a triangle.
    pub fn distances(&self, corners: [u32; 3], weights: DVec3) -> DVec3 {
        self.blend(corners, weights, |margin| margin.distances)
    }

    pub fn face_normal(&self, corners: [u32; 3], weights: DVec3) -> DVec3 {
        self.blend(corners, weights, |margin| margin.face_normal).normalize_or_zero()
    }
}

/// Turns the distances to the kept faces' borders into signed ones. Near a kept top or bottom they are also reduced, so
/// that relief on a fillet cannot reach past the plane that the part stands on.
fn to_kept(
    shell: &Shell,
    points: &Points,
    base: &BaseMesh,
    mut distances: Vec<f32>,
    horizon: f64,
) -> Vec<f32> {
    let planes = [-1.0, 1.0].map(|sign| Some((sign, shell.kept_plane(sign)?)));
    for (point, distance) in distances.iter_mut().enumerate() {
        let kept = points.ring(point).filter(|&(face, _)| shell.faces[face].is_kept).count();
        if kept > 0 {
            *distance = if kept == points.ring(point).count() { -horizon as f32 } else { 0.0 };
        } else if let Some((face, corner)) = points.ring(point).next() {
            let vertex = base.vertices_of(face)[corner];
            for (_, plane) in planes.into_iter().flatten().filter(|(sign, _)| sign * vertex.direction.y > 0.0)
            {
                let room = (plane - vertex.position.y) / vertex.direction.y;
                *distance = distance.min(PLANE_CLEARANCE * room);
            }
        }
    }
    distances
}

/// Whether the UVs or the material jump across an edge. A jump by a whole number of repeats across a smooth edge is not
/// a seam: the map just wraps round there.
fn is_seam(shell: &Shell, points: &Points, base: &BaseMesh, first: HalfEdge) -> bool {
    let ends = points.ends(first);
    let vertices =
        |side: HalfEdge| points.corners_at(side, ends).map(|corner| base.vertices_of(side.face())[corner]);
    let [a, b] = vertices(first);
    !base.seams.is_empty()
        && shell.links.sides(first).skip(1).map(vertices).any(|[c, d]| {
            let (near, far) = (c.uv() - a.uv(), d.uv() - b.uv());
            let whole = if shell.is_hard(first) { glam::Vec2::ZERO } else { near.round() };
            (base.layout.is_none() && a.material() != c.material())
                || !near.abs_diff_eq(whole, 1e-5)
                || !far.abs_diff_eq(whole, 1e-5)
        })
}

/// The distance from each point to the nearest of `edges`, out to `horizon`.
///
/// This is Dijkstra's algorithm, except that each point passes its nearest *edge* on to its neighbours. The distances
/// are therefore straight lines, where paths along the mesh would zigzag.
fn distances(points: &Points, edges: impl Iterator<Item = [u32; 2]>, horizon: f64) -> Vec<f32> {
    // Start at infinity and not at the horizon: a large triangle needs the true distance at its far corner.
    let mut distances = vec![f32::INFINITY; points.count()];
    let mut queue = BinaryHeap::new();
    for ends in edges {
        for point in ends {
            distances[point as usize] = 0.0;
            queue.push((Reverse(0), point, ends));
        }
    }
    let mut turns = vec![0u8; points.count()];
    while let Some((Reverse(bits), point, ends)) = queue.pop() {
        if f64::from(f32::from_bits(bits)) >= horizon {
            break;
        }
        if bits != distances[point as usize].to_bits() || turns[point as usize] == MAX_TURNS {
            continue;
        }
        turns[point as usize] += 1;
        for (face, corner) in points.ring(point as usize) {
            for neighbour in [1, 2].map(|step| points.faces[face][(corner + step) % 3]) {
                let known = distances[neighbour as usize];
                if known.to_bits() > bits {
                    let distance =
                        distance_to_segment(points.at(neighbour), ends.map(|end| points.at(end))) as f32;
                    if distance < known {
                        distances[neighbour as usize] = distance;
                        queue.push((Reverse(distance.to_bits()), neighbour, ends));
                    }
                }
            }
        }
    }
    distances
        .iter_mut()
        .filter(|distance| distance.is_infinite())
        .for_each(|distance| *distance = horizon as f32);
    distances
}
