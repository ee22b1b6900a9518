//! What is drawn, with no OpenGL: shapes, height, light, camera and patches.

pub(crate) mod base;
pub(crate) mod bisection;
pub(crate) mod blur;
pub(crate) mod camera;
pub(crate) mod checker;
pub(crate) mod environment;
mod flight;
pub(crate) mod harmonics;
pub(crate) mod height_map;
pub(crate) mod light;
pub(crate) mod mapped;
pub(crate) mod material;
pub(crate) mod mesh;
pub(crate) mod nearest;
pub(crate) mod noise;
pub(crate) mod patches;
pub(crate) mod ramp;
pub(crate) mod raster;
pub(crate) mod reflections;
pub(crate) mod roughness;
pub(crate) mod shapes;
pub(crate) mod surface;
pub(crate) mod technique;

use std::sync::Arc;

use base::{Base, Form};
use environment::Environment;
use height_map::HeightMap;
use material::Materials;

use crate::Settings;
use crate::settings::{Displace, Normals, Ramp, Shading};

/// The meshes, maps and light that some settings name, in memory. Clones share them.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) base: Arc<Base>,
    /// The built-in checker when no file gives one.
    pub(crate) height_map: Arc<HeightMap>,
    pub(crate) materials: Arc<Materials>,
    pub(crate) environment: Arc<Environment>,
    /// Whether the height map came from a file.
    pub(crate) has_height_file: bool,
    /// Whether the maps are a tiling material, as against a picture of a whole terrain or planet.
    pub(crate) is_material_set: bool,
    /// The amount that shows the height map in true proportion, as a share of one repeat's width.
    pub(crate) true_relief: Option<f64>,
    /// The files that these came from.
    pub(crate) sources: Arc<crate::import::sources::Sources>,
    /// The settings that these were loaded for.
    pub(crate) loaded_for: Arc<Settings>,
}

/// Defaults that depend on what is in the scene.
impl Scene {
    pub(crate) fn default_amount(&self, settings: &Settings) -> f64 {
        let radius = self.base.bounds.radius;
        let [low, high] = self.height_map.range;
        // Float maps are used as stored, in any range.
        let range = if settings.stretch { 1.0 } else { f64::from(high - low).max(1.0) };
        let per_repeat = match (self.base.form, self.is_material_set) {
            (Form::Mesh, _) => {
                let vertices = &self.base.vertices;
                let density = vertices.iter().take(4096).map(|vertex| f64::from(vertex.density)).sum::<f64>()
                    / vertices.len().min(4096) as f64;
                self.true_relief.map_or(0.04, |relief| (relief / density / radius).clamp(0.02, 0.08)) * radius
            }
            (_, true) => 2.0 * self.true_relief.unwrap_or(0.06).clamp(0.02, 0.1),
            (Form::Plane, false) if self.has_height_file => {
                2.0 * self.true_relief.unwrap_or(0.12).clamp(0.1, 0.3)
            }
            (Form::Sphere, false) if self.has_height_file => 0.08,
            _ => 0.1,
        };
        let noise = if self.base.form == Form::Mesh { 0.04 * radius } else { 0.56 };
        match settings.displace {
            Displace::Texture => per_repeat / range / settings.tile.max(1.0),
            Displace::Both => noise / 2.0,
            _ => noise,
        }
    }

    pub(crate) fn default_noise_frequency(&self) -> f64 {
        if self.base.form == Form::Mesh { 8.0 / self.base.bounds.radius } else { 2.2 }
    }

    pub(crate) fn ao_radius(&self, settings: &Settings) -> f64 {
        let share = if self.base.form == Form::Sphere { 0.35 } else { 0.12 };
        settings.ao_radius.unwrap_or(share * self.base.bounds.radius)
    }

    /// In stops. A dark colour map is lifted part of the way to middle grey.
    pub(crate) fn exposure(&self, settings: &Settings) -> f64 {
        settings.exposure.unwrap_or_else(|| {
            self.materials.mean_albedo().map_or(0.0, |albedo| (0.6 * (0.18 / albedo).log2()).clamp(0.0, 1.25))
        })
    }

    /// Whether the same settings give both scenes the same surface.
    pub(crate) fn has_surface_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.base, &other.base)
            && Arc::ptr_eq(&self.height_map, &other.height_map)
            && Arc::ptr_eq(&self.materials, &other.materials)
    }

    pub(crate) fn shading(&self, settings: &Settings) -> Shading {
        settings.material.unwrap_or(if self.materials.has_maps() { Shading::Pbr } else { Shading::Ambient })
    }

    pub(crate) fn ramp(&self, settings: &Settings) -> Ramp {
        settings.ramp.unwrap_or(match (self.base.form, settings.displace) {
            // Faces with one normal must have one colour.
            _ if settings.normals == Normals::Flat => Ramp::Off,
            (Form::Mesh, _) | (_, Displace::None) => Ramp::Off,
            (_, Displace::Texture) if self.is_material_set => Ramp::Off,
            (Form::Plane, Displace::Texture) if self.has_height_file => Ramp::Terrain,
            (Form::Sphere, Displace::Texture) if self.has_height_file => Ramp::Planet,
            _ => Ramp::Agate,
        })
    }
}
