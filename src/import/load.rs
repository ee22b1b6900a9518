//! Loads what settings name, keeping whatever an earlier scene already holds.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::picture::Picture;
use crate::scene::environment::Environment;
use crate::scene::height_map::HeightMap;
use crate::scene::shapes;
use crate::settings::Shape;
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
            height_map: Arc::new(HeightMap::checker([16, 8])),
            materials: Arc::default(),
            environment: SKY.clone(),
            has_height_file: false,
            is_material_set: false,
            true_relief: None,
            loaded_for: Arc::default(),
        }
    }

    /// The scene for changed settings. Only files that they name anew are read.
    pub fn updated(&self, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let (mut scene, before) = (self.clone(), &self.loaded_for);
        if settings.environment != before.environment {
            scene.environment = match &settings.environment {
                Some(path) => Arc::new(Environment::new(Picture::open(path)?.into_radiance())),
                None => SKY.clone(),
            };
        }
        if settings.height != before.height {
            scene.has_height_file = settings.height.is_some();
            scene.height_map = Arc::new(match &settings.height {
                Some(path) => HeightMap::new(vec![Picture::open(path)?.into_heights()]),
                None => HeightMap::checker([16, 8]),
            });
        }
        if settings.height != before.height || settings.shape != before.shape {
            let [width, height] = scene.height_map.size();
            scene.base = Arc::new(match settings.shape {
                Shape::Icosahedron => shapes::icosahedron(),
                Shape::QuadSphere => shapes::quad_sphere(),
                Shape::Plane => shapes::plane(width as f32 / height as f32),
            });
        }
        scene.loaded_for = Arc::new(settings.clone());
        Ok(scene)
    }

    /// Gives each file its role in `settings`, and returns the scene that holds them.
    pub(crate) fn open_files(&self, files: &[PathBuf], settings: &mut Settings) -> Result<Self> {
        for file in files {
            let picture = Picture::open(file)?;
            let [width, height] = picture.size();
            if picture.is_float() && !picture.is_grey() && width == 2 * height {
                settings.environment = Some(file.clone());
            } else {
                (settings.height, settings.displace) =
                    (Some(file.clone()), crate::settings::Displace::Texture);
                settings.shape = if width == 2 * height { Shape::Icosahedron } else { Shape::Plane };
            }
        }
        self.updated(settings)
    }
}
