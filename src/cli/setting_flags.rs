//! Turns a command line's flags into values for the settings. `--layer` parts the flags among the layers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches};

use crate::disk::extension;
use crate::formats::model::is_model;
use crate::formula::is_name;
use crate::settings::file::is_scene_file;
use crate::settings::{
    Assignments, CommandName, DECLARATIONS, Declaration, FIRST_LAYER_ONLY, Key, Lod, Settings, Value,
    is_formula_file, parameter,
};
use crate::{Error, Result};

/// `--layer` and `--param`, which have no row in the settings' table.
pub(super) fn for_layers() -> [Arg; 2] {
    let layer = Arg::new("layer").long("layer").num_args(0).default_missing_value("").help(
        "Starts a further layer of relief, to which the flags of relief, layers, placing and noise after it belong",
    );
    let param = Arg::new("param")
        .long("param")
        .value_name("NAME=VALUE")
        .help("Sets a formula's parameter; it may be repeated");
    [layer, param].map(|flag| flag.action(ArgAction::Append).help_heading("Layers"))
}

/// The files without a flag, each with the setting of a further layer that it gives, if it gives one. After `--layer`, a
/// formula, a folder or a picture is that layer's. An `.hdr` is always the environment.
pub(super) fn files(matches: &ArgMatches) -> Vec<(&PathBuf, Option<Key>)> {
    let Ok(Some(paths)) = matches.try_get_many::<PathBuf>("files") else { return Vec::new() };
    let layer_starts = layer_starts(matches);
    let setting = |path: &Path, place: usize| {
        let layer = layer_starts.partition_point(|&start| start < place);
        let key = match path {
            _ if layer == 0 || is_model(path) || is_scene_file(path) || extension(path) == "hdr" => {
                return None;
            }
            _ if is_formula_file(path) => Key::formula,
            _ if path.is_dir() => Key::maps,
            _ => Key::height,
        };
        Some(key.of_layer(layer))
    };
    paths
        .zip(matches.indices_of("files").into_iter().flatten())
        .map(|(path, place)| (path, setting(path, place)))
        .collect()
}

/// The place of each `--layer` among the arguments.
fn layer_starts(matches: &ArgMatches) -> Vec<usize> {
    matches.indices_of("layer").into_iter().flatten().collect()
}

/// `command` is `None` for one that uses no setting.
pub(super) fn assignments(matches: &ArgMatches, command: Option<CommandName>) -> Result<Assignments> {
    let mut assignments = Assignments::default();
    let layer_starts = layer_starts(matches);
    if !layer_starts.is_empty() {
        let count = (1 + layer_starts.len()).to_string();
        Settings::default().assign(Key::LayerCount, &count)?;
        assignments.0.insert(Key::LayerCount, count);
    }
    for declared in DECLARATIONS {
        let Some(places) = matches.indices_of(declared.field) else { continue };
        let mut layers = places.map(|place| layer_starts.partition_point(|&start| start < place));
        let texts = texts(matches, declared)?;
        if declared.key.layer().is_some() {
            assignments
                .0
                .extend(layers.zip(texts).map(|(layer, text)| (declared.key.of_layer(layer), text.into())));
        } else if FIRST_LAYER_ONLY.contains(&declared.key) && layers.any(|layer| layer > 0) {
            return Err(Error::setting(
                declared.key,
                "only the first layer can have it; give it before --layer",
            ));
        } else {
            add_joined(&mut assignments, declared.key, texts)?;
        }
    }
    for (path, key) in files(matches).into_iter().filter_map(|(path, key)| Some((path, key?))) {
        let text = path
            .to_str()
            .ok_or_else(|| Error::read(path, "the name of a further layer's file must be UTF-8"))?;
        if let Some(rival) = assignments.0.insert(key, text.into()) {
            return Err(Error::setting(
                key,
                format!("both {rival} and {text} would be it; give other files before --layer"),
            ));
        }
    }
    for text in matches.get_many::<String>("param").into_iter().flatten() {
        let parts = text.split_once('=').filter(|(name, _)| is_name(name.trim()));
        let expected =
            || Error::setting("param", format!("expected NAME=VALUE such as rings=20, not '{text}'"));
        let (name, value) = parts.ok_or_else(expected)?;
        assignments.0.insert(parameter(name.trim()).key, value.into());
    }
    // `screen` is also the default, so only the typed flag can ask an export to follow the camera.
    let is_screen = |text: &String| Lod::parse(text) == Ok(Lod::Screen);
    if command == Some(CommandName::Export) && assignments.0.get(&Key::lod).is_some_and(is_screen) {
        assignments.0.entry(Key::as_seen).or_insert("on".into());
    }
    Ok(assignments)
}

fn texts<'a>(matches: &'a ArgMatches, declared: &Declaration) -> Result<Vec<&'a str>> {
    let text = |value: &'a OsString| {
        let reason = || format!("'{}' is not UTF-8; give such a file without a flag", value.display());
        value.to_str().ok_or_else(|| Error::setting(declared.key, reason()))
    };
    matches.get_many::<OsString>(declared.field).into_iter().flatten().map(text).collect()
}

/// Adds the values of a flag that may have been repeated.
fn add_joined(assignments: &mut Assignments, key: Key, mut texts: Vec<&str>) -> Result<()> {
    // Among them, `none` takes back those before it.
    if let Some(last) = texts.iter().rposition(|text| matches!(*text, "none" | "auto")) {
        texts.drain(..(last + 1).min(texts.len() - 1));
    }
    if key == Key::compare {
        if texts.len() > 2 {
            return Err(Error::setting(key, "give it at most twice, for a grid's columns and its rows"));
        }
        // Given by itself, it also replaces the grid of a scene file.
        assignments.0.insert(Key::compare_rows, texts.drain(1..).next().unwrap_or("none").into());
    }
    assignments.0.insert(key, texts.join(";"));
    Ok(())
}
