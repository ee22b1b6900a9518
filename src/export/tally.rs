//! What the pieces add up to.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Piece;
use super::rim::Rim;

pub(super) struct Tally {
    pub triangles: u64,
    pub folded: u64,
    pub is_displaced: bool,
    /// The lowest corner and the highest.
    pub bounds: [Vec3; 2],
    /// It means something only if the rim is closed.
    pub volume: f64,
    pub rim: Rim,
    /// Every triangle, if they are to be tested for crossings.
    pub kept: Option<Vec<[Vec3; 3]>>,
    /// Volumes are summed about a point near the mesh, so that they do not cancel.
    centre: DVec3,
}

impl Tally {
    pub fn new(centre: DVec3, keeps: bool) -> Self {
        let (bounds, rim, kept) = ([Vec3::MAX, Vec3::MIN], Rim::default(), keeps.then(Vec::new));
        Self { triangles: 0, folded: 0, is_displaced: false, bounds, volume: 0.0, rim, kept, centre }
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
            self.is_displaced |= piece.is_displaced;
            self.bounds = [self.bounds[0].min(low), self.bounds[1].max(high)];
            self.volume += volume;
            self.rim.add(piece);
            if let Some(kept) = &mut self.kept {
                kept.extend(piece.triangles.iter().map(|triangle| piece.corners(triangle)));
            }
        }
    }
}
