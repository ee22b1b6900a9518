//! Ambient occlusion from the position and normal buffers, and its edge-aware blur.

use std::f32::consts::TAU;

use super::context::{FrameContext, ScreenInputs, ScreenPass};
use super::variant::Variant;
use crate::Result;
use crate::gpu::{Format, Gpu, Target, Texture};
use crate::resolve::{FrameDescription, Occlusion};
use crate::settings::{Ao, Choice};

/// The side of the tile of random directions, which is also the default blur's width.
pub(super) const RANDOM_TILE: usize = 4;

/// Every method writes the openness, and the depth that the blur needs. GTAO also writes how the normal is bent.
fn outputs(method: Ao) -> Vec<(&'static str, Format)> {
    vec![("occlusion", if method == Ao::Gtao { Format::Rgba32f } else { Format::Rg32f })]
}

/// Runs `glsl/ao/METHOD.glsl`.
pub(super) fn pass(frame: &FrameDescription, method: Ao) -> ScreenPass {
    let variant = if method == Ao::Gtao { Variant::of_surface(frame) } else { Variant::default() };
    let variant =
        variant.choice("AO_QUALITY", frame.occlusion.quality).value("AO_SAMPLES", frame.occlusion.samples);
    ScreenPass {
        file: format!("ao/{}.glsl", method.name()),
        variant,
        outputs: outputs(method),
        skips_background: true,
    }
}

/// A blur is one pass along each of these.
pub(super) const BLUR_AXES: [&str; 2] = ["ivec2(1, 0)", "ivec2(0, 1)"];

pub(super) fn blur_passes(frame: &FrameDescription) -> impl Iterator<Item = ScreenPass> + use<> {
    let Occlusion { method, quality, blur, .. } = frame.occlusion;
    BLUR_AXES.into_iter().filter(move |_| blur > 0).map(move |axis| ScreenPass {
        file: "ao/blur.glsl".into(),
        variant: Variant::default()
            .value("BLUR_AXIS", axis)
            .value("BLUR_RADIUS", blur)
            .choice("AO", method)
            .choice("AO_QUALITY", quality),
        outputs: outputs(method),
        skips_background: true,
    })
}

#[derive(Default)]
pub(super) struct OcclusionPass {
    target: Option<Target>,
}

/// Directions that divide the circle evenly, each with a number in 0..1. They are in Bayer order, so that neighbours
/// differ most. Any full tile of pixels holds each direction once.
fn random_directions() -> Vec<[f32; 4]> {
    let count = RANDOM_TILE * RANDOM_TILE;
    let texel = |index: usize| {
        let [x, y] = [index % RANDOM_TILE, index / RANDOM_TILE];
        let bayer = |x: usize, y: usize| (x ^ y) % 2 * 2 + y % 2;
        let rank = 4 * bayer(x, y) + bayer(x / 2, y / 2);
        let (sine, cosine) = (TAU * (rank as f32 + 0.5) / count as f32).sin_cos();
        [cosine, sine, ((rank * 7 % count) as f32 + 0.5) / count as f32, 0.0]
    };
    (0..count).map(texel).collect()
}

/// The texture that shaders read as `random_directions`.
pub(super) fn random_tile(gpu: &Gpu) -> Result<Texture> {
    let texture = Texture::layered(gpu, Format::Rgba32f, [RANDOM_TILE; 2], 1, 1)?;
    texture.write(0, 0, [RANDOM_TILE; 2], &random_directions());
    Ok(texture)
}

impl OcclusionPass {
    pub fn run(
        &mut self,
        context: &mut FrameContext,
        method: Ao,
        gbuffer: &ScreenInputs,
    ) -> Result<&Texture> {
        Ok(&context.run(pass(context.frame, method), gbuffer, &mut self.target)?.images[0])
    }
}

#[derive(Default)]
pub(super) struct BlurPass {
    targets: [Option<Target>; 2],
}

impl BlurPass {
    pub fn run<'a>(
        &'a mut self,
        context: &mut FrameContext,
        gbuffer: &ScreenInputs,
        mut occlusion: &'a Texture,
    ) -> Result<&'a Texture> {
        for (pass, slot) in blur_passes(context.frame).zip(&mut self.targets) {
            occlusion = &context.run(pass, &gbuffer.with("occlusion_buffer", occlusion), slot)?.images[0];
        }
        Ok(occlusion)
    }
}
