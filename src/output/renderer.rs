//! The public renderer. It resolves settings and a scene into a frame's description, and has `render/` draw that.

use super::shader_check::CheckedSurface;
use crate::gpu::Gpu;
use crate::monitor::Monitor;
use crate::render::{Frame, FrameRenderer, ViewState, uses_compute};
use crate::resolve::{self, Driver, Shot};
use crate::{Result, Scene, Settings};

/// Draws scenes on one OpenGL device, and keeps what it has compiled and uploaded for the next picture.
pub struct Renderer {
    pub(crate) frames: FrameRenderer,
    /// The state of each view. A comparison has one view for each value.
    pub(crate) views: Vec<ViewState>,
    pub(crate) monitor: Monitor,
    /// The value of `--gpu` when the device was opened.
    pub(super) choice: Option<String>,
    pub(super) checked_surface: Option<CheckedSurface>,
}

impl Renderer {
    /// Opens the fastest OpenGL device. It shows no window, and works on any thread.
    pub fn new() -> Result<Self> {
        Self::headless(None, &Monitor::logging())
    }

    /// Opens a device by its number or a part of its name, as `--gpu` does.
    pub fn on_gpu(device: &str) -> Result<Self> {
        Self::headless(Some(device), &Monitor::logging())
    }

    pub(crate) fn headless(choice: Option<&str>, monitor: &Monitor) -> Result<Self> {
        Ok(Self { choice: choice.map(Into::into), ..Self::with_gpu(Gpu::open(choice, monitor)?, monitor)? })
    }

    pub(crate) fn with_gpu(gpu: Gpu, monitor: &Monitor) -> Result<Self> {
        Ok(Self {
            frames: FrameRenderer::new(gpu)?,
            views: Vec::new(),
            monitor: monitor.clone(),
            choice: None,
            checked_surface: None,
        })
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        self.frames.gpu()
    }

    pub(crate) fn driver(&self, settings: &Settings) -> Result<Driver> {
        let gpu = self.gpu();
        let device = gpu.device();
        Ok(Driver {
            is_software: device.is_software,
            has_compute: device.has_compute(),
            wide_atomic_words: if device.has_wide_atomics {
                device.max_storage_bytes / size_of::<u64>()
            } else {
                0
            },
            uses_compute: uses_compute(gpu, settings.passes)?,
        })
    }

    /// Starts compiling the programs that a frame needs, and returns whether each is ready.
    pub(crate) fn prepare(&mut self, scene: &Scene, settings: &Settings, shot: &Shot) -> Result<Vec<bool>> {
        // Discard the warnings here, since drawing the frame gives them again.
        let frame = resolve::frame(scene, settings, shot, self.driver(settings)?, &Monitor::default())?;
        Ok(self.frames.prepare(&frame))
    }

    /// Draws a frame without waiting for the GPU. It ignores `settings.compare` and `settings.resolution`, which the
    /// caller must apply.
    pub(crate) fn draw(&mut self, scene: &Scene, settings: &Settings, shot: &Shot) -> Result<Frame<'_>> {
        self.draw_view(0, scene, settings, shot)
    }

    /// Like [`Self::draw`], but with the state that the given view has kept from its earlier frames.
    pub(crate) fn draw_view(
        &mut self,
        view: usize,
        scene: &Scene,
        settings: &Settings,
        shot: &Shot,
    ) -> Result<Frame<'_>> {
        let frame = resolve::frame(scene, settings, shot, self.driver(settings)?, &self.monitor)?;
        if frame.paths.is_some() || frame.occlusion.traced.is_some() {
            self.check_shaders(scene, settings, "the reference")?;
        }
        while self.views.len() <= view {
            self.views.push(ViewState::new(self.frames.gpu())?);
        }
        self.frames.draw(&mut self.views[view], &frame, &self.monitor)
    }
}
