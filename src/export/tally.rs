//! Accumulates the statistics of a mesh as its pieces arrive.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Piece;
use super::rim::Rim;
use super::walls::ThinnestWalls;

pub(super) struct Tally {
    pub triangles: u64,
    pub folded: u64,
    /// Places on some of the folded triangles.
    pub folds: Vec<Vec3>,
    pub walls: ThinnestWalls,
    pub is_displaced: bool,
    pub shown_layers: u8,
    /// The minimum and maximum corner of the bounding box.
    pub bounds: [Vec3; 2],
    /// The signed volume. It is meaningful only if the mesh has no open edges.
    pub volume: f64,
    pub rim: Rim,
    /// A copy of every triangle, if they are to be tested for crossings.
    pub kept: Option<Vec<[Vec3; 3]>>,
    /// A point near the mesh. Volumes are summed relative to it, to avoid cancellation far from the origin.
    centre: DVec3,
}

impl Tally {
    pub fn new(centre: DVec3, keeps: bool) -> Self {
        Self {
            triangles: 0,
            folded: 0,
            folds: Vec::new(),
            walls: ThinnestWalls::default(),
            is_displaced: false,
            shown_layers: 0,
            bounds: [Vec3::MAX, Vec3::MIN],
            volume: 0.0,
            rim: Rim::default(),
            kept: keeps.then(Vec::new),
            centre,
        }
    }

    pub fn add(&mut self, pieces: &[Piece]) {
        let measure = |piece: &Piece| {
            let points: Vec<DVec3> =
                piece.vertices.iter().map(|vertex| DVec3::from(vertex.position) - self.centre).collect();
            let cone =
                |&[a, b, c]: &[u32; 3]| points[a as usize].dot(points[b as usize].cross(points[c as usize]));
            let positions = piece.vertices.iter().map(|vertex| vertex.position);
            let bounds = positions.fold(self.bounds, |[low, high], at| [low.min(at), high.max(at)]);
            (bounds, piece.triangles.iter().map(cone).sum::<f64>() / 6.0)
        };
        let measures: Vec<_> = pieces.par_iter().map(measure).collect();
        for (piece, ([low, high], volume)) in pieces.iter().zip(measures) {
            self.triangles += piece.triangles.len() as u64;
            self.folded += piece.folded;
            self.folds.extend(&piece.folded_at);
            self.walls.add(&piece.walls);
            self.is_displaced |= piece.is_displaced;
            self.shown_layers |= piece.shown_layers;
            self.bounds = [self.bounds[0].min(low), self.bounds[1].max(high)];
            self.volume += volume;
            self.rim.add(piece);
            if let Some(kept) = &mut self.kept {
                kept.extend(piece.triangles.iter().map(|triangle| piece.corners(triangle)));
            }
        }
    }
}
