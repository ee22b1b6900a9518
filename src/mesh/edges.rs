//! How triangles meet: seams and their owners, open edges, and whether the whole is a solid.

use std::cmp::Ordering;

use glam::Vec2;

use super::doubled_area;
use super::points::Points;
use super::{BaseMesh, NO_SEAM, Owners, Vertex};

/// Normals that are closer than this, about a degree, differ only by a file's rounding.
const SMOOTH_COSINE: f32 = 0.9998;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EdgeCounts {
    /// Where UVs or materials differ.
    pub seam: usize,
    pub hard: usize,
    pub open: usize,
    /// Shared by more than two triangles.
    pub non_manifold: usize,
}

/// One triangle's side of an edge.
#[derive(Clone, Copy)]
struct HalfEdge {
    /// The higher-numbered of the edge's points.
    far_point: u32,
    face: usize,
    opposite_corner: usize,
    /// The vertices at the lower-numbered point and at the higher.
    ends: [u32; 2],
    /// Whether the triangle's winding runs from the first end to the second.
    is_forward: bool,
}

/// Fills in the seams, their band and `is_solid`.
pub(super) fn connect(base: &mut BaseMesh, points: &Points) -> EdgeCounts {
    own_corners(base, points);
    let (mut counts, mut parts) = (EdgeCounts::default(), Parts::new(base.triangles.len()));
    let (mut edge_count, mut total_length, mut is_closed) = (0, 0.0, true);
    let mut sides = Vec::new();
    for point in 0..points.count() {
        collect_sides(base, points, point, &mut sides);
        for edge in sides.chunk_by(|a, b| a.far_point == b.far_point) {
            let ends = |side: &HalfEdge| side.ends.map(|index| &base.vertices[index as usize]);
            let [a, b] = ends(&edge[0]);
            let differs = |alike: fn(&Vertex, &Vertex) -> bool| {
                edge[1..].iter().map(ends).any(|[c, d]| !alike(a, c) || !alike(b, d))
            };
            edge_count += 1;
            total_length += f64::from(a.position.distance(b.position));
            counts.open += usize::from(edge.len() == 1);
            counts.non_manifold += usize::from(edge.len() > 2);
            counts.hard += usize::from(differs(|a, b| a.normal.dot(b.normal) > SMOOTH_COSINE));
            is_closed &= 2 * edge.iter().filter(|side| side.is_forward).count() == edge.len();
            edge[1..].iter().for_each(|side| parts.join(edge[0].face, side.face));
            if differs(|a, b| ChartKey::of([a]) == ChartKey::of([b])) {
                counts.seam += 1;
                own_edge(base, edge);
            }
        }
    }
    let mean_length = total_length / f64::from(edge_count);
    base.seam_band = (0.02 * 2.0 * base.bounds.radius / mean_length).clamp(1.0 / 32.0, 0.5) as f32;
    base.is_solid = is_closed && parts.all_have_volume(points);
    counts
}

/// The sides of the edges from a point to higher-numbered ones, grouped by edge.
fn collect_sides(base: &BaseMesh, points: &Points, point: usize, sides: &mut Vec<HalfEdge>) {
    sides.clear();
    for (face, corner) in points.ring(point) {
        let (next, last, vertices) = ((corner + 1) % 3, (corner + 2) % 3, base.triangles[face].corners);
        for (far, opposite_corner) in [(next, last), (last, next)] {
            let (far_point, ends) = (points.faces[face][far], [vertices[corner], vertices[far]]);
            if far_point as usize > point {
                sides.push(HalfEdge { far_point, face, opposite_corner, ends, is_forward: far == next });
            }
        }
    }
    sides.sort_unstable_by_key(|side| (side.far_point, side.face));
}

/// Where some vertices read their height. The least owns a seam: unlike the order of faces, this
/// keeps to one side along its length.
#[derive(PartialEq)]
struct ChartKey {
    material: usize,
    uv: Vec2,
}

impl ChartKey {
    fn of<const N: usize>(vertices: [&Vertex; N]) -> Self {
        Self { material: vertices[0].material(), uv: vertices.iter().map(|vertex| vertex.uv()).sum() }
    }

    fn order(&self, other: &Self) -> Ordering {
        let by_uv = self.uv.x.total_cmp(&other.uv.x).then(self.uv.y.total_cmp(&other.uv.y));
        self.material.cmp(&other.material).then(by_uv)
    }
}

/// A point is on a seam if its vertices differ in chart, or if an edge leads from it to such a
/// difference, as at the tip of a slit in the UV layout.
fn own_corners(base: &mut BaseMesh, points: &Points) {
    let mut sides = Vec::new();
    let mut on_seam = vec![false; points.count()];
    for point in 0..points.count() {
        let chart = |(face, corner): (usize, usize)| ChartKey::of([base.vertices_of(face)[corner]]);
        let first = points.ring(point).next().map(chart);
        if points.ring(point).all(|corner| Some(chart(corner)) == first) {
            continue;
        }
        on_seam[point] = true;
        sides.clear();
        for (face, corner) in points.ring(point) {
            sides.extend([1, 2].map(|step| (points.faces[face][(corner + step) % 3], chart((face, corner)))));
        }
        sides.sort_unstable_by_key(|(neighbour, _)| *neighbour);
        for pair in sides.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            on_seam[pair[0].0 as usize] = true;
        }
    }
    for point in (0..points.count()).filter(|&point| on_seam[point]) {
        let chart = |vertex: u32| ChartKey::of([&base.vertices[vertex as usize]]);
        let vertices = points.ring(point).map(|(face, corner)| base.triangles[face].corners[corner]);
        let owner = vertices.min_by(|&a, &b| chart(a).order(&chart(b))).unwrap_or(NO_SEAM);
        points.ring(point).for_each(|(face, corner)| owners_mut(base, face)[corner].corner = owner);
    }
}

fn own_edge(base: &mut BaseMesh, edge: &[HalfEdge]) {
    let chart = |side: &HalfEdge| ChartKey::of(side.ends.map(|index| &base.vertices[index as usize]));
    let [near, far] = edge.iter().min_by(|a, b| chart(a).order(&chart(b))).unwrap_or(&edge[0]).ends;
    for side in edge {
        let ends = if side.is_forward { [near, far] } else { [far, near] };
        owners_mut(base, side.face)[side.opposite_corner].edge = ends;
    }
}

fn owners_mut(base: &mut BaseMesh, face: usize) -> &mut [Owners; 3] {
    let seam = &mut base.triangles[face].seam;
    if *seam == NO_SEAM {
        *seam = base.seams.len() as u32;
        base.seams.push([Owners { corner: NO_SEAM, edge: [NO_SEAM; 2], padding: 0 }; 3]);
    }
    &mut base.seams[*seam as usize]
}

/// Faces that edges connect, as a union-find forest.
struct Parts(Vec<u32>);

impl Parts {
    fn new(faces: usize) -> Self {
        Self((0..faces as u32).collect())
    }

    fn root(&mut self, mut face: usize) -> usize {
        while self.0[face] as usize != face {
            self.0[face] = self.0[self.0[face] as usize];
            face = self.0[face] as usize;
        }
        face
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    fn all_have_volume(mut self, points: &Points) -> bool {
        let mut volumes = vec![0.0; self.0.len()];
        for face in 0..volumes.len() {
            let (root, at) = (self.root(face), points.of_face(face));
            let cone = doubled_area(at).dot(at[0] - points.of_face(root)[0]);
            // The margin outweighs rounding, so a sheet with two sides never counts.
            volumes[root] += cone - 1e-9 * cone.abs();
        }
        volumes.iter().enumerate().all(|(face, volume)| self.0[face] as usize != face || *volume > 0.0)
    }
}
