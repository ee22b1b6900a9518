//! The shadows of all a frame's lights.
//!
//! The G-buffer pass looks the key light's shadow up, since it knows the exact relief. Each fill light then gets a pass
//! of its own, which adds a channel to one image.

use super::{Shadows, levels};
use crate::Result;
use crate::gpu::{Format, Target, Texture};
use crate::render::context::{FrameContext, ScreenInputs, ScreenPass};
use crate::render::gbuffer::positions;
use crate::render::uniforms::FrameUniforms;
use crate::render::variant::Variant;
use crate::resolve::FrameDescription;

pub(in crate::render) fn fill_pass(frame: &FrameDescription) -> ScreenPass {
    ScreenPass {
        file: "post/fill_shadow.glsl".into(),
        // Every fill light is a lamp, and has the same switches.
        variant: Variant::default().shadows(frame, 1).switch("HAS_FLOOR", frame.floor.is_some()),
        outputs: vec![("sunlit", Format::Rgba8)],
        skips_background: frame.floor.is_none(),
    }
}

#[derive(Default)]
pub(in crate::render) struct LightShadows {
    /// One for each of the frame's shadows.
    maps: Vec<Shadows>,
}

impl LightShadows {
    #[cfg(test)]
    pub fn times_drawn(&self) -> usize {
        self.maps.iter().map(|maps| maps.times_drawn).sum()
    }

    /// Drops the maps that a frame does not need, whose cache keys would keep an old scene in memory.
    pub fn fit_to(&mut self, context: &FrameContext) -> Result<()> {
        let frame = context.frame;
        // A moving picture keeps the fill lights' maps for when it comes to rest.
        let is_kept =
            |maps: &Shadows| maps.whole.shows().is_some_and(|view| view.surface == frame.camera.surface);
        self.maps
            .iter_mut()
            .skip(frame.shadows.len())
            .filter(|maps| !is_kept(maps))
            .for_each(Shadows::clear_cache_keys);
        while self.maps.len() < frame.shadows.len() {
            self.maps.push(Shadows::new(context.gpu)?);
        }
        Ok(())
    }

    /// Draws whichever maps are out of date. `seen` holds the camera's depth. Drawing overwrites the frame's uniforms.
    pub fn update(&mut self, context: &mut FrameContext, seen: &Target) -> Result<()> {
        let frame = context.frame;
        let mut lights = frame.shadows.iter().zip(&mut self.maps);
        lights.try_for_each(|(shadow, maps)| {
            maps.update(context, &shadow.view, levels::coarsest(frame, shadow), seen)
        })
    }

    /// Returns the key light's maps, and writes into the uniforms where they lie.
    pub fn key_light(&self, uniforms: &mut FrameUniforms) -> &Texture {
        self.maps[0].texture(uniforms)
    }
}

#[derive(Default)]
pub(in crate::render) struct FillShadowPass {
    /// The fill lights' shadows so far, and room for the next.
    targets: [Option<Target>; 2],
}

impl FillShadowPass {
    /// Returns the share of each fill light that reaches each pixel. The frame must have a fill light.
    pub fn run(
        &mut self,
        context: &mut FrameContext,
        shadows: &LightShadows,
        gbuffer: &ScreenInputs,
        uniforms: &FrameUniforms,
    ) -> Result<&Texture> {
        for index in 1..context.frame.shadows.len() {
            let mut own = uniforms.clone();
            own.choose_shadow_light(index);
            let inputs = gbuffer.with("shadow_map", shadows.maps[index].texture(&mut own));
            context.set_uniforms(&own);
            self.targets.swap(0, 1);
            let [next, earlier] = &mut self.targets;
            // The first pass keeps nothing of the earlier image, but its sampler must be bound.
            let earlier = earlier.as_ref().map_or(positions(gbuffer), |target| &target.images[0]);
            context.run(fill_pass(context.frame), &inputs.with("fill_shadows", earlier), next)?;
        }
        context.set_uniforms(uniforms);
        Ok(&self.targets[0].as_ref().expect("a pass has run").images[0])
    }
}
