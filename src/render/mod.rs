//! The frame: a function of its description, which every command and the window share.
//!
//! A [`FrameRenderer`] holds what any frame can use: programs, uploaded assets and the passes' targets. What is
//! kept from one frame of a view to the next belongs to that view's [`ViewState`].

mod assets;
mod bounce;
mod cage;
mod compute;
mod context;
#[cfg(feature = "cli")]
mod declarations;
mod dense;
mod depth_map;
mod fade;
mod floor;
mod gbuffer;
mod height_textures;
mod layers;
mod nv12;
mod occlusion;
mod overlap;
mod patch_buffer;
mod probe;
mod programs;
mod raster;
mod shade;
mod shaders;
mod shadow;
mod shell;
mod temporal;
mod traced;
mod uniforms;
mod variant;

use crate::gpu::{DrawCounts, Gpu, Stopwatch, Target, Texture};
use crate::monitor::Monitor;
use crate::resolve::{FrameDescription, PathDescription, TraceDescription};
use crate::settings::Ao;
use crate::{Error, Result};
use bounce::BouncePass;
use cage::CagePass;
use context::RenderContext;
pub(crate) use context::uses_compute;
#[cfg(feature = "cli")]
pub(crate) use declarations::{DECLARATIONS_FILE, shader_declarations};
pub(crate) use fade::FadePass;
use floor::Floor;
use gbuffer::GBufferPass;
pub(crate) use nv12::Nv12Pass;
use occlusion::{BlurPass, OcclusionPass};
use patch_buffer::PatchBuffer;
use probe::ProbePass;
use raster::{Output, RasterPass};
use shade::ShadePass;
#[cfg(test)]
pub(crate) use shaders::MAX_PROGRAMS;
pub(crate) use shaders::built_in_shaders;
use shadow::{FillShadowPass, LightShadows};
use temporal::FrameHistory;
use traced::{Traced, Tracers};

/// The colours of `--view steps` run from one step to 2 to this power.
pub(crate) const STEP_OCTAVES: u32 = 7;

pub(crate) struct Frame<'a> {
    pub picture: &'a Target,
    pub stats: Stats,
}

pub(crate) struct Stats {
    /// The patches and triangles of one sample of the camera's view.
    pub counts: DrawCounts,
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

/// What one view keeps between its frames. Each cell of a comparison has its own, so none evicts another's.
pub(crate) struct ViewState {
    patches: PatchBuffer,
    shadows: LightShadows,
    floor: Floor,
    traced_occlusion: Traced<TraceDescription>,
    traced_light: Traced<PathDescription>,
    history: FrameHistory,
}

impl ViewState {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            patches: PatchBuffer::new(gpu)?,
            shadows: LightShadows::default(),
            floor: Floor::new(gpu)?,
            traced_occlusion: Traced::default(),
            traced_light: Traced::default(),
            history: FrameHistory::default(),
        })
    }

    /// How many path-traced pictures it has started.
    pub fn pictures_traced(&self) -> usize {
        self.traced_light.jobs_started
    }

    #[cfg(test)]
    pub fn shadow_maps_drawn(&self) -> usize {
        self.shadows.times_drawn()
    }
}

pub(crate) struct FrameRenderer {
    context: RenderContext,
    tracers: Tracers,
    random_directions: Texture,
    raster: RasterPass,
    gbuffer: GBufferPass,
    fill_shadow: FillShadowPass,
    occlusion: OcclusionPass,
    blur: BlurPass,
    bounce: BouncePass,
    cage: CagePass,
    shade: ShadePass,
    probe: ProbePass,
}

impl FrameRenderer {
    pub fn new(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            tracers: Tracers::default(),
            raster: RasterPass::default(),
            gbuffer: GBufferPass::default(),
            random_directions: occlusion::random_tile(&gpu)?,
            fill_shadow: FillShadowPass::default(),
            occlusion: OcclusionPass::default(),
            blur: BlurPass::default(),
            bounce: BouncePass::default(),
            probe: ProbePass::default(),
            cage: CagePass::default(),
            shade: ShadePass::default(),
            context: RenderContext::new(gpu)?,
        })
    }

    #[cfg(all(test, feature = "window"))]
    pub fn drop_programs(&mut self) {
        self.context.shaders.drop_programs();
    }

    pub fn gpu(&self) -> &Gpu {
        &self.context.gpu
    }

    /// Reads the files of `--shaders` again for the next frame.
    pub fn reload_shaders(&mut self) {
        self.context.shaders.reload();
    }

    /// A number that grows whenever those files may have changed.
    pub fn shader_generation(&self) -> u64 {
        self.context.shaders.generation
    }

    /// Why the last frames were drawn with an earlier version of a shader.
    pub fn take_shader_fault(&mut self) -> Option<Error> {
        self.context.shaders.fault.take()
    }

    /// Starts to compile what a frame needs, and returns for each program whether it is ready.
    pub fn prepare(&mut self, frame: &FrameDescription) -> Vec<bool> {
        let folder = frame.execution.shader_folder.as_deref();
        programs::of(frame).into_iter().map(|key| self.context.shaders.prepare(folder, key)).collect()
    }

    /// Starts a new time slice. After the first call, `prepare` also finishes programs, but only until the slice is spent.
    pub fn begin_slice(&mut self) {
        self.context.shaders.spent = Some(std::time::Duration::ZERO);
    }

    pub fn is_slice_spent(&self) -> bool {
        self.context.shaders.is_slice_spent()
    }

    /// How many programs the driver has been given so far.
    #[cfg(test)]
    pub fn compilations(&self) -> usize {
        self.context.shaders.compilations
    }

    #[cfg(test)]
    pub fn hold_up_compiler(&mut self, is_held_up: bool) {
        self.context.shaders.is_held_up = is_held_up;
    }

    /// The text of each stage of each program of a frame.
    #[cfg(test)]
    pub fn sources(&self, frame: &FrameDescription) -> Vec<Vec<(crate::gpu::Stage, String)>> {
        let stages = |key: shaders::ProgramKey| key.sources(self.gpu(), None).unwrap().into_iter();
        programs::of(frame)
            .into_iter()
            .map(|key| stages(key).map(|(stage, source)| (stage, source.text)).collect())
            .collect()
    }

    /// The most samplers that any program of a frame reads, as the driver counts them.
    #[cfg(test)]
    pub fn most_samplers(&mut self, frame: &FrameDescription) -> usize {
        let count = |key| self.context.shaders.program(None, key).unwrap().samplers.len();
        programs::of(frame).into_iter().map(count).max().unwrap()
    }

    /// Submits a frame, and returns without waiting for the GPU.
    pub fn draw<'a>(
        &'a mut self,
        view: &'a mut ViewState,
        frame: &FrameDescription,
        monitor: &Monitor,
    ) -> Result<Frame<'a>> {
        let context = &mut self.context.begin(frame)?;
        let gpu = context.gpu;
        let camera = &frame.camera;
        let output = Output::for_picture(frame);
        let mut clock = Stopwatch::new(gpu, frame.execution.is_timed);

        let mut uniforms =
            clock.cpu("patches", || self.raster.prepare(context, camera, &mut view.patches, output))?;
        let mut floor = None;
        if let Some(views) = &frame.floor {
            floor = Some(clock.gpu("floor", || view.floor.update(context, views, &mut uniforms))?);
        } else {
            view.floor.clear_cache_keys();
        }
        view.shadows.fit_to(context)?;
        let mut trace = || {
            let occlusion = frame.occlusion.traced.as_ref().filter(|_| frame.paths.is_none());
            view.traced_occlusion.update(context, occlusion, &mut self.tracers, monitor)?;
            view.traced_light.update(context, frame.paths.as_ref(), &mut self.tracers, monitor)
        };
        if frame.paths.is_some() || frame.occlusion.traced.is_some() {
            clock.cpu("rays", trace)
        } else {
            trace()
        }?;
        let is_refining = view.traced_occlusion.is_refining() || view.traced_light.is_refining();
        let counts = self.raster.counts(context, &view.patches)?;
        let geometry_bytes = view.patches.bytes();

        if let Some(traced) = view.traced_light.texture() {
            view.history.forget();
            context.set_uniforms(&uniforms);
            // The surface is still drawn, for the counts of what is in view.
            let rasterised = counts.count(|| self.raster.run(context, camera, &view.patches, output))?;
            let picture =
                clock.gpu("shade", || self.shade.show_traced(context, &rasterised.with("traced", traced)))?;
            gpu.check()?;
            return Ok(Frame {
                picture,
                stats: Stats { counts, geometry_bytes, passes: clock, is_refining },
            });
        }

        let affordable = frame.film.sample_budget / view.patches.work.max(1);
        let reuses = frame.film.reuses_frames;
        let method = frame.occlusion.method;
        if !reuses {
            view.history.forget();
        }
        let continued = view.history.next_sample(&uniforms, &camera.viewpoint);
        let samples =
            if continued.is_some() { 1 } else { affordable.clamp(1, frame.film.samples.into()) as u32 };
        for sample in 0..samples {
            monitor.check()?;
            if sample > 0 {
                clock.gpu("surface", || self.raster.clear(context, camera, output))?;
            }
            let mut uniforms = continued.clone().unwrap_or_else(|| uniforms.for_sample(sample, samples));
            context.set_uniforms(&uniforms);
            let mut inputs = clock.gpu("surface", || {
                counts.count(|| self.raster.run(context, camera, &view.patches, output))
            })?;
            // The GPU rasterises while the other passes are submitted.
            gpu.flush();
            inputs.textures.push(("random_directions", &self.random_directions));
            inputs.textures.extend(floor.map(|openness| ("floor_openness", openness)));
            if !frame.shadows.is_empty() {
                if sample == 0 {
                    clock.gpu("shadow", || view.shadows.update(context, self.raster.target()))?;
                }
                inputs.textures.push(("shadow_map", view.shadows.key_light(&mut uniforms)));
                context.set_uniforms(&uniforms);
            }
            let mut inputs = clock.gpu("gbuffer", || self.gbuffer.run(context, inputs))?;
            if frame.shadows.len() > 1 {
                let fills = clock
                    .gpu("shadow", || self.fill_shadow.run(context, &view.shadows, &inputs, &uniforms))?;
                inputs.textures.push(("fill_shadows", fills));
            }
            if let Some(traced) = view.traced_occlusion.texture() {
                let occlusion = self.occlusion.run(context, Ao::Reference, &inputs.with("traced", traced))?;
                inputs.textures.push(("occlusion_buffer", occlusion));
            } else if method != Ao::Off {
                let noisy = clock.gpu("occlusion", || self.occlusion.run(context, method, &inputs))?;
                let blurred = clock.gpu("blur", || self.blur.run(context, &inputs, noisy))?;
                inputs.textures.push(("occlusion_buffer", blurred));
            }
            if frame.traces_bounce {
                inputs = clock.gpu("bounce", || self.bounce.run(context, inputs))?;
            }
            if frame.film.cage {
                inputs.textures.push(("cage_buffer", self.cage.run(context)?));
            }
            let is_last = sample + 1 == samples;
            clock.gpu("shade", || self.shade.run(context, &inputs, is_last && !reuses))?;
            if is_last && reuses {
                clock.gpu("history", || view.history.add(context, &inputs, self.shade.mean()))?;
            }
            if let Some((probed, _)) = frame.probe.filter(|_| is_last) {
                self.probe.record(context, probed, &inputs)?;
            }
        }
        let mut picture = if reuses { view.history.picture() } else { self.shade.picture() };
        if let Some((probed, _)) = frame.probe {
            picture = self.probe.paint(context, probed, picture)?;
        }
        gpu.check()?;
        Ok(Frame { picture, stats: Stats { counts, geometry_bytes, passes: clock, is_refining } })
    }

    /// Each pixel's position in view space and its height, as the G-buffer holds them. A pixel off the surface has a z
    /// of 0. The frame must have no shadow.
    pub fn positions_and_heights(&mut self, frame: &FrameDescription) -> Result<Vec<[f32; 4]>> {
        let context = &mut self.context.begin(frame)?;
        let mut patches = PatchBuffer::new(context.gpu)?;
        let uniforms = self.raster.prepare(context, &frame.camera, &mut patches, Output::Visibility)?;
        context.set_uniforms(&uniforms);
        let rasterised = self.raster.run(context, &frame.camera, &patches, Output::Visibility)?;
        self.gbuffer.run(context, rasterised)?;
        self.gbuffer.target().read(0)
    }

    /// The triangles that the GPU generates for a wireframe, in model space, and the origin that they are relative to.
    #[cfg(test)]
    pub fn capture(&mut self, frame: &FrameDescription) -> Result<(Vec<[glam::Vec3; 3]>, glam::Vec3)> {
        let context = &mut self.context.begin(frame)?;
        let gpu = context.gpu;
        let mut patches = PatchBuffer::new(gpu)?;
        let mut corners = Vec::new();
        let uniforms = self.raster.prepare(context, &frame.camera, &mut patches, Output::Wireframe)?;
        context.set_uniforms(&uniforms);
        self.raster.submit(context, &frame.camera, &patches, |table, count| {
            corners.extend(
                gpu.read_table(table, 6 * count).iter().step_by(2).map(|texel| glam::Vec3::from_slice(texel)),
            );
        })?;
        gpu.check()?;
        Ok((corners.as_chunks().0.to_vec(), uniforms.origin))
    }
}
