//! A material as files describe it, before any map is read.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    /// Linear.
    pub color: Option<[f32; 3]>,
    pub roughness: Option<f32>,
    pub metalness: Option<f32>,
    pub height_map: Option<PathBuf>,
    /// An MTL's `bump`, which holds heights or normals: only its content tells.
    pub bump_map: Option<PathBuf>,
    pub color_map: Option<PathBuf>,
    pub normal_map: Option<PathBuf>,
    pub roughness_map: Option<PathBuf>,
    pub metalness_map: Option<PathBuf>,
    pub occlusion_map: Option<PathBuf>,
}
