//! Several tiles on one grid as one ground.

use std::path::Path;

use glam::DVec2;

use super::super::{Image, check_size};
use super::grid::Grid;
use super::wkt::FIRST_NAMED;
use crate::{Error, Result};

/// How far a tile's corners may lie off the grid, in cells.
const SLACK: f64 = 0.05;
/// The tiles must cover one part in this many of the rectangle round them.
const MOST_EMPTINESS: f64 = 8.0;

/// What lies between the tiles has no data. Where they overlap, the one further north-west wins, whatever their order.
pub(crate) fn mosaic(mut tiles: Vec<(&Path, Image)>) -> Result<Image> {
    let grid_of = |(path, tile): &(&Path, Image)| {
        let grid = tile.place.grid.filter(|_| !tile.place.is_turned && tile.is_grey());
        grid.ok_or_else(|| {
            Error::read(
                path,
                "it is no upright elevation map that says where it lies, so it cannot join other tiles",
            )
        })
    };
    tiles.iter().try_for_each(|tile| grid_of(tile).map(drop))?;
    let corner_of = |tile: &Image| tile.place.grid.map_or(DVec2::ZERO, |grid| grid.corner);
    tiles.sort_by(|(a, first), (b, second)| {
        let [p, q] = [first, second].map(corner_of);
        q.y.total_cmp(&p.y).then(p.x.total_cmp(&q.x)).then(a.cmp(b))
    });
    let (name, grid, place) = (tiles[0].0, grid_of(&tiles[0])?, tiles[0].1.place.clone());
    let refuse =
        |path: &Path, cause: &str| Error::read(path, format!("it does not fit {}: {cause}", name.display()));
    let (mut starts, mut low, mut high, mut area) = (Vec::new(), DVec2::ZERO, DVec2::ZERO, 0.0);
    for named @ (path, tile) in &tiles {
        let (own, size) = (grid_of(named)?, DVec2::from(tile.size.map(|side| side as f64)));
        let start = (own.corner - grid.corner) / grid.cell * DVec2::new(1.0, -1.0);
        let are_comparable =
            own.code.min(grid.code) > 0 && (own.code < FIRST_NAMED) == (grid.code < FIRST_NAMED);
        let cause = if own.space != grid.space || (own.code != grid.code && are_comparable) {
            "they have different coordinate systems; gdalwarp joins such tiles"
        } else if (tile.place.usual_unit() / place.usual_unit() - 1.0).abs() > 1e-4 {
            "their elevations have different units"
        } else if ((own.cell / grid.cell - 1.0) * size).abs().max_element() > SLACK {
            "their cells have different sizes; gdalwarp joins such tiles"
        } else if (start - start.round()).abs().max_element() > SLACK {
            "they are not on one grid; gdalwarp joins such tiles"
        } else if starts.contains(&start.round()) {
            "they show the same place; use --compare height=A,B to see both"
        } else {
            starts.push(start.round());
            (low, high, area) =
                (low.min(start.round()), high.max(start.round() + size), area + size.element_product());
            continue;
        };
        return Err(refuse(path, cause));
    }
    if (high - low).element_product() > MOST_EMPTINESS * area {
        let furthest =
            (0..tiles.len()).max_by(|&a, &b| starts[a].length().total_cmp(&starts[b].length())).unwrap_or(0);
        return Err(refuse(
            tiles[furthest].0,
            &format!("it lies {:.0} cells away, with too little between them", starts[furthest].length()),
        ));
    }
    let size = (high - low).to_array().map(|side| side as usize);
    check_size(size, 4)
        .map_err(|fault| Error::read(name, format!("with its other tiles, {}", fault.reason("mosaic"))))?;
    let (mut cells, first) = (vec![f32::NAN; size[0] * size[1]], &tiles[0].1);
    let (format, sample_type, stored_bits) = (first.format, first.sample_type, first.stored_bits);
    for ((_, tile), start) in tiles.into_iter().zip(starts) {
        let [left, top] = (start - low).to_array().map(|cells| cells as usize);
        for y in 0..tile.size[1] {
            let row = cells[(top + y) * size[0] + left..][..tile.size[0]].iter_mut().enumerate();
            row.filter(|(_, cell)| cell.is_nan())
                .for_each(|(x, cell)| *cell = tile.level(y * tile.size[0] + x));
        }
    }
    let mut ground = Image { place, sample_type, stored_bits, ..Image::of_elevations(format, size, cells) };
    ground.set_grid(Grid { corner: grid.corner + low * grid.cell * DVec2::new(1.0, -1.0), ..grid });
    Ok(ground)
}
