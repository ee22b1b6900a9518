//! What a formula does round an edge, from what each of its inputs does there.

use glam::{DVec2, DVec3, dvec2};

use super::variation::Variation;
use super::{FormulaSource, JUMP_REACH, evaluate};
use crate::formula::{Binary, Input};
use crate::surface::source::{LocalRelief, Neighbourhood};
use crate::surface::{BaseSurface, MapProjection, SurfacePoint};

/// The radius that is searched round an edge's middle, in edge lengths. It is a half, with a margin for curved bases.
const SEARCH_RADIUS: f64 = 0.52;
/// The normal and the UVs may change this many times as fast beside an edge as along it.
const ACROSS_MARGIN: f64 = 1.5;
/// If an edge must be cut into more segments than this to follow the formula, its detail may lie in only a part of it.
const MIXED_SEGMENTS: f64 = 8.0;

pub(super) fn local_relief(
    source: &FormulaSource,
    around: &Neighbourhood,
    scale: f64,
    under: &LocalRelief,
) -> LocalRelief {
    let [least, most] = source.limits.map(Variation::constant);
    let with_blur = |blur: f64| {
        evaluate::variation(source.tape(), &source.context.parameters, &inputs(source, around, under, blur))
    };
    // A jump is filtered up to some way from it, by values from as far again on its other side.
    let blur = if source.tape().can_jump { JUMP_REACH * around.footprint } else { 0.0 };
    let nearby = with_blur(blur);
    let unlimited = if nearby.jump > 0.0 && blur > 0.0 { with_blur(2.0 * blur) } else { nearby };
    let height = unlimited.binary(Binary::Max, least).binary(Binary::Min, most);
    let is_broken = height.jump > 0.0;
    LocalRelief {
        bends: std::array::from_fn(|halvings| {
            (scale * height.stray(around.length / f64::from(1 << halvings))) as f32
        }),
        slope: if scale == 0.0 {
            0.0
        } else if is_broken {
            f64::INFINITY
        } else {
            scale * height.slope
        },
        slack: scale * height.width(),
        heights: [height.low, height.high],
        is_mixed: is_broken || height.stray(around.length / MIXED_SEGMENTS) > 0.1 * height.width(),
    }
}

/// What each input does in the edge's disc, and for a length of `blur` round that.
fn inputs(
    source: &FormulaSource,
    around: &Neighbourhood,
    under: &LocalRelief,
    blur: f64,
) -> [Variation; Input::COUNT] {
    let context = &source.context;
    let base = &context.base;
    let [a, b] = around.ends;
    let length = around.length.max(f64::MIN_POSITIVE);
    let reach = SEARCH_RADIUS * length + base.sag(a, b) + blur;

    let normals = around.ends.map(|end| context.file_axes * end.direction.normalize_or_zero());
    // An edge along a cylinder does not show how the normal turns beside it.
    let least_turning = if base.level_up().is_some() { 0.0 } else { base.mesh().bounds.radius.recip() };
    let turning = ACROSS_MARGIN * (normals[0].distance(normals[1]) / length).max(least_turning);
    let curving = if base.traits().is_flat { 0.0 } else { turning };

    let middle = context.file_axes * a.position.midpoint(b.position) + source.domain.origin;
    let [least, most] = source.domain.positions;
    let [x, y, z] = [0, 1, 2]
        .map(|axis| Variation::smooth(middle[axis], reach, 1.0, curving).clamped(least[axis], most[axis]));
    let [normal_x, normal_y, normal_z] = normals[0]
        .midpoint(normals[1])
        .to_array()
        .map(|part| Variation::smooth(part, turning * reach, turning, turning * turning).clamped(-1.0, 1.0));
    let [u, v] =
        source.domain.uvs.map_or_else(Default::default, |bounds| uv(source, around, bounds, reach, curving));
    let [time, midlevel] = [context.time, context.midlevel].map(Variation::constant);
    [x, y, z, normal_x, normal_y, normal_z, u, v, time, offset(under, length, context.length_unit), midlevel]
}

fn uv(
    source: &FormulaSource,
    around: &Neighbourhood,
    [low, high]: [DVec2; 2],
    reach: f64,
    curving: f64,
) -> [Variation; 2] {
    let context = &source.context;
    let mapping = &context.mapping;
    let anything = [0, 1].map(|axis| Variation::broken([low[axis], high[axis]]));
    if source.has_seams() && around.on_seam != [false; 2] {
        return anything;
    }
    // These are the projection's own UVs, before they are tiled.
    let own_uv = |point: &SurfacePoint| mapping.transform.inverse().transform_point2(context.place(point));
    let [from, to] = around.ends.map(own_uv);
    // Near a projection's axis, the UVs change far faster across an edge than along it.
    let [start, end] = around.ends;
    let beside = |step: DVec3| {
        own_uv(&SurfacePoint { position: start.position.midpoint(end.position) + step, ..*start })
    };
    let changes = DVec3::AXES.map(|axis| (beside(reach * axis) - beside(-reach * axis)).powf(2.0));
    let rate_beside = changes.into_iter().sum::<DVec2>().powf(0.5) / (2.0 * reach);
    let usual_rate = mapping.projection.span(&context.base).recip();
    let rate =
        ACROSS_MARGIN * usual_rate.max(DVec2::splat(from.distance(to) / around.length)).max(rate_beside);
    let middle = from.midpoint(to);
    let wraps = mapping.projection.traits().closes_round && !mapping.reads_uvs();
    if wraps && (middle.x - 0.5).abs() + rate.x * reach >= 0.5 {
        return anything;
    }
    let place = mapping.place(middle);
    let slopes = mapping.reach(rate);
    [0, 1].map(|axis| {
        let slope = slopes[axis];
        Variation::smooth(dvec2(place.x, 1.0 - place.y)[axis], slope * reach, slope, slope * curving)
            .clamped(low[axis], high[axis])
    })
}

/// The layers under a formula are known only by their bends, which are put down to a jump and a crease.
fn offset(under: &LocalRelief, length: f64, unit: f64) -> Variation {
    let finest = under.bends.len() - 1;
    let jump = if under.slope.is_finite() { 0.0 } else { f64::from(under.bends[finest]) };
    let crease =
        4.0 * (f64::from(under.bends[finest / 2]) - jump).max(0.0) * f64::from(1 << (finest / 2)) / length;
    let [low, high] = under.heights.map(|offset| unit * offset);
    Variation {
        low,
        high,
        slope: unit * under.slope,
        curvature: 0.0,
        crease: unit * crease,
        jump: unit * jump,
    }
}
