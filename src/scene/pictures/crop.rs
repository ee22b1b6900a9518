//! Applies `--crop` to a height map, and says what would do if it cannot.

use std::fmt::Display;

use glam::DVec2;

use crate::formats::geo::{Area, CellBox, CoordinateUnit, Crs, Grid};
use crate::formats::picture::DecodedImage;
use crate::math::decimals_for;
use crate::settings::{Crop, Key};
use crate::{Error, Result};

/// A surface needs at least this many cells along each side.
const MIN_CELLS: usize = 2;
/// A crop that reaches past the map by more than this share of its own size gets a warning. One in degrees is turned
/// against a projected grid, and so always reaches a little further than it says.
const NOTICEABLE_EXCESS: f64 = 0.05;

/// The cells that a crop keeps of a map, whose files span `whole`.
pub(super) fn kept_cells(
    crop: Crop,
    name: impl Display,
    grid: Option<&Grid>,
    whole: CellBox,
) -> Result<CellBox> {
    let wanted = Area::Given(crop).cells(grid, whole);
    let cause = match wanted.and_then(|cells| cells.intersection(whole)) {
        Some(kept) if kept.size().iter().all(|&side| side >= MIN_CELLS) => return Ok(kept),
        Some(_) => format!("holds fewer than {MIN_CELLS}×{MIN_CELLS} cells of"),
        None => "lies outside".into(),
    };
    Err(Error::setting(Key::crop, format!("it {cause} {name}; give W,S,E,N within {}", extent(grid, whole))))
}

/// Cuts a picture down to exactly the crop. It returns a warning if the picture does not fill it.
pub(super) fn apply(crop: Crop, name: impl Display, image: &mut DecodedImage) -> Result<Option<String>> {
    let (grid, whole) = (image.placement().grid.clone(), image.uncropped());
    let kept = kept_cells(crop, &name, grid.as_ref(), whole)?;
    let was_read = CellBox::of_size(image.size());
    image.crop(kept.intersection(was_read).unwrap_or(was_read));
    if !image.has_data() {
        return Err(Error::setting(
            Key::crop,
            format!("{name} has no data there; choose another part of it"),
        ));
    }
    let wanted = Area::Given(crop).cells(grid.as_ref(), whole).unwrap_or(kept);
    let share = ((kept.high - kept.low + 1.0) / (wanted.high - wanted.low)).min_element();
    Ok((share < 1.0 - NOTICEABLE_EXCESS)
        .then(|| format!("--crop reaches past {name}, which spans only {}", extent(grid.as_ref(), whole))))
}

/// A map's extent as `--crop` would take it.
fn extent(grid: Option<&Grid>, whole: CellBox) -> String {
    let Some(grid) = grid else {
        let [width, height] = whole.size();
        return format!("0,0,{width},{height} pixels, since it has no coordinates");
    };
    let border = || whole.border().map(|cell| grid.coordinates(cell));
    let in_words = |points: Vec<DVec2>, decimals: usize| {
        let CellBox { low, high } = CellBox::around(points)?;
        Some([low.x, low.y, high.x, high.y].map(|number| format!("{number:.decimals$}")).join(","))
    };
    let own = in_words(border().collect(), decimals_for(grid.cell().min_element()));
    let to_degrees = grid.crs.transform_to(&Crs::wgs84()).ok();
    let degrees = to_degrees
        .filter(|_| !matches!(grid.crs.unit, CoordinateUnit::Degrees(_)))
        .and_then(|transform| in_words(border().filter_map(|point| transform.apply(point)).collect(), 4));
    own.into_iter()
        .chain(degrees.map(|degrees| format!("in degrees {degrees}")))
        .collect::<Vec<_>>()
        .join(", or ")
}
