//! What the passes of one frame share, and the running of a screen-space pass in either stage.

use super::Shot;
use super::shaders::{Defines, Shaders};
use crate::gpu::{Draw, Format, Geometry, Gpu, Inputs, Stage, Target, Texture};
use crate::scene::base::Form;
use crate::scene::mapped::{MappedHeight, Projection};
use crate::scene::surface::Surface;
use crate::settings::Passes;
use crate::{Error, Result, Scene, Settings};

pub(super) struct Job<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a mut Shaders,
    pub scene: &'a Scene,
    pub surface: &'a Surface<'a>,
    pub settings: &'a Settings,
    pub shot: &'a Shot,
    /// The uniforms and the scene's textures.
    pub inputs: Inputs<'a>,
}

/// A screen-space pass: a GLSL file that defines `run`, and the images that it writes.
pub(super) struct ScreenPass<'a> {
    pub file: &'a str,
    pub defines: Defines,
    pub textures: &'a [(&'static str, &'a Texture)],
    pub outputs: &'a [(&'static str, Format)],
}

impl Job<'_> {
    /// Runs a pass into the target in `slot`, and returns that.
    pub fn run<'t>(&mut self, pass: ScreenPass, slot: &'t mut Option<Target>) -> Result<&'t Target> {
        let (gpu, compute) = (self.gpu, self.uses_compute()?);
        let formats: Vec<Format> = pass.outputs.iter().map(|(_, format)| *format).collect();
        let target = Target::reuse(slot, gpu, self.shot.size, &formats)?;
        let defines = pass.defines.switch("COMPUTE", compute).code(&Gpu::output_declarations(pass.outputs, compute));
        let inputs = &self.inputs.with(pass.textures.iter().copied());
        if compute {
            gpu.dispatch(&*self.shaders.program(&[(Stage::Compute, pass.file)], defines, &[])?, inputs, target);
        } else {
            let stages = [(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, pass.file)];
            let program = &self.shaders.program(&stages, defines, &[])?;
            gpu.draw(&Draw { program, inputs, target, geometry: Geometry::Screen, cull_back_faces: false });
        }
        Ok(target)
    }

    fn uses_compute(&self) -> Result<bool> {
        let device = self.gpu.device();
        match self.settings.passes {
            // Software drivers run compute shaders at half the speed.
            Passes::Auto => Ok(device.has_compute() && !device.is_software),
            Passes::Fragment => Ok(false),
            Passes::Compute if device.has_compute() => Ok(true),
            Passes::Compute => Err(Error::Graphics(format!(
                "compute shaders need OpenGL 4.3 and this driver has {}; use --passes fragment",
                device.version
            ))),
        }
    }

    /// The variant of `glsl/displace/height.glsl` for this surface.
    pub fn height_defines(&self) -> Defines {
        let surface = self.surface;
        Defines::default()
            .switch("SPHERE", surface.base.form == Form::Sphere)
            .switch("HAS_NOISE", surface.noise.is_some())
            .switch("HAS_MAP", surface.map.is_some())
            .switch("HAS_SEAMS", surface.map.as_ref().is_some_and(MappedHeight::has_seams))
            .choice("MAPPING", Projection::new(self.scene, self.settings).mapping)
    }
}
