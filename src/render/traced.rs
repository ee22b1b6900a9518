//! Ray-traced occlusion as a texture: all at once, or in the window better and better on threads of its own.

use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Weak};

use super::pass::Job;
use crate::gpu::{Format, Texture};
use crate::reference::{Reference, deciding};
use crate::scene::camera::Viewpoint;
use crate::{Error, Result, Scene, Settings};

/// Openness and depth, row by row from the top left.
type Image = Vec<[f32; 2]>;

/// All that decides a reference.
#[derive(Clone)]
struct Cause {
    scene: Scene,
    settings: Settings,
    viewpoint: Viewpoint,
    time: f64,
}

/// Ends its threads' work when it is dropped.
struct Worker {
    images: Receiver<Image>,
    _is_wanted: Arc<()>,
}

#[derive(Default)]
pub(super) struct TracedPass {
    cause: Option<Cause>,
    texture: Option<Texture>,
    worker: Option<Worker>,
    /// Alive for as long as a worker's thread is, wanted or not.
    running: Weak<()>,
    is_complete: bool,
    /// Told what share of the rays has been cast.
    pub on_progress: Option<Box<dyn Fn(f64)>>,
}

impl Cause {
    fn is_same(&self, other: &Self) -> bool {
        let key = |cause: &Self| (cause.viewpoint, cause.time * cause.settings.drift);
        self.scene.has_surface_of(&other.scene) && self.settings == other.settings && key(self) == key(other)
    }

    /// Casts rays in batches of these sizes, and hands on the picture after each.
    fn trace(
        &self,
        batches: &[u32],
        on_progress: &dyn Fn(f64) -> Result<()>,
        mut take: impl FnMut(Image),
    ) -> Result<()> {
        let mut reference = Reference::new(&self.scene, &self.settings, self.time, &self.viewpoint)?;
        for &rays in batches {
            reference.add_rays(rays, on_progress)?;
            let texel = |pixel: &Option<_>| {
                pixel
                    .as_ref()
                    .map_or([1.0, 0.0], |pixel| [reference.openness(pixel) as f32, pixel.depth as f32])
            };
            take(reference.pixels.iter().map(texel).collect());
        }
        Ok(())
    }
}

impl TracedPass {
    /// Whether drawing the same frame again would give a better one.
    pub fn is_refining(&self) -> bool {
        !self.is_complete
    }

    /// In a progressive shot it never waits, and has nothing until the view has rested for a while.
    pub fn run(&mut self, job: &Job, viewpoint: &Viewpoint) -> Result<Option<&Texture>> {
        let cause = Cause {
            scene: job.scene.clone(),
            settings: deciding(job.settings),
            viewpoint: *viewpoint,
            time: job.shot.time,
        };
        let has_rested = self.cause.as_ref().is_some_and(|earlier| earlier.is_same(&cause));
        if !has_rested {
            (self.cause, self.texture, self.worker, self.is_complete) =
                (Some(cause.clone()), None, None, false);
        }
        let mut newest = None;
        if let Some(worker) = &self.worker {
            self.is_complete = loop {
                match worker.images.try_recv() {
                    Ok(image) => newest = Some(image),
                    Err(reason) => break reason == TryRecvError::Disconnected,
                }
            };
        } else if job.shot.progressive {
            if has_rested && self.running.strong_count() == 0 {
                self.start(cause);
            }
        } else if !self.is_complete {
            let report = |share| {
                self.on_progress.iter().for_each(|report| report(share));
                Ok(())
            };
            cause.trace(&[cause.settings.rays], &report, |image| newest = Some(image))?;
            report(1.0)?;
            self.is_complete = true;
        }
        if let Some(image) = newest {
            let size = viewpoint.size.map(|side| side as usize);
            self.texture
                .insert(Texture::layered(job.gpu, Format::Rg32f, size, 1, 1)?)
                .write(0, 0, size, &image);
        }
        Ok(self.texture.as_ref())
    }

    fn start(&mut self, cause: Cause) {
        let ((sender, images), is_wanted, running) = (channel(), Arc::new(()), Arc::new(()));
        let wanted = Arc::downgrade(&is_wanted);
        (self.worker, self.running) =
            (Some(Worker { images, _is_wanted: is_wanted }), Arc::downgrade(&running));
        // Each batch doubles the rays so far.
        let totals: Vec<u32> =
            std::iter::successors(Some(cause.settings.rays), |rays| (*rays > 4).then_some(rays / 2))
                .chain([0])
                .collect();
        let batches: Vec<u32> = totals.windows(2).rev().map(|pair| pair[0] - pair[1]).collect();
        let work = move || {
            let go_on = |_| wanted.upgrade().map(drop).ok_or(Error::Interrupted);
            let _ended_early = cause.trace(&batches, &go_on, |image| drop(sender.send(image)));
            drop(running);
        };
        // The shared pool also picks the patches, and a frame must not queue behind rays.
        let threads = rayon::current_num_threads().saturating_sub(1).max(1);
        match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.spawn(work),
            Err(error) => log::warn!("the reference cannot be traced: {error}"),
        }
    }
}
