//! The flags of the settings and the layout of the help, both made from the settings' table.
//!
//! Every command accepts every setting, but its help lists only those that it uses.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::Settings;
use crate::settings::{CommandName, DECLARATIONS, Declaration, Key, Kind};

/// clap's own layout, except that the examples, which are given as `before_help`, follow the description.
pub(super) const EXAMPLES_FIRST: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// The only settings that `relievo -h` shows, each with a summary that fits on its line.
const MAIN_SETTINGS: [(Key, &str); 8] = [
    (Key::displace, "The source of the relief"),
    (Key::amount, "The depth of the relief"),
    (Key::level, "A fixed tessellation level, from 1 to 64"),
    (Key::wireframe, "Draws the triangles' edges"),
    (Key::view, "Shows a buffer, such as normal, position or ao"),
    (Key::ao, "Ambient occlusion"),
    (Key::compare, "Shows one setting at several values"),
    (Key::animate, "Changes a number during a video"),
];

/// A setting with more choices than this has no room to list them in `relievo -h`.
const MAX_LISTED_CHOICES: usize = 4;

/// The end of `relievo -h`: the main settings, and where to find the others.
pub(super) fn main_settings() -> String {
    let line = |(key, summary): (Key, &str)| {
        let names = choice_names(key.declaration());
        let is_listed = (1..=MAX_LISTED_CHOICES).contains(&names.len());
        let choices = if is_listed { format!(": {}", names.join(", ")) } else { String::new() };
        format!("  {:26}{summary}{choices}\n", format!("--{key} <{}>", value_name(key.declaration())))
    };
    let lines = MAIN_SETTINGS.map(line).concat();
    format!(
        "Main settings:\n{lines}\n`relievo --help` lists every setting, and `relievo COMMAND -h` a command's own."
    )
}

/// Gives a subcommand's flags the help that suits it, and hides those that it does not use.
pub(super) fn list_only_used_flags(subcommand: Command) -> Command {
    let command = CommandName::from_word(Some(subcommand.get_name()));
    subcommand.mut_args(|flag| {
        let declared = DECLARATIONS.iter().find(|declared| flag.get_id() == declared.field);
        match (declared, command) {
            (Some(declared), Some(command)) if declared.usage.commands.contains(command) => {
                setting_flag(declared, command)
            }
            (Some(_), _) => flag.hide(true),
            (None, None) if super::arguments::SCENE_FLAGS.iter().any(|id| flag.get_id() == id) => {
                flag.hide(true)
            }
            (None, _) => flag.hide_short_help(false),
        }
    })
}

/// A setting's flag, with its help for one command. It takes any text, which `Settings` checks later.
pub(super) fn setting_flag(declared: &Declaration, command: CommandName) -> Arg {
    let range = declared.range_text().map(|range| format!(" [{range}]"));
    let default = (declared.text)(&Settings::default()).map(|text| format!(" [default: {text}]"));
    let notes = range.unwrap_or_default() + &default.unwrap_or_default();
    let doc = declared.doc();

    let first_sentence = doc.split_inclusive(". ").next().unwrap_or_default().trim_end();
    let names = choice_names(declared);
    let name_list = if names.is_empty() { String::new() } else { format!(" [{}]", names.join(", ")) };

    let name_width = names.iter().map(|name| name.len()).max().unwrap_or(0);
    let meanings: String =
        declared.choices().iter().map(|(name, doc)| format!("\n  {name:name_width$}  {doc}")).collect();
    let needs: Vec<&str> = declared.usage.needs_in(command).map(|need| need.words()).collect();
    let needs = if needs.is_empty() { String::new() } else { format!("\nNeeds {}.", needs.join("; ")) };

    let may_be_negative = declared.key == Key::no_data
        || matches!(
            declared.kind,
            Kind::Integer | Kind::Number | Kind::Vector | Kind::Numbers(_) | Kind::Formula
        );
    let may_repeat =
        declared.is_repeatable() || declared.key.layer().is_some() || declared.key == Key::compare;
    Arg::new(declared.field)
        .long(declared.name())
        .global(true)
        .action(if may_repeat { ArgAction::Append } else { ArgAction::Set })
        .value_name(value_name(declared))
        .value_parser(value_parser!(OsString))
        .allow_hyphen_values(may_be_negative)
        .help_heading(declared.group)
        .help(format!("{first_sentence}{name_list}{notes}"))
        .long_help(format!("{doc}{notes}{meanings}{needs}"))
}

fn choice_names(declared: &Declaration) -> Vec<&'static str> {
    declared.choices().iter().map(|(name, _)| *name).collect()
}

fn value_name(declared: &Declaration) -> &'static str {
    match declared.kind {
        Kind::Switch => "on|off",
        Kind::Integer => "N",
        Kind::Number => "NUMBER",
        Kind::Vector => "X,Y,Z",
        Kind::Numbers(form) => form,
        Kind::Resolution => "WxH",
        Kind::Path if declared.is_folder() => "DIR",
        Kind::Path => "FILE",
        Kind::Text | Kind::Formula => "TEXT",
        Kind::Color => "#RRGGBB",
        Kind::Comparison => "SETTING=A,B",
        Kind::Animations => "SETTING=A..B",
        Kind::Choice(_) => "NAME",
    }
}
