//! Settings and a scene to a frame: the front of `resolve/` and `render/`.

use crate::gpu::Gpu;
use crate::monitor::Monitor;
use crate::render::{Frame, FrameRenderer, ViewState, uses_compute};
use crate::resolve::{self, Driver, Shot};
use crate::{Result, Scene, Settings};

/// Draws scenes on one OpenGL device, and keeps what it has compiled and uploaded for the next picture.
pub struct Renderer {
    pub(crate) frames: FrameRenderer,
    /// One for each value of a comparison.
    pub(crate) views: Vec<ViewState>,
    pub(crate) monitor: Monitor,
}

impl Renderer {
    /// Opens the best OpenGL device, without a display on Linux. On macOS and Windows it opens a
    /// hidden window, and can be called only once, on the main thread.
    pub fn new() -> Result<Self> {
        Self::headless(&Monitor::logging())
    }

    pub(crate) fn headless(monitor: &Monitor) -> Result<Self> {
        Self::with_gpu(Gpu::headless()?, monitor)
    }

    pub(crate) fn with_gpu(gpu: Gpu, monitor: &Monitor) -> Result<Self> {
        Ok(Self { frames: FrameRenderer::new(gpu)?, views: Vec::new(), monitor: monitor.clone() })
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        self.frames.gpu()
    }

    pub(crate) fn driver(&self, settings: &Settings) -> Result<Driver> {
        let gpu = self.gpu();
        Ok(Driver {
            is_software: gpu.device().is_software,
            uses_compute: uses_compute(gpu, settings.passes)?,
        })
    }

    /// Draws a frame without waiting for it. `settings.compare` and `settings.resolution` are the caller's to apply.
    pub(crate) fn draw(&mut self, scene: &Scene, settings: &Settings, shot: &Shot) -> Result<Frame<'_>> {
        self.draw_view(0, scene, settings, shot)
    }

    /// The same, with what that view has kept from its earlier frames.
    pub(crate) fn draw_view(
        &mut self,
        view: usize,
        scene: &Scene,
        settings: &Settings,
        shot: &Shot,
    ) -> Result<Frame<'_>> {
        let frame = resolve::frame(scene, settings, shot, self.driver(settings)?, &self.monitor)?;
        while self.views.len() <= view {
            self.views.push(ViewState::new(self.frames.gpu())?);
        }
        self.frames.draw(&mut self.views[view], &frame, &self.monitor)
    }
}
