//! Judges by its pixels whether a picture is grey, or holds normals, vectors or a logo.
//!
//! These tests are the evidence for the guesses in `role.rs` and `height_channel.rs`.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::formats::picture::{DecodedImage, SampleType};

/// A tint of at most this share of a picture's contrast does not make it a colour picture. Scans and re-saved JPEGs of
/// grey patterns have about 0.03, and a photograph of grey rock has 0.12.
const FAINT_TINT: f32 = 0.06;
/// Lossy compression leaves a tint stronger than [`FAINT_TINT`] in at most this share of the pixels.
const STRAY_PIXELS: f64 = 1e-3;
/// Lossy compression leaves no tint of this share of white. A thin red line on a grey map has more.
const STRAY_TINT: f32 = 0.2;

/// Artwork on a transparent background has at least this share of wholly clear pixels.
const CLEAR_SHARE: f64 = 0.02;
/// Cut-out artwork has at least this share of pixels that are wholly clear or wholly solid. The rest are soft edges.
const HARD_SHARE: f64 = 0.75;

/// Artwork has edges inside it if this share of its solid pixels lies at a step of the next share of white.
const EDGE_SHARE: f64 = 0.003;
const EDGE_STEP: f32 = 0.1;
/// The least opacity of a solid pixel.
const SOLID: f32 = 0.99;

/// About this many pixels are enough to judge a whole picture by.
const SAMPLES: usize = 20_000;

fn is_float(picture: &DecodedImage) -> bool {
    picture.sample_type() == SampleType::Float
}

/// The colours of some pixels from all over the picture.
fn some_colors(picture: &DecodedImage) -> impl Iterator<Item = Vec3> {
    // An odd stride does not keep to a few columns of a map whose width is a power of two.
    let stride = (picture.pixel_count() / SAMPLES) | 1;
    (0..picture.pixel_count()).step_by(stride).map(|pixel| picture.color(pixel))
}

fn tint(color: Vec3) -> f32 {
    color.max_element() - color.min_element()
}

pub(crate) fn pixels_not_finite(picture: &DecodedImage) -> usize {
    picture.pixels().filter(|&pixel| !picture.color(pixel).is_finite()).count()
}

/// Whether the colour channels differ by no more than rounding.
pub(crate) fn is_pure_grey(picture: &DecodedImage) -> bool {
    let rounding = picture.white() * if is_float(picture) { 0.001 } else { 0.008 };
    let has_color = |color: Vec3| tint(color) > rounding + 0.01 * color.max_element().abs();
    !picture.has_rgb() || !picture.pixels().any(|pixel| has_color(picture.color(pixel)))
}

/// Whether the picture is purely grey, or has only the faint tint that scanners and JPEG leave.
pub(crate) fn is_grey(picture: &DecodedImage) -> bool {
    is_pure_grey(picture) || (!is_float(picture) && has_only_faint_tint(picture))
}

fn has_only_faint_tint(picture: &DecodedImage) -> bool {
    if picture.pixels().any(|pixel| tint(picture.color(pixel)) > STRAY_TINT * picture.white()) {
        return false;
    }
    let [darkest, lightest] = range(picture.pixels().map(|pixel| picture.luminance(pixel)));
    let faint = FAINT_TINT * (lightest - darkest);
    let tinted = picture.pixels().filter(|&pixel| tint(picture.color(pixel)) > faint).count();
    tinted as f64 <= STRAY_PIXELS * picture.pixel_count() as f64
}

fn range(values: impl ParallelIterator<Item = f32>) -> [f32; 2] {
    let widest =
        |[low, high]: [f32; 2], [other_low, other_high]: [f32; 2]| [low.min(other_low), high.max(other_high)];
    values.map(|value| [value; 2]).reduce(|| [f32::INFINITY, f32::NEG_INFINITY], widest)
}

/// The standard deviation of red, green and blue.
pub(crate) fn contrast(picture: &DecodedImage) -> Vec3 {
    let colors =
        || picture.pixels().map(|pixel| picture.color(pixel).as_dvec3()).filter(|color| color.is_finite());
    let count = colors().count().max(1) as f64;
    let mean = colors().sum::<DVec3>() / count;
    let variance = colors().map(|color| (color - mean) * (color - mean)).sum::<DVec3>() / count;
    variance.map(f64::sqrt).as_vec3()
}

/// The stored value that stands for white, if it is not the one that the sample type implies.
///
/// A satellite's 12-bit counts come in 16-bit samples, and GIS programs save bytes as floats. Taken at face value, the
/// first is black and the second is white.
pub(crate) fn white_of_measured_colors(picture: &DecodedImage) -> Option<f32> {
    if !picture.is_georeferenced() || picture.stored_bits() <= 8 {
        return None;
    }
    let mut levels: Vec<f32> = some_colors(picture)
        .map(Vec3::max_element)
        .filter(|level| level.is_finite() && *level > 0.0)
        .collect();
    levels.sort_by(f32::total_cmp);
    // The brightest hundredth is clouds and glints.
    let bright = *levels.get(levels.len() * 99 / 100)?;
    let brightest = *levels.last()?;
    match bright / picture.white() {
        0.25..=2.0 => None,
        _ if is_float(picture) && bright < 1.0 => None,
        _ if (64.0..=255.0).contains(&brightest) => Some(255.0),
        _ => Some(bright),
    }
}

/// Whether a mask has only the whole numbers 0 and 1, as GIS programs and array libraries write true and false.
pub(crate) fn is_boolean(mask: &DecodedImage) -> bool {
    !is_float(mask) && range(mask.pixels().map(|pixel| mask.color(pixel).max_element())) == [0.0, 1.0]
}

/// Decodes some pixels as if the picture were a normal map.
fn as_normals(picture: &DecodedImage) -> Vec<Vec3> {
    let colors = some_colors(picture).map(|color| color / picture.white());
    // Bakers leave the gaps of an atlas black.
    colors.filter(|color| color.max_element() > 0.05).map(|color| 2.0 * color - 1.0).collect()
}

fn mean(vectors: &[Vec3]) -> Vec3 {
    vectors.iter().sum::<Vec3>() / vectors.len() as f32
}

/// The share of the vectors for which `holds` is true.
fn share(vectors: &[Vec3], holds: impl Fn(Vec3) -> bool) -> f32 {
    vectors.iter().filter(|vector| holds(**vector)).count() as f32 / vectors.len() as f32
}

/// Whether the pixels are unit vectors that on the whole point straight out, as in a tangent-space normal map.
pub(crate) fn looks_like_normals(picture: &DecodedImage) -> bool {
    let vectors = as_normals(picture);
    let mean = mean(&vectors);
    let is_unit = |vector: Vec3| vector.z > -0.05 && (0.7..1.2).contains(&vector.length());
    let is_three_channel = mean.z > 0.6 && share(&vectors, is_unit) >= 0.8;
    // Without Z, the evidence is that X and Y lie in the unit disc, on both sides of its middle.
    let is_on_both_sides = |axis: Vec2| {
        [axis, -axis].into_iter().all(|side| share(&vectors, |vector| vector.xy().dot(side) > 0.03) > 0.01)
    };
    let is_two_channel = || {
        has_no_z(&vectors)
            && share(&vectors, |vector| vector.xy().length() < 1.02) > 0.97
            && Vec2::AXES.into_iter().all(is_on_both_sides)
    };
    mean.xy().length() < 0.25 && (is_three_channel || is_two_channel())
}

/// Whether a normal map holds only X and Y, as those from game engines do (BC5). Its blue is then black or middle
/// grey all over, which no normal that faces outward has.
pub(crate) fn lacks_z(normal_map: &DecodedImage) -> bool {
    has_no_z(&as_normals(normal_map))
}

fn has_no_z(vectors: &[Vec3]) -> bool {
    let usual = mean(vectors).z;
    // The tolerance is for JPEG, which lets red and green bleed into blue.
    usual < 0.1 && share(vectors, |vector| (vector.z - usual).abs() < 0.2) > 0.95
}

/// Whether the picture looks like a vector displacement map. It must be in colour, and often well below zero, as no
/// colour or radiance is. Most of its vectors must not be of unit length, since that would make it a normal map.
pub(crate) fn looks_like_vectors(picture: &DecodedImage) -> bool {
    if !picture.has_rgb() || picture.sample_type() == SampleType::Unsigned {
        return false;
    }
    let vectors: Vec<Vec3> =
        some_colors(picture).filter(|vector| vector.is_finite() && *vector != Vec3::ZERO).collect();
    share(&vectors, |vector| vector.min_element() < -0.2 * vector.abs().max_element()) > 0.05
        && share(&vectors, |vector| (vector.length() - 1.0).abs() < 0.02) < 0.8
        && vectors.iter().any(|vector| vector.yz() != Vec2::ZERO)
        && !is_pure_grey(picture)
}

/// Whether the picture's shape is in its alpha: the visible part is of one colour, or is artwork on a clear background.
pub(crate) fn is_logo(picture: &DecodedImage) -> bool {
    if !picture.has_varying_alpha() {
        return false;
    }
    let opacity = |pixel| picture.alpha(pixel).unwrap_or_default();
    let most = picture.pixels().map(opacity).reduce(|| 0.0, f32::max);
    // Editors leave any colour in pixels that hardly show.
    let shown = picture.pixels().filter(|&pixel| opacity(pixel) >= 0.9 * most);
    let [darkest, lightest] = range(shown.map(|pixel| picture.luminance(pixel)));
    let share_at = |level: f32| {
        picture.pixels().filter(|&pixel| opacity(pixel) == level).count() as f64
            / picture.pixel_count() as f64
    };
    let clear = share_at(0.0);
    let solid = share_at(most);
    let is_cut_out = clear > CLEAR_SHARE && clear + solid > HARD_SHARE;
    let is_plain = !picture.varies(|pixel| picture.luminance(pixel));
    is_plain || (is_cut_out && (!is_grey(picture) || lightest - darkest <= 0.01 * picture.white()))
}

/// Whether the solid part of a picture has edges of its own, as a badge with lettering does.
pub(crate) fn has_inner_edges(picture: &DecodedImage) -> bool {
    let is_solid = |&pixel: &usize| picture.alpha(pixel).is_none_or(|alpha| alpha >= SOLID * picture.white());
    // Two pixels apart, since anti-aliasing spreads an edge.
    let is_at_edge = |&pixel: &usize| {
        let mut others = [2, 2 * picture.size()[0]]
            .into_iter()
            .filter_map(|step| pixel.checked_sub(step))
            .filter(is_solid);
        others.any(|other| {
            (picture.luminance(pixel) - picture.luminance(other)).abs() > EDGE_STEP * picture.white()
        })
    };
    let solid = || picture.pixels().filter(is_solid);
    solid().filter(is_at_edge).count() as f64 > EDGE_SHARE * solid().count() as f64
}

/// Whether an opacity map holds its opacity in its alpha, rather than in its grey.
pub(crate) fn has_opacity_in_alpha(picture: &DecodedImage) -> bool {
    picture.has_varying_alpha() || (picture.has_alpha() && !is_grey(picture))
}
