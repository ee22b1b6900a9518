//! Whether a setting has an effect on what a command makes of a scene.
//!
//! Each row of `settings/table.rs` names the commands that use the setting and the conditions that it needs. This is
//! the one place where those conditions are tested.

use std::fmt::{self, Display};
use std::path::Path;

use super::light::{adds_light, has_atmosphere, lighting};
use super::mapping::reads_uv;
use super::occlusion::{is_screen_space, probed_pass};
use super::terrain::true_amount;
use super::traced::traces_light;
use super::{Medium, relief_moves, shading};
use crate::asset::mesh_format::MeshFormat;
use crate::disk::{extension, is_page, names_each_value};
use crate::settings::{
    Ao, BaseKind, CameraPath, CommandName, CommandSet, ElevationUnit, Key, Layout, Lod, Mapping, Need,
    NoData, Shading, Shape, Technique, VectorSpace, View,
};
use crate::surface::BaseSurface;
use crate::{Scene, Settings};

/// When a sculpt is baked onto a base, only these settings count: those of the base itself, and the maps of the sculpt.
const OF_BASE: [Key; 10] = [
    Key::shape,
    Key::mesh,
    Key::up,
    Key::base,
    Key::boundary,
    Key::uv_smooth,
    Key::size,
    Key::scale,
    Key::crease_angle,
    Key::weld,
];
pub(crate) const MAPS_OF_SCULPT: [Key; 3] = [Key::color_map, Key::normal_map, Key::normal_format];

/// When a surface is measured against a sculpt, these count besides those that shape it.
const OF_HEAT_MAP: [Key; 15] = [
    Key::eye,
    Key::target,
    Key::projection,
    Key::fov,
    Key::spin,
    Key::camera,
    Key::resolution,
    Key::gpu,
    Key::compare,
    Key::compare_rows,
    Key::labels,
    Key::label_place,
    Key::caption,
    Key::caption_place,
    Key::text_size,
];

/// Why a setting has no effect. It displays as the words that complete "it needs …".
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// Only these other commands use the setting.
    OtherCommand(CommandSet),
    Unmet(Need),
}

impl Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherCommand(commands) => commands.in_words("or").fmt(formatter),
            Self::Unmet(need) => need.words().fmt(formatter),
        }
    }
}

/// One run of a command, against which settings are judged.
pub(crate) struct Applicability<'a> {
    pub(super) command: CommandName,
    /// The file that the command writes, if it is known.
    output: Option<&'a Path>,
    /// Whether `measure` compares the lit picture too.
    measures_light: bool,
    /// Whether `bake` or `measure` has a sculpt beside the scene.
    has_sculpt: bool,
    /// Whether values are compared, at any time.
    is_comparing: bool,
    /// How many labels the comparisons have between them.
    pub(super) label_count: usize,
    /// The scene and the settings of each compared value. Without a comparison there is one.
    pub(super) variants: Vec<(&'a Scene, Settings)>,
}

impl<'a> Applicability<'a> {
    /// `compared` holds the scene of each compared value. If it is empty, all values are judged against `scene`.
    pub fn new(command: CommandName, scene: &'a Scene, compared: &'a [Scene], settings: &Settings) -> Self {
        let can_compare = Key::compare.declaration().usage.commands.contains(command);
        let is_comparing = can_compare && settings.compare.is_some();
        let variants = is_comparing
            .then(|| settings.variants().ok())
            .flatten()
            .unwrap_or_else(|| vec![settings.clone()]);
        let scenes = compared.iter().filter(|_| is_comparing).chain(std::iter::repeat(scene));
        let label_count = settings.comparisons().map(|comparison| comparison.values.len()).sum();
        Self {
            command,
            output: None,
            measures_light: false,
            has_sculpt: false,
            is_comparing,
            label_count,
            variants: scenes.zip(variants).collect(),
        }
    }

    /// Like [`Self::new`], but an effect at any key of the timeline is enough. `compared` is as [`Scene::compared`]
    /// gives it.
    pub fn over_timeline(
        command: CommandName,
        scene: &'a Scene,
        compared: &'a [Scene],
        settings: &Settings,
    ) -> Self {
        let mut whole = Self::new(command, scene, compared, settings);
        if settings.has_timeline()
            && let Ok(situations) = settings.situations()
        {
            whole.is_comparing |= settings.animated().any(|key| key == Key::compare);
            whole.variants = compared.iter().chain(std::iter::repeat(scene)).zip(situations).collect();
        }
        whole
    }

    pub fn with_output(self, output: Option<&'a Path>) -> Self {
        Self { output, ..self }
    }

    #[cfg(feature = "cli")]
    pub fn measuring_light(self, measures_light: bool) -> Self {
        Self { measures_light, ..self }
    }

    #[cfg(feature = "cli")]
    pub fn with_sculpt(self, has_sculpt: bool) -> Self {
        Self { has_sculpt, ..self }
    }

    /// Returns `None` if the setting has an effect. In a comparison, an effect on one of the values is enough.
    pub fn obstacle(&self, key: Key) -> Option<Obstacle> {
        let usage = key.declaration().usage;
        if !usage.commands.contains(self.command) {
            return Some(Obstacle::OtherCommand(usage.commands));
        }
        if self.has_sculpt && self.command == CommandName::Measure {
            if !usage.commands.contains(CommandName::Bake) && !OF_HEAT_MAP.contains(&key) {
                return Some(Obstacle::Unmet(Need::MeasuredPicture));
            }
        } else if self.has_sculpt && !OF_BASE.contains(&key) && !MAPS_OF_SCULPT.contains(&key) {
            return Some(Obstacle::Unmet(Need::OwnRelief));
        }
        let first_unmet = |(scene, settings): &(&Scene, Settings)| {
            if let Key::Parameter(name) = key {
                return scene
                    .parameters(settings)
                    .iter()
                    .all(|known| known.name != name)
                    .then_some(Need::DeclaredParameter);
            }
            let layer = key.layer().unwrap_or(0);
            let (scene, settings) = (scene.layer(layer).unwrap_or(scene), &settings.as_layer(layer));
            let is_hidden = !settings.visible && key.layer().is_some() && key.plain() != Key::visible;
            let unmet = || usage.needs_in(self.command).find(|&need| !self.is_met(need, scene, settings));
            is_hidden.then_some(Need::VisibleLayer).or_else(unmet)
        };
        let unmet_by_each: Vec<Need> = self.variants.iter().map(first_unmet).collect::<Option<_>>()?;
        unmet_by_each.first().copied().map(Obstacle::Unmet)
    }

    pub(super) fn is_met(&self, need: Need, scene: &Scene, settings: &Settings) -> bool {
        let model = scene.sources.mesh.as_deref();
        let is_cage =
            || scene.base_kind(settings) == BaseKind::CatmullClark && scene.shell(settings).is_some();
        // `inspect` describes the map's file, whether or not it displaces anything.
        let uses_map = match self.command {
            CommandName::Inspect => scene.has_height_file,
            _ => settings.displace.has_texture() && settings.formula.is_none(),
        };
        let uses_formula = settings.displace.has_texture() && settings.formula.is_some();
        let uses_noise = settings.displace.has_noise();
        let view = settings.view;
        let has_path = settings.camera != CameraPath::Turntable;
        let spins = settings.spin.is_some_and(|spin| spin != 0.0);
        let drifts = || relief_moves(scene, settings);
        let has_camera = match self.command {
            CommandName::Export => is_mesh_view_dependent(settings),
            command => command != CommandName::Bake,
        };
        let mesh_format = || self.output.and_then(|path| MeshFormat::of(path).ok());
        let has_files = || model.is_some() || !scene.sources.roles().is_empty();
        let output_type = self.output.map(extension).unwrap_or_default();
        let has_file_for_each_value = self.output.is_some_and(names_each_value) || is_page(&output_type);
        let has_labels = !is_page(&output_type)
            && (settings.labels.is_some()
                || (settings.ui && !has_file_for_each_value)
                || self.command == CommandName::Measure);

        match need {
            Need::BuiltInShape => model.is_none(),
            Need::Model => model.is_some(),
            Need::OpenUpAxis => {
                let orients_shape = settings.scale[1] != settings.scale[2]
                    || settings.mapping_axis.is_some()
                    || settings.keep_at.is_some()
                    || settings.only_at.is_some();
                let orients_output = self.command == CommandName::Bake
                    || (self.command == CommandName::Export
                        && mesh_format().is_none_or(|format| format.up().is_none()));
                orients_output || model.map_or(orients_shape, |model| model.facts.up.is_none())
            }
            Need::PolygonBase if scene.is_further_layer() => scene.prepared().is_some(),
            Need::PolygonBase => scene.shell(settings).is_some(),
            Need::ClosedModel => super::export::has_walls(scene),
            Need::PartWithHoles => settings.layers().any(Settings::has_relief) && scene.has_holes(settings),
            Need::NamedPoints => {
                let names_points = |layer: &Settings| {
                    layer.has_relief() && (layer.keep_at.is_some() || layer.only_at.is_some())
                };
                scene.shell(settings).is_some() && settings.layers().any(names_points)
            }
            Need::SubdivisionCage => is_cage(),
            Need::NoSubdivisionCage => !is_cage(),
            Need::OpenCage => scene.shell(settings).is_some_and(|shell| shell.stats.open_edges > 0),
            Need::SmoothBase => scene.base.mesh().curved.is_some(),
            Need::NoNormalsInFile => model.is_some_and(|model| model.shell.stats.is_creased_by_angle),
            Need::OpenSurface => !scene.base.mesh().is_solid,
            Need::SphereBase => scene.base.planet_radius().is_some(),
            Need::PlaneBase => scene.base.has_rim(),
            Need::NotPlaneBase => !scene.base.has_rim(),
            Need::GivenLength => gives_a_length(settings),
            Need::VisibleScale => {
                let is_uniform = settings.scale == [settings.scale[0]; 3];
                !is_uniform || settings.eye.is_some() || settings.target.is_some() || shows_lengths(view)
            }

            Need::AnyRelief => uses_map || uses_formula || uses_noise,
            Need::TextureRelief => settings.displace.has_texture(),
            Need::VisibleLayer | Need::DeclaredParameter | Need::OwnRelief | Need::MeasuredPicture => {
                unreachable!("`obstacle` tests these, which depend on the key")
            }
            Need::StackOfHeights => {
                self.is_met(Need::HeightRelief, scene, settings)
                    || settings.layers().skip(1).any(Settings::has_relief)
            }
            Need::NoiseRelief => uses_noise,
            Need::MapRelief => uses_map,
            Need::HeightRelief => uses_noise || uses_formula || (uses_map && !scene.has_vectors()),
            Need::HeightFile => scene.has_height_file && !scene.has_vectors(),
            Need::NamedHeightFile => settings.height.is_some(),
            Need::NoVectorMap => !scene.has_vectors(),
            Need::UnstretchedMap => {
                scene.sources.terrain(settings).is_none() && scene.height_map.range != [0.0, 1.0]
            }
            Need::VectorMap | Need::InspectedVectorMap => scene.has_vectors(),
            Need::TangentVectors => scene.vector_axes(settings).space() == VectorSpace::Tangent,
            Need::ObjectVectors => scene.vector_axes(settings).space() == VectorSpace::Object,
            Need::SomeAmount => {
                let is_stacked = settings.layer_count() > 1 || scene.is_further_layer();
                settings.amount != Some(0.0) || settings.amount_glides || is_stacked
            }
            Need::AutoAmount => settings.amount.is_none(),
            Need::KnownCellSize | Need::InspectedTrueScale => true_amount(scene, settings).is_some(),
            Need::CellsWithOwnUnit => {
                let cell_in = |elevation_unit| {
                    scene.sources.terrain(&Settings { elevation_unit, ..settings.clone() })?.cell
                };
                cell_in(ElevationUnit::Metres) == cell_in(ElevationUnit::Feet)
            }
            Need::MissingCells => {
                let may_be_cut = matches!(settings.no_data, None | Some(NoData::Hole));
                let heights = scene.sources.height_info();
                heights.is_some_and(|picture| {
                    picture.facts.no_data_cells > 0 || (may_be_cut && picture.has_varying_alpha)
                })
            }

            Need::AnyMap => {
                uses_map
                    || scene.materials.has_maps()
                    || settings.mask_map.is_some()
                    || reads_uv(scene, settings)
            }
            Need::MapOrUvs => {
                let exports_uvs = self.command == CommandName::Export
                    && !matches!(mesh_format(), Some(MeshFormat::Stl | MeshFormat::ThreeMf));
                // These mappings turn a curved shape into polygons, whether or not it has a map.
                let is_baked = matches!(settings.mapping, Mapping::Box | Mapping::Cylinder | Mapping::Planar);
                exports_uvs || (is_baked && model.is_none()) || self.is_met(Need::AnyMap, scene, settings)
            }
            Need::NormalMap => !scene.materials.normals.is_empty(),
            Need::AutoTileSize => settings.tile_size.is_none(),
            Need::AxialMapping if scene.is_further_layer() => {
                matches!(settings.mapping, Mapping::Cylinder | Mapping::Planar)
                    || (model.is_none() && settings.shape == Shape::Cylinder)
            }
            Need::AxialMapping => {
                scene.base.mesh().layout.is_some_and(|layout| layout.projector.axis.is_some())
            }
            Need::NotTriplanar => scene.mapping(settings) != Mapping::Triplanar,

            Need::LitView => view == View::Lit,
            Need::ColorView => matches!(view, View::Lit | View::Albedo),
            Need::ExposedView => matches!(view, View::Lit | View::Ambient),
            Need::EnvironmentView => matches!(view, View::Lit | View::Ambient | View::Shadow),
            Need::LightView => matches!(view, View::Lit | View::Shadow),
            Need::AoView => matches!(view, View::Lit | View::Ao),
            Need::DirectLight => shading(scene, settings) != Shading::Ambient,
            Need::PbrMaterial => shading(scene, settings) == Shading::Pbr,
            Need::VisibleLight => view == View::Shadow || shading(scene, settings) != Shading::Ambient,
            Need::AllowedLight => view == View::Shadow || settings.material != Some(Shading::Ambient),
            Need::AddedLight => adds_light(scene, settings),
            Need::AnyLight => {
                let lit = Settings { material: settings.material.or(Some(Shading::Pbr)), ..settings.clone() };
                view == View::Shadow || lighting(scene, &lit, 0.0).lights().next().is_some()
            }
            Need::NoAir => !has_atmosphere(scene, settings),
            Need::SeveralSamples => settings.samples != Some(1),
            Need::MeasuredLight => self.measures_light,
            Need::NoSun => settings.sun.is_none(),
            // Without shadows, a size still widens the highlights of `pbr`.
            Need::ShadowsOn => {
                settings.shadows || (view == View::Lit && settings.material != Some(Shading::Phong))
            }
            Need::VisibleAir => {
                let is_drawn = view == View::Lit && settings.material != Some(Shading::Ambient);
                is_drawn || settings.camera == CameraPath::Descent
            }
            Need::NoColorMap => {
                scene.sources.has_overlay()
                    || scene.materials.list.iter().any(|material| material.color_layer.is_none())
            }
            Need::AoMethod => settings.ao != Ao::Off,
            Need::ScreenSpaceAo => is_screen_space(settings.ao),
            Need::OpenAoQuality => settings.ao_samples.is_none() || settings.ao == Ao::Gtao,
            Need::ProbedPass => probed_pass(settings.technique, settings).is_some(),
            Need::TracedRays => settings.ao == Ao::Reference || settings.technique == Technique::Reference,

            Need::RayMarching => {
                matches!(settings.technique, Technique::Occlusion | Technique::Shell | Technique::Auto)
            }
            Need::AutoTechnique => settings.technique == Technique::Auto,
            Need::Patches => {
                !matches!(settings.technique, Technique::Vertex | Technique::Shell) && !traces_light(settings)
            }
            Need::CulledPatches => settings.technique != Technique::Vertex && !traces_light(settings),
            Need::HardwareRasteriser => settings.technique != Technique::Compute,
            Need::Rasterised => settings.technique != Technique::Reference,
            Need::NoTracedLight => !traces_light(settings),
            Need::FixedLod => settings.lod == Lod::Fixed,
            Need::ScreenLod => settings.lod == Lod::Screen,
            Need::DistanceLod => settings.lod == Lod::Distance,

            Need::LaterMoment => settings.time != 0.0,
            Need::Timeline => settings.has_timeline(),
            Need::TimedMesh => has_camera || settings.animate.is_some(),
            Need::Motion => settings.has_timeline() || drifts() || (has_camera && (spins || has_path)),
            Need::CameraPathInStill => has_path || settings.animate.is_some(),
            Need::MovingObject => spins || drifts(),
            Need::TimedLoop => {
                settings.has_timeline() || has_path || settings.layout == Some(Layout::Sequence)
            }

            Need::Comparing | Need::ComparedColumns => self.is_comparing,
            Need::OnePicture => !has_file_for_each_value,
            Need::WipeLayout => {
                let medium = if self.command == CommandName::Window { Medium::Window } else { Medium::Still };
                medium.layout(settings) == Layout::Wipe
            }
            Need::Caption => settings.caption.is_some(),
            Need::AnyText => {
                settings.caption.is_some()
                    || (self.is_comparing && has_labels)
                    || (settings.ui && view.has_legend())
            }
            Need::ShownLabels => has_labels,
            Need::DisplayedPicture => output_type != "exr",
            Need::LossyFormat => {
                self.output.is_none() || matches!(&*output_type, "jpg" | "jpeg" | "mp4" | "webm")
            }
            Need::LabelsOrLegend => self.is_comparing || view.has_legend(),
            Need::LabelsOn => settings.ui,
            Need::HeatMap => self.output.is_some() && !matches!(&*output_type, "csv" | "exr"),

            Need::NoMaxError => settings.max_error.is_none(),
            Need::ViewDependentMesh => has_camera,
            Need::FormatWithMaterials => mesh_format().is_none_or(MeshFormat::holds_maps),

            Need::InspectedFile => has_files(),
            Need::InspectedDevice => !has_files(),
        }
    }
}

/// Whether an export's triangles are chosen for the camera's view.
fn is_mesh_view_dependent(settings: &Settings) -> bool {
    let follows_camera = match settings.lod {
        Lod::Screen => settings.as_seen,
        Lod::Distance => true,
        Lod::Fixed => false,
    };
    follows_camera && settings.max_error.is_none()
}

/// Whether any length is fixed in the model's units, so that resizing the object changes the picture.
fn gives_a_length(settings: &Settings) -> bool {
    const LENGTHS: [Key; 10] = [
        Key::amount,
        Key::weld,
        Key::tile_size,
        Key::noise_frequency,
        Key::lod_distance,
        Key::atmosphere,
        Key::ao_radius,
        Key::eye,
        Key::target,
        Key::solid,
    ];
    let is_given =
        settings.differences(&Settings::default()).any(|declared| LENGTHS.contains(&declared.key.plain()));
    is_given || shows_lengths(settings.view)
}

/// Whether a view's raw values are lengths.
fn shows_lengths(view: View) -> bool {
    matches!(view, View::Position | View::Depth)
}
