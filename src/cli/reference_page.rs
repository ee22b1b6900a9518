//! Writes `docs/settings.md` from the settings' table, and checks that the page is current.

use crate::Settings;
use crate::settings::{CommandSet, DECLARATIONS, Declaration, EVERY_COMMAND, Kind, Need};

const INTRODUCTION: &str = "\
# Settings

Every setting is a flag, a key in a [scene file](commands.md#scene-files), and a value for
[`--compare`](comparisons.md). Most have a row in [the window's panel](window.md#the-panel) too.

```sh
relievo render --amount 0.3 --ao gtao -o picture.png
```

Where a table gives no default, Relievo chooses a value that suits the scene; the value `auto` asks for that choice.
The last column says which commands use the setting, and what else it needs in order to have an effect. If you give a
flag that has no effect, you get one warning that says what is missing.

This page is generated from `src/settings/table.rs`, by `UPDATE_DOCS=1 cargo test reference_page`.
";

fn values(declared: &Declaration) -> String {
    match (declared.kind, declared.range_text()) {
        (Kind::Choice(choices), _) => {
            choices.iter().map(|(name, doc)| format!("`{name}`: {doc}")).collect::<Vec<_>>().join("<br>")
        }
        (Kind::Switch, _) => "`on`, `off`".into(),
        (Kind::Path, _) => "A path".into(),
        (Kind::Text, _) => "Text".into(),
        (Kind::Formula, _) => "[A formula](layers.md#the-language), or a path".into(),
        (Kind::Color, _) => "`#rrggbb`".into(),
        (Kind::Comparison, _) => "`SETTING=A,B`".into(),
        (Kind::Vector, _) => "`X,Y,Z`".into(),
        (Kind::Numbers(form), _) => format!("`{form}`"),
        (Kind::Resolution, _) => "`WxH`".into(),
        (_, Some(range)) => range,
        (_, None) => "A whole number".into(),
    }
}

/// Names some of the commands in `among`, or the others if those are fewer.
fn some_of(commands: CommandSet, among: CommandSet) -> String {
    let others = among.except(commands);
    match others.iter().count() < commands.iter().count() {
        true => format!("except in {}", others.in_words("and")),
        false => format!("in {}", commands.in_words("and")),
    }
}

/// The commands that use a setting, and a line for each condition that it needs.
fn when_it_applies(declared: &Declaration) -> String {
    let users = declared.usage.commands;
    let others = EVERY_COMMAND.except(users);
    let commands = match others.iter().count() {
        0 => "Every command.".into(),
        1..=2 => format!("Not in {}.", others.in_words("or")),
        _ => format!("In {}.", users.in_words("and")),
    };
    let condition = |need: &Need| {
        let unchecked = users.except(need.commands());
        match unchecked.iter().next() {
            None => format!("<br>Needs {}.", need.words()),
            Some(_) => format!("<br>Needs {} ({}).", need.words(), some_of(users.except(unchecked), users)),
        }
    };
    commands + &declared.usage.needs.iter().map(condition).collect::<String>()
}

fn row(declared: &Declaration) -> String {
    let default = (declared.text)(&Settings::default()).map_or(String::new(), |text| format!("`{text}`"));
    let cells = [
        format!("`--{}`", declared.name()),
        default,
        values(declared),
        declared.doc(),
        when_it_applies(declared),
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

#[test]
fn the_page_is_current() {
    const HEADER: &str = "| Flag | Default | Values | Meaning | Applies |\n|---|---|---|---|---|\n";
    let section = |group: &[Declaration]| {
        format!("\n## {}\n\n{HEADER}{}", group[0].group, group.iter().map(row).collect::<String>())
    };
    let page = INTRODUCTION.to_owned()
        + &DECLARATIONS.chunk_by(|a, b| a.group == b.group).map(section).collect::<String>();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap().lines().eq(page.lines());
    assert!(is_current, "run `UPDATE_DOCS=1 cargo test reference_page`");
}
