//! The random numbers of a path: Owen-scrambled Sobol points (Burley 2020).
//!
//! Neighbouring pixels take neighbouring runs of one sequence, in Z-order (Ahmed and Wonka 2020). Their errors then tend
//! to cancel, which leaves the fine noise that the eye minds least.

use glam::{DVec2, dvec2};

/// A sequence has 2 to this power of points.
const SEQUENCE_BITS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Question {
    Camera,
    Lights,
    Material,
    Floor,
}

#[derive(Clone, Copy)]
pub(super) struct Sampler {
    /// The index of its point in the sequence.
    index: u32,
    /// Picks the sequence, which a tile of pixels shares.
    seed: u32,
}

impl Sampler {
    /// The sampler of a pixel's first path. The pixel has `paths` in all.
    pub fn new([x, y]: [u32; 2], paths: u32) -> Self {
        let spread = |coordinate: u32| (0..16).map(|bit| (coordinate >> bit & 1) << (2 * bit)).sum::<u32>();
        let first = u64::from(spread(x) | spread(y) << 1) * u64::from(paths.next_power_of_two());
        Self { index: (first % (1 << SEQUENCE_BITS)) as u32, seed: (first >> SEQUENCE_BITS) as u32 }
    }

    /// The sampler of the path that comes this many after its own.
    pub fn later(self, paths: u32) -> Self {
        Self { index: self.index + paths, ..self }
    }

    /// A point in the unit square, and two further numbers. Over a pixel's paths, the answers to one `question` are
    /// stratified, and independent of those to any other.
    pub fn draw(&self, question: Question, bounce: u32) -> (DVec2, [f64; 2]) {
        // The odd factor keeps the seeds of one tile apart from those of the next.
        let seed = self.seed.wrapping_mul(0x9e37_79b9) ^ (bounce << 8 | question as u32);
        let [x, y, z, w] = sobol_burley::sample_4d(self.index, 0, seed).map(f64::from);
        (dvec2(x, y), [z, w])
    }
}
