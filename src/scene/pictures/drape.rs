//! Drapes a georeferenced map over a georeferenced height map, which is called the ground here.
//!
//! The map is resampled once, to a texture that covers exactly the ground. Drawing and exporting then need to know
//! nothing of georeferences. The result depends on both files, so its [`MapId`] names both.

use std::path::Path;

use glam::{DAffine2, DVec2, Vec4};
use rayon::prelude::*;

use super::info::ImageInfo;
use super::texels::{ByteTexels, MAX_TEXTURE_SIDE, premultiply};
use crate::asset::color::{bytes_from_linear, linear_from_bytes};
use crate::asset::height_map::HeightMap;
use crate::asset::material::Material;
use crate::asset::raster::{Heights, Raster, Texel};
use crate::detect::georeference::{placement_guess, shared_crs};
use crate::formats::geo::{CellBox, Crs, Georeference, Grid, Reprojection, Resampled};
use crate::formats::map_id::MapId;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::{Error, Result};

/// A map that loses more of its resolution than this factor gets a warning.
const NOTICEABLE_COARSENING: f64 = 1.5;
/// A normal map that is turned by more degrees than this gets a warning, since its vectors do not turn with it.
const NOTICEABLE_TURN: f64 = 5.0;

pub(in crate::scene) struct DrapeJob<'a> {
    pub role: Role,
    pub map: &'a MapId,
    pub ground: &'a MapId,
    pub ground_info: &'a ImageInfo,
    pub monitor: &'a Monitor,
}

impl DrapeJob<'_> {
    /// Takes a map as it was decoded, and returns it as it lies on the ground.
    pub fn run(&self, texels: ByteTexels, mut info: ImageInfo) -> Result<(ByteTexels, ImageInfo)> {
        let &Self { role, map, ground, monitor, .. } = self;
        if info.placement.georeference().is_none() {
            return Ok((self.stretched(texels), info));
        }
        let Some(ground_grid) = &self.ground_info.placement.grid else {
            monitor.warn(format_args!(
                "{map} is stretched over all of {ground}, which does not say where it lies"
            ));
            return Ok((self.stretched(texels), info));
        };
        let Some(Georeference::Grid(grid)) = info.placement.georeference() else {
            let cause = "it lies by control points or a sensor model, which are not read";
            return Err(refusal(map, ground, ground_grid, cause));
        };
        info.guesses.extend(placement_guess(role.setting(), (map, &grid), (ground, ground_grid)));
        let texels = self.with_gaps_faded(texels, info.is_overlay);
        let resample = |reprojection: &Reprojection| {
            reprojection.resample(&texels, MAX_TEXTURE_SIDE, |texel, coverage| faded(role, texel, coverage))
        };
        let texels = self.resampled(texels.size(), grid, ground_grid, resample)?.unwrap_or(texels);
        info.is_overlay = role == Role::Color && texels.texels.par_iter().any(|texel| texel[3] < u8::MAX);
        Ok((texels, info))
    }

    /// The same for the heights of a layer or a mask. Outside the map, the height of its border goes on. It is `None` if
    /// they need no placing.
    pub fn heights(&self, map: &HeightMap, info: &ImageInfo) -> Result<Option<HeightMap>> {
        let Some((grid, ground_grid)) =
            info.placement.grid.clone().zip(self.ground_info.placement.grid.as_ref())
        else {
            return Ok(None);
        };
        let (size, border) = (DVec2::from(map.size().map(|side| side as f64)), map.stats.border);
        let read = |place: DVec2| Vec4::splat(map.sample(0, place / size, 0.0, [false; 2]) as f32);
        let blend = |mean: Vec4, coverage: f32| border + (mean.x - border) * coverage;
        let resample =
            |reprojection: &Reprojection| reprojection.resample_with(read, MAX_TEXTURE_SIDE, blend);
        Ok(self.resampled(map.size(), grid, ground_grid, resample)?.map(|texels| {
            let mut placed = HeightMap::new(vec![Heights::Float(texels)]);
            placed.stats.has_steps = map.stats.has_steps;
            placed
        }))
    }

    /// A map that is stretched over the whole of the ground's file loses the same part to a crop.
    fn stretched(&self, texels: ByteTexels) -> ByteTexels {
        let Some(whole) = self.ground_info.placement.uncropped else { return texels };
        let texel = (whole.high - whole.low) / CellBox::of_size(texels.size()).high;
        let in_ground_cells = |size, transform| Grid::new(size, transform, Crs::unknown(), false);
        let map =
            in_ground_cells(texels.size(), DAffine2::from_scale_angle_translation(texel, 0.0, whole.low));
        let grids = map.zip(in_ground_cells(self.ground_info.facts.size, DAffine2::IDENTITY));
        let reprojection =
            grids.as_ref().and_then(|(map, ground)| Reprojection::new(map, texels.size(), ground).ok());
        match reprojection {
            Some(reprojection) => reprojection.resample(&texels, MAX_TEXTURE_SIDE, |texel, _| texel).texels,
            None => texels,
        }
    }

    /// Where the map has no data, the ground must look as it does outside the map.
    fn with_gaps_faded(&self, mut texels: ByteTexels, is_premultiplied: bool) -> ByteTexels {
        match self.role {
            Role::Color if !is_premultiplied => premultiply(&mut texels),
            Role::Color | Role::Opacity => {}
            role => {
                let fade = |texel: &mut [u8; 4]| *texel = faded(role, *texel, f32::from(texel[3]) / 255.0);
                texels.texels.par_iter_mut().for_each(fade);
            }
        }
        texels
    }

    /// Has `resample` lay a map of this size on the ground, unless it covers exactly the ground already.
    fn resampled<T>(
        &self,
        size: [usize; 2],
        mut grid: Grid,
        stated_ground: &Grid,
        resample: impl FnOnce(&Reprojection) -> Resampled<T>,
    ) -> Result<Option<Raster<T>>> {
        let &Self { role, map, ground, monitor, .. } = self;
        let mut ground_grid = stated_ground.clone();
        if let Some(shared) = shared_crs(&grid.crs, &ground_grid.crs).cloned() {
            grid.crs = shared.clone();
            ground_grid.crs = shared;
        }
        let reprojection = Reprojection::new(&grid, size, &ground_grid).map_err(|cause| {
            let cause = format!("its coordinate system differs from that of {ground}, and {cause}");
            refusal(map, ground, stated_ground, &cause)
        })?;
        if reprojection.is_identity() {
            return Ok(None);
        }
        let resampled = resample(&reprojection);
        if !resampled.overlaps {
            let part = if ground.crop.is_some() { "the crop of " } else { "" };
            monitor.warn(format_args!("{map} does not show, since it lies outside {part}{ground}"));
        } else if resampled.coarsening > NOTICEABLE_COARSENING {
            monitor.warn(format_args!(
                "{map} is shown {:.1} times coarser than it is, since it covers little of {ground}; \
                 --crop the ground to see all its detail",
                resampled.coarsening
            ));
        }
        if role == Role::Normal && reprojection.turn() > NOTICEABLE_TURN {
            monitor.warn(format_args!(
                "{map} is turned by {:.0}° to lie on {ground}, but its normals keep their directions",
                reprojection.turn()
            ));
        }
        Ok(Some(resampled.texels))
    }
}

/// Blends a texel of which the map covers only the share `coverage` with how the ground looks without the map.
fn faded(role: Role, texel: [u8; 4], coverage: f32) -> [u8; 4] {
    let without_map = match role {
        _ if coverage >= 1.0 => return texel,
        Role::Color if coverage <= 0.0 => return [0; 4],
        // Colours are premultiplied in linear light, and the ramp shows through.
        Role::Color => {
            let [red, green, blue, alpha] = texel;
            let [red, green, blue] =
                bytes_from_linear(linear_from_bytes([red, green, blue]).map(|part| part * coverage));
            return [red, green, blue, (f32::from(alpha) * coverage).round() as u8];
        }
        Role::Normal => [128, 128, 255, 255],
        // In the packed order: no occlusion, the usual roughness, no metal, and opaque.
        _ => [255, (255.0 * Material::default().roughness).round() as u8, 0, 255],
    };
    Texel::narrow(without_map.widen().lerp(texel.widen(), coverage))
}

/// An error with the command that puts the map into the ground's coordinate system.
fn refusal(map: &MapId, ground: &MapId, ground_grid: &Grid, cause: &str) -> Error {
    let quoted = |path: &Path| {
        let name = path.to_string_lossy();
        if name.contains(|letter: char| !letter.is_alphanumeric() && !"/\\:._-".contains(letter)) {
            shlex::try_quote(&name).map_or_else(|_| name.to_string(), Into::into)
        } else {
            name.into_owned()
        }
    };
    let system = ground_grid
        .crs
        .gdal_argument()
        .unwrap_or_else(|| format!("\"$(gdalsrsinfo -o wkt1 {})\"", quoted(ground.name())));
    let input = quoted(map.name());
    let output = quoted(&map.name().with_extension("warped.tif"));
    let command = format!("gdalwarp -t_srs {system} -r bilinear -dstalpha {input} {output}");
    Error::read(map.name(), format!("{cause}; run `{command}`, and give the result"))
}
