//! Test helpers that stack layers on a surface, with maps that need no file.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;

use crate::Settings;
use crate::asset::height_map::HeightMap;
use crate::asset::raster::{Heights, Raster};
use crate::settings::NoiseKind;
use crate::surface::source::{MapSource, MapTexels, Noise, Source};
use crate::surface::{Displacement, Layer, Projection, Surface, TextureMapping, Tiling};

/// A smooth square map that tiles, with this many waves along u and along v.
pub(super) fn waves(side: usize, [along_u, along_v]: [f64; 2]) -> MapTexels {
    let wave = |texel: usize, count: f64| (TAU * count * (texel as f64 + 0.5) / side as f64).cos();
    let texels = Raster::from_fn(side, side, |x, y| (0.5 + 0.5 * wave(x, along_u) * wave(y, along_v)) as f32);
    let map = Arc::new(HeightMap::new(vec![Heights::Float(texels)])).into();
    MapTexels { map, gain: 1.0, bias: 0.0, materials: None }
}

/// A mask that is 0 in places, 1 in places, and runs past both, so that it must be clamped.
pub(super) fn blotches(side: usize) -> MapTexels {
    MapTexels { gain: 2.0, bias: -0.5, ..waves(side, [1.0, 1.0]) }
}

pub(super) fn noise(seed: u32) -> Source {
    let frequency = 1.3;
    let octaves = 2;
    let drifted = 0.0;
    Noise::new(NoiseKind::Fbm, frequency, octaves, seed, drifted).into()
}

pub(super) fn tiled(surface: &Surface, projection: impl Into<Projection>, count: f64) -> TextureMapping {
    let tiling = Tiling {
        count,
        size: None,
        aspect: 1.0,
        rotation: 0.0,
        offset: DVec2::new(0.1, 0.0),
        repeats: true,
        flips_v: false,
    };
    TextureMapping::new(projection.into(), &surface.base, &tiling)
}

pub(super) fn map_layer(surface: &Surface, texels: MapTexels, mapping: TextureMapping, amount: f64) -> Layer {
    // Differs from the usual 0.5, so that a test fails if the layer's own midlevel is ignored.
    let midlevel = 0.4;
    Layer::new(
        MapSource::new(texels, mapping, surface.base.clone(), amount, midlevel).into(),
        mapping,
        amount,
        midlevel,
    )
}

/// The layer with a map as its mask.
pub(super) fn masked(layer: Layer, texels: MapTexels, surface: &Surface) -> Layer {
    let mask = MapSource::new(texels, layer.mapping, surface.base.clone(), layer.amount, 0.0);
    Layer { masks: vec![mask.into()], ..layer }
}

/// The surface with these layers on top of its own.
pub(super) fn stacked(surface: &Surface, layers: impl IntoIterator<Item = Layer>) -> Surface {
    let own = surface.displacement.layers().iter().map(|weighted| weighted.layer.clone());
    let displacement = Displacement::new(own.chain(layers).collect(), surface.displacement.midlevel);
    Surface::new(surface.base.clone(), displacement, surface.mapping, surface.technique, surface.scale)
}

/// The surface of the settings' own scene.
pub(super) fn surface_of(settings: &Settings) -> Surface {
    crate::resolve::surface(&crate::Scene::load(settings).unwrap(), settings, 0.0)
}
