mod compiling;
mod files;
mod history;
mod keeping;
mod layers;
mod marks;
mod motion;
mod playback;
mod random;
mod state;

use std::time::{Duration, Instant};

use super::contents::Contents;
use super::session::Session;
use super::state::State;
use crate::gpu::Gpu;
use crate::{Scene, Settings};

fn opened(line: &str) -> (Contents, Settings) {
    let settings = crate::testing::settings(line);
    let scene = Scene::load(&settings).unwrap();
    let compared = scene.compared(&settings, &Default::default()).unwrap();
    (Contents::new(scene, compared, &settings, &[]).unwrap(), settings)
}

/// The state of a window without a panel, whose picture is 800×600.
pub(super) fn state(line: &str) -> State {
    let (contents, settings) = opened(line);
    let mut state = State::new(contents, settings, [800, 630], 1);
    state.window_layout.wants_panel = false;
    state
}

fn session(line: &str) -> Session {
    Session::new(
        Gpu::headless().unwrap(),
        opened(line),
        [64, 48],
        (Default::default(), std::sync::mpsc::channel().1),
        || (),
    )
    .unwrap()
}

#[track_caller]
fn wait_until(session: &mut Session, is_done: impl Fn(&Session) -> bool) {
    let start = Instant::now();
    while {
        session.catch_up();
        !is_done(session)
    } {
        assert!(start.elapsed() < Duration::from_secs(120), "{:?}", session.state.notices.fault);
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn finish_loading(session: &mut Session) {
    wait_until(session, |session| !session.state.loader.is_busy());
}

/// Draws until the picture waits for no shader.
fn draw(session: &mut Session) {
    while {
        draw_once(session);
        session.screen.compiling.is_some()
    } {
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn draw_once(session: &mut Session) {
    let window_layout = &session.state.window_layout;
    let size = window_layout.window.map(|side| side as f32 / window_layout.pixels_per_point);
    let mut input = egui::RawInput {
        screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.into())),
        ..Default::default()
    };
    input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
        Some(window_layout.pixels_per_point);
    let output = session.run_ui(input);
    session.draw(output, || ()).unwrap();
    session.screen.gpu().check().unwrap();
}

/// Draws a frame, and returns its picture.
fn frame(session: &mut Session) -> Vec<[u8; 4]> {
    draw(session);
    session.screen.picture.as_ref().unwrap().read(0).unwrap()
}
