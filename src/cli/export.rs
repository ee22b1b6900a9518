//! `relievo export`: the displaced mesh.

use clap::Command;
use serde_json::json;

use super::{Arguments, Report, arguments};
use crate::Result;
use crate::output::atomic::AtomicFile;
use crate::output::{export, interrupt};

const EXAMPLES: &str = "\
Examples:
  relievo export model.obj height.png --level 8 -o displaced.stl";

pub(super) fn command() -> Command {
    Command::new("export")
        .about("Writes the displaced mesh")
        .after_help(EXAMPLES)
        .arg(arguments::output("The mesh: binary .stl"))
}

pub(super) fn run(arguments: &Arguments) -> Result<Report> {
    let path = arguments.output();
    export::check_name(path)?;
    AtomicFile::check(path)?;
    let (scene, settings) = arguments.load()?;
    interrupt::install();
    let triangles = export::export(&scene, &settings, path)?;
    Ok(Report {
        text: format!("{}: {triangles} triangles\n", path.display()),
        json: json!({ "output": path.to_string_lossy(), "renderer": "CPU", "triangles": triangles }),
    })
}
