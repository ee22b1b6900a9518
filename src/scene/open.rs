//! The ways to get a scene: from settings, from files, from memory, or from an earlier scene.

use std::path::{Path, PathBuf};

use super::given::{self, GivenAssets};
use super::pictures::{OpenedPictures, open_map};
use super::{Scene, bare, load, plan};
use crate::monitor::Monitor;
use crate::settings::{Assignments, Displace};
use crate::{Error, Result, Settings};

impl Scene {
    /// Reads the files that the settings name.
    pub fn load(settings: &Settings) -> Result<Self> {
        Self::with_warnings(|monitor| load::afresh(settings, monitor))
    }

    /// The scene for changed settings. Only the files that this scene does not hold yet are read.
    pub fn updated(&self, settings: &Settings) -> Result<Self> {
        Self::with_warnings(|monitor| self.update(settings, monitor))
    }

    /// Opens files as the command line does: models, maps, folders of maps, environments and `.toml` scene files.
    /// Each file's role is written to `settings`, together with what it implies, such as the shape. On an error the
    /// settings are left as they were.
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
        let mut changed = settings.clone();
        let no_flags = Assignments::default();
        Self::with_warnings(|monitor| Self::empty().open_files(&files, &mut changed, &no_flags, monitor))
            .inspect(|_| *settings = changed)
    }

    /// This scene with a height map of `[width, height]` values, row by row from the top left. As in a float file,
    /// the values are used as they are, and cells that are not finite are filled from their neighbours.
    ///
    /// Like `--height`, this sets `displace` to the texture. The map is used whenever the settings name no `height`.
    ///
    /// ```
    /// use relievo::{Mesh, Scene, Settings, settings::Shape};
    ///
    /// let mut settings = Settings::default();
    /// settings.shape = Shape::Plane;
    /// settings.amount = Some(0.5);
    /// settings.midlevel = 0.0;
    /// let scene = Scene::load(&settings)?.with_heights([2, 2], vec![3.0; 4], &mut settings)?;
    /// assert!(Mesh::new(&scene, &settings)?.positions.iter().all(|position| position[1] == 1.5));
    /// # Ok::<(), relievo::Error>(())
    /// ```
    pub fn with_heights(&self, size: [usize; 2], heights: Vec<f32>, settings: &mut Settings) -> Result<Self> {
        let given = GivenAssets { heights: Some(given::heights(size, heights)?), ..self.given.clone() };
        let changed =
            Settings { height: None, formula: None, displace: Displace::Texture, ..settings.clone() };
        self.with_given(given, &changed).inspect(|_| *settings = changed)
    }

    /// This scene with a mesh as its base. The mesh has +Y up, and its triangles are counter-clockwise from outside.
    /// It is mended and gets its hard edges as a file without normals does. `uvs` has one entry for each position, with
    /// v = 0 at a map's top row. If `uvs` is empty, maps are projected.
    ///
    /// The mesh takes the place of `shape`, until the settings name a `mesh`.
    pub fn with_mesh(
        &self,
        positions: &[[f32; 3]],
        uvs: &[[f32; 2]],
        triangles: &[[u32; 3]],
        settings: &mut Settings,
    ) -> Result<Self> {
        let given = GivenAssets { mesh: Some(given::mesh(positions, uvs, triangles)?), ..self.given.clone() };
        let changed = Settings { mesh: None, ..settings.clone() };
        self.with_given(given, &changed).inspect(|_| *settings = changed)
    }

    /// The scene of the default settings, which name no file.
    pub(crate) fn empty() -> Self {
        load::afresh(&Settings::default(), &Monitor::default()).expect("the default scene reads no file")
    }

    /// Like [`Self::updated`], for a caller that has its own monitor.
    pub(crate) fn update(&self, settings: &Settings, monitor: &Monitor) -> Result<Self> {
        load::update(self, settings, monitor)
    }

    /// Whether a change of settings can take seconds, so that the window must make it on another thread.
    pub(crate) fn needs_loading(&self, before: &Settings, after: &Settings) -> bool {
        // Each compared value has a scene of its own.
        !before.comparisons().eq(after.comparisons())
            || plan::is_slow_change(before, after, &self.sources, &self.given)
    }

    /// The scene of each of [`Settings::situations`]. The list is empty without a comparison or a timeline.
    pub(crate) fn compared(&self, settings: &Settings, monitor: &Monitor) -> Result<Vec<Self>> {
        self.compared_among(&[], settings, monitor)
    }

    /// Like [`Self::compared`], but it reads no file that one of the scenes `at_hand` holds.
    pub(crate) fn compared_among(
        &self,
        at_hand: &[Self],
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let has_several = settings.compare.is_some() || settings.has_timeline();
        let mut scenes: Vec<Self> = Vec::new();
        for (at, situation) in if has_several { settings.timed_situations()? } else { Vec::new() } {
            let scene =
                self.nearest(scenes.iter().rev().chain(at_hand), &situation).update(&situation, monitor);
            scenes.push(scene.map_err(|error| match error {
                Error::Read { path, line, reason } if at > 0.0 => {
                    Error::Read { path, line, reason: format!("{reason} (the key at {at} needs it)") }
                }
                other => other,
            })?);
        }
        Ok(scenes)
    }

    /// The first of this scene and the others that can be updated to the settings at once. If none can, it is this one.
    pub(crate) fn nearest<'a>(
        &'a self,
        others: impl IntoIterator<Item = &'a Self>,
        settings: &Settings,
    ) -> &'a Self {
        let is_near =
            |scene: &&Self| !plan::is_slow_change(&scene.loaded_for, settings, &scene.sources, &scene.given);
        std::iter::once(self).chain(others).find(is_near).unwrap_or(self)
    }

    /// Opens the files of a command line. Scene files overrule `settings`, what the other files imply overrules the
    /// scene files, and `flags` overrule everything.
    pub(crate) fn open_files(
        &self,
        files: &[PathBuf],
        settings: &mut Settings,
        flags: &Assignments,
        monitor: &Monitor,
    ) -> Result<Self> {
        bare::open(self, files, settings, flags, monitor)
    }

    /// Adds files that were dropped on the window. Each replaces what had its role, and the rest of the scene stays.
    pub(crate) fn with_files(
        &self,
        files: &[PathBuf],
        settings: &mut Settings,
        monitor: &Monitor,
    ) -> Result<Self> {
        bare::add(self, files, settings, monitor)
    }

    /// The scene with every file read again. A first reading goes on without a model's damaged map, but this fails on
    /// one, so that a file which is only half saved does not replace the picture.
    pub(crate) fn reloaded(&self, settings: &Settings, monitor: &Monitor) -> Result<Self> {
        let scene = load::afresh(settings, monitor)?;
        for (role, map) in self.sources.roles() {
            if !scene.sources.uses(role, map) && map.file().is_some_and(Path::exists) {
                open_map(map, None)?;
            }
        }
        if self.has_height_file && !scene.has_height_file {
            monitor.warn("the height map is gone, so the texture is now the built-in checker");
        }
        Ok(scene)
    }

    fn with_given(&self, given: GivenAssets, settings: &Settings) -> Result<Self> {
        let earlier = Self { given, ..self.clone() };
        Self::with_warnings(|monitor| {
            load::update_with(&earlier, settings, OpenedPictures::default(), monitor)
        })
    }

    /// Callers of the public API have no monitor, so their warnings are collected in the scene.
    fn with_warnings(load: impl FnOnce(&Monitor) -> Result<Self>) -> Result<Self> {
        let monitor = Monitor::logging();
        load(&monitor).map(|scene| Self { warnings: monitor.take_warnings().into(), ..scene })
    }
}
