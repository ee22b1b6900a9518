//! Gives a base UVs whose islands do not overlap.

use glam::{Vec2, Vec3};
use uvunwrap::{Density, MeshInput, Options};

use super::model::BaseModel;
use crate::monitor::Monitor;
use crate::{Error, Result};

/// Islands keep this share of the map's side free round them, and at least so many texels, which their margins fill.
const PADDING_SHARE: u32 = 512;
const MIN_PADDING: u32 = 3;
/// The islands are packed on a page of at most this side, whatever the size of the maps. A larger one would only be slower.
const MAX_PAGE: u32 = 2048;

impl BaseModel {
    /// Replaces the UVs by ones for maps of this size.
    pub fn unwrap(&mut self, map_size: u32, monitor: &Monitor) -> Result<()> {
        let positions: Vec<Vec3> =
            self.points.iter().map(|point| (point - self.points[0]).as_vec3()).collect();
        let triangles = self.triangles();
        let fans: Vec<_> = self.fans().collect();
        let polygons: Vec<u32> = fans.iter().map(|&(face, _)| face as u32).collect();
        let input = MeshInput::new(bytemuck::cast_slice(&positions), triangles.as_flattened());
        let page_size = map_size.min(MAX_PAGE);
        let padding = (page_size / PADDING_SHARE).max(MIN_PADDING);
        let options = Options { density: Density::Auto { page_size }, padding, ..Options::default() };
        let goes_on = |progress: uvunwrap::Progress| {
            let share = progress.total.map_or(0.0, |total| progress.done as f64 / total.max(1) as f64);
            monitor.report("Unwrapping", share).is_ok()
        };
        let atlas = uvunwrap::generate_with_progress(
            &[MeshInput { polygons: Some(&polygons), ..input }],
            &options,
            goes_on,
        );
        monitor.check()?;
        let atlas = atlas.map_err(|error| Error::Limit(format!("the base cannot be unwrapped: {error}")))?;
        if atlas.page_count > 1 {
            let reason = format!(
                "the base's {} islands do not fit; use a larger size, or fewer --base-triangles",
                atlas.chart_count
            );
            return Err(Error::setting("map-size", reason));
        }
        // The page is cropped to the rows that are used, and its v points up.
        let scale = Vec2::new(atlas.width as f32, atlas.height as f32) / page_size as f32;
        let unwrapped = &atlas.meshes[0];
        for ((face, corners), indices) in fans.into_iter().zip(unwrapped.indices.chunks(3)) {
            for (corner, &index) in corners.into_iter().zip(indices) {
                let uv = Vec2::from(unwrapped.vertices[index as usize].uv) * scale;
                self.faces[face][corner].uv = uv.with_y(1.0 - uv.y);
            }
        }
        Ok(())
    }
}
