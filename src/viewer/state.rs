//! Everything that the user can change, with no window and no OpenGL.

use std::time::Duration;

use glam::DVec2;

use super::keys::{Action, Edit};
use super::orbit::{Rig, lifted_eye};
use super::pointer::Gesture;
use crate::output::compose::Arrangement;
use crate::scene::camera::Viewpoint;
use crate::scene::surface::Surface;
use crate::settings::{Ao, CameraPath, Choice, Comparison, Layout};
use crate::{Error, Scene, Settings};

/// In degrees a second.
const DEFAULT_SPIN: f64 = 10.0;

/// A message that shows for a while.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Notice {
    pub text: String,
    pub is_error: bool,
    pub time_left: Duration,
    /// Its time runs only from here, however long the frame before it took.
    pub has_appeared: bool,
}

/// All that decides the picture. An equal request need not be drawn again.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub settings: Settings,
    pub time: f64,
    pub size: [u32; 2],
    pub arrangement: Arrangement,
    pub frozen: Option<Viewpoint>,
}

/// The part of the state that can fail to load or to draw.
#[derive(Clone)]
struct Checkpoint {
    scene: Scene,
    settings: Settings,
    comparing: bool,
}

pub(super) struct State {
    pub scene: Scene,
    pub settings: Settings,
    /// The window's size in pixels.
    pub size: [u32; 2],
    pub paused: bool,
    pub help_is_open: bool,
    pub notice: Option<Notice>,
    /// Where the level of detail stays chosen from.
    pub frozen: Option<Viewpoint>,
    time: f64,
    comparing: bool,
    /// From 0 at the left to 1 at the right.
    divider: f64,
    /// The last method that was on.
    ao_method: Ao,
    /// The eye and the target as they were given.
    home: [Option<[f64; 3]>; 2],
    last_drawn: Option<Checkpoint>,
}

impl State {
    pub fn new(scene: Scene, mut settings: Settings, size: [u32; 2]) -> Self {
        if settings.camera == CameraPath::Turntable {
            settings.spin.get_or_insert(DEFAULT_SPIN);
        }
        Self {
            scene,
            size,
            paused: false,
            help_is_open: false,
            notice: None,
            frozen: None,
            time: settings.time,
            comparing: settings.compare.is_some(),
            divider: 0.5,
            ao_method: if settings.ao == Ao::Off { Settings::default().ao } else { settings.ao },
            home: [settings.eye, settings.target],
            last_drawn: None,
            settings,
        }
    }

    /// Lets time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        if self.is_moving() {
            let was_above = self.viewpoint(&self.settings).altitude > 0.0;
            // Near the ground, a turning object would race by.
            let pace = if self.settings.camera == CameraPath::Turntable { self.rig().pace() } else { 1.0 };
            self.time += elapsed.as_secs_f64() * pace;
            self.settings = self.above_ground(self.settings.clone(), was_above);
        }
        if let Some(notice) = self.notice.as_mut().filter(|notice| notice.has_appeared) {
            notice.time_left = notice.time_left.saturating_sub(elapsed);
        }
        self.notice.take_if(|notice| notice.time_left.is_zero());
    }

    /// Whether the picture changes by itself.
    pub fn is_moving(&self) -> bool {
        let moves = |variant: &Settings| {
            variant.spin.unwrap_or(0.0) != 0.0
                || variant.drift != 0.0
                || variant.camera != CameraPath::Turntable
        };
        let any_moves = || self.shown_settings().variants().is_ok_and(|variants| variants.iter().any(moves));
        !self.paused && (self.layout() == Some(Layout::Sequence) || any_moves())
    }

    pub fn request(&self) -> Request {
        let arrangement = match self.layout() {
            None => Arrangement::Only(0),
            Some(Layout::Wipe) => Arrangement::Wipe(self.divider),
            Some(Layout::Side) => Arrangement::Side,
            Some(Layout::Sequence) => {
                let share = (self.time / self.settings.seconds).fract();
                Arrangement::Only((share * self.variant_count() as f64) as usize)
            }
        };
        Request {
            settings: self.shown_settings(),
            time: self.time,
            size: self.size,
            arrangement,
            frozen: self.frozen,
        }
    }

    /// The settings with which `render` draws what is on screen.
    pub fn as_shown(&self) -> Settings {
        Settings {
            time: self.time.min(86400.0),
            resolution: self.size.map(|side| side.max(1)),
            layout: self.layout().or(self.settings.layout),
            ..self.shown_settings()
        }
    }

    /// The places of a wipe's dividers, in pixels from the left.
    pub fn dividers(&self) -> Vec<f64> {
        let bands = if self.layout() == Some(Layout::Wipe) { self.variant_count() } else { 1 };
        let band_width = f64::from(self.size[0]) / bands as f64;
        (1..bands).map(|edge| (edge as f64 + 2.0 * self.divider - 1.0) * band_width).collect()
    }

    fn comparison(&self) -> Option<Comparison> {
        let ao_against_none = || Comparison {
            setting: "ao".into(),
            values: [Ao::Off, self.ao_method].map(|method| method.name().into()).into(),
        };
        self.comparing.then(|| self.settings.compare.clone().unwrap_or_else(ao_against_none))
    }

    fn variant_count(&self) -> usize {
        self.comparison().map_or(1, |comparison| comparison.values.len())
    }

    fn layout(&self) -> Option<Layout> {
        self.comparing.then(|| self.settings.layout.unwrap_or(Layout::Wipe))
    }

    fn shown_settings(&self) -> Settings {
        Settings { compare: self.comparison(), ..self.settings.clone() }
    }

    /// Does what a key asks, except where that takes a window: recording, saving and quitting.
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Edit(edit) => self.edit(edit),
            Action::ToggleComparison => {
                self.comparing = !self.comparing;
                self.tell(self.comparison().map_or("Comparison off".into(), |compared| {
                    format!("Comparing {}: {}", compared.setting, compared.values.join(" and "))
                }));
            }
            Action::ToggleFreeze => {
                self.frozen = self.frozen.is_none().then(|| self.viewpoint(&self.settings));
                self.tell(if self.frozen.is_some() {
                    "Detail frozen: move the camera to see it"
                } else {
                    "Detail follows the camera"
                });
            }
            Action::TogglePause => {
                self.paused = !self.paused;
                self.tell(if self.paused { "Paused" } else { "Playing" });
            }
            Action::ResetCamera => {
                [self.settings.eye, self.settings.target] = self.home;
                self.tell("Camera reset");
            }
            Action::ToggleOverlays => {
                self.settings.ui = !self.settings.ui;
                self.help_is_open = false;
            }
            Action::ToggleHelp => {
                self.help_is_open = !self.help_is_open;
                self.settings.ui = true;
            }
            Action::ToggleRecording | Action::Screenshot | Action::SaveScene | Action::Quit => {}
        }
    }

    fn edit(&mut self, edit: Edit) {
        let mut edited = self.settings.clone();
        if edit == Edit::NextShape {
            (edited.eye, edited.target) = (None, None);
        } else {
            // The default camera fits the relief, and would move with it.
            self.rig().store(&mut edited);
        }
        let mut text = edit.apply(&mut edited, &self.surface(), self.ao_method);
        if let Some(Comparison { setting, .. }) = self.comparison()
            && edit != Edit::NextAo
            && edited.get(&setting).ok() != self.settings.get(&setting).ok()
        {
            text += &format!(" (press {} to end the comparison and see it)", Action::ToggleComparison.key());
        }
        self.tell(text);
        self.change(edited);
    }

    pub fn perform(&mut self, gesture: Gesture) {
        let width = f64::from(self.size[0].max(1));
        let pane = DVec2::from(self.pane_size().map(f64::from));
        let in_heights = |pixels: DVec2| DVec2::new(pixels.x, -pixels.y) / pane.y;
        let (mut rig, mut moved) = (self.rig(), self.settings.clone());
        match gesture {
            Gesture::Orbit(drag) => rig.orbit(in_heights(drag)),
            Gesture::Pan(drag) => rig.pan(in_heights(drag)),
            Gesture::Zoom { cursor, notches } => {
                rig.zoom(in_heights(cursor.rem_euclid(pane) - pane / 2.0), notches)
            }
            Gesture::TurnEnvironment(drag) => {
                moved.environment_rotation = (moved.environment_rotation + 360.0 * drag.x / width) % 360.0;
            }
            Gesture::MoveDividers { by } => {
                let band_width = width / self.variant_count() as f64;
                self.divider = (self.divider + by / (2.0 * band_width)).clamp(0.0, 1.0);
            }
        }
        rig.store(&mut moved);
        self.change(self.above_ground(moved, self.viewpoint(&self.settings).altitude > 0.0));
    }

    /// Lifts a camera that has come from above and gone into the surface.
    fn above_ground(&self, mut settings: Settings, was_above: bool) -> Settings {
        if was_above
            && let Some(eye) = lifted_eye(&self.surface(), &settings, self.time, &self.viewpoint(&settings))
        {
            settings.eye = Some(eye);
        }
        settings
    }

    fn viewpoint(&self, settings: &Settings) -> Viewpoint {
        Viewpoint::new(&self.surface(), settings, self.time, self.pane_size())
    }

    /// The one way in for edited settings. If they are refused, a notice says why and nothing changes.
    pub fn change(&mut self, settings: Settings) {
        match settings.validate().and_then(|()| self.scene.updated(&settings)) {
            Ok(scene) => (self.scene, self.settings) = (scene, settings),
            Err(error) => self.complain(&error),
        }
        if self.settings.ao != Ao::Off {
            self.ao_method = self.settings.ao;
        }
    }

    /// Marks this as the state to come back to.
    pub fn was_drawn(&mut self) {
        let (scene, settings) = (self.scene.clone(), self.settings.clone());
        self.last_drawn = Some(Checkpoint { scene, settings, comparing: self.comparing });
    }

    /// Goes back to the last state that was drawn. With none, the error is the caller's.
    pub fn failed_to_draw(&mut self, error: Error) -> Result<(), Error> {
        let Some(Checkpoint { scene, settings, comparing }) = self.last_drawn.clone() else {
            return Err(error);
        };
        (self.scene, self.settings, self.comparing) = (scene, settings, comparing);
        self.complain(&error);
        Ok(())
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        let text = text.into();
        let reading_time = Duration::from_millis(1000 + 50 * text.len() as u64);
        self.notice = Some(Notice { text, is_error: false, time_left: reading_time, has_appeared: false });
    }

    /// Also tells the terminal, since the overlays may be off.
    pub fn complain(&mut self, error: &Error) {
        let text = error.to_string();
        log::warn!("{text}");
        self.notice =
            Some(Notice { text, is_error: true, time_left: Duration::from_secs(10), has_appeared: false });
    }

    fn surface(&self) -> Surface<'_> {
        Surface::new(&self.scene, &self.settings, self.time)
    }

    /// Until the first edit or gesture, the default camera follows the window's shape.
    fn rig(&self) -> Rig {
        Rig::new(&self.surface(), &self.settings, self.time, self.pane_size())
    }

    /// The size of the part of the window that one camera fills.
    fn pane_size(&self) -> [u32; 2] {
        let columns = if self.layout() == Some(Layout::Side) { self.variant_count() as u32 } else { 1 };
        [self.size[0] / columns, self.size[1]].map(|side| side.max(1))
    }
}
