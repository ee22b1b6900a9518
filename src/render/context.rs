//! What the passes of one frame share, and how a screen-space pass is run as a compute shader or a fragment shader.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;

use super::assets::{Assets, NamedTextures};
use super::compute::SharedRasteriser;
use super::dense::DenseMeshes;
use super::layers::{self, ShaderLayers};
use super::shaders::{ProgramKey, Shaders};
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use crate::gpu::{
    Buffer, Draw, Format, Geometry, Gpu, Inputs, Program, Stage, Target, Texture, UniformBlock,
};
use crate::resolve::FrameDescription;
use crate::settings::Passes;
use crate::{Error, Result};

pub(crate) fn uses_compute(gpu: &Gpu, passes: Passes) -> Result<bool> {
    let device = gpu.device();
    match passes {
        Passes::Auto => Ok(device.prefers_compute()),
        Passes::Fragment => Ok(false),
        Passes::Compute if device.has_compute() => Ok(true),
        Passes::Compute => Err(Error::Graphics(format!(
            "compute shaders need OpenGL 4.3 and this driver has {}; use --passes fragment",
            device.version
        ))),
    }
}

/// What all passes use, kept from frame to frame.
pub(super) struct RenderContext {
    pub gpu: Gpu,
    pub shaders: Shaders,
    assets: Assets,
    dense_meshes: DenseMeshes,
    compute: SharedRasteriser,
    uniforms: Buffer,
    layer_uniforms: Buffer,
}

/// The state of one frame while it is being drawn.
pub(super) struct FrameContext<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a mut Shaders,
    pub dense_meshes: &'a mut DenseMeshes,
    pub compute: &'a mut SharedRasteriser,
    pub frame: &'a FrameDescription,
    uniforms: &'a Buffer,
    layer_uniforms: &'a Buffer,
    /// The origin that the layers' uniforms were last written for. They depend on nothing else that changes in a frame.
    layers_origin: Cell<Option<Vec3>>,
    assets: Vec<Rc<NamedTextures>>,
}

impl RenderContext {
    pub fn new(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            shaders: Shaders::new(&gpu),
            assets: Assets::default(),
            dense_meshes: DenseMeshes::default(),
            compute: SharedRasteriser::new(),
            uniforms: Buffer::new(&gpu)?,
            layer_uniforms: Buffer::new(&gpu)?,
            gpu,
        })
    }

    /// Checks the frame's size, and uploads what is new in it.
    pub fn begin<'a>(&'a mut self, frame: &'a FrameDescription) -> Result<FrameContext<'a>> {
        Target::check_size(&self.gpu, frame.camera.viewpoint.size)?;
        Ok(FrameContext {
            assets: self.assets.of(&self.gpu, frame)?,
            gpu: &self.gpu,
            shaders: &mut self.shaders,
            dense_meshes: &mut self.dense_meshes,
            compute: &mut self.compute,
            frame,
            uniforms: &self.uniforms,
            layer_uniforms: &self.layer_uniforms,
            layers_origin: Cell::new(None),
        })
    }
}

/// What a screen-space pass may read beside the scene's assets.
#[derive(Clone)]
pub(super) struct ScreenInputs<'a> {
    /// Tells the surface's pixels from the background's.
    pub depth: &'a Texture,
    /// Each texture, with its name in GLSL.
    pub textures: Vec<(&'static str, &'a Texture)>,
}

impl<'a> ScreenInputs<'a> {
    /// These inputs and one more, which takes the place of any that has its name.
    pub fn with(&self, name: &'static str, texture: &'a Texture) -> Self {
        Self { depth: self.depth, textures: [&[(name, texture)], self.textures.as_slice()].concat() }
    }
}

/// A screen-space pass: a GLSL file that defines `run`, and the images that it writes.
pub(super) struct ScreenPass {
    pub file: String,
    pub variant: Variant,
    pub outputs: Vec<(&'static str, Format)>,
    /// Whether only the surface's pixels matter, and zero in the first output will do for the others.
    pub skips_background: bool,
}

impl ScreenPass {
    /// The pass's programs, each with whether it runs on the surface's pixels. A software driver runs both sides of a
    /// branch, so fragment shaders draw the surface and the background separately.
    pub fn programs(self, compute: bool) -> Vec<(ProgramKey, bool)> {
        let file = &*self.file;
        let variant = self.variant.writing(&self.outputs, compute);
        if compute {
            return vec![(
                ProgramKey::new(&[(Stage::Compute, file)], variant.value("PIXELS", "PIXELS_ALL")),
                true,
            )];
        }
        let stages = [(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, file)];
        let parts = &[("PIXELS_BACKGROUND", false), ("PIXELS_COVERED", true)][self.skips_background.into()..];
        let program =
            |&(pixels, covered)| (ProgramKey::new(&stages, variant.clone().value("PIXELS", pixels)), covered);
        parts.iter().map(program).collect()
    }
}

impl FrameContext<'_> {
    /// Returns a program, and waits for the compiler if need be. `programs::of` must list the key, so that the window
    /// can compile it beforehand and never waits here.
    pub fn program(&mut self, key: ProgramKey) -> Result<Rc<Program>> {
        self.shaders.program(self.frame.execution.shader_folder.as_deref(), key)
    }

    pub fn set_uniforms(&self, uniforms: &FrameUniforms) {
        self.uniforms.write(&uniforms.bytes());
        if self.layers_origin.replace(Some(uniforms.origin)) != Some(uniforms.origin) {
            self.layer_uniforms
                .write(&ShaderLayers::of(&self.frame.camera.surface).bytes(uniforms.origin.into()));
        }
    }

    /// A draw's inputs: the uniforms, the scene's textures, and the given textures.
    pub fn inputs<'t>(&'t self, textures: &[(&'static str, &'t Texture)]) -> Inputs<'t> {
        let assets =
            self.assets.iter().flat_map(|named| named.iter().map(|(name, texture)| (*name, texture)));
        Inputs {
            blocks: vec![(FrameUniforms::NAME, self.uniforms), (layers::BLOCK_NAME, self.layer_uniforms)],
            textures: assets.chain(textures.iter().copied()).collect(),
        }
    }

    /// Runs a pass into the target in `slot`, and returns that target.
    pub fn run<'t>(
        &mut self,
        pass: ScreenPass,
        ScreenInputs { depth, textures }: &ScreenInputs,
        slot: &'t mut Option<Target>,
    ) -> Result<&'t Target> {
        let gpu = self.gpu;
        let compute = self.frame.execution.uses_compute;
        let formats: Vec<Format> = pass.outputs.iter().map(|(_, format)| *format).collect();
        let target = Target::reuse(slot, gpu, self.frame.camera.viewpoint.size, &formats)?;
        if pass.skips_background && !compute {
            target.clear_color([0.0; 4]);
        }
        for (key, covered) in pass.programs(compute) {
            let program = &self.program(key)?;
            let inputs = &self.inputs(textures);
            if compute {
                gpu.dispatch(program, inputs, target)?;
            } else {
                let geometry = Geometry::Masked { depth, covered };
                gpu.draw(&Draw { program, inputs, target, geometry, cull_back_faces: false })?;
            }
        }
        Ok(target)
    }
}
