//! Where a triangle is sampled: in rows along its longest edge, so that a thin one costs no more than its area.

use glam::DVec3;

use crate::surface::Site;

/// The fewest segments along a triangle's edge, and the most.
const SEGMENTS: [u32; 2] = [4, 1 << 15];

pub(super) struct Lattice {
    /// Along the longest edge.
    pub segments: u32,
    rows: u32,
    /// As barycentric weights: that edge's ends, the third corner, and the foot of its altitude.
    ends: [DVec3; 2],
    apex: DVec3,
    foot: DVec3,
}

impl Lattice {
    /// `steps` tells how many samples are needed between two sites.
    pub fn new(sites: &[Site; 3], steps: impl Fn(&Site, &Site) -> f64) -> Self {
        let opposite = DVec3::from([0, 1, 2].map(|k| steps(&sites[(k + 1) % 3], &sites[(k + 2) % 3])));
        let [apex, start, end] = [0, 1, 2].map(|turn| (opposite.max_position() + turn) % 3);
        let squares = opposite * opposite;
        let share = 0.5 + 0.5 * (squares[end] - squares[start]) / squares[apex].max(f64::MIN_POSITIVE);
        let altitude = steps(&sites[apex], &sites[start].toward(&sites[end], share));
        let segments = (opposite[apex].ceil() as u32).clamp(SEGMENTS[0], SEGMENTS[1]);
        let ends = [DVec3::AXES[start], DVec3::AXES[end]];
        Self {
            segments,
            // Rows that are not staggered must lie closer together.
            rows: ((2.0 * altitude).ceil() as u32).clamp(SEGMENTS[0], segments),
            ends,
            apex: DVec3::AXES[apex],
            foot: ends[0].lerp(ends[1], share),
        }
    }

    /// Rows come in a scattered order, which finds a large error sooner.
    pub fn places(&self) -> impl Iterator<Item = DVec3> {
        let rows = (0..(self.rows + 1).next_power_of_two())
            .map(|row| row.reverse_bits() >> self.rows.leading_zeros());
        rows.filter(|&row| row < self.rows).flat_map(move |row| {
            let (columns, height) = (
                (self.segments * (self.rows - row)).div_ceil(self.rows),
                f64::from(row) / f64::from(self.rows),
            );
            (0..=columns).map(move |column| {
                self.ends[0]
                    .lerp(self.ends[1], f64::from(column) / f64::from(columns))
                    .lerp(self.apex, height)
            })
        })
    }

    /// From a sample to its six neighbours.
    pub fn steps(&self) -> [DVec3; 6] {
        let along = (self.ends[1] - self.ends[0]) / f64::from(self.segments);
        let up = (self.apex - self.foot) / f64::from(self.rows);
        [along, -along, up + along / 2.0, up - along / 2.0, along / 2.0 - up, -along / 2.0 - up]
    }
}
