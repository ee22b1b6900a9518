//! Stores and evaluates quadtrees of bicubic Bézier patches. `bicubic_at` in `glsl/base/bicubic.glsl` does the same on
//! the GPU, and the two must agree.

use glam::{DVec2, DVec3, Vec4};

/// A reference with this bit set is the index of a patch. Without it, it is the index of a node.
pub(super) const LEAF: u32 = 1 << 31;
/// Derivatives are taken at least this far inside a patch, since they can vanish at its corners.
const INSET: f64 = 1e-3;

/// The 4×4 control points of a patch, row by row.
pub(super) type ControlPoints = [DVec3; 16];

#[derive(Debug, Default)]
pub(crate) struct Bicubics {
    /// For each node, references to its four children, row by row.
    pub nodes: Vec<[u32; 4]>,
    /// The control points of each patch. All but the first are stored relative to the first, so that a tiny patch's
    /// derivatives survive `f32` rounding.
    pub leaves: Vec<[Vec4; 16]>,
}

/// A value with its first derivatives along the two patch parameters.
#[derive(Clone, Copy)]
pub(crate) struct Jet {
    pub value: DVec3,
    pub derivatives: [DVec3; 2],
}

/// The weights of a cubic curve's four control points at `t`, for its value and for its derivative.
#[inline(always)]
fn bernstein(t: f64) -> [[f64; 4]; 2] {
    let s = 1.0 - t;
    [
        [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t],
        [-3.0 * s * s, 3.0 * s * (s - 2.0 * t), 3.0 * t * (2.0 * s - t), 3.0 * t * t],
    ]
}

impl Jet {
    /// Evaluates a patch. `point` returns each of the 16 control points.
    #[inline(always)]
    pub(super) fn of(point: impl Fn(usize) -> DVec3, place: DVec2) -> Self {
        let inside = place.clamp(DVec2::splat(INSET), DVec2::splat(1.0 - INSET));
        let [columns, column_slopes] = bernstein(inside.x);
        let [rows, row_slopes] = bernstein(inside.y);
        let [mut value, mut across, mut down] = [DVec3::ZERO; 3];
        for row in 0..4 {
            let [mut on_row, mut along_row] = [DVec3::ZERO; 2];
            for column in 0..4 {
                let point = point(4 * row + column);
                on_row += point * columns[column];
                along_row += point * column_slopes[column];
            }
            value += on_row * rows[row];
            across += along_row * rows[row];
            down += on_row * row_slopes[row];
        }
        Self {
            value: value + across * (place.x - inside.x) + down * (place.y - inside.y),
            derivatives: [across, down],
        }
    }

    /// The unit normal, if the value is a position and the derivatives are independent.
    pub fn normal(&self) -> Option<DVec3> {
        self.derivatives[0].cross(self.derivatives[1]).try_normalize()
    }
}

impl Bicubics {
    /// Stores a patch, and returns the reference to it.
    pub(super) fn add_leaf(&mut self, points: &ControlPoints) -> u32 {
        let first = points[0].as_vec3();
        let mut leaf = points.map(|point| (point - points[0]).as_vec3().extend(0.0));
        leaf[0] = first.extend(0.0);
        self.leaves.push(leaf);
        LEAF | (self.leaves.len() - 1) as u32
    }

    /// Descends a quadtree to the patch under `place`, and evaluates that patch.
    pub fn at(&self, mut reference: u32, mut place: DVec2) -> Jet {
        let mut scale = 1.0;
        while reference & LEAF == 0 {
            let quarter = place.cmpge(DVec2::splat(0.5));
            reference = self.nodes[reference as usize][quarter.bitmask() as usize];
            place = 2.0 * place - DVec2::from(quarter);
            scale *= 2.0;
        }
        let leaf = &self.leaves[(reference ^ LEAF) as usize];
        let jet =
            Jet::of(|index| if index == 0 { DVec3::ZERO } else { leaf[index].truncate().into() }, place);
        Jet {
            value: jet.value + leaf[0].truncate().as_dvec3(),
            derivatives: jet.derivatives.map(|derivative| derivative * scale),
        }
    }

    /// A grid of points on every patch, for finding bounds. The grids are finer when there are few patches.
    pub(super) fn samples(&self) -> impl Iterator<Item = DVec3> + Clone {
        let side = (200_000 / self.leaves.len()).isqrt().clamp(1, 9);
        let place = move |index: usize| {
            DVec2::new((index % side) as f64, (index / side) as f64) / (side - 1).max(1) as f64
        };
        (0..self.leaves.len() as u32)
            .flat_map(move |leaf| (0..side * side).map(move |index| self.at(LEAF | leaf, place(index)).value))
    }
}
