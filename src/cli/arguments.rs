//! The arguments that all commands share, and how they become settings and a scene.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::bake::{names_base, sculpt_path};
use super::help::setting_flag;
use crate::disk::Guard;
use crate::monitor::Monitor;
use crate::output::timeline::still_moment;
use crate::output::{check_scene, save_scene};
use crate::resolve::{Applicability, Obstacle};
use crate::settings::file::is_scene_file;
use crate::settings::{Assignments, CommandName, DECLARATIONS, Key, SCENES};
use crate::{Error, Result, Scene, Settings};

/// The flags that are not settings, but mean something only to a command that opens a scene.
pub(super) const SCENE_FLAGS: [&str; 5] = ["scene", "save-scene", "trust", "layer", "param"];

/// The scene that every command line starts from. It is made once, since tests run thousands of lines in one process.
static EMPTY_SCENE: LazyLock<Scene> = LazyLock::new(Scene::empty);

pub(super) fn files() -> Arg {
    Arg::new("files")
        .value_name("FILE")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
        .help("A model, maps, a folder of maps, an environment or a .toml scene")
        .long_help(
            "A model, maps, a folder of maps, an environment or a .toml scene. Each file's role is guessed from its \
             name and content. To choose the role yourself, give the file with a flag such as --height",
        )
}

pub(super) fn output(help: &'static str) -> Arg {
    Arg::new("output")
        .short('o')
        .long("output")
        .value_name("OUT")
        .required(true)
        .allow_hyphen_values(true)
        .value_parser(value_parser!(PathBuf))
        .help(help)
}

/// The flags that every command accepts. `relievo -h` shows only `--scene` of them, to stay short.
pub(super) fn flags() -> impl Iterator<Item = Arg> {
    let scenes = SCENES.iter().map(|scene| PossibleValue::new(scene.name).help(scene.summary()));
    let scene = Arg::new("scene")
        .long("scene")
        .value_name("NAME")
        .value_parser(PossibleValuesParser::new(scenes))
        .help("Starts from a built-in scene");
    let json =
        Arg::new("json").long("json").action(ArgAction::SetTrue).help("Prints the result as one JSON object");
    let save_scene = Arg::new("save-scene")
        .long("save-scene")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("Also saves the files and settings as a .toml scene, if the command succeeds");
    let trust = Arg::new("trust")
        .long("trust")
        .value_name("DIR")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
        .help("Lets a model or a scene file use the files under this folder too; it may be repeated");
    let settings = DECLARATIONS.iter().map(|declared| setting_flag(declared, CommandName::Window));
    let others = [json, save_scene, trust]
        .into_iter()
        .chain(settings)
        .chain(super::setting_flags::for_layers())
        .map(|flag| flag.hide_short_help(true));
    std::iter::once(scene).chain(others).map(|flag| flag.global(true))
}

/// What a command line's files and flags come to.
pub(super) struct Inputs {
    pub scene: Scene,
    /// The scenes that [`Scene::compared`] gives.
    pub compared: Vec<Scene>,
    pub settings: Settings,
}

/// A parsed command line.
pub(super) struct Arguments<'a> {
    /// The chosen command's own arguments, and every flag.
    pub matches: &'a ArgMatches,
    /// `None` for a command that uses no setting.
    command: Option<CommandName>,
    pub files: Vec<PathBuf>,
    /// Whether there is a sculpt beside the scene. One that `bake` is given without a base is among the files instead.
    pub has_separate_sculpt: bool,
    /// Carries progress and warnings to the terminal. A signal cancels it.
    pub monitor: Monitor,
    /// What `--save-scene` is to write once the command has succeeded.
    scene_to_save: OnceCell<(PathBuf, Settings, Guard)>,
}

impl<'a> Arguments<'a> {
    pub fn new(program: &'a ArgMatches, monitor: Monitor) -> Self {
        let subcommand = program.subcommand().map(|(_, matches)| matches);
        // Files may come before the command's name as well as after it.
        let levels = std::iter::once(program).chain(subcommand);
        let files = levels
            .flat_map(super::setting_flags::files)
            .filter(|(_, key)| key.is_none())
            .map(|(path, _)| path.clone());
        let matches = subcommand.unwrap_or(program);
        let scene = SCENES
            .iter()
            .find(|scene| matches.get_one("scene").is_some_and(|name: &String| name == scene.name));
        let command = CommandName::from_word(program.subcommand_name());
        let mut files: Vec<_> = scene.map(|scene| scene.path()).into_iter().chain(files).collect();
        let sculpt = sculpt_path(matches);
        if sculpt.is_some() || command == Some(CommandName::Bake) {
            monitor.drop_notices();
        }
        let has_separate_sculpt =
            sculpt.is_some() && (command != Some(CommandName::Bake) || names_base(matches, &files));
        files.extend(sculpt.filter(|_| !has_separate_sculpt).cloned());
        Self { matches, command, files, has_separate_sculpt, monitor, scene_to_save: OnceCell::new() }
    }

    pub fn wants_json(&self) -> bool {
        self.matches.get_flag("json")
    }

    /// The path after `-o`, for a command that requires one.
    pub fn output(&self) -> &Path {
        self.optional_output().expect("it is required")
    }

    pub fn optional_output(&self) -> Option<&Path> {
        self.matches.try_get_one::<PathBuf>("output").ok()?.map(PathBuf::as_path)
    }

    /// Reads the files, and warns of the flags that have no effect. Files win over defaults, and flags over files.
    pub fn load(&self) -> Result<Inputs> {
        let command = self.command.expect("only commands that use settings load a scene");
        let mut settings = Settings { trust: self.trusted_folders()?, ..Settings::default() };
        let scene =
            EMPTY_SCENE.open_files(&self.files, &mut settings, &self.assignments()?, &self.monitor)?;
        let scene_file = self.matches.get_one::<PathBuf>("save-scene");
        let can_compare = Key::compare.declaration().usage.commands.contains(command);
        let compared = match can_compare || scene_file.is_some() || settings.has_timeline() {
            true => scene.compared(&settings, &self.monitor)?,
            false => Vec::new(),
        };
        let inputs = Inputs { scene, compared, settings };
        self.warn_of_settings(command, &inputs);
        if let Some(path) = scene_file {
            // Saving over the scene file that was opened is how it is updated, so that file is not protected.
            let mut protected = inputs.scene.inputs(&inputs.compared);
            protected.extend(self.files.iter().filter(|path| !is_scene_file(path)).cloned());
            let guard = Guard::new(protected, &self.monitor);
            check_scene(path, &inputs.settings, &guard)?;
            self.scene_to_save.get_or_init(|| (path.clone(), inputs.settings.clone(), guard));
        }
        self.monitor.check()?;
        Ok(inputs)
    }

    /// Like [`Self::load`], for a command that uses one moment of a timeline. Its settings have no timeline left, and
    /// `compared` holds just the scenes of the compared values.
    pub fn load_moment(&self) -> Result<Inputs> {
        let inputs = self.load()?;
        if !inputs.settings.has_timeline() {
            return Ok(inputs);
        }
        let Inputs { scene, compared, mut settings } = inputs;
        if self.command == Some(CommandName::Bench) {
            settings = settings.with_defaults(&[Key::time, Key::animate]);
            if !settings.keys.is_empty() {
                self.monitor
                    .warn("the scene's keys go unused, since a benchmark times only its first moment");
            }
        }
        let (scene, settings) = still_moment(&scene, &compared, &settings, &self.monitor)?;
        Ok(Inputs { compared: scene.compared_among(&compared, &settings, &self.monitor)?, scene, settings })
    }

    fn warn_of_settings(&self, command: CommandName, Inputs { scene, compared, settings }: &Inputs) {
        // With `--save-scene`, every flag has an effect on the saved file at least.
        let mut given =
            if self.matches.contains_id("save-scene") { Vec::new() } else { self.given(settings) };
        let applicability = Applicability::over_timeline(command, scene, compared, settings);
        let is_used = |flag: Key| flag.declaration().usage.commands.contains(command);
        let compared = settings.comparisons().map(|comparison| (Key::compare, comparison.setting));
        let animated = settings.animations().iter().map(|animation| (Key::animate, animation.setting));
        let by_flag = given.clone();
        for (flag, key) in compared.chain(animated).filter(|(flag, _)| is_used(*flag)) {
            // In the window, the setting's own value shows when the comparison is switched off.
            if by_flag.contains(&key) && (command != CommandName::Window || flag == Key::animate) {
                self.monitor
                    .warn(format_args!("{} has no effect, since --{flag} gives its values", key.as_flag()));
                given.retain(|other| *other != key);
            } else if by_flag.contains(&flag) {
                given.push(key);
            }
        }
        let measures_light = command == CommandName::Measure && super::measure::shows_light(self.matches);
        applicability
            .with_output(self.optional_output())
            .measuring_light(measures_light)
            .with_sculpt(self.has_separate_sculpt)
            .warn(&given, &self.monitor);
    }

    /// The settings that the user asked for on this command line, by a flag or by a file without one. A scene file's
    /// settings are not among them, since it lists every setting, whether that applies or not.
    fn given(&self, settings: &Settings) -> Vec<Key> {
        let defaults = Settings::default();
        // They have been read without an error already. Their layers went on top of those of a scene file.
        let flags = self.assignments().unwrap_or_default();
        let below = settings.layer_count() - 1 - self.matches.indices_of("layer").map_or(0, Iterator::count);
        let flags = flags.stacked_on(below).unwrap_or_default();
        let is_flag = |key: Key| {
            flags.gives(key)
                && (!matches!(key, Key::as_seen | Key::compare_rows)
                    || self.matches.contains_id(key.declaration().field))
        };
        let given = settings.declarations().filter(|declared| {
            // `auto`, and `off` or `none` where that is the default, ask for nothing.
            let Some(text) = (declared.text)(settings) else { return false };
            let stays_off = matches!(&*text, "off" | "none") && (declared.is_equal)(settings, &defaults);
            let is_bare_file = declared.is_path(&text) && self.files.contains(&text.into());
            is_bare_file || (is_flag(declared.key) && !stays_off)
        });
        given.map(|declared| declared.key).collect()
    }

    /// Warns of every flag that a command such as `man` was given, since it opens no scene.
    pub fn warn_if_no_setting_is_used(&self) {
        if self.command.is_some() {
            return;
        }
        for flag in SCENE_FLAGS.into_iter().filter(|flag| self.matches.contains_id(flag)) {
            self.monitor.warn(format_args!("--{flag} has no effect; it needs a command that opens a scene"));
        }
        for declared in DECLARATIONS.iter().filter(|declared| self.matches.contains_id(declared.field)) {
            self.monitor.warn(Obstacle::OtherCommand(declared.usage.commands).warning(declared.key));
        }
    }

    /// Does what `--save-scene` asks, with the settings that [`load`](Self::load) gave.
    pub fn save_scene(&self) -> Result<()> {
        self.scene_to_save.get().map_or(Ok(()), |(path, settings, guard)| save_scene(path, settings, guard))
    }

    fn trusted_folders(&self) -> Result<Vec<PathBuf>> {
        let checked = |folder: &PathBuf| match folder.is_dir() {
            true => Ok(folder.clone()),
            false => Err(Error::setting("trust", format!("'{}' is not a folder", folder.display()))),
        };
        self.matches.get_many("trust").into_iter().flatten().map(checked).collect()
    }

    /// A guard that keeps the output from replacing an input. It protects every `FILE`, even one that a flag has
    /// overruled.
    pub fn guard(&self, scene: &Scene, compared: &[Scene]) -> Guard {
        Guard::new(scene.inputs(compared).into_iter().chain(self.files.clone()), &self.monitor)
    }

    fn assignments(&self) -> Result<Assignments> {
        super::setting_flags::assignments(self.matches, self.command)
    }
}
