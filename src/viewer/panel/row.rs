//! One setting in the panel: its name, a widget for its kind, and a button that resets it.

use std::path::Path;

use egui::{
    Align, Button, ComboBox, DragValue, KeyboardShortcut, Label, Layout, Modifiers, RichText, Slider,
    SliderClamping, TextEdit, Ui,
};

use super::super::command::Command;
use super::super::dialog::Dialog;
use super::super::keys::keys_of;
use super::super::theme::{ACCENT, FAINT, tooltip};
use super::situation::Situation;
use crate::output::numbers::{abbreviated, three_digits};
use crate::settings::{
    Color, DECLARATIONS, Declaration, FormulaText, Key, Kind, OWN_RAMP, SHARED_BY_ALL, Value,
};

/// Lengths are in points.
const HEIGHT: f32 = 20.0;
const LABEL_WIDTH: f32 = 100.0;
const WIDGET_WIDTH: f32 = 156.0;
pub(super) const SLIDER_WIDTH: f32 = 92.0;

/// The label and the widget together, with the gap between them.
pub(super) const WIDTH: f32 = LABEL_WIDTH + 6.0 + WIDGET_WIDTH;

/// A slider is logarithmic if its high end is at least this many times its low end.
const LOGARITHMIC_RATIO: f64 = 50.0;

/// The opacity of a row whose setting has no effect now.
const GREYED: f32 = 0.38;

fn cell<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> egui::InnerResponse<T> {
    ui.allocate_ui_with_layout([width, HEIGHT].into(), Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(width);
        contents(ui)
    })
}

pub(super) fn label(ui: &mut Ui, text: &str) -> egui::Response {
    cell(ui, LABEL_WIDTH, |ui| ui.add(Label::new(text).truncate())).inner
}

/// A setting's label: the one that its row in the table gives, or else its name in words.
pub(super) fn title(declared: &Declaration) -> String {
    let from_name = || (declared.field[..1].to_uppercase() + &declared.field[1..]).replace('_', " ");
    declared.usage.label.map_or_else(from_name, String::from)
}

/// A small ×. It keeps its place when it is hidden.
pub(super) fn reset_button(ui: &mut Ui, is_visible: bool) -> egui::Response {
    ui.add_visible(is_visible, Button::new(RichText::new("×").size(16.0)).frame(false))
}

/// Shows a setting's row, and returns what the user did with it.
///
/// A greyed row can still be edited, since some values bring what they need: a level switches to `--lod fixed`.
pub(super) fn show(
    ui: &mut Ui,
    title: &str,
    declared: &'static Declaration,
    situation: &Situation,
) -> Option<Command> {
    let obstacle = situation.obstacle(declared);
    let explain = |ui: &mut Ui| {
        if let Some(obstacle) = obstacle {
            ui.label(RichText::new(format!("No effect now: it needs {obstacle}.")).color(ACCENT));
        }
        tooltip(ui, &declared.doc(), &keys_of(declared.key), Some(declared.key.as_flag()))
    };
    let contents = |ui: &mut Ui| {
        if obstacle.is_some() {
            ui.multiply_opacity(GREYED);
        }
        label(ui, title).on_hover_ui(explain);
        let edit = cell(ui, WIDGET_WIDTH, |ui| widget(ui, declared, situation, &explain)).inner;
        let is_default = (declared.is_equal)(situation.settings, &situation.defaults);
        let default = (declared.text)(&situation.defaults).unwrap_or("the default".into());
        let reset = reset_button(ui, !is_default).on_hover_text(format!("Back to {default}"));
        if reset.clicked() { Some(Command::Reset(declared)) } else { edit }
    };
    ui.push_id(declared.field, |ui| ui.horizontal(contents).inner).inner
}

/// Shows the control that suits the setting's kind. `explain` fills its tooltip.
fn widget(
    ui: &mut Ui,
    declared: &'static Declaration,
    situation: &Situation,
    explain: &dyn Fn(&mut Ui),
) -> Option<Command> {
    let given = (declared.text)(situation.settings);
    let chosen = (declared.text)(&situation.chosen);
    // A value that the program has chosen is shown fainter than one that the user has given.
    if given.is_none() {
        ui.visuals_mut().widgets.inactive.fg_stroke.color = FAINT;
    }
    let text = match declared.kind {
        Kind::Switch => {
            let mut is_on = given.as_deref() == Some("on");
            ui.checkbox(&mut is_on, "").on_hover_ui(explain).changed().then(|| is_on.to_string())
        }
        Kind::Integer | Kind::Number => number(ui, declared, situation, explain),
        Kind::Vector => vector(ui, declared, situation, explain),
        Kind::Numbers(form) => text_field(ui, given.unwrap_or_default(), form, WIDGET_WIDTH, explain),
        Kind::Animations => text_field(ui, given.unwrap_or_default(), "amount=0..0.4", WIDGET_WIDTH, explain),
        Kind::Text => text_field(ui, given.unwrap_or_default(), "", WIDGET_WIDTH, explain),
        Kind::Formula => formula_field(ui, given.unwrap_or_default(), explain),
        Kind::Color => color(ui, given, explain),
        Kind::Choice(_) if declared.key == Key::ramp && situation.settings.own_ramp().is_some() => {
            text_field(ui, given.unwrap_or_default(), OWN_RAMP, WIDGET_WIDTH, explain)
        }
        Kind::Choice(choices) => {
            let shown = given.clone().unwrap_or_else(|| format!("{} (auto)", chosen.unwrap_or_default()));
            let menu =
                ComboBox::from_id_salt("choice").width(WIDGET_WIDTH).selected_text(shown).show_ui(ui, |ui| {
                    let own =
                        (declared.key == Key::ramp).then_some(&(OWN_RAMP, "Colours of your own, to edit."));
                    choices.iter().chain(own).fold(None, |picked, (name, doc)| {
                        let entry = ui.selectable_label(given.as_deref() == Some(name), *name);
                        picked
                            .or(entry.on_hover_text(doc.replace('`', "")).clicked().then(|| name.to_string()))
                    })
                });
            menu.response.on_hover_ui(explain);
            menu.inner.flatten()
        }
        Kind::Path => {
            let name = given.as_ref().map(|path| Path::new(path).file_name().unwrap_or(path.as_ref()));
            let button = Button::new(name.map_or("Choose…".into(), |name| name.to_string_lossy())).truncate();
            let is_clicked = ui.add_sized([WIDGET_WIDTH, HEIGHT], button).on_hover_ui(explain).clicked();
            return is_clicked.then_some(Command::Ask(Dialog::Setting(declared)));
        }
        Kind::Comparison | Kind::Resolution => comparison(ui, given.unwrap_or_default(), explain),
    };
    text.map(|text| Command::Set(declared, text))
}

/// Parses a number as egui does, and also accepts the decimal comma that many keypads type.
fn typed_number(text: &str) -> Option<f64> {
    text.replace(char::is_whitespace, "").replace('−', "-").replace(',', ".").parse().ok()
}

fn number_field(value: &mut f64) -> DragValue<'_> {
    DragValue::new(value).custom_parser(typed_number).update_while_editing(false)
}

/// A slider and a number field. Returns the new value as text if it has changed.
fn number(
    ui: &mut Ui,
    declared: &Declaration,
    situation: &Situation,
    explain: &dyn Fn(&mut Ui),
) -> Option<String> {
    let span = situation.slider_ends(declared);
    let is_whole = declared.kind == Kind::Integer;
    let chosen = (declared.numbers)(&situation.chosen).first().copied();
    let before = chosen.unwrap_or(*span.start());
    let mut value = before;
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    let is_logarithmic = *span.start() > 0.0 && span.end() / span.start() >= LOGARITHMIC_RATIO;
    let speed = if is_logarithmic { 0.01 * before } else { 0.003 * (span.end() - span.start()) };
    let slider = Slider::new(&mut value, span).logarithmic(is_logarithmic).clamping(SliderClamping::Never);
    ui.add(slider.show_value(false).handle_shape(egui::style::HandleShape::Circle)).on_hover_ui(explain);

    let format = move |value: f64, _| match chosen {
        None => "auto".into(),
        Some(_) if is_whole && value >= 1e6 => abbreviated(value as u64),
        Some(_) if is_whole => format!("{value:.0}"),
        Some(_) => three_digits(value),
    };
    let field = number_field(&mut value).speed(speed).custom_formatter(format);
    let field = ui.add_sized([ui.available_width(), HEIGHT], field.clip_text(true)).on_hover_ui(explain);
    // A dragged value stops at the end of the range. A typed one is passed on, so that the user is told why it is
    // refused.
    if let Some(range) = declared.range.as_ref().filter(|_| field.dragged()) {
        value = value.clamp(*range.start(), *range.end());
    }
    let value = if is_whole { value.round().max(0.0) } else { value };
    (value != before).then(|| value.to_string())
}

/// Three number fields. Returns the new value as text if it has changed.
fn vector(
    ui: &mut Ui,
    declared: &Declaration,
    situation: &Situation,
    explain: &dyn Fn(&mut Ui),
) -> Option<String> {
    let before = (declared.numbers)(&situation.chosen);
    let mut values = before.clone();
    let unit = if matches!(declared.key, Key::eye | Key::target) { situation.radius() } else { 1.0 };
    ui.spacing_mut().item_spacing.x = 3.0;
    for value in &mut values {
        let format = |value: f64, _| if value.abs() < 5e-4 * unit { "0".into() } else { three_digits(value) };
        let field = number_field(value).speed(0.01 * unit).custom_formatter(format);
        ui.add_sized([(WIDGET_WIDTH - 6.0) / 3.0, HEIGHT], field.clip_text(true)).on_hover_ui(explain);
    }
    (values != before).then(|| values.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
}

/// A text field. Returns the text when the field loses the focus, or `none` if it was left empty.
fn text_field(
    ui: &mut Ui,
    given: String,
    hint: &str,
    width: f32,
    explain: &dyn Fn(&mut Ui),
) -> Option<String> {
    let draft = ui.make_persistent_id("draft");
    let mut text = ui.data_mut(|data| data.remove_temp(draft)).unwrap_or(given.clone());
    let field =
        ui.add_sized([width, HEIGHT], TextEdit::singleline(&mut text).hint_text(hint)).on_hover_ui(explain);
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft, text.clone()));
    }
    (field.lost_focus() && text != given).then(|| if text.trim().is_empty() { "none".into() } else { text })
}

/// A field that grows with its formula. Enter applies it, and Shift+Enter starts a line. A formula with a mistake stays in
/// the field to be mended, until the setting changes in another way.
fn formula_field(ui: &mut Ui, given: String, explain: &dyn Fn(&mut Ui)) -> Option<String> {
    let draft = ui.make_persistent_id(("draft", &given));
    let mut text = ui.data_mut(|data| data.remove_temp(draft)).unwrap_or(given.clone());
    let editor =
        TextEdit::multiline(&mut text).desired_rows(1).desired_width(WIDGET_WIDTH - 8.0).hint_text("none");
    let field = ui
        .add(editor.return_key(KeyboardShortcut::new(Modifiers::SHIFT, egui::Key::Enter)))
        .on_hover_ui(explain);
    let is_entered =
        field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter) && !input.modifiers.shift);
    if is_entered {
        field.surrender_focus();
    }
    let value = if text.trim().is_empty() { "none" } else { &text };
    if (field.has_focus() && !is_entered) || Option::<FormulaText>::parse(value).is_err() {
        ui.data_mut(|data| data.insert_temp(draft, text.clone()));
    }
    ((is_entered || field.lost_focus()) && text != given).then(|| value.into())
}

/// A swatch that opens a colour picker, and a text field.
fn color(ui: &mut Ui, given: Option<String>, explain: &dyn Fn(&mut Ui)) -> Option<String> {
    let Color(mut bytes) =
        given.as_deref().and_then(|text| Color::parse(text).ok()).unwrap_or(Color([128; 3]));
    let picked = ui.color_edit_button_srgb(&mut bytes).changed().then(|| Color(bytes).text()).flatten();
    picked.or(text_field(ui, given.unwrap_or_default(), "none", ui.available_width(), explain))
}

/// A text field for any comparison, and a menu that compares all the values of one setting.
fn comparison(ui: &mut Ui, given: String, explain: &dyn Fn(&mut Ui)) -> Option<String> {
    let typed = text_field(ui, given, "ao=off,ssao", WIDGET_WIDTH - 30.0, explain);
    let menu = ComboBox::from_id_salt("all").width(0.0).selected_text("").height(400.0).show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.label(RichText::new("Every value of").color(FAINT));
        let comparable = DECLARATIONS.iter().filter(|other| !SHARED_BY_ALL.contains(&other.key));
        comparable.fold(None, |picked, other| {
            let values = match other.kind {
                Kind::Switch => vec!["off", "on"],
                Kind::Choice(choices) => choices.iter().map(|(name, _)| *name).collect(),
                _ => return picked,
            };
            let is_clicked = ui.selectable_label(false, other.name()).clicked();
            picked.or(is_clicked.then(|| format!("{}={}", other.name(), values.join(","))))
        })
    });
    typed.or(menu.inner.flatten())
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_taken_as_people_type_them() {
        let numbers = ["0,25", " 1 000 000", "−2.5", "1,2,3"].map(super::typed_number);
        assert_eq!(numbers, [Some(0.25), Some(1e6), Some(-2.5), None]);
    }
}
