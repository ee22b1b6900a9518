//! A signal stops even endless work, and leaves no file or process behind.

use std::fs;
use std::process::Stdio;

use super::window::desktop::{Process, poll};
use super::*;

/// A folder with a fake `ffmpeg` that never reads a frame and never exits.
pub struct StalledEncoder(Folder);

impl StalledEncoder {
    pub fn new() -> Self {
        let folder = Folder::new();
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = -version ] && exit\nsleep 1000 &\necho $! > '{}'\nwait\n",
            folder.path("id").display()
        );
        // Let the shell write the script. If this process had it open, another test's child could inherit the handle,
        // and running it would fail with "text file busy".
        let write = "printf %s \"$0\" > ffmpeg && chmod +x ffmpeg";
        succeed(Command::new("sh").args(["-c", write, &script]).current_dir(folder.path("")));
        Self(folder)
    }

    pub fn search_path(&self) -> String {
        format!("{}:{}", self.0.path("").display(), std::env::var("PATH").unwrap())
    }

    pub fn wait_for_start(&self) -> u32 {
        poll(|| fs::read_to_string(self.0.path("id")).ok()?.trim().parse().ok()).expect("it did not start")
    }

    pub fn assert_ends(&self) {
        let status = format!("/proc/{}/stat", self.wait_for_start());
        let is_running = || fs::read_to_string(&status).is_ok_and(|status| !status.contains(") Z "));
        poll(|| (!is_running()).then_some(())).expect("the encoder lives on");
    }
}

/// Sends a signal to the program alone and not to its group, as a supervisor would, and checks that it stops cleanly.
#[track_caller]
fn assert_is_interrupted(folder: &Folder, command: &mut Command, signal: &str, wait: impl FnOnce(&Process)) {
    let before = folder.names(".");
    let mut program = Process(command.stderr(Stdio::piped()).spawn().unwrap());
    wait(&program);
    program.signal(signal);
    let status = poll(|| program.0.try_wait().unwrap()).expect("it did not end");
    let messages = std::io::read_to_string(program.0.stderr.take().unwrap()).unwrap();
    assert_eq!((status.code(), &*messages), (Some(1), "error: interrupted\n"), "{command:?}");
    assert_eq!(folder.names("."), before, "{command:?}");
}

#[test]
fn long_work_of_every_command_ends() {
    let rays = "--rays 65536 --resolution 800x600";
    for (line, signal) in [
        (format!("render --ao reference {rays} -o a.png"), "INT"),
        (format!("record --ao reference {rays} -o a.mp4"), "TERM"),
        (format!("measure {rays} -o a.png"), "INT"),
        ("bench --frames 1000000".into(), "TERM"),
        ("export --level 64 --subdivide 5 --noise-octaves 8 -o a.obj".into(), "INT"),
        ("bake --map-size 4096 --bake-maps occlusion -o baked".into(), "TERM"),
    ] {
        let folder = Folder::new();
        let until_busy = |program: &Process| poll(|| (program.ticks() > 100).then_some(())).expect(&line);
        assert_is_interrupted(&folder, &mut folder.command(&line), signal, until_busy);
    }
}

#[test]
fn a_stalled_encoder_is_killed() {
    // A one-frame video fits in the pipe's buffer, so the stall shows only at the end. A long one blocks midway.
    for seconds in ["0.01", "60"] {
        let folder = Folder::new();
        let encoder = StalledEncoder::new();
        fs::write(folder.path("old.mp4"), "old").unwrap();
        let mut command = folder.command(&format!("record --seconds {seconds} -o old.mp4"));
        assert_is_interrupted(&folder, command.env("PATH", encoder.search_path()), "INT", |program| {
            encoder.wait_for_start();
            poll(|| program.is_resting().then_some(())).unwrap();
        });
        encoder.assert_ends();
        assert_eq!(fs::read(folder.path("old.mp4")).unwrap(), b"old");
    }
}

#[test]
fn work_that_cannot_be_asked_to_stop_leaves_no_file_and_no_encoder() {
    let folder = Folder::new();
    let shaders = Folder::new();
    let encoder = StalledEncoder::new();
    // Make one of the second value's shaders a named pipe. The program opens it when the video is already under way,
    // and then blocks where it cannot check for cancellation.
    succeed(
        Command::new("cp").args(["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/glsl/.")]).arg(shaders.path("")),
    );
    fs::remove_file(shaders.path("post/shade.glsl")).unwrap();
    succeed(Command::new("mkfifo").arg(shaders.path("post/shade.glsl")));
    for name in ["a.mp4", "a.gif", "new/{frame}.png"] {
        let mut command = folder.command(&format!("record --seconds 1 --fps 2 -o {name} --compare"));
        command
            .arg(format!("shaders=none,{}", shaders.path("").display()))
            .env("PATH", encoder.search_path());
        let mut writer = None;
        assert_is_interrupted(&folder, &mut command, "TERM", |_| {
            writer = Some(fs::File::create(shaders.path("post/shade.glsl")).unwrap());
            assert_eq!(folder.names(".").len(), 1, "nothing is unfinished");
            encoder.wait_for_start();
        });
    }
    encoder.assert_ends();
}
