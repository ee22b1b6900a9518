//! Decodes pictures in parallel, and converts each for its roles.

mod convert;
mod crop;
mod drape;
mod heights;
mod info;
mod open;
mod texels;

use std::collections::{BTreeMap, HashSet};
use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(super) use convert::DecodedPictures;
use convert::{MapRequest, convert};
pub(super) use drape::DrapeJob;
pub(super) use heights::{OpenedPicture, join_tiles, unpacked};
pub(crate) use info::ImageInfo;
pub(super) use info::ImageInfos;
pub(super) use open::{OpenedPictures, open_file, open_map};
pub(super) use texels::{ByteTexels, check_texel_count, flip_green};

use crate::asset::raster::Raster;
use crate::formats::geo::{Area, Grid};
use crate::formats::map_id::MapId;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::{Error, Result};

/// Collects requests for maps, and then decodes them all at once. A map with several roles is decoded only once.
pub(super) struct PictureReader<'a> {
    opened: OpenedPictures,
    requests: BTreeMap<MapId, MapRequest>,
    pub decoded: DecodedPictures,
    /// The optional maps that could not be read. Each has had its warning.
    pub unreadable: HashSet<MapId>,
    pub monitor: &'a Monitor,
}

impl<'a> PictureReader<'a> {
    pub fn new(opened: OpenedPictures, monitor: &'a Monitor) -> Self {
        Self {
            opened,
            requests: BTreeMap::new(),
            decoded: DecodedPictures::default(),
            unreadable: HashSet::new(),
            monitor,
        }
    }

    /// If the map cannot be read, a required one gives an error and any other a warning.
    pub fn request(&mut self, role: Role, map: &MapId, is_required: bool) {
        let request = self.requests.entry(map.clone()).or_default();
        request.roles.insert(role);
        request.is_required |= is_required;
    }

    /// Notes that a requested map is to lie on this terrain, so that no more of it need be read.
    pub fn limit_to(&mut self, map: &MapId, ground: Option<Grid>) {
        self.requests.entry(map.clone()).or_default().ground = ground;
    }

    /// Requests a map as heights or as normals, whichever it turns out to hold.
    pub fn request_bump_map(&mut self, map: &MapId) {
        self.requests.entry(map.clone()).or_default().is_bump_map = true;
    }

    pub fn decode_requested(&mut self) -> Result<()> {
        let mut opened = take(&mut self.opened);
        let jobs: Vec<_> = take(&mut self.requests)
            .into_iter()
            .map(|(map, request)| (opened.take(&map), map, request))
            .collect();
        // This frees the pictures that no request has taken.
        drop(opened);

        let monitor = self.monitor;
        let texels_so_far = AtomicUsize::new(0);
        let decode = |picture: Option<OpenedPicture>, map: &MapId, request: &MapRequest| {
            check_texel_count(texels_so_far.load(Ordering::Relaxed))?;
            monitor.check()?;
            let area = map.crop.map(Area::Given).or(request.ground.clone().map(Area::Of));
            // What was read for the crop may be the wrong part of a map that has other coordinates than the terrain.
            let picture = picture.filter(|picture| map.crop.is_some() || !picture.image.is_cropped());
            let mut picture = picture.map_or_else(|| open_map(map, area.as_ref()), Ok)?;
            if let Some(crop) = map.crop {
                crop::apply(crop, map, &mut picture.image)?
                    .into_iter()
                    .for_each(|warning| monitor.warn(warning));
            }
            let count = texels::fitting_size(picture.image.size()).iter().product();
            check_texel_count(texels_so_far.fetch_add(count, Ordering::Relaxed) + count)?;
            convert(map, picture, request, monitor)
        };
        let outcomes: Vec<_> = jobs
            .into_par_iter()
            .map(|(picture, map, request)| (decode(picture, &map, &request), map, request))
            .collect();
        for (outcome, map, request) in outcomes {
            match outcome {
                Ok(decoded) => self.decoded.extend(decoded),
                Err(error @ Error::Read { .. }) if !request.is_required => {
                    monitor.warn(format_args!("{error}; going on without it"));
                    self.unreadable.insert(map);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// An environment's picture in linear light. It is decoded now, unless that was done together with the maps.
    pub fn read_radiance(&mut self, map: &MapId) -> Result<(Raster<[f32; 3]>, ImageInfo)> {
        if !self.decoded.radiance.contains_key(map) {
            self.request(Role::Environment, map, true);
            self.decode_requested()?;
        }
        let radiance = self.decoded.radiance.remove(map);
        let info = self.decoded.infos.get(Role::Environment, map).cloned();
        Ok(radiance.zip(info).expect("a required map is decoded or gives an error"))
    }
}
