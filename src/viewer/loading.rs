//! Reads files beside the window, one request after another.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::task::Task;
use super::watch::Input;
use crate::monitor::Monitor;
use crate::settings::file::{is_built_in, is_scene_file};
use crate::settings::{Assignments, Displace, Key};
use crate::{Error, Result, Scene, Settings, Warning};

/// These belong to the window, and stay when another scene opens.
const OF_THE_WINDOW: [Key; 4] = [Key::shaders, Key::passes, Key::ui, Key::resolution];

#[derive(Clone, PartialEq)]
pub(super) enum Order {
    /// Change the settings as the first became the second.
    Change(Box<[Settings; 2]>),
    Open(Vec<PathBuf>),
    Reload(Input),
}

/// All that has been read from files.
#[derive(Clone)]
pub(super) struct Contents {
    pub scene: Scene,
    /// One for each value of `--compare`.
    pub compared: Vec<Scene>,
    scene_files: Vec<PathBuf>,
    /// What those said when they were last read.
    in_scene_files: Settings,
}

pub(super) struct Loaded {
    pub contents: Contents,
    /// The settings when the work began, and what it made of them.
    pub before: Settings,
    pub after: Settings,
    /// Whether it replaces the last scene whole.
    pub is_new_scene: bool,
    pub message: Option<String>,
    pub warnings: Vec<Warning>,
}

fn read_scene_files(paths: &[PathBuf]) -> Result<Settings> {
    let mut settings = Settings::default();
    paths.iter().try_for_each(|path| Assignments::read(path)?.apply(&mut settings).map(drop))?;
    Ok(settings)
}

fn names(files: &[PathBuf]) -> String {
    let name = |path: &PathBuf| {
        let name = if is_built_in(path) { path.file_stem() } else { path.file_name() };
        name.unwrap_or(path.as_os_str()).to_string_lossy().replace("builtin:", "the scene ")
    };
    files.iter().map(name).collect::<Vec<_>>().join(", ")
}

impl Contents {
    /// `files` are those that the scene was opened from.
    pub fn new(scene: Scene, settings: &Settings, files: &[PathBuf], monitor: &Monitor) -> Result<Self> {
        let scene_files: Vec<_> = files.iter().filter(|path| is_scene_file(path)).cloned().collect();
        Self { scene, compared: Vec::new(), in_scene_files: read_scene_files(&scene_files)?, scene_files }
            .completed(settings, monitor)
    }

    /// Does ahead of the first frame what would hold it up.
    fn completed(mut self, settings: &Settings, monitor: &Monitor) -> Result<Self> {
        self.compared = self.scene.compared(settings, monitor)?;
        if settings.displace != Displace::Noise {
            self.scenes().for_each(|scene| _ = scene.height_map.error_pyramid());
        }
        Ok(self)
    }

    fn scenes(&self) -> impl Iterator<Item = &Scene> {
        std::iter::once(&self.scene).chain(&self.compared)
    }

    pub fn inputs(&self, settings: &Settings) -> Vec<(PathBuf, Input)> {
        let assets =
            self.scenes().flat_map(|scene| scene.files().into_iter().chain(scene.loaded_for.maps.clone()));
        let inputs = assets
            .map(|path| (path, Input::Asset))
            .chain(self.scene_files.iter().map(|path| (path.clone(), Input::SceneFile)))
            .chain(self.shader_folders(settings).map(|path| (path, Input::Shader)));
        inputs.filter(|(path, _)| !is_built_in(path)).collect()
    }

    pub fn shader_folders(&self, settings: &Settings) -> impl Iterator<Item = PathBuf> {
        let compared = self.compared.iter().filter_map(|scene| scene.loaded_for.shaders.clone());
        compared.chain(settings.shaders.clone())
    }

    /// What a saved scene may not replace. Saving over the scene file that was opened is how it is updated.
    pub fn assets(&self) -> Vec<PathBuf> {
        self.scene.inputs(&self.compared)
    }

    /// What a picture or a mesh may not replace.
    pub fn assets_and_scene_files(&self) -> Vec<PathBuf> {
        [self.assets(), self.scene_files.clone()].concat()
    }
}

impl Order {
    fn title(&self) -> String {
        match self {
            Self::Change(_) => "Loading".into(),
            Self::Open(files) => format!("Opening {}", names(files)),
            Self::Reload(_) => "Reloading".into(),
        }
    }

    fn carry_out(self, mut contents: Contents, before: Settings, monitor: &Monitor) -> Result<Loaded> {
        let (mut after, mut is_new_scene) = (before.clone(), false);
        let message = match self {
            Self::Change(change) => {
                after = before.with_changes(&change[0], &change[1]);
                contents.scene = contents.scene.update(&after, monitor)?;
                None
            }
            Self::Open(files) if files.iter().any(|path| is_scene_file(path)) => {
                (after, is_new_scene) = (Settings::default().with_values_of(&before, &OF_THE_WINDOW), true);
                let scene =
                    Scene::empty().open_files(&files, &mut after, &Assignments::default(), monitor)?;
                contents = Contents::new(scene, &Settings::default(), &files, monitor)?;
                Some(format!("Opened {}", names(&files)))
            }
            Self::Open(files) => {
                contents.scene = contents.scene.with_files(&files, &mut after, monitor)?;
                Some(format!("Opened {}", names(&files)))
            }
            Self::Reload(Input::SceneFile) => {
                // Only what was edited in the file is taken, so the camera stays where the user has put it.
                let edited = read_scene_files(&contents.scene_files)?;
                after = before.with_changes(&contents.in_scene_files, &edited);
                (contents.scene, contents.in_scene_files) = (contents.scene.update(&after, monitor)?, edited);
                Some(format!("Reloaded {}", names(&contents.scene_files)))
            }
            Self::Reload(_) => {
                contents.scene = contents.scene.reloaded(&after, monitor)?;
                Some("Reloaded".into())
            }
        };
        let contents = contents.completed(&after, monitor)?;
        Ok(Loaded { contents, before, after, is_new_scene, message, warnings: monitor.take_warnings() })
    }
}

#[derive(Default)]
pub(super) struct Loader {
    running: Option<(Order, Task<Loaded>)>,
    waiting: VecDeque<Order>,
    /// The file that a reload failed on, which the scene may not hold yet.
    pub obstacle: Option<(PathBuf, Input)>,
}

impl Loader {
    pub fn push(&mut self, order: Order) {
        match (self.waiting.back_mut(), order) {
            // A slider sends a change with every step.
            (Some(Order::Change(waiting)), Order::Change(next)) => {
                waiting[1] = waiting[1].with_changes(&next[0], &next[1]);
            }
            (Some(waiting), order) if *waiting == order => {}
            (_, Order::Open(files)) if files.iter().any(|path| is_built_in(path)) => {
                // It replaces whatever the others would bring.
                *self = Self { waiting: [Order::Open(files)].into(), ..Self::default() };
            }
            (_, order) => self.waiting.push_back(order),
        }
    }

    pub fn task(&self) -> Option<&Task<Loaded>> {
        self.running.as_ref().map(|(_, task)| task)
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// The settings as they will be when the changes that were asked for have loaded.
    pub fn intended(&self, settings: &Settings) -> Settings {
        let orders = self.running.iter().map(|(order, _)| order).chain(&self.waiting);
        orders.fold(settings.clone(), |settings, order| match order {
            Order::Change(change) => settings.with_changes(&change[0], &change[1]),
            _ => settings,
        })
    }

    /// A decoder cannot be stopped, so a cancelled load is left to run out.
    pub fn take_finished(&mut self) -> Option<Result<Loaded>> {
        if self.task()?.status.monitor.is_cancelled() {
            *self = Self::default();
        }
        let (order, task) = self.running.take_if(|(_, task)| task.is_finished())?;
        let outcome = task.outcome();
        match (order, &outcome) {
            (Order::Reload(input), Err(Error::Read { path, .. })) => {
                self.obstacle = Some((path.clone(), input))
            }
            (Order::Reload(input), Ok(_)) => _ = self.obstacle.take_if(|(_, stopped)| *stopped == input),
            (_, Ok(loaded)) if loaded.is_new_scene => self.obstacle = None,
            _ => {}
        }
        Some(outcome)
    }

    pub fn start_next(&mut self, contents: &Contents, settings: &Settings) {
        if self.running.is_none()
            && let Some(order) = self.waiting.pop_front()
        {
            let (work, contents, settings) = (order.clone(), contents.clone(), settings.clone());
            let task = Task::start(order.title(), move |monitor| work.carry_out(contents, settings, monitor));
            self.running = Some((order, task));
        }
    }
}
