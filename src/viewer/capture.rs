//! Pictures and videos of the live window, saved in the working folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use crate::Settings;
use crate::gpu::{Format, Gpu, Readback, Rect, Target};
use crate::output::save_scene;
use crate::output::still::save_picture;
use crate::output::video::VideoWriter;
use crate::{Error, Result};

/// Pictures that wait for a slow encoder may take this much memory. Past it they are dropped.
const QUEUE_BYTES: usize = 256 << 20;

/// A hidden file that takes the first free name once it is complete.
struct Draft {
    path: TempPath,
    extension: &'static str,
}

impl Draft {
    fn new(extension: &'static str) -> Result<Self> {
        let suffix = format!(".{extension}");
        let file = tempfile::Builder::new().prefix(".relievo-").suffix(&suffix).tempfile_in(".");
        let file = file.map_err(|error| {
            let reason = format!("{}; start in a folder that you can write to", error.kind());
            Error::write(Path::new("in the working folder"), reason)
        })?;
        Ok(Self { path: file.into_temp_path(), extension })
    }

    fn keep(self) -> Result<PathBuf> {
        let (mut draft, mut number) = (self.path, 1);
        loop {
            let name = PathBuf::from(format!("relievo-{number:03}.{}", self.extension));
            match draft.persist_noclobber(&name) {
                Ok(()) => return Ok(name),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.path,
                Err(failed) => return Err(Error::write(&name, failed.error)),
            }
            number += 1;
        }
    }
}

pub(super) fn screenshot(picture: &Target) -> Result<PathBuf> {
    let draft = Draft::new("png")?;
    save_picture(&draft.path, picture)?;
    draft.keep()
}

pub(super) fn scene_file(settings: &Settings) -> Result<PathBuf> {
    let draft = Draft::new("toml")?;
    save_scene(&draft.path, settings)?;
    draft.keep()
}

/// A video that is being encoded, which ends with its name.
pub(super) type Encoding = JoinHandle<Result<PathBuf>>;

/// A picture, and for how many frames it shows.
type Held = (Vec<[u8; 4]>, u64);

/// Records in real time: pictures repeat or are dropped so that the video keeps the clock.
pub(super) struct Recorder {
    /// Has the size that the window had at the start.
    canvas: Target,
    fps: f64,
    started: Instant,
    /// Frames that have a picture, whether it is still here or with the encoder.
    frames_covered: u64,
    frames_sent: u64,
    /// Collected one picture later, so that nothing waits for the GPU.
    reading: Option<Readback>,
    queue: SyncSender<Held>,
    encoding: Encoding,
}

impl Recorder {
    pub fn start(gpu: &Gpu, size: [u32; 2], fps: f64, extension: &'static str) -> Result<Self> {
        let (canvas, draft) = (Target::new(gpu, size, &[Format::Rgba8])?, Draft::new(extension)?);
        let mut writer = VideoWriter::create(&draft.path, size, fps, 0)?;
        let picture_bytes = 4 * size[0] as usize * size[1] as usize;
        let (queue, pictures) = sync_channel::<Held>((QUEUE_BYTES / picture_bytes).clamp(2, 1024));
        let encoding = std::thread::spawn(move || {
            for (picture, frames) in pictures {
                std::iter::repeat_n(picture, frames as usize).try_for_each(|frame| writer.push(frame))?;
            }
            writer.finish()?;
            draft.keep()
        });
        let started = Instant::now();
        Ok(Self { canvas, fps, started, frames_covered: 0, frames_sent: 0, reading: None, queue, encoding })
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// When the video next needs a picture.
    pub fn next_frame(&self) -> Instant {
        self.started + Duration::from_secs_f64(self.frames_covered as f64 / self.fps)
    }

    /// Whether the encoder gave up. [`stop`](Self::stop) leads to the reason.
    pub fn has_failed(&self) -> bool {
        self.encoding.is_finished()
    }

    /// Gives `picture` to every frame that has come due since the last call.
    pub fn record(&mut self, picture: &Target) -> Result<()> {
        let frames_due = (self.elapsed().as_secs_f64() * self.fps) as u64 + 1;
        if frames_due <= self.frames_covered {
            return Ok(());
        }
        if let Some(held) = self.collect()? {
            // The frames of a picture that finds the queue full go to the next one.
            if !matches!(self.queue.try_send(held), Err(TrySendError::Full(_))) {
                self.frames_sent = self.frames_covered;
            }
        }
        self.canvas.clear_color([0.0, 0.0, 0.0, 1.0]);
        picture.blit(
            Rect::whole(picture.size()),
            Some(&self.canvas),
            fitted(picture.size(), self.canvas.size()),
        );
        self.reading = Some(Readback::start(&self.canvas, 0)?);
        self.frames_covered = frames_due;
        Ok(())
    }

    fn collect(&mut self) -> Result<Option<Held>> {
        let picture = self.reading.take().map(Readback::finish).transpose()?;
        Ok(picture.map(|picture| (picture, self.frames_covered - self.frames_sent)))
    }

    /// Returns at once; the encoder works through what is left.
    pub fn stop(mut self) -> Encoding {
        let last = self.collect();
        let Self { queue, encoding, .. } = self;
        std::thread::spawn(move || {
            if let Ok(Some(last)) = last {
                // An encoder that no longer listens gives its reason below.
                let _ = queue.send(last);
            }
            drop(queue);
            outcome(encoding)
        })
    }
}

/// Waits until the video is complete.
pub(super) fn outcome(encoding: Encoding) -> Result<PathBuf> {
    encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The largest centred part of `frame` that has the shape of `picture`.
pub(super) fn fitted(picture: [u32; 2], frame: [u32; 2]) -> Rect {
    let [across, down] = [0, 1].map(|axis| f64::from(frame[axis]) / f64::from(picture[axis]));
    let size = picture.map(|side| ((f64::from(side) * across.min(down)).round() as u32).max(1));
    Rect { corner: [0, 1].map(|axis| (frame[axis] - size[axis]) / 2), size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resized_window_keeps_its_shape_in_the_video() {
        assert_eq!(fitted([641, 359], [641, 359]), Rect::whole([641, 359]));
        assert_eq!(fitted([100, 100], [640, 360]), Rect { corner: [140, 0], size: [360, 360] });
        assert_eq!(fitted([4000, 1], [640, 360]), Rect { corner: [0, 179], size: [640, 1] });
    }
}
