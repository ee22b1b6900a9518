//! Resamples a georeferenced map to the grid of the ground, which is the height map under it, as `gdalwarp` does.
//!
//! Each texel of the result looks up its position in the map. A projection is too slow to evaluate for every texel, so
//! it is evaluated at the corners of small blocks, and interpolated within each block where that is accurate.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DAffine2, DMat2, DVec2, Vec4, dvec2};

use super::crs::Transform;
use super::grid::Grid;
use crate::asset::raster::{Raster, Texel};

/// The side of a block, in texels of the result.
const BLOCK: usize = 16;
/// How far interpolation may be off at a block's centre, in texels of the map.
const INTERPOLATION_TOLERANCE: f64 = 0.05;
/// The map's resolution is measured at this many points along each side of the ground.
const PROBES: usize = 17;
/// A small, fine map on a large ground would need a huge, almost empty result. The result may have this many
/// texels, or twice as many as the map if that is more.
const TEXEL_ALLOWANCE: usize = 4096 * 4096;
/// The most samples along each side of a texel, where the result is coarser than the map.
const MAX_SAMPLES: f64 = 16.0;

/// A map that has been resampled to the ground's grid.
pub(crate) struct Resampled<T> {
    pub texels: Raster<T>,
    /// Whether the map covers any of the ground.
    pub overlaps: bool,
    /// How many times coarser than the map the result had to be made. It is 1 if no detail was lost.
    pub coarsening: f64,
}

/// Finds where points of the ground lie in a map.
pub(crate) struct Reprojection<'a> {
    ground: &'a Grid,
    transform: Transform,
    /// The map's width and height in texels. It may have been shrunk since it was read.
    map_size: DVec2,
    texels_from_coordinates: DAffine2,
    /// If longitudes repeat in the map's system: its western edge, and the change in x that goes once round the globe.
    wrap: Option<(f64, f64)>,
}

impl<'a> Reprojection<'a> {
    /// The error says why the two coordinate systems cannot be converted.
    pub fn new(map: &Grid, map_size: [usize; 2], ground: &'a Grid) -> Result<Self, &'static str> {
        let map_size = DVec2::from(map_size.map(|side| side as f64));
        let middle = map.coordinates(map.cells() / 2.0);
        Ok(Self {
            ground,
            transform: ground.crs.transform_to(&map.crs)?,
            map_size,
            texels_from_coordinates: DAffine2::from_scale(map_size / map.cells())
                * map.coordinates_from_cells.inverse(),
            wrap: map.period().map(|period| (middle.x - period / 2.0, period)),
        })
    }

    /// Where a point of the ground lies in the map, in texels. `uv` runs from 0 to 1 along each side of the ground.
    fn locate(&self, uv: DVec2) -> Option<DVec2> {
        let mut point = self.transform.apply(self.ground.coordinates(uv * self.ground.cells()))?;
        if let Some((west, period)) = self.wrap {
            point.x = west + (point.x - west).rem_euclid(period);
        }
        Some(self.texels_from_coordinates.transform_point2(point))
    }

    fn is_in_map(&self, place: DVec2) -> bool {
        place.cmpge(DVec2::ZERO).all() && place.cmplt(self.map_size).all()
    }

    fn probes() -> impl Iterator<Item = DVec2> {
        let indices =
            (0..PROBES * PROBES).map(|index| dvec2((index % PROBES) as f64, (index / PROBES) as f64));
        indices.map(|index| (index + 0.5) / PROBES as f64)
    }

    /// Whether the map already covers exactly the ground, so that resampling would only blur it.
    pub fn is_identity(&self) -> bool {
        Self::probes()
            .all(|uv| self.locate(uv).is_some_and(|place| place.distance(uv * self.map_size) < 0.01))
    }

    /// How a step along the ground's width and depth moves in the map, at the probe with the median scale.
    /// Probes within the map are preferred. `None` if the map's projection reaches no part of the ground.
    fn typical_steps(&self) -> Option<DMat2> {
        const STEP: f64 = 1e-3;
        let probe = |uv: DVec2| {
            let place = self.locate(uv)?;
            let [across, down] = [self.locate(uv + STEP * DVec2::X)?, self.locate(uv + STEP * DVec2::Y)?];
            Some((self.is_in_map(place), DMat2::from_cols(across - place, down - place) * STEP.recip()))
        };
        let mut probes: Vec<_> = Self::probes().filter_map(probe).collect();
        if probes.iter().any(|(is_in_map, _)| *is_in_map) {
            probes.retain(|(is_in_map, _)| *is_in_map);
        }
        probes.sort_by(|(_, a), (_, b)| a.determinant().abs().total_cmp(&b.determinant().abs()));
        probes.get(probes.len() / 2).map(|(_, steps)| *steps).filter(|steps| steps.is_finite())
    }

    /// The degrees by which the map's rows are turned against the ground's.
    pub fn turn(&self) -> f64 {
        self.typical_steps().map_or(0.0, |steps| steps.x_axis.to_angle().to_degrees().abs())
    }

    /// Resamples a map of bytes. `blend` makes each texel from the mean of the map under it, and from the share of it that
    /// the map covers.
    pub fn resample(
        &self,
        map: &Raster<[u8; 4]>,
        max_side: usize,
        blend: impl Fn([u8; 4], f32) -> [u8; 4] + Sync,
    ) -> Resampled<[u8; 4]> {
        self.resample_with(
            |place| filtered(map, place),
            max_side,
            |mean, coverage| blend(Texel::narrow(mean), coverage),
        )
    }

    /// The same for any map, which `read` samples at a position in texels. The result keeps the map's resolution as far as
    /// it can, and is no coarser than the ground.
    pub fn resample_with<T: Copy + Send>(
        &self,
        read: impl Fn(DVec2) -> Vec4 + Sync,
        max_side: usize,
        blend: impl Fn(Vec4, f32) -> T + Sync,
    ) -> Resampled<T> {
        let steps = self.typical_steps().unwrap_or(DMat2::ZERO);
        let finest = dvec2(steps.x_axis.length(), steps.y_axis.length()).min(DVec2::splat(1e12));
        let wanted = finest.round().max(self.ground.cells());
        let allowance = (TEXEL_ALLOWANCE as f64).max(2.0 * self.map_size.element_product());
        let excess =
            (wanted.element_product() / allowance).sqrt().max(wanted.max_element() / max_side as f64);
        let size = (wanted / excess.max(1.0)).round().max(DVec2::ONE);
        let [width, height] = size.to_array().map(|side| side as usize);
        let samples = (finest / size - 0.01).ceil().clamp(DVec2::ONE, DVec2::splat(MAX_SAMPLES));
        let [columns, rows] = samples.to_array().map(|count| count as usize);

        let blocks = Raster::from_fn(width.div_ceil(BLOCK), height.div_ceil(BLOCK), |x, y| {
            self.block(dvec2(x as f64, y as f64) * BLOCK as f64 / size, BLOCK as f64 / size)
        });
        let overlaps = AtomicBool::new(false);
        let texels = Raster::from_fn(width, height, |x, y| {
            let block = blocks.at(x / BLOCK, y / BLOCK);
            if matches!(block, BlockPlacement::Outside) {
                return blend(Vec4::ZERO, 0.0);
            }
            let mut sum = Vec4::ZERO;
            let mut hits = 0.0;
            for sample in 0..columns * rows {
                let offset = (dvec2((sample % columns) as f64, (sample / columns) as f64) + 0.5) / samples;
                let place = match block {
                    BlockPlacement::Smooth(corners) => {
                        let within = dvec2((x % BLOCK) as f64, (y % BLOCK) as f64) + offset;
                        Some(bilinear(corners, within / BLOCK as f64))
                    }
                    _ => self.locate((dvec2(x as f64, y as f64) + offset) / size),
                };
                if let Some(place) = place.filter(|&place| self.is_in_map(place)) {
                    sum += read(place);
                    hits += 1.0;
                }
            }
            if hits > 0.0 && !overlaps.load(Ordering::Relaxed) {
                overlaps.store(true, Ordering::Relaxed);
            }
            blend(sum / f32::max(hits, 1.0), hits / (columns * rows) as f32)
        });
        Resampled {
            texels,
            overlaps: overlaps.into_inner(),
            coarsening: (finest / size).max_element().max(1.0),
        }
    }

    fn block(&self, start: DVec2, size: DVec2) -> BlockPlacement {
        let corners =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| self.locate(start + corner * size));
        match (corners, self.locate(start + size / 2.0)) {
            ([None, None, None, None], None) => BlockPlacement::Outside,
            ([Some(a), Some(b), Some(c), Some(d)], Some(centre)) => {
                let error = bilinear([a, b, c, d], DVec2::splat(0.5)).distance(centre);
                let low = a.min(b).min(c).min(d) - 2.0 * error;
                let high = a.max(b).max(c).max(d) + 2.0 * error;
                if high.min_element() < 0.0 || low.cmpgt(self.map_size).any() {
                    BlockPlacement::Outside
                } else if error < INTERPOLATION_TOLERANCE {
                    BlockPlacement::Smooth([a, b, c, d])
                } else {
                    BlockPlacement::Irregular
                }
            }
            _ => BlockPlacement::Irregular,
        }
    }
}

/// How a block of the result lies in the map.
#[derive(Clone, Copy)]
enum BlockPlacement {
    Outside,
    /// The positions of the block's corners in the map, row by row. Those between them can be interpolated.
    Smooth([DVec2; 4]),
    /// The projection bends, tears or ends within the block, so each texel is projected by itself.
    Irregular,
}

fn bilinear([a, b, c, d]: [DVec2; 4], share: DVec2) -> DVec2 {
    a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y)
}

/// Samples the map bilinearly, at a position in texels.
fn filtered(map: &Raster<[u8; 4]>, place: DVec2) -> Vec4 {
    let place = (place - 0.5).max(DVec2::ZERO);
    let [left, top] = place.to_array().map(|texels| texels as usize);
    let right = (left + 1).min(map.width - 1);
    let bottom = (top + 1).min(map.height - 1);
    let share = place.fract().as_vec2();
    let row = |y| map.at(left, y).widen().lerp(map.at(right, y).widen(), share.x);
    row(top).lerp(row(bottom), share.y)
}
