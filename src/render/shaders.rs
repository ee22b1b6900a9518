//! The shader files, and the programs compiled from them so far.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use include_dir::{Dir, include_dir};

use super::occlusion::RANDOM_TILE;
use super::uniforms::{FrameUniforms, LAMP_PARTS};
use super::variant::Variant;
use super::{probe, shadow};
use crate::formula;
use crate::gpu::{Compilation, Gpu, Program, ShaderFiles, ShaderSource, Stage, UniformBlock};
use crate::lighting::{bsdf, reflections};
use crate::lod::{LEVEL_STEPS, MAX_ODD_LEVEL};
use crate::settings::{DECLARATIONS, Kind};
use crate::surface::source::formula::{FIELD_REACH, JUMP_REACH, NOISE_GAIN};
use crate::surface::source::noise;
use crate::surface::technique;
use crate::{Error, Result};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/glsl");

/// Each file's path within `glsl/`, and its text.
pub(crate) fn built_in_shaders() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    BUILT_IN.dirs().flat_map(Dir::files).map(|file| (file.path(), file.contents()))
}

/// What every shader starts with: the constants that it shares with the program.
pub(super) fn constants() -> Variant {
    let mut constants = Variant::default()
        .pair("NOISE_FADE", noise::FADE)
        .value("NOISE_FOLD_GAIN", noise::FOLD_GAIN)
        .value("NOISE_FOLD_MEAN", noise::FOLD_MEAN)
        .value("NOISE_FOLD_ROUNDING", noise::FOLD_ROUNDING)
        .pair("NOISE_HIGHLANDS", noise::HIGHLANDS)
        .value("NOISE_VALLEY_WEIGHT", noise::VALLEY_WEIGHT)
        .value("NOISE_CELL_MEAN", noise::CELL_MEAN)
        .value("NOISE_CELL_GAIN", noise::CELL_GAIN)
        .value("FORMULA_LARGEST", format_args!("{:e}", formula::LARGEST))
        .value("FORMULA_MAX_EXPONENT", format_args!("{:?}", formula::MAX_EXPONENT))
        .value("FORMULA_FIELD_REACH", format_args!("{FIELD_REACH:e}"))
        .value("FORMULA_JUMP_REACH", format_args!("{JUMP_REACH:?}"))
        .value("FORMULA_NOISE_GAIN", NOISE_GAIN)
        .value("SHADOW_BLEND", shadow::BLEND)
        .value("REFLECTION_LAYERS", reflections::LAYERS)
        .value("REFLECTANCE_TABLE_SIDE", bsdf::TABLE_SIDE)
        .value("REFRACTIVE_INDEX", bsdf::REFRACTIVE_INDEX)
        .value("MEAN_REFLECTANCE", bsdf::MEAN_REFLECTANCE)
        .value("LEAST_ROUGHNESS", bsdf::LEAST_ROUGHNESS)
        .value("LEAST_COSINE", bsdf::LEAST_COSINE)
        .value("LAMP_PARTS", LAMP_PARTS)
        .value("MARKS_SIDE", probe::MARKS_SIDE)
        .value("FALLBACK_BLEND", technique::BLEND)
        .value("MAX_ODD_LEVEL", format_args!("{MAX_ODD_LEVEL:?}"))
        .value("LEVEL_STEPS", format_args!("{LEVEL_STEPS:?}"))
        .value("STEP_OCTAVES", format_args!("{}.0", super::STEP_OCTAVES))
        .value("RANDOM_TILE", RANDOM_TILE);
    for declared in DECLARATIONS {
        if let Kind::Choice(choices) = declared.kind {
            for (index, (name, _)) in choices.iter().enumerate() {
                constants = constants
                    .value(&format!("{}_{name}", declared.field).replace('-', "_").to_uppercase(), index);
            }
        }
    }
    constants
}

/// Identifies a program among those compiled from one folder of shaders.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ProgramKey {
    pub stages: Vec<(Stage, String)>,
    pub variant: Variant,
    /// The outputs that transform feedback records.
    pub captured: &'static [&'static str],
}

impl ProgramKey {
    pub fn new(stages: &[(Stage, &str)], variant: Variant) -> Self {
        Self {
            stages: stages.iter().map(|&(stage, file)| (stage, file.to_owned())).collect(),
            variant,
            captured: &[],
        }
    }

    pub fn sources(&self, gpu: &Gpu, folder: Option<&Path>) -> Result<Vec<(Stage, ShaderSource)>> {
        let files =
            folder.map_or(ShaderFiles::Embedded(&BUILT_IN), |folder| ShaderFiles::Folder(folder.into()));
        let variant = &self.variant;
        let preamble = constants().switch("SOFTWARE", gpu.device().is_software).defines;
        // A folder from another version lacks some of these files. Saying so is clearer than the compiler's errors.
        variant.slots.iter().try_for_each(|filler| files.read(&filler.file).map(drop))?;
        let source = |(stage, file): &(Stage, String)| {
            let version = if *stage == Stage::Compute { "#version 430 core" } else { "#version 410 core" };
            // The screen's one triangle must not declare its pass's outputs.
            let defines = if file == "post/screen.vert" { "" } else { &variant.defines };
            let source = ShaderSource::default().generated(version).generated(&preamble).generated(defines);
            let source = if variant.has_no_frame { source } else { source.generated(&FrameUniforms::glsl()) };
            Ok((*stage, source.include(&files, file, &variant.slots)?))
        };
        self.stages.iter().map(source).collect()
    }
}

/// The most programs that are kept. That is enough for the largest comparison, and for what the window prepares beside
/// a small one. Past it, the least recently used program is dropped.
pub(crate) const MAX_PROGRAMS: usize = 192;

/// NVIDIA's driver parses a program as it is started and generates its code as it is finished, both on the caller's
/// thread and under a lock that all contexts share. So in each frame, the window starts and finishes no more programs
/// once it has spent this long on them.
const SLICE: Duration = Duration::from_millis(12);

#[derive(Default)]
struct CachedProgram {
    /// The last version that compiled.
    program: Option<Rc<Program>>,
    compilation: Option<Result<Compilation>>,
    /// The generation of the files that were last compiled.
    generation: Option<u64>,
    last_use: u64,
}

impl CachedProgram {
    fn is_compiling(&self) -> bool {
        matches!(&self.compilation, Some(Ok(compilation)) if !compilation.is_done())
    }

    /// Waits for the compiler. An error is kept for whoever needs the program.
    fn finish(&mut self) {
        match self.compilation.take().map(|compilation| compilation?.finish()) {
            Some(Ok(program)) => self.program = Some(Rc::new(program)),
            Some(Err(error)) => self.compilation = Some(Err(error)),
            None => {}
        }
    }
}

/// Compiles each variant when it is first asked for.
pub(super) struct Shaders {
    gpu: Gpu,
    programs: HashMap<(Option<PathBuf>, ProgramKey), CachedProgram>,
    uses: u64,
    /// Grows whenever the files may have changed.
    pub generation: u64,
    pub compilations: usize,
    /// How much of the current time slice has been spent, if programs are prepared in slices.
    pub spent: Option<Duration>,
    /// The error in a changed file, for which an earlier version of a program is still in use.
    pub fault: Option<Error>,
    /// Imitates a driver that is slow to compile.
    #[cfg(test)]
    pub is_held_up: bool,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            programs: HashMap::default(),
            uses: 0,
            generation: 0,
            compilations: 0,
            spent: None,
            fault: None,
            #[cfg(test)]
            is_held_up: false,
        }
    }

    /// Marks every program to be compiled again at its next use. If that fails, the old version is kept.
    pub fn reload(&mut self) {
        self.generation += 1;
    }

    /// Starts the compiler if need be, and returns whether it is done. Without a folder, the built-in files are used.
    pub fn prepare(&mut self, folder: Option<&Path>, key: ProgramKey) -> bool {
        #[cfg(test)]
        if self.is_held_up {
            return self.entry(folder, key).0.compilation.is_none();
        }
        let Some(spent) = self.spent else { return !self.entry(folder, key).0.is_compiling() };
        let start = Instant::now();
        let generation = Some(self.generation);
        let is_finished = |entry: &CachedProgram| {
            entry.generation == generation && !matches!(entry.compilation, Some(Ok(_)))
        };
        if self.programs.get(&(folder.map(Path::to_owned), key.clone())).is_some_and(is_finished) {
            return is_finished(self.entry(folder, key).0);
        } else if self.is_slice_spent() {
            return false;
        }
        let has_stage = |wanted| key.stages.iter().any(|(stage, _)| *stage == wanted);
        let rasterises = has_stage(Stage::Vertex);
        let has_patches = has_stage(Stage::Evaluation);
        let entry = self.entry(folder, key).0;
        if !entry.is_compiling() && spent + start.elapsed() < SLICE {
            entry.finish();
            if let Some(program) = entry.program.as_ref().filter(|_| rasterises) {
                // An error is ignored here, since a real draw would meet the same one and report it.
                let _ = program.warm_up(has_patches);
            }
        }
        let is_ready = is_finished(entry);
        self.spent = Some(spent + start.elapsed());
        is_ready
    }

    pub fn is_slice_spent(&self) -> bool {
        self.spent.is_some_and(|spent| spent >= SLICE)
    }

    /// Returns a program, and waits for the compiler if need be.
    pub fn program(&mut self, folder: Option<&Path>, key: ProgramKey) -> Result<Rc<Program>> {
        let (entry, fault) = self.entry(folder, key);
        entry.finish();
        match entry.compilation.take().and_then(Result::err) {
            Some(error) if entry.program.is_some() => *fault = Some(error),
            Some(error) => {
                entry.generation = None;
                return Err(error);
            }
            None => {}
        }
        Ok(entry.program.clone().expect("an entry without one is compiled again"))
    }

    #[cfg(all(test, feature = "window"))]
    pub fn drop_programs(&mut self) {
        self.programs.clear();
    }

    /// Finds a program in the cache, and starts to compile it if it is new or stale. It also lends out `fault`.
    fn entry(&mut self, folder: Option<&Path>, key: ProgramKey) -> (&mut CachedProgram, &mut Option<Error>) {
        if self.programs.len() >= MAX_PROGRAMS {
            let oldest = self.programs.values().map(|entry| entry.last_use).min();
            self.programs.retain(|_, entry| Some(entry.last_use) != oldest);
        }
        let key = (folder.map(Path::to_owned), key);
        let is_current =
            self.programs.get(&key).is_some_and(|entry| entry.generation == Some(self.generation));
        let start = || Compilation::start(&self.gpu, key.1.sources(&self.gpu, folder)?, key.1.captured);
        let started = (!is_current).then(start);
        let entry = self.programs.entry(key).or_default();
        if started.is_some() {
            entry.compilation = started;
            entry.generation = Some(self.generation);
            self.compilations += 1;
        }
        self.uses += 1;
        entry.last_use = self.uses;
        (entry, &mut self.fault)
    }
}
