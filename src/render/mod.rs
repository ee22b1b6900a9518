//! The frame: a function of scene, settings, time and size, which every command and the window share.

mod assets;
mod dense;
mod gbuffer;
mod nv12;
mod occlusion;
mod pass;
mod shade;
mod shaders;
mod shadow;
mod surface;
#[cfg(test)]
mod tests;
mod traced;
mod uniforms;

use crate::gpu::{Draw, Gpu, PrimitiveCount, Stopwatch, Target};
use crate::scene::camera::Viewpoint;
use crate::settings::{Ao, View};
use crate::{Error, Result, Scene, Settings};
use gbuffer::GBufferPass;
pub(crate) use nv12::Nv12Pass;
use occlusion::{BlurPass, OcclusionPass};
use pass::Workshop;
use shade::ShadePass;
#[cfg(test)]
pub(crate) use shaders::{EMBEDDED as EMBEDDED_SHADERS, MAX_PROGRAMS};
use shadow::ShadowPass;
use surface::{Output, SurfacePass};
use traced::TracedPass;

/// The triangles, over all samples, that a software driver draws in a few seconds.
const SOFTWARE_WORK: u64 = 6_000_000;

/// Which frame to draw, and in what form.
#[derive(Clone, Debug)]
pub(crate) struct Shot {
    /// In seconds.
    pub time: f64,
    pub size: [u32; 2],
    /// Whether the picture is 32-bit float, as an EXR holds it, or 8-bit sRGB.
    pub linear: bool,
    /// Whether to time the passes.
    pub timed: bool,
    /// Whether slow work may be left for later frames.
    pub progressive: bool,
    /// Where the level of detail is chosen from, if not from the camera.
    pub frozen: Option<Viewpoint>,
}

impl Shot {
    pub fn new(time: f64, size: [u32; 2]) -> Self {
        Self { time, size, linear: false, timed: false, progressive: false, frozen: None }
    }

    /// Whether the picture holds measurements, which are taken once at each pixel's centre.
    fn is_raw(&self, settings: &Settings) -> bool {
        self.linear
            && matches!(
                settings.view,
                View::Position | View::Normal | View::Ao | View::Ambient | View::Height
            )
    }
}

pub(crate) struct Frame<'a> {
    pub picture: &'a Target,
    pub stats: Stats,
}

pub(crate) struct Stats {
    /// As generated, for one camera pass.
    pub triangles: PrimitiveCount,
    /// The memory that patches or a dense mesh take on the GPU.
    pub geometry_bytes: usize,
    pub passes: Stopwatch,
    /// Whether drawing the same frame again later would give a better one.
    pub is_refining: bool,
}

impl Stats {
    pub fn milliseconds(&self) -> f64 {
        self.passes.read().iter().map(|(_, time)| time).sum()
    }
}

/// Draws scenes. It holds an OpenGL context, so it stays on the thread that made it.
pub struct Renderer {
    workshop: Workshop,
    shadow: ShadowPass,
    surface: SurfacePass,
    gbuffer: GBufferPass,
    traced: TracedPass,
    occlusion: OcclusionPass,
    blur: BlurPass,
    shade: ShadePass,
}

impl Renderer {
    /// Opens the best OpenGL device, without a display on Linux. On macOS and Windows it opens a
    /// hidden window, and can be called only once, on the main thread.
    pub fn new() -> Result<Self> {
        Self::with_gpu(Gpu::headless()?)
    }

    pub(crate) fn with_gpu(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            shadow: ShadowPass::new(&gpu)?,
            surface: SurfacePass::new(&gpu)?,
            gbuffer: GBufferPass::default(),
            traced: TracedPass::default(),
            occlusion: OcclusionPass::new(&gpu)?,
            blur: BlurPass::default(),
            shade: ShadePass::default(),
            workshop: Workshop::new(gpu)?,
        })
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.workshop.gpu
    }

    /// Reads the files of `--shaders` again for the next frame.
    pub(crate) fn reload_shaders(&mut self) {
        self.workshop.shaders.reload();
        self.shadow.forget();
    }

    /// Why the last frames were drawn with an earlier version of a shader.
    pub(crate) fn take_shader_fault(&mut self) -> Option<Error> {
        self.workshop.shaders.fault.take()
    }

    /// Has `report` told what share of a reference's rays has been cast.
    pub(crate) fn report_rays(&mut self, report: impl Fn(f64) + 'static) {
        self.traced.on_progress = Some(Box::new(report));
    }

    /// Draws a frame without waiting for it. `settings.compare` and `settings.resolution` are the caller's to apply.
    pub(crate) fn draw(&mut self, scene: &Scene, settings: &Settings, shot: &Shot) -> Result<Frame<'_>> {
        let job = &mut self.workshop.job(scene, settings, shot)?;
        let (gpu, viewpoint) = (job.gpu, &Viewpoint::new(&job.surface, settings, shot.time, shot.size));
        let chooser = shot.frozen.as_ref().unwrap_or(viewpoint);
        let mut clock = Stopwatch::new(gpu, shot.timed);
        let output = Output::for_picture(job);
        clock.gpu("surface", || self.surface.prepare(job, output, shot.size))?;
        // The GPU clears while the CPU chooses patches.
        gpu.flush();
        let mut uniforms =
            clock.cpu("patches", || self.surface.set_patches(job, settings, chooser, viewpoint))?;
        let mut shadow = None;
        if ShadowPass::is_needed(job) {
            shadow = Some(clock.gpu("shadow", || self.shadow.run(job, chooser, &mut uniforms))?);
        }

        let affordable = if gpu.device().is_software { SOFTWARE_WORK / self.surface.work.max(1) } else { 8 };
        let samples =
            if shot.is_raw(settings) { 1 } else { settings.samples.unwrap_or(affordable.clamp(1, 8) as u32) };
        let needs_occlusion = settings.ao != Ao::Off && matches!(settings.view, View::Lit | View::Ao);
        let is_traced = needs_occlusion && settings.ao == Ao::Reference;
        let traced = if is_traced { clock.cpu("rays", || self.traced.run(job, viewpoint))? } else { None };
        let method = if is_traced && traced.is_none() { Ao::Ssao } else { settings.ao };
        let triangles = PrimitiveCount::new(gpu)?;
        for sample in 0..samples {
            if sample > 0 {
                clock.gpu("surface", || self.surface.prepare(job, output, shot.size))?;
            }
            job.set_uniforms(&uniforms.for_sample(sample, samples));
            let draw = |draw: &Draw| triangles.count(|| gpu.draw(draw));
            let rasterised = clock.gpu("surface", || self.surface.run(job, output, viewpoint, draw))?;
            // The GPU rasterises while the other passes are submitted.
            gpu.flush();
            let gbuffer = &clock.gpu("gbuffer", || self.gbuffer.run(job, rasterised, shadow))?;
            let mut occlusion = None;
            if let Some(traced) = traced {
                occlusion = Some(self.occlusion.run(
                    job,
                    method,
                    &[gbuffer.as_slice(), &[("traced", traced)]].concat(),
                )?);
            } else if needs_occlusion {
                let noisy = clock.gpu("occlusion", || self.occlusion.run(job, method, gbuffer))?;
                occlusion = Some(clock.gpu("blur", || self.blur.run(job, method, gbuffer, noisy))?);
            }
            clock.gpu("shade", || self.shade.run(job, gbuffer, occlusion, sample + 1 == samples))?;
        }
        gpu.check()?;
        Ok(Frame {
            picture: self.shade.picture(),
            stats: Stats {
                triangles,
                geometry_bytes: self.surface.geometry_bytes(job),
                passes: clock,
                is_refining: is_traced && self.traced.is_refining(),
            },
        })
    }

    /// The triangles that the GPU generates, in model space, and the point that they count from.
    #[cfg(test)]
    pub(crate) fn capture(
        &mut self,
        scene: &Scene,
        settings: &Settings,
    ) -> Result<(Vec<[glam::Vec3; 3]>, glam::Vec3)> {
        let shot = &Shot::new(settings.time, settings.resolution);
        let job = &mut self.workshop.job(scene, settings, shot)?;
        let (gpu, viewpoint) = (job.gpu, &Viewpoint::new(&job.surface, settings, shot.time, shot.size));
        self.surface.prepare(job, Output::Capture, shot.size)?;
        let uniforms = self.surface.set_patches(job, settings, viewpoint, viewpoint)?;
        job.set_uniforms(&uniforms);
        let (triangles, mut corners) = (PrimitiveCount::new(gpu)?, Ok(Vec::new()));
        self.surface.run(job, Output::Capture, viewpoint, |draw| {
            triangles.count(|| drop(gpu.capture(draw, 0)));
            corners = gpu.capture(draw, 3 * triangles.read() as usize);
        })?;
        Ok((bytemuck::cast_slice(&corners?).to_vec(), uniforms.origin))
    }
}
