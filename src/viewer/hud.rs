//! What is drawn over the picture: the status line, notices and the help sheet.

use std::time::Duration;

use egui::{Align, Align2, Area, Color32, Context, Frame, Grid, Layout, Margin, RichText, Stroke, Ui, Vec2};

use super::edit::{has_noise, has_texture};
use super::keys::{Action, BINDINGS, Edit};
use super::pointer::MOUSE_HELP;
use super::state::{Notice, State};
use crate::output::numbers::{abbreviated, three_digits};
use crate::settings::{Ao, Choice, View};

const TEXT: Color32 = Color32::from_rgb(232, 234, 238);
const FAINT: Color32 = Color32::from_rgb(140, 146, 157);
const ACCENT: Color32 = Color32::from_rgb(255, 190, 110);
const RED: Color32 = Color32::from_rgb(255, 84, 84);
const GLASS: Color32 = Color32::from_rgba_premultiplied(14, 15, 19, 235);

const STATUS_HEIGHT: f32 = 30.0;
const HELP_COLUMN_WIDTH: f32 = 235.0;

/// What the status line shows beside the state.
#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub milliseconds: f64,
    pub triangles: u64,
    pub recorded: Option<Duration>,
}

pub(super) fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.override_text_color = Some(TEXT);
        style.interaction.selectable_labels = false;
        // Every frame of a fade would wake a window that is otherwise at rest.
        style.animation_time = 0.0;
    });
}

pub(super) fn show(context: &Context, state: &State, figures: Figures) {
    if !state.settings.ui {
        return;
    }
    status_line(context, state, figures);
    if state.help_is_open {
        help_sheet(context);
    }
    if let Some(notice) = &state.notice {
        toast(context, notice);
    }
}

fn floating(name: &'static str, anchor: Align2, lift: f32) -> Area {
    Area::new(egui::Id::unique(name)).anchor(anchor, [0.0, -lift]).fade_in(false)
}

fn card(margin: Margin) -> Frame {
    let edge = Stroke::new(1.0, Color32::from_white_alpha(20));
    Frame::new().fill(GLASS).stroke(edge).corner_radius(8).inner_margin(margin)
}

fn key_cap(ui: &mut Ui, label: &str, color: Color32) {
    let cap =
        Frame::new().fill(Color32::from_gray(48)).corner_radius(4).inner_margin(Margin::symmetric(6, 1));
    cap.show(ui, |ui| ui.add(egui::Label::new(RichText::new(label).monospace().color(color)).extend()));
}

fn status_line(context: &Context, state: &State, figures: Figures) {
    let (settings, window) = (&state.settings, context.content_rect());
    let painter = context.layer_painter(egui::LayerId::background());
    let bar = window.with_min_y(window.bottom() - STATUS_HEIGHT);
    painter.rect_filled(bar, 0, GLASS);

    let recorded = figures.recorded.map(|time| time.as_secs());
    let mut facts = vec![
        (format!("{} ms", three_digits(figures.milliseconds)), TEXT),
        (format!("{} triangles", abbreviated(figures.triangles)), TEXT),
    ];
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

    // From the right, and in order of importance: a narrow window shows as many as fit.
    let switches = [
        (Action::ToggleHelp, "help", state.help_is_open),
        (Action::Edit(Edit::ToggleAo), "AO", settings.ao != Ao::Off),
        (Action::Edit(Edit::ToggleNoise), "noise", has_noise(settings.displace)),
        (Action::Edit(Edit::ToggleTexture), "texture", has_texture(settings.displace)),
        (Action::Edit(Edit::NextTechnique), settings.technique.name(), true),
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
        painter.rect_filled(cap, 4, Color32::from_gray(48));
        painter.galley(key_rect.min, key, key_color);
        painter.galley(name_rect.min, name, name_color);
        right = cap.left() - 14.0;
    }
}

fn toast(context: &Context, notice: &Notice) {
    let painter =
        context.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("notice")));
    let (window, padding) = (context.content_rect(), Vec2::new(14.0, 8.0));
    let width = (window.width() - 4.0 * padding.x).clamp(1.0, 640.0);
    let text = painter.layout(notice.text.clone(), egui::FontId::proportional(15.0), TEXT, width);
    let place = window.center_bottom() - Vec2::Y * (STATUS_HEIGHT + 64.0);
    let rect = Align2::CENTER_BOTTOM.anchor_size(place, text.size());
    let mut card = card(Margin::from(padding));
    if notice.is_error {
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
    let columns = groups.len().div_ceil(groups.len().div_ceil(fitting.max(1)));

    floating("help", Align2::CENTER_CENTER, STATUS_HEIGHT / 2.0).show(context, |ui| {
        card(Margin::same(20)).show(ui, |ui| {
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
            key_cap(ui, key, TEXT);
            ui.label(*help);
            ui.end_row();
        }
    });
}
