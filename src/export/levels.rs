//! Builds the pieces of an export at tessellation levels, one for each patch.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::piece::{ExportVertex, RimVertex, closed_outline};
use super::{ExportJob, Piece, WallGauge};
use crate::lod::{Patch, Patches, Pattern};
use crate::simplify::hausdorff::{ErrorSearch, FlatTriangle, HausdorffEstimator, SearchBuffers};
use crate::surface::{Surface, SurfacePoint};

/// The approximate number of triangles on which the error is measured.
const SAMPLED_TRIANGLES: usize = 2000;

/// The previous patch's levels and tessellation pattern, cached because the next patch often has the same.
pub(super) type LastPattern = Option<([f32; 3], Pattern)>;

pub(super) fn piece(job: &ExportJob, patches: &Patches, patch: &Patch, last: &mut LastPattern) -> Piece {
    let levels = patch.levels.map(f32::ceil);
    last.take_if(|(known, _)| *known != levels);
    let (_, Pattern { places, triangles, .. }) = last.get_or_insert_with(|| (levels, Pattern::of(patch)));
    let surface = &job.surface;
    let surface_points: Vec<SurfacePoint> =
        places.iter().map(|&place| patch.surface_point(surface, place)).collect();
    let middle = patch.surface_point(surface, DVec3::splat(1.0 / 3.0));
    let spacing = patch.positions[0].distance(patch.positions[1]) / f64::from(levels[2]);
    let points = match patches.detail.vertex_filter() {
        DVec2::ZERO => surface.points(&surface_points),
        // Detail finer than the footprint is left out, as on screen.
        _ => surface_points
            .iter()
            .map(|surface_point| surface.point(surface_point, patches.detail.footprint(surface_point)))
            .collect(),
    };
    let vertex = |(surface_point, point): (&SurfacePoint, DVec3)| {
        let vertex = ExportVertex::at(job.to_file(point));
        if job.has_attributes { vertex.with_attributes(job, surface_point, &middle, spacing) } else { vertex }
    };
    let on_rim = places.iter().zip(&surface_points).take_while(|(place, _)| place.min_element() == 0.0);
    let rim: Vec<_> = on_rim
        .map(|(place, surface_point)| RimVertex::of(job, surface_point, place.max_element() < 1.0))
        .collect();
    let vertices: Vec<_> = surface_points.iter().zip(points).map(vertex).collect();
    let piece = Piece {
        walls: WallGauge::behind(
            job,
            surface_points.iter().copied().zip(vertices.iter().map(|vertex| vertex.position)),
        ),
        vertices,
        triangles: triangles.clone(),
        material: surface.mesh().material_of(middle.triangle),
        outline: closed_outline(rim.len()),
        rim,
        ..Piece::default()
    };
    piece.checked(job, &surface_points, |triangle| {
        patch.surface_point(
            surface,
            triangles[triangle].iter().map(|&vertex| places[vertex as usize] / 3.0).sum(),
        )
    })
}

/// The largest error in a sample of the triangles. The cost does not depend on how many texels they cover.
pub(crate) fn sampled_error(surface: &Surface, patches: &[Patch], estimator: &HausdorffEstimator) -> f64 {
    let stride = patches.len().div_ceil(SAMPLED_TRIANGLES / 8);
    let each = (SAMPLED_TRIANGLES / patches.len()).max(8);
    let worst_in = |buffers: &mut SearchBuffers, patch: &Patch| {
        let Pattern { places, triangles, .. } = Pattern::of(patch);
        let error = |corners: &[u32; 3]| {
            let places = corners.map(|index| places[index as usize]);
            let surface_points = places.map(|place| patch.surface_point(surface, place));
            let corners =
                surface_points.map(|surface_point| surface.point(&surface_point, 0.0) * surface.scale);
            let facet = FlatTriangle { surface_points, corners, apexes: [None; 3], wall: None };
            let mut search = ErrorSearch::new(estimator, &facet, f64::INFINITY);
            search.estimate(buffers);
            search.found().error
        };
        triangles.iter().step_by(triangles.len().div_ceil(each)).map(error).fold(0.0, f64::max)
    };
    patches.par_iter().step_by(stride).map_init(SearchBuffers::default, worst_in).reduce(|| 0.0, f64::max)
}
