//! The displaced surface's depth along one direction, drawn again only when that changes.

use std::path::PathBuf;

use super::context::FrameContext;
use super::patch_buffer::PatchBuffer;
use super::raster::{Output, RasterPass};
use crate::Result;
use crate::resolve::Rasterisation;

#[derive(Default)]
pub(super) struct DepthMap {
    pub raster: RasterPass,
    /// The cache key: what the map shows, and the folder and generation of the shaders that drew it.
    drawn: Option<(Rasterisation, (Option<PathBuf>, u64))>,
}

impl DepthMap {
    /// Drops the cache key, which would otherwise keep the old scene in memory.
    pub fn clear_cache_keys(&mut self) {
        self.drawn = None;
    }

    pub fn shows(&self) -> Option<&Rasterisation> {
        self.drawn.as_ref().map(|drawn| &drawn.0)
    }

    /// Draws the map if it is out of date, and returns whether it did. Drawing overwrites the frame's uniforms.
    pub fn update(
        &mut self,
        context: &mut FrameContext,
        patches: &mut PatchBuffer,
        view: &Rasterisation,
    ) -> Result<bool> {
        let shaders = (context.frame.execution.shader_folder.clone(), context.shaders.generation);
        if self.drawn.as_ref().is_some_and(|drawn| (&drawn.0, &drawn.1) == (view, &shaders)) {
            return Ok(false);
        }
        self.drawn = None;
        let uniforms = self.raster.prepare(context, view, patches, Output::Depth)?;
        context.set_uniforms(&uniforms);
        self.raster.run(context, view, patches, Output::Depth)?;
        // The GPU draws this map while the CPU chooses the next map's patches.
        context.gpu.flush();
        self.drawn = Some((view.clone(), shaders));
        Ok(true)
    }
}
