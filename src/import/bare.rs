//! Gives a role to each file that comes without a flag.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::decode::Opened;
use super::model::is_model;
use super::naming::Name;
use super::picture::{Image, is_zipped_tile, mosaic};
use super::sources::Role;
use super::tiles::{TileSet, first_tile};
use crate::disk::extension;
use crate::monitor::Monitor;
use crate::settings::file::is_scene_file;
use crate::settings::{Assignments, BaseKind, Choice, Displace, Key, Paths, Shape, Up, VectorSpace};
use crate::{Error, Result, Scene, Settings};

impl Scene {
    /// Opens files as the command line does: models, maps, folders of maps, environments and `.toml` scene files.
    /// Each gets its role in `settings`, with what it implies. On an error the settings are left as they were.
    ///
    /// ```
    /// use relievo::{Scene, Settings, settings::Shape};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # std::env::set_current_dir(&folder).unwrap();
    /// # image::GrayImage::from_fn(8, 8, |x, _| [x as u8].into()).save("alps.png").unwrap();
    /// let mut settings = Settings::default();
    /// let scene = Scene::open(["alps.png"], &mut settings)?;
    /// assert_eq!((settings.height, settings.shape), (Some("alps.png".into()), Shape::Plane));
    /// assert!(scene.warnings().is_empty());
    /// # Ok::<(), relievo::Error>(())
    /// ```
    pub fn open(files: impl IntoIterator<Item = impl AsRef<Path>>, settings: &mut Settings) -> Result<Self> {
        let files: Vec<_> = files.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (mut changed, flags) = (settings.clone(), Assignments::default());
        Self::with_warnings(|monitor| Self::empty().open_files(&files, &mut changed, &flags, monitor))
            .inspect(|_| *settings = changed)
    }

    /// Later wins: `settings`, scene files, what the other files imply, `flags`.
    pub(crate) fn open_files(
        &self,
        files: &[PathBuf],
        settings: &mut Settings,
        flags: &Assignments,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (scene_files, files): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|path| is_scene_file(path));
        let mut has_source = false;
        for path in scene_files {
            let scene_file = Assignments::read(&path)?;
            scene_file.apply(settings)?;
            has_source |= files.is_empty() && scene_file.gives(Key::displace);
        }
        // Before the files, since roles depend on the flags, and a mistyped one should not wait for large files.
        let (decided, asked) = (flags.apply(settings)?, settings.clone());
        settings.validate()?;
        let (opened, has_bare_map) = assign(&files, settings)?;
        *settings = settings.with_values_of(&asked, &decided);
        if decided.contains(&Key::height) {
            settings.height_tiles.clone_from(&asked.height_tiles);
        }
        let scene = self.read_files(settings, opened, monitor)?;
        if let Some(path) = settings.vector_map.as_ref().filter(|_| settings.vector_map != asked.vector_map) {
            let is_flat = settings.mesh.is_some()
                && settings.base.is_none()
                && scene.base_kind(settings) == BaseKind::Flat;
            let hint = if is_flat {
                "; if it was baked against a subdivision surface, add --base catmull-clark"
            } else {
                ""
            };
            let (path, space) = (path.display(), settings.vector_space.name());
            monitor.warn(format_args!("{path} is taken as a --vector-map in {space} space{hint}"));
        }
        let is_float = |path: &&PathBuf| matches!(extension(path).as_str(), "exr" | "hdr");
        let painted = settings.color_map.as_ref().filter(|_| settings.color_map != asked.color_map);
        if let Some(path) = painted.filter(is_float).filter(|path| Name::of(path).closing_label().is_none()) {
            monitor.warn(format_args!(
                "{} is taken as a --color-map; if it holds vectors, give it with --vector-map",
                path.display()
            ));
        }
        if !has_source && !decided.contains(&Key::displace) {
            let brings_maps = has_bare_map || settings.mesh.is_some() || settings.maps.is_some();
            if scene.has_height_file {
                settings.displace = Displace::Texture;
            } else if brings_maps && scene.materials.has_maps() {
                settings.displace = Displace::None;
                if decided.contains(&Key::amount) {
                    monitor.warn("--amount has no effect, since none of the maps gives heights; name one with --height");
                }
            }
        }
        scene.update(settings, monitor)
    }
}

/// Returns the pictures that had to be decoded, and whether any of them is a map.
pub(super) fn assign(files: &[PathBuf], settings: &mut Settings) -> Result<(Opened, bool)> {
    let mut claims = Claims::default();
    let mut paths = Vec::new();
    for path in files {
        if path.is_dir() {
            claims.give(Key::maps, &mut settings.maps, path)?;
            continue;
        }
        refuse_foreign(path)?;
        if is_model(path) {
            let was_for_printing = settings.names_model_for_printing();
            claims.give(Key::mesh, &mut settings.mesh, path)?;
            if was_for_printing || settings.names_model_for_printing() {
                settings.up = if settings.names_model_for_printing() { Up::Z } else { Up::Y };
            }
        } else if !paths.contains(&path) {
            paths.push(path);
        }
    }
    if settings.mesh.is_some() {
        // A shell's wildcard names every tile, and the first finds the rest.
        let mut sets = HashSet::new();
        paths.retain(|path| TileSet::of(path).is_none_or(|set| sets.insert(set.pattern())));
    }
    let pictures: Vec<_> = paths.par_iter().map(|path| Image::open(&first_tile(path))).collect();
    let pictures = pictures.into_iter().collect::<Result<Vec<_>>>()?;
    let (mut tiles, mut named): (Vec<_>, Vec<_>) =
        paths.into_iter().map(PathBuf::as_path).zip(pictures).partition(|(path, picture)| {
            picture.is_terrain() && matches!(evident_roles(path, picture), Some([Role::Height]))
        });
    let (has_terrain, neighbours) =
        (!tiles.is_empty(), tiles.iter().skip(1).map(|tile| tile.0.to_owned()).collect::<Vec<_>>());
    named.extend(if neighbours.is_empty() { tiles.pop() } else { Some((tiles[0].0, mosaic(tiles)?)) });
    let (paths, pictures): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    // Over a terrain, even a black line is an overlay.
    let is_overlay = |picture: &Image| has_terrain && !picture.is_terrain() && picture.has_varying_alpha();
    let roles: Vec<_> = paths
        .iter()
        .zip(&pictures)
        .map(|(path, picture)| evident_roles(path, picture).filter(|_| !is_overlay(picture)))
        .collect();
    let has_heights = settings.height.is_some()
        || roles.iter().any(|roles| matches!(roles, Some([Role::Height | Role::Vector])));
    let is_stamped = settings.names_model_for_printing() || !settings.repeat;
    let has_bare_map = roles.iter().any(|roles| *roles != Some(&[Role::Environment]));

    let mut opened = Opened::default();
    for ((path, picture), roles) in paths.into_iter().zip(pictures).zip(roles) {
        let gives_relief =
            || !has_heights && (settings.mesh.is_none() || (is_stamped && picture.has_logo_in_alpha()));
        for role in roles.unwrap_or_else(|| if gives_relief() { &[Role::Height] } else { &[Role::Color] }) {
            let (flag, setting) = match role {
                Role::Height => (Key::height, &mut settings.height),
                Role::Vector => (Key::vector_map, &mut settings.vector_map),
                Role::Color => (Key::color_map, &mut settings.color_map),
                Role::Normal => (Key::normal_map, &mut settings.normal_map),
                Role::Roughness => (Key::roughness_map, &mut settings.roughness_map),
                Role::Metalness => (Key::metalness_map, &mut settings.metalness_map),
                Role::Occlusion => (Key::occlusion_map, &mut settings.occlusion_map),
                Role::Opacity => (Key::opacity_map, &mut settings.opacity_map),
                Role::Environment => (Key::environment, &mut settings.environment),
            };
            claims.give(flag, setting, path)?;
            if *role == Role::Vector {
                settings.vector_space = if Name::of(path).says_object_space() {
                    VectorSpace::Object
                } else {
                    VectorSpace::Tangent
                };
            }
            if matches!(role, Role::Height | Role::Vector)
                && settings.mesh.is_none()
                && settings.maps.is_none()
            {
                settings.shape = if picture.is_of_a_globe() { Shape::Icosahedron } else { Shape::Plane };
            }
        }
        let own = if picture.is_terrain() { neighbours.clone() } else { Vec::new() };
        if settings.height.as_deref() == Some(path) {
            settings.height_tiles = (!own.is_empty()).then(|| Paths(own.clone()));
        }
        opened.insert(&first_tile(path), own, picture);
    }
    Ok((opened, has_bare_map))
}

/// `None` for a colourful picture, whose role depends on its company.
fn evident_roles(path: &Path, picture: &Image) -> Option<&'static [Role]> {
    let (is_grey, is_normals) = (picture.is_grey(), picture.looks_like_normals());
    match Name::of(path).closing_label() {
        _ if picture.looks_like_vectors() => Some(&[Role::Vector]),
        _ if picture.is_float() && is_two_to_one(picture) && !is_grey && !is_normals => {
            Some(&[Role::Environment])
        }
        // Normal maps are often called bump maps.
        Some(label) if !(is_normals && label.roles() == [Role::Height]) => Some(label.roles()),
        _ if is_normals => Some(&[Role::Normal]),
        _ if is_grey => Some(&[Role::Height]),
        _ => None,
    }
}

fn is_two_to_one(picture: &Image) -> bool {
    picture.size()[0] == 2 * picture.size()[1]
}

/// The file that each flag has been given.
#[derive(Default)]
struct Claims<'a>(HashMap<Key, &'a Path>);

impl<'a> Claims<'a> {
    fn give(&mut self, flag: Key, setting: &mut Option<PathBuf>, path: &'a Path) -> Result<()> {
        if let Some(rival) = self.0.insert(flag, path).filter(|rival| *rival != path) {
            let (rival, path) = (rival.display(), path.display());
            let reason = format!(
                "both {rival} and {path} would be --{flag}; leave one out, name its role with a flag, \
                 or use --compare {flag}=A,B"
            );
            return Err(Error::setting(flag, reason));
        }
        *setting = Some(path.to_owned());
        Ok(())
    }
}

/// Gives the way out for files that are often tried and are not read.
pub(super) fn refuse_foreign(path: &Path) -> Result<()> {
    let extension = extension(path);
    let reason = match extension.as_str() {
        "blend" | "dae" | "3ds" | "usd" | "usda" | "usdc" | "usdz" | "max" | "ma" | "mb" | "c4d" | "ztl"
        | "abc" | "amf" => {
            format!("a .{extension} file is not read; export it as GLB, OBJ or FBX")
        }
        "step" | "stp" | "iges" | "igs" | "f3d" | "sldprt" | "fcstd" | "scad" => {
            format!("a .{extension} file has no triangles; export it as STL or 3MF")
        }
        "zip" if is_zipped_tile(path) => return Ok(()),
        "zip" | "7z" | "rar" => "it is an archive; unpack it and give the folder".into(),
        "mtl" => "an MTL is read through its mesh; give the OBJ".into(),
        _ => return Ok(()),
    };
    Err(Error::read(path, reason))
}
