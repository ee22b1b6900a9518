//! Which part of a picture gives its heights, and which its opacity.

use rayon::prelude::*;

use super::Image;
use crate::settings::HeightChannel;

/// A picture lies on a transparent ground once this share of it is wholly clear.
const CLEAR_SHARE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Band {
    Channel(usize),
    Luminance,
}

impl Image {
    /// Chooses the band for [`Self::into_heights`] and [`Self::facts`]. Returns what the user should know of that choice.
    pub fn choose_heights(&mut self, asked: HeightChannel) -> Result<Option<String>, String> {
        let color = |channel| Band::Channel(if self.channels < 3 { 0 } else { channel });
        let (band, doubt) = match asked {
            HeightChannel::Auto => self.likeliest_band(),
            HeightChannel::Red => (color(0), None),
            HeightChannel::Green => (color(1), None),
            HeightChannel::Blue => (color(2), None),
            HeightChannel::Luminance => (Band::Luminance, None),
            HeightChannel::Alpha => {
                let alpha = self.alpha_channel().ok_or("it has no alpha; choose another --height-channel")?;
                (Band::Channel(alpha), None)
            }
        };
        self.band = band;
        let is_constant = !self.varies(|pixel| self.level(pixel));
        Ok(doubt.or(is_constant.then(|| "has one height everywhere, so it gives no relief".into())))
    }

    pub fn has_logo_in_alpha(&self) -> bool {
        self.varying_alpha().is_some_and(|alpha| self.is_logo(alpha, self.is_grey()))
    }

    /// Whether it tells opacity by its alpha, as against its grey.
    pub fn has_opacity_in_alpha(&self) -> bool {
        self.varying_alpha().is_some() || (self.alpha_channel().is_some() && !self.is_grey())
    }

    pub(super) fn band_name(&self) -> &'static str {
        match self.band {
            Band::Luminance => "luminance",
            Band::Channel(channel) if Some(channel) == self.alpha_channel() => "alpha",
            Band::Channel(channel) => ["red", "green", "blue"][channel],
        }
    }

    pub(super) fn luminance(&self, pixel: usize) -> f32 {
        // In this form a grey pixel keeps its value exactly.
        let [red, green, blue] = self.rgb(pixel);
        green + 0.2126 * (red - green) + 0.0722 * (blue - green)
    }

    /// Red, as in a shader, unless the content is plainly elsewhere.
    fn likeliest_band(&self) -> (Band, Option<String>) {
        let (alpha, is_grey) = (self.varying_alpha(), self.is_grey());
        if let Some(alpha) = alpha.filter(|&alpha| self.is_logo(alpha, is_grey)) {
            return (Band::Channel(alpha), None);
        }
        let colors = if self.channels < 3 { 0..1 } else { 0..3 };
        let varying: Vec<_> =
            colors.filter(|&channel| self.varies(|pixel| self.sample(pixel, channel))).collect();
        let chosen = varying.first().copied().unwrap_or(0);
        let name = if is_grey { "grey" } else { ["red", "green", "blue"][chosen] };
        let unused = match (!is_grey && varying.len() > 1, alpha.is_some()) {
            (true, true) => Some("other colours and its alpha"),
            (true, false) => Some("other colours"),
            (false, true) => Some("alpha"),
            (false, false) => None,
        };
        let vectors = if !is_grey && varying.len() > 1 { ", and --vector-map takes all three" } else { "" };
        let doubt = |unused| {
            format!("gives heights by its {name}, and not by its {unused}; --height-channel chooses{vectors}")
        };
        (Band::Channel(chosen), unused.map(doubt))
    }

    /// Whether its shape is in its alpha: what shows is of one colour, or is artwork on a clear ground.
    fn is_logo(&self, alpha: usize, is_grey: bool) -> bool {
        let (white, opacity) = (self.white(), |pixel| self.sample(pixel, alpha));
        let most = self.pixels().map(opacity).reduce(|| 0.0, f32::max);
        // Editors leave any colour in pixels that hardly show.
        let shown =
            self.pixels().filter(|&pixel| opacity(pixel) >= 0.9 * most).map(|pixel| self.luminance(pixel));
        let [darkest, lightest] = super::finite_range(shown);
        let share = |count: usize| count as f64 / self.pixel_count() as f64;
        let clear = share(self.pixels().filter(|&pixel| opacity(pixel) == 0.0).count());
        let solid = share(self.pixels().filter(|&pixel| opacity(pixel) == most).count());
        let is_cut_out = clear > CLEAR_SHARE && clear + solid > 0.75;
        let is_plain = !self.varies(|pixel| self.luminance(pixel));
        is_plain || (is_cut_out && (!is_grey || lightest - darkest <= 0.01 * white))
    }

    pub fn has_varying_alpha(&self) -> bool {
        self.varying_alpha().is_some()
    }

    fn varying_alpha(&self) -> Option<usize> {
        self.alpha_channel().filter(|&alpha| self.varies(|pixel| self.sample(pixel, alpha)))
    }

    fn varies(&self, value: impl Fn(usize) -> f32 + Sync) -> bool {
        self.pixels().any(|pixel| value(pixel) != value(0))
    }
}
