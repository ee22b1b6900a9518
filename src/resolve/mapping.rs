//! How maps lie on the surface: the projection and the tiling that the settings call for.

use glam::dvec2;

use super::size_factor;
use crate::formula::Input;
use crate::settings::Mapping;
use crate::surface::projection::{Equirectangular, Triplanar};
use crate::surface::{BaseSurface, Projection, RepeatSize, TextureMapping, Tiling};
use crate::{Scene, Settings};

pub(super) fn mapping(scene: &Scene, settings: &Settings) -> TextureMapping {
    TextureMapping::new(projection(scene, settings), &scene.base, &tiling(scene, settings))
}

/// The mapping of a layer's relief. A formula needs one UV for each point, which triplanar mapping does not give.
pub(super) fn of_layer(scene: &Scene, settings: &Settings) -> TextureMapping {
    let own = mapping(scene, settings);
    let lacks_uvs = own.projection == Triplanar.into() && !settings.uses_map() && reads_uv(scene, settings);
    if lacks_uvs {
        TextureMapping::new(Equirectangular.into(), &scene.base, &tiling(scene, settings))
    } else {
        own
    }
}

/// Whether a layer's formula or its mask reads `uv`.
pub(super) fn reads_uv(scene: &Scene, settings: &Settings) -> bool {
    let assets = scene.layer_assets();
    let mut formulas =
        assets.formula().filter(|_| settings.displace.has_texture()).into_iter().chain(assets.mask());
    formulas.any(|surveyed| surveyed.formula.tape.reads(&Input::UV))
}

/// The width of one repeat on the base.
pub(super) fn repeat_width(scene: &Scene, settings: &Settings) -> f64 {
    tiling(scene, settings).repeat_size(projection(scene, settings), &scene.base).sides.x
}

fn projection(scene: &Scene, settings: &Settings) -> Projection {
    if let Some(stand_in) = scene.layer_assets().projection {
        return stand_in;
    }
    let is_pattern = scene.is_material_set && settings.repeat && !scene.has_vectors();
    match scene.mapping(settings) {
        Mapping::Triplanar => Triplanar.into(),
        Mapping::Sphere => Equirectangular.into(),
        Mapping::Auto if is_pattern => scene.base.pattern_projection(),
        // The box, cylinder and planar mappings were baked into the base's UVs when the scene was loaded.
        Mapping::Auto | Mapping::Uv | Mapping::Box | Mapping::Cylinder | Mapping::Planar => {
            scene.base.own_projection()
        }
    }
}

fn tiling(scene: &Scene, settings: &Settings) -> Tiling {
    let has_own_picture = settings.uses_map() || scene.materials.has_maps();
    let aspect =
        scene.layer_assets().mask_map.as_deref().filter(|_| !has_own_picture).unwrap_or(scene).map_aspect();
    let size = settings.tile_size.map(|size| RepeatSize {
        sides: dvec2(size.width, size.height.unwrap_or(size.width / aspect)) / size_factor(scene, settings),
        keeps_aspect: size.height.is_none(),
    });
    Tiling {
        count: settings.tile,
        size,
        aspect,
        rotation: settings.map_rotation.to_radians(),
        offset: settings.map_offset.into(),
        repeats: settings.repeat,
        flips_v: settings.flip_v,
    }
}
