//! Heat maps: per-pixel errors as colours, side by side above a colour scale.

use super::ErrorMap;
use crate::gpu::{Format, Gpu, Rect, Target};
use crate::monitor::Monitor;
use crate::output::captions::{Captions, CellLettering, Lettering};
use crate::output::labels;
use crate::output::layout::{Arrangement, LayoutCell};
use crate::output::legend::Legend;
use crate::{Result, Settings};

/// The colours from zero error to the top of the scale. Lightness rises steadily, so the map also works in greyscale.
const COLORS: [[u8; 3]; 5] = [[22, 18, 58], [96, 36, 128], [200, 62, 96], [250, 148, 58], [252, 244, 178]];
const NO_SURFACE: [u8; 4] = [12, 13, 16, 255];
/// The least height of the legend in pixels, if the picture is wide enough for it.
const LEGIBLE_STRIP: u32 = 52;

fn color(share: f64) -> [u8; 4] {
    let place = share.clamp(0.0, 1.0) * (COLORS.len() - 1) as f64;
    let below = (place as usize).min(COLORS.len() - 2);
    let [from, to] = [below, below + 1].map(|stop| glam::U8Vec3::from(COLORS[stop]).as_dvec3());
    from.lerp(to, place - below as f64).as_u8vec3().extend(255).into()
}

/// The colours of a pixel that is missing from an outline, right, and extra.
fn outline_color(share: f64) -> [u8; 4] {
    [[64, 190, 255, 255], color(0.0), color(0.75)][((3.0 * share) as usize).min(2)]
}

/// The errors that one picture shows.
pub(crate) struct HeatMap<'a> {
    /// The errors of each compared value, with their width and height.
    pub maps: &'a [(&'a ErrorMap, [u32; 2])],
    pub title: &'a str,
    /// The error at the top of the colour scale. It is `None` for an outline, whose errors are −1, 0 and 1.
    pub scale_top: Option<f64>,
}

impl HeatMap<'_> {
    /// The size of each value's cell, and the number of cells across and down.
    fn grid(&self, settings: &Settings) -> ([u32; 2], [u32; 2]) {
        let count = self.maps.len() as u32;
        let columns = match settings.comparisons().nth(1) {
            Some(rows) => count / rows.values.len() as u32,
            None if count <= 3 => count,
            None => f64::from(count).sqrt().ceil() as u32,
        };
        let cell = [0, 1].map(|axis| self.maps.iter().map(|(_, size)| size[axis]).max().unwrap_or(1));
        (cell, [columns, count.div_ceil(columns)])
    }

    /// The size and the pixels of a picture that holds the errors themselves, with an alpha of 1 where they count.
    pub fn values(&self, settings: &Settings) -> ([u32; 2], Vec<[f32; 4]>) {
        let (cell, [columns, rows]) = self.grid(settings);
        let size = [columns * cell[0], rows * cell[1]];
        let mut pixels = vec![[0.0; 4]; size[0] as usize * size[1] as usize];
        for (index, &(errors, [width, _])) in (0..).zip(self.maps) {
            let [left, top] =
                [index % columns * cell[0], index / columns * cell[1]].map(|side| side as usize);
            for (y, row) in errors.chunks(width as usize).enumerate() {
                let value = |error: &Option<f64>| {
                    error.map_or([0.0; 4], |error| [error, error, error, 1.0].map(|part| part as f32))
                };
                let place = &mut pixels[(top + y) * size[0] as usize + left..];
                place.iter_mut().zip(row).for_each(|(pixel, error)| *pixel = value(error));
            }
        }
        (size, pixels)
    }
}

pub(crate) fn draw_heat_map(
    gpu: &Gpu,
    settings: &Settings,
    heat_map: &HeatMap,
    monitor: &Monitor,
) -> Result<Target> {
    let &HeatMap { maps, title, scale_top } = heat_map;
    let (frame_size @ [width, height], [columns, rows]) = heat_map.grid(settings);
    // The height of the strip that holds the legend.
    let strip = (height.min(width) / 8).max(LEGIBLE_STRIP.min(columns * width / 7));
    let color_of = |error: f64| match scale_top {
        Some(top) => color(error.abs() / top),
        None => outline_color(0.5 + 0.5 * error),
    };
    let canvas = Target::new(gpu, [columns * width, rows * height + strip], &[Format::Rgba8])?;
    canvas.clear_color(NO_SURFACE.map(|channel| f32::from(channel) / 255.0));
    let mut cells = Vec::new();
    for (index, &(errors, size)) in (0..).zip(maps) {
        let pixels: Vec<[u8; 4]> = errors.iter().map(|error| error.map_or(NO_SURFACE, color_of)).collect();
        let from = Rect::whole(size);
        let to = Rect { corner: [index % columns * width, index / columns * height], size: frame_size };
        Target::of_pixels(gpu, size, &pixels)?.blit(from, Some(&canvas), to);
        let cell = LayoutCell { panel: index as usize, frame_size, from, to, frame_place: to };
        let label = labels::of_value(settings, cell.panel);
        cells.push(CellLettering { cell, label, stats: None, legend: None, insets: Vec::new() });
    }
    let mut captions = Captions::new(gpu)?;
    let settings = &Settings { ui: true, ..settings.clone() };
    let lettering =
        Lettering { settings, arrangement: Arrangement::Side, cells, has_handles: false, raised: strip };
    captions.paint(&canvas, &lettering, monitor)?;
    let (marks, color): (_, fn(f64) -> _) = match scale_top {
        Some(top) => (["0".into(), (top / 2.0).to_string(), format!("{top}+")], color),
        None => (["missing", "right", "extra"].map(String::from), outline_color),
    };
    captions.paint_legend(&canvas, strip, &Legend { title: title.into(), marks: marks.into(), color })?;
    Ok(canvas)
}
