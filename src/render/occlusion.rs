//! Ambient occlusion from the position and normal buffers, and its edge-aware blur.

use std::f32::consts::TAU;

use super::gbuffer::GBuffer;
use super::pass::{Job, ScreenPass};
use super::shaders::Defines;
use crate::Result;
use crate::gpu::{Format, Gpu, Target, Texture};
use crate::settings::{Ao, Choice};

/// The side of the tile of random directions, which is also the blur's width.
pub(super) const RANDOM_TILE: usize = 4;

/// Openness and the depth that the blur needs; from GTAO also how the normal is bent.
fn outputs(method: Ao) -> [(&'static str, Format); 1] {
    [("occlusion", if method == Ao::Gtao { Format::Rgba32f } else { Format::Rg32f })]
}

pub(super) struct OcclusionPass {
    random_directions: Texture,
    target: Option<Target>,
}

/// Directions that divide the circle evenly, each with a number in 0..1, shuffled so that
/// neighbours differ most. Any full tile of pixels then holds each once.
fn random_directions() -> Vec<[f32; 4]> {
    let count = RANDOM_TILE * RANDOM_TILE;
    let texel = |index: usize| {
        let (x, y) = (index % RANDOM_TILE, index / RANDOM_TILE);
        let bayer = |x: usize, y: usize| (x ^ y) % 2 * 2 + y % 2;
        let rank = 4 * bayer(x, y) + bayer(x / 2, y / 2);
        let (sine, cosine) = (TAU * (rank as f32 + 0.5) / count as f32).sin_cos();
        [cosine, sine, ((rank * 7 % count) as f32 + 0.5) / count as f32, 0.0]
    };
    (0..count).map(texel).collect()
}

impl OcclusionPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let texture = Texture::layered(gpu, Format::Rgba32f, [RANDOM_TILE; 2], 1, 1)?;
        texture.write(0, 0, [RANDOM_TILE; 2], &random_directions());
        Ok(Self { random_directions: texture, target: None })
    }

    /// Runs `glsl/ao/METHOD.glsl`.
    pub fn run(&mut self, job: &mut Job, method: Ao, inputs: &GBuffer) -> Result<&Texture> {
        let file = &format!("ao/{}.glsl", method.name());
        let defines = if method == Ao::Gtao { job.height_defines() } else { Defines::default() };
        let defines = defines.choice("AO_QUALITY", job.settings.ao_quality);
        let textures = &[inputs.as_slice(), &[("random_directions", &self.random_directions)]].concat();
        Ok(&job
            .run(
                ScreenPass { file, defines, textures, outputs: &outputs(method), skips_background: true },
                &mut self.target,
            )?
            .images[0])
    }
}

#[derive(Default)]
pub(super) struct BlurPass {
    targets: [Option<Target>; 2],
}

impl BlurPass {
    pub fn run<'a>(
        &'a mut self,
        job: &mut Job,
        method: Ao,
        gbuffer: &GBuffer,
        mut occlusion: &'a Texture,
    ) -> Result<&'a Texture> {
        for (axis, slot) in ["ivec2(1, 0)", "ivec2(0, 1)"].into_iter().zip(&mut self.targets) {
            let defines = Defines::default()
                .value("BLUR_AXIS", axis)
                .choice("AO", method)
                .choice("AO_QUALITY", job.settings.ao_quality);
            let textures = &[gbuffer.as_slice(), &[("occlusion_buffer", occlusion)]].concat();
            occlusion = &job
                .run(
                    ScreenPass {
                        file: "ao/blur.glsl",
                        defines,
                        textures,
                        outputs: &outputs(method),
                        skips_background: true,
                    },
                    slot,
                )?
                .images[0];
        }
        Ok(occlusion)
    }
}
