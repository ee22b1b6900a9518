//! The shader files, and the programs compiled from them so far.

use std::collections::HashMap;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use include_dir::{Dir, include_dir};

use super::occlusion::RANDOM_TILE;
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use crate::gpu::{Block, Gpu, Program, ShaderFiles, ShaderSource, Stage};
use crate::lighting::reflections;
use crate::refine::patches::{LEVEL_STEPS, MAX_ODD_LEVEL};
use crate::settings::{DECLARATIONS, Kind};
use crate::surface::mapping::TRIPLANAR_CUTOFF;
use crate::surface::source::noise;
use crate::surface::technique;
use crate::{Error, Result};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/glsl");

/// Each file's path within `glsl/`, and its text.
pub(crate) fn built_in_shaders() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    BUILT_IN.dirs().flat_map(Dir::files).map(|file| (file.path(), file.contents()))
}

/// What every shader starts with: the constants that it shares with the program.
fn preamble(gpu: &Gpu) -> String {
    let mut constants = Variant::default()
        .switch("SOFTWARE", gpu.device().is_software)
        .value("NOISE_GAIN", noise::GAIN)
        .value("NOISE_FIRST_AMPLITUDE", noise::FIRST_AMPLITUDE)
        .value("NOISE_FADE", format!("vec2({}, {})", noise::FADE[0], noise::FADE[1]))
        .value("REFLECTION_LAYERS", reflections::LAYERS)
        .value("LADDER_BLEND", technique::BLEND)
        .value("TRIPLANAR_CUTOFF", TRIPLANAR_CUTOFF)
        .value("MAX_ODD_LEVEL", format_args!("{MAX_ODD_LEVEL:?}"))
        .value("LEVEL_STEPS", format_args!("{LEVEL_STEPS:?}"))
        .value("RANDOM_TILE", RANDOM_TILE);
    for declared in DECLARATIONS {
        if let Kind::Choice(choices) = declared.kind {
            for (index, (name, _)) in choices.iter().enumerate() {
                constants = constants
                    .value(&format!("{}_{name}", declared.field).replace('-', "_").to_uppercase(), index);
            }
        }
    }
    constants.defines
}

type Stages = Vec<(Stage, String)>;

/// Enough for the largest comparison. Past it, the program that was used longest ago is dropped.
pub(crate) const MAX_PROGRAMS: usize = 128;

struct Compiled {
    program: Rc<Program>,
    last_use: u64,
    /// Whether its files may have changed since.
    is_stale: bool,
}

/// Compiles each variant when it is first drawn with.
pub(super) struct Shaders {
    gpu: Gpu,
    folder: Option<PathBuf>,
    programs: HashMap<(Stages, Variant), Compiled>,
    uses: u64,
    /// Grows whenever the files may have changed.
    pub generation: u64,
    /// Why a changed file was not taken.
    pub fault: Option<Error>,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), folder: None, programs: HashMap::new(), uses: 0, generation: 0, fault: None }
    }

    /// Has each program compiled again at its next use. One that then fails stays as it was.
    pub fn reload(&mut self) {
        self.programs.values_mut().for_each(|compiled| compiled.is_stale = true);
        self.generation += 1;
    }

    /// Without a folder, the built-in files are used.
    pub fn use_folder(&mut self, folder: Option<&Path>) {
        if self.folder.as_deref() != folder {
            self.folder = folder.map(Path::to_owned);
            self.programs.clear();
            self.generation += 1;
        }
    }

    /// `captured` names outputs for transform feedback, and must follow from the variant.
    pub fn program(
        &mut self,
        stages: &[(Stage, &str)],
        variant: Variant,
        captured: &[&str],
    ) -> Result<Rc<Program>> {
        let key = (stages.iter().map(|&(stage, file)| (stage, file.to_owned())).collect::<Stages>(), variant);
        let known = self.programs.get(&key);
        let program = match known {
            Some(known) if !known.is_stale => known.program.clone(),
            _ => match (self.compile(stages, &key.1, captured), known) {
                (Err(error), Some(known)) => {
                    self.fault = Some(error);
                    known.program.clone()
                }
                (compiled, _) => Rc::new(compiled?),
            },
        };
        self.uses += 1;
        self.programs
            .insert(key, Compiled { program: program.clone(), last_use: self.uses, is_stale: false });
        if self.programs.len() > MAX_PROGRAMS {
            let oldest = self.programs.values().map(|compiled| compiled.last_use).min();
            self.programs.retain(|_, compiled| Some(compiled.last_use) != oldest);
        }
        Ok(program)
    }

    fn compile(&self, stages: &[(Stage, &str)], variant: &Variant, captured: &[&str]) -> Result<Program> {
        let files = self.folder.clone().map_or(ShaderFiles::Embedded(&BUILT_IN), ShaderFiles::Folder);
        let source = |&(stage, file): &(Stage, &str)| {
            let version = if stage == Stage::Compute { "#version 430 core" } else { "#version 410 core" };
            // The screen's one triangle must not declare its pass's outputs.
            let defines = if file == "post/screen.vert" { "" } else { &variant.defines };
            let source =
                ShaderSource::default().generated(version).generated(&preamble(&self.gpu)).generated(defines);
            let source = if variant.has_no_frame { source } else { source.generated(&FrameUniforms::glsl()) };
            Ok((stage, source.include(&files, file, &variant.slots)?))
        };
        Program::new(&self.gpu, &stages.iter().map(source).collect::<Result<Vec<_>>>()?, captured)
    }
}
