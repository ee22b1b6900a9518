//! Writes `docs/settings.md` from the settings' declarations, and checks that it is current.

use crate::Settings;
use crate::settings::{DECLARATIONS, Declaration, Kind};

const INTRODUCTION: &str = "\
# Settings

Each is a flag of every command, and a key in a [scene file](commands.md#scene-files). Where there is no default, the
program chooses; `auto` gives the choice back to it. This page is generated: `UPDATE_DOCS=1 cargo test reference_page`.
";

fn row(declared: &Declaration) -> String {
    let values = match (declared.kind, declared.range_text()) {
        (Kind::Choice(choices), _) => {
            choices.iter().map(|(name, doc)| format!("`{name}`: {doc}")).collect::<Vec<_>>().join("<br>")
        }
        (Kind::Switch, _) => "`on`, `off`".into(),
        (Kind::Path, _) => "A path".into(),
        (Kind::Text, _) => "Text".into(),
        (Kind::Comparison, _) => "`SETTING=A,B`".into(),
        (Kind::Vector, _) => "`X,Y,Z`".into(),
        (Kind::Numbers(form), _) => format!("`{form}`"),
        (Kind::Resolution, _) => "`WxH`".into(),
        (_, Some(range)) => range,
        (_, None) => "A whole number".into(),
    };
    let default = (declared.text)(&Settings::default()).map_or(String::new(), |text| format!("`{text}`"));
    format!("| `--{}` | {default} | {values} | {} |\n", declared.name(), declared.doc())
}

#[test]
fn the_page_is_current() {
    let section = |group: &[Declaration]| {
        let rows: String = group.iter().map(row).collect();
        format!("\n## {}\n\n| Flag | Default | Values | Meaning |\n|---|---|---|---|\n{rows}", group[0].group)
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
