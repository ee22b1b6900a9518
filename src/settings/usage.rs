//! The part of a setting's row that says when the setting has an effect, and how the panel offers it.
//!
//! The warnings, the help, the panel and `docs/settings.md` all read these rules, so they cannot disagree.

use super::commands::{CommandName, CommandSet};
use super::needs::Need;

/// The two ends of a setting's slider in the panel. Values beyond them can still be typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SliderSpan {
    /// The whole range that the setting allows.
    AllowedRange,
    Between(f64, f64),
    /// A length. Both ends are multiplied by the object's radius.
    Radii(f64, f64),
    /// A frequency. Both ends are divided by the object's radius.
    PerRadius(f64, f64),
    /// The slider of `--amount`, which runs from zero to a few times the default amount.
    Relief,
    /// The terrain's lowest and highest elevations, or 0 to 1 for a map without units.
    Elevations,
}

/// When a setting has an effect, and how the panel offers it. A row of the table builds one with [`used_by`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub commands: CommandSet,
    /// The conditions that must all hold. A warning names the first that does not.
    pub needs: &'static [Need],
    pub slider: SliderSpan,
    /// Whether a change reads files or filters a map again, which the window does in the background.
    pub reloads: bool,
    /// Whether the window fixes the default camera in place before a change. That camera fits the relief, so it
    /// would otherwise move while the user drags a slider.
    pub pins_camera: bool,
    /// The row's label in the panel, where the setting's own name is too long or says too little.
    pub label: Option<&'static str>,
    pub is_in_panel: bool,
}

pub(super) const fn used_by(commands: CommandSet) -> Usage {
    Usage {
        commands,
        needs: &[],
        slider: SliderSpan::AllowedRange,
        reloads: false,
        pins_camera: false,
        label: None,
        is_in_panel: true,
    }
}

impl Usage {
    pub(super) const fn needs(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    pub(super) const fn slider(self, slider: SliderSpan) -> Self {
        Self { slider, ..self }
    }

    pub(super) const fn reloads(self) -> Self {
        Self { reloads: true, ..self }
    }

    pub(super) const fn pins_camera(self) -> Self {
        Self { pins_camera: true, ..self }
    }

    pub(super) const fn label(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Marks a setting that has no row, since the window manages it in another way.
    pub(super) const fn not_in_panel(self) -> Self {
        Self { is_in_panel: false, ..self }
    }

    /// The conditions that one command checks.
    pub fn needs_in(&self, command: CommandName) -> impl Iterator<Item = Need> + use<> {
        self.needs.iter().copied().filter(move |need| need.commands().contains(command))
    }
}
