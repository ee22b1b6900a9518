//! The tuning of `--lod screen`: how an edge's size on screen and the bends round it become a level.
//!
//! Everything here is in pixels and follows from `--edge-pixels` alone, so that setting means the same at every size of
//! picture. [`super::metric`] applies these functions to one edge at a time, and [`super::clusters`] tabulates them.

use glam::Vec4;

use crate::surface::source::Bends;

/// The `--edge-pixels` at which the constants here were tuned, on the everyday scenes of `docs/performance.md`.
pub(super) const TUNED_EDGE_PIXELS: f64 = 10.0;

/// How many pixels the surface may stray from its triangles at [`TUNED_EDGE_PIXELS`]. This bounds an estimate of the
/// worst point near an edge, so most of the surface is far nearer: 99% of the noise planet is within 0.9 pixels.
const TOLERANCE_PIXELS: f64 = 1.6047;

/// The shortest segment, as a share of `--edge-pixels`. It bounds the cost of relief that is rough at every scale.
/// With longer segments, over 1% of a rocky surface would be more than a pixel off.
const SHORTEST_SEGMENT: f64 = 0.41;

/// An edge beside a formula's wall counts as this many times as long, since the usual segments would leave the wall ragged.
pub(super) const WALL_STRETCH: f64 = 2.5;
/// A wall is a jump, or any place that may be steeper than this.
pub(super) const WALL_SLOPE: f64 = 10.0;

/// Ground that strays by less than this share of the tolerance is flat, and its segments may be longer than
/// `--edge-pixels`. All other ground is divided down to that length, which gives better normals and outlines.
const FLAT_SHARE: f32 = 1.0 / 8.0;

/// A vertex leaves out relief that is narrower than this share of `--edge-pixels`, which its triangles could only alias.
const VERTEX_FOOTPRINT: f64 = 1.0 / 6.0;

/// On the silhouette of a solid all of the error lies across the view, so the tolerance there is tighter by this share.
/// More would cost many triangles for few pixels.
const SILHOUETTE_GAIN: f32 = 0.1;
/// [`SILHOUETTE_GAIN`] fades to zero where the cosine between the normal and the direction to the eye reaches the
/// reciprocal of this.
const SILHOUETTE_SHARPNESS: f32 = 2.5;

/// An edge that needs a higher level than this is split in two, so that its halves can differ and be culled apart.
pub(super) const SPLIT_LEVEL: f32 = 31.0;
/// Replaces [`SPLIT_LEVEL`] where one level for the whole edge would be wasteful: on an edge that is long, near the
/// eye, or on ground that is partly flat and partly rough.
/// Splitting such an edge early costs patches and saves triangles.
pub(super) const EARLY_SPLIT_LEVEL: f32 = 5.0;
/// An edge is long if it is over this share of the model's radius. The tree could cull little of its patches.
pub(super) const LONG_EDGE: f64 = 0.17;
/// An edge is near if the eye is within this many of its lengths. Its two ends then need very different detail.
pub(super) const NEAR_LENGTHS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tuning {
    /// The length that segments aim for.
    pub edge_pixels: f64,
    /// Only a closed surface has a silhouette where it turns away from the eye.
    pub has_silhouette: bool,
}

impl Tuning {
    /// How many pixels the surface may stray from its triangles. On a smooth surface that grows with the square of
    /// a segment's length.
    pub fn tolerance_pixels(self) -> f64 {
        TOLERANCE_PIXELS * (self.edge_pixels / TUNED_EDGE_PIXELS).powi(2)
    }

    pub fn shortest_pixels(self) -> f64 {
        SHORTEST_SEGMENT * self.edge_pixels
    }

    pub fn footprint_pixels(self) -> f64 {
        VERTEX_FOOTPRINT * self.edge_pixels
    }

    /// The share by which the tolerance is tightened for each of four edges. `facing` is the cosine between each one's
    /// normal and the way to the eye.
    #[inline]
    pub fn silhouette_gain(self, facing: Vec4) -> Vec4 {
        let gain = if self.has_silhouette { SILHOUETTE_GAIN } else { 0.0 };
        gain * (1.0 - SILHOUETTE_SHARPNESS * facing.abs()).max(Vec4::ZERO)
    }

    /// The level of an edge that is `pixels` long on screen. `pixel_height` is the height of relief, in the model's
    /// units, that spans one pixel there.
    #[inline]
    pub fn level(self, bends: &Bends, pixels: f64, pixel_height: f64) -> f32 {
        let aimed = (pixels / self.edge_pixels) as f32;
        let tolerance = (pixel_height * self.tolerance_pixels()) as f32;
        let level = match level_within(bends, tolerance) {
            needed if needed >= aimed => needed.min((pixels / self.shortest_pixels()) as f32),
            _ => level_within(bends, FLAT_SHARE * tolerance).min(aimed),
        };
        level.max(1.0)
    }
}

/// The lowest level at which the surface strays no further than `tolerance`.
fn level_within(bends: &Bends, tolerance: f32) -> f32 {
    match bends.iter().position(|&bend| bend <= tolerance) {
        None => f32::INFINITY,
        Some(0) => 1.0,
        Some(halvings) => {
            // Interpolates as if the error fell with the square of the level, as it does on a smooth surface.
            let strays = Vec4::new(bends[halvings - 1], tolerance, bends[halvings], tolerance);
            let [coarse, wanted, fine, _] =
                strays.max(Vec4::splat(tolerance / 16.0)).sqrt().recip().to_array();
            (1 << (halvings - 1)) as f32 * (1.0 + (wanted - coarse) / (fine - coarse))
        }
    }
}
