//! Reads a picture as a height map: unpacks its elevations, joins its tiles, chooses its channel and treats its voids.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::crop::kept_cells;
use super::info::ImageInfo;
use crate::asset::raster::Heights;
use crate::detect::content::{has_inner_edges, is_logo, is_pure_grey};
use crate::detect::terrain::{is_baked_for_model, is_terrain};
use crate::detect::{Guess, georeference, height_channel, packed_terrain, voids};
use crate::formats::geo::Grid;
use crate::formats::map_id::{MapId, ReliefKind};
use crate::formats::picture::{DecodedImage, ElevationPacking, MosaicTile, mosaic};
use crate::mesh::Outline;
use crate::monitor::Monitor;
use crate::settings::{Crop, HeightChannel, Key, NoData, Value};
use crate::{Error, Result};

/// Filling more of a map than this share gets a warning.
const MUCH_MISSING: f64 = 0.02;

/// A decoded picture, with what has been guessed so far in reading it as a height map.
pub(in crate::scene) struct OpenedPicture {
    pub image: DecodedImage,
    guesses: Vec<Guess>,
}

impl From<DecodedImage> for OpenedPicture {
    fn from(image: DecodedImage) -> Self {
        Self { image, guesses: Vec::new() }
    }
}

/// The elevations that a picture's colours stand for. There are some if `channel` names a packing, or if it is `Auto`
/// and the colours show one.
pub(in crate::scene) fn unpacked(
    image: &DecodedImage,
    channel: HeightChannel,
) -> Result<Option<OpenedPicture>, String> {
    let guess = if channel == HeightChannel::Auto { packed_terrain::guess(image) } else { None };
    let packing = match guess.as_ref().map_or(channel, |guess| guess.value) {
        _ if image.is_unpacked() => return Ok(None),
        HeightChannel::TerrainRgb => ElevationPacking::TerrainRgb,
        HeightChannel::Terrarium => ElevationPacking::Terrarium,
        _ => return Ok(None),
    };
    Ok(Some(OpenedPicture {
        image: image.unpacked(packing)?,
        guesses: guess.iter().map(Guess::in_words).collect(),
    }))
}

/// Joins several tiles of a height map into one. Each is first unpacked, and loses its untagged voids, by itself.
pub(in crate::scene) fn join_tiles(
    mut tiles: Vec<(&Path, OpenedPicture)>,
    channel: HeightChannel,
    crop: Option<Crop>,
) -> Result<OpenedPicture> {
    tiles.par_iter_mut().try_for_each(|(path, tile)| {
        tile.find_elevations(channel).map_err(|reason| Error::read(path, reason))?;
        let reason = "it is in colour, so it cannot join tiles of elevations";
        if is_pure_grey(&tile.image) { Ok(()) } else { Err(Error::read(path, reason)) }
    })?;
    share_coordinate_system(&mut tiles);
    let mut guesses: Vec<Guess> = tiles.iter().flat_map(|(_, tile)| tile.guesses.clone()).collect();
    guesses.dedup();
    let tiles = tiles.into_iter().map(|(path, OpenedPicture { image, .. })| {
        let elevation_unit = georeference::elevation_unit(image.placement());
        MosaicTile { path, image, elevation_unit }
    });
    let choose = crop.map(|crop| move |grid: &Grid, whole| kept_cells(crop, "the tiles", Some(grid), whole));
    Ok(OpenedPicture { image: mosaic(tiles.collect(), choose)?, guesses })
}

/// Gives the tiles that name no coordinate system that of the tile which says most about its own.
fn share_coordinate_system(tiles: &mut [(&Path, OpenedPicture)]) {
    let placed = tiles.iter().filter_map(|(path, tile)| Some((*path, tile.image.placement().grid.clone()?)));
    let best_known = placed.reduce(|best, next| {
        let next_says_more =
            georeference::shared_crs(&best.1.crs, &next.1.crs).is_some_and(|crs| *crs != best.1.crs);
        if next_says_more { next } else { best }
    });
    let Some((best_path, best)) = best_known else { return };
    for (path, tile) in tiles {
        let Some(grid) = tile.image.placement().grid.as_ref().filter(|grid| grid.crs != best.crs) else {
            continue;
        };
        if georeference::shared_crs(&grid.crs, &best.crs) == Some(&best.crs) {
            let placed = (path.display(), grid);
            tile.guesses.extend(georeference::placement_guess(
                Key::height_tiles,
                placed,
                (best_path.display(), &best),
            ));
            tile.image.assume_crs(best.crs.clone());
        }
    }
}

impl OpenedPicture {
    /// Takes the samples over, so that a large picture is not held twice.
    pub(super) fn into_heights(mut self, map: &MapId, monitor: &Monitor) -> Result<(Heights, ImageInfo)> {
        if map.relief == ReliefKind::HeightsOnMesh && is_baked_for_model(&self.image) {
            self.image.keep_stored_values();
        }
        let failed = |reason| Error::read(map.name(), reason);
        self.find_elevations(map.height_channel).map_err(failed)?;
        if map.is_cut_along_alpha && self.image.has_varying_alpha() {
            return self.into_cut_out(map);
        }
        let warning = self.choose_band(map.height_channel).map_err(failed)?;
        if let Some(warning) = warning {
            monitor.warn(format_args!("{map} {warning}"));
        }
        let Self { mut image, guesses } = self;
        let mut info = ImageInfo { guesses, ..ImageInfo::of(&image) };

        let missing_share = info.facts.no_data_cells as f64 / image.pixel_count() as f64;
        match map.no_data.as_deref().and_then(|text| NoData::parse(text).ok()) {
            _ if info.facts.no_data_cells == 0 => {}
            Some(NoData::Hole) => info.outline = Some(Arc::new(Outline::of(&image.cover(false))).into()),
            Some(NoData::Level(level)) => image.set_cells_without_data(level as f32),
            None if missing_share > MUCH_MISSING => monitor.warn(format_args!(
                "{map} has no data in {:.0}% of its cells, which are made up from their neighbours; \
                 --no-data hole cuts them out, and --no-data 0 makes them level",
                100.0 * missing_share
            )),
            None | Some(NoData::Fill) => {}
        }
        info.height_range = Some(image.range().map(f64::from));
        Ok((image.into_heights(), info))
    }

    /// The heights of a picture whose alpha gives the outline.
    fn into_cut_out(self, map: &MapId) -> Result<(Heights, ImageInfo)> {
        let Self { mut image, guesses } = self;
        let is_automatic = map.height_channel == HeightChannel::Auto;
        let is_artwork = is_automatic && is_logo(&image);
        let is_stencil = is_artwork && !has_inner_edges(&image);
        let channel = if is_automatic { HeightChannel::Luminance } else { map.height_channel };
        image.select_band(channel).map_err(|reason| Error::read(map.name(), reason))?;
        let cover = image.cover(true);
        let outline = Some(Arc::new(Outline::of(&cover)).into());
        let mut info = ImageInfo {
            guesses,
            outline,
            is_artwork,
            is_stencil,
            is_cut_along_alpha: true,
            ..ImageInfo::of(&image)
        };
        if is_stencil {
            image.raise_all_cells()
        } else {
            image.drop_uncovered_cells(&cover)
        }
        info.height_range = Some(image.range().map(f64::from));
        Ok((image.into_heights(), info))
    }

    /// Selects the band that gives the heights, and returns a warning if the choice leaves something out.
    fn choose_band(&mut self, asked: HeightChannel) -> Result<Option<String>, String> {
        let image = &mut self.image;
        let has_one_channel = !image.has_rgb() && !image.has_alpha();
        let (channel, warning) = match asked {
            HeightChannel::Auto if !has_one_channel => {
                let (guess, warning) = height_channel::guess(image);
                self.guesses.push(guess.in_words());
                (guess.value, warning)
            }
            asked => (asked, None),
        };
        image.select_band(channel)?;
        let is_level = !image.varies(|pixel| image.level(pixel));
        Ok(warning.or(is_level.then(|| "has one height everywhere, so it gives no relief".into())))
    }

    /// Finds what only the pixels of a height map tell: elevations in its colours, and voids that no tag marks.
    fn find_elevations(&mut self, channel: HeightChannel) -> Result<(), String> {
        if let Some(elevations) = unpacked(&self.image, channel)? {
            *self = elevations;
        }
        if is_terrain(&self.image) && self.image.has_alpha() {
            self.image.drop_clear_cells();
        }
        while let Some((marker, guess)) = voids::untagged_marker(&self.image) {
            self.image.drop_cells_at(marker);
            self.guesses.push(guess);
        }
        Ok(())
    }
}
