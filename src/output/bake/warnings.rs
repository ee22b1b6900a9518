//! What may have spoilt a bake, with the share of it that is affected.

use glam::DVec3;

use super::{BakeSummary, NEGLIGIBLE};
use crate::bake::{MapKind, Sculpt};
use crate::monitor::Monitor;
use crate::output::numbers::three_digits;

/// A base is far from its sculpt where the distance is over this share of the sculpt's size.
const FAR: f64 = 0.1;

fn percent(share: f64) -> String {
    format!("{}%", three_digits(100.0 * share))
}

/// `gaps` are the distances of some points of the base from the sculpt, each with its point.
pub(super) fn of_inputs(sculpt: &Sculpt, gaps: &[(f64, DVec3)], asked_for: &[MapKind], monitor: &Monitor) {
    let far =
        gaps.iter().filter(|gap| gap.0 > FAR * sculpt.mesh.size()).count() as f64 / gaps.len().max(1) as f64;
    // Relievo's own relief may be as deep as the user likes.
    if far > NEGLIGIBLE && sculpt.mesh.is_exact() {
        monitor.warn(format_args!(
            "{} of the base lies further from the sculpt than a tenth of its size; unless that part is buried, \
             check that both have the same place and unit",
            percent(far)
        ));
    }
    if !sculpt.has_colors && asked_for.contains(&MapKind::Color) {
        monitor.warn(
            "the colour map is plain, since the sculpt has only one colour; --color-map gives it a texture",
        );
    }
    if sculpt.has_other_maps {
        monitor.warn("the sculpt's maps of roughness, metalness, occlusion and opacity are not baked");
    }
}

/// Simplifying takes away the smallest of a model's separate bodies.
pub(super) fn of_bodies([in_model, in_base]: [usize; 2], monitor: &Monitor) {
    if in_base < in_model {
        monitor.warn(format_args!(
            "the base keeps {in_base} of the model's {in_model} separate parts, and the maps show the others only \
             where they lie on those; more --base-triangles keep more"
        ));
    }
}

pub(super) fn of_texels(summary: &BakeSummary, monitor: &Monitor) {
    if summary.overlapped > NEGLIGIBLE {
        monitor.warn(format_args!(
            "the base's UVs overlap in {} of their texels, which show only the first face there; that is right \
             only where the sculpt is the same under both, as when it is mirrored",
            percent(summary.overlapped)
        ));
    }
    if summary.missed > NEGLIGIBLE {
        monitor.warn(format_args!(
            "no ray found the sculpt for {} of the texels, which are filled from their neighbours; the sculpt may \
             have holes there, face inward, lie beside the base, or bury a part of it",
            percent(summary.missed)
        ));
    }
}
