//! The ranges of a formula's `p` and `uv` on a base.
//!
//! Both are clamped to just inside their ranges. Otherwise `floor(2 * x)` would jump on the very border of the plane, and
//! leave a fin there, and rounding would decide its value all over a face of the cube.

use glam::{DVec2, DVec3, dvec2};

use super::FormulaContext;
use crate::surface::{BaseSurface, MapProjection};

/// How far inside, as a share of the numbers' size. It is a few times the rounding of an `f32`.
const INSET: f64 = 2e-6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Domain {
    /// As [`FormulaContext::file_origin`] gives it.
    pub origin: DVec3,
    /// The least and the greatest `p`.
    pub positions: [DVec3; 2],
    /// The same for `uv`, if the formula reads it.
    pub uvs: Option<[DVec2; 2]>,
}

impl Domain {
    pub(super) fn of(context: &FormulaContext, reads_uv: bool) -> Self {
        let (base, origin) = (&context.base, context.file_origin());
        let in_file = |position: DVec3| context.file_axes * (position + base.mesh().offset);
        let ball = base.bounds([0.0; 2]);
        let [x, y, z] = [0, 1, 2].map(|axis| match base.traits().is_flat {
            true => inset(range_of(
                base.mesh().vertices.iter().map(|vertex| in_file(vertex.position.into())[axis]),
            )),
            false => inset([-1.0, 1.0].map(|side| in_file(ball.centre)[axis] + side * ball.radius)),
        });
        Self {
            origin,
            positions: [0, 1].map(|end| DVec3::new(x[end], y[end], z[end])),
            uvs: reads_uv.then(|| uv_bounds(context)),
        }
    }
}

fn inset([low, high]: [f64; 2]) -> [f64; 2] {
    let step = (INSET * high.max(-low)).min(1e-3 * (high - low));
    [low + step, high - step]
}

fn range_of(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values
        .into_iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
}

fn uv_bounds(FormulaContext { base, mapping, .. }: &FormulaContext) -> [DVec2; 2] {
    let mesh = base.mesh();
    let [[left, right], [top, bottom]] = if mapping.reads_uvs() {
        [0, 1].map(|axis| range_of(mesh.vertices.iter().map(|vertex| vertex.uv()[axis].into())))
    } else if mapping.projection.traits().has_poles {
        [[0.0, 1.0]; 2]
    } else {
        let reach = 2.0 * mesh.bounds.radius / mapping.projection.span(base).min_element();
        [[-reach, 1.0 + reach]; 2]
    };
    let corners =
        [[left, top], [right, top], [left, bottom], [right, bottom]].map(|uv| mapping.place(uv.into()));
    let [u, v] = [range_of(corners.map(|place| place.x)), range_of(corners.map(|place| 1.0 - place.y))];
    [0, 1].map(|end| dvec2(inset(u)[end], inset(v)[end]))
}
