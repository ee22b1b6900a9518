//! Describes the ray-traced references.

use super::light::has_atmosphere;
use super::look::appearance;
use super::occlusion::view_space_ao_radius;
use super::{PathDescription, Rasterisation, TraceDescription, lighting};
use crate::camera::Viewpoint;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::settings::{Choice, Normals, Technique, View};
use crate::surface::Surface;
use crate::{Scene, Settings};

/// Describes the true geometry and occlusion in a view of a surface.
pub(crate) fn trace(
    surface: &Surface,
    viewpoint: Viewpoint,
    scene: &Scene,
    settings: &Settings,
) -> TraceDescription {
    let radius = view_space_ao_radius(surface, scene, settings);
    TraceDescription { surface: surface.tessellated(), viewpoint, radius, rays: settings.rays }
}

/// Whether the picture is path-traced.
pub(crate) fn traces_light(settings: &Settings) -> bool {
    settings.technique == Technique::Reference && settings.view == View::Lit
}

pub(super) fn paths(
    camera: &Rasterisation,
    scene: &Scene,
    settings: &Settings,
    time: f64,
) -> PathDescription {
    let mut lighting = lighting(scene, settings, time);
    // The tracer finds the lamps in the environment itself.
    lighting.lamps = None;
    PathDescription {
        surface: camera.surface.tessellated(),
        viewpoint: camera.viewpoint,
        appearance: appearance(&camera.surface, scene, settings),
        lighting,
        has_floor: settings.floor,
        rays: settings.rays,
    }
}

/// Warns of all that a picture with `--technique reference` does not show.
pub(super) fn warn_of_omissions(scene: &Scene, settings: &Settings, monitor: &Monitor) {
    if settings.technique != Technique::Reference || settings.view == View::Ao {
        return;
    }
    if !traces_light(settings) {
        let view = settings.view.name();
        return monitor.warn(format_args!(
            "--technique reference traces only --view lit and ao, so tessellation draws --view {view}"
        ));
    }
    let has_occlusion_map = scene.sources.roles().iter().any(|(role, _)| *role == Role::Occlusion);
    let resizes_lamp = settings.light_size > 0.0 && lighting(scene, settings, 0.0).added.is_none();
    let omissions = [
        (has_atmosphere(scene, settings), "the atmosphere"),
        (has_occlusion_map, "the occlusion map, since it traces the occlusion itself"),
        (resizes_lamp, "--light-size, since it traces the environment's lamps as they are"),
        (settings.normals == Normals::Flat, "flat normals, since the true surface has no facets"),
        (settings.wireframe, "the wireframe, since the true surface has no triangles"),
        (settings.cage, "the cage"),
        (!settings.shadows, "--shadows off, since real light casts shadows"),
    ];
    for (_, omission) in omissions.into_iter().filter(|(applies, _)| *applies) {
        monitor.warn(format_args!("the reference leaves out {omission}"));
    }
}
