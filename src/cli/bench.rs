//! `relievo bench`: frame times, whole and per pass.

use clap::{Arg, ArgAction, Command, value_parser};
use indicatif::DecimalBytes;
use serde_json::{Map, Value, json};

use super::console::{self, row_names};
use super::{Arguments, Report};
use crate::output::benchmark::{Timings, benchmark};
use crate::output::numbers::counted;
use crate::{Renderer, Result};

const EXAMPLES: &str = "\
Examples:
  relievo bench --resolution 1920x1080 --json
  relievo bench --compare ao-quality=low,medium,high --frames 200";

pub(super) fn command() -> Command {
    let frames = Arg::new("frames")
        .long("frames")
        .value_name("N")
        .default_value("60")
        .allow_negative_numbers(true)
        .value_parser(value_parser!(u32).range(1..=1_000_000))
        .help("How many frames to time");
    Command::new("bench")
        .arg(super::arguments::files())
        .about("Times frames while the camera orbits")
        .after_help(EXAMPLES)
        .arg(frames)
        .arg(
            Arg::new("live")
                .long("live")
                .action(ArgAction::SetTrue)
                .help("Times frames as the window draws them while the camera moves"),
        )
}

pub(super) fn run(arguments: &Arguments) -> Result<Report> {
    let frames: u32 = *arguments.matches.get_one("frames").expect("it has a default");
    let (scene, settings) = arguments.load()?;
    let variants = settings.variants()?;
    let mut renderer = Renderer::headless(settings.gpu.as_deref(), &arguments.monitor)?;
    let rows = variants
        .iter()
        .map(|variant| benchmark(&mut renderer, &scene, variant, frames, arguments.matches.get_flag("live")));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    arguments.monitor.check()?;

    let device = &renderer.gpu().device().renderer;
    let mut json = figures(&rows[0]);
    json["renderer"] = json!(device);
    json["resolution"] = json!(variants[0].resolution);
    json["frames"] = json!(frames);
    let text = format!(
        "{device}: medians of {}, in milliseconds\n{}",
        counted(frames.into(), "frame"),
        table(row_names(&settings), &rows)
    );
    Ok(Report { text, json }.with_compared(&settings, rows.iter().map(figures)))
}

fn figures(timings: &Timings) -> Value {
    let passes: Map<_, _> = timings.passes.iter().map(|&(name, time)| (name.into(), time.into())).collect();
    json!({
        "frame_ms": timings.frame_ms,
        "slowest_ms": timings.slowest_ms,
        "steady_ms": timings.steady_ms,
        "readback_ms": timings.readback_ms,
        "triangles": timings.triangles,
        "most_triangles": timings.most_triangles,
        "geometry_bytes": timings.geometry_bytes,
        "passes": passes,
    })
}

/// A row for each name, and a column for every pass that any row has.
fn table(names: Vec<String>, rows: &[Timings]) -> String {
    let column = |heading: &str, cell: &dyn Fn(&Timings) -> String| -> Vec<String> {
        std::iter::once(heading.to_owned()).chain(rows.iter().map(cell)).collect()
    };
    let mut columns = vec![
        names,
        column("triangles", &|row| row.triangles.to_string()),
        column("memory", &|row| DecimalBytes(row.geometry_bytes as u64).to_string()),
        column("frame", &|row| format!("{:.2}", row.frame_ms)),
        column("slowest", &|row| format!("{:.2}", row.slowest_ms)),
        column("steady", &|row| format!("{:.2}", row.steady_ms)),
    ];
    for &(pass, _) in rows.iter().flat_map(|row| &row.passes) {
        if !columns[1..].iter().any(|column| column[0] == pass) {
            let time = |row: &Timings| row.passes.iter().find(|lap| lap.0 == pass).map(|lap| lap.1);
            columns.push(column(pass, &|row| time(row).map_or("-".into(), |time| format!("{time:.2}"))));
        }
    }
    console::table(&columns)
}
