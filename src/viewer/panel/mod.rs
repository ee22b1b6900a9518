//! The panel: buttons, the main settings, a search box over all the others, and the loaded maps.
//!
//! A row's place never depends on the settings' values, so nothing moves under the pointer while the user edits. A
//! row that has no effect is greyed instead of removed.

mod layers;
mod row;
mod search;
mod situation;
mod thumbnails;

use egui::{Button, CollapsingHeader, Frame, Margin, ProgressBar, RichText, ScrollArea, TextEdit, Ui};

use super::command::Command;
use super::dialog::Dialog;
use super::keys::Action;
use super::state::{ClickRole, State};
use super::theme::{ACCENT, FAINT, PANEL, RED, tooltip};
use super::window_layout::PANEL_WIDTH;
use crate::output::numbers::three_digits;
use crate::settings::{Key, SCENES};
use layers::LayerList;
use search::matching_settings;
use situation::Situation;
use thumbnails::Thumbnails;

/// Lengths in the panel are in points.
const MARGIN: i8 = 10;
const BUTTON_SIZE: [f32; 2] = [92.0, 22.0];
const BUTTONS_PER_LINE: usize = 3;
/// A lower panel has no room for the thumbnails.
const MIN_HEIGHT_FOR_THUMBNAILS: f32 = 480.0;

#[derive(Default)]
pub(super) struct Panel {
    thumbnails: Thumbnails,
    layers: LayerList,
    /// The text in the search box.
    query: String,
}

impl Panel {
    /// Draws the panel, and adds what the user asks for to `commands`. `passes` has each pass's milliseconds.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        passes: &[(&str, f64)],
        is_recording: bool,
        commands: &mut Vec<Command>,
    ) {
        let frame = Frame::new().fill(PANEL).inner_margin(Margin { right: 0, ..Margin::same(MARGIN) });
        let panel = egui::Panel::left("panel").exact_size(PANEL_WIDTH).resizable(false).frame(frame);
        panel.show(ui, |ui| {
            // The thumbnails are at the bottom, so that loading a map moves no row.
            self.thumbnails.update(ui.ctx(), &state.contents.scene);
            let has_room = ui.available_height() >= MIN_HEIGHT_FOR_THUMBNAILS;
            let strip_height = if has_room { self.thumbnails.height() } else { 0.0 };
            buttons(ui, is_recording, commands);
            ui.add_space(8.0);
            let rows =
                ScrollArea::vertical().auto_shrink(false).max_height(ui.available_height() - strip_height);
            rows.show(ui, |ui| {
                let settings = state.loader.intended(&state.settings);
                let situation = Situation::new(state, &settings);
                main_rows(ui, &situation, self.layers.chosen(&settings), commands);
                self.search_box(ui);
                self.groups(ui, &situation, state.click_role, commands);
                if self.query.trim().is_empty() {
                    collapsed_section(ui, "times", "Time per pass", |ui| times(ui, passes));
                }
            });
            if strip_height > 0.0 {
                self.thumbnails.show(ui);
            }
        });
    }

    fn search_box(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let field =
                TextEdit::singleline(&mut self.query).id_salt("search").hint_text("Search all settings");
            ui.add_sized([row::WIDTH, BUTTON_SIZE[1]], field);
            if row::reset_button(ui, !self.query.is_empty()).clicked() {
                self.query.clear();
            }
        });
        ui.add_space(2.0);
    }

    /// Shows every setting in its collapsed group or, during a search, the matches under their groups' headings.
    fn groups(
        &mut self,
        ui: &mut Ui,
        situation: &Situation,
        click_role: ClickRole,
        commands: &mut Vec<Command>,
    ) {
        let found = matching_settings(&self.query);
        if found.is_empty() {
            ui.label(RichText::new("No setting matches").color(FAINT));
        }
        let layer = self.layers.chosen(situation.settings);
        let is_searching = !self.query.trim().is_empty();
        for group in found.chunk_by(|a, b| a.group == b.group) {
            let name = group[0].group;
            let has_list = name == Key::LayerCount.declaration().group && !is_searching;
            let mut rows = |ui: &mut Ui| {
                if has_list {
                    self.layers.show(ui, situation, commands);
                }
                if name == Key::keep.declaration().group && !is_searching {
                    commands.extend(rows_for_parts(ui, click_role));
                }
                for declared in group {
                    let own = declared.key.of_layer(layer).declaration();
                    commands.extend(row::show(ui, &row::title(declared), own, situation));
                }
                if has_list {
                    self.layers.show_sources(ui, situation, commands);
                }
            };
            let is_of_layer = situation.settings.layer_count() > 1
                && !has_list
                && group.iter().any(|declared| declared.key.layer().is_some());
            let title = if is_of_layer { format!("{name}, layer {}", layer + 1) } else { name.into() };
            if is_searching {
                ui.label(heading(&title));
                rows(ui);
            } else {
                collapsed_section(ui, name, &title, rows);
            }
        }
    }
}

/// The six rows that the demo is about. They are in their groups too. The first two are the chosen layer's.
fn main_rows(ui: &mut Ui, situation: &Situation, layer: usize, commands: &mut Vec<Command>) {
    let amount_key = if layer == 0 { situation.amount_setting() } else { Key::amount };
    let number = if situation.settings.layer_count() > 1 { format!(" {}", layer + 1) } else { String::new() };
    let detail_key = situation.detail_setting();
    let rows = [
        (format!("Relief{number}"), Key::displace.of_layer(layer)),
        (row::title(amount_key.declaration()) + &number, amount_key.of_layer(layer)),
        (row::title(detail_key.declaration()), detail_key),
        ("Wireframe".into(), Key::wireframe),
        ("View".into(), Key::view),
        ("Occlusion".into(), Key::ao),
    ];
    ui.push_id("main", |ui| {
        commands.extend(
            rows.iter().filter_map(|(title, key)| row::show(ui, title, key.declaration(), situation)),
        );
    });
}

fn rows_for_parts(ui: &mut Ui, role: ClickRole) -> Option<Command> {
    let mut wanted = role;
    ui.horizontal(|ui| {
        row::label(ui, "Clicks");
        ui.selectable_value(&mut wanted, ClickRole::Keep, "keep faces");
        ui.selectable_value(&mut wanted, ClickRole::Choose, "choose faces");
    });
    let check = ui.horizontal(|ui| {
        row::label(ui, "Print");
        let help = "Marks thin walls, folds and crossings on the model, or takes the marks away";
        ui.button("Mark flaws")
            .on_hover_ui(|ui| tooltip(ui, help, &[Action::CheckPrint.key()], None))
            .clicked()
    });
    let action =
        if check.inner { Some(Action::CheckPrint) } else { (wanted != role).then_some(Action::SwitchClicks) };
    action.map(Command::Key)
}

fn buttons(ui: &mut Ui, is_recording: bool, commands: &mut Vec<Command>) {
    let record = if is_recording { RichText::new("Stop").color(RED) } else { "Record".into() };
    let picture = "Saves a PNG of the window's size in the working folder";
    let tools = [
        (
            "Open…".into(),
            Command::Key(Action::Open),
            "Opens a mesh, maps, an environment or a scene. You can also drop them on the window",
        ),
        (
            "Save…".into(),
            Command::Ask(Dialog::Save),
            "Saves the scene, or the picture, under a name that you choose",
        ),
        (
            "Export…".into(),
            Command::Ask(Dialog::Export),
            "Writes the displaced mesh, with the settings of the Export group",
        ),
        (
            record,
            Command::Key(Action::ToggleRecording),
            "Records the picture to a video in the working folder",
        ),
        ("Picture".into(), Command::Key(Action::Screenshot), picture),
        ("Copy flags".into(), Command::CopyCommandLine, "Copies the command line that opens this picture"),
        ("Undo".into(), Command::Key(Action::Undo), "Takes back the last change"),
        ("Redo".into(), Command::Key(Action::Redo), "Makes the change that was undone again"),
        (
            "Restore".into(),
            Command::Key(Action::Restore),
            "Opens the settings that you left unsaved last time. Press it again for older ones",
        ),
    ];
    let scenes = SCENES.iter().enumerate().map(|(index, scene)| {
        let label = RichText::new(format!("{}  {}", index + 1, scene.name)).color(FAINT);
        (label, Command::Key(Action::OpenScene(index)), scene.summary())
    });
    let first_line_of_scenes = tools.len() / BUTTONS_PER_LINE;
    let all: Vec<(RichText, Command, &str)> = tools.into_iter().chain(scenes).collect();
    for (index, line) in all.chunks(BUTTONS_PER_LINE).enumerate() {
        ui.add_space(if index == first_line_of_scenes { 4.0 } else { 0.0 });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (label, command, help) in line {
                let keys = match command {
                    Command::Key(action) => vec![action.key()],
                    Command::Ask(Dialog::Save) => vec![Action::SaveScene.key()],
                    _ => Vec::new(),
                };
                let button = ui.add_sized(BUTTON_SIZE, Button::new(label.clone()).truncate());
                if button.on_hover_ui(|ui| tooltip(ui, help, &keys, None)).clicked() {
                    commands.push(command.clone());
                }
            }
        });
    }
}

fn heading(title: &str) -> RichText {
    RichText::new(title).size(14.0).color(ACCENT)
}

fn collapsed_section(ui: &mut Ui, id: &str, title: &str, body: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(heading(title)).id_salt(id).show_unindented(ui, |ui| {
        body(ui);
        ui.add_space(4.0);
    });
}

/// A bar for each pass, in proportion to its milliseconds.
fn times(ui: &mut Ui, passes: &[(&str, f64)]) {
    let longest = passes.iter().map(|&(_, time)| time).fold(1e-9, f64::max);
    for (name, time) in passes {
        ui.horizontal(|ui| {
            row::label(ui, name);
            ui.add(
                ProgressBar::new((time / longest) as f32)
                    .desired_width(row::SLIDER_WIDTH)
                    .desired_height(5.0),
            );
            ui.label(format!("{} ms", if *time < 0.1 { format!("{time:.3}") } else { three_digits(*time) }));
        });
    }
}
