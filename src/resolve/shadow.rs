//! The orthographic views that the shadow map and the floor's occlusion are drawn from.

use glam::DVec3;

use super::{Rasterisation, Rasteriser, ShadowView};
use crate::camera::{FramedView, Framing, Viewpoint};
use crate::lighting::light::{Light, Lighting};
use crate::lod::DetailRule;
use crate::settings::Lod;
use crate::surface::BaseSurface;

/// The shadow map's side, as a multiple of the picture's shorter side.
const SHARPNESS: f64 = 1.75;
/// Under a low sun each texel lies long on level ground, so the map is made sharper. The sun is low if the sine of its
/// elevation is under `LOW_SUN_SINE`.
const LOW_SUN_SHARPNESS: f64 = 3.5;
const LOW_SUN_SINE: f64 = 0.35;
/// When a long object is framed at this field of view, a texel of its map spans at most `USUAL_TEXEL` pixels.
const USUAL_FOV: f64 = 30.0;
const USUAL_TEXEL: f64 = 1.4;
const SMALLEST_SIDE: f64 = 512.0;
const LARGEST_SIDE: f64 = 4096.0;
/// The length of a map's triangle edges in texels, as a multiple of the picture's in pixels. A map that is drawn again
/// for every frame gets coarser triangles than one that is kept.
const KEPT_COARSENING: f64 = 0.85;
const HURRIED_COARSENING: f64 = 1.25;
/// The side of the depth maps that the floor's occlusion is found from.
const OUTLINE_SIDE: u32 = 768;
/// The texels of a lamp's map may be wider than those of a hard shadow, by this many times the tangent of the lamp's
/// angular radius, up to a limit.
const COARSENING_PER_SPREAD: f64 = 15.0;
const MAX_COARSENING: f64 = 2.5;

/// The view from a light. `is_hurried` says that each frame of a moving picture needs a new one.
pub(super) fn shadow_view(
    camera: &Rasterisation,
    lighting: &Lighting,
    light: &Light,
    is_hurried: bool,
) -> ShadowView {
    let coarsening =
        if light.is_lamp() { (COARSENING_PER_SPREAD * light.spread).clamp(1.0, MAX_COARSENING) } else { 1.0 };
    let toward_light = lighting.in_model(light, camera.surface.scale);
    let side = (map_side(camera, toward_light, is_hurried).min(LARGEST_SIDE) / coarsening).max(SMALLEST_SIDE);
    ShadowView { view: from_afar(camera, toward_light, side as u32, is_hurried), coarsening }
}

/// The side that the map of a hard shadow needs. It never depends on where the camera stands.
fn map_side(camera: &Rasterisation, toward_light: DVec3, is_hurried: bool) -> f64 {
    let surface = &camera.surface;
    let size @ [width, height] = camera.chooser.size;
    let is_sun_low = surface.base.level_up().is_some_and(|up| up.dot(toward_light).abs() < LOW_SUN_SINE);
    let sharpness = if is_sun_low && !is_hurried { LOW_SUN_SHARPNESS } else { SHARPNESS };
    let mut side = f64::from(width.min(height)) * sharpness;
    if !surface.base.traits().fills_its_bounds && surface.displacement.is_height_field() && !is_hurried {
        // A long object fills the picture's width, and so is larger than its shorter side suggests.
        let toward_eye = surface.base.defaults().toward_eye.normalize();
        let view = FramedView { toward_eye, fov: USUAL_FOV, size, spins: false };
        let distance = Framing::estimate(surface, view).distance;
        let [usual, whole] =
            [surface.usual_bounds(), surface.bounds()].map(|ball| surface.in_world(ball).radius);
        let pixel = (distance - usual) * 2.0 * (USUAL_FOV.to_radians() / 2.0).tan() / f64::from(height);
        side = side.max(2.0 * whole / (USUAL_TEXEL * pixel));
    }
    side
}

/// The surface from below and from above.
pub(super) fn outlines(camera: &Rasterisation, is_hurried: bool) -> [Rasterisation; 2] {
    [DVec3::NEG_Y, DVec3::Y].map(|side| from_afar(camera, side, OUTLINE_SIDE, is_hurried))
}

fn from_afar(camera: &Rasterisation, toward_light: DVec3, side: u32, is_hurried: bool) -> Rasterisation {
    let viewpoint = Viewpoint::from_light(camera.surface.bounds(), toward_light, side);
    // Tessellation casts a shell's shadows. Its depths have no error from steps, which would make the surface shade itself.
    let (rasteriser, detail) = match camera.rasteriser {
        Rasteriser::Prisms => {
            (Rasteriser::Tessellator, DetailRule { lod: Lod::Screen, subdivide: 0, ..camera.detail })
        }
        same => (same, camera.detail.clone()),
    };
    Rasterisation {
        rasteriser,
        detail: DetailRule {
            edge_pixels: camera.detail.edge_pixels
                * if is_hurried { HURRIED_COARSENING } else { KEPT_COARSENING },
            // `auto` casts the shadows of the whole relief, whatever the camera makes of it.
            ladder_distance: f64::INFINITY,
            // Where the camera chooses the patches, it must keep those that it cannot see.
            cull: camera.detail.lod != Lod::Distance && !matches!(rasteriser, Rasteriser::Grid(_)),
            ..detail
        },
        // Coarse facets must cast the shadows of those same facets.
        chooser: if camera.detail.lod == Lod::Distance { camera.chooser } else { viewpoint },
        viewpoint,
        ..camera.clone()
    }
}
