//! A measurement as one web page, which holds its heat map and loads nothing.

use std::io::Write;
use std::path::Path;

use quick_xml::escape::escape;

use super::plot::{PlottedValue, plot};
use crate::disk::{AtomicFile, Guard};
use crate::output::difference::Pixels;
use crate::output::page::{data_url, head};
use crate::{Result, Settings};

const STYLE: &str = include_str!("../../../assets/page/measurement.css");

pub(crate) struct MeasurementPage<'a> {
    /// The table, a column at a time with its heading first. The first column names the values.
    pub columns: &'a [Vec<String>],
    /// The time and the error of each value, and the name of that error.
    pub points: Vec<[f64; 2]>,
    pub error_name: &'a str,
    pub heat_map: Pixels,
    /// What was measured on, and how.
    pub method: &'a str,
}

pub(crate) fn save_measurement(
    path: &Path,
    guard: &Guard,
    settings: &Settings,
    page: &MeasurementPage,
) -> Result<()> {
    let MeasurementPage { columns, points, error_name, heat_map, method } = page;
    let title = escape(settings.caption.as_deref().unwrap_or("Error against time"));
    let values: Vec<_> = columns[0][1..]
        .iter()
        .zip(points)
        .map(|(name, &[milliseconds, error])| PlottedValue { name, milliseconds, error })
        .collect();
    let row = |line: usize| {
        let tag = if line == 0 { "th" } else { "td" };
        let cells =
            columns.iter().map(|column| format!("<{tag} dir=\"auto\">{}</{tag}>", escape(&column[line])));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    AtomicFile::write(path, guard, |file| {
        Ok(write!(
            file,
            r#"{}<main>
<h1 dir="auto">{title}</h1>
{}
<table>
{}</table>
<p>{}</p>
<img alt="Heat map" src="{}">
</main>
</html>
"#,
            head(&title, STYLE),
            plot(&values, error_name),
            (0..columns[0].len()).map(row).collect::<String>(),
            escape(*method),
            data_url(heat_map)?
        )?)
    })
}
