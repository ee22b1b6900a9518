//! `relievo shaders`: the built-in shaders as files, to edit and give to `--shaders`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Arg, Command, value_parser};
use serde_json::json;

use super::{Arguments, Report, Workbench};
use crate::disk::{AtomicFile, Guard, folder_of};
use crate::output::numbers::counted;
use crate::render::{DECLARATIONS_FILE, built_in_shaders, shader_declarations};
use crate::{Error, Result};

pub(super) fn command() -> Command {
    let folder = Arg::new("folder").value_name("DIR").required(true).value_parser(value_parser!(PathBuf));
    Command::new("shaders")
        .about("Writes the shaders to a folder, for editing")
        .before_help("Example:\n  relievo shaders glsl && relievo --shaders glsl")
        .arg(folder.help(
            "The folder, which is made if it is missing. A file in it that you have edited is never replaced",
        ))
}

pub(super) fn run(arguments: &Arguments, _: &mut Workbench) -> Result<Report> {
    let folder = arguments.matches.get_one::<PathBuf>("folder").expect("it is required");
    let declarations = shader_declarations();
    let mut files: Vec<_> = built_in_shaders().map(|(name, text)| (folder.join(name), text)).collect();
    files.push((folder.join(DECLARATIONS_FILE), declarations.as_bytes()));
    let (present, missing): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| path.symlink_metadata().is_ok());
    let is_same =
        |path: &PathBuf, text| path.is_file() && std::fs::read(path).is_ok_and(|bytes| bytes == text);
    if let Some((path, _)) = present.into_iter().find(|(path, text)| !is_same(path, *text)) {
        return Err(Error::write(
            path,
            "it differs from the built-in shader; remove it, or choose another folder",
        ));
    }
    let guard = Guard::new([], &arguments.monitor);
    for (path, text) in missing {
        std::fs::create_dir_all(folder_of(path)).map_err(|error| Error::write(path, error))?;
        AtomicFile::write(path, &guard, |file| Ok(file.write_all(text)?))?;
    }
    Ok(Report {
        text: format!("{}: {}\n", folder.display(), counted(files.len() as u64, "shader file")),
        json: json!({ "output": folder.to_string_lossy(), "files": files.len() }),
    })
}
