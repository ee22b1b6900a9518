//! The control cage of a subdivision surface: the model's polygons as the file has them, with their creases.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use crate::math::doubled_area;
use crate::mesh::{Shell, SoupCorner};
use crate::monitor::Monitor;
use crate::settings::Boundary;

/// About half a million quads.
pub(crate) const MAX_CAGE_CORNERS: usize = 1 << 21;
pub(super) const MAX_VALENCE: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct CageCorner {
    pub vertex: u32,
    pub uv: Vec2,
    pub color: [u8; 4],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cage {
    /// Indexed by the file's vertex numbers, so some entries may be unused.
    pub positions: Vec<DVec3>,
    /// The corners of all faces. Faces are no longer added once there are more than [`MAX_CAGE_CORNERS`].
    pub(super) corners: Vec<CageCorner>,
    /// For each face, the index in `corners` just past its last corner.
    pub(super) ends: Vec<u32>,
    pub materials: Vec<u32>,
    /// Pairs of vertices, each with a sharpness. A sharpness of 10 or more is infinite.
    pub creases: Vec<([u32; 2], f32)>,
    pub sharp_vertices: Vec<(u32, f32)>,
    /// The boundary rule that the file names, if any.
    pub boundary: Option<Boundary>,
    /// The vertices that the file's boundary rules keep sharp, for files in which each object has its own rule.
    pub kept_corners: Vec<u32>,
    /// Whether the file marks the model as a subdivision surface.
    pub is_declared: bool,
}

impl Cage {
    /// Adds a face, given the vertex number and the attributes of each corner. A face with under three corners, or with
    /// a position that is not finite, is left out.
    pub fn add(&mut self, corners: impl IntoIterator<Item = (u32, SoupCorner)>, material: u32) {
        let start = self.corners.len();
        let mut is_finite = true;
        if start > MAX_CAGE_CORNERS {
            return;
        }
        for (vertex, corner @ SoupCorner { position, uv, .. }) in corners {
            is_finite &= position.is_finite();
            self.positions.resize(self.positions.len().max(vertex as usize + 1), DVec3::ZERO);
            self.positions[vertex as usize] = position;
            self.corners.push(CageCorner { vertex, uv: uv.unwrap_or_default() + 0.0, color: corner.rgba() });
        }
        if is_finite && self.corners.len() >= start + 3 {
            self.ends.push(self.corners.len() as u32);
            self.materials.push(material);
        } else {
            self.corners.truncate(start);
        }
    }

    /// Makes a cage from a shell's triangles, for file formats that have no polygons.
    pub fn of_triangles(shell: &Shell) -> Self {
        let mut cage = Self::default();
        for face in 0..shell.faces.len() {
            let corner = |corner: usize| {
                let wedge = shell.wedge(face, corner);
                let position = shell.at(face, corner) + shell.offset;
                (
                    wedge.point,
                    SoupCorner { uv: Some(wedge.uv), ..SoupCorner::at(position).with_rgba(wedge.color) },
                )
            };
            cage.add([0, 1, 2].map(corner), shell.wedge(face, 0).material);
        }
        cage
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub(super) fn faces(&self) -> impl Iterator<Item = &[CageCorner]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.corners[start as usize..end as usize])
    }

    /// Each face's corners.
    pub fn vertices_and_uvs(&self) -> impl Iterator<Item = impl Iterator<Item = (u32, Vec2)>> {
        self.faces().map(|face| face.iter().map(|corner| (corner.vertex, corner.uv)))
    }

    #[cfg(test)]
    pub fn polygons(&self) -> Vec<Vec<usize>> {
        self.faces().map(|face| face.iter().map(|corner| corner.vertex as usize).collect()).collect()
    }

    /// Applies the shell's repairs to the cage: the same origin and the same winding. With `welds`, open edges that end
    /// at the same position are joined. Other coincident vertices stay separate, as they are in the program that made
    /// the cage.
    pub(super) fn mended(&self, shell: &Shell, welds: bool, monitor: &Monitor) -> Self {
        let positions: Vec<DVec3> = self.positions.iter().map(|position| position - shell.offset).collect();
        let joined =
            if welds { self.joined_vertices(monitor) } else { (0..positions.len() as u32).collect() };
        let outward =
            if shell.stats.mended.flipped_triangles > 0 { outward_at(shell) } else { HashMap::new() };
        let mut cage = Self {
            creases: self
                .creases
                .iter()
                .map(|&(ends, sharpness)| {
                    (ends.map(|end| joined.get(end as usize).copied().unwrap_or(end)), sharpness)
                })
                .collect(),
            sharp_vertices: self
                .sharp_vertices
                .iter()
                .filter_map(|&(vertex, sharpness)| Some((*joined.get(vertex as usize)?, sharpness)))
                .collect(),
            boundary: self.boundary,
            kept_corners: self
                .kept_corners
                .iter()
                .filter_map(|&vertex| joined.get(vertex as usize).copied())
                .collect(),
            ..Self::default()
        };
        let mut places = vec![None; positions.len()];
        let loops = self.faces().zip(&self.materials).flat_map(|(face, &material)| {
            let corners =
                face.iter().map(|&corner| CageCorner { vertex: joined[corner.vertex as usize], ..corner });
            simple_loops(corners, &mut places).into_iter().map(move |corners| (corners, material))
        });
        for (mut corners, material) in loops {
            let at = |corner: &CageCorner| positions[corner.vertex as usize];
            let across: DVec3 =
                corners.array_windows().map(|[b, c]| doubled_area([&corners[0], b, c].map(at))).sum();
            let normals = corners.iter().filter_map(|corner| outward.get(&bits(at(corner).as_vec3())));
            if normals.sum::<DVec3>().dot(across) < 0.0 {
                corners.reverse();
            }
            cage.corners.extend(corners);
            cage.ends.push(cage.corners.len() as u32);
            cage.materials.push(material);
        }
        Self { positions, ..cage }
    }

    /// For each vertex, the vertex that it is welded to, which may be itself.
    fn joined_vertices(&self, monitor: &Monitor) -> Vec<u32> {
        let sides = self.faces().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
        let mut edges: Vec<_> =
            sides.map(|(a, b)| [a.vertex.min(b.vertex), a.vertex.max(b.vertex)]).collect();
        edges.sort_unstable();
        let mut joined: Vec<u32> = (0..self.positions.len() as u32).collect();
        let mut firsts = HashMap::new();
        for vertex in
            edges.chunk_by(|a, b| a == b).filter(|sides| sides.len() == 1).flat_map(|sides| sides[0])
        {
            let place = (self.positions[vertex as usize] + 0.0).to_array().map(f64::to_bits);
            joined[vertex as usize] = *firsts.entry(place).or_insert(vertex);
        }
        let welded = joined.iter().zip(0..).filter(|&(&first, own)| first != own).count();
        // If no two faces share an edge, the file is just a soup, and welding it needs no warning.
        if welded > 0 && edges.array_windows().any(|[a, b]| a == b) {
            monitor.warn(format_args!(
                "{welded} vertices on the cage's open borders are joined; --weld 0 keeps them apart"
            ));
        }
        joined
    }
}

/// Splits a face that visits a vertex twice into loops that do not. `places` is scratch space with an entry for each
/// vertex, all `None` before and after the call.
fn simple_loops(
    corners: impl Iterator<Item = CageCorner>,
    places: &mut [Option<usize>],
) -> Vec<Vec<CageCorner>> {
    let mut loops = Vec::new();
    let mut open = Vec::new();
    let forget = |places: &mut [Option<usize>], corners: &[CageCorner]| {
        corners.iter().for_each(|corner| places[corner.vertex as usize] = None)
    };
    for corner in corners {
        if let Some(start) = places[corner.vertex as usize] {
            forget(places, &open[start..]);
            loops.push(open.split_off(start));
        }
        places[corner.vertex as usize] = Some(open.len());
        open.push(corner);
    }
    forget(places, &open);
    loops.push(open);
    loops.retain(|corners| corners.len() >= 3);
    loops
}

fn bits(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// The outward direction at each of the shell's points, keyed by the bits of its position.
fn outward_at(shell: &Shell) -> HashMap<[u32; 3], DVec3> {
    let mut sums = HashMap::<_, DVec3>::new();
    for wedge in &shell.wedges {
        *sums.entry(bits(shell.positions[wedge.point as usize])).or_default() += wedge.face_normal.as_dvec3();
    }
    sums
}
