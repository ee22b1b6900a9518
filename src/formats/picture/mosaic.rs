//! Joins several tiles of terrain that lie on one grid into one picture.

use std::path::Path;

use glam::DVec2;

use super::{DecodedImage, Placement, check_size};
use crate::formats::geo::{CellBox, Grid};
use crate::{Error, Result};

/// How far a tile's corners may lie off the grid, in cells.
const GRID_TOLERANCE: f64 = 0.05;
/// The tiles must cover at least this share of the rectangle round them.
const MIN_COVERAGE: f64 = 1.0 / 8.0;
/// Units of elevation that differ by less than this share are the same, as the survey foot and the foot are.
const UNIT_TOLERANCE: f64 = 1e-4;

pub(crate) struct MosaicTile<'a> {
    pub path: &'a Path,
    pub image: DecodedImage,
    /// The metres in a unit of elevation, whether or not the file states it.
    pub elevation_unit: f64,
}

impl MosaicTile<'_> {
    fn grid(&self) -> Result<&Grid> {
        self.image.placement.grid.as_ref().filter(|grid| grid.turn().is_none()).ok_or_else(|| {
            let reason =
                "it is no upright elevation map that says where it lies, so it cannot join other tiles";
            Error::read(self.path, reason)
        })
    }

    fn cells(&self) -> DVec2 {
        DVec2::from(self.image.size.map(|side| side as f64))
    }

    fn does_not_fit(&self, first: &Self, cause: &str) -> Error {
        Error::read(self.path, format!("it does not fit {}: {cause}", first.path.display()))
    }
}

/// The gaps between the tiles have no data. Where tiles overlap, the one further north-west wins, so the result does
/// not depend on their order. `choose` is given the first tile's grid and the extent of all the files in it, and returns
/// the cells to keep.
pub(crate) fn mosaic(
    mut tiles: Vec<MosaicTile>,
    choose: Option<impl FnOnce(&Grid, CellBox) -> Result<CellBox>>,
) -> Result<DecodedImage> {
    tiles.iter().try_for_each(|tile| tile.grid().map(drop))?;
    join_across_antimeridian(
        tiles.iter_mut().filter_map(|tile| tile.image.placement.grid.as_mut()).collect(),
    );
    tiles.sort_by(|a, b| {
        let [p, q] = [a, b].map(|tile| tile.grid().map_or(DVec2::ZERO, Grid::corner));
        q.y.total_cmp(&p.y).then(p.x.total_cmp(&q.x)).then(a.path.cmp(b.path))
    });
    let starts = first_cells(&tiles)?;
    let extents: Vec<CellBox> =
        tiles.iter().zip(&starts).map(|(tile, &start)| tile.image.uncropped().moved(start)).collect();
    let whole = extents.iter().copied().fold(extents[0], CellBox::union);
    let kept = match choose {
        Some(choose) => choose(tiles[0].grid()?, whole)?,
        None => check_coverage(&tiles, &starts, whole).map(|()| whole)?,
    };
    let size = kept.size();
    check_size(size, size_of::<f32>()).map_err(|fault| {
        Error::read(tiles[0].path, format!("with its other tiles, {}", fault.reason("mosaic")))
    })?;

    let grid = tiles[0].grid()?.clone();
    let mut placement = joined_placement(&tiles);
    placement.uncropped = Some(whole.moved(-kept.low));
    let DecodedImage { format, sample_type, stored_bits, .. } = tiles[0].image;
    let mut cells = vec![f32::NAN; size[0] * size[1]];
    for (MosaicTile { path, image, .. }, start) in tiles.into_iter().zip(starts) {
        let Some(shared) = CellBox::of_size(image.size).moved(start).intersection(kept) else {
            placement
                .warnings
                .push(format!("the tile {} lies outside --crop, and is not used", path.display()));
            continue;
        };
        let ([left, top], [width, height]) = (shared.moved(-kept.low).start(), shared.size());
        let [first_column, first_row] = shared.moved(-start).start();
        for y in 0..height {
            let first = (first_row + y) * image.size[0] + first_column;
            let row = cells[(top + y) * size[0] + left..][..width].iter_mut().enumerate();
            row.filter(|(_, cell)| cell.is_nan()).for_each(|(x, cell)| *cell = image.level(first + x));
        }
    }
    let mut ground = DecodedImage {
        placement,
        sample_type,
        stored_bits,
        ..DecodedImage::of_elevations(format, size, cells)
    };
    ground.set_part_of_grid(grid, kept.low);
    Ok(ground)
}

/// The column and row at which each tile starts on the first tile's grid. It fails if a tile is not on that grid.
fn first_cells(tiles: &[MosaicTile]) -> Result<Vec<DVec2>> {
    let first = &tiles[0];
    let grid = first.grid()?;
    let mut starts = Vec::new();
    for tile in tiles {
        let own = tile.grid()?;
        let start = (own.corner() - grid.corner()) / grid.cell() * DVec2::new(1.0, -1.0);
        let cause = if !have_same_coordinates(own, grid) {
            "they have different coordinate systems; gdalwarp joins such tiles"
        } else if (tile.elevation_unit / first.elevation_unit - 1.0).abs() > UNIT_TOLERANCE {
            "their elevations have different units"
        } else if ((own.cell() / grid.cell() - 1.0) * tile.cells()).abs().max_element() > GRID_TOLERANCE {
            "their cells have different sizes; gdalwarp joins such tiles"
        } else if (start - start.round()).abs().max_element() > GRID_TOLERANCE {
            "they are not on one grid; gdalwarp joins such tiles"
        } else if starts.contains(&start.round()) {
            "they show the same place; use --compare height=A,B to see both"
        } else {
            starts.push(start.round());
            continue;
        };
        return Err(tile.does_not_fit(first, cause));
    }
    Ok(starts)
}

/// Fails if the rectangle round all tiles would be nearly empty.
fn check_coverage(tiles: &[MosaicTile], starts: &[DVec2], whole: CellBox) -> Result<()> {
    let covered: f64 = tiles.iter().map(|tile| tile.cells().element_product()).sum();
    if covered >= MIN_COVERAGE * (whole.high - whole.low).element_product() {
        return Ok(());
    }
    let distance = |tile: usize| starts[tile].length();
    let furthest = (0..tiles.len()).max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let cause = format!("it lies {:.0} cells away, with too little between them", distance(furthest));
    Err(tiles[furthest].does_not_fit(&tiles[0], &cause))
}

/// The first tile's placement, with the side files and the warnings of the others.
fn joined_placement(tiles: &[MosaicTile]) -> Placement {
    let first = &tiles[0].image.placement;
    let mut joined = first.clone();
    for MosaicTile { path, image, .. } in &tiles[1..] {
        joined.side_files.extend_from_slice(&image.placement.side_files);
        let new = image.placement.warnings.iter().filter(|warning| !first.warnings.contains(warning));
        joined.warnings.extend(new.map(|warning| format!("in its tile {}, {warning}", path.display())));
    }
    joined
}

/// Files may spell one system in different ways, so this asks whether converting moves the tile.
fn have_same_coordinates(tile: &Grid, other: &Grid) -> bool {
    let Ok(transform) = tile.crs.transform_to(&other.crs) else { return false };
    [DVec2::ZERO, tile.cells() / 2.0].map(|cell| tile.coordinates(cell)).into_iter().all(|point| {
        transform.apply(point).is_some_and(|converted| {
            let mut moved = converted - point;
            if let Some(period) = tile.period() {
                moved.x -= period * (moved.x / period).round();
            }
            (moved / tile.cell()).length() < GRID_TOLERANCE
        })
    })
}

/// Moves tiles once round the globe where that brings them closer, as it does for those at 179° E and 180° W.
fn join_across_antimeridian(mut grids: Vec<&mut Grid>) {
    let Some(period) = grids.first().and_then(|grid| grid.period()) else { return };
    grids.sort_by(|a, b| a.corner().x.total_cmp(&b.corner().x));
    let west = |grid: &Grid| grid.corner().x;
    let east = |grid: &Grid| grid.coordinates(grid.cells()).x;
    // The mosaic should begin after the widest gap between tiles. The first candidate is the gap that runs from the
    // easternmost tile round the globe to the westernmost.
    let furthest_east = grids.iter().map(|grid| east(grid)).fold(f64::MIN, f64::max);
    let mut widest_gap = west(&*grids[0]) + period - furthest_east + grids[0].cell().x;
    let mut first = 0;
    let mut reached = east(&*grids[0]);
    for (index, grid) in grids.iter().enumerate() {
        if west(grid) - reached > widest_gap {
            first = index;
            widest_gap = west(grid) - reached;
        }
        reached = reached.max(east(grid));
    }
    grids[..first].iter_mut().for_each(|grid| grid.coordinates_from_cells.translation.x += period);
}
