//! Picks directions of an environment as often as their light deserves (importance sampling).

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3, dvec2, dvec3};
use rayon::prelude::*;

use super::environment::{LUMINANCE, direction_at, solid_angle};
use crate::asset::raster::Raster;

/// Averaged over a texel, bilinear filtering takes these shares of the texel before, the texel itself and the next.
const BILINEAR_SHARES: [f32; 3] = [0.125, 0.75, 0.125];

pub(crate) struct Importance {
    /// Along each row, the running sum of its texels' weights.
    within_rows: Raster<f32>,
    /// Down the rows, the running sum of their weights times their solid angles.
    down_rows: Vec<f64>,
    /// The y of the directions along the top of each row, and along the bottom of the last.
    row_edges: Vec<f64>,
}

impl Importance {
    /// `weight` scales the luminance of each row, by the y of its directions.
    pub fn new(radiance: &Raster<[f32; 3]>, weight: impl Fn(f64) -> f64 + Sync) -> Self {
        let size @ [width, height] = radiance.size();
        let luminance = |x: usize, y: usize| Vec3::from(radiance.at(x % width, y)).dot(LUMINANCE.as_vec3());
        let row = |y: usize| {
            let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
            let column =
                move |x: usize| (0..3).map(|tap| BILINEAR_SHARES[tap] * luminance(x, rows[tap])).sum::<f32>();
            let weight = weight(direction_at([0, y], size).y);
            (0..width).scan(0.0, move |sum: &mut f64, x| {
                let filtered: f32 =
                    (0..3).map(|tap| BILINEAR_SHARES[tap] * column(x + width + tap - 1)).sum();
                *sum += weight * f64::from(filtered);
                Some(*sum as f32)
            })
        };
        let within_rows =
            Raster { width, height, texels: (0..height).into_par_iter().flat_map_iter(row).collect() };
        let down_rows = (0..height).scan(0.0, |sum, y| {
            *sum += f64::from(within_rows.at(width - 1, y)) * solid_angle(y, size);
            Some(*sum)
        });
        let row_edges = (0..=height).map(|edge| (edge as f64 / height as f64 * PI).cos()).collect();
        Self { down_rows: down_rows.collect(), within_rows, row_edges }
    }

    /// The integral of the weighted luminance over the sphere.
    pub fn total(&self) -> f64 {
        self.down_rows[self.down_rows.len() - 1]
    }

    /// A unit direction and its place in the picture, or `None` if the environment is black. `random` is in 0..1.
    pub fn sample(&self, random: DVec2) -> Option<(DVec3, DVec2)> {
        let [width, height] = self.within_rows.size();
        let (y, down) = invert(&self.down_rows, random.y)?;
        let (x, across) = invert(&self.within_rows.texels[y * width..][..width], random.x)?;
        let place = dvec2((x as f64 + across) / width as f64, (y as f64 + down) / height as f64);
        let up = self.row_edges[y] + (self.row_edges[y + 1] - self.row_edges[y]) * down;
        let (east, north) = ((place.x - 0.5) * TAU).sin_cos();
        let ring = (1.0 - up * up).max(0.0).sqrt();
        Some((dvec3(ring * east, up, -ring * north), place))
    }

    /// The density, per solid angle, with which [`Self::sample`] gives the direction at a place of the picture.
    pub fn density(&self, place: DVec2) -> f64 {
        let rows = &self.within_rows;
        let [x, y] =
            [0, 1].map(|axis| ((place[axis] * rows.size()[axis] as f64) as usize).min(rows.size()[axis] - 1));
        let before = if x == 0 { 0.0 } else { rows.at(x - 1, y) };
        f64::from(rows.at(x, y) - before) / self.total().max(f64::MIN_POSITIVE)
    }
}

/// The entry of a running sum that holds a share of its total, and how far into that entry the share lies.
fn invert<T: Copy + Into<f64>>(sums: &[T], share: f64) -> Option<(usize, f64)> {
    let wanted = share * (*sums.last()?).into();
    let index = sums.partition_point(|&sum| sum.into() <= wanted);
    let before = if index == 0 { 0.0 } else { sums[index - 1].into() };
    Some((index, (wanted - before) / ((*sums.get(index)?).into() - before)))
}
