//! Files that the tests write, and the scenes that come of them.

mod bare;
mod cache;
mod corpus;
mod maps;
mod sets;

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;
use image::{ImageBuffer, Luma, Rgb, RgbImage};

use crate::monitor::Monitor;
use crate::settings::{Assignments, Displace, Shape, declaration};
use crate::surface::BaseSurface;
use crate::{Result, Scene, Settings};

/// The amount, in widths of the map, at which [`MapFiles::normals`] show [`MapFiles::heights`].
const RELIEF: f64 = 0.05;

struct MapFiles(tempfile::TempDir);

impl MapFiles {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn text(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn flat(&self, name: &str, color: [u8; 3]) {
        RgbImage::from_pixel(4, 4, Rgb(color)).save(self.path(name)).unwrap();
    }

    /// Writes a 16-bit height map of waves that tile.
    fn heights(&self, name: &str, [width, height]: [u32; 2]) {
        let texel =
            |x, y| Luma([(waves(x as f64 / width as f64, y as f64 / height as f64) * 65535.0) as u16]);
        ImageBuffer::from_fn(width, height, texel).save(self.path(name)).unwrap();
    }

    /// Writes the waves' normal map. `green` is 1 for OpenGL and −1 for DirectX.
    fn normals(&self, name: &str, [width, height]: [u32; 2], relief: f64, green: f64) {
        let texel = |x, y| {
            let u = x as f64 / width as f64;
            let v = y as f64 / height as f64;
            let step = 1e-6;
            let right = (waves(u + step, v) - waves(u, v)) / step;
            let up = (waves(u, v - step) - waves(u, v)) / step * width as f64 / height as f64;
            let normal = DVec3::new(-relief * right, -relief * up * green, 1.0).normalize();
            Rgb(normal.to_array().map(|part| (part * 127.5 + 128.0) as u8))
        };
        RgbImage::from_fn(width, height, texel).save(self.path(name)).unwrap();
    }

    /// Writes `model.obj`, with one triangle for each material. `materials` has each one's lines in the MTL.
    fn model(&self, materials: &[&str]) {
        let mut obj = "mtllib model.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n".to_owned();
        let mut mtl = String::new();
        for (index, lines) in materials.iter().enumerate() {
            obj +=
                &format!("usemtl m{index}\nv 0 0 {index}\nv 1 0 {index}\nv 0 1 {index}\nf -3/1 -2/2 -1/3\n");
            mtl += &format!("newmtl m{index}\n{lines}\n");
        }
        self.text("model.obj", &obj);
        self.text("model.mtl", &mtl);
    }

    /// Parses each `NAME=VALUE` of a line, in which `@` stands for this folder.
    fn flags(&self, line: &str) -> Assignments {
        let pairs = line.split_whitespace().filter_map(|word| word.split_once('='));
        let folder = format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR);
        Assignments(
            pairs
                .map(|(name, value)| (declaration(name).unwrap().key, value.replace('@', &folder)))
                .collect(),
        )
    }

    /// Opens a line of bare files and settings.
    fn try_open(&self, line: &str) -> Result<(Scene, Settings)> {
        let files: Vec<_> =
            line.split_whitespace().filter(|word| !word.contains('=')).map(|name| self.path(name)).collect();
        let mut settings = Settings::default();
        Ok((
            Scene::empty().open_files(&files, &mut settings, &self.flags(line), &Monitor::default())?,
            settings,
        ))
    }

    #[track_caller]
    fn open(&self, line: &str) -> Scene {
        self.try_open(line).unwrap().0
    }

    #[track_caller]
    fn error(&self, line: &str) -> String {
        self.try_open(line).map(|_| ()).unwrap_err().to_string()
    }

    #[track_caller]
    fn change(&self, scene: &Scene, line: &str) -> Scene {
        let mut settings = (*scene.loaded_for).clone();
        self.flags(line).apply(&mut settings).unwrap();
        scene.updated(&settings).unwrap()
    }
}

fn waves(u: f64, v: f64) -> f64 {
    0.5 + 0.25 * (TAU * 3.0 * u).sin() * (TAU * v).cos() + 0.2 * (TAU * (u + 2.0 * v)).sin()
}

/// A scene's maps with their roles, such as `height=a.png color=b.png`.
fn roles(scene: &Scene) -> String {
    let roles = scene.sources.roles().into_iter();
    let pairs =
        roles.map(|(role, path)| format!("{}={}", role.name(), path.name().file_name().unwrap().display()));
    pairs.collect::<Vec<_>>().join(" ")
}

/// Whether the base, the height map, the materials and the environment are the very same.
fn shared(a: &Scene, b: &Scene) -> [bool; 4] {
    [
        Arc::ptr_eq(&a.base, &b.base),
        Arc::ptr_eq(&a.height_map, &b.height_map),
        Arc::ptr_eq(&a.materials, &b.materials),
        Arc::ptr_eq(&a.environment, &b.environment),
    ]
}

fn plane_aspect(scene: &Scene) -> f32 {
    let corner = scene.base.mesh().vertices[0].position.abs();
    corner.x / corner.z
}
