//! Guesses which channel of a height map holds its heights.

use super::Guess;
use super::content::{contrast, has_inner_edges, is_grey, is_logo, is_pure_grey};
use crate::formats::picture::DecodedImage;
use crate::settings::{Choice, HeightChannel, Key};

/// A channel with less than this share of the strongest one's contrast is passed over. The red of a red logo on white
/// holds little but JPEG's noise.
const MIN_CONTRAST: f32 = 0.5;

/// The guess is red, which a shader would read, unless the content is plainly elsewhere. A warning comes with it if
/// other channels hold something too.
pub(crate) fn guess(picture: &DecodedImage) -> (Guess<HeightChannel>, Option<String>) {
    let guess = |channel: HeightChannel, evidence: &str| Guess::new(Key::height_channel, channel, evidence);
    let warning = |used: &str, unused: &str| {
        format!("gives heights by its {used}, and not by its {unused}; --height-channel chooses")
    };
    if is_logo(picture) {
        let warning = has_inner_edges(picture).then(|| warning("alpha", "colours"));
        return (guess(HeightChannel::Alpha, "it is a logo, whose shape is in its alpha"), warning);
    }
    let has_alpha = picture.has_varying_alpha();
    if is_grey(picture) {
        let guess = match is_pure_grey(picture) {
            true => guess(HeightChannel::Red, "it is grey"),
            false => guess(HeightChannel::Luminance, "it is grey but for a faint tint"),
        };
        return (guess, has_alpha.then(|| warning("grey", "alpha")));
    }
    let channels = [HeightChannel::Red, HeightChannel::Green, HeightChannel::Blue];
    let contrast = contrast(picture).to_array();
    let strongest = contrast.into_iter().fold(0.0, f32::max);
    let chosen = channels[contrast.iter().position(|&own| own >= MIN_CONTRAST * strongest).unwrap_or(0)];
    let has_other_colors = contrast.iter().filter(|&&own| own > 0.0).count() > 1;
    let unused = match (has_other_colors, has_alpha) {
        (true, true) => Some("other colours and its alpha"),
        (true, false) => Some("other colours"),
        (false, true) => Some("alpha"),
        (false, false) => None,
    };
    let vectors = if has_other_colors { ", and --vector-map takes all three" } else { "" };
    let warning = unused.map(|unused| warning(chosen.name(), unused) + vectors);
    (guess(chosen, "it is the first channel with good contrast"), warning)
}
