//! `relievo bench`: how long a frame takes, in all and in each pass.

use clap::{Arg, ArgAction, Command, value_parser};
use indicatif::DecimalBytes;
use serde_json::{Map, Value, json};

use super::console::{self, row_names};
use super::{Arguments, Inputs, Report, Workbench};
use crate::Result;
use crate::output::benchmark::Timings;
use crate::output::numbers::counted;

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
        .before_help(EXAMPLES)
        .arg(frames)
        .arg(
            Arg::new("live")
                .long("live")
                .action(ArgAction::SetTrue)
                .help("Times frames as the window draws them while the camera moves"),
        )
}

pub(super) fn run(arguments: &Arguments, workbench: &mut Workbench) -> Result<Report> {
    let frames: u32 = *arguments.matches.get_one("frames").expect("it has a default");
    let Inputs { scene, compared, settings } = arguments.load_moment()?;
    let variants = settings.variants()?;
    let is_live = arguments.matches.get_flag("live");
    if !is_live && variants.iter().any(crate::resolve::traces_light) {
        let reason = "the reference would be traced again for every frame; `relievo measure` times it once";
        return Err(crate::Error::setting("technique", reason));
    }
    let stopwatch = workbench.stopwatch;
    let renderer = workbench.renderer(&settings, &arguments.monitor)?;
    let scenes = if compared.is_empty() { vec![scene] } else { compared };
    let rows = scenes
        .iter()
        .zip(&variants)
        .map(|(scene, variant)| stopwatch(renderer, scene, variant, frames, is_live));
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

/// The table for people. It has a row for each compared value, and a column for every pass that any of them runs.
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
            let time =
                |row: &Timings| row.passes.iter().find(|(name, _)| *name == pass).map(|&(_, time)| time);
            columns.push(column(pass, &|row| time(row).map_or("-".into(), |time| format!("{time:.2}"))));
        }
    }
    console::table(&columns)
}
