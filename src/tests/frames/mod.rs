//! Frames against known answers. These need an OpenGL context, and fail without one.

mod clusters;
mod compute;
mod detail;
mod formulas;
mod framing;
mod geometry;
mod height;
mod lamps;
mod layers;
mod light;
mod map_colors;
mod maps;
mod materials;
mod meshes;
mod motion;
mod occlusion;
mod parts;
mod paths;
mod planet;
mod probe;
mod programs;
mod rays;
mod reference;
mod samplers;
mod sculpts;
mod shadow_cache;
mod shadows;
mod staging;
mod techniques;
mod torus;
mod variants;
mod vectors;
mod views;

use glam::{DVec3, Vec3, Vec4};

use crate::asset::raster::Raster;
use crate::lighting::environment::{Environment, direction_at};
use crate::lod::{Patch, Patches};
use crate::resolve::{self, FrameDescription, Shot};
use crate::settings::View;
use crate::surface::Surface;
use crate::{Renderer, Scene, Settings};

/// A renderer, and the scene that it drew last.
struct Lab {
    renderer: Renderer,
    scene: Scene,
}

/// What one covered pixel shows, in model space.
struct Seen {
    pixel: usize,
    position: DVec3,
    normal: DVec3,
    /// The pixel's width there.
    width: f64,
}

impl Lab {
    fn new() -> Self {
        Self { renderer: Renderer::new().unwrap(), scene: Scene::empty() }
    }

    /// A lab whose sky has this radiance in each direction.
    fn under(radiance: impl Fn(DVec3) -> DVec3 + Sync) -> Self {
        const SIZE: [usize; 2] = [256, 128];
        let mut lab = Self::new();
        let texel = |x, y| radiance(direction_at([x, y], SIZE)).as_vec3().into();
        lab.scene.set_sky(Environment::new(Raster::from_fn(SIZE[0], SIZE[1], texel)));
        lab
    }

    fn has_compute(&self) -> bool {
        self.renderer.gpu().device().has_compute()
    }

    fn load(&mut self, settings: &Settings) {
        self.scene = self.scene.updated(settings).unwrap();
    }

    fn capture(&mut self, settings: &Settings) -> Vec<[Vec3; 3]> {
        self.load(settings);
        self.capture_with_origin(settings).0
    }

    /// The triangles that the GPU generates, and the origin that they are relative to.
    fn capture_with_origin(&mut self, settings: &Settings) -> (Vec<[Vec3; 3]>, Vec3) {
        let frame = self.frame_of(self.surface(settings), &Settings { wireframe: true, ..settings.clone() });
        self.renderer.frames.capture(&frame).unwrap()
    }

    fn frame_of(&self, surface: Surface, settings: &Settings) -> FrameDescription {
        let (shot, driver) =
            (Shot::new(settings.time, settings.resolution), self.renderer.driver(settings).unwrap());
        resolve::frame_of(surface, &self.scene, settings, &shot, driver)
    }

    /// The patches for a view, without drawing them.
    fn patches(&mut self, settings: &Settings) -> Vec<Patch> {
        self.load(settings);
        let view = self.frame_of(self.surface(settings), settings).camera;
        Patches::choose(&view.surface, &view.detail, &view.chooser).unwrap().list
    }

    fn triangles(&mut self, settings: &Settings) -> u64 {
        self.load(settings);
        self.renderer.render(&self.scene, settings).unwrap().triangles()
    }

    fn picture(&mut self, settings: &Settings) -> Vec<[u8; 4]> {
        self.load(settings);
        self.renderer.render(&self.scene, settings).unwrap().pixels().to_vec()
    }

    fn raw(&mut self, settings: &Settings, view: View) -> Vec<Vec4> {
        self.load(settings);
        let picture = self.renderer.render_linear(&self.scene, &Settings { view, ..settings.clone() });
        picture.unwrap().pixels().iter().copied().map(Vec4::from).collect()
    }

    fn surface(&self, settings: &Settings) -> Surface {
        resolve::surface(&self.scene, settings, settings.time)
    }

    fn seen(&mut self, settings: &Settings) -> Vec<Seen> {
        let (positions, normals) = (self.raw(settings, View::Position), self.raw(settings, View::Normal));
        let viewpoint =
            resolve::viewpoint(&self.surface(settings), settings, settings.time, settings.resolution);
        let seen = |pixel: usize| Seen {
            pixel,
            position: viewpoint.eye
                + viewpoint.view_from_model.inverse() * positions[pixel].truncate().as_dvec3(),
            normal: (viewpoint.view_from_model.transpose() * normals[pixel].truncate().as_dvec3())
                .normalize(),
            width: viewpoint.pixel_width().x * f64::from(-positions[pixel].z),
        };
        let covered: Vec<Seen> =
            (0..positions.len()).filter(|&pixel| positions[pixel].w == 1.0).map(seen).collect();
        assert!(!covered.is_empty(), "nothing was drawn");
        covered
    }
}

/// The mean difference of two linear pictures where both are opaque, as a share of the second's mean there.
fn relative_error(picture: &[Vec4], truth: &[Vec4]) -> f32 {
    let pairs = || picture.iter().zip(truth).filter(|(a, b)| a.w == 1.0 && b.w == 1.0);
    assert!(pairs().count() > 100, "too little was drawn");
    let apart: f32 = pairs().map(|(a, b)| (a - b).abs().element_sum()).sum();
    apart / pairs().map(|(_, b)| b.truncate().element_sum()).sum::<f32>()
}

/// How many pixels differ by more than `levels` in some channel.
fn differing(a: &[[u8; 4]], b: &[[u8; 4]], levels: u8) -> usize {
    a.iter().zip(b).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > levels)).count()
}
