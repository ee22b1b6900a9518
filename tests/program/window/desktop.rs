//! The real window on an X server of its own, driven by real key presses.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use tempfile::TempDir;

use crate::Folder;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

const BACKDROP: [u8; 3] = [10, 11, 14];

/// Asks until there is an answer.
pub fn poll<T>(mut answer: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match answer() {
            None if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(50)),
            answered => return answered,
        }
    }
}

/// A GPU's driver compiles in the background, and until it is done the window shows only its backdrop.
fn has_picture(screen: &RgbImage) -> bool {
    let count = |color: [u8; 3]| screen.pixels().filter(|pixel| pixel.0 == color).count();
    count([0; 3]) < screen.pixels().len() && count(BACKDROP) < screen.pixels().len() / 5
}

/// Ends with the test, whatever becomes of that.
pub struct Process(pub Child);

impl Process {
    /// The processor time that Linux counts for it, in hundredths of a second.
    pub fn ticks(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    fn ticks_in_a_second(&self) -> u64 {
        let before = self.ticks();
        std::thread::sleep(Duration::from_secs(1));
        self.ticks() - before
    }

    pub fn is_idle(&self) -> bool {
        self.ticks_in_a_second() == 0
    }

    /// Whether it does no more than poll.
    pub fn is_resting(&self) -> bool {
        self.ticks_in_a_second() < 5
    }

    pub fn signal(&self, name: &str) {
        let _already_ended = Command::new("kill").args(["-s", name, &self.0.id().to_string()]).status();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Xvfb removes its socket on this signal, which it could not if it were killed.
            self.signal("TERM");
            if poll(|| self.0.try_wait().ok().flatten()).is_none() {
                let _already_ended = self.0.kill().and_then(|()| self.0.wait());
            }
        }
    }
}

/// The program's window, alone on a screen of its size.
pub struct Desktop {
    program: Process,
    server: Process,
    display: String,
    window: String,
    /// The program's working folder.
    pub folder: Folder,
    /// Holds the screen's pixels and the program's messages.
    scratch: TempDir,
}

impl Desktop {
    /// Returns once the window has drawn something.
    pub fn open(size: &str, arguments: &[&str]) -> Self {
        Self::open_with(size, |program| program.args(arguments))
    }

    pub fn open_with(size: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-noreset"]);
        server.args(["-screen", "0", &format!("{size}x24"), "-fbdir"]).arg(scratch.path());
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("this test needs Xvfb"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());

        let folder = Folder::new();
        let mut program = folder.program();
        program.args(["--resolution", size]).env("DISPLAY", &display);
        program.env("WINIT_X11_SCALE_FACTOR", "1").env("XDG_STATE_HOME", scratch.path());
        program.stderr(File::create(scratch.path().join("messages")).unwrap());
        let program = Process(prepare(&mut program).spawn().unwrap());

        let mut desktop = Self { program, server, display, window: String::new(), folder, scratch };
        desktop.wait_for("a first picture", |desktop| has_picture(&desktop.screen()).then_some(()));
        desktop.window = desktop.xdotool(&["search", "--name", "^Relievo"]).trim().to_owned();
        desktop.xdotool(&["windowfocus", "--sync", &desktop.window]);
        desktop
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        let output = output.expect("this test needs xdotool");
        assert!(output.status.success(), "xdotool {arguments:?}: {output:?}\n{}", self.messages());
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    /// Drags with the left button.
    pub fn drag(&self, from: [u32; 2], to: [u32; 2]) {
        let ([from_x, from_y], [to_x, to_y]) = (from.map(|n| n.to_string()), to.map(|n| n.to_string()));
        self.xdotool(&[
            "mousemove",
            &from_x,
            &from_y,
            "mousedown",
            "1",
            "mousemove",
            &to_x,
            &to_y,
            "mouseup",
            "1",
        ]);
    }

    /// Gives the panel a frame in which to see each step.
    pub fn drag_slowly(&self, [from_x, from_y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        let (start, end) = (format!("mousemove {from_x} {from_y}"), format!("mousemove {to_x} {to_y}"));
        for step in [&start, "mousedown 1", &end, "mouseup 1"] {
            self.xdotool(&step.split(' ').collect::<Vec<_>>());
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// As a window manager minimises and restores it.
    pub fn hide_and_show(&mut self) {
        self.xdotool(&["windowunmap", "--sync", &self.window]);
        self.wait_for_screen("an empty screen", |screen| screen.iter().all(|&channel| channel == 0));
        self.xdotool(&["windowmap", "--sync", &self.window]);
    }

    pub fn wait_until_idle(&mut self) {
        // Longer than a notice stays up.
        self.wait_for("the window to rest", |desktop| {
            (0..3).all(|_| desktop.program.is_idle()).then_some(())
        });
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        self.xdotool(&["windowsize", "--sync", &self.window, &width.to_string(), &height.to_string()]);
    }

    /// Sends what Ctrl-C in a terminal sends.
    pub fn interrupt(&self) {
        self.program.signal("INT");
    }

    /// Stops the X server under the program, which then dies without a chance to tidy up.
    pub fn stop_server(&self) {
        self.server.signal("TERM");
    }

    /// Xvfb keeps the screen as an XWD file: a header, a colour table, then rows of BGRX.
    pub fn screen(&self) -> RgbImage {
        let file = fs::read(self.scratch.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
        let (header_bytes, width, height, row_bytes, colours) =
            (field(0), field(4), field(5), field(12), field(19));
        RgbImage::from_fn(width, height, |x, y| {
            let pixel = (header_bytes + 12 * colours + y * row_bytes + 4 * x) as usize;
            Rgb([file[pixel + 2], file[pixel + 1], file[pixel]])
        })
    }

    /// The first screen that is as wanted. It must show twice, since one look may catch half a frame.
    pub fn wait_for_screen(&mut self, what: &str, is_wanted: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let mut previous = None;
        self.wait_for(what, |desktop| {
            let screen = desktop.screen();
            previous.replace(screen.clone()).filter(|previous| *previous == screen && is_wanted(&screen))
        })
    }

    pub fn steady_screen(&mut self) -> RgbImage {
        self.wait_for_screen("a steady picture", |_| true)
    }

    pub fn wait_for_file(&mut self, name: &str) -> PathBuf {
        self.wait_for(name, |desktop| Some(desktop.folder.path(name)).filter(|path| path.exists()))
    }

    pub fn wait_for_message(&mut self, text: &str) {
        self.wait_for(text, |desktop| desktop.messages().contains(text).then_some(()));
    }

    fn wait_for<T>(&mut self, what: &str, mut answer: impl FnMut(&Self) -> Option<T>) -> T {
        let answered = poll(|| {
            let ended = self.program.0.try_wait().unwrap();
            let answered = answer(self);
            assert!(answered.is_some() || ended.is_none(), "{ended:?} before {what}:\n{}", self.messages());
            answered
        });
        answered.unwrap_or_else(|| panic!("waited in vain for {what}:\n{}", self.messages()))
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        poll(|| self.program.0.try_wait().unwrap()).expect("the program did not end")
    }

    /// What the program has written to standard error.
    pub fn messages(&self) -> String {
        fs::read_to_string(self.scratch.path().join("messages")).unwrap()
    }
}
