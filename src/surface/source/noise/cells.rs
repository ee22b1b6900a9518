//! Cellular noise (Worley 1996): the twin of `glsl/lib/cells.glsl`.

use glam::{DVec3, I64Vec3, UVec3};

use super::simplex::{Anchor, Lattice};

/// Each cell of a cubic lattice has one random point.
#[inline(always)]
fn cell_point(mut key: u32) -> DVec3 {
    key = (key ^ (key >> 16)).wrapping_mul(0x7feb_352d);
    key = (key ^ (key >> 15)).wrapping_mul(0x846c_a68b);
    key ^= key >> 16;
    (UVec3::new(key, key >> 10, key >> 20) & 1023).as_dvec3() / 1024.0
}

impl Lattice {
    /// The square of the distance to the nearest cell's point. It is at most 1, so the neighbouring cells are all that
    /// need be searched.
    pub(super) fn squared_cell_distance(&self, place: DVec3) -> f64 {
        let cell = place.floor();
        let to_neighbour = |index: i64| {
            let step = I64Vec3::new(index % 3, index / 3 % 3, index / 9) - 1;
            let point = cell_point(self.key(cell.as_i64vec3().wrapping_add(step).into()));
            (place - cell - step.as_dvec3() - point).length_squared()
        };
        (0..27).map(to_neighbour).fold(1.0, f64::min)
    }

    pub(super) fn cubic_anchor(&self, place: DVec3) -> Anchor {
        let cell = place.floor();
        Anchor { in_cell: (place - cell).as_vec3(), key: self.key(cell.as_i64vec3().into()) }
    }
}

/// The distance to the nearest cell's point, from 0 to 1.
pub(crate) fn cell_distance(place: DVec3) -> f64 {
    Lattice { seed: 0 }.squared_cell_distance(place).sqrt()
}
