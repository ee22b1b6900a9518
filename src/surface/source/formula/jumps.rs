//! Filters a formula's jumps, as mip levels filter a map's: the twin of the loop in `glsl/source/formula.glsl`.
//!
//! Unfiltered, a wall would be ragged, and would have no slope to be lit by. So near a place where some step may jump,
//! the formula is evaluated again at the mirror image of the point, and the two values are blended. Where the whole
//! formula is continuous although a step jumps, as `abs(fract(x) - 0.5)` is, that changes next to nothing.

use glam::{DVec2, DVec3, dvec2};

use super::{FormulaSource, evaluate};
use crate::formula::{Binary, Step, Unary};
use crate::math::smoothstep;
use crate::surface::{Base, BaseSurface, SurfacePoint};

/// A jump becomes a ramp that reaches this many footprints to either side.
pub(crate) const JUMP_REACH: f64 = 1.5;
/// The length over which gradients are taken, in footprints.
const PROBE: f64 = 0.01;

/// The point that lies `by` away. On an edge of the base, each of the two triangles would move it in its own plane, and
/// they would get different heights and crack. So there only the position moves, across the direction that they share.
fn moved(base: &Base, point: &SurfacePoint, by: DVec2) -> SurfacePoint {
    if !base.traits().needs_weights || point.weights.min_element() > 0.0 {
        return base.moved(point, by);
    }
    let (across, up) = point.direction.normalize_or(DVec3::Y).any_orthonormal_pair();
    SurfacePoint { position: point.position + across * by.x + up * by.y, ..*point }
}

pub(super) fn filtered_height(
    source: &FormulaSource,
    point: &SurfacePoint,
    footprint: f64,
    under: f64,
) -> f64 {
    let (context, tape) = (&source.context, source.tape());
    let probe = PROBE * footprint;
    let points = [
        *point,
        moved(&context.base, point, probe * DVec2::X),
        moved(&context.base, point, probe * DVec2::Y),
    ];
    let inputs = points.map(|point| context.inputs(&point, under, &source.domain));
    let slots = evaluate::values(tape, &context.parameters, &inputs);
    let here = source.limited(slots[tape.result][0]);

    // Each step that can jump does so where some number passes 0.
    let gaps = tape.steps.iter().filter_map(|step| match *step {
        Step::Binary(Binary::Less, [a, b]) => Some([0, 1, 2].map(|lane| slots[a][lane] - slots[b][lane])),
        Step::Unary(Unary::Floor | Unary::Fract, a) => {
            Some(slots[a].map(|value| value - slots[a][0].round()))
        }
        _ => None,
    });
    // Its distance by one step of Newton's method, and the direction toward it.
    let to_jump = |[gap, along_x, along_y]: [f64; 3]| {
        let gradient = (dvec2(along_x, along_y) - gap) / probe;
        (gap.abs() / gradient.length(), gradient.normalize_or_zero() * if gap < 0.0 { 1.0 } else { -1.0 })
    };
    let reach = JUMP_REACH * footprint;
    let nearest =
        gaps.map(to_jump).filter(|(distance, _)| *distance < reach).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or(here, |(distance, toward)| {
        let mirrored = moved(&context.base, point, toward * (2.0 * distance + probe));
        let beyond = source.height_over(&mirrored, 0.0, under);
        beyond + (here - beyond) * smoothstep(-reach, reach, distance)
    })
}
