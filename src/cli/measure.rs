//! `relievo measure`: the picture's errors against a ray-traced reference, beside its cost.

use std::path::PathBuf;
use std::time::Instant;

use clap::{Arg, Command};
use serde_json::{Value, json};

use super::console::{row_names, table};
use super::{Arguments, Report, arguments};
use crate::disk::AtomicFile;
use crate::output::benchmark::benchmark;
use crate::output::compose::prepare_variants;
use crate::output::heat_map::save_heat_map;
use crate::output::measure::{ErrorMap, Errors, mean, measure, quantile, rmse};
use crate::output::still::StillFormat;
use crate::reference::Reference;
use crate::resolve::{self, TraceDescription};
use crate::settings::Ao;
use crate::{Error, Renderer, Result, Settings};

const EXAMPLES: &str = "\
Examples:
  relievo measure --compare ao=off,ssao,gtao -o errors.png
  relievo measure Rock031 --compare technique=normal,occlusion,tessellation --show position -o errors.png";

/// What a heat map can show: the name, the errors, the title and the scale's end.
type Shown = (&'static str, fn(&Errors) -> &ErrorMap, &'static str, f64);

const SHOWN: [Shown; 4] = [
    ("ao", |errors| &errors.ao, "error of ambient occlusion", 0.3),
    ("position", |errors| &errors.position, "pixels from the true surface", 4.0),
    ("normal", |errors| &errors.normal, "error of the normal, in degrees", 30.0),
    ("shadow", |errors| &errors.shadow, "error of the share of the light", 1.0),
];

/// The table's headings, JSON keys and decimals.
const COLUMNS: [(&str, &str, usize); 8] = [
    ("AO RMSE", "ao_rmse", 4),
    ("position px", "position_error_px", 2),
    ("mean px", "mean_position_error_px", 2),
    ("normal deg", "normal_error_degrees", 2),
    ("shadow %", "wrong_shadow_percent", 2),
    ("leaked", "leaked_pixels", 0),
    ("triangles", "triangles", 0),
    ("frame ms", "frame_ms", 2),
];

pub(super) fn command() -> Command {
    let show = Arg::new("show")
        .long("show")
        .value_parser(SHOWN.map(|shown| shown.0))
        .default_value("ao")
        .help("The error in the heat map");
    Command::new("measure")
        .arg(arguments::files())
        .about("Measures the picture's errors against a ray-traced reference")
        .after_help(EXAMPLES)
        .args([arguments::output("A heat map: .png or .jpg").required(false), show])
}

pub(super) fn run(arguments: &Arguments) -> Result<Report> {
    let heat_map = arguments.matches.get_one::<PathBuf>("output");
    if let Some(path) = heat_map {
        if StillFormat::of(path)?.is_linear() {
            return Err(Error::setting("output", "a heat map is a .png or a .jpg"));
        }
        AtomicFile::check(path)?;
    }
    let (scene, mut settings) = arguments.load()?;
    // The reference has no walls.
    settings.solid = None;
    let mut scenes = scene.compared(&settings, &arguments.monitor)?;
    let guard = arguments.guard(&scene, &scenes);
    heat_map.map_or(Ok(()), |path| guard.check(path))?;
    let mut renderer = Renderer::headless(settings.gpu.as_deref(), &arguments.monitor)?;
    let variants = prepare_variants(&scene, &mut scenes, &settings, settings.time, settings.resolution)?;
    let (mut all_errors, mut rows) = (Vec::new(), Vec::new());
    let mut traced: Option<(TraceDescription, Reference, f64)> = None;
    for (scene, variant) in scenes.iter().zip(&variants) {
        // Whatever cannot be drawn fails here, before the rays are cast.
        let frames = if renderer.gpu().device().is_software { 3 } else { 30 };
        let drawn = Settings {
            ao: if variant.ao == Ao::Reference { Ao::Off } else { variant.ao },
            ..variant.clone()
        };
        let timings = benchmark(&mut renderer, scene, &drawn, frames, false)?;
        let surface = resolve::surface(scene, variant, variant.time);
        let viewpoint = resolve::viewpoint(&surface, variant, variant.time, variant.resolution);
        let description = resolve::trace(&surface, viewpoint, scene, variant);
        if traced.as_ref().is_none_or(|(earlier, ..)| *earlier != description) {
            let start = Instant::now();
            let mut reference = Reference::new(&description, &arguments.monitor)?;
            reference.add_rays(description.rays, &arguments.monitor)?;
            traced = Some((description, reference, start.elapsed().as_secs_f64() * 1e3));
        }
        let (_, reference, tracing_ms) = traced.as_ref().expect("it has just been traced");
        let errors = measure(&mut renderer, scene, variant, reference)?;
        if errors.ao.iter().all(Option::is_none) {
            return Err(Error::Limit(
                "the camera sees none of the surface, so there is nothing to measure".into(),
            ));
        }
        rows.push(json!({
            "ao_rmse": rmse(&errors.ao),
            "ao_bias": mean(&errors.ao, |error| error),
            "reference_mean": errors.reference_mean,
            "position_error_px": quantile(&errors.position, 0.99),
            "mean_position_error_px": mean(&errors.position, |error| error),
            "normal_error_degrees": mean(&errors.normal, |error| error),
            "wrong_shadow_percent": 100.0 * mean(&errors.shadow, |error| f64::from(error.abs() > 0.5)),
            "shadow_rmse": rmse(&errors.shadow),
            "shadow_bias": mean(&errors.shadow, |error| error),
            "leaked_pixels": errors.leaked_pixels,
            "covered_pixels": errors.position.iter().flatten().count(),
            "triangles": timings.triangles,
            "frame_ms": timings.frame_ms + if variant.ao == Ao::Reference { *tracing_ms } else { 0.0 },
        }));
        all_errors.push(errors);
    }
    arguments.monitor.check()?;
    if let Some(path) = heat_map {
        let chosen = arguments.matches.get_one::<String>("show");
        let (_, map_of, title, most) =
            SHOWN.into_iter().find(|shown| chosen.is_some_and(|name| name == shown.0)).unwrap_or(SHOWN[0]);
        let maps: Vec<_> =
            all_errors.iter().map(map_of).zip(variants.iter().map(|variant| variant.resolution)).collect();
        save_heat_map(renderer.gpu(), path, &guard, &settings, &maps, title, most)?;
    }

    let column = |(heading, key, decimals): (&str, &str, usize)| -> Vec<String> {
        let cell = |row: &Value| format!("{:.decimals$}", row[key].as_f64().unwrap_or(f64::NAN));
        std::iter::once(heading.to_owned()).chain(rows.iter().map(cell)).collect()
    };
    let columns: Vec<_> = std::iter::once(row_names(&settings)).chain(COLUMNS.map(column)).collect();
    let device = &renderer.gpu().device().renderer;
    let text = format!(
        "{device}, with --rays {}. 99% of pixels lie within the position error.\n{}",
        settings.rays,
        table(&columns)
    );
    let mut json = rows[0].clone();
    (json["renderer"], json["resolution"]) = (json!(device), json!(variants[0].resolution));
    Ok(Report { text, json }.with_compared(&settings, rows))
}
