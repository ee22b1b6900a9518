//! Turns the mouse's events into gestures.

use glam::DVec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};

/// How near the divider a press takes hold of it, in points.
const DIVIDER_REACH: f64 = 12.0;

/// A touchpad's travel that equals one notch of a wheel, in points.
const POINTS_PER_NOTCH: f64 = 40.0;

/// A press that travels no further than this before its release is a click, in points.
const CLICK_TRAVEL: f64 = 3.0;

/// The mouse's rows on the help sheet.
pub(super) const MOUSE_HELP: &[(&str, &str)] = &[
    ("Drag", "Orbit"),
    ("Click", "Keep or choose a face"),
    ("Alt+click", "Probe a pixel, or remove the probe"),
    ("Shift+drag", "Pan"),
    ("Middle drag", "Pan"),
    ("Wheel", "Zoom to the cursor"),
    ("Shift+right drag", "Turn the light"),
];

/// Places and drags are in window pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gesture {
    Click(DVec2),
    Probe(DVec2),
    Orbit(DVec2),
    Pan(DVec2),
    Zoom { cursor: DVec2, notches: f64 },
    TurnEnvironment(DVec2),
    MoveDividers { by: f64 },
}

/// What a held mouse button is dragging.
#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Orbit,
    Pan,
    Environment,
    Divider,
}

#[derive(Default)]
pub(super) struct Pointer {
    place: DVec2,
    shift: bool,
    alt: bool,
    held: Option<(MouseButton, Grip)>,
    /// How far the mouse has moved since the last press, in pixels.
    travel: f64,
}

/// What lies under the mouse.
pub(super) struct Backdrop {
    /// The places of a wipe's dividers, in pixels from the window's left.
    pub dividers: Vec<f64>,
    pub panel_width: f64,
    pub pixels_per_point: f64,
}

impl Pointer {
    /// Returns the gesture that an event makes, if any. `taken` says that the mouse is over an overlay, where no
    /// gesture starts. A drag that has already begun goes on over overlays.
    pub fn gesture(&mut self, event: &WindowEvent, taken: bool, backdrop: &Backdrop) -> Option<Gesture> {
        let zoom = |cursor, notches: f64| notches.is_finite().then_some(Gesture::Zoom { cursor, notches });
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift = modifiers.state().shift_key();
                self.alt = modifiers.state().alt_key();
            }
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::MouseInput { state: ElementState::Released, button, .. } => {
                let grip = self.held.take_if(|(held, _)| *held == button).map(|(_, grip)| grip);
                let is_click =
                    grip == Some(Grip::Orbit) && self.travel <= CLICK_TRAVEL * backdrop.pixels_per_point;
                return is_click.then_some(if self.alt {
                    Gesture::Probe(self.place)
                } else {
                    Gesture::Click(self.place)
                });
            }
            WindowEvent::CursorMoved { position, .. } => {
                let place = DVec2::new(position.x, position.y);
                let drag = place - std::mem::replace(&mut self.place, place);
                self.travel += drag.length();
                return self.held.map(|(_, grip)| match grip {
                    Grip::Orbit => Gesture::Orbit(drag),
                    Grip::Pan => Gesture::Pan(drag),
                    Grip::Environment => Gesture::TurnEnvironment(drag),
                    Grip::Divider => Gesture::MoveDividers { by: drag.x },
                });
            }
            _ if taken => {}
            WindowEvent::MouseInput { button, .. } if self.held.is_none() => {
                self.travel = 0.0;
                self.held = self.grip(button, backdrop).map(|grip| (button, grip));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                return zoom(self.place, lines.into());
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                return zoom(self.place, pixels.y / backdrop.pixels_per_point / POINTS_PER_NOTCH);
            }
            _ => {}
        }
        None
    }

    /// Whether the mouse is over the panel or a card. An open menu counts as covering the whole window, since a click
    /// beside it should only close it.
    pub fn is_on_overlay(&self, overlays: &egui::Context, backdrop: &Backdrop) -> bool {
        let point = (self.place / backdrop.pixels_per_point).as_vec2().to_array().into();
        self.place.x < backdrop.panel_width
            || egui::Popup::is_any_open(overlays)
            || overlays.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Whether a divider is being dragged, or a press of the left button would start to drag one.
    pub fn is_on_divider(&self, backdrop: &Backdrop) -> bool {
        self.held.map(|(_, grip)| grip).or(self.grip(MouseButton::Left, backdrop)) == Some(Grip::Divider)
    }

    fn grip(&self, button: MouseButton, backdrop: &Backdrop) -> Option<Grip> {
        let in_reach = |x: &f64| (x - self.place.x).abs() <= DIVIDER_REACH * backdrop.pixels_per_point;
        match (button, self.shift) {
            (MouseButton::Left, false) if backdrop.dividers.iter().any(in_reach) => Some(Grip::Divider),
            (MouseButton::Left, false) => Some(Grip::Orbit),
            (MouseButton::Left, true) | (MouseButton::Middle, _) => Some(Grip::Pan),
            (MouseButton::Right, true) => Some(Grip::Environment),
            _ => None,
        }
    }
}
