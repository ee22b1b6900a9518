//! What would spoil a print: thin walls, folds and crossings. Each kind gets one warning, and places for the window to mark.

use foldhash::HashSet;
use glam::DVec3;

use super::crossings::Crossings;
use super::tally::Tally;
use super::{ExportJob, Plan};
use crate::math::decimals_for;
use crate::surface::{BaseSurface, Surface};

/// Of the flaws of one kind, only one is kept in each cube whose side is this share of the model's radius.
const SPACING: f64 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FlawKind {
    ThinWall,
    Fold,
    Crossing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flaw {
    pub kind: FlawKind,
    /// In model space.
    pub place: DVec3,
}

/// The first of each kind is the one that its warning names.
pub(super) fn places(job: &ExportJob, tally: &Tally, crossings: &Crossings) -> Vec<Flaw> {
    let mut walls: Vec<_> = tally.walls.too_thin.values().collect();
    walls.sort_by(|a, b| a.thickness.total_cmp(&b.thickness));
    let walls = walls.iter().map(|wall| (FlawKind::ThinWall, wall.place));
    let folds = tally.folds.iter().map(|&place| (FlawKind::Fold, place.into()));
    let crossings = crossings.places.iter().map(|&place| (FlawKind::Crossing, place.into()));
    let mut taken = HashSet::default();
    let apart = walls
        .chain(folds)
        .chain(crossings)
        .filter(|&(kind, place)| taken.insert((kind, cell_of(job, place))));
    apart.map(|(kind, place)| Flaw { kind, place: job.to_model(place) }).collect()
}

/// The cube that a place in the file's coordinates lies in.
pub(super) fn cell_of(job: &ExportJob, place: DVec3) -> [i32; 3] {
    (job.to_model(place) / (SPACING * job.surface.mesh().bounds.radius)).floor().as_ivec3().into()
}

pub(super) fn warn(job: &ExportJob, plan: &Plan, tally: &Tally, crossings: &Crossings) {
    let in_words = |place| job.place_in_words(place, job.usual_error);
    if let Some(&place) = tally.folds.first() {
        job.monitor.warn(format_args!(
            "the displacement folds {} triangles over, as it does in hollows; a smaller --amount avoids that. One is {}",
            tally.folded,
            in_words(place.into())
        ));
    }
    if let Some(&place) = crossings.places.first() {
        let count = crossings.count;
        let cause = if matches!(plan, Plan::Decimated { .. }) {
            "in the model itself or through its simplification; a larger --max-triangles avoids the second"
        } else if job.surface.displacement.is_zero() {
            "as they do in the model itself"
        } else {
            "where the relief meets other parts or the model's parts overlap; a smaller --amount avoids the first"
        };
        job.monitor
            .warn(format_args!("{count} triangles cross others, {cause}. One is {}", in_words(place.into())));
    }
    if let Some((wall, least)) =
        tally.walls.too_thin.values().min_by(|a, b| a.thickness.total_cmp(&b.thickness)).zip(job.min_wall)
    {
        let decimals = decimals_for(least * job.unit_factor / 20.0);
        let [left, before, least] =
            [wall.thickness, wall.undisplaced, least].map(|length| length * job.unit_factor);
        let advice = match before < least {
            true => "it was under that already, so check the model's unit, and give --size or --min-wall",
            false => "use a smaller --amount, or a --midlevel that cuts in less",
        };
        job.monitor.warn(format_args!(
            "the relief thins a wall from {before:.decimals$} to {left:.decimals$} {}, and --min-wall is \
             {least:.decimals$}; {advice}",
            in_words(wall.place)
        ));
    }
    let Surface { base, displacement, .. } = &job.surface;
    if let Some(depth) = job.flattened_depth() {
        let decimals = decimals_for(depth / 10.0);
        job.monitor.warn(format_args!(
            "relief that is only {depth:.decimals$} deep may be flattened; give a fifth of that as --max-error, or a \
             larger --amount"
        ));
    } else if !tally.is_displaced && !displacement.is_zero() {
        job.monitor.warn(
            "nothing is displaced: every face is kept, or the map is level where it lies on them; a logo may be on \
             the side that its --mapping does not reach",
        );
    }
    let depth = -displacement.usual_offsets()[0];
    if displacement.is_height_field() && base.thickness().is_some_and(|thickness| depth > thickness) {
        job.monitor.warn(
            "the relief is deeper than the model is thick, and cuts through it; use a smaller --amount",
        );
    }
}
