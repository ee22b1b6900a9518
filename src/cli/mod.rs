//! The command line. Each command is one file with a `command` and a `run` function, and one row in [`COMMANDS`].
//! One that takes settings also has a `CommandName`, by which the table of settings refers to it.

mod arguments;
mod bake;
mod bench;
mod console;
mod devices;
mod export;
mod help;
mod inspect;
mod manual;
mod measure;
mod record;
#[cfg(test)]
mod reference_page;
mod render;
mod setting_flags;
mod shaders;
#[cfg(test)]
mod tests;
mod workbench;

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::monitor::Monitor;
use crate::{Error, Result, signals};
use arguments::{Arguments, Inputs};
use console::Report;
use workbench::Workbench;

type Describe = fn() -> Command;
type Run = fn(&Arguments, &mut Workbench) -> Result<Report>;

const COMMANDS: &[(Describe, Run)] = &[
    (render::command, render::run),
    (record::command, record::run),
    (export::command, export::run),
    (bake::command, bake::run),
    (measure::command, measure::run),
    (bench::command, bench::run),
    (inspect::command, inspect::run),
    (shaders::command, shaders::run),
    (manual::completions_command, manual::completions),
    (manual::page_command, manual::page),
];

const EXAMPLES: &str = "\
Examples:
  relievo                                          Open the demo; H lists keys
  relievo model.obj height.png                     View your model and map
  relievo --scene tour                             Watch how it all works
  relievo render earth.png -o picture.png          Draw a height map
  relievo record --compare ao=off,ssao -o ao.mp4   Record SSAO off, then on
  relievo export alps.tif --solid 0.05 -o a.stl    Make a terrain to print";

/// The exit status for a mistake on the command line.
const WRONG_USAGE: u8 = 2;

fn program() -> Command {
    // A subcommand's flags are adjusted only once it is chosen, which keeps the program's start quick.
    let subcommand =
        |describe: Describe| describe().help_template(help::EXAMPLES_FIRST).defer(help::list_only_used_flags);
    Command::new("relievo")
        .version(env!("CARGO_PKG_VERSION"))
        .about("An OpenGL 4 displacement lab. With no command, it opens the window.")
        .help_template(help::EXAMPLES_FIRST)
        .before_help(EXAMPLES)
        .after_help(help::main_settings())
        .after_long_help("`relievo COMMAND --help` lists the settings that a command uses.")
        .max_term_width(110)
        .args_override_self(true)
        .arg(arguments::files())
        .args(arguments::flags())
        .subcommands(COMMANDS.iter().map(|&(describe, _)| subcommand(describe)))
}

/// Runs the command that was chosen, or opens the window.
fn execute(matches: &ArgMatches, arguments: &Arguments, workbench: &mut Workbench) -> Result<Report> {
    let chosen =
        COMMANDS.iter().find(|(describe, _)| Some(describe().get_name()) == matches.subcommand_name());
    let Some((_, run)) = chosen else { return open_window(arguments) };
    arguments.warn_if_no_setting_is_used();
    let report = run(arguments, workbench)?;
    arguments.save_scene()?;
    Ok(report)
}

#[cfg(feature = "window")]
fn open_window(arguments: &Arguments) -> Result<Report> {
    let Inputs { scene, compared, settings } = arguments.load()?;
    let display = crate::viewer::Display::connect()?;
    // Saving at the end instead would undo whatever the user saves or edits while the window is open.
    arguments.save_scene()?;
    let contents = crate::viewer::Contents::new(scene, compared, &settings, &arguments.files)?;
    let keys =
        crate::viewer::run(display, contents, settings, console::dialog_failures(), &arguments.monitor)?;
    Ok(Report { text: String::new(), json: serde_json::json!({ "keys": keys }) })
}

#[cfg(not(feature = "window"))]
fn open_window(_: &Arguments) -> Result<Report> {
    Err(Error::Graphics(
        "this build lacks the `window` feature; use a command, such as `relievo render`".into(),
    ))
}

/// clap numbers the arguments anew after a command's name. `--layer` needs them all in one order, so the name is then moved
/// to the front.
fn parse(mut arguments: Vec<std::ffi::OsString>) -> ArgMatches {
    let matches = program().get_matches_from(&arguments);
    let name = matches.subcommand_name().filter(|_| matches.contains_id("layer"));
    match name.and_then(|name| arguments.iter().skip(1).position(|argument| argument == name)) {
        Some(place @ 1..) => {
            arguments[1..=place + 1].rotate_right(1);
            program().get_matches_from(arguments)
        }
        _ => matches,
    }
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    console::install_logger();
    // PowerShell reads an unquoted `{frame}` as a script block, and passes `-encodedCommand` in its place.
    if std::env::args_os().any(|argument| argument == "-encodedCommand") {
        log::error!(
            "PowerShell has cut an argument at its braces; put it in quotes, as in -o 'frames/{{frame}}.png'"
        );
        return WRONG_USAGE.into();
    }
    let matches = parse(std::env::args_os().collect());
    let monitor = Monitor::with_listener(console::show);
    signals::install(&monitor);
    let arguments = Arguments::new(&matches, monitor);
    // Joining the thread pool lets this thread take its share of each frame's work, instead of sleeping until the other
    // threads are done.
    let _pool = rayon::ThreadPoolBuilder::new().use_current_thread().build();
    let outcome = execute(&matches, &arguments, &mut Workbench::new());
    console::end_progress();
    match outcome.and_then(|report| report.print(arguments.wants_json())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Interrupted) => signals::exit_interrupted(),
        Err(error) => {
            log::error!("{error}");
            if matches!(error, Error::Setting { .. }) { WRONG_USAGE.into() } else { ExitCode::FAILURE }
        }
    }
}
