//! The values of `--ao-strength` and `--ao-blur`, whose flags take more than their public fields' types do.

use super::Settings;
use super::value::{Kind, Value};

/// The strength under `ambient` and `phong`, which the field holds while the setting is automatic.
pub(crate) const CLASSIC_AO_STRENGTH: f64 = 2.0;
/// A blur of this radius spans the tile of random directions, and so cancels its pattern.
pub(super) const DEFAULT_AO_BLUR: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct AoStrength(Option<f64>);

impl AoStrength {
    pub fn of(settings: &Settings) -> Self {
        Self(settings.given_ao_strength())
    }

    pub fn store(self, settings: &mut Settings) {
        settings.ao_strength = self.0.unwrap_or(CLASSIC_AO_STRENGTH);
        settings.insists_on_classic_ao = self.0 == Some(CLASSIC_AO_STRENGTH);
    }
}

impl Value for AoStrength {
    const KIND: Kind = Kind::Number;

    fn parse(text: &str) -> Result<Self, String> {
        Value::parse(text).map(Self)
    }

    fn text(&self) -> Option<String> {
        self.0.text()
    }

    fn numbers(&self) -> Vec<f64> {
        self.0.numbers()
    }
}

impl Settings {
    /// The strength of ambient occlusion, unless it is automatic.
    pub(crate) fn given_ao_strength(&self) -> Option<f64> {
        (self.insists_on_classic_ao || self.ao_strength != CLASSIC_AO_STRENGTH).then_some(self.ao_strength)
    }

    pub(crate) fn with_ao_strength(mut self, strength: f64) -> Self {
        AoStrength(Some(strength)).store(&mut self);
        self
    }
}

/// A radius in pixels, which may also be written as `on` or `off`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct AoBlur(u32);

impl AoBlur {
    pub fn of(settings: &Settings) -> Self {
        Self(settings.ao_blur)
    }

    pub fn store(self, settings: &mut Settings) {
        settings.ao_blur = self.0;
    }
}

impl Value for AoBlur {
    const KIND: Kind = Kind::Integer;

    fn parse(text: &str) -> Result<Self, String> {
        bool::parse(text)
            .map(|is_on| DEFAULT_AO_BLUR * u32::from(is_on))
            .or_else(|_| u32::parse(text))
            .map(Self)
    }

    fn text(&self) -> Option<String> {
        self.0.text()
    }

    fn numbers(&self) -> Vec<f64> {
        self.0.numbers()
    }
}
