//! What is drawn under and over the picture: the status line, notices, progress and the help sheet.

use std::path::Path;
use std::time::Duration;

use egui::{Align, Align2, Area, Context, Grid, Layout, Margin, ProgressBar, Rect, RichText, Ui, Vec2};

use super::command::Command;
use super::edit::technique_in_words;
use super::highlights;
use super::keys::{Action, BINDINGS, Edit};
use super::notices::Notice;
use super::pointer::MOUSE_HELP;
use super::scrub_bar;
use super::state::State;
use super::task::Status;
use super::theme::{ACCENT, CONTROL, FAINT, PANEL, RED, TEXT, card, key_cap};
use super::window_layout::{SCRUB_HEIGHT, STATUS_HEIGHT};
use crate::output::numbers::{abbreviated, three_digits};
use crate::settings::{Ao, Choice, View};

const HELP_COLUMN_WIDTH: f32 = 235.0;

/// What the overlays show that is not a part of the state.
pub(super) struct Figures<'a> {
    pub milliseconds: f64,
    pub triangles: u64,
    pub recorded: Option<Duration>,
    pub work: Vec<&'a Status>,
}

/// Draws in the space that the panel has left in `ui`.
pub(super) fn show(ui: &Ui, state: &State, figures: Figures, commands: &mut Vec<Command>) {
    let context = ui.ctx();
    let space = ui.available_rect_before_wrap();
    if !state.settings.ui {
        return;
    }
    highlights::hovered_face(context, space, state);
    highlights::flaws(context, space, state);
    if state.window_layout.status_height(true) > 0 {
        status_line(context, space, state, &figures);
        if let Some(timeline) = state.timeline_view() {
            let bar = space
                .with_max_y(space.bottom() - STATUS_HEIGHT)
                .with_min_y(space.bottom() - STATUS_HEIGHT - SCRUB_HEIGHT);
            commands.extend(scrub_bar::show(context, bar, &timeline, state.paused));
        }
    }
    if state.notices.fault.is_some() || !figures.work.is_empty() {
        let width = (space.width() - 48.0).clamp(1.0, 520.0);
        let cards = Area::new(egui::Id::unique("cards")).pivot(Align2::CENTER_TOP).fade_in(false);
        cards.fixed_pos(space.center_top() + Vec2::Y * 12.0).show(context, |ui| {
            if let Some(fault) = &state.notices.fault {
                let room = Vec2::new(width, space.height() / 3.0);
                commands.extend(fault_card(ui, fault, state.notices.folder_to_trust(), room));
            }
            figures.work.iter().for_each(|status| progress_card(ui, status, width));
        });
    }
    if state.help_is_open {
        help_sheet(context);
    }
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        toast(context, space, "Drop a mesh, maps, a folder, an environment or a scene", false);
    } else if let Some(Notice { text, is_error, .. }) = &state.notices.current {
        toast(context, space, text, *is_error);
    }
}

/// Shows the card of errors and warnings, and returns the command of the button that was clicked, if any.
fn fault_card(ui: &mut Ui, text: &str, folder_to_trust: Option<&Path>, room: Vec2) -> Option<Command> {
    let card = card(Margin::same(12)).stroke((1.0, RED)).show(ui, |ui| {
        ui.set_width(room.x);
        let list = egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y);
        list.show(ui, |ui| ui.add(egui::Label::new(text).wrap().selectable(true)));
        let buttons = ui.horizontal(|ui| {
            let dismiss = ui.button("Dismiss").clicked().then_some(Command::DismissFault);
            let trusted = folder_to_trust.filter(|_| ui.button("Trust that folder").clicked());
            dismiss.or(trusted.map(|folder| Command::Trust(folder.into())))
        });
        buttons.inner
    });
    card.inner
}

fn progress_card(ui: &mut Ui, status: &Status, width: f32) {
    let (title, share) = status.describe();
    card(Margin::same(12)).show(ui, |ui| {
        ui.set_width(width);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if status.can_be_cancelled && ui.button("Cancel").clicked() {
                    status.monitor.cancel();
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(title).truncate())
                });
            });
        });
        // Work of unknown length fills the bar over and over.
        let share = share.unwrap_or_else(|| (ui.input(|input| input.time) / 1.5).fract());
        ui.add(ProgressBar::new(share as f32).desired_height(5.0).fill(ACCENT));
    });
}

fn status_line(context: &Context, window: Rect, state: &State, figures: &Figures) {
    let settings = &state.settings;
    let painter = context.layer_painter(egui::LayerId::background());
    let bar = window.with_min_y(window.bottom() - STATUS_HEIGHT);
    painter.rect_filled(bar, 0, PANEL);

    let recorded = figures.recorded.map(|time| time.as_secs());
    let mut facts = vec![
        (format!("{} ms", three_digits(figures.milliseconds)), TEXT),
        (format!("{} triangles", abbreviated(figures.triangles)), TEXT),
    ];
    let scale = painter.ctx().pixels_per_point();
    let cursor = painter.ctx().pointer_hover_pos().map(|place| glam::vec2(place.x, place.y) * scale);
    facts.extend(state.terrain_facts(cursor.map(Into::into)).map(|fact| (fact, TEXT)));
    facts.extend(state.frozen.map(|_| ("detail frozen".into(), ACCENT)));
    facts.extend(state.paused.then(|| ("paused".into(), ACCENT)));
    facts.extend((settings.view != View::Lit).then(|| (format!("{} view", settings.view.name()), ACCENT)));
    let mut left = bar.left() + 12.0;
    if let Some(seconds) = recorded {
        painter.circle_filled([left + 5.0, bar.center().y].into(), 5.0, RED);
        facts.insert(0, (format!("{}:{:02}", seconds / 60, seconds % 60), RED));
        left += 16.0;
    }
    for (text, color) in facts {
        let place = [left, bar.center().y].into();
        left = painter.text(place, Align2::LEFT_CENTER, text, egui::FontId::monospace(12.0), color).right()
            + 16.0;
    }

    // The keys' hints are laid out from the right, most important first. A narrow window shows as many as fit.
    let switches = [
        (Action::ToggleHelp, "help", state.help_is_open),
        (Action::Edit(Edit::ToggleAo), "AO", settings.ao != Ao::Off),
        (Action::Edit(Edit::ToggleNoise), "noise", settings.displace.has_noise()),
        (Action::Edit(Edit::ToggleTexture), "texture", settings.displace.has_texture()),
        (Action::Edit(Edit::NextTechnique), technique_in_words(settings.technique), true),
        (Action::Edit(Edit::ToggleWireframe), "wireframe", settings.wireframe),
        (Action::Edit(Edit::NextLod), &format!("{} LOD", settings.lod.name()), true),
    ];
    let mut right = bar.right() - 12.0;
    for (action, name, on) in switches {
        let [key_color, name_color] = if on { [ACCENT, TEXT] } else { [FAINT, FAINT] };
        let name = painter.layout_no_wrap(name.into(), egui::FontId::proportional(13.0), name_color);
        let key = painter.layout_no_wrap(action.key(), egui::FontId::monospace(12.0), key_color);
        let name_rect = Align2::RIGHT_CENTER.anchor_size([right, bar.center().y].into(), name.size());
        let key_rect = Align2::RIGHT_CENTER.anchor_size(name_rect.left_center() - Vec2::X * 11.0, key.size());
        let cap = key_rect.expand2([5.0, 2.0].into());
        if cap.left() < left {
            break;
        }
        painter.rect_filled(cap, 4, CONTROL);
        painter.galley(key_rect.min, key, key_color);
        painter.galley(name_rect.min, name, name_color);
        right = cap.left() - 14.0;
    }
}

/// Shows a notice near the bottom of the picture.
fn toast(context: &Context, window: Rect, text: &str, is_error: bool) {
    let painter =
        context.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("notice")));
    let padding = Vec2::new(14.0, 8.0);
    let width = (window.width() - 4.0 * padding.x).clamp(1.0, 640.0);
    let text = painter.layout(text.into(), egui::FontId::proportional(15.0), TEXT, width);
    let place = window.center_bottom() - Vec2::Y * (STATUS_HEIGHT + 64.0);
    let rect = Align2::CENTER_BOTTOM.anchor_size(place, text.size());
    let mut card = card(Margin::from(padding));
    if is_error {
        card.stroke.color = RED;
    }
    painter.add(card.paint(rect));
    painter.galley(rect.min, text, TEXT);
}

fn help_sheet(context: &Context) {
    let keys = BINDINGS
        .iter()
        .map(|(title, rows)| (*title, rows.iter().map(|row| (row.label(), row.help)).collect()));
    let mouse = ("Mouse", MOUSE_HELP.iter().map(|(gesture, help)| (gesture.to_string(), *help)).collect());
    let groups: Vec<(&str, Vec<(String, &str)>)> = keys.chain([mouse]).collect();
    let room = (context.content_rect().size() - Vec2::new(64.0, 64.0 + STATUS_HEIGHT)).max(Vec2::splat(1.0));
    let fitting = (room.x / HELP_COLUMN_WIDTH) as usize;
    // The fewest rows of groups that fit, with the groups spread evenly over them.
    let columns = groups.len().div_ceil(groups.len().div_ceil(fitting.max(1)));

    let sheet =
        Area::new(egui::Id::unique("help")).anchor(Align2::CENTER_CENTER, [0.0, -STATUS_HEIGHT / 2.0]);
    sheet.fade_in(false).show(context, |ui| {
        card(Margin::same(20)).fill(PANEL).show(ui, |ui| {
            ui.set_max_size(room);
            egui::ScrollArea::vertical().max_height(room.y).show(ui, |ui| {
                Grid::new("groups").spacing([28.0, 16.0]).show(ui, |ui| {
                    for row in groups.chunks(columns) {
                        for (title, rows) in row {
                            ui.with_layout(Layout::top_down(Align::LEFT), |ui| help_group(ui, title, rows));
                        }
                        ui.end_row();
                    }
                });
            });
        });
    });
}

fn help_group(ui: &mut Ui, title: &str, rows: &[(String, &str)]) {
    ui.label(RichText::new(title).size(15.0).color(ACCENT));
    ui.add_space(4.0);
    Grid::new(title).spacing([10.0, 5.0]).min_col_width(0.0).show(ui, |ui| {
        for (key, help) in rows {
            key_cap(ui, key);
            ui.label(*help);
            ui.end_row();
        }
    });
}
