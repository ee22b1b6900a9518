//! The shader files, and the programs compiled from them so far.

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::path::Path;
use std::rc::Rc;

use super::occlusion::RANDOM_TILE;
use super::uniforms::FrameUniforms;
use crate::gpu::{Block, Format, Gpu, Program, Source, SourceFiles, Stage};
use crate::scene::{noise, reflections, technique};
use crate::settings::{Choice, DECLARATIONS, Kind};
use crate::{Error, Result};

macro_rules! embed {
    ($($name:literal,)+) => { &[$(($name, include_str!(concat!("../../glsl/", $name)))),+] };
}

pub(crate) const EMBEDDED: &[(&str, &str)] = embed![
    "ao/blur.glsl",
    "ao/common.glsl",
    "ao/gtao.glsl",
    "ao/hidden.glsl",
    "ao/reference.glsl",
    "ao/ssao.glsl",
    "displace/field.glsl",
    "displace/height.glsl",
    "displace/mapping.glsl",
    "displace/noise.glsl",
    "displace/seam.glsl",
    "displace/texture.glsl",
    "lib/color.glsl",
    "lib/harmonics.glsl",
    "lib/math.glsl",
    "lib/screen.glsl",
    "lib/simplex.glsl",
    "post/background.glsl",
    "post/environment.glsl",
    "post/light.glsl",
    "post/nv12.glsl",
    "post/screen.vert",
    "post/shade.glsl",
    "surface/dense.vert",
    "surface/facet.geom",
    "surface/gbuffer.glsl",
    "surface/ladder.glsl",
    "surface/material.glsl",
    "surface/parallax.glsl",
    "surface/patch.tesc",
    "surface/patch.tese",
    "surface/patch.vert",
    "surface/place.glsl",
    "surface/seen.glsl",
    "surface/shadow.glsl",
    "surface/site.glsl",
    "surface/visibility.frag",
];

/// The `#define`s that pick one variant of a program.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Defines(String);

impl Defines {
    pub fn value(mut self, name: &str, value: impl Display) -> Self {
        writeln!(self.0, "#define {name} {value}").expect("a string takes any text");
        self
    }

    pub fn switch(self, name: &str, on: bool) -> Self {
        self.value(name, u8::from(on))
    }

    /// Shaders compare it with constants such as `VIEW_LIT`.
    pub fn choice(self, name: &str, choice: impl Choice) -> Self {
        self.value(name, choice.index())
    }

    /// Gives a screen-space pass a `write_NAME(vec4)` for each of its outputs, in either stage.
    pub fn writing(self, outputs: &[(&str, Format)], compute: bool) -> Self {
        Self(self.switch("COMPUTE", compute).0 + &Gpu::output_declarations(outputs, compute))
    }
}

/// What every shader starts with: the constants that it shares with the program, and the uniforms.
fn preamble(gpu: &Gpu) -> String {
    let mut constants = Defines::default()
        .switch("SOFTWARE", gpu.device().is_software)
        .value("NOISE_GAIN", noise::GAIN)
        .value("NOISE_FIRST_AMPLITUDE", noise::FIRST_AMPLITUDE)
        .value("NOISE_FADE", format!("vec2({}, {})", noise::FADE[0], noise::FADE[1]))
        .value("REFLECTION_LAYERS", reflections::LAYERS)
        .value("LADDER_BLEND", technique::BLEND)
        .value("RANDOM_TILE", RANDOM_TILE);
    for declared in DECLARATIONS {
        if let Kind::Choice(choices) = declared.kind {
            for (index, (name, _)) in choices.iter().enumerate() {
                constants = constants
                    .value(&format!("{}_{name}", declared.field).replace('-', "_").to_uppercase(), index);
            }
        }
    }
    constants.0 + &FrameUniforms::glsl()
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
    files: SourceFiles,
    programs: HashMap<(Stages, Defines), Compiled>,
    uses: u64,
    /// Why a changed file was not taken.
    pub fault: Option<Error>,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Self {
        let files = SourceFiles::Embedded(EMBEDDED);
        Self { gpu: gpu.clone(), files, programs: HashMap::new(), uses: 0, fault: None }
    }

    /// Has each program compiled again at its next use. One that then fails stays as it was.
    pub fn reload(&mut self) {
        self.programs.values_mut().for_each(|compiled| compiled.is_stale = true);
    }

    /// Without a folder, the embedded files are used.
    pub fn use_folder(&mut self, folder: Option<&Path>) {
        let files =
            folder.map_or(SourceFiles::Embedded(EMBEDDED), |folder| SourceFiles::Folder(folder.into()));
        if self.files != files {
            self.files = files;
            self.programs.clear();
        }
    }

    /// `captured` names outputs for transform feedback, and must follow from the defines.
    pub fn program(
        &mut self,
        stages: &[(Stage, &str)],
        defines: Defines,
        captured: &[&str],
    ) -> Result<Rc<Program>> {
        let key = (stages.iter().map(|&(stage, file)| (stage, file.to_owned())).collect::<Stages>(), defines);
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

    fn compile(&self, stages: &[(Stage, &str)], defines: &Defines, captured: &[&str]) -> Result<Program> {
        let source = |&(stage, file): &(Stage, &str)| {
            let version = if stage == Stage::Compute { "#version 430 core" } else { "#version 410 core" };
            // The screen's one triangle must not declare its pass's outputs.
            let defines = if file == "post/screen.vert" { "" } else { &defines.0 };
            let source =
                Source::default().generated(version).generated(&preamble(&self.gpu)).generated(defines);
            Ok((stage, source.include(&self.files, file)?))
        };
        Program::new(&self.gpu, &stages.iter().map(source).collect::<Result<Vec<_>>>()?, captured)
    }
}
