use std::time::Duration;

use glam::DVec2;

use super::state;
use crate::Error;
use crate::output::layout::Arrangement;
use crate::output::timeline::Moment;
use crate::resolve;
use crate::settings::{Ao, Displace};

use crate::viewer::keys::{Action, Edit};
use crate::viewer::pointer::Gesture;
use crate::viewer::state::{Request, State};

const SECOND: Duration = Duration::from_secs(1);

fn press(state: &mut State, edit: Edit) -> String {
    state.apply(Action::Edit(edit));
    state.notices.current.clone().unwrap().text
}

#[test]
fn texture_and_noise_switch_independently_under_a_still_camera() {
    let mut state = state("");
    assert_eq!(press(&mut state, Edit::ToggleTexture), "Texture on");
    assert_eq!(state.settings.displace, Displace::Both);
    let eye = state.settings.eye.unwrap();
    for (edit, displace) in [
        (Edit::ToggleNoise, Displace::Texture),
        (Edit::ToggleTexture, Displace::None),
        (Edit::ToggleNoise, Displace::Noise),
    ] {
        press(&mut state, edit);
        assert_eq!((state.settings.displace, state.settings.eye), (displace, Some(eye)));
    }
}

#[test]
fn occlusion_comes_back_with_its_method_and_cycling_skips_off() {
    let mut state = state("ao=off");
    for _ in 0..5 {
        press(&mut state, Edit::NextAo);
        let method = state.settings.ao;
        assert_ne!(method, Ao::Off);
        assert_eq!(press(&mut state, Edit::ToggleAo), "Ambient occlusion: off");
        press(&mut state, Edit::ToggleAo);
        assert_eq!(state.settings.ao, method);
    }
}

#[test]
fn held_keys_reach_the_ends_of_their_ranges_and_stop() {
    let mut fixed = state("level=1");
    let mut adaptive = state("lod=distance");
    assert_eq!(press(&mut fixed, Edit::MoreDetail), "Level: 2");
    for (edit, level, detail) in [(Edit::MoreDetail, 64, 10_000.0), (Edit::LessDetail, 1, 1.0)] {
        for _ in 0..60 {
            press(&mut fixed, edit);
            press(&mut adaptive, edit);
        }
        assert_eq!((fixed.settings.level, adaptive.settings.detail), (Some(level), detail));
    }
}

#[test]
fn relief_doubles_in_four_presses_and_grows_from_zero() {
    let mut raised = state("amount=0.1");
    let notices = [(); 4].map(|()| press(&mut raised, Edit::MoreRelief));
    assert_eq!(notices[3], "Amount: 0.200");
    let mut flat = state("amount=0");
    press(&mut flat, Edit::MoreRelief);
    assert!(flat.settings.amount.unwrap() > 0.0);
}

#[test]
fn the_picture_rests_when_paused_or_when_nothing_moves() {
    let mut turning = state("");
    turning.advance(SECOND);
    turning.apply(Action::TogglePause);
    turning.advance(60 * SECOND);
    assert_eq!((turning.request().moment.clock, turning.is_moving()), (1.0, false));
    assert!(!state("spin=0").is_moving());
    assert!(state("spin=0 compare=drift=0,1").is_moving());
}

#[test]
fn a_notice_outlasts_a_slow_frame_and_then_goes() {
    let mut state = state("");
    state.notices.tell("Hello");
    state.advance(60 * SECOND);
    state.notices.current.as_mut().unwrap().has_appeared = true;
    state.advance(60 * SECOND);
    assert_eq!(state.notices.current, None);
}

#[test]
fn the_divider_compares_occlusion_unless_told_otherwise() {
    let compared = |state: &State| state.request().moment.settings.get("compare").unwrap();
    let mut plain = state("");
    plain.apply(Action::ToggleComparison);
    plain.perform(Gesture::MoveDividers { by: -200.0 });
    assert_eq!(compared(&plain).unwrap(), "ao=off,ssao");
    assert_eq!(plain.request().arrangement(), Arrangement::Wipe(0.25));
    assert_eq!(plain.dividers(), [200.0]);
    assert!(press(&mut plain, Edit::ToggleAo).contains("press C"));

    let mut given = state("compare=view=normal,height");
    given.apply(Action::ToggleComparison);
    assert_eq!((compared(&given), given.dividers()), (None, vec![]));
    given.apply(Action::ToggleComparison);
    assert_eq!(compared(&given).unwrap(), "view=normal,height");
}

#[test]
fn a_sequence_loops() {
    let mut state = state("compare=seed=1,2 layout=sequence seconds=2 spin=0");
    for index in [0, 1, 0] {
        assert_eq!(state.request().arrangement(), Arrangement::Only(index));
        state.advance(SECOND);
    }
}

#[test]
fn resetting_returns_to_the_given_camera() {
    let mut state = state("eye=0,0,5");
    state.perform(Gesture::Orbit(DVec2::new(300.0, 0.0)));
    assert!((state.settings.eye.unwrap()[0] + 5.0).abs() < 1e-9);
    state.apply(Action::ResetCamera);
    assert_eq!((state.settings.eye, state.settings.target), (Some([0.0, 0.0, 5.0]), None));
}

#[test]
fn the_wheel_approaches_a_sphere_without_entering_it() {
    let mut state = state("");
    for _ in 0..300 {
        state.perform(Gesture::Zoom { cursor: DVec2::new(400.0, 300.0), notches: 1.0 });
    }
    let surface = resolve::surface(&state.contents.scene, &state.settings, 0.0);
    let altitude = resolve::viewpoint(&surface, &state.settings, 0.0, state.window_layout.window).altitude;
    assert!(0.0 < altitude && altitude < 0.01, "{altitude}");
}

#[test]
fn gestures_in_a_window_without_pixels_leave_valid_settings() {
    let mut state = state("");
    let far = DVec2::splat(900.0);
    state.window_layout.window = [0, 0];
    let zoom = Gesture::Zoom { cursor: far, notches: 1e6 };
    for gesture in [Gesture::Orbit(far), Gesture::Pan(far), zoom, Gesture::TurnEnvironment(far)] {
        state.perform(gesture);
        assert_eq!(state.notices.current, None, "{gesture:?}");
    }
}

#[test]
fn a_change_that_cannot_be_drawn_is_undone_and_explained() {
    let mut state = state("");
    let good = state.settings.clone();
    assert!(state.failed_to_draw(Error::Limit("at the start".into())).is_err());
    state.was_drawn();

    press(&mut state, Edit::MoreDetail);
    state.failed_to_draw(Error::Limit("too much".into())).unwrap();
    assert_eq!(state.settings, good);
    assert!(state.notices.current.is_some_and(|notice| notice.is_error && notice.text == "too much"));
}

#[test]
fn the_camera_cannot_go_through_the_ground() {
    for shape in ["icosahedron", "plane"] {
        let mut state = state(&format!("shape={shape}"));
        let mut lowest = f64::MAX;
        for step in 0..300 {
            state.perform(Gesture::Zoom { cursor: DVec2::new(400.0, 300.0), notches: 3.0 });
            state.perform(Gesture::Pan(
                DVec2::new(90.0, f64::from(step % 7 - 3) * 80.0) * f64::from(step > 40),
            ));
            state.advance(SECOND);
            let Request { moment: Moment { settings, clock: time, .. }, size, .. } = state.request();
            let altitude = resolve::viewpoint(
                &resolve::surface(&state.contents.scene, &settings, time),
                &settings,
                time,
                size,
            )
            .altitude;
            lowest = lowest.min(altitude);
        }
        assert!(lowest > 0.0 && lowest < 0.01, "{shape}: {lowest}");
    }
}

#[test]
fn frozen_detail_stays_where_it_was_chosen() {
    let mut state = state("");
    state.apply(Action::ToggleFreeze);
    let frozen = state.request().frozen.unwrap();
    state.perform(Gesture::Orbit(DVec2::new(200.0, 0.0)));
    assert!(state.request().frozen == Some(frozen));
    state.apply(Action::ToggleFreeze);
    assert!(state.request().frozen.is_none());
}

#[test]
fn samples_are_saved_only_if_the_user_chose_them() {
    let mut state = state("");
    assert_eq!(state.as_shown().samples, Some(1));
    state.settings.samples = None;
    assert_eq!((state.request().moment.settings.samples, state.as_shown().samples), (Some(1), None));
}

#[test]
fn every_cell_of_a_resting_comparison_gets_its_reference_and_the_window_then_rests() {
    let mut session =
        super::session("ao=reference rays=8 view=ao spin=0 ui=off compare=amount=0.7,0.8 layout=side");
    let standing_in = super::frame(&mut session);
    let start = std::time::Instant::now();
    while let Some(wait) = session.screen.until_refined() {
        assert!(start.elapsed().as_secs() < 120, "it never rests");
        std::thread::sleep(wait);
        super::draw(&mut session);
    }
    let traced = super::frame(&mut session);
    for cell in [0..32, 32..64] {
        let differs = |&pixel: &usize| cell.contains(&(pixel % 64)) && traced[pixel] != standing_in[pixel];
        assert!((0..traced.len()).filter(differs).count() > 20, "columns {cell:?}");
    }
}

#[test]
fn alt_click_places_the_probe_and_a_second_one_there_removes_it() {
    let mut state = state("spin=0");
    let click = |state: &mut State| {
        state.perform(Gesture::Probe(DVec2::new(200.0, 450.0)));
        state.settings.get("probe").unwrap()
    };
    assert_eq!(click(&mut state).as_deref(), Some("0.25,0.75"));
    assert_eq!(click(&mut state), None);
    press(&mut state, Edit::ToggleAo);
    assert_eq!(click(&mut state), None);
}
