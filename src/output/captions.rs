//! The labels and dividers of a comparison. They are laid out in points, which grow with the picture,
//! and their glyphs are rasterised at the size at which they show.

use std::path::Path;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Galley, Painter, Shape, Stroke, TextFormat, Vec2, pos2, vec2};

use indicatif::DecimalBytes;

use super::layout::{Arrangement, Cell};
use super::numbers::{abbreviated, three_digits};
use crate::Result;
use crate::gpu::{Gpu, Overlay, Target};
use crate::render::Stats;
use crate::settings::{Comparison, Kind};

const TEXT_SIZE: f32 = 22.0;
const MARGIN: f32 = 12.0;
const PADDING: Vec2 = vec2(12.0, 5.0);
const HANDLE_RADIUS: f32 = 15.0;
const PLATE: Color32 = Color32::from_rgba_premultiplied(7, 8, 11, 216);
const DIM: Color32 = Color32::from_rgb(160, 170, 186);

/// The least that the picture's mean side and each cell's shorter side come to, in points.
const PICTURE_POINTS: f32 = 880.0;
const CELL_POINTS: f32 = 400.0;
/// Below this, text cannot be read.
const MIN_PIXELS_PER_POINT: f32 = 0.42;

pub(super) struct Legend<'a> {
    pub title: &'a str,
    /// The value at the scale's end.
    pub most: f64,
    pub color: fn(f64) -> [u8; 4],
}

pub(super) struct Captions {
    context: egui::Context,
    overlay: Overlay,
    max_texture_side: usize,
}

impl Captions {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let max_texture_side = gpu.device().max_texture_side;
        Ok(Self { context: egui::Context::default(), overlay: Overlay::new(gpu)?, max_texture_side })
    }

    pub fn paint(
        &mut self,
        canvas: &Target,
        comparison: &Comparison,
        arrangement: Arrangement,
        cells: &[Cell],
        stats: &[Stats],
    ) {
        let pixels = |[x, y]: [u32; 2]| vec2(x as f32, y as f32);
        let is_wipe = matches!(arrangement, Arrangement::Wipe(_));
        // A band counts at its mean width, so that text keeps its size while the divider moves.
        let room = pixels(cells[0].frame_size) / vec2(if is_wipe { cells.len() as f32 } else { 1.0 }, 1.0);
        let scale = ((pixels(canvas.size()).x * pixels(canvas.size()).y).sqrt() / PICTURE_POINTS)
            .min(room.min_elem() / CELL_POINTS)
            .max(MIN_PIXELS_PER_POINT);
        let area = |corner, size| egui::Rect::from_min_size(pixels(corner).to_pos2(), pixels(size)) / scale;

        self.paint_at_scale(canvas, scale, |painter| {
            let labels = labels(painter, comparison, room.x / scale - 2.0 * (MARGIN + PADDING.x));
            let areas = cells.iter().map(|cell| area(cell.to.corner, cell.to.size));
            for (index, (cell, area)) in cells.iter().zip(areas.clone()).enumerate() {
                let painter = &painter.with_clip_rect(area);
                paint_label(painter, area, Align2::LEFT_TOP, labels[cell.variant].clone());
                if let Some(stats) = stats.get(index) {
                    let figures =
                        painter.layout_no_wrap(figures(stats), FontId::monospace(0.6 * TEXT_SIZE), DIM);
                    paint_label(painter, area, Align2::LEFT_BOTTOM, figures);
                }
            }
            if is_wipe {
                areas.skip(1).for_each(|band| paint_divider(painter, band));
            } else {
                areas.for_each(|cell| paint_borders(painter, cell));
            }
        });
    }

    /// Fills the bottom `strip` pixels with a colour scale.
    pub fn paint_legend(&mut self, canvas: &Target, strip: u32, legend: &Legend) {
        const STRIP_POINTS: f32 = 72.0;
        const SLICES: u16 = 128;
        self.paint_at_scale(canvas, (strip as f32 / STRIP_POINTS).max(0.1), |painter| {
            let (whole, font) = (painter.ctx().content_rect(), FontId::proportional(17.0));
            let bar = egui::Rect::from_center_size(
                whole.center_bottom() - vec2(0.0, STRIP_POINTS / 2.0),
                vec2(420.0, 14.0),
            );
            for share in (0..SLICES).map(|slice| f32::from(slice) / f32::from(SLICES)) {
                let [red, green, blue, _] = (legend.color)(share.into());
                painter.rect_filled(
                    bar.with_min_x(bar.left() + share * bar.width()),
                    0,
                    Color32::from_rgb(red, green, blue),
                );
            }
            painter.text(
                bar.center_top() - vec2(0.0, 4.0),
                Align2::CENTER_BOTTOM,
                legend.title,
                font.clone(),
                Color32::WHITE,
            );
            for share in [0.0, 0.5, 1.0] {
                let label =
                    format!("{}{}", f64::from(share) * legend.most, if share == 1.0 { "+" } else { "" });
                painter.text(
                    bar.left_bottom() + vec2(share * bar.width(), 3.0),
                    Align2::CENTER_TOP,
                    label,
                    font.clone(),
                    DIM,
                );
            }
        });
    }

    fn paint_at_scale(&mut self, canvas: &Target, pixels_per_point: f32, paint: impl Fn(&Painter)) {
        let size = Vec2::from(canvas.size().map(|side| side as f32 / pixels_per_point));
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(pos2(0.0, 0.0), size)),
            max_texture_side: Some(self.max_texture_side),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let output = self.context.run_ui(input, |ui| paint(ui.painter()));
        self.overlay.paint(canvas, &self.context, output);
    }
}

/// Each value's text, all at one size at which the longest fits the width.
fn labels(painter: &Painter, comparison: &Comparison, width: f32) -> Vec<Arc<Galley>> {
    let at_size = |size: f32| -> Vec<_> {
        let format = |color| TextFormat::simple(FontId::proportional(size), color);
        let label = |value| {
            let mut text = LayoutJob::single_section(comparison.setting.to_string(), format(DIM));
            text.append(value, 0.45 * size, format(Color32::WHITE));
            painter.layout_job(text)
        };
        short_values(comparison).into_iter().map(label).collect()
    };
    let longest = at_size(TEXT_SIZE).iter().map(|label| label.size().x).fold(1.0, f32::max);
    at_size(TEXT_SIZE * (width / longest).clamp(0.5, 1.0))
}

/// Files go by their names alone, where those tell them apart.
fn short_values(comparison: &Comparison) -> Vec<&str> {
    let values = comparison.values.iter().map(String::as_str);
    let names: Option<Vec<&str>> =
        values.clone().map(|value| Path::new(value).file_name()?.to_str()).collect();
    let are_files = comparison.setting.declaration().kind == Kind::Path;
    let differ = |names: &Vec<&str>| (1..names.len()).all(|index| !names[..index].contains(&names[index]));
    names.filter(|names| are_files && differ(names)).unwrap_or_else(|| values.collect())
}

fn figures(stats: &Stats) -> String {
    let (triangles, memory) =
        (abbreviated(stats.counts.triangles()), DecimalBytes(stats.geometry_bytes as u64));
    format!("{triangles} triangles, {memory}, {} ms", three_digits(stats.milliseconds()))
}

fn paint_label(painter: &Painter, area: egui::Rect, corner: Align2, label: Arc<Galley>) {
    let plate = corner.align_size_within_rect(label.size() + 2.0 * PADDING, area.shrink(MARGIN));
    let rim = Stroke::new(1.0, Color32::from_white_alpha(36));
    painter.rect(plate, 8.0, PLATE, rim, egui::StrokeKind::Inside);
    painter.galley(plate.min + PADDING, label, Color32::WHITE);
}

/// The line at a band's left edge, with a handle that points both ways.
fn paint_divider(painter: &Painter, band: egui::Rect) {
    painter.vline(band.left(), band.y_range(), Stroke::new(4.0, Color32::from_black_alpha(70)));
    painter.vline(band.left(), band.y_range(), Stroke::new(2.0, Color32::WHITE));
    let center = pos2(band.left(), band.bottom() - MARGIN - 3.0 * HANDLE_RADIUS);
    painter.circle(center, HANDLE_RADIUS, PLATE.to_opaque(), Stroke::new(2.0, Color32::WHITE));
    for side in [-1.0, 1.0] {
        let arrow = [vec2(4.0, -5.0), vec2(9.0, 0.0), vec2(4.0, 5.0)].map(|offset| center + side * offset);
        painter.add(Shape::line(arrow.into(), Stroke::new(2.0, Color32::WHITE)));
    }
}

/// The lines between a cell and those to its left and above.
fn paint_borders(painter: &Painter, cell: egui::Rect) {
    let stroke = Stroke::new(3.0, Color32::BLACK);
    if cell.left() > 0.0 {
        painter.vline(cell.left(), cell.y_range(), stroke);
    }
    if cell.top() > 0.0 {
        painter.hline(cell.x_range(), cell.top(), stroke);
    }
}
