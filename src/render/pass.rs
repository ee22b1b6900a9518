//! What the passes of one frame share, and the running of a screen-space pass in either stage.

use std::rc::Rc;

use super::Shot;
use super::assets::{Assets, Named};
use super::shaders::{Defines, Shaders};
use super::uniforms::FrameUniforms;
use crate::gpu::{Block, Buffer, Draw, Format, Geometry, Gpu, Inputs, Stage, Target, Texture};
use crate::scene::base::Form;
use crate::scene::mapped::{MappedHeight, Projection};
use crate::scene::surface::Surface;
use crate::settings::{Normals, Passes, View};
use crate::{Error, Result, Scene, Settings};

pub(super) fn uses_compute(gpu: &Gpu, passes: Passes) -> Result<bool> {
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
pub(super) struct Workshop {
    pub gpu: Gpu,
    pub shaders: Shaders,
    assets: Assets,
    uniforms: Buffer,
}

/// One frame in the making.
pub(super) struct Job<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a mut Shaders,
    pub scene: &'a Scene,
    pub surface: Surface<'a>,
    pub settings: &'a Settings,
    pub shot: &'a Shot,
    uniforms: &'a Buffer,
    assets: Vec<Rc<Named>>,
}

impl Workshop {
    pub fn new(gpu: Gpu) -> Result<Self> {
        Ok(Self { shaders: Shaders::new(&gpu), assets: Assets::default(), uniforms: Buffer::new(&gpu)?, gpu })
    }

    /// Checks the request, and uploads what is new in the scene.
    pub fn job<'a>(
        &'a mut self,
        scene: &'a Scene,
        settings: &'a Settings,
        shot: &'a Shot,
    ) -> Result<Job<'a>> {
        settings.validate()?;
        Target::check_size(&self.gpu, shot.size)?;
        self.shaders.use_folder(settings.shaders.as_deref());
        Ok(Job {
            assets: self.assets.of(&self.gpu, scene, settings)?,
            gpu: &self.gpu,
            shaders: &mut self.shaders,
            scene,
            surface: Surface::new(scene, settings, shot.time),
            settings,
            shot,
            uniforms: &self.uniforms,
        })
    }
}

/// A screen-space pass: a GLSL file that defines `run`, and the images that it writes.
pub(super) struct ScreenPass<'a> {
    pub file: &'a str,
    pub defines: Defines,
    pub textures: &'a [(&'static str, &'a Texture)],
    pub outputs: &'a [(&'static str, Format)],
    /// Whether only the surface's pixels matter, and zero in the first output will do for the others.
    pub skips_background: bool,
}

impl Job<'_> {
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
        let (gpu, compute) = (self.gpu, uses_compute(self.gpu, self.settings.passes)?);
        let formats: Vec<Format> = pass.outputs.iter().map(|(_, format)| *format).collect();
        let target = Target::reuse(slot, gpu, self.shot.size, &formats)?;
        let defines = pass.defines.writing(pass.outputs, compute);
        if compute {
            let program = self.shaders.program(
                &[(Stage::Compute, pass.file)],
                defines.value("PIXELS", "PIXELS_ALL"),
                &[],
            )?;
            gpu.dispatch(&program, &self.inputs(pass.textures), target);
            return Ok(target);
        }
        // A software driver runs both sides of a branch, so the surface and the background are drawn apart.
        let depth =
            pass.textures.iter().find(|(name, _)| *name == "depth_buffer").expect("every pass is given it").1;
        for (pixels, covered) in [("PIXELS_BACKGROUND", false), ("PIXELS_COVERED", true)] {
            if pass.skips_background && !covered {
                target.clear_color([0.0; 4]);
                continue;
            }
            let stages = [(Stage::Vertex, "post/screen.vert"), (Stage::Fragment, pass.file)];
            let program = &self.shaders.program(&stages, defines.clone().value("PIXELS", pixels), &[])?;
            let (inputs, geometry) = (&self.inputs(pass.textures), Geometry::Masked { depth, covered });
            gpu.draw(&Draw { program, inputs, target, geometry, cull_back_faces: false });
        }
        Ok(target)
    }

    /// Whether pixels need their triangle's normal or edges.
    pub fn needs_facets(&self) -> bool {
        self.settings.wireframe || self.settings.normals == Normals::Flat
    }

    /// Whether a pixel's linear depth is all that need be rasterised. On a sphere that is not turned
    /// inside out, a point's site lies straight under it.
    pub fn is_radial(&self) -> bool {
        self.surface.base.form == Form::Sphere
            && self.surface.offset_bounds()[0] > -0.9
            && !self.needs_facets()
            && self.settings.view != View::Lod
    }

    /// The variant of `glsl/displace/height.glsl` for this surface.
    pub fn height_defines(&self) -> Defines {
        let surface = &self.surface;
        Defines::default()
            .switch("SPHERE", surface.base.form == Form::Sphere)
            .switch("RADIAL", self.is_radial())
            .switch("PLANE", surface.base.form == Form::Plane)
            .choice("TECHNIQUE", surface.technique)
            .switch("HAS_NOISE", surface.noise.is_some())
            .switch("HAS_MAP", surface.map.is_some())
            .switch("HAS_SEAMS", surface.map.as_ref().is_some_and(MappedHeight::has_seams))
            .choice("MAPPING", Projection::new(self.scene, self.settings).mapping)
    }
}
