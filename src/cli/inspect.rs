//! `relievo inspect`: what each file holds and how it will be used, or with no file, the GL device.

use std::path::Path;

use clap::Command;
use serde_json::{Value, json};

use super::{Arguments, Report};
use crate::Result;
use crate::gpu::Gpu;
use crate::import::picture::Picture;

const EXAMPLES: &str = "\
Examples:
  relievo inspect
  relievo inspect terrain.tif sunset.hdr --json";

pub(super) fn command() -> Command {
    Command::new("inspect")
        .about("Says what each file holds and how it will be used; with no file, describes the GL device")
        .after_help(EXAMPLES)
}

pub(super) fn run(arguments: &Arguments) -> Result<Report> {
    let (_, settings) = arguments.load()?;
    let roles = [("height", &settings.height), ("environment", &settings.environment)];
    let files = roles.into_iter().filter_map(|(role, path)| Some(picture(path.as_ref()?, role)));
    let files = files.collect::<Result<Vec<Value>>>()?;
    if files.is_empty() {
        let device = device()?;
        return Ok(Report { text: listing(&device), json: device });
    }
    let listings: Vec<String> = files.iter().map(listing).collect();
    Ok(Report { text: listings.join("\n"), json: json!({ "files": files }) })
}

fn device() -> Result<Value> {
    let gpu = Gpu::headless()?;
    let device = gpu.device();
    Ok(json!({
        "renderer": device.renderer,
        "vendor": device.vendor,
        "version": device.version,
        "software": device.is_software,
        "compute_shaders": device.has_compute(),
        "max_texture_side": device.max_texture_side,
    }))
}

fn picture(path: &Path, role: &str) -> Result<Value> {
    let facts = Picture::open(path)?.facts();
    // Through its shortest text, so that 0.1 does not become 0.10000000149.
    let range = facts.range.map(|value| value.to_string().parse::<f64>().ok());
    Ok(json!({
        "path": path.to_string_lossy(),
        "role": role,
        "format": facts.format,
        "size": facts.size,
        "channels": facts.channels,
        "sample_type": format!("{:?}", facts.sample_type).to_lowercase(),
        "stored_bits": facts.stored_bits,
        "true_bits": facts.true_bits,
        "range": range,
        "no_data_cells": facts.no_data_cells,
        "tiles_horizontally": facts.tiles[0],
        "tiles_vertically": facts.tiles[1],
        "cell_size": facts.cell_size,
    }))
}

/// An object for people: a line for each key that has a value.
fn listing(object: &Value) -> String {
    let entries = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    entries.map(|(key, value)| format!("{:20}{}\n", key.replace('_', " "), plain(value))).collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(holds) => if *holds { "yes" } else { "no" }.into(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
