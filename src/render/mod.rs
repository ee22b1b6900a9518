//! The frame: a function of scene, settings, time and size, which every command and the window share.

mod assets;
mod gbuffer;
mod occlusion;
mod pass;
mod shade;
mod shaders;
mod surface;
mod uniforms;

use crate::gpu::{Block, Buffer, Draw, Gpu, Inputs, PrimitiveCount, SourceFiles, Stopwatch, Target};
use crate::scene::camera::Viewpoint;
use crate::scene::mapped::Projection;
use crate::scene::patches::Patches;
use crate::scene::surface::Surface;
use crate::settings::{Ao, View};
use crate::{Result, Scene, Settings};
use assets::Assets;
use gbuffer::GBufferPass;
use occlusion::{BlurPass, OcclusionPass};
use pass::Job;
use shade::ShadePass;
use shaders::Shaders;
use surface::{Output, SurfacePass};
use uniforms::{FrameUniforms, Stance};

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
}

impl Shot {
    pub fn new(time: f64, size: [u32; 2]) -> Self {
        Self { time, size, linear: false, timed: false }
    }

    /// Whether the picture holds measurements, which are taken once at each pixel's centre.
    fn is_raw(&self, settings: &Settings) -> bool {
        self.linear && matches!(settings.view, View::Position | View::Normal | View::Ao | View::Ambient | View::Height)
    }
}

pub(crate) struct Frame<'a> {
    pub picture: &'a Target,
    pub stats: Stats,
}

pub(crate) struct Stats {
    /// As generated, for one camera pass.
    pub triangles: PrimitiveCount,
    pub patches: usize,
    pub passes: Stopwatch,
}

/// Draws scenes. It holds an OpenGL context, so it stays on the thread that made it.
pub struct Renderer {
    gpu: Gpu,
    shaders: Shaders,
    assets: Assets,
    uniforms: Buffer,
    surface: SurfacePass,
    gbuffer: GBufferPass,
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
            shaders: Shaders::new(&gpu),
            assets: Assets::default(),
            uniforms: Buffer::new(&gpu)?,
            surface: SurfacePass::new(&gpu)?,
            gbuffer: GBufferPass::default(),
            occlusion: OcclusionPass::new(&gpu)?,
            blur: BlurPass::default(),
            shade: ShadePass::default(),
            gpu,
        })
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws a frame without waiting for it. `settings.compare` and `settings.resolution` are the caller's to apply.
    pub(crate) fn draw(&mut self, scene: &Scene, settings: &Settings, shot: &Shot) -> Result<Frame<'_>> {
        settings.validate()?;
        let gpu = &self.gpu;
        Target::check_size(gpu, shot.size)?;
        let mut clock = Stopwatch::new(gpu, shot.timed);
        let surface = &Surface::new(scene, settings, shot.time);
        let viewpoint = &Viewpoint::new(surface, settings, shot.time, shot.size);
        let origin = viewpoint.origin_within(surface.bounds());
        let patches = clock.cpu("patches", || {
            let patches = Patches::choose(surface, settings, viewpoint)?;
            self.surface.patches.write(gpu, &patches.list, origin).map(|()| patches)
        })?;
        let uniforms = FrameUniforms::new(scene, surface, settings, shot.time, &Stance { viewpoint, detail: &patches.detail, origin });

        let assets = self.assets.of(gpu, scene, &Projection::new(scene, settings))?;
        let textures = assets.iter().flat_map(|named| named.iter().map(|(name, texture)| (*name, texture))).collect();
        let inputs = Inputs { blocks: vec![(FrameUniforms::NAME, &self.uniforms)], textures };
        self.shaders.use_files(settings.shaders.clone().map_or(SourceFiles::Embedded(shaders::EMBEDDED), SourceFiles::Folder));
        let job = &mut Job { gpu, shaders: &mut self.shaders, scene, surface, settings, shot, inputs };

        let samples = if shot.is_raw(settings) { 1 } else { settings.samples.unwrap_or(8) };
        let needs_occlusion = settings.ao != Ao::Off && matches!(settings.view, View::Lit | View::Ao);
        let (output, cull) = (Output::for_picture(job), settings.cull && viewpoint.hides_back_faces(surface));
        let triangles = PrimitiveCount::new(gpu)?;
        for sample in 0..samples {
            self.uniforms.write(&uniforms.for_sample(sample, samples).bytes());
            let draw = |draw: &Draw| triangles.count(|| gpu.draw(draw));
            let rasterised = clock.gpu("surface", || self.surface.run(job, output, shot.size, cull, draw))?;
            let gbuffer = &clock.gpu("gbuffer", || self.gbuffer.run(job, rasterised))?;
            let mut occlusion = None;
            if needs_occlusion {
                let noisy = clock.gpu("occlusion", || self.occlusion.run(job, gbuffer))?;
                occlusion = Some(clock.gpu("blur", || self.blur.run(job, gbuffer, noisy))?);
            }
            clock.gpu("shade", || self.shade.run(job, gbuffer, occlusion, sample + 1 == samples))?;
        }
        gpu.check()?;
        Ok(Frame { picture: self.shade.picture(), stats: Stats { triangles, patches: patches.list.len(), passes: clock } })
    }
}
