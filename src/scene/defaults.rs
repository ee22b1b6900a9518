//! The automatic defaults that decide what is loaded. Those that only decide how it is drawn or exported are in
//! `resolve/`, which needs a loaded scene.

use glam::DVec3;

use super::sources::Sources;
use crate::Settings;
use crate::asset::material::Materials;
use crate::builtin::checker::Checker;
use crate::builtin::patterns::{self, Pattern};
use crate::detect::Guess;
use crate::detect::naming::FileName;
use crate::detect::vector_axes::AxesHints;
use crate::formats::model::upright;
use crate::formats::role::Role;
use crate::mesh::{Fineness, Joining, Kept, Projector, Shell};
use crate::settings::{BaseKind, Choice, Displace, Key, Lod, Mapping, Need, Shape, Up, VectorUp};
use crate::surface::projection::{cuboid, cylinder, planar};
use crate::surface::{Base, BaseSurface, MapProjection};

/// Whether the settings ask for exactly the base's own triangles, with no tessellation.
fn is_untessellated(settings: &Settings) -> bool {
    let is_level_one = settings.level == Some(1) && settings.fractional_level().is_none();
    settings.lod == Lod::Fixed && is_level_one && settings.subdivide.unwrap_or(0) == 0
}

/// Whether the user wants the model as its file has it, which rules out repairs that change its triangles.
fn keeps_triangles(settings: &Settings) -> bool {
    is_untessellated(settings) && !settings.layers().any(Settings::has_relief)
}

/// How a model's triangles are welded and mended.
pub(super) fn joining(settings: &Settings) -> Joining {
    Joining {
        weld: settings.weld,
        // The size only gives `--weld` its unit, so without that a change of size reads no model again.
        size: settings.size.filter(|_| settings.weld.is_some()),
        crease_angle: settings.crease_angle,
        keeps_triangles: keeps_triangles(settings),
    }
}

/// The axis that is up in the model's file. One that the file declares overrules `--up`.
pub(super) fn file_up(settings: &Settings, sources: &Sources) -> Up {
    sources.mesh.as_ref().and_then(|model| model.facts.up).unwrap_or(settings.up)
}

/// The default of `--base`. A model is smoothed only if its file declares it to be a subdivision cage.
pub(super) fn base_kind(settings: &Settings, sources: &Sources) -> BaseKind {
    let cage = sources.mesh.as_ref().and_then(|model| model.cage.as_ref());
    let is_smooth = cage.is_some_and(|cage| cage.is_declared) && !keeps_triangles(settings);
    settings.base.unwrap_or(if is_smooth { BaseKind::CatmullClark } else { BaseKind::Flat })
}

/// Triplanar mapping blends three views, which cannot carry vectors. So under a vector map it gives way to `auto`.
pub(super) fn mapping(settings: &Settings, sources: &Sources) -> Mapping {
    match settings.mapping {
        Mapping::Triplanar if sources.has_vectors() => Mapping::Auto,
        mapping => mapping,
    }
}

fn mapping_axis(settings: &Settings, sources: &Sources) -> DVec3 {
    settings
        .mapping_axis
        .map_or(DVec3::Y, |axis| upright(file_up(settings, sources)) * DVec3::AXES[axis.index()])
}

/// The projector that `--mapping` names, if it names one.
pub(super) fn named_projector(settings: &Settings, sources: &Sources) -> Option<Projector> {
    match settings.mapping {
        Mapping::Box => Some(cuboid::projector()),
        Mapping::Cylinder => Some(cylinder::projector(mapping_axis(settings, sources))),
        Mapping::Planar => Some(planar::projector(mapping_axis(settings, sources))),
        Mapping::Auto | Mapping::Uv | Mapping::Triplanar | Mapping::Sphere => None,
    }
}

/// The projector that gives a shell new UVs. There is none if the shell keeps its own, or its mapping needs no UVs.
pub(super) fn projector(settings: &Settings, sources: &Sources, shell: &Shell) -> Option<Projector> {
    match mapping(settings, sources) {
        Mapping::Cylinder if sources.mesh.is_some() && settings.mapping_axis.is_none() => {
            Some(cylinder::projector(shell.part_axis().map_or(DVec3::Y, |axis| axis.direction)))
        }
        Mapping::Box | Mapping::Cylinder | Mapping::Planar | Mapping::Triplanar | Mapping::Sphere => {
            named_projector(settings, sources)
        }
        Mapping::Auto | Mapping::Uv if shell.stats.has_uvs => None,
        Mapping::Auto | Mapping::Uv if sources.mesh.is_none() && settings.shape == Shape::Cylinder => {
            Some(cylinder::projector(mapping_axis(settings, sources)))
        }
        // A model without UVs is otherwise triplanar. That blurs a pattern on a part's flat faces, and it can neither
        // show a map only once nor carry vectors.
        Mapping::Auto | Mapping::Uv => {
            let is_part = shell.stats.is_part && base_kind(settings, sources) != BaseKind::CatmullClark;
            // A logo on a round part may be meant for its end, where a cylinder would not lay it.
            let round_axis =
                (is_part && settings.repeat && !sources.has_vectors()).then(|| shell.part_axis());
            match round_axis.flatten().filter(|axis| axis.is_round) {
                Some(_) if settings.mapping_axis.is_some() => {
                    Some(cylinder::projector(mapping_axis(settings, sources)))
                }
                Some(axis) => Some(cylinder::projector(axis.direction)),
                None => (is_part || !settings.repeat || sources.has_vectors()).then(cuboid::projector),
            }
        }
    }
}

/// Whether a shell has holes that `--keep-holes` would keep. The hollows of a sculpt are none. Nor are those of a model
/// that brings its own height map, which was painted for its UVs.
pub(super) fn has_holes(settings: &Settings, sources: &Sources, shell: &Shell) -> bool {
    let is_models_own_map =
        sources.height_info().is_some() && settings.height.is_none() && settings.maps.is_none();
    let is_painted = shell.stats.has_uvs && is_models_own_map;
    (shell.stats.is_part || shell.stats.is_rounded_part)
        && shell.stats.is_solid
        && !is_painted
        && !sources.has_vectors()
        && base_kind(settings, sources) == BaseKind::Flat
        && shell.holes().count > 0
}

/// How finely a shell is cut into even triangles before it is displaced. Only mitred edges, slivers and the borders of
/// kept faces need that. It can be coarse where the user sets the subdivision.
pub(super) fn fineness(settings: &Settings, shell: &Shell, kept: &[Kept]) -> Option<Fineness> {
    let moves =
        |layer: &Settings| layer.has_relief() && (layer.amount != Some(0.0) || settings.amount_glides);
    let is_displaced = settings.layers().any(moves) && !is_untessellated(settings);
    let needs_even_triangles =
        shell.stats.has_mitres || shell.stats.has_slivers || !kept.iter().all(Kept::is_none);
    let is_subdivision_given = settings.lod == Lod::Fixed || settings.subdivide.is_some();
    let fineness = if is_subdivision_given { Fineness::Coarse } else { Fineness::Fine };
    (is_displaced && needs_even_triangles).then_some(fineness)
}

/// The plane's width over its depth: that of the terrain on the ground, or else of the height map or the colour map.
pub(super) fn plane_aspect(settings: &Settings, sources: &Sources) -> f64 {
    let on_the_ground = sources.terrain(settings).and_then(|terrain| terrain.extent);
    let picture = sources.height_info().or(sources.first_info(Role::Color));
    let in_pixels = picture.map(|info| info.facts.size.map(|side| side as f64));
    on_the_ground.map(Into::into).or(in_pixels).map_or(1.0, |[width, depth]| width / depth)
}

/// Whether the maps are a tiling material. They are if they come as a folder, if they are a built-in pattern, or if a shape
/// has a normal map that is not of a whole planet.
pub(super) fn is_material_set(settings: &Settings, sources: &Sources) -> bool {
    let normals = sources.first_info(Role::Normal);
    let is_planet = sources.height_info().or(normals).is_some_and(|info| info.covers_a_sphere);
    settings.maps.is_some()
        || is_pattern(settings)
        || (normals.is_some() && sources.mesh.is_none() && !is_planet)
}

fn is_pattern(settings: &Settings) -> bool {
    settings.height.as_deref().and_then(Pattern::of).is_some()
}

/// The amount that shows the height map in true proportion, as a share of its width. It comes from a terrain's
/// elevations and cell size, or else from the slopes that the normal map shows.
pub(super) fn true_relief(settings: &Settings, sources: &Sources, materials: &Materials) -> Option<f64> {
    let of_terrain = sources.terrain(settings).and_then(|terrain| {
        let [low, high] = terrain.range;
        Some(terrain.unit * (high - low) / terrain.extent?.max_element())
    });
    let of_normal_maps = materials.list.iter().map(|material| f64::from(material.relief_in_normal_map.abs()));
    let of_pattern = is_pattern(settings).then_some(patterns::RELIEF);
    of_terrain.into_iter().chain(of_pattern).chain(of_normal_maps).find(|&relief| relief > 0.0)
}

/// The checker that takes the place of a height map, in the form whose squares are square on this base.
pub(super) fn checker(settings: &Settings, sources: &Sources, base: &Base) -> Checker {
    let is_triplanar = settings.mapping == Mapping::Triplanar
        || (settings.mapping == Mapping::Auto && is_material_set(settings, sources));
    match base.own_projection().traits().has_poles && !is_triplanar {
        true if settings.tile == 1.0 => Checker::Globe,
        true => Checker::Wide,
        false => Checker::Square,
    }
}

/// What the settings and the files' names say about the axes of the vector map.
pub(super) fn axes_hints(settings: &Settings, sources: &Sources) -> AxesHints {
    let name = sources.layers.heights.first().map(|map| FileName::of(map.name()));
    AxesHints {
        space: settings.vector_space,
        order: settings.vector_order,
        up: match settings.vector_up {
            VectorUp::Auto => Up::Auto,
            VectorUp::Y => Up::Y,
            VectorUp::Z => Up::Z,
        },
        is_named_object_space: name.is_some_and(|name| name.says_object_space()),
        model_up: file_up(settings, sources),
    }
}

/// What some files that have just been opened bring to a scene.
#[derive(Clone, Copy)]
pub(super) struct Brought {
    pub height_map: bool,
    /// Whether there are other maps, which came as bare files, with a model or in a folder.
    pub other_maps: bool,
    pub new_model: bool,
}

/// Why `--displace` takes a value that the user did not give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReliefDefault {
    HeightMap,
    MapsWithoutHeights,
    PlainModel,
}

impl ReliefDefault {
    /// The demo's noise is no good default for a user's own model or maps. `given` are the settings that the user has
    /// given or compares. The result is `None` if `--displace` should stay as it is.
    pub fn choose(brought: Brought, settings: &Settings, given: &[Key]) -> Option<Self> {
        let shapes_noise = given
            .iter()
            .any(|key| key.layer() == Some(0) && key.declaration().usage.needs.contains(&Need::NoiseRelief));
        let asks_for_relief = shapes_noise || given.contains(&Key::amount) || given.contains(&Key::displace);
        // Saved scenes list the noise's settings whatever their source of height is.
        let asks_for_noise = shapes_noise && settings.displace.has_noise();
        if settings.formula.is_some() {
            None
        } else if brought.height_map {
            Some(Self::HeightMap)
        } else if brought.other_maps && !asks_for_noise {
            Some(Self::MapsWithoutHeights)
        } else {
            (brought.new_model && !asks_for_relief).then_some(Self::PlainModel)
        }
    }

    pub fn guess(self) -> Guess<Displace> {
        let (source, evidence) = match self {
            Self::HeightMap => (Displace::Texture, "there is a height map"),
            Self::MapsWithoutHeights => (Displace::None, "none of the maps gives heights"),
            Self::PlainModel => (Displace::None, "the model has no maps, and no setting asks for noise"),
        };
        Guess::new(Key::displace, source, evidence)
    }
}
