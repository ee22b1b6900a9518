//! The window, as a user drives it.

mod closing;
pub mod desktop;
mod files;
mod manners;
mod panel;
mod takes;

use std::fs;

use desktop::{Desktop, poll};
use image::RgbImage;

use crate::{Folder, difference, part};

const RESOLUTION: &str = "240x180";

/// Nothing moves, no samples are added and nothing covers the picture, so only input changes the screen.
const STILL: [&str; 10] = ["--spin", "0", "--samples", "1", "--ui", "off", "--level", "16", "--fps", "10"];

/// The mean difference that counts as another picture.
const VISIBLE: f64 = 0.3;

fn changed(desktop: &mut Desktop, cause: &str, before: &RgbImage) -> RgbImage {
    desktop.wait_for_screen(&format!("a change from {cause}"), |screen| difference(screen, before) > VISIBLE)
}

/// Keeps the picture up for several frames of a video.
fn hold() {
    std::thread::sleep(std::time::Duration::from_millis(500));
}

#[test]
fn texture_noise_and_occlusion_keys_change_the_screen_and_the_recording() {
    let mut desktop = Desktop::open(RESOLUTION, &STILL);
    let mut screens = vec![desktop.steady_screen()];
    desktop.press("r");
    desktop.wait_for_message("Recording");
    for key in ["t", "n", "o"] {
        hold();
        desktop.press(key);
        screens.push(changed(&mut desktop, key, screens.last().unwrap()));
    }
    hold();
    desktop.press("r");
    desktop.wait_for_file("relievo-001.mp4");
    let frames = desktop.folder.frames("relievo-001.mp4");

    let likest_screen = |frame: &RgbImage| {
        let differences = screens.iter().map(|screen| difference(screen, frame)).enumerate();
        let (index, least) = differences.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(least < 4.0, "a frame differs from every screen by {least} or more");
        index
    };
    let mut shown: Vec<_> = frames.iter().map(likest_screen).collect();
    // Each picture was held for at least five frames' time.
    assert!(shown.len() >= 15, "{shown:?}");
    shown.dedup();
    assert_eq!(shown, [0, 1, 2, 3]);

    desktop.press("Escape");
    assert!(desktop.wait_for_exit().success(), "{}", desktop.messages());
    assert_eq!(desktop.folder.names("."), ["relievo-001.mp4", "relievo-001.take.toml"]);
}

#[test]
fn a_screenshot_has_no_overlays_and_overwrites_nothing() {
    let mut desktop = Desktop::open(RESOLUTION, &STILL);
    let plain = desktop.steady_screen();
    let precious = desktop.folder.path("relievo-001.png");
    fs::write(&precious, "mine").unwrap();
    desktop.press("h");
    changed(&mut desktop, "the help key", &plain);
    desktop.press("F12");
    let saved = image::open(desktop.wait_for_file("relievo-002.png")).unwrap().into_rgb8();
    assert_eq!(difference(&saved, &plain), 0.0);
    assert_eq!(fs::read(precious).unwrap(), b"mine");
}

#[test]
fn dragging_orbits_or_moves_the_divider() {
    let mut desktop =
        Desktop::open(RESOLUTION, &[&STILL[..], &["--compare", "background=black,white"]].concat());
    let divider = |screen: &RgbImage| (0..screen.width()).find(|&x| screen.get_pixel(x, 0).0[0] > 128);
    assert_eq!(divider(&desktop.steady_screen()), Some(120));
    desktop.drag([123, 90], [63, 90]);
    let home = desktop.wait_for_screen("the divider to move", |screen| divider(screen) == Some(60));

    desktop.drag([150, 90], [200, 110]);
    assert_eq!(divider(&changed(&mut desktop, "a drag", &home)), Some(60));
    desktop.press("Return");
    desktop.wait_for_screen("the first camera", |screen| difference(screen, &home) < 0.01);
}

#[test]
fn one_drag_is_one_step_and_the_next_window_restores_what_was_not_saved() {
    let state = Folder::new();
    let open = || {
        Desktop::open_with(RESOLUTION, |program| program.args(STILL).env("XDG_STATE_HOME", state.path(".")))
    };
    let mut desktop = open();
    let first = desktop.steady_screen();
    desktop.press("t");
    let textured = changed(&mut desktop, "a key", &first);
    desktop.xdotool(
        &"mousemove 100 90 mousedown 1 mousemove 120 90 mousemove 150 100 mouseup 1"
            .split(' ')
            .collect::<Vec<_>>(),
    );
    changed(&mut desktop, "a drag", &textured);
    for (key, expected) in [("ctrl+z", &textured), ("ctrl+z", &first), ("ctrl+shift+z", &textured)] {
        desktop.press(key);
        desktop.wait_for_screen(key, |screen| screen == expected);
    }
    desktop.press("Escape");
    assert!(desktop.wait_for_exit().success(), "{}", desktop.messages());

    let mut desktop = open();
    desktop.wait_for_message("Ctrl+R restores");
    assert!(desktop.steady_screen() == first);
    desktop.press("ctrl+r");
    desktop.wait_for_screen("the unsaved picture", |screen| *screen == textured);
}

#[test]
fn a_recording_can_carry_the_notices_of_keys() {
    let mut desktop = Desktop::open(RESOLUTION, &STILL);
    let plain = desktop.steady_screen();
    desktop.press("shift+r");
    desktop.wait_for_message("Recording");
    hold();
    // It changes nothing else in a picture that stands still.
    desktop.press("space");
    hold();
    desktop.press("r");
    desktop.wait_for_file("relievo-001.mp4");
    let middle = |picture: &RgbImage| part(picture, [105, 136], [30, 10]);
    let frames = desktop.folder.frames("relievo-001.mp4");
    let changes: Vec<_> = frames.iter().map(|frame| difference(&middle(frame), &middle(&plain))).collect();
    assert!(changes[0] < 8.0 && changes.iter().any(|&change| change > 30.0), "{changes:?}");
}

#[test]
fn a_recording_survives_resizing_and_is_finished_on_an_interrupt() {
    let mut desktop = Desktop::open(RESOLUTION, &STILL);
    desktop.press("r");
    desktop.wait_for_message("Recording");
    desktop.press("shift+Tab");
    for (size, name) in [([1, 1], "relievo-001.png"), ([90, 180], "relievo-002.png")] {
        desktop.resize(size);
        desktop.press("F12");
        assert_eq!(image::image_dimensions(desktop.wait_for_file(name)).unwrap(), size.into());
        hold();
    }
    desktop.interrupt();
    assert!(desktop.wait_for_exit().success(), "{}", desktop.messages());

    assert_eq!(
        desktop.folder.names("."),
        ["relievo-001.mp4", "relievo-001.png", "relievo-001.take.toml", "relievo-002.png"]
    );
    let last = desktop.folder.frames("relievo-001.mp4").pop().unwrap();
    let brightness = |x| last.get_pixel(x, 90).0.into_iter().max().unwrap();
    assert!(
        brightness(60) < 4 && brightness(120) > 30 && brightness(180) < 4,
        "the narrow window has no bars"
    );
}

#[test]
fn without_ffmpeg_the_recording_is_still_an_mp4_and_quitting_finishes_it() {
    let mut desktop =
        Desktop::open_with(RESOLUTION, |program| program.args(STILL).env("PATH", "no-such-folder"));
    let screen = desktop.steady_screen();
    desktop.press("r");
    desktop.wait_for_message("Recording");
    desktop.press("Escape");
    assert!(desktop.wait_for_exit().success(), "{}", desktop.messages());
    assert_eq!(desktop.folder.names("."), ["relievo-001.mp4", "relievo-001.take.toml"]);
    assert!(difference(&desktop.folder.frames("relievo-001.mp4")[0], &screen) < 4.0);
}

#[test]
fn the_object_turns_until_it_is_paused() {
    let mut desktop = Desktop::open_with(RESOLUTION, |program| program.args(&STILL[2..]));
    let first = desktop.screen();
    poll(|| (difference(&desktop.screen(), &first) > VISIBLE).then_some(())).expect("nothing turns");
    desktop.press("space");
    desktop.press("F12");
    let paused = image::open(desktop.wait_for_file("relievo-001.png")).unwrap().into_rgb8();
    hold();
    desktop.wait_for_screen("the paused picture", |screen| *screen == paused);
}

#[test]
fn without_a_display_the_message_names_the_commands_that_need_none() {
    let output = Folder::new().program().output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.contains("relievo render") && message.contains("relievo record"), "{message}");
}
