//! Makes the keys of the stages of loading from the settings.

use std::sync::Arc;

use glam::DVec3;

use super::base::{BaseKey, Prepared, Smoothing};
use super::defaults;
use super::given::GivenAssets;
use super::height_map::HeightFilter;
use super::materials::MapChoice;
use super::model::{ModelKey, ModelSource};
use super::sources::Sources;
use crate::Settings;
use crate::builtin::shapes::{cage_of, shell_of};
use crate::formats::map_id::MapId;
use crate::formats::material::MaterialDescription;
use crate::formats::model::upright;
use crate::mesh::{Cage, CageRules, Kept, Preparation, Selection, Shell};
use crate::settings::{BaseKind, Keep, Key, Mapping, NoData, NormalFormat, Only, Shape};

/// What the settings ask of the stages that read files or filter maps. The base is planned afterwards, by [`base`],
/// since it depends on what the files turn out to hold.
#[derive(PartialEq)]
pub(super) struct ScenePlan {
    pub model: Option<ModelKey>,
    pub maps: MapChoice,
    pub normal_format: NormalFormat,
    pub environment: Option<MapId>,
    pub height_filter: HeightFilter,
}

impl ScenePlan {
    pub fn new(settings: &Settings, given: &GivenAssets) -> Self {
        let file = settings.mesh.clone().map(|path| ModelSource::File { path, up: settings.up });
        let source = file.or(given.mesh.clone().map(ModelSource::Given));
        let model = source.map(|source| ModelKey { source, joining: defaults::joining(settings) });
        let maps = MapChoice {
            folder: settings.maps.clone(),
            named: named_maps(settings, given),
            height_channel: settings.height_channel,
            crop: settings.crop,
            cuts_along_alpha: settings.no_data == Some(NoData::Hole)
                && settings.shape == Shape::Plane
                && model.is_none(),
            no_data: settings.text(Key::no_data),
            follows_model_uvs: model.is_some() && matches!(settings.mapping, Mapping::Auto | Mapping::Uv),
        };
        Self {
            model,
            maps,
            normal_format: settings.normal_format,
            environment: settings.environment.clone().map(MapId::from),
            height_filter: HeightFilter { blur: settings.blur, interpolation: settings.interpolation },
        }
    }
}

/// Whether going from one set of settings to the other may read a file, filter a map or prepare a mesh, any of which
/// can take seconds. `sources` and `given` are those of the scene that is open.
pub(super) fn is_slow_change(
    before: &Settings,
    after: &Settings,
    sources: &Sources,
    given: &GivenAssets,
) -> bool {
    let slow_part = |settings| {
        let is_slow = |key: &BaseKey| key.is_slow(sources.mesh.is_some());
        (
            ScenePlan::new(settings, given),
            Some(base(settings, sources)).filter(is_slow),
            super::layers::plan(settings),
        )
    };
    slow_part(before) != slow_part(after)
}

/// The maps that the settings name one by one.
fn named_maps(settings: &Settings, given: &GivenAssets) -> MaterialDescription {
    let further_tiles = settings.height_tiles.clone().map(|tiles| tiles.0).unwrap_or_default();
    let vectors = settings.vector_map.clone().map(MapId::of_vectors);
    let heights = settings.height.clone().map(|path| MapId::of_tiles(path, further_tiles));
    MaterialDescription {
        height_map: vectors.or(heights).or(given.heights.clone()),
        color_map: settings.color_map.clone().map(MapId::from),
        normal_map: settings.normal_map.clone().map(MapId::from),
        roughness_map: settings.roughness_map.clone().map(MapId::from),
        metalness_map: settings.metalness_map.clone().map(MapId::from),
        occlusion_map: settings.occlusion_map.clone().map(MapId::from),
        opacity_map: settings.opacity_map.clone().map(MapId::from),
        ..MaterialDescription::default()
    }
}

pub(super) fn base(settings: &Settings, sources: &Sources) -> BaseKey {
    match prepared(settings, sources) {
        Some(prepared) => BaseKey::Polygons(prepared),
        None if settings.shape == Shape::Plane => BaseKey::Plane {
            aspect: defaults::plane_aspect(settings, sources),
            outline: sources.height_info().and_then(|info| info.outline.clone()),
        },
        None => BaseKey::Analytic(settings.shape),
    }
}

/// The model's polygons, or else those of the shape. A curved shape has polygons only under a mapping that needs them.
pub(super) fn shell(settings: &Settings, sources: &Sources) -> Option<Arc<Shell>> {
    let needs_polygons = matches!(settings.shape, Shape::Cube | Shape::Cylinder)
        || matches!(settings.mapping, Mapping::Box | Mapping::Cylinder | Mapping::Planar);
    let of_model = sources.mesh.as_ref().map(|model| model.shell.clone());
    of_model.or_else(|| if needs_polygons { shell_of(settings.shape) } else { None })
}

/// The key of a base that is made of polygons, or `None` for an analytic shape.
pub(super) fn prepared(settings: &Settings, sources: &Sources) -> Option<Prepared> {
    let shell = shell(settings, sources)?;
    let smoothing = smoothing(settings, sources);
    let projector = defaults::projector(settings, sources, &shell);
    // Without relief the first layer's faces still count, so that the window can mark them.
    let has_relief = settings.layers().any(Settings::has_relief);
    let layers = (0..settings.layer_count())
        .filter(|&index| if has_relief { settings.layer(index).has_relief() } else { index == 0 });
    let holes = has_relief && keeps_holes(settings, sources, &shell);
    let kept: Vec<Kept> = layers
        .map(|index| Kept { holes, ..named_faces(&settings.as_layer(index), sources, &shell) })
        .collect();
    let preparation = Preparation {
        fineness: defaults::fineness(settings, &shell, &kept).filter(|_| smoothing.is_none()),
        is_once: projector.is_some() && !settings.repeat,
        has_tangents: !sources.layers.normals.is_empty(),
        has_vectors: sources.has_vectors(),
        tiles: sources.tiles.clone(),
        projector,
        kept,
    };
    Some(Prepared { shell: shell.into(), smoothing, preparation })
}

pub(super) fn cage(settings: &Settings, sources: &Sources) -> Option<Arc<Cage>> {
    sources.mesh.as_ref().map_or_else(|| cage_of(settings.shape), |model| model.cage.clone())
}

fn smoothing(settings: &Settings, sources: &Sources) -> Option<Smoothing> {
    match defaults::base_kind(settings, sources) {
        BaseKind::Flat => None,
        BaseKind::Pn => Some(Smoothing::Pn),
        BaseKind::CatmullClark => {
            let rules = CageRules {
                boundary: settings.boundary,
                uv_smooth: settings.uv_smooth,
                welds: settings.weld != Some(0.0),
            };
            Some(Smoothing::CatmullClark(cage(settings, sources).map(Into::into), rules))
        }
    }
}

fn keeps_holes(settings: &Settings, sources: &Sources, shell: &Shell) -> bool {
    settings.keep_holes && defaults::has_holes(settings, sources, shell)
}

/// The faces that one layer leaves undisplaced.
pub(super) fn kept_faces(settings: &Settings, sources: &Sources, shell: &Shell) -> Kept {
    let holes = settings.has_relief() && keeps_holes(settings, sources, shell);
    Kept { holes, ..named_faces(settings, sources, shell) }
}

/// The settings' points are in the file's coordinates, and the result's are in the shell's.
fn named_faces(settings: &Settings, sources: &Sources, shell: &Shell) -> Kept {
    const ENDS: &[Option<i8>] = &[Some(-1), Some(1)];
    let upright_from_file = upright(defaults::file_up(settings, sources));
    let in_shell = |&point: &[f64; 3]| upright_from_file * DVec3::from(point) - shell.offset;
    let selection = |levels, points: &Option<Vec<_>>| Selection {
        levels,
        points: points.iter().flatten().map(in_shell).collect(),
    };
    let kept_levels = match settings.keep {
        Keep::None => &[],
        Keep::Bottom => &ENDS[..1],
        Keep::Top => &ENDS[1..],
        Keep::Ends => ENDS,
    };
    let chosen_levels = match settings.only {
        Only::All => &[][..],
        Only::Bottom => &ENDS[..1],
        Only::Top => &ENDS[1..],
        Only::Ends => ENDS,
        Only::Walls => &[None],
    };
    Kept {
        named: selection(kept_levels, &settings.keep_at),
        only: selection(chosen_levels, &settings.only_at),
        holes: false,
        face_angle: settings.face_angle,
    }
}
