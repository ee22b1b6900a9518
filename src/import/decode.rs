//! Decodes pictures in parallel, each once however many roles it has.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::naming::{Label, Name};
use super::picture::Picture;
use super::sources::{Known, Pictures, Role};
use crate::scene::raster::{Heights, Raster};
use crate::{Error, Result};

/// The longest texture side that OpenGL 4.1 guarantees.
const MAX_SIDE: usize = 16384;
const MAX_TEXELS: usize = 1 << 30;

pub(super) fn check_texels(texels: usize) -> Result<()> {
    if texels <= MAX_TEXELS {
        return Ok(());
    }
    Err(Error::Limit(format!("the maps are past the limit of {MAX_TEXELS} texels in all; use smaller ones")))
}

/// What is wanted of one file.
#[derive(Default)]
pub(super) struct Order {
    pub roles: BTreeSet<Role>,
    /// Wants normals or heights, whichever it holds.
    pub is_bump: bool,
    /// Whether a failure is an error rather than a warning.
    pub is_required: bool,
}

/// Pictures that were decoded to find their roles.
#[derive(Default)]
pub(super) struct Opened(HashMap<PathBuf, Picture>);

impl Opened {
    pub fn insert(&mut self, path: &Path, picture: Picture) {
        self.0.extend(path.canonicalize().ok().map(|path| (path, picture)));
    }

    fn take(&mut self, path: &Path) -> Option<Picture> {
        self.0.remove(&path.canonicalize().ok()?)
    }
}

/// Pictures in the forms of their roles.
#[derive(Default)]
pub(super) struct Decoded {
    pub pictures: Pictures,
    pub heights: HashMap<PathBuf, Heights>,
    /// Normals are as stored. A part of a finish lies in its own channel.
    pub texels: HashMap<(Role, PathBuf), Raster<[u8; 4]>>,
    pub radiance: Option<Raster<[f32; 3]>>,
}

impl Decoded {
    pub fn read(orders: BTreeMap<PathBuf, Order>, mut opened: Opened) -> Result<Self> {
        let jobs: Vec<_> =
            orders.into_iter().map(|(path, order)| (opened.take(&path), path, order)).collect();
        drop(opened);
        let texels = AtomicUsize::new(0);
        let read = |(picture, path, order): (Option<Picture>, PathBuf, Order)| {
            let is_required = order.is_required;
            let file = check_texels(texels.load(Ordering::Relaxed)).and_then(|()| {
                let picture = picture.map_or_else(|| Picture::open(&path), Ok)?;
                let count = fitting(picture.size()).iter().product();
                check_texels(texels.fetch_add(count, Ordering::Relaxed) + count)?;
                Ok(Self::convert(path, picture, order))
            });
            (file, is_required)
        };
        let mut all = Self::default();
        for (file, is_required) in jobs.into_par_iter().map(read).collect::<Vec<_>>() {
            match file {
                Ok(file) => {
                    all.pictures.extend(file.pictures);
                    all.heights.extend(file.heights);
                    all.texels.extend(file.texels);
                    all.radiance = all.radiance.or(file.radiance);
                }
                Err(error @ Error::Read { .. }) if !is_required => log::warn!("{error}; going on without it"),
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    pub fn has(&self, role: Role, path: &Path) -> bool {
        match role {
            Role::Height => self.heights.contains_key(path),
            _ => self.texels.contains_key(&(role, path.to_owned())),
        }
    }

    fn convert(path: PathBuf, picture: Picture, Order { mut roles, is_bump, .. }: Order) -> Self {
        let looks_like_normals = picture.looks_like_normals();
        if is_bump {
            roles.insert(if looks_like_normals { Role::Normal } else { Role::Height });
        }
        if roles.contains(&Role::Normal) && !looks_like_normals {
            log::warn!(
                "{} is used as a tangent-space normal map, but does not look like one",
                path.display()
            );
        }
        let mut file = Self::default();
        let known = Known { facts: picture.facts(), ground_size: picture.ground_size(), looks_like_normals };
        file.pictures.insert(path.clone(), known);

        let (stored, size) = (picture.size(), fitting(picture.size()));
        if size != stored && roles.iter().any(|role| *role != Role::Environment) {
            let ([width, height], [new_width, new_height], path) = (stored, size, path.display());
            log::warn!("{path} is shrunk from {width}×{height} to {new_width}×{new_height} to fit a texture");
        }
        for &role in roles.iter().filter(|role| !matches!(role, Role::Height | Role::Environment)) {
            let mut texels = if role == Role::Color { picture.to_color() } else { picture.to_data() };
            if let Some(channel) = role.finish_channel() {
                move_to_channel(&mut texels, channel, Name::of(&path).any_label().map(|(_, label)| label));
            }
            file.texels
                .insert((role, path.clone()), if size == stored { texels } else { texels.resized(size) });
        }
        // These two take the samples over, so that a large picture is not held twice.
        let is_environment = roles.contains(&Role::Environment);
        if roles.contains(&Role::Height) {
            file.radiance = is_environment.then(|| picture.clone().into_radiance());
            let heights = picture.into_heights();
            file.heights.insert(path, if size == stored { heights } else { heights.resized(size) });
        } else if is_environment {
            file.radiance = Some(picture.into_radiance());
        }
        file
    }
}

fn fitting(size: [usize; 2]) -> [usize; 2] {
    let longer = size[0].max(size[1]).max(MAX_SIDE);
    size.map(|side| (side * MAX_SIDE / longer).max(1))
}

fn move_to_channel(map: &mut Raster<[u8; 4]>, channel: usize, label: Option<Label>) {
    let is_gloss = label == Some(Label::Gloss) && Role::FINISH[channel] == Role::Roughness;
    if label != Some(Label::Packed) {
        map.texels
            .iter_mut()
            .for_each(|texel| texel[channel] = if is_gloss { 255 - texel[0] } else { texel[0] });
    }
}
