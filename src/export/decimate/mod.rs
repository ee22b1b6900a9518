//! Reduces a finished mesh to `--max-triangles`. This is needed only when subdividing less is not enough, because the
//! base mesh alone has too many triangles.

mod collapse;
mod quadric;

use foldhash::{HashMap, HashMapExt};
use glam::DVec3;
use rayon::prelude::*;

use super::budget::Budget;
use super::piece::{ExportVertex, RimVertex};
use super::walls::ThinnestWalls;
use super::{BATCH_TRIANGLES, ExportJob, Piece, Plan, Welder};
use crate::math::blend;
use crate::mesh::PlaceLabel;
use crate::mesh::search::ObbTree;
use crate::{Error, Result};

/// The most triangles in one of the result's pieces.
const PIECE_TRIANGLES: usize = 4096;
/// The error of each remaining triangle is sampled on a grid with this many steps along each edge.
const SAMPLE_STEPS: u32 = 4;

#[derive(Clone, Copy)]
struct IndexedFace {
    points: [u32; 3],
    vertices: [u32; 3],
    material: usize,
    filament: u8,
}

impl IndexedFace {
    fn vertex_at(&self, point: u32) -> Option<u32> {
        self.points.iter().position(|&own| own == point).map(|corner| self.vertices[corner])
    }
}

/// Points give the mesh its shape and its topology. Vertices give the corners their normals, UVs and colours.
#[derive(Default)]
struct IndexedMesh {
    /// Relative to `centre`, so that the quadrics keep their precision.
    points: Vec<DVec3>,
    centre: DVec3,
    /// For each point, its position in the file and its label.
    places: Vec<(glam::Vec3, PlaceLabel)>,
    vertices: Vec<ExportVertex>,
    faces: Vec<IndexedFace>,
    /// Whether the UVs matter. They do not where they were only made up for the file, and no map uses them.
    keeps_uv_seams: bool,
    /// As they were before any edge collapsed.
    walls: ThinnestWalls,
}

pub(crate) struct Decimated {
    pub pieces: Vec<Piece>,
    /// The largest distance found between the original mesh and the decimated one, measured in both directions.
    pub distance: f64,
    /// Where that distance was found, in the file's coordinates.
    pub place: DVec3,
}

pub(super) fn decimate(job: &ExportJob, plan: &Plan, budget: &Budget) -> Result<Decimated> {
    let mut mesh = IndexedMesh::new(job, plan)?;
    let before = mesh.tree();
    let total = collapse::to_budget(&mut mesh, budget, job.monitor)?;
    if total > budget.triangles {
        return Err(Error::Limit(format!(
            "this model cannot keep its bodies and holes with {} triangles; use --max-triangles {total} or more",
            budget.triangles
        )));
    }
    let grid =
        (0..=SAMPLE_STEPS).flat_map(|i| (0..=SAMPLE_STEPS - i).map(move |j| [i, j, SAMPLE_STEPS - i - j]));
    let grid: Vec<DVec3> =
        grid.map(|steps| DVec3::from(steps.map(f64::from)) / f64::from(SAMPLE_STEPS)).collect();
    let samples = mesh.faces.par_iter().flat_map_iter(|face| {
        let corners = mesh.corners(face.points);
        grid.iter().map(move |&weights| blend(corners, weights))
    });
    let (distance, place) =
        further(furthest(samples, &before), furthest(mesh.points.par_iter().copied(), &mesh.tree()));
    let runs =
        mesh.faces.chunk_by(|a, b| a.material == b.material).flat_map(|run| run.chunks(PIECE_TRIANGLES));
    let pieces = runs.map(|faces| mesh.piece(faces, job.has_attributes)).collect();
    Ok(Decimated { pieces, distance, place: place + mesh.centre })
}

/// The greater of two `(distance, position)` pairs. The first wins a tie, so the result does not depend on the number
/// of threads.
fn further(first: (f64, DVec3), second: (f64, DVec3)) -> (f64, DVec3) {
    if second.0 > first.0 { second } else { first }
}

/// The largest distance from any of the points to a mesh, and the point that has it.
fn furthest(points: impl ParallelIterator<Item = DVec3>, mesh: &ObbTree) -> (f64, DVec3) {
    let none = || (0.0, DVec3::ZERO);
    points
        .fold(none, |worst, point| further(worst, (mesh.distance_at_least(point, worst.0), point)))
        .reduce(none, further)
}

impl IndexedMesh {
    fn new(job: &ExportJob, plan: &Plan) -> Result<Self> {
        // Seams affect the collapses. Computing UVs even for formats that have none gives every format the same
        // triangles.
        let job = &ExportJob { has_attributes: true, ..*job };
        let mut mesh = Self {
            centre: job.to_file(job.surface.mesh().bounds.centre),
            keeps_uv_seams: job.surface.mesh().has_uvs || job.materials.has_maps(),
            ..Self::default()
        };
        let mut welder = Welder::default();
        let mut numbers = HashMap::new();
        for batch in plan.batches(BATCH_TRIANGLES) {
            job.monitor.check()?;
            for welded in plan.pieces(job, batch).into_iter().map(|piece| welder.add(piece)) {
                mesh.vertices.extend(welded.fresh(&welded.vertices));
                let piece = &welded.piece;
                mesh.walls.add(&piece.walls);
                // The welder's points are split by colour, which would tear the mesh, so number the points here.
                let point_of = |(index, vertex): (usize, &ExportVertex)| {
                    let label = piece.rim.get(index).map(|rim| rim.label);
                    let mut add = || {
                        mesh.points.push(vertex.position.as_dvec3() - mesh.centre);
                        mesh.places.push((vertex.position, label.unwrap_or_default()));
                        mesh.points.len() as u32 - 1
                    };
                    match label {
                        Some(label) => *numbers
                            .entry((vertex.position.to_array().map(f32::to_bits), label))
                            .or_insert_with(add),
                        None => add(),
                    }
                };
                let points: Vec<u32> = piece.vertices.iter().enumerate().map(point_of).collect();
                mesh.faces.extend(piece.triangles.iter().zip(welded.triangles()).enumerate().map(
                    |(number, (corners, vertices))| IndexedFace {
                        points: corners.map(|corner| points[corner as usize]),
                        vertices,
                        material: piece.material,
                        filament: piece.filament_of(number),
                    },
                ));
            }
        }
        Ok(mesh)
    }

    fn corners(&self, points: [u32; 3]) -> [DVec3; 3] {
        points.map(|point| self.points[point as usize])
    }

    fn tree(&self) -> ObbTree {
        ObbTree::new(self.faces.iter().map(|face| self.corners(face.points)).enumerate())
    }

    /// Makes a piece from some faces. They are not grouped in space, so any of their vertices and edges may be shared
    /// with other pieces.
    fn piece(&self, faces: &[IndexedFace], has_attributes: bool) -> Piece {
        let mut piece = Piece {
            material: faces[0].material,
            is_displaced: true,
            shown_layers: u8::MAX,
            walls: self.walls.clone(),
            ..Piece::default()
        };
        let mut numbers = HashMap::new();
        for face in faces {
            let [a, b, c] = [0, 1, 2].map(|corner| {
                let (point, vertex) = (face.points[corner], face.vertices[corner]);
                *numbers.entry((point, vertex)).or_insert_with(|| {
                    let (position, label) = self.places[point as usize];
                    let attributes =
                        if has_attributes { self.vertices[vertex as usize] } else { ExportVertex::default() };
                    piece.vertices.push(ExportVertex { position, ..attributes });
                    piece.rim.push(RimVertex { label, ..RimVertex::facing(attributes.normal) });
                    piece.vertices.len() as u32 - 1
                })
            });
            piece.triangles.push([a, b, c]);
            piece.filaments.push(face.filament);
            piece.outline.extend([[a, b], [b, c], [c, a]]);
        }
        piece
    }
}
