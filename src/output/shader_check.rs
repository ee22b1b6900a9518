//! Refuses to trace or export a surface that the user's shaders have changed.
//!
//! The references and the exports evaluate the surface on the CPU, which knows nothing of `--shaders`. Whether an edit
//! changes the surface is found by drawing it both ways. Edits to the occlusion, the light, the parallax or the level of
//! detail therefore pass, in whichever file they are.

use std::path::PathBuf;

use glam::{DVec3, UVec2, Vec4};

use super::resolved_camera;
use crate::monitor::Monitor;
use crate::resolve::{self, Shot};
use crate::settings::{CameraPath, Key, Lod, Technique, View};
use crate::surface::{BaseSurface, Surface};
use crate::{Error, Renderer, Result, Scene, Settings};

const SIDE: u32 = 160;
const ZOOM: f64 = 32.0;
/// The base is split into about this many triangles, which are then drawn without tessellation.
const TRIANGLES: usize = 25_000;
/// A pixel differs if its position has moved by this many pixel widths, or its height by this much over the zoom.
const POSITION_TOLERANCE: f32 = 0.05;
const HEIGHT_TOLERANCE: f32 = 1e-3;
/// Rounding may move an outline across a few pixels.
const TOLERATED_PIXELS: usize = 4;

/// The last surface that passed, with the folder and the generation of the shaders that it passed with.
pub(super) type CheckedSurface = (Surface, PathBuf, u64);

impl Renderer {
    /// Fails if the folder of `--shaders` draws another surface than the built-in shaders do. `job` names what would
    /// then be wrong.
    pub(crate) fn check_shaders(&mut self, scene: &Scene, settings: &Settings, job: &str) -> Result<()> {
        let Some(folder) = &settings.shaders else { return Ok(()) };
        let surface = resolve::surface(scene, settings, settings.time).tessellated();
        let at_rest = resolve::surface(scene, settings, 0.0).tessellated();
        let checked = (at_rest, folder.clone(), self.frames.shader_generation());
        if self.checked_surface.as_ref() == Some(&checked) {
            return Ok(());
        }
        for view in trial_views(scene, settings) {
            if self.differs(scene, &surface, &view)? {
                let reason = format!(
                    "the shaders in '{}' change the surface, and {job} knows only the built-in one; give your height \
                     function with --formula, or undo the edit to the height or the positions",
                    folder.display()
                );
                return Err(Error::setting(Key::shaders, reason));
            }
        }
        self.checked_surface = Some(checked);
        Ok(())
    }

    /// Compares a whole view, and then a magnified part of it, which shows the finer octaves and mip levels.
    fn differs(&mut self, scene: &Scene, surface: &Surface, view: &Settings) -> Result<bool> {
        let shot = &Shot { linear: true, ..Shot::new(view.time, [SIDE; 2]) };
        let mut frame = resolve::frame_of(surface.clone(), scene, view, shot, self.driver(view)?);
        for zoom in [1.0, ZOOM] {
            frame.execution.shader_folder.clone_from(&view.shaders);
            let drawn = self.frames.positions_and_heights(&frame)?;
            frame.execution.shader_folder = None;
            let built_in = self.frames.positions_and_heights(&frame)?;
            let viewpoint = &mut frame.camera.viewpoint;
            let is_same = |drawn: Vec4, built_in: Vec4| {
                let width = viewpoint.width_at(f64::from(-built_in.z)) as f32;
                let apart = drawn - built_in;
                apart.truncate().length() <= POSITION_TOLERANCE * width
                    && apart.w.abs() <= HEIGHT_TOLERANCE / zoom as f32
            };
            let differing = drawn.iter().zip(&built_in).filter(|&(&a, &b)| !is_same(a.into(), b.into()));
            if differing.count() > TOLERATED_PIXELS {
                return Ok(true);
            }
            let Some(place) = covered_place(&built_in) else { break };
            *viewpoint = viewpoint.magnified(place, ZOOM, SIDE);
        }
        Ok(false)
    }
}

/// The place of the covered pixel that is nearest to the middle, in shares of the picture's side from the top left.
fn covered_place(positions: &[[f32; 4]]) -> Option<[f64; 2]> {
    let covered = (0..).zip(positions).filter(|(_, position)| position[2] != 0.0);
    let places =
        covered.map(|(index, _)| (UVec2::new(index % SIDE, index / SIDE).as_dvec2() + 0.5) / f64::from(SIDE));
    places.min_by(|a, b| (a - 0.5).length().total_cmp(&(b - 0.5).length())).map(Into::into)
}

/// The user's own view, and the whole surface from two opposite sides.
fn trial_views(scene: &Scene, settings: &Settings) -> [Settings; 3] {
    let growth = TRIANGLES / scene.base.mesh().triangles.len().max(1);
    let own = Settings {
        technique: Technique::Tessellation,
        lod: Lod::Fixed,
        level: Some(1),
        subdivide: Some(growth.max(1).ilog(4)),
        max_triangles: None,
        view: View::Position,
        wireframe: false,
        ..settings.clone()
    };
    let front = Settings { eye: None, target: None, camera: CameraPath::Turntable, ..own.clone() };
    let camera = resolved_camera(scene, &front, settings.time, [SIDE; 2]);
    let behind: DVec3 = 2.0 * camera.target - camera.eye;
    let back = Settings { eye: Some(behind.into()), target: Some(camera.target.into()), ..front.clone() };
    [own, front, back]
}

/// Checks the shaders before an export. It opens a device only if the settings name a folder of them.
pub(crate) fn check_shaders_for_export(scene: &Scene, settings: &Settings, monitor: &Monitor) -> Result<()> {
    if settings.shaders.is_none() {
        return Ok(());
    }
    Renderer::headless(settings.gpu.as_deref(), monitor)?.check_shaders(scene, settings, "an export")
}
