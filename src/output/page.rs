//! A comparison as one web page, which holds its pictures and loads nothing.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use quick_xml::escape::escape;

use super::difference::Pixels;
use super::labels;
use super::layout::Panel;
use super::numbers::{decimal_bytes, three_digits};
use super::still::encode_png;
use crate::disk::{AtomicFile, Guard};
use crate::{Result, Settings};

const STYLE: &str = include_str!("../../assets/page/page.css");
const SCRIPT: &str = include_str!("../../assets/page/page.js");

/// One panel, drawn at the page's full size.
pub(crate) struct PagePicture {
    pub panel: Panel,
    pub pixels: Pixels,
    pub triangles: u64,
    pub geometry_bytes: usize,
}

/// `differences` has the mean difference of each value that has one, by its index.
pub(crate) fn save_page(
    path: &Path,
    guard: &Guard,
    settings: &Settings,
    pictures: &[PagePicture],
    differences: &BTreeMap<usize, f64>,
) -> Result<()> {
    let compared: Vec<String> =
        settings.comparisons().map(|comparison| comparison.setting.to_string()).collect();
    let default_title =
        if compared.is_empty() { "Relievo".into() } else { format!("Comparing {}", compared.join(" and ")) };
    let title = escape(settings.caption.clone().unwrap_or(default_title));
    let [width, height] = settings.resolution;
    let names: Vec<String> = pictures
        .iter()
        .map(|picture| {
            escape(labels::in_words(&labels::of_panel(settings, picture.panel, None))).into_owned()
        })
        .collect();
    let difference_heading = (!differences.is_empty())
        .then(|| format!("<th>Mean {}</th>", labels::measure_name(settings.difference)));
    let rows: String = pictures
        .iter()
        .zip(&names)
        .enumerate()
        .map(|(index, (picture, name))| row(index, name, picture, differences))
        .collect();

    AtomicFile::write(path, guard, |file| {
        write!(
            file,
            r#"{}<main style="--width: {width}; --height: {height}" data-pictures="{count}">
<h1 dir="auto">{title}</h1>
<div id="stage">
"#,
            head(&title, STYLE),
            count = pictures.len()
        )?;
        for (picture, name) in pictures.iter().zip(&names) {
            writeln!(file, r#"<img alt="{name}" src="{}">"#, data_url(&picture.pixels)?)?;
        }
        Ok(write!(
            file,
            r#"<span id="left-label" dir="auto"></span><span id="right-label" dir="auto"></span><div id="divider"></div>
<input id="slider" type="range" min="0" max="100" step="any" value="50" aria-label="Divider">
</div>
<p id="controls"><button id="flip">Flip</button>
<span><kbd>←</kbd> <kbd>→</kbd> move the divider</span> <span><kbd>Space</kbd> flips</span>
<span><kbd>↑</kbd> <kbd>↓</kbd> or <kbd>1</kbd>–<kbd>9</kbd> choose the left picture, and with <kbd>Shift</kbd> the right</span></p>
<table>
<tr><th>Left</th><th>Right</th><th>Picture</th><th>Triangles</th><th>Memory</th>{}</tr>
{rows}</table>
</main>
<script>{SCRIPT}</script>
</html>
"#,
            difference_heading.unwrap_or_default()
        )?)
    })
}

/// The start of a page that may load nothing. `title` has been escaped.
pub(super) fn head(title: &str, style: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
"#
    )
}

pub(super) fn data_url(pixels: &Pixels) -> Result<String, Box<dyn std::error::Error>> {
    let mut png = Vec::new();
    encode_png(&mut png, pixels.size, &pixels.rgba)?;
    Ok(format!("data:image/png;base64,{}", STANDARD.encode(png)))
}

/// A picture's row in the table of figures. `name` has been escaped.
fn row(index: usize, name: &str, picture: &PagePicture, differences: &BTreeMap<usize, f64>) -> String {
    let choice = |side: &str| {
        format!(r#"<td><input type="radio" name="{side}" value="{index}" aria-label="{side}: {name}"></td>"#)
    };
    let mut figures = match picture.panel.against {
        None => vec![picture.triangles.to_string(), decimal_bytes(picture.geometry_bytes)],
        Some(_) => vec![String::new(); 2],
    };
    let mean = differences.get(&picture.panel.variant).copied().map(three_digits);
    figures.extend((!differences.is_empty()).then(|| mean.unwrap_or_default()));
    let kind = if picture.panel.against.is_some() { "difference" } else { "value" };
    format!(
        "<tr class=\"{kind}\">{}{}<td dir=\"auto\">{name}</td><td>{}</td></tr>\n",
        choice("left"),
        choice("right"),
        figures.join("</td><td>")
    )
}
