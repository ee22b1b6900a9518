//! The panel: buttons, the loaded maps, a row for each setting that applies, and the passes' times.

mod relevance;
mod row;
mod thumbnails;

use egui::{Button, CollapsingHeader, Frame, Margin, ProgressBar, RichText, ScrollArea, Ui};

use super::command::Command;
use super::dialog::Dialog;
use super::keys::Action;
use super::state::State;
use super::theme::{ACCENT, FAINT, PANEL, RED, tooltip};
use super::window_layout::PANEL_WIDTH;
use crate::Settings;
use crate::output::numbers::three_digits;
use crate::settings::{DECLARATIONS, Key, SCENES};
use relevance::Situation;
use thumbnails::Thumbnails;

const OPEN_AT_FIRST: [&str; 2] = ["Relief", "Technique"];

#[derive(Default)]
pub(super) struct Panel {
    thumbnails: Thumbnails,
}

impl Panel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        passes: &[(&str, f64)],
        is_recording: bool,
        commands: &mut Vec<Command>,
    ) {
        let frame = Frame::new().fill(PANEL).inner_margin(Margin { right: 0, ..Margin::same(10) });
        let panel = egui::Panel::left("panel").exact_size(PANEL_WIDTH).resizable(false).frame(frame);
        panel.show(ui, |ui| {
            buttons(ui, is_recording, commands);
            ui.add_space(4.0);
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.thumbnails.show(ui, &state.contents.scene);
                settings(ui, state, commands);
                section(ui, "Time per pass", false, |ui| times(ui, passes));
            });
        });
    }
}

fn buttons(ui: &mut Ui, is_recording: bool, commands: &mut Vec<Command>) {
    let record = if is_recording { RichText::new("Stop").color(RED) } else { "Record".into() };
    let picture = "Saves a PNG of the window's size in the working folder";
    let tools = [
        (
            "Open…".into(),
            Command::Key(Action::Open),
            "Opens a mesh, maps, an environment or a scene. Or drop them here",
        ),
        (
            "Save…".into(),
            Command::Ask(Dialog::Save),
            "Saves the scene, or the picture, under a name that you choose",
        ),
        ("Export…".into(), Command::Ask(Dialog::Export), "Writes the displaced mesh, as set under Export"),
        (
            record,
            Command::Key(Action::ToggleRecording),
            "Records the picture to a video in the working folder",
        ),
        ("Picture".into(), Command::Key(Action::Screenshot), picture),
        ("Copy flags".into(), Command::CopyCommandLine, "Copies the command line that shows the same"),
        ("Undo".into(), Command::Key(Action::Undo), "Takes back the last change"),
        ("Redo".into(), Command::Key(Action::Redo), "Makes it again"),
        (
            "Restore".into(),
            Command::Key(Action::Restore),
            "Opens settings that were not saved before quitting; again for older ones",
        ),
    ];
    let scenes = SCENES.iter().enumerate().map(|(index, scene)| {
        let label = RichText::new(format!("{}  {}", index + 1, scene.name)).color(FAINT);
        (label, Command::Key(Action::OpenScene(index)), scene.summary())
    });
    let all: Vec<(RichText, Command, &str)> = tools.into_iter().chain(scenes).collect();
    for (line, three) in all.chunks(3).enumerate() {
        ui.add_space(if line == 3 { 4.0 } else { 0.0 });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (label, command, help) in three {
                let keys = match command {
                    Command::Key(action) => vec![action.key()],
                    Command::Ask(Dialog::Save) => vec![Action::SaveScene.key()],
                    _ => Vec::new(),
                };
                let button = ui.add_sized([92.0, 22.0], Button::new(label.clone()).truncate());
                if button.on_hover_ui(|ui| tooltip(ui, help, &keys, None)).clicked() {
                    commands.push(command.clone());
                }
            }
        });
    }
}

fn section(ui: &mut Ui, title: &str, is_open: bool, body: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).size(14.0).color(ACCENT)).default_open(is_open);
    header.show_unindented(ui, |ui| {
        body(ui);
        ui.add_space(4.0);
    });
}

fn settings(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let settings = state.loader.intended(&state.settings);
    let situation = Situation::new(state, &settings);
    let defaults = state.with_window_defaults(Settings { camera: settings.camera, ..Settings::default() });
    let defaults = defaults.with_defaults(&[Key::camera]);
    for group in DECLARATIONS.chunk_by(|a, b| a.group == b.group) {
        let rows: Vec<_> = group.iter().filter(|declared| situation.needs(declared)).collect();
        if !rows.is_empty() {
            section(ui, group[0].group, OPEN_AT_FIRST.contains(&group[0].group), |ui| {
                commands.extend(
                    rows.into_iter().filter_map(|declared| row::show(ui, declared, &situation, &defaults)),
                );
            });
        }
    }
}

fn times(ui: &mut Ui, passes: &[(&str, f64)]) {
    let longest = passes.iter().map(|pass| pass.1).fold(1e-9, f64::max);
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
