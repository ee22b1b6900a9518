//! Everything that the user can change, with no window and no OpenGL.

use std::path::PathBuf;
use std::time::Duration;

use glam::DVec2;

use super::edit::Shelf;
use super::keys::{Action, Edit};
use super::loading::{Contents, Loaded, Loader, Order};
use super::notices::Notices;
use super::orbit::{Rig, lifted_eye};
use super::pointer::Gesture;
use super::stage::Stage;
use super::watch::Input;
use crate::import::inputs::{FITTED_TO_THE_OBJECT, needs_loading};
use crate::output::compose::Arrangement;
use crate::scene::camera::Viewpoint;
use crate::scene::surface::Surface;
use crate::settings::{Ao, CameraPath, Choice, Comparison, Declaration, Layout, SCENES};
use crate::{Error, Result, Settings};

/// In degrees a second.
const DEFAULT_SPIN: f64 = 10.0;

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
    contents: Contents,
    settings: Settings,
    comparing: bool,
}

pub(super) struct State {
    pub contents: Contents,
    pub settings: Settings,
    pub loader: Loader,
    pub stage: Stage,
    pub notices: Notices,
    pub paused: bool,
    pub help_is_open: bool,
    /// Where the level of detail stays chosen from.
    pub frozen: Option<Viewpoint>,
    time: f64,
    comparing: bool,
    /// From 0 at the left to 1 at the right.
    divider: f64,
    shelf: Shelf,
    /// The eye and the target as they were given.
    home: [Option<[f64; 3]>; 2],
    /// It suits this driver's speed, so it stays out of the settings and of saved scenes.
    default_samples: u32,
    last_drawn: Option<Checkpoint>,
}

impl State {
    pub fn new(contents: Contents, settings: Settings, size: [u32; 2], default_samples: u32) -> Self {
        let mut state = Self {
            contents,
            settings: Settings::default(),
            loader: Loader::default(),
            stage: Stage::new(size),
            notices: Notices::default(),
            paused: false,
            help_is_open: false,
            frozen: None,
            time: 0.0,
            comparing: false,
            divider: 0.5,
            shelf: Shelf { ao_method: Settings::default().ao, mesh: None },
            home: [None; 2],
            default_samples,
            last_drawn: None,
        };
        state.begin_scene(settings);
        state
    }

    fn begin_scene(&mut self, settings: Settings) {
        (self.time, self.comparing) = (settings.time, settings.compare.is_some());
        (self.home, self.frozen, self.divider) = ([settings.eye, settings.target], None, 0.5);
        self.shelf.mesh = None;
        self.take_settings(settings);
    }

    /// Fills in the values that the window chooses otherwise than a still does.
    pub fn with_window_defaults(&self, mut settings: Settings) -> Settings {
        if settings.camera == CameraPath::Turntable {
            settings.spin.get_or_insert(DEFAULT_SPIN);
        }
        settings
    }

    fn take_settings(&mut self, settings: Settings) {
        self.settings = self.with_window_defaults(settings);
        if self.settings.ao != Ao::Off {
            self.shelf.ao_method = self.settings.ao;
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
        self.notices.advance(elapsed);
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
            settings: Settings { samples: self.samples(), ..self.shown_settings() },
            time: self.time,
            size: self.picture_size(),
            arrangement,
            frozen: self.frozen,
        }
    }

    pub fn samples(&self) -> Option<u32> {
        self.settings.samples.or(Some(self.default_samples))
    }

    /// The settings with which `render` draws what is on screen, at the window's size.
    pub fn as_shown(&self) -> Settings {
        let mut shown = Settings {
            time: self.time.min(86400.0),
            resolution: self.stage.window.map(|side| side.max(1)),
            layout: self.layout().or(self.settings.layout),
            ..self.shown_settings()
        };
        self.pin_camera(&mut shown);
        shown
    }

    /// The default camera fits the space beside the panel, and would move in a wider picture.
    fn pin_camera(&self, settings: &mut Settings) {
        if self.panel_is_shown() {
            self.rig().store(settings);
        }
    }

    /// Pictures and videos have the window's size, with or without the panel.
    pub fn set_capturing(&mut self, is_capturing: bool) {
        let mut settings = self.settings.clone();
        self.pin_camera(&mut settings);
        (self.settings, self.stage.is_capturing) = (settings, is_capturing);
    }

    pub fn panel_is_shown(&self) -> bool {
        self.stage.panel_width(self.settings.ui) > 0
    }

    fn picture_size(&self) -> [u32; 2] {
        self.stage.picture_size(self.settings.ui)
    }

    /// The places of a wipe's dividers, in pixels from the window's left.
    pub fn dividers(&self) -> Vec<f64> {
        let bands = if self.layout() == Some(Layout::Wipe) { self.variant_count() } else { 1 };
        let place = self.stage.picture_place(self.settings.ui);
        let (left, band_width) = (f64::from(place.corner[0]), f64::from(place.size[0]) / bands as f64);
        (1..bands).map(|edge| left + (edge as f64 + 2.0 * self.divider - 1.0) * band_width).collect()
    }

    fn comparison(&self) -> Option<Comparison> {
        let ao_against_none = || Comparison {
            setting: "ao".into(),
            values: [Ao::Off, self.shelf.ao_method].map(|method| method.name().into()).into(),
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
                self.notices.tell(self.comparison().map_or("Comparison off".into(), |compared| {
                    format!("Comparing {}: {}", compared.setting, compared.values.join(" and "))
                }));
            }
            Action::ToggleFreeze => {
                self.frozen = self.frozen.is_none().then(|| self.viewpoint(&self.settings));
                self.notices.tell(if self.frozen.is_some() {
                    "Detail frozen: move the camera to see it"
                } else {
                    "Detail follows the camera"
                });
            }
            Action::TogglePause => {
                self.paused = !self.paused;
                self.notices.tell(if self.paused { "Paused" } else { "Playing" });
            }
            Action::ResetCamera => {
                [self.settings.eye, self.settings.target] = self.home;
                self.notices.tell("Camera reset");
            }
            Action::TogglePanel => {
                self.stage.wants_panel = !(self.stage.wants_panel && self.settings.ui);
                self.settings.ui = true;
            }
            Action::ToggleOverlays => {
                self.settings.ui = !self.settings.ui;
                self.help_is_open = false;
            }
            Action::ToggleHelp => {
                self.help_is_open = !self.help_is_open;
                self.settings.ui = true;
            }
            Action::OpenScene(index) => self.loader.push(Order::Open(vec![SCENES[index].path()])),
            Action::ToggleRecording
            | Action::Screenshot
            | Action::SaveScene
            | Action::Open
            | Action::Quit => {}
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
        let mut shelf = self.shelf.clone();
        let mut text = edit.apply(&mut edited, &self.surface(), &mut shelf);
        self.shelf = shelf;
        if let Some(Comparison { setting, .. }) = self.comparison()
            && edit != Edit::NextAo
            && edited.get(&setting).ok() != self.settings.get(&setting).ok()
        {
            text += &format!(" (press {} to end the comparison and see it)", Action::ToggleComparison.key());
        }
        self.notices.tell(text);
        self.change(edited);
    }

    pub fn perform(&mut self, gesture: Gesture) {
        let place = self.stage.picture_place(self.settings.ui);
        let (corner, width) = (DVec2::from(place.corner.map(f64::from)), f64::from(place.size[0]));
        let pane = DVec2::from(self.pane_size().map(f64::from)) * width / f64::from(self.picture_size()[0]);
        let in_heights = |pixels: DVec2| DVec2::new(pixels.x, -pixels.y) / pane.y;
        let (mut rig, mut moved) = (self.rig(), self.settings.clone());
        match gesture {
            Gesture::Orbit(drag) => rig.orbit(in_heights(drag)),
            Gesture::Pan(drag) => rig.pan(in_heights(drag)),
            Gesture::Zoom { cursor, notches } => {
                rig.zoom(in_heights((cursor - corner).rem_euclid(pane) - pane / 2.0), notches)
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

    /// Changes one setting, as the panel does.
    pub fn set(&mut self, declared: &Declaration, edit: impl FnOnce(&mut Settings) -> Result<()>) {
        // The default camera fits the relief, and would move with it. It is pinned at once, since the change
        // may wait for a load and would then undo any gesture made meanwhile.
        if matches!(declared.group, "Relief" | "Noise") || declared.field == "fov" {
            self.rig().store(&mut self.settings);
        }
        let before = self.loader.intended(&self.settings);
        let mut after = before.clone();
        match declared.field {
            "mesh" => after = after.with_defaults(&FITTED_TO_THE_OBJECT),
            "shape" | "up" => (after.eye, after.target) = (None, None),
            _ => {}
        }
        match edit(&mut after) {
            Ok(()) => self.change_between(before, after),
            Err(error) => self.notices.complain(&error),
        }
    }

    pub fn change(&mut self, settings: Settings) {
        self.change_between(self.settings.clone(), settings);
    }

    /// The one way in for edited settings. If they are refused, a notice says why and nothing changes.
    fn change_between(&mut self, before: Settings, after: Settings) {
        if needs_loading(&before, &after) {
            self.loader.push(Order::Change(Box::new([before, after])));
        } else if let Err(error) = self.merge(self.contents.clone(), &before, &after) {
            self.notices.complain(&error);
        }
    }

    /// Takes what has changed between two settings, and keeps what the user has done meanwhile.
    fn merge(&mut self, mut contents: Contents, before: &Settings, after: &Settings) -> Result<()> {
        let settings = self.settings.with_changes(before, after);
        settings.validate()?;
        contents.scene = contents.scene.updated(&settings)?;
        if before.compare != after.compare {
            self.comparing = after.compare.is_some();
        }
        if (before.time, before.camera) != (after.time, after.camera) {
            self.time = after.time;
        }
        if (&before.mesh, before.shape) != (&after.mesh, after.shape) {
            (self.home, self.frozen) = ([after.eye, after.target], None);
        }
        self.contents = contents;
        self.take_settings(settings);
        Ok(())
    }

    pub fn adopt(&mut self, Loaded { contents, before, after, is_new_scene, message }: Loaded) -> Result<()> {
        if is_new_scene {
            self.contents = contents;
            self.begin_scene(Settings { ui: self.settings.ui, ..after });
        } else {
            self.merge(contents, &before, &after)?;
        }
        self.notices.fault = None;
        message.into_iter().for_each(|message| self.notices.announce(message));
        Ok(())
    }

    /// The files whose changes call for a reload.
    pub fn inputs(&self) -> impl Iterator<Item = (PathBuf, Input)> + use<> {
        self.loader.obstacle.clone().into_iter().chain(self.contents.inputs(&self.settings))
    }

    /// Marks this as the state to come back to.
    pub fn was_drawn(&mut self) {
        let (contents, settings) = (self.contents.clone(), self.settings.clone());
        self.last_drawn = Some(Checkpoint { contents, settings, comparing: self.comparing });
    }

    /// Goes back to the last state that was drawn. With none, the error is the caller's.
    pub fn failed_to_draw(&mut self, error: Error) -> Result<()> {
        let Some(Checkpoint { contents, settings, comparing }) = self.last_drawn.clone() else {
            return Err(error);
        };
        (self.contents, self.settings, self.comparing) = (contents, settings, comparing);
        self.notices.complain(&error);
        Ok(())
    }

    pub fn surface(&self) -> Surface<'_> {
        Surface::new(&self.contents.scene, &self.settings, self.time)
    }

    /// Until the first edit or gesture, the default camera follows the window's shape.
    pub fn rig(&self) -> Rig {
        Rig::new(&self.surface(), &self.settings, self.time, self.pane_size())
    }

    /// The size of the part of the window that one camera fills.
    fn pane_size(&self) -> [u32; 2] {
        let columns = if self.layout() == Some(Layout::Side) { self.variant_count() as u32 } else { 1 };
        let [width, height] = self.picture_size();
        [(width / columns).max(1), height]
    }
}
