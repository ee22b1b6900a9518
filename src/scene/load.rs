//! Runs the stages of loading in order. A stage whose key is unchanged keeps its earlier result.

use std::sync::Arc;

use super::base::BaseKey;
use super::cache::Cached;
use super::environment::{self, LoadedEnvironment};
use super::given::GivenAssets;
use super::height_map::{HeightMapKey, UnfilteredHeights};
use super::layers::{self, LayerAssets};
use super::materials::{DescribedMaterials, DescriptionsKey, LoadedMaps, MapsKey};
use super::model::{LoadedModel, ModelKey};
use super::pictures::{OpenedPictures, PictureReader};
use super::plan::{self, ScenePlan};
use super::provenance::warn_of_outside_pictures;
use super::sources::{Sources, SourcesKey};
use super::vectors::AlignmentsKey;
use super::{Scene, defaults};
use crate::asset::height_map::HeightMap;
use crate::detect::vector_axes::Alignments;
use crate::formats::map_id::MapId;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::settings::Mapping;
use crate::surface::Base;
use crate::trust::TrustedFolders;
use crate::{Result, Settings};

/// The latest result of each stage, in the order in which they run.
#[derive(Clone, Debug, Default)]
pub(super) struct Stages {
    model: Cached<Option<ModelKey>, Option<Arc<LoadedModel>>>,
    descriptions: Cached<DescriptionsKey, Arc<DescribedMaterials>>,
    maps: Cached<MapsKey, Arc<LoadedMaps>>,
    pub environment: Cached<Option<MapId>, Arc<LoadedEnvironment>>,
    sources: Cached<SourcesKey, Arc<Sources>>,
    pub base: Cached<BaseKey, Arc<Base>>,
    height_map: Cached<HeightMapKey, Arc<HeightMap>>,
    alignments: Cached<Option<AlignmentsKey>, Alignments>,
    pub layers: Vec<LayerAssets>,
}

/// The scene for changed settings. It shares with `earlier` whatever has not changed.
pub(super) fn update(earlier: &Scene, settings: &Settings, monitor: &Monitor) -> Result<Scene> {
    if *settings == *earlier.loaded_for {
        return Ok(earlier.clone());
    }
    update_with(earlier, settings, OpenedPictures::default(), monitor)
}

/// Like [`update`], with some pictures that have been decoded already.
pub(super) fn update_with(
    earlier: &Scene,
    settings: &Settings,
    opened: OpenedPictures,
    monitor: &Monitor,
) -> Result<Scene> {
    let scene = load(earlier.stages.clone(), earlier.given.clone(), settings, opened, monitor)?;
    Ok(Scene { bare_guesses: earlier.bare_guesses.clone(), ..scene })
}

/// The scene for these settings, with every file read anew.
pub(super) fn afresh(settings: &Settings, monitor: &Monitor) -> Result<Scene> {
    load(Stages::default(), GivenAssets::default(), settings, OpenedPictures::default(), monitor)
}

fn load(
    mut stages: Stages,
    mut given: GivenAssets,
    settings: &Settings,
    opened: OpenedPictures,
    monitor: &Monitor,
) -> Result<Scene> {
    settings.validate()?;
    // A mesh from memory is gone for good once the settings have named a file.
    given.mesh.take_if(|_| settings.mesh.is_some());
    let plan = ScenePlan::new(settings, &given);
    let height_filter = plan.height_filter;

    let files = read_files(&mut stages, plan, TrustedFolders::of_user(settings), opened, monitor)?;
    let has_new_maps = stages.sources.key().is_none_or(|earlier| earlier.maps != files.maps);
    let materials = files.maps.materials();
    let environment = files.environment.environment.clone();
    let sources = stages.sources.get_or_make(files, |files| Ok(Arc::new(files.sources())))?;
    if has_new_maps {
        warn_of_outside_pictures(&sources, settings, monitor);
    }
    monitor.check()?;

    let base =
        stages.base.get_or_make(plan::base(settings, &sources), |key| key.make(monitor).map(Arc::new))?;

    let unfiltered = match &sources.sharp_heights {
        Some(map) => UnfilteredHeights::Files { map: map.clone().into(), tiling: sources.height_tiling() },
        None => UnfilteredHeights::Checker(defaults::checker(settings, &sources, &base)),
    };
    let key = HeightMapKey { unfiltered, filter: height_filter };
    let height_map = stages.height_map.get_or_make(key, |key| Ok(key.make()))?;

    let key = sources.has_vectors().then(|| AlignmentsKey {
        base: base.clone().into(),
        vectors: height_map.clone().into(),
        materials: materials.clone().into(),
        has_sphere_mapping: settings.mapping == Mapping::Sphere,
        flips_v: settings.flip_v,
    });
    let measure =
        |key: &Option<AlignmentsKey>| Ok(key.as_ref().map(AlignmentsKey::measure).unwrap_or_default());
    let vector_alignments = stages.alignments.get_or_make(key, measure)?;

    let scene = Scene {
        further_layers: Arc::default(),
        layer_index: 0,
        has_height_file: sources.sharp_heights.is_some(),
        is_material_set: defaults::is_material_set(settings, &sources),
        true_relief: defaults::true_relief(settings, &sources, &materials),
        loaded_for: Arc::new(settings.clone()),
        bare_guesses: Arc::default(),
        warnings: Arc::default(),
        base,
        height_map,
        materials,
        environment,
        sources,
        vector_alignments,
        given,
        stages,
    };
    layers::load(scene, settings, monitor)
}

/// Runs the stages that read files.
fn read_files(
    stages: &mut Stages,
    plan: ScenePlan,
    trusted: TrustedFolders,
    opened: OpenedPictures,
    monitor: &Monitor,
) -> Result<SourcesKey> {
    let read_model = |key: &Option<ModelKey>| key.as_ref().map(|key| key.read(trusted, monitor)).transpose();
    let model = stages.model.get_or_make(plan.model, read_model)?.map(Into::into);
    monitor.check()?;

    let key = DescriptionsKey { model: model.clone(), choice: plan.maps };
    let described = stages.descriptions.get_or_make(key, |key| key.describe(monitor).map(Arc::new))?;

    let mut reader = PictureReader::new(opened, monitor);
    // Requesting the environment now lets it be decoded in parallel with the maps.
    if let Some(map) = plan.environment.as_ref().filter(|_| !stages.environment.holds(&plan.environment)) {
        reader.request(Role::Environment, map, true);
    }
    let earlier_maps = stages.maps.value().cloned().unwrap_or_default();
    let key = MapsKey { described: described.clone().into(), normal_format: plan.normal_format };
    let maps = stages.maps.get_or_make(key, |key| key.load(&earlier_maps, &mut reader).map(Arc::new))?;
    let environment =
        stages.environment.get_or_make(plan.environment, |map| environment::load(map, &mut reader))?;

    Ok(SourcesKey { model, described: described.into(), maps: maps.into(), environment: environment.into() })
}
