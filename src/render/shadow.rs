//! The displaced surface as the light sees it, drawn again only when that changes.

use super::pass::Job;
use super::surface::{Output, SurfacePass};
use super::uniforms::FrameUniforms;
use crate::gpu::{Gpu, Texture};
use crate::scene::camera::Viewpoint;
use crate::scene::light::Light;
use crate::settings::{Lod, Shading, View};
use crate::{Result, Scene, Settings};

/// The map's side, next to the picture's shorter side.
const SHARPNESS: f64 = 1.75;

/// The map's texels are smaller than pixels, so its triangles may span more of them.
const COARSENING: f64 = 1.4;

/// All that decides a shadow map.
#[derive(PartialEq)]
struct Cause {
    /// Without the camera.
    settings: Settings,
    light: Viewpoint,
    detail: Viewpoint,
    drifted: f64,
}

pub(super) struct ShadowPass {
    surface: SurfacePass,
    drawn: Option<(Scene, Cause)>,
}

impl ShadowPass {
    pub fn forget(&mut self) {
        self.drawn = None;
    }

    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { surface: SurfacePass::new(gpu)?, drawn: None })
    }

    pub fn is_needed(job: &Job) -> bool {
        let settings = job.settings;
        let has_light = job.scene.shading(settings) != Shading::Ambient && settings.light_strength > 0.0;
        settings.shadows && has_light && settings.view == View::Lit
    }

    /// Returns the map, and tells the camera's uniforms where it lies.
    pub fn run(
        &mut self,
        job: &mut Job,
        camera: &Viewpoint,
        uniforms: &mut FrameUniforms,
    ) -> Result<&Texture> {
        let light = Light::new(job.scene, job.settings, job.shot.time);
        let toward_light = (light.object_from_environment * light.direction / job.surface.scale).normalize();
        let side = (SHARPNESS * f64::from(camera.size[0].min(camera.size[1]))).clamp(512.0, 4096.0) as u32;
        let light = Viewpoint::from_light(job.surface.bounds(), toward_light, side);
        uniforms.set_shadow(&light);

        let settings = Settings {
            edge_pixels: job.settings.edge_pixels * COARSENING,
            cull: false,
            eye: None,
            target: None,
            // `auto` casts the shadows of the whole relief, whatever the camera makes of it.
            lod_distance: None,
            ..job.settings.clone()
        };
        // Coarse facets must cast the shadows of those same facets.
        let detail = if settings.lod == Lod::Distance { *camera } else { light };
        let cause = Cause { drifted: settings.drift * job.shot.time, settings, light, detail };
        if !self
            .drawn
            .as_ref()
            .is_some_and(|(scene, drawn)| scene.has_surface_of(job.scene) && *drawn == cause)
        {
            self.drawn = None;
            self.surface.prepare(job, Output::Depth, cause.light.size)?;
            job.set_uniforms(&self.surface.set_patches(job, &cause.settings, &cause.detail, &cause.light)?);
            let gpu = job.gpu;
            self.surface.run(job, Output::Depth, &cause.light, |draw| gpu.draw(draw))?;
            self.drawn = Some((job.scene.clone(), cause));
        }
        Ok(self.surface.depth().expect("the map has been drawn"))
    }
}
