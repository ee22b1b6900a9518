//! OpenGL queries for triangle counts and pass timings. Reading a query waits for the work that it covers.

use std::rc::Rc;
use std::time::Instant;

use glow::HasContext;

use super::context::Owned;
use super::{Gpu, Target};
use crate::Result;

pub(super) fn query(gpu: &Gpu) -> Result<Owned<glow::Query>> {
    gpu.own(|gl| unsafe { gl.create_query() }, glow::Context::delete_query)
}

/// Runs `work` between the beginning and the end of a query.
pub(super) fn around<T>(query: &Owned<glow::Query>, kind: u32, work: impl FnOnce() -> T) -> T {
    unsafe { query.gpu.gl().begin_query(kind, query.name) };
    let outcome = work();
    unsafe { query.gpu.gl().end_query(kind) };
    outcome
}

pub(super) fn result(query: &Owned<glow::Query>) -> u64 {
    // glow's plain 64-bit getter needs OpenGL 4.5. This one works on 4.1: with no query buffer bound, its offset is
    // taken as a pointer.
    let mut value = 0u64;
    let address = (&raw mut value).expose_provenance();
    unsafe { query.gpu.gl().get_query_parameter_u64_with_offset(query.name, glow::QUERY_RESULT, address) };
    value
}

/// Tells how many triangles a view's draws made, and whether any of them covered a pixel.
pub(crate) enum DrawCounts {
    Queried {
        triangles: Owned<glow::Query>,
        any_pixel: Owned<glow::Query>,
        /// How many triangles the draws submit for each one that counts.
        repeats: u64,
    },
    /// Queries do not see the work of compute shaders. Those set the one texel of `coverage` if they cover a pixel.
    Computed { triangles: u64, coverage: Rc<Target> },
}

impl DrawCounts {
    pub fn queried(gpu: &Gpu, repeats: u64) -> Result<Self> {
        Ok(Self::Queried { triangles: query(gpu)?, any_pixel: query(gpu)?, repeats })
    }

    /// Replaces the counts with those of these draws.
    pub fn count<T>(&self, draws: impl FnOnce() -> T) -> T {
        let Self::Queried { triangles, any_pixel, .. } = self else { return draws() };
        around(triangles, glow::PRIMITIVES_GENERATED, || around(any_pixel, glow::ANY_SAMPLES_PASSED, draws))
    }

    /// The number of triangles generated, before clipping.
    pub fn triangles(&self) -> u64 {
        match self {
            Self::Queried { triangles, repeats, .. } => result(triangles) / repeats,
            Self::Computed { triangles, .. } => *triangles,
        }
    }

    pub fn covers_a_pixel(&self) -> bool {
        match self {
            Self::Queried { any_pixel, .. } => result(any_pixel) != 0,
            Self::Computed { coverage, .. } => !coverage.read::<f32>(0).is_ok_and(|texel| texel == [0.0]),
        }
    }
}

enum Lap {
    Query(Owned<glow::Query>),
    Milliseconds(f64),
}

/// Times the named passes of a frame. When it is off, it just runs them.
pub(crate) struct Stopwatch {
    gpu: Option<Gpu>,
    laps: Vec<(&'static str, Lap)>,
}

impl Stopwatch {
    pub fn new(gpu: &Gpu, on: bool) -> Self {
        if on && gpu.device().is_software {
            // Wait for earlier frames, which would otherwise count toward the first pass.
            gpu.finish();
        }
        Self { gpu: on.then(|| gpu.clone()), laps: Vec::new() }
    }

    /// Times work that the GPU does.
    pub fn gpu<T>(&mut self, name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(gpu) = self.gpu.clone() else { return work() };
        if gpu.device().is_software {
            // A software driver's timer queries cover only the submission, so use the CPU's clock.
            gpu.finish();
            return self.cpu(name, || work().inspect(|_| gpu.finish()));
        }
        let query = query(&gpu)?;
        let outcome = around(&query, glow::TIME_ELAPSED, work);
        self.laps.push((name, Lap::Query(query)));
        outcome
    }

    /// Times work that the CPU does.
    pub fn cpu<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = self.gpu.is_some().then(Instant::now);
        let outcome = work();
        self.laps.extend(start.map(|start| (name, Lap::Milliseconds(start.elapsed().as_secs_f64() * 1e3))));
        outcome
    }

    /// Each name's total in milliseconds, in order of first use.
    pub fn read(&self) -> Vec<(&'static str, f64)> {
        let mut totals: Vec<(&'static str, f64)> = Vec::new();
        for (name, lap) in &self.laps {
            let milliseconds = match lap {
                Lap::Query(query) => result(query) as f64 * 1e-6,
                Lap::Milliseconds(milliseconds) => *milliseconds,
            };
            match totals.iter_mut().find(|(known, _)| known == name) {
                Some((_, total)) => *total += milliseconds,
                None => totals.push((name, milliseconds)),
            }
        }
        totals
    }
}
