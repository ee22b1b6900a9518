//! Helpers that the tests of several modules share.

mod formulas;
mod solid;
mod subdivision;

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::Settings;
use crate::settings::{Assignments, Key, declaration};
pub(crate) use formulas::trials;
pub(crate) use solid::Solid;
pub(crate) use subdivision::ControlMesh;

pub(crate) fn corpus() -> PathBuf {
    std::env::var_os("RELIEVO_CORPUS").expect("RELIEVO_CORPUS must name the corpus").into()
}

/// Checks every row of a table in the corpus, and reports all failures together.
pub(crate) fn check_corpus_table(name: &str, check: impl Fn(&str) -> Result<(), String>) {
    let table = std::fs::read_to_string(corpus().join(name)).unwrap();
    let fault = |row| check(row).err().map(|fault| format!("{row}: {fault}"));
    let faults: Vec<String> = table.lines().skip(1).filter_map(fault).collect();
    assert!(table.lines().count() > 1 && faults.is_empty(), "{}", faults.join("\n"));
}

/// Parses a line such as `level=4 ao=off` into settings for a small picture. A value that starts with `corpus/` names a
/// file in the corpus.
pub(crate) fn settings(line: &str) -> Settings {
    let mut settings = Settings { resolution: [160, 120], samples: Some(1), ..Settings::default() };
    for (name, value) in line.split_whitespace().map(|pair| pair.split_once('=').expect("NAME=VALUE")) {
        let file = value.strip_prefix("corpus/").map(|name| corpus().join(name).display().to_string());
        settings.set(name, file.as_deref().unwrap_or(value)).unwrap();
    }
    settings
}

/// The settings that a line such as `relievo --level 4` gives.
pub(crate) fn from_command_line(line: &str) -> Settings {
    let words = shlex::split(line).unwrap();
    let mut settings = Settings::default();
    let mut flags = Assignments::default();
    for (layer, words) in words[1..].split(|word| word == "--layer").enumerate() {
        flags.0.insert(Key::LayerCount, (layer + 1).to_string());
        for [flag, value] in words.as_chunks().0 {
            let (name, value) = match value.split_once('=').filter(|_| flag == "--param") {
                Some((name, value)) => (format!("param.{name}"), value),
                None => (flag[2..].into(), &**value),
            };
            flags.0.insert(declaration(&name).unwrap().key.of_layer(layer), value.into());
        }
    }
    flags.apply(&mut settings).unwrap();
    settings
}

/// A random number generator that gives the same values on every run.
pub(crate) struct Seeded(TestRunner);

impl Seeded {
    pub fn new() -> Self {
        Self(TestRunner::deterministic())
    }

    pub fn pick<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.0).unwrap().current()
    }

    pub fn direction(&mut self) -> DVec3 {
        let (up, turn) = self.pick((-1.0..1.0f64, 0.0..std::f64::consts::TAU));
        (DVec3::X * (1.0 - up * up).sqrt()).rotate_y(turn) + DVec3::Y * up
    }
}

/// Counts the edges that triangles do not traverse equally often in both directions. Positions must match bit for bit.
pub(crate) fn open_edges(triangles: &[[Vec3; 3]]) -> usize {
    let mut balances: HashMap<[[u32; 3]; 2], i32> = HashMap::new();
    for corners in triangles {
        assert!(corners.iter().all(|corner| corner.is_finite()), "{corners:?}");
        // Adding zero makes −0 equal to 0.
        let bits = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (bits[from], bits[to])) {
            *balances.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
        }
    }
    balances.values().filter(|balance| **balance != 0).count()
}

/// The signed volume of a closed mesh, which is negative if it faces inward.
pub(crate) fn volume(triangles: &[[Vec3; 3]]) -> f64 {
    triangles.iter().map(|[a, b, c]| a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0).sum()
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    assert!(count > 0, "there is nothing to average");
    sum / f64::from(count)
}

/// A folder for the files that a test makes. Each method returns the file's path.
pub(crate) struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn text(&self, name: &str, text: &str) -> String {
        self.bytes(name, text.as_bytes())
    }

    pub fn bytes(&self, name: &str, bytes: &[u8]) -> String {
        std::fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// Writes the built-in shaders into a subfolder.
    pub fn shaders(&self, folder: &str) -> String {
        for (name, text) in crate::render::built_in_shaders() {
            let path = self.0.path().join(folder).join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        self.path(folder)
    }

    /// Writes a square 16-bit height map. `height` is called with each texel's centre, in 0..1.
    pub fn heights(&self, name: &str, side: u32, height: impl Fn(f64, f64) -> f64) -> String {
        let centre = |texel: u32| (f64::from(texel) + 0.5) / f64::from(side);
        let texel = |x, y| image::Luma([(height(centre(x), centre(y)) * 65535.0).round() as u16]);
        image::ImageBuffer::from_fn(side, side, texel).save(self.path(name)).unwrap();
        self.path(name)
    }

    /// Writes a square 8-bit picture. `color` is called with each texel's centre, in 0..1.
    pub fn colors(&self, name: &str, side: u32, color: impl Fn(f64, f64) -> DVec3) -> String {
        let centre = |texel: u32| (f64::from(texel) + 0.5) / f64::from(side);
        let texel = |x, y| image::Rgb((color(centre(x), centre(y)) * 255.0).round().as_u8vec3().to_array());
        image::ImageBuffer::from_fn(side, side, texel).save(self.path(name)).unwrap();
        self.path(name)
    }

    /// Writes a square float EXR. `vector` is called with each texel's centre, in 0..1.
    pub fn vectors(&self, name: &str, side: u32, vector: impl Fn(f64, f64) -> DVec3) -> String {
        let centre = |texel: u32| (f64::from(texel) + 0.5) / f64::from(side);
        let texel = |x: usize, y: usize| {
            <(f32, f32, f32)>::from(vector(centre(x as u32), centre(y as u32)).as_vec3())
        };
        let texels: Vec<_> = (0..(side * side) as usize)
            .map(|index| texel(index % side as usize, index / side as usize))
            .collect();
        let side = side as usize;
        exr::prelude::write_rgb_file(self.path(name), side, side, |x, y| texels[y * side + x]).unwrap();
        self.path(name)
    }

    /// Writes an OBJ of a cube from −1 to 1, with flat normals and the whole map on each face. Half of the faces use
    /// the material `a` and half use `b`, which a test can define in `cube.mtl`.
    pub fn cube(&self) -> String {
        let mut text = String::from("mtllib cube.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n");
        for (axis, side, material) in (0..3).flat_map(|axis| [(axis, 1, 'a'), (axis, -1, 'b')]) {
            let mut line = |kind: &str, mut point: [i32; 3]| {
                point.rotate_right(axis);
                text += &format!("{kind} {} {} {}\n", point[0], point[1], point[2]);
            };
            line("vn", [side, 0, 0]);
            [(-1, -1), (1, -1), (1, 1), (-1, 1)]
                .into_iter()
                .for_each(|(u, v)| line("v", [side, u * side, v]));
            text += &format!("usemtl {material}\nf -4/1/-1 -3/2/-1 -2/3/-1 -1/4/-1\n");
        }
        self.text("cube.obj", &text)
    }
}
