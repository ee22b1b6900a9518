//! Gives a role to each file that comes without a flag, and writes it to the settings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::detect::naming::FileName;
use crate::detect::role::{self, Company, RoleGuess};
use crate::detect::terrain::is_terrain;
use crate::detect::{self, Guess, globe};
use crate::formats::foreign::refuse_foreign;
use crate::formats::geo::Area;
use crate::formats::model::is_model;
use crate::formats::role::Role;
use crate::formats::udim::{TileSet, first_tile};
use crate::scene::pictures::{OpenedPicture, OpenedPictures, join_tiles, open_file, unpacked};
use crate::settings::{HeightChannel, Key, Paths, Up, is_formula_file};
use crate::{Error, Result, Settings};

#[derive(Default)]
pub(in crate::scene) struct AssignedRoles {
    /// The pictures that had to be decoded to find their roles. Loading takes them over.
    pub opened: OpenedPictures,
    /// Whether any of the pictures is a map, rather than an environment.
    pub has_map: bool,
    pub guesses: Vec<Guess>,
}

struct BarePicture<'a> {
    path: &'a Path,
    /// The further tiles that have been joined to this one.
    neighbours: Vec<PathBuf>,
    picture: OpenedPicture,
    /// An ordinary colour picture has no role yet, since that depends on the other files.
    role: Option<RoleGuess>,
}

impl BarePicture<'_> {
    fn gives_relief(&self) -> bool {
        self.role.is_some_and(RoleGuess::gives_relief)
    }

    fn is_terrain_tile(&self) -> bool {
        self.gives_relief() && is_terrain(&self.picture.image)
    }
}

pub(in crate::scene) fn assign(files: &[PathBuf], settings: &mut Settings) -> Result<AssignedRoles> {
    let mut claims = Claims::default();
    let mut assigned = AssignedRoles::default();
    let paths = assign_models_and_folders(files, settings, &mut claims)?;
    if settings.mesh.as_ref().is_some_and(|model| files.contains(model))
        && settings.names_model_for_printing()
    {
        assigned.guesses.push(detect::model::up(true).in_words());
    }
    let pictures = examine(paths, settings)?;
    let company = Company {
        has_heights: settings.height.is_some()
            || settings.vector_map.is_some()
            || (settings.maps.is_some() && settings.height_channel == HeightChannel::Auto)
            || pictures.iter().any(BarePicture::gives_relief),
        has_model: settings.mesh.is_some(),
        has_height_channel: settings.height_channel != HeightChannel::Auto,
        suits_a_stamp: settings.names_model_for_printing() || !settings.repeat,
    };
    for BarePicture { path, neighbours, picture, role } in pictures {
        let guess = role.unwrap_or_else(|| role::by_company(&picture.image, company));
        for &role in guess.roles {
            claims.give(role.setting(), settings, path)?;
            assigned.guesses.push(guess.for_role(role, path));
            assigned.has_map |= role != Role::Environment;
        }
        if guess.gives_relief() && settings.mesh.is_none() && settings.maps.is_none() {
            let shape = globe::shape(&picture.image);
            settings.shape = shape.value;
            assigned.guesses.push(shape.in_words().about(path.display()));
        }
        if settings.height.as_deref() == Some(path) {
            neighbours.iter().for_each(|tile| settings.origins.note_named_by_user(tile));
            settings.height_tiles = (!neighbours.is_empty()).then(|| Paths(neighbours.clone()));
            assigned.guesses.extend(settings.text(Key::height_tiles).map(role::further_tiles));
        }
        // An unpacked picture has lost its colours, and a flag may name the same file in a role that needs them.
        if !picture.image.is_unpacked() {
            assigned.opened.insert(&first_tile(path), neighbours, picture);
        }
    }
    Ok(assigned)
}

/// Gives the models, the formulas and the folders their roles. It returns the remaining files, which are pictures, each once.
fn assign_models_and_folders<'a>(
    files: &'a [PathBuf],
    settings: &mut Settings,
    claims: &mut Claims<'a>,
) -> Result<Vec<&'a Path>> {
    let mut pictures = Vec::new();
    for path in files.iter().map(PathBuf::as_path) {
        if path.is_dir() {
            claims.give(Key::maps, settings, path)?;
            continue;
        }
        if is_formula_file(path) {
            claims.give(Key::formula, settings, path)?;
            continue;
        }
        refuse_foreign(path)?;
        if is_model(path) {
            let was_for_printing = settings.names_model_for_printing();
            claims.give(Key::mesh, settings, path)?;
            if was_for_printing || settings.names_model_for_printing() {
                settings.up = if settings.names_model_for_printing() { Up::Z } else { Up::Auto };
            }
        } else if !pictures.contains(&path) {
            pictures.push(path);
        }
    }
    if settings.mesh.is_some() {
        // A shell's wildcard names every UDIM tile of a map. One is enough, since loading finds the others.
        let mut sets = HashSet::new();
        pictures.retain(|path| TileSet::of(path).is_none_or(|set| sets.insert(set.pattern())));
    }
    Ok(pictures)
}

/// Decodes the pictures, joins the tiles of a terrain, and finds every role that the pictures themselves show.
fn examine<'a>(paths: Vec<&'a Path>, settings: &Settings) -> Result<Vec<BarePicture<'a>>> {
    let is_named_set = paths.iter().any(|path| FileName::of(path).closing_label().is_some());
    // Collecting the results first makes the error that is reported the first file's, on any number of cores.
    let area = settings.crop.map(Area::Given);
    let decoded: Vec<Result<_>> =
        paths.par_iter().map(|path| open_file(&first_tile(path), area.as_ref())).collect();
    let mut pictures = Vec::new();
    for (path, image) in paths.into_iter().zip(decoded) {
        let image = image?;
        let role = role::by_itself(path, &image, is_named_set);
        pictures.push(BarePicture { path, neighbours: Vec::new(), picture: image.into(), role });
    }
    unpack_terrain(&mut pictures, settings);
    join_terrain_tiles(&mut pictures, settings)?;
    if pictures.iter().any(BarePicture::is_terrain_tile) {
        for bare in &mut pictures {
            bare.role = role::beside_terrain(&bare.picture.image, bare.role);
        }
    }
    Ok(pictures)
}

/// Looks for elevations in the colours of each picture that could be the height map, and of no other.
fn unpack_terrain(pictures: &mut [BarePicture], settings: &Settings) {
    let lacks_heights = settings.mesh.is_none()
        && settings.height.is_none()
        && !pictures.iter().any(BarePicture::gives_relief);
    // If --height-channel names a packing, it does not say which of several pictures has it.
    let channel = match settings.height_channel {
        HeightChannel::TerrainRgb | HeightChannel::Terrarium if pictures.len() > 1 => HeightChannel::Auto,
        channel => channel,
    };
    for bare in
        pictures.iter_mut().filter(|bare| bare.gives_relief() || (lacks_heights && bare.role.is_none()))
    {
        if let Ok(Some(elevations)) = unpacked(&bare.picture.image, channel) {
            bare.picture = elevations;
            bare.role = Some(RoleGuess::PACKED_ELEVATIONS);
        }
    }
}

/// Replaces several tiles of terrain by their mosaic, under the first tile's name.
fn join_terrain_tiles(pictures: &mut Vec<BarePicture>, settings: &Settings) -> Result<()> {
    if pictures.iter().filter(|bare| bare.is_terrain_tile()).count() < 2 {
        return Ok(());
    }
    let tiles: Vec<BarePicture> = pictures.extract_if(.., |bare| bare.is_terrain_tile()).collect();
    let neighbours = tiles[1..].iter().map(|tile| tile.path.to_owned()).collect();
    let BarePicture { path, role, .. } = tiles[0];
    let tiles = tiles.into_iter().map(|tile| (tile.path, tile.picture)).collect();
    let picture = join_tiles(tiles, settings.height_channel, settings.crop)?;
    pictures.push(BarePicture { path, neighbours, picture, role });
    Ok(())
}

/// The file that each setting has been given, so that two files for one role are noticed.
#[derive(Default)]
struct Claims<'a>(HashMap<Key, &'a Path>);

impl<'a> Claims<'a> {
    fn give(&mut self, flag: Key, settings: &mut Settings, path: &'a Path) -> Result<()> {
        if let Some(rival) = self.0.insert(flag, path).filter(|rival| *rival != path) {
            let [rival, path] = [rival, path].map(Path::display);
            let reason = format!(
                "both {rival} and {path} would be --{flag}; leave one out, name its role with a flag, \
                 or use --compare {flag}=A,B"
            );
            return Err(Error::setting(flag, reason));
        }
        if flag == Key::formula {
            let name = path.to_str().ok_or_else(|| Error::read(path, "a formula's name must be UTF-8"))?;
            return settings.assign(flag, name).map(drop);
        }
        // The field is set directly, since the flag's parser takes text and a file's name need not be UTF-8.
        let setting = match flag {
            Key::mesh => &mut settings.mesh,
            Key::maps => &mut settings.maps,
            Key::height => &mut settings.height,
            Key::vector_map => &mut settings.vector_map,
            Key::color_map => &mut settings.color_map,
            Key::normal_map => &mut settings.normal_map,
            Key::roughness_map => &mut settings.roughness_map,
            Key::metalness_map => &mut settings.metalness_map,
            Key::occlusion_map => &mut settings.occlusion_map,
            Key::opacity_map => &mut settings.opacity_map,
            Key::environment => &mut settings.environment,
            _ => unreachable!("--{flag} names no file"),
        };
        *setting = Some(path.to_owned());
        settings.origins.note_named_by_user(path);
        Ok(())
    }
}
