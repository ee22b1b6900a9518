//! Gives equal points one number, which turns loose triangles into a connected mesh.

use foldhash::HashMap;
use glam::DVec3;

#[derive(Default)]
pub(super) struct PointNumbering {
    pub points: Vec<DVec3>,
    known: HashMap<([u64; 3], Option<u32>), u32>,
}

impl PointNumbering {
    /// Points in one place stay apart if their labels differ, as those of two bodies that touch do.
    pub fn number(&mut self, point: DVec3, label: Option<u32>) -> u32 {
        // Adding zero makes −0 equal to 0.
        *self.known.entry(((point + 0.0).to_array().map(f64::to_bits), label)).or_insert_with(|| {
            self.points.push(point);
            self.points.len() as u32 - 1
        })
    }
}
