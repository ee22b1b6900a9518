//! No setting is ever ignored in silence. With every command, a value other than the default either changes the output
//! or gets exactly one warning.
//!
//! Each setting is tried in the default scene, and in the contexts of its [`case`], where it should apply. The test
//! also holds the table to its word: every command that is said to use a setting must respond to it somewhere.

use std::collections::HashMap;

use super::cases::{LOSSY, SHOW_LIT, case, write_inputs};
use super::{Runner, about};
use crate::Error;
use crate::settings::{CommandName, DECLARATIONS, Declaration, Key};

/// These are meant to change only how fast the same output is made.
const ONLY_FOR_SPEED: [Key; 3] = [Key::cull, Key::passes, Key::gpu];

/// Flags that keep every run tiny. A case's own flags come later, and win.
const TINY: &str = "--resolution 32x24 --samples 1 --level 2 --rays 4 --seconds 2 --fps 1";

/// How one command responded to one setting.
#[derive(Clone, Copy, PartialEq)]
enum Response {
    ChangedOutput,
    WarnedOrRefused,
    Nothing,
}

struct Trial {
    runner: Runner,
    /// The output of each line without the setting on trial. Many settings share one.
    baselines: HashMap<String, Vec<u8>>,
    faults: Vec<String>,
}

impl Trial {
    /// Tries every setting with each of these commands, and fails with all the faults at once.
    fn run_all(commands: &[&str]) {
        let mut trial = Self { runner: Runner::new(), baselines: HashMap::new(), faults: Vec::new() };
        write_inputs(&trial.runner.files);
        for declared in DECLARATIONS {
            commands.iter().for_each(|command| trial.try_setting(command, declared));
        }
        assert!(trial.faults.is_empty(), "{}", trial.faults.join("\n"));
    }

    fn try_setting(&mut self, command: &str, declared: &Declaration) {
        let name = CommandName::from_word(command.split(' ').next()).unwrap();
        let is_used = declared.usage.commands.contains(name);
        let is_for_speed = ONLY_FOR_SPEED.contains(&declared.key);
        // An export only checks the shaders and the walls, which other tests cover.
        let is_only_checked =
            matches!(declared.key, Key::shaders | Key::min_wall) && name == CommandName::Export;
        if is_used && (is_for_speed || is_only_checked) {
            return;
        }
        let (value, contexts) = case(declared.key);
        let flag = format!("--{}", declared.name());
        let mut has_changed_output = false;
        for context in std::iter::once(&"").chain(contexts.iter().filter(|_| is_used)) {
            let context = context.replace(LOSSY, if name == CommandName::Record { "mp4" } else { "jpg" });
            let context =
                context.replace(SHOW_LIT, if name == CommandName::Measure { "--show lit" } else { "" });
            let line = format!("{command} {TINY} {context}");
            // Drawing is the slow part, and `render` has already checked that a warning of a picture is true.
            let trusts_warnings =
                matches!(name, CommandName::Record | CommandName::Measure | CommandName::Bench);
            match self.response(&line, &flag, value, trusts_warnings) {
                Ok(Response::Nothing) => {
                    self.faults.push(format!("`{line}` ignores {flag} {value} in silence"))
                }
                Ok(response) => has_changed_output |= response == Response::ChangedOutput,
                Err(fault) => self.faults.push(format!("`{line}` with {flag} {value}: {fault}")),
            }
        }
        if is_used && !has_changed_output {
            self.faults.push(format!("`{command}` is said to use {flag}, but no case changes its output"));
        }
    }

    fn response(
        &mut self,
        line: &str,
        flag: &str,
        value: &str,
        trusts_warnings: bool,
    ) -> Result<Response, String> {
        let with_setting = format!("{line} {flag} {value}");
        if trusts_warnings && about(flag, &self.runner.early_warnings(&with_setting)).len() == 1 {
            return Ok(Response::WarnedOrRefused);
        }
        let outcome = self.runner.run(&with_setting);
        let warnings = about(flag, &outcome.warnings);
        if warnings.len() > 1 {
            return Err(format!("several warnings: {warnings:?}"));
        }
        let output = match outcome.output {
            Ok(output) => output,
            Err(error @ Error::Setting { .. }) if error.to_string().starts_with(&flag[2..]) => {
                return Ok(Response::WarnedOrRefused);
            }
            Err(error) => return Err(error.to_string()),
        };
        if !self.baselines.contains_key(line) {
            let baseline = self.runner.run(line).output.map_err(|error| format!("without it: {error}"))?;
            self.baselines.insert(line.into(), baseline);
        }
        match (output != self.baselines[line], warnings.first()) {
            (true, Some(warning)) if warning.contains("no effect") => {
                Err(format!("it has an effect, yet: {warning}"))
            }
            (true, _) => Ok(Response::ChangedOutput),
            (false, Some(_)) => Ok(Response::WarnedOrRefused),
            (false, None) => Ok(Response::Nothing),
        }
    }
}

#[test]
fn the_commands_that_draw_ignore_no_setting() {
    // One test for them all, so that they share their compiled programs.
    Trial::run_all(&["render -o @out/a.png", "record -o @out/{frame}.png", "bench", "measure -o @out/a.png"]);
}

#[test]
fn export_and_inspect_ignore_no_setting() {
    Trial::run_all(&["export -o @out/a.glb", "inspect"]);
}

#[test]
fn bake_ignores_no_setting() {
    Trial::run_all(&["bake --map-size 32 --base-triangles 80 --bake-maps height,normal,color -o @out"]);
}

#[test]
fn the_commands_that_open_no_scene_warn_once_of_every_setting() {
    let mut runner = Runner::new();
    let flag_and_value = |declared: &Declaration| format!("--{} {}", declared.name(), case(declared.key).0);
    let every_flag = DECLARATIONS.iter().map(flag_and_value).collect::<Vec<_>>().join(" ");
    let lines = ["shaders @glsl", "completions bash", "man"];
    for line in lines {
        let warnings = runner.run(&format!("{line} {every_flag}")).warnings;
        for declared in DECLARATIONS {
            assert_eq!(
                about(&format!("--{}", declared.name()), &warnings).len(),
                1,
                "{line}: {}",
                declared.key
            );
        }
    }
    let tried_elsewhere = CommandName::ALL.into_iter().filter_map(CommandName::word).count();
    assert_eq!(lines.len() + tried_elsewhere, super::super::COMMANDS.len(), "a command is not tried");
}
