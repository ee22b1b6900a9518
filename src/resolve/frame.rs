//! Turns the settings and a scene into the description of one frame.

use glam::DVec3;

use super::camera::magnified;
use super::detail::{prism_splits, warn_of_budget};
use super::light::atmosphere;
use super::look::appearance;
use super::occlusion::{is_screen_space, occlusion, probed_pass, shown_method, view_space_ao_radius};
use super::shadow::{outlines, shadow_view};
use super::surface::warn_of_fallback;
use super::traced::{paths, traces_light, warn_of_omissions};
use super::{Appearance, Encoding, Execution, Film, FrameDescription, Rasterisation, Rasteriser};
use super::{dense_splits, detail_rule, exposure, lighting, surface, viewpoint};
use crate::camera::Viewpoint;
use crate::lighting::light::Lighting;
use crate::lod::DetailRule;
use crate::monitor::Monitor;
use crate::settings::{Ao, Background, Inset, Shading, Technique, View};
use crate::surface::{BaseSurface, Surface};
use crate::{Result, Scene, Settings};

const DEFAULT_SAMPLES: u32 = 8;
/// The samples of a frame while the user changes or moves something.
const HASTY_SAMPLES: u32 = 4;
/// The triangles, over all samples, that a software driver draws in a few seconds.
const SOFTWARE_WORK: u64 = 6_000_000;
/// In a dense mesh, splits past these make more patches, not larger grids.
const MAX_GRID_SPLITS: u32 = 6;

/// How a frame follows the last, which decides how it is anti-aliased.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    /// The frame depends on its settings and its time alone.
    Still,
    /// A setting is being changed, so the frame takes fewer samples.
    Changing,
    /// Only the camera and the time have changed.
    Moving,
}

/// Which frame to draw, and in what form.
#[derive(Clone, Debug)]
pub(crate) struct Shot {
    /// In seconds.
    pub time: f64,
    pub size: [u32; 2],
    /// Whether the picture is 32-bit float, as an EXR holds it, or 8-bit sRGB.
    pub linear: bool,
    /// Whether the picture can be transparent.
    pub has_alpha: bool,
    /// Whether to time the passes.
    pub timed: bool,
    /// Whether slow work may be left for later frames.
    pub progressive: bool,
    /// Where the level of detail is chosen from, if not from the camera.
    pub frozen: Option<Viewpoint>,
    /// Whether the picture shows what the user can take hold of: kept faces, and the handle of a wipe.
    pub is_interactive: bool,
    /// The place to magnify, and how many pixels of it are wanted each way. The frame is then a square with that in its
    /// middle, and `size` is that of the whole picture.
    pub inset: Option<(Inset, u32)>,
    pub pace: Pace,
    /// Whether normal maps tilt the normals. A measurement leaves them out, since they are no part of the true surface.
    pub has_normal_maps: bool,
}

impl Shot {
    /// The default number of samples in a still.
    #[cfg(feature = "cli")]
    pub fn still_samples() -> u32 {
        DEFAULT_SAMPLES
    }

    pub fn new(time: f64, size: [u32; 2]) -> Self {
        Self {
            time,
            size,
            linear: false,
            has_alpha: true,
            timed: false,
            progressive: false,
            frozen: None,
            is_interactive: false,
            inset: None,
            pace: Pace::Still,
            has_normal_maps: true,
        }
    }
}

impl Driver {
    /// The default number of samples in the window. A software driver has no time for more than one.
    pub fn window_samples(is_software: bool) -> u32 {
        if is_software { 1 } else { DEFAULT_SAMPLES }
    }
}

/// What the defaults need to know of OpenGL.
#[derive(Clone, Copy, Default)]
pub(crate) struct Driver {
    pub is_software: bool,
    pub has_compute: bool,
    /// These two are those of [`Execution`].
    pub uses_compute: bool,
    pub wide_atomic_words: usize,
}

/// `settings.compare` and `settings.resolution` are the caller's to apply.
pub(crate) fn frame(
    scene: &Scene,
    settings: &Settings,
    shot: &Shot,
    driver: Driver,
    monitor: &Monitor,
) -> Result<FrameDescription> {
    settings.validate()?;
    super::terrain::check(scene, settings)?;
    let frame = frame_of(surface(scene, settings, shot.time), scene, settings, shot, driver);
    warn_of_fallback(&frame.camera.surface, scene, settings, monitor);
    if settings.technique == Technique::Compute && !driver.has_compute {
        monitor.warn("--technique compute falls back to tessellation, since it needs OpenGL 4.3");
    }
    warn_of_omissions(scene, settings, monitor);
    warn_of_budget(&frame.camera.surface, &frame.camera.detail, monitor);
    Ok(frame)
}

/// The frame that shows this surface.
pub(crate) fn frame_of(
    surface: Surface,
    scene: &Scene,
    settings: &Settings,
    shot: &Shot,
    driver: Driver,
) -> FrameDescription {
    let viewpoint = viewpoint(&surface, settings, shot.time, shot.size);
    let (rasteriser, detail) = rasteriser(&surface, scene, settings, driver);
    // An inset keeps the triangles of the whole picture.
    let chooser = shot.frozen.unwrap_or(viewpoint);
    let viewpoint = shot.inset.map_or(viewpoint, |(inset, side)| {
        let reach = if is_screen_space(shown_method(settings)) {
            view_space_ao_radius(&surface, scene, settings)
        } else {
            0.0
        };
        magnified(viewpoint, inset, side, reach)
    });
    let camera = Rasterisation { surface, detail, rasteriser, chooser, viewpoint };
    let lighting = Lighting {
        atmosphere: atmosphere(&camera.surface, scene, settings).filter(|_| !traces_light(settings)),
        ..lighting(scene, settings, shot.time)
    };
    let is_lit = settings.view == View::Lit;
    let is_still = shot.pace == Pace::Still;
    let is_hurried =
        !is_still && (settings.spin.is_some_and(|spin| spin != 0.0) || super::relief_moves(scene, settings));
    let film = film(scene, settings, shot, driver);
    let casters: Vec<_> = match settings.view {
        _ if !settings.shadows => Vec::new(),
        View::Lit => {
            let lights = lighting.lights().filter(|light| light.color != DVec3::ZERO);
            // A frame that is soon replaced has time only for the key light's shadow.
            lights.take(if is_still { usize::MAX } else { 1 }).cloned().collect()
        }
        View::Shadow => vec![lighting.key_light()],
        _ => Vec::new(),
    };
    let shadow = |light| shadow_view(&camera, &lighting, light, is_hurried);
    let appearance = Appearance {
        marks_kept_faces: shot.is_interactive,
        shows_normal_maps: shot.has_normal_maps,
        ..appearance(&camera.surface, scene, settings)
    };
    let bounces =
        appearance.shading == Shading::Pbr && settings.ao != Ao::Off && lighting.atmosphere.is_none();
    // The rays take several samples to lose their noise.
    let has_time_to_bounce = is_lit && is_still && film.samples > 1;
    let probed = probed_pass(camera.surface.technique, settings).filter(|_| film.encoding == Encoding::Srgb);
    FrameDescription {
        shadows: casters.iter().map(shadow).collect(),
        floor: (settings.floor && is_lit).then(|| outlines(&camera, is_hurried)),
        appearance,
        occlusion: occlusion(&camera, scene, settings),
        traces_bounce: settings.bounce && bounces && has_time_to_bounce,
        paths: traces_light(settings).then(|| paths(&camera, scene, settings, shot.time)),
        probe: probed.zip(settings.probe),
        film,
        execution: Execution {
            shader_folder: settings.shaders.clone(),
            // The fragment shaders pick their pixels by a depth attachment, which compute shaders cannot write.
            uses_compute: driver.uses_compute || rasteriser == Rasteriser::Compute,
            wide_atomic_words: driver.wide_atomic_words,
            is_timed: shot.timed,
            is_progressive: shot.progressive,
        },
        camera,
        lighting,
    }
}

/// How a surface's technique draws it, and the patches that it needs for that.
fn rasteriser(
    surface: &Surface,
    scene: &Scene,
    settings: &Settings,
    driver: Driver,
) -> (Rasteriser, DetailRule) {
    // A block is never culled, since a wall may show although the patch that it hangs from does not.
    let cull = settings.cull && surface.underside.is_none();
    let rule =
        DetailRule { fractional_level: settings.fractional_level(), cull, ..detail_rule(scene, settings) };
    match surface.technique {
        Technique::Vertex => {
            let splits = dense_splits(scene, settings);
            let grid = Rasteriser::Grid(1 << splits.min(MAX_GRID_SPLITS));
            (grid, DetailRule::even(splits.saturating_sub(MAX_GRID_SPLITS)))
        }
        Technique::Shell => {
            (Rasteriser::Prisms, DetailRule { cull, ..DetailRule::even(prism_splits(scene, settings)) })
        }
        Technique::Compute if driver.has_compute => (Rasteriser::Compute, rule),
        _ => (Rasteriser::Tessellator, rule),
    }
}

fn film(scene: &Scene, settings: &Settings, shot: &Shot, driver: Driver) -> Film {
    let encoding = match settings.view {
        _ if !shot.linear => Encoding::Srgb,
        View::Position
        | View::Normal
        | View::Ao
        | View::Ambient
        | View::Height
        | View::Depth
        | View::Shadow
        | View::Steps => Encoding::Raw,
        View::Lit | View::Albedo | View::Lod => Encoding::Linear,
    };
    Film {
        view: settings.view,
        encoding,
        background: match settings.background {
            Background::Transparent if !shot.has_alpha => Background::White,
            background => background,
        },
        exposure: exposure(scene, settings),
        tone_map: settings.tone_map,
        wireframe: settings.wireframe,
        cage: settings.cage && encoding != Encoding::Raw && scene.base.mesh().curved.is_some(),
        samples: match (encoding, shot.pace) {
            (Encoding::Raw, _) => 1,
            (_, Pace::Still) => settings.samples.unwrap_or(DEFAULT_SAMPLES),
            (_, Pace::Changing | Pace::Moving) => HASTY_SAMPLES,
        },
        reuses_frames: shot.pace == Pace::Moving && encoding == Encoding::Srgb,
        sample_budget: if driver.is_software && settings.samples.is_none() {
            SOFTWARE_WORK
        } else {
            u64::MAX
        },
    }
}
