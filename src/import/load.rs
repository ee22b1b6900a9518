//! Loads what settings name, keeping whatever an earlier scene already holds.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::bare::refuse_foreign;
use super::decode::{Decoded, Opened, Order};
use super::folder::Siblings;
use super::layers::{Stock, plan};
use super::obj::Model;
use super::recipe::Recipe;
use super::sources::{MeshSource, Role, Sources};
use crate::scene::base::Form;
use crate::scene::blur::blurred;
use crate::scene::checker::Checker;
use crate::scene::environment::Environment;
use crate::scene::height_map::HeightMap;
use crate::scene::shapes;
use crate::settings::{Mapping, Shape};
use crate::{Result, Scene, Settings};

static SKY: LazyLock<Arc<Environment>> = LazyLock::new(|| Arc::new(Environment::sky()));

impl Scene {
    /// Reads the files that the settings name.
    pub fn load(settings: &Settings) -> Result<Self> {
        Self::empty().updated(settings)
    }

    pub(crate) fn empty() -> Self {
        Self {
            base: Arc::new(shapes::icosahedron()),
            height_map: Arc::new(Checker::Globe.height_map()),
            materials: Arc::default(),
            environment: SKY.clone(),
            has_height_file: false,
            is_material_set: false,
            true_relief: None,
            sources: Arc::default(),
            loaded_for: Arc::default(),
        }
    }

    /// The scene for changed settings. Only files that they name anew are read.
    pub fn updated(&self, settings: &Settings) -> Result<Self> {
        self.updated_with(settings, Opened::default())
    }

    pub(super) fn updated_with(&self, settings: &Settings, opened: Opened) -> Result<Self> {
        let (mut scene, before) = (self.clone(), &*self.loaded_for);
        if settings == before {
            return Ok(scene);
        }
        settings.validate()?;
        scene.loaded_for = Arc::new(settings.clone());
        if settings.mesh != before.mesh || (settings.mesh.is_some() && settings.up != before.up) {
            scene.read_mesh()?;
        }
        scene.read_pictures(self, opened)?;
        scene.judge_maps();
        scene.fit_base(self);
        scene.fit_height_map(self);
        Ok(scene)
    }

    fn read_mesh(&mut self) -> Result<()> {
        let sources = Arc::make_mut(&mut self.sources);
        (sources.mesh, sources.has_tangents) = (None, false);
        if let Some(path) = &self.loaded_for.mesh {
            refuse_foreign(path)?;
            let Model { base, materials: mut recipes, facts } = Model::open(path, self.loaded_for.up)?;
            let mut siblings = Siblings::default();
            recipes.iter_mut().for_each(|recipe| recipe.find_height(&mut siblings));
            sources.mesh = Some(Arc::new(MeshSource { facts, recipes }));
            self.base = Arc::new(base);
        }
        Ok(())
    }

    /// Brings the materials, the unblurred heights and the environment up to date.
    fn read_pictures(&mut self, earlier: &Self, opened: Opened) -> Result<()> {
        let (settings, before) = (self.loaded_for.clone(), &earlier.loaded_for);
        let has_new_maps =
            (&settings.mesh, &settings.maps, settings.normal_format, Recipe::named_in(&settings))
                != (&before.mesh, &before.maps, before.normal_format, Recipe::named_in(before));
        let has_new_light = settings.environment != before.environment;
        if !has_new_maps && !has_new_light {
            return Ok(());
        }
        let sources = Arc::make_mut(&mut self.sources);
        let mut orders = BTreeMap::new();
        let recipes = has_new_maps.then(|| order_maps(&settings, sources, &mut orders)).transpose()?;
        if has_new_light && let Some(path) = &settings.environment {
            let order = orders.entry(path.clone()).or_default();
            order.roles.insert(Role::Environment);
            order.is_required = true;
        }
        let mut decoded = Decoded::read(orders, opened)?;
        sources.pictures.extend(decoded.pictures.drain());
        if has_new_light {
            sources.environment.clone_from(&settings.environment);
            let radiance = decoded.radiance.take();
            self.environment = radiance.map_or_else(|| SKY.clone(), |map| Arc::new(Environment::new(map)));
        }
        if let Some(recipes) = recipes {
            self.materials =
                Stock { decoded, earlier }.materials(recipes, settings.normal_format, sources)?;
        }
        Ok(())
    }

    fn judge_maps(&mut self) {
        let (sources, settings) = (&self.sources, &self.loaded_for);
        let (height, normal) =
            (sources.first_of(&sources.layers.heights), sources.first_of(&sources.layers.normals));
        let is_globe = height.or(normal).is_some_and(|known| known.facts.size[0] == 2 * known.facts.size[1]);
        self.has_height_file = height.is_some();
        self.is_material_set =
            settings.maps.is_some() || (normal.is_some() && settings.mesh.is_none() && !is_globe);
        let on_the_ground =
            height.and_then(|known| known.ground_size).map(|[width, depth]| 1.0 / width.max(depth));
        let mut reliefs =
            self.materials.list.iter().map(|material| f64::from(material.relief_in_normal_map.abs()));
        self.true_relief = on_the_ground.or(reliefs.find(|relief| *relief > 0.0));
    }

    fn fit_base(&mut self, earlier: &Self) {
        let (settings, before, aspect) = (&self.loaded_for, &earlier.loaded_for, self.sources.aspect());
        if settings.mesh.is_some() {
            if self.base.has_uvs && !self.materials.normals.is_empty() && !self.sources.has_tangents {
                Arc::make_mut(&mut self.base).add_tangents();
                Arc::make_mut(&mut self.sources).has_tangents = true;
            }
        } else if before.mesh.is_some()
            || settings.shape != before.shape
            || (settings.shape == Shape::Plane && aspect != earlier.sources.aspect())
        {
            self.base = Arc::new(match settings.shape {
                Shape::Icosahedron => shapes::icosahedron(),
                Shape::QuadSphere => shapes::quad_sphere(),
                Shape::Plane => shapes::plane(aspect as f32),
            });
        }
    }

    /// Chooses between the files and the checker, and blurs.
    fn fit_height_map(&mut self, earlier: &Self) {
        let (blur, paths) = (self.loaded_for.blur, &self.sources.layers.heights);
        let is_same = blur == earlier.loaded_for.blur && *paths == earlier.sources.layers.heights;
        if is_same && (self.has_height_file || self.checker() == earlier.checker()) {
            return;
        }
        let sharp = self.sources.sharp_heights.clone();
        let sharp = sharp.unwrap_or_else(|| Arc::new(self.checker().height_map()));
        let tiles =
            |layer| paths.get(layer).map_or([true; 2], |path| self.sources.pictures[path].facts.tiles);
        let layers =
            sharp.layers.iter().enumerate().map(|(layer, levels)| blurred(&levels[0], blur, tiles(layer)));
        self.height_map =
            if blur == 0.0 { sharp.clone() } else { Arc::new(HeightMap::new(layers.collect())) };
    }

    fn checker(&self) -> Checker {
        let mapping = self.loaded_for.mapping;
        let is_triplanar =
            mapping == Mapping::Triplanar || (mapping == Mapping::Auto && self.is_material_set);
        match self.base.form == Form::Sphere && !is_triplanar {
            true if self.loaded_for.tile == 1.0 => Checker::Globe,
            true => Checker::Wide,
            false => Checker::Square,
        }
    }
}

/// Each material's recipe, with an order for every map that the scene does not hold yet.
fn order_maps(
    settings: &Settings,
    sources: &Sources,
    orders: &mut BTreeMap<PathBuf, Order>,
) -> Result<Vec<Recipe>> {
    let chosen = Recipe::chosen_in(settings)?;
    let mut recipes =
        sources.mesh.as_ref().map_or_else(|| vec![Recipe::default()], |mesh| mesh.recipes.clone());
    for recipe in &mut recipes {
        recipe.take_maps_of(&chosen);
        recipe.settle_bump(&sources.pictures);
        for (role, path) in recipe.maps().filter(|(role, path)| sources.layers.find(*role, path).is_none()) {
            let order = orders.entry(path.clone()).or_default();
            order.roles.insert(role);
            order.is_required |= chosen.maps().any(|(_, chosen)| chosen == path);
        }
        if let Some(path) = &recipe.bump_map {
            orders.entry(path.clone()).or_default().is_bump = true;
        }
    }
    // Too many layers are refused before any is decoded.
    plan(&recipes)?;
    Ok(recipes)
}
