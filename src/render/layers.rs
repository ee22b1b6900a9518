//! A surface's layers as the shaders see them.
//!
//! GLSL has no templates, so the file of a source or a projection is included once for each use, and the names in each
//! copy are numbered (`glsl/surface/layers.glsl` explains how). This module gives every copy its file, its switches, its
//! uniforms and its texture. A surface with one layer gets one unnumbered copy of each, and no code for blending.

use glam::{DMat3, DMat4, DVec2, DVec3, Vec2, Vec3, Vec4};

use super::height_textures::HeightTextures;
use super::variant::Variant;
use crate::formula::{Input, MAX_PARAMETERS};
use crate::gpu::{Member, SlotFile};
use crate::settings::Choice;
use crate::surface::source::noise::{MAX_OCTAVES, Noise};
use crate::surface::source::{FormulaSource, MapSource, ReliefSource, Source};
use crate::surface::{BaseSurface, MapProjection, Surface, TextureMapping, WeightedLayer};

/// The name of the uniform block. Its members are global in GLSL, and differ from one surface to another.
pub(super) const BLOCK_NAME: &str = "LayerUniforms";

/// Every member that the block can have, for the author of a shader. A test holds it to [`ShaderLayers::add_members`].
pub(super) const LAYER_DECLARATIONS: &str = "\
// The uniforms of the surface's layers, for shaders that include `surface/`. A surface has only those of its own
// sources. A second mapping, layer or source has them again as `projection1_u`, `layer1_scale`, `source1_size` and so on.
layout(std140) uniform LayerUniforms {
    // The rows of the transform from a projection's UVs to the maps, and whether the maps repeat along each axis.
    vec3 projection_u;
    vec3 projection_v;
    vec2 projection_repeats;
    // The views of `projection/axial.glsl`.
    mat4 projection_views[3];
    // The layer's weight and its midlevel.
    vec2 layer_scale;
    // Its linear colour, and the heights over which that fades in.
    vec3 layer_color;
    vec2 layer_color_heights;
    // A map's size in texels, its coarsest mip level, and its texels per unit of length.
    vec2 source_size;
    float source_last_level;
    float source_texel_density;
    // The height is the gain times the texel, plus the bias.
    float source_gain;
    float source_bias;
    float source_midlevel;
    // The texel past the border of a map that lies once.
    float source_border;
    // The north pole's texel and the width of its cap, then the south pole's.
    vec4 source_pole_caps;
    // The width of the fade toward seams, and the texel that it fades to.
    vec2 source_seam_fade;
    // Takes a vector map's channels to its space's axes.
    mat3 source_basis;
    // The noise's first frequency and its number of octaves.
    float source_frequency;
    int source_octaves;
    // For each octave, the origin's place in its lattice cell, and that cell's hash key.
    vec3 source_anchors[20];
    int source_keys[20];
    // The shear waves of `--warp`, and the direction in which each pushes.
    vec4 source_waves[6];
    vec4 source_pushes[6];
    // A formula's `p` is its axes times a position, plus its origin. Its `h` is an offset times its unit of length.
    mat3 source_file_axes;
    vec3 source_file_origin;
    float source_length_unit;
    // The least and the greatest `p` and `uv`.
    vec3 source_positions[2];
    vec2 source_uvs[2];
    float source_time;
    // The values that it is clamped to, and its parameters.
    vec2 source_limits;
    vec4 source_parameters[4];
    // Where a layer's distances to its kept faces lie in `base_margins`, and the width of its fade toward them.
    int source_first_row;
    int source_column;
    float source_band;
};
";

/// One copy of a file: the word that its names start with, and its number.
#[derive(Clone, Copy)]
struct FileCopy(&'static str, usize);

impl FileCopy {
    /// The start of the copy's function and uniform names: `source_`, `source1_`, `source2_` and so on.
    fn prefix(self) -> String {
        match self {
            Self(word, 0) => format!("{word}_"),
            Self(word, number) => format!("{word}{number}_"),
        }
    }

    /// The name of one of the copy's `#define`s.
    fn constant(self, name: &str) -> String {
        self.prefix().to_uppercase() + name
    }

    /// The replacements that turn the file's text into this copy's.
    fn renames(self) -> Vec<(String, String)> {
        let [from, to] = [Self(self.0, 0), self].map(Self::prefix);
        if from == to { Vec::new() } else { vec![(from.to_uppercase(), to.to_uppercase()), (from, to)] }
    }
}

/// Takes the members of the uniform block in order. One walk then serves for both their declarations and their bytes,
/// which therefore cannot disagree.
trait MemberSink {
    fn add<T: Member>(&mut self, owner: FileCopy, name: &str, value: T);
}

impl MemberSink for String {
    fn add<T: Member>(&mut self, owner: FileCopy, name: &str, _: T) {
        *self += &T::declaration(&(owner.prefix() + name));
        *self += "; ";
    }
}

impl MemberSink for Vec<u8> {
    fn add<T: Member>(&mut self, _: FileCopy, _: &str, value: T) {
        value.append_aligned(self);
    }
}

pub(super) struct ShaderLayers<'a> {
    surface: &'a Surface,
    /// The distinct mappings, starting with the one that the materials use. Layers with equal mappings share one copy
    /// of the projection's code.
    mappings: Vec<&'a TextureMapping>,
    /// Each layer's sources and then its masks, with the number of the layer's mapping.
    sources: Vec<(&'a Source, usize)>,
}

impl<'a> ShaderLayers<'a> {
    pub fn of(surface: &'a Surface) -> Self {
        let mut mappings = vec![&surface.mapping];
        let mut sources = Vec::new();
        for WeightedLayer { layer, .. } in surface.displacement.layers() {
            let known = mappings.iter().position(|mapping| **mapping == layer.mapping);
            let number = known.unwrap_or_else(|| {
                mappings.push(&layer.mapping);
                mappings.len() - 1
            });
            sources.extend(layer.sources().map(|source| (source, number)));
        }
        Self { surface, mappings, sources }
    }

    /// Whether some source needs each point's distances from the seams or the kept faces.
    pub fn needs_margins(&self) -> bool {
        self.sources.iter().any(|(source, _)| {
            matches!(source, Source::Kept(_)) || source.map().is_some_and(|map| map.seam_fade.is_some())
        })
    }

    /// Adds all that `glsl/surface/mapping.glsl` and `glsl/surface/layers.glsl` need to a variant.
    pub fn declare(&self, mut variant: Variant) -> Variant {
        let textures = HeightTextures::of(self.surface);
        let mut members = String::new();
        self.add_members(&mut members, DVec3::ZERO);
        variant.defines += &format!("layout(std140) uniform {BLOCK_NAME} {{ {members}}};\n");
        variant.defines += &textures.declarations();
        for (number, mapping) in self.mappings.iter().enumerate() {
            variant = declare_mapping(variant, FileCopy("projection", number), mapping);
        }
        for (number, &(source, mapping)) in self.sources.iter().enumerate() {
            let copy = FileCopy("source", number);
            let renames = [copy.renames(), FileCopy("projection", mapping).renames()].concat();
            variant.slots.push(SlotFile {
                slot: "SOURCE",
                file: format!("source/{}.glsl", source.name()),
                renames,
            });
            variant = declare_source(variant, copy, source, &textures);
        }
        let reads_direction = self.mappings.iter().any(|mapping| mapping.projection.traits().reads_direction)
            || self.sources.iter().any(|(source, _)| source.reads(&Input::NORMAL));
        variant
            .switch("LOOKUPS_READ_DIRECTION", reads_direction)
            .switch("HAS_SOLE_SOURCE", self.surface.displacement.sole_source().is_some())
            .value("EACH_LAYER", self.layer_calls())
    }

    /// The body of the loop over the layers, written out.
    fn layer_calls(&self) -> String {
        let mut calls = String::new();
        let mut reliefs =
            (0..).map(|number| FileCopy("source", number).prefix() + "relief(point, with_gradient)");
        let mut next_relief = || reliefs.next().expect("they never end");
        for (number, WeightedLayer { layer, blend, .. }) in
            self.surface.displacement.layers().iter().enumerate()
        {
            let prefix = FileCopy("layer", number).prefix();
            let mut own = next_relief();
            if layer.second.is_some() {
                own = format!("mean_of({own}, {})", next_relief());
            }
            if layer.color.is_some() {
                own = format!("painted({own}, {prefix}color, {prefix}color_heights)");
            }
            calls += &format!(
                "height_under = stack.height; own = blended(stack, {own}, {}, {prefix}scale); ",
                blend.index()
            );
            calls.extend(
                layer.masks.iter().map(|_| format!("own = masked(stack, own, {}.height); ", next_relief())),
            );
            calls += "stack = own; ";
        }
        calls
    }

    /// The contents of the uniform block, for a view whose positions are relative to `origin`.
    pub fn bytes(&self, origin: DVec3) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.add_members(&mut bytes, origin);
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        bytes
    }

    fn add_members(&self, sink: &mut impl MemberSink, origin: DVec3) {
        for (number, mapping) in self.mappings.iter().enumerate() {
            let copy = FileCopy("projection", number);
            let transform = DMat3::from(mapping.transform);
            sink.add(copy, "u", transform.row(0).as_vec3());
            sink.add(copy, "v", transform.row(1).as_vec3());
            sink.add(copy, "repeats", Vec2::from(mapping.repeat.map(f32::from)));
            if let Some(views) = mapping.projection.shader_views() {
                sink.add(copy, "views", views.map(|view| DMat4::from(view).as_mat4()));
            }
        }
        for (number, WeightedLayer { layer, weight, .. }) in
            self.surface.displacement.layers().iter().enumerate()
        {
            let copy = FileCopy("layer", number);
            sink.add(copy, "scale", DVec2::new(*weight, layer.midlevel).as_vec2());
            if let Some(color) = layer.color {
                sink.add(copy, "color", color.as_vec3());
                sink.add(copy, "color_heights", DVec2::from(layer.color_heights()).as_vec2());
            }
        }
        for (number, (source, _)) in self.sources.iter().enumerate() {
            let copy = FileCopy("source", number);
            if let Some(map) = source.map() {
                add_map_members(sink, copy, map);
            }
            match source {
                Source::Vector(vectors) => sink.add(copy, "basis", vectors.basis.as_mat3()),
                Source::Noise(noise) => add_noise_members(sink, copy, noise, origin),
                Source::Formula(formula) => add_formula_members(sink, copy, formula, origin),
                Source::Kept(kept) => {
                    let margins = kept.base.mesh().margins.as_ref().expect("it was made for them");
                    let [first_row, column] = margins.place_of_list(kept.list);
                    sink.add(copy, "first_row", first_row as i32);
                    sink.add(copy, "column", column as i32);
                    sink.add(copy, "band", kept.fade.band as f32);
                }
                Source::Map(_) => {}
                #[cfg(test)]
                Source::Twist(_) => {}
            }
        }
    }
}

fn declare_mapping(mut variant: Variant, copy: FileCopy, mapping: &TextureMapping) -> Variant {
    let traits = mapping.projection.traits();
    variant.slots.push(SlotFile {
        slot: "PROJECTION",
        file: traits.glsl_file.into(),
        renames: copy.renames(),
    });
    let constants = mapping.projection.shader_constants().iter();
    constants
        .fold(variant, |variant, (name, value)| variant.value(name, format_args!("{value:?}")))
        .switch(&copy.constant("IS_ONCE"), mapping.is_once)
        .switch(&copy.constant("READS_UVS"), traits.reads_uvs)
        .switch(&copy.constant("CLOSES_ROUND"), traits.closes_round)
        .switch(&copy.constant("HAS_POLES"), traits.has_poles)
}

fn declare_source(variant: Variant, copy: FileCopy, source: &Source, textures: &HeightTextures) -> Variant {
    let with_texture = |variant: Variant, map: &MapSource| {
        let (texture, first_slice) = textures.place_of(map);
        variant
            .value(&copy.constant("TEXTURE"), texture)
            .value(&copy.constant("FIRST_SLICE"), first_slice)
            .switch(&copy.constant("HAS_ONE_PICTURE"), map.has_one_picture())
    };
    match source {
        Source::Map(map) => with_texture(variant, map)
            .switch(&copy.constant("HAS_STEPS"), map.map.stats.has_steps)
            .switch(&copy.constant("HAS_WRAP_MODES"), map.has_wrap_modes())
            .switch(&copy.constant("IS_OF_MATERIALS"), map.materials.is_some())
            .switch(&copy.constant("HAS_SEAMS"), map.has_seams())
            .switch(&copy.constant("FADES_AT_SEAMS"), map.seam_fade.is_some())
            .switch(&copy.constant("BENDS_AT_SEAMS"), map.bends_at_seams),
        Source::Vector(vectors) => with_texture(variant, &vectors.texels)
            .switch(&copy.constant("HAS_STEPS"), false)
            .switch(&copy.constant("HAS_WRAP_MODES"), false)
            .choice(&copy.constant("SPACE"), vectors.space),
        Source::Noise(noise) => variant
            .choice(&copy.constant("KIND"), noise.kind)
            .value(&copy.constant("OCTAVE_GAIN"), noise.kind.gain())
            .value(&copy.constant("FIRST_AMPLITUDE"), noise.kind.first_amplitude())
            .switch(&copy.constant("WARPS"), noise.warp.is_some()),
        Source::Formula(source) => variant
            .value(&copy.constant("STATEMENTS"), &source.formula.formula.glsl)
            .switch(&copy.constant("CAN_JUMP"), source.tape().can_jump)
            .switch(&copy.constant("HAS_SEAMS"), source.has_seams()),
        Source::Kept(_) => variant,
        #[cfg(test)]
        Source::Twist(_) => variant,
    }
}

fn add_map_members(sink: &mut impl MemberSink, copy: FileCopy, source: &MapSource) {
    let [north, south] = source.pole_caps;
    let pole_caps = [north.texel, north.width, south.texel, south.width];
    let seam_fade =
        source.seam_fade.map(|fade| DVec2::new(fade.band, (fade.border_height - source.bias) / source.gain));
    sink.add(copy, "size", source.placed.size.as_vec2());
    sink.add(copy, "last_level", (source.map.layers[0].len() - 1) as f32);
    sink.add(copy, "texel_density", source.placed.texel_density(1.0) as f32);
    sink.add(copy, "gain", source.gain as f32);
    sink.add(copy, "bias", source.bias as f32);
    sink.add(copy, "midlevel", source.midlevel as f32);
    sink.add(copy, "border", source.map.stats.border);
    sink.add(copy, "pole_caps", Vec4::from(pole_caps.map(|value| value as f32)));
    sink.add(copy, "seam_fade", seam_fade.unwrap_or_default().as_vec2());
}

fn add_noise_members(sink: &mut impl MemberSink, copy: FileCopy, noise: &Noise, origin: DVec3) {
    let mut anchors = [Vec3::ZERO; MAX_OCTAVES];
    let mut keys = [0; MAX_OCTAVES];
    for (octave, anchor) in noise.anchors(origin).enumerate() {
        anchors[octave] = anchor.in_cell;
        keys[octave] = anchor.key as i32;
    }
    let [waves, pushes] = noise.warp.as_ref().map(|warp| warp.seen_from(origin)).unwrap_or_default();
    sink.add(copy, "frequency", noise.frequency as f32);
    sink.add(copy, "octaves", noise.octave_count() as i32);
    sink.add(copy, "anchors", anchors);
    sink.add(copy, "keys", keys);
    sink.add(copy, "waves", waves);
    sink.add(copy, "pushes", pushes);
}

fn add_formula_members(sink: &mut impl MemberSink, copy: FileCopy, source: &FormulaSource, origin: DVec3) {
    let context = &source.context;
    let mut parameters = [Vec4::ZERO; MAX_PARAMETERS / 4];
    for (index, &value) in context.parameters.iter().enumerate() {
        parameters[index / 4][index % 4] = value as f32;
    }
    sink.add(copy, "file_axes", context.file_axes.as_mat3());
    sink.add(copy, "file_origin", (context.file_axes * origin + source.domain.origin).as_vec3());
    sink.add(copy, "positions", source.domain.positions.map(|corner| corner.as_vec3()));
    sink.add(copy, "uvs", source.domain.uvs.unwrap_or_default().map(|corner| corner.as_vec2()));
    sink.add(copy, "length_unit", context.length_unit as f32);
    sink.add(copy, "time", context.time as f32);
    sink.add(copy, "midlevel", context.midlevel as f32);
    sink.add(copy, "limits", DVec2::from(source.limits).as_vec2());
    sink.add(copy, "parameters", parameters);
}
