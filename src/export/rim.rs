//! Tracks the open edges of the mesh as pieces arrive, and builds the walls and the base that close a terrain along
//! them.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::{DVec2, Vec3, vec2};

use super::piece::{ExportVertex, RimVertex};
use super::{ExportJob, Piece};
use crate::lod::Underside;
use crate::mesh::Polygon;

/// The bits of a position, for exact comparison.
type Bits = [u32; 3];

/// How the base of a block is divided into triangles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BaseForm {
    /// One triangle from each edge of a convex rim to the centre.
    Fan,
    /// The fewest triangles that fill a cut-out's outline, which is about one for each edge.
    Polygon,
    /// The ground itself, flattened. This serves where decimation or a vector map may have made the outline cross itself.
    CopyOfGround,
}

impl BaseForm {
    pub fn of(job: &ExportJob, is_decimated: bool) -> Self {
        match job.is_cut_out() {
            false => Self::Fan,
            true if is_decimated || !job.surface.displacement.is_height_field() => Self::CopyOfGround,
            true => Self::Polygon,
        }
    }
}

#[derive(Default)]
pub(super) struct Rim {
    /// For each edge, how many more triangles run along it from its lesser end than from its greater. An edge is
    /// removed when that returns to zero.
    balances: HashMap<[Bits; 2], i32>,
}

impl Rim {
    pub fn add(&mut self, piece: &Piece) {
        let bits = |index: u32| bytemuck::cast::<_, Bits>(piece.vertices[index as usize].position);
        for (a, b) in piece.outline.iter().map(|&[a, b]| (bits(a), bits(b))).filter(|(a, b)| a != b) {
            match self.balances.entry([a.min(b), a.max(b)]) {
                Entry::Occupied(balance) if *balance.get() == a.cmp(&b) as i32 => _ = balance.remove(),
                entry => *entry.or_default() -= a.cmp(&b) as i32,
            }
        }
    }

    pub fn open_edges(&self) -> u64 {
        self.balances.len() as u64
    }

    /// Each open edge, in the direction in which its triangle runs along it.
    fn edges(&self) -> Vec<[Bits; 2]> {
        let directed = |(&[a, b], &balance): (&[Bits; 2], &i32)| if balance > 0 { [a, b] } else { [b, a] };
        let mut edges: Vec<_> = self.balances.iter().map(directed).collect();
        edges.sort_unstable();
        edges
    }

    /// A wall under each open edge, and the base unless that is a copy of the ground. `centre` is that of the mesh.
    pub fn closing_pieces(&self, underside: Underside, form: BaseForm, centre: Vec3) -> Vec<Piece> {
        let foot = |point: Vec3| underside.foot(point);
        let edges: Vec<[Vec3; 2]> = bytemuck::cast_vec(self.edges());
        let wall = |&[a, b]: &[Vec3; 2]| {
            Piece::flat(&underside.wall_under([a, b]), (foot(b) - foot(a)).cross(underside.up).normalize())
        };
        let base = match form {
            BaseForm::Fan => edges.iter().map(|&[a, b]| [foot(b), foot(a), foot(centre)]).collect(),
            BaseForm::Polygon => filled(&edges, underside),
            BaseForm::CopyOfGround => Vec::new(),
        };
        edges.iter().map(wall).chain(base.iter().map(|corners| Piece::flat(corners, -underside.up))).collect()
    }
}

/// The triangles that fill the loops under some edges, facing down.
fn filled(edges: &[[Vec3; 2]], underside: Underside) -> Vec<[Vec3; 3]> {
    // Up is an axis, so no coordinate is rounded on the way there and back.
    let (across, along) = (Vec3::X, underside.up.cross(Vec3::X));
    let points: Vec<DVec2> =
        edges.as_flattened().iter().map(|point| vec2(point.dot(across), point.dot(along)).into()).collect();
    let sides = (0..edges.len()).map(|edge| [2 * edge, 2 * edge + 1]).collect();
    let (points, triangles) = Polygon::new(&points, sides).into_triangles();
    let foot = |index: u32| {
        let point = points[index as usize].as_vec2();
        underside.foot(across * point.x + along * point.y)
    };
    triangles.into_iter().map(|[a, b, c]| [c, b, a].map(foot)).collect()
}

/// A piece of the ground, projected down to the base and turned to face down.
pub(super) fn flattened(piece: &Piece, underside: Underside) -> Piece {
    let up = underside.up;
    let under = |vertex: &ExportVertex| {
        let position = underside.foot(vertex.position).into();
        ExportVertex {
            normal: -up,
            tangent: up.any_orthonormal_vector().extend(1.0),
            ..ExportVertex::at(position)
        }
    };
    Piece {
        vertices: piece.vertices.iter().map(under).collect(),
        triangles: piece.triangles.iter().map(|&[a, b, c]| [c, b, a]).collect(),
        rim: vec![RimVertex::facing(-up); piece.rim.len()],
        outline: piece.outline.iter().map(|&[a, b]| [b, a]).collect(),
        ..Piece::default()
    }
}
