//! The assets of the built-in scenes. They are generated when a path such as `builtin:bricks` is read, so a
//! saved scene that names one opens anywhere.

mod bricks;
pub(crate) mod checker;
mod knot;
mod lattice;
pub(crate) mod patterns;
mod scales;
pub(crate) mod shapes;
mod terrain;
mod toadstools;

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, dvec2};

use crate::asset::raster::Raster;
use crate::formats::map_id::MapId;
use crate::formats::material::MaterialDescription;
use crate::formats::picture::DecodedImage;
use crate::{Error, Result};

/// A material at one point. Every number lies in 0..1.
struct MaterialSample {
    height: f64,
    /// The colour is sRGB-encoded.
    color: DVec3,
    roughness: f64,
}

/// A material's name, the side of its maps, and its value at each point of the unit square.
type GeneratedSet = (&'static str, usize, fn(DVec2) -> MaterialSample);

const SETS: [GeneratedSet; 2] = [("builtin:bricks", 768, bricks::at), ("builtin:scales", 256, scales::at)];

/// This names both a cage and its maps.
const TOADSTOOLS: &str = "builtin:toadstools";

fn unknown(path: &Path) -> Error {
    let patterns = patterns::PATTERNS.map(|pattern| pattern.name).join(", ");
    let others = "--maps builtin:bricks, --maps builtin:scales, --mesh builtin:knot, and builtin:toadstools as both --mesh and --maps";
    Error::read(
        path,
        format!("the built-in assets are --height builtin:NAME with terrain, {patterns}; {others}"),
    )
}

/// The maps of a built-in folder such as `builtin:bricks`.
pub(crate) fn description(folder: &Path) -> Result<MaterialDescription> {
    if folder == Path::new(TOADSTOOLS) {
        let height_map = Some(MapId::of_vectors(folder.join("vdm")));
        let color_map = Some(folder.join("color").into());
        return Ok(MaterialDescription { height_map, color_map, ..MaterialDescription::default() });
    }
    let (name, ..) =
        SETS.iter().find(|(name, ..)| Path::new(name) == folder).ok_or_else(|| unknown(folder))?;
    let [height_map, color_map, roughness_map] =
        ["height", "color", "roughness"].map(|map| Some(PathBuf::from(format!("{name}/{map}")).into()));
    Ok(MaterialDescription { height_map, color_map, roughness_map, ..MaterialDescription::default() })
}

/// Generates a built-in picture such as `builtin:terrain` or `builtin:bricks/color`.
pub(crate) fn picture(path: &Path) -> Result<DecodedImage> {
    if path == Path::new("builtin:terrain") {
        return Ok(sampled(1024, |uv| [terrain::height(uv)]));
    }
    if let Some(pattern) = patterns::Pattern::of(path) {
        return Ok(sampled(patterns::SIDE, |uv| [(pattern.height)(uv)]));
    }
    match path.strip_prefix(TOADSTOOLS).ok().and_then(Path::to_str) {
        Some("vdm") => {
            return Ok(DecodedImage::of_vectors(texels(384, |uv| {
                toadstools::vector(uv).map(|part| part as f32)
            })));
        }
        Some("color") => return Ok(sampled(768, toadstools::color)),
        _ => {}
    }
    let set = SETS.iter().find(|(name, ..)| Some(Path::new(name)) == path.parent());
    match (set, path.file_name().and_then(|name| name.to_str())) {
        (Some(&(_, side, at)), Some("height")) => Ok(sampled(side, |uv| [at(uv).height])),
        (Some(&(_, side, at)), Some("color")) => Ok(sampled(side, |uv| at(uv).color.to_array())),
        (Some(&(_, side, at)), Some("roughness")) => Ok(sampled(side, |uv| [at(uv).roughness])),
        _ => Err(unknown(path)),
    }
}

/// Generates a built-in model, as the text of an OBJ file.
pub(crate) fn mesh(path: &Path) -> Result<String> {
    match path.to_str() {
        Some("builtin:knot") => Ok(knot::obj()),
        Some(TOADSTOOLS) => Ok(toadstools::obj()),
        _ => Err(unknown(path)),
    }
}

fn texels<T: Copy + Send>(side: usize, at: impl Fn(DVec2) -> T + Sync) -> Raster<T> {
    Raster::from_fn(side, side, |x, y| at((dvec2(x as f64, y as f64) + 0.5) / side as f64))
}

/// A square 16-bit picture of a function, sampled at the centres of its texels.
fn sampled<const CHANNELS: usize>(side: usize, at: impl Fn(DVec2) -> [f64; CHANNELS] + Sync) -> DecodedImage {
    let words = texels(side, |uv| at(uv).map(|value| (value * 65535.0) as u16));
    DecodedImage::generated([side; 2], CHANNELS, words.texels.into_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::testing::settings;

    #[test]
    fn the_materials_tile() {
        for (name, _, at) in SETS {
            for along in (0..200).map(|step| (f64::from(step) + 0.37) / 200.0) {
                for (uv, across) in [(dvec2(1e-7, along), DVec2::X), (dvec2(along, 1e-7), DVec2::Y)] {
                    let first = at(uv);
                    let last = at(uv + across * (1.0 - 2e-7));
                    assert!((first.height - last.height).abs() < 1e-3, "{name} at {uv}");
                }
            }
        }
    }

    #[test]
    fn the_knot_is_closed_and_has_seams() {
        let scene = Scene::load(&settings("mesh=builtin:knot")).unwrap();
        let stats = &scene.sources.mesh.as_ref().unwrap().shell.stats;
        assert_eq!((stats.open_edges, stats.non_manifold_edges, stats.hard_edges), (0, 0, 0));
        assert!(stats.has_uvs && stats.seam_edges > 0);
    }

    #[test]
    fn an_unknown_asset_is_answered_with_the_known_ones() {
        for line in ["height=builtin:alps", "maps=builtin:terrain", "mesh=builtin:bricks"] {
            let error = Scene::load(&settings(line)).unwrap_err().to_string();
            assert!(error.contains("--mesh builtin:knot"), "{error}");
        }
    }
}
