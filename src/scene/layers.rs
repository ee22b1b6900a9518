//! The stage that loads what each layer needs beside the first layer's maps: formulas, masks, and further layers' maps.
//!
//! A further layer gets a [`Scene`] of its own, in which its map lies on the same base. Together with
//! [`Settings::as_layer`], that lets all the code for one layer serve every layer.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::cache::Cached;
use super::pictures::DrapeJob;
use super::sources::Sources;
use super::{Scene, defaults, load};
use crate::asset::Shared;
use crate::asset::height_map::HeightMap;
use crate::formats::role::Role;
use crate::formula::{Formula, Parameter};
use crate::mesh::{Projector, Shell};
use crate::monitor::Monitor;
use crate::settings::file::read_text;
use crate::settings::{FormulaText, Key, Mapping, Shape};
use crate::surface::projection::{Axial, Triplanar, planar};
use crate::surface::source::formula::SurveyedFormula;
use crate::surface::{Base, BaseSurface, MapProjection, Projection};
use crate::{Error, Result, Settings};

/// The settings that decide how a layer's map is read.
const MAP_KEYS: [Key; 5] = [Key::height, Key::maps, Key::height_channel, Key::interpolation, Key::blur];

type AxialKey = (Option<Shared<Shell>>, Shared<Base>, Projector);
/// Its key is a picture's heights, and the sources of the scene that it lies on.
type PlacedHeights = Cached<(Shared<HeightMap>, Shared<Sources>), Arc<HeightMap>>;
type CachedFormula = Cached<Option<FormulaText>, Option<Arc<SurveyedFormula>>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct LayerAssets {
    formula: CachedFormula,
    mask: CachedFormula,
    /// A scene that holds only the mask's picture, as its height map.
    pub mask_map: Option<Arc<Scene>>,
    /// The same for a further layer's height map.
    own_map: Option<Arc<Scene>>,
    /// The heights of those two as they lie on the base.
    mask_heights: PlacedHeights,
    own_heights: PlacedHeights,
    /// The projection that stands in for one that could not be baked into the base.
    pub projection: Option<Projection>,
    /// Fitting a cylinder to a model is slow.
    axial: Cached<AxialKey, Axial>,
}

impl LayerAssets {
    pub fn formula(&self) -> Option<&Arc<SurveyedFormula>> {
        self.formula.value()?.as_ref()
    }

    pub fn mask(&self) -> Option<&Arc<SurveyedFormula>> {
        self.mask.value()?.as_ref()
    }

    pub fn mask_heights(&self) -> Option<&Arc<HeightMap>> {
        self.mask_map.as_ref().and(self.mask_heights.value())
    }

    /// The scenes that hold its pictures.
    pub(super) fn pictures(&self) -> impl Iterator<Item = &Scene> {
        self.own_map.as_deref().into_iter().chain(self.mask_map.as_deref())
    }
}

impl Scene {
    /// What this scene's own layer has loaded.
    pub(crate) fn layer_assets(&self) -> &LayerAssets {
        &self.stages.layers[self.layer_index]
    }

    /// The scene of the layer with this index.
    pub(crate) fn layer(&self, index: usize) -> Option<&Self> {
        index.checked_sub(1).map_or(Some(self), |further| self.further_layers.get(further))
    }

    /// The scene and the settings of each layer that moves the surface, from the bottom up.
    pub(crate) fn layers_with_relief<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = (&'a Self, Cow<'a, Settings>)> {
        let active = (0..settings.layer_count()).filter(|&index| settings.layer(index).has_relief());
        active.filter_map(|index| Some((self.layer(index)?, settings.as_layer(index))))
    }

    /// The formulas and the masks that are in effect.
    pub(crate) fn formulas<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = &'a Formula> {
        let layers = settings.layers().zip(&self.stages.layers).filter(|(layer, _)| layer.has_relief());
        let of_layer = |(layer, assets): (&Settings, &'a LayerAssets)| {
            assets.formula().filter(|_| layer.displace.has_texture()).into_iter().chain(assets.mask())
        };
        layers.flat_map(of_layer).map(|surveyed| &surveyed.formula)
    }

    /// Their parameters. Formulas that use the same name share one.
    pub(crate) fn parameters<'a>(&'a self, settings: &'a Settings) -> Vec<&'a Parameter> {
        let mut all: Vec<&Parameter> = Vec::new();
        for parameter in self.formulas(settings).flat_map(|formula| &formula.parameters) {
            all.extend(all.iter().all(|known| known.name != parameter.name).then_some(parameter));
        }
        all
    }
}

/// All that decides which files and formulas the layers read.
pub(super) fn plan(settings: &Settings) -> Vec<Option<String>> {
    let keys = MAP_KEYS.into_iter().chain([Key::formula, Key::mask, Key::mask_map]);
    settings.layers().flat_map(|layer| keys.clone().map(|key| layer.text(key))).collect()
}

/// Adds the layers to a scene that has the rest.
pub(super) fn load(mut scene: Scene, settings: &Settings, monitor: &Monitor) -> Result<Scene> {
    let mut all = std::mem::take(&mut scene.stages.layers);
    all.resize(settings.layer_count(), LayerAssets::default());
    for (index, (assets, layer)) in all.iter_mut().zip(settings.layers()).enumerate() {
        if layer.blend.compares() && layer.has_relief() {
            check_comparable(&scene, settings, index)?;
        }
        assets.formula.get_or_make(layer.formula.clone(), read_formula)?;
        assets.mask.get_or_make(layer.mask.clone(), read_formula)?;
        let mask_map =
            layer.mask_map.clone().map(|path| Settings { height: Some(path), ..on_a_shape(Shape::Plane) });
        assets.mask_map = mask_map.map(|own| picture_scene(&assets.mask_map, &own, monitor)).transpose()?;
        if let Some(picture) = &assets.mask_map {
            place(&mut assets.mask_heights, picture, &scene, monitor)?;
        }
        if index > 0 {
            load_own_map(assets, &scene, layer, index, monitor)?;
            assets.projection = stand_in_projection(assets, &scene, settings, index)?;
        }
    }
    scene.stages.layers = all;
    scene.further_layers = (1..settings.layer_count()).map(|index| scene_of_layer(&scene, index)).collect();
    Ok(scene)
}

fn check_comparable(scene: &Scene, settings: &Settings, index: usize) -> Result<()> {
    match scene.has_vectors() && settings.uses_map() {
        true => Err(Error::setting(
            Key::blend.of_layer(index),
            "max and min compare heights, and a vector map has none to compare; use add or replace",
        )),
        false => Ok(()),
    }
}

fn read_formula(given: &Option<FormulaText>) -> Result<Option<Arc<SurveyedFormula>>> {
    let Some(given) = given else { return Ok(None) };
    let text = given.file().map_or_else(|| Ok(given.0.clone()), read_text)?;
    let formula = Formula::parse(&text).map_err(|mistake| Error::Read {
        path: given.file().unwrap_or(Path::new("the formula")).into(),
        line: Some(mistake.line),
        reason: format!("column {}: {}", mistake.column, mistake.cause),
    })?;
    Ok(Some(Arc::new(SurveyedFormula::new(formula))))
}

fn on_a_shape(shape: Shape) -> Settings {
    Settings { shape, ..Settings::default() }
}

fn picture_scene(earlier: &Option<Arc<Scene>>, settings: &Settings, monitor: &Monitor) -> Result<Arc<Scene>> {
    match earlier {
        Some(earlier) if *earlier.loaded_for == *settings => Ok(earlier.clone()),
        Some(earlier) => earlier.update(settings, monitor).map(Arc::new),
        None => load::afresh(settings, monitor).map(Arc::new),
    }
}

fn load_own_map(
    assets: &mut LayerAssets,
    scene: &Scene,
    layer: &Settings,
    index: usize,
    monitor: &Monitor,
) -> Result<()> {
    // The shape only decides which checker stands in for a missing map.
    let shape =
        if scene.base.own_projection().traits().has_poles { Shape::Icosahedron } else { Shape::Plane };
    let own = picture_scene(&assets.own_map, &on_a_shape(shape).with_values_of(layer, &MAP_KEYS), monitor)?;
    let is_new = assets.own_map.as_ref().is_none_or(|earlier| !Arc::ptr_eq(&earlier.sources, &own.sources));
    if own.has_vectors() || (layer.maps.is_some() && !own.has_height_file) {
        let reason =
            "a further layer needs a height map; only the first layer can have a vector map or a material";
        return Err(Error::setting(Key::maps.of_layer(index), reason));
    } else if is_new && own.materials.has_maps() {
        monitor.warn(format_args!(
            "layer {} takes only the heights from its --maps; the material comes from the first layer's",
            index + 1
        ));
    }
    place(&mut assets.own_heights, &own, scene, monitor)?;
    assets.own_map = Some(own);
    Ok(())
}

/// On a terrain, a picture that says where it lies is moved there, as a colour map is.
fn place(placed: &mut PlacedHeights, picture: &Scene, scene: &Scene, monitor: &Monitor) -> Result<()> {
    let key = (picture.height_map.clone().into(), scene.sources.clone().into());
    let make = |_: &_| {
        let both = picture.sources.first_height().zip(scene.sources.first_height());
        let draped =
            both.filter(|_| scene.sources.mesh.is_none()).map(|((map, info), (ground, ground_info))| {
                DrapeJob { role: Role::Height, map, ground, ground_info, monitor }
                    .heights(&picture.height_map, info)
            });
        Ok(draped.transpose()?.flatten().map_or_else(|| picture.height_map.clone(), Arc::new))
    };
    placed.get_or_make(key, make).map(drop)
}

/// A mesh has one set of UVs, which the first layer's mapping decides. A further layer that needs other UVs gets a
/// projection that works without them.
fn stand_in_projection(
    assets: &mut LayerAssets,
    scene: &Scene,
    settings: &Settings,
    index: usize,
) -> Result<Option<Projection>> {
    let layer = &*settings.as_layer(index);
    let base = &scene.base;
    let sources = &assets.own_map.as_ref().expect("it is loaded first").sources.on_model_of(&scene.sources);
    let prepared = scene.prepared();
    let baked =
        prepared.and_then(|prepared| Some((prepared.preparation.projector?, !prepared.preparation.is_once)));
    let wanted = match prepared {
        Some(prepared) => defaults::projector(layer, sources, &prepared.shell),
        None => defaults::named_projector(layer, sources).filter(|_| !base.has_rim()),
    };
    let projector = match wanted {
        None if baked.is_some() && layer.mapping == Mapping::Uv => {
            let reason =
                "the first layer's --mapping has replaced the model's own UVs; make this layer the first";
            return Err(Error::setting(Key::mapping.of_layer(index), reason));
        }
        None => return Ok((baked.is_some() && layer.mapping == Mapping::Auto).then(|| Triplanar.into())),
        Some(wanted) if Some((wanted, layer.repeat)) == baked => return Ok(None),
        Some(wanted) if wanted.axis.is_some() => wanted,
        // The box mapping has three views too, but can show a map only once.
        Some(_) if layer.repeat => return Ok(Some(Triplanar.into())),
        Some(_) => planar::projector(DVec3::Y),
    };
    let key = (prepared.map(|prepared| prepared.shell.clone()), base.clone().into(), projector);
    Ok(Some(
        assets
            .axial
            .get_or_make(key, |(shell, base, projector)| {
                Ok(Axial::on(base, shell.as_deref().map(Arc::as_ref), *projector))
            })?
            .into(),
    ))
}

fn scene_of_layer(scene: &Scene, layer_index: usize) -> Scene {
    let assets = &scene.stages.layers[layer_index];
    let (own, heights) =
        assets.own_map.as_deref().zip(assets.own_heights.value()).expect("every further layer has one");
    Scene {
        height_map: heights.clone(),
        materials: own.materials.clone(),
        has_height_file: own.has_height_file,
        is_material_set: own.is_material_set,
        true_relief: own.true_relief,
        sources: Arc::new(own.sources.on_model_of(&scene.sources)),
        layer_index,
        further_layers: Arc::default(),
        ..scene.clone()
    }
}
