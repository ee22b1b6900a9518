//! Which technique draws a surface, and the ladder that `auto` steps down.

use super::Scene;
use super::surface::Surface;
use crate::Settings;
use crate::settings::{Choice, Displace, Technique};

/// `auto` has left tessellation when the relief is this many pixels high. `glsl/surface/ladder.glsl` has the other rungs.
pub(crate) const FLAT_PIXELS: f64 = 8.0;

/// The share of a rung over which one technique blends into the next.
pub(crate) const BLEND: f64 = 0.5;

/// The densest mesh for `vertex`: about 700 MB.
const MAX_DENSE_TRIANGLES: u64 = 1 << 25;

/// How many times `vertex` splits each base triangle in four.
pub(crate) fn dense_splits(scene: &Scene, settings: &Settings) -> u32 {
    let within = |triangles: u32| (triangles as usize / scene.base.triangles.len()).max(1).ilog2() / 2;
    settings.subdivide.unwrap_or(within(1_400_000)).min(settings.max_triangles.map_or(u32::MAX, within))
}

/// The technique that the settings ask for or, with a warning, the next one that can be used.
pub(crate) fn usable(scene: &Scene, settings: &Settings) -> Technique {
    let obstacle = |technique| match technique {
        Technique::Vertex
            if (scene.base.triangles.len() as u64) << (2 * dense_splits(scene, settings))
                > MAX_DENSE_TRIANGLES =>
        {
            Some(format!("the mesh would have over {MAX_DENSE_TRIANGLES} triangles"))
        }
        Technique::Occlusion | Technique::Parallax if settings.displace == Displace::None => {
            Some("there is no height".into())
        }
        Technique::Normal if settings.displace == Displace::None && scene.materials.normals.is_empty() => {
            Some("there is neither height nor a normal map".into())
        }
        _ => None,
    };
    let Some(reason) = obstacle(settings.technique) else { return settings.technique };
    let mut fallback = settings.technique;
    while obstacle(fallback).is_some() {
        fallback = fallback.next();
    }
    log::warn!(
        "the {} technique falls back to {}, since {reason}",
        settings.technique.name(),
        fallback.name()
    );
    fallback
}

impl Surface<'_> {
    /// The depth of the relief, as a length.
    pub fn relief_depth(&self) -> f64 {
        let [low, high] = self.offsets(self.usual_heights());
        high - low
    }

    /// The surface that the polygons follow.
    pub fn geometry(self) -> Self {
        match self.technique {
            Technique::Tessellation | Technique::Vertex | Technique::Auto => self,
            _ => Self { map: None, noise: None, ..self },
        }
    }
}
