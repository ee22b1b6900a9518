//! Converts one decoded picture to the form that each of its roles needs.

use std::collections::{BTreeSet, HashMap};

use super::heights::OpenedPicture;
use super::info::{ImageInfo, ImageInfos};
use super::texels::{ByteTexels, fitting_size, premultiply, rebuild_z, texels_for};
use crate::asset::raster::{Heights, Raster};
use crate::detect::{self, content};
use crate::formats::geo::Grid;
use crate::formats::map_id::{MapId, ReliefKind};
use crate::formats::picture::DecodedImage;
use crate::formats::role::Role;
use crate::monitor::Monitor;
use crate::{Error, Result};

/// What is wanted of one map.
#[derive(Default)]
pub(super) struct MapRequest {
    pub roles: BTreeSet<Role>,
    /// Whether the map is also wanted as normals or as heights, whichever it holds.
    pub is_bump_map: bool,
    /// Whether a failure is an error rather than a warning.
    pub is_required: bool,
    /// The cropped terrain that the map will be draped over.
    pub ground: Option<Grid>,
}

/// Pictures in the forms of their roles. The form of a map in one role does not depend on its other roles.
#[derive(Default)]
pub(in crate::scene) struct DecodedPictures {
    pub infos: ImageInfos,
    /// A height map has one channel, and a vector map three.
    pub heights: HashMap<MapId, Vec<Heights>>,
    /// The green of a normal map is still as its file has it.
    pub texels: HashMap<(Role, MapId), ByteTexels>,
    pub radiance: HashMap<MapId, Raster<[f32; 3]>>,
    /// Whether each bump map holds heights or normals.
    pub bump_roles: HashMap<MapId, Role>,
}

impl DecodedPictures {
    pub(super) fn extend(&mut self, other: Self) {
        self.infos.extend(other.infos);
        self.heights.extend(other.heights);
        self.texels.extend(other.texels);
        self.radiance.extend(other.radiance);
        self.bump_roles.extend(other.bump_roles);
    }
}

pub(super) fn convert(
    map: &MapId,
    mut picture: OpenedPicture,
    request: &MapRequest,
    monitor: &Monitor,
) -> Result<DecodedPictures> {
    let mut decoded = DecodedPictures::default();
    let mut roles = request.roles.clone();
    if request.is_bump_map {
        let role = detect::role::of_bump_map(&picture.image);
        decoded.bump_roles.insert(map.clone(), role);
        roles.insert(role);
    }
    warn_if_unsuited(map, &picture.image, &roles, monitor);
    picture.image.take_warnings().iter().for_each(|warning| monitor.warn(format_args!("{map}: {warning}")));

    // The height map comes last, since it takes the samples over.
    let is_height_map = roles.remove(&Role::Height);
    if !roles.is_empty() {
        let info = ImageInfo::of(&picture.image);
        for &role in roles.iter().filter(|role| **role != Role::Environment) {
            let (texels, info) = material_map(role, map, &picture.image, info.clone());
            decoded.texels.insert((role, map.clone()), texels);
            decoded.infos.insert(role, map.clone(), info);
        }
        if roles.contains(&Role::Environment) {
            decoded.infos.insert(Role::Environment, map.clone(), info);
            if !is_height_map {
                decoded.radiance.insert(map.clone(), picture.image.into_radiance());
                return Ok(decoded);
            }
            decoded.radiance.insert(map.clone(), picture.image.clone().into_radiance());
        }
    }
    if is_height_map {
        let (channels, info) = displacement_map(map, picture, monitor)?;
        decoded.heights.insert(map.clone(), channels);
        decoded.infos.insert(Role::Height, map.clone(), info);
    }
    Ok(decoded)
}

fn material_map(
    role: Role,
    map: &MapId,
    image: &DecodedImage,
    mut info: ImageInfo,
) -> (ByteTexels, ImageInfo) {
    let mut texels = texels_for(role, map, image);
    info.is_overlay = map.is_overlay && image.has_varying_alpha();
    if info.is_overlay {
        premultiply(&mut texels);
    }
    info.lacks_z = role == Role::Normal && content::lacks_z(image);
    if info.lacks_z {
        rebuild_z(&mut texels);
    }
    let size = fitting_size(image.size());
    (if size == image.size() { texels } else { texels.resized(size) }, info)
}

/// The one channel of a height map, or the three of a vector map.
fn displacement_map(
    map: &MapId,
    picture: OpenedPicture,
    monitor: &Monitor,
) -> Result<(Vec<Heights>, ImageInfo)> {
    let size = fitting_size(picture.image.size());
    let (channels, info) = if map.relief == ReliefKind::Vectors {
        let channels = picture.image.to_vectors().map_err(|reason| Error::read(map.name(), reason))?;
        (channels, ImageInfo::of(&picture.image))
    } else {
        let (heights, info) = picture.into_heights(map, monitor)?;
        (vec![heights], info)
    };
    let fitted = |heights: Heights| if size == heights.size() { heights } else { heights.resized(size) };
    Ok((channels.into_iter().map(fitted).collect(), info))
}

fn warn_if_unsuited(map: &MapId, image: &DecodedImage, roles: &BTreeSet<Role>, monitor: &Monitor) {
    if roles.contains(&Role::Normal) && !content::looks_like_normals(image) {
        monitor.warn(format_args!("{map} is used as a tangent-space normal map, but does not look like one"));
    }
    if roles.contains(&Role::Color) && image.has_foreign_profile() {
        monitor.warn(format_args!(
            "{map} is shown as sRGB, though it embeds another colour profile; convert it to sRGB"
        ));
    }
    if let Some(white) = roles.get(&Role::Color).and_then(|_| content::white_of_measured_colors(image)) {
        monitor.warn(format_args!(
            "{map} holds measurements, so {white} is shown as white; `gdal_translate -scale -ot Byte` chooses another"
        ));
    }
    if roles.contains(&Role::Environment) {
        let broken = content::pixels_not_finite(image);
        if broken > 0 {
            monitor.warn(format_args!(
                "{map}: values that are not finite give no light ({broken} pixels in all)"
            ));
        }
    }
    let is_vectors = map.relief == ReliefKind::Vectors;
    if !is_vectors && content::looks_like_vectors(image) {
        monitor.warn(format_args!("{map} looks like a vector displacement map; give it with --vector-map"));
    } else if is_vectors && (content::looks_like_normals(image) || content::is_pure_grey(image)) {
        monitor.warn(format_args!("{map} is used as a vector map, but looks like a normal or a height map"));
    }
    let size @ [width, height] = image.size();
    let fitting @ [new_width, new_height] = fitting_size(size);
    if fitting != size && roles.iter().any(|role| *role != Role::Environment) {
        monitor.warn(format_args!(
            "{map} is shrunk from {width}×{height} to {new_width}×{new_height} to fit a texture"
        ));
    }
}
