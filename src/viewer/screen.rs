//! The window's pixels: the scene's picture, kept until it changes, and the overlays on a copy of it.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use super::capture::fitted;
use super::state::{Request, State};
use crate::gpu::{Format, Gpu, Overlay, Rect, Target};
use crate::output::compose::Composer;
use crate::render::{Shot, Stats};
use crate::{Renderer, Result};

const REFINE_POLL: Duration = Duration::from_millis(400);

pub(super) struct Screen {
    renderer: Renderer,
    composer: Composer,
    overlay: Overlay,
    /// The last picture that could be drawn, without overlays.
    pub picture: Option<Target>,
    canvas: Option<Target>,
    last_request: Option<Request>,
    /// When to draw the same picture again, because more rays may have arrived.
    refine_at: Option<Instant>,
    /// Read one frame late, when the GPU has the answers.
    unread_stats: Vec<Stats>,
    /// The time of the picture's passes, which leaves out the wait for vertical sync.
    pub milliseconds: f64,
    pub triangles: u64,
}

impl Screen {
    pub fn new(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            composer: Composer::new(&gpu)?,
            overlay: Overlay::new(&gpu)?,
            renderer: Renderer::with_gpu(gpu)?,
            picture: None,
            canvas: None,
            last_request: None,
            refine_at: None,
            unread_stats: Vec::new(),
            milliseconds: 0.0,
            triangles: 0,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// Whether one more frame would bring the figures up to date.
    pub fn has_unread_stats(&self) -> bool {
        !self.unread_stats.is_empty()
    }

    pub fn until_refined(&self) -> Option<Duration> {
        self.refine_at.map(|time| time.saturating_duration_since(Instant::now()))
    }

    /// Makes the picture show the state, or takes the state back to the picture.
    pub fn update_picture(&mut self, state: &mut State) -> Result<()> {
        self.read_stats();
        let request = state.request();
        if self.last_request.as_ref() == Some(&request) && self.until_refined() != Some(Duration::ZERO) {
            return Ok(());
        }
        match self.draw(state, &request) {
            Ok(()) => state.was_drawn(),
            Err(error) => state.failed_to_draw(error)?,
        }
        self.last_request = Some(state.request());
        Ok(())
    }

    fn draw(&mut self, state: &State, request: &Request) -> Result<()> {
        let gpu = self.gpu().clone();
        let shot = Shot {
            timed: true,
            progressive: true,
            frozen: request.frozen,
            ..Shot::new(request.time, request.size)
        };
        let composed = self.composer.draw(
            &mut self.renderer,
            &state.scene,
            &request.settings,
            &shot,
            request.arrangement,
        )?;
        let picture = Target::reuse(&mut self.picture, &gpu, request.size, &[Format::Rgba8])?;
        composed.picture.blit(Rect::whole(request.size), Some(picture), Rect::whole(request.size));
        self.refine_at =
            composed.stats.iter().any(|stats| stats.is_refining).then(|| Instant::now() + REFINE_POLL);
        self.unread_stats = composed.stats;
        gpu.check()
    }

    fn read_stats(&mut self) {
        let stats = std::mem::take(&mut self.unread_stats);
        if stats.is_empty() {
            return;
        }
        self.triangles = stats.iter().map(|variant| variant.triangles.read()).sum();
        let latest: f64 = stats.iter().map(Stats::milliseconds).sum();
        // Jitter is smoothed so that the figure can be read, but a real change shows at once.
        let is_jitter = (latest - self.milliseconds).abs() < 0.3 * self.milliseconds;
        self.milliseconds += (latest - self.milliseconds) * if is_jitter { 0.1 } else { 1.0 };
    }

    /// Shows the picture under egui's output, in a window of this size.
    pub fn present(
        &mut self,
        size: [NonZeroU32; 2],
        context: &egui::Context,
        output: egui::FullOutput,
    ) -> Result<()> {
        let gpu = self.gpu().clone();
        if self.canvas.as_ref().map(Target::size) != Some(size.map(u32::from)) {
            gpu.resize_window(size);
        }
        let canvas = match Target::reuse(&mut self.canvas, &gpu, size.map(u32::from), &[Format::Rgba8]) {
            Ok(canvas) => canvas,
            Err(error) => {
                output.drop_without_applying_deltas();
                return Err(error);
            }
        };
        canvas.clear_color([0.0, 0.0, 0.0, 1.0]);
        if let Some(picture) = &self.picture {
            picture.blit(Rect::whole(picture.size()), Some(canvas), fitted(picture.size(), canvas.size()));
        }
        self.overlay.paint(canvas, context, output);
        gpu.present(canvas)
    }
}
