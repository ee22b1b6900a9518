//! `relievo measure`: the picture's errors against the ray-traced references, beside its cost.

mod files;
mod kinds;
mod sculpt;

use std::time::Instant;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};

use super::bake::{sculpt_flag, sculpt_path};
use super::console::{row_names, table};
use super::workbench::Stopwatch;
use super::{Arguments, Inputs, Report, Workbench, arguments};
use crate::output::framing::{FrameShape, frame_variants};
use crate::output::measure::{Errors, mean, measure, measure_light, quantile, rmse, traced_picture};
use crate::reference::Reference;
use crate::resolve::{self, Shot, TraceDescription};
use crate::settings::{Ao, Technique};
use crate::{Error, Renderer, Result, Scene, Settings};
use files::{Findings, OutputKind};
use kinds::{COLUMNS, ERROR_KINDS, ErrorKind};

const EXAMPLES: &str = "\
Examples:
  relievo measure --compare ao=off,ssao,gtao -o errors.png
  relievo measure Rock031 --compare technique=normal,occlusion,tessellation --show position -o errors.html
  relievo measure --material pbr --compare bounce=off,on --show lit -o figures.csv
  relievo measure cage.obj height.png --sculpt sculpt.obj -o bake.png";

/// How many frames are timed for `frame_ms`, on a GPU and on a software driver.
const TIMED_FRAMES: u32 = 30;
const TIMED_SOFTWARE_FRAMES: u32 = 3;

pub(super) fn command() -> Command {
    let show = Arg::new("show")
        .long("show")
        .value_parser(ERROR_KINDS.map(|kind| kind.name))
        .default_value("ao")
        .help("The error that the heat map and the plot show. `lit` also path-traces the picture, which takes long");
    let scale = Arg::new("error-scale")
        .long("error-scale")
        .value_name("NUMBER")
        .allow_negative_numbers(true)
        .value_parser(|text: &str| {
            text.parse()
                .ok()
                .filter(|top| (1e-9..=1e9_f64).contains(top))
                .ok_or("expected a number from 1e-9 to 1e9")
        })
        .help("The error at the top of the heat map's colours. The default suits the kind of error");
    let output =
        "A heat map as .png or .jpg, its values as .exr, the figures as .csv, or an .html page with a plot";
    Command::new("measure")
        .arg(arguments::files())
        .about("Measures a picture's errors against a ray tracer")
        .before_help(EXAMPLES)
        .args([arguments::output(output).required(false), show, scale])
        .arg(sculpt_flag("Measures the distance to this dense model instead, to grade the maps that were baked from it").conflicts_with("show"))
}

fn shown_kind(matches: &ArgMatches) -> ErrorKind {
    let chosen = matches.get_one::<String>("show");
    let kind = ERROR_KINDS.into_iter().find(|kind| chosen.is_some_and(|name| name == kind.name));
    let kind = kind.expect("clap allows only these names, and has a default");
    let given = matches.get_one("error-scale").copied();
    ErrorKind { scale_top: kind.scale_top.map(|usual| given.unwrap_or(usual)), ..kind }
}

pub(super) fn shows_light(matches: &ArgMatches) -> bool {
    shown_kind(matches).name == "lit"
}

fn warn_of_idle_options(arguments: &Arguments, output: Option<OutputKind>) {
    let is_given = |name| arguments.matches.value_source(name) == Some(ValueSource::CommandLine);
    if is_given("show")
        && !shows_light(arguments.matches)
        && matches!(output, None | Some(OutputKind::Figures))
    {
        arguments.monitor.warn("--show has no effect; it needs -o with a .png, a .jpg, an .exr or an .html");
    }
    if is_given("error-scale") && !matches!(output, Some(OutputKind::HeatMap | OutputKind::Page)) {
        arguments.monitor.warn("--error-scale has no effect; it needs -o with a .png, a .jpg or an .html");
    } else if is_given("error-scale") && shown_kind(arguments.matches).scale_top.is_none() {
        arguments.monitor.warn("--error-scale has no effect; the map of the outline has no scale");
    }
}

/// Measures one compared value after another. Values that share a reference trace it only once.
struct Measurer<'a> {
    renderer: &'a mut Renderer,
    stopwatch: Stopwatch,
    measures_light: bool,
    /// The last reference of the geometry and the occlusion, and the milliseconds that it took.
    reference: Option<(TraceDescription, Reference, f64)>,
    /// The milliseconds that the last path-traced picture took.
    path_tracing_ms: f64,
}

impl Measurer<'_> {
    /// Returns a value's errors, and its figures as JSON.
    fn measure(&mut self, scene: &Scene, settings: &Settings) -> Result<(Errors, Value)> {
        let renderer = &mut *self.renderer;
        let is_reference = settings.technique == Technique::Reference;
        // The frames are timed first, so that a picture that cannot be drawn fails before the slow tracing starts.
        let frames = if renderer.gpu().device().is_software { TIMED_SOFTWARE_FRAMES } else { TIMED_FRAMES };
        let rasterised = Settings {
            ao: if settings.ao == Ao::Reference { Ao::Off } else { settings.ao },
            technique: if is_reference { Technique::Tessellation } else { settings.technique },
            // The time that goes with the lit picture's error is that of all its samples.
            samples: settings.samples.or(self.measures_light.then(Shot::still_samples)),
            ..settings.clone()
        };
        let timings = (self.stopwatch)(renderer, scene, &rasterised, frames, false)?;

        let surface = resolve::surface(scene, settings, settings.time);
        let viewpoint = resolve::viewpoint(&surface, settings, settings.time, settings.resolution);
        let description = resolve::trace(&surface, viewpoint, scene, settings);
        if self.reference.as_ref().is_none_or(|(earlier, ..)| *earlier != description) {
            let start = Instant::now();
            let mut reference = Reference::new(&description, &renderer.monitor)?;
            reference.add_rays(description.rays, &renderer.monitor)?;
            self.reference = Some((description, reference, start.elapsed().as_secs_f64() * 1e3));
        }
        let (_, reference, tracing_ms) = self.reference.as_ref().expect("it has just been traced");
        let mut errors = measure(renderer, scene, settings, reference)?;
        if errors.true_pixels == 0 {
            return Err(Error::Limit(
                "the camera sees none of the surface, so there is nothing to measure".into(),
            ));
        }
        if self.measures_light || is_reference {
            self.path_tracing_ms =
                traced_picture(renderer, scene, settings)?.1.unwrap_or(self.path_tracing_ms);
        }
        let mut figures = figures(&errors);
        if self.measures_light {
            errors.light = measure_light(renderer, scene, settings, &errors)?;
            figures["flip"] = mean(&errors.light, |error| error).into();
        }
        figures["triangles"] = if is_reference { reference.triangles() } else { timings.triangles }.into();
        figures["frame_ms"] = json!(match (is_reference, settings.ao) {
            (true, _) => self.path_tracing_ms,
            (false, Ao::Reference) => timings.frame_ms + tracing_ms,
            (false, _) => timings.frame_ms,
        });
        Ok((errors, figures))
    }
}

fn figures(errors: &Errors) -> Value {
    json!({
        "ao_rmse": rmse(&errors.ao),
        "ao_bias": mean(&errors.ao, |error| error),
        "reference_mean": errors.reference_mean,
        "position_error_px": quantile(&errors.position, 0.99),
        "mean_position_error_px": mean(&errors.position, |error| error),
        "normal_error_degrees": mean(&errors.normal, |error| error),
        "silhouette_error_percent": 100.0 * errors.silhouette_share(),
        "wrong_shadow_percent": 100.0 * mean(&errors.shadow, |error| f64::from(error.abs() > 0.5)),
        "shadow_rmse": rmse(&errors.shadow),
        "shadow_bias": mean(&errors.shadow, |error| error),
        "leaked_pixels": errors.leaked_pixels,
        "mean_steps": errors.mean_steps,
        "covered_pixels": errors.covered_pixels,
    })
}

/// The scene and the settings of each compared value, all with the same camera.
fn framed_variants(
    scene: Scene,
    compared: Vec<Scene>,
    settings: &Settings,
) -> Result<(Vec<Scene>, Vec<Settings>)> {
    let scenes = if compared.is_empty() { vec![scene] } else { compared };
    let mut variants = settings.variants()?;
    frame_variants(
        &scenes,
        &mut variants,
        settings,
        settings.time,
        FrameShape::without_text(settings.resolution),
    );
    Ok((scenes, variants))
}

/// The table of the figures that the rows have. Each column is given by its heading, its JSON key and its decimals.
fn columns(settings: &Settings, rows: &[Value], wanted: &[(&str, &str, usize)]) -> Vec<Vec<String>> {
    let column = |&(heading, key, decimals): &(&str, &str, usize)| -> Option<Vec<String>> {
        let cells =
            rows.iter().map(|row| Some(format!("{:.decimals$}", row.get(key)?.as_f64().unwrap_or(f64::NAN))));
        std::iter::once(Some(heading.to_owned())).chain(cells).collect()
    };
    std::iter::once(row_names(settings)).chain(wanted.iter().filter_map(column)).collect()
}

pub(super) fn run(arguments: &Arguments, workbench: &mut Workbench) -> Result<Report> {
    let path = arguments.optional_output();
    let output = path.map(OutputKind::of).transpose()?;
    warn_of_idle_options(arguments, output);
    if let Some(sculpt) = sculpt_path(arguments.matches) {
        return sculpt::run(arguments, workbench, sculpt, path.zip(output));
    }
    let Inputs { scene, compared, settings } = arguments.load_moment()?;
    let guard = arguments.guard(&scene, &compared);
    path.map_or(Ok(()), |path| guard.check(path))?;
    let (scenes, variants) = framed_variants(scene, compared, &settings)?;

    let stopwatch = workbench.stopwatch;
    let renderer = workbench.renderer(&settings, &arguments.monitor)?;
    for (scene, variant) in scenes.iter().zip(&variants) {
        renderer.check_shaders(scene, variant, "the ray tracer that measures it")?;
    }
    let measures_light = shows_light(arguments.matches);
    let mut measurer =
        Measurer { renderer, stopwatch, measures_light, reference: None, path_tracing_ms: 0.0 };
    let measured = scenes.iter().zip(&variants).map(|(scene, variant)| measurer.measure(scene, variant));
    let (errors, rows): (Vec<Errors>, Vec<Value>) = measured.collect::<Result<_>>()?;
    arguments.monitor.check()?;

    let columns = columns(&settings, &rows, &COLUMNS);
    let gpu = measurer.renderer.gpu();
    let device = &gpu.device().renderer;
    let method =
        format!("{device}, with --rays {}. The column \"position px\" is a 99th percentile.", settings.rays);
    if let Some((path, output)) = path.zip(output) {
        let kind = shown_kind(arguments.matches);
        let maps =
            errors.iter().map(kind.errors).zip(variants.iter().map(|variant| variant.resolution)).collect();
        let findings =
            Findings { settings: &settings, kind, maps, rows: &rows, columns: &columns, method: &method };
        output.save(path, &guard, gpu, &findings)?;
    }
    let mut json = rows[0].clone();
    json["renderer"] = json!(device);
    json["resolution"] = json!(variants[0].resolution);
    Ok(Report { text: format!("{method}\n{}", table(&columns)), json }.with_compared(&settings, rows))
}
