//! Tests the program as a user runs it. All modules are in one test binary, since linking is slow.

#[cfg(target_os = "linux")]
mod amd;
#[cfg(unix)]
mod browser;
mod commands;
mod comparisons;
mod defaults;
mod differences;
mod export_formats;
mod exports;
mod failures;
mod idle_flags;
mod inputs;
#[cfg(target_os = "linux")]
mod interruptions;
mod layers;
mod lettering;
mod measurements;
mod models;
mod overwrites;
#[cfg(unix)]
mod page;
mod saving;
mod scenes;
mod timelines;
mod transparency;
mod trust;
mod validator;
mod videos;
#[cfg(target_os = "linux")]
mod window;

use std::path::PathBuf;
use std::process::{Command, Output};

use image::RgbImage;
use serde_json::Value;

/// Flags that keep a frame cheap. A test's own flags come later, and win.
const QUICK: &str = "--resolution 96x64 --samples 1 --level 8";

/// An empty folder in which the program runs.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The sorted names in a subfolder, including hidden ones.
    fn names(&self, subfolder: &str) -> Vec<String> {
        let entries = self.path(subfolder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// The program with no arguments and no display.
    fn program(&self) -> Command {
        let mut program = Command::new(env!("CARGO_BIN_EXE_relievo"));
        program.current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        program
    }

    /// Builds a command from a line that is split at spaces. The flags of [`QUICK`] that the command uses are inserted
    /// after its first word.
    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut program = self.program();
        let name = words.next();
        // A command warns of the flags that it does not use.
        let quick = match name {
            Some("export") if line.contains("--lod ") => "--resolution 96x64 --level 8",
            Some("export") => "--level 8",
            Some("bake" | "inspect" | "shaders") => "",
            _ => QUICK,
        };
        program.args(name).args(quick.split_whitespace()).args(words);
        program
    }

    /// Runs a command line that must succeed, and returns its standard output.
    fn run(&self, line: &str) -> String {
        String::from_utf8(succeed(&mut self.command(line)).stdout).unwrap()
    }

    /// What a command that succeeds says on standard error.
    fn warnings(&self, line: &str) -> String {
        String::from_utf8(succeed(&mut self.command(line)).stderr).unwrap()
    }

    /// What a command that must fail says on standard error.
    #[track_caller]
    fn refusal(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(!output.status.success(), "{line} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Writes a file, and the folders that it lies in.
    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a square picture, in the format that its extension names.
    fn paint(&self, name: &str, side: u32, color: impl Fn(u32, u32) -> [u8; 3]) {
        self.write(name, "");
        RgbImage::from_fn(side, side, |x, y| color(x, y).into()).save(self.path(name)).unwrap();
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    fn render(&self, flags: &str) -> RgbImage {
        self.run(&format!("render -o still.png {flags}"));
        self.picture("still.png")
    }

    /// What ffmpeg says of a video.
    fn describe(&self, name: &str) -> String {
        let described = Command::new("ffmpeg").args(["-hide_banner", "-i"]).arg(self.path(name)).output();
        String::from_utf8_lossy(&described.unwrap().stderr).into_owned()
    }

    /// Every frame of a video, as ffmpeg decodes it.
    fn frames(&self, name: &str) -> Vec<RgbImage> {
        let decoded = Self::new();
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-i"]).arg(self.path(name)).current_dir(&decoded.0);
        succeed(ffmpeg.args(
            "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 %05d.bmp".split(' '),
        ));
        decoded.names(".").iter().map(|name| decoded.picture(name)).collect()
    }
}

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The mean difference of two pictures, in 8-bit levels.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// An EXR's pixels, as rows from the top.
fn linear_rows(path: PathBuf) -> Vec<Vec<[f32; 4]>> {
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| vec![vec![[0.0; 4]; size.width()]; size.height()],
        |rows, at, pixel: (f32, f32, f32, f32)| rows[at.y()][at.x()] = pixel.into(),
    );
    image.unwrap().layer_data.channel_data.pixels
}

fn part(picture: &RgbImage, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> RgbImage {
    image::imageops::crop_imm(picture, x, y, width, height).to_image()
}
