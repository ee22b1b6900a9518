//! What the keys do, in one table that serves both their handling and the help sheet.

use egui::{Key, Modifiers};

use crate::settings::Key as Setting;
use crate::settings::SCENES;

/// A command from a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Edit(Edit),
    ToggleComparison,
    ToggleFreeze,
    /// Switches between clicks that keep faces and clicks that choose them.
    SwitchClicks,
    /// Marks thin walls, folds and crossings on the model, or takes the marks away.
    CheckPrint,
    TogglePause,
    /// Moves the timeline's playhead by a second.
    Earlier,
    Later,
    PreviousKey,
    NextKey,
    Rewind,
    AddKey,
    RemoveKey,
    ResetCamera,
    TogglePanel,
    ToggleOverlays,
    ToggleHelp,
    ToggleRecording,
    /// Starts or stops a recording that also shows each key's notice.
    ToggleRecordingWithNotices,
    Undo,
    Redo,
    /// Opens the settings that were not saved before quitting.
    Restore,
    Screenshot,
    SaveScene,
    Open,
    /// Opens the built-in scene with this index.
    OpenScene(usize),
    Quit,
}

/// A command that changes what is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    ToggleTexture,
    ToggleNoise,
    ToggleAo,
    NextAo,
    NextLod,
    MoreDetail,
    LessDetail,
    MoreRelief,
    LessRelief,
    ToggleWireframe,
    ToggleCage,
    NextView,
    NextNormals,
    NextShape,
    NextTechnique,
}

pub(super) struct Binding {
    pub modifiers: Modifiers,
    /// The keys that do it. The help sheet shows the first.
    pub keys: &'static [Key],
    pub action: Action,
    pub help: &'static str,
    /// Whether holding the key repeats it.
    pub repeats: bool,
}

const fn key(keys: &'static [Key], action: Action, help: &'static str) -> Binding {
    Binding { modifiers: Modifiers::NONE, keys, action, help, repeats: false }
}

const fn edit(keys: &'static [Key], edit: Edit, help: &'static str) -> Binding {
    key(keys, Action::Edit(edit), help)
}

const fn scene(keys: &'static [Key], index: usize) -> Binding {
    key(keys, Action::OpenScene(index), SCENES[index].name)
}

/// Every key, under its heading on the help sheet.
pub(super) const BINDINGS: &[(&str, &[Binding])] = &[
    (
        "Surface",
        &[
            edit(&[Key::T], Edit::ToggleTexture, "Texture on or off"),
            edit(&[Key::N], Edit::ToggleNoise, "Noise on or off"),
            edit(&[Key::CloseBracket], Edit::MoreRelief, "More relief").repeating(),
            edit(&[Key::OpenBracket], Edit::LessRelief, "Less relief").repeating(),
            edit(&[Key::Plus, Key::Equals, Key::PageUp], Edit::MoreDetail, "More detail").repeating(),
            edit(&[Key::Minus, Key::PageDown], Edit::LessDetail, "Less detail").repeating(),
            edit(&[Key::L], Edit::NextLod, "Next LOD mode"),
            key(&[Key::Z], Action::ToggleFreeze, "Freeze the detail"),
            edit(&[Key::S], Edit::NextShape, "Next shape"),
            key(&[Key::X], Action::SwitchClicks, "Clicks keep or choose"),
            key(&[Key::M], Action::CheckPrint, "Mark a print's flaws"),
        ],
    ),
    (
        "Picture",
        &[
            edit(&[Key::O], Edit::ToggleAo, "AO on or off"),
            edit(&[Key::O], Edit::NextAo, "Next AO method").with(Modifiers::SHIFT),
            edit(&[Key::P], Edit::NextTechnique, "Next technique"),
            edit(&[Key::F], Edit::NextNormals, "Flat or smooth"),
            edit(&[Key::W], Edit::ToggleWireframe, "Wireframe"),
            edit(&[Key::G], Edit::ToggleCage, "Cage"),
            edit(&[Key::V], Edit::NextView, "Next view"),
            key(&[Key::C], Action::ToggleComparison, "Comparison"),
        ],
    ),
    (
        "Time",
        &[
            key(&[Key::Space], Action::TogglePause, "Pause"),
            key(&[Key::K], Action::AddKey, "Add a keyframe"),
            key(&[Key::K], Action::RemoveKey, "Remove it").with(Modifiers::SHIFT),
            key(&[Key::ArrowLeft], Action::Earlier, "A second back").repeating(),
            key(&[Key::ArrowRight], Action::Later, "A second on").repeating(),
            key(&[Key::ArrowLeft], Action::PreviousKey, "Previous key").with(Modifiers::SHIFT).repeating(),
            key(&[Key::ArrowRight], Action::NextKey, "Next key").with(Modifiers::SHIFT).repeating(),
            key(&[Key::Home], Action::Rewind, "To the start"),
        ],
    ),
    (
        "Window",
        &[
            key(&[Key::Z], Action::Undo, "Undo").with(Modifiers::COMMAND).repeating(),
            key(&[Key::Z], Action::Redo, "Redo").with(Modifiers::COMMAND.plus(Modifiers::SHIFT)).repeating(),
            key(&[Key::Enter], Action::ResetCamera, "Reset the camera"),
            key(&[Key::Tab], Action::TogglePanel, "Panel"),
            key(&[Key::Tab], Action::ToggleOverlays, "All overlays").with(Modifiers::SHIFT),
            key(&[Key::H], Action::ToggleHelp, "This sheet"),
            key(&[Key::Escape], Action::Quit, "Quit"),
        ],
    ),
    (
        "Files",
        &[
            key(&[Key::O], Action::Open, "Open").with(Modifiers::COMMAND),
            key(&[Key::S], Action::SaveScene, "Save the scene").with(Modifiers::COMMAND),
            key(&[Key::R], Action::Restore, "Unsaved settings").with(Modifiers::COMMAND),
            key(&[Key::F12], Action::Screenshot, "Save a picture"),
            key(&[Key::R], Action::ToggleRecording, "Record, or stop"),
            key(&[Key::R], Action::ToggleRecordingWithNotices, "Record with notices").with(Modifiers::SHIFT),
        ],
    ),
    (
        "Scenes",
        &[
            scene(&[Key::Num1], 0),
            scene(&[Key::Num2], 1),
            scene(&[Key::Num3], 2),
            scene(&[Key::Num4], 3),
            scene(&[Key::Num5], 4),
            scene(&[Key::Num6], 5),
            scene(&[Key::Num7], 6),
            scene(&[Key::Num8], 7),
            scene(&[Key::Num9], 8),
        ],
    ),
];

/// The key that a press stands for. Keys in the row of digits go by their position, since on AZERTY that row types `'`
/// and `-`. Brackets are the exception, because many layouts have them only in that row.
pub(super) fn key_meant(typed: Key, place: Option<Key>) -> Key {
    let is_digit = |key: &Key| key.name().parse::<u8>().is_ok();
    let has_no_other_place =
        [Key::OpenBracket, Key::CloseBracket, Key::PageUp, Key::PageDown].contains(&typed);
    place.filter(|place| is_digit(place) && !has_no_other_place).unwrap_or(typed)
}

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().flat_map(|(_, group)| *group)
}

impl Binding {
    const fn with(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Finds the binding of a key press. Shift and Alt count only if a binding asks for them, since many layouts need
    /// them just to type `+` or `[`.
    pub fn of_press(key: Key, held: Modifiers) -> Option<&'static Self> {
        let matches = |row: &&Self| row.keys.contains(&key) && held.matches_logically(row.modifiers);
        bindings().filter(matches).max_by_key(|row| (row.modifiers.command, row.modifiers.shift))
    }

    /// The key as it is printed on a keyboard.
    pub fn label(&self) -> String {
        let name = match self.keys[0] {
            Key::Escape => "Esc",
            arrow @ (Key::ArrowLeft | Key::ArrowRight) => arrow.name(),
            other => other.symbol_or_name(),
        };
        match egui::ModifierNames::NAMES.format(&self.modifiers, cfg!(target_os = "macos")) {
            held if held.is_empty() => name.to_owned(),
            held => format!("{held}+{name}"),
        }
    }
}

impl Action {
    /// The label of this action's key.
    pub fn key(self) -> String {
        bindings().find(|row| row.action == self).map(Binding::label).unwrap_or_default()
    }
}

/// The labels of the keys that change a setting.
pub(super) fn keys_of(setting: Setting) -> Vec<String> {
    let changes = |action| match action {
        Action::Edit(Edit::ToggleTexture | Edit::ToggleNoise) => setting == Setting::displace,
        Action::Edit(Edit::ToggleAo | Edit::NextAo) => setting == Setting::ao,
        Action::Edit(Edit::NextLod) => setting == Setting::lod,
        Action::Edit(Edit::MoreDetail | Edit::LessDetail) => {
            matches!(setting, Setting::edge_pixels | Setting::detail | Setting::level)
        }
        Action::Edit(Edit::MoreRelief | Edit::LessRelief) => setting == Setting::amount,
        Action::Edit(Edit::ToggleWireframe) => setting == Setting::wireframe,
        Action::Edit(Edit::ToggleCage) => setting == Setting::cage,
        Action::Edit(Edit::NextView) => setting == Setting::view,
        Action::Edit(Edit::NextNormals) => setting == Setting::normals,
        Action::Edit(Edit::NextShape) => setting == Setting::shape,
        Action::Edit(Edit::NextTechnique) => setting == Setting::technique,
        Action::ToggleComparison => setting == Setting::compare,
        Action::TogglePause => matches!(setting, Setting::spin | Setting::drift),
        Action::ResetCamera => matches!(setting, Setting::eye | Setting::target),
        _ => false,
    };
    bindings().filter(|row| changes(row.action)).map(Binding::label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn action(key: Key, held: Modifiers) -> Option<Action> {
        Binding::of_press(key, held).map(|row| row.action)
    }

    #[test]
    fn no_row_hides_another() {
        for row in bindings() {
            for &key in row.keys {
                assert_eq!(action(key, row.modifiers), Some(row.action), "{}", row.label());
            }
        }
    }

    #[test]
    fn on_azerty_the_digits_open_scenes_and_letters_go_by_their_caps() {
        for (typed, place, meant) in [
            (Key::Minus, Key::Num6, Key::Num6),
            (Key::Quote, Key::Num4, Key::Num4),
            (Key::OpenBracket, Key::Num5, Key::OpenBracket),
            (Key::Z, Key::W, Key::Z),
        ] {
            assert_eq!(key_meant(typed, Some(place)), meant);
        }
    }

    #[test]
    fn shift_may_type_a_key_but_control_makes_it_another() {
        assert_eq!(action(Key::Plus, Modifiers::SHIFT), Some(Action::Edit(Edit::MoreDetail)));
        assert_eq!(action(Key::T, Modifiers::CTRL), None);
        assert_eq!(Action::Edit(Edit::NextAo).key(), "Shift+O");
    }
}
