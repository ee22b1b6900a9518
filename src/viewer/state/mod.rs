//! Everything that the user can change, and the picture that it calls for. It needs no window and no OpenGL.

mod actions;
mod camera;
mod changes;
mod history;
mod keeping;
mod marks;
mod picking;
mod playback;
mod probe;
mod terrain;

use std::path::PathBuf;
use std::time::Duration;

use self::changes::Checkpoint;
use self::history::History;
pub(super) use self::history::Step;
pub(super) use self::keeping::ClickRole;
use self::keeping::HoveredFace;
pub(super) use self::marks::PrintCheck;
use self::playback::Playback;
pub(super) use self::playback::TimelineView;
use super::contents::Contents;
use super::edit::SwitchedOff;
use super::loading::Loader;
use super::notices::Notices;
use super::recovery::MAX_KEPT;
use super::watch::Input;
use super::window_layout::WindowLayout;
use crate::camera::Viewpoint;
use crate::output::framing::object_span;
use crate::output::layout::Arrangement;
use crate::output::moments::Staging;
use crate::output::timeline::Moment;
use crate::resolve::Medium;
use crate::settings::{Ao, CameraPath, Choice, Comparison, Key, Layout};
use crate::surface::Surface;
use crate::{Settings, resolve};

/// How fast the object turns by default, in degrees per second.
const DEFAULT_SPIN: f64 = 10.0;

/// The greatest value that `--time` allows, which is a day. The window's own clock runs on past it.
pub(super) const LATEST_TIME: f64 = 86400.0;

/// Everything that decides the picture. If a request equals the last one, nothing needs to be drawn.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub moment: Moment,
    pub size: [u32; 2],
    pub frozen: Option<Viewpoint>,
    /// Whether the picture shows what the user can take hold of.
    pub is_interactive: bool,
}

impl Request {
    pub fn staging(&self) -> Staging {
        Staging::by_clock(Medium::Window, &self.moment)
    }

    pub fn arrangement(&self) -> Arrangement {
        let Moment { settings, clock, .. } = &self.moment;
        Arrangement::new(settings, Medium::Window, clock / settings.seconds)
    }

    /// Whether this request differs from an earlier one only in the camera and the time.
    pub fn continues(&self, earlier: &Self) -> bool {
        let Settings { eye, target, fov, time, .. } = self.moment.settings;
        let mut moved = earlier.clone();
        moved.moment.settings = Settings { eye, target, fov, time, ..moved.moment.settings };
        moved.moment.clock = self.moment.clock;
        *self == moved && self.arrangement() == earlier.arrangement()
    }
}

pub(super) struct State {
    pub contents: Contents,
    pub settings: Settings,
    pub loader: Loader,
    pub window_layout: WindowLayout,
    pub notices: Notices,
    pub paused: bool,
    pub help_is_open: bool,
    pub click_role: ClickRole,
    hovered: HoveredFace,
    pub print_check: Option<PrintCheck>,
    /// The viewpoint that the level of detail is chosen from, while the user has frozen it.
    pub frozen: Option<Viewpoint>,
    /// Whether the settings are still those of the command line or of a scene file, so that quitting loses nothing.
    pub is_saved: bool,
    /// The unsaved settings of scenes that were open earlier, oldest first.
    left_unsaved: Vec<Settings>,
    history: History,
    /// The seconds for which spin, drift and camera paths have run.
    time: f64,
    playback: Option<Playback>,
    comparing: bool,
    switched_off: SwitchedOff,
    /// The eye and the target that the scene opened with. Resetting the camera returns to them.
    home: [Option<[f64; 3]>; 2],
    /// The samples per pixel if the user gives none. It depends on the driver's speed, so it is kept out of the
    /// settings, and so out of saved scenes.
    default_samples: u32,
    last_drawn: Option<Checkpoint>,
    /// Whether nothing can be drawn until the user mends a shader.
    awaits_shaders: bool,
}

impl State {
    pub fn new(contents: Contents, settings: Settings, size: [u32; 2], default_samples: u32) -> Self {
        let mut state = Self {
            contents,
            settings: Settings::default(),
            loader: Loader::default(),
            window_layout: WindowLayout::new(size),
            notices: Notices::default(),
            paused: false,
            help_is_open: false,
            click_role: ClickRole::default(),
            hovered: HoveredFace::default(),
            print_check: None,
            frozen: None,
            is_saved: true,
            left_unsaved: Vec::new(),
            history: History::default(),
            time: 0.0,
            comparing: false,
            playback: None,
            switched_off: SwitchedOff { ao_method: Settings::default().ao, mesh: None },
            home: [None; 2],
            default_samples,
            last_drawn: None,
            awaits_shaders: false,
        };
        state.begin_scene(settings);
        state
    }

    fn begin_scene(&mut self, settings: Settings) {
        self.time = settings.time;
        self.comparing = settings.compare.is_some();
        self.home = [settings.eye, settings.target];
        self.frozen = None;
        self.switched_off.mesh = None;
        self.set_playback(None);
        self.take_settings(settings.clone());
        if settings.has_timeline() {
            self.paused = false;
            let start = settings.time;
            self.open_timeline(settings, start).unwrap_or_else(|error| self.notices.raise_fault(&error));
        }
    }

    /// Fills in the automatic settings whose default in the window differs from that of a still.
    pub fn with_window_defaults(&self, mut settings: Settings) -> Settings {
        if settings.camera == CameraPath::Turntable && !settings.has_timeline() {
            settings.spin.get_or_insert(DEFAULT_SPIN);
        }
        settings
    }

    fn take_settings(&mut self, settings: Settings) {
        self.settings = self.with_window_defaults(settings);
        if self.settings.ao != Ao::Off {
            self.switched_off.ao_method = self.settings.ao;
        }
    }

    /// Lets time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        self.refit_timeline();
        if self.is_moving() && self.playback.is_some() {
            self.play_for(elapsed.as_secs_f64());
        } else if self.is_moving() {
            let was_above = self.viewpoint(&self.settings).altitude > 0.0;
            // Time slows down near the ground, where a turning object would otherwise race by.
            let pace = if self.settings.camera == CameraPath::Turntable { self.rig().pace() } else { 1.0 };
            self.time += elapsed.as_secs_f64() * pace;
            self.settings = self.above_ground(self.settings.clone(), was_above);
        }
        self.notices.advance(elapsed);
    }

    /// Whether the picture changes by itself.
    pub fn is_moving(&self) -> bool {
        let moves = |variant: &Settings| {
            variant.spin.unwrap_or(0.0) != 0.0
                || resolve::relief_moves(&self.contents.scene, variant)
                || variant.camera != CameraPath::Turntable
        };
        let any_moves = || self.shown_settings().variants().is_ok_and(|variants| variants.iter().any(moves));
        !self.paused
            && !self.awaits_shaders
            && (self.playback.is_some() || self.layout() == Some(Layout::Sequence) || any_moves())
    }

    pub fn request(&self) -> Request {
        let mut settings = Settings { samples: self.samples(), ..self.shown_settings() };
        if self.window_layout.is_capturing {
            self.pin_camera(&mut settings);
        }
        Request {
            moment: Moment { fades: self.fades(&settings), clock: self.time, settings },
            size: self.picture_size(),
            frozen: self.frozen,
            is_interactive: self.settings.ui && !self.window_layout.is_capturing,
        }
    }

    /// Whether frames may take fewer samples until the picture rests.
    pub fn may_hurry(&self) -> bool {
        self.settings.samples.is_none() && self.default_samples > 1
    }

    pub fn samples(&self) -> Option<u32> {
        self.settings.samples.or(Some(self.default_samples))
    }

    /// The settings with which `render` draws what is on screen, at the window's size.
    pub fn as_shown(&self) -> Settings {
        let mut shown = Settings {
            time: self.time.min(LATEST_TIME),
            resolution: self.window_layout.window.map(|side| side.max(1)),
            layout: self.layout().or(self.settings.layout),
            animate: None,
            keys: Default::default(),
            ..self.shown_settings()
        };
        self.pin_camera(&mut shown);
        // A formula that has been replaced may have left its parameters behind.
        if shown.compare.is_none() {
            let declared = self.contents.scene.parameters(&self.settings);
            shown.parameters.retain(|name, _| declared.iter().any(|parameter| parameter.name == *name));
        }
        shown
    }

    /// The settings that a scene file gets: the whole timeline if there is one, and otherwise what is on screen.
    pub fn as_saved(&self) -> Settings {
        let shown = self.as_shown();
        if self.playback.is_none() {
            shown
        } else {
            Settings { resolution: shown.resolution, ..self.document() }
        }
    }

    /// The settings that quitting would lose, oldest first.
    pub fn unsaved(&self) -> Vec<Settings> {
        let mut unsaved = self.left_unsaved.clone();
        let shown = self.loader.intended(&self.as_saved());
        unsaved.extend((!self.is_saved || shown != self.as_saved()).then_some(shown));
        unsaved.split_off(unsaved.len().saturating_sub(MAX_KEPT))
    }

    /// While a picture or a video is captured, the frame is drawn at the whole window's size, even if the panel shows.
    pub fn set_capturing(&mut self, is_capturing: bool) {
        let mut settings = self.settings.clone();
        self.pin_camera(&mut settings);
        self.settings = settings;
        self.window_layout.is_capturing = is_capturing;
    }

    pub fn panel_is_shown(&self) -> bool {
        self.window_layout.panel_width(self.settings.ui) > 0
    }

    fn picture_size(&self) -> [u32; 2] {
        self.window_layout.picture_size(self.settings.ui)
    }

    /// The places of a wipe's dividers, in pixels from the window's left.
    pub fn dividers(&self) -> Vec<f64> {
        if self.layout() != Some(Layout::Wipe) {
            return Vec::new();
        }
        let place = self.window_layout.picture_place(self.settings.ui, self.has_cells());
        let scale = f64::from(place.size[0]) / f64::from(self.picture_size()[0]);
        let edges =
            self.wipe_edges(self.settings.divider.unwrap_or(crate::resolve::DEFAULT_DIVIDER)).into_iter();
        edges.map(|edge| f64::from(place.corner[0]) + scale * edge).collect()
    }

    /// Where a wipe's dividers lie for a value of `--divider`, in pixels from the picture's left.
    fn wipe_edges(&self, divider: f64) -> Vec<f64> {
        let object =
            object_span(&self.contents.scene, &self.framed(&self.settings), self.time, self.pane_size());
        let cells = Arrangement::Wipe(divider).cells(&self.shown_settings(), self.picture_size(), object);
        let first_row = cells.iter().filter(|cell| cell.to.corner[1] == 0);
        first_row.skip(1).map(|cell| cell.to.corner[0].into()).collect()
    }

    /// Whether the picture is divided into cells that each have their own view.
    pub fn has_cells(&self) -> bool {
        self.pane_size() != self.picture_size()
    }

    /// The comparison that is shown. Without `--compare`, it sets no ambient occlusion against the current method.
    pub fn comparison(&self) -> Option<Comparison> {
        let ao_against_none = || Comparison {
            setting: Key::ao,
            values: [Ao::Off, self.switched_off.ao_method].map(|method| method.name().into()).into(),
        };
        self.comparing.then(|| self.settings.compare.clone().unwrap_or_else(ao_against_none))
    }

    fn variant_count(&self) -> usize {
        self.shown_settings().variant_count()
    }

    fn layout(&self) -> Option<Layout> {
        self.comparing.then(|| Medium::Window.layout(&self.shown_settings()))
    }

    fn shown_settings(&self) -> Settings {
        Settings { compare: self.comparison(), ..self.settings.clone() }
    }

    /// The files whose changes call for a reload.
    pub fn inputs(&self) -> impl Iterator<Item = (PathBuf, Input)> + use<> {
        self.loader.failed_reload.clone().into_iter().chain(self.contents.watched_paths(&self.settings))
    }

    pub fn surface(&self) -> Surface {
        resolve::surface(&self.contents.scene, &self.settings, self.time)
    }
}
