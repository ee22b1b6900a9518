//! The displaced surface: its sources, their amount, how maps lie on it, and the technique that can show it.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};

use super::dense_splits;
use crate::monitor::Monitor;
use crate::settings::{Choice, Displace, Lod, Mapping, Technique, Up};
use crate::surface::source::noise::MAX_OCTAVES;
use crate::surface::source::{MapSource, Noise, Source};
use crate::surface::technique::Rungs;
use crate::surface::{BaseSurface, Displacement, Projection, Subject, Surface, TextureMapping};
use crate::{Scene, Settings};

/// A fixed level has no footprint that would end the sum of octaves.
const FIXED_LEVEL_OCTAVES: usize = 6;
/// The densest mesh for `vertex`: about 700 MB.
const MAX_DENSE_TRIANGLES: u64 = 1 << 25;

pub(crate) fn surface(scene: &Scene, settings: &Settings, time: f64) -> Surface {
    let mapping = mapping(scene, settings);
    let amount = settings.amount.unwrap_or_else(|| default_amount(scene, settings));
    let displacement = Displacement::new(sources(scene, settings, mapping, time), amount, settings.midlevel);
    let mut technique = settings.technique;
    while let Some((_, fallback)) = obstacle(technique, &displacement, scene, settings) {
        technique = fallback;
    }
    let scale = DVec3::from(settings.scale);
    let scale = match settings.up {
        Up::Y => scale,
        Up::Z => scale.xzy(),
    };
    Surface::new(scene.base.clone().into(), displacement, mapping, technique, scale)
}

fn sources(scene: &Scene, settings: &Settings, mapping: TextureMapping, time: f64) -> Vec<Source> {
    let map = || {
        let [low, high] = scene.height_map.range.map(f64::from);
        let (gain, bias) = if settings.stretch && high > low {
            (1.0 / (high - low), -low / (high - low))
        } else {
            (1.0, 0.0)
        };
        let levels = if settings.invert { [-gain, 1.0 - bias] } else { [gain, bias] };
        let (base, materials) = (scene.base.clone().into(), scene.materials.clone().into());
        MapSource::new(scene.height_map.clone().into(), levels, mapping, base, materials, settings.midlevel)
            .into()
    };
    let noise = || {
        let enough = if settings.lod == Lod::Fixed { FIXED_LEVEL_OCTAVES } else { MAX_OCTAVES };
        let octaves = settings.noise_octaves.map_or(enough, |octaves| octaves as usize);
        Noise::new(noise_frequency(scene, settings), octaves, settings.seed, settings.drift * time).into()
    };
    match settings.displace {
        Displace::Texture => vec![map()],
        Displace::Noise => vec![noise()],
        Displace::Both => vec![map(), noise()],
        Displace::None => Vec::new(),
    }
}

fn mapping(scene: &Scene, settings: &Settings) -> TextureMapping {
    let (mesh, is_globe) = (scene.base.mesh(), scene.base.traits().subject == Subject::Globe);
    let projection = match settings.mapping {
        Mapping::Auto if is_globe && scene.is_material_set => Projection::Triplanar,
        Mapping::Auto | Mapping::Uv if is_globe => Projection::Equirectangular,
        Mapping::Auto | Mapping::Uv if mesh.has_uvs => Projection::Uv,
        Mapping::Auto | Mapping::Uv | Mapping::Triplanar => Projection::Triplanar,
        Mapping::Sphere => Projection::Equirectangular,
    };
    let (tile, tiled) = (settings.tile, settings.tile != 1.0);
    let [width, height] = scene.height_map.size().map(|side| side as f64);
    let (tile, repeat) = match projection {
        // Only a whole number of repeats meets itself at the date line.
        Projection::Equirectangular => (dvec2(tile.round().max(1.0), tile), [true, tiled]),
        Projection::Triplanar => {
            (dvec2(height, width) / width.max(height) * tile * 0.5 / mesh.bounds.radius, [true; 2])
        }
        Projection::Uv => (DVec2::splat(tile), [tiled || !mesh.uvs_fit_once; 2]),
    };
    TextureMapping { projection, tile, repeat }
}

/// Relief that reads well at first sight. A map's own proportion counts, as far as that stays visible and whole.
pub(crate) fn default_amount(scene: &Scene, settings: &Settings) -> f64 {
    let (subject, mesh) = (scene.base.traits().subject, scene.base.mesh());
    let (radius, [low, high]) = (mesh.bounds.radius, scene.height_map.range);
    // Float maps are used as stored, in any range.
    let range = if settings.stretch { 1.0 } else { f64::from(high - low).max(1.0) };
    let per_repeat = || match subject {
        Subject::Model => {
            let some = mesh.vertices.iter().take(4096);
            let density =
                some.clone().map(|vertex| f64::from(vertex.density)).sum::<f64>() / some.len() as f64;
            scene.true_relief.map_or(0.04, |relief| (relief / density / radius).clamp(0.02, 0.08)) * radius
        }
        Subject::Globe | Subject::Ground if scene.is_material_set => {
            2.0 * scene.true_relief.unwrap_or(0.06).clamp(0.02, 0.1)
        }
        Subject::Globe | Subject::Ground if !scene.has_height_file => 0.1,
        Subject::Ground => 2.0 * scene.true_relief.unwrap_or(0.12).clamp(0.1, 0.3),
        Subject::Globe => 0.08,
    };
    let noise = match subject {
        Subject::Model => 0.04 * radius,
        Subject::Globe | Subject::Ground => 0.56,
    };
    match settings.displace {
        Displace::Texture => per_repeat() / range / settings.tile.max(1.0),
        Displace::Both => noise / 2.0,
        Displace::Noise | Displace::None => noise,
    }
}

pub(crate) fn noise_frequency(scene: &Scene, settings: &Settings) -> f64 {
    settings.noise_frequency.unwrap_or(match scene.base.traits().subject {
        Subject::Model => 8.0 / scene.base.mesh().bounds.radius,
        Subject::Globe | Subject::Ground => 2.2,
    })
}

/// Why a technique cannot be used, and the one to try instead.
fn obstacle(
    technique: Technique,
    displacement: &Displacement,
    scene: &Scene,
    settings: &Settings,
) -> Option<(String, Technique)> {
    let has_height = !displacement.sources().is_empty();
    let dense_triangles =
        || (scene.base.mesh().triangles.len() as u64) << (2 * dense_splits(scene, settings));
    Some(match technique {
        Technique::Vertex if dense_triangles() > MAX_DENSE_TRIANGLES => {
            (format!("the mesh would have over {MAX_DENSE_TRIANGLES} triangles"), Technique::Occlusion)
        }
        Technique::Occlusion | Technique::Parallax if !has_height => {
            ("there is no height".into(), Technique::Normal)
        }
        Technique::Normal if !has_height && scene.materials.normals.is_empty() => {
            ("there is neither height nor a normal map".into(), Technique::Smooth)
        }
        _ if Rungs::of(technique).casts_rays() && !displacement.is_height_field() => {
            ("the displacement is not a height field".into(), Technique::Tessellation)
        }
        _ => return None,
    })
}

pub(super) fn warn_of_fallback(surface: &Surface, scene: &Scene, settings: &Settings, monitor: &Monitor) {
    if let Some((reason, _)) = obstacle(settings.technique, &surface.displacement, scene, settings) {
        let (asked, used) = (settings.technique.name(), surface.technique.name());
        monitor.warn(format_args!("the {asked} technique falls back to {used}, since {reason}"));
    }
}
