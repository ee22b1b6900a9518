//! What picks one variant of a program: its `#define`s, and the files that fill its `#include` slots.

use std::fmt::{Display, Write};

use super::layers::ShaderLayers;
use crate::asset::material::Wrap;
use crate::gpu::{Format, Gpu, SlotFile};
use crate::lod::Clusters;
use crate::resolve::{FrameDescription, Rasteriser, ShadowView};
use crate::settings::{Ao, Choice, Lod, Normals, View};
use crate::surface::{BaseSurface, ReliefNormals};

/// Nearer than this to a sphere's centre, a point's direction is too inexact to find its surface point by.
const MIN_RADIAL_RADIUS: f64 = 0.1;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// The generated text that each stage starts with.
    pub defines: String,
    pub slots: Vec<SlotFile>,
    /// Whether the program runs outside any frame, and so has no `frame` uniforms.
    pub has_no_frame: bool,
}

impl Variant {
    pub fn value(mut self, name: &str, value: impl Display) -> Self {
        writeln!(self.defines, "#define {name} {value}").expect("a string takes any text");
        self
    }

    pub fn pair(self, name: &str, [x, y]: [f64; 2]) -> Self {
        self.value(name, format_args!("vec2({x}, {y})"))
    }

    pub fn switch(self, name: &str, on: bool) -> Self {
        self.value(name, u8::from(on))
    }

    /// Defines a name as the number of a setting's value. Shaders compare it with constants such as `VIEW_LIT`.
    pub fn choice(self, name: &str, choice: impl Choice) -> Self {
        self.value(name, choice.index())
    }

    /// Gives a screen-space pass a `write_NAME(vec4)` for each of its outputs, in either stage.
    pub fn writing(mut self, outputs: &[(&str, Format)], compute: bool) -> Self {
        self.defines += &Gpu::output_declarations(outputs, compute);
        self.switch("COMPUTE", compute)
    }

    /// The variant for shaders that include `glsl/surface/`.
    pub fn of_surface(frame: &FrameDescription) -> Self {
        let surface = &frame.camera.surface;
        let displacement = &surface.displacement;
        let fallback_chain = surface.fallback_chain();
        let borders = displacement.borders();
        let layers = ShaderLayers::of(surface);
        let base =
            SlotFile { slot: "BASE", file: surface.base.traits().glsl_file.into(), renames: Vec::new() };
        layers
            .declare(Self { slots: vec![base], ..Self::default() })
            .switch("IS_HEIGHT_FIELD", displacement.is_height_field())
            .switch("GEOMETRIC_NORMALS", surface.normals == ReliefNormals::Geometric)
            .switch("NORMAL_MAP_SHOWS_ALL", surface.normals == ReliefNormals::FromNormalMap)
            .switch("RADIAL", is_radial(frame))
            .switch("MOVES_VERTICES", fallback_chain.moves_vertices)
            .switch("MARCHES_RAYS", fallback_chain.marches_rays)
            .switch("SHIFTS_LOOKUPS", fallback_chain.shifts_lookups)
            .switch("TILTS_NORMALS", fallback_chain.tilts_normals)
            .switch("FADES", fallback_chain.fades)
            .switch("HAS_MARGINS", borders.is_some() || layers.needs_margins())
            .switch("HAS_MITRES", borders.is_some_and(|borders| borders.mitre_band.is_some()))
            .switch("HAS_KEPT_FACES", borders.is_some_and(|borders| borders.kept.is_some()))
            .switch("HAS_OWNING_TRIANGLES", !surface.mesh().owning_triangles.is_empty())
            .switch("HAS_OWN_NORMALS", surface.base.traits().has_own_normals)
            .switch("HAS_UV_PATCHES", surface.mesh().has_uv_patches())
            .switch("HAS_WHOLE_PATCHES", has_whole_patches(frame))
            .switch("IN_PRISMS", fallback_chain.is_in_prisms)
            .cones(frame.appearance.uses_cones)
            .switch("HAS_WALLS", surface.underside.is_some())
            .switch("HAS_CUT_OUTS", surface.cut_outs.is_some())
            .switch(
                "CUTS_BY_MAP",
                surface.cut_outs.as_ref().is_some_and(|materials| !materials.orms.is_empty()),
            )
            .switch("CUTS_BY_VERTEX_ALPHA", surface.cut_outs.is_some() && !surface.mesh().colors.is_empty())
            .samplers(frame)
    }

    /// Adds the switches of `glsl/lib/shadow.glsl`, for the light with this number.
    pub fn shadows(self, frame: &FrameDescription, light: usize) -> Self {
        let follows_relief = |ShadowView { view, .. }: &ShadowView| {
            view.detail.lod == Lod::Screen
                && view.detail.max_triangles.is_none()
                && view.surface.fallback_chain().moves_vertices
        };
        let shadow = frame.shadows.get(light);
        let is_soft = frame.lighting.lights().nth(light).is_some_and(|light| light.spread > 0.0);
        self.switch("HAS_SHADOW_MAP", shadow.is_some())
            .switch("MAPS_FOLLOW_RELIEF", shadow.is_some_and(follows_relief))
            .switch("SOFT_SHADOWS", shadow.is_some() && is_soft)
    }

    /// Adds the switches of `glsl/post/light.glsl`.
    pub fn lighting(self, frame: &FrameDescription) -> Self {
        self.choice("VIEW", frame.film.view)
            .choice("MATERIAL", frame.appearance.shading)
            .choice("AO", frame.occlusion.method)
            .switch("HAS_OCCLUSION", frame.occlusion.method != Ao::Off)
            .switch("HAS_ATMOSPHERE", frame.lighting.atmosphere.is_some())
            .switch("HAS_FILL_SHADOWS", frame.shadows.len() > 1)
            .switch("FILLS_ARE_OCCLUDED", frame.shadows.len() == 1)
    }

    /// Adds what `glsl/source/cones.glsl` needs. Like the height textures, its texture is declared only if it exists.
    fn cones(mut self, are_used: bool) -> Self {
        self.defines.extend(are_used.then_some("uniform sampler2DArray cone_map;\n"));
        self.switch("USES_CONES", are_used)
    }

    /// Only a model whose maps need it pays for wrap modes or nearest texels in the shader.
    fn samplers(self, frame: &FrameDescription) -> Self {
        let materials = &frame.appearance.materials;
        let has_wrap_modes = frame.camera.surface.mapping.keeps_wrap_modes
            && materials.samplers().any(|sampler| sampler.wrap != [Wrap::Repeat; 2]);
        self.switch("HAS_WRAP_MODES", has_wrap_modes)
            .switch("HAS_NEAREST_MAPS", materials.samplers().any(|sampler| sampler.is_nearest))
    }
}

/// Whether any of a frame's views may have patches that are whole base triangles.
fn has_whole_patches(frame: &FrameDescription) -> bool {
    let shadows = frame.shadows.iter().map(|shadow| &shadow.view);
    let mut views = [&frame.camera].into_iter().chain(shadows).chain(frame.floor.iter().flatten());
    views.any(|view| Clusters::suit(&view.surface, &view.detail))
}

/// Whether pixels need their triangle's normal or edges.
pub(super) fn needs_facets(frame: &FrameDescription) -> bool {
    frame.film.wireframe || frame.appearance.normals == Normals::Flat
}

/// Whether the patches' borders are drawn. With `--technique auto`, the LOD view shows the techniques instead.
pub(super) fn shows_patches(frame: &FrameDescription) -> bool {
    frame.film.view == View::Lod && !frame.camera.surface.fallback_chain().fades
}

/// Whether only the linear depth need be rasterised. That is so on a sphere, where a pixel's point of the base lies
/// straight under its position.
pub(super) fn is_radial(frame: &FrameDescription) -> bool {
    frame.camera.surface.least_radius().is_some_and(|radius| radius > MIN_RADIAL_RADIUS)
        && !needs_facets(frame)
        && frame.camera.surface.cut_outs.is_none()
        && frame.film.view != View::Lod
        && frame.camera.rasteriser != Rasteriser::Prisms
}
