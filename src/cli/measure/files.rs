//! The files that `measure` can write.

use std::path::Path;

use serde_json::Value;

use super::kinds::ErrorKind;
use crate::disk::{AtomicFile, Guard, extension, is_page};
use crate::gpu::Gpu;
use crate::output::difference::Pixels;
use crate::output::measure::ErrorMap;
use crate::output::measure::heat_map::{HeatMap, draw_heat_map};
use crate::output::measure::page::{MeasurementPage, save_measurement};
use crate::output::still::{save_linear, save_picture};
use crate::{Error, Result, Settings};

#[derive(Clone, Copy)]
pub(super) enum OutputKind {
    HeatMap,
    /// The heat map's errors themselves, in an EXR.
    Values,
    Figures,
    Page,
}

/// All that a measurement has found.
pub(super) struct Findings<'a> {
    pub settings: &'a Settings,
    pub kind: ErrorKind,
    /// That error for each compared value, with its width and height.
    pub maps: Vec<(&'a ErrorMap, [u32; 2])>,
    /// Each value's figures.
    pub rows: &'a [Value],
    /// The printed table.
    pub columns: &'a [Vec<String>],
    pub method: &'a str,
}

impl OutputKind {
    pub fn of(path: &Path) -> Result<Self> {
        let kind = match &*extension(path) {
            "png" | "jpg" | "jpeg" => Self::HeatMap,
            "exr" => Self::Values,
            "csv" => Self::Figures,
            other if is_page(other) => Self::Page,
            _ => {
                let advice = "end it in .png, .jpg, .exr, .csv or .html. For the figures as JSON, use --json";
                let reason = format!("'{}' is not the name of a measurement; {advice}", path.display());
                return Err(Error::setting("output", reason));
            }
        };
        AtomicFile::check(path).map(|()| kind)
    }

    pub fn save(self, path: &Path, guard: &Guard, gpu: &Gpu, findings: &Findings) -> Result<()> {
        let &Findings { settings, kind, rows, columns, method, .. } = findings;
        let heat_map = &HeatMap { maps: &findings.maps, title: kind.title, scale_top: kind.scale_top };
        let drawn = || draw_heat_map(gpu, settings, heat_map, guard.monitor());
        match self {
            Self::HeatMap => save_picture(path, guard, &drawn()?, None),
            Self::Values => {
                let (size, pixels) = heat_map.values(settings);
                save_linear(path, guard, size, &pixels)
            }
            Self::Figures => save_figures(path, guard, settings, rows),
            Self::Page => {
                let [key, error_name] = kind.figure;
                let point = |row: &Value| ["frame_ms", key].map(|key| row[key].as_f64().unwrap_or(0.0));
                let canvas = drawn()?;
                let heat_map = Pixels { size: canvas.size(), rgba: canvas.read(0)? };
                let points = rows.iter().map(point).collect();
                save_measurement(
                    path,
                    guard,
                    settings,
                    &MeasurementPage { columns, points, error_name, heat_map, method },
                )
            }
        }
    }
}

/// A column for each compared setting and for each figure, under its JSON key.
pub(super) fn save_figures(path: &Path, guard: &Guard, settings: &Settings, rows: &[Value]) -> Result<()> {
    let figures = |row: &'_ Value| row.as_object().cloned().unwrap_or_default();
    AtomicFile::write(path, guard, |file| {
        let mut csv = csv::Writer::from_writer(file);
        let compared = settings.comparisons().map(|comparison| comparison.setting.to_string());
        csv.write_record(compared.chain(figures(&rows[0]).into_iter().map(|(key, _)| key)))?;
        for (variant, row) in rows.iter().enumerate() {
            let values =
                settings.cell_values(variant).map(|(comparison, index)| as_text(&comparison.values[index]));
            csv.write_record(values.chain(figures(row).values().map(Value::to_string)))?;
        }
        Ok(csv.flush()?)
    })
}

/// Keeps a spreadsheet from running a file's name as a formula.
fn as_text(value: &str) -> String {
    let is_numbers = value.split(',').all(|part| part.parse::<f64>().is_ok());
    if value.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_numbers {
        format!("'{value}")
    } else {
        value.into()
    }
}
