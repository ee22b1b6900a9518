//! The default layout of a comparison.

use crate::Settings;
use crate::settings::Layout;

/// Where a wipe's divider stands unless it is given or sweeps.
pub(crate) const DEFAULT_DIVIDER: f64 = 0.5;

/// What a picture is drawn for. Each has its own default layout.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    Still,
    Video,
    Window,
}

impl Medium {
    pub fn layout(self, settings: &Settings) -> Layout {
        settings.layout.unwrap_or(match self {
            _ if settings.comparisons().count() > 1 => Layout::Side,
            Self::Window => Layout::Wipe,
            Self::Video if !settings.has_timeline() => Layout::Sequence,
            Self::Video | Self::Still => Layout::Side,
        })
    }
}
