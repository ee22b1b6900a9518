use glam::dvec2;

use super::{finish_loading, frame, session, state};
use crate::settings::Keep;
use crate::testing::{Files, Solid};
use crate::viewer::keys::Action;
use crate::viewer::pointer::Gesture;
use crate::viewer::session::Session;

/// Clicks at a place in the window, and returns whether the middle of the picture is then tinted as a kept face.
fn click(session: &mut Session, x: f64, y: f64) -> bool {
    session.state.perform(Gesture::Click(dvec2(x, y)));
    finish_loading(session);
    let [red, _, blue, _] = frame(session)[24 * 64 + 32];
    blue > red.saturating_add(40)
}

#[test]
fn a_click_keeps_the_face_under_it_and_shows_it_and_the_next_frees_it() {
    let files = Files::new();
    let part = files.bytes("part.stl", &Solid::prism(32, 10.0, 20.0).stl());
    let mut session = session(&format!("mesh={part} spin=0 eye=0,10,60 target=0,10,0 level=2"));
    assert!(!click(&mut session, 1.0, 1.0) && session.state.settings.keep_at.is_none());
    assert!(click(&mut session, 32.0, 24.0));
    let [[x, y, z]] = session.state.settings.keep_at.as_deref().unwrap() else { panic!("one point") };
    assert!(x.hypot(*y) > 9.9 && *y < -9.0 && (0.0..20.0).contains(z), "{x}, {y}, {z}");
    assert!(!click(&mut session, 36.0, 20.0) && session.state.settings.keep_at.is_none());
}

#[test]
fn a_click_frees_one_of_the_ends() {
    let mut session = session("shape=cube keep=ends spin=0 eye=0,6,0.1 target=0,0,0 level=2");
    assert!(!click(&mut session, 32.0, 24.0));
    assert_eq!((session.state.settings.keep, session.state.settings.keep_at.clone()), (Keep::Bottom, None));
}

#[test]
fn a_click_can_choose_the_only_face_to_displace() {
    let mut session = session("shape=cube spin=0 eye=0,0,6 target=0,0,0 level=2 view=albedo");
    session.state.apply(Action::SwitchClicks);
    assert!(!click(&mut session, 32.0, 24.0) && session.state.settings.keep_at.is_none());
    assert!(matches!(session.state.settings.only_at.as_deref(), Some([[_, _, 1.0]])));
    session.state.settings.eye = Some([6.0, 0.0, 0.0]);
    assert!(click(&mut session, 1.0, 1.0), "the other faces are kept");
    assert!(!click(&mut session, 32.0, 24.0) && session.state.settings.only_at.as_ref().unwrap().len() == 2);
}

#[test]
fn hovering_shows_the_face_under_the_pointer() {
    let state = state("shape=cube spin=0 eye=0,3,6 target=0,0,0");
    let rows = |y: f64| {
        let face = state.face_under(dvec2(400.0, y))?;
        let rows = || face.as_flattened().iter().map(|corner| corner.y);
        Some([rows().fold(600.0, f64::min), rows().fold(0.0, f64::max)])
    };
    let ([top, middle], [edge, bottom]) = (rows(200.0).unwrap(), rows(350.0).unwrap());
    assert!(top < 200.0 && (200.0..350.0).contains(&middle) && middle == edge && bottom > 350.0);
    assert!(rows(2.0).is_none());
}
