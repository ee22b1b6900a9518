//! Gets each map that the materials need: from the earlier scene if that holds it, and otherwise from its file.

use std::borrow::Cow;

use super::describe::DescribedMaterials;
use super::loaded::LoadedMaps;
use crate::Result;
use crate::asset::raster::Heights;
use crate::formats::map_id::MapId;
use crate::formats::material::MaterialDescription;
use crate::formats::role::Role;
use crate::scene::pictures::{ByteTexels, DrapeJob, ImageInfo, PictureReader};

const GATHERED: &str = "every map in use has been gathered";

pub(super) struct MapStore<'a, 'b> {
    pub earlier: &'a LoadedMaps,
    pub reader: &'a mut PictureReader<'b>,
}

impl MapStore<'_, '_> {
    /// Decodes every map that the earlier scene lacks. It returns the descriptions without the maps that could not be
    /// read, and with each bump map in its role.
    ///
    /// This can take more than one round, since what is decoded can change what is needed. For example, a bump map is
    /// needed after all if the height map turns out to be damaged.
    pub fn gather(&mut self, described: &DescribedMaterials) -> Result<Vec<MaterialDescription>> {
        loop {
            let descriptions: Vec<_> =
                described.descriptions.iter().map(|original| self.settled(original)).collect();
            let mut is_complete = true;
            for description in &descriptions {
                let ground = description.height_map.as_ref();
                // The maps on a cropped terrain wait for it, since its place decides how much of them is read.
                let cropped = ground.filter(|ground| ground.crop.is_some());
                let grid =
                    cropped.map(|ground| Some(self.find_info(Role::Height, ground)?.placement.grid.clone()));
                for (role, map) in description.maps() {
                    if self.has(role, map, ground) {
                        continue;
                    }
                    is_complete = false;
                    if role == Role::Height || grid != Some(None) {
                        self.reader.request(role, map, described.is_required(map));
                        self.reader.limit_to(map, grid.clone().flatten().flatten());
                    }
                }
                if let Some(map) = &description.bump_map {
                    self.reader.request_bump_map(map);
                    is_complete = false;
                }
            }
            if is_complete {
                return Ok(descriptions);
            }
            self.reader.decode_requested()?;
        }
    }

    /// Replaces each georeferenced map, and each map on a cropped terrain, by one that is draped over its material's
    /// height map.
    pub fn drape(&mut self, descriptions: &mut [MaterialDescription]) -> Result<()> {
        for description in descriptions {
            let Some(ground) = description.height_map.clone() else { continue };
            for (role, map) in description.maps_mut().filter(|(role, _)| *role != Role::Height) {
                let Some(map) = map else { continue };
                let draped = map.draped_on(&ground);
                if self.find_info(role, &draped).is_none() {
                    let info = self.info(role, map);
                    if info.placement.georeference().is_none() && ground.crop.is_none() {
                        continue;
                    }
                    let monitor = self.reader.monitor;
                    monitor.check()?;
                    let ground_info = self.info(Role::Height, &ground);
                    let job = DrapeJob { role, map, ground: &ground, ground_info, monitor };
                    let (texels, info) = job.run(self.texels(role, map).into_owned(), info.clone())?;
                    self.reader.decoded.texels.insert((role, draped.clone()), texels);
                    self.reader.decoded.infos.insert(role, draped.clone(), info);
                }
                *map = draped;
            }
        }
        Ok(())
    }

    pub fn info(&self, role: Role, map: &MapId) -> &ImageInfo {
        self.find_info(role, map).expect(GATHERED)
    }

    pub fn bump_role(&self, map: &MapId) -> Option<Role> {
        self.reader.decoded.bump_roles.get(map).or(self.earlier.bump_roles.get(map)).copied()
    }

    pub fn texels(&self, role: Role, map: &MapId) -> Cow<'_, ByteTexels> {
        let decoded = self.reader.decoded.texels.get(&(role, map.clone())).map(Cow::Borrowed);
        decoded.or_else(|| self.earlier.decoded_texels(role, map)).expect(GATHERED)
    }

    /// A map that has just been decoded is moved out, so each may be taken only once.
    pub fn take_texels(&mut self, role: Role, map: &MapId) -> ByteTexels {
        let decoded = self.reader.decoded.texels.remove(&(role, map.clone()));
        decoded.unwrap_or_else(|| self.texels(role, map).into_owned())
    }

    /// Like [`Self::take_texels`], for the channels of a height or vector map.
    pub fn take_heights(&mut self, map: &MapId) -> Vec<Heights> {
        self.reader.decoded.heights.remove(map).or_else(|| self.earlier.decoded_heights(map)).expect(GATHERED)
    }

    fn find_info(&self, role: Role, map: &MapId) -> Option<&ImageInfo> {
        self.reader.decoded.infos.get(role, map).or(self.earlier.infos.get(role, map))
    }

    /// Whether a map needs no decoding. `ground` is the height map of its material.
    fn has(&self, role: Role, map: &MapId, ground: Option<&MapId>) -> bool {
        let ground = ground.filter(|_| role != Role::Height);
        let held = |map: &MapId| self.earlier.infos.get(role, map);
        // Draping reads the map's alpha, which a packed layer has lost, so it needs a freshly decoded map.
        let needs_no_draping = |info: &ImageInfo| {
            ground.is_none_or(|ground| info.placement.georeference().is_none() && ground.crop.is_none())
        };
        self.reader.decoded.infos.get(role, map).is_some()
            || ground.is_some_and(|ground| held(&map.draped_on(ground)).is_some())
            || held(map).is_some_and(needs_no_draping)
    }

    /// A description in the light of what has been decoded so far. Its bump map remains only if its content is still
    /// unknown, and there is a role that it could take.
    fn settled(&self, original: &MaterialDescription) -> MaterialDescription {
        let mut description = original.clone();
        let is_unreadable = |map: &mut MapId| self.reader.unreadable.contains(map);
        description.maps_mut().for_each(|(_, map)| _ = map.take_if(is_unreadable));
        let has_free_role = description.height_map.is_none() || description.normal_map.is_none();
        description.bump_map.take_if(|map| is_unreadable(map) || !has_free_role);

        if let Some(role) = description.bump_map.as_ref().and_then(|map| self.bump_role(map)) {
            let bump_map = description.bump_map.take();
            let slot =
                if role == Role::Normal { &mut description.normal_map } else { &mut description.height_map };
            if slot.is_none() {
                *slot = bump_map;
                *description.sampler_mut(role) = description.bump_sampler;
            }
        }
        description
    }
}
