//! Runs command lines in this process. `tests/program/` runs the built program instead.

mod cases;
mod every_setting;
mod help;

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Arguments, Workbench, execute, program};
use crate::monitor::Monitor;
use crate::output::benchmark::Timings;
use crate::resolve::Shot;
use crate::testing::Files;
use crate::{Renderer, Result, Scene, Settings};

/// Runs one command line after another on a single GL context, in a folder of its own.
struct Runner {
    files: Files,
    /// Building the parser takes longer than a tiny picture, so it is kept too.
    parser: clap::Command,
    workbench: Workbench,
}

/// What a command line gave.
struct Outcome {
    /// The JSON report, followed by the bytes of every file that was written.
    output: Result<Vec<u8>>,
    warnings: Vec<String>,
}

impl Runner {
    fn new() -> Self {
        let mut workbench = Workbench::new();
        workbench.stopwatch = hash_one_frame;
        Self { files: Files::new(), parser: program(), workbench }
    }

    /// Parses a line in which `@NAME` stands for a file in the runner's folder.
    fn parse(&mut self, line: &str) -> clap::ArgMatches {
        let word = |word: &str| word.strip_prefix('@').map_or(word.into(), |name| self.files.path(name));
        let words = std::iter::once("relievo").chain(line.split_whitespace()).map(word);
        self.parser.try_get_matches_from_mut(words).unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    /// Runs a line, whose output must be under `@out/`.
    fn run(&mut self, line: &str) -> Outcome {
        let folder = self.files.path("out");
        std::fs::create_dir(&folder).unwrap();
        let matches = self.parse(line);
        let arguments = Arguments::new(&matches, Monitor::default());
        let output = execute(&matches, &arguments, &mut self.workbench).map(|report| {
            let mut paths: Vec<_> =
                std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
            paths.sort();
            let written = paths.iter().flat_map(|path| std::fs::read(path).unwrap());
            report.json.to_string().bytes().chain(written).collect()
        });
        std::fs::remove_dir_all(&folder).unwrap();
        Outcome { output, warnings: warnings_of(&arguments) }
    }

    /// The warnings that a line gives while it loads its files, before anything is drawn.
    fn early_warnings(&mut self, line: &str) -> Vec<String> {
        let matches = self.parse(line);
        let arguments = Arguments::new(&matches, Monitor::default());
        arguments.load().unwrap_or_else(|error| panic!("{line}: {error}"));
        warnings_of(&arguments)
    }
}

fn warnings_of(arguments: &Arguments) -> Vec<String> {
    arguments.monitor.take_warnings().iter().map(ToString::to_string).collect()
}

/// Stands in for the benchmark, whose times differ from run to run. It draws the frame that the benchmark draws halfway
/// through, and reports a hash of the pixels as the time. So the "time" changes exactly when the timed picture does.
fn hash_one_frame(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    _: u32,
    _: bool,
) -> Result<Timings> {
    let frame = renderer.draw(scene, settings, &Shot::new(settings.seconds / 2.0, settings.resolution))?;
    let pixels: Vec<[u8; 4]> = frame.picture.read(0)?;
    let mut hasher = DefaultHasher::new();
    pixels.hash(&mut hasher);
    let frame_ms = f64::from(hasher.finish() as u32);
    Ok(Timings { frame_ms, triangles: frame.stats.counts.triangles(), ..Timings::default() })
}

/// The warnings that are about a flag, which are those that name it before any other flag.
fn about<'a>(flag: &str, warnings: &'a [String]) -> Vec<&'a String> {
    let is_about = |warning: &&String| {
        let mut words = warning.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        words.find(|word| word.starts_with("--")) == Some(flag)
    };
    warnings.iter().filter(is_about).collect()
}

#[test]
fn an_export_at_a_fixed_level_warns_once_of_each_flag_for_the_camera() {
    let flags = "--eye 1,2,3 --fov 50 --cull off --edge-pixels 4 --projection orthographic --spin 20";
    let warnings = Runner::new().run(&format!("export --level 2 {flags} -o @out/a.stl")).warnings;
    assert_eq!(warnings.len(), 6, "{warnings:?}");
    for flag in flags.split(' ').step_by(2) {
        assert_eq!(about(flag, &warnings).len(), 1, "{flag}: {warnings:?}");
    }
}

#[test]
fn measure_refuses_other_outputs_with_advice_that_works() {
    let mut runner = Runner::new();
    let measure = "measure --level 1 --rays 1 --resolution 32x24";
    for refused in ["txt", "mp4"] {
        let error = runner.run(&format!("{measure} -o @out/x.{refused}")).output.unwrap_err().to_string();
        let (_, advice) = error.split_once(';').unwrap();
        let words = advice.split_whitespace().map(|word| word.trim_end_matches(['.', ',']));
        let extensions: Vec<&str> = words.filter(|word| word.starts_with('.')).collect();
        assert!(!extensions.is_empty(), "{error}");
        for extension in extensions {
            runner.run(&format!("{measure} -o @out/x{extension}")).output.unwrap();
        }
    }
}

#[test]
fn a_sculpt_is_baked_and_graded_and_each_flag_that_it_makes_idle_is_named() {
    let mut runner = Runner::new();
    runner
        .run("export --shape plane --formula sin(3*x) --amount 0.1 --level 16 -o @sculpt.ply")
        .output
        .unwrap();
    for (line, idle, key) in [
        ("bake --sculpt @sculpt.ply --base-triangles 20 --map-size 32 --fov 9 -o @baked", "--fov", "new_uvs"),
        (
            "bake --shape plane --sculpt @sculpt.ply --map-size 32 --amount 2 -o @out",
            "--amount",
            "sculpt_p99",
        ),
        (
            "measure @baked/scene.toml --sculpt @sculpt.ply --resolution 64x48 --ao gtao -o @out/a.png",
            "--ao",
            "best_amount",
        ),
    ] {
        let Outcome { output, warnings } = runner.run(line);
        assert!(String::from_utf8_lossy(&output.unwrap()).contains(key), "{line}");
        assert_eq!(about(idle, &warnings).len(), 1, "{line}: {warnings:?}");
    }
    for (line, advice) in [
        ("bake @sculpt.ply -o @out", "--base-triangles"),
        ("bake @sculpt.ply @baked/base.obj -o @out", "with --sculpt"),
        ("bake -o @out/a.glb", "writes a folder"),
    ] {
        assert!(runner.run(line).output.unwrap_err().to_string().contains(advice), "{line}");
    }
}

#[test]
fn a_flag_gets_one_warning_however_many_faults_it_has() {
    let mut runner = Runner::new();
    runner.files.heights("map.png", 4, |u, _| u);
    runner.files.vectors("vectors.exr", 4, |_, _| glam::DVec3::Y);
    for (line, flag, words) in [
        ("--shape cube --keep-at 9,9,9,8,8,8", "--keep-at", "from the nearest face"),
        ("--shape cube --keep-at 9,9,9 --displace none", "--keep-at", "it needs a height map"),
        ("--steps 4 --compare steps=8,32", "--steps", "--compare gives its values"),
        ("--compare steps=8,32", "--steps", "it needs --technique occlusion"),
        ("@map.png --vector-map @vectors.exr", "--height", "it needs --vector-map none"),
    ] {
        let warnings = runner.early_warnings(&format!("render -o @a.png {line}"));
        assert!(matches!(about(flag, &warnings)[..], [only] if only.contains(words)), "{line}: {warnings:?}");
    }
}
