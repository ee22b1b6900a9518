//! The ray-traced references as textures. A still traces all its rays at once. The window traces them in batches on
//! other threads, and shows a better picture after each.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::context::FrameContext;
use crate::gpu::{Format, Texture};
use crate::monitor::Monitor;
use crate::reference::{PathTracer, Reference};
use crate::resolve::{PathDescription, TraceDescription};
use crate::{Error, Result};

/// The layers of an array texture, each row by row from the top left.
type TracedImage = Vec<Vec<[f32; 4]>>;

/// The description of something to trace.
pub(super) trait TraceJob: Clone + PartialEq + Send + 'static {
    fn rays(&self) -> u32;

    /// Casts rays in batches of these sizes, and hands on the picture after each.
    fn trace(&self, batches: &[u32], monitor: &Monitor, take: impl FnMut(TracedImage)) -> Result<()>;
}

/// Its one layer has the openness and the depth.
impl TraceJob for TraceDescription {
    fn rays(&self) -> u32 {
        self.rays
    }

    fn trace(&self, batches: &[u32], monitor: &Monitor, mut take: impl FnMut(TracedImage)) -> Result<()> {
        let mut reference = Reference::new(self, monitor)?;
        for &rays in batches {
            reference.add_rays(rays, monitor)?;
            let texel = |pixel: &Option<_>| match pixel {
                Some(pixel) => [reference.openness(pixel) as f32, pixel.depth as f32, 0.0, 0.0],
                None => [1.0, 0.0, 0.0, 0.0],
            };
            take(vec![reference.pixels.iter().map(texel).collect()]);
        }
        Ok(())
    }
}

/// Its first layer has the light, and a second has the floor's shadow if there is a floor.
impl TraceJob for PathDescription {
    fn rays(&self) -> u32 {
        self.rays
    }

    fn trace(&self, batches: &[u32], monitor: &Monitor, mut take: impl FnMut(TracedImage)) -> Result<()> {
        let mut tracer = PathTracer::new(self, monitor)?;
        for &paths in batches {
            tracer.add_paths(paths, monitor)?;
            let floor = self.has_floor.then(|| tracer.floor_shadow().map(|shadow| [shadow; 4]).collect());
            take(std::iter::once(tracer.light().collect()).chain(floor).collect());
        }
        Ok(())
    }
}

/// The threads that trace for all views. The shared pool also picks the patches, and a frame must not queue
/// behind rays.
#[derive(Default)]
pub(super) struct Tracers(Option<ThreadPool>);

impl Tracers {
    fn start(&mut self, job: impl TraceJob) -> Result<Worker> {
        let pool = match &mut self.0 {
            Some(pool) => pool,
            none => {
                let threads = rayon::current_num_threads().saturating_sub(1).max(1);
                let pool = ThreadPoolBuilder::new().num_threads(threads).build();
                none.insert(
                    pool.map_err(|error| Error::Limit(format!("the reference cannot be traced: {error}")))?,
                )
            }
        };
        // Each batch doubles the rays so far.
        let totals: Vec<u32> =
            std::iter::successors(Some(job.rays()), |rays| (*rays > 2).then_some(rays / 2))
                .chain([0])
                .collect();
        let batches: Vec<u32> = totals.windows(2).rev().map(|pair| pair[0] - pair[1]).collect();
        let (sender, images) = channel();
        let monitor = Monitor::default();
        let worker = Worker { images, monitor: monitor.clone() };
        pool.spawn_fifo(move || {
            if let Err(error) = job.trace(&batches, &monitor, |image| drop(sender.send(Ok(image)))) {
                drop(sender.send(Err(error)));
            }
        });
        Ok(worker)
    }
}

/// A trace that runs in the background. Dropping the worker cancels it.
struct Worker {
    images: Receiver<Result<TracedImage>>,
    monitor: Monitor,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.monitor.cancel();
    }
}

/// One view's reference, as far as it has got.
pub(super) struct Traced<Job> {
    /// The cache key.
    job: Option<Job>,
    texture: Option<Texture>,
    worker: Option<Worker>,
    is_complete: bool,
    pub jobs_started: usize,
}

impl<Job> Default for Traced<Job> {
    fn default() -> Self {
        Self { job: None, texture: None, worker: None, is_complete: false, jobs_started: 0 }
    }
}

impl<Job: TraceJob> Traced<Job> {
    /// Whether drawing the same frame again would give a better one.
    pub fn is_refining(&self) -> bool {
        self.job.is_some() && !self.is_complete
    }

    /// The best texture so far.
    pub fn texture(&self) -> Option<&Texture> {
        self.texture.as_ref()
    }

    /// Brings the texture up to date. In a progressive frame it never waits, and tracing starts only once two frames in a
    /// row have shown the same view.
    pub fn update(
        &mut self,
        context: &FrameContext,
        job: Option<&Job>,
        tracers: &mut Tracers,
        monitor: &Monitor,
    ) -> Result<()> {
        let has_rested = self.job.as_ref() == job;
        if !has_rested {
            *self = Self {
                job: job.cloned(),
                jobs_started: self.jobs_started + usize::from(job.is_some()),
                ..Self::default()
            };
        }
        let Some(job) = job else { return Ok(()) };
        let mut newest = None;
        if !context.frame.execution.is_progressive {
            if !self.is_complete {
                self.worker = None;
                job.trace(&[job.rays()], monitor, |image| newest = Some(image))?;
                self.is_complete = true;
            }
        } else if let Some(worker) = &self.worker {
            self.is_complete = loop {
                match worker.images.try_recv() {
                    Ok(Ok(image)) => newest = Some(image),
                    Ok(Err(error)) => monitor.warn(format_args!("the reference cannot be shown: {error}")),
                    Err(reason) => break reason == TryRecvError::Disconnected,
                }
            };
        } else if has_rested && !self.is_complete {
            self.worker = Some(tracers.start(job.clone())?);
        }
        if let Some(layers) = newest {
            let size = context.frame.camera.viewpoint.size.map(|side| side as usize);
            let texture =
                self.texture.insert(Texture::layered(context.gpu, Format::Rgba32f, size, layers.len(), 1)?);
            layers.iter().enumerate().for_each(|(layer, texels)| texture.write(layer, 0, size, texels));
        }
        Ok(())
    }
}
