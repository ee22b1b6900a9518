//! The displaced surface as the light sees it, drawn again only when that changes.

use std::path::PathBuf;

use super::context::FrameContext;
use super::patch_buffer::PatchBuffer;
use super::raster::{Output, RasterPass};
use crate::Result;
use crate::gpu::{Gpu, Texture};
use crate::resolve::Rasterisation;

pub(super) struct ShadowMap {
    patches: PatchBuffer,
    raster: RasterPass,
    /// The cache key: what the map shows, and the folder and generation of the shaders that drew it.
    drawn: Option<(Rasterisation, (Option<PathBuf>, u64))>,
    pub times_drawn: usize,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            patches: PatchBuffer::new(gpu)?,
            raster: RasterPass::default(),
            drawn: None,
            times_drawn: 0,
        })
    }

    /// Lets go of the assets that the key holds.
    pub fn forget(&mut self) {
        self.drawn = None;
        self.patches.forget();
    }

    pub fn update(&mut self, context: &mut FrameContext, light: &Rasterisation) -> Result<&Texture> {
        let shaders = (context.frame.execution.shader_folder.clone(), context.shaders.generation);
        if self.drawn.as_ref().is_none_or(|drawn| (&drawn.0, &drawn.1) != (light, &shaders)) {
            self.drawn = None;
            self.raster.clear(context, light, Output::Depth)?;
            let uniforms = self.patches.fill(context, light)?;
            context.set_uniforms(&uniforms);
            self.raster.run(context, light, &self.patches, Output::Depth)?;
            self.drawn = Some((light.clone(), shaders));
            self.times_drawn += 1;
        }
        Ok(self.raster.depth())
    }
}
