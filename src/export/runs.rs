//! Builds the pieces of an export within a maximum error. Each piece is a run of consecutive faces of the irregular
//! mesh.

use std::ops::Range;

use super::piece::{ExportVertex, RimVertex};
use super::{ExportJob, Piece, WallGauge, attributes};
use crate::simplify::tin::{Tin, TinFace};
use crate::surface::SurfacePoint;

/// The most faces in a run.
const MAX_RUN_FACES: usize = 4096;

/// Splits the faces into runs that each have a single material.
pub(super) fn of(job: &ExportJob, tin: &Tin) -> Vec<Range<usize>> {
    let material = |face: &TinFace| job.surface.mesh().material_of(face.triangle as usize);
    let runs =
        tin.faces.chunk_by(|a, b| material(a) == material(b)).flat_map(|faces| faces.chunks(MAX_RUN_FACES));
    runs.scan(0, |start, run| Some(std::mem::replace(start, *start + run.len())..*start)).collect()
}

/// A corner's key and its index in the run. Corners with equal keys (point, base triangle and UV bits) become one
/// vertex.
type KeyedCorner = ((u32, u32, [u32; 2]), u32);

pub(super) fn piece(job: &ExportJob, tin: &Tin, run: Range<usize>) -> Piece {
    let surface = &job.surface;
    let faces = &tin.faces[run.clone()];
    let surface_point_of =
        |corner: u32| faces[corner as usize / 3].surface_point(surface, corner as usize % 3);
    let middle_of = |corner: u32| faces[corner as usize / 3].middle(surface);
    // Under a projection, the faces around one point may need different UVs, as at a sphere's date line.
    let has_breaks = job.has_attributes && !surface.mapping.reads_uvs();
    let mut corners: Vec<KeyedCorner> = Vec::with_capacity(3 * faces.len());
    let mut outline = Vec::new();
    for (index, face) in faces.iter().enumerate() {
        let first = 3 * index as u32;
        let triangle = if job.has_attributes { face.triangle } else { 0 };
        let middle = has_breaks.then(|| middle_of(first));
        for k in 0..3 {
            let uv =
                middle.map(|middle| attributes::uv(surface, &surface_point_of(first + k), &middle).as_vec2());
            corners.push((
                (face.points[k as usize], triangle, bytemuck::cast(uv.unwrap_or_default())),
                first + k,
            ));
            if !tin.twin(run.start + index, k as usize).is_some_and(|twin| run.contains(&twin)) {
                outline.push([first + (k + 1) % 3, first + (k + 2) % 3]);
            }
        }
    }
    corners.sort_unstable();

    // The welder looks only at a piece's first vertices, so those that may be shared go first: points on the outline,
    // and points that have several vertices.
    let mut is_on_outline = vec![false; corners.len()];
    outline.as_flattened().iter().for_each(|&corner| is_on_outline[corner as usize] = true);
    let (shared, own): (Vec<_>, Vec<_>) = corners.chunk_by(|a, b| a.0.0 == b.0.0).partition(|point| {
        point[0].0 != point[point.len() - 1].0
            || point.iter().any(|&(_, corner)| is_on_outline[corner as usize])
    });
    let shared: Vec<&[KeyedCorner]> =
        shared.into_iter().flat_map(|point| point.chunk_by(|a, b| a.0 == b.0)).collect();

    let mut numbers = vec![0; corners.len()];
    let mut surface_points = Vec::<SurfacePoint>::new();
    let mut vertices = Vec::new();
    for (alike, number) in shared.iter().chain(&own).zip(0..) {
        alike.iter().for_each(|&(_, corner)| numbers[corner as usize] = number);
        let ((point, ..), corner) = alike[0];
        let surface_point = surface_point_of(corner);
        let vertex = ExportVertex::at(job.turned(tin.points[point as usize].position));
        vertices.push(match job.has_attributes {
            true => {
                let reach =
                    |&(_, corner): &KeyedCorner| surface_point.position.distance(middle_of(corner).position);
                // In an equilateral triangle, an edge is about 1.7 times the distance from a corner to the centroid.
                let spacing = 1.7 * alike.iter().map(reach).sum::<f64>() / alike.len() as f64;
                vertex.with_attributes(job, &surface_point, &middle_of(corner), spacing)
            }
            false => vertex,
        });
        surface_points.push(surface_point);
    }
    // A vertex on a hard edge has a wall behind each of its faces.
    let base_triangle = |&(_, corner): &KeyedCorner| faces[corner as usize / 3].triangle;
    let in_each_face = corners.chunk_by(|a, b| a.0 == b.0 && base_triangle(a) == base_triangle(b));
    let at_vertex =
        |corner: u32| (surface_point_of(corner), vertices[numbers[corner as usize] as usize].position);
    let piece = Piece {
        walls: WallGauge::behind(job, in_each_face.map(|alike| at_vertex(alike[0].1))),
        vertices,
        triangles: numbers.as_chunks().0.to_vec(),
        material: surface.mesh().material_of(faces[0].triangle as usize),
        rim: surface_points[..shared.len()]
            .iter()
            .map(|surface_point| RimVertex::of(job, surface_point, false))
            .collect(),
        outline: outline.iter().map(|ends| ends.map(|corner| numbers[corner as usize])).collect(),
        ..Piece::default()
    };
    piece.checked(job, &surface_points, |face| faces[face].middle(surface))
}
