//! MP4 and WebM, through an `ffmpeg` process that is fed raw frames.

use std::ffi::OsString;
use std::io::{PipeReader, PipeWriter, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;

use super::{AtomicFile, Commit, Pixels, Video};
use crate::render::Nv12Pass;
use crate::{Error, Result};

pub(super) const MP4: &[&str] =
    &["-c:v", "libx264", "-preset", "fast", "-crf", "17", "-movflags", "+faststart", "-f", "mp4"];
pub(super) const WEBM: &[&str] =
    &["-c:v", "libvpx-vp9", "-crf", "24", "-b:v", "0", "-cpu-used", "4", "-row-mt", "1", "-f", "webm"];

/// Frames arrive as BT.709, and players must be told so.
const TAGGED: &str =
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv,format=yuv420p";

pub(crate) fn ffmpeg_is_installed() -> bool {
    Command::new("ffmpeg").arg("-version").output().is_ok()
}

pub(super) fn missing(path: &Path) -> Error {
    let reason = "this format needs ffmpeg, which was not found. Install it (on Debian: apt install ffmpeg), \
                  or record a .gif or DIR/{frame}.png";
    Error::write(path, reason)
}

pub(super) struct Ffmpeg {
    video: Video,
    /// Declared before the file, so that it has ended when the file is removed.
    process: Process,
    complaints: JoinHandle<Vec<u8>>,
    file: AtomicFile,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _already_ended = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Ffmpeg {
    /// Returns it with its standard input.
    pub fn start(video: Video, codec: &[&str]) -> Result<(Self, PipeWriter)> {
        let file = AtomicFile::create(&video.path)?;
        // With the protocol stated, no name is taken for an option or for another protocol.
        let mut destination = OsString::from("file:");
        destination.push(file.temporary_path());
        let [width, height] = Nv12Pass::frame_size(video.size);
        let mut command = Command::new("ffmpeg");
        command
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "nv12"])
            .args(["-video_size", &format!("{width}x{height}"), "-framerate", &video.fps.to_string()])
            .args(["-i", "pipe:0", "-vf", TAGGED])
            .args(codec)
            .arg("-y")
            .arg(destination);
        // Ctrl-C goes to the terminal's whole process group. What becomes of the video is decided here.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (stdin, input) = channel().map_err(|error| Error::write(&video.path, error))?;
        let started = command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|_| missing(&video.path))?;
        let mut stderr = child.stderr.take().expect("it is piped");
        let complaints = std::thread::spawn(move || {
            let mut text = Vec::new();
            let _cut_short = stderr.read_to_end(&mut text);
            text
        });
        Ok((Self { video, process: Process(child), complaints, file }, input))
    }

    pub fn encode(mut self, mut input: PipeWriter, frames: Receiver<Pixels>) -> Result<Commit> {
        let [width, height] = Nv12Pass::frame_size(self.video.size).map(|side| side as usize);
        let bytes = width * height * 3 / 2;
        let sent = frames.iter().try_for_each(|frame| input.write_all(&frame.as_flattened()[..bytes]));
        // This is how ffmpeg learns that the video has ended.
        drop(input);
        if sent.is_err() {
            return Err(self.failure());
        }
        Ok(Box::new(move || match self.process.0.wait() {
            Ok(status) if status.success() => self.file.commit(),
            _ => Err(self.failure()),
        }))
    }

    /// Why ffmpeg stopped, in its own words.
    fn failure(mut self) -> Error {
        let status =
            self.process.0.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let complaints = self.complaints.join().unwrap_or_default();
        let reason = format!("ffmpeg failed ({status})\n{}", String::from_utf8_lossy(&complaints));
        Error::write(&self.video.path, reason.trim_end())
    }
}

/// Linux lets only one end of a pipe copy at a time, so there a socket carries frames three times as fast.
#[cfg(target_os = "linux")]
fn channel() -> std::io::Result<(PipeReader, PipeWriter)> {
    use std::os::fd::OwnedFd;
    let (theirs, ours) = std::os::unix::net::UnixStream::pair()?;
    Ok((OwnedFd::from(theirs).into(), OwnedFd::from(ours).into()))
}

#[cfg(not(target_os = "linux"))]
fn channel() -> std::io::Result<(PipeReader, PipeWriter)> {
    std::io::pipe()
}
