//! Finds the point of the base under each texel of a map, by rasterising the base's UVs.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, U64Vec2, ivec2};
use rayon::prelude::*;

use crate::math::{MapTriangle, blend, distance_to_segment, doubled_area};
use crate::mesh::Tile;
use crate::surface::{Base, BaseSurface, SurfacePoint};

/// A map is baked in square blocks of this many texels a side.
pub(super) const BLOCK: i32 = 32;
/// The base is continued this many texels past each island, which is as far as a bicubic filter reads.
const MARGIN: f64 = 2.5;
/// A smooth base's UVs are not linear, so its triangles are cut into cells that are at most this many texels long.
const CELL_TEXELS: f64 = 16.0;
/// A texel lies in two islands only if it is further inside both than this barycentric weight.
const WELL_INSIDE: f64 = 1e-4;

/// A tile, and a block's column and row in it.
type BlockKey = (Tile, [i32; 2]);

/// A part of a base triangle, within which its UVs are linear.
struct Cell {
    triangle: usize,
    weights: [DVec3; 3],
    positions: [DVec3; 3],
    /// In texels from the top left of tile 1001.
    texels: MapTriangle,
    /// The length of a texel on the base.
    texel_length: f64,
}

impl Cell {
    /// The distance in texels of a point that lies outside.
    fn distance(&self, texel: DVec2, at: DVec3) -> f64 {
        let side = |k: usize| [1, 2].map(|step| self.texels.corners[(k + step) % 3].extend(0.0));
        let sides = (0..3).filter(|&k| at[k] < 0.0);
        sides.map(|k| distance_to_segment(texel.extend(0.0), side(k))).fold(f64::INFINITY, f64::min)
    }

    fn bounds(&self) -> [DVec2; 2] {
        let [low, high] = self.texels.bounds();
        [low - MARGIN, high + MARGIN]
    }
}

/// The cell that a texel belongs to.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    cell: u32,
    /// The texel's weights in the cell. In a margin, some are negative.
    at: DVec3,
    /// How many texels outside the cell it lies.
    distance: f64,
    is_overlapped: bool,
}

impl Cover {
    pub fn is_inside(&self) -> bool {
        self.distance == 0.0
    }
}

pub(crate) struct Atlas<'a> {
    base: &'a Base,
    /// The side of a map.
    pub size: usize,
    cells: Vec<Cell>,
    /// The cells that reach into each block of each tile, with the texels by which they have been moved there.
    blocks: BTreeMap<BlockKey, Vec<(u32, IVec2)>>,
}

impl<'a> Atlas<'a> {
    /// Without `has_tiles`, all UVs wrap round into tile 1001. The base's UVs must be those of its file.
    pub fn new(base: &'a Base, size: usize, has_tiles: bool) -> Self {
        let triangles = (0..base.mesh().triangles.len()).into_par_iter();
        let cells: Vec<Cell> =
            triangles.flat_map_iter(|triangle| cells(base, triangle, size as f64)).collect();
        let side = size as i32;
        let mut blocks = BTreeMap::<_, Vec<_>>::new();
        for (cell, index) in cells.iter().zip(0..) {
            let [low, high] = cell.bounds().map(|corner| corner.floor().as_ivec2());
            let own = (cell.texels.corners.iter().sum::<DVec2>() / (3.0 * size as f64)).floor().as_ivec2();
            let [first, last] = if has_tiles {
                [own; 2]
            } else {
                [low, high].map(|corner| corner.div_euclid(IVec2::splat(side)))
            };
            for repeat in within([first, last]) {
                let tile = if has_tiles { [repeat.x, -repeat.y] } else { [0; 2] };
                let span = [low, high].map(|corner| {
                    (corner - repeat * side).clamp(IVec2::ZERO, IVec2::splat(side - 1)) / BLOCK
                });
                within(span).for_each(|block| {
                    blocks.entry((tile, block.into())).or_default().push((index, repeat * side))
                });
            }
        }
        Self { base, size, cells, blocks }
    }

    pub fn tiles(&self) -> Vec<Tile> {
        let mut tiles: Vec<Tile> = self.blocks.keys().map(|&(tile, _)| tile).collect();
        tiles.dedup();
        tiles
    }

    /// The share of the islands' texels that lie in more than one. For a large map, it is estimated from some blocks.
    pub fn overlapped_share(&self) -> f64 {
        let some: Vec<_> = self.blocks.keys().step_by((self.blocks.len() / 2000) | 1).collect();
        let counts = some.into_par_iter().map(|&(tile, block)| {
            let inside = self.covers(tile, block.into()).into_iter().flatten().filter(Cover::is_inside);
            inside.map(|cover| U64Vec2::new(cover.is_overlapped.into(), 1)).sum::<U64Vec2>()
        });
        let [overlapped, all] = counts.sum::<U64Vec2>().as_dvec2().to_array();
        overlapped / all.max(1.0)
    }

    /// The blocks of a tile that any cell comes near.
    pub(super) fn blocks(&self, tile: Tile) -> Vec<IVec2> {
        self.blocks
            .range((tile, [0; 2])..=(tile, [i32::MAX; 2]))
            .map(|(&(_, block), _)| block.into())
            .collect()
    }

    /// The cover of each texel of a block, row by row. Where islands overlap, the first one has the texel.
    pub(super) fn covers(&self, tile: Tile, block: IVec2) -> Vec<Option<Cover>> {
        let mut covers: Vec<Option<Cover>> = vec![None; (BLOCK * BLOCK) as usize];
        for &(index, shift) in self.blocks.get(&(tile, block.into())).into_iter().flatten() {
            let cell = &self.cells[index as usize];
            let corner = (block * BLOCK + shift).as_dvec2();
            // Each weight falls to this at the margin's edge.
            let least = -MARGIN / cell.texels.altitudes();
            let span = cell
                .bounds()
                .map(|texel| (texel - corner).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(BLOCK - 1)));
            for place in within(span) {
                let texel = corner + place.as_dvec2() + 0.5;
                let at = cell.texels.weights(texel);
                match &mut covers[(place.y * BLOCK + place.x) as usize] {
                    Some(cover) if cover.is_inside() => {
                        cover.is_overlapped |= at.min_element().min(cover.at.min_element()) > WELL_INSIDE;
                    }
                    cover if at.cmpge(least).all() => {
                        let distance = if at.min_element() >= 0.0 { 0.0 } else { cell.distance(texel, at) };
                        if distance < cover.map_or(MARGIN, |cover| cover.distance) {
                            *cover = Some(Cover { cell: index, at, distance, is_overlapped: false });
                        }
                    }
                    _ => {}
                }
            }
        }
        covers
    }

    /// The point of the base at an offset in texels from a texel's centre, and the length of a texel there.
    #[inline]
    pub(super) fn point(&self, cover: &Cover, offset: DVec2) -> (SurfacePoint, f64) {
        let cell = &self.cells[cover.cell as usize];
        let at = cover.at + cell.texels.step(offset);
        let weights = blend(cell.weights, at);
        let texel = cell.texel_length;
        // Far past a sliver, its corners' directions say nothing, and a smooth base ends with its triangle.
        let least = if self.base.traits().is_flat { -0.5 } else { 1e-6 };
        if weights.min_element() >= least {
            return (self.base.surface_point(cell.triangle, weights), texel);
        }
        let inside = at.max(DVec3::splat(1e-3));
        let inside = inside / inside.element_sum();
        let point = self.base.surface_point(cell.triangle, blend(cell.weights, inside));
        (SurfacePoint { position: point.position + blend(cell.positions, at - inside), ..point }, texel)
    }
}

/// Every point from one corner to the other, both included.
fn within([low, high]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| ivec2(x, y)))
}

/// The cells of a base triangle that have any area in the map.
fn cells(base: &Base, triangle: usize, size: f64) -> Vec<Cell> {
    let [a, b, c] = base.mesh().vertices_of(triangle).map(|vertex| vertex.uv().as_dvec2() * size);
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let steps = if base.traits().is_flat { 1 } else { (longest / CELL_TEXELS).ceil().max(2.0) as i32 };
    let point = |step: IVec2| {
        let weights = step.extend(steps - step.x - step.y).as_dvec3() / f64::from(steps);
        base.surface_point(triangle, weights)
    };
    let squares = within([IVec2::ZERO, IVec2::splat(steps - 1)]);
    let halves =
        squares.flat_map(|at| [[at, at + IVec2::X, at + IVec2::Y], [at + 1, at + IVec2::Y, at + IVec2::X]]);
    let cell = |corners: [IVec2; 3]| {
        let points = corners.map(point);
        let texels = MapTriangle::new(points.map(|point| point.uv * size))?;
        let [weights, positions] = [points.map(|point| point.weights), points.map(|point| point.position)];
        let texel_length = (doubled_area(positions).length() / texels.doubled_area()).sqrt();
        Some(Cell { triangle, weights, positions, texels, texel_length })
    };
    halves
        .filter(|corners| corners.iter().all(|corner| corner.element_sum() <= steps))
        .filter_map(cell)
        .collect()
}
