//! Saves what the window shows. A file that the user has not named goes in the working folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::stage::fitted;
use super::task::Task;
use crate::gpu::{Format, Gpu, Rect, Target};
use crate::output::export::{self, Job, Plan};
use crate::output::numbers::abbreviated;
use crate::output::save_scene;
use crate::output::still::save_srgb;
use crate::output::video::{Grabber, VideoWriter};
use crate::{Error, Result, Scene, Settings};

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
        // `File::create_new` follows the umask, where a plain temporary file is private.
        let file = tempfile::Builder::new()
            .prefix(".relievo-")
            .suffix(&suffix)
            .make_in(".", |path| std::fs::File::create_new(path));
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

/// A file that is being written. It ends with a line for the user.
pub(super) type Saving = Task<String>;

fn saved(path: &Path) -> String {
    format!("Saved {}", path.display())
}

fn save(
    path: Option<PathBuf>,
    extension: &'static str,
    write: impl FnOnce(&Path) -> Result<()>,
) -> Result<String> {
    if let Some(path) = path {
        return write(&path).map(|()| saved(&path));
    }
    let draft = Draft::new(extension)?;
    write(&draft.path)?;
    Ok(saved(&draft.keep()?))
}

pub(super) fn picture(path: Option<PathBuf>, picture: &Target) -> Result<Saving> {
    let (size, pixels) = (picture.size(), picture.read(0)?);
    Ok(Task::start("Saving the picture", move |_| save(path, "png", |path| save_srgb(path, size, &pixels))))
}

pub(super) fn scene_file(path: Option<PathBuf>, settings: &Settings) -> Result<String> {
    save(path, "toml", |path| save_scene(path, settings))
}

pub(super) fn mesh(path: PathBuf, scene: Scene, settings: Settings) -> Saving {
    Task::start(format!("Exporting {}", path.file_name().unwrap_or_default().display()), move |progress| {
        let (format, report) = (export::Format::of(&path)?, |stage, share| progress.report(stage, share));
        let job =
            &Job::new(&scene, &Settings { compare: None, ..settings }, format.has_attributes(), &report);
        let summary = export::save(job, &Plan::new(job, false)?, &path)?;
        let (triangles, error) = (abbreviated(summary.triangles), summary.error);
        Ok(format!(
            "{}: {triangles} triangles, {} open edges, error {error:.2e}",
            saved(&path),
            summary.open_edges
        ))
    })
}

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
    frames_sent: Arc<AtomicU64>,
    /// Is asked one picture later, so that nothing waits for the GPU.
    grabber: Grabber,
    queue: SyncSender<Held>,
    encoding: Saving,
}

impl Recorder {
    pub fn start(gpu: &Gpu, size: [u32; 2], settings: &Settings, extension: &'static str) -> Result<Self> {
        let fps = settings.fps;
        let (canvas, draft) = (Target::new(gpu, size, &[Format::Rgba8])?, Draft::new(extension)?);
        let grabber = Grabber::new(gpu, &draft.path, settings.passes)?;
        let mut writer = VideoWriter::create(&draft.path, size, fps, 0)?;
        let picture_bytes = 4 * size[0] as usize * size[1] as usize;
        let (queue, pictures) = sync_channel::<Held>((QUEUE_BYTES / picture_bytes).clamp(2, 1024));
        let frames_sent = Arc::new(AtomicU64::new(0));
        let total = frames_sent.clone();
        let encoding = Task::start("Finishing the video", move |progress| {
            let frames = pictures
                .into_iter()
                .flat_map(|(picture, frames)| std::iter::repeat_n(picture, frames as usize));
            for (done, frame) in frames.enumerate() {
                progress.report("Encoding", done as f64 / total.load(Ordering::Relaxed).max(1) as f64)?;
                writer.push(frame)?;
            }
            writer.finish()?;
            Ok(saved(&draft.keep()?))
        });
        let started = Instant::now();
        Ok(Self { canvas, fps, started, frames_covered: 0, frames_sent, grabber, queue, encoding })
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
                self.frames_sent.store(self.frames_covered, Ordering::Relaxed);
            }
        }
        self.canvas.clear_color([0.0, 0.0, 0.0, 1.0]);
        picture.blit(
            Rect::whole(picture.size()),
            Some(&self.canvas),
            fitted(picture.size(), self.canvas.size()),
        );
        self.grabber.start(&self.canvas)?;
        self.frames_covered = frames_due;
        Ok(())
    }

    fn collect(&mut self) -> Result<Option<Held>> {
        let picture = self.grabber.collect()?;
        Ok(picture.map(|picture| (picture, self.frames_covered - self.frames_sent.load(Ordering::Relaxed))))
    }

    /// Returns at once; the encoder works through what is left.
    pub fn stop(mut self) -> Saving {
        if let Ok(Some(last)) = self.collect() {
            self.frames_sent.store(self.frames_covered, Ordering::Relaxed);
            // The queue may be full. An encoder that no longer listens gives its reason itself.
            std::thread::spawn(move || self.queue.send(last).is_ok());
        }
        self.encoding
    }
}
