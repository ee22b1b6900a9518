//! What the passes of one frame share, and the running of a screen-space pass in either stage.

use std::rc::Rc;

use super::assets::{Assets, Named};
use super::dense::DenseMeshes;
use super::shaders::Shaders;
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use crate::gpu::{Block, Buffer, Draw, Format, Geometry, Gpu, Inputs, Stage, Target, Texture};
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
    uniforms: Buffer,
}

/// One frame in the making.
pub(super) struct FrameContext<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a mut Shaders,
    pub dense_meshes: &'a mut DenseMeshes,
    pub frame: &'a FrameDescription,
    uniforms: &'a Buffer,
    assets: Vec<Rc<Named>>,
}

impl RenderContext {
    pub fn new(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            shaders: Shaders::new(&gpu),
            assets: Assets::default(),
            dense_meshes: DenseMeshes::default(),
            uniforms: Buffer::new(&gpu)?,
            gpu,
        })
    }

    /// Checks the frame's size, and uploads what is new in it.
    pub fn begin<'a>(&'a mut self, frame: &'a FrameDescription) -> Result<FrameContext<'a>> {
        Target::check_size(&self.gpu, frame.camera.viewpoint.size)?;
        self.shaders.use_folder(frame.execution.shader_folder.as_deref());
        Ok(FrameContext {
            assets: self.assets.of(&self.gpu, frame)?,
            gpu: &self.gpu,
            shaders: &mut self.shaders,
            dense_meshes: &mut self.dense_meshes,
            frame,
            uniforms: &self.uniforms,
        })
    }
}

/// What a screen-space pass may read beside the scene's assets.
#[derive(Clone)]
pub(super) struct ScreenInputs<'a> {
    /// Tells the surface's pixels from the background's.
    pub depth: &'a Texture,
    /// By their names in GLSL.
    pub textures: Vec<(&'static str, &'a Texture)>,
}

impl<'a> ScreenInputs<'a> {
    pub fn with(&self, name: &'static str, texture: &'a Texture) -> Self {
        Self { depth: self.depth, textures: [self.textures.as_slice(), &[(name, texture)]].concat() }
    }
}

/// A screen-space pass: a GLSL file that defines `run`, and the images that it writes.
pub(super) struct ScreenPass<'a> {
    pub file: &'a str,
    pub variant: Variant,
    pub inputs: &'a ScreenInputs<'a>,
    pub outputs: &'a [(&'static str, Format)],
    /// Whether only the surface's pixels matter, and zero in the first output will do for the others.
    pub skips_background: bool,
}

impl FrameContext<'_> {
    pub fn set_uniforms(&self, uniforms: &FrameUniforms) {
        self.uniforms.write(&uniforms.bytes());
    }

    /// The uniforms, the scene's textures and these.
    pub fn inputs<'t>(&'t self, textures: &[(&'static str, &'t Texture)]) -> Inputs<'t> {
        let assets =
            self.assets.iter().flat_map(|named| named.iter().map(|(name, texture)| (*name, texture)));
        Inputs {
            blocks: vec![(FrameUniforms::NAME, self.uniforms)],
            textures: assets.chain(textures.iter().copied()).collect(),
        }
    }

    /// Runs a pass into the target in `slot`, and returns that.
    pub fn run<'t>(&mut self, pass: ScreenPass, slot: &'t mut Option<Target>) -> Result<&'t Target> {
        let (gpu, compute) = (self.gpu, self.frame.execution.uses_compute);
        let ScreenInputs { depth, textures } = pass.inputs;
        let formats: Vec<Format> = pass.outputs.iter().map(|(_, format)| *format).collect();
        let target = Target::reuse(slot, gpu, self.frame.camera.viewpoint.size, &formats)?;
        let variant = pass.variant.writing(pass.outputs, compute);
        if compute {
            let program = self.shaders.program(
                &[(Stage::Compute, pass.file)],
                variant.value("PIXELS", "PIXELS_ALL"),
                &[],
            )?;
            gpu.dispatch(&program, &self.inputs(textures), target)?;
            return Ok(target);
        }
        // A software driver runs both sides of a branch, so the surface and the background are drawn apart.
        for (pixels, covered) in [("PIXELS_BACKGROUND", false), ("PIXELS_COVERED", true)] {
            if pass.skips_background && !covered {
                target.clear_color([0.0; 4]);
                continue;
            }
            let stages = [(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, pass.file)];
            let program = &self.shaders.program(&stages, variant.clone().value("PIXELS", pixels), &[])?;
            let (inputs, geometry) = (&self.inputs(textures), Geometry::Masked { depth, covered });
            gpu.draw(&Draw { program, inputs, target, geometry, cull_back_faces: false })?;
        }
        Ok(target)
    }
}
