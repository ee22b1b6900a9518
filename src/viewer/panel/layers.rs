//! The panel's list of layers, with the sliders of their formulas and the built-in patterns.

use std::path::Path;

use egui::{Button, ColorImage, Label, RichText, TextureHandle, TextureOptions, Ui};
use glam::dvec2;

use super::super::command::Command;
use super::super::theme::FAINT;
use super::row;
use super::situation::Situation;
use crate::Settings;
use crate::builtin::patterns::{PATTERNS, Pattern};
use crate::settings::{Choice, Key, MAX_LAYERS, parameter};

/// Lengths are in points.
const HEIGHT: f32 = 20.0;
const NAME_WIDTH: f32 = 172.0;
const THUMBNAIL_SIDE: f32 = 42.0;
const THUMBNAILS_PER_LINE: usize = 6;
const THUMBNAIL_TEXELS: usize = 96;

#[derive(Default)]
pub(super) struct LayerList {
    /// The index of the layer whose settings the rows show.
    chosen: usize,
    /// They are made when the list is first opened.
    thumbnails: Vec<TextureHandle>,
}

impl LayerList {
    pub fn chosen(&self, settings: &Settings) -> usize {
        self.chosen.min(settings.layer_count() - 1)
    }

    /// Shows a line for each layer, the first at the top as on a command line.
    pub fn show(&mut self, ui: &mut Ui, situation: &Situation, commands: &mut Vec<Command>) {
        let settings = situation.settings;
        let count = settings.layer_count();
        for index in 0..count {
            ui.push_id(index, |ui| ui.horizontal(|ui| commands.extend(self.line(ui, settings, index))));
        }
        let add = ui.add_enabled(count < MAX_LAYERS, Button::new("Add a layer"));
        if add
            .on_hover_text(
                "Adds a layer over the others. The rows of relief, placing and noise show the chosen layer",
            )
            .clicked()
        {
            self.chosen = count;
            commands.push(Command::Set(Key::LayerCount.declaration(), (count + 1).to_string()));
        }
    }

    fn line(&mut self, ui: &mut Ui, settings: &Settings, index: usize) -> Option<Command> {
        let (layer, count) = (settings.layer(index), settings.layer_count());
        let mut command = None;
        ui.spacing_mut().item_spacing.x = 3.0;
        let mut is_visible = layer.visible;
        if ui.checkbox(&mut is_visible, "").on_hover_text("Shows or hides this layer").changed() {
            command = Some(Command::Set(Key::visible.of_layer(index).declaration(), is_visible.to_string()));
        }
        let name =
            Button::selectable(index == self.chosen(settings), format!("{}  {}", index + 1, describe(layer)));
        if ui.add_sized([NAME_WIDTH, HEIGHT], name.truncate().right_text("")).clicked() {
            self.chosen = index;
        }
        let moves = [
            (-1.0, "Applies it earlier", index.checked_sub(1)),
            (1.0, "Applies it later", Some(index + 1).filter(|&to| to < count)),
        ];
        for (sign, help, to) in moves {
            let button = arrow_button(ui, sign, to.is_some()).on_hover_text(help);
            if let Some(to) = to.filter(|_| button.clicked()) {
                let mut order: Vec<usize> = (0..count).collect();
                order.swap(index, to);
                self.chosen = to;
                command = Some(Command::ArrangeLayers(order));
            }
        }
        if row::reset_button(ui, count > 1).on_hover_text("Removes this layer").clicked() {
            self.chosen -= usize::from(self.chosen > index);
            command = Some(Command::ArrangeLayers((0..count).filter(|&other| other != index).collect()));
        }
        command
    }

    /// Shows the patterns that a click gives to the chosen layer, its formula, and the sliders of all formulas.
    pub fn show_sources(&mut self, ui: &mut Ui, situation: &Situation, commands: &mut Vec<Command>) {
        if self.thumbnails.is_empty() {
            let load = |pattern: &Pattern| {
                ui.ctx().load_texture(pattern.name, thumbnail(pattern), TextureOptions::LINEAR)
            };
            self.thumbnails = PATTERNS.iter().map(load).collect();
        }
        let height = Key::height.of_layer(self.chosen(situation.settings)).declaration();
        ui.add(Label::new(RichText::new("Patterns").color(FAINT)));
        for (patterns, textures) in
            PATTERNS.chunks(THUMBNAILS_PER_LINE).zip(self.thumbnails.chunks(THUMBNAILS_PER_LINE))
        {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 5.0;
                for (Pattern { name, .. }, texture) in patterns.iter().zip(textures) {
                    let image = egui::Image::new((texture.id(), [THUMBNAIL_SIDE; 2].into())).corner_radius(4);
                    if ui
                        .add(image.sense(egui::Sense::click()))
                        .on_hover_text(format!("--height builtin:{name}"))
                        .clicked()
                    {
                        commands.push(Command::Set(height, format!("builtin:{name}")));
                    }
                }
            });
        }
        let formula = Key::formula.of_layer(self.chosen(situation.settings)).declaration();
        commands.extend(row::show(ui, "Or a formula", formula, situation));
        for own in situation.parameters() {
            commands.extend(row::show(ui, &own.name, parameter(&own.name), situation));
        }
    }
}

/// A button with a triangle that points down, or up if `sign` is −1. The font has no such letter.
fn arrow_button(ui: &mut Ui, sign: f32, is_enabled: bool) -> egui::Response {
    let button = ui.add_enabled(is_enabled, Button::new("").min_size([HEIGHT; 2].into()));
    let corners = [[-4.5, -3.0], [4.5, -3.0], [0.0, 4.0]]
        .map(|corner| button.rect.center() + sign * egui::Vec2::from(corner));
    let color = ui.visuals().text_color().gamma_multiply(if is_enabled { 1.0 } else { 0.25 });
    ui.painter().add(egui::Shape::convex_polygon(corners.into(), color, egui::Stroke::NONE));
    button
}

/// A layer's source in a few words.
fn describe(layer: &Settings) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().replace("builtin:", "");
    let formula = layer.formula.as_ref().map(|formula| match formula.file() {
        Some(file) => name(file),
        None => formula.0.trim().lines().last().unwrap_or_default().into(),
    });
    let map = [&layer.vector_map, &layer.height, &layer.maps]
        .into_iter()
        .find_map(|path| path.as_deref().map(name));
    let texture = layer.displace.has_texture().then(|| formula.or(map).unwrap_or("texture".into()));
    let noise = layer.displace.has_noise().then(|| format!("{} noise", layer.noise.name()));
    let sources: Vec<String> = texture.into_iter().chain(noise).collect();
    if sources.is_empty() { "no relief".into() } else { sources.join(" and ") }
}

/// A quarter of the pattern, lit from the top left so that it reads as relief.
fn thumbnail(pattern: &Pattern) -> ColorImage {
    let step = 0.5 / THUMBNAIL_TEXELS as f64;
    let grey = |index: usize| {
        let uv = step * dvec2((index % THUMBNAIL_TEXELS) as f64, (index / THUMBNAIL_TEXELS) as f64);
        let [here, beside] = [uv, uv + step].map(pattern.height);
        (255.0 * (0.25 + 0.4 * here + 1.2 * (beside - here))) as u8
    };
    ColorImage::from_gray([THUMBNAIL_TEXELS; 2], &(0..THUMBNAIL_TEXELS.pow(2)).map(grey).collect::<Vec<_>>())
}
