//! Measures a displaced surface against the sculpt that its maps were baked from.

use glam::dvec2;
use rayon::prelude::*;

use super::ErrorMap;
use crate::bake::distance::{MAX_SAMPLES, SculptDistances};
use crate::bake::{SurfaceMesh, fit_heights};
use crate::monitor::Monitor;
use crate::output::sculpt_file::SculptFile;
use crate::trace::Ray;
use crate::{Result, Scene, Settings, resolve};

pub(crate) struct SculptErrors {
    pub distances: SculptDistances,
    /// The amount and the midlevel with which a height map would come nearest.
    pub best_fit: Option<[f64; 2]>,
    /// In percent of the sculpt's size. It is empty unless it is asked for.
    pub map: ErrorMap,
}

pub(crate) fn measure_sculpt(
    scene: &Scene,
    settings: &Settings,
    file: &SculptFile,
    wants_map: bool,
    monitor: &Monitor,
) -> Result<SculptErrors> {
    let surface = resolve::surface(scene, settings, settings.time).tessellated();
    let displaced = &SurfaceMesh::new(&surface, MAX_SAMPLES, monitor)?;
    let sculpt = &file.placed_round(&surface, MAX_SAMPLES, monitor)?.mesh;
    let distances = SculptDistances::between(displaced, sculpt, monitor)?;
    let bare = surface
        .displacement
        .sole_map()
        .map(|_| SurfaceMesh::new(&surface.bare(), MAX_SAMPLES, monitor))
        .transpose()?;

    // Each pixel shows the worse of the two surfaces there, so that both what is lost and what is added light up.
    let viewpoint = resolve::viewpoint(&surface, settings, settings.time, settings.resolution);
    let [width, height] = settings.resolution;
    let error_at = |pixel: u32| {
        let place = dvec2(f64::from(pixel % width), f64::from(pixel / width)) + 0.5;
        let centred =
            (place - 0.5 * dvec2(width.into(), height.into())) * dvec2(1.0, -1.0) / f64::from(height);
        let (start, step) = viewpoint.ray_in_model(centred);
        let to_world = displaced.world_from_model;
        let ray = Ray {
            start: to_world.transform_point3(start),
            direction: to_world.matrix3 * step,
            reach: f64::INFINITY,
        };
        let distance = |(seen, other): (&SurfaceMesh, &SurfaceMesh)| {
            Some(other.distance(seen.position(seen.rays().first_hit(ray, |_| true)?.into())))
        };
        let worse =
            [(displaced, sculpt), (sculpt, displaced)].into_iter().filter_map(distance).reduce(f64::max);
        worse.map(|distance| 100.0 * distance / distances.size)
    };
    Ok(SculptErrors {
        distances,
        best_fit: bare.and_then(|bare| fit_heights(displaced, &bare, sculpt)),
        map: (0..if wants_map { width * height } else { 0 }).into_par_iter().map(error_at).collect(),
    })
}
