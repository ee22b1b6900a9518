//! How the window rests, and how it gets on with X11 and Wayland.

use std::process::{Command, Stdio};

use super::desktop::Process;
use super::*;

#[test]
fn a_paused_window_does_no_work_and_survives_being_hidden() {
    let mut desktop = Desktop::open("640x360", &["--level", "8"]);
    desktop.press("space");
    desktop.wait_until_idle();
    let paused = desktop.steady_screen();
    desktop.hide_and_show();
    desktop.wait_for_screen("the picture to come back", |screen| difference(screen, &paused) < 0.5);
    desktop.wait_until_idle();
}

#[test]
fn on_wayland_the_window_draws_at_the_output_s_scale_and_then_rests() {
    let folder = Folder::new();
    let on_wayland = |mut command: Command| {
        command.env("XDG_RUNTIME_DIR", folder.path(".")).env("WAYLAND_DISPLAY", "socket");
        command
    };
    let mut weston = on_wayland(Command::new("weston"));
    weston.args("--backend=headless-backend.so --no-config --socket=socket --scale=2".split(' '));
    let _weston = Process(weston.stderr(Stdio::null()).spawn().expect("this test needs Weston"));
    poll(|| folder.path("socket").exists().then_some(())).expect("Weston did not start");

    for size in ["1x1", "640x400"] {
        let mut program = on_wayland(folder.program());
        program.args(["--spin", "0", "--level", "8", "--resolution", size]).env("WAYLAND_DEBUG", "client");
        let mut program =
            Process(program.stderr(fs::File::create(folder.path("log")).unwrap()).spawn().unwrap());
        // The window opens at scale 1, and learns the output's once it shows there.
        let has_drawn = || {
            let log = fs::read_to_string(folder.path("log")).unwrap();
            log.split_once("set_buffer_scale(2)")
                .is_some_and(|(_, after)| after.contains(".attach(wl_buffer"))
        };
        poll(|| (has_drawn() || program.0.try_wait().unwrap().is_some()).then_some(()))
            .expect("nothing was drawn");
        poll(|| program.is_idle().then_some(())).expect("the window never rests");
        program.signal("INT");
        assert!(program.0.wait().unwrap().success(), "{}", fs::read_to_string(folder.path("log")).unwrap());
    }
}
